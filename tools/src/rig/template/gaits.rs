//! The best cycle for each speed and direction that the takes have.

use glam::DVec3;
use rayon::prelude::*;

use super::survey::{Body, Find, Survey};
use super::takes::{GAITS, guesses};
use crate::edit::{self, ContactOptions, Cycle, CycleOptions, RootMotionOptions};
use crate::source::names::has_word;
use crate::source::{Clip, Event};

/// Forward gaits, each with the speed at which the next begins, in heights of the hips a second.
const PACES: [(&str, f64); 5] =
    [("stroll", 1.0), ("walk", 2.2), ("jog", 3.6), ("run", 5.2), ("sprint", f64::INFINITY)];
/// Anything slower is a shuffle, likewise.
const SLOWEST: f64 = 0.45;
/// The least factor between the speeds of two gaits. Between nearer ones, a change of speed would jerk the arms.
const ALIKE: f64 = 1.6;
/// A captured cycle that costs more is no steady gait.
const WORST: f64 = 1.0;
/// What may follow a gait's name without making it a special one.
const SPECIAL: &[&str] = &["jump", "attack", "aim", "crouch", "start", "stop", "sneak", "injured", "carry"];

pub(super) struct Gait<'a> {
    pub name: &'static str,
    pub find: Find<'a>,
    /// In the character's units.
    pub velocity: DVec3,
    /// The phase at which one foot passes the other. Setting off there from a stand drags neither.
    pub passing: f64,
}

impl Gait<'_> {
    pub fn is_forward(&self) -> bool {
        PACES.iter().any(|pace| pace.0 == self.name)
    }
}

/// The forward ones come first, from the slowest.
pub(super) fn find<'a>(body: &Body, surveys: &[Survey<'a>]) -> Vec<Gait<'a>> {
    let mut all: Vec<Gait> = surveys.par_iter().flat_map(|survey| in_take(body, survey)).collect();
    all.sort_by(|a, b| a.find.cost.total_cmp(&b.find.cost));
    // Gaits that were made together blend best.
    let is_own = |gait: &Gait| surveys.iter().any(|it| it.is_own && it.take.name == gait.find.take.name);
    let uses_own: bool = all.iter().all(|gait| is_own(gait) || !gait.is_forward());
    let mut kept: Vec<Gait> = Vec::new();
    for gait in all.into_iter().filter(|gait| is_own(gait) == uses_own) {
        let ratio = |other: &Gait| (other.velocity.length() / gait.velocity.length()).ln().abs();
        let is_like = |other: &Gait| {
            other.name == gait.name || other.is_forward() && gait.is_forward() && ratio(other) < ALIKE.ln()
        };
        if !kept.iter().any(is_like) {
            kept.push(gait);
        }
    }
    kept.sort_by(|a, b| {
        (b.is_forward(), a.velocity.length())
            .partial_cmp(&(a.is_forward(), b.velocity.length()))
            .unwrap_or(std::cmp::Ordering::Equal)
    });
    if kept.first().is_some_and(Gait::is_forward) { kept } else { Vec::new() }
}

fn in_take<'a>(body: &Body, survey: &Survey<'a>) -> Vec<Gait<'a>> {
    let take: &Clip = survey.take;
    let gait = |find: Find<'a>, velocity: DVec3| {
        Some(Gait {
            name: name(velocity / body.height, &find)?,
            passing: passing(body, &find),
            find,
            velocity,
        })
    };
    let mut settings: Vec<&str> = guesses(body.skeleton, take, body.feet);
    if settings.contains(&"markers = \"feet\"") && take.duration < 2.5 {
        settings.push("events = \"feet\"");
        let cost: f64 = survey.name_cost() + if has_word(&take.name, SPECIAL) { 0.5 } else { 0.0 };
        let velocity: Option<DVec3> = steps(body, edit::without_lead_in(take), false).map(|it| it.0);
        return velocity
            .and_then(|it| gait(Find { take, span: None, settings, cost }, it))
            .into_iter()
            .collect();
    }
    let speed: [f64; 2] = [SLOWEST * body.height, f64::INFINITY];
    let options = CycleOptions { seconds: [0.45, 1.8], speed, count: 4 + take.duration as usize };
    let captured = |cycle: Cycle| {
        let cost: f64 = cost(body, survey, &cycle).filter(|&cost| cost < WORST)? + survey.name_cost();
        let settings =
            vec!["close_seam = \"spread\"", "straighten = true", "markers = \"feet\"", "events = \"feet\""];
        gait(Find { take, span: Some([cycle.start, cycle.end]), settings, cost }, cycle.velocity.with_y(0.0))
    };
    edit::find_cycles(body.skeleton, take, &options).into_iter().filter_map(captured).collect()
}

fn passing(body: &Body, find: &Find) -> f64 {
    let [start, end] = find.span.unwrap_or([find.take.lead_in, find.take.duration]);
    let gap = |&phase: &f64| {
        let place = |foot: usize| {
            find.take.model_matrix(body.skeleton, foot, start + phase * (end - start)).translation
        };
        (place(body.feet[0]) - place(body.feet[body.feet.len() - 1])).with_y(0.0).length()
    };
    (0..50).map(|step| f64::from(step) / 50.0).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0.0)
}

/// `None` for a gait that is too slow or goes aslant. A take that is one cycle keeps the pace that it is named for.
fn name(velocity: DVec3, find: &Find) -> Option<&'static str> {
    let (speed, angle) = (velocity.length(), velocity.x.atan2(velocity.z).to_degrees());
    let quarter: f64 = (angle / 90.0).round();
    match quarter as i32 {
        _ if speed < SLOWEST || (angle - 90.0 * quarter).abs() > 22.0 => None,
        0 => {
            let is_named = |pace: &&(&str, f64)| {
                let words = GAITS.iter().copied().filter(|word| word.starts_with(pace.0));
                find.span.is_none() && has_word(&find.take.name, &Vec::from_iter(words))
            };
            PACES.iter().find(is_named).or(PACES.iter().find(|pace| speed < pace.1)).map(|pace| pace.0)
        }
        1 => Some("left"),
        -1 => Some("right"),
        _ => Some("back"),
    }
}

/// The velocity of a cycle, and when its feet land. `None` too for one that `is_cut` from a take and closes badly.
fn steps(body: &Body, cycle: Clip, is_cut: bool) -> Option<(DVec3, Vec<Event>)> {
    let (skeleton, mut cycle) = (body.skeleton, Clip { looping: true, ..cycle });
    if cycle.motion.root.is_none() && edit::travels(skeleton, &cycle) {
        edit::extract_root_motion(skeleton, &mut cycle, &RootMotionOptions::default()).ok()?;
    }
    if is_cut && edit::widest_gap(skeleton, &cycle).is_some_and(|gap| gap.is_wide()) {
        return None;
    }
    cycle.motion.contacts = edit::find_contacts(skeleton, &cycle, body.feet, &ContactOptions::default());
    let travel: Option<DVec3> =
        cycle.motion.root.as_ref().map(|root| root.sample(cycle.duration).truncate() / cycle.duration);
    let velocity: DVec3 =
        travel.or_else(|| edit::velocity_from_feet(skeleton, &cycle, &cycle.motion.contacts))?;
    Some((velocity.with_y(0.0), edit::markers_from_contacts(skeleton, &cycle)))
}

/// A good gait closes well, goes straight and level, and is even, upright and alike on both sides. `None` unless each foot
/// lands once.
fn cost(body: &Body, survey: &Survey, cycle: &Cycle) -> Option<f64> {
    let (seconds, part) = (cycle.end - cycle.start, edit::cut(survey.take, cycle.start, cycle.end));
    let moments = &survey.moments[survey.moments.partition_point(|it| it.time < cycle.start)..];
    let moments = &moments[..moments.partition_point(|it| it.time <= cycle.end)];
    let height =
        |time: f64| survey.take.model_matrix(body.skeleton, body.hips, time).translation.y / body.height;
    let climb: f64 = (height(cycle.end) - height(cycle.start)).abs();
    let is_closed: bool = cycle.gap < 0.4 * cycle.motion && cycle.turn.abs() < 0.45;
    let landings: Vec<Event> = steps(body, Some(part).filter(|_| climb < 0.08 && is_closed)?, true)?.1;
    let lands_once =
        |&foot: &usize| landings.iter().filter(|it| it.name == body.skeleton.joints[foot].name).count() == 1;
    if !body.feet.iter().all(lands_once) {
        return None;
    }
    let limp: f64 =
        if let [a, b] = &landings[..] { ((a.time - b.time).abs() / seconds - 0.5).abs() } else { 0.0 };
    let mean = |of: &dyn Fn(&super::survey::Moment) -> f64| {
        moments.iter().map(of).sum::<f64>() / moments.len() as f64
    };
    let crouch: f64 = (0.92 - mean(&|it| it.hips.y)).max(0.0);
    let lopsided: f64 =
        mean(&|it| if let [left, right] = it.hands[..] { left.y - right.y } else { 0.0 }).abs();
    let halves = moments.split_at(moments.len() / 2);
    let [early, late] =
        [halves.0, halves.1].map(|half| Some(half.last()?.hips.distance(half[0].hips) / half.len() as f64));
    let surge: f64 = (early? / late?).ln().abs();
    let unnamed: f64 = if has_word(&survey.take.name, GAITS) { 0.0 } else { 0.05 };
    Some(
        cycle.gap / cycle.motion
            + cycle.turn.abs()
            + 3.0 * (limp + crouch + lopsided + climb)
            + surge
            + unnamed,
    )
}
