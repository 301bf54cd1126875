//! What holds after every step, whatever the integrator: tethers, the bones' lengths and cones, and colliders.

use sinew_lanes::{Lanes, Vec3, outlined};

use super::{Scene, bones};
use crate::Bodies;

impl<L: Lanes> Scene<'_, L> {
    /// `rate` turns a correction into a velocity. A push out of one collider may end in another, so
    /// it makes up to `passes` over them.
    #[inline(always)]
    pub fn limit(&self, bodies: &mut Bodies<L>, rate: f32, passes: u32) -> Option<()> {
        let mut lanes = L::zero().not();
        if self.tables.bones.is_empty() {
            self.tie(bodies, rate)?;
        } else {
            self.hold_bones(bodies, rate, lanes)?;
        }
        for _ in 0..passes {
            lanes = self.collide(bodies, lanes)?;
            if !lanes.any() {
                break;
            }
            self.hold_bones(bodies, 0.0, lanes)?;
        }
        Some(())
    }

    /// Tethers are the long range attachments of Kim, Chentanez and Müller (2012).
    #[inline(always)]
    fn tie(&self, bodies: &mut Bodies<L>, rate: f32) -> Option<()> {
        outlined!({
            let (points, guides, rate) = (self.tables.points, self.guides, L::splat(rate));
            let (positions, velocities) =
                (bodies.positions.get_mut(..points.len())?, &mut *bodies.velocities);
            // A loop for each kind, so that one point's leash doesn't wait for its last one.
            let ways = guides.places.iter().zip(guides.moves);
            for ((point, (place, way)), (position, velocity)) in
                points.iter().zip(ways).zip(positions.iter_mut().zip(&mut *velocities))
            {
                if point.max_distance < f32::INFINITY {
                    leash(
                        position,
                        velocity,
                        way.mul_add(guides.moment, *place),
                        L::splat(point.max_distance),
                        rate,
                    );
                }
            }
            for (index, (point, velocity)) in points.iter().zip(velocities).enumerate() {
                for tether in point.used_tethers() {
                    let pin = *positions.get(tether.pin as usize)?;
                    leash(&mut positions[index], velocity, pin, L::splat(tether.length), rate);
                }
            }
            Some(())
        })
    }

    #[inline(always)]
    fn hold_bones(&self, bodies: &mut Bodies<L>, rate: f32, lanes: L) -> Option<()> {
        outlined!({
            let (positions, velocities, guides) =
                (&mut *bodies.positions, &mut *bodies.velocities, self.guides);
            for bone in self.tables.bones {
                let (held, tip) = (bones::held(bone, &guides, positions)?, bone.point as usize);
                let (position, velocity) = (positions.get_mut(tip)?, velocities.get_mut(tip)?);
                if rate != 0.0 {
                    *velocity = (held - *position).mul_add(L::splat(rate), *velocity);
                }
                *position = Vec3::select(lanes, held, *position);
            }
            Some(())
        })
    }
}

/// Keeps a point within `length` of `center`.
#[inline(always)]
pub(super) fn leash<L: Lanes>(
    position: &mut Vec3<L>,
    velocity: &mut Vec3<L>,
    center: Vec3<L>,
    length: L,
    rate: L,
) {
    let away = *position - center;
    let beyond = (length * length).less(away.dot(away));
    if beyond.any() {
        let back = length / away.length() - L::one();
        *position = Vec3::select(beyond, away.mul_add(back, *position), *position);
        *velocity = Vec3::select(beyond, away.mul_add(back * rate, *velocity), *velocity);
    }
}
