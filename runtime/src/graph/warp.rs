//! Bending the root's step in one segment: by the gait's warp, toward the mark of a stop, and onto the host's targets.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use sinew_formats::records::{ClockRecord, GraphTables};
use sinew_formats::{Clip, RootTransform};

use super::Cue;
use super::cue::Fading;
use super::expression::{Scope, tame, up_to};
use super::state::State;
use super::steering::{Gait, Mark, Steering};
use super::walk::Walk;
use super::window::{Goal, Window};
use crate::planar::{Spring, Turn, length, level};
use crate::pose::clips::Clips;
use crate::root_frame::RootFrame;

/// Of the spring by which a gait follows its nodes, in seconds. It also hides the cut of an inertialized transition.
const GAIT_HALF_LIFE: f32 = 0.08;
/// The longest that a step can be made, as a multiple of its own length.
const MOST_STRIDE: f32 = 3.0;
/// A gait that is this near to being unchanged is left alone.
const SETTLED: f32 = 1e-4;

/// Where the ranges of one name end, in the packs' space. It is all zeros unless it is set.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Target {
    /// The ranges' id among the crowd's events.
    pub(crate) name: u32,
    pub(crate) flags: u32,
    pub(crate) position: [f32; 3],
    pub(crate) facing: [f32; 3],
}

impl Target {
    pub(crate) const IS_SET: u32 = 1;
    pub(crate) const MOVES: u32 = 2;
    pub(crate) const RISES: u32 = 4;
}

/// Bends `step` if one of the `cues` is within a range that has a target. Returns whether it did.
pub(crate) fn toward_targets(
    (graph, clips): (Option<&GraphTables>, &Clips),
    cues: &[Cue],
    targets: &[Target],
    frame: &RootFrame,
    step: &mut RootTransform,
) -> bool {
    let playing = cues.iter().filter(|cue| cue.is_clip() && cue.path.fading < Fading::Cancelled);
    let windows = playing.filter(|cue| cue.playing.motion_weight > 0.0).filter_map(|cue| {
        let clip = clips.clip(cue.playing.clip.into())?;
        clip.motion().ranges().iter().find_map(|range| {
            let name = clips.event_id(cue.playing.clip, range.name);
            let target = targets.iter().find(|target| target.flags != 0 && target.name == name)?;
            Some((cue, window(graph, clip, cue, [range.start, range.end])?, target))
        })
    });
    let heaviest = windows.max_by(|a, b| a.0.playing.motion_weight.total_cmp(&b.0.playing.motion_weight));
    let Some((_, window, target)) = heaviest else { return false };
    let (moves, rises) = (target.flags & Target::MOVES != 0, target.flags & Target::RISES != 0);
    let goal = Goal {
        position: frame.point(target.position),
        axes: [moves, rises, moves],
        yaw: (target.facing != [0.0; 3]).then(|| frame.turn_to(target.facing)),
        slack: 0.1,
    };
    *step = window.bent(Some(*step), &goal).unwrap_or(*step);
    true
}

fn window<'c>(graph: Option<&GraphTables>, clip: Clip<'c>, cue: &Cue, span: [f64; 2]) -> Option<Window<'c>> {
    let mirror = graph.and_then(|graph| graph.mirror).filter(|_| cue.playing.mirrored);
    Window::new(clip, &cue.playing.travel, span, mirror.map(|mirror| mirror.axis))
}

/// Bends the `step` of a segment of `seconds` as the graph's own nodes ask. Returns whether a stop has decided it.
pub(crate) fn by_nodes(
    (graph, clips): (&GraphTables, &Clips),
    words: &mut [u64],
    cues: &[Cue],
    seconds: f64,
    step: &mut RootTransform,
) -> Option<bool> {
    let state = State::new(graph, words)?;
    let (scope, is_first) = (Scope::of(graph, state.values), state.header.tick == 1);
    let Steering { marks, gait, .. } = Steering::new(graph, state.steering)?;
    if let Some(gait) = gait {
        gait.follow(wanted_gait(scope, cues), if is_first { f32::MAX } else { seconds.abs() as f32 }, step);
    }
    let mut is_decided = false;
    for (mark, record) in marks.iter_mut().zip(graph.stops) {
        let Some(cue) = cues.iter().find(|cue| cue.is_clip() && cue.node == record.node) else { continue };
        if cue.playing.travel.fresh {
            let mirror = graph.mirror.filter(|_| cue.playing.mirrored).map(|mirror| mirror.axis);
            let [x, z] =
                record.direction.map(|part| f64::from(part * up_to(scope.evaluate(&record.distance), 1e6)));
            let place = RootTransform { translation: [x, 0.0, z], yaw: 0.0 };
            *mark = Mark {
                position: super::travel::mirrored(place, mirror).translation,
                start: cue.playing.travel.from,
            };
        }
        let clip = clips.clip(cue.playing.clip.into())?;
        let is_covered = cue.playing.motion_weight < 0.5 * cue.path.pull || cue.path.is_leaving();
        if let Some(window) =
            window(Some(graph), clip, cue, [mark.start, clip.duration()]).filter(|_| !is_covered)
        {
            // What fades out has no say, or it would carry a short stop past its mark.
            let goal = Goal { position: mark.position, axes: [true, false, true], yaw: None, slack: 1e-3 };
            (*step, is_decided) = (window.bent(None, &goal).unwrap_or(*step), true);
        }
        mark.position = step.to(RootTransform { translation: mark.position, yaw: 0.0 }).translation;
    }
    Some(is_decided)
}

/// The stretch and the turn of each warped node, by its share of the root.
fn wanted_gait(scope: Scope, cues: &[Cue]) -> [f32; 2] {
    scope.graph.gait_warps.iter().fold([0.0; 2], |[stretch, turn], record| {
        let nodes =
            record.node as u16..scope.graph.nodes.get(record.node as usize).map_or(0, |node| node.end);
        let own = cues.iter().filter(|cue| cue.is_clip() && nodes.contains(&cue.node));
        let weight: f32 = own.map(|cue| cue.playing.motion_weight).sum();
        let degrees = tame(scope.evaluate(&record.direction)).clamp(-180.0, 180.0);
        [
            stretch + weight * (up_to(scope.evaluate(&record.stride), MOST_STRIDE) - 1.0),
            turn + weight * degrees.to_radians(),
        ]
    })
}

impl Gait {
    /// Moves on by `seconds`, and warps the `step` of that time. The pose gets the same warp, so no foot slides.
    fn follow(&mut self, wanted: [f32; 2], seconds: f32, step: &mut RootTransform) {
        let spring = Spring::new(GAIT_HALF_LIFE, seconds.min(10.0));
        for (state, wanted) in [&mut self.stretch, &mut self.turn].into_iter().zip(wanted) {
            let [offset, rate, _] = spring.run(state[0] - wanted, state[1]);
            *state =
                if offset.abs() + rate.abs() > SETTLED { [wanted + offset, rate] } else { [wanted, 0.0] };
        }
        let travel = level(step.translation);
        let before = Vec2::from(self.direction);
        // Along a line, so that a step back doesn't swing it round.
        let toward = travel * (1.0_f32.copysign(travel.dot(before)) / length(travel));
        let direction = before + (toward - before) * (seconds / (seconds + 3.0 * GAIT_HALF_LIFE));
        let direction = direction * (1.0 / length(direction));
        let direction = if direction.is_finite() { direction } else { before };
        self.direction = direction.into();
        let warped =
            Turn::by(self.turn[0]).of(travel + direction * (self.stretch[0] * travel.dot(direction)));
        if warped.is_finite() {
            step.translation[0] += f64::from(warped.x - travel.x);
            step.translation[2] += f64::from(warped.y - travel.y);
        } else {
            *self = Self::default();
        }
    }
}

impl Walk<'_> {
    /// Where a clock starts. That of a stop starts where its clip has the distance left to go.
    #[inline(never)]
    pub(super) fn start_of(&self, clock: u16, record: &ClockRecord) -> f64 {
        let Some(stop) = self.graph.stops.iter().find(|stop| stop.clock == clock) else {
            return record.start;
        };
        let (left, wanted) = (
            stop.distances.of(self.graph.distances_left),
            up_to(self.at_start().evaluate(&stop.distance), f32::MAX),
        );
        let after = left.partition_point(|it| it.0 > wanted);
        let share = |(from, to): (f32, f32)| up_to((from - wanted) / (from - to), 1.0);
        let within = left
            .get(after.wrapping_sub(1))
            .zip(left.get(after))
            .map_or(0.0, |(from, to)| share((from.0, to.0)));
        let phase =
            (after.saturating_sub(1) as f64 + f64::from(within)) / left.len().saturating_sub(1).max(1) as f64;
        phase * f64::from(record.steps)
    }
}
