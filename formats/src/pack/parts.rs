//! Finding a pack's events, sockets, flock, drivers, particles, fluids, meshes, colliders and simulations.

use super::Pack;
use crate::drivers::DriverTables;
use crate::dynamics::records::ColliderRecord;
use crate::dynamics::{Collider, Simulation};
use crate::flock::FlockRecord;
use crate::fluids::FluidTables;
use crate::mesh::Mesh;
use crate::particles::{EmitterRecord, ParticleTables};
use crate::section::NONE;
use crate::socket::Socket;

impl<'a> Pack<'a> {
    /// The names of all events and markers, in the order of their ids.
    pub fn event_names(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let names = self.base.names;
        self.clips.motions.event_names.iter().map(move |name| names.get(name.0))
    }

    /// The name that [`Event::name`](crate::Event::name) stands for.
    pub fn event_name(&self, id: u32) -> Option<&'a str> {
        self.clips.motions.event_names.get(id as usize).map(|name| self.base.names.get(name.0))
    }

    /// The id of the events and markers with this name.
    pub fn find_event(&self, name: &str) -> Option<u32> {
        self.event_names().position(|known| known == name).map(|id| id as u32)
    }

    #[doc(hidden)]
    #[inline]
    pub fn has_ranges(&self) -> bool {
        !self.clips.motions.gameplay.ranges.is_empty()
    }

    #[doc(hidden)]
    pub fn has_payloads(&self) -> bool {
        !self.clips.motions.gameplay.payloads.is_empty()
    }

    /// The sockets, in the rig file's order.
    pub fn sockets(&self) -> impl ExactSizeIterator<Item = Socket<'a>> + use<'a> {
        let names = self.base.names;
        self.sockets.iter().map(move |it| Socket {
            name: names.get(it.name),
            joint: it.joint as usize,
            offset: &it.offset,
        })
    }

    /// The index of the socket with this name.
    pub fn find_socket(&self, name: &str) -> Option<usize> {
        self.sockets().position(|socket| socket.name == name)
    }

    /// Whether its rig file had a `[flock]`.
    pub fn has_flock(&self) -> bool {
        !self.flock.is_empty()
    }

    #[doc(hidden)]
    pub fn flock_record(&self) -> Option<&'a FlockRecord> {
        self.flock.first()
    }

    /// Whether it has correctives, twist joints, expressions, flipbooks or a learned deformer.
    #[inline]
    pub fn has_drivers(&self) -> bool {
        !self.drivers.drivers.is_empty()
    }

    #[doc(hidden)]
    #[inline]
    pub fn driver_tables(&self) -> &DriverTables<'a> {
        &self.drivers
    }

    /// The names of the fluids, in the rig file's order.
    pub fn fluid_names(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let names = self.base.names;
        self.fluids.fluids.iter().map(move |fluid| names.get(fluid.name))
    }

    /// The index of the fluid with this name.
    pub fn find_fluid(&self, name: &str) -> Option<usize> {
        self.fluid_names().position(|known| known == name)
    }

    #[doc(hidden)]
    #[inline]
    pub fn fluid_tables(&self) -> &FluidTables<'a> {
        &self.fluids
    }

    /// The names of the particle systems, in the rig file's order.
    pub fn particle_system_names(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let names = self.base.names;
        self.particles.systems.iter().map(move |system| names.get(system.name))
    }

    /// The index of the particle system with this name.
    pub fn find_particle_system(&self, name: &str) -> Option<usize> {
        self.particle_system_names().position(|known| known == name)
    }

    #[doc(hidden)]
    #[inline]
    pub fn particle_tables(&self) -> &ParticleTables<'a> {
        &self.particles
    }

    /// The id, among the events of `source`, of the one that fires one of its own emitters.
    #[doc(hidden)]
    pub fn emitter_event(&self, emitter: &EmitterRecord, source: &Pack) -> Option<u32> {
        source.find_event(self.base.names.get(emitter.event)).filter(|_| emitter.event.len > 0)
    }

    /// The meshes, in the source's order.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = Mesh<'_>> + Clone {
        self.meshes.iter()
    }

    /// The mesh at `index`.
    #[inline]
    pub fn mesh(&self, index: usize) -> Option<Mesh<'_>> {
        self.meshes.get(index)
    }

    /// The index of the mesh with this name.
    pub fn find_mesh(&self, name: &str) -> Option<usize> {
        self.meshes().position(|mesh| mesh.name() == name)
    }

    /// The colliders, in the rig file's order.
    pub fn colliders(&self) -> impl ExactSizeIterator<Item = Collider<'a>> + use<'a> {
        let names = self.base.names;
        self.dynamics.colliders.iter().map(move |record| Collider {
            name: names.get(record.name),
            joint: (record.joint != NONE).then_some(record.joint as usize),
            shape: record.shape(),
            ends: record.ends,
            radius: record.radius,
        })
    }

    #[doc(hidden)]
    #[inline]
    pub fn collider_records(&self) -> &'a [ColliderRecord] {
        self.dynamics.colliders
    }

    /// The spring bones, mass-spring systems and cloth, in the order in which they run.
    #[inline]
    pub fn simulations(&self) -> impl ExactSizeIterator<Item = Simulation<'_>> + Clone {
        self.dynamics.simulations(&self.meshes)
    }

    /// The simulation at `index`.
    pub fn simulation(&self, index: usize) -> Option<Simulation<'_>> {
        self.simulations().nth(index)
    }

    /// The index of the simulation with this name.
    pub fn find_simulation(&self, name: &str) -> Option<usize> {
        self.simulations().position(|simulation| simulation.name() == name)
    }
}
