//! Between a pose and its soft bodies: they place their joints and their points, and it places their colliders.

use glam::{Mat3, Quat, Vec3};
use sinew_formats::records::dynamics::ColliderRecord;
use sinew_formats::records::lattice::Lattice;
use sinew_formats::{ColliderShape, Pack};
use sinew_physics::rigid::{Shape, rotation_of};
use sinew_physics::soft::{MovingCollider, Placement, State};

use super::{bodies_of, placement};
use crate::dynamics::{follows_pose, soft_body_rooms};
use crate::pose::Transform;
use crate::pose::batch::Batch;
use crate::world::ChunkJob;
use crate::world::feature::Pass;

/// Half the side of the box that stands for a plane, in metres.
const PLANE: f32 = 200.0;
/// A collider that was last posed more seconds ago, or has moved at more metres a second, counts as standing still.
const STALE: f32 = 0.13;
const TOP_SPEED: f32 = 100.0;

pub(super) fn age_colliders(job: &mut ChunkJob, seconds: f64) {
    for (lattice, rows) in bodies_of(job.crowd.pack).filter(|(it, _)| it.simulation.obstacles.len > 0) {
        for index in 0..job.chunk.len {
            let state =
                job.soft.row_mut(index).get_mut(rows.clone()).and_then(|rows| State::of(&lattice, rows));
            let Some(State { header, colliders, .. }) = state.filter(|it| it.header.has_colliders != 0)
            else {
                continue;
            };
            header.collider_age += job.controls.own_seconds(index, seconds).abs() as f32;
            if header.collider_age > STALE {
                colliders.iter_mut().for_each(|collider| collider.velocity = Vec3::ZERO);
            }
        }
    }
}

#[inline(never)]
pub(super) fn show(job: &mut ChunkJob, pass: &mut Pass) -> Option<()> {
    let pack = job.crowd.pack;
    for (lane, index) in pass.members.iter().enumerate() {
        let character = placement(job.transforms.all().get(index)?);
        let simulations = pack.simulations().filter(|it| !follows_pose(it));
        let rooms = soft_body_rooms(pack, job.dynamics.states.row_mut(index));
        for (((lattice, rows), simulation), (is_shown, points)) in bodies_of(pack).zip(simulations).zip(rooms)
        {
            let mut state = State::of(&lattice, job.soft.row_mut(index).get_mut(rows)?)?;
            let scale = character.scale().filter(|_| state.header.is_running != 0);
            *is_shown = scale.map_or(0.0, |_| 1.0);
            let Some(scale) = scale else { continue };
            let (to_model, shift) = (character.axes.inverse(), state.header.origin - character.origin);
            for (point, position) in points.iter_mut().zip(&*state.positions) {
                *point = (to_model * (position.truncate() + shift)).into();
            }
            place_joint(&lattice, &state, (character, scale), pass.batch, lane);
            place_colliders(pack, simulation.colliders(), &mut state, character, pass.batch, lane);
        }
        job.dynamics.convert_points(job.crowd, index);
    }
    Some(())
}

fn place_joint(
    lattice: &Lattice,
    state: &State,
    (character, scale): (Placement, f32),
    batch: &mut Batch,
    lane: usize,
) {
    let (header, to_model) = (&*state.header, character.axes.inverse());
    if let Some(joint) = batch.skeleton.joint_records().get(lattice.record.joint as usize) {
        let transform = Transform {
            translation: to_model * (header.pivot - character.origin),
            rotation: Quat::from_array(rotation_of(to_model * header.axes * scale)),
            ..batch.joint(lane, joint)
        };
        batch.set_joint(lane, joint, transform);
    }
}

fn place_colliders(
    pack: &Pack,
    listed: &[u32],
    state: &mut State,
    character: Placement,
    batch: &Batch,
    lane: usize,
) {
    let header = &mut *state.header;
    let has_velocity = header.has_colliders != 0 && header.collider_age <= STALE;
    for (collider, record) in state
        .colliders
        .iter_mut()
        .zip(listed.iter().filter_map(|&it| pack.collider_records().get(it as usize)))
    {
        let shape = shape_of(record, character, batch, lane);
        let velocity = match header.collider_age {
            _ if !has_velocity => Vec3::ZERO,
            0.0 => collider.velocity,
            age => (shape.centre - collider.shape.centre) / age,
        };
        let is_near = |it: &Shape| it.bounds().grown(velocity.length() * STALE).overlaps(&header.bounds);
        if shape != collider.shape && (is_near(&shape) || is_near(&collider.shape)) {
            header.wake();
        }
        *collider = MovingCollider {
            shape,
            velocity: if velocity.length() < TOP_SPEED { velocity } else { Vec3::ZERO },
        };
    }
    (header.has_colliders, header.collider_age) = (1, 0.0);
}

/// In the world.
fn shape_of(record: &ColliderRecord, character: Placement, batch: &Batch, lane: usize) -> Shape {
    let (mut ends, mut axes, mut joint) = (record.ends.map(Vec3::from), Mat3::IDENTITY, record.joint);
    while let Some(own) = batch.skeleton.joint_records().get(joint as usize) {
        let Transform { translation, rotation, scale } = batch.joint(lane, own);
        let local = Mat3::from_quat(rotation) * Mat3::from_diagonal(scale);
        (ends, axes, joint) = (ends.map(|end| local * end + translation), local * axes, own.parent);
    }
    let [start, end] = ends.map(|end| character.axes * end + character.origin);
    if record.shape() == ColliderShape::Plane {
        let behind = start - (end - start).normalize_or(Vec3::Y) * PLANE;
        return Shape {
            centre: behind,
            half_size: Vec3::splat(PLANE),
            ..Shape::capsule([behind, start], 0.0)
        };
    }
    let squares: f32 = (character.axes * axes).to_cols_array().iter().map(|it| it * it).sum();
    Shape::capsule([start, end], record.radius * libm::sqrtf(squares / 3.0))
}
