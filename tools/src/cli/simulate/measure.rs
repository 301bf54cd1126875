//! Where each body of a scene is, and how large.

use glam::{Affine3A, Mat3, Quat, Vec3};
use sinew_runtime::{
    BodyPose, CharacterId, FluidStatus, Pack, RigidBody, Simulation, SimulationKind, SoftBodyStatus,
};

use crate::Result;
use crate::render::{frame_of, place_of};
use crate::scene::Moment;
use crate::source::rigid::Shape;

/// In the world.
pub(super) struct Measured {
    pub pose: BodyPose,
    pub bounds: [Vec3; 2],
    pub volume: f32,
    /// What only its kind has, with the names.
    pub extras: Vec<(&'static str, f32)>,
}

/// The rigid bodies, the flesh, the soft bodies and the fluids of character number `number`, with their names.
pub(super) fn bodies_of<'p>(
    pack: &'p Pack,
    moment: &Moment,
    number: usize,
) -> Result<Vec<(&'p str, Measured)>> {
    let (id, mut all) = (moment.characters[number], Vec::new());
    for (index, body) in pack.bodies().enumerate().filter(|(_, body)| !body.is_private) {
        let pose: BodyPose =
            moment.world.body(id, index)?.map_or_else(|| as_posed(moment, number, &body), Ok)?;
        all.push((body.name, rigid(&body, pose)));
    }
    for (index, simulation) in pack.simulations().enumerate() {
        let measured: Option<Measured> = match simulation.kind() {
            SimulationKind::SoftBody => moment.world.soft_body(id, index)?.map(soft),
            SimulationKind::Flesh => flesh(moment, id, index, &simulation)?,
            _ => None,
        };
        all.extend(measured.map(|it| (simulation.name(), it)));
    }
    for (index, name) in pack.fluid_names().enumerate() {
        all.extend(moment.world.fluid(id, index)?.map(|it| (name, fluid(it))));
    }
    Ok(all)
}

/// An empty one is a point in the middle of its tank.
fn fluid(status: FluidStatus) -> Measured {
    let mut pose = BodyPose::default();
    (pose.position, pose.rotation, pose.velocity) = (status.centre, Quat::IDENTITY.into(), status.velocity);
    Measured {
        pose,
        bounds: status.bounds.map_or([status.centre.into(); 2], |it| [it.min, it.max]),
        volume: status.volume,
        extras: vec![
            ("particles", status.particles as f32),
            ("dropped", status.dropped as f32),
            ("molten", status.molten),
        ],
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

fn rigid(body: &RigidBody, pose: BodyPose) -> Measured {
    let shape = Shape::from(body.shape);
    let ((half_size, radius), centre) = (shape.rounded_box(), Vec3::from(pose.position));
    let reach: Vec3 =
        Mat3::from_quat(Quat::from_array(pose.rotation)).abs() * half_size.as_vec3() + radius as f32;
    Measured {
        pose,
        bounds: [centre - reach, centre + reach],
        volume: shape.volume() as f32,
        extras: Vec::new(),
    }
}

fn soft(status: SoftBodyStatus) -> Measured {
    let mut pose = BodyPose::default();
    (pose.position, pose.rotation, pose.is_asleep) = (status.position, status.rotation, status.is_asleep);
    (pose.velocity, pose.spin) = (status.velocity, status.spin);
    Measured {
        pose,
        bounds: [status.bounds.min, status.bounds.max],
        volume: status.volume,
        extras: vec![("damage", status.damage)],
    }
}

/// By its whole tetrahedra.
fn flesh(
    moment: &Moment,
    id: CharacterId,
    index: usize,
    simulation: &Simulation,
) -> Result<Option<Measured>> {
    let (transform, points) =
        (Affine3A::from(moment.world.transform(id)?), moment.world.simulated_points(id, index)?);
    let places =
        Vec::from_iter(points[..points.len() / 2].iter().map(|&it| transform.transform_point3(it.into())));
    let volume = |corners: &[u32; 4]| {
        let [a, b, c, d] = corners.map(|point| places[point as usize]);
        (b - a).dot((c - a).cross(d - a)) / 6.0
    };
    let bounds = places.iter().copied().reduce(Vec3::min).zip(places.iter().copied().reduce(Vec3::max));
    Ok(bounds.map(|(low, high)| {
        let mut pose = BodyPose::default();
        (pose.position, pose.rotation) = (low.midpoint(high).into(), Quat::IDENTITY.into());
        Measured {
            pose,
            bounds: [low, high],
            volume: simulation.tetrahedra().iter().map(volume).sum(),
            extras: Vec::new(),
        }
    }))
}
