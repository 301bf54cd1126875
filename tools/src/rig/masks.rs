//! `[masks.NAME]`.

use super::{Kind, Rig, Table, Value};
use crate::Result;
use crate::rig::keys::keys;
use crate::source::{Mask, Skeleton};

keys! {
    /// A weight from 0 to 1 for each joint and curve. A name in a list gets weight 1, a table gives each
    /// name its own weight, and everything else has weight 0.
    pub(crate) static KEYS as "`[masks.NAME]`" in "rig-file.md" {
        /// Joints that give their weight to themselves and to all joints below them. Where subtrees
        /// overlap, the one that starts further down wins.
        subtrees: List(&Any(&[Text, Each(&Number)])),
        /// The number of joints over which a subtree's weight fades in. With 2, the first three joints get
        /// ⅓, ⅔ and 1.
        falloff: Whole => "0",
        /// Single joints. They override `subtrees`.
        joints: List(&Any(&[Text, Each(&Number)])),
        /// Morph weights and other curves.
        curves: List(&Any(&[Text, Each(&Number)])),
    }
}

pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    for (name, value) in root.entries("masks")? {
        let table: Table = value.table(&KEYS.names())?;
        let mask: Mask = mask(name.str()?, &table, &rig.character.skeleton)?;
        if mask.joints.iter().chain(&mask.curves).all(|&weight| weight == 0.0) {
            rig.warnings.push(name.error("this mask leaves everything out"));
        }
        rig.character.masks.retain(|other| other.name != mask.name);
        rig.character.masks.push(mask);
    }
    Ok(())
}

fn mask(name: &str, table: &Table, skeleton: &Skeleton) -> Result<Mask> {
    let mut mask = Mask::empty(name, skeleton);
    let falloff: usize = table.read("falloff", Value::count)?.unwrap_or(0);
    let mut subtrees = weights(table.get("subtrees"), |names| names.joints(skeleton))?;
    // From the top down, so that a subtree within another holds whichever is written first.
    subtrees.sort_by_key(|&(top, _)| top);
    for (top, weight) in subtrees {
        mask.set_subtree(skeleton, top, weight, falloff);
    }
    for (joint, weight) in weights(table.get("joints"), |names| names.joints(skeleton))? {
        mask.joints[joint] = weight;
    }
    let curves =
        |name: &Value| name.matches_in("curve", skeleton.curves.iter().map(|curve| curve.name.as_str()));
    for (curve, weight) in weights(table.get("curves"), curves)? {
        mask.curves[curve] = weight;
    }
    Ok(mask)
}

/// From a table of names and their weights, or a list of names that each get 1.
fn weights(value: Option<&Value>, find: impl Fn(&Value) -> Result<Vec<usize>>) -> Result<Vec<(usize, f64)>> {
    let mut weights: Vec<(usize, f64)> = Vec::new();
    let mut add = |name: &Value, weight: f64| {
        find(name).map(|found| weights.extend(found.iter().map(|&it| (it, weight))))
    };
    for item in value.map_or(&[][..], Value::list) {
        match item.kind() {
            Kind::Table(entries) => entries.iter().try_for_each(|(name, weight)| {
                weight.fraction().map_err(|error| dotted(error, weight)).and_then(|weight| add(name, weight))
            })?,
            _ => add(item, 1.0)?,
        }
    }
    Ok(weights)
}

/// To TOML, `hand.l = 1` is a table named `hand`.
fn dotted(error: crate::Error, value: &Value) -> crate::Error {
    if value.entries().is_ok() { error.with_help("put quotes around a name that has a dot") } else { error }
}
