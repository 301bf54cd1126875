//! Taking the bodies' targets from a pose, and starting the bodies there.

use bytemuck::Zeroable;
use sinew_formats::Row;
use sinew_formats::records::rigid::BodyRecord;
use sinew_lanes::{Affine, Lanes, Quat, Vec3};
use sinew_physics::rigid::WideBodyState;
use sinew_physics::rigid::wide::{at_most, rotation_by, rotation_vector, widen};

use super::control::Plan;
use crate::ik::Poses;

/// A cut in the animation gives no more than these, in metres and radians a second.
const TOP_SPEED: f32 = 120.0;
const TOP_SPIN: f32 = 50.0;
/// An animated body that is this many metres or radians from where it fell asleep wakes its assembly.
const NUDGE: f32 = 2e-3;

/// The [`Plan`]s of a batch, with comparisons in place of ones and zeros.
pub(super) struct Plans<L> {
    pub(super) takes_targets: L,
    had_targets: L,
    starts: L,
    pub(super) was_running: L,
    is_asleep: L,
    elapsed: L,
    target_age: L,
    pub(super) scale: L,
    momentum: Vec3<L>,
    pub(super) weight: L,
}

impl<L: Lanes> Plans<L> {
    #[inline(always)]
    pub(super) fn new(plans: &[Plan; 8]) -> Self {
        let mut rows = <[Row; 16]>::zeroed();
        widen::<L, _, _>(plans.each_ref(), &mut rows);
        let [takes, had, starts, ran, sleeps, elapsed, target_age, scale, x, y, z, weight, ..]: [L; 16] =
            bytemuck::cast(rows);
        Self {
            takes_targets: L::zero().less(takes),
            had_targets: L::zero().less(had),
            starts: L::zero().less(starts),
            was_running: L::zero().less(ran),
            is_asleep: L::zero().less(sleeps),
            elapsed,
            target_age,
            scale,
            momentum: Vec3 { x, y, z },
            weight,
        }
    }
}

/// Where a pose has a body, for a character of this `scale` at `transform`.
#[inline(always)]
pub(crate) fn place_of<L: Lanes>(
    record: &BodyRecord,
    poses: &mut Poses<L>,
    transform: &Affine<L>,
    scale: L,
) -> (Vec3<L>, Quat<L>) {
    let joint = transform.then(&poses.model(record.joint));
    let frame = Quat::from_axes(joint.column(0), joint.column(1));
    (
        frame.rotate(Vec3::splat(record.offset)).mul_add(scale, joint.column(3)),
        frame * Quat::splat(record.rotation),
    )
}

/// Gives a body its new target. Tells in which lanes that disturbs its sleep.
#[inline(always)]
pub(super) fn aim<L: Lanes>(
    body: &mut WideBodyState,
    record: &BodyRecord,
    (target, target_rotation): (Vec3<L>, Quat<L>),
    transform: &Affine<L>,
    plans: &Plans<L>,
) -> L {
    let (old, old_rotation) =
        (Vec3::<L>::load(&body.target_position), Quat::<L>::load(&body.target_rotation));
    let (old_velocity, old_spin) =
        (Vec3::<L>::load(&body.target_velocity), Vec3::<L>::load(&body.target_spin));
    let (has_moved_on, per_second) = (L::zero().less(plans.elapsed), L::one() / plans.elapsed);
    let velocity = at_most((target - old).scaled(per_second), L::splat(TOP_SPEED));
    let spin = at_most(
        rotation_vector(target_rotation * old_rotation.conjugate()).scaled(per_second),
        L::splat(TOP_SPIN),
    );
    let target_velocity =
        Vec3::select(plans.had_targets, Vec3::select(has_moved_on, velocity, old_velocity), plans.momentum);
    let target_spin =
        Vec3::select(plans.had_targets, Vec3::select(has_moved_on, spin, old_spin), Vec3::zero());

    let (mut position, mut rotation) = (Vec3::<L>::load(&body.position), Quat::<L>::load(&body.rotation));
    let (mut velocity, mut spin) = (Vec3::<L>::load(&body.velocity), Vec3::<L>::load(&body.spin));
    let (hold, mut is_placed, mut disturbs) = (L::load(&body.hold), plans.was_running.not(), L::zero());
    // The step took the target on at its old velocity. A held body makes up for what it then missed.
    let catches_up = L::zero().less(hold) & plans.had_targets;
    if catches_up.any() {
        let expected = rotation_by(old_spin.scaled(plans.target_age)).normalized() * old_rotation;
        let turn = rotation_by(rotation_vector(target_rotation * expected.conjugate()).scaled(hold));
        let missed = target - old_velocity.mul_add(plans.target_age, old);
        position = Vec3::select(catches_up, missed.mul_add(hold, position), position);
        rotation = Quat::select(catches_up, (turn * rotation).normalized(), rotation);
        velocity =
            Vec3::select(catches_up, (target_velocity - old_velocity).mul_add(hold, velocity), velocity);
        spin = Vec3::select(catches_up, (target_spin - old_spin).mul_add(hold, spin), spin);
    }
    let (mut new_velocity, mut new_spin) = (target_velocity, target_spin);
    if record.is_animated() {
        let (off, turned) = (target - position, rotation_vector(target_rotation * rotation.conjugate()));
        disturbs = plans.is_asleep & L::splat(NUDGE * NUDGE).less(off.dot(off) + turned.dot(turned));
        is_placed = plans.is_asleep.not() | disturbs;
    } else if plans.starts.any() {
        let carried = Vec3::select(plans.had_targets, plans.momentum, Vec3::zero());
        new_velocity = target_velocity + carried + transform.vector(Vec3::splat(record.velocity));
        new_spin = transform.vector(Vec3::splat(record.spin)).mul_add(L::one() / plans.scale, target_spin);
    }
    body.position = Vec3::select(is_placed, target, position).rows();
    body.rotation = Quat::select(is_placed, target_rotation, rotation).rows();
    body.velocity = Vec3::select(
        is_placed & (plans.starts | plans.was_running),
        new_velocity,
        Vec3::select(is_placed, Vec3::zero(), velocity),
    )
    .rows();
    body.spin = Vec3::select(
        is_placed & (plans.starts | plans.was_running),
        new_spin,
        Vec3::select(is_placed, Vec3::zero(), spin),
    )
    .rows();
    (body.target_position, body.target_rotation) = (target.rows(), target_rotation.rows());
    (body.target_velocity, body.target_spin) = (target_velocity.rows(), target_spin.rows());
    disturbs
}
