//! `sinew demo`.

use std::path::{Path, PathBuf};

use clap::value_parser;
use glam::Affine3A;
use sinew_runtime::{Matrix3x4, Pack, Skeleton};

use super::output::{self, counted, printable};
use super::render::{figure, png_path};
use super::{open, profile::describe};
use crate::bake::{self, BakeOptions};
use crate::profile::{self, Profile, ProfileOptions, Scene};
use crate::render::{self, Canvas, Caption};
use crate::rig::{self, RigOptions};
use crate::{Error, Result, builtin, save};

const NO_INPUTS: &[&Path] = &[];

/// Bake a generated humanoid, animate a crowd of it, and draw that. Needs no files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sinew demo --characters 50000 --pack humanoid.sinew")]
pub(super) struct Args {
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png", default_value = "sinew-demo.png", value_parser = png_path)]
    output: PathBuf,
    /// Keep the humanoid's pack here, to try the other commands on
    #[arg(long, value_name = "OUT.sinew")]
    pack: Option<PathBuf>,
    /// How many characters
    #[arg(long, value_name = "N", default_value = "10000", value_parser = value_parser!(u32).range(1..=1 << 22))]
    characters: u32,
    /// How many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1024))]
    threads: Option<u32>,
    /// How many frames to time
    #[arg(long, value_name = "N", default_value = "100", value_parser = value_parser!(u32).range(1..))]
    frames: u32,
}

pub(super) fn run(args: Args) -> Result<()> {
    save::check_target(&args.output, NO_INPUTS)?;
    // Declared before the mapping, so that it is removed after it.
    let folder;
    let path: PathBuf = if let Some(path) = &args.pack {
        path.clone()
    } else {
        folder = tempfile::tempdir().map_err(|cause| {
            Error::new(format!("can't make a temporary folder: {cause}")).with_help("name a file with --pack")
        })?;
        folder.path().join("humanoid.sinew")
    };
    bake_humanoid(&path)?;
    let mapped = open::pack(&path)?;
    let picture: Canvas = animate(mapped.pack(), &args)?;
    crate::save(&args.output, &picture.to_png()?, &[&path])?;
    output::print(format!("\nDrew the last frame to {}", printable(&args.output.display().to_string())))
}

fn bake_humanoid(path: &Path) -> Result<()> {
    let character = rig::parse(builtin::RIG, &RigOptions::default())?.character;
    let baked = bake::bake(&character, &BakeOptions::default())?;
    output::warn(&baked.warnings);
    crate::save(path, &baked.bytes, NO_INPUTS)?;
    let names: Vec<&str> = character.clips.iter().map(|clip| clip.name.as_str()).collect();
    let (joints, kilobytes) = (character.skeleton.joints.len(), baked.bytes.len() as f64 / 1e3);
    output::print(format!(
        "Baked a humanoid of {joints} joints ({}) and its graph into {kilobytes:.0} kB\n",
        names.join(", ")
    ))
}

/// Times the crowd, prints what was measured, and draws its last frame.
fn animate(pack: &Pack, args: &Args) -> Result<Canvas> {
    let cores: usize = std::thread::available_parallelism().map_or(1, usize::from);
    let options = ProfileOptions {
        characters: args.characters,
        threads: args.threads.unwrap_or(cores.min(1024) as u32),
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
        let poses: Vec<Affine3A> = model_matrices(scene, pack.skeleton())?;
        render::crowd(
            &figure(pack, pack.meshes().collect())?,
            &poses,
            Caption { title: "Sinew", detail: &detail },
        )
    })
}

/// Takes the inverse bind matrices back out of the palettes, for as many characters as can be seen.
fn model_matrices(scene: &Scene, skeleton: &Skeleton) -> Result<Vec<Affine3A>> {
    const VISIBLE: usize = 12_000;
    let binds: Vec<Affine3A> =
        skeleton.joints().map(|joint| Affine3A::from(Matrix3x4(*joint.inverse_bind)).inverse()).collect();
    let mut models: Vec<Affine3A> = Vec::new();
    for &id in scene.characters.iter().take(VISIBLE) {
        let palette = scene.output()[scene.world.output_range(id)?].chunks_exact(size_of::<Matrix3x4>());
        let palette = palette.map(bytemuck::pod_read_unaligned::<Matrix3x4>);
        models.extend(palette.zip(&binds).map(|(matrix, &bind)| Affine3A::from(matrix) * bind));
    }
    Ok(models)
}
