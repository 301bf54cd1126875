//! Reading and pushing a character's soft bodies.

use core::ops::Range;

use glam::Vec3;
use sinew_formats::records::lattice::Lattice;
use sinew_physics::rigid::rotation_of;
use sinew_physics::soft::State;

use super::{bodies_of, placement};
use crate::deform::Bounds;
use crate::dynamics::follows_pose;
use crate::error::{Error, Result, check_index};
use crate::world::core::Place;
use crate::world::def::require;
use crate::world::{Change, CharacterId, FeatureIndex, World};

/// How a soft body lies in the world, and how it moves as a whole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoftBodyStatus {
    /// Of its joint, which follows it as nearly as a rigid thing can.
    pub position: [f32; 3],
    /// From the model's axes to the world's, for that joint.
    pub rotation: [f32; 4],
    /// Of its centre of mass.
    pub velocity: [f32; 3],
    /// In radians a second.
    pub spin: [f32; 3],
    /// Around its surface.
    pub bounds: Bounds,
    /// Of its material.
    pub volume: f32,
    /// The most strain that has stayed in any of its tetrahedra, summed over time. 0 until it is dented.
    pub damage: f32,
    /// Whether it has come to rest, and is no longer simulated.
    pub is_asleep: bool,
}

impl<'a> World<'a> {
    /// A soft body, as [`Pack::simulations`](crate::Pack::simulations) numbers them. It is `None` until its first advance.
    /// # Errors
    /// If `id` is stale, that simulation isn't a soft body, or the crowd was made with dynamics off.
    pub fn soft_body(&self, id: CharacterId, simulation: usize) -> Result<Option<SoftBodyStatus>> {
        let (place, outward) = (self.core.place(id)?, &self.core.space.outward);
        let (lattice, rows) = self.find_soft_body(place, simulation)?;
        let rows = &self.features.soft.states.row(place)[rows];
        Ok(State::header(rows).zip(State::measure(&lattice, rows)).map(|(header, [volume, damage])| {
            let [low, high] =
                [header.bounds.low, header.bounds.high].map(|it| Vec3::from(outward.point(it.into())));
            SoftBodyStatus {
                position: outward.point(header.pivot.into()),
                rotation: outward.rotation(rotation_of(header.axes)),
                velocity: outward.point(header.velocity.into()),
                spin: outward.direction(header.spin.into()).map(|part| part * outward.handedness()),
                bounds: Bounds { min: low.min(high), max: low.max(high) },
                volume: outward.length(outward.length(outward.length(volume))),
                damage,
                is_asleep: header.is_asleep != 0,
            }
        }))
    }

    /// Applies `impulse`, a mass times a velocity, to the part of a soft body that is nearest to a `point` of the world.
    /// Without a point, all of the body gains the same velocity.
    /// # Errors
    /// As [`soft_body`](Self::soft_body), and if a number isn't finite.
    pub fn push_soft_body(
        &mut self,
        id: CharacterId,
        simulation: usize,
        point: Option<[f32; 3]>,
        impulse: [f32; 3],
    ) -> Result {
        let place = self.changing(id, Change::of(FeatureIndex::soft))?;
        let ((lattice, rows), (point, impulse)) =
            (self.find_soft_body(place, simulation)?, self.checked_push(point, impulse)?);
        let character = placement(&self.core.transforms.row(place)[0]);
        if let Some(mut state) = State::of(&lattice, &mut self.features.soft.states.row_mut(place)[rows])
            && (state.header.is_running != 0 || state.start(&lattice, character).is_some())
        {
            state.push(&lattice, point, impulse);
        }
        Ok(())
    }

    fn find_soft_body(&self, place: Place, simulation: usize) -> Result<(Lattice<'a>, Range<usize>)> {
        let pack = self.core.crowds[place.crowd].pack;
        check_index("simulation", simulation, pack.simulations().len())?;
        let numbers = pack.simulations().enumerate().filter(|(_, it)| !follows_pose(it)).map(|it| it.0);
        let found = numbers.zip(bodies_of(pack)).find(|it| it.0 == simulation);
        let (_, found) = found.ok_or(Error::Invalid("that simulation isn't a soft body"))?;
        require(self.features.soft.pack(place.crowd).is_some(), "the crowd was made with dynamics off")
            .map(|()| found)
    }
}
