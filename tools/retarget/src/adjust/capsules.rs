//! A capsule for each part of a humanoid, fitted to its meshes.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use sinew_source::{Character, Mesh};

use super::limb::OUT;
use crate::body::{Body, LEFT, Part, SIDES};
use crate::figure::Figure;
use crate::stance::Stance;

/// A part with fewer vertices gets the usual proportions.
const FEWEST_VERTICES: usize = 16;
/// The share of a part's vertices that may stick out on each side, as a buckle or a lock of hair does.
const STRAYS: f64 = 0.02;

/// A capsule that is swept sideways to fill a box, since a trunk is wider than it is deep. The box lies
/// along the axes of the common pose.
#[derive(Clone, Copy)]
pub(super) struct Capsule {
    joint: usize,
    /// From the joint's axes to the box's.
    axes: DQuat,
    /// From the joint.
    centre: DVec3,
    /// Half of the box's size.
    pub half: DVec3,
}

/// A capsule in some pose.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub centre: DVec3,
    pub axes: DQuat,
    pub half: DVec3,
}

pub(super) struct Flesh {
    pub parts: BTreeMap<(Part, usize), Capsule>,
    pub leg_length: f64,
}

impl Flesh {
    /// `None` for anything but a humanoid.
    pub fn new(character: &Character, stance: &Stance) -> Option<Self> {
        let (body, figure) = (stance.body.as_ref()?, stance.figure(&character.skeleton));
        let mut flesh = Self { parts: usual(&figure, stance, body), leg_length: body.leg_length(&figure) };
        let mut clouds: BTreeMap<(Part, usize), Vec<DVec3>> = BTreeMap::new();
        let part_of = |joint: usize| {
            let mut roles = character.skeleton.chain(joint).filter_map(|it| body.part_of(it));
            roles.find(|role| flesh.parts.contains_key(role) || role.0 == Part::Foot)
        };
        let parts: Vec<Option<(Part, usize)>> = (0..character.skeleton.joints.len()).map(part_of).collect();
        for mesh in &character.meshes {
            for (joint, point) in (0..mesh.positions.len()).filter_map(|vertex| bound(mesh, vertex, &figure))
            {
                // A rigid mesh in a hand is something that it holds.
                let role = parts[joint].filter(|role| role.0 != Part::Hand || !mesh.influences.is_empty());
                if let Some((role, capsule)) = role.and_then(|role| flesh.parts.get_key_value(&role)) {
                    let local: DVec3 =
                        stance.facing.conjugate() * stance.reach(&figure, capsule.joint, point);
                    clouds.entry(*role).or_default().push(local);
                }
            }
        }
        for (role, capsule) in &mut flesh.parts {
            if let Some(points) = clouds.get(role).filter(|points| points.len() >= FEWEST_VERTICES) {
                let [low, high] = [STRAYS, 1.0 - STRAYS].map(|share| quantile(points, share));
                (capsule.centre, capsule.half) =
                    (low.midpoint(high), (0.5 * (high - low)).max(0.1 * capsule.half));
            }
        }
        // Their round ends would leave a notch at the waist.
        for (part, toward) in [(Part::Pelvis, 1.0), (Part::Chest, -1.0)] {
            let capsule: &mut Capsule = flesh.parts.get_mut(&(part, LEFT))?;
            let overlap: f64 = 0.25 * capsule.half.min_element();
            (capsule.centre.y, capsule.half.y) =
                (capsule.centre.y + toward * overlap, capsule.half.y + overlap);
        }
        Some(flesh)
    }

    pub fn place(&self, figure: &Figure, part: Part, side: usize) -> Option<Placed> {
        Some(self.parts.get(&(part, if part.is_trunk() { LEFT } else { side }))?.place(figure))
    }

    pub fn centre_of_mass(&self, figure: &Figure) -> DVec3 {
        let terms =
            self.parts.values().map(|it| it.place(figure).centre.extend(1.0) * it.half.element_product());
        let sum: glam::DVec4 = terms.sum();
        sum.truncate() / sum.w
    }
}

/// The joint that moves a vertex most, and where it puts it.
fn bound(mesh: &Mesh, vertex: usize, figure: &Figure) -> Option<(usize, DVec3)> {
    let strongest =
        mesh.influences.get(vertex).and_then(|it| it.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)));
    let skin = mesh.skin.get(strongest.map_or(0, |influence| influence.joint))?;
    Some((skin.joint?, skin.matrix(figure.model()).transform_point3(mesh.positions[vertex])))
}

fn quantile(points: &[DVec3], share: f64) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| {
        let mut values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
        *values.select_nth_unstable_by((share * (points.len() - 1) as f64).round() as usize, f64::total_cmp).1
    }))
}

/// Capsules along the bones, as thick as a person's for the length of the legs.
fn usual(figure: &Figure, stance: &Stance, body: &Body) -> BTreeMap<(Part, usize), Capsule> {
    let (leg, mut parts) = (body.leg_length(figure), BTreeMap::new());
    let mut add = |part: Part, side: usize, end: Option<DVec3>, beyond: DVec3, thickness: DVec3| {
        let Some(joint) = body.get(part, side) else { return };
        let bone =
            end.map_or(beyond * leg, |end| stance.facing.conjugate() * stance.reach(figure, joint, end));
        let axes: DQuat = stance.rotations[joint].conjugate() * stance.facing;
        parts.insert(
            (part, side),
            Capsule { joint, axes, centre: 0.5 * bone, half: (0.5 * bone.abs()).max(thickness * leg) },
        );
    };
    let at = |part: Part, side: usize| body.get(part, side).map(|joint| figure.position(joint));
    add(Part::Pelvis, LEFT, at(Part::Chest, LEFT), DVec3::ZERO, DVec3::new(0.18, 0.25, 0.13));
    add(
        Part::Chest,
        LEFT,
        Some(body.middle(figure, Part::UpperArm)),
        DVec3::ZERO,
        DVec3::new(0.19, 0.12, 0.13),
    );
    add(Part::Head, LEFT, None, DVec3::Y * 0.2, DVec3::new(0.1, 0.14, 0.12));
    for side in SIDES {
        add(Part::UpperArm, side, at(Part::Forearm, side), DVec3::ZERO, DVec3::splat(0.055));
        add(Part::Forearm, side, at(Part::Hand, side), OUT[side] * 0.3, DVec3::splat(0.045));
        add(Part::Hand, side, None, OUT[side] * 0.21, DVec3::new(0.0, 0.025, 0.055));
        add(Part::Thigh, side, at(Part::Shin, side), DVec3::ZERO, DVec3::splat(0.09));
        add(Part::Shin, side, at(Part::Foot, side), DVec3::ZERO, DVec3::splat(0.06));
    }
    parts
}

impl Capsule {
    fn place(&self, figure: &Figure) -> Placed {
        let axes: DQuat = figure.rotation(self.joint) * self.axes;
        Placed { centre: figure.position(self.joint) + axes * self.centre, axes, half: self.half }
    }
}

impl Placed {
    pub fn radius(&self) -> f64 {
        self.half.min_element()
    }

    /// The point of its core that is nearest to `point`.
    fn core(&self, point: DVec3) -> DVec3 {
        let reach: DVec3 = self.half - self.radius();
        self.centre + self.axes * (self.axes.conjugate() * (point - self.centre)).max(-reach).min(reach)
    }

    /// The least height of its surface along `up`, a unit vector.
    pub fn lowest(&self, up: DVec3) -> f64 {
        self.centre.dot(up)
            - (self.axes.conjugate() * up).abs().dot(self.half - self.radius())
            - self.radius()
    }

    /// How far `point` is outside it.
    pub fn gap(&self, point: DVec3) -> f64 {
        point.distance(self.core(point)) - self.radius()
    }

    /// The point at `gap` from its surface that is nearest to `point`.
    pub fn beside(&self, point: DVec3, gap: f64) -> DVec3 {
        let core: DVec3 = self.core(point);
        core + (point - core).normalize_or(self.axes * DVec3::Z) * (self.radius() + gap)
    }
}
