//! `corners = "cape"`: a sheet that is fitted to a humanoid's back.

use glam::{DAffine3, DVec3};

use crate::Result;
use crate::rig::Value;
use crate::source::Character;
use crate::source::surface::{self, quantile};

/// These are shares of half the distance between the shoulders.
const COLLAR_HEIGHT: f64 = 0.12;
const COLLAR_WIDTH: f64 = 0.85;
const HEM_WIDTH: f64 = 1.7;
/// From the back, at the collar and further down.
const COLLAR_GAP: f64 = 0.06;
const GAP: f64 = 0.25;
/// How far the back is behind the shoulder joints, where no mesh tells.
const BARE_BACK: f64 = 0.5;
/// The share of the surface that may lie behind the cape, such as a tail or a hilt.
const STRAYS: f64 = 0.02;

/// From behind the shoulders to the height of the knees, clear of the body at rest. `blamed` is the value that asked.
pub(super) fn corners(blamed: &Value, character: &Character) -> Result<[DVec3; 4]> {
    let model: Vec<DAffine3> = character.skeleton.rest_model();
    let place =
        |part: &str| blamed.humanoid_part(part, &character.skeleton).map(|joint| model[joint].translation);
    let (left, right) = (place("left_upper_arm")?, place("right_upper_arm")?);
    let (across, half_width) = ((left - right).with_y(0.0) / 2.0).normalize_and_length();
    let collar: DVec3 = left.midpoint(right) + DVec3::Y * (COLLAR_HEIGHT * half_width);
    let length: f64 = collar.y - place("left_shin")?.y;
    if !(half_width > 0.0 && length > 0.0) {
        return Err(blamed.error("a cape can be fitted only to a humanoid that stands along +Y at rest"));
    }
    let backward: DVec3 = DVec3::Y.cross(across);

    // For each point of the back: the share of the way down to the hem, and its distance behind the collar.
    let offsets = surface::samples(character, &model).into_iter().map(|sample| sample.place - collar);
    let back: Vec<(f64, f64)> = offsets
        .filter(|offset| offset.dot(across).abs() < half_width && (-length..0.0).contains(&offset.y))
        .map(|offset| (-offset.y / length, offset.dot(backward)))
        .collect();
    let (upper, lower) = back.iter().partition::<Vec<(f64, f64)>, _>(|point| point.0 < 0.1);
    let shoulder_depth: f64 = match upper.is_empty() {
        true => BARE_BACK * half_width,
        false => quantile(upper.iter().map(|point| point.1), 1.0 - STRAYS),
    };
    let collar_depth: f64 = shoulder_depth + COLLAR_GAP * half_width;
    let flares = lower.iter().map(|&(down, depth)| (depth + GAP * half_width - collar_depth) / down);
    let flare: f64 = quantile(flares, 1.0 - STRAYS).clamp(half_width, half_width.max(0.5 * length));

    let top: DVec3 = collar + backward * collar_depth;
    let hem: DVec3 = top + backward * flare - DVec3::Y * length;
    let [at_top, at_hem] = [COLLAR_WIDTH, HEM_WIDTH].map(|share| across * (share * half_width));
    Ok([top + at_top, top - at_top, hem + at_hem, hem - at_hem])
}
