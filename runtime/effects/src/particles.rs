//! Steps of particles, with eight in the lanes.

use core::iter::Zip;
use core::slice::IterMut;

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::ColliderRecord;
use sinew_formats::records::particles::{ColliderIndex, SystemRecord};
use sinew_formats::{Integrator, Row};
use sinew_lanes::{Lanes, Vec3, outlined, prefetch};
use sinew_physics::{Bodies, Forces, Solid, integrate, vectors_needed};

/// Within this share of its radius, an attractor's pull falls back toward 0, so that its centre is calm.
pub(crate) const CORE: f32 = 0.05;
/// The blocks that go through each stage together. One block's step is a long chain of square roots and
/// divisions, whose waits only other blocks can fill.
const TILE: usize = 16;
const NOWHERE: Row = Row([0.0; LANES]);

/// Eight particles.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block {
    pub age: Row,
    pub lifetime: Row,
    pub position: [Row; 3],
    /// Before the last step.
    pub previous: [Row; 3],
    pub velocity: [Row; 3],
    /// The slots of the characters that emitted them.
    pub owners: [u32; LANES],
}

/// An emitter, an attractor or a collider, where it is in the world. All zeros does nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Anchor {
    pub start: [f32; 3],
    pub radius: f32,
    pub end: [f32; 3],
    pub strength: f32,
}

/// All that acts on one system's particles.
pub struct Field<'f> {
    pub system: &'f SystemRecord,
    /// Every character's, `stride` apart.
    pub anchors: &'f [Anchor],
    pub stride: usize,
    /// Where among a character's anchors this system's attractors start, and its colliders.
    pub firsts: [usize; 2],
    pub own_colliders: &'f [ColliderIndex],
    pub collider_records: &'f [ColliderRecord],
    /// Those of the world, which act on everyone's particles.
    pub attractors: &'f [Anchor],
    pub colliders: &'f [ColliderRecord],
}

impl Field<'_> {
    /// Takes `steps`. A particle that is no longer finite has reached the end of its life.
    #[inline(always)]
    pub fn step<L: Lanes>(&self, mut blocks: &mut [Block], steps: u32) -> Option<()> {
        let (integrator, seconds) =
            (Integrator::from_number(self.system.integrator)?, 1.0 / self.system.rate);
        // The integrators that need more scratch may tie the bodies of one lane together.
        let tile_size = if vectors_needed(integrator, 1) == 1 { TILE } else { 1 };
        let [mut positions, mut velocities, mut scratch]: [[Vec3<L>; TILE]; 3] = Zeroable::zeroed();
        while !blocks.is_empty() {
            let tile = blocks.split_off_mut(..tile_size.min(blocks.len()))?;
            let (positions, velocities) =
                (positions.get_mut(..tile.len())?, velocities.get_mut(..tile.len())?);
            let bodies = &mut Bodies { positions, velocities };
            for _ in 0..steps {
                for (block, (position, velocity)) in tile.iter_mut().zip(each(bodies)) {
                    (*position, *velocity) = (Vec3::load(&block.position), Vec3::load(&block.velocity));
                    block.previous = block.position;
                }
                fetch(blocks, 0);
                integrate(integrator, &Pull { field: self, tile }, bodies, seconds, &mut scratch)?;
                fetch(blocks, 1);
                self.collide(tile, bodies);
                fetch(blocks, 2);
                for (block, (position, velocity)) in tile.iter_mut().zip(each(bodies)) {
                    let finite = (position.dot(*position) + velocity.dot(*velocity)).is_finite();
                    block.age =
                        finite.select(L::load(&block.age) + L::splat(seconds), L::splat(f32::MAX)).row();
                    (block.position, block.velocity) = (position.rows(), velocity.rows());
                }
            }
        }
        Some(())
    }

    /// The owners' colliders come first, so that the world's ground has the last word.
    #[inline(always)]
    fn collide<L: Lanes>(&self, tile: &[Block], bodies: &mut Bodies<L>) -> Option<()> {
        let SystemRecord { radius, bounce, friction, .. } = *self.system;
        for index in 0..self.own_colliders.len() + self.colliders.len() {
            let own = self.own_colliders.get(index);
            let record = match own {
                Some(own) => self.collider_records.get(own.0 as usize)?,
                None => self.colliders.get(index - self.own_colliders.len())?,
            };
            let [start, end] = record.ends;
            let mut solid =
                Solid::new(record, [Vec3::splat(start), Vec3::splat(end)], L::splat(record.radius));
            for (block, (position, velocity)) in tile.iter().zip(each(bodies)) {
                if own.is_some() {
                    let [x, y, z, radius, a, b, c, _] =
                        self.gather::<L>(&block.owners, self.firsts[1] + index);
                    solid = Solid::new(record, [Vec3 { x, y, z }, Vec3 { x: a, y: b, z: c }], radius);
                }
                *position = solid.intercept(Vec3::load(&block.previous), *position, L::splat(radius));
                if let Some(touch) = solid.touch(*position, L::splat(radius)) {
                    *position = touch.pushed(*position);
                    *velocity = touch.deflected(*velocity, Vec3::zero(), bounce, friction);
                }
            }
        }
        Some(())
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

/// Asks for a third of the next tile. Asking for all at once would stall as reading it does.
#[inline(never)]
fn fetch(blocks: &[Block], third: usize) {
    for block in blocks.iter().take(TILE) {
        let lines: &[[[Row; 2]; 2]; 3] = bytemuck::cast_ref(block);
        lines[third % 3].iter().for_each(prefetch);
    }
}

/// Each body's position and velocity.
#[inline(always)]
fn each<'b, L>(bodies: &'b mut Bodies<L>) -> Zip<IterMut<'b, Vec3<L>>, IterMut<'b, Vec3<L>>> {
    bodies.positions.iter_mut().zip(bodies.velocities.iter_mut())
}

/// The forces on some blocks.
struct Pull<'p> {
    field: &'p Field<'p>,
    tile: &'p [Block],
}

impl<L: Lanes> Forces<L> for Pull<'_> {
    fn accelerate(&self, positions: &[Vec3<L>], velocities: &[Vec3<L>], _: bool, out: &mut [Vec3<L>]) {
        outlined!({
            let Field { system, firsts, attractors, .. } = self.field;
            let (drag, gravity) = (L::splat(-system.drag), Vec3::splat(system.gravity));
            for (out, velocity) in out.iter_mut().zip(velocities) {
                *out = velocity.mul_add(drag, gravity);
            }
            for index in 0..system.attractors.len as usize {
                for ((out, position), block) in out.iter_mut().zip(positions).zip(self.tile) {
                    let [x, y, z, radius, .., strength] =
                        self.field.gather::<L>(&block.owners, firsts[0] + index);
                    *out = attract(*out, Vec3 { x, y, z } - *position, radius, strength);
                }
            }
            for &Anchor { start, radius, strength, .. } in *attractors {
                for (out, position) in out.iter_mut().zip(positions) {
                    *out =
                        attract(*out, Vec3::splat(start) - *position, L::splat(radius), L::splat(strength));
                }
            }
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
