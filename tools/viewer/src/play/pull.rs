//! Pulling a ragdoll, a rigid body or a soft body with the mouse.

use glam::Vec3;
use sinew_runtime::SimulationKind;
use sinew_tools::Result;
use sinew_tools::render::place_of;

use super::Actor;

/// The share of the way to the pointer that it wants to go in a second, and the most sizes of the character that it may.
const EAGERNESS: f32 = 10.0;
const TOP_SPEED: f32 = 4.0;
/// The seconds in which it takes on that velocity.
const RESPONSE: f32 = 0.03;
/// The share of a soft body's pull that acts where it is held. With more, the pull would tear at it.
const LOCAL_SHARE: f32 = 0.1;

/// What the mouse can hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grip {
    Body(usize),
    SoftBody { simulation: usize, point: usize },
}

impl Actor {
    /// Each with its place in the world.
    pub fn grips(&self) -> Vec<(Grip, Vec3)> {
        let (pack, pose) = (self.asset().pack(), self.pose());
        let bodies = pack.bodies().enumerate().filter(|(_, body)| body.mass > 0.0 && !body.is_private);
        let bodies = bodies.map(|(index, body)| {
            (Grip::Body(index), place_of(&body, &pose, &self.transform).translation.into())
        });
        let soft = pack
            .simulations()
            .zip(&self.simulated)
            .enumerate()
            .filter(|(_, it)| it.0.kind() == SimulationKind::SoftBody);
        let points = soft.flat_map(|(simulation, (_, points))| {
            let places = points.iter().map(|&point| self.transform.transform_point3(point.into()));
            places.enumerate().map(move |(point, place)| (Grip::SoftBody { simulation, point }, place))
        });
        bodies.chain(points).collect()
    }

    /// Pulls `grip`, which is at `place`, toward `goal` for the next `seconds`.
    pub fn pull(&mut self, grip: Grip, place: Vec3, goal: Vec3, seconds: f32) -> Result<()> {
        let (asset, id) = (self.asset().clone(), self.id);
        let wanted: Vec3 = ((goal - place) * EAGERNESS).clamp_length_max(TOP_SPEED * asset.size);
        let change = |velocity: Option<[f32; 3]>| {
            (wanted - Vec3::from(velocity.unwrap_or_default())) * (seconds / RESPONSE).min(1.0)
        };
        self.is_steered = true;
        Ok(self.stage.change(|world| match grip {
            Grip::Body(body) => {
                let mass: f32 = asset.pack().bodies().nth(body).map_or(0.0, |it| it.mass);
                let impulse: Vec3 = mass * change(world.body(id, body)?.map(|it| it.velocity));
                world.push(id, Some(body), None, impulse.into())
            }
            Grip::SoftBody { simulation, .. } => {
                let points = asset
                    .pack()
                    .simulation(simulation)
                    .and_then(|it| it.lattice())
                    .map_or(&[][..], |it| it.points);
                let mass: f32 =
                    points.iter().filter(|it| it.lightness > 0.0).map(|it| it.lightness.recip()).sum();
                let impulse: Vec3 =
                    0.5 * mass * change(world.soft_body(id, simulation)?.map(|it| it.velocity));
                world.push_soft_body(id, simulation, Some(place.into()), (impulse * LOCAL_SHARE).into())?;
                world.push_soft_body(id, simulation, None, (impulse * (1.0 - LOCAL_SHARE)).into())
            }
        })?)
    }
}
