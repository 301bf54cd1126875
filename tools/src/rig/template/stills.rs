//! The best idle and the best jump that the takes have.

use super::survey::{Body, Find, Moment, RATE, Survey, best};
use super::takes::guesses;
use crate::source::names::has_word;

/// The shortest and the longest still stretch that makes an idle, in seconds.
const IDLE: [f64; 2] = [1.0, 4.0];
/// What a jump has of its take before the feet leave the ground, in seconds.
const WIND_UP: f64 = 0.35;
/// What it has of that when it follows a gait.
const PUSH_OFF: f64 = 0.06;
/// The least and the most that it has after they are back, until the body is upright.
const RECOVERY: [f64; 2] = [0.45, 1.2];

pub(super) fn idle<'a>(body: &Body, surveys: &[Survey<'a>]) -> Option<Find<'a>> {
    let named = |survey: &Survey<'a>| {
        let (take, settings) = (survey.take, guesses(body.skeleton, survey.take, body.feet));
        let is_idle: bool = has_word(&take.name, &["idle"]) && settings.contains(&"loop = true");
        let settings: Vec<&str> = settings.into_iter().chain(["contacts = true"]).collect();
        is_idle.then(|| Find {
            take,
            span: None,
            settings,
            cost: 0.01 * take.name.len() as f64 - 1.0 + survey.name_cost(),
        })
    };
    best(surveys.iter().filter_map(named))
        .or_else(|| best(surveys.iter().filter(|it| !it.is_own).filter_map(still_stretch)))
}

fn still_stretch<'a>(survey: &Survey<'a>) -> Option<Find<'a>> {
    let moments: &[Moment] = &survey.moments;
    let change =
        |a: &Moment, b: &Moment| a.places().zip(b.places()).map(|(a, b)| a.distance(b)).fold(0.0, f64::max);
    let is_calm = |index: usize| {
        let (now, soon) = (&moments[index], &moments[(index + 3).min(moments.len() - 1)]);
        let is_at_ease: bool = now.hips.y > 0.9
            && now.hands.iter().all(|hand| hand.y < now.hips.y + 0.2)
            && now.feet.iter().all(|foot| foot.y < 0.04 && (*foot - now.hips).with_y(0.0).length() < 0.3);
        is_at_ease && change(now, soon) < 0.012
    };
    let [shortest, longest] = IDLE.map(|seconds| (seconds * RATE) as usize);
    let spans = survey.runs(is_calm).into_iter().flat_map(|run| {
        run.clone().step_by(3).flat_map(move |from| {
            (from + shortest..run.end.min(from + longest)).step_by(3).map(move |to| [from, to])
        })
    });
    let find = |[from, to]: [usize; 2]| {
        let settings = vec!["close_seam = \"spread\"", "straighten = true", "contacts = true"];
        let cost: f64 = (change(&moments[from], &moments[to]) + 0.01) / (to - from) as f64;
        Find { take: survey.take, span: Some([moments[from].time, moments[to].time]), settings, cost }
    };
    best(spans.filter(|&[from, to]| moments[from].hips.distance(moments[to].hips) < 0.015).map(find))
}

/// Also gives the phase at which it is about to leave the ground.
pub(super) fn jump<'a>(surveys: &[Survey<'a>]) -> Option<(Find<'a>, f64)> {
    let all = surveys.iter().flat_map(|survey| {
        let flights = survey.runs(|it| survey.moments[it].lowest_foot() > 0.12).into_iter();
        flights.filter_map(|flight| jump_at(survey, flight))
    });
    all.min_by(|a, b| a.0.cost.total_cmp(&b.0.cost))
}

/// A good jump is high, ends upright with its arms down, and has little run-up and no turn.
fn jump_at<'a>(survey: &Survey<'a>, flight: std::ops::Range<usize>) -> Option<(Find<'a>, f64)> {
    let (take, moments) = (survey.take, &survey.moments);
    let is_named: bool = has_word(&take.name, &["jump", "jumping", "leap", "hop"]);
    let [soonest, latest] =
        RECOVERY.map(|seconds| (flight.end + (seconds * RATE) as usize).min(moments.len() - 1));
    let last: &Moment =
        moments[soonest..latest].iter().find(|it| it.hips.y > 0.92).unwrap_or(&moments[latest]);
    let first: &Moment = &moments[flight.start.saturating_sub((WIND_UP * RATE) as usize)];
    let rise: f64 = moments[flight.clone()].iter().map(|it| it.hips.y).fold(0.0, f64::max) - 1.0;
    let lands: bool = flight.start > 0
        && flight.end < moments.len()
        && [first, last].iter().all(|it| it.lowest_foot() < 0.12 && it.hips.y > 0.6);
    if !lands
        || rise < 0.12
        || !(0.2..1.2).contains(&(flight.len() as f64 / RATE))
        || survey.is_own && !is_named
    {
        return None;
    }
    let across = |moment: &Moment| (moment.feet[0] - moment.feet[1]).with_y(0.0).normalize_or_zero();
    let speed: f64 = first.hips.distance(last.hips) / (last.time - first.time);
    let unrest: f64 = last.hands.iter().map(|hand| (hand.y - 1.2).max(0.0)).sum::<f64>()
        + 2.0 * (0.92 - last.hips.y).max(0.0);
    let cost: f64 = survey.name_cost() + unrest + 0.2 * speed - rise.min(0.4)
        + 0.5 * across(first).distance(across(last))
        - 0.3 * f64::from(u8::from(is_named));
    let is_whole: bool = is_named && take.duration < 2.5;
    let stays: bool = is_whole && speed < 0.1;
    let settings: Vec<&str> =
        (!stays).then_some("straighten = true").into_iter().chain(["contacts = true"]).collect();
    let [start, end] = if is_whole { [0.0, take.duration] } else { [first.time, last.time] };
    let takeoff: f64 = (moments[flight.start].time - PUSH_OFF - start).max(0.0) / (end - start);
    Some((Find { take, span: (!is_whole).then_some([start, end]), settings, cost }, takeoff))
}
