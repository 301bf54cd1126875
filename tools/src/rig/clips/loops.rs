//! `cycle`, `loop` and `close_seam`.

use super::Scope;
use crate::edit::{self, CycleOptions, Seam};
use crate::rig::keys::keys;
use crate::rig::moments::Clock;
use crate::rig::{Kind, Table, Value};
use crate::source::{Clip, Skeleton};
use crate::{Result, Warning};

keys! {
    /// Limits on the part of a take that `cycle` may choose.
    pub(super) static CYCLE_KEYS as "A search for a cycle" in "captures.md" {
        /// The shortest and the longest cycle.
        seconds: Pair => "`[0.4, 2.5]`",
        /// The lowest and the highest speed of travel.
        speed: Pair => "Any",
    }
}

pub(super) fn cut_cycle(skeleton: &Skeleton, table: &Table, clip: &mut Clip) -> Result<()> {
    let Some(value) = table.switched_on("cycle") else { return Ok(()) };
    let mut options = CycleOptions::default();
    if !matches!(value.kind(), Kind::Bool(_)) {
        let limits: Table = value.table(&CYCLE_KEYS.names())?;
        options.seconds = limits.read("seconds", rising_pair)?.unwrap_or(options.seconds);
        options.speed = limits.read("speed", rising_pair)?.unwrap_or(options.speed);
    }
    let Some(cycle) = edit::find_cycles(skeleton, clip, &options).pop() else {
        let [shortest, longest] = options.seconds;
        let speed = if options.speed == CycleOptions::default().speed { "" } else { " at that speed" };
        let cause = format!("its {:.2} s hold no cycle of {shortest} to {longest} s{speed}", clip.duration);
        return Err(value.error(cause).with_help("widen the search, as in cycle = { seconds = [0.2, 4] }"));
    };
    *clip = edit::cut(clip, cycle.start, cycle.end);
    Ok(())
}

fn rising_pair(value: &Value) -> Result<[f64; 2]> {
    let [least, most] = value.numbers()?;
    if 0.0 <= least && least <= most {
        Ok([least, most])
    } else {
        Err(value.expected("[least, most], from 0 up"))
    }
}

/// Settles whether `clip` loops. A loop loses its lead-in, and the seconds of that are returned.
pub(super) fn start(table: &Table, clip: &mut Clip) -> Result<f64> {
    let is_closed: bool = table.switched_on("close_seam").or(table.switched_on("cycle")).is_some();
    clip.looping = table.read("loop", Value::bool)?.unwrap_or(clip.looping || is_closed);
    let lead_in: f64 = if clip.looping && clip.lead_in < clip.duration { clip.lead_in } else { 0.0 };
    if lead_in > 0.0 {
        *clip = edit::without_lead_in(clip);
    }
    Ok(lead_in)
}

pub(super) fn close(
    scope: &Scope,
    table: &Table,
    clock: &Clock,
    clip: &mut Clip,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let skeleton: &Skeleton = scope.skeleton;
    let cycle: Option<&Value> = table.switched_on("cycle").filter(|_| clip.looping);
    let Some(user) = table.get("close_seam").or(cycle) else {
        if let Some(value) =
            table.get("loop").filter(|_| clip.looping && needed_seam(skeleton, clip, clock).is_some())
        {
            let help = "close_seam = true closes it, and close_seam = false leaves it without this warning";
            warnings.push(value.error("this loop doesn't end on its first pose").with_help(help));
        }
        return Ok(());
    };
    let seam: Seam = match table.get("close_seam").map(Value::kind) {
        Some(Kind::Bool(false)) => return Ok(()),
        Some(Kind::Bool(true)) if cycle.is_none() => {
            needed_seam(skeleton, clip, clock).unwrap_or(Seam::Spread)
        }
        None | Some(Kind::Bool(true)) => Seam::Spread,
        Some(_) if user.choice(&[("append", true), ("spread", false)])? => {
            Seam::Append(clock.rate(user)?.recip())
        }
        Some(_) => Seam::Spread,
    };
    if let Some(gap) = edit::widest_gap(skeleton, clip).filter(|gap| seam == Seam::Spread && gap.is_wide()) {
        let (joint, degrees) = (&skeleton.joints[gap.joint].name, gap.angle.to_degrees());
        let cause = format!(
            "joint {joint:?} ends {:.2} m and {degrees:.0}° from where it starts, and closing that bends the motion",
            gap.distance
        );
        let help = if cycle.is_some() {
            "this take hardly repeats: try other `frames`"
        } else {
            "cycle = true finds the frames that loop best"
        };
        warnings.push(user.error(cause).with_help(help));
    }
    let open: Option<Clip> = (seam == Seam::Spread && clip.motion.root.is_some()).then(|| clip.clone());
    edit::close_seam(skeleton, clip, seam);
    open.iter().for_each(|open| edit::keep_footing(skeleton, &scope.roles.feet, open, clip));
    Ok(())
}

/// Without frames, none can be missing.
fn needed_seam(skeleton: &Skeleton, clip: &Clip, clock: &Clock) -> Option<Seam> {
    Seam::of(skeleton, clip, clock.known_rate().map_or(0.0, f64::recip))
}
