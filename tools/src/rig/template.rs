//! The rig file that `sinew init` writes: what it can tell from the sources, and comments for the rest.

use std::path::{Path, PathBuf};

use super::RigOptions;
use super::settings::BVH_POSITIONS;
use super::sources::is_builtin;
use crate::edit::{self, ContactOptions, Seam};
use crate::source::names::{Name, Word, has_word};
use crate::source::{Character, Clip, Skeleton};
use crate::{Error, Result};

const GAITS: &[&str] =
    &["walk", "walking", "run", "running", "jog", "sprint", "strafe", "trot", "canter", "gallop", "sneak"];

/// A rig file, to be kept in `folder`, for the `character` that `sources` and `options` gave.
pub(crate) fn template(
    character: &Character,
    sources: &[PathBuf],
    options: &RigOptions,
    folder: &Path,
) -> Result<String> {
    let skeleton: &Skeleton = &character.skeleton;
    let sources = sources.iter().map(|source| source_name(source, folder, options));
    let feet: Vec<usize> = edit::find_feet(skeleton);
    let foot_names = list(feet.iter().map(|&foot| skeleton.joints[foot].name.as_str()));
    let names = || skeleton.joints.iter().map(|joint| joint.name.as_str());
    let spine = names().find(|name| Name::read(name).word == Some(Word::Spine)).or(names().next());
    Ok(format!(
        include_str!("template.toml"),
        sources = list(sources.collect::<Result<Vec<String>>>()?.iter().map(String::as_str)),
        reading = reading(options),
        feet = format!("{}feet = {foot_names}", if feet.is_empty() { "# " } else { "" }),
        clips = character.clips.iter().map(|take| clip(skeleton, take, &feet)).collect::<String>(),
        spine = quoted(spine.unwrap_or("spine")),
    ))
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
        let (from, to) = (real(folder)?, real(crate::source::file::folder_of(source))?);
        let shared: usize = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let up = from.iter().skip(shared).map(|_| "..".as_ref());
        path = up.chain(to.iter().skip(shared)).chain(source.file_name()).collect();
    }
    let name: &str = path.to_str().ok_or_else(|| Error::new("its name isn't UTF-8").in_file(source))?;
    Ok(name.replace(std::path::MAIN_SEPARATOR, "/"))
}

fn reading(options: &RigOptions) -> String {
    let bvh = BVH_POSITIONS.iter().find(|choice| Some(choice.1) == options.bvh_positions);
    let lines = [
        Some(options.scale.map_or("# scale = 1.0         # multiplies every length".into(), |it| {
            format!("scale = {it:?}")
        })),
        options.source_space.then(|| "source_space = true".into()),
        options.trim_lead_in.then(|| "trim_lead_in = true".into()),
        options.obj_rate.map(|rate| format!("obj_rate = {rate:?}")),
        options.no_meshes.then(|| "meshes = false".into()),
        bvh.map(|choice| format!("bvh_positions = {}", quoted(choice.0))),
    ];
    lines.into_iter().flatten().collect::<Vec<String>>().join("\n")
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
    let settings: String =
        guesses(skeleton, take, rate, feet).iter().map(|line| format!("{line}\n")).collect();
    format!("\n[clips.{name}]  # {:.2} s{frames}\n{settings}", take.duration)
}

/// A take is taken for a cycle if it is named like one and its poses agree.
fn guesses(skeleton: &Skeleton, take: &Clip, rate: Option<f64>, feet: &[usize]) -> Vec<&'static str> {
    let (is_gait, travels) = (has_word(&take.name, GAITS), edit::travels(skeleton, take));
    let seam: Option<Seam> = Seam::of(skeleton, take, rate.map_or(0.0, f64::recip));
    let named_as_cycle: bool =
        take.looping || is_gait || has_word(&take.name, &["idle", "loop", "cycle"]);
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
