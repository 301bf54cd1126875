//! `sinew export`.

use std::path::PathBuf;

use sinew_runtime::{Clip, Dynamics, Pack};

use super::input::InputArgs;
use super::overwrite::Overwrite;
use super::subject::{Subject, keep_clips};
use super::{destination, open, output, progress};
use crate::export::{bvh_times, to_bvh, to_glb, to_glb_with_looks};
use crate::render::Rehearsal;
use crate::rig::Rig;
use crate::source::file::ends_in;
use crate::{Error, Result, keyed, save};

/// Write a character as a GLB, or one of its clips as a BVH file, for viewers and editors
#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.help("A pack, a rig file (.toml), or source files")))]
#[command(after_help = "\
The keys are those that the runtime decodes, and a clip travels by its root motion. An additive clip is
added to the rest pose. A pack holds no textures: export its rig file or its source to keep them.

Examples:
  sinew export hero.toml -o hero-baked.glb
  sinew export hero.toml --bake-dynamics -o hero-with-cape.glb
  sinew export hero.sinew --clip walk -o walk.bvh")]
pub(super) struct Args {
    /// The file to write: a .glb or a .bvh
    #[arg(short, long, value_name = "OUT.glb")]
    output: PathBuf,
    #[command(flatten)]
    clip: open::ClipChoice,
    /// Turn what spring bones do into keys, and cloth and flesh into new bones
    #[arg(long)]
    bake_dynamics: bool,
    /// How many bones each cloth becomes, and all flesh, up to 200
    #[arg(long, value_name = "N", default_value_t = 24, requires = "bake_dynamics", value_parser = clap::value_parser!(u8).range(1..=200))]
    cloth_bones: u8,
    #[command(flatten)]
    overwrite: Overwrite,
    #[command(flatten)]
    input: InputArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let (inputs, is_bvh) = (&args.input.paths, ends_in(&args.output, "bvh"));
    if !is_bvh && !ends_in(&args.output, "glb") {
        save::check_not_a_source(&args.output)?;
    }
    args.overwrite.check(&args.output, inputs)?;
    let mut options = args.input.options();
    options.looks = !is_bvh;
    let subject = Subject::open(inputs, options, |rig| {
        rig.options = destination::options_for_glb(rig.options.clone());
        // An export has no use for these, and they would hold on to every clip.
        (rig.character.graph, rig.character.flock, rig.character.particles) = (None, None, Vec::new());
        rig.character.fluids.clear();
        keep_clips(rig, args.clip.name());
    })?;
    let pack: Pack = subject.pack()?;
    // Damaged keys would otherwise come out as plausible motion.
    let bytes = pack
        .verify()
        .map_err(Error::new)
        .and_then(|()| if is_bvh { args.bvh(&pack) } else { args.glb(&pack, subject.rig()) });
    args.overwrite.save(
        &args.output,
        &bytes.map_err(|error| error.in_file(&inputs[0]))?,
        subject.files_read(),
    )
}

impl Args {
    fn bvh(&self, pack: &Pack) -> Result<Vec<u8>> {
        let mut clips: Vec<Clip> = self.clip.find_all(pack)?;
        clips.extend(pack.clips().take(if clips.is_empty() { usize::MAX } else { 0 }));
        let [clip] = clips[..] else {
            let error = Error::new(format!("a BVH file holds one clip, and there are {}", clips.len()));
            return Err(error.with_help("name one with --clip"));
        };
        let rehearsal = Rehearsal { pack, clip: Some(clip), held: &[], dynamics: Dynamics::default() };
        let frames = self.bake_dynamics.then(|| rehearsal.frames(&bvh_times(clip))).transpose()?;
        to_bvh(pack, clip, frames.map(|frames| frames.into_iter().map(|frame| frame.pose).collect()))
            .map(String::into_bytes)
    }

    fn glb(&self, pack: &Pack, rig: Option<&Rig>) -> Result<Vec<u8>> {
        let chosen: usize = self.clip.find_all(pack)?.len();
        if chosen > 0 && chosen < pack.clips().len() || self.bake_dynamics && rig.is_none() {
            let cause = "a pack becomes a GLB only as a whole, and as it is";
            return Err(Error::new(cause).with_help("export its rig file, and choose clips by name"));
        }
        match rig {
            None => to_glb(pack),
            Some(rig) if !self.bake_dynamics => to_glb_with_looks(pack, &rig.character.meshes),
            Some(rig) => {
                let (character, warnings) = keyed(&rig.character, pack, self.cloth_bones.into())?;
                output::warn(&warnings);
                destination::to_glb(&character, &progress::bake(&character, rig.options.clone(), false)?)
            }
        }
    }
}
