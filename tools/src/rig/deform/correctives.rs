//! `[twists.NAME]`, `[correctives.NAME]` and `[rbf.NAME]`, which run in that order.

use glam::{DQuat, DVec3};
use sinew_formats::records::drivers::{MAX_INPUTS, MAX_WEIGHTS};

use super::effect;
use crate::Result;
use crate::rig::keys::{Holds, keys};
use crate::rig::{Kind, Table, Value};
use crate::source::{Character, Driver, DriverInput, Effect, ExamplePose, Measure, Skeleton};

const AXIS: Holds = Holds::Any(&[Holds::Words(&["x", "y", "z", "-x", "-y", "-z"]), Holds::Vector]);
const MEASURE: Holds = Holds::Words(&["rotation", "swing", "twist"]);

keys! {
    /// Spreads a joint's roll over twist joints, as from a wrist to a forearm.
    pub(crate) static TWIST_KEYS as "`[twists.NAME]`" in "deformation.md" {
        /// The joint whose roll is measured.
        joint: Text => REQUIRED,
        /// The axis of the roll, in that joint's own axes.
        axis: AXIS => "Along the bone",
        /// Each twist joint's share of the roll, from -1 to 1.
        shares: Each(&Number) => REQUIRED,
    }

    /// Changes curves or joints as one joint bends.
    pub(crate) static KEYS as "`[correctives.NAME]`" in "deformation.md" with effect::KEYS {
        /// The joint whose angle is measured.
        joint: Text => REQUIRED,
        /// The axis to measure by, in that joint's own axes.
        axis: AXIS => "Along the bone",
        /// The angle that is measured: the whole rotation, how far the axis swings, or the twist about the
        /// axis.
        measure: MEASURE => r#"`"twist"` if `axis` is given, or else `"swing"`"#,
        /// Two or more angles from the rest pose.
        angles: List(&Number) => REQUIRED,
        /// The corrective's strength at each of those angles.
        weights: List(&Number) => "`[0, 1]`",
    }

    /// Changes curves or joints by how near some joints are to example poses.
    pub(crate) static RBF_KEYS as "`[rbf.NAME]`" in "deformation.md" {
        /// The joints whose rotations are measured, up to 8.
        joint: Names => REQUIRED,
        /// The axis to measure by, in each joint's own axes.
        axis: AXIS => "Along the bone",
        /// What is compared: the whole rotation, where the axis swings to, or the twist about the axis.
        measure: MEASURE => r#"`"rotation"`"#,
        /// Up to 63 example poses.
        poses: Each(&Of(&EXAMPLE_KEYS)) => REQUIRED,
    }

    /// Give either a `rotation` or a `take`.
    static EXAMPLE_KEYS as "An example pose" in "deformation.md"
        with crate::rig::moments::MOMENT_KEYS, effect::KEYS {
        /// Each measured joint's rotation from its rest pose: degrees about X, then Y, then Z.
        rotation: List(&Vector),
        /// A take that shows the pose, at `frame` or `time`.
        take: Text,
    }
}

pub(super) fn read(root: &Table, character: &mut Character) -> Result<()> {
    type Read = fn(&Value, &Character) -> Result<Driver>;
    for (key, read) in [("twists", twist as Read), ("correctives", corrective), ("rbf", rbf)] {
        for (_, value) in root.entries(key)? {
            character.drivers.push(read(value, character)?);
        }
    }
    Ok(())
}

fn axis(value: &Value) -> Result<DVec3> {
    if let Kind::List(_) = value.kind() {
        return value.vec3()?.try_normalize().ok_or_else(|| value.error("this axis has no direction"));
    }
    let (x, y, z) = (DVec3::X, DVec3::Y, DVec3::Z);
    value.choice(&[("x", x), ("y", y), ("z", z), ("-x", -x), ("-y", -y), ("-z", -z)])
}

/// Toward the joint's furthest child, or else as [`from_parent`].
fn along_bone(skeleton: &Skeleton, joint: usize) -> Option<DVec3> {
    let children = skeleton.joints.iter().filter(|child| child.parent == Some(joint));
    let furthest =
        children.map(|child| child.rest.translation).max_by(|a, b| a.length().total_cmp(&b.length()));
    furthest.and_then(DVec3::try_normalize).or_else(|| from_parent(skeleton, joint))
}

/// The line of the bone that ends at the joint, in the joint's space.
fn from_parent(skeleton: &Skeleton, joint: usize) -> Option<DVec3> {
    let rest = skeleton.joints[joint].rest;
    (rest.rotation.inverse() * rest.translation).try_normalize()
}

fn axis_or(table: &Table, default: Option<DVec3>) -> Result<DVec3> {
    let missing =
        || table.error("the joint has no bone to tell its axis by").with_help("give one, as in axis = \"x\"");
    table.read("axis", axis)?.or(default).ok_or_else(missing)
}

fn input(table: &Table, joint: usize, default: Measure, skeleton: &Skeleton) -> Result<DriverInput> {
    let measures = [("rotation", Measure::Rotation), ("swing", Measure::Swing), ("twist", Measure::Twist)];
    let measure: Measure = table.read("measure", |value| value.choice(&measures))?.unwrap_or(default);
    let default = if measure == Measure::Rotation { Some(DVec3::X) } else { along_bone(skeleton, joint) };
    Ok(DriverInput { joint, measure, axis: axis_or(table, default)? })
}

fn twist(value: &Value, character: &Character) -> Result<Driver> {
    let (table, skeleton) = (value.table(&TWIST_KEYS.names())?, &character.skeleton);
    let joint: usize = table.require("joint")?.joint(skeleton)?;
    let mut shares: Vec<(usize, f64)> = Vec::new();
    let model = skeleton.rest_model();
    for (name, share) in table.require("shares")?.entries()? {
        let twisted: usize = name.joint(skeleton)?;
        if twisted == joint {
            return Err(name.error("a joint can't take a share of its own roll"));
        }
        if shares.len() == MAX_WEIGHTS {
            return Err(name.error(format!("a twist can have at most {MAX_WEIGHTS} shares")));
        }
        if [twisted, joint].iter().any(|&it| !model[it].inverse().is_finite()) {
            return Err(name.error("a joint that is scaled to nothing at rest can't give or take a roll"));
        }
        shares.push((twisted, share.number_that("a number from -1 to 1", |share| share.abs() <= 1.0)?));
    }
    let Some(&(first, _)) = shares.first() else {
        return Err(table.require("shares")?.expected("a joint and its share"));
    };
    let is_below: bool = skeleton.subtree(joint).contains(&first);
    let default = if is_below { along_bone(skeleton, joint) } else { from_parent(skeleton, joint) };
    Ok(Driver::Twist { joint, axis: axis_or(&table, default)?, shares })
}

fn corrective(value: &Value, character: &Character) -> Result<Driver> {
    let table: Table = value.table(&KEYS.names())?;
    let skeleton: &Skeleton = &character.skeleton;
    let default = if table.get("axis").is_some() { Measure::Twist } else { Measure::Swing };
    let input: DriverInput = input(&table, table.require("joint")?.joint(skeleton)?, default, skeleton)?;

    let written: &Value = table.require("angles")?;
    let lowest: f64 = if input.measure == Measure::Twist { -180.0 } else { 0.0 };
    let angle = |it: &Value| {
        it.number_that(&format!("an angle from {lowest} to 180"), |it| (lowest..=180.0).contains(&it))
    };
    let angles: Vec<f64> = written.list().iter().map(angle).collect::<Result<_>>()?;
    let weights =
        table.read("weights", |list| list.list().iter().map(Value::number).collect::<Result<Vec<f64>>>())?;
    let weights: Vec<f64> = weights.unwrap_or(vec![0.0, 1.0]);
    let mut keys: Vec<[f64; 2]> =
        angles.iter().zip(&weights).map(|(angle, &weight)| [angle.to_radians(), weight]).collect();
    keys.sort_by(|a, b| a[0].total_cmp(&b[0]));
    if angles.len() != weights.len() || keys.len() < 2 || !keys.is_sorted_by(|a, b| a[0] < b[0]) {
        return Err(
            written.expected(format!("{} different angles, one for each weight", weights.len().max(2)))
        );
    }
    let effect: Effect = effect::read(&table, skeleton)?;
    if effect == Effect::default() {
        return Err(table.error("this corrective changes nothing").with_help("give it curves or joints"));
    }
    Ok(Driver::Corrective { input, keys, effect })
}

fn rbf(value: &Value, character: &Character) -> Result<Driver> {
    let (table, skeleton) = (value.table(&RBF_KEYS.names())?, &character.skeleton);
    let (names, entries) = (table.require("joint")?, table.require("poses")?);
    let inputs =
        names.joints(skeleton)?.into_iter().map(|joint| input(&table, joint, Measure::Rotation, skeleton));
    let inputs: Vec<DriverInput> = inputs.collect::<Result<_>>()?;
    if !(1..=MAX_INPUTS).contains(&inputs.len()) {
        return Err(names.expected(format!("1 to {MAX_INPUTS} joints")));
    }
    let mut poses: Vec<ExamplePose> = Vec::new();
    for (name, value) in entries.entries()? {
        let table: Table = value.table(&EXAMPLE_KEYS.names())?;
        let (turns, effect) = (turns(&table, &inputs, character)?, effect::read(&table, skeleton)?);
        let pose = ExamplePose { name: name.str()?.into(), turns, effect };
        if let Some(other) = poses.iter().find(|other| other.coincides(&pose, &inputs)) {
            let error = name.error(format!("the poses {:?} and {:?} coincide", other.name, pose.name));
            return Err(error.with_help("what is measured of them must differ by a degree or more"));
        }
        poses.push(pose);
    }
    let rest = ExamplePose {
        name: "rest".into(),
        turns: vec![DQuat::IDENTITY; inputs.len()],
        effect: Effect::default(),
    };
    if !poses.iter().any(|pose| pose.coincides(&rest, &inputs)) {
        poses.push(rest);
    }
    if !(2..=MAX_WEIGHTS).contains(&poses.len()) {
        return Err(entries.error(format!("it needs 1 to {} poses beside the rest pose", MAX_WEIGHTS - 1)));
    }
    Ok(Driver::Rbf { inputs, poses })
}

fn turns(table: &Table, inputs: &[DriverInput], character: &Character) -> Result<Vec<DQuat>> {
    match (effect::pose(table, character)?, table.get("rotation")) {
        (Some(pose), None) => {
            let turn = |joint: usize| {
                character.skeleton.joints[joint].rest.rotation.inverse() * pose.joints[joint].rotation
            };
            Ok(inputs.iter().map(|input| turn(input.joint)).collect())
        }
        (None, Some(value)) if inputs.len() == 1 => Ok(vec![effect::rotation(value)?]),
        (None, Some(list)) if list.list().len() == inputs.len() => {
            list.list().iter().map(effect::rotation).collect()
        }
        (None, Some(list)) => {
            Err(list.expected(format!("a rotation for each of the {} joints", inputs.len())))
        }
        _ => Err(table.error("a pose needs either a rotation or a take")),
    }
}
