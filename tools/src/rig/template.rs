//! The rig file that `sinew init` writes: what it can tell from the sources, and comments for the rest.

use std::path::{Path, PathBuf};

use super::retarget::{self, Request};
use super::settings::{BVH_POSITIONS, BVH_UP};
use super::sources::{self, Source, is_builtin};
use super::{Rig, RigOptions};
use crate::edit::{self, ContactOptions, Seam};
use crate::import::{self, Imported};
use crate::retarget::{Plan, PlanOptions, standing_pose};
use crate::source::file::folder_of;
use crate::source::names::{Name, Word, has_word};
use crate::source::{Character, Clip, Skeleton};
use crate::{Error, Result};

const GAITS: &[&str] =
    &["walk", "walking", "run", "running", "jog", "sprint", "strafe", "trot", "canter", "gallop", "sneak"];

/// The sources of a new rig file, and the character that they give.
pub(crate) struct Draft {
    pub rig: Rig,
    /// Those on the character's own skeleton.
    own: Vec<PathBuf>,
    /// Those whose takes are retargeted.
    foreign: Vec<PathBuf>,
}

impl Draft {
    /// A source on another skeleton is retargeted where that can be done, and else joined by its names.
    pub(crate) fn new(paths: &[PathBuf], options: &RigOptions) -> Result<Self> {
        let sources: Vec<Source> = sources::as_they_are(paths, options);
        let files: Vec<Imported> = sources::load_each(&sources, options, sources::load_one)?;
        let body: Skeleton = files[import::skeleton_file(&files)].character.skeleton.clone();
        let (mut own, mut foreign) = (Vec::new(), Vec::new());
        for ((path, (found, _)), file) in paths.iter().zip(&sources).zip(files) {
            let list = if needs_retargeting(&file.character, &body) { &mut foreign } else { &mut own };
            list.push((path.clone(), (found.as_path(), file)));
        }
        let (own, (found, files)): (Vec<PathBuf>, (Vec<&Path>, Vec<Imported>)) = own.into_iter().unzip();
        let mut rig = Rig::new(import::join_all(files, &found)?);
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
        Ok(Self { rig, own, foreign })
    }

    /// The text of the rig file, which is to be kept in `folder`.
    pub(crate) fn text(&self, options: &RigOptions, folder: &Path) -> Result<String> {
        let names = |paths: &[PathBuf]| -> Result<String> {
            let names: Vec<String> =
                paths.iter().map(|path| source_name(path, folder, options)).collect::<Result<_>>()?;
            Ok(list(names.iter().map(String::as_str)))
        };
        let mut retargeted = String::new();
        if !self.foreign.is_empty() {
            let (sources, reading) = (names(&self.foreign)?, reading_of_takes(options).join("\n"));
            retargeted = format!(
                "\n# These were made for other skeletons.\n[retarget.captures]\nsources = {sources}\n{reading}"
            );
        }
        Ok(template(&self.rig.character, &names(&self.own)?, &retargeted, options))
    }
}

/// Whether the takes of `other` were made for another skeleton than `body`, and can be carried over to it.
fn needs_retargeting(other: &Character, body: &Skeleton) -> bool {
    let fits = || {
        let joined = import::join(&mut Character::new(body.clone()), &Character::new(other.skeleton.clone()));
        joined.is_ok_and(|it| {
            let shares_most: bool = 2 * it.extra_joints.len() < other.skeleton.joints.len();
            shares_most
                && (0.8..1.25).contains(&it.size_ratio)
                && !it.axes_are_guessed
                && !other.skeleton.has_roles()
        })
    };
    let options = || PlanOptions { source_pose: standing_pose(other), ..PlanOptions::default() };
    other.skeleton != *body
        && !other.clips.is_empty()
        && !fits()
        && Plan::new(&other.skeleton, body, &options()).is_ok()
}

fn template(character: &Character, sources: &str, retargeted: &str, options: &RigOptions) -> String {
    let skeleton: &Skeleton = &character.skeleton;
    let feet: Vec<usize> = edit::find_feet(skeleton);
    let foot_names = list(feet.iter().map(|&foot| skeleton.joints[foot].name.as_str()));
    let names = || skeleton.joints.iter().map(|joint| joint.name.as_str());
    let spine = names().find(|name| Name::read(name).word == Some(Word::Spine)).or(names().next());
    format!(
        include_str!("template.toml"),
        sources = sources,
        retargeted = retargeted,
        reading = reading(options),
        feet = format!("{}feet = {foot_names}", if feet.is_empty() { "# " } else { "" }),
        clips = character.clips.iter().map(|take| clip(skeleton, take, &feet)).collect::<String>(),
        spine = quoted(spine.unwrap_or("spine")),
    )
}

/// A TOML string on one line.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    format!("[{}]", names.map(quoted).collect::<Vec<String>>().join(", "))
}

/// How a rig file in `folder` names `source`.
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

fn clip(skeleton: &Skeleton, take: &Clip, feet: &[usize]) -> String {
    let rate: Option<f64> = take.frame_rate();
    let frames = rate.map_or(String::new(), |rate| {
        let [first, last] = [0.0, take.duration].map(|time| ((take.source_start + time) * rate).round());
        format!(", frames {first} to {last} at {rate:.0} a second")
    });
    let is_bare = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let bare: bool = !take.name.is_empty() && take.name.chars().all(is_bare);
    let name: String = if bare { take.name.clone() } else { quoted(&take.name) };
    let settings: String = guesses(skeleton, &edit::without_lead_in(take), rate, feet)
        .iter()
        .map(|line| format!("{line}\n"))
        .collect();
    format!("\n[clips.{name}]  # {:.2} s{frames}\n{settings}", take.duration)
}

/// A take is taken for a cycle if it is named like one and its poses agree.
fn guesses(skeleton: &Skeleton, take: &Clip, rate: Option<f64>, feet: &[usize]) -> Vec<&'static str> {
    let (is_gait, travels) = (has_word(&take.name, GAITS), edit::travels(skeleton, take));
    let seam: Option<Seam> = Seam::of(skeleton, take, rate.map_or(0.0, f64::recip));
    let named_as_cycle: bool = take.looping || is_gait || has_word(&take.name, &["idle", "loop", "cycle"]);
    let loops: bool =
        named_as_cycle && take.duration > 0.0 && (seam.is_none() || edit::comes_round(skeleton, take));
    let steps = || {
        let cycle = Clip { looping: true, ..take.clone() };
        let contacts = edit::find_contacts(skeleton, &cycle, feet, &ContactOptions::default());
        edit::velocity_from_feet(skeleton, &cycle, &contacts).is_some()
    };
    let steps: bool = loops && is_gait && steps();
    let lines = [
        (loops, "loop = true"),
        (loops && seam.is_some(), "close_seam = true"),
        (travels && loops, "root_motion = [\"x\", \"z\"]"),
        (travels && !loops, "# root_motion = true"),
        (steps && !travels, "velocity = \"feet\""),
        (steps, "markers = \"feet\""),
    ];
    lines.into_iter().filter(|line| line.0).map(|line| line.1).collect()
}
