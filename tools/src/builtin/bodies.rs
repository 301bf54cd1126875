//! The humanoid in other proportions, to retarget its clips to.

use glam::{DAffine3, DVec3, dvec3};

use super::{skeleton, skin};
use crate::source::{Character, Mesh, Skeleton};

/// How many times as long, and as thick, each part of a body is.
struct Build {
    trunk: [f64; 2],
    head: f64,
    arm: [f64; 2],
    thigh: [f64; 2],
    calf: [f64; 2],
    /// Hands and feet.
    ends: f64,
}

/// The names that [`body`] takes.
pub const BODIES: &[&str] = &["child", "giant", "stout"];

const BUILDS: [Build; 3] = [
    Build {
        trunk: [0.68, 0.72],
        head: 0.92,
        arm: [0.62, 0.75],
        thigh: [0.58, 0.72],
        calf: [0.6, 0.75],
        ends: 0.7,
    },
    Build {
        trunk: [1.1, 1.0],
        head: 1.0,
        arm: [1.25, 0.95],
        thigh: [1.15, 0.95],
        calf: [1.4, 0.95],
        ends: 1.15,
    },
    Build {
        trunk: [0.98, 1.45],
        head: 1.1,
        arm: [0.95, 1.4],
        thigh: [0.82, 1.4],
        calf: [0.66, 1.35],
        ends: 1.1,
    },
];

/// The joints and the mesh of [`character`](super::character) in one of [`BODIES`], with no clips.
pub fn body(name: &str) -> Option<Character> {
    let build: &Build = &BUILDS[BODIES.iter().position(|&known| known == name)?];
    let usual: Skeleton = skeleton::humanoid();
    let stretches: Vec<DVec3> = usual.joints.iter().map(|joint| build.stretch(&joint.name)).collect();
    let mut reshaped: Skeleton = usual.clone();
    for joint in &mut reshaped.joints {
        joint.rest.translation *= joint.parent.map_or(DVec3::ONE, |parent| stretches[parent]);
    }
    let ankle: f64 = reshaped.rest_model()[reshaped.find_joint("LeftFoot")?].translation.y;
    reshaped.joints[0].rest.translation.y += skeleton::ANKLE_HEIGHT * build.ends - ankle;
    let meshes = vec![stretched(skin::mesh(&usual), &reshaped, &stretches)];
    Some(Character { meshes, ..Character::new(reshaped) })
}

impl Build {
    /// Along the model's axes, which in the rest pose are also the joint's.
    fn stretch(&self, joint: &str) -> DVec3 {
        let upright = |[long, thick]: [f64; 2]| dvec3(thick, long, thick);
        match joint.trim_start_matches("Left").trim_start_matches("Right") {
            "Head" | "HeadTop_End" | "Eye" => DVec3::splat(self.head),
            "Arm" | "ForeArm" => dvec3(self.arm[0], self.arm[1], self.arm[1]),
            "UpLeg" => upright(self.thigh),
            "Leg" => upright(self.calf),
            part if ["Hand", "Foot", "Toe"].iter().any(|end| part.starts_with(end)) => {
                DVec3::splat(self.ends)
            }
            _ => upright(self.trunk),
        }
    }
}

/// Skins `mesh` with stretched joints, and binds it again there.
fn stretched(mut mesh: Mesh, skeleton: &Skeleton, stretches: &[DVec3]) -> Mesh {
    let (model, mut palette) = (skeleton.rest_model(), Vec::new());
    for bound in &mut mesh.skin {
        let joint: usize = bound.joint.unwrap_or_default();
        palette.push(model[joint] * DAffine3::from_scale(stretches[joint]) * bound.inverse_bind);
        bound.inverse_bind = model[joint].inverse();
    }
    for (position, influences) in mesh.positions.iter_mut().zip(&mesh.influences) {
        let total: f64 = influences.iter().map(|it| it.weight).sum();
        let moved =
            influences.iter().map(|it| palette[it.joint].transform_point3(*position) * (it.weight / total));
        *position = moved.sum();
    }
    mesh.normals.clear();
    mesh
}
