//! `sinew profile`.

mod json;
mod sweep;
mod text;

use std::path::{Path, PathBuf};

use clap::value_parser;
use sinew_runtime::{Backend, MatrixFormat, OutputKind, Pack, WorldDef};

use self::sweep::Sweep;
pub(super) use self::text::describe;
use super::overwrite::Overwrite;
use super::picture::png_path;
use super::{open, output};
use crate::profile::{self, FrameBudget, ProfileOptions};
use crate::{Error, Result, save};

/// The key in JSON, the name in text, and the share of frames that are no slower.
const PERCENTILES: [(&str, &str, f64); 5] = [
    ("min", "fastest frame", 0.0),
    ("median", "median frame", 0.5),
    ("p95", "95th percentile", 0.95),
    ("p99", "99th percentile", 0.99),
    ("max", "slowest frame", 1.0),
];

/// A trace has ten frames, or fewer where those would hold more characters than this in all.
const TRACED_CHARACTERS: usize = 500_000;

/// Animate a crowd made from a pack, and time its frames
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sinew profile hero.sinew --clips walk,run --characters 10000 --threads 2 --trace trace.json\n  \
        sinew profile hero.sinew --characters 100000 --threads 2 --budget 8\n  \
        sinew profile hero.sinew --sweep sweep.png --characters 100,1000,10000 --threads 1,2,4"
)]
pub(super) struct Args {
    /// The pack
    pack: PathBuf,
    /// The clips that each character blends, at its own phase and weights [default: the pack's graph, or else one clip each]
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    clips: Vec<String>,
    /// The pack whose clips and graph they play, retargeted live
    #[arg(long, value_name = "PACK")]
    source: Option<PathBuf>,
    /// The matrices to write
    #[arg(long, value_enum, default_value = "palette")]
    output: Output,
    /// Their size
    #[arg(long, value_enum, default_value = "3x4")]
    matrix: Matrix,
    /// How many characters; a list for --sweep [default: 10000, or for --sweep 1,10,100,1000,10000,100000]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = value_parser!(u32).range(1..=1 << 22))]
    characters: Vec<u32>,
    /// Share the characters among this many copies of the pack, which cost what different skeletons do
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..=1024), conflicts_with = "source")]
    skeletons: u32,
    /// How many of the characters fall as ragdolls, if the pack has one [default: all]
    #[arg(long, value_name = "N")]
    ragdolls: Option<u32>,
    /// How many of those fall on each spot
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..=1000))]
    pile: u32,
    /// The most bytes of decoded keys that the world keeps [default: to suit the crowd]
    #[arg(long, value_name = "BYTES")]
    key_cache: Option<u32>,
    /// How many threads; a list for --sweep [default: 1, or for --sweep 1,2,4 and so on up to the cores]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = value_parser!(u32).range(1..=1024))]
    threads: Vec<u32>,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value = "100", value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// The instruction set [default: the fastest that this CPU has]
    #[arg(long, value_name = "NAME", value_parser = backend)]
    backend: Option<Backend>,
    /// Hold each frame to this many milliseconds, by posing distant characters less often
    #[arg(long, value_name = "MS", value_parser = milliseconds, group = "limit")]
    budget: Option<f64>,
    /// The same with a number of joints posed, which gives the same result on every run
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), group = "limit")]
    budget_joints: Option<u64>,
    /// Under a budget, the most frames from one pose of a character to its next
    #[arg(long, value_name = "N", default_value = "30", value_parser = value_parser!(u8).range(1..), requires = "limit")]
    max_interval: u8,
    /// Write up to ten frames as a trace that Perfetto opens
    #[arg(long, value_name = "OUT.json")]
    trace: Option<PathBuf>,
    /// Time every count of characters on every count of threads, and plot that
    #[arg(long, value_name = "OUT.png", value_parser = png_path, conflicts_with = "trace")]
    sweep: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    overwrite: Overwrite,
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

fn milliseconds(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or("it must be a positive number of milliseconds, such as 8")
}

pub(super) fn run(args: Args) -> Result<()> {
    if args.sweep.is_none() && args.characters.len().max(args.threads.len()) > 1 {
        return Err(Error::new("--characters and --threads take a list only for a sweep")
            .with_help("add --sweep OUT.png"));
    }
    let inputs: Vec<&PathBuf> = args.source.iter().chain([&args.pack]).collect();
    args.trace.iter().chain(&args.sweep).try_for_each(|path| args.overwrite.check(path, &inputs))?;
    args.trace.as_deref().map_or(Ok(()), save::check_not_a_source)?;
    let mapped = open::pack(&args.pack)?;
    let source = args.source.as_deref().map(open::pack).transpose()?;
    let pack: &Pack = source.as_ref().unwrap_or(&mapped).pack();
    let mut options: ProfileOptions = options(&args, pack)?;
    options.bodies.extend(source.as_ref().map(|_| mapped.pack().bytes().into()));
    match &args.sweep {
        Some(picture) => run_sweep(&args, pack, &options, picture),
        None => run_once(&args, pack, &options),
    }
}

fn options(args: &Args, source: &Pack) -> Result<ProfileOptions> {
    let file: &Path = args.source.as_ref().unwrap_or(&args.pack);
    let clips = args.clips.iter().map(|name| open::clip(source, name).map_err(|error| error.in_file(file)));
    let mut options = ProfileOptions {
        budget: args.budget.map(FrameBudget::Milliseconds).or(args.budget_joints.map(FrameBudget::Joints)),
        max_interval: args.max_interval,
        skeletons: args.skeletons,
        ragdolls: args.ragdolls.unwrap_or(u32::MAX),
        pile: args.pile,
        key_cache_size: args.key_cache.unwrap_or(WorldDef::AUTOMATIC),
        frames: args.frames as usize,
        clips: clips.collect::<Result<_>>()?,
        backend: args.backend.unwrap_or_default(),
        ..ProfileOptions::default()
    };
    options.characters = args.characters.first().copied().unwrap_or(options.characters);
    options.threads = args.threads.first().copied().unwrap_or(options.threads);
    options.output.kind = match args.output {
        Output::Model => OutputKind::Model,
        Output::Palette => OutputKind::Palette,
    };
    options.output.layout.format = match args.matrix {
        Matrix::ThreeByFour => MatrixFormat::RowMajor3x4,
        Matrix::FourByFour => MatrixFormat::ColumnMajor4x4,
    };
    Ok(options)
}

fn run_once(args: &Args, pack: &Pack, options: &ProfileOptions) -> Result<()> {
    let measured = profile::with_scene(pack, options, |scene| {
        let profile = profile::measure(scene, options.frames)?;
        let traced: usize = (TRACED_CHARACTERS / profile.characters).clamp(1, options.frames.min(10));
        let title: String = args.pack.display().to_string();
        let trace = args.trace.as_ref().map(|_| profile::trace(scene, traced, &title)).transpose()?;
        Ok((profile, trace, profile::costs(scene, options, options.frames.min(30))?))
    });
    let (profile, trace, costs) = measured.map_err(|error| error.in_file(&args.pack))?;
    if args.json {
        output::print_json(&json::report(pack, &profile, &costs))?;
    } else {
        output::print(text::report(pack, &profile, &costs, options))?;
    }
    args.trace
        .iter()
        .zip(trace)
        .try_for_each(|(path, trace)| args.overwrite.save(path, trace.as_bytes(), &[&args.pack]))
}

fn run_sweep(args: &Args, pack: &Pack, options: &ProfileOptions, picture: &Path) -> Result<()> {
    let sweep = Sweep::new(&args.characters, &args.threads);
    let grid = sweep.measure(pack, options).map_err(|error| error.in_file(&args.pack))?;
    sweep.print(&grid, args.json)?;
    args.overwrite.save(picture, &sweep.plot(&grid, &args.pack)?.to_png()?, &[&args.pack])
}

fn clip_name(pack: &Pack, clip: usize) -> String {
    pack.clip(clip).map_or("", |clip| clip.name()).into()
}

/// As `inspect --graph` labels it.
fn node_name(pack: &Pack, node: usize) -> String {
    pack.graph().map_or(String::new(), |graph| crate::outline::describe(pack, graph, node))
}
