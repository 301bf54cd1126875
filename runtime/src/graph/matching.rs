//! Matching nodes: steering them before an update, playing what they have chosen, and holding the root afterwards.

use sinew_formats::records::matching::{MatcherRecord, TagRecord};
use sinew_formats::records::{GraphTables, NO_MASK, NodeRecord, Term};
use sinew_formats::{Graph, RootTransform};
use sinew_lanes::Backend;

use super::cue::Path;
use super::expression::{Scope, tame, up_to};
use super::state::{State, StateView};
use super::steering::{self, Steering};
use super::travel::wrap;
use super::walk::{Mode, Walk};
use super::{Cue, Playing, Request, Travel};
use crate::matching::{Choice, Orders};
use crate::pose::Playback;
use crate::pose::clips::Clips;
use crate::pose::command::{Command, Op};
use crate::root_frame::RootFrame;
use crate::space::Conversion;

/// In seconds. The springs are exact for any step, but no longer one is needed.
const LONGEST_STEP: f64 = 1e3;

/// What a character's matchers are steered by, beside their graph.
pub(crate) struct Surroundings<'s> {
    pub(crate) frame: RootFrame,
    pub(crate) space: &'s Conversion,
    /// What the flock wants, in place of the graph's expressions.
    pub(crate) velocity: Option<[f32; 2]>,
    /// The character's slot, which staggers its searches.
    pub(crate) slot: usize,
    pub(crate) backend: Backend,
}

/// Comes before an update of `seconds`. Returns how many searches there were.
#[inline]
pub(crate) fn steer(
    graph: &GraphTables,
    words: &mut [u64],
    surroundings: &Surroundings,
    seconds: f64,
) -> Option<u64> {
    let state = State::new(graph, words).filter(|_| seconds > 0.0)?;
    let (scope, stamp, mut searches) = (Scope::of(graph, state.values), state.header.stamp(), 0);
    let matchers = Steering::new(graph, state.steering)?.matchers.iter_mut().zip(graph.matching.matchers);
    for (matcher, record) in matchers.filter(|(matcher, _)| matcher.stamp == stamp) {
        let (orders, database) = (orders(scope, record, surroundings), graph.matching.database(record)?);
        let seconds = seconds.min(LONGEST_STEP) as f32;
        searches += u64::from(matcher.steer(
            (record, &database),
            &orders,
            &surroundings.frame,
            seconds,
            surroundings.backend,
        ));
    }
    Some(searches)
}

#[inline]
fn orders(scope: Scope, record: &MatcherRecord, surroundings: &Surroundings) -> Orders {
    let vector = |terms: &[Term; 2]| {
        let given = terms.each_ref().map(|term| tame(scope.evaluate(term)));
        if surroundings.space.is_needed() { surroundings.space.level_inward(given) } else { given }
    };
    let tags = |condition: fn(&TagRecord) -> &Term| {
        let tags = record.tags.of(scope.graph.matching.tags).iter().rev();
        tags.fold(0, |bits, tag| bits << 1 | u32::from(scope.evaluate(condition(tag)) != 0.0))
    };
    Orders {
        velocity: surroundings.velocity.unwrap_or_else(|| vector(&record.velocity)),
        facing: vector(&record.facing),
        interval: up_to(scope.evaluate(&record.interval), LONGEST_STEP as f32),
        required_tags: tags(|tag| &tag.require),
        forbidden_tags: tags(|tag| &tag.forbid),
        // Multiples of the golden ratio spread evenly, however many there are.
        stagger: ((surroundings.slot as u32).wrapping_mul(0x9e37_79b9) >> 8) as f32 / (1 << 24) as f32,
    }
}

/// Pulls the `step` of a whole update toward the controllers, each as far as its node has the root among the `cues`.
#[inline]
pub(crate) fn hold(
    graph: &GraphTables,
    words: &mut [u64],
    cues: &[Cue],
    step: &mut RootTransform,
    seconds: f64,
) -> Option<()> {
    let state = State::new(graph, words).filter(|_| seconds > 0.0)?;
    for (matcher, record) in
        Steering::new(graph, state.steering)?.matchers.iter_mut().zip(graph.matching.matchers)
    {
        let own = cues.iter().find(|cue| cue.is_played_by(record));
        let weight = own.map_or(0.0, |cue| up_to(cue.playing.motion_weight, 1.0));
        matcher.hold(record, step, weight, seconds.min(LONGEST_STEP) as f32);
    }
    Some(())
}

/// Has the matchers among `nodes` play from `phase` of the way through the next second or so, as a seek does.
pub(crate) fn seek(
    graph: &GraphTables,
    state: &mut State,
    nodes: core::ops::Range<usize>,
    phase: f64,
) -> Option<()> {
    let matchers = Steering::new(graph, state.steering)?.matchers.iter_mut().zip(graph.matching.matchers);
    for (matcher, record) in matchers.filter(|(_, record)| nodes.contains(&record.node.into())) {
        matcher.start(&graph.matching, record);
        let left = graph.matching.runs(record).get(matcher.choice.run as usize)?.end - matcher.choice.time;
        (matcher.choice.time, matcher.stamp) =
            (matcher.choice.time + phase * left.min(1.0), state.header.stamp());
    }
    Some(())
}

/// Carries matchers over a swap of packs, by their names. Each goes on from the same time of the clip of the same name,
/// if that can still be played.
pub(crate) fn take_over((old, from): (&Clips, StateView), (new, to): (&Clips, State)) -> Option<()> {
    let [old_tables, tables] = [old.graph(), new.graph()].map(|graph| graph.map(Graph::tables));
    let (old_tables, tables) = (&old_tables?.matching, tables?);
    for (matcher, record) in
        Steering::new(tables, to.steering)?.matchers.iter_mut().zip(tables.matching.matchers)
    {
        let Some(index) = old_tables.matchers.iter().position(|it| it.key == record.key) else { continue };
        *matcher = *steering::matcher(from.steering, index)?;
        let (was, run) =
            (matcher.choice, old_tables.runs(&old_tables.matchers[index]).get(matcher.choice.run as usize));
        let clip = run.and_then(|run| new.find_clip(old.clip(run.clip as usize)?.name()));
        let mut runs = tables.matching.runs(record).iter();
        let found =
            runs.position(|run| Some(run.clip as usize) == clip && (run.start..=run.end).contains(&was.time));
        matcher.start(&tables.matching, record);
        if let Some(run) = found.filter(|_| {
            was.is_mirrored <= tables.matching.database(record).map_or(0, |it| it.record.is_mirrored)
        }) {
            matcher.choice = Choice::at(run as u32, was.time);
            matcher.choice.is_mirrored = was.is_mirrored;
        }
    }
    Some(())
}

impl Walk<'_> {
    #[inline(never)]
    pub(super) fn matching(&mut self, index: usize, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        let (first, inner) = (self.len, path.nested(1.0));
        let Some((playing, period)) = self.run_matcher(index, node.detail.into(), path) else { return total };
        let mirrored = inner.mirrored != playing.mirrored;
        self.placed_cue(playing, period, index + 1, &Path { mirrored, ..inner });
        if playing.mirrored {
            self.push(Command::new(Op::MIRROR), index + 1, &inner);
        }
        self.join(first, index, path, total)
    }

    /// What the matcher plays in this segment, and the period of that.
    fn run_matcher(&mut self, node: usize, index: usize, path: &Path) -> Option<(Playing, f64)> {
        let (graph, header, mode) = (self.graph, self.header, self.mode);
        let record = graph.matching.matchers.get(index)?;
        let runs = graph.matching.runs(record);
        let is_live = self.is_live(steering::matcher(self.steering, index)?.stamp);
        let (kept, mut copy) = (Steering::new(graph, self.steering)?.matchers.get_mut(index)?, None);
        // A replay changes nothing.
        let matcher = if mode.seconds().is_some() { kept } else { copy.insert(*kept) };
        let is_in_run = runs
            .get(matcher.choice.run as usize)
            .is_some_and(|run| (run.start..=run.end).contains(&matcher.choice.time));
        if !is_live || !is_in_run || !(0.0..=2.0).contains(&matcher.rate) {
            matcher.start(&graph.matching, record);
        }
        matcher.speed = if path.frozen { 0.0 } else { (path.speed * record.speed).abs() };
        matcher.mirror_above = graph.mirror.filter(|_| path.mirrored).map_or(0, |mirror| mirror.axis + 1);

        let (run, from, rate) =
            (runs.get(matcher.choice.run as usize)?, matcher.choice.time, matcher.speed * matcher.rate);
        let to = from + f64::from(rate) * mode.seconds().unwrap_or(0.0);
        let playback = if run.loops != 0 { Playback::Loop } else { Playback::Clamp };
        let (to, laps) = wrap(to.max(if run.loops != 0 { to } else { run.start }), run.end, playback);
        (matcher.choice.time, matcher.stamp) = (to, header.stamp());
        let playing = Playing {
            travel: Travel { from, to, laps, playback, fresh: false },
            rate,
            clip: run.clip as u16,
            mirrored: matcher.choice.is_mirrored != 0,
            is_moving: rate > 0.0,
            ..Playing::NOTHING
        };
        if matches!(mode, Mode::Decide(_)) && core::mem::take(&mut matcher.asks) != 0 {
            self.ask(Request { duration: record.duration, node: node as u16, durations: NO_MASK, flags: 0 });
        }
        Some((playing, run.end))
    }
}
