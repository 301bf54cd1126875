//! One character's rays, for recordings.

use core::ops::Range;

use glam::Vec3;

use super::{FootPlacer, Phase, rays};
use crate::ik::{GroundHit, GroundQuery};
use crate::world::World;
use crate::world::core::Place;

impl FootPlacer<'_> {
    /// Whether the latest query gave the character rays.
    #[inline]
    pub(crate) fn has_slot(&self, place: Place) -> bool {
        matches!(self.ranks.row(place), [Some(_)])
    }

    /// Among the open queries, which are in the order of their characters.
    fn rays_of(&self, place: Place) -> Range<usize> {
        let count =
            self.grants.last().filter(|_| self.phase == Phase::Answered).map_or(0, |grant| grant.rays.end);
        let before = |packed: u32| self.queries.values[..count].partition_point(|ray| ray.place < packed);
        before(place.packed())..before(place.packed() + 1)
    }
}

impl World<'_> {
    pub(crate) fn ray_count(&self, crowd: usize) -> usize {
        rays(self.core.crowds[crowd].pack.ik())
    }

    /// The hits that the next pose will use for the character, in the packs' space.
    pub(crate) fn answered_rays(&self, place: Place) -> Option<impl ExactSizeIterator<Item = GroundHit>> {
        let feet = &self.features.feet;
        let inward = move |&hit: &GroundHit| match feet.space.is_needed() {
            true => GroundHit {
                normal: feet.space.inward.direction(hit.normal),
                distance: feet.space.inward.length(hit.distance),
            },
            false => hit,
        };
        (feet.phase == Phase::Answered && feet.has_slot(place))
            .then(|| feet.hits.values[feet.rays_of(place)].iter().map(inward))
    }

    /// For the only character of a world. It gets back the slot that a restored block has cost it.
    pub(crate) fn answer_rays(&mut self, place: Place, hits: impl Iterator<Item = GroundHit>) {
        let (rays, feet) = (self.features.feet.rays_of(place), &mut self.features.feet);
        feet.ranks.row_mut(place).fill((!rays.is_empty()).then_some(0));
        feet.hits.values[rays].iter_mut().zip(hits).for_each(|(to, hit)| *to = hit);
    }

    /// Has each ray meet the plane that the same ray of `other` met. Both worlds have one character.
    pub(crate) fn answer_rays_as(&mut self, other: &World) {
        let (feet, known) = (&mut self.features.feet, &other.features.feet);
        let answered = known.queries.values.iter().zip(known.hits.values.iter());
        for ((ray, hit), (other_ray, found)) in
            feet.queries.values.iter().zip(feet.hits.values.iter_mut()).zip(answered)
        {
            let along = |ray: &GroundQuery, distance: f32| {
                Vec3::from(ray.origin) + Vec3::from(ray.direction) * distance
            };
            let normal = Vec3::from(found.normal);
            let distance = (along(other_ray, found.distance) - along(ray, 0.0)).dot(normal)
                / normal.dot(ray.direction.into());
            let is_hit = found.distance > 0.0 && found.distance <= other_ray.length;
            *hit = if ray == other_ray || !is_hit { *found } else { GroundHit { distance, ..*found } };
        }
    }
}
