//! Springs between points. Each damps only the speed at which it lengthens, so it never slows a fall or a spin.

use sinew_formats::records::dynamics::LinkRecord;
use sinew_lanes::{Lanes, Vec3};

/// A link whose squared length is below this has no direction, and pulls as good as not at all.
const NO_LENGTH: f32 = 1e-24;

/// From the link's first point to its second.
#[inline(always)]
fn across<L: Lanes>(link: &LinkRecord, vectors: &[Vec3<L>]) -> Option<Vec3<L>> {
    Some(*vectors.get(usize::from(link.points[1]))? - *vectors.get(usize::from(link.points[0]))?)
}

/// Adds `pull` to the first point and takes it from the second, each by its lightness.
#[inline(always)]
fn share<L: Lanes>(link: &LinkRecord, direction: Vec3<L>, pull: L, out: &mut [Vec3<L>]) -> Option<()> {
    let first = out.get_mut(usize::from(link.points[0]))?;
    *first = direction.mul_add(pull * L::splat(link.lightness[0]), *first);
    let second = out.get_mut(usize::from(link.points[1]))?;
    *second = direction.mul_add(-(pull * L::splat(link.lightness[1])), *second);
    Some(())
}

/// One over the squared length of `span`, and the share of that length which is stretch.
#[inline(always)]
fn strain<L: Lanes>(span: Vec3<L>, length: L) -> (L, L) {
    let inverse = L::one() / span.dot(span).max(L::splat(NO_LENGTH));
    (inverse, inverse.sqrt().neg_mul_add(length, L::one()))
}

/// What to multiply `span` by for `stiffness` times the stretch plus `damping` times the part of `motion` along it.
#[inline(always)]
pub(super) fn tension<L: Lanes>(span: Vec3<L>, motion: Vec3<L>, [length, stiffness, damping]: [L; 3]) -> L {
    let (inverse, stretch) = strain(span, length);
    stretch.mul_add(stiffness, motion.dot(span) * damping * inverse)
}

#[inline(always)]
fn constants<L: Lanes>(link: &LinkRecord, [stiffness, damping]: [f32; 2]) -> [L; 3] {
    [L::splat(link.length), L::splat(stiffness), L::splat(damping)]
}

#[inline(always)]
pub(super) fn accelerate<L: Lanes>(
    links: &[LinkRecord],
    positions: &[Vec3<L>],
    velocities: &[Vec3<L>],
    out: &mut [Vec3<L>],
) -> Option<()> {
    for link in links {
        let (span, pull) = (across(link, positions)?, [link.pull.stiffness, link.pull.damping]);
        share(link, span, tension(span, across(link, velocities)?, constants(link, pull)), out)?;
    }
    Some(())
}

/// A compressed link is given no stiffness across itself, which would be negative.
#[inline(always)]
pub(super) fn resist<L: Lanes>(
    links: &[LinkRecord],
    positions: &[Vec3<L>],
    change: &[Vec3<L>],
    seconds: f32,
    out: &mut [Vec3<L>],
) -> Option<()> {
    for link in links {
        let (span, change) = (across(link, positions)?, across(link, change)?);
        let ((inverse, stretch), stiffness) =
            (strain(span, L::splat(link.length)), link.pull.stiffness * seconds * seconds);
        let sideways = stretch.max(L::zero()) * L::splat(stiffness);
        let along =
            (L::splat(stiffness + link.pull.damping * seconds) - sideways) * (change.dot(span) * inverse);
        share(link, span.mul_add(along, change.scaled(sideways)), L::splat(-1.0), out)?;
    }
    Some(())
}

/// The baker orders the links so that neighbours share no point, and the CPU works on several at once.
#[inline(always)]
pub(super) fn project<L: Lanes>(
    links: &[LinkRecord],
    positions: &[Vec3<L>],
    velocities: &mut [Vec3<L>],
    seconds: f32,
) -> Option<()> {
    let (positions, seconds) = (positions.get(..velocities.len())?, L::splat(seconds));
    for link in links {
        let ([first, second], [first_lightness, second_lightness]) =
            (link.points.map(usize::from), link.lightness);
        let (from, to) = (*velocities.get(first)?, *velocities.get(second)?);
        let span = (to - from).mul_add(seconds, positions[second] - positions[first]);
        let pull = tension(span, to - from, constants(link, link.pull.gains));
        velocities[first] = span.mul_add(pull * L::splat(first_lightness), from);
        velocities[second] = span.mul_add(-(pull * L::splat(second_lightness)), to);
    }
    Some(())
}
