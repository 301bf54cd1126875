//! `morphs`: morph targets that are carried to another face.

use super::library::Library;
use crate::Result;
use crate::retarget::transfer_morphs;
use crate::rig::{Table, Value};
use crate::source::Character;

pub(super) fn read(table: &Table, library: &Library, target: &mut Character) -> Result<()> {
    // With none read, as under --no-meshes, the names have nothing to match.
    let items = table.get("morphs").filter(|_| !target.meshes.is_empty()).map_or(&[][..], Value::list);
    let sources = library.files.iter().map(|file| &file.imported.character);
    let meshes: Vec<(&Character, usize)> =
        sources.flat_map(|it| (0..it.meshes.len()).map(move |mesh| (it, mesh))).collect();
    for item in items {
        let table: Table = item.table(&["from", "to", "pairs"])?;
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
