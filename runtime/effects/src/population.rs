//! The births and deaths of one system's particles, which lie in blocks without gaps.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_formats::records::particles::SystemRecord;
use sinew_lanes::{Lanes, Portable};
use sinew_physics::StepClock;

use super::particles::{Anchor, Block};

/// One particle, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Particle {
    /// Between where its last two steps left it, so that it moves evenly at any frame rate.
    pub position: [f32; 3],
    /// In seconds.
    pub age: f32,
    /// After its last step.
    pub velocity: [f32; 3],
    /// The age at which it ends. It never changes, so it can seed a size or a colour.
    pub lifetime: f32,
}

/// What a pool keeps besides its blocks. All zeros is an empty one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Population {
    random: u64,
    pub count: u32,
    pub clock: StepClock,
    /// The seconds that it has yet to simulate.
    pub owed: f32,
    /// How far the frame is from the last step to the next.
    pub blend: f32,
}

type Lanewise = [[u32; LANES]; size_of::<Block>() / size_of::<Row>()];

impl Population {
    pub fn blocks(&self) -> usize {
        (self.count as usize).div_ceil(LANES)
    }

    /// Gives the last particle the place of each one that has ended.
    pub fn bury(&mut self, blocks: &mut [Block]) -> Option<()> {
        for index in (0..self.blocks()).rev() {
            let block = blocks.get(index)?;
            let mut ended = !Portable::load(&block.age).less(Portable::load(&block.lifetime)).bits();
            while let Some(lane) = ended.checked_ilog2() {
                ended ^= 1 << lane;
                if index * LANES + (lane as usize) < self.count as usize {
                    self.count -= 1;
                    let (last, rows) = (self.count as usize, bytemuck::cast_slice_mut::<_, Lanewise>(blocks));
                    let moved = rows.get(last / LANES)?.each_ref().map(|row| row[last % LANES]);
                    rows.get_mut(index)?
                        .iter_mut()
                        .zip(moved)
                        .for_each(|(row, value)| row[lane as usize] = value);
                }
            }
        }
        Some(())
    }

    /// Adds `count` particles, for which `blocks` has room, in a cone about the emitter's direction.
    pub fn emit(
        &mut self,
        blocks: &mut [Block],
        system: &SystemRecord,
        (owner, emitter): (u32, &Anchor),
        count: u32,
    ) -> Option<()> {
        let axis = Vec3::from(emitter.end) - Vec3::from(emitter.start);
        let length = libm::sqrtf(axis.length_squared());
        let axis = if length > 0.0 && length.is_finite() { axis / length } else { Vec3::Y };
        let (first, second) = axis.any_orthonormal_pair();
        for _ in 0..count {
            // A point in the unit disc, wrapped onto the sphere's cap with equal areas.
            let ([u, v], [speed, lifetime]) = self.draw();
            let drop = (u * u + v * v) * system.spread;
            let sideways = libm::sqrtf(system.spread * (2.0 - drop));
            let direction = axis * (1.0 - drop) + (first * u + second * v) * sideways;
            let between = |[least, most]: [f32; 2], share: f32| least + (most - least) * share;
            let velocity = direction * between(system.speed, speed);

            let (block, lane) = (blocks.get_mut(self.count as usize / LANES)?, self.count as usize % LANES);
            if lane == 0 {
                // Else the spare lanes, and so a snapshot's bytes, would depend on what lay here before.
                *block = Block::zeroed();
            }
            (block.age.0[lane], block.lifetime.0[lane]) = (0.0, between(system.lifetime, lifetime));
            block.owners[lane] = owner;
            for (axis, start) in emitter.start.into_iter().enumerate() {
                (block.position[axis].0[lane], block.previous[axis].0[lane]) = (start, start);
                block.velocity[axis].0[lane] = velocity[axis];
            }
            self.count += 1;
        }
        Some(())
    }

    /// A point in the unit disc and two numbers from 0 to 1, by SplitMix64.
    #[inline]
    fn draw(&mut self) -> ([f32; 2], [f32; 2]) {
        loop {
            self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let mixed = (self.random ^ self.random >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            let parts: [u16; 4] = bytemuck::cast(mixed ^ mixed >> 31);
            let [a, b, c, d] = parts.map(|part| (f32::from(part) + 0.5) / 65_536.0);
            let (u, v) = (2.0 * a - 1.0, 2.0 * b - 1.0);
            if u * u + v * v < 1.0 {
                return ([u, v], [c, d]);
            }
        }
    }

    /// Writes as many as fit.
    pub fn read(&self, blocks: &[Block], out: &mut [Particle]) {
        let (count, blend) = (out.len().min(self.count as usize), Portable::splat(self.blend));
        for (out, block) in out[..count].chunks_mut(LANES).zip(blocks) {
            let [x, y, z] = core::array::from_fn(|axis| {
                let previous = Portable::load(&block.previous[axis]);
                ((Portable::load(&block.position[axis]) - previous) * blend + previous).row()
            });
            let [vx, vy, vz] = &block.velocity;
            let each = Portable::load_transposed([&x, &y, &z, &block.age, vx, vy, vz, &block.lifetime]);
            out.iter_mut().zip(each).for_each(|(out, lanes)| *out = bytemuck::cast(lanes));
        }
    }
}
