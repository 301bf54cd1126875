//! The humanoid's skin: tubes of rings, each ring shared between the joints that it lies near.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec2, DVec3, dvec3};

use super::maths::Side;
use super::skeleton::FINGERS;
use crate::source::{Influence, Mesh, Primitive, Skeleton, SkinJoint};

/// How far along its tube a ring lies, its two radii, and how far it is moved along the second.
type Ring = [f64; 4];

#[rustfmt::skip]
const TRUNK: &[Ring] = &[
    [0.845, 0.06, 0.05, 0.0], [0.88, 0.135, 0.095, -0.008], [0.94, 0.168, 0.115, -0.012], [1.0, 0.162, 0.108, -0.004],
    [1.06, 0.143, 0.097, 0.004], [1.12, 0.135, 0.095, 0.006], [1.2, 0.146, 0.104, 0.006], [1.28, 0.163, 0.117, 0.006],
    [1.36, 0.178, 0.119, 0.002], [1.42, 0.182, 0.1, -0.008], [1.465, 0.15, 0.075, -0.014], [1.495, 0.07, 0.056, -0.014],
    [1.53, 0.05, 0.051, -0.008], [1.575, 0.048, 0.05, 0.0], [1.6, 0.04, 0.04, 0.0],
];
#[rustfmt::skip]
const HEAD: &[Ring] = &[
    [1.552, 0.022, 0.022, 0.055], [1.57, 0.05, 0.056, 0.036], [1.61, 0.069, 0.084, 0.018], [1.66, 0.078, 0.098, 0.01],
    [1.71, 0.078, 0.098, 0.008], [1.75, 0.061, 0.078, 0.006], [1.772, 0.036, 0.046, 0.006], [1.779, 0.012, 0.016, 0.006],
];
#[rustfmt::skip]
const ARM: &[Ring] = &[
    [0.12, 0.04, 0.04, 0.0], [0.155, 0.058, 0.058, 0.0], [0.2, 0.063, 0.062, 0.0], [0.26, 0.056, 0.054, 0.0],
    [0.35, 0.05, 0.048, 0.0], [0.43, 0.042, 0.04, 0.0], [0.475, 0.04, 0.039, 0.0], [0.52, 0.043, 0.044, 0.0],
    [0.58, 0.04, 0.042, 0.0], [0.69, 0.024, 0.03, 0.0], [0.73, 0.021, 0.029, 0.0], [0.77, 0.019, 0.042, 0.0],
    [0.815, 0.014, 0.046, 0.0], [0.826, 0.007, 0.038, 0.0],
];
#[rustfmt::skip]
const LEG: &[Ring] = &[
    [0.06, 0.03, 0.032, 0.0], [0.11, 0.032, 0.036, 0.0], [0.18, 0.036, 0.039, -0.004], [0.3, 0.053, 0.058, -0.014],
    [0.38, 0.057, 0.061, -0.012], [0.45, 0.052, 0.053, 0.0], [0.49, 0.054, 0.056, 0.003], [0.54, 0.057, 0.06, 0.004],
    [0.66, 0.073, 0.078, 0.006], [0.8, 0.084, 0.091, 0.002], [0.88, 0.083, 0.092, -0.003], [0.94, 0.068, 0.078, -0.005],
    [0.98, 0.035, 0.045, -0.005],
];
#[rustfmt::skip]
const FOOT: &[Ring] = &[
    [-0.062, 0.016, 0.018, 0.032], [-0.045, 0.032, 0.038, 0.038], [0.0, 0.038, 0.048, 0.048], [0.06, 0.042, 0.036, 0.036],
    [0.11, 0.047, 0.025, 0.025], [0.15, 0.047, 0.02, 0.02], [0.19, 0.038, 0.016, 0.016], [0.208, 0.018, 0.008, 0.014],
];

/// A joint, where along the tube it takes over from the one before, and over how long a stretch.
type Handover = (String, f64, f64);

struct Tube {
    /// Its origin, its direction, and those of its two radii.
    frame: [DVec3; 4],
    rings: Vec<Ring>,
    sides: u32,
    joints: Vec<Handover>,
}

pub(super) fn mesh(skeleton: &Skeleton) -> Mesh {
    let model: Vec<DAffine3> = skeleton.rest_model();
    let bound =
        |(joint, model): (usize, &DAffine3)| SkinJoint { joint: Some(joint), inverse_bind: model.inverse() };
    let mut mesh =
        Mesh { name: "Body".into(), skin: model.iter().enumerate().map(bound).collect(), ..Mesh::default() };
    let at = |name: &str| skeleton.find_joint(name).map_or(DVec3::ZERO, |joint| model[joint].translation);
    let [left, right] = Side::BOTH.map(|side| limbs(side, &at));
    let parts = [
        ("Trunk", [0.86, 0.8, 0.69], trunk()),
        ("Left", [0.09, 0.5, 1.0], left),
        ("Right", [1.0, 0.34, 0.08], right),
    ];
    for (material, [red, green, blue], tubes) in parts {
        let (first, first_triangle) = (mesh.positions.len(), mesh.triangles.len());
        tubes.iter().for_each(|tube| tube.add_to(&mut mesh, skeleton));
        mesh.primitives.push(Primitive {
            material: material.into(),
            base_color: [red, green, blue, 1.0],
            vertices: first..mesh.positions.len(),
            triangles: first_triangle..mesh.triangles.len(),
        });
    }
    mesh
}

fn upright(origin: DVec3) -> [DVec3; 4] {
    [origin, DVec3::Y, DVec3::X, DVec3::Z]
}

fn trunk() -> Vec<Tube> {
    let spine = [
        ("Hips", 0.0, 1.0),
        ("Spine", 1.06, 0.16),
        ("Spine1", 1.19, 0.2),
        ("Spine2", 1.31, 0.2),
        ("Neck", 1.52, 0.07),
        ("Head", 1.58, 0.06),
    ];
    let spine: Vec<Handover> = spine.map(|(name, at, stretch)| (name.into(), at, stretch)).into();
    let head = Tube { frame: upright(DVec3::ZERO), rings: HEAD.into(), sides: 16, joints: spine[5..].into() };
    vec![Tube { frame: upright(DVec3::ZERO), rings: TRUNK.into(), sides: 20, joints: spine }, head]
}

fn limbs(side: Side, at: &dyn Fn(&str) -> DVec3) -> Vec<Tube> {
    let joints = |list: &[(&str, f64, f64)]| {
        list.iter().map(|&(name, at, stretch)| (side.name(name), at, stretch)).collect()
    };
    let (shoulder, ankle) = (at(&side.name("Arm")).with_x(0.0), at(&side.name("Foot")).with_y(0.0));
    let arm = joints(&[
        ("Shoulder", 0.0, 1.0),
        ("Arm", 0.17, 0.12),
        ("ForeArm", 0.475, 0.12),
        ("Hand", 0.73, 0.08),
    ]);
    let mut leg: Vec<Handover> = joints(&[("Foot", 0.0, 1.0), ("Leg", 0.1, 0.08), ("UpLeg", 0.49, 0.14)]);
    leg.push(("Hips".into(), 0.96, 0.18));
    let foot = joints(&[("Foot", 0.0, 1.0), ("ToeBase", 0.13, 0.06)]);
    let mut tubes = vec![
        Tube {
            frame: [shoulder, side.point(DVec3::X), DVec3::Y, DVec3::Z],
            rings: ARM.into(),
            sides: 12,
            joints: arm,
        },
        Tube { frame: upright(ankle), rings: LEG.into(), sides: 12, joints: leg },
        Tube { frame: [ankle, DVec3::Z, DVec3::X, DVec3::Y], rings: FOOT.into(), sides: 10, joints: foot },
    ];
    for (finger, _, bone) in FINGERS {
        let [a, b, c] = [1, 2, 3].map(|number| format!("Hand{finger}{number}"));
        let (along, length) = (side.point(bone).normalize(), bone.length());
        let across: DVec3 = along.cross(dvec3(0.0, 1.0, 0.0)).normalize();
        let rings = [(-0.3, 0.011), (0.3, 0.0105), (1.0, 0.01), (1.7, 0.009), (2.25, 0.007)];
        tubes.push(Tube {
            frame: [at(&side.name(&a)), along, across, across.cross(along)],
            rings: rings.map(|(at, radius)| [at * length, radius, radius, 0.0]).into(),
            sides: 5,
            joints: joints(&[
                ("Hand", 0.0, 1.0),
                (&a, 0.0, 0.02),
                (&b, length, 0.02),
                (&c, 1.7 * length, 0.02),
            ]),
        });
    }
    tubes
}

impl Tube {
    /// A ring of one vertex closes each end.
    fn add_to(&self, mesh: &mut Mesh, skeleton: &Skeleton) {
        let [origin, along, first, second] = self.frame;
        let (start, last) = (mesh.positions.len() as u32, self.rings.len() as u32 + 1);
        let cap = |[at, _, radius, shift]: Ring, out: f64| [at + 0.2 * radius * out, 0.0, 0.0, shift];
        let rings =
            [&[cap(self.rings[0], -1.0)], &self.rings[..], &[cap(self.rings[self.rings.len() - 1], 1.0)]]
                .concat();
        for (&[at, width, depth, shift], ring) in rings.iter().zip(0..) {
            for side in 0..if width > 0.0 { self.sides } else { 1 } {
                let uv =
                    DVec2::new(f64::from(side) / f64::from(self.sides), f64::from(ring) / f64::from(last));
                let (sine, cosine) = libm::sincos(TAU * uv.x);
                mesh.positions
                    .push(origin + along * at + first * (width * cosine) + second * (depth * sine + shift));
                mesh.uvs.push(uv);
                mesh.influences.push(self.influences(at, skeleton));
            }
        }
        let vertex = |ring: u32, side: u32| match ring {
            0 => start,
            _ => start + 1 + (ring - 1) * self.sides + if ring == last { 0 } else { side % self.sides },
        };
        let mirrored: bool = first.cross(second).dot(along) < 0.0;
        for (ring, side) in (0..last).flat_map(|ring| (0..self.sides).map(move |side| (ring, side))) {
            let [a, b, c, d] =
                [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(up, round)| vertex(ring + up, side + round));
            let halves = [[a, b, c], [a, c, d]].into_iter().filter(|[a, b, c]| a != b && b != c);
            mesh.triangles.extend(halves.map(|[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }));
        }
    }

    fn influences(&self, at: f64, skeleton: &Skeleton) -> Vec<Influence> {
        let mut influences: Vec<Influence> = Vec::new();
        for (name, middle, stretch) in &self.joints {
            let t: f64 =
                if influences.is_empty() { 1.0 } else { ((at - middle) / stretch + 0.5).clamp(0.0, 1.0) };
            let weight: f64 = t * t * (3.0 - 2.0 * t);
            influences.iter_mut().for_each(|earlier| earlier.weight *= 1.0 - weight);
            influences.extend(skeleton.find_joint(name).map(|joint| Influence { joint, weight }));
        }
        influences.retain(|influence| influence.weight > 0.0);
        influences
    }
}
