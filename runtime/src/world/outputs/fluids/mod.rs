//! Fluids in a world: a slot for each character whose fluids run, and the marks by which they feel the characters.
//!
//! Posing leaves each character's emitters and colliders as marks in world space. The next advance steps the rigid bodies,
//! which float, and then one fluid after another, each in jobs of its own.

mod control;
mod floating;
mod marks;
mod read;
mod step;
mod wind;

use core::ops::Range;

use bytemuck::Zeroable;
use marks::{Mark, Presence};
pub use read::{FluidSample, FluidStatus};
use sinew_effects::fluid::{Collider, Fluid, MOST_JOBS, Mesher, State, View, Work};
pub use sinew_effects::fluid::{FluidParticle, SurfaceVertex};
use sinew_formats::Pack;
use sinew_jobs::{Account, Arena, JobGraph};
use sinew_lanes::Backend;

use crate::error::Result;
use crate::world::World;
use crate::world::core::{
    BlockKind, Cells, Chunk, Column, Part, Place, PooledCells, PooledRows, Reader, SharedColumn,
    SharedPooledRows, Writer,
};
use crate::world::def::{CrowdDef, WorldDef};
use crate::world::feature::{Feature, Jump, Run};
use crate::world::stages::soft::placement;

/// The most colliders of characters and rigid bodies that one fluid meets at once.
const MOST_COLLIDERS: usize = 4096;

pub(crate) struct Fluids<'a> {
    pool: PooledRows<'a>,
    /// One for each character that has fluids, colliders or secondary motion, in a world that has fluids.
    presences: Column<'a, Presence>,
    /// Of its emitters, and then of its colliders.
    marks: Column<'a, Mark>,
    /// Per crowd, if it has room for fluids. Empty if none has.
    packs: &'a [Option<&'a Pack<'a>>],
    /// Per crowd, one for each of its fluids.
    works: &'a mut [&'a mut [Work<'a>]],
    /// Near the fluid that is being stepped.
    colliders: &'a mut [Collider],
    mesher: Mesher<'a>,
    jobs: JobGraph<'a>,
    backend: Backend,
}

/// [`Fluids`] during a frame.
pub(crate) struct SharedFluids<'f> {
    pool: SharedPooledRows<'f>,
    presences: SharedColumn<'f, Presence>,
    marks: SharedColumn<'f, Mark>,
    /// `None` while no character has a slot, when nothing needs to be marked.
    backend: Option<Backend>,
}

/// A chunk's part of it.
pub(crate) struct FluidCells<'j> {
    pool: PooledCells<'j>,
    presences: Cells<'j, Presence>,
    marks: Cells<'j, Mark>,
    backend: Option<Backend>,
}

/// Each of a pack's fluids, with its rows in a slot.
fn fluids_of<'p>(pack: &'p Pack) -> impl Iterator<Item = (Fluid<'p>, Range<usize>)> + Clone {
    let tables = pack.fluid_tables();
    tables.fluids.iter().scan(0..0, move |rows, record| {
        let fluid = Fluid::new(record, tables);
        *rows = rows.end..rows.end + fluid.rows();
        Some((fluid, rows.clone()))
    })
}

impl<'a> CrowdDef<'_, 'a> {
    pub(crate) fn fluid_slots(&self) -> u32 {
        if self.dynamics && self.pack.fluid_names().len() > 0 {
            self.max_fluids.min(self.capacity)
        } else {
            0
        }
    }

    fn fluids(&self) -> impl Iterator<Item = (Fluid<'a>, Range<usize>)> + Clone + use<'a> {
        fluids_of(self.pack).take(if self.fluid_slots() > 0 { usize::MAX } else { 0 })
    }
}

impl WorldDef<'_, '_> {
    pub(in crate::world) fn has_fluids(&self) -> bool {
        self.crowds.iter().any(|crowd| crowd.fluid_slots() > 0)
    }
}

impl<'a> Fluids<'a> {
    fn pack(&self, crowd: usize) -> Option<&'a Pack<'a>> {
        *self.packs.get(crowd)?
    }

    /// The characters that have a slot.
    fn holders(&self) -> impl Iterator<Item = Place> {
        (0..self.packs.len()).flat_map(move |crowd| {
            core::iter::successors(self.pool.next_holder(crowd, 0), move |it| {
                self.pool.next_holder(crowd, it.slot + 1)
            })
        })
    }

    /// Those of one character, if it has a slot.
    fn views(&self, place: Place) -> impl Iterator<Item = View<'_>> {
        let fluids = self.pack(place.crowd).into_iter().flat_map(fluids_of);
        fluids.map_while(move |(fluid, rows)| View::of(fluid, self.pool.get(place)?.get(rows)?))
    }

    /// All of the world's that run.
    fn running(&self) -> impl Iterator<Item = View<'_>> {
        self.holders().flat_map(|place| self.views(place)).filter(|view| view.header.is_running())
    }

    fn state(&mut self, place: Place, number: usize) -> Option<State<'_>> {
        let (fluid, rows) = fluids_of(self.pack(place.crowd)?).nth(number)?;
        State::of(fluid, self.pool.get_mut(place)?.get_mut(rows)?)
    }

    fn each_state(&mut self, place: Place, mut visit: impl FnMut(usize, &mut State)) {
        let mut number = 0;
        while let Some(mut state) = self.state(place, number) {
            visit(number, &mut state);
            number += 1;
        }
    }

    /// Has a character's fluids start as after a spawn. Tells whether it has any.
    pub(in crate::world) fn restart(&mut self, place: Place) -> bool {
        self.pool.release(place);
        self.presences.row_mut(place).iter_mut().for_each(|it| it.has_been_seated = 0);
        self.pack(place.crowd).is_some()
    }

    /// Gives a character a slot, unless it has one. The first time, its fluids begin to wait for their starts.
    fn seat(&mut self, place: Place) -> Result {
        if self.pool.get(place).is_some() {
            return Ok(());
        }
        self.pool.acquire(place)?;
        let is_new = self
            .presences
            .row_mut(place)
            .first_mut()
            .is_some_and(|it| core::mem::replace(&mut it.has_been_seated, 1) == 0);
        self.each_state(place, |_, state| {
            state.open_emitters();
            if is_new && state.fluid.record.delay.is_finite() {
                state.schedule(state.fluid.record.delay);
            }
        });
        Ok(())
    }
}

impl<'a> Feature<'a> for Fluids<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"FLUI", version: 1 };
    type Shared<'f> = SharedFluids<'f>;
    type Cells<'j> = FluidCells<'j>;

    fn check(_: &CrowdDef) -> Result {
        Ok(())
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let used = usize::from(def.has_fluids());
        let marks = |crowd: &CrowdDef| used * marks::count(crowd.pack);
        let is_present = |crowd: &CrowdDef| {
            marks(crowd) + crowd.fluid_slots() as usize + crowd.pack.simulations().len() > 0
        };
        let works = |arena: &mut Arena<'a>, crowd: usize| {
            let (crowd, tables) = (&def.crowds[crowd], def.crowds[crowd].pack.fluid_tables());
            arena.nested(crowd.fluids().count(), |arena, number| {
                Work::carve(arena, &Fluid::new(&tables.fluids[number], tables))
            })
        };
        let colliders = def
            .crowds
            .iter()
            .map(|it| (it.pack.collider_records().len() + it.pack.bodies().len()) * it.capacity as usize);
        let rows = |crowd: &CrowdDef| crowd.fluids().last().map_or(0, |(_, rows)| rows.end);
        Self {
            pool: PooledRows::carve(arena, def, "characters with fluids", |crowd| crowd.fluid_slots(), rows),
            presences: Column::carve(
                arena,
                def,
                |crowd| used * usize::from(is_present(crowd)),
                Presence::zeroed(),
            ),
            marks: Column::carve(arena, def, marks, Mark::zeroed()),
            packs: arena.slice(used * def.crowds.len(), |crowd| {
                Some(def.crowds[crowd].pack).filter(|_| def.crowds[crowd].fluid_slots() > 0)
            }),
            works: arena.charge(Account::Scratch, |arena| arena.nested(used * def.crowds.len(), works)),
            colliders: arena.charge(Account::Scratch, |arena| {
                arena.slice(used * colliders.sum::<usize>().min(MOST_COLLIDERS), |_| Collider::zeroed())
            }),
            mesher: arena.charge(Account::Scratch, |arena| {
                Mesher::carve(arena, def.crowds.iter().flat_map(CrowdDef::fluids).map(|it| it.0))
            }),
            jobs: arena
                .charge(Account::Schedule, |arena| JobGraph::carve(arena, (used * MOST_JOBS) as u32, 0)),
            backend: def.backend,
        }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.pool.state_size(crowd) + self.presences.row_size(crowd) + self.marks.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        let backend = self.holders().next().map(|_| self.backend);
        Ok(SharedFluids {
            pool: self.pool.share(),
            presences: self.presences.share(),
            marks: self.marks.share(),
            backend,
        })
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        let SharedFluids { pool, presences, marks, backend } = shared;
        Ok(FluidCells {
            pool: pool.claim(chunk)?,
            presences: presences.claim(chunk)?,
            marks: marks.claim(chunk)?,
            backend: *backend,
        })
    }

    fn reset(&mut self, place: Place) {
        self.pool.release(place);
        self.presences.clear(place);
        self.marks.clear(place);
    }

    /// Its tanks go along, and other fluids don't feel its colliders jump.
    fn teleport(&mut self, place: Place, jump: &Jump) {
        self.presences.row_mut(place).iter_mut().for_each(Presence::forget_motion);
        self.each_state(place, |_, state| {
            let carried = state.header.tank.carried(&placement(&jump.from), &placement(&jump.to));
            state.header.tank = carried.filter(|_| state.header.is_running()).unwrap_or(state.header.tank);
        });
    }

    fn save(&self, part: Part, out: &mut Writer) {
        self.presences.save(part, out);
        self.marks.save(part, out);
        if matches!(part, Part::Character(place) if self.pack(place.crowd).is_some()) {
            self.pool.save(part, out, |_, slot| slot);
        }
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        self.presences.restore(part, from)?;
        self.marks.restore(part, from)?;
        match part {
            Part::Character(place) if self.pack(place.crowd).is_some() => self.pool.restore(part, from),
            _ => Ok(()),
        }
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        old.core
            .living()
            .for_each(|place| _ = new.features.fluids.take_over_character(&old.features.fluids, place));
    }
}

impl Fluids<'_> {
    /// Fluids go on by their names. One that the old pack lacked starts as after a spawn.
    fn take_over_character(&mut self, old: &Fluids, place: Place) -> Option<()> {
        let (pack, old_pack) = (self.pack(place.crowd), old.pack(place.crowd));
        let is_same = pack.map(Pack::hash) == old_pack.map(Pack::hash)
            && self.marks.row(place).len() == old.marks.row(place).len();
        let presence = *old.presences.row(place).first()?;
        if old.pool.get(place).is_some() && pack.is_some() && self.seat(place).is_ok() {
            let mut names = pack?.fluid_names();
            self.each_state(place, |_, state| {
                let number = names.next().zip(old_pack).and_then(|(name, pack)| pack.find_fluid(name));
                number.and_then(|number| old.views(place).nth(number)).inspect(|view| state.take_over(view));
            });
        }
        let own = self.presences.row_mut(place).first_mut()?;
        *own = presence;
        if is_same {
            self.marks.row_mut(place).copy_from_slice(old.marks.row(place));
        } else {
            own.forget_motion();
        }
        Some(())
    }
}
