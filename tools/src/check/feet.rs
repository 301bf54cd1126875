//! Feet that slide while they are planted, and soles under the floor.

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3A, Vec3Swizzles};
use sinew_runtime::{Pack, PlayingClip};

use super::{Fault, Frame, Sighting};

/// In metres a step, for a locked foot and for one that is only animated.
const LEAST_SLIDE: [f32; 2] = [0.02, 0.05];
const LEAST_DEPTH: f32 = 0.01;
/// A lighter clip has no say in whether a foot is planted.
const LEAST_WEIGHT: f32 = 0.05;

pub(super) fn floor(pack: &Pack) -> f32 {
    pack.ik().feet_record().map_or(0.0, |feet| feet.floor)
}

pub(super) struct Feet<'p> {
    pack: &'p Pack<'p>,
    feet: Vec<Foot<'p>>,
}

struct Foot<'p> {
    name: &'p str,
    /// The ankle and the toe, each with a point of the sole in its space.
    ends: [(usize, Vec3A); 2],
    /// While it is planted, where those joints were and how far it has slid.
    planted: Option<([Vec3A; 2], f32)>,
}

impl<'p> Feet<'p> {
    /// Those of `[feet]`, or else the joints that clips have contacts for.
    pub fn new(pack: &'p Pack<'p>) -> Self {
        let joints = Vec::from_iter(pack.skeleton().joints());
        let foot = |ends: [(usize, Vec3A); 2]| Foot { name: joints[ends[0].0].name, ends, planted: None };
        let legs = pack.ik().feet().zip(pack.ik().foot_records());
        let mut feet: Vec<Foot> = legs
            .map(|(ankle, leg)| foot([(ankle, leg.heel.into()), (leg.toe as usize, leg.tip.into())]))
            .collect();
        if feet.is_empty() {
            let contacts = pack.clips().flat_map(|clip| clip.motion().contacts());
            for ankle in BTreeSet::from_iter(contacts.map(|contact| contact.joint as usize)) {
                let toe: usize = joints.iter().position(|joint| joint.parent == Some(ankle)).unwrap_or(ankle);
                feet.push(foot([(ankle, Vec3A::ZERO), (toe, Vec3A::ZERO)]));
            }
        }
        Self { pack, feet }
    }

    pub fn watch(&mut self, frame: &Frame) -> Vec<Sighting<'p>> {
        let mut seen: Vec<Sighting> = Vec::new();
        for (index, foot) in self.feet.iter_mut().enumerate() {
            let matrices: [Affine3A; 2] = foot.ends.map(|(joint, _)| frame.joints[joint]);
            let heights = [0, 1].map(|end| matrices[end].transform_point3a(foot.ends[end].1).y);
            let depth: f32 = floor(self.pack) - heights[0].min(heights[1]);
            seen.extend((depth > LEAST_DEPTH).then_some((Fault::SoleUnderFloor, foot.name, depth.into())));

            let status = frame.world.foot(frame.id, index).ok();
            let is_planted: bool = status
                .map_or_else(|| clips_plant(self.pack, &frame.clips, foot.ends[0].0), |it| it.contact > 0.5);
            let now: [Vec3A; 2] = matrices.map(|matrix| matrix.translation);
            // A foot rolls, so it slides only as far as its stiller end does.
            let slid: f32 = foot.planted.filter(|_| is_planted).map_or(0.0, |(before, slid)| {
                slid + now[0].xz().distance(before[0].xz()).min(now[1].xz().distance(before[1].xz()))
            });
            foot.planted = is_planted.then_some((now, slid));
            let least: f32 = LEAST_SLIDE[usize::from(status.is_none())];
            seen.extend((slid > least).then_some((Fault::FootSlide, foot.name, slid.into())));
        }
        seen
    }
}

/// Whether the clips of the whole body all have `ankle` on the ground.
fn clips_plant(pack: &Pack, clips: &[PlayingClip], ankle: usize) -> bool {
    let partners = pack.graph().map_or(&[][..], |graph| graph.tables().mirror_joints);
    let plants = |playing: &PlayingClip| {
        let joint: usize = partners.get(ankle).filter(|_| playing.mirrored).map_or(ankle, |it| it.0 as usize);
        let clip = pack.clip(playing.clip).filter(|clip| clip.kind() == sinew_runtime::ClipKind::Pose)?;
        Some(clip.motion().is_planted(joint, playing.time))
    };
    let votes = Vec::from_iter(
        clips.iter().filter(|it| it.mask.is_none() && it.weight > LEAST_WEIGHT).filter_map(plants),
    );
    !votes.is_empty() && votes.iter().all(|&plants| plants)
}
