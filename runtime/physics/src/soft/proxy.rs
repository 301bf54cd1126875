//! A rigid body, as the soft bodies near it meet it.
//!
//! Rigid bodies take their step first, and know nothing of soft ones. A proxy then goes the same way again, in the short
//! steps of the soft bodies. If their contacts push it, the rigid body ends where the proxy does.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec2, Vec3};
use sinew_formats::records::rigid::BodyRecord;

use crate::rigid::{BodyState, Shape, axes_of, rotation_of};

/// A body that contacts accelerate by less than this, in metres a second squared, may sleep.
const WAKING_PUSH: f32 = 1.0;

/// A velocity and a spin, or what changes them, or what they add up to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Motion {
    linear: Vec3,
    angular: Vec3,
}

impl Motion {
    fn of(state: &BodyState, pace: f32) -> Self {
        Self { linear: Vec3::from(state.velocity) * pace, angular: Vec3::from(state.spin) * pace }
    }

    #[inline]
    pub(super) fn at(&self, arm: Vec3) -> Vec3 {
        self.linear + self.angular.cross(arm)
    }

    #[inline]
    fn add(&mut self, other: &Self, factor: f32) {
        self.linear += other.linear * factor;
        self.angular += other.angular * factor;
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Proxy {
    /// Its character, which of that character's assemblies it is in, and its number there.
    pub owner: u32,
    pub assembly: u32,
    pub body: u32,
    /// How fast its time passes, against the island's.
    pace: f32,
    meets: [u8; 32],
    /// At the start of the step, in the world.
    start: Shape,
    pub(super) friction: f32,
    inverse_mass: f32,
    inverse_inertia: Mat3,
    pub(super) velocity: Motion,
    acceleration: Motion,
    /// Since the start.
    pub(super) travel: Motion,
    /// The part of the velocity that comes from contacts.
    kick: Motion,
    /// Whether a soft body has pressed on any proxy of the island.
    pub(super) is_pressed: u32,
}

/// A rotation by about the length of `vector`, about its direction.
fn turned_by(vector: Vec3) -> Mat3 {
    let (half, real) = (vector * 0.5, 1.0 - vector.length_squared() / 12.0);
    let length = libm::sqrtf(half.length_squared() + real * real);
    axes_of([half.x / length, half.y / length, half.z / length, real / length])
}

impl Proxy {
    /// For before the rigid step. `None` for a body that soft bodies don't meet.
    pub fn new(
        [owner, assembly, body]: [u32; 3],
        record: &BodyRecord,
        state: &BodyState,
        scale: f32,
        pace: f32,
    ) -> Option<Self> {
        let start = state.shape(record, scale);
        let lightness = if pace > 0.0 { 1.0 / (scale * scale * scale) } else { 0.0 };
        let own = Mat3::from_diagonal(Vec3::from(record.inverse_inertia) * (lightness / (scale * scale)));
        (!record.has(BodyRecord::PRIVATE) && (start.is_box() || start.radius > 0.0)).then(|| Self {
            owner,
            assembly,
            body,
            pace,
            meets: record.meets,
            start,
            friction: record.friction,
            inverse_mass: record.inverse_mass * lightness,
            inverse_inertia: start.axes * own * start.axes.transpose(),
            velocity: Motion::of(state, pace),
            ..Self::zeroed()
        })
    }

    /// Has it end at the speed at which the rigid step of `seconds` has left the body.
    pub fn aim(&mut self, end: &BodyState, seconds: f32) {
        self.acceleration.add(&Motion::of(end, self.pace), 1.0 / seconds);
        self.acceleration.add(&self.velocity, -1.0 / seconds);
    }

    /// Adds what the soft bodies have done to it in a step of `seconds`. Tells whether that keeps it awake.
    pub fn hand_back(&self, state: &mut BodyState, is_asleep: bool, seconds: f32) -> bool {
        let speed = if self.is_pressed != 0 { self.speed_of(&self.kick) } else { 0.0 };
        let wakes = speed > WAKING_PUSH * seconds;
        if speed > 0.0 && speed.is_finite() && (wakes || !is_asleep) {
            let shape = self.shape();
            (state.position, state.rotation) = (shape.centre.into(), rotation_of(shape.axes));
            state.velocity = (Vec3::from(state.velocity) + self.kick.linear / self.pace).into();
            state.spin = (Vec3::from(state.spin) + self.kick.angular / self.pace).into();
        }
        wakes
    }

    fn speed_of(&self, motion: &Motion) -> f32 {
        motion.linear.length() + motion.angular.length() * (self.start.half_size.length() + self.start.radius)
    }

    /// Of its fastest point.
    pub(super) fn top_speed(&self) -> f32 {
        self.speed_of(&self.velocity)
    }

    /// Where it is now, in the world.
    pub(super) fn shape(&self) -> Shape {
        let Shape { centre, axes, .. } = self.start;
        Shape {
            centre: centre + self.travel.linear,
            axes: turned_by(self.travel.angular) * axes,
            ..self.start
        }
    }

    pub(super) fn is_movable(&self) -> bool {
        self.inverse_mass > 0.0
    }

    /// As in the rigid step.
    pub(super) fn meets(&self, other: &Self) -> bool {
        let is_listed =
            self.meets.get(other.body as usize / 8).is_some_and(|bits| bits >> (other.body % 8) & 1 == 1);
        self.owner != other.owner || self.assembly == other.assembly && is_listed
    }

    /// The speed that a unit impulse at `arm` gives that point along `normal`, and at least that for any way across it.
    pub(super) fn lightness_at(&self, arm: Vec3, normal: Vec3) -> Vec2 {
        let of_turning = |way: Vec3| arm.cross(way).dot(self.inverse_inertia * arm.cross(way));
        let (u, v) = normal.any_orthonormal_pair();
        Vec2::new(of_turning(normal), of_turning(u) + of_turning(v)) + self.inverse_mass
    }

    #[inline]
    pub(super) fn push(&mut self, arm: Vec3, impulse: Vec3) {
        let change = Motion {
            linear: impulse * self.inverse_mass,
            angular: self.inverse_inertia * arm.cross(impulse),
        };
        self.velocity.add(&change, 1.0);
        self.kick.add(&change, 1.0);
    }

    #[inline]
    pub(super) fn accelerate(&mut self, seconds: f32) {
        self.velocity.add(&self.acceleration, seconds);
    }

    #[inline]
    pub(super) fn advance(&mut self, seconds: f32) {
        self.travel.add(&self.velocity, seconds);
    }
}
