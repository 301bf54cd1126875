//! Making a clip's travel go along a straight line.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3, DVec4};

use super::movers::{movers, parent_matrix, size_from};
use crate::{Clip, Skeleton, Track, Transform};

/// Travel that is within this angle of straight ahead, sideways or back was meant to go that way.
const NEARLY: f64 = 25.0_f64.to_radians();
/// Less travel, as a share of the body's size, is that of someone who stands still.
const DRIFT: f64 = 0.03;

/// Has the root of `clip` go straight, with no turn, and as far as it did. Travel that is nearly ahead, sideways or
/// back becomes exactly that, and the poses turn with it so that the feet follow. Travel that is only a drift becomes none. It needs a
/// root track.
pub fn straighten(skeleton: &Skeleton, clip: &mut Clip) {
    let Some(root) = &mut clip.motion.root else { return };
    let own_step = |pair: &[DVec4]| {
        DQuat::from_rotation_y(-pair[0].w.midpoint(pair[1].w)) * (pair[1] - pair[0]).truncate().with_y(0.0)
    };
    let steps: Vec<DVec3> = root.values.windows(2).map(own_step).collect();
    if steps.iter().sum::<DVec3>().length() < DRIFT * size_from(skeleton, 0) {
        return root.values.iter_mut().for_each(|key| *key = DVec4::new(0.0, key.y, 0.0, 0.0));
    }
    let way: DVec3 = steps.iter().sum::<DVec3>().normalize_or(DVec3::Z);
    let angle: f64 = way.x.atan2(way.z);
    let correction: f64 =
        Some((angle / FRAC_PI_2).round() * FRAC_PI_2 - angle).filter(|it| it.abs() < NEARLY).unwrap_or(0.0);
    let (turn, mut distance) = (DQuat::from_rotation_y(correction), 0.0);
    for (key, step) in root.values[1..].iter_mut().zip(steps) {
        distance += step.dot(way);
        *key = (turn * way * distance).with_y(key.y).extend(0.0);
    }
    for mover in movers(skeleton, clip, None) {
        let parent: DAffine3 = parent_matrix(skeleton, clip, mover, 0.0);
        let change: DAffine3 = parent.inverse() * DAffine3::from_quat(turn) * parent;
        let (rest, tracks) = (skeleton.joints[mover].rest, &mut clip.joints[mover]);
        let places = tracks.translation.get_or_insert_with(|| Track::constant(rest.translation));
        places.map_linear(|key| change.transform_vector3(key));
        places.values.iter_mut().for_each(|key| *key += change.translation);
        let rotation: DQuat = Transform::from_affine(change).rotation;
        tracks
            .rotation
            .get_or_insert_with(|| Track::constant(rest.rotation))
            .map_linear(|key| rotation * key);
    }
}
