//! Secondary motion: `[colliders.NAME]`, `[springs.NAME]`, `[mass_springs.NAME]` and `[cloth.NAME]`.

mod cloth;
mod colliders;
mod mass_springs;
mod springs;

use sinew_formats::records::dynamics::RATES;

use super::{Rig, Table, Value};
use crate::Result;
use crate::source::Character;
use crate::source::dynamics::{Integrator, Simulation, SimulationKind, Spring};

/// The keys that every kind of simulation has.
#[rustfmt::skip]
const SHARED: &[&str] = &[
    "stiffness", "damping", "radius", "colliders", "friction", "gravity", "wind", "drag",
    "integrator", "rate", "tolerance", "teleport_distance",
];

/// Before `[learned]`, which was made for the finer meshes.
pub(super) fn subdivide_meshes(root: &Table, character: &mut Character) -> Result<()> {
    for (_, value) in root.entries(SimulationKind::Cloth.name())? {
        let table: Table = value.table(&[cloth::KEYS, SHARED].concat())?;
        if !(character.meshes.is_empty() && cloth::names_a_mesh(&table)) {
            cloth::subdivide_mesh(&table, character)?;
        }
    }
    Ok(())
}

/// Spring bones run first, so that the rest can hang from them.
pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    // Spring bones of its own take the place of those that a VRM came with.
    if root.get(SimulationKind::Springs.name()).is_some() {
        rig.character.dynamics = Default::default();
    }
    colliders::read(root, &mut rig.character)?;
    let kinds = [
        (SimulationKind::Springs, springs::KEYS),
        (SimulationKind::MassSprings, mass_springs::KEYS),
        (SimulationKind::Cloth, cloth::KEYS),
    ];
    for (kind, keys) in kinds {
        for (name, value) in root.entries(kind.name())? {
            let (table, character) = (value.table(&[keys, SHARED].concat())?, &mut rig.character);
            let mut simulation: Simulation = match kind {
                SimulationKind::Springs => springs::read(name.str()?, &table, &character.skeleton)?,
                SimulationKind::MassSprings => mass_springs::read(name.str()?, &table, &character.skeleton)?,
                _ if character.meshes.is_empty() && cloth::names_a_mesh(&table) => {
                    rig.warnings.push(name.error("this cloth is left out, since no meshes were read"));
                    continue;
                }
                _ => cloth::read(name, &table, character)?,
            };
            settings(&table, character, &mut simulation)?;
            simulation
                .check(character, &character.dynamics.simulations)
                .map_err(|error| name.blame(error))?;
            character.dynamics.simulations.push(simulation);
        }
    }
    Ok(())
}

fn settings(table: &Table, character: &Character, simulation: &mut Simulation) -> Result<()> {
    let Simulation { integrator, rate, gravity, wind, drag, friction, .. } = simulation;
    *integrator = table.read("integrator", Value::integrator)?.unwrap_or(*integrator);
    let steps = |it: &Value| it.number_that("1 to 4000 steps a second", |it| RATES.contains(&(it as f32)));
    *rate = table.read("rate", steps)?.unwrap_or(*rate);
    *gravity = table.read("gravity", Value::vec3)?.unwrap_or(*gravity);
    *wind = table.read("wind", Value::vec3)?.unwrap_or(*wind);
    let below_rate =
        |it: &Value| it.number_that("a number from 0 to the rate", |it| (0.0..=*rate).contains(&it));
    *drag = table.read("drag", below_rate)?.unwrap_or(drag.min(*rate));
    *friction = table.read("friction", Value::size)?.unwrap_or(*friction);
    simulation.teleport_distance = table.read("teleport_distance", Value::positive)?;
    simulation.tolerance = table.read("tolerance", Value::positive)?;
    if let Some(stray) = table.get("tolerance").filter(|_| simulation.integrator != Integrator::Adaptive) {
        return Err(stray.error("only the \"adaptive\" integrator has a tolerance"));
    }
    simulation.colliders = table.read("colliders", |names| names.colliders(character))?.unwrap_or_default();
    Ok(())
}

impl Value {
    pub(crate) fn integrator(&self) -> Result<Integrator> {
        self.choice(&Vec::from_iter(Integrator::ALL.iter().map(|&it| (it.name(), it))))
    }

    /// The colliders in a list of names and patterns, in rising order.
    pub(crate) fn colliders(&self, character: &Character) -> Result<Vec<usize>> {
        let mut found: Vec<usize> = Vec::new();
        for name in self.list() {
            found.extend(
                name.matches_in("collider", character.dynamics.colliders.iter().map(|it| &*it.name))?,
            );
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    fn size(&self) -> Result<f64> {
        self.number_that("a number, 0 or more", |number| number >= 0.0)
    }

    fn stiffness(&self) -> Result<f64> {
        self.number_that("a frequency from 0 to 100000 Hz", |it| (0.0..=Spring::STIFFEST).contains(&it))
    }

    fn damping(&self) -> Result<f64> {
        self.number_that("a damping ratio from 0 to 100", |it| (0.0..=Spring::MOST_DAMPING).contains(&it))
    }
}
