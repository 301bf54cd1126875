//! Secondary motion: `[colliders.NAME]`, `[springs.NAME]`, `[mass_springs.NAME]`, `[cloth.NAME]`, `[flesh.NAME]` and
//! `[soft_bodies.NAME]`.

mod cape;
pub(super) mod cloth;
pub(super) mod colliders;
pub(super) mod mass_springs;
mod region;
pub(super) mod soft;
pub(super) mod springs;

use sinew_formats::records::dynamics::RATES;
pub(super) use soft::add_joints as add_soft_body_joints;

use super::{Rig, Table, Value};
use crate::Result;
use crate::rig::keys::{Holds, keys};
use crate::source::Character;
use crate::source::dynamics::{Collider, Integrator, Simulation, SimulationKind, Spring, fitted_colliders};

pub(super) const INTEGRATOR: Holds = Holds::Words(&[
    "xpbd",
    "semi_implicit_euler",
    "implicit_euler",
    "midpoint",
    "rk4",
    "adaptive",
    "explicit_euler",
]);

keys! {
    /// These keys go on spring bones, mass-spring systems and cloth.
    static SHARED as "Simulation settings" in "dynamics.md" {
        /// The colliders that it stays out of, by name or pattern, up to 255.
        colliders: Any(&[Names, False]) => "Capsules fitted to the body; none for a mass-spring system",
        /// Friction against the colliders.
        friction: Number => "0",
        /// Gravity, along the world's axes.
        gravity: Vector => "`[0, -9.81, 0]`; none for spring bones",
        /// The air's velocity, along the world's axes. It acts through `drag`.
        wind: Vector,
        /// The deceleration for each unit of speed through the air.
        drag: Number => "2; 0 for a mass-spring system",
        /// The numerical method.
        integrator: INTEGRATOR => r#"`"xpbd"`"#,
        /// Steps a second, from 1 to 4,000.
        rate: Number => "240; 120 for spring bones",
        /// For the `"adaptive"` integrator: the error allowed in a step.
        tolerance: Number => "0.001% of the character's size",
        /// A move of more than this in one frame counts as a teleport, which the simulation doesn't feel.
        teleport_distance: Number => "The character's size",
    }
}

/// Before `[learned]`, which was made for the finer meshes.
pub(super) fn subdivide_meshes(root: &Table, character: &mut Character) -> Result<()> {
    for (_, value) in root.entries(SimulationKind::Cloth.name())? {
        let table: Table = value.table(&cloth::KEYS.names())?;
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
    let (imported, mut tables) = (rig.character.dynamics.simulations.len(), Vec::new());
    let kinds = [
        (SimulationKind::Springs, springs::KEYS.names()),
        (SimulationKind::MassSprings, mass_springs::KEYS.names()),
        (SimulationKind::Cloth, cloth::KEYS.names()),
        (SimulationKind::Flesh, soft::FLESH_KEYS.names()),
        (SimulationKind::SoftBody, soft::BODY_KEYS.names()),
    ];
    for (kind, keys) in kinds {
        for (name, value) in root.entries(kind.name())? {
            let (table, character) = (value.table(&keys)?, &mut rig.character);
            let lacks_meshes: bool = match kind {
                SimulationKind::Cloth => character.meshes.is_empty() && cloth::names_a_mesh(&table),
                SimulationKind::Flesh => character.meshes.is_empty(),
                SimulationKind::SoftBody => character.skeleton.find_joint(name.str()?).is_none(),
                _ => false,
            };
            let mut simulation: Simulation = match kind {
                SimulationKind::Springs => springs::read(name.str()?, &table, &character.skeleton)?,
                SimulationKind::MassSprings => mass_springs::read(name.str()?, &table, &character.skeleton)?,
                _ if lacks_meshes => {
                    let what: &str = if kind == SimulationKind::SoftBody { "soft body" } else { kind.name() };
                    rig.warnings
                        .push(name.error(format!("this {what} is left out, since no meshes were read")));
                    continue;
                }
                SimulationKind::Flesh => soft::read_flesh(name, &table, character)?,
                SimulationKind::SoftBody => soft::read_body(name, &table, character)?,
                _ => cloth::read(name, &table, character)?,
            };
            settings(&table, &mut simulation)?;
            simulation
                .check(character, &character.dynamics.simulations)
                .map_err(|error| name.blame(error))?;
            character.dynamics.simulations.push(simulation);
            tables.push((name, table));
        }
    }
    // Fitted colliders leave out what the simulations move, so they come after those.
    let character: &mut Character = &mut rig.character;
    let is_bare: bool = character.dynamics.colliders.is_empty();
    let mut fitted: Option<Vec<Collider>> = colliders::read(root, character)?;
    let mut by_default: Vec<(usize, bool)> =
        (0..imported).filter(|_| is_bare).map(|index| (index, true)).collect();
    for (index, (name, table)) in (imported..).zip(tables) {
        let mut listed = table.read("colliders", |names| names.colliders(character))?;
        match character.dynamics.simulations[index].kind {
            _ if listed.is_some() => {}
            SimulationKind::Springs | SimulationKind::Cloth => {
                by_default.push((index, table.get("radius").is_some()))
            }
            SimulationKind::SoftBody => listed = Some((0..character.dynamics.colliders.len()).collect()),
            _ => {}
        }
        character.dynamics.simulations[index].colliders = listed.unwrap_or_default();
        let (before, rest) = character.dynamics.simulations.split_at(index);
        rest[0].check(character, before).map_err(|error| name.blame(error))?;
    }
    for (index, keeps_radii) in by_default {
        let fitted: &[Collider] = fitted.get_or_insert_with(|| fitted_colliders(character, "fitted"));
        character.collide_with_body(index, fitted, keeps_radii);
    }
    Ok(())
}

/// For sources that no rig file names: the spring bones of a VRM that has no colliders get fitted ones.
pub(super) fn as_they_are(rig: &mut Rig) -> Result<()> {
    read(&Value::parse("", None)?.table(&[])?, rig)
}

fn settings(table: &Table, simulation: &mut Simulation) -> Result<()> {
    let Simulation { integrator, rate, gravity, wind, drag, friction, .. } = simulation;
    *integrator = table.read("integrator", Value::integrator)?.unwrap_or(*integrator);
    let steps = |it: &Value| it.number_that("1 to 4000 steps a second", |it| RATES.contains(&(it as f32)));
    *rate = table.read("rate", steps)?.unwrap_or(*rate);
    *gravity = table.read("gravity", Value::vec3)?.unwrap_or(*gravity);
    *wind = table.read("wind", Value::vec3)?.unwrap_or(*wind);
    let below_rate =
        |it: &Value| it.number_that("a number from 0 to the rate", |it| (0.0..=*rate).contains(&it));
    *drag = table.read("drag", below_rate)?.unwrap_or(drag.min(*rate));
    *friction = table.read("friction", Value::not_negative)?.unwrap_or(*friction);
    simulation.teleport_distance = table.read("teleport_distance", Value::positive)?;
    simulation.tolerance = table.read("tolerance", Value::positive)?;
    if let Some(stray) = table.get("tolerance").filter(|_| simulation.integrator != Integrator::Adaptive) {
        return Err(stray.error("only the \"adaptive\" integrator has a tolerance"));
    }
    Ok(())
}

impl Value {
    pub(crate) fn integrator(&self) -> Result<Integrator> {
        self.choice(&Vec::from_iter(Integrator::ALL.iter().map(|&it| (it.name(), it))))
    }

    /// The colliders in a list of names and patterns, in rising order. A fitted group's name stands for all of it.
    pub(crate) fn colliders(&self, character: &Character) -> Result<Vec<usize>> {
        let mut found: Vec<usize> = Vec::new();
        let names = || character.dynamics.colliders.iter().map(|it| &*it.name);
        for name in self.list().iter().filter(|_| self.bool() != Ok(false)) {
            let prefix: String = format!("{}.", name.str()?);
            let group =
                Vec::from_iter(names().enumerate().filter(|it| it.1.starts_with(&prefix)).map(|it| it.0));
            let is_group: bool = !group.is_empty() && names().all(|it| Ok(it) != name.str());
            found.extend(if is_group { group } else { name.matches_in("collider", names())? });
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    fn stiffness(&self) -> Result<f64> {
        self.number_that("a frequency from 0 to 100000 Hz", |it| (0.0..=Spring::STIFFEST).contains(&it))
    }

    fn damping(&self) -> Result<f64> {
        self.number_that("a damping ratio from 0 to 100", |it| (0.0..=Spring::MOST_DAMPING).contains(&it))
    }
}
