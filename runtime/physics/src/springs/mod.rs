//! One simulation at the end of one step, and the forces on its points.

pub mod bones;
mod contacts;
pub mod folds;
mod limits;
mod link_rows;
mod links;
pub mod single;

use sinew_formats::records::dynamics::{ColliderRecord, SimulationRecord, SimulationTables};
use sinew_lanes::{Lanes, Vec3, outlined};

use crate::Forces;

/// The guides, and the colliders' ends, on their way from the last pose to this one.
#[derive(Clone, Copy)]
pub struct Guides<'s, L> {
    /// In this pose.
    pub places: &'s [Vec3<L>],
    /// Since the last.
    pub moves: &'s [Vec3<L>],
    /// From -1 at the last pose to 0 at this one.
    pub moment: L,
    /// One over the seconds between them.
    pub pace: L,
}

impl<L: Lanes> Guides<'_, L> {
    #[inline(always)]
    pub fn place(&self, index: usize) -> Option<Vec3<L>> {
        Some(self.moves.get(index)?.mul_add(self.moment, *self.places.get(index)?))
    }

    #[inline(always)]
    pub fn velocity(&self, index: usize) -> Option<Vec3<L>> {
        Some(self.moves.get(index)?.scaled(self.pace))
    }
}

pub struct Scene<'s, L> {
    pub record: &'s SimulationRecord,
    pub tables: SimulationTables<'s>,
    /// All the pack's.
    pub colliders: &'s [ColliderRecord],
    /// Of the simulation's own.
    pub radii: &'s [L],
    pub guides: Guides<'s, L>,
    /// What gravity and the wind do to a point that stands still.
    pub push: Vec3<L>,
}

/// A pinned point has no acceleration, and is given the velocity that takes it to its guide.
impl<L: Lanes> Forces<L> for Scene<'_, L> {
    #[inline(always)]
    fn accelerate(&self, positions: &[Vec3<L>], velocities: &[Vec3<L>], springs: bool, out: &mut [Vec3<L>]) {
        outlined!({
            let (push, drag) = (self.push, L::splat(-self.record.drag));
            for ((out, velocity), point) in out.iter_mut().zip(velocities).zip(self.tables.points) {
                *out = if point.lightness == 0.0 { Vec3::zero() } else { velocity.mul_add(drag, push) };
            }
            if springs {
                links::accelerate(self.tables.links, positions, velocities, out);
                bones::accelerate(self.tables.bones, self.guides, positions, velocities, out);
            }
        })
    }

    #[inline(always)]
    fn kick(&self, _: &[Vec3<L>], velocities: &mut [Vec3<L>], seconds: f32, _: &mut [Vec3<L>]) {
        outlined!({
            let (push, drag, seconds) = (self.push, L::splat(-self.record.drag), L::splat(seconds));
            for (velocity, point) in velocities.iter_mut().zip(self.tables.points) {
                let acceleration =
                    if point.lightness == 0.0 { Vec3::zero() } else { velocity.mul_add(drag, push) };
                *velocity = acceleration.mul_add(seconds, *velocity);
            }
        })
    }

    #[inline(always)]
    fn resist(&self, positions: &[Vec3<L>], change: &[Vec3<L>], seconds: f32, out: &mut [Vec3<L>]) {
        outlined!({
            let drag = L::splat(self.record.drag * seconds);
            for (out, change) in out.iter_mut().zip(change) {
                *out = change.mul_add(drag, *out);
            }
            links::resist(self.tables.links, positions, change, seconds, out);
            bones::resist(self.tables.bones, change, seconds, out);
        })
    }

    #[inline(always)]
    fn project(&self, positions: &[Vec3<L>], velocities: &mut [Vec3<L>], seconds: f32) {
        outlined!({
            links::project(self.tables.links, positions, velocities, seconds);
            bones::project(self.tables.bones, self.guides, positions, velocities, seconds);
        })
    }

    fn mass(&self, body: usize) -> f32 {
        self.tables
            .points
            .get(body)
            .filter(|point| point.lightness != 0.0)
            .map_or(0.0, |it| 1.0 / it.lightness)
    }

    fn tolerance(&self) -> f32 {
        self.record.tolerance
    }
}
