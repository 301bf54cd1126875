//! `sinew poses`.

use serde_json::json;

use super::destination::Destination;
use super::input::InputArgs;
use super::{output, values};
use crate::Result;
use crate::rigging::{PoseOptions, random_poses};
use crate::source::{Character, Clip};

/// Write random poses within the joint limits, to be simulated as examples for `sinew learn`
#[derive(clap::Args)]
#[command(after_help = "\
The result has the character's meshes and one clip, \"poses\", which starts at rest. A joint that has no
limit in the rig file stays within what it does in the clips.

Examples:
  sinew poses hero.toml -o poses.glb
  sinew poses hero.glb --count 300 --steps 8 --angle 45 -o poses.glb")]
pub(super) struct Args {
    /// How many poses
    #[arg(long, value_name = "N", default_value_t = PoseOptions::default().count as u32, value_parser = clap::value_parser!(u32).range(2..))]
    count: u32,
    /// The frames from one pose to the next; more than 1 eases between them, for a dynamic simulation
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
    /// Frames a second
    #[arg(long, value_name = "FPS", default_value_t = PoseOptions::default().rate, value_parser = values::positive)]
    rate: f64,
    /// How far a joint that has no limit may turn [default: as in the clips, or 30 if there are none]
    #[arg(long, value_name = "DEGREES", value_parser = values::finite)]
    angle: Option<f64>,
    /// The same seed gives the same poses
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    out: Destination,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    args.out.run(&args.input.paths, || {
        let rig = args.input.load_for(&args.out.output)?;
        output::warn(&rig.warnings);
        let Args { count, steps, rate, angle, seed, .. } = args;
        let (count, steps, angle) = (count as usize, steps as usize, angle.map(f64::to_radians));
        let options = PoseOptions { count, steps, rate, angle, seed };
        let clip: Clip = random_poses(&rig.character, &options).map_err(|it| it.in_file(&args.input.paths[0]))?;
        let moved: usize = clip.joints.iter().filter(|it| it.rotation.is_some() || it.translation.is_some()).count();
        let (limited, frames) = (rig.character.ik.limits.len(), (count - 1) * steps + 1);
        // Only what shapes the meshes: a graph, and all that rests on it, would miss its clips.
        let Character { skeleton, meshes, drivers, .. } = rig.character;
        let posed = Character { clips: vec![clip], meshes, drivers, ..Character::new(skeleton) };
        let baked = args.out.write(&posed, rig.options, &rig.files_read)?;
        let error: f64 = baked.clips[0].max_error;
        let text = format!(
            "wrote {}: {count} poses in {frames} frames, of {}, {limited} by their limits; max error {error:.2e}",
            args.out.output.display(),
            output::counted(moved, "joint"),
        );
        let json = json!({"poses": count, "frames": frames, "joints": moved, "limited_joints": limited, "max_error": error});
        args.out.report(&json, &output::printable(&text))
    })
}
