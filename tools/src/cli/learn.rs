//! `sinew learn`.

use std::path::{Path, PathBuf};

use glam::DVec3;
use serde_json::{Value, json};

use super::destination::Destination;
use super::input::InputArgs;
use super::output::{self, Table};
use super::progress::Bar;
use super::values;
use crate::import::{self, ImportOptions, Imported};
use crate::rig::Rig;
use crate::rigging::{Gap, LearnOptions, Learned, Poser, VertexAnimation, learn};
use crate::source::file::ends_in;
use crate::source::{Character, Clip, Pose};
use crate::{Error, Result};

/// Learn corrective morphs, and networks that weigh them, from example poses and their true shapes
#[derive(clap::Args)]
#[command(after_help = "\
Shape n belongs to frame n of the clip. A pack gets the networks, and corrects any pose. A GLB can't hold
them, and gets the morphs with their weights keyed in each clip.

Examples:
  sinew poses hero.toml -o poses.glb        # simulate that, and export the frames to simulated/
  sinew learn hero.toml --poses poses.glb --shapes simulated/ -o hero.sinew --model muscles.json
  sinew learn hero.glb --clip RangeOfMotion --shapes muscles.pc2 -o hero.sinew")]
pub(super) struct Args {
    /// The true shapes: a folder of OBJ frames, a PC2 or MDD point cache, or a source whose first clip moves its vertices
    #[arg(long, value_name = "PATH")]
    shapes: PathBuf,
    /// The source that has the example poses [default: INPUT]
    #[arg(long, value_name = "FILE")]
    poses: Option<PathBuf>,
    /// The clip that they are in [default: the only one, or "poses"]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Multiply the shapes' lengths, to bring them to the character's unit
    #[arg(long, value_name = "S", default_value_t = 1.0, value_parser = values::positive)]
    shapes_scale: f64,
    /// The most corrective morphs
    #[arg(long, value_name = "N", default_value_t = LearnOptions::default().morphs as u16, value_parser = clap::value_parser!(u16).range(1..))]
    morphs: u16,
    /// The most hidden units of one network
    #[arg(long, value_name = "N", default_value_t = LearnOptions::default().hidden as u16, value_parser = clap::value_parser!(u16).range(1..=256))]
    hidden: u16,
    /// The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// What the morph targets are called, before their numbers
    #[arg(long, default_value = "learned")]
    name: String,
    /// Also write the deformer by itself, for `[learned]` in a rig file
    #[arg(long, value_name = "FILE.json", value_parser = json_path)]
    model: Option<PathBuf>,
    #[command(flatten)]
    out: Destination,
    #[command(flatten)]
    input: InputArgs,
}

fn json_path(text: &str) -> Result<PathBuf, &'static str> {
    let is_json = |path: &PathBuf| ends_in(path, "json");
    Some(PathBuf::from(text)).filter(is_json).ok_or("its name must end in .json")
}

pub(super) fn run(args: Args) -> Result<()> {
    let inputs: Vec<PathBuf> =
        args.input.paths.iter().chain(&args.poses).chain([&args.shapes]).cloned().collect();
    args.out.run(&inputs, || {
        args.model.iter().try_for_each(|path| args.out.overwrite.check(path, &inputs))?;
        let mut rig: Rig = args.input.load_for(&args.out.output)?;
        let (poses, shapes) = args.examples(&mut rig)?;
        output::warn(&rig.warnings);
        let options =
            LearnOptions { morphs: args.morphs.into(), hidden: args.hidden.into(), seed: args.seed };
        let (bar, named) = (Bar::new(args.out.quiet), |error: Error| error.in_file(&args.shapes));
        let learned: Learned =
            learn(&rig.character, &poses, &shapes, &options, &|stage, done| bar.show(stage, done))
                .map_err(named)?;
        drop(bar);
        output::warn(&Vec::from_iter(learned.warnings.iter().cloned().map(named)));
        learned
            .deformer
            .add_to(&mut rig.character, &args.name)
            .map_err(|it| it.in_file(&args.input.paths[0]))?;
        if let Some(path) = &args.model {
            args.out.overwrite.save(path, learned.deformer.to_json().as_bytes(), &rig.files_read)?;
        }
        args.out.write(&rig.character, rig.options, &rig.files_read)?;
        args.out.report(&to_json(&learned), &summary(&learned, &args.out.output))
    })
}

impl Args {
    fn examples(&self, rig: &mut Rig) -> Result<(Vec<Pose>, Vec<Vec<DVec3>>)> {
        let options: ImportOptions = self.input.options().over(ImportOptions::default());
        let source: &Path = self.poses.as_ref().unwrap_or(&self.input.paths[0]);
        let clip: Clip = self.clip(rig, &options).map_err(|error| error.in_file(source))?;
        let (character, scale) = (&rig.character, self.shapes_scale);
        let pose = |time: f64| {
            let mut pose: Pose = clip.sample(&character.skeleton, time);
            pose.curves.truncate(character.skeleton.curves.len());
            pose
        };
        let first: Vec<DVec3> = Poser::new(character)?.vertices(&pose(0.0))?;
        if first.is_empty() {
            return Err(Error::new("it has no mesh").in_file(&self.input.paths[0]));
        }
        let shapes: VertexAnimation = if VertexAnimation::is_point_cache(&self.shapes) {
            VertexAnimation::read_point_cache(&self.shapes, &first, scale, options.obj_rate)?
        } else {
            let mut imported: Imported = import::load(&self.shapes, &ImportOptions { scale, ..options })?;
            imported.character.clips.truncate(1);
            rig.warnings.extend(imported.warnings);
            rig.files_read.extend(imported.files_read);
            let rate: Option<f64> = clip.frame_rate().filter(|_| !self.shapes.is_dir());
            let shapes = VertexAnimation::of(&imported.character, rate);
            let shapes = shapes.and_then(|mut shapes| shapes.reorder(&first).map(|()| shapes));
            shapes.map_err(|error| error.in_file(&self.shapes))?
        };
        let times: Vec<f64> =
            frame_times(&clip, &shapes.takes[0].times).map_err(|it| it.in_file(&self.shapes))?;
        rig.files_read.push(self.shapes.clone());
        Ok((times.into_iter().map(pose).collect(), shapes.frames))
    }

    /// On the rig's skeleton.
    fn clip(&self, rig: &mut Rig, options: &ImportOptions) -> Result<Clip> {
        let mut joined = Character::new(rig.character.skeleton.clone());
        if let Some(path) = &self.poses {
            let imported: Imported =
                import::load(path, &ImportOptions { meshes: false, scale: 1.0, ..options.clone() })?;
            let warnings = import::join(&mut joined, &imported.character)?.warnings();
            rig.warnings.extend(imported.warnings.into_iter().chain(warnings).map(|it| it.in_file(path)));
            rig.files_read.extend(imported.files_read);
        }
        let clips: &[Clip] = if self.poses.is_some() { &joined.clips } else { &rig.character.clips };
        let name: &str = match (&self.clip, clips) {
            (Some(name), _) => name,
            (None, [only]) => &only.name,
            (None, _) => "poses",
        };
        clips.iter().find(|clip| clip.name == name).cloned().ok_or_else(|| {
            Error::new(format!("it has no clip named {name:?}"))
                .with_help("name the examples' clip with --clip, or their file with --poses")
                .with_suggestion(name, clips.iter().map(|clip| &*clip.name))
        })
    }
}

/// When in `clip` each shape is: one on every key, one on every frame, or at their own `times`.
fn frame_times(clip: &Clip, times: &[f64]) -> Result<Vec<f64>> {
    let tracks = clip.joints.iter().flat_map(|tracks| &tracks.rotation);
    let keys: &[f64] = tracks.map(|track| &*track.times).max_by_key(|times| times.len()).unwrap_or_default();
    let (count, last) = (times.len(), times[times.len() - 1]);
    let frames: usize =
        clip.frame_rate().map_or(keys.len(), |rate| (clip.duration * rate).round() as usize + 1);
    if keys.len() == count {
        Ok(keys.to_vec())
    } else if frames == count || (last - clip.duration).abs() < 0.25 * last / count as f64 {
        Ok((0..count).map(|frame| clip.duration * frame as f64 / (count - 1).max(1) as f64).collect())
    } else {
        Err(Error::new(format!("it has {count} frames, but the clip {:?} has {frames}", clip.name))
            .with_help("export every frame from the first to the last, or give their rate with --obj-rate"))
    }
}

fn to_json(Learned { deformer, seen, unseen, .. }: &Learned) -> Value {
    let gap = |gap: &Gap| {
        let ([rms_before, max_before], [rms_after, max_after]) = (gap.before, gap.after);
        json!({
            "examples": gap.examples, "removed": gap.removed(),
            "rms_before": rms_before, "rms_after": rms_after, "max_before": max_before, "max_after": max_after,
        })
    };
    json!({
        "networks": deformer.network_count(),
        "morphs": deformer.morph_count(),
        "deltas": deformer.delta_count(),
        "multiplications": deformer.multiplications(),
        "seen": gap(seen),
        "unseen": gap(unseen),
    })
}

fn summary(Learned { deformer, seen, unseen, .. }: &Learned, path: &Path) -> String {
    let mut table =
        Table::new(&["poses", ">count", ">RMS before", ">after", ">removed", ">max before", ">after"]);
    for (name, gap) in [("seen", seen), ("unseen", unseen)] {
        let [rms, most] = [0, 1].map(|at| [gap.before[at], gap.after[at]].map(|it| format!("{it:.2e}")));
        let removed: String = format!("{:.1}%", 100.0 * gap.removed());
        table.row(&[&name, &gap.examples, &rms[0], &rms[1], &removed, &most[0], &most[1]]);
    }
    let closing: String = format!(
        "wrote {}: {} with {} multiplications a pose, and {} with {} deltas",
        path.display(),
        output::counted(deformer.network_count(), "network"),
        deformer.multiplications(),
        output::counted(deformer.morph_count(), "morph"),
        deformer.delta_count()
    );
    format!("{table}\n{}", output::printable(&closing))
}
