//! The invariants of a [`Character`], which users may have built by hand.

use std::collections::HashSet;

use glam::{DQuat, DVec3};
use sinew_formats::Pack;
use sinew_formats::records::MAX_JOINTS;
use sinew_source::{
    Character, Clip, ClipKind, Error, Interpolation, Mask, Pose, Result, Skeleton, Track, Transform,
};

use super::BakeOptions;

/// Leaves the product of two values finite in `f32`.
const LARGEST: f64 = 1e18;
const MAX_CURVES: usize = 65_535;

/// A value of a channel.
trait Checked: Copy {
    fn is_in_range(self) -> bool;

    fn check(self) -> Result<()> {
        check_range(self)
    }

    fn check_on_spline(self) -> Result<()> {
        self.check()
    }
}

impl Checked for f64 {
    fn is_in_range(self) -> bool {
        self.abs() <= LARGEST
    }
}

impl Checked for DVec3 {
    fn is_in_range(self) -> bool {
        self.to_array().into_iter().all(f64::is_in_range)
    }
}

impl Checked for DQuat {
    fn is_in_range(self) -> bool {
        self.to_array().into_iter().all(f64::is_in_range)
    }

    fn check(self) -> Result<()> {
        check_range(self)?;
        require((self.length() - 1.0).abs() < 0.05, || {
            format!("the rotation has length {}, and must have length 1", self.length())
        })
    }

    /// A spline is normalized after it is sampled, so a key that a cut adds to one has any length.
    fn check_on_spline(self) -> Result<()> {
        check_range(self)?;
        require(self.length_squared() > 0.0, || "the rotation has length 0".into())
    }
}

fn check_range(value: impl Checked) -> Result<()> {
    require(value.is_in_range(), || format!("a number is NaN, infinite or over {LARGEST:e}"))
}

fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(cause())) }
}

fn positive(name: &str, value: f64) -> Result<()> {
    require(value > 0.0 && value.is_in_range(), || {
        format!("the {name} must be a positive number, but is {value}")
    })
}

fn one_each(what: &str, found: usize, expected: usize) -> Result<()> {
    require(found == expected, || format!("it has {found} {what}, but needs {expected}"))
}

/// Checks that there are at most `limit` items with distinct names, and each of them.
fn each_named<T>(
    (what, limit): (&str, usize),
    items: &[T],
    name: fn(&T) -> &str,
    mut check: impl FnMut(&T) -> Result<()>,
) -> Result<()> {
    require(items.len() <= limit, || format!("there are {} {what}s, and a pack holds {limit}", items.len()))?;
    let mut names = HashSet::new();
    items.iter().try_for_each(|item| {
        require(names.insert(name(item)), || format!("another {what} has the same name"))
            .and_then(|()| check(item))
            .map_err(|error| error.at(format!("{what} {:?}", name(item))))
    })
}

pub(super) fn options(options: &BakeOptions) -> Result<()> {
    positive("tolerance", options.tolerance)?;
    positive("shell", options.shell)?;
    positive("curve tolerance", options.curve_tolerance)
}

pub(super) fn character(character: &Character) -> Result<()> {
    let Character { skeleton, clips, masks, .. } = character;
    joints(skeleton)?;
    each_named(("curve", MAX_CURVES), &skeleton.curves, |curve| &curve.name, |curve| curve.rest.check())?;
    each_named(("mask", Pack::MAX_MASKS), masks, |mask| &mask.name, |each| mask(each, skeleton))?;
    each_named(("clip", Pack::MAX_CLIPS), clips, |clip| &clip.name, |each| clip(each, skeleton))
}

fn joints(skeleton: &Skeleton) -> Result<()> {
    let (mut open, mut index): (Vec<usize>, usize) = (Vec::new(), 0);
    let check = |joint: &sinew_source::Joint| {
        while open.pop_if(|last| Some(*last) != joint.parent).is_some() {}
        require(open.last().copied() == joint.parent, || {
            "its parent must be the joint before it or one of that joint's ancestors (depth first)".into()
        })?;
        open.push(index);
        index += 1;
        transform(&joint.rest).map_err(|error| error.at("rest pose"))?;
        let mut bind = joint.inverse_bind.iter().flat_map(|matrix| matrix.to_cols_array());
        bind.try_for_each(f64::check).map_err(|error| error.at("inverse bind matrix"))
    };
    each_named(("joint", MAX_JOINTS), &skeleton.joints, |joint| &joint.name, check)
}

fn transform(transform: &Transform) -> Result<()> {
    transform.translation.check().and(transform.rotation.check()).and(transform.scale.check())
}

fn mask(mask: &Mask, skeleton: &Skeleton) -> Result<()> {
    one_each("joint weights", mask.joints.len(), skeleton.joints.len())?;
    one_each("curve weights", mask.curves.len(), skeleton.curves.len())?;
    mask.joints.iter().chain(&mask.curves).try_for_each(|weight| {
        require((0.0..=1.0).contains(weight), || format!("the weight {weight} is outside 0 to 1"))
    })
}

fn clip(clip: &Clip, skeleton: &Skeleton) -> Result<()> {
    require(clip.duration >= 0.0 && clip.duration.is_in_range(), || {
        format!("its duration is {}", clip.duration)
    })?;
    clip.source_start.check().map_err(|error| error.at("source start"))?;
    clip.tolerance.map_or(Ok(()), |tolerance| positive("tolerance", tolerance))?;
    one_each("joints", clip.joints.len(), skeleton.joints.len())?;
    one_each("curves", clip.curves.len(), skeleton.curves.len())?;
    if let ClipKind::Additive(reference) | ClipKind::MeshAdditive(reference) = &clip.kind {
        pose(reference, skeleton).map_err(|error| error.at("reference pose"))?;
    }
    for (joint, tracks) in skeleton.joints.iter().zip(&clip.joints) {
        track("translation", &tracks.translation)
            .and_then(|()| track("rotation", &tracks.rotation))
            .and_then(|()| track("scale", &tracks.scale))
            .map_err(|error| error.at(format!("joint {:?}", joint.name)))?;
    }
    let mut curves = skeleton.curves.iter().zip(&clip.curves);
    curves.try_for_each(|(curve, keys)| track(&format!("curve {:?}", curve.name), keys))
}

fn pose(pose: &Pose, skeleton: &Skeleton) -> Result<()> {
    one_each("joints", pose.joints.len(), skeleton.joints.len())?;
    one_each("curves", pose.curves.len(), skeleton.curves.len())?;
    pose.joints.iter().try_for_each(transform)?;
    pose.curves.iter().try_for_each(|value| value.check())
}

fn track<T: Checked>(name: &str, track: &Option<Track<T>>) -> Result<()> {
    track.as_ref().map_or(Ok(()), keys).map_err(|error| error.at(name))
}

fn keys<T: Checked>(track: &Track<T>) -> Result<()> {
    let Track { times, values, interpolation } = track;
    require(!times.is_empty(), || "it has no keys".into())?;
    one_each("values", values.len(), times.len())?;
    let mut tangents: &[[T; 2]] = &[];
    if let Interpolation::Cubic(pairs) = interpolation {
        one_each("pairs of tangents", pairs.len(), times.len())?;
        tangents = pairs;
    }
    let key = |index: usize| {
        times[index].check()?;
        require(index == 0 || times[index - 1] <= times[index], || "it is before the key before it".into())?;
        if tangents.is_empty() { values[index].check() } else { values[index].check_on_spline() }?;
        tangents.get(index).into_iter().flatten().try_for_each(|&tangent| check_range(tangent))
    };
    (0..times.len()).try_for_each(|index| key(index).map_err(|error| error.at(format!("key {index}"))))
}
