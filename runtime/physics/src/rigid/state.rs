//! What an assembly keeps from one step to the next. All zeros is one that hasn't started.
//!
//! It may come from a forged snapshot, so no count in it is trusted.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec3};
use sinew_formats::Row;
use sinew_formats::records::NONE;
use sinew_formats::records::rigid::{Assembly, BodyRecord};

use super::shape::{Bounds, Shape, axes_of, rotation_of};
use super::wide::with_wide_twin;

/// The most impacts that an assembly reports for one frame.
const MAX_IMPACTS: usize = 6;

with_wide_twin! {
    /// In the world.
    BodyState, WideBodyState {
        position[3],
        rotation[4],
        velocity[3],
        spin[3],
        /// Where the latest pose had it.
        target_position[3],
        target_rotation[4],
        target_velocity[3],
        target_spin[3],
        /// As the host set it.
        strength,
        /// How hard its constraint's muscle follows the animation, from 0 to 1.
        muscle,
        /// How firmly it is held to its target, from 0 to 1.
        hold,
        /// How far the joints that it carries follow the animation, from 0 to 1.
        liveliness,
        reserved[2],
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ConstraintState {
    /// Of the three locked directions, then of the drives, and then of the limits. They start the next step.
    pub forces: [f32; 9],
    /// Whether `motor` takes the place of the record's speed and force.
    pub has_own_motor: u32,
    pub motor: [f32; 2],
}

/// A contact's forces, which start the next step if it is found again.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct KeptContact {
    pub key: u32,
    pub forces: [f32; 3],
}

/// A body has struck something.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Hit {
    pub body: u32,
    /// The owner of the other body, or `NONE` for an obstacle.
    pub other_owner: u32,
    /// The obstacle's number, or the body's in its pack.
    pub other: u32,
    pub point: [f32; 3],
    /// Toward `body`.
    pub normal: [f32; 3],
    pub speed: f32,
    pub impulse: f32,
}

impl Hit {
    /// In place of the character's own number, so that its snapshot is the same in any slot.
    pub const SAME_OWNER: u32 = NONE - 1;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    /// Whether the bodies have their places and velocities.
    pub is_running: u32,
    pub is_asleep: u32,
    /// Whether its own bodies pass through one another.
    pub is_coarse: u32,
    /// Of the character.
    pub scale: f32,
    /// The seconds since the targets were taken.
    pub target_age: f32,
    /// The seconds for which no body has moved.
    pub quiet: f32,
    /// The seconds for which no body has moved fast.
    pub calm: f32,
    /// The height of the ground that was last touched nearest to the first body.
    pub floor: f32,
    pub kept_count: u32,
    pub hit_count: u32,
    /// Around its bodies, as of the latest step that it took.
    pub bounds: [[f32; 3]; 2],
    pub hits: [Hit; MAX_IMPACTS],
}

impl Header {
    pub fn hits(&self) -> &[Hit] {
        self.hits.get(..self.hit_count as usize).unwrap_or_default()
    }

    /// Keeps the hardest for each body, and of those the hardest that fit.
    pub(super) fn note(&mut self, hit: Hit) {
        let count = self.hits().len();
        let same = self.hits().iter().position(|it| it.body == hit.body);
        if same.is_none() && count < MAX_IMPACTS {
            (self.hits[count], self.hit_count) = (hit, count as u32 + 1);
            return;
        }
        let softest = (0..count).min_by(|&a, &b| self.hits[a].impulse.total_cmp(&self.hits[b].impulse));
        if let Some(old) = same.or(softest).map(|at| &mut self.hits[at]).filter(|it| it.impulse < hit.impulse)
        {
            *old = hit;
        }
    }

    pub fn wake(&mut self) {
        (self.is_asleep, self.quiet, self.calm) = (0, 0.0, 0.0);
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { low: self.bounds[0].into(), high: self.bounds[1].into() }
    }
}

/// The rows that [`take`] uses up.
pub const fn taken<T>(count: usize) -> usize {
    (count * size_of::<T>()).div_ceil(size_of::<Row>())
}

/// `count` values from the front of `rows`.
#[inline]
pub fn take<'r, T: Pod>(rows: &mut &'r mut [Row], count: usize) -> Option<&'r mut [T]> {
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(rows.split_off_mut(..taken::<T>(count))?);
    bytemuck::try_cast_slice_mut(bytes.get_mut(..count * size_of::<T>())?).ok()
}

/// The parts of one assembly's rows.
pub struct State<'s> {
    pub header: &'s mut Header,
    pub bodies: &'s mut [BodyState],
    pub constraints: &'s mut [ConstraintState],
    pub(super) kept: &'s mut [KeptContact],
}

impl<'s> State<'s> {
    pub fn rows_needed(assembly: &Assembly) -> usize {
        taken::<Header>(1)
            + taken::<BodyState>(assembly.bodies.len())
            + taken::<ConstraintState>(assembly.constraints.len())
            + taken::<KeptContact>(assembly.record.contacts as usize)
    }

    /// Takes its rows from the front of `rows`.
    #[inline]
    pub fn take(assembly: &Assembly, rows: &mut &'s mut [Row]) -> Option<Self> {
        Some(Self {
            header: take(rows, 1)?.first_mut()?,
            bodies: take(rows, assembly.bodies.len())?,
            constraints: take(rows, assembly.constraints.len())?,
            kept: take(rows, assembly.record.contacts as usize)?,
        })
    }

    /// The header and the bodies, for reading.
    pub fn read<'r>(assembly: &Assembly, rows: &'r [Row]) -> Option<(&'r Header, &'r [BodyState])> {
        let (header, rest) = rows.split_at_checked(taken::<Header>(1))?;
        let header = bytemuck::cast_slice::<Row, u8>(header).get(..size_of::<Header>())?;
        let bodies = rest.get(..taken::<BodyState>(assembly.bodies.len()))?;
        Some((bytemuck::from_bytes(header), bytemuck::cast_slice(bodies)))
    }

    /// Has it start afresh from a later pose.
    pub fn stop(&mut self) {
        self.header.is_running = 0;
        self.forget_forces();
    }

    /// For when it has been moved.
    pub fn forget_forces(&mut self) {
        self.header.kept_count = 0;
        self.header.wake();
        self.constraints.iter_mut().for_each(|constraint| constraint.forces = [0.0; 9]);
    }

    /// Applies `impulse` at `point`, or at the centre. With `NONE` for `body`, the one whose surface is nearest takes it.
    pub fn push(&mut self, assembly: &Assembly, body: u32, point: Option<Vec3>, impulse: Vec3) {
        let scale = self.header.scale;
        let candidates = (0..).zip(assembly.bodies.iter().zip(&mut *self.bodies));
        let nearest = candidates
            .filter(|(index, (record, _))| !record.is_animated() && (body == NONE || body == *index))
            .map(|(_, (record, state))| {
                (point.map_or(0.0, |it| state.shape(record, scale).nearest(it).separation), record, state)
            })
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((separation, record, state)) = nearest else { return };
        // A point off the body would be a lever that it doesn't have.
        let on_body = |point: Vec3| {
            if separation > 0.0 { state.shape(record, scale).nearest(point).point } else { point }
        };
        let point = point.map_or(state.position.into(), on_body);
        let (axes, volume) = (state.axes(), scale * scale * scale);
        let torque = axes.transpose() * (point - Vec3::from(state.position)).cross(impulse);
        let spin = axes * (torque * Vec3::from(record.inverse_inertia)) / (volume * scale * scale);
        state.velocity = (Vec3::from(state.velocity) + impulse * (record.inverse_mass / volume)).into();
        state.spin = (Vec3::from(state.spin) + spin).into();
        self.header.wake();
    }
}

impl BodyState {
    #[inline]
    pub fn axes(&self) -> Mat3 {
        axes_of(self.rotation)
    }

    /// For a body that lies otherwise on its joint in a `new` record: the joint stays where it is.
    pub fn refitted(mut self, [old, new]: [&BodyRecord; 2], scale: f32) -> Self {
        let places = [
            (&mut self.position, &mut self.rotation),
            (&mut self.target_position, &mut self.target_rotation),
        ];
        for (position, rotation) in
            places.into_iter().filter(|_| (old.offset, old.rotation) != (new.offset, new.rotation))
        {
            let joint = axes_of(*rotation) * axes_of(old.rotation).transpose();
            *position = (Vec3::from(*position)
                + joint * (Vec3::from(new.offset) - Vec3::from(old.offset)) * scale)
                .into();
            *rotation = rotation_of(joint * axes_of(new.rotation));
        }
        self
    }

    #[inline]
    pub fn shape(&self, record: &BodyRecord, scale: f32) -> Shape {
        Shape::of(record, self.position, self.rotation, scale)
    }
}
