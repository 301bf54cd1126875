//! `sinew play`.

mod matching;
mod moment;
mod ragdoll;
mod replay;
mod report;
mod timeline;

use std::path::PathBuf;

use moment::Moment;
use replay::Recorded;
use sinew_runtime::{Graph, Pack};

use super::overwrite::Overwrite;
use super::picture::{dressed, encode, picture_path};
use super::subject::Subject;
use super::{open, output};
use crate::render::{Caption, Frame, Simulated, View};
use crate::rig::{RigOptions, Script, Value};
use crate::{Error, Result, recording};

/// Run a pack's graph through a script or a game's recording, and say what it does and why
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
  sinew play hero.sinew --script run-and-jump.toml --render run-and-jump.png
  sinew play hero.sinew --recording bug.sinewrec")]
pub(super) struct Args {
    /// A pack, or a rig file, which is drawn with its textures
    pack: PathBuf,
    /// The timeline
    #[arg(long, value_name = "FILE", required_unless_present = "recording")]
    script: Option<PathBuf>,
    /// Also save the run as a recording, for the viewer
    #[arg(long, value_name = "OUT.sinewrec", requires = "script")]
    record: Option<PathBuf>,
    /// Play a recording in place of a script
    #[arg(long, value_name = "FILE", conflicts_with = "script")]
    recording: Option<PathBuf>,
    /// Which of the recording's characters of this pack, from 1
    #[arg(long, value_name = "N", default_value_t = 1, requires = "recording", value_parser = clap::value_parser!(u32).range(1..))]
    character: u32,
    /// The pack that the recording was made with, to play its input on a later bake
    #[arg(long, value_name = "PACK", requires = "recording")]
    made_with: Option<PathBuf>,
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
    let options =
        RigOptions { looks: args.render.is_some() && args.recording.is_none(), ..RigOptions::default() };
    let subject = Subject::open(std::slice::from_ref(&args.pack), options, |_| {})?;
    let pack: &Pack = &subject.pack()?;
    let graph: &Graph = super::diagram::graph_of(pack).map_err(|error| error.in_file(&args.pack))?;
    let added = args.add.iter().map(|path| open::pack(path)).collect::<Result<Vec<_>>>()?;
    let added =
        Vec::from_iter(args.add.iter().zip(&added).map(|(path, mapped)| (path.as_path(), mapped.pack())));
    let packs: Vec<&Pack> = [pack].into_iter().chain(added.iter().map(|(_, pack)| *pack)).collect();
    let script: Option<Script> =
        args.script.as_ref().map(|path| Script::load(path, graph, &packs)).transpose()?;
    let input: &PathBuf = args.script.as_ref().or(args.recording.as_ref()).unwrap_or(&args.pack);
    let inputs =
        Vec::from_iter(subject.files_read().iter().chain([input]).chain(&args.add).chain(&args.made_with));
    let made_with = args.made_with.as_deref().map(open::pack).transpose()?;
    let recording: Vec<u8> = args.recording.as_deref().map(recording::read).transpose()?.unwrap_or_default();
    let recorded = Recorded {
        bytes: &recording,
        character: args.character as usize,
        made_with: made_with.as_ref().map(|it| it.pack()),
    };
    let count: usize = match &script {
        Some(script) => script.frames,
        None => recorded.replay(pack).map_err(|error| error.in_file(input))?.frame_count(),
    };
    let joints = args.joints.iter().map(|name| joint(pack, name).map_err(|error| error.in_file(&args.pack)));
    let mut report = report::Report::new(pack, graph, args.json, joints.collect::<Result<_>>()?);

    let (mut frames, wanted, mut seconds) = (Vec::new(), count.min(args.frames as usize), 0.0);
    let see = |index: usize, moment: &Moment| {
        if args.render.is_some() && (index + 1) * wanted >= (frames.len() + 1) * count {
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
        report.add(moment, index + 1 == count);
        seconds = moment.time;
    };
    match &script {
        Some(script) => {
            let saved: Vec<u8> = timeline::run(pack, &added, script, args.record.is_some(), see)?;
            args.record.iter().try_for_each(|path| args.overwrite.save(path, &saved, &inputs))?;
        }
        None => recorded.run(pack, &added, see).map_err(|error| error.in_file(input))?,
    }

    if let Some(path) = &args.render {
        let title = input.file_stem().unwrap_or_default().to_string_lossy();
        let figure = dressed(&subject, pack, pack.meshes().collect())?;
        let caption = Caption { title: &title, detail: &format!("{seconds:.2} s") };
        let (bytes, _) = encode(path, &figure, &frames, args.view, caption, seconds)?;
        args.overwrite.save(path, &bytes, &inputs)?;
    }
    output::print(report.finish())
}

/// For the fuzzer: plays the first frames of the script in `text`, and returns the JSON.
///
/// # Errors
/// The first mistake in it.
pub fn try_script<'a>(pack: &'a Pack<'a>, text: &str, most_frames: usize) -> Result<String> {
    let graph: &Graph = super::diagram::graph_of(pack)?;
    let mut script = Script::read(&Value::parse(text, None)?, graph, &[pack])?;
    script.frames = script.frames.min(most_frames);
    let mut report = report::Report::new(pack, graph, true, vec![0]);
    timeline::run(pack, &[], &script, false, |index, moment| report.add(moment, index + 1 == script.frames))?;
    Ok(report.finish())
}

fn joint(pack: &Pack, name: &str) -> Result<usize> {
    pack.skeleton().find_joint(name).ok_or_else(|| {
        let names = pack.skeleton().joints().map(|joint| joint.name);
        Error::new(format!("there is no joint named {name:?}")).with_suggestion(name, names)
    })
}
