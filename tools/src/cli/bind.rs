//! `sinew bind`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::destination::Destination;
use super::input::InputArgs;
use super::progress::Bar;
use super::{output, values};
use crate::import::{self, ImportOptions, Imported};
use crate::rig::{self, Rig};
use crate::rigging::{BindOptions, BindReport, bind};
use crate::source::{Character, SkinJoint, names};
use crate::{Error, Result};

/// Work out skin weights for meshes and the skeleton that lies within them
#[derive(clap::Args)]
#[command(after_help = "\
It binds the meshes that have no weights. If all have some, it replaces them, and says how far the new
weights are from the old. Names may be patterns.

Examples:
  sinew bind hero.glb -o bound.glb
  sinew bind body.obj coat.obj --skeleton walk.fbx -o hero.sinew
  sinew bind hero.glb --meshes Coat --exclude '*Eye*,*twist*' -o bound.glb")]
pub(super) struct Args {
    /// Take the skeleton and clips from this source or rig file, and only the meshes from INPUT; may be repeated
    #[arg(long, value_name = "FILE")]
    skeleton: Vec<PathBuf>,
    /// Bind only these meshes
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    meshes: Vec<String>,
    /// Bind only to these joints [default: all but controls, end markers and a root that lies outside]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    joints: Vec<String>,
    /// Don't bind to these joints
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    exclude: Vec<String>,
    /// The most joints that may move a vertex, up to 8
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=8))]
    influences: u8,
    /// Multiplies the width over which one bone hands over to the next: 0.3 for a robot, 2 for a worm
    #[arg(long, value_name = "S", default_value_t = 1.0, value_parser = values::positive)]
    smoothness: f64,
    #[command(flatten)]
    out: Destination,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    args.out.run(&[&args.input.paths[..], &args.skeleton].concat(), || {
        let (mut rig, added) = args.load()?;
        output::warn(&rig.warnings);
        let named = |error: Error| error.in_file(&args.input.paths[0]);
        let options: BindOptions = args.options(&rig.character, added).map_err(named)?;
        let bar = Bar::new(args.out.quiet);
        let report: BindReport =
            bind(&mut rig.character, &options, &|stage, done| bar.show(stage, done)).map_err(named)?;
        drop(bar);
        output::warn(&Vec::from_iter(report.warnings.iter().cloned().map(named)));
        rig.options.influences = rig.options.influences.max(options.influences.next_multiple_of(4));
        args.out.write(&rig.character, rig.options, &rig.files_read)?;
        args.out.report(&to_json(&report, &rig.character), &args.summary(&report, &rig.character))
    })
}

impl Args {
    /// Also gives the meshes that came from files of their own.
    fn load(&self) -> Result<(Rig, Option<Vec<usize>>)> {
        let apart = "name the skeleton's file with --skeleton";
        if self.skeleton.is_empty() {
            let rig: Rig = self.input.load_for(&self.out.output)?;
            if rig.character.skeleton.joints.len() < 2 {
                return Err(Error::new("it has no skeleton to bind to")
                    .in_file(&self.input.paths[0])
                    .with_help(apart));
            }
            return Ok((rig, None));
        }
        // --scale is for the meshes, whose unit is the one that is often unknown.
        let of_skeleton = rig::RigOptions { scale: None, ..self.input.options() };
        let mut rig: Rig = rig::from_inputs(&self.skeleton, &of_skeleton)?;
        let options =
            ImportOptions { ..self.input.options_for(&self.out.output).over(ImportOptions::default()) };
        rig.character.meshes.clear();
        for cloth in rig.character.dynamics.simulations.extract_if(.., |it| it.mesh.is_some()) {
            let cause = format!("the cloth {:?} is left out, with the mesh that it moves", cloth.name);
            rig.warnings.push(Error::new(cause).in_file(&self.skeleton[0]));
        }
        for path in &self.input.paths {
            let Imported { character, warnings, files_read } = import::load(path, &options)?;
            if character.meshes.is_empty() {
                return Err(Error::new("it has no mesh").in_file(path));
            }
            adopt_meshes(&mut rig.character, character).map_err(|error| error.in_file(path))?;
            rig.warnings.extend(warnings);
            rig.files_read.extend(files_read);
        }
        let added: Vec<usize> = (0..rig.character.meshes.len()).collect();
        Ok((rig, Some(added)))
    }

    fn options(&self, character: &Character, added: Option<Vec<usize>>) -> Result<BindOptions> {
        let meshes: Vec<&str> = character.meshes.iter().map(|mesh| &*mesh.name).collect();
        let joints: Vec<&str> = character.skeleton.joints.iter().map(|joint| &*joint.name).collect();
        Ok(BindOptions {
            meshes: select("mesh", &self.meshes, &meshes)?.or(added),
            joints: select("joint", &self.joints, &joints)?,
            exclude: select("joint", &self.exclude, &joints)?.unwrap_or_default(),
            influences: self.influences.into(),
            smoothness: self.smoothness,
        })
    }

    fn summary(&self, report: &BindReport, character: &Character) -> String {
        let vertices: usize = report.meshes.iter().map(|&mesh| character.meshes[mesh].positions.len()).sum();
        let names: Vec<&str> = report.meshes.iter().map(|&mesh| &*character.meshes[mesh].name).collect();
        let mut lines: Vec<String> = vec![
            format!(
                "bound {}: {vertices} vertices in {}",
                names.join(", "),
                output::counted(report.pieces, "piece")
            ),
            format!("to {} of {} joints", report.joints.len(), character.skeleton.joints.len()),
            format!("{:.0}% of the surface sees its bone from within", 100.0 * report.visible),
        ];
        lines.extend(
            report.stretch.map(|it| format!("edges stretch by {:.1}% in the clips (RMS)", 100.0 * it)),
        );
        lines.extend(report.difference.map(|[rms, most]| {
            let share: f64 = 100.0 * rms / report.height;
            format!("from the old weights: RMS {rms:.2e} ({share:.2}% of the height), max {most:.2e}")
        }));
        lines.push(format!("wrote {}", self.out.output.display()));
        Vec::from_iter(lines.iter().map(|line| output::printable(line))).join("\n")
    }
}

/// Moves the meshes of `other` to `character`, with their morph targets, standing where they do at rest.
fn adopt_meshes(character: &mut Character, other: Character) -> Result<()> {
    let model = other.skeleton.rest_model();
    for mut mesh in other.meshes {
        if character.meshes.iter().any(|known| known.name == mesh.name) {
            return Err(Error::new(format!("an earlier file has a mesh named {:?} too", mesh.name)));
        }
        let first: usize = mesh.influences.iter().flatten().next().map_or(0, |influence| influence.joint);
        mesh.transform(mesh.skin[first].matrix(&model));
        (mesh.skin, mesh.influences, mesh.cache) = (vec![SkinJoint::rigid(None)], Vec::new(), None);
        for morph in &mut mesh.morphs {
            let curve = &other.skeleton.curves[morph.curve];
            let known = character.skeleton.curves.iter().position(|known| known.name == curve.name);
            morph.curve = known.unwrap_or_else(|| character.add_curve(curve.clone()));
        }
        character.meshes.push(mesh);
    }
    Ok(())
}

/// The `names` that any of `patterns` matches, or `None` if there are no patterns.
fn select(what: &str, patterns: &[String], names: &[&str]) -> Result<Option<Vec<usize>>> {
    let mut found: Vec<usize> = Vec::new();
    for wanted in patterns {
        found.extend(names::select(wanted, what, names)?);
    }
    Ok((!patterns.is_empty()).then_some(found))
}

fn to_json(report: &BindReport, character: &Character) -> Value {
    json!({
        "meshes": Value::from_iter(report.meshes.iter().map(|&mesh| &*character.meshes[mesh].name)),
        "joints": Value::from_iter(report.joints.iter().map(|&joint| &*character.skeleton.joints[joint].name)),
        "pieces": report.pieces,
        "visible": report.visible,
        "height": report.height,
        "stretch": report.stretch,
        "rms_difference": report.difference.map(|it| it[0]),
        "max_difference": report.difference.map(|it| it[1]),
    })
}
