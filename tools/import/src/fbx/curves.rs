//! Where one curve bends, within its keys and in its repeats beyond them.

use std::ops::RangeInclusive;

use sinew_source::fit::Knot;
use ufbx::{AnimCurve, Interpolation};

pub(super) fn is_flat(curve: &AnimCurve) -> bool {
    let first: f64 = curve.keyframes[0].value;
    curve.keyframes.iter().all(|key| key.value == first && key.left.dy == 0.0 && key.right.dy == 0.0)
}

pub(super) fn repeats(beyond: &ufbx::Extrapolation) -> bool {
    use ufbx::ExtrapolationMode::{Mirror, Repeat, RepeatRelative};
    matches!(beyond.mode, Repeat | Mirror | RepeatRelative) && beyond.repeat_count != 0
}

/// The repeats of a cycled curve that reach into `range`. Its own keys are cycle 0.
pub(super) fn cycles(curve: &AnimCurve, range: &RangeInclusive<f64>) -> RangeInclusive<i64> {
    let period: f64 = curve.max_time - curve.min_time;
    let count = |beyond: &ufbx::Extrapolation, distance: f64| {
        let most: i64 =
            if beyond.repeat_count < 0 { i64::from(i32::MAX) } else { beyond.repeat_count.into() };
        if repeats(beyond) && period > 0.0 { ((distance / period).ceil() as i64).clamp(0, most) } else { 0 }
    };
    -count(&curve.pre_extrapolation, curve.min_time - range.start())
        ..=count(&curve.post_extrapolation, range.end() - curve.max_time)
}

pub(super) fn cycle_knots(curve: &AnimCurve, cycle: i64) -> impl Iterator<Item = Knot> {
    let keys: &[ufbx::Keyframe] = &curve.keyframes;
    let beyond = if cycle < 0 { &curve.pre_extrapolation } else { &curve.post_extrapolation };
    let runs_back: bool = beyond.mode == ufbx::ExtrapolationMode::Mirror && cycle % 2 != 0;
    let shift: f64 = cycle as f64 * (curve.max_time - curve.min_time);
    keys.iter().enumerate().map(move |(index, key)| {
        let arrives: bool = index > 0 && keys[index - 1].interpolation == Interpolation::ConstantPrev;
        // A plain repeat jumps back to its first value.
        let is_seam: bool = cycle != 0 && (index == 0 || index + 1 == keys.len());
        let time: f64 = if runs_back { curve.max_time + curve.min_time - key.time } else { key.time };
        Knot {
            time: time + shift,
            jumps: arrives || is_seam || key.interpolation == Interpolation::ConstantNext,
        }
    })
}
