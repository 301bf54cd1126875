//! A scene's `obstacles`.

use glam::DVec3;
use sinew_runtime::{Obstacle, ObstacleShape};

use crate::Result;
use crate::rig::keys::keys;
use crate::rig::{SHAPE_KEYS, Table, Value, read_shape};
use crate::source::fields::floats;
use crate::source::rigid::{Body, Shape};

keys! {
    /// A fixed shape in a scene.
    pub(super) static KEYS as "An obstacle" in "rigid-bodies.md" with crate::rig::SIZE_KEYS {
        /// A plane needs a `normal`, a triangle `corners`, a sphere a `radius`, a capsule a `radius` and
        /// `ends`, and a box a `size`.
        shape: Words(&["plane", "triangle", "sphere", "capsule", "box"]) => REQUIRED,
        /// The direction of a plane's free side.
        normal: Vector,
        /// A triangle's three corners.
        corners: List(&Vector),
        /// Multiplies the friction of whatever touches the obstacle.
        grip: Number => "1",
        /// The velocity of its surface, which carries what lies on it.
        velocity: Vector,
    }
}

const SURFACE_KEYS: &[&str] = &["grip", "velocity"];

pub(super) fn read(value: &Value) -> Result<Obstacle<'static>> {
    let table: Table = value.table(&KEYS.names())?;
    let only = |keys: &[&str]| value.table(&[keys, SURFACE_KEYS].concat());
    let names = ["plane", "triangle", "sphere", "capsule", "box"];
    let shape: ObstacleShape = match table.require("shape")?.choice(&names.map(|name| (name, name)))? {
        "plane" => {
            let normal: &Value = only(&["shape", "position", "normal"])?.require("normal")?;
            let normal: DVec3 =
                normal.vec3()?.try_normalize().ok_or_else(|| normal.error("it has no length"))?;
            ObstacleShape::Plane {
                point: floats(table.read("position", Value::vec3)?.unwrap_or_default()),
                normal: floats(normal),
            }
        }
        "triangle" => {
            let corners: &Value = only(&["shape", "corners"])?.require("corners")?;
            let [a, b, c] = corners.list() else { return Err(corners.expected("three points")) };
            ObstacleShape::Triangle([a.vec3()?, b.vec3()?, c.vec3()?].map(floats))
        }
        _ => {
            let mut body = Body { mass: None, ..Body::new("", None, Shape::Point, DVec3::ZERO) };
            read_shape(&only(&SHAPE_KEYS.names())?, DVec3::ZERO, &mut body)?;
            body.check(&Default::default()).map_err(|error| value.blame(error))?;
            match body.shape.rounded_box() {
                (half_size, 0.0) => ObstacleShape::Box {
                    centre: floats(body.position),
                    rotation: body.rotation.as_quat().into(),
                    half_size: floats(half_size),
                },
                (_, radius) => {
                    ObstacleShape::Capsule { ends: body.ends().map(floats), radius: radius as f32 }
                }
            }
        }
    };
    let mut obstacle = Obstacle::from(shape);
    obstacle.grip = table.read("grip", Value::not_negative)?.map_or(obstacle.grip, |grip| grip as f32);
    obstacle.velocity = table.read("velocity", Value::vec3)?.map_or(obstacle.velocity, floats);
    Ok(obstacle)
}
