//! Reading, pushing and driving a character's rigid bodies.

use glam::Vec3;
use sinew_formats::records::NONE;
use sinew_physics::rigid::{Hit, State};

use super::{OTHERS, RAGDOLL, RagdollMode};
use crate::error::{Error, Result, check_finite, check_index};
use crate::rigid::Slot;
use crate::world::core::Place;
use crate::world::def::require;
use crate::world::{Change, CharacterId, FeatureIndex, World};

const NOT_SIMULATED: Error = Error::Invalid("the crowd was made with dynamics off");

/// Where a rigid body is in the world, and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BodyPose {
    /// Of its centre.
    pub position: [f32; 3],
    /// From its own axes to the world's.
    pub rotation: [f32; 4],
    /// Of its centre.
    pub velocity: [f32; 3],
    /// In radians a second.
    pub spin: [f32; 3],
    /// Whether it has come to rest, and is no longer simulated.
    pub is_asleep: bool,
}

/// What a body has struck.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Struck {
    /// By its place in the list that [`World::set_obstacles`] was given.
    Obstacle(usize),
    /// By its character, which may be the same one, and its number in that character's pack.
    Body(CharacterId, usize),
}

/// A body has begun to press on something that it approached at 0.5 metres a second or more.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Among the pack's.
    pub body: usize,
    /// What it struck.
    pub other: Struck,
    /// In the world.
    pub point: [f32; 3],
    /// Toward the body.
    pub normal: [f32; 3],
    /// At which they approached.
    pub speed: f32,
    /// What stopped them: a mass times a speed.
    pub impulse: f32,
}

impl World<'_> {
    /// Where a body is, as [`Pack::bodies`](crate::Pack::bodies) numbers them. It is `None` while the body isn't simulated.
    /// # Errors
    /// If `id` is stale, or there is no such body.
    pub fn body(&self, id: CharacterId, body: usize) -> Result<Option<BodyPose>> {
        let (place, outward) = (self.core.place(id)?, &self.core.space.outward);
        let (kind, own) = self.find_body(place, body)?;
        let state =
            self.features.rigid.rows(kind, place).and_then(|(assembly, rows)| State::read(&assembly, rows));
        Ok(state.filter(|(header, _)| header.is_running != 0).map(|(header, bodies)| BodyPose {
            position: outward.point(bodies[own].position),
            rotation: outward.rotation(bodies[own].rotation),
            velocity: outward.point(bodies[own].velocity),
            spin: outward.direction(bodies[own].spin).map(|part| part * outward.handedness()),
            is_asleep: header.is_asleep != 0,
        }))
    }

    /// Applies `impulse`, a mass times a velocity, at a `point` of the world, or else at the body's centre. Without a
    /// `body`, the ragdoll's part that is nearest to the point takes it. In a pack that has no ragdoll, the nearest body does.
    ///
    /// A ragdoll that is off is powered for a hit reaction, and switches itself off when it has recovered.
    /// # Errors
    /// If `id` is stale, there is no such body or it is animated, a number isn't finite, or the ragdoll can't be switched on.
    pub fn push(
        &mut self,
        id: CharacterId,
        body: Option<usize>,
        point: Option<[f32; 3]>,
        impulse: [f32; 3],
    ) -> Result {
        let (place, (point, impulse)) =
            (self.changing(id, Change::of(FeatureIndex::rigid))?, self.checked_push(point, impulse)?);
        let (kind, own) = self.find_body(place, body.unwrap_or(0))?;
        let is_animated =
            |it: sinew_formats::records::rigid::Assembly| body.is_some() && it.bodies[own].is_animated();
        require(
            !self.features.rigid.assembly(kind, place.crowd).is_some_and(is_animated),
            "an animated body can't be pushed",
        )?;
        let mut slot = if kind == RAGDOLL {
            self.ragdoll_to_push(id)?
        } else {
            self.features.rigid.slot(kind, place).ok_or(NOT_SIMULATED)?
        };
        slot.push(body.map_or(NONE, |_| own as u32), point, impulse);
        Ok(())
    }

    /// A push's point and impulse, in the packs' space.
    pub(in crate::world::stages) fn checked_push(
        &self,
        point: Option<[f32; 3]>,
        impulse: [f32; 3],
    ) -> Result<(Option<Vec3>, Vec3)> {
        let inward = |vector: [f32; 3]| Vec3::from(self.core.space.inward.point(vector));
        let (point, impulse) = (point.map(inward), inward(impulse));
        let is_usable = point.is_none_or(Vec3::is_finite) && impulse.abs().cmplt(Vec3::splat(1e9)).all();
        require(is_usable, "a push isn't finite, or is over 1e9").map(|()| (point, impulse))
    }

    fn ragdoll_to_push(&mut self, id: CharacterId) -> Result<Slot<'_>> {
        let is_new = self.features.rigid.rows(RAGDOLL, id.place()).is_none();
        let slot = self.begin_ragdoll(id.place())?;
        let is_fading = slot.control.is_powered != 0 && slot.control.mode() == RagdollMode::Off;
        if is_new || is_fading || slot.control.reaction > 0.0 {
            slot.control.is_powered = 1;
            slot.control.react();
        }
        Ok(slot)
    }

    /// Replaces the motor of a constraint, as [`Pack::constraints`](crate::Pack::constraints) numbers them. It turns about
    /// the constraint's axis at `speed` radians a second, with up to `force` newton metres. A prismatic one slides, in metres
    /// a second and newtons. A `force` of 0 switches it off.
    /// # Errors
    /// If `id` is stale, there is no such constraint or it isn't simulated, `force` is negative, or a number isn't finite.
    pub fn set_motor(&mut self, id: CharacterId, constraint: usize, speed: f32, force: f32) -> Result {
        let place = self.changing(id, Change::of(FeatureIndex::rigid))?;
        let pack = self.core.crowds[place.crowd].pack;
        check_index("constraint", constraint, pack.constraints().len())?;
        check_finite("speed", speed)?;
        require((0.0..f32::INFINITY).contains(&force), "a motor's force must be 0 or more")?;
        let (slot, own) =
            match constraint.checked_sub(pack.assembly(true).map_or(0, |it| it.constraints.len())) {
                Some(own) => (self.features.rigid.slot(OTHERS, id.place()).ok_or(NOT_SIMULATED)?, own),
                None => (self.ragdoll_slot(id)?, constraint),
            };
        let state = &mut slot.state.constraints[own];
        (state.has_own_motor, state.motor) = (1, [if force > 0.0 { speed } else { 0.0 }, force]);
        slot.state.header.wake();
        Ok(())
    }

    /// What the character's bodies struck in the last advance: the hardest blow to each, for up to six of its ragdoll's
    /// parts and six other bodies.
    /// # Errors
    /// If `id` is stale.
    pub fn impacts(&self, id: CharacterId) -> Result<impl Iterator<Item = Impact>> {
        let place = self.core.place(id)?;
        let rows =
            [RAGDOLL, OTHERS].into_iter().filter_map(move |kind| self.features.rigid.rows(kind, place));
        let states = rows.filter_map(|(assembly, rows)| State::read(&assembly, rows));
        Ok(states.flat_map(|(header, _)| header.hits()).filter_map(move |hit| self.impact(place, hit)))
    }

    /// `None` if the other character has gone.
    fn impact(&self, place: Place, hit: &Hit) -> Option<Impact> {
        let (owner, outward) = (
            if hit.other_owner == Hit::SAME_OWNER { place } else { Place::unpacked(hit.other_owner) },
            &self.core.space.outward,
        );
        let other = match hit.other_owner {
            NONE => Struck::Obstacle(hit.other as usize),
            _ if owner.slot < self.core.capacity_of(owner.crowd) && self.core.slot(owner).is_alive() => {
                Struck::Body(self.core.id(owner), hit.other as usize)
            }
            _ => return None,
        };
        Some(Impact {
            body: hit.body as usize,
            other,
            point: outward.point(hit.point),
            normal: outward.direction(hit.normal),
            speed: outward.length(hit.speed),
            impulse: outward.length(hit.impulse),
        })
    }

    /// Which assembly has the pack's body number `body`, and its number there.
    fn find_body(&self, place: Place, body: usize) -> Result<(usize, usize)> {
        let pack = self.core.crowds[place.crowd].pack;
        check_index("body", body, pack.bodies().len())?;
        let beyond = body.checked_sub(pack.assembly(true).map_or(0, |it| it.bodies.len()));
        Ok(beyond.map_or((RAGDOLL, body), |own| (OTHERS, own)))
    }
}
