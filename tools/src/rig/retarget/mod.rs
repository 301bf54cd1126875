//! `[retarget.NAME]`: takes that were made for other skeletons.

mod library;
mod morphs;
mod plan;

use std::path::{Path, PathBuf};

use library::Library;
pub(crate) use plan::{PLAN_KEYS, plan_options};

use super::settings::READING_KEYS;
use super::{Rig, RigOptions, Table, Value, sources};
use crate::import::ImportOptions;
use crate::retarget::{Plan, RetargetOptions, retarget};
use crate::rig::keys::keys;
use crate::source::names::make_unique;
use crate::source::{Character, Skeleton};
use crate::{Error, Result};

keys! {
    /// Carries takes from other skeletons over to this character. `[clips]` can then use them as it uses
    /// the character's own takes.
    pub(crate) static KEYS as "`[retarget.NAME]`" in "retargeting.md"
        with BAKE_KEYS, READING_KEYS, PLAN_KEYS {
        /// The files that have the takes. A rig file brings its clips, with their root motion, events,
        /// markers and contacts.
        sources: sources::SOURCES => REQUIRED,
        /// A file that has the sources' skeleton in its bind pose, if the sources lack that pose.
        skeleton: Text,
    }

    /// The keys that a file for `--map` has too, beside [`PLAN_KEYS`].
    static BAKE_KEYS {
        /// The takes to carry over, by name or pattern.
        takes: Names => "All",
        /// Morph targets to copy to this character's meshes.
        morphs: List(&Of(&morphs::KEYS)),
        /// Keeps a foot still while the source's foot is planted.
        lock_feet: Bool => "`true`",
        /// Keeps hands that touch each other or the body touching, so that a clap still meets.
        keep_contacts: Bool => "`false`",
        /// Keeps the limbs out of the body.
        avoid_body: Bool => "`true` if this character has a mesh and other proportions",
        /// Shifts the pelvis to keep the centre of mass over the feet, where the source's is.
        keep_balance: Bool => "`false`",
    }
}

/// How the takes of one source were carried over.
pub(crate) struct Carried {
    pub path: PathBuf,
    pub skeleton: Skeleton,
    pub plan: Plan,
    /// As the source names them.
    pub takes: Vec<String>,
}

/// Where a retargeted clip came from.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub clip: String,
    pub path: PathBuf,
    /// As that file names it.
    pub take: String,
}

/// What `sinew retarget` asks for. What is set takes the place of the keys in the `map` file.
pub(crate) struct Request<'a> {
    pub sources: &'a [PathBuf],
    pub skeleton: Option<&'a Path>,
    pub map: Option<&'a Path>,
    pub takes: &'a [String],
    pub keeps_own_clips: bool,
    pub change: &'a dyn Fn(&mut RetargetOptions),
}

/// Runs while the character's clips are still the takes, and adds to them.
pub(super) fn read(root: &Table, folder: &Path, options: &RigOptions, rig: &mut Rig) -> Result<()> {
    for (name, value) in root.entries("retarget")? {
        if [KEYS.own_names(), READING_KEYS.names(), BAKE_KEYS.names()].concat().contains(&name.str()?)
            && value.entries().is_err()
        {
            return Err(name
                .error("this belongs in a table with a name")
                .with_help("as in [retarget.captures]"));
        }
        let table: Table = value.table(&KEYS.names())?;
        let (files, mut searched) = sources::list(&table, folder, options)?;
        let skeleton = table.read("skeleton", |name| crate::rig::files::find(name, folder, &mut searched))?;
        let mut library = Library::load(&files, skeleton.as_ref().map(|found| &*found[0]), options)?;
        rig.files_read.extend(searched);
        library.select(&table, &[])?;
        let own: usize = rig.character.clips.len();
        let carried: Vec<Carried> = carry(&table, library, rig, &|_| {}, &|error| name.blame(error))?;
        warn_of_renaming(rig, own, &carried);
    }
    Ok(())
}

/// Adds the takes that `request` asks for to the clips of `rig`.
pub(crate) fn run(request: &Request, options: &RigOptions, rig: &mut Rig) -> Result<Vec<Carried>> {
    let keys: Value = request.map.map_or_else(|| Value::parse("", None), Value::load)?;
    let table: Table = keys.table(&[BAKE_KEYS.names(), PLAN_KEYS.names()].concat())?;
    let files = request.sources.iter().map(|path| (path.clone(), options.over(ImportOptions::default())));
    let mut library = Library::load(&Vec::from_iter(files), request.skeleton, options)?;
    library.select(&table, request.takes)?;
    rig.files_read.extend(request.map.map(PathBuf::from));
    let own: usize = rig.character.clips.len();
    let carried: Vec<Carried> = carry(&table, library, rig, request.change, &|error| error)?;
    if request.keeps_own_clips {
        warn_of_renaming(rig, own, &carried);
    } else {
        let character: &mut Character = &mut rig.character;
        character.clips.drain(..own);
        (character.graph, character.flock) = (None, None);
        let names = carried.iter().flat_map(|it| &it.takes);
        character.clips.iter_mut().zip(names).for_each(|(clip, name)| clip.name.clone_from(name));
        make_unique(character.clips.iter_mut().map(|clip| &mut clip.name));
    }
    Ok(carried)
}

fn carry(
    table: &Table,
    library: Library,
    rig: &mut Rig,
    change: &dyn Fn(&mut RetargetOptions),
    blame: &dyn Fn(Error) -> Error,
) -> Result<Vec<Carried>> {
    morphs::read(table, &library, &mut rig.character)?;
    let mut carried: Vec<Carried> = Vec::new();
    for mut file in library.files {
        rig.warnings.append(&mut file.imported.warnings);
        rig.files_read.append(&mut file.imported.files_read);
        let mut source: Character = file.imported.character;
        if !file.wanted.contains(&true) {
            continue;
        }
        let switch =
            |key: &str, default: bool| Ok::<_, Error>(table.read(key, Value::bool)?.unwrap_or(default));
        let mut options = RetargetOptions {
            plan: plan_options(table, &source, &rig.character)?,
            lock_feet: switch("lock_feet", true)?,
            keep_contacts: switch("keep_contacts", false)?,
            avoid_body: table.read("avoid_body", Value::bool)?,
            keep_balance: switch("keep_balance", false)?,
        };
        change(&mut options);
        let mut wanted = file.wanted.into_iter();
        source.clips.retain(|_| wanted.next() == Some(true));
        let from_file = |error: Error| blame(error.at(format!("from {}", file.path.display())));
        let result = retarget(&source, &mut rig.character, &options).map_err(from_file)?;
        rig.warnings.extend(result.warnings.into_iter().map(from_file));
        let takes: Vec<String> = source.clips.into_iter().map(|clip| clip.name).collect();
        let added = rig.character.clips.iter().rev().zip(takes.iter().rev());
        rig.origins.extend(added.map(|(clip, take)| Origin {
            clip: clip.name.clone(),
            path: file.path.clone(),
            take: take.clone(),
        }));
        carried.push(Carried { path: file.path, skeleton: source.skeleton, plan: result.plan, takes });
    }
    Ok(carried)
}

/// The carried takes follow the `own` first of the character's clips.
fn warn_of_renaming(rig: &mut Rig, own: usize, carried: &[Carried]) {
    let takes = carried.iter().flat_map(|it| it.takes.iter().map(move |take| (take, &it.path)));
    for (clip, (take, path)) in
        rig.character.clips[own..].iter().zip(takes).filter(|(clip, it)| clip.name != *it.0)
    {
        rig.warnings.push(
            Error::new(format!("there is a take {take:?} already, so this one is {:?}", clip.name))
                .in_file(path),
        );
    }
}
