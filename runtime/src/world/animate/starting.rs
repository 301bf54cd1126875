//! Starting inertialized transitions. It happens in the advance, at the very moment of the change.
//!
//! The kept commands give the old pose of a branch, and the cues of a segment of no length give the new one.
//! Each is made at two instants, for its velocity.

use sinew_formats::Row;
use sinew_formats::records::{NO_MASK, NONE, Part};
use sinew_lanes::{Invariant, Lanes, dispatch};

use super::Options;
use super::advance::Step;
use super::local_pose::{moves_fixed_part, run};
use super::transitions::{Splice, Transition};
use crate::graph::branch::Branch;
use crate::graph::history::{self, Change, INSTANT, Recording};
use crate::graph::{Request, Segment};
use crate::pose::inertialize::{self, Moments, Start};
use crate::pose::{channels, dead_blend, momentum};
use crate::world::{ChunkJob, Worker};

const HAS_ROOM: &str = "a worker has room for the poses that transitions start from";

/// Sorts the requests of `segment`, and records its cues as they will move in a step of `seconds`. Returns how many
/// commands that leaves in the worker. With `is_one_branch`, every request is for the whole pose.
pub(super) fn prepare(
    options: &Options,
    segment: Segment,
    seconds: f64,
    is_one_branch: bool,
    worker: &mut Worker,
) -> usize {
    let requests = worker.graph.requests.get_mut(..segment.requests).unwrap_or_default();
    let graph = options.graph.filter(|_| !is_one_branch);
    // Of several for one branch, the shortest counts.
    requests.sort_unstable_by_key(|it| {
        (
            graph.map_or(Branch::WHOLE, |graph| Branch::of(graph, *it).0).order(),
            it.duration.to_bits(),
            it.node,
        )
    });
    let cues = worker.graph.cues.get_mut(..segment.cues).unwrap_or_default();
    cues.iter_mut().for_each(|cue| cue.playing.is_moving = cue.will_move(seconds >= 0.0));
    history::record(cues, 1.0_f32.copysign(seconds as f32), worker.commands, worker.changes, 0)
}

impl ChunkJob<'_> {
    /// Starts what `segment` asks for. The character has kept commands.
    #[inline(never)]
    pub(super) fn start_transitions(&mut self, step: &Step, segment: Segment, worker: &mut Worker) {
        let (index, cells) = (step.index, &mut self.animation);
        let knows_nodes = cells.kept(index).nodes().next() != Some(Change::UNKNOWN_NODE);
        let len = prepare(cells.options, segment, step.seconds, !knows_nodes, worker);
        let requests = worker.graph.requests.get_mut(..segment.requests).unwrap_or_default();
        let new =
            Recording { commands: worker.commands.get(..len).unwrap_or_default(), changes: worker.changes };
        let commands = cells.commands.row(index).get(..cells.command_count(index)).unwrap_or_default();
        let old = Recording { commands, changes: cells.changes.row(index) };
        if let [inertia] = cells.root_inertias.row_mut(index) {
            inertia.start(cells.options, cells.states.row_mut(index), &self.clips, [old, new], requests);
        }

        let (mut count, mut last) = (0, None);
        for number in 0..requests.len() {
            let branch = cells.branch_of(index, requests[number]).0;
            let shows = |recording: Recording| recording.nodes().any(|node| branch.has(node));
            if last.replace(branch) != Some(branch) && shows(cells.kept(index)) && shows(new) {
                (requests[count], count) = (requests[number], count + 1);
            }
        }
        let room = if cells.offsets.get(index).is_empty() { 0 } else { cells.transitions.row(index).len() };
        worker.stats.transitions_cut += count.saturating_sub(room) as u64;
        if count.min(room) > 0 {
            dispatch!(step.backend, L => self.take_offsets::<L>(index, count.min(room), len, worker));
        }
    }

    /// For the worker's first `count` requests, whose new pose has the worker's first `len` commands.
    #[inline(always)]
    fn take_offsets<L: Lanes>(
        &mut self,
        index: usize,
        count: usize,
        len: usize,
        worker: &mut Worker,
    ) -> Option<()> {
        let (pack, cells) = (&self.clips, &mut self.animation);
        let (layout, requests) = (pack.skeleton().layout(), worker.graph.requests.get(..count)?);
        let new = Recording { commands: worker.commands.get(..len)?, changes: worker.changes };
        let is_wide = cells.options.moves_fixed_part
            && (cells.is_wide(index, pack) || moves_fixed_part(pack, new.commands));
        let size = if is_wide { layout.rows() } else { layout.moving.rows() };
        let earlier = if cells.was_paused(index) { 0.0 } else { -INSTANT };

        // All old poses first, since an outer one needs the offsets that an inner one is about to replace.
        for (number, request) in requests.iter().enumerate() {
            let branch = cells.branch_of(index, *request).0;
            for (pose, seconds) in [(2 * number, earlier), (2 * number + 1, 0.0)] {
                let splice = Splice { branch, seconds, with_own: true };
                let commands = cells.splice(index, pack, cells.kept(index), splice, worker.spliced);
                let rows = worker.poses.get_mut(pose * size..).because(HAS_ROOM);
                worker.stats.clips_sampled += run::<L>(pack, commands, &cells.own_rows(index), is_wide, rows);
            }
        }
        let (sources, targets) = worker.poses.split_at_mut_checked(2 * count * size)?;
        for (number, &request) in requests.iter().enumerate() {
            let (branch, mask) = cells.branch_of(index, request);
            let is_dead = request.flags & Request::DEAD != 0;
            for (pose, seconds) in [(0, 0.0), (1, INSTANT)].into_iter().take(if is_dead { 1 } else { 2 }) {
                let commands = cells.splice(
                    index,
                    pack,
                    new,
                    Splice { branch, seconds, with_own: false },
                    worker.spliced,
                );
                let rows = targets.get_mut(pose * size..).because(HAS_ROOM);
                worker.stats.clips_sampled += run::<L>(pack, commands, &cells.own_rows(index), is_wide, rows);
            }
            let seconds = INSTANT * cells.speed_of(index, request.node);
            let transitions = cells.transitions.row_mut(index);
            let is_spare = |it: &Transition| !it.is_running() || !new.nodes().any(|node| it.branch.has(node));
            let own = transitions.iter().position(|it| it.is_running() && it.branch == branch);
            let free = transitions.iter().position(|it| !it.is_running());
            let Some(place) = own.or(free).or(transitions.iter().position(is_spare)) else {
                worker.stats.transitions_cut += 1;
                continue;
            };
            let slot =
                cells.offsets.get_mut(index).chunks_mut(cells.options.transition_rows.max(1)).nth(place)?;
            let (source, mut rows) = (sources.get_mut(2 * number * size..)?, 0);
            for (is_fixed, (part, first)) in
                [false, true].into_iter().zip(layout.parts()).take(1 + usize::from(is_wide))
            {
                let mask_rows = |mask: u8| pack.mask(mask.into())?.rows().get(first..);
                let start = Start {
                    source: Moments { earlier: &[], later: &[], seconds },
                    target: Moments {
                        earlier: targets.get(first..)?,
                        later: targets.get(size + first..)?,
                        seconds,
                    },
                    duration: request.duration,
                    durations: mask_rows(request.durations),
                    affected: mask_rows(mask),
                };
                let (skipped, carriers) = match is_fixed {
                    true => (cells.options.moving_transition_rows, [NONE; momentum::ROWS]),
                    false => (0, cells.options.carriers),
                };
                // Snapshots will hold the gap between the parts.
                slot.get_mut(rows..skipped)?.fill(Row::default());
                let (source, slot) = (source.get_mut(first..)?, slot.get_mut(skipped..)?);
                rows = skipped
                    + match is_dead {
                        true => dead_blend::start::<L>(part, &with_source(start, source, size), slot),
                        false => start_quintic::<L>(part, start, (source, size), carriers, slot),
                    }?;
            }
            transitions[place] = Transition { request, branch, elapsed: 0.0, rows: rows as u32 };
            worker.stats.transitions_started += 1;
        }
        Some(())
    }
}

/// `source` holds the earlier pose and then the later one, each of `size` rows.
#[inline(always)]
fn with_source<'p>(start: Start<'p>, source: &'p [Row], size: usize) -> Start<'p> {
    let (earlier, later) = source.split_at_checked(size).because(HAS_ROOM);
    Start { source: Moments { earlier, later, ..start.source }, ..start }
}

/// Writes the momenta of `carriers` and then the offsets, and returns how many rows they take.
#[inline(always)]
fn start_quintic<L: Lanes>(
    part: Part,
    start: Start,
    (source, size): (&mut [Row], usize),
    carriers: [u32; momentum::ROWS],
    slot: &mut [Row],
) -> Option<usize> {
    let (momenta, offsets) = slot.split_at_mut_checked(momentum::ROWS)?;
    for (row, channel) in momenta.iter_mut().zip(carriers) {
        *row = Row::default();
        if let Some((momentum, earlier)) = momentum::take(&with_source(start, source, size), channel) {
            *row = bytemuck::cast(momentum);
            channels::write(source, channel, earlier);
        }
    }
    Some(momentum::ROWS + inertialize::start::<L>(part, &with_source(start, source, size), offsets))
}

impl super::AnimationCells<'_> {
    /// The branch that `request` smooths, and the mask outside which it changes nothing.
    fn branch_of(&self, index: usize, request: Request) -> (Branch, u8) {
        let knows_nodes = self.kept(index).nodes().next() != Some(Change::UNKNOWN_NODE);
        let graph = self.options.graph.filter(|_| knows_nodes);
        graph.map_or((Branch::WHOLE, NO_MASK), |graph| Branch::of(graph, request))
    }
}
