//! A pick-up truck that is only meshes, for crashing.

use glam::{DAffine3, DVec2, DVec3, dvec2, dvec3};

use crate::source::rigid::Shape;
use crate::source::{Character, Joint, Mesh, Skeleton, Transform};

const PAINT: [f64; 4] = [0.8, 0.2, 0.05, 1.0];
const GLASS: [f64; 4] = [0.1, 0.25, 0.4, 1.0];
const METAL: [f64; 4] = [0.55, 0.57, 0.6, 1.0];
const TYRE: [f64; 4] = [0.04, 0.04, 0.045, 1.0];

/// A name, the lowest and highest corners, and a colour.
type Block = (&'static str, [[f64; 3]; 2], [f64; 4]);

const BLOCKS: [Block; 7] = [
    ("Chassis", [[-0.85, 0.35, -2.1], [0.85, 1.0, 2.1]], PAINT),
    ("Cab", [[-0.75, 0.95, -0.5], [0.75, 1.55, 0.8]], GLASS),
    ("Roof", [[-0.8, 1.52, -0.55], [0.8, 1.62, 0.85]], PAINT),
    ("Load", [[-0.7, 0.95, -1.95], [0.7, 1.3, -0.7]], METAL),
    ("Bonnet", [[-0.6, 0.95, 0.75], [0.6, 1.08, 2.0]], PAINT),
    ("FrontBumper", [[-0.9, 0.35, 2.0], [0.9, 0.6, 2.2]], METAL),
    ("RearBumper", [[-0.9, 0.35, -2.2], [0.9, 0.6, -2.0]], METAL),
];
const WHEELS: [(&str, f64, f64); 4] = [
    ("FrontLeftWheel", 0.8, 1.3),
    ("FrontRightWheel", -0.8, 1.3),
    ("RearLeftWheel", 0.8, -1.3),
    ("RearRightWheel", -0.8, -1.3),
];
/// A wheel's half width and its radius.
const WHEEL: DVec2 = dvec2(0.15, 0.38);

/// A truck that is 4.4 m long and faces +Z. It has eleven meshes that overlap, one joint and no clips.
pub fn truck() -> Character {
    let placed = |mut mesh: Mesh, centre: DVec3, colour: [f64; 4]| {
        mesh.primitives[0].base_color = colour;
        mesh.transform(DAffine3::from_translation(centre));
        mesh
    };
    let blocks = BLOCKS.map(|(name, corners, colour)| {
        let [low, high] = corners.map(DVec3::from);
        placed(Mesh::of_shape(name, Shape::Box { half_size: (high - low) / 2.0 }), low.midpoint(high), colour)
    });
    let (near, far) = (WHEEL, WHEEL.with_x(-WHEEL.x));
    let profile: [[DVec2; 2]; 6] = [
        [near.with_y(0.0), DVec2::X],
        [near, DVec2::X],
        [near, DVec2::Y],
        [far, DVec2::Y],
        [far, DVec2::NEG_X],
        [far.with_y(0.0), DVec2::NEG_X],
    ];
    let wheels = WHEELS.map(|(name, x, z)| placed(Mesh::turned(name, &profile), dvec3(x, WHEEL.y, z), TYRE));
    let skeleton = Skeleton::new(vec![Joint::new("root", None, Transform::IDENTITY)]);
    Character { meshes: blocks.into_iter().chain(wheels).collect(), ..Character::new(skeleton) }
}
