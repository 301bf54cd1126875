//! A k-d tree that halves its points until a leaf fills the lanes.
//!
//! Splitting by count keeps it balanced however the points heap up or stray. Nodes lie in depth-first order, so
//! a walk needs no stack: it goes on to the next node, or skips as many as the subtree has.

use bytemuck::{Pod, Zeroable};
use glam::Vec3A;
use sinew_formats::records::LANES;

use super::Law;

/// A node counts as one point from as far as its radius is at most this share of the distance.
const OPENING: f32 = 0.4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct Point {
    pub(super) position: [f32; 3],
    /// In the pool.
    pub(super) index: u32,
}

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Node {
    /// The mean of its points.
    pub(super) centre: [f32; 3],
    /// Nearer than this to the centre, its points can't be taken as one.
    pub(super) detail_squared: f32,
    /// Further than this, none of them attracts or repels.
    pub(super) reach_squared: f32,
    pub(super) first: u32,
    pub(super) count: u32,
}

/// Of a tree with so many points.
#[inline(always)]
pub(super) fn node_count(points: usize) -> usize {
    (2 * points.div_ceil(LANES)).saturating_sub(1)
}

/// Sorts `points`, which start at number `first` of all, and writes their tree at the start of `nodes`.
pub(super) fn grow(points: &mut [Point], first: usize, nodes: &mut [Node], law: &Law) -> Option<()> {
    // Offsets from one of them keep their precision far from the world's origin.
    let (origin, [mut low, mut high, mut sum]) = (Vec3A::from(points.first()?.position), [Vec3A::ZERO; 3]);
    for point in &*points {
        let offset = Vec3A::from(point.position) - origin;
        (low, high, sum) = (low.min(offset), high.max(offset), sum + offset);
    }
    let mean = sum / points.len() as f32;
    let [x, y, z] = (mean - low).max(high - mean).to_array();
    let radius_squared = x * x + y * y + z * z;
    let reach = if law.reach > 0.0 { law.reach + libm::sqrtf(radius_squared) } else { 0.0 };
    let (node, below) = nodes.split_first_mut()?;
    *node = Node {
        centre: (origin + mean).into(),
        detail_squared: radius_squared / (OPENING * OPENING) - law.smooth_squared(),
        reach_squared: reach * reach,
        first: first as u32,
        count: points.len() as u32,
    };
    if points.len() > LANES {
        let half = points.len().div_ceil(LANES) / 2 * LANES;
        select(points, half, (high - low).max_position() % 3)?;
        let (near, far) = points.split_at_mut_checked(half)?;
        grow(near, first, below, law)?;
        grow(far, first + half, below.get_mut(node_count(half)..)?, law)?;
    }
    Some(())
}

/// Moves the `count` points that are lowest along `axis` to the front. The standard library's selection may
/// panic, and its order, on which the bits of a sum depend, may change between releases.
fn select(mut points: &mut [Point], mut count: usize, axis: usize) -> Option<()> {
    // The index settles ties, so that a heap takes no longer.
    let key = |point: &Point| {
        let bits = point.position[axis % 3].to_bits() as i32;
        i64::from(bits ^ (bits >> 31 & i32::MAX)) << 32 | i64::from(point.index)
    };
    let mut random = 1_u32;
    while count > 0 && count < points.len() {
        let mut draw = || {
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            points.get(((u64::from(random) * points.len() as u64) >> 32) as usize).map(key)
        };
        let (a, b, c) = (draw()?, draw()?, draw()?);
        let (pivot, mut lower) = (a.min(b).max(a.max(b).min(c)), 0);
        for index in 0..points.len() {
            // Always swapping is quicker than a branch that can't be foreseen.
            let point = points[index];
            points[index] = core::mem::replace(points.get_mut(lower)?, point);
            lower += usize::from(key(&point) < pivot);
        }
        let (front, back) = points.split_at_mut_checked(lower)?;
        (points, count) = if count < lower { (front, count) } else { (back, count - lower) };
    }
    Some(())
}
