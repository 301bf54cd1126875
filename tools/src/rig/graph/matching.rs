//! A node with the key `match`.

use super::node::Reader;
use super::{Kind, Table, Value};
use crate::Result;
use crate::rig::moments::Clock;
use crate::source::graph::Text;
use crate::source::matching::{Feature, Follow, Matching, Measure, Part, Tag};
use crate::source::{Character, Skeleton};

#[rustfmt::skip]
pub(super) const KEYS: [&str; 14] = [
    "velocity", "facing", "follow", "leash", "half_life", "turn_half_life", "interval", "duration", "jump_cost",
    "features", "tags", "leave_out", "mirrored", "rate",
];

pub(super) fn read(reader: &mut Reader, table: &Table) -> Result<Matching> {
    const FOLLOWS: [(&str, Follow); 3] =
        [("held", Follow::Held), ("data", Follow::Data), ("controller", Follow::Controller)];
    let (character, list) = (reader.character, table.require("match")?);
    let mut matching = Matching::new(clips(list, character)?);
    matching.features = match table.get("features") {
        Some(list) if list.list().is_empty() => return Err(list.expected("at least one feature")),
        Some(list) => list
            .list()
            .iter()
            .map(|it| features(it, &character.skeleton))
            .collect::<Result<Vec<_>>>()?
            .concat(),
        None => Feature::of_biped(&character.skeleton, reader.feet).map_err(|error| list.blame(error))?,
    };
    matching.left_out = table.read("leave_out", |list| parts(list, character))?.unwrap_or_default();
    matching.tags = table
        .entries("tags")?
        .iter()
        .map(|(name, value)| tag(name, value, character))
        .collect::<Result<_>>()?;
    matching.mirrored = table.read("mirrored", Value::bool)?;
    (matching.velocity, matching.facing) = (table.read("velocity", vector)?, table.read("facing", vector)?);
    matching.interval = table.read("interval", Value::expression)?.unwrap_or(matching.interval);
    matching.follows = table.read("follow", |word| word.choice(&FOLLOWS))?.unwrap_or_default();
    matching.leash = table.read("leash", Value::positive)?;
    matching.half_life = table.read("half_life", half_life)?.unwrap_or(matching.half_life);
    matching.turn_half_life = table.read("turn_half_life", half_life)?.unwrap_or(matching.half_life);
    matching.duration = table.read("duration", Value::not_negative)?.unwrap_or(matching.duration);
    matching.jump_cost = table.read("jump_cost", Value::not_negative)?.unwrap_or(matching.jump_cost);
    let rate =
        |value: &Value| value.number_that("from 5 to 240 rows a second", |it| (5.0..=240.0).contains(&it));
    matching.rate = table.read("rate", rate)?.unwrap_or(matching.rate);

    reader.matches_motion = true;
    if matching.mirrored != Some(false) {
        reader.first_mirror.get_or_insert_with(|| list.clone());
    }
    Ok(matching)
}

fn half_life(value: &Value) -> Result<f64> {
    value.number_that("from 0.01 to 10 seconds", |it| (0.01..=10.0).contains(&it))
}

fn vector(value: &Value) -> Result<[Text; 2]> {
    let [first, second] = value.list() else {
        return Err(value.expected("two expressions, as in [\"velocity_x\", \"velocity_z\"]"));
    };
    Ok([first.expression()?, second.expression()?])
}

/// The clips in a list of names and patterns.
fn clips(list: &Value, character: &Character) -> Result<Vec<Text>> {
    let mut found: Vec<Text> = Vec::new();
    for item in list.list() {
        let indices: Vec<usize> =
            item.matches_in("clip", character.clips.iter().map(|clip| clip.name.as_str()))?;
        found.extend(
            indices
                .into_iter()
                .map(|it| Text { text: character.clips[it].name.clone(), origin: item.origin() }),
        );
    }
    Ok(found)
}

/// A list of names, patterns, and tables with a clip's frames or times.
fn parts(list: &Value, character: &Character) -> Result<Vec<Part>> {
    let mut found: Vec<Part> = Vec::new();
    for item in list.list() {
        if !matches!(item.kind(), Kind::Table(_)) {
            found.extend(clips(item, character)?.into_iter().map(|clip| Part { clip, times: None }));
            continue;
        }
        let table: Table = item.table(&["clip", "frames", "times"])?;
        let name: &Value = table.require("clip")?;
        let clock = Clock::of(&character.clips[name.clip(character)?], None);
        let [start, end] = match (table.get("frames"), table.get("times")) {
            (Some(frames), None) => clock.frames(frames)?,
            (None, Some(times)) => clock.times(times)?,
            _ => return Err(item.error("give either frames or times")),
        };
        if end < start {
            return Err(item.error("it ends before it starts"));
        }
        found.push(Part { clip: name.text()?, times: Some([start, end]) });
    }
    Ok(found)
}

fn tag(name: &Value, value: &Value, character: &Character) -> Result<Tag> {
    let table: Table = value.table(&["clips", "require", "forbid"])?;
    let (require, forbid) =
        (table.read("require", Value::expression)?, table.read("forbid", Value::expression)?);
    if require.is_none() && forbid.is_none() {
        return Err(value
            .error("nothing uses this tag")
            .with_help("give it a condition: require = \"crouching\", or forbid"));
    }
    Ok(Tag { name: name.text()?, parts: parts(table.require("clips")?, character)?, require, forbid })
}

/// One table may name several joints.
fn features(value: &Value, skeleton: &Skeleton) -> Result<Vec<Feature>> {
    let table: Table = value.table(&["position", "velocity", "trajectory", "times", "posture", "weight"])?;
    let of_joints = |names: &Value, measure: fn(usize) -> Measure| {
        Ok(names.joints(skeleton)?.into_iter().map(measure).collect())
    };
    let measures: Result<Vec<Measure>> =
        match ["position", "velocity", "trajectory", "times", "posture"].map(|key| table.get(key)) {
            [Some(names), None, None, None, None] => of_joints(names, Measure::Position),
            [None, Some(names), None, None, None] => of_joints(names, Measure::Velocity),
[None, None, None, None, Some(counts)] => Ok(Vec::from_iter(counts.bool()?.then_some(Measure::Posture))),
            [None, None, Some(what), times, None] => {
                let time = |value: &Value| {
                    value.number_that("seconds ahead, above 0 and up to 10", |it| it > 1e-3 && it <= 10.0)
                };
                let times: Vec<f64> =
                    times.map_or(Ok(Feature::TIMES.into()), |list| list.list().iter().map(time).collect())?;
                let is_facing: bool = what.choice(&[("position", false), ("facing", true)])?;
                Ok(vec![if is_facing { Measure::PathFacing(times) } else { Measure::PathPosition(times) }])
            }
            _ => Err(value.error(
                "a feature is one of `position`, `velocity`, `posture` and `trajectory`, and only the last has `times`",
            )),
        };
    let weight =
        |value: &Value| value.number_that("a weight from 0.001 to 1,000", |it| (1e-3..=1e3).contains(&it));
    let weight: f64 = table.read("weight", weight)?.unwrap_or(1.0);
    Ok(measures?.into_iter().map(|measure| Feature { measure, weight }).collect())
}
