//! The host's world: obstacles that bodies can't move, in a tree of bounds.

use glam::Vec3;

use super::shape::{Bounds, Shape, Touch};
use super::touches;

/// A body is tested against so many cells of a height field at most, each way. Beyond that, cells are merged.
const MOST_CELLS: usize = 12;

/// A grid of heights, with solid ground under it.
#[derive(Clone, Copy, PartialEq)]
pub struct HeightField {
    /// Of the first sample, at a height of 0.
    pub origin: Vec3,
    /// To the next column, and to the next row. They are level, and at right angles.
    pub steps: [Vec3; 2],
    /// Of columns and of rows.
    pub counts: [usize; 2],
    /// Where its samples start among the scenery's, row by row.
    pub first: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plane { point: Vec3, normal: Vec3 },
    Solid(Shape),
    Triangle([Vec3; 3]),
    Heights(HeightField),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Obstacle {
    pub form: Form,
    /// Multiplies the friction of the bodies that touch it.
    pub grip: f32,
    pub velocity: Vec3,
    pub bounds: Bounds,
}

impl Obstacle {
    pub const GROUND: Self = Self {
        form: Form::Plane { point: Vec3::ZERO, normal: Vec3::Y },
        grip: 1.0,
        velocity: Vec3::ZERO,
        bounds: Bounds::EVERYTHING,
    };

    /// `top` is the greatest of a height field's samples.
    pub fn new(form: Form, grip: f32, velocity: Vec3, top: f32) -> Self {
        let around = |points: &[Vec3]| {
            points
                .iter()
                .fold(Bounds::EMPTY, |bounds, &point| bounds.joined(Bounds::around(point, Vec3::ZERO)))
        };
        let bounds = match form {
            Form::Plane { .. } => Bounds::EVERYTHING,
            Form::Solid(shape) => shape.bounds(),
            Form::Triangle(corners) => around(&corners),
            Form::Heights(HeightField { origin, steps, counts, .. }) => {
                let far = origin + steps[0] * (counts[0] - 1) as f32 + steps[1] * (counts[1] - 1) as f32;
                around(&[origin.with_y(f32::MIN), far + Vec3::Y * top])
            }
        };
        Self { form, grip, velocity, bounds }
    }
}

/// In a run of nodes, the middle one is the root, and the runs on either side are its branches.
#[derive(Clone, Copy)]
pub struct Node {
    /// Of its own obstacle and its branches.
    bounds: Bounds,
    obstacle: u32,
}

impl Node {
    pub const GROUND: Self = Self { bounds: Bounds::EVERYTHING, obstacle: 0 };

    /// Makes a tree of `nodes`, which are as many as `obstacles`.
    pub fn build(nodes: &mut [Self], obstacles: &[Obstacle]) {
        for (index, (node, obstacle)) in (0..).zip(nodes.iter_mut().zip(obstacles)) {
            *node = Self { bounds: obstacle.bounds, obstacle: index };
        }
        Self::split(nodes);
    }

    /// Makes the tree hold an obstacle that has moved to `bounds`.
    pub fn grow(mut nodes: &mut [Self], obstacle: u32, bounds: Bounds) -> Option<()> {
        let mut place = nodes.iter().position(|node| node.obstacle == obstacle)?;
        loop {
            let (before, rest) = nodes.split_at_mut(nodes.len() / 2);
            let (root, after) = rest.split_first_mut()?;
            root.bounds = root.bounds.joined(bounds);
            (nodes, place) = match place.checked_sub(before.len()) {
                None => (before, place),
                Some(0) => return Some(()),
                Some(beyond) => (after, beyond - 1),
            };
        }
    }

    fn split(nodes: &mut [Self]) -> Bounds {
        if nodes.is_empty() {
            return Bounds::EMPTY;
        }
        let centre = |node: &Self| node.bounds.low * 0.5 + node.bounds.high * 0.5;
        let spread =
            nodes.iter().fold(Bounds::EMPTY, |all, it| all.joined(Bounds::around(centre(it), Vec3::ZERO)));
        let axis = (spread.high - spread.low).max_position();
        let (before, root, after) = nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| {
            centre(a)[axis].total_cmp(&centre(b)[axis]).then(a.obstacle.cmp(&b.obstacle))
        });
        root.bounds = root.bounds.joined(Self::split(before)).joined(Self::split(after));
        root.bounds
    }
}

#[derive(Clone, Copy)]
pub struct Scenery<'s> {
    pub obstacles: &'s [Obstacle],
    pub nodes: &'s [Node],
    pub heights: &'s [f32],
}

impl Scenery<'_> {
    /// Visits the obstacles whose bounds overlap `near`, with their numbers.
    #[inline]
    pub fn within(&self, near: &Bounds, visit: &mut impl FnMut(u32, &Obstacle)) {
        self.within_branch(self.nodes, near, visit);
    }

    fn within_branch(&self, nodes: &[Node], near: &Bounds, visit: &mut impl FnMut(u32, &Obstacle)) {
        let (before, rest) = nodes.split_at(nodes.len() / 2);
        let Some((root, after)) = rest.split_first().filter(|(root, _)| root.bounds.overlaps(near)) else {
            return;
        };
        if let Some(obstacle) =
            self.obstacles.get(root.obstacle as usize).filter(|it| it.bounds.overlaps(near))
        {
            visit(root.obstacle, obstacle);
        }
        for branch in [before, after].into_iter().filter(|branch| !branch.is_empty()) {
            self.within_branch(branch, near, visit);
        }
    }

    /// Gives each touch of `shape` that is nearer than `margin`, with the number of its obstacle.
    #[inline]
    pub(crate) fn touch(&self, shape: &Shape, margin: f32, found: &mut impl FnMut(u32, Touch)) {
        let near = &shape.bounds().grown(margin);
        self.within(near, &mut |number, obstacle| {
            let mut found = |touch: Touch| found(number, touch);
            match &obstacle.form {
                Form::Plane { point, normal } => touches::with_plane(shape, *point, *normal, margin, found),
                Form::Solid(solid) => touches::with_shape(shape, solid, margin, found),
                Form::Triangle(corners) => touches::with_triangle(shape, corners, false, margin, &mut found),
                Form::Heights(field) => self.touch_heights(field, shape, near, margin, &mut found),
            }
        });
    }

    #[inline(never)]
    fn touch_heights(
        &self,
        field: &HeightField,
        shape: &Shape,
        near: &Bounds,
        margin: f32,
        found: &mut dyn FnMut(Touch),
    ) {
        let cells = |axis: usize| {
            let (step, last) = (field.steps[axis], field.counts[axis].saturating_sub(1));
            let [a, b] =
                [near.low, near.high].map(|it| (it - field.origin).dot(step) / step.length_squared());
            let (first, end) = (a.min(b) as usize, (a.max(b) as usize).saturating_add(1).min(last));
            let stride = end.saturating_sub(first).div_ceil(MOST_CELLS).max(1);
            (first..end).step_by(stride).map(move |cell| [cell, (cell + stride).min(last)])
        };
        let sample = |column: usize, row: usize| {
            let height = self.heights.get(field.first + row * field.counts[0] + column).unwrap_or(&0.0);
            field.origin + field.steps[0] * column as f32 + field.steps[1] * row as f32 + Vec3::Y * *height
        };
        for [row, next_row] in cells(1) {
            for [column, next_column] in cells(0) {
                let (first, last) = (sample(column, row), sample(next_column, next_row));
                for (half, other) in (0..).zip([sample(next_column, row), sample(column, next_row)]) {
                    let triangle = (2 * (row * field.counts[0] + column) + half) as u32;
                    let mut found =
                        |touch: Touch| found(Touch { feature: triangle << 3 | touch.feature, ..touch });
                    if near.low.y <= first.y.max(other.y).max(last.y) {
                        touches::with_triangle(shape, &[first, other, last], true, margin, &mut found);
                    }
                }
            }
        }
    }
}
