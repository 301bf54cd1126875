//! From the clips that a character plays to each foot's contact weight and next footfall.

use sinew_formats::{Clip, Contact, Ik, Row};

use super::state::{Gait, Swing, rows_of};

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
const HORIZON: f32 = 4.0;
/// In metres. A foot that blended clips have carried this far from their contacts is no longer planted.
const MOST_DRIFT: f32 = 0.01;
/// A lifted foot moves at least this many metres a second, even if its clip doesn't travel.
const LEAST_SWING_SPEED: f32 = 0.3;

/// One foot in one clip.
#[derive(Clone, Copy)]
enum Stance {
    /// It lifts in this many seconds.
    Planted(f32),
    /// It lands in this many seconds, and is about `drift` metres from the nearest place where it stood.
    Swinging { until: f32, drift: f32 },
    /// The clip has no contacts for it.
    Unknown,
}

/// Writes to a character's `state` what its `strides` come to.
///
/// Weight alone doesn't tell whether a foot is planted: where idling has most of it, a walk still swings the foot.
pub(crate) fn note_gait<'a>(state: &mut [Row], ik: &Ik, strides: impl Iterator<Item = Stride<'a>> + Clone) {
    for (index, (ankle, foot)) in ik.feet().zip(ik.foot_records()).enumerate() {
        let (mut total, mut planted, mut swinging) = (f32::MIN_POSITIVE, 0.0, f32::MIN_POSITIVE);
        let (mut seconds, mut drifted, mut until_lift) = (0.0, 0.0, HORIZON);
        for stride in strides.clone() {
            total += stride.weight;
            match stride.stance([ankle, foot.toe as usize]) {
                Stance::Planted(until) => {
                    planted += stride.weight;
                    until_lift = if stride.weight > 0.05 { until_lift.min(until) } else { until_lift };
                }
                Stance::Swinging { until, drift } => {
                    drifted += stride.weight * drift;
                    if until < HORIZON {
                        (swinging, seconds) = (swinging + stride.weight, seconds + stride.weight * until);
                    }
                }
                Stance::Unknown => {}
            }
        }
        let contact = planted / total * (1.0 - 0.5 * drifted / MOST_DRIFT).max(0.0);
        let [gait, .., swing] = rows_of(index);
        if let Ok([gait, swing]) = state.get_disjoint_mut([gait, swing]) {
            gait.0 = Gait { contact, until: seconds / swinging, ..Gait::from(gait.0) }.into();
            swing.0 = Swing { until_lift, ..Swing::from(swing.0) }.into();
        }
    }
}

impl Stride<'_> {
    /// The first of `joints` that has contacts counts.
    fn stance(&self, joints: [usize; 2]) -> Stance {
        let (motion, duration) = (self.clip.motion(), self.clip.duration());
        let through = |table: &[u32], joint: usize| table.get(joint).map_or(joint, |&other| other as usize);
        let joints =
            joints.into_iter().map(|joint| through(self.partners, through(self.counterparts, joint)));
        let Some(contacts) = joints.map(|joint| motion.contacts_of(joint)).find(|it| !it.is_empty()) else {
            return Stance::Unknown;
        };
        // A long take has hundreds. The nearest are those around the time, and those across the seam.
        let (begun, count) = (Contact::begun(contacts, self.time, duration), contacts.len());
        let near = begun.saturating_sub(2)..count.min(begun + 1);
        let wraps = self.loops || contacts[count - 1].end > duration;
        let seam =
            [0, count.saturating_sub(2), count - 1].into_iter().filter(|it| wraps && !near.contains(it));

        // Seconds of the clip to the next start and end of a contact, and from the last ones.
        let (mut ahead, mut behind) = ([f64::INFINITY; 2], [f64::INFINITY; 2]);
        let wrapped = |gap: f64| {
            if gap >= 0.0 {
                gap
            } else if self.loops {
                gap + duration
            } else {
                f64::INFINITY
            }
        };
        let nearest = near.clone().chain(seam).map(|index| &contacts[index]);
        for contact in nearest.filter(|contact| contact.end - contact.start < duration) {
            let end = if contact.end > duration { contact.end - duration } else { contact.end };
            for (edge, time) in [contact.start, end].into_iter().enumerate() {
                ahead[edge] = ahead[edge].min(wrapped(time - self.time));
                behind[edge] = behind[edge].min(wrapped(self.time - time));
            }
        }
        let [lands, lifts] = if self.rate < 0.0 { [behind[1], behind[0]] } else { ahead };
        let seconds = |of_clip: f64| (of_clip as f32 / self.rate.abs()).min(HORIZON);
        if Contact::covers(contacts, begun, self.time, duration) {
            return Stance::Planted(seconds(lifts));
        }
        let [x, _, z] = motion.travel_velocity();
        let speed = libm::sqrtf(x * x + z * z).max(LEAST_SWING_SPEED);
        Stance::Swinging {
            until: seconds(lands),
            drift: speed * ahead[0].min(behind[1]).min(duration) as f32,
        }
    }
}
