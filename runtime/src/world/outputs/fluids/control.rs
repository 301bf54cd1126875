//! Starting and stopping a character's fluids, and opening their emitters.

use sinew_effects::fluid::Header;
use sinew_formats::records::fluids::MAX_FLOW;

use crate::error::{Result, check_index};
use crate::world::core::Place;
use crate::world::def::require;
use crate::world::{CharacterId, World};

impl World<'_> {
    /// Starts a fluid afresh, with its tank where the character stands. That happens at the next advance, or for one that
    /// is the inside of a mesh, at the character's next pose.
    ///
    /// `fluid` comes from [`Pack::find_fluid`](crate::Pack::find_fluid).
    /// # Errors
    /// If `id` is stale, there is no such fluid, or [`max_fluids`](crate::CrowdDef::max_fluids) characters have theirs already.
    pub fn start_fluid(&mut self, id: CharacterId, fluid: usize) -> Result {
        let place = self.place_with_fluid(id, fluid)?;
        self.features.fluids.seat(place)?;
        self.features.fluids.state(place, fluid).iter_mut().for_each(|state| state.schedule(0.0));
        Ok(())
    }

    /// Empties a fluid. With the last of its fluids, the character gives up its place among
    /// [`max_fluids`](crate::CrowdDef::max_fluids).
    /// # Errors
    /// If `id` is stale, or there is no such fluid.
    pub fn stop_fluid(&mut self, id: CharacterId, fluid: usize) -> Result {
        let place = self.place_with_fluid(id, fluid)?;
        let fluids = &mut self.features.fluids;
        if fluids.seat(place).is_err() {
            // It is still waiting for a place, and now has no need of one.
            fluids.presences.row_mut(place).iter_mut().for_each(|it| it.has_been_seated = 1);
        }
        fluids.state(place, fluid).iter_mut().for_each(|state| state.stop());
        if fluids.views(place).all(|it| ![Header::WAITING, Header::RUNNING].contains(&it.header.phase)) {
            fluids.pool.release(place);
        }
        Ok(())
    }

    /// Opens one of a fluid's emitters, numbered as in the rig file. At 0 it is shut, and at 1 it is as the file has it.
    /// The `flow` multiplies a liquid's speed, or smoke's density.
    /// # Errors
    /// As [`start_fluid`](Self::start_fluid), if there is no such emitter, or if `flow` is outside 0 to 100.
    pub fn set_fluid_flow(&mut self, id: CharacterId, fluid: usize, emitter: usize, flow: f32) -> Result {
        let place = self.place_with_fluid(id, fluid)?;
        check_index(
            "emitter",
            emitter,
            self.core.crowds[place.crowd].pack.fluid_tables().fluids[fluid].emitters.len as usize,
        )?;
        require((0.0..=MAX_FLOW).contains(&flow), "a flow must be from 0 to 100")?;
        self.features.fluids.seat(place)?;
        self.features
            .fluids
            .state(place, fluid)
            .iter_mut()
            .for_each(|state| state.header.flows[emitter] = flow);
        Ok(())
    }

    pub(super) fn place_with_fluid(&self, id: CharacterId, fluid: usize) -> Result<Place> {
        let place = self.core.place(id)?;
        check_index("fluid", fluid, self.core.crowds[place.crowd].pack.fluid_names().len())?;
        require(
            self.features.fluids.pack(place.crowd).is_some(),
            "the crowd was made with dynamics off, or max_fluids at 0",
        )?;
        Ok(place)
    }
}
