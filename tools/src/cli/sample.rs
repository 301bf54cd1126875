//! `sinew sample`.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use sinew_runtime::{Clip, Kernels, Matrix3x4, Mesh, Pack, Skeleton};

use super::output::{self, Table, json_f32};
use super::{open, values};
use crate::evaluate::{deform, driven_pose};
use crate::{Error, Result};

/// Print the model pose of a clip at given times, as the runtime computes it
#[derive(clap::Args)]
#[command(after_help = "\
Without a clip it gives the rest pose. An additive clip is added to the rest pose.

Example:
  sinew sample hero.sinew --clip walk --time 0,0.25,0.5 --json")]
pub(super) struct Args {
    /// The pack
    pack: PathBuf,
    #[command(flatten)]
    clip: open::ClipChoice,
    /// Times in seconds, clamped to the clip
    #[arg(long, value_name = "T,T,...", value_delimiter = ',', default_value = "0")]
    #[arg(value_parser = values::finite, allow_hyphen_values = true)]
    time: Vec<f64>,
    /// Also print the deformed position of every vertex
    #[arg(long)]
    vertices: bool,
    /// Print JSON, with whole matrices
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mapped = open::pack(&args.pack)?;
    let (pack, skeleton) = (mapped.pack(), mapped.pack().skeleton());
    let clip = args.clip.find(pack).map_err(|error| error.in_file(&args.pack))?;
    let samples = args.time.iter().map(|&time| {
        let sample = Sample::new(pack, clip, time)?;
        let meshes = pack.meshes().filter(|_| args.vertices).map(|mesh| Ok((mesh, sample.positions(mesh)?)));
        let meshes: Vec<Deformed> = meshes.collect::<Result<_>>()?;
        Ok((sample, meshes))
    });
    let samples: Vec<(Sample, Vec<Deformed>)> =
        samples.collect::<Result<_>>().map_err(|it| it.in_file(&args.pack))?;
    if args.json {
        let entries = samples.iter().map(|(sample, meshes)| {
            let mut entry: Value = sample.to_json(skeleton);
            if args.vertices {
                entry["vertices"] = vertices_to_json(meshes);
            }
            entry
        });
        return output::print_json(&entries.collect());
    }
    let texts = samples.iter().map(|(sample, meshes)| sample.to_text(skeleton) + &vertices_to_text(meshes));
    output::print(texts.collect::<Vec<String>>().join("\n\n"))
}

/// A mesh, and the positions of each of its primitives.
type Deformed<'p> = (Mesh<'p>, Vec<Vec<[f32; 3]>>);

fn vertices_to_json(meshes: &[Deformed]) -> Value {
    let primitive =
        |positions: &Vec<[f32; 3]>| Value::from_iter(positions.iter().map(|it| json!(it.map(json_f32))));
    meshes
        .iter()
        .map(|(mesh, primitives)| (mesh.name(), Value::from_iter(primitives.iter().map(primitive))))
        .collect()
}

fn vertices_to_text(meshes: &[Deformed]) -> String {
    let mut table = Table::new(&["mesh", ">primitive", ">vertex", ">x", ">y", ">z"]);
    for (mesh, primitives) in meshes {
        for (primitive, positions) in primitives.iter().enumerate() {
            for (vertex, position) in positions.iter().enumerate() {
                let [x, y, z] = position.map(|value| format!("{value:.5}"));
                table.row(&[&mesh.name(), &primitive, &vertex, &x, &y, &z]);
            }
        }
    }
    if meshes.is_empty() { String::new() } else { format!("\n{table}") }
}

/// What a clip, or the rest pose, gives at one time.
pub(super) struct Sample {
    time: f64,
    pub model: Vec<Matrix3x4>,
    pub curves: Vec<f32>,
}

impl Sample {
    fn new(pack: &Pack, clip: Option<Clip>, time: f64) -> Result<Self> {
        let (skeleton, pose) = (pack.skeleton(), driven_pose(pack, clip, time, &[])?);
        let mut model = vec![Matrix3x4::IDENTITY; skeleton.joint_count()];
        Kernels::new(skeleton).local_to_model(&pose, &mut model)?;
        Ok(Self { time, model, curves: pose.curves(skeleton)?.to_vec() })
    }

    fn positions(&self, mesh: Mesh) -> Result<Vec<Vec<[f32; 3]>>> {
        mesh.verify().map_err(Error::new)?;
        let points = deform(mesh, &self.model, &self.curves)?;
        Ok(mesh
            .primitives()
            .map(|it| points[it.vertices].iter().map(|point| point[0].into()).collect())
            .collect())
    }

    fn to_json(&self, skeleton: &Skeleton) -> Value {
        let joints = skeleton.joints().zip(&self.model).map(|(joint, matrix)| {
            (joint.name.to_owned(), matrix.0.as_flattened().iter().copied().map(json_f32).collect())
        });
        let (mut curves, mut targets) = (Map::new(), Vec::new());
        for (curve, &value) in skeleton.curves().zip(&self.curves) {
            curves.insert(curve.name.into(), json_f32(value));
            targets.extend(curve.morph.map(|target| (target, value)));
        }
        targets.sort_by_key(|&(target, _)| target);
        let morphs = targets
            .chunk_by(|a, b| a.0.0 == b.0.0)
            .map(|mesh| (mesh[0].0.0.to_owned(), mesh.iter().map(|&(_, weight)| json_f32(weight)).collect()));
        let (joints, morphs) = (Map::from_iter(joints), Map::from_iter(morphs));
        json!({ "time": self.time, "joints": joints, "morphs": morphs, "curves": curves })
    }

    fn to_text(&self, skeleton: &Skeleton) -> String {
        let mut joints = Table::new(&["joint", ">x", ">y", ">z"]);
        for (joint, matrix) in skeleton.joints().zip(&self.model) {
            let [x, y, z] = matrix.translation().to_array().map(|value| format!("{value:.5}"));
            joints.row(&[&joint.name, &x, &y, &z]);
        }
        let mut curves = Table::new(&["curve", ">value"]);
        for (curve, value) in skeleton.curves().zip(&self.curves) {
            curves.row(&[&curve.name, &format!("{value:.5}")]);
        }
        let curves = if self.curves.is_empty() { String::new() } else { format!("\n{curves}") };
        format!("at {} s\n{joints}{curves}", self.time)
    }
}
