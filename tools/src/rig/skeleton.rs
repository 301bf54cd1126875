//! `[skeleton]`: which joints stay, and which are the root and the feet.

use super::{Rig, Table};
use crate::rig::keys::keys;
use crate::source::Skeleton;
use crate::{Result, edit};

keys! {
    /// A list of joints holds names and patterns. `NAME/**` stands for every joint below `NAME`.
    pub(crate) static KEYS as "`[skeleton]`" in "rig-file.md" {
        /// Keeps only these joints and their ancestors.
        keep: Names => "All",
        /// Removes these joints, after `keep`. The joints below them move as before.
        strip: Names,
        /// The joint that root motion follows.
        root: Text => "Each clip's topmost joint that moves",
        /// The joints whose ground contacts are found.
        feet: Names => "The topmost joints named foot, ankle, paw or hoof",
    }
}

/// The joints that clips' settings are about.
pub(super) struct Roles {
    /// `None` leaves it to each clip.
    pub root: Option<usize>,
    pub feet: Vec<usize>,
}

pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<Roles> {
    let table: Table = root.table("skeleton", &KEYS.names())?;
    if let Some(blamed) = table.get("strip").or(table.get("keep")) {
        let kept: Vec<bool> = kept(&table, &rig.character.skeleton)?;
        let warnings =
            edit::strip_joints(&mut rig.character, |joint| kept[joint]).map_err(|it| blamed.blame(it))?;
        rig.warnings.extend(warnings.into_iter().map(|warning| blamed.blame(warning)));
    }
    super::dynamics::add_soft_body_joints(root, &mut rig.character)?;
    super::rigid::add_joints(root, &mut rig.character)?;
    let skeleton: &Skeleton = &rig.character.skeleton;
    Ok(Roles {
        root: table.read("root", |name| name.joint(skeleton))?,
        feet: table
            .read("feet", |names| names.joints(skeleton))?
            .unwrap_or_else(|| edit::find_feet(skeleton)),
    })
}

fn kept(table: &Table, skeleton: &Skeleton) -> Result<Vec<bool>> {
    let keep: Option<Vec<usize>> = table.read("keep", |names| names.joints(skeleton))?;
    let mut kept: Vec<bool> = vec![keep.is_none(); skeleton.joints.len()];
    keep.into_iter().flatten().flat_map(|joint| skeleton.chain(joint)).for_each(|joint| kept[joint] = true);
    table
        .read("strip", |names| names.joints(skeleton))?
        .into_iter()
        .flatten()
        .for_each(|joint| kept[joint] = false);
    Ok(kept)
}
