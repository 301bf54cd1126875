//! What `sinew simulate` prints: a table of where the bodies end, or every frame as JSON.

use glam::{Affine3A, Quat, Vec3};
use serde_json::{Map, Value, json};
use sinew_runtime::{BodyPose, BodyShape, Pack, RigidBody};
use xxhash_rust::xxh3::Xxh3;

use crate::Result;
use crate::cli::output::{Table, json_f32};
use crate::render::{frame_of, place_of};
use crate::scene::Moment;
use crate::source::rigid::Shape;

pub(super) struct Report<'a> {
    pack: &'a Pack<'a>,
    /// The frames so far, as text, if JSON is wanted.
    json: Option<Vec<String>>,
    table: Table,
    /// Of every frame's matrices.
    checksum: Xxh3,
}

impl<'a> Report<'a> {
    pub fn new(pack: &'a Pack<'a>, json: bool) -> Self {
        let table = Table::new(&["body", ">x", ">y", ">z", ">speed", "state"]);
        Self { pack, json: json.then(Vec::new), table, checksum: Xxh3::new() }
    }

    pub fn add(&mut self, moment: &Moment, is_last: bool) -> Result<()> {
        self.checksum.update(moment.output);
        if self.json.is_none() && !is_last {
            return Ok(());
        }
        let mut bodies = Map::new();
        for (number, &id) in moment.characters.iter().enumerate() {
            for (index, body) in self.pack.bodies().enumerate().filter(|(_, body)| !body.is_private) {
                let name: String = if moment.characters.len() > 1 {
                    format!("{number}/{}", body.name)
                } else {
                    body.name.into()
                };
                let pose: BodyPose =
                    moment.world.body(id, index)?.map_or_else(|| as_posed(moment, number, &body), Ok)?;
                if is_last {
                    let ([x, y, z], speed) =
                        (pose.position.map(|it| format!("{it:.3}")), Vec3::from(pose.velocity).length());
                    self.table.row(&[
                        &name,
                        &x,
                        &y,
                        &z,
                        &format!("{speed:.3}"),
                        &if pose.is_asleep { "asleep" } else { "awake" },
                    ]);
                }
                bodies.insert(name, describe(&body, &pose));
            }
        }
        self.json
            .iter_mut()
            .for_each(|frames| frames.push(json!({ "time": moment.time, "bodies": bodies }).to_string()));
        Ok(())
    }

    pub fn finish(self, ns_per_frame: f64) -> String {
        let checksum: u64 = self.checksum.digest();
        match self.json {
            Some(frames) => format!(
                "{{\"checksum\":\"{checksum:016x}\",\"ns_per_frame\":{ns_per_frame:.0},\"frames\":[{}]}}",
                frames.join(",\n")
            ),
            None => {
                format!("{}\n\n{:.1} µs a frame, checksum {checksum:016x}", self.table, ns_per_frame / 1e3)
            }
        }
    }
}

/// A body that isn't simulated is where the animation has it.
fn as_posed(moment: &Moment, number: usize, body: &RigidBody) -> Result<BodyPose> {
    let (frame, mut pose) =
        (frame_of(moment.world, &moment.characters[number..=number], moment.output)?, BodyPose::default());
    let place: Affine3A = place_of(body, &frame.pose, &frame.simulated.transform);
    (pose.position, pose.rotation) = (place.translation.into(), Quat::from_mat3a(&place.matrix3).into());
    Ok(pose)
}

fn describe(body: &RigidBody, pose: &BodyPose) -> Value {
    let shape: Shape = match body.shape {
        BodyShape::Sphere { radius } => Shape::Sphere { radius: radius.into() },
        BodyShape::Capsule { half_length, radius } => {
            Shape::Capsule { half_length: half_length.into(), radius: radius.into() }
        }
        BodyShape::Box { half_size } => Shape::Box { half_size: Vec3::from(half_size).as_dvec3() },
        _ => Shape::Point,
    };
    let ((half_size, radius), centre) = (shape.rounded_box(), Vec3::from(pose.position));
    let reach: Vec3 =
        glam::Mat3::from_quat(Quat::from_array(pose.rotation)).abs() * half_size.as_vec3() + radius as f32;
    let [min, max] = [centre - reach, centre + reach].map(|corner| corner.to_array().map(json_f32));
    json!({
        "min": min, "max": max, "volume": json_f32(shape.volume() as f32),
        "position": pose.position.map(json_f32), "rotation": pose.rotation.map(json_f32),
        "velocity": pose.velocity.map(json_f32), "spin": pose.spin.map(json_f32), "asleep": pose.is_asleep,
    })
}
