//! The rig file that `sinew init` writes: what it can tell from the sources, and comments for the rest.

mod folders;
mod gaits;
mod matching;
mod playing;
mod stills;
mod survey;
mod takes;
mod words;

use std::path::{Path, PathBuf};

use matching::Captures;
use playing::Moves;
use words::{list, quoted};

use super::retarget::{self, Request};
use super::settings::{BVH_POSITIONS, BVH_UP};
use super::sources::{self, Source, is_builtin};
use super::{Rig, RigOptions, Value, ik};
use crate::import::{self, Imported};
use crate::retarget::{Plan, PlanOptions};
use crate::source::file::{ends_in, folder_of};
use crate::source::names::{Name, Word};
use crate::source::{Character, Clip, Skeleton};
use crate::{Error, Result, Warning, edit};

/// A longer take in a folder is raw material, and becomes a clip only if the user lists it.
const LONGEST_CLIP: f64 = 30.0;
/// The character of a folder that has only BVH captures.
const STAND_IN: &str = "builtin:humanoid";

/// The sources of a new rig file, and the character that they give.
pub(crate) struct Draft {
    pub rig: Rig,
    /// Those on the character's own skeleton.
    own: Vec<PathBuf>,
    /// Those whose takes are retargeted.
    foreign: Vec<PathBuf>,
    /// The takes that came with the character.
    own_takes: Vec<String>,
    /// If so, the rig file is made to play.
    has_folder: bool,
}

/// A rig file.
pub(crate) struct Written {
    pub text: String,
    pub clips: usize,
    /// What its graph is, if it has one.
    pub graph: Option<String>,
    pub warnings: Vec<Warning>,
}

/// The clips that the graph plays, and the graph.
#[derive(Default)]
struct Movement {
    /// The names of those clips, and of the takes that they come from.
    names: Vec<String>,
    takes: Vec<String>,
    tables: String,
    graph: String,
    description: Option<String>,
    /// Why it can do less than one would hope.
    lack: Option<&'static str>,
}

impl Draft {
    /// A source on another skeleton is retargeted where that can be done, and else joined by its names.
    pub(crate) fn new(given: &[PathBuf], options: &RigOptions) -> Result<Self> {
        let (paths, has_folder) = expanded(given, options)?;
        let sources: Vec<Source> = sources::as_they_are(&paths, options);
        let files: Vec<Imported> = sources::load_each(&sources, options, sources::load_one)?;
        let base: usize = import::skeleton_file(&files);
        let body: Skeleton = files[base].character.skeleton.clone();
        let own_takes = files[base].character.clips.iter().map(|it| it.name.clone()).collect();
        let (mut own, mut foreign, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for (index, ((path, (found, _)), file)) in paths.iter().zip(&sources).zip(files).enumerate() {
            let is_foreign: bool = needs_retargeting(&file.character, &body);
            if has_folder && index != base && !is_foreign && !fits(&file.character, &body) {
                warnings.push(
                    Warning::new("it has no takes that suit the character, so it is left out").in_file(found),
                );
                continue;
            }
            if is_foreign { &mut foreign } else { &mut own }.push((path.clone(), (found.as_path(), file)));
        }
        let (own, (found, files)): (Vec<PathBuf>, (Vec<&Path>, Vec<Imported>)) = own.into_iter().unzip();
        let mut rig = Rig { is_upright: !options.source_space, ..Rig::new(import::join_all(files, &found)?) };
        rig.warnings.append(&mut warnings);
        rig.hold_rest_frames();
        let (foreign, found): (Vec<PathBuf>, Vec<PathBuf>) =
            foreign.into_iter().map(|(path, (found, _))| (path, found.into())).unzip();
        if !foreign.is_empty() {
            let request = Request {
                sources: &found,
                skeleton: None,
                map: None,
                takes: &[],
                keeps_own_clips: true,
                change: &|_| {},
            };
            retarget::run(&request, options, &mut rig)?;
        }
        Ok(Self { rig, own, foreign, own_takes, has_folder })
    }

    /// The rig file, which is to be kept in `folder`. Its graph may be one that `matches` motion.
    pub(crate) fn write(&self, options: &RigOptions, folder: &Path, matches: bool) -> Result<Written> {
        let Character { skeleton, clips: all, .. } = &self.rig.character;
        let feet: Vec<usize> = edit::find_feet(skeleton);
        let has_legs: bool = (matches || self.has_folder) && self.has_legs(&feet);
        let movement: Movement =
            if matches { self.matched(&feet, has_legs)? } else { self.blended(&feet, has_legs) };
        let (plays, unused) =
            (!movement.names.is_empty(), all.iter().filter(|take| !movement.takes.contains(&take.name)));
        let (left_out, listed): (Vec<&Clip>, Vec<&Clip>) = unused
            .partition(|take| plays && (take.duration > LONGEST_CLIP || movement.names.contains(&take.name)));

        let mut clips: String = movement.tables;
        clips.extend(listed.iter().map(|take| takes::table(skeleton, take, &feet)));
        if !left_out.is_empty() {
            clips += "\n# No clip uses these takes:\n";
            clips.extend(
                left_out.iter().map(|take| format!("#   {}, {:.0} s\n", quoted(&take.name), take.duration)),
            );
        }
        let joints = || skeleton.joints.iter().map(|joint| joint.name.as_str());
        let spine = joints().find(|name| Name::read(name).word == Some(Word::Spine)).or(joints().next());
        let text: String = format!(
            include_str!("template.toml"),
            sources = source_names(&self.own, folder, options)?,
            retargeted = self.retargeted(&left_out, options, folder)?,
            reading = reading(options),
            feet = format!(
                "{}feet = {}",
                if feet.is_empty() { "# " } else { "" },
                list(feet.iter().map(|&it| &*skeleton.joints[it].name))
            ),
            clips = clips,
            rest = if plays { movement.graph + &self.body(has_legs) + "\n" } else { String::new() },
            spine = quoted(spine.unwrap_or("spine")),
        );
        let help = "a gait needs a whole stride in a straight line, on feet that are named as such";
        let warnings = movement.lack.map(|cause| Warning::new(cause).with_help(help)).into_iter().collect();
        Ok(Written {
            text,
            clips: movement.names.len() + listed.len(),
            graph: movement.description,
            warnings,
        })
    }

    /// Cycles in a blend space, if a folder was given.
    fn blended(&self, feet: &[usize], has_legs: bool) -> Movement {
        let character: &Character = &self.rig.character;
        let Some(moves) = self
            .has_folder
            .then(|| Moves::find(character, feet, |take| self.own_takes.contains(&take.name)))
            .flatten()
        else {
            let lack =
                self.has_folder.then_some("no idle and no gait were found, so the rig file has no graph");
            return Movement { lack, ..Movement::default() };
        };
        let only_stands: bool = moves.names().iter().all(|name| ["idle", "jump"].contains(name));
        Movement {
            names: moves.names().into_iter().map(String::from).collect(),
            takes: self.takes(|take| moves.uses(take)),
            tables: moves.tables(),
            graph: moves.graph(has_legs),
            description: Some(format!("a graph of {}", moves.names().join(", "))),
            lack: only_stands.then_some("no take holds a steady gait, so the character only stands"),
        }
    }

    fn matched(&self, feet: &[usize], has_legs: bool) -> Result<Movement> {
        let character: &Character = &self.rig.character;
        // The file that lends its skeleton to a folder of captures is one of them.
        let is_own = |take: &Clip| self.own_takes.len() > 1 && self.own_takes.contains(&take.name);
        let captures =
            Captures::find(character, feet, is_own).map_err(|error| error.in_file(&self.own[0]))?;
        Ok(Movement {
            names: captures.names().into_iter().map(String::from).collect(),
            takes: self.takes(|take| captures.uses(take)),
            tables: captures.tables(),
            graph: captures.graph(),
            description: Some(format!("a graph that matches {} of them", captures.names().len())),
            lack: (!has_legs).then_some("no legs were found, so the feet won't lock"),
        })
    }

    fn takes(&self, is_used: impl Fn(&Clip) -> bool) -> Vec<String> {
        self.rig.character.clips.iter().filter(|take| is_used(take)).map(|take| take.name.clone()).collect()
    }

    /// Takes that are `left_out` aren't retargeted either, which spares every bake the time.
    fn retargeted(&self, left_out: &[&Clip], options: &RigOptions, folder: &Path) -> Result<String> {
        if self.foreign.is_empty() {
            return Ok(String::new());
        }
        let origins = &self.rig.origins;
        let wanted =
            Vec::from_iter(origins.iter().filter(|it| left_out.iter().all(|take| take.name != it.clip)));
        // A take that was renamed might not be, without its namesake.
        let is_plain: bool = origins.iter().all(|it| it.clip == it.take);
        let takes = (is_plain && !wanted.is_empty() && wanted.len() < origins.len())
            .then(|| format!("takes = {}", list(wanted.iter().map(|it| it.take.as_str()))));
        let lines: String =
            takes.into_iter().chain(reading_of_takes(options)).map(|line| line + "\n").collect();
        let sources: String = source_names(&self.foreign, folder, options)?;
        Ok(format!(
            "\n# These were made for other skeletons.\n[retarget.captures]\nsources = {sources}\n{lines}"
        ))
    }

    /// Whether `[feet]` can place them.
    fn has_legs(&self, feet: &[usize]) -> bool {
        let character: &Character = &self.rig.character;
        let bare =
            Character { meshes: character.meshes.clone(), ..Character::new(character.skeleton.clone()) };
        let mut trial = Rig::new(Imported { character: bare, warnings: Vec::new(), files_read: Vec::new() });
        Value::parse("[feet]", None)
            .and_then(|text| ik::read(&text.table(&["feet"])?, feet, &mut trial))
            .is_ok()
    }

    /// `[feet]` and `[colliders]`, as far as the character allows them.
    fn body(&self, has_legs: bool) -> String {
        let tables = [
            (
                has_legs,
                "\n# Locks planted feet, and places them on the ground that the game reports.\n[feet]\n",
            ),
            (
                !self.rig.character.meshes.is_empty(),
                "\n# Capsules that fill the meshes, for hair, cloth and particles.\n[colliders.body]\nshape = \"fitted\"\n",
            ),
        ];
        tables.into_iter().filter(|it| it.0).map(|it| it.1).collect()
    }
}

/// The files that `given` stands for, and whether it has a folder of them.
fn expanded(given: &[PathBuf], options: &RigOptions) -> Result<(Vec<PathBuf>, bool)> {
    let (mut paths, mut has_folder) = (Vec::new(), false);
    for (path, (found, _)) in given.iter().zip(sources::as_they_are(given, options)) {
        if !folders::is_folder(&found) {
            paths.push(path.clone());
            continue;
        }
        has_folder = true;
        let inside: Vec<PathBuf> = folders::sources_in(&found)?;
        paths.extend(inside.iter().map(|file| path.join(file.strip_prefix(&found).unwrap_or(file))));
    }
    let mut seen = std::collections::HashSet::new();
    paths.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    if has_folder && paths.iter().all(|path| ends_in(path, "bvh")) {
        paths.insert(0, STAND_IN.into());
    }
    Ok((paths, has_folder))
}

/// Whether the takes of `other` play on `body` as they are.
fn fits(other: &Character, body: &Skeleton) -> bool {
    let joined = import::join(&mut Character::new(body.clone()), &Character::new(other.skeleton.clone()));
    other.skeleton == *body
        || joined.is_ok_and(|it| {
            let shares_most: bool = 2 * it.extra_joints.len() < other.skeleton.joints.len();
            shares_most
                && (0.8..1.25).contains(&it.size_ratio)
                && !it.axes_are_guessed
                && !other.skeleton.has_roles()
        })
}

/// Whether the takes of `other` were made for another skeleton than `body`, and can be carried over to it.
fn needs_retargeting(other: &Character, body: &Skeleton) -> bool {
    let options = || PlanOptions::default().completed(other, &Character::new(body.clone()));
    !other.clips.is_empty() && !fits(other, body) && Plan::new(&other.skeleton, body, &options()).is_ok()
}

/// A list of `paths`, as a rig file in `folder` names them.
fn source_names(paths: &[PathBuf], folder: &Path, options: &RigOptions) -> Result<String> {
    let names: Vec<String> =
        paths.iter().map(|path| source_name(path, folder, options)).collect::<Result<_>>()?;
    Ok(list(names.iter().map(String::as_str)))
}

fn source_name(source: &Path, folder: &Path, options: &RigOptions) -> Result<String> {
    let mut path: PathBuf = source.into();
    if !is_builtin(source) && options.source_dir.is_none() {
        let real = |path: &Path| path.canonicalize().map_err(|cause| Error::new(cause).in_file(path));
        let (from, to) = (real(folder)?, real(folder_of(source))?);
        let shared: usize = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let up = from.iter().skip(shared).map(|_| "..".as_ref());
        path = up.chain(to.iter().skip(shared)).chain(source.file_name()).collect();
    }
    let name: &str = path.to_str().ok_or_else(|| Error::new("its name isn't UTF-8").in_file(source))?;
    Ok(name.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// The settings that a `[retarget]` table has too.
fn reading_of_takes(options: &RigOptions) -> Vec<String> {
    let positions = BVH_POSITIONS.iter().find(|choice| Some(choice.1) == options.bvh_positions);
    let up = BVH_UP.iter().find(|choice| Some(choice.1) == options.bvh_up);
    let lines = [
        options.trim_lead_in.then(|| "trim_lead_in = true".into()),
        positions.map(|choice| format!("bvh_positions = {}", quoted(choice.0))),
        up.map(|choice| format!("bvh_up = {}", quoted(choice.0))),
        options.encoding.map(|encoding| format!("encoding = {}", quoted(&encoding.to_string()))),
    ];
    lines.into_iter().flatten().collect()
}

fn reading(options: &RigOptions) -> String {
    let lines = [
        Some(options.scale.map_or("# scale = 1.0         # multiplies every length".into(), |it| {
            format!("scale = {it:?}")
        })),
        options.source_space.then(|| "source_space = true".into()),
        options.obj_rate.map(|rate| format!("obj_rate = {rate:?}")),
        options.no_meshes.then(|| "meshes = false".into()),
    ];
    lines.into_iter().flatten().chain(reading_of_takes(options)).collect::<Vec<String>>().join("\n")
}
