//! Brings every kind of driver to the one shape that the runtime knows.

mod learned;
mod outputs;
mod rbf;

use glam::{DQuat, DVec3};
use outputs::Outputs;
use sinew_formats::PackWriter;
use sinew_formats::records::drivers::{
    DriverRecord, InputRecord, MAX_INPUTS, MAX_WEIGHTS, Number, OutputRecord, TermRecord,
};
use sinew_source::fields::floats;
use sinew_source::{Character, Driver, DriverInput, Error, Measure, Result, Skeleton};

use super::channel::{Channel, Kind};

pub(super) struct BakedDrivers<'a> {
    skeleton: &'a Skeleton,
    drivers: Vec<Baked>,
}

#[derive(Default)]
struct Baked {
    kind: u32,
    weight_count: usize,
    inputs: Vec<DriverInput>,
    numbers: Vec<f64>,
    outputs: Outputs,
    limits: Limits,
}

/// How far the sums may go.
#[derive(Default)]
enum Limits {
    #[default]
    None,
    FurthestTerm,
    /// Those of the weight in their first term.
    OfWeights(Vec<[f32; 2]>),
}

impl<'a> BakedDrivers<'a> {
    pub fn new(character: &'a Character) -> Result<Self> {
        let skeleton: &Skeleton = &character.skeleton;
        let drivers = character.drivers.iter().enumerate().map(|(index, driver)| {
            let baked = Baked::new(driver, skeleton).and_then(|baked| baked.check(skeleton).map(|()| baked));
            baked.map_err(|error| error.at(format!("driver {index}")))
        });
        Ok(Self { skeleton, drivers: drivers.collect::<Result<_>>()? })
    }

    /// Those that the drivers write, which must lie in the moving part of a pose.
    pub fn channels(&self) -> Vec<Channel> {
        let mut channels: Vec<Channel> = Vec::new();
        for (kind, index, _) in self.drivers.iter().flat_map(|driver| driver.outputs.iter()) {
            if kind == OutputRecord::ROLL {
                let children = (0..self.skeleton.joints.len())
                    .filter(|&it| self.skeleton.joints[it].parent == Some(index));
                channels.extend(children.flat_map(|index| {
                    [Kind::Rotation, Kind::Translation].map(|kind| Channel { kind, index })
                }));
            }
            let kind = match kind {
                OutputRecord::CURVE | OutputRecord::SET_CURVE => Kind::Curve,
                OutputRecord::TRANSLATION => Kind::Translation,
                OutputRecord::SCALE => Kind::Scale,
                _ => Kind::Rotation,
            };
            channels.push(Channel { kind, index });
        }
        channels
    }

    pub fn write(&self, writer: &mut PackWriter) {
        self.drivers.iter().for_each(|driver| driver.write(writer));
    }
}

impl Baked {
    fn new(driver: &Driver, skeleton: &Skeleton) -> Result<Self> {
        Ok(match driver {
            Driver::Expressions(expressions) => Self {
                kind: DriverRecord::CURVES,
                outputs: Outputs::of(expressions.iter().map(|(curve, effect)| (*curve, effect))),
                limits: Limits::FurthestTerm,
                ..Self::default()
            },
            Driver::Corrective { input, keys, effect } => Self {
                kind: DriverRecord::ANGLE,
                weight_count: 1,
                inputs: vec![*input],
                numbers: ramps(keys)?,
                outputs: Outputs::of([(0, effect)]),
                limits: Limits::None,
            },
            Driver::Twist { joint, axis, shares } => Self::twist(*joint, *axis, shares, skeleton)?,
            Driver::Rbf { inputs, poses } => Self {
                kind: DriverRecord::RBF,
                weight_count: poses.len(),
                inputs: inputs.clone(),
                numbers: rbf::solve(inputs, poses)?,
                outputs: Outputs::of(poses.iter().map(|pose| &pose.effect).enumerate()),
                limits: Limits::None,
            },
            Driver::Flipbook { outputs, cells } => {
                let mut baked = Self { kind: DriverRecord::STRONGEST, ..Self::default() };
                for (curve, values) in cells {
                    require(values.len() == outputs.len(), "each cell needs a value for each output")?;
                    for (&output, &value) in outputs.iter().zip(values) {
                        baked.outputs.add(OutputRecord::SET_CURVE, output, *curve, DVec3::X * value);
                    }
                }
                baked
            }
            Driver::Learned { joints, network, curves } => learned::bake(joints, network, curves)?,
        })
    }

    fn twist(joint: usize, axis: DVec3, shares: &[(usize, f64)], skeleton: &Skeleton) -> Result<Self> {
        let joints = || shares.iter().map(|share| share.0).chain([joint]);
        require(
            joints().all(|joint| joint < skeleton.joints.len()),
            "one of its joints isn't in the skeleton",
        )?;
        require(shares.iter().all(|share| share.1.abs() <= 1.0), "a share is outside -1 to 1")?;
        let model = skeleton.rest_model();
        let mut outputs = Outputs::default();
        for (index, &(twisted, _)) in shares.iter().enumerate() {
            // An axis of rotation turns round in a mirror.
            let change = (model[twisted].inverse() * model[joint]).matrix3;
            let own: DVec3 = (change * axis).normalize() * change.determinant().signum();
            outputs.add(OutputRecord::ROLL, twisted, index, own);
        }
        Ok(Self {
            kind: DriverRecord::TWIST,
            weight_count: shares.len(),
            inputs: vec![DriverInput { joint, measure: Measure::Twist, axis }],
            numbers: shares.iter().map(|share| share.1).collect(),
            outputs,
            limits: Limits::None,
        })
    }

    fn check(&self, skeleton: &Skeleton) -> Result<()> {
        let (joints, curves) = (skeleton.joints.len(), skeleton.curves.len());
        require(self.inputs.len() <= MAX_INPUTS, "it reads more than 8 joints")?;
        require(self.weight_count <= MAX_WEIGHTS, "it has more than 64 poses or twist joints")?;
        for input in &self.inputs {
            require(input.joint < joints, "one of its joints isn't in the skeleton")?;
            require(input.axis.try_normalize().is_some(), "its axis has no direction")?;
        }
        let mut numbers: Vec<f64> = self.numbers.clone();
        for (kind, target, terms) in self.outputs.iter() {
            let known = target < if kind <= OutputRecord::SET_CURVE { curves } else { joints }
                && (self.weight_count > 0 || terms.iter().all(|term| term.0 < curves));
            require(known, "one of its joints or curves isn't in the skeleton")?;
            numbers.extend(terms.iter().flat_map(|term| term.1.to_array()));
        }
        require(
            numbers.iter().all(|&number| (number as f32).is_finite()),
            "one of its numbers is NaN or infinite",
        )
    }

    fn write(&self, writer: &mut PackWriter) {
        let input = |input: &DriverInput| InputRecord {
            joint: input.joint as u32,
            measure: match input.measure {
                Measure::Rotation => InputRecord::ROTATION,
                Measure::Swing => InputRecord::SWING,
                Measure::Twist => InputRecord::TWIST,
            },
            axis: floats(input.axis.normalize()),
        };
        let outputs = self.outputs.iter().map(|(kind, target, terms)| {
            let furthest = |outer: fn(DVec3, DVec3) -> DVec3| {
                floats(terms.iter().map(|term| term.1).fold(DVec3::ZERO, outer))
            };
            let limits = match &self.limits {
                Limits::None => [[f32::MIN; 3], [f32::MAX; 3]],
                Limits::FurthestTerm => [furthest(DVec3::min), furthest(DVec3::max)],
                Limits::OfWeights(ranges) => ranges[terms[0].0].map(|end| [end; 3]),
            };
            let terms = terms
                .iter()
                .map(|&(source, value)| TermRecord { source: source as u32, value: floats(value) });
            OutputRecord {
                kind,
                target: target as u32,
                terms: writer.push(&terms.collect::<Vec<_>>()),
                limits,
            }
        });
        let outputs: Vec<OutputRecord> = outputs.collect();
        let record = DriverRecord {
            kind: self.kind,
            weight_count: self.weight_count as u32,
            inputs: writer.push(&self.inputs.iter().map(input).collect::<Vec<_>>()),
            numbers: writer
                .push(&self.numbers.iter().map(|&number| Number(number as f32)).collect::<Vec<_>>()),
            outputs: writer.push(&outputs),
        };
        writer.push(&[record]);
    }
}

fn ramps(keys: &[[f64; 2]]) -> Result<Vec<f64>> {
    require(
        keys.len() >= 2 && keys.is_sorted_by(|a, b| a[0] < b[0]),
        "it needs two or more angles, in rising order",
    )?;
    let stretches = keys
        .windows(2)
        .flat_map(|pair| [pair[0][0], (pair[1][0] - pair[0][0]).recip(), pair[1][1] - pair[0][1]]);
    Ok([keys[0][1]].into_iter().chain(stretches).collect())
}

/// The axis times the tangent of a quarter of the angle, the short way round.
fn rodrigues(turn: DQuat) -> DVec3 {
    let turn: DQuat = turn.normalize();
    turn.xyz() * turn.w.signum() / (1.0 + turn.w.abs())
}

fn require(holds: bool, cause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(cause)) }
}
