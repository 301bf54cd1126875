//! `meshes`, `skinning`, `simplify`, and the drivers: `[expressions]`, `[flipbooks]`, `[twists]`, `[correctives]`, `[rbf]`
//! and `[learned]`.

pub(super) mod correctives;
mod effect;
pub(super) mod expressions;
pub(super) mod flipbooks;
mod learned;
pub(super) mod simplify;

use std::path::Path;

pub(crate) use effect::rotation;

use super::keys::Holds;
use super::{Kind, Rig, Table, Value};
use crate::Result;
use crate::source::{Character, Mesh, Skinning};

pub(super) const SKINNING: Holds = Holds::Words(&["linear", "dual_quaternion"]);

/// Before the clips are made: this adds curves that they need, and takes poses from the takes.
pub(super) fn read(root: &Table, folder: &Path, rig: &mut Rig) -> Result<()> {
    let character: &mut Character = &mut rig.character;
    meshes(root, &mut character.meshes)?;
    super::dynamics::subdivide_meshes(root, character)?;
    let flipbooks = flipbooks::read(root, character)?;
    expressions::read(root, character)?;
    correctives::read(root, character)?;
    learned::read(root, folder, rig)?;
    // Last, since any other driver may push a cell's curve.
    rig.character.drivers.extend(flipbooks);
    Ok(())
}

/// After the clips are made.
pub(super) fn finish_clips(root: &Table, rig: &mut Rig) -> Result<()> {
    flipbooks::key_clips(root, &mut rig.character)?;
    expressions::add_clips(root, &mut rig.character)
}

fn meshes(root: &Table, meshes: &mut Vec<Mesh>) -> Result<()> {
    // With none read, as under --no-meshes, the names have nothing to match.
    let find = |name: &Value, meshes: &[Mesh]| match meshes {
        [] => Ok(Vec::new()),
        _ => name.matches_in("mesh", meshes.iter().map(|mesh| &*mesh.name)),
    };
    let method = |value: &Value| {
        value.choice(&[("linear", Skinning::Linear), ("dual_quaternion", Skinning::DualQuaternion)])
    };
    match root.get("skinning").map(|value| (value, value.kind())) {
        Some((_, Kind::Table(entries))) => {
            for (name, value) in entries {
                let skinning: Skinning = method(value)?;
                find(name, meshes)?.into_iter().for_each(|mesh| meshes[mesh].skinning = skinning);
            }
        }
        Some((value, _)) => {
            method(value).map(|skinning| meshes.iter_mut().for_each(|mesh| mesh.skinning = skinning))?
        }
        None => {}
    }
    if let Some(names) = root.get("meshes").filter(|value| value.bool().is_err()) {
        let kept: Vec<Vec<usize>> =
            names.list().iter().map(|name| find(name, meshes)).collect::<Result<_>>()?;
        let mut is_kept = (0..meshes.len()).map(|mesh| kept.iter().any(|found| found.contains(&mesh)));
        meshes.retain(|_| is_kept.next() == Some(true));
    }
    Ok(())
}
