//! What a character keeps while its ragdoll, or its other bodies, are in use. All zeros is a new one.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use sinew_formats::records::NONE;
use sinew_formats::records::rigid::{Assembly, AssemblyRecord};
use sinew_formats::{Row, Skeleton};
use sinew_physics::rigid::{State, axes_of, rotation_of, take, taken};

use crate::pose::Matrix3x4;

/// After so many seconds with no pose, the last one says nothing of where the limbs are now, or what carries a body.
const STALE_LIMBS: f32 = 0.045;
const STALE: f32 = 0.13;
/// A character that has moved further than this, in metres and metres a second, has jumped.
const JUMP: f32 = 1.0;
const JUMP_SPEED: f32 = 100.0;
/// The seconds after its last push at which a hit reaction fades, and those that the fade takes.
const REACTION: f32 = 1.0;
const REACTION_FADE: f32 = 0.25;
/// The seconds in which a ragdoll that was fading out comes back.
const RETURN: f32 = 0.15;
/// The seconds in which the fingers and the face of a limp part come to life again.
const REVIVAL: f32 = 0.3;
/// The pushes that can wait for a start. Any more are added to the last.
const MOST_PUSHES: usize = 4;

/// What a character's ragdoll does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RagdollMode {
    /// Nothing: the character is animated.
    #[default]
    Off,
    /// It falls.
    Limp,
    /// It follows the animation, as far as the strength of each part lets it.
    Powered,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Push {
    body: u32,
    has_point: u32,
    point: [f32; 3],
    impulse: [f32; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Control {
    pub(crate) is_powered: u32,
    /// How firmly a powered ragdoll is held where the animation is.
    pub(crate) hold: f32,
    /// How far it has given way to the animation, from 0 to 1, and how much that grows in a second.
    pub(crate) faded: f32,
    pub(crate) fade_rate: f32,
    /// The seconds left of a hit reaction, or 0.
    pub(crate) reaction: f32,
    /// Whether the character is posed even off screen, until the bodies have started.
    pub(crate) is_urgent: u32,
    /// Whether the targets are those of the latest pose.
    pub(super) has_targets: u32,
    /// The seconds since that pose, and where the character stood in it.
    pub(super) elapsed: f32,
    origin: [f32; 3],
    /// That of the character when it was last seen to move by itself.
    pub(crate) momentum: [f32; 3],
    push_count: u32,
    pushes: [Push; MOST_PUSHES],
}

/// What one pose does with a slot.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Plan {
    /// Each is 1 or 0.
    pub(super) takes_targets: f32,
    pub(super) had_targets: f32,
    pub(super) starts: f32,
    pub(super) was_running: f32,
    pub(super) is_asleep: f32,
    pub(super) elapsed: f32,
    pub(super) target_age: f32,
    pub(super) scale: f32,
    /// Added to the velocity that the bodies start with.
    pub(super) momentum: [f32; 3],
    /// How much of the bodies the pose shows.
    pub(super) weight: f32,
    reserved: [f32; 4],
}

/// The parts of a character's rows.
pub(crate) struct Slot<'s> {
    pub(crate) assembly: Assembly<'s>,
    pub(crate) state: State<'s>,
    pub(crate) control: &'s mut Control,
    /// Of a ragdoll: the local pose that the joints without a body keep while they are limp.
    pub(super) held_pose: &'s mut [Row],
}

impl Control {
    /// Of a slot that is only read.
    pub(crate) fn read<'r>(assembly: &Assembly, rows: &'r [Row]) -> Option<&'r Self> {
        let bytes: &[u8] = bytemuck::cast_slice(rows.get(State::rows_needed(assembly)..)?);
        bytes.get(..size_of::<Self>()).map(bytemuck::from_bytes)
    }

    pub(crate) fn mode(&self) -> RagdollMode {
        match self.is_powered {
            _ if self.fade_rate > 0.0 => RagdollMode::Off,
            0 => RagdollMode::Limp,
            _ => RagdollMode::Powered,
        }
    }

    pub(crate) fn fade_out(&mut self, seconds: f32) {
        (self.fade_rate, self.reaction) = (1.0 / seconds.max(1e-6), 0.0);
    }

    /// Has a ragdoll that was fading out, or reacting to a hit, stay.
    pub(crate) fn stay(&mut self) {
        (self.fade_rate, self.reaction) = (-1.0 / RETURN, 0.0);
    }

    pub(crate) fn react(&mut self) {
        self.stay();
        self.reaction = REACTION;
    }

    /// How much of the ragdoll the pose shows.
    pub(crate) fn weight(&self) -> f32 {
        1.0 - self.faded * self.faded * (3.0 - 2.0 * self.faded)
    }
}

impl<'s> Slot<'s> {
    pub(crate) fn rows_needed(assembly: &Assembly, skeleton: &Skeleton) -> usize {
        let held = if assembly.record.has(AssemblyRecord::RAGDOLL) {
            skeleton.layout().moving.curve_start()
        } else {
            0
        };
        State::rows_needed(assembly) + taken::<Control>(1) + held
    }

    /// `None` for the empty rows of a character that has no slot.
    #[inline]
    pub(crate) fn of(assembly: Assembly<'s>, mut rows: &'s mut [Row]) -> Option<Self> {
        let (state, control) = (State::take(&assembly, &mut rows)?, take(&mut rows, 1)?.first_mut()?);
        Some(Self { assembly, state, control, held_pose: rows })
    }

    /// The held pose of a slot that is only read.
    pub(crate) fn held_rows<'r>(assembly: &Assembly, rows: &'r [Row]) -> &'r [Row] {
        rows.get(State::rows_needed(assembly) + taken::<Control>(1)..).unwrap_or_default()
    }

    pub(crate) fn is_running(&self) -> bool {
        self.state.header.is_running != 0
    }

    fn is_ragdoll(&self) -> bool {
        self.assembly.record.has(AssemblyRecord::RAGDOLL)
    }

    /// Whether it goes where the character goes.
    fn is_carried(&self) -> bool {
        self.assembly.record.has(AssemblyRecord::CARRIED)
            || self.control.is_powered != 0 && self.control.hold > 0.0
    }

    pub(crate) fn stop(&mut self) {
        self.state.stop();
        self.control.has_targets = 0;
    }

    /// Has the bodies stop following their targets.
    pub(crate) fn go_limp(&mut self) {
        self.control.is_powered = 0;
        if self.is_running() {
            self.control.has_targets = 0;
            self.forget_target_motion();
            self.state
                .bodies
                .iter_mut()
                .for_each(|body| (body.muscle, body.hold, body.liveliness) = (0.0, 0.0, 0.0));
        }
    }

    fn forget_target_motion(&mut self) {
        self.state
            .bodies
            .iter_mut()
            .for_each(|body| (body.target_velocity, body.target_spin) = ([0.0; 3], [0.0; 3]));
    }

    /// An advance begins. Tells whether the slot is still needed.
    pub(crate) fn pass(&mut self, seconds: f32) -> bool {
        self.state.header.hit_count = 0;
        // What is posed this seldom follows the animation, and starts afresh when it is posed more often.
        let stale = if self.is_ragdoll() && self.is_carried() { STALE_LIMBS } else { STALE };
        if self.control.has_targets != 0 && self.control.elapsed > stale && self.control.is_urgent == 0 {
            self.control.has_targets = 0;
            if self.is_carried() { self.stop() } else { self.forget_target_motion() }
        }
        let control = &mut *self.control;
        control.elapsed = (control.elapsed + seconds).min(f32::MAX);
        control.faded = (control.faded + control.fade_rate * seconds).clamp(0.0, 1.0);
        if control.reaction > seconds {
            control.reaction -= seconds;
        } else if control.reaction > 0.0 {
            control.fade_out(REACTION_FADE);
        }
        control.faded < 1.0
    }

    /// If the bodies haven't started, it waits until they have.
    pub(crate) fn push(&mut self, body: u32, point: Option<Vec3>, impulse: Vec3) {
        if self.is_running() {
            return self.state.push(&self.assembly, body, point, impulse);
        }
        let control = &mut *self.control;
        match control.pushes.get_mut(control.push_count as usize) {
            Some(free) => {
                (*free, control.push_count) = (
                    Push {
                        body,
                        has_point: point.is_some().into(),
                        point: point.unwrap_or_default().into(),
                        impulse: impulse.into(),
                    },
                    control.push_count + 1,
                )
            }
            None => {
                control.pushes[MOST_PUSHES - 1].impulse =
                    (Vec3::from(control.pushes[MOST_PUSHES - 1].impulse) + impulse).into()
            }
        }
    }

    /// A pose is about to be made for a character at `transform`. With `is_coarse`, its level of detail skips dynamics.
    #[inline(never)]
    pub(super) fn plan(&mut self, transform: &Matrix3x4, is_coarse: bool) -> Plan {
        let (origin, axes) = (transform.translation(), transform.axes());
        let moved = origin.distance(self.control.origin.into());
        let has_jumped = moved > JUMP * self.state.header.scale + JUMP_SPEED * self.control.elapsed;
        let is_usable = (1e-12..1e12).contains(&axes.determinant());
        let is_left_out = is_coarse && self.is_carried() || !is_usable && !self.is_running();
        if is_left_out || has_jumped && (self.is_carried() || !self.is_running()) {
            self.stop();
        }
        if is_left_out {
            self.control.is_urgent = 0;
            return Plan::default();
        }
        let (was_running, is_ragdoll) = (self.is_running(), self.is_ragdoll());
        let (header, control) = (&mut *self.state.header, &mut *self.control);
        let had_targets = control.has_targets != 0 && !has_jumped;
        // A ragdoll waits for a second pose, which tells how its parts move.
        let starts = !was_running && (!is_ragdoll || had_targets && control.elapsed > 0.0);
        let takes_targets = !was_running || !is_ragdoll || control.is_powered != 0;
        if !was_running {
            (header.scale, header.floor) = (libm::cbrtf(axes.determinant()), origin.y);
        }
        let plan = Plan {
            takes_targets: takes_targets.into(),
            had_targets: had_targets.into(),
            starts: starts.into(),
            was_running: was_running.into(),
            is_asleep: (header.is_asleep != 0).into(),
            elapsed: control.elapsed,
            target_age: header.target_age,
            scale: header.scale,
            // A game often stops moving a character as it falls.
            momentum: if moved == 0.0 || !had_targets { control.momentum } else { [0.0; 3] },
            weight: if was_running || starts { control.weight() } else { 0.0 },
            reserved: [0.0; 4],
        };
        header.is_coarse = is_coarse.into();
        if takes_targets {
            (control.has_targets, control.elapsed, control.origin, header.target_age) =
                (1, 0.0, origin.into(), 0.0);
        }
        plan
    }

    /// The bodies have their new targets.
    #[inline(never)]
    pub(super) fn follow_plan(&mut self, plan: &Plan) {
        if plan.starts != 0.0 {
            (self.state.header.is_running, self.control.is_urgent) = (1, 0);
            let (pushes, count) = (self.control.pushes, core::mem::take(&mut self.control.push_count));
            pushes.iter().take(count as usize).for_each(|it| {
                self.push(it.body, (it.has_point != 0).then_some(it.point.into()), it.impulse.into())
            });
        }
        if !self.is_ragdoll() || !self.is_running() || plan.takes_targets == 0.0 {
            return;
        }
        if self.control.is_powered == 0 {
            return self.go_limp();
        }
        let revived = if plan.starts == 0.0 { plan.elapsed.min(STALE) / REVIVAL } else { 1.0 };
        for (index, record) in self.assembly.bodies.iter().enumerate() {
            // A part can't hold its place when it hangs from one that doesn't.
            let above = self.state.bodies.get(record.parent as usize).filter(|_| record.parent != NONE);
            let most = above.map_or(self.control.hold, |parent| parent.hold);
            let Some(body) = self.state.bodies.get_mut(index) else { break };
            (body.muscle, body.hold) = (body.strength, most.min(body.strength * self.control.hold));
            body.liveliness = if body.strength > 0.0 { (body.liveliness + revived).min(1.0) } else { 0.0 };
        }
    }

    /// Moves all that it remembers as the character is moved from `old` to `new`.
    pub(crate) fn carry(&mut self, old: &Matrix3x4, new: &Matrix3x4) {
        let turn = new.axes() * old.axes().inverse();
        let turn =
            glam::Mat3::from_cols(turn.x_axis.normalize(), turn.y_axis.normalize(), turn.z_axis.normalize());
        if (turn.determinant() - 1.0).abs() > 1e-2 || !turn.is_finite() {
            return self.stop();
        }
        let point =
            |point: [f32; 3]| (turn * (Vec3::from(point) - old.translation()) + new.translation()).to_array();
        let rotation = |rotation: [f32; 4]| rotation_of(turn * axes_of(rotation));
        for body in self.state.bodies.iter_mut().filter(|body| body.target_rotation != [0.0; 4]) {
            (body.position, body.target_position) = (point(body.position), point(body.target_position));
            (body.rotation, body.target_rotation) = (rotation(body.rotation), rotation(body.target_rotation));
            for vector in
                [&mut body.velocity, &mut body.spin, &mut body.target_velocity, &mut body.target_spin]
            {
                *vector = (turn * Vec3::from(*vector)).into();
            }
        }
        self.control.origin = point(self.control.origin);
        self.state.header.floor += new.translation().y - old.translation().y;
        self.state.forget_forces();
    }
}
