//! Animated bounds. A skinned vertex is a weighted mean of where its joints would each carry it, so
//! it stays within the box around the joints' own boxes.

use glam::Vec3 as Point;
use sinew_formats::records::mesh::SkinJointRecord;
use sinew_lanes::{Affine, Lanes, Vec3};

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Point,
    /// The highest corner.
    pub max: Point,
}

impl Bounds {
    pub(crate) fn from_corners([min, max]: [[f32; 3]; 2]) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

/// The lowest and highest corners of eight boxes that hold nothing yet.
#[inline(always)]
pub(crate) fn empty<L: Lanes>() -> [Vec3<L>; 2] {
    [Vec3::splat([f32::INFINITY; 3]), Vec3::splat([f32::NEG_INFINITY; 3])]
}

#[inline(always)]
pub(crate) fn widen<L: Lanes>([low, high]: &mut [Vec3<L>; 2], joint: &SkinJointRecord, model: &Affine<L>) {
    let (center, extent) = (model.point(Vec3::splat(joint.center)), Vec3::splat(joint.extent));
    let axes = [
        (&mut low.x, &mut high.x, center.x),
        (&mut low.y, &mut high.y, center.y),
        (&mut low.z, &mut high.z, center.z),
    ];
    for ((low, high, center), [x, y, z, _]) in axes.into_iter().zip(model.0) {
        let reach = Vec3 { x: x.abs(), y: y.abs(), z: z.abs() }.dot(extent);
        (*low, *high) = (low.min(center - reach), high.max(center + reach));
    }
}
