//! Finds which way a limb bends.

use glam::{DAffine3, DVec3};
use sinew_formats::records::LimbRecord;
use sinew_source::ik::{Limb, LimitKind};
use sinew_source::{ClipKind, Transform};

use super::{BakedIk, floats};

/// Enough poses to see a knee bend, however many clips there are.
const CLIPS: usize = 16;
const POSES_PER_CLIP: u32 = 12;

impl BakedIk<'_> {
    /// `joints` are all those from the limb's first to its last.
    pub(super) fn limb(&self, limb: &Limb, joints: &[usize], middle: usize) -> LimbRecord {
        let at: usize = joints.iter().position(|&joint| joint == middle).unwrap_or(1);
        let upper: DVec3 =
            self.in_parent(middle, self.place(middle) - self.place(joints[0])).normalize_or(DVec3::Y);
        // The end swings away from where the middle joint goes.
        let given = limb.bend.map(|bend| -self.in_parent(middle, bend).normalize_or_zero());
        let guesses = [
            self.seen_bend(joints, at),
            self.hinge_bend(middle, upper),
            self.in_parent(middle, DVec3::NEG_Z).normalize_or_zero(),
        ];
        let across = given.into_iter().chain(guesses).map(|bend| bend.reject_from_normalized(upper));
        let bend: DVec3 = across
            .into_iter()
            .find(|bend| bend.length() > 0.02)
            .map_or(upper.any_orthonormal_vector(), DVec3::normalize);
        LimbRecord {
            middle: at as u32,
            bend: floats(bend),
            soften: limb.soften as f32,
            stretch: limb.stretch as f32,
        }
    }

    /// The mean lean of the lower bone from the upper, in the middle joint's parent's space. Deep bends
    /// count most, since a nearly straight limb says little.
    fn seen_bend(&self, joints: &[usize], middle: usize) -> DVec3 {
        let clips = self.character.clips.iter().filter(|clip| clip.kind == ClipKind::Pose).take(CLIPS);
        let times =
            |clip| (0..POSES_PER_CLIP).map(move |step| (clip, f64::from(step) / f64::from(POSES_PER_CLIP)));
        let poses = clips
            .flat_map(times)
            .map(|(clip, phase)| clip.sample(self.skeleton, phase * clip.duration).joints);
        let rest: Vec<Transform> = self.skeleton.joints.iter().map(|joint| joint.rest).collect();
        let (mut sum, mut total) = (DVec3::ZERO, 1e-9);
        for pose in poses.chain([rest]) {
            let through = |joints: &[usize]| {
                joints.iter().fold(DAffine3::IDENTITY, |above, &joint| above * pose[joint].to_affine())
            };
            let knee: DVec3 = pose[joints[middle]].translation;
            let (hip, ankle) =
                (through(&joints[1..middle]).inverse().translation, through(&joints[middle..]).translation);
            let lean: DVec3 =
                (ankle - knee).normalize_or_zero().reject_from_normalized((knee - hip).normalize_or_zero());
            (sum, total) = (sum + lean * lean.length(), total + lean.length());
        }
        sum / total
    }

    /// Toward the wider side of the middle joint's hinge, if it has one.
    fn hinge_bend(&self, middle: usize, upper: DVec3) -> DVec3 {
        let hinge = self
            .character
            .ik
            .limits
            .iter()
            .find(|limit| limit.joint == middle && limit.kind == LimitKind::Hinge);
        hinge.map_or(DVec3::ZERO, |hinge| {
            self.turn_axis(hinge).cross(upper) * (hinge.range[0] + hinge.range[1]).signum()
        })
    }
}
