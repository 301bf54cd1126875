//! Which fitted colliders a simulation meets by default. None of them disturbs spring bones at rest.

use glam::DVec3;

use super::fit::distance_to_line;
use super::{Collider, Simulation, SimulationKind};
use crate::surface::{self, Sample, quantile};
use crate::{Character, edit};

/// The least share of its radius that a collider keeps, to clear spring bones and to clear cloth.
const SMALLEST: [f64; 2] = [0.55, 0.85];
/// The most that one grows so as not to slip between a cloth's points.
const LARGEST: f64 = 1.6;
/// Places along a bone that are checked.
const ALONG_BONE: [f64; 4] = [0.25, 0.5, 0.75, 1.0];

impl Character {
    /// Has the simulation at `index` meet those of the `fitted` colliders that it can reach, and cloth the floor too. They
    /// are added to the character as needed. Unless `keeps_radii`, spring bones get the thickness of what they move.
    pub fn collide_with_body(&mut self, index: usize, fitted: &[Collider], keeps_radii: bool) {
        let model = self.skeleton.rest_model();
        let (simulation, samples) = (&self.dynamics.simulations[index], surface::samples(self, &model));
        let places: Vec<DVec3> = simulation.guides(&model);
        let is_cloth: bool = simulation.kind == SimulationKind::Cloth;
        let resized = |collider: &Collider| {
            let radius: f64 = if is_cloth {
                for_cloth(simulation, &places, collider)?
            } else {
                self.for_springs(simulation, &places, collider)?
            };
            let name: String = if radius == collider.radius {
                collider.name.clone()
            } else {
                format!("{}.{}", collider.name, simulation.name)
            };
            Some(Collider { name, radius, ..collider.clone() })
        };
        let mut met: Vec<Collider> = fitted.iter().filter_map(resized).collect();
        let radii = (!is_cloth && !keeps_radii).then(|| self.radii(simulation, &places, &samples, &met));
        met.extend(
            (is_cloth && self.stands_on_floor(&samples) && places.iter().all(|it| it.y > 0.0))
                .then(|| Collider::plane("fitted.floor", None, DVec3::ZERO, DVec3::Y)),
        );

        let super::Dynamics { colliders, simulations } = &mut self.dynamics;
        for collider in met.into_iter().take(sinew_formats::records::dynamics::MAX_OBSTACLES) {
            let place: Option<usize> = colliders.iter().position(|it| it.name == collider.name);
            simulations[index].colliders.push(place.unwrap_or(colliders.len()));
            colliders.extend(place.is_none().then_some(collider));
        }
        simulations[index].colliders.sort_unstable();
        radii
            .into_iter()
            .flatten()
            .for_each(|(point, radius)| simulations[index].points[point].radius = radius);
    }

    fn stands_on_floor(&self, samples: &[Sample]) -> bool {
        let [low, high] = [0.0, 1.0].map(|share| quantile(samples.iter().map(|it| it.place.y), share));
        low.abs() < 0.05 * high && !edit::find_feet(&self.skeleton).is_empty()
    }

    /// Its radius, or `None` if the bones can't reach it or lie within it.
    fn for_springs(&self, simulation: &Simulation, places: &[DVec3], collider: &Collider) -> Option<f64> {
        let (mut clearance, mut is_reached) = (f64::MAX, false);
        for chain in simulation.bones.chunk_by(|above, below| below.point == above.point + 1) {
            let bone = |point: usize| [places[point - 1], places[point]];
            let length: f64 = chain.iter().map(|it| places[it.point - 1].distance(places[it.point])).sum();
            // A limb comes nearer than it is at rest.
            let is_limb: bool =
                collider.joint.is_some_and(|joint| self.skeleton.chain(chain[0].joint).all(|it| it != joint));
            let gap: f64 = distance_to_line(places[chain[0].point - 1], collider.ends) - collider.radius;
            is_reached |= gap < if is_limb { 1.3 * length } else { length };
            for (index, link) in chain.iter().enumerate() {
                // A chain may start inside, as hair does in a skull.
                let [base, tip] = bone(link.point);
                let checked = &ALONG_BONE[if index == 0 { ALONG_BONE.len() - 1 } else { 0 }..];
                let distances =
                    checked.iter().map(|&along| distance_to_line(base.lerp(tip, along), collider.ends));
                clearance = distances
                    .fold(clearance, |least, it| least.min(it - simulation.points[link.point].radius));
            }
        }
        (is_reached && clearance > SMALLEST[0] * collider.radius)
            .then(|| collider.radius.min(0.995 * clearance))
    }

    /// For each bone's tip, half the thickness of its part of the mesh, as far as there is room for that at rest.
    fn radii(
        &self,
        simulation: &Simulation,
        places: &[DVec3],
        samples: &[Sample],
        met: &[Collider],
    ) -> Vec<(usize, f64)> {
        let radius = |bone: &super::Bone| {
            let [base, tip] = [places[bone.point - 1], places[bone.point]];
            let own = samples
                .iter()
                .filter(|it| it.joint == bone.joint)
                .map(|it| distance_to_line(it.place, [base, tip]));
            let room = met.iter().flat_map(|it| {
                ALONG_BONE.map(|along| distance_to_line(base.lerp(tip, along), it.ends) - it.radius)
            });
            (bone.point, room.fold(quantile(own, 0.3), |least, room| least.min(0.95 * room)).max(0.0))
        };
        simulation.bones.iter().map(radius).collect()
    }
}

/// Its radius, or `None` if the cloth can't reach it or would let it through.
fn for_cloth(simulation: &Simulation, places: &[DVec3], collider: &Collider) -> Option<f64> {
    let free = || simulation.points.iter().zip(places).filter(|(point, _)| !point.pinned);
    let clearance: f64 = free()
        .map(|(point, &place)| distance_to_line(place, collider.ends) - point.radius)
        .fold(f64::MAX, f64::min);
    let extent: f64 = (places.iter().fold(DVec3::MIN, |a, &b| a.max(b))
        - places.iter().fold(DVec3::MAX, |a, &b| a.min(b)))
    .length();
    let radius: f64 =
        clearance.clamp(SMALLEST[1] * collider.radius, collider.radius).max(simulation.widest_gap(places));
    (radius <= LARGEST * collider.radius && clearance - radius < extent).then_some(radius)
}
