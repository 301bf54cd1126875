//! The stretches of clips that a matching node can play, and what each of their rows is good for.

use glam::{DQuat, DVec3, DVec4};
use sinew_formats::records::matching::{MAX_ROWS, RunRecord};
use sinew_source::matching::Part;
use sinew_source::{Character, Clip, ClipKind, Result, Warning};

use super::Recipe;

/// A jump lands only where this many seconds can be played, with the same tags.
const LEAST_PLAY: f64 = 0.3;
/// Past its end, a run goes on as it went in its last this many seconds.
const LAST_STRETCH: f64 = 0.2;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RowKind {
    pub can_land: bool,
    /// A bit for each.
    pub tags: u32,
}

pub(super) struct Run<'a> {
    pub clip: &'a Clip,
    index: usize,
    pub span: [f64; 2],
    pub loops: bool,
    pub rate: f64,
    first_row: usize,
    pub rows: Vec<RowKind>,
}

/// A clip's index, and some of its times.
type Stretch = (usize, [f64; 2]);

pub(super) fn find<'a>(
    recipe: &Recipe,
    character: &'a Character,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Run<'a>>> {
    let (matching, names) = (recipe.matching, character.clips.iter().map(|clip| clip.name.as_str()));
    let stretch = |part: &Part| {
        Ok((part.clip.index_in("clip", names.clone())?, part.times.unwrap_or([f64::MIN, f64::MAX])))
    };
    let stretches = |parts: &[Part]| parts.iter().map(stretch).collect::<Result<Vec<Stretch>>>();
    let left_out: Vec<Stretch> = stretches(&matching.left_out)?;
    let tags: Vec<Vec<Stretch>> =
        matching.tags.iter().map(|tag| stretches(&tag.parts)).collect::<Result<_>>()?;
    if !(1.0..=1e3).contains(&matching.rate) {
        return Err(recipe.origin.error("the rate must be from 1 to 1,000 rows a second"));
    }

    let (mut runs, mut first_row): (Vec<Run>, usize) = (Vec::new(), 0);
    for (position, name) in matching.clips.iter().enumerate() {
        let index: usize = name.index_in("clip", names.clone())?;
        let clip: &Clip = &character.clips[index];
        if matching.clips[..position].contains(name) {
            continue;
        }
        if clip.kind != ClipKind::Pose {
            return Err(name
                .origin
                .error(format!("the clip {:?} is additive, so it can't be matched", clip.name)));
        }
        let gaps = left_out.iter().filter(|it| it.0 == index).map(|it| it.1);
        let is_whole: bool = gaps.clone().next().is_none();
        let spans =
            if is_whole && clip.looping { vec![[0.0, clip.duration]] } else { between(clip, gaps.collect()) };
        if is_whole && spans.iter().all(|[start, end]| start >= end) {
            let cause =
                format!("the clip {:?} is shorter than {LEAST_PLAY} s, so it is never played", clip.name);
            warnings.push(name.origin.error(cause));
        }
        for span in spans.into_iter().filter(|[start, end]| start < end) {
            let loops: bool = is_whole && clip.looping;
            let count = (((span[1] - span[0]) * matching.rate + 1e-6) as usize + usize::from(!loops)).max(1);
            if count > MAX_ROWS - first_row {
                return Err(recipe
                    .origin
                    .error(format!("a node can match at most {MAX_ROWS} rows"))
                    .with_help("lower its `rate`"));
            }
            let mut run = Run { clip, index, span, loops, rate: matching.rate, first_row, rows: Vec::new() };
            run.rows = run.kinds(count, &tags);
            first_row += count;
            runs.push(run);
        }
    }
    check(recipe, &runs, warnings)?;
    Ok(runs)
}

/// What the `gaps` leave of a clip, as far as it is long enough to play.
fn between(clip: &Clip, mut gaps: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    gaps.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let mut start: f64 = clip.lead_in;
    let spans = gaps.into_iter().chain([[clip.duration; 2]]).map(|[end, next]| {
        let span: [f64; 2] = [start, end.min(clip.duration)];
        start = start.max(next);
        span
    });
    spans.filter(|[start, end]| end - start > LEAST_PLAY).collect()
}

fn check(recipe: &Recipe, runs: &[Run], warnings: &mut Vec<Warning>) -> Result<()> {
    let landings = || runs.iter().flat_map(|run| &run.rows).filter(|row| row.can_land);
    if landings().next().is_none() {
        return Err(recipe
            .origin
            .error(format!("no clip of this node has {LEAST_PLAY} s that can be played")));
    }
    if runs.iter().all(|run| run.clip.motion.root.is_none() && run.clip.motion.velocity.is_none()) {
        let error =
            recipe.origin.error("no clip of this node has root motion, so there is no trajectory to match");
        return Err(
            error.with_help("give them root_motion = true, or velocity = \"feet\" if they are made in place")
        );
    }
    for (bit, tag) in recipe.matching.tags.iter().enumerate() {
        if landings().all(|row| row.tags >> bit & 1 == 0) {
            let cause = format!("the node plays no {LEAST_PLAY} s that have this tag, so it is ignored");
            warnings.push(tag.name.origin.error(cause));
        }
    }
    Ok(())
}

impl Run<'_> {
    pub fn time(&self, row: usize) -> f64 {
        (self.span[0] + row as f64 / self.rate).min(self.span[1])
    }

    fn kinds(&self, count: usize, tags: &[Vec<Stretch>]) -> Vec<RowKind> {
        let tags_at = |row: usize| {
            let covers = |&(clip, [start, end]): &Stretch| {
                clip == self.index && (start..=end).contains(&self.time(row))
            };
            tags.iter().rev().fold(0, |bits, parts| bits << 1 | u32::from(parts.iter().any(covers)))
        };
        let (all, ahead): (Vec<u32>, usize) =
            ((0..count).map(tags_at).collect(), (LEAST_PLAY * self.rate) as usize);
        let kind = |(row, &tags): (usize, &u32)| {
            let keeps = |later: usize| all.get(if self.loops { later % count } else { later }) == Some(&tags);
            RowKind { can_land: (row..=row + ahead).all(keeps), tags }
        };
        all.iter().enumerate().map(kind).collect()
    }

    /// The root's place and yaw at any `time` from the run's start on.
    pub fn root_at(&self, time: f64) -> DVec4 {
        let (motion, [start, end]) = (&self.clip.motion, self.span);
        if time <= end {
            return motion.root_at(time);
        }
        if self.loops {
            let laps = std::iter::repeat_n(motion.root_at(end), (time / end).min(1e4) as usize);
            return laps.chain([motion.root_at(time % end)]).fold(DVec4::ZERO, then);
        }
        // A turn that has just begun doesn't go on for ever, so it dies away.
        let (before, last) = ((end - LAST_STRETCH).max(start), motion.root_at(end));
        let velocity: DVec4 = seen_from(motion.root_at(before), last) / (end - before);
        let pieces = (0..8).map(|piece| {
            let (seconds, fade) = ((time - end) / 8.0, 1.0 + 2.0 * (time - end) * f64::from(piece) / 8.0);
            velocity.with_y(0.0).with_w(velocity.w / (fade * fade)) * seconds
        });
        pieces.fold(last, then)
    }

    pub fn record(&self) -> RunRecord {
        RunRecord {
            start: self.span[0],
            end: self.span[1],
            first_row: self.first_row as u32,
            rows: self.rows.len() as u32,
            clip: self.index as u32,
            loops: self.loops.into(),
        }
    }
}

pub(super) fn turned(vector: DVec3, yaw: f64) -> DVec3 {
    DQuat::from_rotation_y(yaw) * vector
}

fn then(root: DVec4, step: DVec4) -> DVec4 {
    root + turned(step.truncate(), root.w).extend(step.w)
}

/// The step from one root to another.
pub(super) fn seen_from(root: DVec4, other: DVec4) -> DVec4 {
    turned((other - root).truncate(), -root.w).extend(other.w - root.w)
}
