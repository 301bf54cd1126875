//! `sinew play`.

mod matching;
mod ragdoll;
mod report;
mod timeline;

use std::path::PathBuf;

use sinew_runtime::{Graph, Pack};
use timeline::Moment;

use super::overwrite::Overwrite;
use super::picture::{dressed, encode, picture_path};
use super::subject::Subject;
use super::{open, output};
use crate::render::{Caption, Frame, Simulated, View};
use crate::rig::{RigOptions, Script};
use crate::{Error, Result};

/// Run a pack's graph through a timeline of parameter changes
#[derive(clap::Args)]
#[command(after_help = "\
A script is TOML:
  duration = 4
  steps = [
    { time = 0.5, set = { speed = 3 }, over = 1 },
    { time = 2, set = { jump = true } },
    { time = 3, play = { slot = \"action\", clip = \"wave\" } },
    { time = 3.5, ragdoll = \"limp\" },
  ]

Example:
  sinew play hero.sinew --script run-and-jump.toml --render run-and-jump.png")]
pub(super) struct Args {
    /// A pack, or a rig file, which is drawn with its textures
    pack: PathBuf,
    /// The timeline
    #[arg(long, value_name = "FILE")]
    script: PathBuf,
    /// Add a pack of clips, for the script to play in slots. It may be given several times
    #[arg(long, value_name = "PACK")]
    add: Vec<PathBuf>,
    /// Print every frame as JSON, in place of what changes
    #[arg(long)]
    json: bool,
    /// Add these joints' world matrices to the JSON
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', requires = "json")]
    joints: Vec<String>,
    /// Also draw the run as a contact sheet, or as an animated .gif
    #[arg(long, value_name = "OUT.png", value_parser = picture_path)]
    render: Option<PathBuf>,
    /// How many poses to draw, evenly spaced, up to 400
    #[arg(long, value_name = "N", default_value_t = 24, requires = "render", value_parser = clap::value_parser!(u32).range(1..=400))]
    frames: u32,
    /// three-quarter, front, back, side, left, right, top, or YAW,PITCH in degrees
    #[arg(long, default_value = "three-quarter", requires = "render", allow_hyphen_values = true)]
    view: View,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub(super) fn run(args: Args) -> Result<()> {
    let options = RigOptions { looks: args.render.is_some(), ..RigOptions::default() };
    let subject = Subject::open(std::slice::from_ref(&args.pack), options, |_| {})?;
    let pack: &Pack = &subject.pack()?;
    let graph: &Graph = super::diagram::graph_of(pack).map_err(|error| error.in_file(&args.pack))?;
    let added = args.add.iter().map(|path| open::pack(path)).collect::<Result<Vec<_>>>()?;
    let added =
        Vec::from_iter(args.add.iter().zip(&added).map(|(path, mapped)| (path.as_path(), mapped.pack())));
    let packs: Vec<&Pack> = [pack].into_iter().chain(added.iter().map(|(_, pack)| *pack)).collect();
    let script = Script::load(&args.script, graph, &packs)?;
    let joints = args.joints.iter().map(|name| joint(pack, name).map_err(|error| error.in_file(&args.pack)));
    let mut report = report::Report::new(pack, graph, args.json, joints.collect::<Result<_>>()?);

    let (mut frames, wanted) = (Vec::new(), script.frames.min(args.frames as usize));
    timeline::run(pack, &added, &script, |index: usize, moment: &Moment| {
        if args.render.is_some() && (index + 1) * wanted >= (frames.len() + 1) * script.frames {
            let pose = moment.joints.iter().map(|&matrix| matrix.into()).collect();
            let points = moment.simulated.iter().map(|points| points.to_vec()).collect();
            let simulated = Simulated { points, transform: moment.transform.into() };
            frames.push(Frame {
                label: report::label(graph, moment),
                pose,
                curves: moment.curves.to_vec(),
                simulated,
                ..Frame::default()
            });
        }
        report.add(moment, index + 1 == script.frames);
    })?;

    if let Some(path) = &args.render {
        let title = args.script.file_stem().unwrap_or_default().to_string_lossy();
        let (figure, seconds) =
            (dressed(&subject, pack, pack.meshes().collect())?, script.frames as f64 / script.rate);
        let caption = Caption { title: &title, detail: &format!("{seconds:.2} s") };
        let (bytes, _) = encode(path, &figure, &frames, args.view, caption, seconds)?;
        args.overwrite.save(
            path,
            &bytes,
            &Vec::from_iter(subject.files_read().iter().chain([&args.script]).chain(&args.add)),
        )?;
    }
    output::print(report.finish())
}

fn joint(pack: &Pack, name: &str) -> Result<usize> {
    pack.skeleton().find_joint(name).ok_or_else(|| {
        let names = pack.skeleton().joints().map(|joint| joint.name);
        Error::new(format!("there is no joint named {name:?}")).with_suggestion(name, names)
    })
}
