//! The part of a rig file that makes a character match motion.

use std::fmt::Write;

use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::playing::Moves;
use super::survey::{Body, RATE, Survey};
use super::words::{clip_heading, list, quoted};
use crate::source::surface::quantile;
use crate::source::{Character, Clip};
use crate::{Error, Result};

/// A shorter take has too little of a trajectory, in seconds.
const SHORTEST: f64 = 0.6;
/// Hips that are further than this from their usual height, as a share of it, aren't walking or running.
const UPRIGHT: std::ops::Range<f64> = 0.72..1.22;
/// Nor are feet that both stay this far above the floor for longer than these seconds, which no running stride lasts.
const AIRBORNE: f64 = 0.2;
const FLIGHT: f64 = 0.27;
/// The seconds that are left out on each side of such a moment.
const MARGIN: f64 = 0.4;
/// Slower hips are standing, in their heights a second.
const STANDING: f64 = 0.25;

/// What was found in the takes.
pub(super) struct Captures<'a> {
    takes: Vec<Take<'a>>,
    /// A clip that stands, if no take does: its table and its name.
    idle: Option<(String, String)>,
    /// In the character's units a second.
    fastest: f64,
    usual: f64,
}

struct Take<'a> {
    clip: &'a Clip,
    /// In seconds.
    left_out: Vec<[f64; 2]>,
    travels: bool,
}

impl<'a> Captures<'a> {
    /// The takes that came with the character are used only if no others were given.
    pub fn find(
        character: &'a Character,
        feet: &'a [usize],
        is_own: impl Fn(&Clip) -> bool + Sync,
    ) -> Result<Self> {
        let body = Body::new(&character.skeleton, feet).ok_or_else(|| {
            Error::new("matching needs a character with two feet, and no joints are named as such")
        })?;
        let has_others: bool = !character.clips.iter().all(&is_own);
        let takes = character
            .clips
            .par_iter()
            .filter(|take| take.duration - take.lead_in > SHORTEST && !(has_others && is_own(take)));
        let surveys: Vec<Survey> = takes.map(|take| body.survey(take, false)).collect();
        let height: f64 = quantile(surveys.iter().flat_map(|it| &it.moments).map(|it| it.hips.y), 0.6);
        let takes = surveys.iter().map(|survey| Take {
            clip: survey.take,
            left_out: acrobatics(survey, height),
            travels: speeds(survey).iter().any(|&speed| speed > STANDING),
        });
        let (takes, surveys): (Vec<Take>, Vec<&Survey>) =
            takes.zip(&surveys).filter(|(take, _)| take.has_enough()).unzip();

        let speeds: Vec<Vec<f64>> = surveys.iter().map(|survey| speeds(survey)).collect();
        let moving = || speeds.iter().flatten().copied().filter(|&speed| speed > STANDING);
        if moving().next().is_none() {
            let error = Error::new("no take travels, so there is no trajectory to match");
            return Err(error.with_help("matching needs captures that move across the floor; without --matching, cycles that are made in place will do"));
        }
        let stands = |speeds: &Vec<f64>| {
            speeds.windows(RATE as usize / 2).any(|half| half.iter().all(|&it| it < 0.4 * STANDING))
        };
        let idle = || {
            let name = (0..)
                .map(|it| "idle".to_owned() + &"_".repeat(it))
                .find(|name| character.clips.iter().all(|it| it.name != *name))?;
            Some((Moves::find(character, feet, &is_own)?.idle_table(&name), name))
        };
        let mut captures = Self {
            takes,
            idle: None,
            fastest: quantile(moving(), 0.95) * body.height,
            usual: quantile(moving(), 0.35) * body.height,
        };
        if !speeds.iter().any(stands) {
            captures.idle = idle();
        }
        Ok(captures)
    }

    pub fn uses(&self, take: &Clip) -> bool {
        self.takes.iter().any(|it| it.clip.name == take.name)
    }

    pub fn names(&self) -> Vec<&str> {
        self.takes
            .iter()
            .map(|it| it.clip.name.as_str())
            .chain(self.idle.as_ref().map(|it| it.1.as_str()))
            .collect()
    }

    pub fn tables(&self) -> String {
        let table = |Take { clip, travels, .. }: &Take| {
            let settings: &str = "root_motion = true\nlevel = true\ncontacts = { toes = true }\n";
            // A take that stands may never lift a foot.
            let footsteps: &str = if *travels { "events = \"feet\"\n" } else { "" };
            format!("\n{}  # {:.1} s\n{settings}{footsteps}", clip_heading(&clip.name), clip.duration)
        };
        self.takes.iter().map(table).chain(self.idle.iter().map(|it| it.0.clone())).collect()
    }

    pub fn graph(&self) -> String {
        let mut left_out = String::new();
        for Take { clip, left_out: spans, .. } in &self.takes {
            for [start, end] in spans {
                _ = writeln!(
                    left_out,
                    "    {{ clip = {}, times = [{start:.2}, {:.2}] }},",
                    quoted(&clip.name),
                    (end * 100.0).floor() / 100.0
                );
            }
        }
        let left_out: String = match left_out.is_empty() {
            true => format!("# leave_out = [{{ clip = {}, times = [0, 0.5] }}]", quoted(self.names()[0])),
            false => format!("# Jumps, crouches and the like.\nleave_out = [\n{left_out}]"),
        };
        format!(
            include_str!("matching.toml"),
            fastest = self.fastest,
            usual = self.usual,
            clips = list(self.names().into_iter()),
            left_out = left_out
        )
    }
}

impl Take<'_> {
    fn has_enough(&self) -> bool {
        let lost: f64 = self.left_out.iter().map(|[start, end]| end - start).sum();
        self.clip.duration - lost > SHORTEST * (1 + self.left_out.len()) as f64
    }
}

/// The times at which a take neither stands, walks nor runs. `height` is the hips' usual one.
fn acrobatics(survey: &Survey, height: f64) -> Vec<[f64; 2]> {
    let (moments, margin) = (&survey.moments, (MARGIN * RATE) as usize);
    let mut leaps = survey.runs(|at| moments[at].lowest_foot() > AIRBORNE);
    leaps.retain(|leap| leap.len() as f64 > FLIGHT * RATE);
    let is_odd = |at: usize| {
        !UPRIGHT.contains(&(moments[at].hips.y / height)) || leaps.iter().any(|leap| leap.contains(&at))
    };
    let runs = survey.runs(|at| (at.saturating_sub(margin)..moments.len().min(at + margin + 1)).any(is_odd));
    let end = |run: &std::ops::Range<usize>| moments.get(run.end).map_or(survey.take.duration, |it| it.time);
    runs.iter().map(|run| [moments[run.start].time, end(run)]).collect()
}

/// Of the hips over each half second, in their heights.
fn speeds(survey: &Survey) -> Vec<f64> {
    let places: Vec<DVec3> = survey.moments.iter().map(|it| it.hips).collect();
    let span = RATE as usize / 2;
    places.windows(span + 1).map(|it| it[span].xz().distance(it[0].xz()) * RATE / span as f64).collect()
}
