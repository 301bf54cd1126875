//! What a constraint is solved with in one step.

use sinew_formats::ConstraintKind;
use sinew_formats::records::rigid::{AssemblyRecord, ConstraintRecord};

use super::islands::Manner;
use super::state::ConstraintState;
use super::step::Member;
use super::wide::with_wide_twin;

/// Of a muscle at full strength, in radians a second.
const MUSCLE_RATE: f32 = 20.0;
/// The share of its impulse that a constraint lets go in each substep. With less than half of what is mended in one,
/// a light body between heavy ones gains energy.
const GIVE: f32 = 0.15;
/// That of a ragdoll before and after it has landed, unless one part is so many times as heavy as the next.
const EVEN_GIVES: [f32; 2] = [0.03, 0.08];
const EVEN_MASSES: f32 = 6.0;

with_wide_twin! {
    /// A constraint's record at its character's scale, pace and strength.
    Setting, WideSetting {
        anchor[3],
        first_frame[4],
        second_frame[4],
        lows[3],
        highs[3],
        friction,
        stiffness,
        damping,
        motor_speed,
        motor_force,
        pace,
        give,
        reserved[7],
        /// Forces at first, and impulses during the step.
        locked[3],
        drives[3],
        limits[3],
    }
}

impl Setting {
    #[inline]
    pub(super) fn new(member: &Member, record: &ConstraintRecord, state: &ConstraintState) -> Self {
        let (scale, pace) = (member.state.header.scale, member.pace);
        let (length, lever) = if slides(record) { (scale, 1.0) } else { (1.0, scale) };
        let (inertia, force) =
            (scale * scale * scale * lever * lever, scale * scale * scale * lever * pace * pace);
        let muscle =
            member.state.bodies.get(record.bodies[1] as usize).map_or(0.0, |body| body.muscle) * record.load;
        let [motor_speed, motor_force] =
            if state.has_own_motor != 0 { state.motor } else { [record.motor_speed, record.motor_force] };
        let [first, second] = record
            .bodies
            .map(|body| member.assembly.bodies.get(body as usize).map_or(0.0, |it| it.inverse_mass));
        let is_even = member.assembly.record.has(AssemblyRecord::RAGDOLL)
            && first.max(second) < EVEN_MASSES * first.min(second);
        let [locked, drives, limits] = bytemuck::cast(state.forces);
        Self {
            anchor: record.anchor.map(|it| it * scale),
            first_frame: record.frames[0],
            second_frame: record.frames[1],
            lows: record.limits.map(|range| range[0] * length),
            highs: record.limits.map(|range| range[1] * length),
            friction: record.friction * force,
            stiffness: (record.stiffness + muscle * MUSCLE_RATE * MUSCLE_RATE) * inertia * pace * pace,
            damping: (record.damping + muscle * 2.0 * MUSCLE_RATE) * inertia * pace,
            motor_speed: if motor_force > record.friction { motor_speed * length * pace } else { 0.0 },
            motor_force: (motor_force - record.friction).max(record.friction) * force,
            pace,
            give: if is_even { EVEN_GIVES[usize::from(member.manner == Manner::Calm)] } else { GIVE },
            reserved: [0.0; 7],
            locked,
            drives,
            limits,
        }
    }
}

#[inline]
pub(super) fn slides(record: &ConstraintRecord) -> bool {
    ConstraintKind::of(record) == ConstraintKind::Prismatic
}
