//! Playing one character of a recording again, in a world of its own.

use sinew_formats::Pack;
use sinew_jobs::CallingThread;
use sinew_lanes::Backend;

use super::Change;
use super::change::{Piece, TELEPORT};
use super::edited::Before;
use super::file::{
    ADVANCES, BREEZE, DAMAGED, END, Entry, FRAME, HAS_RESULT, HITS, POSES, QUERIES, RUN, Subject, TOO_NEW,
};
use crate::error::{Error, Result};
use crate::ik::GroundHit;
use crate::pose::Matrix3x4;
use crate::world::animate::Match;
use crate::world::core::{Part, Place, Reader};
use crate::world::def::require;
use crate::world::snapshot::Settings;
use crate::world::{CharacterId, CrowdDef, World, matches_motion};

/// Where a replayed character lives.
pub(super) const PLACE: Place = Place { crowd: 0, slot: 0 };

/// A world with one living character, of the crowd that a [`Replay`] describes, and its output buffer.
pub struct ReplayWorld<'r, 'a> {
    /// Its space is that of the packs.
    pub world: &'r mut World<'a>,
    /// See [`World::evaluate`].
    pub output: &'r mut [u8],
}

/// One character of a [`Recording`](super::Recording), and how far it has been played. For each frame, call
/// [`begin_frame`](Self::begin_frame) and then [`finish_frame`](Self::finish_frame). It is for tools, and allocates.
#[derive(Clone, Copy)]
pub struct Replay<'b> {
    subject: Subject,
    settings: &'b [u8],
    rest: &'b [u8],
    has_begun: bool,
    seconds: f64,
}

impl<'b> Replay<'b> {
    pub(super) fn new(subject: Subject, settings: &'b [u8], rest: &'b [u8]) -> Self {
        Self { subject, settings, rest, has_begun: false, seconds: 0.0 }
    }

    /// Who it was in the game.
    pub fn id(&self) -> CharacterId {
        self.subject.id
    }

    /// How many frames it has left.
    pub fn frame_count(&self) -> usize {
        let mut rest = self.rest;
        let frames =
            core::iter::from_fn(|| Entry::read(&mut rest).ok()).filter(|entry| entry.tag == FRAME).count();
        frames + usize::from(!self.rest.is_empty() && !self.rest.starts_with(&FRAME))
    }

    /// Whether a [stage](World::set_host_stage) of the host's changed its poses. A replay lacks those changes.
    pub fn had_host_stage(&self) -> bool {
        self.subject.had_host_stage != 0
    }

    /// The instruction set that gives the game's bits, if this CPU has one.
    pub fn backend(&self) -> Option<Backend> {
        Backend::available().find(|backend| u32::from(backend.is_fused()) == self.subject.is_fused)
    }

    /// The crowd to play it in: one character with the game's settings. `source` is `pack` unless it was retargeted live.
    /// You may change its `output` and `deform`, and raise a `max_added_clips` that isn't 0.
    /// # Errors
    /// If it was recorded with other packs.
    pub fn crowd<'a>(&self, pack: &'a Pack<'a>, source: &'a Pack<'a>) -> Result<CrowdDef<'a, 'a>> {
        require(
            self.subject.packs == [pack.hash(), source.hash()],
            "the recording was made with another pack",
        )?;
        let mut crowd = Settings::crowd(source, self.settings).ok_or(DAMAGED)?;
        crowd.host_stages = self.had_host_stage();
        Ok(if pack.hash() == source.hash() { crowd } else { crowd.retargeted_to(pack) })
    }

    /// The crowd in which a later bake of the same character gets its input.
    /// # Errors
    /// If the recording is damaged.
    pub fn edited_crowd<'a>(&self, pack: &'a Pack<'a>, source: &'a Pack<'a>) -> Result<CrowdDef<'a, 'a>> {
        let (mut crowd, needed) =
            (Settings::crowd(source, self.settings).ok_or(DAMAGED)?, CrowdDef::with_graph(source, 1));
        // The flock's choices arrive as parameters.
        (crowd.flock, crowd.max_events, crowd.curves) = (false, CrowdDef::AUTOMATIC, true);
        crowd.max_transitions = crowd.max_transitions.max(needed.max_transitions);
        if matches_motion(source) && crowd.root_motion == crate::RootMotionMode::Off {
            crowd.root_motion = needed.root_motion;
        }
        Ok(if pack.hash() == source.hash() { crowd } else { crowd.retargeted_to(pack) })
    }

    /// Makes the calls that the game made before its next advance, and returns that advance's seconds, or `None` at the end.
    /// `edited`, a world of the [`edited_crowd`](Self::edited_crowd), gets the same input wherever names match.
    /// # Errors
    /// If the recording is damaged, or a world isn't one of its crowd.
    pub fn begin_frame(&mut self, world: &mut World, mut edited: Option<&mut World>) -> Result<Option<f64>> {
        require(
            world.core.living().eq([PLACE]),
            "a replay needs a world with one character, in its first slot",
        )?;
        if self.rest.is_empty() {
            return Ok(None);
        }
        self.seconds = match self.next_if(|tag| tag == FRAME)? {
            Some(entry) => f64::from_le_bytes(entry.bytes.try_into().map_err(|_| DAMAGED)?),
            None => 0.0,
        };
        if !self.seconds.is_finite() {
            return Err(DAMAGED);
        }
        world.core.crowds[0].replayed_slot = self.id().slot();
        edited.iter_mut().for_each(|edited| edited.core.crowds[0].replayed_slot = self.id().slot());
        let has_begun = core::mem::replace(&mut self.has_begun, true);
        self.take_input(world, edited.as_deref_mut().filter(|_| has_begun))?;
        edited.filter(|_| !has_begun).map_or(Ok(()), |edited| edited.take_over(world))?;
        Ok(Some(self.seconds))
    }

    /// Runs the rest of the frame, and tells whether the game posed the character in it. If so, the output holds that pose.
    /// # Errors
    /// As [`begin_frame`](Self::begin_frame), or if an output is too short.
    pub fn finish_frame(&mut self, mut own: ReplayWorld, mut edited: Option<ReplayWorld>) -> Result<bool> {
        let mut is_posed = false;
        while let Some(Entry { version: flags, .. }) = self.next_if(|tag| tag == RUN)? {
            if flags & HAS_RESULT == 0 {
                own.run(flags, self.seconds)?;
            } else {
                self.run_to_result(&mut own, flags)?;
            }
            if let Some(edited) = &mut edited {
                if flags & HAS_RESULT != 0 {
                    edited.world.follow_result(own.world);
                }
                edited.run(flags, self.seconds)?;
            }
            is_posed |= flags & POSES != 0;
            self.take_input(own.world, edited.as_mut().map(|edited| &mut *edited.world))?;
        }
        if self.rest.is_empty() || self.rest.starts_with(&FRAME) { Ok(is_posed) } else { Err(DAMAGED) }
    }

    /// For a run in which others had a say. The pose is made from what the game's advance gave.
    fn run_to_result(&mut self, own: &mut ReplayWorld, flags: u8) -> Result {
        if flags & ADVANCES != 0 {
            own.run(ADVANCES, self.seconds)?;
        }
        if let Some(entry) = self.next_if(|tag| tag == BREEZE)? {
            let breeze: [f32; 3] = bytemuck::try_pod_read_unaligned(entry.bytes).map_err(|_| DAMAGED)?;
            let id = own.world.core.id(PLACE);
            // The result has the game's own wind again.
            if let Ok(mut dynamics) = own.world.dynamics(id) {
                dynamics.wind = core::array::from_fn(|axis| breeze[axis] + dynamics.wind[axis]);
                own.world.set_dynamics(id, dynamics).map_err(|_| DAMAGED)?;
            }
        }
        if flags & POSES != 0 {
            let mut ahead = *self;
            ahead.take_state(own.world, Change::GAMEPLAY)?;
            own.run(POSES, 0.0)?;
        }
        self.take_state(own.world, Change::ANY)?;
        self.next_if(|tag| tag == END)?.map(drop).ok_or(DAMAGED)
    }

    /// Reads pieces and blocks, and applies those that are `wanted`.
    fn take_state(&mut self, world: &mut World, wanted: Change) -> Result {
        let mut change = Change::NONE;
        while let Some(entry) = self.next_if(|tag| ![FRAME, RUN, END, HITS].contains(&tag))? {
            change = change.and(world.apply(entry, wanted)?);
        }
        if change.has_any(Change::CLIP_NUMBERS) {
            world.relink(PLACE, Match::SameName);
        }
        Ok(())
    }

    fn next_if(&mut self, is_wanted: impl Fn([u8; 4]) -> bool) -> Result<Option<Entry<'b>>> {
        self.rest
            .first_chunk()
            .filter(|&&tag| is_wanted(tag))
            .map(|_| Entry::read(&mut self.rest))
            .transpose()
    }

    /// Applies the entries up to the next run or frame.
    fn take_input(&mut self, world: &mut World, mut edited: Option<&mut World>) -> Result {
        // Made as a call, so that `edited` keeps its own foot locks and springs.
        if let Some(entry) = self.next_if(|tag| tag == TELEPORT)? {
            let to: Matrix3x4 = bytemuck::try_pod_read_unaligned(entry.bytes).map_err(|_| DAMAGED)?;
            world.teleport(world.core.id(PLACE), to).map_err(|_| DAMAGED)?;
            if let Some(edited) = &mut edited {
                edited.teleport(edited.core.id(PLACE), to)?;
            }
        }
        let before = edited.is_some().then(|| Before::of(world));
        self.take_state(world, Change::ANY)?;
        if let (Some(edited), Some(before)) = (&mut edited, &before) {
            edited.follow_input(world, before);
        }
        let Some(entry) = self.next_if(|tag| tag == HITS)? else { return Ok(()) };
        world.answer_rays(
            PLACE,
            entry.bytes.chunks_exact(size_of::<GroundHit>()).map(bytemuck::pod_read_unaligned),
        );
        edited.into_iter().for_each(|edited| edited.answer_rays_as(world));
        Ok(())
    }
}

impl ReplayWorld<'_, '_> {
    fn run(&mut self, flags: u8, seconds: f64) -> Result {
        let (world, executor) = (&mut *self.world, &mut CallingThread);
        match (flags & ADVANCES != 0, flags & POSES != 0) {
            (true, true) => world.update(seconds, self.output, executor),
            (true, false) => world.advance(seconds, executor),
            (false, true) => world.evaluate(self.output, executor),
            _ if flags & QUERIES != 0 => world.query_ground(executor).map(drop),
            _ => Err(DAMAGED),
        }
    }
}

impl World<'_> {
    /// Puts a piece or a block on the replayed character if it is `wanted`, and tells which it has put.
    fn apply(&mut self, Entry { tag, version, bytes }: Entry, wanted: Change) -> Result<Change> {
        if let Some((piece, _)) = Piece::ALL.into_iter().find(|it| it.1 == tag) {
            if !wanted.has_any(Change::piece(piece)) {
                return Ok(Change::NONE);
            }
            let own = Some(self.piece_mut(PLACE, piece)).filter(|own| own.len() == bytes.len());
            own.ok_or(if version > 1 { TOO_NEW } else { DAMAGED })?.copy_from_slice(bytes);
            return Ok(Change::piece(piece));
        }
        let mut owners = self.features.saved_mut().into_iter().enumerate();
        let (index, owner) = owners
            .find(|it| it.1.kind().tag == tag && u32::from(version) <= it.1.kind().version)
            .ok_or(TOO_NEW)?;
        if !wanted.has_any(Change::block(index)) {
            return Ok(Change::NONE);
        }
        for is_trial in [true, false] {
            let mut reader = Reader::new(bytes, version.into()).on_trial(is_trial);
            owner.restore(Part::Character(PLACE), &mut reader).map_err(|_: Error| DAMAGED)?;
            reader.is_finished().then_some(()).ok_or(DAMAGED)?;
        }
        Ok(Change::block(index))
    }
}
