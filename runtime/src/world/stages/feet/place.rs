//! What a chunk's job does for feet as its characters advance, and the second phase, which places them.

use sinew_formats::records::LANES;
use sinew_formats::{Ik, Pack, Row};
use sinew_lanes::{Lanes, MatrixRows, outlined};

use super::{FeetCells, pose_rows, rays};
use crate::graph::{Cue, Playing};
use crate::ik::feet::{self, Feet, GaitWarp, Stride};
use crate::ik::{LaneOffsets, Poses, Scratch};
use crate::pose::Playback;
use crate::pose::clips::Clips;
use crate::world::AnimationCells;
use crate::world::core::{Crowd, Members};

impl FeetCells<'_> {
    pub(crate) fn is_querying(&self) -> bool {
        self.is_querying
    }

    /// The slot, among the chunk's, of character number `index`.
    #[inline(always)]
    fn slot(&self, index: usize) -> Option<usize> {
        self.pool.as_ref()?;
        self.ranks.all().get(index)?.map(usize::from)
    }

    /// The pose that the first phase left for character number `index`.
    #[inline(always)]
    pub(crate) fn retained(&self, index: usize, pack: &Pack) -> Option<&[Row]> {
        let (slot, rows) = (self.slot(index)?, pose_rows(pack));
        self.pool.as_ref()?.poses.get(slot * rows..(slot + 1) * rows)
    }

    /// Notes the time that the next queries must cover, and what the clips say about each foot.
    #[inline]
    pub(crate) fn advance(
        &mut self,
        index: usize,
        (crowd, clips): (&Crowd, &Clips),
        cues: &[Cue],
        seconds: f64,
    ) {
        let state = self.states.row_mut(index);
        let Some(control) = feet::control_mut(state) else { return };
        control.seconds = (control.seconds + seconds.abs() as f32).min(f32::MAX);
        if control.placement.weight > 0.0 {
            let playing = cues.iter().filter(|cue| cue.is_clip() && cue.playing.motion_weight > 0.0);
            feet::note_gait(
                state,
                crowd.pack.ik(),
                playing.filter_map(|cue| stride(&cue.playing, crowd, clips)),
            );
        }
    }

    /// The second phase.
    #[inline(always)]
    pub(crate) fn place<L: Lanes>(
        &mut self,
        ik: &Ik,
        members: &Members,
        transforms: [&MatrixRows; LANES],
        poses: &mut Poses<L>,
        mut scratch: Scratch,
    ) {
        // Those that have a slot, and then those that are locked without one.
        for has_rays in [true, false] {
            let is_in = |index: usize| match self.slot(index) {
                Some(_) => has_rays,
                None => !has_rays && self.locks_without_rays(index),
            };
            let is_used = if has_rays { self.pool.is_some() } else { self.settings.always_locks };
            if !is_used || !members.iter().any(is_in) {
                continue;
            }
            let states = LaneOffsets::new(
                members.iter().map(|index| is_in(index).then_some(index)),
                feet::state_rows(ik),
            );
            let rays = LaneOffsets::new(members.iter().map(|index| self.slot(index)), rays(ik));
            let hits = self.pool.as_ref().filter(|_| has_rays).map(|pool| &*pool.hits);
            outlined!(
                Feet::new((ik, self.settings.always_locks), states, self.states.all_mut(), rays, transforms)?
                    .place(poses, hits, scratch.borrow())
            );
        }
    }

    #[inline(always)]
    fn locks_without_rays(&self, index: usize) -> bool {
        feet::control(self.states.row(index)).is_some_and(|control| control.placement.weight > 0.0)
    }

    /// Gives the members the strides and the directions that their graphs ask for.
    #[inline(always)]
    pub(crate) fn warp<L: Lanes>(
        &self,
        (crowd, animation): (&Crowd, &AnimationCells),
        members: &Members,
        poses: &mut Poses<L>,
        scratch: Scratch,
    ) {
        if let Some(spine) = &self.settings.spine
            && let Some(warps) = gait_warps(crowd, animation, members)
        {
            feet::warp_gaits((crowd.pack.ik(), spine), &warps, poses, scratch);
        }
    }
}

/// `None` if nobody's gait is changed.
#[inline(never)]
fn gait_warps(crowd: &Crowd, animation: &AnimationCells, members: &Members) -> Option<[GaitWarp; LANES]> {
    let mut warps = [GaitWarp::default(); LANES];
    for (warp, index) in warps.iter_mut().zip(members.iter()) {
        let gait = animation.gait(index)?;
        let [x, z] = gait.direction;
        let direction = crowd.retarget.as_ref().map_or([x, z], |retarget| {
            let [x, _, z] = retarget.travel([x, 0.0, z]);
            [x, z].map(|part| part / retarget.tables.record.ratio)
        });
        *warp = GaitWarp { stretch: gait.stretch[0], turn: gait.turn[0], direction };
    }
    warps.iter().any(|warp| warp.stretch != 0.0 || warp.turn != 0.0).then_some(warps)
}

fn stride<'p>(playing: &Playing, crowd: &Crowd<'p>, clips: &Clips<'p>) -> Option<Stride<'p>> {
    let pack = crowd.source;
    let (clip, travel) = (clips.clip(playing.clip.into())?, playing.travel);
    let time = travel.clip_time(travel.to, travel.period(clip.duration()));
    let mirror = pack.graph().filter(|_| playing.mirrored);
    Some(Stride {
        clip,
        time,
        // On its way back, a ping-pong clip runs against its clock.
        rate: if time == travel.to { playing.rate } else { -playing.rate },
        weight: playing.motion_weight,
        loops: travel.playback == Playback::Loop,
        counterparts: crowd.retarget.as_ref().map_or(&[], |it| bytemuck::cast_slice(it.tables.counterparts)),
        partners: mirror.map_or(&[], |graph| bytemuck::cast_slice(graph.tables().mirror_joints)),
    })
}
