//! A cape, simulated as particles and distance constraints on a wearer who runs, turns and stops.

use glam::{DAffine3, DQuat, DVec3, dvec3};

pub const RATE: f64 = 30.0;
const SUBSTEPS: usize = 12;
const BODY_RADIUS: f64 = 0.17;

pub struct Cape {
    pub triangles: Vec<[u32; 3]>,
    /// The first is the cape as it was cut.
    pub frames: Vec<Vec<DVec3>>,
}

fn wearer(time: f64) -> DAffine3 {
    let ease: f64 = 1.0 - (-2.0 * time * time).exp();
    let (ahead, aside) = (1.5 * time - 1.25 * (1.2 * time).sin(), 0.5 * (1.0 - (1.7 * time).cos()));
    let turn = DQuat::from_rotation_y(0.8 * ease * (1.7 * time).sin());
    DAffine3::from_rotation_translation(turn, dvec3(aside, 0.04 * ease * (11.0 * time).sin(), ahead))
}

/// The top row is pinned to the shoulders.
pub fn simulate(columns: usize, rows: usize, frames: usize) -> Cape {
    let cut = |index: usize| {
        let across: f64 = (index % columns) as f64 / (columns - 1) as f64 - 0.5;
        let down: f64 = (index / columns) as f64 / (rows - 1) as f64;
        DQuat::from_rotation_y(2.4 * across) * dvec3(0.0, 1.5 - 1.1 * down, -0.19 - 0.22 * down)
    };
    let rest: Vec<DVec3> = (0..columns * rows).map(cut).collect();
    let (mut links, mut triangles) = (Vec::new(), Vec::new());
    for (index, at) in rest.iter().enumerate() {
        let (column, row) = (index % columns, index / columns);
        let offsets = [(1, 0, 1.0), (0, 1, 1.0), (1, 1, 0.3), (-1, 1, 0.3), (2, 0, 0.05), (0, 2, 0.05)];
        for (right, down, stiffness) in offsets {
            if column.wrapping_add_signed(right) < columns && row + down < rows {
                let other: usize = (index + down * columns).wrapping_add_signed(right);
                links.push((index, other, at.distance(rest[other]), stiffness));
            }
        }
        if column + 1 < columns && row + 1 < rows {
            let [a, b, c, d] = [0, 1, columns, columns + 1].map(|step| (index + step) as u32);
            triangles.extend([[a, c, b], [b, c, d]]);
        }
    }
    let step: f64 = 1.0 / (RATE * SUBSTEPS as f64);
    let (mut now, mut before) = (rest.clone(), rest.clone());
    let mut shapes: Vec<Vec<DVec3>> = vec![rest.clone()];
    for tick in 1..=(frames - 1) * SUBSTEPS {
        let time: f64 = tick as f64 * step;
        let body: DAffine3 = wearer(time);
        for (now, before) in now.iter_mut().zip(&mut before) {
            let gust: f64 = (5.0 * time + 7.0 * now.y + 4.0 * now.x).sin();
            let (velocity, wind) = ((*now - *before) / step, dvec3(0.8 * gust, 0.0, -1.0 - gust));
            *before = *now;
            *now += (velocity + (DVec3::NEG_Y * 9.81 + (wind - velocity) * 2.0) * step) * step;
        }
        for _ in 0..3 {
            (0..columns).for_each(|pin| now[pin] = body.transform_point3(rest[pin]));
            for &(a, b, length, stiffness) in &links {
                let (direction, distance) = (now[b] - now[a]).normalize_and_length();
                let pull: DVec3 = direction * ((distance - length) * stiffness);
                let own_share: f64 = if a < columns { 0.0 } else { 0.5 };
                now[a] += pull * own_share;
                now[b] -= pull * if b < columns { 0.0 } else { 1.0 - own_share };
            }
        }
        for point in &mut now[columns..] {
            let (outward, distance) = (*point - body.translation).with_y(0.0).normalize_and_length();
            *point += outward * (BODY_RADIUS - distance).max(0.0);
        }
        shapes.extend((tick % SUBSTEPS == 0).then(|| now.clone()));
    }
    Cape { triangles, frames: shapes }
}
