//! Spring bones. A bone's tip is pulled to where the animated bone would reach from its simulated
//! base, and never pulls back on that base. Its damping is of its velocity less its guide's, so
//! steady travel bends nothing.

use sinew_formats::records::dynamics::BoneRecord;
use sinew_lanes::{Lanes, Vec3};

use super::Guides;

/// From a bone's base to its tip.
#[inline(always)]
pub fn span<L: Lanes>(bone: &BoneRecord, points: &[Vec3<L>]) -> Option<Vec3<L>> {
    Some(*points.get(bone.point as usize)? - *points.get((bone.point as usize).wrapping_sub(1))?)
}

#[inline(always)]
fn animated<L: Lanes>(bone: &BoneRecord, guides: &Guides<L>) -> Option<Vec3<L>> {
    Some(span(bone, guides.moves)?.mul_add(guides.moment, span(bone, guides.places)?))
}

#[inline(always)]
pub(super) fn accelerate<L: Lanes>(
    bones: &[BoneRecord],
    guides: Guides<L>,
    positions: &[Vec3<L>],
    velocities: &[Vec3<L>],
    out: &mut [Vec3<L>],
) -> Option<()> {
    for bone in bones {
        let tip = bone.point as usize;
        let (gap, out) = (animated(bone, &guides)? - span(bone, positions)?, out.get_mut(tip)?);
        let lag = guides.velocity(tip)? - *velocities.get(tip)?;
        *out = gap.mul_add(L::splat(bone.pull.stiffness), lag.mul_add(L::splat(bone.pull.damping), *out));
    }
    Some(())
}

/// The base's part is left out. As it goes only one way, that can't make a chain unstable.
#[inline(always)]
pub(super) fn resist<L: Lanes>(
    bones: &[BoneRecord],
    change: &[Vec3<L>],
    seconds: f32,
    out: &mut [Vec3<L>],
) -> Option<()> {
    for BoneRecord { point, pull, .. } in bones {
        let (out, factor) =
            (out.get_mut(*point as usize)?, (pull.stiffness * seconds + pull.damping) * seconds);
        *out = change.get(*point as usize)?.mul_add(L::splat(factor), *out);
    }
    Some(())
}

#[inline(always)]
pub(super) fn project<L: Lanes>(
    bones: &[BoneRecord],
    guides: Guides<L>,
    positions: &[Vec3<L>],
    velocities: &mut [Vec3<L>],
    seconds: f32,
) -> Option<()> {
    for bone in bones {
        let (tip, [of_gap, of_lag]) = (bone.point as usize, bone.pull.gains);
        let gap = animated(bone, &guides)?
            - span(bone, velocities)?.mul_add(L::splat(seconds), span(bone, positions)?);
        let velocity = velocities.get_mut(tip)?;
        *velocity = gap.mul_add(L::splat(of_gap), velocity.lerp(guides.velocity(tip)?, L::splat(of_lag)));
    }
    Some(())
}

/// Where the bone's tip must be to have its animated length, and to lie within its cone.
#[inline(always)]
pub(super) fn held<L: Lanes>(
    bone: &BoneRecord,
    guides: &Guides<L>,
    positions: &[Vec3<L>],
) -> Option<Vec3<L>> {
    let (animated, span, [sine, cosine]) = (animated(bone, guides)?, span(bone, positions)?, bone.cone);
    let (length, squared) = (animated.dot(animated), span.dot(span));
    let mut held =
        Vec3::select(L::splat(1e-30).less(squared), span.scaled((length / squared).sqrt()), animated);
    let beyond = held.dot(animated).less(length * L::splat(cosine));
    if cosine > -1.0 && beyond.any() {
        let (axis, length) = animated.split();
        let lean = held.unit().lean_from(axis);
        let edge = lean.mul_add(length * L::splat(sine), animated.scaled(L::splat(cosine)));
        held = Vec3::select(beyond, edge, held);
    }
    Some(*positions.get((bone.point as usize).wrapping_sub(1))? + held)
}
