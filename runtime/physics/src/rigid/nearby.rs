//! Which bodies of an assembly may touch a given body within a step, eight at a time.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Row;
use sinew_formats::records::rigid::BodyRecord;
use sinew_lanes::{Lanes, Vec3};

use super::shape::Shape;
use super::wide::{reciprocal, widen, with_wide_twin};

/// Bodies that are nearer than this, in metres, get a contact even if they don't approach.
pub(super) const MARGIN: f32 = 0.02;

with_wide_twin! {
    /// A capsule around a shape, and how it may move within the step.
    Sleeve, WideSleeve {
        start[3],
        along[3],
        /// With all that its turning may add.
        radius,
        travel[3],
        reserved[6],
    }
}

/// A body as collision detection sees it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Solid {
    pub(super) shape: Shape,
    /// At the pace of its character.
    pub(super) velocity: glam::Vec3,
    pub(super) spin: glam::Vec3,
    /// The furthest that a point of its box lies from its centre.
    pub(super) reach: f32,
    /// How fast its turning can move its surface.
    pub(super) sweep: f32,
}

impl Solid {
    #[inline]
    pub(super) fn new(shape: Shape, velocity: glam::Vec3, spin: glam::Vec3) -> Self {
        let reach = if shape.is_box() { shape.half_size.length() } else { shape.half_size.x };
        Self { shape, velocity, spin, reach, sweep: reach * spin.length() }
    }

    #[inline]
    pub(super) fn velocity_at(&self, point: glam::Vec3) -> glam::Vec3 {
        self.velocity + self.spin.cross(point - self.shape.centre)
    }

    #[inline]
    fn sleeve(&self, seconds: f32) -> Sleeve {
        let Shape { centre, axes, half_size, radius } = self.shape;
        let (half, radius) = if self.shape.is_box() {
            let longest = half_size.max_position();
            let across = (half_size * (1.0 - glam::Vec3::AXES[longest])).length();
            (axes.col(longest) * half_size[longest], across)
        } else {
            (axes.x_axis * half_size.x, radius)
        };
        Sleeve {
            start: (centre - half).into(),
            along: (half + half).into(),
            radius: radius + 0.5 * MARGIN + self.sweep * seconds,
            travel: (self.velocity * seconds).into(),
            reserved: [0.0; 6],
        }
    }
}

/// Up to eight bodies of one assembly.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Group {
    sleeves: WideSleeve,
    /// A bit for each that other assemblies meet.
    pub(super) public: u32,
    reserved: [u32; 7],
}

impl Group {
    #[inline(always)]
    pub(super) fn fill<L: Lanes>(
        groups: &mut [Self],
        solids: &[Solid],
        records: &[BodyRecord],
        seconds: f32,
    ) {
        for (group, (solids, records)) in groups.iter_mut().zip(solids.chunks(8).zip(records.chunks(8))) {
            let mut sleeves = [Sleeve::default(); 8];
            group.public = 0;
            for (lane, (solid, record)) in solids.iter().zip(records).enumerate() {
                sleeves[lane % 8] = solid.sleeve(seconds);
                group.public |= u32::from(!record.has(BodyRecord::PRIVATE)) << lane;
            }
            widen::<L, _, _>(sleeves.each_ref(), &mut group.sleeves);
        }
    }

    /// A bit for each of its bodies that may touch the one in `lane` of `other`. The method is that of `nearest_points`.
    #[inline(always)]
    pub(super) fn near<L: Lanes>(&self, other: &Self, lane: usize) -> u8 {
        #[inline(always)]
        fn splat<L: Lanes>([x, y, z]: &[Row; 3], lane: usize) -> Vec3<L> {
            Vec3::splat([x.0[lane % 8], y.0[lane % 8], z.0[lane % 8]])
        }
        let (own, other) = (&self.sleeves, &other.sleeves);
        let (first, second) = (Vec3::<L>::load(&own.along), splat::<L>(&other.along, lane));
        let apart = Vec3::load(&own.start) - splat(&other.start, lane);
        let (first_squared, second_squared) = (first.dot(first), second.dot(second));
        let (alike, on_first, on_second) = (first.dot(second), first.dot(apart), second.dot(apart));
        let skew = reciprocal(first_squared.mul_sub(second_squared, alike * alike));
        let s = (alike.mul_sub(on_second, on_first * second_squared) * skew).clamp(L::zero(), L::one());
        let t = (alike.mul_add(s, on_second) * reciprocal(second_squared)).clamp(L::zero(), L::one());
        let s = (alike.mul_sub(t, on_first) * reciprocal(first_squared)).clamp(L::zero(), L::one());
        let gap = second.mul_add(-t, first.mul_add(s, apart));
        let travel = (Vec3::load(&own.travel) - splat(&other.travel, lane)).length();
        let reach = L::load(&own.radius) + L::splat(other.radius.0[lane % 8]) + travel;
        gap.dot(gap).less(reach * reach).bits()
    }
}
