//! From the clips that a character plays to each foot's contact weight and next footfall.

use sinew_formats::{Clip, Ik, Row};

use super::state::{Gait, rows_of};

/// One clip's part in a character's gait.
#[derive(Clone, Copy)]
pub(crate) struct Stride<'a> {
    pub(crate) clip: Clip<'a>,
    /// Within the clip.
    pub(crate) time: f64,
    /// Seconds of the clip per second; negative in reverse.
    pub(crate) rate: f32,
    pub(crate) weight: f32,
    pub(crate) loops: bool,
    /// Each joint's in the clip's skeleton if it is retargeted, and empty if not.
    pub(crate) counterparts: &'a [u32],
    /// Each joint's partner if the clip is mirrored, and empty if not.
    pub(crate) partners: &'a [u32],
}

/// A footfall further off than this many seconds isn't worth heading for.
const HORIZON: f64 = 4.0;

/// Writes the weighted means over `strides` to a character's `state`.
pub(crate) fn note_gait<'a>(state: &mut [Row], ik: &Ik, strides: impl Iterator<Item = Stride<'a>> + Clone) {
    for (index, (ankle, foot)) in ik.feet().zip(ik.foot_records()).enumerate() {
        let (mut total, mut planted, mut swinging, mut seconds) =
            (f32::MIN_POSITIVE, 0.0, f32::MIN_POSITIVE, 0.0);
        for stride in strides.clone() {
            total += stride.weight;
            match stride.until_footfall([ankle, foot.toe as usize]) {
                Some(0.0) => planted += stride.weight,
                Some(until) => {
                    (swinging, seconds) = (swinging + stride.weight, seconds + stride.weight * until as f32)
                }
                None => {}
            }
        }
        if let Some(row) = state.get_mut(rows_of(index)[0]) {
            row.0 = Gait { contact: planted / total, until: seconds / swinging, ..Gait::from(row.0) }.into();
        }
    }
}

impl Stride<'_> {
    /// In seconds, and 0 while the foot is planted. The first of `joints` that has contacts counts.
    fn until_footfall(&self, joints: [usize; 2]) -> Option<f64> {
        let (motion, duration) = (self.clip.motion(), self.clip.duration());
        let through = |table: &[u32], joint: usize| table.get(joint).map_or(joint, |&other| other as usize);
        let mut joints =
            joints.into_iter().map(|joint| through(self.partners, through(self.counterparts, joint)));
        let (joint, contacts) = joints
            .find_map(|joint| Some((joint, motion.contacts_of(joint))).filter(|(_, all)| !all.is_empty()))?;
        if motion.is_planted(joint, self.time) {
            return Some(0.0);
        }
        let ahead = contacts.iter().filter_map(|contact| {
            let end = if contact.end > duration { contact.end - duration } else { contact.end };
            let gap = if self.rate < 0.0 { self.time - end } else { contact.start - self.time };
            if gap >= 0.0 { Some(gap) } else { self.loops.then_some(gap + duration) }
        });
        Some(ahead.fold(f64::INFINITY, f64::min) / f64::from(self.rate.abs()))
            .filter(|&until| until < HORIZON)
    }
}
