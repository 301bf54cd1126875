//! From the options of `sinew render` to the frames of its picture.

use std::path::PathBuf;

use sinew_runtime::{Clip, Dynamics, Mesh, Pack};

use super::{Args, open_other};
use crate::cli::picture::{dressed, encode, is_gif};
use crate::cli::subject::{Subject, matching};
use crate::cli::{open, output};
use crate::render::{Caption, Figure, Frame, Performance, Rehearsal, set_beside};
use crate::rig::RigOptions;
use crate::{Error, Result};

const MOST_FRAMES: u32 = 400;
/// How long a flock is followed for, and a cycle over uneven ground at least, in seconds.
const FLOCK_SECONDS: f64 = 8.0;
const GROUND_SECONDS: f64 = 2.0;
const FALL_SECONDS: f64 = 3.0;

pub(super) struct Scene<'p> {
    pub args: &'p Args,
    pub subject: &'p Subject,
    pub pack: &'p Pack<'p>,
    pub source: Option<&'p Pack<'p>>,
}

impl<'p> Scene<'p> {
    /// The file's bytes, a line about it, and any further files that were read.
    pub fn draw(&self) -> Result<(Vec<u8>, String, Vec<PathBuf>)> {
        let (args, played) = (self.args, self.source.unwrap_or(self.pack));
        let mut clips: Vec<Option<Clip>> = args.clip.find_all(played)?.into_iter().map(Some).collect();
        clips.extend(clips.is_empty().then(|| played.clip(0).filter(|_| !args.rest && args.flock.is_none())));
        let other: Option<(Subject, Option<String>)> =
            args.beside.as_ref().map(|file| self.other(file.as_ref(), &clips)).transpose()?;
        let other_pack: Option<Pack> = other.as_ref().map(|it| it.0.pack()).transpose()?;

        let mut figure: Figure =
            dressed(self.subject, self.pack, self.meshes()?)?.on(args.ground.unwrap_or_default());
        if args.colliders {
            figure = figure.with_colliders(self.pack);
        }
        let (mut frames, mut seconds) = (Vec::new(), 0.0);
        for &clip in &clips {
            let (times, length) = self.times(clip, clips.len() as u32);
            let name: &str = clip.filter(|_| clips.len() > 1).map_or("", |clip| clip.name());
            let decimals: usize = if times.get(1).is_some_and(|&step| step < 0.02) { 3 } else { 2 };
            let mut own: Vec<Frame> = self.frames(&figure, clip, &times)?;
            for (frame, time) in own.iter_mut().zip(&times).filter(|_| length > 0.0 || clip.is_some()) {
                frame.label = format!("{name} {time:.decimals$} s").trim_start().into();
            }
            if let (Some((subject, take)), Some(pack), Some(clip)) = (&other, &other_pack, clip) {
                let theirs: Vec<Frame> =
                    same_moments(clip, &times, pack, take.as_deref().unwrap_or(clip.name()))?;
                let meshes: Vec<Mesh> = pack.meshes().filter(|_| !args.skeleton).collect();
                set_beside(&mut figure, &mut own, dressed(subject, pack, meshes)?, theirs, args.view);
            }
            frames.append(&mut own);
            seconds += length;
        }

        let title: String = match (&clips[..], args.flock) {
            (_, Some(count)) => format!("a flock of {count}"),
            ([only], None) => only.map_or("the rest pose", |clip| clip.name()).into(),
            _ => output::counted(clips.len(), "clip"),
        };
        let length: String =
            if clips[0].is_some() || seconds > 0.0 { format!("{seconds:.2} s   ") } else { String::new() };
        let detail: String = length + &output::counted(self.pack.skeleton().joint_count(), "joint");
        let (bytes, (width, height)) = encode(
            &args.output,
            &figure,
            &frames,
            args.view,
            Caption { title: &title, detail: &detail },
            seconds,
        )?;
        Ok((
            bytes,
            format!("{title}, {width} x {height}"),
            other.iter().flat_map(|it| it.0.files_read().to_vec()).collect(),
        ))
    }

    /// What `--beside` draws, and the name of its clip if that is another.
    fn other(&self, file: Option<&PathBuf>, clips: &[Option<Clip>]) -> Result<(Subject, Option<String>)> {
        let [Some(clip)] = clips else {
            return Err(Error::new("--beside draws one clip").with_help("name it with --clip"));
        };
        let options: RigOptions = self.args.input.options();
        let origin = self.subject.rig().and_then(|rig| rig.origins.iter().find(|it| it.clip == clip.name()));
        match (file.or(self.args.source.as_ref()), origin) {
            (Some(file), _) => Ok((open_other(file, &options, Some(clip.name()))?, None)),
            (None, Some(origin)) => {
                Ok((open_other(&origin.path, &options, Some(&origin.take))?, Some(origin.take.clone())))
            }
            (None, None) => {
                Err(Error::new(format!("nothing here says what {:?} was retargeted from", clip.name()))
                    .with_help("draw its rig file, or name the source, as in --beside walk.bvh"))
            }
        }
    }

    fn meshes(&self) -> Result<Vec<Mesh<'p>>> {
        let find = |name: &String| matching(name, "mesh", self.pack.meshes().map(|mesh| mesh.name()));
        let chosen: Vec<usize> = self.args.meshes.iter().map(find).collect::<Result<Vec<_>>>()?.concat();
        let is_drawn = |index: usize| !self.args.skeleton && (chosen.is_empty() || chosen.contains(&index));
        Ok(self.pack.meshes().enumerate().filter(|it| is_drawn(it.0)).map(|it| it.1).collect())
    }

    /// The times to draw one of `clips` at, and the seconds that they span. A cycle's end is left out, since it
    /// repeats the start.
    fn times(&self, clip: Option<Clip>, clips: u32) -> (Vec<f64>, f64) {
        let (args, loops) = (self.args, clip.is_some_and(|clip| clip.is_looping()));
        let mut seconds: f64 = clip.map_or(args.flock.map_or(0.0, |_| FLOCK_SECONDS), |clip| clip.duration());
        if loops && args.ground.is_some() && seconds > 0.0 {
            seconds *= (GROUND_SECONDS / seconds).ceil();
        }
        if args.ragdoll {
            seconds = FALL_SECONDS;
        }
        let usual: u32 = if is_gif(&args.output) {
            ((25.0 * seconds).round() as u32).max(2)
        } else if clips > 1 || args.flock.is_some() {
            6
        } else {
            12
        };
        let frames: u32 =
            if seconds > 0.0 { args.frames.unwrap_or(usual).min(MOST_FRAMES / clips).max(1) } else { 1 };
        let steps: u32 = if loops { frames } else { (frames - 1).max(1) };
        ((0..frames).map(|frame| seconds * f64::from(frame) / f64::from(steps)).collect(), seconds)
    }

    fn frames(&self, figure: &Figure, clip: Option<Clip<'p>>, times: &[f64]) -> Result<Vec<Frame>> {
        let (args, pack, source) = (self.args, self.pack, self.source);
        let mut dynamics = Dynamics::default();
        (dynamics.weight, dynamics.wind) = (if args.no_dynamics { 0.0 } else { 1.0 }, args.wind);
        let (flock, places_feet) = (args.flock.unwrap_or(0), args.ground.is_some() && !args.ragdoll);
        let performance = Performance {
            pack,
            source,
            clip: clip.and_then(|it| source.unwrap_or(pack).find_clip(it.name())),
            flock,
            places_feet,
            dynamics,
            falls: args.ragdoll,
        };
        if args.ragdoll && !pack.has_ragdoll() {
            return Err(
                Error::new("it has no ragdoll").with_help("add an empty [ragdoll] table to its rig file")
            );
        }
        let has_bodies: bool = crate::render::has_loose_bodies(pack)
            && !args.no_dynamics
            && args.set.is_empty()
            && clip.is_some_and(|clip| clip.kind() == sinew_runtime::ClipKind::Pose);
        if places_feet && pack.ik().feet_record().is_none() {
            return Err(
                Error::new("it has no feet to place").with_help("add an empty [feet] table to its rig file")
            );
        }
        if flock > 0 && !source.unwrap_or(pack).has_flock() {
            return Err(Error::new("it has no flock").with_help("give its rig file a [graph] and a [flock]"));
        }
        if flock > 0 || places_feet || source.is_some() || args.ragdoll || has_bodies {
            return performance.frames(figure, times);
        }
        let mut held: Vec<(usize, f32)> = Vec::new();
        for (name, value) in &args.set {
            let curves: Vec<usize> =
                matching(name, "curve", pack.skeleton().curves().map(|curve| curve.name))?;
            held.extend(curves.into_iter().map(|curve| (curve, *value)));
        }
        let mut frames: Vec<Frame> = Rehearsal { pack, clip, held: &held, dynamics }.frames(times)?;
        if pack.particle_system_names().len() > 0
            && clip.is_none_or(|clip| clip.kind() == sinew_runtime::ClipKind::Pose)
        {
            for (frame, mut played) in frames.iter_mut().zip(performance.frames(figure, times)?) {
                played.transform(played.simulated.transform.inverse());
                frame.particles = played.particles;
            }
        }
        Ok(frames)
    }
}

/// The clip `name` of `pack`, or its only one, on the frames of its source that `clip` is on at `times`.
fn same_moments(clip: Clip, times: &[f64], pack: &Pack, name: &str) -> Result<Vec<Frame>> {
    let index: usize = if pack.clips().len() == 1 { 0 } else { open::clip(pack, name)? };
    let theirs: Option<Clip> = pack.clip(index);
    let numbers = clip.frame_numbers().zip(theirs.and_then(|it| it.frame_numbers()));
    // Numbers that fall outside it are those of another file.
    let numbers = numbers.filter(|(ours, other)| {
        let within = -0.01..=theirs.map_or(0.0, |it| it.duration()) + 0.05;
        [0.0, clip.duration()].iter().all(|&time| within.contains(&other.time_of(ours.frame_at(time))))
    });
    let mut dynamics = Dynamics::default();
    dynamics.weight = 0.0;
    let rehearsal = Rehearsal { pack, clip: theirs, held: &[], dynamics };
    let at = |&time: &f64| {
        let time: f64 = numbers.map_or(time, |(ours, theirs)| theirs.time_of(ours.frame_at(time)));
        Ok(rehearsal.frames(&[time])?.remove(0))
    };
    times.iter().map(at).collect()
}
