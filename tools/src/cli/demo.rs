//! `sinew demo`.

use std::path::{Path, PathBuf};

use clap::value_parser;
use glam::{Affine3A, Vec3};
use sinew_runtime::{CharacterId, Matrix3x4, Pack, PackBuffer, Skeleton};

use super::open;
use super::output::{self, counted, printable};
use super::overwrite::Overwrite;
use super::picture::{figure, png_path};
use super::profile::describe;
use crate::bake::{self, BakeOptions};
use crate::profile::{self, Profile, ProfileOptions, Scene};
use crate::render::{self, Canvas, Caption, Figure};
use crate::retarget::{Plan, PlanOptions};
use crate::rig::{self, RigOptions};
use crate::source::Character;
use crate::{Error, Result, builtin};

const NO_INPUTS: &[&Path] = &[];

/// Bake a generated humanoid, walk a flock of it in four body shapes, and draw that. Needs no files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sinew demo --characters 50000 --pack humanoid.sinew")]
pub(super) struct Args {
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png", default_value = "sinew-demo.png", value_parser = png_path)]
    output: PathBuf,
    /// Keep the humanoid's pack here, to try the other commands on
    #[arg(long, value_name = "OUT.sinew")]
    pack: Option<PathBuf>,
    /// Have them match motion, on generated takes
    #[arg(long)]
    matching: bool,
    /// How many characters
    #[arg(long, value_name = "N", default_value = "10000", value_parser = value_parser!(u32).range(1..=1 << 22))]
    characters: u32,
    /// How many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value = "100", value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub(super) fn run(args: Args) -> Result<()> {
    args.overwrite.check(&args.output, NO_INPUTS)?;
    // Declared before the mapping, so that it is removed after it.
    let folder;
    let path: PathBuf = if let Some(path) = &args.pack {
        crate::save::check_not_a_source(path)?;
        path.clone()
    } else {
        folder = tempfile::tempdir().map_err(|cause| {
            Error::new(format!("can't make a temporary folder: {cause}")).with_help("name a file with --pack")
        })?;
        folder.path().join("humanoid.sinew")
    };
    let others: Vec<PackBuffer> = bake_bodies(&bake_humanoid(&path, &args)?)?;
    let mapped = open::pack(&path)?;
    let picture: Canvas = animate(mapped.pack(), others, &args)?;
    args.overwrite.save(&args.output, &picture.to_png()?, &[&path])?;
    output::print(format!("\nDrew the last frame to {}", printable(&args.output.display().to_string())))
}

fn bake_humanoid(path: &Path, args: &Args) -> Result<Character> {
    let character = rig::parse(
        if args.matching { builtin::MATCHING_RIG } else { builtin::FLOCK_RIG },
        &RigOptions::default(),
    )?
    .character;
    let baked = bake::bake(&character, &BakeOptions::default())?;
    output::warn(&baked.warnings);
    args.overwrite.save(path, &baked.bytes, NO_INPUTS)?;
    let (joints, kilobytes) = (character.skeleton.joints.len(), baked.bytes.len() as f64 / 1e3);
    output::print(format!(
        "Baked a humanoid of {joints} joints, its {} and its graph into {kilobytes:.0} kB",
        counted(character.clips.len(), "clip")
    ))?;
    Ok(character)
}

/// The other body shapes, which have no clips of their own.
fn bake_bodies(humanoid: &Character) -> Result<Vec<PackBuffer>> {
    let bake_one = |mut body: Character| {
        let plan = Plan::new(&humanoid.skeleton, &body.skeleton, &PlanOptions::default())?;
        body.live_retarget = Some(plan.live(humanoid, &body.skeleton, true)?);
        Ok(bake::bake(&body, &BakeOptions::default())?.bytes)
    };
    output::print(format!(
        "Baked {} more bodies, which play its clips retargeted live\n",
        builtin::BODIES.len()
    ))?;
    builtin::BODIES.iter().copied().filter_map(builtin::body).map(bake_one).collect()
}

/// Times the crowd, prints what was measured, and draws its last frame.
fn animate(pack: &Pack, others: Vec<PackBuffer>, args: &Args) -> Result<Canvas> {
    let cores: usize = std::thread::available_parallelism().map_or(1, usize::from);
    let options = ProfileOptions {
        characters: args.characters,
        threads: args.threads.unwrap_or(cores.min(1024) as u32),
        bodies: [pack.bytes().into()].into_iter().chain(others).collect(),
        ..ProfileOptions::default()
    };
    profile::with_scene(pack, &options, |scene| {
        let profile: Profile = profile::measure(scene, args.frames as usize)?;
        output::print(describe(&profile, &options))?;
        if cfg!(debug_assertions) {
            output::warn(&[Error::new("this is a debug build").with_help("time one made with --release")]);
        }
        let detail: String = format!(
            "{}   {:.2} ms a frame on {}   {}",
            counted(args.characters as usize, "character"),
            profile.percentile(0.5) * f64::from(args.characters) / 1e6,
            counted(options.threads as usize, "thread"),
            profile.backend,
        );
        let packs = (0..).map_while(|crowd| scene.world.pack(crowd).ok());
        let figures: Vec<Figure> =
            packs.map(|pack| figure(pack, pack.meshes().collect())).collect::<Result<_>>()?;
        let (front, visible) = view(scene, &figures[0])?;
        let poses = (0..figures.len()).map(|crowd| world_matrices(scene, crowd, &visible));
        let poses: Vec<Vec<Affine3A>> = poses.collect::<Result<_>>()?;
        let bodies = Vec::from_iter(figures.iter().zip(poses.iter().map(Vec::as_slice)));
        render::crowd(&bodies, front, Caption { title: "Sinew", detail: &detail })
    })
}

/// A point just inside the crowd's edge, and the nearest characters that can be seen over it.
fn view(scene: &Scene, figure: &Figure) -> Result<(Vec3, Vec<CharacterId>)> {
    const VISIBLE: usize = 12_000;
    let place =
        |&id: &CharacterId| Ok((Vec3::from(Affine3A::from(scene.world.transform(id)?).translation), id));
    let mut places: Vec<(Vec3, CharacterId)> = scene.characters.iter().map(place).collect::<Result<_>>()?;
    places.sort_by(|a, b| b.0.z.total_cmp(&a.0.z));
    let middle: f32 = places.iter().map(|place| place.0.x).sum::<f32>() / places.len() as f32;
    let front = Vec3::new(middle, 0.0, places[places.len() / 10].0.z);
    let visible = places.into_iter().filter(|place| render::in_view(figure, front, place.0));
    Ok((front, visible.map(|place| place.1).take(VISIBLE).collect()))
}

/// Takes the inverse bind matrices back out of the palettes of those that are in `crowd`.
fn world_matrices(scene: &Scene, crowd: usize, characters: &[CharacterId]) -> Result<Vec<Affine3A>> {
    let skeleton: &Skeleton = scene.world.pack(crowd)?.skeleton();
    let binds: Vec<Affine3A> =
        skeleton.joints().map(|joint| Affine3A::from(Matrix3x4(*joint.inverse_bind)).inverse()).collect();
    let mut models: Vec<Affine3A> = Vec::new();
    for &id in characters.iter().filter(|id| id.crowd() == crowd) {
        let palette = scene.output()[scene.world.output_range(id)?].chunks_exact(size_of::<Matrix3x4>());
        let palette = palette.map(bytemuck::pod_read_unaligned::<Matrix3x4>);
        models.extend(palette.zip(&binds).map(|(matrix, &bind)| Affine3A::from(matrix) * bind));
    }
    Ok(models)
}
