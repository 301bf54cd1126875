//! `sinew simulate`.

mod measure;
mod report;

use std::path::PathBuf;

use report::Report;
use sinew_runtime::Pack;

use super::overwrite::Overwrite;
use super::picture::{dressed, encode, is_gif, picture_path};
use super::subject::Subject;
use super::{output, values};
use crate::render::{Caption, Figure, Fluids, Frame, Ground, View, frame_of};
use crate::rig::{self, RigOptions, Value};
use crate::scene::{self, LONGEST, Moment, Scene};
use crate::{Error, Result};

/// Run the rigid bodies, the soft bodies, the fluids or the ragdolls of a scene
#[derive(clap::Args)]
#[command(after_help = "\
A scene is a rig file, which needs no sources if it has bodies or fluids:
  [bodies.crate]
  shape = \"box\"
  size = [0.4, 0.4, 0.4]
  position = [0, 2, 0]
  rotation = [30, 0, 20]

  [scene]
  ground = \"stairs\"

Example:
  sinew simulate crate.toml --seconds 4 --render crate.gif")]
pub(super) struct Args {
    /// A rig file
    #[arg(value_name = "SCENE.toml")]
    scene: PathBuf,
    /// How long to run it, up to 600 [default: the scene's, or 3]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<f64>,
    /// How many threads work on a frame. The results are the same on any number
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1024))]
    threads: u32,
    /// Print every frame as JSON, in place of where the bodies end
    #[arg(long)]
    json: bool,
    /// Also draw the run as a contact sheet, or as an animated .gif
    #[arg(long, value_name = "OUT.png", value_parser = picture_path)]
    render: Option<PathBuf>,
    /// How many frames to draw, evenly spaced, up to 400 [default: 12, or 25 a second for a GIF]
    #[arg(long, value_name = "N", requires = "render", value_parser = clap::value_parser!(u32).range(2..=400))]
    frames: Option<u32>,
    /// three-quarter, front, back, side, left, right, top, or YAW,PITCH in degrees
    #[arg(long, default_value = "three-quarter", requires = "render", allow_hyphen_values = true)]
    view: View,
    /// Where the scene's sources lie, if not beside it
    #[arg(long, value_name = "FOLDER")]
    source_dir: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    Some(values::finite(text)?)
        .filter(|&it| it > 0.0 && it <= LONGEST)
        .ok_or("expected a number above 0 and up to 600")
}

pub(super) fn run(args: Args) -> Result<()> {
    args.render.iter().try_for_each(|path| args.overwrite.check(path, std::slice::from_ref(&args.scene)))?;
    let options = RigOptions {
        looks: args.render.is_some(),
        source_dir: args.source_dir.clone(),
        ..RigOptions::default()
    };
    let (rig, table) = rig::load_scene(&args.scene, &options)?;
    let subject = Subject::bake(rig, &args.scene)?;
    let pack: &Pack = &subject.pack()?;
    if pack.bodies().len() + pack.fluid_names().len() == 0
        && pack.simulations().all(|it| !it.kind().has_cells())
    {
        return Err(Error::new("it has nothing to simulate")
            .in_file(&args.scene)
            .with_help("add [bodies.NAME], [soft_bodies.NAME], [flesh.NAME], [fluids.NAME] or [ragdoll]"));
    }
    let mut scene = Scene::read(table.as_ref(), pack)?;
    scene.seconds = args.seconds.unwrap_or(scene.seconds);
    let figure: Figure =
        dressed(&subject, pack, pack.meshes().collect())?.on(scene.ground.unwrap_or_default());
    let figure: Figure = if scene.ground.is_some() { figure.grounded() } else { figure };

    let usual =
        |path: &PathBuf| if is_gif(path) { (25.0 * scene.seconds).clamp(2.0, 400.0) as u32 } else { 12 };
    let wanted: usize = args
        .render
        .as_ref()
        .map_or(0, |path| args.frames.unwrap_or(usual(path)) as usize)
        .min(scene.frames() + 1);
    let (mut report, mut frames) = (Report::new(pack, args.json), Vec::new());
    let spent = scene::run(&scene, pack, &figure.ground(), args.threads, |moment: &mut Moment| {
        if frames.len() < wanted && moment.frame * (wanted - 1) >= frames.len() * scene.frames() {
            let frame: Frame = frame_of(moment.world, moment.characters, moment.output)?;
            frames.push(Frame {
                label: format!("{:.2} s", moment.time),
                solids: crate::render::obstacle_solids(&scene.obstacles),
                fluids: Fluids::of(moment.world, moment.characters)?,
                ..frame
            });
        }
        report.add(moment, moment.frame == scene.frames())
    })
    .map_err(|error| error.in_file(&args.scene))?;

    if let Some(path) = &args.render {
        let title = args.scene.file_stem().unwrap_or_default().to_string_lossy();
        let caption = Caption { title: &title, detail: &format!("{:.2} s", scene.seconds) };
        let (bytes, _) = encode(path, &figure, &frames, args.view, caption, scene.seconds)?;
        args.overwrite.save(path, &bytes, subject.files_read())?;
    }
    output::print(report.finish(spent.as_secs_f64() * 1e9 / scene.frames() as f64))
}

/// For the fuzzer: runs the first frames of a `[scene]` that has the keys in `text`, and returns the JSON.
///
/// # Errors
/// The first mistake in it.
pub fn try_scene(pack: &Pack, text: &str, most_frames: usize) -> Result<String> {
    let mut scene = Scene::read(Some(&Value::parse(text, None)?), pack)?;
    scene.seconds = scene.seconds.min(most_frames as f64 / scene.rate);
    let ground = Ground::new(scene.ground.unwrap_or_default(), 1.0, glam::Vec3::ZERO);
    let mut report = Report::new(pack, true);
    scene::run(&scene, pack, &ground, 1, |moment| report.add(moment, moment.frame == scene.frames()))?;
    Ok(report.finish(0.0))
}
