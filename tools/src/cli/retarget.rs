//! `sinew retarget`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::output::{self, Table};
use super::overwrite::Overwrite;
use super::{destination, progress, values};
use crate::Result;
use crate::import::{BvhUp, Encoding};
use crate::retarget::{Found, JointPlan, RetargetOptions};
use crate::rig::retarget::{self, Carried, Request};
use crate::rig::{self, Rig, RigOptions};
use crate::source::Skeleton;
use crate::source::file::ends_in;

/// Put one character's clips on another, and print which joint follows which
#[derive(clap::Args)]
#[command(after_help = "\
Ordinary humanoids need no set-up. A file for --map holds the keys of a rig file's [retarget.NAME] table.

Examples:
  sinew retarget walk.bvh run.bvh --to hero.glb -o hero.sinew
  sinew retarget library.glb --to hero.fbx --clips 'Walk*' --keep-contacts -o hero-walks.glb
  sinew retarget fox.glb --to horse.glb --map fox-to-horse.toml -o horse.sinew")]
pub(super) struct Args {
    /// glTF, GLB, FBX or BVH files, or rig files (.toml), whose clips are retargeted
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<PathBuf>,
    /// The character that gets them: a source file or a rig file
    #[arg(long, value_name = "TARGET")]
    to: PathBuf,
    /// The pack to write, or a GLB if it ends in .glb. Without it, only the map is printed
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// A TOML file that overrides the map, or any other choice
    #[arg(long, value_name = "MAP.toml")]
    map: Option<PathBuf>,
    /// A file with the sources' rig in its bind pose, if they have only its motion
    #[arg(long, value_name = "FILE")]
    skeleton: Option<PathBuf>,
    /// Only these clips; * and ? are wildcards [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    clips: Vec<String>,
    /// Keep the target's own clips too, and its graph
    #[arg(long)]
    keep_clips: bool,
    /// Leave the feet where the carried rotations put them
    #[arg(long)]
    no_lock_feet: bool,
    /// Keep the hands together, or on the body, where the source's are
    #[arg(long)]
    keep_contacts: bool,
    /// Keep the limbs out of the body even if the target has no mesh, or the source's build
    #[arg(long)]
    avoid_body: bool,
    /// Let the limbs pass through the body
    #[arg(long, conflicts_with = "avoid_body")]
    no_avoid_body: bool,
    /// Keep the centre of mass over the feet where the source's is
    #[arg(long)]
    keep_balance: bool,
    /// Multiply the target's lengths. A source's unit doesn't matter
    #[arg(long, value_name = "S", value_parser = values::positive)]
    scale: Option<f64>,
    /// How far a point near any joint may stray, in the pack's units [default: 0.0001]
    #[arg(long, value_name = "D", value_parser = values::positive)]
    tolerance: Option<f64>,
    /// Where rig files' sources lie [default: beside them]
    #[arg(long, value_name = "DIR")]
    source_dir: Option<PathBuf>,
    /// Which way is up in a BVH file [default: auto]
    #[arg(long, value_name = "AXIS", value_parser = values::one_of(&rig::BVH_UP))]
    bvh_up: Option<BvhUp>,
    /// The encoding of the text in BVH and FBX files, such as shift_jis [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// Let a glTF file name buffers outside its own folder
    #[arg(long)]
    allow_outside_files: bool,
    /// Print only warnings and errors
    #[arg(short, long, conflicts_with = "json")]
    quiet: bool,
    /// Print the map as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub(super) fn run(args: Args) -> Result<()> {
    if let Some(path) = &args.output {
        destination::check(
            path,
            &[&args.sources[..], std::slice::from_ref(&args.to)].concat(),
            args.overwrite,
        )?;
    }
    let (rig, carried) = args.retarget()?;
    output::warn(&rig.warnings);
    let written: Option<String> = args.output.as_deref().map(|path| args.write(&rig, path)).transpose()?;
    let target: &Skeleton = &rig.character.skeleton;
    if args.json {
        return output::print_json(
            &json!({ "sources": Value::from_iter(carried.iter().map(|it| to_json(it, target))) }),
        );
    }
    let mut parts: Vec<String> = Vec::new();
    let mut maps: Vec<String> = Vec::new();
    for source in &carried {
        let (heading, map) = (heading(source), to_text(source, target));
        parts.push(if maps.contains(&map) {
            format!("{heading}, by the map above")
        } else {
            format!("{heading}\n{map}\n")
        });
        maps.push(map);
    }
    parts.extend(written);
    if args.quiet { Ok(()) } else { output::print(parts.join("\n").trim_end()) }
}

impl Args {
    fn retarget(&self) -> Result<(Rig, Vec<Carried>)> {
        let reading = RigOptions {
            source_dir: self.source_dir.clone(),
            allow_outside_files: self.allow_outside_files,
            encoding: self.encoding,
            bvh_up: self.bvh_up,
            ..RigOptions::default()
        };
        let source_dir = reading.source_dir_for(&self.to);
        let own = RigOptions {
            scale: self.scale,
            looks: self.output.as_deref().is_some_and(|path| ends_in(path, "glb")),
            source_dir,
            ..reading.clone()
        };
        let mut rig: Rig = rig::from_inputs(std::slice::from_ref(&self.to), &own)?;
        rig.options.tolerance = self.tolerance.unwrap_or(rig.options.tolerance);
        let request = Request {
            sources: &self.sources,
            skeleton: self.skeleton.as_deref(),
            map: self.map.as_deref(),
            takes: &self.clips,
            keeps_own_clips: self.keep_clips,
            change: &|options: &mut RetargetOptions| {
                options.lock_feet &= !self.no_lock_feet;
                options.keep_contacts |= self.keep_contacts;
                options.avoid_body =
                    (self.avoid_body || self.no_avoid_body).then_some(self.avoid_body).or(options.avoid_body);
                options.keep_balance |= self.keep_balance;
            },
        };
        let carried: Vec<Carried> = retarget::run(&request, &reading, &mut rig)?;
        Ok((rig, carried))
    }

    /// Returns the closing line.
    fn write(&self, rig: &Rig, path: &Path) -> Result<String> {
        let baked =
            progress::bake(&rig.character, destination::options_for(path, rig.options.clone()), self.quiet)
                .map_err(|it| it.in_file(&self.to))?;
        let bytes: usize = destination::write(path, &rig.character, &baked, &rig.files_read, self.overwrite)?;
        let clips: String = output::counted(baked.clips.len(), "clip");
        Ok(output::printable(&format!("wrote {}: {bytes} bytes, {clips}", path.display())))
    }
}

fn how(found: Found) -> &'static str {
    match found {
        Found::Given => "given",
        Found::Name => "name",
        Found::Shape => "shape",
        Found::Chain => "chain",
        Found::Posed => "posed",
    }
}

fn degrees(carried: &Carried) -> f64 {
    let ahead: glam::DVec3 = carried.plan.turn * glam::DVec3::Z;
    (ahead.x.atan2(ahead.z).to_degrees() * 10.0).round() / 10.0 + 0.0
}

/// What nothing drives in the target, and what drives nothing in the source: joints, then curves.
fn left_out<'a>(
    Carried { skeleton: source, plan, .. }: &'a Carried,
    target: &'a Skeleton,
) -> [Vec<&'a str>; 4] {
    let is_used =
        |joint: usize| plan.joints.iter().any(|it| it.rotation.is_some_and(|it| it.sources.contains(&joint)));
    [
        target
            .joints
            .iter()
            .zip(&plan.joints)
            .filter(|it| it.1.rotation.is_none())
            .map(|it| &*it.0.name)
            .collect(),
        source.joints.iter().enumerate().filter(|it| !is_used(it.0)).map(|it| &*it.1.name).collect(),
        target.curves.iter().zip(&plan.curves).filter(|it| it.1.is_none()).map(|it| &*it.0.name).collect(),
        source
            .curves
            .iter()
            .enumerate()
            .filter(|it| !plan.curves.contains(&Some(it.0)))
            .map(|it| &*it.1.name)
            .collect(),
    ]
}

fn heading(carried: &Carried) -> String {
    let (path, clips) = (carried.path.display(), output::counted(carried.takes.len(), "clip"));
    output::printable(&format!(
        "{path}: {clips}, travel scaled by {:.4}, turned by {}°",
        carried.plan.ratio,
        degrees(carried)
    ))
}

fn to_text(carried: &Carried, target: &Skeleton) -> String {
    let mut table = Table::new(&["target", "source", "by"]);
    for (joint, JointPlan { rotation, .. }) in target.joints.iter().zip(&carried.plan.joints) {
        let Some(rule) = rotation else { continue };
        let ([a, b], share) = (rule.sources.map(|it| &carried.skeleton.joints[it].name), 100.0 * rule.blend);
        let sources: String =
            if rule.blend == 0.0 { a.clone() } else { format!("{:.0}% {a}, {share:.0}% {b}", 100.0 - share) };
        table.row(&[&joint.name, &sources, &how(rule.found)]);
    }
    for (curve, from) in target.curves.iter().zip(&carried.plan.curves) {
        from.iter()
            .for_each(|&from| table.row(&[&curve.name, &carried.skeleton.curves[from].name, &"curve"]));
    }
    let labels = [
        "joints of the target left at rest",
        "joints of the source not used",
        "curves of the target left at rest",
        "curves of the source not used",
    ];
    let lists = labels.iter().zip(left_out(carried, target)).filter(|(_, names)| !names.is_empty());
    lists.fold(table.to_string(), |text, (label, names)| {
        format!("{text}\n{label}: {}", output::printable(&names.join(", ")))
    })
}

fn to_json(carried: &Carried, target: &Skeleton) -> Value {
    let (plan, source) = (&carried.plan, &carried.skeleton);
    let joints = target.joints.iter().zip(&plan.joints).filter_map(|(joint, it)| {
        let rule = it.rotation?;
        let sources = rule.sources[..if rule.blend == 0.0 { 1 } else { 2 }].iter().map(|&it| &*source.joints[it].name);
        Some(json!({ "target": joint.name, "sources": Value::from_iter(sources), "blend": rule.blend, "by": how(rule.found) }))
    });
    let curves = target.curves.iter().zip(&plan.curves);
    let curves = curves.filter_map(|(curve, from)| {
        Some(json!({ "target": curve.name, "source": source.curves[(*from)?].name }))
    });
    let [target_joints, source_joints, target_curves, source_curves] = left_out(carried, target);
    json!({
        "file": carried.path.to_string_lossy(),
        "clips": carried.takes,
        "ratio": plan.ratio,
        "turn_degrees": degrees(carried),
        "joints": Value::from_iter(joints),
        "curves": Value::from_iter(curves),
        "left_out": {
            "target_joints": target_joints,
            "source_joints": source_joints,
            "target_curves": target_curves,
            "source_curves": source_curves,
        },
    })
}
