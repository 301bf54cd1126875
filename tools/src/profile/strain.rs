//! How far a ragdoll's bodies are from where its constraints and the ground would have them.

use glam::{DQuat, DVec3, Quat, Vec3};
use sinew_runtime::{BodyPose, BodyShape, CharacterId, ConstraintKind, World};

use crate::source::rigid::Constraint;

/// The worst of each, in metres and radians.
#[derive(Clone, Copy, Debug, Default)]
pub struct Strain {
    /// Between the two sides of a constraint.
    pub gap: f64,
    /// Past a limit.
    pub excess: f64,
    /// Under a height of 0.
    pub depth: f64,
}

/// Watches one character's bodies.
#[derive(Default)]
pub struct Gauge {
    /// Of each constraint in its first body, taken when they start.
    anchors: Vec<DVec3>,
    /// Since then.
    pub peak: Strain,
    /// At the latest look.
    pub now: Strain,
}

fn place(pose: &BodyPose) -> (DVec3, DQuat) {
    (Vec3::from(pose.position).as_dvec3(), Quat::from_array(pose.rotation).as_dquat())
}

impl Gauge {
    /// Call it after every frame. It does nothing until all bodies are simulated.
    pub fn look(&mut self, world: &World, id: CharacterId) -> Option<()> {
        let pack = world.pack(id.crowd()).ok()?;
        let poses: Vec<BodyPose> =
            (0..pack.bodies().len()).map(|body| world.body(id, body).ok()?).collect::<Option<_>>()?;
        self.now = Strain::default();
        for (index, it) in
            pack.constraints().enumerate().filter(|(_, it)| it.kind != ConstraintKind::Prismatic)
        {
            let [(first, first_turn), (second, second_turn)] = it.bodies.map(|body| place(&poses[body]));
            let anchor: DVec3 =
                first_turn.inverse() * (second + second_turn * Vec3::from(it.anchor).as_dvec3() - first);
            self.anchors.resize(self.anchors.len().max(index + 1), anchor);
            let frames: [DQuat; 2] = it.frames.map(|frame| Quat::from_array(frame).as_dquat());
            let angles: [f64; 3] =
                Constraint::angles((first_turn * frames[0]).inverse() * second_turn * frames[1]);
            let beyond = angles
                .iter()
                .zip(it.limits)
                .map(|(angle, [low, high])| (f64::from(low) - angle).max(angle - f64::from(high)));
            self.now.gap = self.now.gap.max(anchor.distance(self.anchors[index]));
            self.now.excess = beyond.fold(self.now.excess, f64::max);
        }
        for (body, (centre, turn)) in
            pack.bodies().zip(poses.iter().map(place)).filter(|(body, _)| body.mass > 0.0)
        {
            let down: DVec3 = (turn.inverse() * DVec3::Y).abs();
            let reach: f64 = match body.shape {
                BodyShape::Sphere { radius } => radius.into(),
                BodyShape::Capsule { half_length, radius } => {
                    down.x * f64::from(half_length) + f64::from(radius)
                }
                BodyShape::Box { half_size } => down.dot(Vec3::from(half_size).as_dvec3()),
                _ => 0.0,
            };
            self.now.depth = self.now.depth.max(reach - centre.y);
        }
        let (peak, now) = (self.peak, self.now);
        self.peak = Strain {
            gap: peak.gap.max(now.gap),
            excess: peak.excess.max(now.excess),
            depth: peak.depth.max(now.depth),
        };
        Some(())
    }
}
