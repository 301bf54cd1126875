//! `sinew sample`.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use sinew_runtime::{Clip, Kernels, LocalPose, Matrix3x4, Skeleton};

use super::output::{self, Table, json_f32};
use super::{open, values};
use crate::export::whole_pose;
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
    /// Print JSON, with whole matrices
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mapped = open::pack(&args.pack)?;
    let skeleton: &Skeleton = mapped.pack().skeleton();
    let clip = args.clip.find(mapped.pack()).map_err(|error| error.in_file(&args.pack))?;
    let samples = args.time.iter().map(|&time| Sample::new(skeleton, clip, time));
    let samples: Vec<Sample> =
        samples.collect::<Result<_, _>>().map_err(|cause| Error::new(cause).in_file(&args.pack))?;
    if args.json {
        return output::print_json(&samples.iter().map(|sample| sample.to_json(skeleton)).collect());
    }
    let texts: Vec<String> = samples.iter().map(|sample| sample.to_text(skeleton)).collect();
    output::print(texts.join("\n\n"))
}

/// What a clip, or the rest pose, gives at one time.
pub(super) struct Sample {
    time: f64,
    pub model: Vec<Matrix3x4>,
    curves: Vec<f32>,
}

impl Sample {
    pub(super) fn new(
        skeleton: &Skeleton,
        clip: Option<Clip>,
        time: f64,
    ) -> Result<Self, sinew_runtime::Error> {
        let kernels = Kernels::new(skeleton);
        let pose =
            clip.map_or_else(|| Ok(LocalPose::new(skeleton)), |clip| whole_pose(skeleton, clip, time))?;
        let mut model = vec![Matrix3x4::IDENTITY; skeleton.joint_count()];
        kernels.local_to_model(&pose, &mut model)?;
        let curves = (0..skeleton.curves().len()).map(|curve| pose.curve(skeleton, curve));
        Ok(Self { time, model, curves: curves.collect::<Result<_, _>>()? })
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
