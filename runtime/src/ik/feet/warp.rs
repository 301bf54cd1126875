//! Stride and orientation warping: each foot's path is stretched along the way of travel and turned about the root, just
//! as the root's own step is. The hips follow part of the turn, and the spine takes it back.

use sinew_formats::records::{JointRecord, LANES, NONE};
use sinew_formats::{Ik, Row, Skeleton};
use sinew_lanes::{Lanes, Quat, Vec3, outlined};

use super::flat;
use super::legs::{self, Ankle};
use crate::ik::{Poses, Scratch};

/// The share of the turn that the pelvis takes. The thighs take the rest.
const PELVIS_SHARE: f32 = 0.65;
const MOST_SPINE_JOINTS: usize = 6;

/// One character's warp. Zeros change nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct GaitWarp {
    /// The share of its length that a step gains.
    pub(crate) stretch: f32,
    /// In radians.
    pub(crate) turn: f32,
    /// The way of travel, as a unit vector's x and z.
    pub(crate) direction: [f32; 2],
}

/// The joints from above the pelvis to the chest, as far as poses can turn them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spine {
    joints: [u32; MOST_SPINE_JOINTS],
    len: usize,
}

impl Spine {
    /// It follows the branch with the most joints, and ends where that no longer has two thirds of them.
    pub(crate) fn of(skeleton: &Skeleton, ik: &Ik) -> Self {
        let (mut spine, records) = (Self::default(), skeleton.joint_records());
        let end = |joint: u32| {
            let is_outside = |other: &JointRecord| other.parent == NONE || other.parent < joint;
            joint + 1 + records[joint as usize + 1..].iter().take_while(|it| !is_outside(it)).count() as u32
        };
        let has_leg = |joint: u32| ik.feet().any(|ankle| (joint..end(joint)).contains(&(ankle as u32)));
        let mut above = ik.feet_record().map(|feet| feet.pelvis);
        let mut least = 0;
        while let Some(parent) = above.filter(|_| spine.len < MOST_SPINE_JOINTS) {
            let children =
                (parent + 1..end(parent)).filter(|&it| records[it as usize].parent == parent && !has_leg(it));
            above = children.max_by_key(|&it| end(it) - it).filter(|&it| end(it) - it > least);
            let Some(joint) = above else { break };
            least = 2 * (end(joint) - joint - 1) / 3;
            if (records[joint as usize].rotation as usize) < LANES * skeleton.layout().moving.rows() {
                (spine.joints[spine.len], spine.len) = (joint, spine.len + 1);
            }
        }
        spine
    }
}

#[inline(always)]
pub(crate) fn warp_gaits<L: Lanes>(
    (ik, spine): (&Ik, &Spine),
    warps: &[GaitWarp; LANES],
    poses: &mut Poses<L>,
    mut scratch: Scratch,
) -> Option<()> {
    outlined!({
        let (stretch, angles) = (L::load(&Row(warps.map(|it| it.stretch))), warps.map(|it| it.turn));
        let direction = flat(
            L::load(&Row(warps.map(|it| it.direction[0]))),
            L::load(&Row(warps.map(|it| it.direction[1]))),
        );
        let turns = L::zero().less(L::load(&Row(angles)).abs());
        let lanes = turns | L::zero().less(stretch.abs());
        let (feet, pelvis, turn) = (ik.foot_records(), ik.feet_record()?.pelvis, about_y::<L>(angles, 1.0));
        let (ankles, spans): (&mut [Ankle<L>], &mut [L]) =
            (scratch.take(feet.len())?, scratch.take(feet.len())?);
        for (index, foot) in feet.iter().enumerate() {
            spans[index] = legs::measure(ik, foot, poses)?.1;
            let ankle = poses.model(foot.links.of(ik.link_records()).last()?.joint);
            let ([rest_x, rest_z], toe) = (foot.stance[0], poses.model(foot.toe).column(3));
            let ahead = (toe - Vec3::splat([rest_x, 0.0, rest_z])).dot(direction);
            let place = direction.mul_add(stretch * ahead, ankle.column(3));
            ankles[index] = [turn.rotate(place), turn.rotate(ankle.column(0)), turn.rotate(ankle.column(1))];
        }

        if turns.any() {
            let place = poses.model(pelvis).column(3);
            legs::move_joint(poses, pelvis, turns, turn.rotate(place) - place);
            legs::turn_joint(poses, pelvis, turns, about_y(angles, PELVIS_SHARE));
            let (of_thigh, back) = (
                about_y(angles, 1.0 - PELVIS_SHARE),
                about_y(angles, -PELVIS_SHARE / spine.len.max(1) as f32),
            );
            for foot in feet {
                legs::turn_joint(poses, foot.links.of(ik.link_records()).first()?.joint, turns, of_thigh);
            }
            for &joint in spine.joints.iter().take(spine.len) {
                legs::turn_joint(poses, joint, turns, back);
            }
        }
        let mut rise = L::zero();
        for (index, foot) in feet.iter().enumerate() {
            let hip = poses.model(foot.links.of(ik.link_records()).first()?.joint).column(3);
            rise = rise.min(legs::headroom(ankles[index][0] - hip, spans[index]));
        }
        let lanes = legs::move_joint(poses, pelvis, lanes, Vec3 { y: rise, ..Vec3::zero() });
        legs::reach(ik, ankles, lanes, poses, scratch)
    })
}

#[inline(always)]
fn about_y<L: Lanes>(angles: [f32; LANES], share: f32) -> Quat<L> {
    let [y, w] = halves(angles, share);
    Quat { y: L::load(&y), w: L::load(&w), ..Quat::identity() }
}

/// The sine and the cosine of half of that share of each angle.
#[inline(never)]
fn halves(angles: [f32; LANES], share: f32) -> [Row; 2] {
    let both = angles.map(|angle| libm::sincosf(0.5 * share * angle));
    [Row(both.map(|it| it.0)), Row(both.map(|it| it.1))]
}
