//! IK solvers, joint limits and feet.
//!
//! Every direction and offset here is in model space in the rest pose, so that nobody needs to know
//! a joint's own axes. Angles are in radians.

mod check;

use std::f64::consts::PI;

use glam::DVec3;
pub use sinew_formats::IkMethod;
pub use sinew_runtime::IkSpace;

/// All the IK of a character.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ik {
    /// They run in this order, after the feet.
    pub solvers: Vec<Solver>,
    /// At most one per joint.
    pub limits: Vec<Limit>,
    /// The feet that are placed on the ground.
    pub feet: Option<Feet>,
}

/// A chain and how it is solved. Each method reads its own settings and ignores the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Solver {
    /// Unique in its character.
    pub name: String,
    /// How it moves its chain.
    pub method: IkMethod,
    /// The joints that it moves, ancestors first. Joints between them are carried along.
    pub joints: Vec<usize>,
    /// One per joint, or none for equal ones. For an aim, each one's part of the turn; for CCD and
    /// the Jacobian, how readily each moves, from 0 to 1.
    pub shares: Vec<f64>,
    /// One, or for the Jacobian up to eight.
    pub effectors: Vec<Effector>,
    /// The distance within which an effector has arrived; for an aim, the angle.
    pub tolerance: f64,
    /// The iteration cap.
    pub iterations: u32,
    /// Whether effectors' joints keep the model rotation that the animation gave them.
    pub keep_end_rotation: bool,
    /// Two-bone.
    pub limb: Limb,
    /// Aim: the direction that is pointed at the target.
    pub forward: DVec3,
    /// Aim: the direction that leans toward the pole.
    pub up: DVec3,
    /// Aim: the furthest turn from the animated direction.
    pub max_angle: f64,
    /// CCD and Jacobian: the furthest that a joint turns in one iteration.
    pub max_step: f64,
    /// CCD: the radius of the tolerance region, as a fraction of the distance left.
    pub region: f64,
    /// Jacobian: more gives shorter, steadier steps.
    pub damping: f64,
    /// Whether an unbranched chain that slows down, or reaches its cap, is closed by triangulation.
    pub finish: bool,
}

/// The settings of a two-bone solve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    /// Where the middle joint goes when a straight limb bends. `None` takes it from the clips.
    pub bend: Option<DVec3>,
    /// The fraction of full reach over which straightening slows down.
    pub soften: f64,
    /// The fraction by which the bones may grow.
    pub stretch: f64,
}

/// The end of a chain.
#[derive(Clone, Debug, PartialEq)]
pub struct Effector {
    /// The joint that carries it.
    pub joint: usize,
    /// From that joint: a fingertip, or an eye.
    pub offset: DVec3,
    /// A box of typical targets, for `sinew profile`. `None` takes one that suits the chain.
    pub range: Option<(IkSpace, [DVec3; 2])>,
}

/// How far one joint may move from its rest pose.
#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    /// The joint.
    pub joint: usize,
    /// How it moves.
    pub kind: LimitKind,
    /// Of the hinge, the twist or the slide.
    pub axis: DVec3,
    /// The least and the greatest angle about the axis, or distance along it.
    pub range: [f64; 2],
    /// Whether it also holds the animated pose, after all layers.
    pub clamp: bool,
}

/// How a joint moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LimitKind {
    /// It turns about the axis.
    Hinge,
    /// It twists about the axis, and the axis swings within a cone.
    Ball {
        /// The furthest swing from the cone's middle.
        cone: f64,
        /// The cone's middle, if that isn't the axis itself.
        toward: Option<DVec3>,
    },
    /// It slides along the axis.
    Prismatic,
}

/// Foot placement. Lengths that are `None` follow the legs' length.
#[derive(Clone, Debug, PartialEq)]
pub struct Feet {
    /// Up to eight.
    pub legs: Vec<Leg>,
    /// The joint that is lowered and tilted. `None` takes the lowest one above all legs.
    pub pelvis: Option<usize>,
    /// From 0 to 1: how far the body pitches with the ground. `None` is 1 with more than two legs, else 0.
    pub tilt: Option<f64>,
    /// The height of the floor that the clips were made on.
    pub floor: f64,
    /// How far above that floor ground is looked for.
    pub max_rise: Option<f64>,
    /// How far below.
    pub max_drop: Option<f64>,
    /// The furthest that a lock holds a foot from its animated place.
    pub max_slip: Option<f64>,
    /// The steepest slope that a sole follows.
    pub max_slope: f64,
    /// The seconds that a released foot takes to return to its animated place.
    pub release: f64,
    /// The time constant, in seconds, of the pelvis and of the soles' slope.
    pub smoothing: f64,
}

/// One leg.
#[derive(Clone, Debug, PartialEq)]
pub struct Leg {
    /// The hip, the knee and the ankle.
    pub joints: [usize; 3],
    /// The joint at the ball of the foot, if there is one.
    pub toe: Option<usize>,
    /// How far the sole goes back from the ankle. `None` follows the foot's size.
    pub heel: Option<f64>,
    /// How far it goes forward from the toe. `None` follows the foot's size.
    pub tip: Option<f64>,
    /// How the leg is solved.
    pub limb: Limb,
}

impl Solver {
    /// A solver with default settings, whose effector is on the last joint of `chain`. That joint
    /// itself moves only in an aim.
    pub fn new(name: impl Into<String>, method: IkMethod, chain: &[usize]) -> Self {
        let moved: usize = if method == IkMethod::Aim { chain.len() } else { chain.len().saturating_sub(1) };
        Self {
            name: name.into(),
            method,
            joints: chain[..moved].to_vec(),
            shares: Vec::new(),
            effectors: chain.last().map(|&joint| Effector::new(joint)).into_iter().collect(),
            tolerance: 0.001,
            iterations: if method == IkMethod::Aim { 8 } else { 32 },
            keep_end_rotation: false,
            limb: Limb::default(),
            forward: DVec3::Z,
            up: DVec3::Y,
            max_angle: PI,
            max_step: PI,
            region: 0.0,
            damping: 0.25,
            finish: true,
        }
    }
}

impl Default for Limb {
    fn default() -> Self {
        Self { bend: None, soften: 0.02, stretch: 0.0 }
    }
}

impl Effector {
    /// On the joint itself.
    pub fn new(joint: usize) -> Self {
        Self { joint, offset: DVec3::ZERO, range: None }
    }
}

impl Limit {
    /// One that only solvers respect.
    pub fn new(joint: usize, kind: LimitKind, axis: DVec3, range: [f64; 2]) -> Self {
        Self { joint, kind, axis, range, clamp: false }
    }
}

impl Feet {
    /// With default settings.
    pub fn new(legs: Vec<Leg>) -> Self {
        Self {
            legs,
            pelvis: None,
            tilt: None,
            floor: 0.0,
            max_rise: None,
            max_drop: None,
            max_slip: None,
            max_slope: PI / 4.0,
            release: 0.2,
            smoothing: 0.08,
        }
    }
}

impl Leg {
    /// With default settings.
    pub fn new(joints: [usize; 3], toe: Option<usize>) -> Self {
        Self { joints, toe, heel: None, tip: None, limb: Limb::default() }
    }
}
