//! Steps of particles, with eight in the lanes.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::ColliderRecord;
use sinew_formats::records::particles::{ColliderIndex, SystemRecord};
use sinew_formats::{Integrator, Row};

use super::{Bodies, Forces, Solid, integrate};
use crate::lanes::{Lanes, Vec3, outlined};

/// Within this share of its radius, an attractor's pull falls back toward 0, so that its centre is calm.
const CORE: f32 = 0.05;
const NOWHERE: Row = Row([0.0; LANES]);

/// Eight particles.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Block {
    pub(crate) age: Row,
    pub(crate) lifetime: Row,
    pub(crate) position: [Row; 3],
    /// Before the last step.
    pub(crate) previous: [Row; 3],
    pub(crate) velocity: [Row; 3],
    /// The slots of the characters that emitted them.
    pub(crate) owners: [u32; LANES],
}

/// An emitter, an attractor or a collider, where it is in the world. All zeros does nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Anchor {
    pub(crate) start: [f32; 3],
    pub(crate) radius: f32,
    pub(crate) end: [f32; 3],
    pub(crate) strength: f32,
}

/// All that acts on one system's particles.
pub(crate) struct Field<'f> {
    pub(crate) system: &'f SystemRecord,
    /// Every character's, `stride` apart.
    pub(crate) anchors: &'f [Anchor],
    pub(crate) stride: usize,
    /// Where among a character's anchors this system's attractors start, and its colliders.
    pub(crate) firsts: [usize; 2],
    pub(crate) own_colliders: &'f [ColliderIndex],
    pub(crate) collider_records: &'f [ColliderRecord],
    /// Those of the world, which act on everyone's particles.
    pub(crate) attractors: &'f [Anchor],
    pub(crate) colliders: &'f [ColliderRecord],
}

impl Field<'_> {
    /// Takes `steps`. A particle that is no longer finite has reached the end of its life.
    #[inline(always)]
    pub(crate) fn step<L: Lanes>(&self, blocks: &mut [Block], steps: u32) -> Option<()> {
        let SystemRecord { rate, radius, bounce, friction, .. } = *self.system;
        let (integrator, seconds) = (Integrator::from_number(self.system.integrator)?, 1.0 / rate);
        let mut scratch = [Vec3::<L>::zero(); 7];
        for block in blocks {
            let forces = Pull { field: self, owners: &block.owners };
            let (mut position, mut velocity) = ([Vec3::load(&block.position)], [Vec3::load(&block.velocity)]);
            let mut age = L::load(&block.age);
            for _ in 0..steps {
                block.previous = position[0].rows();
                let mut bodies = Bodies { positions: &mut position, velocities: &mut velocity };
                integrate(integrator, &forces, &mut bodies, seconds, &mut scratch)?;
                for index in 0..self.own_colliders.len() + self.colliders.len() {
                    let solid = self.solid::<L>(&block.owners, index)?;
                    if let Some(touch) = solid.touch(position[0], L::splat(radius)) {
                        position[0] = touch.pushed(position[0]);
                        velocity[0] = touch.deflected(velocity[0], Vec3::zero(), bounce, friction);
                    }
                }
                age = age + L::splat(seconds);
            }
            let finite = (position[0].dot(position[0]) + velocity[0].dot(velocity[0])).is_finite();
            block.age = finite.select(age, L::splat(f32::MAX)).row();
            (block.position, block.velocity) = (position[0].rows(), velocity[0].rows());
        }
        Some(())
    }

    /// The owners' colliders come first, so that the world's ground has the last word.
    #[inline(always)]
    fn solid<L: Lanes>(&self, owners: &[u32; LANES], index: usize) -> Option<Solid<L>> {
        let (record, ends, radius) = if let Some(own) = self.own_colliders.get(index) {
            let [x, y, z, radius, end_x, end_y, end_z, _] = self.gather::<L>(owners, self.firsts[1] + index);
            let ends = [Vec3 { x, y, z }, Vec3 { x: end_x, y: end_y, z: end_z }];
            (self.collider_records.get(own.0 as usize)?, ends, radius)
        } else {
            let record = self.colliders.get(index - self.own_colliders.len())?;
            (record, [Vec3::splat(record.ends[0]), Vec3::splat(record.ends[1])], L::splat(record.radius))
        };
        Some(Solid::new(record, ends, radius))
    }

    /// Anchor number `index` of each owner.
    #[inline(always)]
    fn gather<L: Lanes>(&self, owners: &[u32; LANES], index: usize) -> [L; 8] {
        let mut rows = [&NOWHERE; LANES];
        for (row, &owner) in rows.iter_mut().zip(owners) {
            let at = (owner as usize).wrapping_mul(self.stride).wrapping_add(index);
            *row = self.anchors.get(at).map_or(&NOWHERE, bytemuck::cast_ref);
        }
        L::load_transposed(rows)
    }
}

/// The forces on one block.
struct Pull<'p> {
    field: &'p Field<'p>,
    owners: &'p [u32; LANES],
}

impl<L: Lanes> Forces<L> for Pull<'_> {
    fn accelerate(&self, positions: &[Vec3<L>], velocities: &[Vec3<L>], _: bool, out: &mut [Vec3<L>]) {
        outlined!({
            let ([position], [velocity], [out]) = (positions, velocities, out) else { return };
            let Field { system, firsts, attractors, .. } = self.field;
            let mut sum = velocity.mul_add(L::splat(-system.drag), Vec3::splat(system.gravity));
            for index in 0..system.attractors.len as usize {
                let [x, y, z, radius, .., strength] = self.field.gather::<L>(self.owners, firsts[0] + index);
                sum = attract(sum, Vec3 { x, y, z } - *position, radius, strength);
            }
            for &Anchor { start, radius, strength, .. } in *attractors {
                sum = attract(sum, Vec3::splat(start) - *position, L::splat(radius), L::splat(strength));
            }
            *out = sum;
        });
    }

    fn resist(&self, _: &[Vec3<L>], change: &[Vec3<L>], seconds: f32, out: &mut [Vec3<L>]) {
        outlined!(if let ([change], [out]) = (change, out) {
            *out = change.mul_add(L::splat(seconds * self.field.system.drag), *out);
        });
    }
}

/// Adds to `sum` the pull of an attractor that lies at `offset`.
#[inline(always)]
fn attract<L: Lanes>(sum: Vec3<L>, offset: Vec3<L>, radius: L, strength: L) -> Vec3<L> {
    let (squared, reach) = (offset.dot(offset), radius * radius);
    let distance = reach.mul_add(L::splat(CORE * CORE), squared).sqrt();
    offset.mul_add((strength * (reach - squared) / (reach * distance)) & squared.less(reach), sum)
}
