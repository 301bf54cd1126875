//! `sinew render`.

use std::path::PathBuf;

use glam::Affine3A;
use sinew_runtime::{Clip, Skeleton};

use super::sample::Sample;
use super::{open, output};
use crate::render::{self, Canvas, Caption, Figure, Frame, View};
use crate::{Error, Result};

/// Draw a clip's skeleton as a PNG contact sheet
#[derive(clap::Args)]
#[command(after_help = "\
Without a clip it draws the first. Left is blue and right is orange.

Example:
  sinew render hero.sinew --clip walk --view side -o walk.png")]
pub(super) struct Args {
    /// The pack
    pack: PathBuf,
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png", value_parser = png_path)]
    output: PathBuf,
    #[command(flatten)]
    clip: open::ClipChoice,
    /// Draw the rest pose instead of a clip
    #[arg(long, conflicts_with_all = ["clip", "clip_index", "frames"])]
    rest: bool,
    /// How many poses to draw, evenly spaced, up to 400
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = clap::value_parser!(u32).range(1..=400))]
    frames: u32,
    /// three-quarter, front, back, side, left, right, top, or YAW,PITCH in degrees
    #[arg(long, default_value = "three-quarter", allow_hyphen_values = true)]
    view: View,
}

/// Refuses another format's extension, which also keeps a slip from replacing a pack or a source.
pub(super) fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_png: bool = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png"));
    if is_png { Ok(path) } else { Err("the picture is a PNG, so its name must end in .png") }
}

pub(super) fn run(args: Args) -> Result<()> {
    let mapped = open::pack(&args.pack)?;
    let pack = mapped.pack();
    let chosen = args.clip.find(pack).map_err(|error| error.in_file(&args.pack))?;
    let clip: Option<Clip> = chosen.or(pack.clip(0)).filter(|_| !args.rest);
    let sheet: Canvas = draw(pack.skeleton(), clip, &args).map_err(|error| error.in_file(&args.pack))?;
    crate::save(&args.output, &sheet.to_png()?, &[&args.pack])?;
    let (width, height) = sheet.size();
    let title: &str = clip.map_or("the rest pose", |clip| clip.name());
    output::print(output::printable(&format!("{}: {title}, {width} x {height}", args.output.display())))
}

fn draw(skeleton: &Skeleton, clip: Option<Clip>, args: &Args) -> Result<Canvas> {
    let times: Vec<f64> = clip.map_or(vec![0.0], |clip| times(clip, args.frames));
    let decimals: usize = if times.get(1).is_some_and(|&step| step < 0.02) { 3 } else { 2 };
    let frames = times.iter().map(|&time| {
        let label: String = clip.map_or(String::new(), |_| format!("{time:.decimals$} s"));
        Ok(Frame { label, pose: pose(skeleton, clip, time)? })
    });
    let frames: Vec<Frame> = frames.collect::<Result<_>>()?;
    let length: String = clip.map_or(String::new(), |clip| format!("{:.2} s   ", clip.duration()));
    let detail: String = length + &output::counted(skeleton.joint_count(), "joint");
    let caption = Caption { title: clip.map_or("rest pose", |clip| clip.name()), detail: &detail };
    render::contact_sheet(&figure(skeleton)?, &frames, args.view, caption)
}

/// From the start to the end, which is left out of a cycle since it repeats the start.
fn times(clip: Clip, frames: u32) -> Vec<f64> {
    let frames: u32 = if clip.duration() > 0.0 { frames } else { 1 };
    let steps: u32 = if clip.is_looping() { frames } else { (frames - 1).max(1) };
    (0..frames).map(|frame| clip.duration() * f64::from(frame) / f64::from(steps)).collect()
}

fn pose(skeleton: &Skeleton, clip: Option<Clip>, time: f64) -> Result<Vec<Affine3A>> {
    Ok(Sample::new(skeleton, clip, time).map_err(Error::new)?.model.into_iter().map(Affine3A::from).collect())
}

pub(super) fn figure(skeleton: &Skeleton) -> Result<Figure> {
    let joints = skeleton.joints().zip(pose(skeleton, None, 0.0)?);
    Ok(Figure::new(joints.map(|(joint, rest)| (joint.name, joint.parent, rest))))
}
