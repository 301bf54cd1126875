//! Switching a ragdoll on and off, its strength, and how it lies.

use glam::Vec3;
use sinew_formats::records::NONE;
use sinew_physics::rigid::State;

use super::{RAGDOLL, RagdollMode};
use crate::error::{Error, Result, check_fraction, check_index};
use crate::rigid::{Control, Slot};
use crate::world::core::Place;
use crate::world::def::require;
use crate::world::detail::Watcher;
use crate::world::{Change, CharacterId, FeatureIndex, World};

/// The seconds in which a ragdoll that is switched off gives way to the animation.
const FADE: f32 = 0.3;

/// What a character's ragdoll is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RagdollStatus {
    /// It is `Off` from the start of the fade back to the animation.
    pub mode: RagdollMode,
    /// How much of the pose is the ragdoll's, from 0 to 1. While it is 0, the fields below are false and zero.
    pub weight: f32,
    /// Whether it has come to rest, and is no longer simulated.
    pub is_asleep: bool,
    /// Whether its belly faces up more than down.
    pub is_face_up: bool,
    /// The centre of its first body, which is the pelvis, in the world.
    pub position: [f32; 3],
    /// That body's.
    pub velocity: [f32; 3],
}

impl World<'_> {
    /// Makes a character a ragdoll, or has it fade back to its animation in 0.3 seconds. The ragdoll starts at the second
    /// pose from now, with that pose's velocity. Until it has faded, it takes one of its crowd's
    /// [`max_ragdolls`](crate::CrowdDef::max_ragdolls).
    /// # Errors
    /// If `id` is stale, its pack has no ragdoll, `max_ragdolls` is used up, or its transform mirrors or flattens it.
    pub fn set_ragdoll(&mut self, id: CharacterId, mode: RagdollMode) -> Result {
        let place = self.changing(id, Change::of(FeatureIndex::rigid))?;
        if mode == RagdollMode::Off {
            self.check_ragdoll(place)?;
            self.end_ragdoll(place, FADE);
            return Ok(());
        }
        let mut slot = self.begin_ragdoll(place)?;
        slot.control.stay();
        slot.state.header.wake();
        if mode == RagdollMode::Limp {
            slot.go_limp()
        } else {
            slot.control.is_powered = 1
        }
        Ok(())
    }

    /// Sets the strength of one part of a powered ragdoll, and of all that hang from it. At 1 they follow the animation,
    /// and at 0 they dangle. `body` comes from [`Pack::find_body`](crate::Pack::find_body), and 0 is the root.
    /// Strengths are the rig file's again when the ragdoll is next switched on.
    /// # Errors
    /// If `id` is stale, its ragdoll is off, there is no such part, or `strength` is outside 0 to 1.
    pub fn set_ragdoll_strength(&mut self, id: CharacterId, body: usize, strength: f32) -> Result {
        check_fraction(strength)?;
        let slot = self.ragdoll_slot(id)?;
        let records = slot.assembly.bodies;
        check_index("part of the ragdoll", body, records.len())?;
        for (index, state) in slot.state.bodies.iter_mut().enumerate() {
            let parent =
                |&at: &usize| Some(records[at].parent).filter(|&it| it != NONE).map(|it| it as usize);
            if core::iter::successors(Some(index), parent).any(|above| above == body) {
                state.strength = strength;
            }
        }
        slot.state.header.wake();
        Ok(())
    }

    /// Sets how firmly a powered ragdoll is held where its animation is. At 1, which it starts with, it stays on its feet.
    /// At 0 it has only its muscles: it falls, and goes on moving its limbs.
    /// # Errors
    /// If `id` is stale, its ragdoll is off, or `hold` is outside 0 to 1.
    pub fn set_ragdoll_hold(&mut self, id: CharacterId, hold: f32) -> Result {
        check_fraction(hold)?;
        let slot = self.ragdoll_slot(id)?;
        slot.control.hold = hold;
        slot.state.header.wake();
        Ok(())
    }

    /// What a character's ragdoll is doing.
    /// # Errors
    /// If `id` is stale, its pack has no ragdoll, or its crowd has no room for one.
    pub fn ragdoll(&self, id: CharacterId) -> Result<RagdollStatus> {
        let place = self.core.place(id)?;
        self.check_ragdoll(place)?;
        let status = self.features.rigid.rows(RAGDOLL, place).and_then(|(assembly, rows)| {
            let (control, (header, bodies)) =
                (Control::read(&assembly, rows)?, State::read(&assembly, rows)?);
            let waiting = RagdollStatus { mode: control.mode(), ..RagdollStatus::default() };
            Some(bodies.first().filter(|_| header.is_running != 0).map_or(waiting, |root| RagdollStatus {
                weight: control.weight(),
                is_asleep: header.is_asleep != 0,
                is_face_up: (root.axes() * Vec3::from(assembly.record.belly)).y > 0.0,
                position: self.core.space.outward.point(root.position),
                velocity: self.core.space.outward.point(root.velocity),
                ..waiting
            }))
        });
        Ok(status.unwrap_or_default())
    }

    pub(super) fn check_ragdoll(&self, place: Place) -> Result {
        require(self.core.crowds[place.crowd].pack.has_ragdoll(), "the pack's rig file has no [ragdoll]")?;
        require(
            self.features.rigid.assembly(RAGDOLL, place.crowd).is_some(),
            "the crowd was made with max_ragdolls at 0",
        )
    }

    pub(super) fn ragdoll_slot(&mut self, id: CharacterId) -> Result<Slot<'_>> {
        let place = self.changing(id, Change::of(FeatureIndex::rigid))?;
        self.check_ragdoll(place)?;
        self.features
            .rigid
            .slot(RAGDOLL, place)
            .ok_or(Error::Invalid("the ragdoll is off: call set_ragdoll first"))
    }

    /// The character's slot, which is a new one if it has none.
    pub(super) fn begin_ragdoll(&mut self, place: Place) -> Result<Slot<'_>> {
        self.check_ragdoll(place)?;
        let (rigid, axes) = (&mut self.features.rigid, self.core.transforms.row(place)[0].axes());
        let (is_new, momentum) =
            (rigid.pools[RAGDOLL].get(place).is_none(), rigid.trails.row(place)[0].velocity);
        require(
            !is_new || axes.determinant() > 0.0,
            "a character whose transform mirrors or flattens it can't be a ragdoll",
        )?;
        rigid.pools[RAGDOLL].acquire(place)?;
        let slot = rigid.slot(RAGDOLL, place).ok_or(Error::Internal("a ragdoll's slot is too small"))?;
        if is_new {
            slot.control.hold = 1.0;
            slot.state
                .bodies
                .iter_mut()
                .zip(slot.assembly.bodies)
                .for_each(|(body, record)| body.strength = record.strength);
        }
        if !slot.is_running() && slot.control.is_urgent == 0 {
            (slot.control.is_urgent, slot.control.momentum) = (1, momentum);
            self.features.details.set_watched(place, Watcher::Ragdoll, true);
        }
        Ok(slot)
    }

    pub(super) fn end_ragdoll(&mut self, place: Place, seconds: f32) {
        match self.features.rigid.slot(RAGDOLL, place) {
            Some(slot) if slot.is_running() && seconds > 0.0 => {
                if slot.control.mode() != RagdollMode::Off {
                    slot.control.fade_out(seconds);
                }
            }
            _ => {
                self.features.rigid.release(RAGDOLL, place);
                self.features.details.set_watched(place, Watcher::Ragdoll, false);
            }
        }
    }
}
