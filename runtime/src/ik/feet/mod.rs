//! Feet on the ground, in two phases. The first locks planted feet and asks about the ground under
//! each foot, ahead of it and where it will land. The second, given the answers, moves the pelvis and
//! solves the legs.
//!
//! The work is done in model space, with Y up. What must stay put while the character moves is kept
//! in world space.

mod contact;
mod data;
mod legs;
mod lock;
mod place;
mod probe;
mod state;
mod warp;

pub(crate) use contact::{Stride, note_gait};
pub use data::{FootPlacement, FootStatus, GroundHit, GroundQuery};
pub(crate) use probe::PROBES;
use sinew_formats::records::{FeetRecord, FootRecord, LANES};
use sinew_formats::{Ik, Row};
use sinew_lanes::{Affine, Lanes, MatrixRows, Vec3, compact, outlined};
pub(crate) use state::{control, control_mut, foot_status, state_rows, version_1_rows};
pub(crate) use warp::{GaitWarp, Spine, warp_gaits};

use super::goal::Placement;
use super::{LaneOffsets, Poses};

/// The feet of a batch's characters.
pub(crate) struct Feet<'f, L> {
    ik: &'f Ik<'f>,
    record: &'f FeetRecord,
    /// Matched motion jumps between clips all the time, so a foot may be far from where its clip has it.
    is_matched: bool,
    /// Of `state`. An empty lane has a weight of 0.
    lane_offsets: LaneOffsets,
    state: &'f mut [Row],
    /// Of the queries and of the hits.
    rays: LaneOffsets,
    placement: Placement<'f, L>,
}

/// One foot as the animation has it, in model space.
struct Sole<L> {
    ankle: Affine<L>,
    heel: Vec3<L>,
    tip: Vec3<L>,
    /// The point that a lock holds, and that the foot tilts about.
    pivot: Vec3<L>,
}

impl<'f, L: Lanes> Feet<'f, L> {
    /// `None` if the pack has no feet.
    #[inline(always)]
    pub(crate) fn new(
        (ik, is_matched): (&'f Ik<'f>, bool),
        lane_offsets: LaneOffsets,
        state: &'f mut [Row],
        rays: LaneOffsets,
        transforms: [&'f MatrixRows; LANES],
    ) -> Option<Self> {
        Some(Self {
            ik,
            record: ik.feet_record()?,
            is_matched,
            lane_offsets,
            state,
            rays,
            placement: Placement::new(transforms),
        })
    }

    #[inline(always)]
    fn load(&self, row: usize) -> [L; LANES] {
        self.lane_offsets.load(self.state, row)
    }

    #[inline(always)]
    fn store(&mut self, row: usize, values: [L; LANES]) {
        self.lane_offsets.store(self.state, row, values);
    }

    #[inline(always)]
    fn sole(&self, foot: &FootRecord, poses: &mut Poses<L>) -> Option<Sole<L>> {
        outlined!({
            let ankle = poses.model(foot.links.of(self.ik.link_records()).last()?.joint);
            let toe = poses.model(foot.toe);
            let (heel, tip) = (ankle.point(Vec3::splat(foot.heel)), toe.point(Vec3::splat(foot.tip)));
            Some(Sole { ankle, heel, tip, pivot: toe.column(3) })
        })
    }
}

/// A vector along the floor.
#[inline(always)]
fn flat<L: Lanes>(x: L, z: L) -> Vec3<L> {
    Vec3 { x, y: L::zero(), z }
}

/// `vector`, made no longer than `most`.
#[inline(always)]
fn at_most<L: Lanes>(vector: Vec3<L>, most: f32) -> Vec3<L> {
    compact!(vector.scaled((L::splat(most) / vector.length()).min(L::one())))
}
