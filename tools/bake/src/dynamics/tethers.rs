//! Ties each free point of a cloth to the nearest pin in each of the two nearest groups of pins.
//!
//! With only one, a cloth that hangs between two groups would part down the middle.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, dvec2};
use sinew_formats::records::NONE;
use sinew_formats::records::dynamics::Tether;
use sinew_source::dynamics::Simulation;

const MOST_SWEEPS: usize = 256;

/// Distances are along the surface.
pub(super) fn find(cloth: &Simulation, places: &[DVec3]) -> Vec<[Tether; 2]> {
    let spare = Tether { pin: NONE, length: 0.0 };
    let mut tethers: Vec<[Tether; 2]> = vec![[spare; 2]; places.len()];
    let Some(stretch) = cloth.max_stretch else { return tethers };
    let mut neighbours: Vec<Vec<usize>> = vec![Vec::new(); places.len()];
    for triangle in &cloth.triangles {
        triangle.iter().for_each(|&corner| neighbours[corner].extend(triangle));
    }
    let groups: Vec<Option<usize>> = groups(cloth, &neighbours);
    // Distances aren't negative, so their bits are in their order.
    let pins = (0..places.len()).filter(|&point| groups[point].is_some());
    let mut open: BinaryHeap<Reverse<(u64, usize, usize)>> = pins.map(|pin| Reverse((0, pin, pin))).collect();
    while let Some(Reverse((bits, point, pin))) = open.pop() {
        let distance: f64 = f64::from_bits(bits);
        if point != pin {
            let tether = match &mut tethers[point] {
                [first, _] if first.pin == NONE => first,
                [first, second] if second.pin == NONE && groups[first.pin as usize] != groups[pin] => second,
                _ => continue,
            };
            *tether = Tether { pin: pin as u32, length: distance as f32 };
        }
        for &next in neighbours[point].iter().filter(|&&next| groups[next].is_none()) {
            open.push(Reverse(((distance + places[point].distance(places[next])).to_bits(), next, pin)));
        }
    }
    for _ in 0..MOST_SWEEPS {
        if !cut_corners(cloth, places, &mut tethers) {
            break;
        }
    }
    tethers.as_flattened_mut().iter_mut().for_each(|tether| tether.length *= 1.0 + stretch as f32);
    tethers
}

/// Shortens the ways along edges by crossing triangles, and tells whether that changed much. From its
/// distances to two corners, a pin can be laid flat beside them (Novotni and Klein, 2002).
fn cut_corners(cloth: &Simulation, places: &[DVec3], tethers: &mut [[Tether; 2]]) -> bool {
    let mut changed: bool = false;
    for [a, b, c] in cloth.triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]) {
        let base: f64 = places[a].distance(places[b]);
        let flat = |to_a: f64, to_b: f64| {
            let x: f64 = (to_a * to_a - to_b * to_b + base * base) / (2.0 * base);
            dvec2(x, (to_a * to_a - x * x).max(0.0).sqrt())
        };
        let corner: DVec2 = flat(places[c].distance(places[a]), places[c].distance(places[b]));
        for slot in 0..2 {
            let Tether { pin, length } = tethers[c][slot];
            let known = |point: usize| match tethers[point].iter().find(|it| it.pin == pin && pin != NONE) {
                Some(tether) => Some(f64::from(tether.length)),
                None => (point == pin as usize).then_some(0.0),
            };
            let (Some(to_a), Some(to_b)) = (known(a), known(b)) else { continue };
            let source: DVec2 = flat(to_a, to_b) * dvec2(1.0, -1.0);
            let crossing: f64 = source.lerp(corner, source.y / (source.y - corner.y)).x;
            let across: f64 =
                if (0.0..=base).contains(&crossing) { source.distance(corner) } else { f64::MAX };
            let shortest =
                across.min(to_a + corner.length()).min(to_b + places[c].distance(places[b])) as f32;
            changed |= shortest < 0.9999 * length;
            tethers[c][slot].length = length.min(shortest);
        }
    }
    changed
}

/// For each pin, the first of those that edges between pins join it to.
fn groups(cloth: &Simulation, neighbours: &[Vec<usize>]) -> Vec<Option<usize>> {
    let mut groups: Vec<Option<usize>> = vec![None; neighbours.len()];
    for first in 0..neighbours.len() {
        let mut open: Vec<usize> = vec![first];
        while let Some(point) = open.pop() {
            if cloth.points[point].pinned && groups[point].is_none() {
                groups[point] = Some(first);
                open.extend(&neighbours[point]);
            }
        }
    }
    groups
}
