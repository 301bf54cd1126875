//! One clip as a BVH file.

use std::f64::consts::{PI, TAU};
use std::fmt::Write;

use glam::{Affine3A, DAffine3, DQuat, DVec3, EulerRot};
use sinew_runtime::{Clip, Kernels, Matrix3x4, Pack};
use sinew_source::names::make_unique;
use sinew_source::{Error, Result};

use crate::evaluate::driven_pose;

/// The most numbers that a file gets.
const MOST_NUMBERS: usize = 100_000_000;
/// A joint that shifts by less, as a share of the skeleton's size, gets no position channels.
const STILL: f64 = 1e-4;

/// The times of a BVH file's frames: those of the clip's source if it had 24 to 240 a second, or else 60 a second.
pub fn bvh_times(clip: Clip) -> Vec<f64> {
    let rate = clip.frame_numbers().map(|it| it.rate.abs()).filter(|rate| (23.9..=240.1).contains(rate));
    let steps = (clip.duration() * rate.unwrap_or(60.0)).round().min(MOST_NUMBERS as f64) as usize;
    (0..=steps).map(|frame| clip.duration() * frame as f64 / steps.max(1) as f64).collect()
}

/// `clip` with its root motion, in the pack's units. The zero pose is the rest pose. BVH has no scale, so a scaled joint only
/// moves those below it. `poses` has the model matrices at each of [`bvh_times`], to use in place of the clip's own.
///
/// # Errors
/// If the file would be too large, or `poses` doesn't fit.
pub fn to_bvh(pack: &Pack, clip: Clip, poses: Option<Vec<Vec<Affine3A>>>) -> Result<String> {
    let (times, count) = (bvh_times(clip), pack.skeleton().joint_count());
    if times.len().saturating_mul(3 * count) > MOST_NUMBERS {
        return Err(Error::new(format!("its {} frames are too many for a BVH file", times.len())));
    }
    let poses =
        poses.map_or_else(|| times.iter().map(|&time| model(pack, Some(clip), time)).collect(), Ok)?;
    if poses.len() != times.len() || poses.iter().any(|pose| pose.len() != count) {
        return Err(Error::new("there must be a matrix for each joint on each frame"));
    }
    let tree = Tree::new(pack)?;
    let in_world = |(pose, &time): (&Vec<Affine3A>, &f64)| {
        let root = clip.motion().root_delta(0.0, time);
        tree.locals(
            pose,
            DAffine3::from_rotation_translation(DQuat::from_rotation_y(root.yaw), root.translation.into()),
        )
    };
    let frames: Vec<Vec<(DVec3, DQuat)>> = poses.iter().zip(&times).map(in_world).collect();
    let size: f64 = tree.offsets.iter().map(|it| it.length()).fold(0.0, f64::max);
    let shifts = |joint: usize| {
        joint == 0 || frames.iter().any(|it| it[joint].0.distance(tree.offsets[joint]) > STILL * size)
    };
    let shifts: Vec<bool> = (0..tree.names.len()).map(shifts).collect();

    let mut text = String::from("HIERARCHY\n");
    tree.write(&shifts, &mut text);
    let interval: f64 = times.get(1).copied().unwrap_or(1.0 / 30.0);
    _ = writeln!(text, "MOTION\nFrames: {}\nFrame Time: {interval:.9}", times.len());
    let mut angles: Vec<DVec3> = vec![DVec3::ZERO; shifts.len()];
    for frame in &frames {
        let mut numbers: Vec<String> = Vec::new();
        for ((&(place, rotation), before), &shifts) in frame.iter().zip(&mut angles).zip(&shifts) {
            *before = euler_near(rotation, *before);
            numbers.extend(place.to_array().into_iter().filter(|_| shifts).map(|it| format!("{it:.6}")));
            numbers.extend(before.to_array().map(|angle| format!("{:.4}", angle.to_degrees())));
        }
        _ = writeln!(text, "{}", numbers.join(" "));
    }
    Ok(text)
}

fn model(pack: &Pack, clip: Option<Clip>, time: f64) -> Result<Vec<Affine3A>> {
    let mut model = vec![Matrix3x4::IDENTITY; pack.skeleton().joint_count()];
    Kernels::new(pack.skeleton()).local_to_model(&driven_pose(pack, clip, time, &[])?, &mut model)?;
    Ok(model.into_iter().map(Affine3A::from).collect())
}

/// The angles about Z, X and Y that are nearest to those `before`, so that an editor's curves don't jump.
fn euler_near(rotation: DQuat, before: DVec3) -> DVec3 {
    let (z, x, y) = rotation.to_euler(EulerRot::ZXY);
    let [a, b] = [DVec3::new(z, x, y), DVec3::new(z + PI, PI - x, y + PI)]
        .map(|it| it + TAU * ((before - it) / TAU).round());
    if a.distance(before) <= b.distance(before) { a } else { b }
}

/// The file's joints. A skeleton with several roots gets one more above them.
struct Tree {
    names: Vec<String>,
    parents: Vec<Option<usize>>,
    offsets: Vec<DVec3>,
    /// The model rotation of each of the pack's joints, at rest.
    rest: Vec<DQuat>,
}

impl Tree {
    fn new(pack: &Pack) -> Result<Self> {
        let joints = || pack.skeleton().joints();
        let added = usize::from(joints().filter(|joint| joint.parent.is_none()).count() != 1);
        let word = |name: &str| {
            name.replace(|c: char| c.is_whitespace() || c.is_control() || "{}#".contains(c), "_")
        };
        let own = joints().map(|joint| if joint.name.is_empty() { "joint".into() } else { word(joint.name) });
        let mut names: Vec<String> = own.chain((0..added).map(|_| "top".into())).collect();
        make_unique(&mut names);
        names.rotate_right(added);
        let parents = joints().map(|joint| joint.parent.map(|it| it + added).or((added == 1).then_some(0)));
        let rest: Vec<Affine3A> = model(pack, None, 0.0)?;
        let mut tree = Self {
            names,
            parents: (0..added).map(|_| None).chain(parents).collect(),
            offsets: Vec::new(),
            rest: rest.iter().map(|it| rotation_of(it.as_daffine3())).collect(),
        };
        tree.offsets = tree.locals(&rest, DAffine3::IDENTITY).into_iter().map(|it| it.0).collect();
        // Readers disagree on whether a root's positions are added to its offset.
        tree.offsets[0] = DVec3::ZERO;
        Ok(tree)
    }

    /// Each joint's place and turn from its rest pose, as its parent sees them.
    fn locals(&self, pose: &[Affine3A], root: DAffine3) -> Vec<(DVec3, DQuat)> {
        let own = pose.iter().zip(&self.rest).map(|(matrix, rest)| {
            let matrix: DAffine3 = root * matrix.as_daffine3();
            (matrix.translation, rotation_of(matrix) * rest.conjugate())
        });
        let added = (pose.len()..self.names.len()).map(|_| (root.translation, rotation_of(root)));
        let world: Vec<(DVec3, DQuat)> = added.chain(own).collect();
        let local = |(&(place, turn), parent): (&(DVec3, DQuat), &Option<usize>)| {
            let (origin, above) = parent.map_or((DVec3::ZERO, DQuat::IDENTITY), |it| world[it]);
            (above.conjugate() * (place - origin), above.conjugate() * turn)
        };
        world.iter().zip(&self.parents).map(local).collect()
    }

    /// Joints come in the order of the pack, which is depth first.
    fn write(&self, shifts: &[bool], text: &mut String) {
        let mut open: Vec<usize> = Vec::new();
        let offset = |it: DVec3| format!("OFFSET {:.6} {:.6} {:.6}", it.x, it.y, it.z);
        let indent = |depth: usize| "\t".repeat(depth.min(32));
        for (joint, name) in self.names.iter().enumerate() {
            let (tabs, kind) = (indent(open.len()), if joint == 0 { "ROOT" } else { "JOINT" });
            let channels: &str = if shifts[joint] { "6 Xposition Yposition Zposition" } else { "3" };
            _ = writeln!(text, "{tabs}{kind} {name}\n{tabs}{{\n{tabs}\t{}", offset(self.offsets[joint]));
            _ = writeln!(text, "{tabs}\tCHANNELS {channels} Zrotation Xrotation Yrotation");
            open.push(joint);
            let next: Option<usize> = self.parents.get(joint + 1).copied().flatten();
            if next != Some(joint) {
                _ = writeln!(
                    text,
                    "{tabs}\tEnd Site\n{tabs}\t{{\n{tabs}\t\t{}\n{tabs}\t}}",
                    offset(0.3 * self.offsets[joint])
                );
            }
            while open.pop_if(|top| Some(*top) != next).is_some() {
                _ = writeln!(text, "{}}}", indent(open.len()));
            }
        }
    }
}

/// None for a joint that is scaled to nothing.
fn rotation_of(matrix: DAffine3) -> DQuat {
    Some(matrix.to_scale_rotation_translation().1.normalize()).filter(|it| it.is_finite()).unwrap_or_default()
}
