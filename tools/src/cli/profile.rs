//! `sinew profile`.

use std::path::PathBuf;

use clap::value_parser;
use serde_json::{Map, Value, json};
use sinew_runtime::{Backend, MatrixFormat, OutputKind};

use super::open;
use super::output::{self, Table, counted};
use crate::Result;
use crate::profile::{self, Profile, ProfileOptions};

/// Animate a crowd made from a pack, and time its frames
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  sinew profile hero.sinew --clips walk,run --characters 10000 --threads 2"
)]
pub(super) struct Args {
    /// The pack
    pack: PathBuf,
    /// The clips that each character blends, at its own phase and weights [default: the pack's graph, or else one clip each]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    clips: Vec<String>,
    /// The matrices to write
    #[arg(long, value_enum, default_value = "palette")]
    output: Output,
    /// Their size
    #[arg(long, value_enum, default_value = "3x4")]
    matrix: Matrix,
    /// How many characters
    #[arg(long, value_name = "N", default_value = "10000", value_parser = value_parser!(u32).range(1..=1 << 22))]
    characters: u32,
    /// How many threads
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..=1024))]
    threads: u32,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value = "100", value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// The instruction set [default: the fastest that this CPU has]
    #[arg(long, value_name = "NAME", value_parser = backend)]
    backend: Option<Backend>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    Model,
    Palette,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Matrix {
    #[value(name = "3x4")]
    ThreeByFour,
    #[value(name = "4x4")]
    FourByFour,
}

fn backend(name: &str) -> Result<Backend, String> {
    let names = || Backend::available().map(Backend::name).collect::<Vec<&str>>().join(" and ");
    Backend::available()
        .find(|backend| backend.name() == name)
        .ok_or_else(|| format!("this CPU has {}", names()))
}

pub(super) fn run(args: Args) -> Result<()> {
    let mapped = open::pack(&args.pack)?;
    let pack = mapped.pack();
    let clips =
        args.clips.iter().map(|name| open::clip(pack, name).map_err(|error| error.in_file(&args.pack)));
    let mut options = ProfileOptions {
        characters: args.characters,
        threads: args.threads,
        frames: args.frames as usize,
        clips: clips.collect::<Result<_>>()?,
        backend: args.backend.unwrap_or_default(),
        ..ProfileOptions::default()
    };
    options.output.kind = match args.output {
        Output::Model => OutputKind::Model,
        Output::Palette => OutputKind::Palette,
    };
    options.output.layout.format = match args.matrix {
        Matrix::ThreeByFour => MatrixFormat::RowMajor3x4,
        Matrix::FourByFour => MatrixFormat::ColumnMajor4x4,
    };
    let profile: Profile = profile::run(pack, &options).map_err(|error| error.in_file(&args.pack))?;
    if args.json {
        output::print_json(&to_json(&profile))
    } else {
        output::print(describe(&profile, &options))
    }
}

fn to_json(profile: &Profile) -> Value {
    let rounded = |nanoseconds: f64| json!((nanoseconds * 10.0).round() / 10.0);
    json!({
        "backend": profile.backend,
        "ns_per_character": {
            "min": rounded(profile.percentile(0.0)),
            "median": rounded(profile.percentile(0.5)),
            "p99": rounded(profile.percentile(0.99)),
        },
        "clips_per_character": profile.clips_per_character,
        "ik_solves_per_character": profile.ik_solves_per_character,
        "state_bytes_per_character": profile.state_bytes_per_character,
        "checksum": format!("{:016x}", profile.checksum),
        "stages": profile.stages.iter().map(|&(name, time)| (name.into(), rounded(time))).collect::<Map<_, _>>(),
    })
}

pub(super) fn describe(profile: &Profile, options: &ProfileOptions) -> String {
    let mut table = Table::new(&["", ">ns a character", ">ms a frame"]);
    let frames = [("fastest frame", 0.0), ("median frame", 0.5), ("99th percentile", 0.99)];
    let frames = frames.map(|(name, fraction)| (name.to_owned(), profile.percentile(fraction)));
    let stages = profile.stages.iter().map(|&(name, time)| (format!("  {}", name.replace('_', " ")), time));
    for (name, time) in frames.into_iter().chain(stages) {
        table.row(&[
            &name,
            &format!("{time:.0}"),
            &format!("{:.2}", time * f64::from(options.characters) / 1e6),
        ]);
    }
    format!(
        "{} on {}, back end {}\n{table}\nStages add up all threads.\n\
         Per character: {:.2} clips, {:.2} IK solves, {} bytes of state. Checksum {:016x}.",
        counted(options.characters as usize, "character"),
        counted(options.threads as usize, "thread"),
        profile.backend,
        profile.clips_per_character,
        profile.ik_solves_per_character,
        profile.state_bytes_per_character,
        profile.checksum,
    )
}
