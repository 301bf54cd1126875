//! Playing any clip in a graph's slot.

use bytemuck::Zeroable;
use sinew_formats::records::{NO_INDEX, NO_MASK};
use sinew_formats::{Clip, ClipKind};

use crate::error::{Error, Result, check_finite, check_index};
use crate::graph::play;
use crate::graph::slot::Slot;
use crate::graph::state::State;
use crate::pose::command::Op;
use crate::pose::inertialize_kernel::check_seconds;
use crate::world::core::Place;
use crate::world::def::require;
use crate::world::{Change, CharacterId, World};

/// What a slot does at the end of its clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The clip fades out, so that it is gone at its end. A single pose is held instead.
    #[default]
    FadeOut,
    /// Its last pose holds until the slot is stopped.
    Hold,
    /// It starts again.
    Loop,
}

/// A clip to [`play`](World::play), and how.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// Its index in the pack, or its [handle](World::find_clip). An additive clip is added.
    pub clip: usize,
    /// In seconds. Default 0.15. If the clip is too short for both fades, they shrink.
    pub fade_in: f32,
    /// In seconds. Default 0.2.
    pub fade_out: f32,
    /// Whether both fades are inertialized, in place of cross-fades. Default false.
    pub inertialize: bool,
    /// Seconds into the clip. Default 0, which is the end of one that plays backward.
    pub start: f64,
    /// Seconds of the clip per second. Default 1. A clip that plays backward ignores its sections.
    pub rate: f32,
    /// Default: it fades out.
    pub ending: Ending,
    /// A mask that multiplies the layer's. Default none.
    pub mask: Option<usize>,
    /// Whether it supplies root motion. By default, if its layer does and it is neither masked nor additive.
    pub root_motion: Option<bool>,
}

impl Play {
    /// The defaults.
    pub fn new(clip: usize) -> Self {
        let (fade_in, fade_out, ending) = (0.15, 0.2, Ending::FadeOut);
        Self {
            clip,
            fade_in,
            fade_out,
            inertialize: false,
            start: 0.0,
            rate: 1.0,
            ending,
            mask: None,
            root_motion: None,
        }
    }

    /// Its state as clip `number`, and the seconds of its fade in.
    fn state(&self, number: u16, clip: Clip) -> Result<(play::Play, f32)> {
        use play::Play as Flag;
        [self.fade_in, self.fade_out].into_iter().try_for_each(check_seconds)?;
        check_finite("rate", self.rate)?;
        let flag = |holds: bool, flag: u16| if holds { flag } else { 0 };
        let mut state = play::Play {
            time: if self.start == 0.0 && self.rate < 0.0 {
                clip.duration()
            } else {
                within(clip, self.start)?
            },
            rate: self.rate,
            clip: number,
            link: [NO_INDEX; 2],
            flags: Flag::PLAYING
                | Flag::FRESH
                | flag(self.ending == Ending::Hold || clip.duration() == 0.0, Flag::HOLDS)
                | flag(self.ending == Ending::Loop && clip.duration() > 0.0, Flag::LOOPS)
                | flag(self.inertialize, Flag::INERTIALIZES)
                | self
                    .root_motion
                    .map_or(0, |moves| if moves { Flag::MOVES_ROOT } else { Flag::LEAVES_ROOT }),
            mask: self.mask.map_or(NO_MASK, |mask| mask as u8),
            op: match clip.kind() {
                ClipKind::Additive => Op::ADD,
                ClipKind::MeshAdditive => Op::ADD_IN_MESH_SPACE,
                _ => Op::OVERLAY,
            },
            fade_out: self.fade_out,
            ..Zeroable::zeroed()
        };
        state.look_ahead(clip);
        if !self.inertialize {
            let length = ((state.stop - state.time) / f64::from(self.rate)).abs() as f32;
            let share =
                if state.has(Flag::ENDS) { (length / (self.fade_in + self.fade_out)).min(1.0) } else { 1.0 };
            let speed = if self.rate == 0.0 { 1.0 } else { self.rate.abs() };
            (state.fade_duration, state.closing) = (share * self.fade_in, share * self.fade_out * speed);
        }
        Ok((state, self.fade_in))
    }
}

fn within(clip: Clip, time: f64) -> Result<f64> {
    require(time >= 0.0 && time.is_finite(), "a time in a clip must be finite, and 0 or more")?;
    Ok(time.min(clip.duration()))
}

/// What has become of one call to [`World::play`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It is still going.
    Playing,
    /// It reached its end, or gave way during its last fade.
    Finished,
    /// It was stopped or replaced, or its pack was dropped.
    Interrupted,
    /// The ticket wasn't given, or 32 later ones have ended.
    Unknown,
}

/// The latest clip of a slot, while it has weight.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SlotStatus {
    /// What [`World::play`] returned.
    pub ticket: u32,
    /// See [`Play::clip`].
    pub clip: usize,
    /// Seconds into it.
    pub time: f64,
    /// See [`Play::rate`].
    pub rate: f32,
    /// From its fades, from 0 to 1.
    pub weight: f32,
    /// The section that it is in.
    pub section: Option<usize>,
}

impl World<'_> {
    /// Plays a clip in a slot, as [`Graph::find_slot`](crate::Graph::find_slot) numbers them, and interrupts what was
    /// there. Returns a ticket, which [`outcome`](Self::outcome) and the event at its end know it by.
    /// # Errors
    /// If `id` or the clip is stale, there is no such slot, clip or mask, a number is out of range, or the clip is masked
    /// or additive and the slot isn't a layer.
    pub fn play(&mut self, id: CharacterId, slot: usize, play: &Play) -> Result<u32> {
        let place = self.core.place(id)?;
        let (graph, clips) = (self.graph_state(place)?.0, self.features.clips.of(place.crowd));
        check_index("slot", slot, graph.slots.len())?;
        play.mask.map_or(Ok(()), |mask| check_index("mask", mask, clips.masks().len()))?;
        let (number, clip) = clips.resolve(play.clip)?;
        require(
            graph.slots[slot].is_layer != 0 || (play.mask.is_none() && clip.kind() == ClipKind::Pose),
            "a masked or additive clip needs a slot that is a layer, or has a `base`",
        )?;
        let (state, fade_in) = play.state(number, clip)?;
        let ticket = self.change_slot(id, slot, |slot, _| Ok(slot.play(state, fade_in)))?;
        self.note_clips(place);
        Ok(ticket)
    }

    /// Fades a slot's clip out within `seconds`. An empty slot stays as it is.
    /// # Errors
    /// If `id` is stale, there is no such slot, or `seconds` is negative or not finite.
    pub fn stop(&mut self, id: CharacterId, slot: usize, seconds: f32) -> Result {
        check_seconds(seconds)?;
        self.change_slot(id, slot, |slot, _| {
            slot.stop(seconds);
            Ok(())
        })
    }

    /// Moves a slot's clip to `time` at once. It shows in the next pose, fires no event and moves no root. With a rate
    /// of 0 and [`Ending::Hold`], this scrubs it.
    /// # Errors
    /// If `id` is stale, there is no such slot, it is empty, or `time` is negative or not finite.
    pub fn seek(&mut self, id: CharacterId, slot: usize, time: f64) -> Result {
        self.change_slot(id, slot, |slot, clip| {
            slot.current.time = within(clip?, time)?;
            slot.current.flags &= !play::Play::FRESH;
            Ok(())
        })
    }

    /// Changes the rate of a slot's clip.
    /// # Errors
    /// If `id` is stale, there is no such slot, it is empty, or `rate` isn't finite.
    pub fn set_rate(&mut self, id: CharacterId, slot: usize, rate: f32) -> Result {
        check_finite("rate", rate)?;
        self.redirect_slot(id, slot, |play, _| {
            play.rate = rate;
            Ok(())
        })
    }

    /// Has a slot's clip go on from the start of a [section](crate::Motion::find_section). The jump is inertialized.
    /// # Errors
    /// If `id` is stale, there is no such slot or section, or the slot is empty.
    pub fn jump(&mut self, id: CharacterId, slot: usize, section: usize) -> Result {
        self.change_slot(id, slot, |slot, clip| {
            let sections = clip?.motion().section_records();
            check_index("section", section, sections.len())?;
            slot.jump(sections[section].start);
            Ok(())
        })
    }

    /// Says what follows `section` in a slot's clip, in place of what the rig file says: another section, or the clip's
    /// end. That is how a looping section is left. Only the latest call counts.
    /// # Errors
    /// If `id` is stale, there is no such slot or section, or the slot is empty.
    pub fn set_next_section(
        &mut self,
        id: CharacterId,
        slot: usize,
        section: usize,
        next: Option<usize>,
    ) -> Result {
        self.redirect_slot(id, slot, |play, clip| {
            let count = clip.motion().section_records().len();
            next.into_iter()
                .chain([section])
                .try_for_each(|section| check_index("section", section, count))?;
            play.link = [section as u16, next.map_or(NO_INDEX, |next| next as u16)];
            Ok(())
        })
    }

    /// What a slot is playing, if anything.
    /// # Errors
    /// If `id` is stale, or there is no such slot.
    pub fn slot(&self, id: CharacterId, slot: usize) -> Result<Option<SlotStatus>> {
        let (Slot { current, ticket, .. }, clips) =
            (self.slot_state(id, slot)?, self.features.clips.of(id.crowd()));
        Ok(clips.clip(current.clip.into()).filter(|_| current.has(play::Play::PLAYING)).map(|clip| {
            SlotStatus {
                ticket: *ticket,
                clip: clips.handle(current.clip),
                time: current.time,
                rate: current.rate,
                weight: current.weight(0.0),
                section: current.section(clip),
            }
        }))
    }

    /// What has become of the clip that [`play`](Self::play) gave `ticket` for.
    /// # Errors
    /// If `id` is stale, or there is no such slot.
    pub fn outcome(&self, id: CharacterId, slot: usize, ticket: u32) -> Result<Outcome> {
        let slot = self.slot_state(id, slot)?;
        Ok(match slot.finished.checked_shr(slot.ended.wrapping_sub(ticket)).filter(|_| ticket != 0) {
            Some(bits) if bits & 1 == 1 => Outcome::Finished,
            Some(_) => Outcome::Interrupted,
            None if ticket == slot.ticket && ticket != slot.ended => Outcome::Playing,
            None => Outcome::Unknown,
        })
    }

    fn slot_state(&self, id: CharacterId, slot: usize) -> Result<&Slot> {
        let slots = self.graph_state(self.core.place(id)?)?.1.slots;
        check_index("slot", slot, slots.len())?;
        Ok(&slots[slot])
    }

    /// For a change of where the clip is going, which can move it into its closing fade or out of it.
    fn redirect_slot(
        &mut self,
        id: CharacterId,
        slot: usize,
        change: impl FnOnce(&mut play::Play, Clip) -> Result,
    ) -> Result {
        self.change_slot(id, slot, |slot, clip| {
            let (clip, before) = (clip?, slot.current.weight(0.0));
            change(&mut slot.current, clip)?;
            slot.current.look_ahead(clip);
            slot.smooth_over(before);
            Ok(())
        })
    }

    /// `change` also gets the slot's clip, or why it has none.
    fn change_slot<R>(
        &mut self,
        id: CharacterId,
        slot: usize,
        change: impl FnOnce(&mut Slot, Result<Clip>) -> Result<R>,
    ) -> Result<R> {
        self.slot_state(id, slot)?;
        let (place, graph) = (self.changing(id, Change::GRAPH)?, self.graph_state(id.place())?.0);
        let clips = self.features.clips.of(place.crowd);
        let state = State::new(graph, self.features.animation.states.row_mut(place)).ok_or(EMPTY)?;
        let slot = &mut state.slots[slot];
        let clip = clips.clip(slot.current.clip.into()).filter(|_| slot.current.has(play::Play::PLAYING));
        let result = change(slot, clip.ok_or(EMPTY))?;
        slot.look_ahead(&clips);
        // What is to be inertialized doesn't show before the advance that starts the transition.
        state.header.commands_are_stale |= u8::from(slot.asks == 0.0);
        Ok(result)
    }

    /// Carries the `wanted` ones of a character's slots over from `old`, by the names of slots, clips and masks.
    pub(in crate::world) fn take_over_slots(
        &mut self,
        old: &World,
        place: Place,
        wanted: impl Fn(usize) -> bool,
        keeps_fades: bool,
    ) -> Option<()> {
        let (old_clips, clips) = (old.features.clips.of(place.crowd), self.features.clips.of(place.crowd));
        let (from, graph) = (old.graph_state(place).ok()?.1, self.graph_state(place).ok()?.0);
        let to = State::new(graph, self.features.animation.states.row_mut(place))?;
        let renamed = |was: play::Play| {
            let (old_clip, mask) = (old_clips.clip(was.clip.into())?, old_clips.mask(was.mask.into()));
            let number = clips.find(old_clip.name())?;
            let clip = clips.clip(number).filter(|clip| clip.kind() == old_clip.kind())?;
            let mask = mask.map_or(Some(NO_MASK.into()), |mask| clips.find_mask(mask.name()))? as u8;
            let play = play::Play { clip: number as u16, mask, time: was.time.min(clip.duration()), ..was };
            Some(play).filter(|play| play.has(play::Play::PLAYING))
        };
        for (slot, name) in to.slots.iter_mut().zip(clips.graph()?.slot_names()) {
            let index = old_clips.graph()?.find_slot(name).filter(|&index| wanted(index));
            let Some(was) = index.and_then(|index| from.slots.get(index)) else { continue };
            *slot = *was;
            [slot.leaving, slot.current] =
                [was.leaving, was.current].map(|it| renamed(it).unwrap_or(Zeroable::zeroed()));
            if !keeps_fades {
                (slot.leaving, slot.asks) = (Zeroable::zeroed(), 0.0);
            }
            slot.look_ahead(&clips);
        }
        Some(())
    }
}

const EMPTY: Error = Error::Invalid("the slot plays nothing");
