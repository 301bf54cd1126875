//! The baker: its guarantee, its choices, and what it refuses.

mod choices;
mod corpus;
mod damage;
mod guarantee;
mod judge;
mod random;
mod refusals;

use glam::{DQuat, DVec3};
use sinew_tools::bake::{BakeOptions, Baked, Optimize, bake};
use sinew_tools::source::{Character, Clip, Joint, Skeleton, Track, Transform};

const ENCODINGS: [Optimize; 2] = [Optimize::Speed, Optimize::Size];

fn options(optimize: Optimize) -> BakeOptions {
    BakeOptions { optimize, ..Default::default() }
}

/// With the default tolerance, which must be met.
fn baked(character: &Character, optimize: Optimize) -> Baked {
    let baked = bake(character, &options(optimize)).unwrap();
    assert_eq!(baked.warnings, []);
    baked
}

/// A chain of joints 20 cm apart, named `j0` and so on, with one clip, `clip`, that has no tracks yet.
fn chain(joints: usize, duration: f64) -> Character {
    let rest = Transform { translation: DVec3::Y * 0.2, ..Transform::IDENTITY };
    let joint = |index: usize| Joint::new(format!("j{index}"), index.checked_sub(1), rest);
    let mut character = Character::new(Skeleton::new((0..joints).map(joint).collect()));
    character.clips.push(Clip::new("clip", &character.skeleton, duration));
    character
}

fn keyed<T: sinew_tools::source::Key>(times: &[f64], value: impl Fn(f64) -> T) -> Option<Track<T>> {
    Some(Track::linear(times, times.iter().map(|&time| value(time)).collect()))
}

fn frames(count: u32, rate: f64) -> Vec<f64> {
    (0..count).map(|frame| f64::from(frame) / rate).collect()
}

fn sway(time: f64) -> DQuat {
    DQuat::from_rotation_z(0.5 * (3.0 * time).sin()) * DQuat::from_rotation_x(0.3 * (5.0 * time).cos())
}
