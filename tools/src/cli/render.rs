//! `sinew render`.

use std::path::{Path, PathBuf};

use sinew_runtime::{Clip, Dynamics, Mesh, Pack};

use super::overwrite::Overwrite;
use super::{open, output, values};
use crate::render::{self, Canvas, Caption, Figure, Frame, Rehearsal, View};
use crate::source::file::ends_in;
use crate::{Error, Result};

/// Draw a clip as a PNG contact sheet, or as an animated GIF
#[derive(clap::Args)]
#[command(after_help = "\
Without a clip it draws the first. A pack without meshes is drawn as bones: left is blue and right is orange.
Spring bones and cloth feel the clip's root motion. For a clip that runs on the spot, give them a --wind.

Examples:
  sinew render hero.sinew --clip walk --view side -o walk.png
  sinew render hero.sinew --clip walk -o walk.gif
  sinew render hero.sinew --rest --meshes Head --set Head.Smile=1 -o smile.png
  sinew render hero.sinew --clip run --wind 0,0,-4 --colliders -o cape.gif")]
pub(super) struct Args {
    /// The pack
    pack: PathBuf,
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
    /// Draw the animation alone, with no spring bones or cloth
    #[arg(long, conflicts_with = "wind")]
    no_dynamics: bool,
    /// Also draw the spheres and capsules that they collide with
    #[arg(long)]
    colliders: bool,
    /// three-quarter, front, back, side, left, right, top, or YAW,PITCH in degrees
    #[arg(long, default_value = "three-quarter", allow_hyphen_values = true)]
    view: View,
    #[command(flatten)]
    overwrite: Overwrite,
}

/// Refuses another format's extension, which also keeps a slip from replacing a pack or a source.
pub(super) fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_png: bool = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png"));
    if is_png { Ok(path) } else { Err("the picture is a PNG, so its name must end in .png") }
}

fn is_gif(path: &Path) -> bool {
    ends_in(path, "gif")
}

pub(super) fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let refused = |_| "the picture is a PNG or a GIF, so its name must end in .png or .gif";
    if is_gif(Path::new(text)) { Ok(text.into()) } else { png_path(text).map_err(refused) }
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
    let mapped = open::pack(&args.pack)?;
    let pack = mapped.pack();
    let chosen = args.clip.find(pack).map_err(|error| error.in_file(&args.pack))?;
    let clip: Option<Clip> = chosen.or(pack.clip(0)).filter(|_| !args.rest);
    let (bytes, (width, height)) = args.draw(pack, clip).map_err(|error| error.in_file(&args.pack))?;
    args.overwrite.save(&args.output, &bytes, &[&args.pack])?;
    let title: &str = clip.map_or("the rest pose", |clip| clip.name());
    output::print(output::printable(&format!("{}: {title}, {width} x {height}", args.output.display())))
}

impl Args {
    /// The file's bytes, and the picture's size.
    fn draw(&self, pack: &Pack, clip: Option<Clip>) -> Result<(Vec<u8>, (u32, u32))> {
        let (figure, frames) = (figure(pack, self.meshes(pack)?)?, self.frames(pack, clip)?);
        let figure: Figure = if self.colliders { figure.with_colliders(pack) } else { figure };
        let length: String = clip.map_or(String::new(), |clip| format!("{:.2} s   ", clip.duration()));
        let detail: String = length + &output::counted(pack.skeleton().joint_count(), "joint");
        let caption = Caption { title: clip.map_or("rest pose", |clip| clip.name()), detail: &detail };
        encode(&self.output, &figure, &frames, self.view, caption, clip.map_or(0.0, |clip| clip.duration()))
    }

    fn meshes<'p>(&self, pack: &'p Pack) -> Result<Vec<Mesh<'p>>> {
        let names = || pack.meshes().map(|mesh| mesh.name());
        if let Some(name) = self.meshes.iter().find(|name| pack.find_mesh(name).is_none()) {
            return Err(Error::new(format!("there is no mesh named {name:?}")).with_suggestion(name, names()));
        }
        let is_chosen =
            |mesh: &Mesh| self.meshes.is_empty() || self.meshes.iter().any(|name| name == mesh.name());
        Ok(pack.meshes().filter(|mesh| !self.skeleton && is_chosen(mesh)).collect())
    }

    fn frames(&self, pack: &Pack, clip: Option<Clip>) -> Result<Vec<Frame>> {
        let find = |(name, value): &(String, f32)| {
            let missing = || Error::new(format!("there is no curve named {name:?}"));
            let suggest =
                || missing().with_suggestion(name, pack.skeleton().curves().map(|curve| curve.name));
            Ok((pack.skeleton().find_curve(name).ok_or_else(suggest)?, *value))
        };
        let held: Vec<(usize, f32)> = self.set.iter().map(find).collect::<Result<_>>()?;
        let usual = |clip: Clip| {
            if is_gif(&self.output) { ((25.0 * clip.duration()).round() as u32).clamp(2, 400) } else { 12 }
        };
        let times: Vec<f64> = clip.map_or(vec![0.0], |clip| times(clip, self.frames.unwrap_or(usual(clip))));
        let decimals: usize = if times.get(1).is_some_and(|&step| step < 0.02) { 3 } else { 2 };
        let mut dynamics = Dynamics::default();
        (dynamics.weight, dynamics.wind) = (if self.no_dynamics { 0.0 } else { 1.0 }, self.wind);
        let mut frames: Vec<Frame> = Rehearsal { pack, clip, held: &held, dynamics }.frames(&times)?;
        for (frame, time) in frames.iter_mut().zip(&times).filter(|_| clip.is_some()) {
            frame.label = format!("{time:.decimals$} s");
        }
        Ok(frames)
    }
}

/// The bytes of a GIF that lasts `seconds` or of a contact sheet, as `path` ends, and the picture's size.
pub(super) fn encode(
    path: &Path,
    figure: &Figure,
    frames: &[Frame],
    view: View,
    caption: Caption,
    seconds: f64,
) -> Result<(Vec<u8>, (u32, u32))> {
    if is_gif(path) {
        let pictures: Vec<Canvas> = render::animation(figure, frames, view)?;
        return Ok((render::to_gif(&pictures, seconds)?, pictures[0].size()));
    }
    let sheet: Canvas = render::contact_sheet(figure, frames, view, caption)?;
    Ok((sheet.to_png()?, sheet.size()))
}

/// From the start to the end, which is left out of a cycle since it repeats the start.
fn times(clip: Clip, frames: u32) -> Vec<f64> {
    let frames: u32 = if clip.duration() > 0.0 { frames } else { 1 };
    let steps: u32 = if clip.is_looping() { frames } else { (frames - 1).max(1) };
    (0..frames).map(|frame| clip.duration() * f64::from(frame) / f64::from(steps)).collect()
}

pub(super) fn figure<'p>(pack: &'p Pack, meshes: Vec<Mesh<'p>>) -> Result<Figure<'p>> {
    let mut dynamics = Dynamics::default();
    dynamics.weight = 0.0;
    let rest: Frame = Rehearsal { pack, clip: None, held: &[], dynamics }.frames(&[0.0])?.remove(0);
    let joints = pack.skeleton().joints().zip(&rest.pose);
    let figure = Figure::new(joints.map(|(joint, &rest)| (joint.name, joint.parent, rest)));
    Ok(figure.with_meshes(meshes, &rest)?.with_dynamics(pack).with_sockets(pack))
}
