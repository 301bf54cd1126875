//! What a chunk's job does for feet as its characters advance, and the second phase, which places them.

use sinew_formats::records::LANES;
use sinew_formats::{Ik, Pack, Row};
use sinew_lanes::{Lanes, MatrixRows, outlined};

use super::{FeetCells, pose_rows, rays};
use crate::graph::{Cue, Playing};
use crate::ik::feet::{self, Feet, Stride};
use crate::ik::{LaneOffsets, Poses, Scratch};
use crate::pose::Playback;
use crate::pose::clips::Clips;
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

    /// Each lane's offset into the foot-state and ray tables.
    #[inline(always)]
    fn lane_offsets(&self, ik: &Ik, members: &Members) -> [LaneOffsets; 2] {
        let granted = members.iter().map(|index| self.slot(index).map(|_| index));
        [
            LaneOffsets::new(granted, feet::state_rows(ik)),
            LaneOffsets::new(members.iter().map(|index| self.slot(index)), rays(ik)),
        ]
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
        scratch: Scratch,
    ) {
        if self.pool.is_none() || members.iter().all(|index| self.slot(index).is_none()) {
            return;
        }
        let [states, rays] = self.lane_offsets(ik, members);
        outlined!(Feet::new(ik, states, self.states.all_mut(), rays, transforms)?.place(
            poses,
            &self.pool.as_ref()?.hits,
            scratch
        ),);
    }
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
