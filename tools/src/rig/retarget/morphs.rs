//! `morphs`: morph targets that are carried to another face.

use super::library::Library;
use crate::Result;
use crate::retarget::transfer_morphs;
use crate::rig::keys::keys;
use crate::rig::{Table, Value};
use crate::source::Character;

keys! {
    /// The two meshes must number their vertices and triangles alike.
    pub(super) static KEYS as "Morph targets to copy" in "retargeting.md" {
        /// The mesh that receives the morph targets.
        to: Text => REQUIRED,
        /// The source's mesh.
        from: Text => "The same name as `to`",
        /// Pairs of vertices that face each other, such as on the two lids of an eye. Each shape closes the
        /// same share of their gap as it does in the source.
        pairs: List(&Pair),
    }
}

pub(super) fn read(table: &Table, library: &Library, target: &mut Character) -> Result<()> {
    // With none read, as under --no-meshes, the names have nothing to match.
    let items = table.get("morphs").filter(|_| !target.meshes.is_empty()).map_or(&[][..], Value::list);
    let sources = library.files.iter().map(|file| &file.imported.character);
    let meshes: Vec<(&Character, usize)> =
        sources.flat_map(|it| (0..it.meshes.len()).map(move |mesh| (it, mesh))).collect();
    for item in items {
        let table: Table = item.table(&KEYS.names())?;
        let name: &Value = table.require("to")?;
        let to: usize = name.index_in("mesh of the target", target.meshes.iter().map(|mesh| &*mesh.name))?;
        let names = meshes.iter().map(|&(source, mesh)| &*source.meshes[mesh].name);
        let (source, from) =
            meshes[table.get("from").unwrap_or(name).index_in("mesh of the source", names)?];
        let pairs: Vec<[u32; 2]> =
            table.get("pairs").map_or(&[][..], Value::list).iter().map(pair).collect::<Result<_>>()?;
        transfer_morphs(source, from, target, to, &pairs).map_err(|error| item.blame(error))?;
    }
    Ok(())
}

fn pair(value: &Value) -> Result<[u32; 2]> {
    let [a, b] = value.list() else { return Err(value.expected("two vertices, as in [120, 348]")) };
    Ok([a.count()? as u32, b.count()? as u32])
}
