//! A table for a take that becomes a clip as it is.

use super::words::clip_heading;
use crate::edit::{self, ContactOptions, Seam};
use crate::source::names::has_word;
use crate::source::{Clip, Skeleton};

#[rustfmt::skip]
pub(super) const GAITS: &[&str] = &[
    "walk", "walking", "run", "running", "jog", "jogging", "sprint", "strafe", "trot", "canter", "gallop", "sneak",
];

pub(super) fn table(skeleton: &Skeleton, take: &Clip, feet: &[usize]) -> String {
    let frames = take.frame_numbers().map_or(String::new(), |numbers| {
        let [first, last] = [0.0, take.duration].map(|time| numbers.frame_at(time).round());
        format!(", frames {first} to {last} at {:.0} a second", numbers.rate)
    });
    let settings: String = guesses(skeleton, take, feet).iter().map(|line| format!("{line}\n")).collect();
    format!("\n{}  # {:.2} s{frames}\n{settings}", clip_heading(&take.name), take.duration)
}

/// A take is taken for a cycle if it is named like one and its poses agree.
pub(super) fn guesses(skeleton: &Skeleton, take: &Clip, feet: &[usize]) -> Vec<&'static str> {
    let (rate, take) = (take.frame_rate(), &edit::without_lead_in(take));
    let (is_gait, travels) = (has_word(&take.name, GAITS), edit::travels(skeleton, take));
    let seam: Option<Seam> = Seam::of(skeleton, take, rate.map_or(0.0, f64::recip));
    let named_as_cycle: bool = take.looping || is_gait || has_word(&take.name, &["idle", "loop", "cycle"]);
    let is_near: bool =
        seam != Some(Seam::Spread) || edit::widest_gap(skeleton, take).is_none_or(|gap| !gap.is_wide());
    let loops: bool = named_as_cycle
        && take.duration > 0.0
        && (seam.is_none() || edit::comes_round(skeleton, take) && is_near);
    let steps = || {
        let cycle = Clip { looping: true, ..take.clone() };
        let contacts = edit::find_contacts(skeleton, &cycle, feet, &ContactOptions::default());
        edit::velocity_from_feet(skeleton, &cycle, &contacts).is_some()
    };
    let steps: bool = loops && is_gait && steps();
    let lines = [
        (loops, "loop = true"),
        (loops && seam.is_some(), "close_seam = true"),
        (travels && loops, "root_motion = [\"x\", \"z\"]"),
        (travels && !loops, "# root_motion = true"),
        (steps && !travels, "velocity = \"feet\""),
        (steps, "markers = \"feet\""),
    ];
    lines.into_iter().filter(|line| line.0).map(|line| line.1).collect()
}
