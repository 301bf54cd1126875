//! The capsule of one part of a ragdoll.

use glam::DVec3;

use super::anatomy::{Anatomy, Part, Role};
use super::tree::Tree;
use crate::dynamics::distance_to_line;
use crate::surface::quantile;

/// The share of a part's surface that may stick out at each end.
const STRAYS: f64 = 0.03;
/// The share of it that its capsule holds.
const HELD: f64 = 0.55;
/// With fewer points than this, a part is as thick as its role usually is.
const FEWEST_POINTS: usize = 12;
/// The thinnest part, as a share of the body's size.
const THINNEST: f64 = 0.012;

/// The ends of its line, and its radius.
pub(super) type Capsule = ([DVec3; 2], f64);

/// `bone` goes from the part's joint to where the part ends.
pub(super) fn fit(tree: &Tree, anatomy: &Anatomy, part: &Part, bone: DVec3, points: &[DVec3]) -> Capsule {
    let (start, along) = (tree.places[part.joint], bone.normalize_or(DVec3::Y));
    let is_broad: bool = anatomy.is_upright && matches!(part.role, Role::Pelvis | Role::Trunk);
    let (ends, radius) = match part.role {
        _ if !tree.has_skin || points.len() < FEWEST_POINTS => usual(tree, anatomy, part, bone, is_broad),
        // A trunk of capsules that lie across it has a flat back and a flat front to rest on.
        _ if is_broad => {
            let (ends, radius) = around(points, anatomy.across);
            let [front, back] = extent(points, anatomy.forward);
            with_radius((ends, radius), radius.min(0.55 * (back - front)))
        }
        Role::Head | Role::Foot | Role::Stray => {
            let misfit = |&(ends, radius): &Capsule| {
                points.iter().map(|&it| (distance_to_line(it, ends) - radius).abs()).sum::<f64>()
            };
            let each = [along, anatomy.forward, DVec3::Y].map(|axis| around(points, axis));
            each.into_iter().min_by(|a, b| misfit(a).total_cmp(&misfit(b))).unwrap_or(each[0])
        }
        _ if part.next.is_none() => around(points, along),
        // It goes from joint to joint, so that nothing slips in at a knee.
        _ => {
            let (ends, radius) = around(points, along);
            let (offset, inset) =
                ((ends[0] - start).reject_from_normalized(along), (0.5 * radius).min(0.5 * bone.length()));
            ([start + offset + along * inset, start + offset + bone - along * inset], radius)
        }
    };
    let radius: f64 = radius.max(THINNEST * tree.size);
    // It mustn't start in the floor that the character stands on.
    (ends.map(|end| end.with_y(end.y.max(tree.floor + radius))), radius)
}

fn extent(points: &[DVec3], axis: DVec3) -> [f64; 2] {
    [STRAYS, 1.0 - STRAYS].map(|share| quantile(points.iter().map(|point| point.dot(axis)), share))
}

/// The one along `axis`.
fn around(points: &[DVec3], axis: DVec3) -> Capsule {
    let (side, other) = axis.any_orthonormal_pair();
    let middle = |axis: DVec3| axis * extent(points, axis).iter().sum::<f64>() * 0.5;
    let (centre, [low, high]) = (middle(axis) + middle(side) + middle(other), extent(points, axis));
    let radius: f64 = quantile(points.iter().map(|&it| (it - centre).cross(axis).length()), HELD);
    let half: f64 = (0.5 * (high - low) - radius).max(0.0);
    let ends: [DVec3; 2] = [centre - axis * half, centre + axis * half];
    with_radius(
        (ends, radius),
        quantile(points.iter().map(|&it| distance_to_line(it, ends)), HELD).min(1.3 * radius),
    )
}

/// With another radius, and as long as before if it can be.
fn with_radius(([start, end], old): Capsule, radius: f64) -> Capsule {
    let inset: DVec3 = (end - start).normalize_or_zero() * (radius - old).min(0.5 * start.distance(end));
    ([start + inset, end - inset], radius)
}

fn usual(tree: &Tree, anatomy: &Anatomy, part: &Part, bone: DVec3, is_broad: bool) -> Capsule {
    let radius: f64 = tree.size
        * match part.role {
            Role::Pelvis | Role::Trunk => 0.062,
            Role::Head => 0.055,
            Role::Thigh | Role::Haunch | Role::Neck => 0.04,
            Role::Shin => 0.03,
            _ => 0.024,
        };
    let (middle, half) =
        (tree.places[part.joint] + 0.5 * bone, (0.5 * bone.length() - 0.5 * radius).max(0.0));
    let half: DVec3 = if is_broad { anatomy.across * 0.5 * radius } else { bone.normalize_or_zero() * half };
    ([middle - half, middle + half], radius)
}
