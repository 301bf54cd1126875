//! Forces between particles, by Barnes and Hut's method: a distant group pulls as one.
//!
//! The neighbour grid doesn't fit here. Gravity has no reach, and an attraction draws more particles into one
//! cell than the grid shows.

mod law;
mod tree;

use bytemuck::Zeroable;
pub use law::Law;
use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_jobs::Arena;
use sinew_lanes::{Lanes, Vec3};
use tree::{Node, Point};

use crate::particles::Block;

/// The changes of velocity of eight particles that lie side by side in a [`Swarm`].
pub type Kicks = [Row; 3];

/// One system's particles for one step, sorted into a tree.
pub struct Swarm<'a> {
    points: &'a mut [Point],
    nodes: &'a mut [Node],
    count: usize,
}

impl<'a> Swarm<'a> {
    /// Room for the particles of so many blocks.
    pub fn carve(arena: &mut Arena<'a>, blocks: usize) -> Self {
        let points = arena.slice(blocks.saturating_mul(LANES), |_| Point::zeroed());
        Self { points, nodes: arena.slice(blocks.saturating_mul(2), |_| Node::zeroed()), count: 0 }
    }

    /// Takes those of the first `count` particles that still live, and tells how many [`Kicks`] they need.
    pub fn sort(&mut self, blocks: &[Block], count: usize, law: &Law) -> Option<usize> {
        self.count = 0;
        for index in 0..count {
            let (block, lane) = (blocks.get(index / LANES)?, index % LANES);
            if block.age.0[lane] < block.lifetime.0[lane] {
                let mut position = glam::Vec3::from(block.position.each_ref().map(|row| row.0[lane]));
                // A burst starts at one point, where a repulsion has no direction to push in.
                if block.age.0[lane] == 0.0 {
                    position += scatter(index as u32) * law.repulsion_core;
                }
                *self.points.get_mut(self.count)? = Point { position: position.into(), index: index as u32 };
                self.count += 1;
            }
        }
        if self.count > 0 {
            tree::grow(self.points.get_mut(..self.count)?, 0, self.nodes, law)?;
        }
        Some(self.count.div_ceil(LANES))
    }

    /// Works out the kicks from number `first` on.
    #[inline(always)]
    pub fn pull<L: Lanes>(&self, law: &Law, first: usize, out: &mut [Kicks]) -> Option<()> {
        let points = self.points.get(..self.count)?;
        let nodes = self.nodes.get(..tree::node_count(self.count))?;
        for (group, out) in points.get(first * LANES..)?.chunks(LANES).zip(out) {
            let mut places = [Row::zeroed(); 3];
            for lane in 0..LANES {
                // A spare lane repeats the first, so that it opens no more nodes.
                let point = group.get(lane).or(group.first())?;
                places.iter_mut().zip(point.position).for_each(|(row, part)| row.0[lane] = part);
            }
            let (places, mut sums, mut next) = (Vec3::<L>::load(&places), [Vec3::zero(); 2], 0);
            while let Some(node) = nodes.get(next) {
                let offset = Vec3::splat(node.centre) - places;
                let squared = offset.dot(offset);
                let in_reach = squared.less(L::splat(node.reach_squared)).bits() != 0;
                if in_reach || law.has_gravity() {
                    if squared.less(L::splat(node.detail_squared)).bits() == 0 {
                        law.add(&mut sums, offset, node.count as f32, in_reach);
                    } else if node.count as usize > LANES {
                        next += 1;
                        continue;
                    } else {
                        for other in points.get(node.first as usize..)?.get(..node.count as usize)? {
                            law.add(&mut sums, Vec3::splat(other.position) - places, 1.0, in_reach);
                        }
                    }
                }
                next += tree::node_count(node.count as usize);
            }
            *out = law.kick(sums).rows();
        }
        Some(())
    }

    /// Adds to each particle's velocity what [`pull`](Self::pull) found for it.
    pub fn kick(&self, kicks: &[Kicks], blocks: &mut [Block]) -> Option<()> {
        for (group, kicks) in self.points.get(..self.count)?.chunks(LANES).zip(kicks) {
            for (lane, point) in (0..LANES).zip(group) {
                let index = point.index as usize;
                for (velocity, kick) in blocks.get_mut(index / LANES)?.velocity.iter_mut().zip(kicks) {
                    velocity.0[index % LANES] += kick.0[lane];
                }
            }
        }
        Some(())
    }
}

/// Point number `index` of Roberts' sequence, which fills the cube from -0.5 to 0.5 evenly.
fn scatter(index: u32) -> glam::Vec3 {
    let strides: [u32; 3] = [0xd1b5_4a33, 0xabc9_8389, 0x8cb9_2ba7];
    strides.map(|stride| index.wrapping_mul(stride) as i32 as f32 / u32::MAX as f32).into()
}
