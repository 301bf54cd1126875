//! Steering on the ground, whose two axes are the world's x and z.
//!
//! Cohesion, separation and alignment are Reynolds' rules.
//! Separation acts where two walkers will be nearest, and nobody walks faster than the way ahead allows.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use sinew_formats::Row;
use sinew_formats::records::{FlockRecord, LANES};
use sinew_lanes::{Invariant, Lanes};

use super::grid::Grid;

/// The seconds in which a walker would close the gap to whoever is in its way.
const HEADWAY: f32 = 0.6;
/// Two that meet exactly head on pass as if each were this share of their approach to its right.
const KEEP_RIGHT: f32 = 0.02;
/// A walker that wants less than this share of its usual speed stands still.
const RESTING: f32 = 0.12;

/// What the others see of a walker, and what it needs to see them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Walker {
    pub position: [f32; 2],
    pub velocity: [f32; 2],
    /// Its own tiny offset, which parts walkers that stand on one point.
    pub nudge: [f32; 2],
    /// A whole number.
    pub group: f32,
    pub bucket: u32,
    /// Of unit length.
    pub facing: [f32; 2],
    /// The index of its [`Sight`].
    pub sight: u32,
    pub reserved: u32,
}

impl Walker {
    /// A [`nudge`](Self::nudge) for walker number `index`.
    #[inline]
    pub fn nudge_of(index: u32) -> [f32; 2] {
        // The two multipliers spread any run of indices evenly over a square.
        [0xc13f_a9a9_u32, 0x91e1_0da5].map(|step| (index.wrapping_mul(step) >> 8) as f32 * 1e-13)
    }
}

/// The settings by which a walker looks about, ready for the lanes.
#[derive(Clone, Copy, Default)]
pub struct Sight([f32; 4]);

impl Sight {
    pub fn new(record: &FlockRecord) -> Self {
        let FlockRecord { radius, spacing, look_ahead, .. } = *record;
        Self([1.0 / (radius * radius), 1.0 / spacing, 0.5 * spacing, look_ahead])
    }
}

/// Sums over a walker's neighbours. Each counts for less with distance, and for nothing at the radius.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Surroundings {
    /// The weight of its own group, and their weighted offsets and velocities.
    company: f32,
    offset: [f32; 2],
    velocity: [f32; 2],
    /// Away from everyone.
    push: [f32; 2],
    /// The most that the way ahead allows.
    pub speed_limit: f32,
}

/// Fills `out` for the sorted `walkers` from number `first` on, with eight of them in the lanes.
#[inline(always)]
pub fn look_about<L: Lanes>(
    grid: &Grid<2>,
    walkers: &[Walker],
    sights: &[Sight],
    first: usize,
    mut out: &mut [Surroundings],
) {
    let mut rest = walkers.get(first..first + out.len()).because("each output is a walker's");
    while let Some(leader) = rest.first() {
        let (mut batch, mut count) = ([leader; LANES], 0);
        for (lane, walker) in batch.iter_mut().zip(rest) {
            if walker.bucket.wrapping_sub(leader.bucket) <= grid.span() {
                (*lane, count) = (walker, count + 1);
            }
        }
        let mut view = View::<L>::new(batch, sights);
        grid.near(
            [leader.bucket, batch[(count - 1) % LANES].bucket],
            #[inline(always)]
            |run| {
                for other in walkers.get(run).because("the grid's runs are of these walkers") {
                    view.notice(other);
                }
            },
        );
        let [a, b, c, d, e, f, g, h]: [Row; LANES] = bytemuck::cast(view.sums);
        let each = L::load_transposed([&a, &b, &c, &d, &e, &f, &g, &h]);
        for (out, sums) in
            out.split_off_mut(..count).because("a group is no longer than what is left").iter_mut().zip(each)
        {
            *out = bytemuck::cast(sums.row());
        }
        rest = rest.get(count..).because("a group is no longer than what is left");
    }
}

/// Eight walkers, and their [`Surroundings`] so far.
struct View<L> {
    walker: [[L; 4]; 3],
    sight: [L; 4],
    inverse_width: L,
    sums: [L; 8],
}

impl<L: Lanes> View<L> {
    #[inline(always)]
    fn new(batch: [&Walker; LANES], sights: &[Sight]) -> Self {
        let mut quads = [[&[0.0; 4]; LANES]; 4];
        for (lane, walker) in batch.into_iter().enumerate() {
            [quads[0][lane], quads[1][lane], quads[2][lane]] =
                bytemuck::cast_ref::<_, [[f32; 4]; 3]>(walker).each_ref();
            quads[3][lane] = sights.get(walker.sight as usize).map_or(&[0.0; 4], |sight| &sight.0);
        }
        let (sight, mut sums) = (L::gather(quads[3]), [L::zero(); 8]);
        sums[7] = L::splat(f32::MAX);
        let walker = [L::gather(quads[0]), L::gather(quads[1]), L::gather(quads[2])];
        Self { walker, sight, inverse_width: sight[1] + sight[1], sums }
    }

    /// Adds exactly nothing in the lanes that are too far from `other`, or are `other` itself.
    #[inline(always)]
    fn notice(&mut self, other: &Walker) {
        let [[x, z, vx, vz], [nudge_x, nudge_z, group, _], [facing_x, facing_z, ..]] = self.walker;
        let [inverse_area, inverse_spacing, width, look_ahead] = self.sight;
        let [company, offset_x, offset_z, velocity_x, velocity_z, push_x, push_z, limit] = &mut self.sums;
        let (zero, one) = (L::zero(), L::one());

        let dx = (L::splat(other.position[0]) - x) + (L::splat(other.nudge[0]) - nudge_x);
        let dz = (L::splat(other.position[1]) - z) + (L::splat(other.nudge[1]) - nudge_z);
        let (other_vx, other_vz) = (L::splat(other.velocity[0]), L::splat(other.velocity[1]));
        let squared = dx.mul_add(dx, dz * dz);
        let weight = squared.neg_mul_add(inverse_area, one).max(zero) & zero.less(squared);

        let mate = weight & (L::splat(other.group) - group).abs().less(one);
        *company = *company + mate;
        (*offset_x, *offset_z) = (dx.mul_add(mate, *offset_x), dz.mul_add(mate, *offset_z));
        (*velocity_x, *velocity_z) =
            (other_vx.mul_add(mate, *velocity_x), other_vz.mul_add(mate, *velocity_z));

        let (wx, wz) = (other_vx - vx, other_vz - vz);
        let closing = dx.neg_mul_add(wx, -(dz * wz)) / wx.mul_add(wx, wz.mul_add(wz, L::splat(1e-6)));
        let soon = closing.clamp(zero, look_ahead);
        let aside = soon * L::splat(KEEP_RIGHT);
        let miss_x = wz.neg_mul_add(aside, wx.mul_add(soon, dx));
        let miss_z = wx.mul_add(aside, wz.mul_add(soon, dz));
        let miss = miss_x.mul_add(miss_x, miss_z.mul_add(miss_z, L::splat(1e-30))).sqrt();
        let strength = miss.neg_mul_add(inverse_spacing, one).max(zero) * weight / miss.mul_add(soon, miss);
        (*push_x, *push_z) = (miss_x.neg_mul_add(strength, *push_x), miss_z.neg_mul_add(strength, *push_z));

        // Those that overlap by more than half walk free of each other, or a heap could never come apart.
        let (ahead, side) = (dx.mul_add(facing_x, dz * facing_z), dx.mul_sub(facing_z, dz * facing_x));
        let overlap = (side * side).neg_mul_add(self.inverse_width, width);
        let apart = (width * width * L::splat(0.25)).less(squared);
        let in_the_way = zero.less(ahead.min(overlap).min(weight)) & apart;
        let leaving = other_vx.mul_add(facing_x, other_vz * facing_z).max(zero);
        let allowed = (ahead - overlap).mul_add(L::splat(1.0 / HEADWAY), leaving);
        *limit = in_the_way.select(allowed.min(*limit), *limit);
    }
}

impl Surroundings {
    /// The velocity that a walker wants here, if alone it would want `goal`. `urge` falls from 1 to 0
    /// as it arrives, after which it only makes way.
    #[inline]
    pub fn steer(&self, record: &FlockRecord, goal: Vec2, urge: f32) -> Vec2 {
        let (share, alignment) = (1.0 / self.company.max(1.0), record.alignment * urge);
        let cruise = (goal * record.goal + Vec2::from(self.velocity) * (alignment * share))
            / (record.goal + alignment * share * self.company);
        let gather = Vec2::from(self.offset) * (record.cohesion * urge * share / record.radius);
        let wanted = cruise + (gather + Vec2::from(self.push) * record.separation) * record.speed;
        let speed = length(wanted);
        if speed > RESTING * record.speed && speed.is_finite() {
            wanted * (record.max_speed / speed).min(1.0)
        } else {
            Vec2::ZERO
        }
    }
}

#[inline]
pub fn length(vector: Vec2) -> f32 {
    libm::sqrtf(vector.length_squared())
}
