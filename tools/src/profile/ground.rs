//! Answers a crowd's ground queries as a game would, the same on every run.

use sinew_runtime::{GroundHit, GroundQueries};

/// The ground is a row of ridges across Z: this many metres apart, with this slope on both sides.
const RIDGE_SPACING: f32 = 4.0;
const SLOPE: f32 = 0.1;

/// The rays point straight down, since the characters stay upright.
pub(super) fn answer(ground: GroundQueries) {
    let length: f32 = (1.0 + SLOPE * SLOPE).sqrt();
    for (ray, hit) in ground.queries.iter().zip(ground.hits) {
        let [_, y, z] = ray.origin;
        let from_valley: f32 = z - RIDGE_SPACING * (z / RIDGE_SPACING).round();
        let normal: [f32; 3] = [0.0, 1.0 / length, -SLOPE.copysign(from_valley) / length];
        *hit = GroundHit { normal, distance: y - SLOPE * from_valley.abs() };
    }
}
