//! `sinew decompose`.

mod report;
mod sources;

use std::path::PathBuf;
use std::time::Instant;

use report::Report;
use sinew_runtime::Pack;
use sources::Sources;

use super::destination::Destination;
use super::input::InputArgs;
use super::progress::Bar;
use super::{output, values};
use crate::bake::BakeOptions;
use crate::rigging::decompose::{Bones, DecomposeOptions, Decomposed, decompose};
use crate::{Error, Result};

/// Find bones and skin weights that reproduce a vertex animation
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("mode").required(true).multiple(true),
    after_help = "\
The animation is that of INPUT's own vertices, with any [flesh] simulated, unless --shapes gives another. INPUT may also be a pack.

Examples:
  sinew decompose cape/ --bones 16 -o cape.sinew
  sinew decompose flag.obj flag.pc2 --bones 8 -o flag.glb
  sinew decompose belly.toml --helpers 4 -o belly.sinew
  sinew decompose hero.glb --shapes muscles/run/ --keep-skeleton -o hero.sinew
  sinew decompose hero.glb --shapes muscles/run/ muscles/jump/ --helpers 6 -o muscles.glb"
)]
pub(super) struct Args {
    /// Make a new skeleton of this many bones
    #[arg(long, value_name = "N", group = "mode", conflicts_with_all = ["keep_skeleton", "helpers"])]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    bones: Option<u16>,
    /// Keep INPUT's skeleton and clips, and solve only the weights
    #[arg(long, group = "mode")]
    keep_skeleton: bool,
    /// Keep INPUT's skeleton and clips, and add this many bones to it
    #[arg(long, value_name = "N", group = "mode", value_parser = clap::value_parser!(u16).range(0..=1024))]
    helpers: Option<u16>,
    /// What INPUT's meshes are to follow: folders of OBJ frames, PC2 or MDD caches, or animated files
    #[arg(long, value_name = "PATH", num_args = 1..)]
    shapes: Vec<PathBuf>,
    /// Multiply the lengths of the shapes and of point caches [default: as --scale]
    #[arg(long, value_name = "S", value_parser = values::positive)]
    shapes_scale: Option<f64>,
    /// Use only these clips; with --shapes, the clip of each in turn [default: all, or those named like the shapes]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    clips: Vec<String>,
    /// Sample clips this many times a second [default: at their own rate, or 30]
    #[arg(long, value_name = "FPS", value_parser = values::positive)]
    rate: Option<f64>,
    /// The most bones that may move a vertex, from 1 to 8 [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8))]
    influences: Option<u8>,
    /// How strongly neighbours' weights are drawn together, at some cost in error [default: 0.5]
    #[arg(long, value_name = "S", value_parser = values::finite)]
    smoothness: Option<f64>,
    /// Whether new bones may change the rest shape [default: fit for OBJ frames, else keep]
    #[arg(long, value_name = "HOW", value_parser = ["keep", "fit"], conflicts_with_all = ["keep_skeleton", "helpers"])]
    rest: Option<String>,
    /// How often the least useful bones are traded for new ones; more is slower and a little better [default: 8]
    #[arg(long, value_name = "N")]
    rounds: Option<u16>,
    /// How far the baked keys may move a point [default: a tenth of the error, or that of a kept skeleton]
    #[arg(long, value_name = "D", value_parser = values::positive)]
    tolerance: Option<f64>,
    #[command(flatten)]
    out: Destination,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    args.out.run(&[&args.input.paths[..], &args.shapes].concat(), || args.decompose())
}

impl Args {
    fn decompose(&self) -> Result<()> {
        let started = Instant::now();
        let named = |error: Error| error.in_file(&self.input.paths[0]);
        let Sources { rig, shapes, rests_on_a_frame } = Sources::load(self).map_err(named)?;
        output::warn(&rig.warnings);
        self.out.overwrite.check(&self.out.output, &rig.files_read)?;
        let options: DecomposeOptions = self.options(rests_on_a_frame);
        let bar = Bar::new(self.out.quiet);
        let found = decompose(&rig.character, &shapes, &options, &|stage, done| bar.show(stage, done));
        drop(bar);
        let found: Decomposed = found.map_err(named)?;
        output::warn(&Vec::from_iter(found.warnings.iter().cloned().map(named)));

        let suited = if self.bones.is_some() { found.bake_options(rig.options) } else { rig.options };
        let tolerance: f64 = self.tolerance.unwrap_or(suited.tolerance);
        let baking = BakeOptions { tolerance, influences: 8, ..suited };
        let baked = self.out.write(&found.character, baking, &rig.files_read)?;
        let deviations = shapes.deviations(&Pack::open(&baked.bytes).map_err(Error::new)?)?;
        let report = Report { found: &found, takes: &shapes.takes, deviations, started };
        self.out.report(&report.to_json(), &report.to_text(&self.out.output))
    }

    fn options(&self, rests_on_a_frame: bool) -> DecomposeOptions {
        let kept = Bones::Kept { helpers: self.helpers.unwrap_or(0).into() };
        let defaults = DecomposeOptions::new(self.bones.map_or(kept, |count| Bones::New(count.into())));
        DecomposeOptions {
            influences: self.influences.map_or(defaults.influences, usize::from),
            smoothness: self.smoothness.unwrap_or(defaults.smoothness),
            fit_rest: self.rest.as_ref().map_or(rests_on_a_frame, |how| how == "fit"),
            rounds: self.rounds.map_or(defaults.rounds, usize::from),
            ..defaults
        }
    }
}
