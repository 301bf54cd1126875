//! A node with the key `match`.

use super::node::Reader;
use super::{Kind, Table, Value};
use crate::Result;
use crate::rig::keys::keys;
use crate::rig::moments::Clock;
use crate::source::graph::Text;
use crate::source::matching::{Feature, Follow, Matching, Measure, Part, Tag};
use crate::source::{Character, Skeleton};

keys! {
    /// These keys go on a node that has `match`.
    pub(super) static KEYS as "Motion matching" in "matching.md" {
        /// Two expressions: the wanted velocity along the world's X and Z.
        velocity: List(&Expression) => "The parameters `velocity_x` and `velocity_z`",
        /// Two expressions: the wanted facing along the world's X and Z.
        facing: List(&Expression) => "The parameters `facing_x` and `facing_z`, if there are any",
        /// What moves the character: the clips pulled toward the steered path, the clips alone, or the
        /// steered path alone.
        follow: Words(&["held", "data", "controller"]) => r#"`"held"`"#,
        /// The furthest that the character and the steered path get apart.
        leash: Number => "A sixth of the hips' height",
        /// The seconds in which steering makes half of a change of velocity.
        half_life: Number => "0.27",
        /// The seconds in which steering makes half of a change of facing.
        turn_half_life: Number => "`half_life`",
        /// The seconds between searches.
        interval: Expression => "0.1",
        /// The seconds over which a jump to another frame is smoothed.
        duration: Number => "0.25",
        /// How much lower a frame's cost must be than that of the playing frame, for the node to jump to
        /// it.
        jump_cost: Number => "0.1",
        /// What the search compares.
        features: List(&Of(&FEATURE_KEYS)) => "A biped's feet, hips, path and posture",
        /// Up to 16 sets of frames that a condition requires or forbids.
        tags: Each(&Of(&TAG_KEYS)),
        /// Clips, or parts of clips, that are never played.
        leave_out: List(&Any(&[Text, Of(&PART_KEYS)])),
        /// Also searches the mirror image of each clip.
        mirrored: Bool => "`true` if the skeleton has two sides",
        /// The searchable frames in each second of the clips, from 5 to 240.
        rate: Number => "60",
    }

    /// Give one of `position`, `velocity`, `trajectory` and `posture`.
    static FEATURE_KEYS as "A matching feature" in "matching.md" {
        /// Compares the positions of these joints.
        position: Names,
        /// Compares the velocities of these joints.
        velocity: Names,
        /// Compares the path ahead.
        trajectory: Words(&["position", "facing"]),
        /// For `trajectory`: the seconds ahead at which the path is compared.
        times: List(&Number) => "`[0.333, 0.667, 1]`",
        /// Prefers ordinary ways of standing to unusual ones.
        posture: Bool,
        /// How much the feature counts.
        weight: Number => "1",
    }

    /// Give `require`, `forbid` or both.
    static TAG_KEYS as "A matching tag" in "matching.md" {
        /// The clips, or parts of clips, that have the tag.
        clips: List(&Any(&[Text, Of(&PART_KEYS)])) => REQUIRED,
        /// While this holds, only tagged frames are played.
        require: Expression,
        /// While this holds, no tagged frame is played.
        forbid: Expression,
    }

    /// For example, `{ clip = "walks", frames = [100, 180] }`.
    static PART_KEYS as "A part of a clip" in "matching.md" with crate::rig::moments::SPAN_KEYS {
        /// The clip's name.
        clip: Text => REQUIRED,
    }
}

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
        let table: Table = item.table(&PART_KEYS.names())?;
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
    let table: Table = value.table(&TAG_KEYS.names())?;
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
    let table: Table = value.table(&FEATURE_KEYS.names())?;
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
