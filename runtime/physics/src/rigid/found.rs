//! Choosing among one body's touches with the scenery, so that a surface made of many parts acts as one.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};

use super::shape::{Shape, Touch};

/// The touches that are considered, and those that a capsule and a box keep.
const MOST_TOUCHES: usize = 24;
const MOST_KEPT: [usize; 2] = [4, 8];
/// A touch counts as this much nearer for each metre that it lies from the middle of them all.
const SPREAD: f32 = 0.02;
/// The cosine between two normals that belong to one surface.
const ALIKE: f32 = 0.999;

/// One body's touches, each with its obstacle.
#[derive(Default)]
pub(super) struct Found(ArrayVec<(u32, Touch), MOST_TOUCHES>);

impl Found {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// Those that become contacts.
    #[inline]
    pub(super) fn chosen(&mut self, shape: &Shape) -> &[(u32, Touch)] {
        self.level();
        self.keep_outermost(shape);
        self.thinned(MOST_KEPT[usize::from(shape.is_box())])
    }

    #[inline]
    fn is_in_plane(touch: &Touch, other: &Touch) -> bool {
        (other.point - touch.point).dot(touch.normal).abs() < 1e-3
    }

    #[inline]
    fn is_flush(face: &Touch, edge: &Touch) -> bool {
        face.is_on_face && !edge.is_on_face && Self::is_in_plane(face, edge)
    }

    /// A capsule that lies across a seam touches it a little aslant, which would brake it.
    #[inline]
    fn level(&mut self) {
        for index in 0..self.0.len() {
            let mut others = self.0.iter().map(|it| &it.1);
            let edge = &self.0[index].1;
            if let Some(face) =
                others.find(|it| Self::is_flush(it, edge) && it.normal.dot(edge.normal) >= ALIKE)
            {
                self.0[index].1.normal = face.normal;
            }
        }
    }

    /// What lies on several parts of one flat surface is held up at its ends or corners.
    #[inline]
    fn keep_outermost(&mut self, shape: &Shape) {
        let [(_, first), ..] = self.0[..] else { return };
        let is_flat = |it: &Touch| it.normal.dot(first.normal) >= ALIKE && Self::is_in_plane(&first, it);
        if self.0.len() <= MOST_KEPT[usize::from(shape.is_box())] / 2
            || !self.0.iter().all(|it| is_flat(&it.1))
        {
            return;
        }
        let upright = (shape.axes.transpose() * first.normal).abs().max_position();
        let [along, across] = [1, 2].map(|by| shape.axes.col((upright + by) % 3));
        let ways = if shape.is_box() { [along + across, along - across] } else { [shape.axes.x_axis; 2] };
        let place = |it: &Touch| Vec2::from(ways.map(|way| (it.point - first.point).dot(way)));
        let places = self.0.iter().map(|it| place(&it.1));
        let (low, high) =
            places.fold((Vec2::ZERO, Vec2::ZERO), |(low, high), it| (it.min(low), it.max(high)));
        self.0.retain(|(_, it)| (place(it).cmpeq(low) | place(it).cmpeq(high)).any());
    }

    /// Where two triangles or boxes adjoin, the edge between them is nothing to stumble over. Nor is one place touched twice.
    #[inline]
    fn hides(touch: &Touch, other: &Touch) -> bool {
        let apart = other.point - touch.point;
        let is_flush = Self::is_flush(touch, other);
        let is_same = apart.length_squared() < 1e-4 && touch.normal.dot(other.normal) > 0.99;
        is_same && (touch.is_on_face || !other.is_on_face)
            || is_flush && touch.separation <= other.separation && touch.normal.dot(other.normal) < ALIKE
    }

    #[inline]
    pub(super) fn add(&mut self, obstacle: u32, touch: Touch) {
        if !self.0.iter().any(|(_, other)| Self::hides(other, &touch)) {
            self.0.retain(|(_, other)| !Self::hides(&touch, other));
            self.thinned(MOST_TOUCHES - 1);
            self.0.push((obstacle, touch));
        }
    }

    /// Leaves out the furthest until `most` are left. Of those that are equally far, the outermost stay.
    #[inline]
    fn thinned(&mut self, most: usize) -> &[(u32, Touch)] {
        while self.0.len() > most {
            let middle = self.0.iter().map(|it| it.1.point).sum::<Vec3>() / self.0.len() as f32;
            let distances = self.0.iter().map(|(_, it)| it.separation - SPREAD * it.point.distance(middle));
            let furthest = distances.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            self.0.swap_pop(furthest.map_or(0, |it| it.0));
        }
        &self.0
    }
}
