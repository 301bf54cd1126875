//! The lines that heat comes from, and which of them each point sees best.

use glam::DVec3;
use rayon::prelude::*;
use sinew_source::Skeleton;
use sinew_source::names::{CONTROLS, has_word};
use sinew_source::volume::{Solid, Surface, along_line};

/// A length through the air counts this many times more than one through the body.
const AIR: f64 = 10.0;
/// A shorter bone has no direction. As all lengths here, it is a share of the diagonal.
const SHORTEST: f64 = 1e-4;

/// From a joint to one of its children, or on from a last joint.
#[derive(Clone, Copy)]
pub(super) struct Bone {
    /// Which takes its weight.
    pub joint: usize,
    pub ends: [DVec3; 2],
}

/// What a point sees best.
#[derive(Clone)]
pub(super) struct Sight {
    /// More than one where bones meet.
    pub joints: Vec<usize>,
    pub distance: f64,
    /// The distance, with that through the air counted more.
    pub cost: f64,
}

impl Sight {
    pub const NOTHING: Self = Self { joints: Vec::new(), distance: f64::INFINITY, cost: f64::INFINITY };
}

/// The bones of the joints that are `wanted`, which lie `at` these places. Unless the user has `chosen`
/// them, those that look as if they deform nothing are left out.
pub(super) fn of(
    skeleton: &Skeleton,
    at: &[DVec3],
    wanted: &[bool],
    chosen: bool,
    solid: &Solid,
) -> Vec<Bone> {
    let joints = &skeleton.joints;
    let is_leaf = |joint: usize| skeleton.subtree(joint).len() == 1;
    let named = |joint: usize, words: &[&str]| !chosen && has_word(&joints[joint].name, words);
    let is_control: Vec<bool> =
        (0..joints.len()).map(|joint| skeleton.subtree(joint).all(|it| named(it, CONTROLS))).collect();
    let mut deforms: Vec<bool> = (0..joints.len())
        .map(|it| wanted[it] && !is_control[it] && !(is_leaf(it) && named(it, &["end", "nub"])))
        .collect();
    let mut lines: Vec<Vec<[DVec3; 2]>> = vec![Vec::new(); joints.len()];
    for (child, parent) in joints.iter().enumerate().filter_map(|(child, it)| Some((child, it.parent?))) {
        if !is_control[child] && at[parent].distance(at[child]) > SHORTEST {
            lines[parent].push([at[parent], at[child]]);
        }
    }
    // A root on the floor would take the inside of both legs.
    let lies_inside =
        |lines: &[[DVec3; 2]]| lines.iter().any(|&[a, b]| 3.0 * solid.air(a, b) < a.distance(b));
    let inside: Vec<bool> = lines.iter().map(|lines| lies_inside(lines)).collect();
    for joint in (0..joints.len()).filter(|_| !chosen) {
        let is_top: bool = skeleton.chain(joint).skip(1).all(|above| !deforms[above]);
        let leads_in: bool = skeleton.subtree(joint).any(|below| inside[below] && deforms[below]);
        deforms[joint] &= inside[joint] || !(is_top && leads_in);
    }
    let mut bones: Vec<Bone> = Vec::new();
    for (own, lines) in lines.iter().enumerate() {
        let Some(joint) = skeleton.chain(own).find(|&it| deforms[it]) else { continue };
        bones.extend(lines.iter().map(|&ends| Bone { joint, ends }));
        if joint == own && lines.is_empty() && !skeleton.subtree(own).skip(1).any(|below| deforms[below]) {
            bones.push(Bone { joint, ends: [at[own]; 2] });
        }
    }
    bones
}

/// What each point sees best of `bones`, and of what it `saw` before.
pub(super) fn look(saw: &mut [Sight], bones: &[Bone], surface: &Surface, solid: &Solid) {
    saw.par_iter_mut().zip(&surface.points).for_each(|(sight, &point)| improve(sight, point, bones, solid));
}

/// A last joint, such as a head, has no bone. Draws one for each, through the points that see it.
pub(super) fn tips(bones: &[Bone], surface: &Surface, sights: &[Sight]) -> Vec<Bone> {
    let drawn = |&Bone { joint, ends: [from, _] }: &Bone| {
        let own = (0..sights.len()).filter(|&point| sights[point].joints.contains(&joint));
        let area: f64 = own.clone().map(|point| surface.areas[point]).sum();
        let offset = |point: usize| (surface.points[point] - from) * (surface.areas[point] / area);
        Bone { joint, ends: [from, from + 1.25 * own.map(offset).sum::<DVec3>()] }
    };
    bones.iter().filter(|bone| bone.ends[0] == bone.ends[1]).map(drawn).collect()
}

/// The share of the surface that sees its bone mostly from within.
pub(super) fn visible(surface: &Surface, sights: &[Sight]) -> f64 {
    let clear = sights.iter().zip(&surface.areas).filter(|(sight, _)| sight.cost < 1.5 * sight.distance);
    clear.fold(0.0, |sum, (_, area)| sum + area) / surface.areas.iter().sum::<f64>()
}

/// Where Baran and Popović drop a bone that is hidden, this makes it dearer, so that a point on a
/// coat or a button still finds one.
fn improve(best: &mut Sight, point: DVec3, bones: &[Bone], solid: &Solid) {
    const TIE: f64 = 1.001;
    let spot = |bone: &Bone| bone.ends[0].lerp(bone.ends[1], along_line(point, bone.ends));
    let mut by_distance: Vec<(f64, &Bone)> =
        bones.iter().map(|bone| (spot(bone).distance(point).max(SHORTEST), bone)).collect();
    by_distance.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (distance, bone) in by_distance {
        if distance > best.cost * TIE {
            break;
        }
        let cost: f64 = distance + AIR * solid.air(point, spot(bone));
        if cost * TIE < best.cost {
            *best = Sight { joints: vec![bone.joint], distance, cost };
        } else if cost <= best.cost * TIE && !best.joints.contains(&bone.joint) {
            best.joints.push(bone.joint);
        }
    }
}
