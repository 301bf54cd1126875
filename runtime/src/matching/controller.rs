//! The point that a matched character follows: springs on its velocity and on its facing.

use core::f32::consts::{FRAC_PI_2, LN_2};

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use sinew_formats::RootTransform;
use sinew_formats::records::matching::{Follow, MatcherRecord};

use crate::planar::{Spring, Turn, angle_between, at_most, length, level, shortest};

/// The seconds in which a held root makes up half of its distance from the controller, and half of its angle.
const HOLD_HALF_LIFE: f32 = 0.1;
const TURN_HALF_LIFE: f32 = 0.2;
/// The pull is at most this share of the data's own step, so a character that stands doesn't drift.
const MOST_PULL: f32 = 1.0;
/// A character that walks may be turned by these radians for each length of its leash.
const TURN_PER_LEASH: f32 = 0.2;
/// And one that the leash drags by these, for its data may have no turns at all.
const TURN_PER_DRAG: f32 = 2.0;
/// A search takes the drag for this many times what it is, to outweigh the poses of clips that have no starts or stops.
const URGENCY: f32 = 3.0;
/// A slower character is asked to go nowhere, and keeps its facing. In leashes a second.
const AT_REST: f32 = 0.05;
/// How fast the controller goes over to the root while something else moves that, a second.
const YIELDING: f32 = 10.0;

/// A place and a facing, as the root sees them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Place {
    pub(crate) position: [f32; 2],
    pub(crate) yaw: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Controller {
    pub(crate) place: Place,
    pub(super) velocity: [f32; 2],
    acceleration: [f32; 2],
    spin: f32,
    wanted_velocity: [f32; 2],
    wanted_yaw: f32,
    /// The velocity by which it strains at the leash.
    pub(super) drag: [f32; 2],
}

impl Controller {
    /// With no `facing` it faces the way that it goes. The character faces `forward` in its clips.
    #[inline]
    pub(super) fn aim(&mut self, record: &MatcherRecord, velocity: Vec2, facing: Vec2, forward: Vec2) {
        self.wanted_velocity = velocity.into();
        let facing =
            if facing == Vec2::ZERO && length(velocity) > AT_REST * record.leash { velocity } else { facing };
        if facing != Vec2::ZERO {
            self.wanted_yaw = self.place.yaw + shortest(angle_between(forward, facing) - self.place.yaw);
        }
    }

    /// Puts it at `place`, from where it would go straight on.
    pub(super) fn put(&mut self, place: Place, velocity: Vec2) {
        let velocity = velocity.into();
        *self = Self { place, velocity, wanted_velocity: velocity, wanted_yaw: place.yaw, ..Self::zeroed() };
    }

    #[inline]
    pub(super) fn after(mut self, record: &MatcherRecord, seconds: f32) -> Self {
        let mut spring = Spring::new(record.half_life, seconds);
        for (axis, wanted) in self.wanted_velocity.into_iter().enumerate() {
            let [offset, acceleration, lag] =
                spring.run(self.velocity[axis] - wanted, self.acceleration[axis]);
            self.place.position[axis] += wanted * seconds + lag;
            (self.velocity[axis], self.acceleration[axis]) = (wanted + offset, acceleration);
        }
        if record.turn_half_life != record.half_life {
            spring = Spring::new(record.turn_half_life, seconds);
        }
        let [offset, spin, _] = spring.run(self.place.yaw - self.wanted_yaw, self.spin);
        (self.place.yaw, self.spin) = (self.wanted_yaw + offset, spin);
        self
    }

    /// Pulls the root's `step` toward it, as far as the node has the root's `weight`, and moves into the new frame.
    #[inline]
    pub(super) fn hold(
        &mut self,
        record: &MatcherRecord,
        step: &mut RootTransform,
        weight: f32,
        seconds: f32,
    ) {
        let (travel, turn) = (level(step.translation), step.yaw as f32);
        let (mut gap, angle) = (Vec2::from(self.place.position) - travel, shortest(self.place.yaw - turn));
        let slack = at_most(gap, record.leash);
        let (pull, twist, drag) = match Follow::from_code(record.follows).unwrap_or_default() {
            Follow::Held => held(record.leash, (gap, angle), (length(travel), turn), seconds),
            Follow::Controller => (gap, angle, gap),
            Follow::Data => (Vec2::ZERO, 0.0, core::mem::replace(&mut gap, slack) - slack),
        };
        self.drag = (drag * (URGENCY * weight / seconds)).into();
        let (pull, twist) = (pull * weight, twist * weight);
        if !(pull.x + pull.y + twist).is_finite() {
            return *self = Self::zeroed();
        }
        step.translation[0] += f64::from(pull.x);
        step.translation[2] += f64::from(pull.y);
        step.yaw += f64::from(twist);

        self.wanted_yaw += angle - twist - self.place.yaw;
        self.place = Place { position: (gap - pull).into(), yaw: angle - twist };
        if weight < 1.0 {
            self.give_way(
                (travel + pull) / seconds,
                libm::expf(-YIELDING * seconds * (1.0 - weight) / weight),
            );
        }
        let back = Turn::by(-turn - twist);
        for vector in [&mut self.place.position, &mut self.velocity, &mut self.acceleration, &mut self.drag] {
            *vector = back.of(Vec2::from(*vector)).into();
        }
        if !bytemuck::cast::<_, [f32; 13]>(*self).iter().sum::<f32>().is_finite() {
            *self = Self::zeroed();
        }
    }

    /// Goes over to a root that has this `velocity`, but for the share that is `kept`.
    fn give_way(&mut self, velocity: Vec2, kept: f32) {
        self.velocity = (velocity + (Vec2::from(self.velocity) - velocity) * kept).into();
        let vectors = self.place.position.iter_mut().chain(&mut self.acceleration);
        vectors.chain([&mut self.place.yaw, &mut self.spin, &mut self.wanted_yaw]).for_each(|it| *it *= kept);
    }
}

/// What is added to a step and to a turn of the data, which leave a gap and an angle to the controller. Last comes the
/// part of the first that a slack leash doesn't account for.
#[inline]
fn held(
    leash: f32,
    (gap, angle): (Vec2, f32),
    (travel, turn): (f32, f32),
    seconds: f32,
) -> (Vec2, f32, Vec2) {
    let share = |half_life: f32| seconds / (seconds + half_life / LN_2);
    let pull = at_most(gap * share(HOLD_HALF_LIFE), MOST_PULL * travel);
    let forced = (gap - pull) - at_most(gap - pull, leash);
    let drag = forced + pull - at_most(pull, 0.4 * leash * share(HOLD_HALF_LIFE));
    let most_twist =
        MOST_PULL * turn.abs() + (TURN_PER_LEASH * travel + TURN_PER_DRAG * length(forced)) / leash.max(1e-6);
    let twist = (angle * share(TURN_HALF_LIFE)).min(most_twist).max(-most_twist);
    (pull + forced, angle - (angle - twist).clamp(-FRAC_PI_2, FRAC_PI_2), drag)
}
