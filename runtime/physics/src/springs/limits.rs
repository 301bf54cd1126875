//! What holds after every step, whatever the integrator: tethers, the bones' lengths and cones, and colliders.

use sinew_formats::records::NONE;
use sinew_lanes::{Lanes, Vec3, outlined};

use super::{Scene, bones};
use crate::{Bodies, Solid};

/// A push by less than this share of the radius is only rounding, and asks for no further pass.
const SETTLED: f32 = 1e-3;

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
            let (positions, guides, rate) = (&mut *bodies.positions, self.guides, L::splat(rate));
            for (index, (point, velocity)) in
                self.tables.points.iter().zip(&mut *bodies.velocities).enumerate()
            {
                if point.max_distance < f32::INFINITY {
                    leash(
                        positions.get_mut(index)?,
                        velocity,
                        guides.place(index)?,
                        point.max_distance,
                        rate,
                    );
                }
                for tether in point.tethers.iter().take_while(|tether| tether.pin != NONE) {
                    let pin = *positions.get(tether.pin as usize)?;
                    leash(positions.get_mut(index)?, velocity, pin, tether.length, rate);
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

    /// Pushes the points of `lanes` out, and tells the lanes in which that moved any. A push adds no
    /// speed, so a point that starts deep inside isn't flung away.
    #[inline(always)]
    fn collide(&self, bodies: &mut Bodies<L>, lanes: L) -> Option<L> {
        outlined!({
            let (points, guides, friction) = (self.tables.points, self.guides, self.record.friction);
            let (positions, velocities, mut moved) =
                (&mut *bodies.positions, &mut *bodies.velocities, L::zero());
            let starts = (points.len()..).step_by(2);
            for ((obstacle, &radius), start) in self.tables.obstacles.iter().zip(self.radii).zip(starts) {
                let ends = [guides.place(start)?, guides.place(start + 1)?];
                let solid = Solid::new(self.colliders.get(obstacle.0 as usize)?, ends, radius);
                for ((point, position), velocity) in points.iter().zip(&mut *positions).zip(&mut *velocities)
                {
                    if point.lightness == 0.0 {
                        continue;
                    }
                    let Some(mut touch) = solid.touch(*position, L::splat(point.radius)) else { continue };
                    touch.inside = touch.inside & lanes;
                    let surface = guides.velocity(start)?.lerp(guides.velocity(start + 1)?, touch.along);
                    *position = touch.pushed(*position);
                    *velocity = touch.deflected(*velocity, surface, 0.0, friction);
                    let least = (radius + L::splat(point.radius)) * L::splat(SETTLED);
                    moved = moved | (touch.inside & least.less(touch.depth));
                }
            }
            Some(moved)
        })
    }
}

/// Keeps a point within `length` of `center`.
#[inline(always)]
fn leash<L: Lanes>(position: &mut Vec3<L>, velocity: &mut Vec3<L>, center: Vec3<L>, length: f32, rate: L) {
    let away = *position - center;
    let beyond = L::splat(length * length).less(away.dot(away));
    if beyond.any() {
        let back = L::splat(length) / away.length() - L::one();
        *position = Vec3::select(beyond, away.mul_add(back, *position), *position);
        *velocity = Vec3::select(beyond, away.mul_add(back * rate, *velocity), *velocity);
    }
}
