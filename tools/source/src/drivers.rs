//! Rules that change a finished pose by what it holds: correctives, twist joints and faces.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use sinew_formats::records::drivers::MAX_WEIGHTS;

use super::{Character, ClipKind, Curve, Error, Result, Transform};

/// One rule. A character's run in order, each on what the ones before have left.
#[derive(Clone, Debug, PartialEq)]
pub enum Driver {
    /// Curves that each weigh an effect. Together they take no channel further than the furthest
    /// of them does alone, and their order doesn't matter.
    Expressions(Vec<(usize, Effect)>),
    /// A joint's angle weighs an effect.
    Corrective {
        /// What is measured.
        input: DriverInput,
        /// Angles in rising order, each with its weight. The first and last hold beyond them.
        keys: Vec<[f64; 2]>,
        /// At weight 1.
        effect: Effect,
    },
    /// Joints take shares of another's roll, in place of their own rotation. Their children stay where they are.
    Twist {
        /// Whose roll it is.
        joint: usize,
        /// In that joint's space.
        axis: DVec3,
        /// Each twist joint and its share, from -1 to 1.
        shares: Vec<(usize, f64)>,
    },
    /// The rotations of some joints mix the effects of example poses.
    Rbf {
        /// Up to 8.
        inputs: Vec<DriverInput>,
        /// Up to 64, all different.
        poses: Vec<ExamplePose>,
    },
    /// The highest of some curves picks a cell, which sets other curves.
    Flipbook {
        /// The curves that are set.
        outputs: Vec<usize>,
        /// Each cell's own curve, and its value for each output.
        cells: Vec<(usize, Vec<f64>)>,
    },
    /// A small network turns the rotations of some joints into the weights of corrective morphs.
    Learned {
        /// Up to 8.
        joints: Vec<usize>,
        /// It reads four numbers for each joint.
        network: Network,
        /// For each of its outputs, the curves that gain it.
        curves: Vec<Vec<usize>>,
    },
}

/// One hidden layer, whose units square what is above 0. Its inputs are the `x y z w` of each
/// joint's turn from its rest pose, in its own space, with `w` not negative.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// Each unit's bias, and then its factor for each input.
    pub hidden: Vec<Vec<f32>>,
    /// Up to 64: each output's bias, and then its factor for each hidden unit.
    pub outputs: Vec<Vec<f32>>,
    /// The lowest and the highest that each output may be.
    pub ranges: Vec<[f32; 2]>,
}

/// What a driver reads of one joint's turn from its rest pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DriverInput {
    /// In the skeleton.
    pub joint: usize,
    /// Which part of the turn.
    pub measure: Measure,
    /// In the joint's own space.
    pub axis: DVec3,
}

/// A part of a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// All of it.
    Rotation,
    /// Where it takes the axis.
    Swing,
    /// Its part about the axis, which has a sign.
    Twist,
}

/// A difference that is added to a pose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    /// What each curve gains.
    pub curves: Vec<(usize, f64)>,
    /// A translation is added, a rotation turns the joint in its own space, and a scale multiplies.
    pub joints: Vec<(usize, Transform)>,
}

/// One example of an RBF driver.
#[derive(Clone, Debug, PartialEq)]
pub struct ExamplePose {
    /// For messages.
    pub name: String,
    /// Each input's turn from its rest pose, in its own space.
    pub turns: Vec<DQuat>,
    /// What happens there.
    pub effect: Effect,
}

impl Network {
    /// Fails unless its layers fit one another and that many `joints`.
    pub fn check(&self, joints: usize) -> Result<()> {
        let require = |holds: bool, cause: &str| if holds { Ok(()) } else { Err(Error::new(cause)) };
        require((1..=MAX_WEIGHTS).contains(&self.outputs.len()), "a network needs 1 to 64 outputs")?;
        require(
            self.hidden.iter().all(|unit| unit.len() == 1 + 4 * joints),
            "each hidden unit needs a bias, and four factors for each joint",
        )?;
        require(
            self.outputs.iter().all(|output| output.len() == 1 + self.hidden.len()),
            "each output needs a bias, and a factor for each hidden unit",
        )?;
        let is_range = |[low, high]: &[f32; 2]| low <= high && (high - low).is_finite();
        require(
            self.ranges.len() == self.outputs.len() && self.ranges.iter().all(is_range),
            "each output needs a range, from its lowest to its highest",
        )
    }
}

impl DriverInput {
    /// The measured part of `turn`: a unit quaternion, or for a swing a direction with `w` at 0.
    pub fn feature(&self, turn: DQuat) -> DQuat {
        let axis: DVec3 = self.axis.normalize_or_zero();
        DQuat::from_vec4(match self.measure {
            Measure::Rotation => turn.normalize().into(),
            Measure::Swing => (turn.normalize() * axis).extend(0.0),
            Measure::Twist => (axis * turn.xyz().dot(axis)).extend(turn.w).normalize_or(glam::DVec4::W),
        })
    }

    /// The squared sine of half the angle between the measured parts of two turns.
    fn squared_distance(&self, a: DQuat, b: DQuat) -> f64 {
        let (a, b) = (self.feature(a), self.feature(b));
        let together: f64 = if self.measure == Measure::Swing { 1.0 } else { (a + b).length_squared() };
        0.25 * (a - b).length_squared() * together
    }
}

impl ExamplePose {
    /// How far apart `inputs` find the two, squared.
    pub fn squared_distance(&self, other: &Self, inputs: &[DriverInput]) -> f64 {
        let pairs = inputs.iter().zip(self.turns.iter().zip(&other.turns));
        pairs.map(|(input, (&a, &b))| input.squared_distance(a, b)).sum()
    }

    /// Whether `inputs` find less than a degree between the two.
    pub fn coincides(&self, other: &Self, inputs: &[DriverInput]) -> bool {
        self.squared_distance(other, inputs).sqrt() < 0.5f64.to_radians()
    }
}

impl Character {
    /// Adds a curve that no clip animates and no mask takes, and returns its index.
    pub fn add_curve(&mut self, curve: Curve) -> usize {
        for clip in &mut self.clips {
            clip.curves.push(None);
            if let ClipKind::Additive(reference) | ClipKind::MeshAdditive(reference) = &mut clip.kind {
                reference.curves.push(curve.rest);
            }
        }
        self.masks.iter_mut().for_each(|mask| mask.curves.push(0.0));
        self.skeleton.curves.push(curve);
        self.mirror_new_curves();
        self.skeleton.curves.len() - 1
    }

    /// Curves that came after the graph's mirror are their own partners.
    pub(crate) fn mirror_new_curves(&mut self) {
        if let Some(mirror) = self.graph.as_mut().and_then(|graph| graph.mirror.as_mut()) {
            mirror.curves.extend(mirror.curves.len()..self.skeleton.curves.len());
        }
    }
}
