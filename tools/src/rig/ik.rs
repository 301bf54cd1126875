//! `[ik.NAME]`, `[limits.JOINT]` and `[feet]`.

pub(super) mod feet;
pub(super) mod limits;

use super::{Rig, Table, Value};
use crate::Result;
use crate::rig::keys::keys;
use crate::source::Skeleton;
use crate::source::ik::{Effector, IkMethod, IkSpace, Limb, Solver};

keys! {
    /// A solver that moves a chain of joints toward a target that the game sets.
    pub(crate) static KEYS as "`[ik.NAME]`" in "ik.md" with LIMB_KEYS {
        /// `"two_bone"` is for a limb, and `"aim"` for a head or a weapon. The others iterate, on chains of
        /// any length.
        method: Words(&["two_bone", "aim", "ccd", "fabrik", "jacobian"]) => REQUIRED,
        /// The joints that move, from the body outward. Give this, or `from` and `to`.
        chain: Names,
        /// The first joint of the chain.
        from: Text,
        /// The last joint of the chain. `"jacobian"` can have several.
        to: Names,
        /// How near to the target counts as arrived.
        tolerance: Number => r#"0.001, or 0.057° for `"aim"`"#,
        /// The box in which `sinew profile` moves the target.
        range: Of(&RANGE_KEYS) => "Near the animated pose",
        /// The most iterations, up to 1,000. Not for `"two_bone"`.
        iterations: Whole => r#"32, or 8 for `"aim"`"#,
        /// From the last joint to the point that must reach or aim, such as a fingertip or an eye. Not for
        /// `"two_bone"`.
        offset: Vector,
        /// The last joint keeps its animated orientation, as a foot should. Not for `"aim"`.
        keep_end_rotation: Bool => "`false`",
        /// For `"aim"`: the direction that is pointed at the target.
        forward: Vector => "`[0, 0, 1]`",
        /// For `"aim"`: the direction that leans toward the pole.
        up: Vector => "`[0, 1, 0]`",
        /// For `"aim"`: the furthest turn from the animated direction.
        max_angle: Number => "No limit",
        /// One number for each moving joint. For `"aim"`, its part of the turn. For `"ccd"` and
        /// `"jacobian"`, how readily it moves, from 0 to 1.
        shares: List(&Number) => "Equal",
        /// For `"ccd"` and `"jacobian"`: the most that a joint turns in one iteration.
        max_step: Number => "No limit",
        /// For `"ccd"`: from 0 to 1, how loosely the joints near the tip aim. Raise it to keep the tip from
        /// curling.
        region: Number => "0",
        /// For `"jacobian"`: more gives shorter, steadier steps.
        damping: Number => "0.25",
        /// For `"ccd"`, `"fabrik"` and `"jacobian"`: `false` runs the plain method, without the extra steps
        /// that close the last gap.
        finish: Bool => "`true`",
    }

    /// How a limb of two bones bends.
    static LIMB_KEYS {
        /// For a two-bone limb: the direction in which the knee or elbow bends when the limb is straight.
        bend: Vector => "From the clips",
        /// For a two-bone limb: straightening slows down over this fraction of its full reach, so that the
        /// knee doesn't snap.
        soften: Number => "0.02",
        /// For a two-bone limb: the fraction by which the bones may grow.
        stretch: Number => "0",
    }

    /// A box of targets.
    static RANGE_KEYS as "A solver's range" in "ik.md" {
        /// The space that the corners are in.
        space: Words(&["model", "world", "offset"]) => r#"`"model"`"#,
        /// The lowest corner.
        min: Vector => REQUIRED,
        /// The highest corner.
        max: Vector => REQUIRED,
    }
}

const SHARED: &[&str] = &["method", "chain", "from", "to", "tolerance", "range"];

/// `ankles` are the feet that `[skeleton]` names or finds.
pub(super) fn read(root: &Table, ankles: &[usize], rig: &mut Rig) -> Result<()> {
    for (name, value) in root.entries("ik")? {
        let solver: Solver = solver(name.str()?, value, &rig.character.skeleton)?;
        rig.character.ik.solvers.retain(|other| other.name != solver.name);
        rig.character.ik.solvers.push(solver);
        rig.character.ik.check(&rig.character.skeleton).map_err(|error| name.blame(error))?;
    }
    limits::read(root, rig)?;
    feet::read(root, ankles, rig)
}

fn keys(method: IkMethod) -> Vec<&'static str> {
    let limb: Vec<&str> = LIMB_KEYS.names();
    let iterative: &[&str] = &["offset", "iterations", "finish", "keep_end_rotation"];
    let own: [&[&str]; 2] = match method {
        IkMethod::TwoBone => [&limb, &["keep_end_rotation"]],
        IkMethod::Aim => [&["offset", "iterations"], &["shares", "forward", "up", "max_angle"]],
        IkMethod::Ccd => [iterative, &["shares", "max_step", "region"]],
        IkMethod::Jacobian => [iterative, &["shares", "max_step", "damping"]],
        _ => [iterative, &[]],
    };
    [SHARED, own[0], own[1]].concat()
}

fn solver(name: &str, value: &Value, skeleton: &Skeleton) -> Result<Solver> {
    let any_method: Table = value.table(&KEYS.names())?;
    let method: IkMethod = any_method
        .require("method")?
        .choice(&Vec::from_iter(IkMethod::ALL.iter().map(|&method| (method.name(), method))))?;
    let own_keys: Vec<&str> = keys(method);
    for (key, _) in value.entries()? {
        if !own_keys.contains(&key.str()?) {
            return Err(key.error(format!("a {:?} solver has no `{}`", method.name(), key.str()?)));
        }
    }
    let table: Table = any_method;
    let mut solver: Solver = chain(name, method, &table, skeleton)?;
    let Solver {
        tolerance,
        iterations,
        keep_end_rotation,
        forward,
        up,
        max_angle,
        max_step,
        region,
        damping,
        finish,
        ..
    } = &mut solver;
    set(
        tolerance,
        &table,
        "tolerance",
        if method == IkMethod::Aim { Value::degrees } else { Value::positive },
    )?;
    set(iterations, &table, "iterations", |count| Ok(count.count()?.try_into().unwrap_or(u32::MAX)))?;
    set(keep_end_rotation, &table, "keep_end_rotation", Value::bool)?;
    set(forward, &table, "forward", Value::vec3)?;
    set(up, &table, "up", Value::vec3)?;
    set(max_angle, &table, "max_angle", Value::degrees)?;
    set(max_step, &table, "max_step", Value::degrees)?;
    set(region, &table, "region", Value::fraction)?;
    set(damping, &table, "damping", Value::number)?;
    set(finish, &table, "finish", Value::bool)?;
    set(&mut solver.shares, &table, "shares", |shares| shares.list().iter().map(Value::number).collect())?;
    solver.limb = limb(&table, Limb::default())?;
    for effector in &mut solver.effectors {
        set(&mut effector.offset, &table, "offset", Value::vec3)?;
        effector.range = table.read("range", range)?;
    }
    Ok(solver)
}

/// From `chain`, which lists the joints that move, or from `from` and `to`, between which all do.
fn chain(name: &str, method: IkMethod, table: &Table, skeleton: &Skeleton) -> Result<Solver> {
    let (blamed, solver) = match (table.get("chain"), table.get("from").or(table.get("to"))) {
        (Some(chain), None) => (chain, Solver::new(name, method, &in_order(chain, skeleton)?)),
        (None, Some(_)) => {
            let (first, to) = (table.require("from")?.joint(skeleton)?, table.require("to")?);
            let mut solver = Solver::new(name, method, &[]);
            for end in in_order(to, skeleton)? {
                let path: Vec<usize> = skeleton.path(first, end).map_err(|error| to.blame(error))?;
                solver.joints.extend(Solver::new(name, method, &path).joints);
                solver.effectors.push(Effector::new(end));
            }
            solver.joints.sort_unstable();
            solver.joints.dedup();
            (to, solver)
        }
        (Some(_), Some(extra)) => return Err(extra.error("give either `chain`, or `from` and `to`")),
        (None, None) => return Err(table.error("a solver needs a `chain`, or `from` and `to`")),
    };
    // With an offset, turning the last joint moves the effector too.
    let mut solver: Solver = solver;
    if table.get("offset").is_some() && method != IkMethod::Aim {
        let ends = solver.effectors.iter().map(|effector| effector.joint);
        solver.joints.extend(ends.filter(|end| !solver.joints.contains(end)).collect::<Vec<usize>>());
    }
    solver.check(skeleton).map_err(|error| blamed.blame(error))?;
    Ok(solver)
}

fn in_order(names: &Value, skeleton: &Skeleton) -> Result<Vec<usize>> {
    names.list().iter().map(|name| name.joint(skeleton)).collect()
}

fn limb(table: &Table, mut limb: Limb) -> Result<Limb> {
    limb.bend = table.read("bend", Value::vec3)?.or(limb.bend);
    set(&mut limb.soften, table, "soften", Value::fraction)?;
    set(&mut limb.stretch, table, "stretch", Value::number)?;
    Ok(limb)
}

fn range(value: &Value) -> Result<(IkSpace, [glam::DVec3; 2])> {
    let table: Table = value.table(&RANGE_KEYS.names())?;
    let spaces = [("model", IkSpace::MODEL), ("world", IkSpace::WORLD), ("offset", IkSpace::OFFSET)];
    let space: IkSpace = table.read("space", |space| space.choice(&spaces))?.unwrap_or(IkSpace::MODEL);
    Ok((space, [table.require("min")?.vec3()?, table.require("max")?.vec3()?]))
}

/// Replaces a default by the value of `key`, if that is there.
fn set<T>(setting: &mut T, table: &Table, key: &str, read: fn(&Value) -> Result<T>) -> Result<()> {
    if let Some(value) = table.read(key, read)? {
        *setting = value;
    }
    Ok(())
}
