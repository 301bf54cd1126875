//! Playing any clip in a graph's slot.

use core::ffi::c_char;
use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use sinew_runtime::{Ending, Outcome, Play};

use crate::boundary::{Out, OutList, Result, Tagged, choice, each, items, text};
use crate::characters::{SinewCharacterId, characters, get_each_sized, set_each};
use crate::contents::position;
use crate::error::{SinewError, SinewStatus};
use crate::maths::{SINEW_NONE, index_or_none, optional_index};
use crate::world::SinewWorld;

/// What a slot does at the end of its clip.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewEnding {
    /// The clip fades out, so that it is gone at its end. A single pose is held instead.
    FadeOut = 0,
    /// Its last pose holds until the slot is stopped.
    Hold = 1,
    /// It starts again.
    Loop = 2,
}

/// Whether a slot's clip supplies root motion.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewPlayRoot {
    /// If its layer does, and it is neither masked nor additive.
    AsLayer = 0,
    /// It does.
    On = 1,
    /// It doesn't.
    Off = 2,
}

/// A clip to play in a slot, and how.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewPlay {
    /// Set by `sinew_play_init`.
    pub size: usize,
    /// Seconds into the clip. Default 0, which is the end of one that plays backward.
    pub start: f64,
    /// Its index in the pack, or what `sinew_world_find_clip` gives. An additive clip is added.
    pub clip: u32,
    /// In seconds. Default 0.15. If the clip is too short for both fades, they shrink.
    pub fade_in: f32,
    /// In seconds. Default 0.2.
    pub fade_out: f32,
    /// Seconds of the clip per second. Default 1. A clip that plays backward ignores its sections.
    pub rate: f32,
    /// A mask that multiplies the layer's, or `SINEW_NONE`, the default.
    pub mask: u32,
    /// Default `SINEW_ENDING_FADE_OUT`.
    pub ending: MaybeUninit<SinewEnding>,
    /// Default `SINEW_PLAY_ROOT_AS_LAYER`.
    pub root_motion: MaybeUninit<SinewPlayRoot>,
    /// Whether both fades are inertialized, in place of cross-fades. Default false.
    pub inertialize: bool,
    /// Unused.
    pub reserved: [u8; 3],
}

impl Default for SinewPlay {
    fn default() -> Self {
        let Play { start, fade_in, fade_out, rate, inertialize, .. } = Play::new(0);
        let (ending, root_motion) =
            (MaybeUninit::new(SinewEnding::FadeOut), MaybeUninit::new(SinewPlayRoot::AsLayer));
        Self {
            size: size_of::<Self>(),
            start,
            clip: 0,
            fade_in,
            fade_out,
            rate,
            mask: SINEW_NONE,
            ending,
            root_motion,
            inertialize,
            reserved: [0; 3],
        }
    }
}

impl SinewPlay {
    unsafe fn convert(self) -> Result<Play> {
        let mut play = Play::new(self.clip as usize);
        (play.start, play.fade_in, play.fade_out, play.rate) =
            (self.start, self.fade_in, self.fade_out, self.rate);
        (play.mask, play.inertialize) = (optional_index(self.mask), self.inertialize);
        play.ending =
            [Ending::FadeOut, Ending::Hold, Ending::Loop][choice(self.ending, "play.ending")? as usize];
        play.root_motion =
            [None, Some(true), Some(false)][choice(self.root_motion, "play.root_motion")? as usize];
        Ok(play)
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewPlay {}

/// Sets the defaults. `size` is `sizeof *play`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_play_init(play: *mut SinewPlay, size: usize) -> SinewStatus {
    Tagged::init(play, size)
}

/// Plays a clip in `slot`, an index of `SINEW_NAME_SLOT`, of all these characters, and interrupts what was there. Writes each
/// one's ticket, which `sinew_world_outcomes` and the event at its end know it by, unless `tickets` is NULL. A masked or
/// additive clip needs a slot that is a layer, or has a `base`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_play(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    slot: u32,
    play: *const SinewPlay,
    tickets: *mut u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let play: Play = SinewPlay::read(play, "play")?.convert()?;
        let mut out =
            OutList::new(tickets, size_of::<u32>(), if tickets.is_null() { 0 } else { count }, "tickets")?;
        each(characters(ids, count)?, |&id| {
            let out = out.next();
            let ticket: u32 = world.play(id, slot as usize, &play)?;
            out.map_or(Ok(()), |out| out.set(ticket))
        })
    })
}

/// Fades the clip in `slot` out within `seconds`. An empty slot stays as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_stop(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    slot: u32,
    seconds: f32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        each(characters(ids, count)?, |&id| Ok(world.stop(id, slot as usize, seconds)?))
    })
}

/// Moves the clip in `slot` to each character's time at once. It shows in the next pose, fires no event and moves no root.
/// With a rate of 0 and `SINEW_ENDING_HOLD`, this scrubs it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_seek(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    slot: u32,
    times: *const f64,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (times, "times"), error, |world, id, &time| {
        Ok(world.seek(id, slot as usize, time)?)
    })
}

/// Changes the rate of each character's clip in `slot`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_rates(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    slot: u32,
    rates: *const f32,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (rates, "rates"), error, |world, id, &rate| {
        Ok(world.set_rate(id, slot as usize, rate)?)
    })
}

/// Gives the index of a section of a clip that `crowd` can play.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_find_section(
    world: *const SinewWorld,
    crowd: u32,
    clip: u32,
    name: *const c_char,
    section: *mut u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let names =
            world.clip(crowd as usize, clip as usize)?.motion().sections().map(|section| section.name);
        Out::new(section, "section")?.set(position(names, text(name, "name")?, "section")?)
    })
}

/// Has the clip in `slot` go on from the start of `section`. The jump is inertialized.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_jump(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    slot: u32,
    section: u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        each(characters(ids, count)?, |&id| Ok(world.jump(id, slot as usize, section as usize)?))
    })
}

/// Says what follows `section` of the clip in `slot`, in place of what the rig file says: the section `next`, or with
/// `SINEW_NONE` the clip's end. That is how a looping section is left. Only the latest call counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_next_section(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    slot: u32,
    section: u32,
    next: u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        each(characters(ids, count)?, |&id| {
            Ok(world.set_next_section(id, slot as usize, section as usize, optional_index(next))?)
        })
    })
}

/// The latest clip of a slot.
#[repr(C)]
pub struct SinewSlotState {
    /// Seconds into it.
    pub time: f64,
    /// `SINEW_NONE` if the slot plays nothing.
    pub clip: u32,
    /// What `sinew_world_play` gave.
    pub ticket: u32,
    /// The section that it is in, or `SINEW_NONE`.
    pub section: u32,
    /// Seconds of the clip per second.
    pub rate: f32,
    /// From its fades, from 0 to 1.
    pub weight: f32,
}

/// Writes what each character's `slot` is playing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_slots(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    slot: u32,
    states: *mut SinewSlotState,
    state_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    const EMPTY: SinewSlotState = SinewSlotState {
        time: 0.0,
        clip: SINEW_NONE,
        ticket: 0,
        section: SINEW_NONE,
        rate: 0.0,
        weight: 0.0,
    };
    get_each_sized(world, (ids, count), (states, state_size, "states"), error, |world, id| {
        Ok(world.slot(id, slot as usize)?.map_or(EMPTY, |it| SinewSlotState {
            time: it.time,
            clip: it.clip as u32,
            ticket: it.ticket,
            section: index_or_none(it.section),
            rate: it.rate,
            weight: it.weight,
        }))
    })
}

/// What has become of one call to `sinew_world_play`.
#[repr(u32)]
pub enum SinewOutcome {
    /// It is still going.
    Playing = 0,
    /// It reached its end, or gave way during its last fade.
    Finished = 1,
    /// It was stopped or replaced, or its pack was dropped.
    Interrupted = 2,
    /// The ticket wasn't given, or 32 later ones have ended.
    Unknown = 3,
}

/// Writes what has become of each character's ticket.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_outcomes(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    slot: u32,
    tickets: *const u32,
    outcomes: *mut SinewOutcome,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let (tickets, out) = (
            items(tickets, count, "tickets")?,
            OutList::new(outcomes, size_of::<SinewOutcome>(), count, "outcomes")?,
        );
        each(characters(ids, count)?.iter().zip(tickets).zip(out), |((&id, &ticket), out)| {
            out.set(match world.outcome(id, slot as usize, ticket)? {
                Outcome::Playing => SinewOutcome::Playing,
                Outcome::Finished => SinewOutcome::Finished,
                Outcome::Interrupted => SinewOutcome::Interrupted,
                _ => SinewOutcome::Unknown,
            })
        })
    })
}
