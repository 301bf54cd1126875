//! `sinew render`.

mod scene;

use std::path::{Path, PathBuf};

use scene::Scene;

use super::input::InputArgs;
use super::overwrite::Overwrite;
use super::picture::picture_path;
use super::subject::{Subject, keep_clips};
use super::{open, output, values};
use crate::Result;
use crate::render::{Terrain, View};
use crate::rig::RigOptions;

/// Draw a clip as a PNG contact sheet, or as an animated GIF
#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.help("A pack, a rig file, or source files. The last two are drawn with their textures")))]
#[command(after_help = "\
Without a clip it draws the first. A pack without meshes is drawn as bones: left is blue and right is orange.
What sinks through the floor is red. Names may be patterns, such as 'walk*'.
Spring bones and cloth feel the clip's root motion. For a clip that runs on the spot, give them a --wind.

Examples:
  sinew render hero.sinew --clip walk --view side -o walk.png
  sinew render hero.sinew --clip walk -o walk.gif
  sinew render hero.sinew --rest --meshes Head --set Head.Smile=1 -o smile.png
  sinew render hero.sinew --clip run --wind 0,0,-4 --colliders -o cape.gif
  sinew render hero.toml --clip walk --beside -o compared.png
  sinew render hero.toml --clip walk --ground stairs -o stairs.gif
  sinew render hero.toml --clip walk --ragdoll --ground stairs -o fall.gif")]
pub(super) struct Args {
    /// The picture to write: a .png or a .gif
    #[arg(short, long, value_name = "OUT.png", value_parser = picture_path)]
    output: PathBuf,
    #[command(flatten)]
    clip: open::ClipChoice,
    /// Draw the rest pose instead of a clip
    #[arg(long, conflicts_with_all = ["clip", "clip_index", "frames"])]
    rest: bool,
    /// How many poses to draw, evenly spaced, up to 400 [default: 12, or 25 a second for a GIF]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=400))]
    frames: Option<u32>,
    /// Draw the bones instead of the meshes
    #[arg(long, conflicts_with = "meshes")]
    skeleton: bool,
    /// Draw only these meshes
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    meshes: Vec<String>,
    /// Hold a morph weight, an expression or any other curve at a value; may be repeated
    #[arg(long, value_name = "CURVE=VALUE", value_parser = curve_value)]
    set: Vec<(String, f32)>,
    /// The air's velocity, for spring bones and cloth
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = vector, allow_hyphen_values = true)]
    wind: [f32; 3],
    /// Draw the animation alone, with no spring bones, cloth or rigid bodies
    #[arg(long, conflicts_with = "wind")]
    no_dynamics: bool,
    /// Also draw the spheres and capsules that they collide with, and the ragdoll's
    #[arg(long)]
    colliders: bool,
    /// Place the feet on flat, slope, stairs or bumps. It needs [feet] in the rig file, or --ragdoll
    #[arg(long, value_name = "SHAPE", value_parser = values::one_of(&Terrain::ALL), conflicts_with_all = ["rest", "set"])]
    ground: Option<Terrain>,
    /// Shove it, and draw its fall as a ragdoll. It needs [ragdoll] in the rig file
    #[arg(long, conflicts_with_all = ["set", "flock", "beside"])]
    ragdoll: bool,
    /// Play the clips of this pack, rig file or source, retargeted live. It needs [live_retarget]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["rest", "set"])]
    source: Option<PathBuf>,
    /// Draw this many characters steering as a flock, up to 200. It needs [flock]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=200))]
    #[arg(conflicts_with_all = ["rest", "set", "clip", "clip_index", "beside"])]
    flock: Option<u32>,
    /// Draw this file's clip of the same name beside it [default: what the clip was retargeted from]
    #[arg(long, value_name = "FILE", num_args = 0..=1, conflicts_with_all = ["rest", "ground"])]
    beside: Option<Option<PathBuf>>,
    /// three-quarter, front, back, side, left, right, top, or YAW,PITCH in degrees
    #[arg(long, default_value = "three-quarter", allow_hyphen_values = true)]
    view: View,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    input: InputArgs,
}

fn curve_value(text: &str) -> Result<(String, f32), &'static str> {
    let parts =
        text.rsplit_once('=').and_then(|(name, value)| Some((name.into(), value.trim().parse().ok()?)));
    parts
        .filter(|part: &(String, f32)| part.1.is_finite())
        .ok_or("expected a curve and a number, as in Head.Sad=1")
}

fn vector(text: &str) -> Result<[f32; 3], &'static str> {
    let parts: Vec<f32> =
        text.split(',').map(|part| Ok(values::finite(part)? as f32)).collect::<Result<_, &str>>()?;
    parts.try_into().map_err(|_| "expected three numbers, as in 0,0,-4")
}

pub(super) fn run(args: Args) -> Result<()> {
    let (paths, options) = (&args.input.paths, args.input.options());
    args.overwrite.check(&args.output, paths)?;
    let subject = Subject::open(paths, RigOptions { looks: true, ..options.clone() }, |rig| {
        keep_clips(rig, args.clip.name())
    })?;
    let source = args.source.as_ref().map(|path| open_other(path, &options, args.clip.name())).transpose()?;
    let (pack, source_pack) = (subject.pack()?, source.as_ref().map(Subject::pack).transpose()?);
    let scene = Scene { args: &args, subject: &subject, pack: &pack, source: source_pack.as_ref() };
    let (bytes, summary, mut files_read) =
        scene.draw().map_err(|error| if error.file.is_some() { error } else { error.in_file(&paths[0]) })?;
    files_read.extend([&subject].into_iter().chain(&source).flat_map(|it| it.files_read().to_vec()));
    args.overwrite.save(&args.output, &bytes, &files_read)?;
    output::print(output::printable(&format!("{}: {summary}", args.output.display())))
}

/// A second input. Its unit is its own affair, so what is said of its size is left out.
fn open_other(path: &Path, options: &RigOptions, clip: Option<&str>) -> Result<Subject> {
    let options =
        RigOptions { looks: true, scale: None, source_dir: options.source_dir_for(path), ..options.clone() };
    Subject::open(&[path.into()], options, |rig| {
        rig.warnings.clear();
        keep_clips(rig, clip);
    })
}
