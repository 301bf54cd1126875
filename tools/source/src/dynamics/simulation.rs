//! Point masses, and the links and bones that hold them.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec3};

use super::{Integrator, SimulationKind};
use crate::soft::Elements;

const GRAVITY: DVec3 = DVec3::new(0.0, -9.81, 0.0);

/// Point masses that step together at a fixed rate, and follow the pose.
#[derive(Clone, Debug, PartialEq)]
pub struct Simulation {
    /// Unique in its character.
    pub name: String,
    /// What it stands for.
    pub kind: SimulationKind,
    /// Default XPBD.
    pub integrator: Integrator,
    /// Steps a second, from 1 to 4,000. Default 120 for spring bones, and else 240. Tetrahedra take more if they need to.
    pub rate: f64,
    /// Along the world's axes. By default spring bones have none, as their animation has its own sag.
    pub gravity: DVec3,
    /// The air's velocity, along the world's axes.
    pub wind: DVec3,
    /// The acceleration for each unit of speed through the air. By default a mass-spring system has none.
    pub drag: f64,
    /// Against colliders.
    pub friction: f64,
    /// A jump by more than this between two poses is a teleport. `None` is the size of the character.
    pub teleport_distance: Option<f64>,
    /// How far off an adaptive step may be. `None` is a hundred thousandth of the size of the character.
    pub tolerance: Option<f64>,
    /// Those of the character's that it meets.
    pub colliders: Vec<usize>,
    /// From 1 to 65,535.
    pub points: Vec<Point>,
    /// The baker chooses their order.
    pub links: Vec<Link>,
    /// Parents first.
    pub bones: Vec<Bone>,
    /// A cloth's surface.
    pub triangles: Vec<[usize; 3]>,
    /// How much further than along the surface at rest a point may be from the nearest pin, as a
    /// share of that distance. `None` is any.
    pub max_stretch: Option<f64>,
    /// The name of the mesh that follows the surface.
    pub mesh: Option<String>,
    /// Vertices further than this from the surface are only skinned. At 0 those on its points follow it.
    pub reach: f64,
    /// Whether a cloth keeps out of itself, as it does by default.
    pub self_collision: bool,
    /// The tetrahedra of flesh or of a soft body, whose corners are the points.
    pub elements: Option<Elements>,
}

/// One point mass.
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    /// Where the animation alone would have it. Their weights sum to 1.
    pub anchors: Vec<Anchor>,
    /// Whether it stays exactly there.
    pub pinned: bool,
    /// Default 1.
    pub mass: f64,
    /// How far it stays from colliders.
    pub radius: f64,
    /// The furthest that it may be from its animated place.
    pub max_distance: Option<f64>,
}

/// One joint's part in a point's animated place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    /// `None` stays still in model space.
    pub joint: Option<usize>,
    /// In the joint's space.
    pub offset: DVec3,
    /// Not negative.
    pub weight: f64,
}

/// How a mass of 1 would swing on a link or a bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spring {
    /// Its natural frequency, in hertz.
    pub stiffness: f64,
    /// Its damping ratio: 0 swings for ever, and 1 just doesn't overshoot.
    pub damping: f64,
}

/// A spring between two points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// Its ends.
    pub points: [usize; 2],
    /// `None` is their distance at rest.
    pub length: Option<f64>,
    /// It damps only the speed at which the link lengthens.
    pub spring: Spring,
}

/// A joint that is turned toward a point. The point before that one is where the joint lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bone {
    /// In the skeleton.
    pub joint: usize,
    /// At its tip. Its only anchor is on the joint, or at the origin of a child.
    pub point: usize,
    /// Toward its animated direction.
    pub spring: Spring,
    /// The furthest that it may stray from that, in radians.
    pub max_angle: f64,
}

impl Simulation {
    /// One with its kind's defaults, and no points yet.
    pub fn new(name: impl Into<String>, kind: SimulationKind) -> Self {
        let is_springs: bool = kind == SimulationKind::Springs;
        Self {
            name: name.into(),
            kind,
            integrator: Integrator::Xpbd,
            rate: if is_springs { 120.0 } else { 240.0 },
            gravity: if is_springs { DVec3::ZERO } else { GRAVITY },
            wind: DVec3::ZERO,
            drag: if kind == SimulationKind::MassSprings { 0.0 } else { 2.0 },
            friction: 0.0,
            teleport_distance: None,
            tolerance: None,
            colliders: Vec::new(),
            points: Vec::new(),
            links: Vec::new(),
            bones: Vec::new(),
            triangles: Vec::new(),
            max_stretch: (kind == SimulationKind::Cloth).then_some(0.0),
            mesh: None,
            reach: f64::INFINITY,
            self_collision: kind == SimulationKind::Cloth,
            elements: None,
        }
    }

    /// The names of the meshes that it moves.
    pub fn moved_meshes(&self) -> impl Iterator<Item = &String> {
        self.mesh.iter().chain(self.elements.iter().flat_map(|it| &it.meshes).map(|it| &it.name))
    }

    /// The longest side of one of its triangles, with the points at `places`.
    pub fn longest_side(places: &[DVec3], [a, b, c]: [usize; 3]) -> f64 {
        [[a, b], [b, c], [c, a]]
            .map(|[from, to]| places[from].distance(places[to]))
            .into_iter()
            .fold(0.0, f64::max)
    }

    /// About the radius of the largest ball that passes between its points, with those at `places`.
    pub fn widest_gap(&self, places: &[DVec3]) -> f64 {
        let gap = |&corners: &[usize; 3]| {
            Self::longest_side(places, corners) / 2.0 - self.points[corners[0]].radius
        };
        self.triangles.iter().map(gap).fold(0.0, f64::max)
    }

    /// Where the animation has its points, given each joint's model matrix.
    pub fn guides(&self, model: &[DAffine3]) -> Vec<DVec3> {
        let place =
            |it: &Anchor| it.joint.map_or(it.offset, |joint| model[joint].transform_point3(it.offset));
        self.points.iter().map(|point| point.anchors.iter().map(|it| place(it) * it.weight).sum()).collect()
    }
}

impl Point {
    /// A free point, at `offset` in the space of `joint`.
    pub fn new(joint: Option<usize>, offset: DVec3) -> Self {
        let anchors: Vec<Anchor> = vec![Anchor { joint, offset, weight: 1.0 }];
        Self { anchors, pinned: false, mass: 1.0, radius: 0.0, max_distance: None }
    }

    /// One over its mass, or 0 if it is pinned.
    pub fn lightness(&self) -> f64 {
        if self.pinned { 0.0 } else { self.mass.recip() }
    }
}

impl Spring {
    /// The force for each unit of stretch, and for each unit of speed.
    pub fn constants(self) -> [f64; 2] {
        [(TAU * self.stiffness).powi(2), 2.0 * self.damping * TAU * self.stiffness]
    }
}

impl Link {
    /// Its length at rest, given where the points are then.
    pub fn rest_length(&self, places: &[DVec3]) -> f64 {
        self.length.unwrap_or_else(|| places[self.points[0]].distance(places[self.points[1]]))
    }
}
