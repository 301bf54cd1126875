//! `sinew bake`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::{Value, json};
use sinew_formats::MappedPack;

use super::depfile::Depfile;
use super::input::InputArgs;
use super::output::{self, Table};
use super::overwrite::Overwrite;
use super::{depfile, destination, open, progress, values};
use crate::bake::{BakeOptions, Baked, ClipReport, Optimize};
use crate::rig::RigOptions;
use crate::source::Character;
use crate::source::file::folder_of;
use crate::{Error, Result, save};

/// Bake source files, or a rig file, into a pack
#[derive(clap::Args)]
#[command(after_help = "\
Options given here take the place of a rig file's.

Examples:
  sinew bake hero.glb -o hero.sinew
  sinew bake hero.fbx walk.fbx run.fbx -o hero.sinew --optimize size
  sinew bake hero.toml -o hero.sinew --depfile hero.d
  sinew bake more.toml --base hero.sinew -o more.sinew")]
pub(super) struct Args {
    /// The pack to write
    #[arg(short, long, value_name = "OUT.sinew")]
    output: PathBuf,
    /// How far a point near any joint may stray, in the pack's units [default: 0.0001]
    #[arg(long, value_name = "D", value_parser = values::positive)]
    tolerance: Option<f64>,
    /// How far from each joint those points are [default: 0.03]
    #[arg(long, value_name = "D", value_parser = values::positive)]
    shell: Option<f64>,
    /// How far a morph weight or other curve may stray [default: 0.001]
    #[arg(long, value_name = "D", value_parser = values::positive)]
    curve_tolerance: Option<f64>,
    /// What the encoding favours [default: size]
    #[arg(long, value_parser = ["speed", "size"])]
    optimize: Option<String>,
    /// Bake only the clips, for a world that plays this pack to add while it runs
    #[arg(long, value_name = "PACK")]
    base: Option<PathBuf>,
    /// Give each clip a small stand-in, which plays while its keys are on disk
    #[arg(long)]
    stream: bool,
    /// Keep the materials and textures in the pack, for `render`, `export` and the viewer
    #[arg(long)]
    textures: bool,
    /// The most joints that may move a vertex [default: 8]
    #[arg(long, value_parser = ["4", "8"])]
    influences: Option<String>,
    /// Also write a Make rule that lists every file read, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// The program that reads the depfile, which matters only for a pack with an odd name
    #[arg(long, value_name = "PROGRAM", default_value = "make", requires = "depfile")]
    depfile_for: depfile::Reader,
    /// How many threads to use; the bytes are the same on any number [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print only warnings and errors
    #[arg(short, long, conflicts_with = "json")]
    quiet: bool,
    /// Print the closing table as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub(super) fn run(args: Args) -> Result<()> {
    destination::on_threads(args.threads, || args.bake())
}

impl Args {
    fn bake(&self) -> Result<()> {
        let started = Instant::now();
        self.check_outputs()?;
        let base = self.base.as_deref().map(open::pack).transpose()?;
        let mut rig = progress::read(
            &self.input.paths,
            RigOptions { looks: self.textures, ..self.input.options() },
            self.quiet,
        )?;
        rig.files_read.extend(self.base.clone());
        output::warn(&rig.warnings);
        let baked = progress::bake_on(
            base.as_ref().map(MappedPack::pack),
            &rig.character,
            self.override_options(rig.options),
            self.quiet,
        );
        let baked: Baked = baked.map_err(|error| error.in_file(&self.input.paths[0]))?;
        output::warn(&baked.warnings);

        self.overwrite.check(&self.output, &rig.files_read)?;
        if let Some(path) = &self.depfile {
            let rule = Depfile { path, reader: self.depfile_for }.rule(&self.output, &rig.files_read);
            self.check_depfile(path, &rig.files_read)?;
            save(path, rule.map_err(|error| error.in_file(path))?.as_bytes(), &rig.files_read)?;
        }
        self.overwrite.save(&self.output, &baked.bytes, &rig.files_read)?;

        if self.json {
            return output::print_json(&to_json(&baked));
        }
        if self.quiet {
            Ok(())
        } else {
            output::print(summary(&baked, &rig.character, &self.output, started))
        }
    }

    fn check_outputs(&self) -> Result<()> {
        self.depfile.iter().chain([&self.output]).try_for_each(|path| {
            save::check_target(path, &self.input.paths).and_then(|()| save::check_not_a_source(path))
        })?;
        self.depfile.iter().try_for_each(|path| self.check_depfile(path, &self.input.paths))?;
        let place = |path: &Path| (folder_of(path).canonicalize().ok(), path.file_name().map(PathBuf::from));
        if self.depfile.as_deref().map(place) == Some(place(&self.output)) {
            return Err(Error::new("the depfile and the pack need different names").in_file(&self.output));
        }
        self.overwrite.check(&self.output, &self.input.paths)
    }

    fn check_depfile(&self, path: &Path, inputs: &[PathBuf]) -> Result<()> {
        if depfile::is_one(path) {
            save::check_target(path, inputs)
        } else {
            self.overwrite.check(path, inputs)
        }
    }

    fn override_options(&self, options: BakeOptions) -> BakeOptions {
        BakeOptions {
            tolerance: self.tolerance.unwrap_or(options.tolerance),
            shell: self.shell.unwrap_or(options.shell),
            curve_tolerance: self.curve_tolerance.unwrap_or(options.curve_tolerance),
            optimize: match self.optimize.as_deref() {
                Some("size") => Optimize::Size,
                Some(_) => Optimize::Speed,
                None => options.optimize,
            },
            influences: self.influences.as_ref().and_then(|it| it.parse().ok()).unwrap_or(options.influences),
            textures: self.textures || options.textures,
            stream: self.stream || options.stream,
            ..options
        }
    }
}

fn to_json(baked: &Baked) -> Value {
    let clips = baked.clips.iter().map(|clip| {
        json!({
            "name": clip.name,
            "frames": clip.frames,
            "bytes": clip.bytes,
            "raw_bytes": clip.raw_bytes,
            "tolerance": clip.tolerance,
            "max_error": clip.max_error,
            "worst_joint": clip.worst_joint,
            "max_error_between_keys": clip.max_error_between_keys,
            "max_curve_error": clip.max_curve_error,
        })
    });
    json!({ "bytes": baked.bytes.len(), "clips": Value::from_iter(clips) })
}

fn summary(baked: &Baked, character: &Character, path: &Path, started: Instant) -> String {
    let (clips, joints) = (baked.clips.len(), character.skeleton.joints.len());
    let closing = output::printable(&format!(
        "wrote {}: {} bytes, {}, {}, in {:.2} s",
        path.display(),
        baked.bytes.len(),
        output::counted(joints, "joint"),
        output::counted(clips, "clip"),
        started.elapsed().as_secs_f64()
    ));
    if clips == 0 { closing } else { format!("{}\n{closing}", table(&baked.clips)) }
}

fn table(clips: &[ClipReport]) -> Table {
    let mut table = Table::new(&["clip", ">frames", ">bytes", ">ratio", ">max error", "worst joint"]);
    let mut row = |name: &str, clips: &[ClipReport]| {
        let Some(worst) = clips.iter().max_by(|a, b| a.max_error.total_cmp(&b.max_error)) else { return };
        let frames: usize = clips.iter().map(|clip| clip.frames).sum();
        let bytes: u64 = clips.iter().map(|clip| clip.bytes).sum();
        let ratio = clips.iter().map(|clip| clip.raw_bytes).sum::<u64>() as f64 / bytes as f64;
        let (error, joint) = (format!("{:.2e}", worst.max_error), worst.worst_joint.as_deref());
        table.row(&[&name, &frames, &bytes, &format!("{ratio:.1}"), &error, &joint.unwrap_or("")]);
    };
    clips.iter().for_each(|clip| row(&clip.name, std::slice::from_ref(clip)));
    if clips.len() > 1 {
        row("(all)", clips);
    }
    table
}
