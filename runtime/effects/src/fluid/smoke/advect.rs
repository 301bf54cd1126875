//! Carrying a field along the flow, to second order: MacCormack's method with a limiter, after Selle and others, 2008.

use sinew_formats::records::LANES;
use sinew_formats::records::fluids::FluidRecord;
use sinew_lanes::{Lanes, Vec3, outlined};

use crate::fluid::cells::{Chunk, Field, Places, Slab, clamped, read, vector, write};
use crate::fluid::crew::Crew;
use crate::fluid::drops::largest_part;
use crate::fluid::sample::{Among, Corners};
use crate::fluid::step::Setting;

/// In place of an axis, for a field that lies at the cells' centres.
pub(super) const CENTRES: usize = 3;
/// The share of its error that smoke gets back. With the full half, ripples of one cell never fade, and the smoke grows.
const SMOKE_CORRECTION: f32 = 0.45;

/// Follows the flow from each of a slab's values, which lie on the faces across `AXIS`.
struct Tracer<'t, L, const AXIS: usize> {
    /// For each part of the velocity, the faces whose mean it is.
    faces: [[&'t [Chunk]; 4]; 3],
    places: Places,
    seconds: L,
    /// Of the border, along X.
    end: L,
    limits: [Vec3<L>; 2],
}

impl<'t, L: Lanes, const AXIS: usize> Tracer<'t, L, AXIS> {
    #[inline(always)]
    fn new(slab: &Slab, setting: &Setting, velocity: [&'t [f32]; 3], seconds: f32) -> Option<Self> {
        let (strides, mut limits) = (slab.cells.strides(), [[0.001; 3], (slab.cells.last() + 0.999).into()]);
        if setting.record.has(FluidRecord::WALLS) {
            limits = [[1.0; 3], slab.cells.last().into()];
            limits[1].get_mut(AXIS).into_iter().for_each(|last| *last += 0.999);
        }
        let back = strides.get(AXIS).map_or(0, |stride| -stride);
        let ([x, y, z], [right, up, deep]) = (velocity, strides);
        Some(Self {
            faces: [four(slab, x, right, back)?, four(slab, y, up, back)?, four(slab, z, deep, back)?],
            places: slab.places(),
            seconds: L::splat(seconds),
            end: L::splat(slab.cells.last().x + 1.5),
            limits: [Vec3::splat(limits[0]), Vec3::splat(limits[1])],
        })
    }

    #[inline(always)]
    fn part(&self, part: usize, at: usize) -> L {
        let [own, next, back, back_next] = self.faces[part];
        match AXIS {
            _ if part == AXIS => read(&own[at]),
            CENTRES => (read::<L>(&own[at]) + read(&next[at])) * L::splat(0.5),
            _ => {
                ((read::<L>(&own[at]) + read(&next[at])) + (read::<L>(&back[at]) + read(&back_next[at])))
                    * L::splat(0.25)
            }
        }
    }

    /// The values of `field` around where those of chunk `at`, which is the next, get to.
    #[inline(always)]
    fn trace(&mut self, slab: &Slab, at: usize, field: &[f32]) -> Option<Corners<L>> {
        let (velocity, from) =
            (vector([self.part(0, at), self.part(1, at), self.part(2, at)]), self.places.take::<L>());
        let to = clamped(velocity.mul_add(self.seconds, from), self.limits[0], self.limits[1]);
        // The values beyond the border mean nothing.
        let away = Vec3::select(from.x.less(self.end), to - from, Vec3::zero());
        if L::one().less(largest_part(away)).any() {
            return Among::new(&slab.cells, to).corners(field);
        }
        Corners::near(&slab.cells, field, slab.start() + at * LANES, away)
    }
}

#[inline(always)]
fn four<'f>(slab: &Slab, field: &'f [f32], next: isize, back: isize) -> Option<[&'f [Chunk]; 4]> {
    Some([
        slab.of(field)?,
        slab.beside(field, next)?,
        slab.beside(field, back)?,
        slab.beside(field, back + next)?,
    ])
}

/// Writes to `to` what a step of `velocity` makes of `from`.
pub(super) fn advect<L: Lanes, const AXIS: usize>(
    crew: &mut dyn Crew,
    setting: &Setting,
    velocity: [&[f32]; 3],
    (from, to): (&[f32], &mut [f32]),
    [first, lowest, highest]: &mut [Field; 3],
) -> Option<()> {
    setting.cells.sweep(crew, [first, lowest, highest], |slab, [first, lowest, highest]| {
        outlined!({
            let mut tracer = Tracer::<L, AXIS>::new(&slab, setting, velocity, -setting.seconds)?;
            let (first, lowest, highest) = (slab.own(first)?, slab.own(lowest)?, slab.own(highest)?);
            for at in 0..slab.chunks {
                let corners = tracer.trace(&slab, at, from)?;
                let [least, most] = corners.range();
                write(&mut first[at], corners.value());
                write(&mut lowest[at], least);
                write(&mut highest[at], most);
            }
            Some(0.0)
        })
    })?;
    let (first, lowest, highest) = (&**first, &**lowest, &**highest);
    setting.cells.sweep(crew, [to], |slab, [to]| {
        outlined!({
            let mut tracer = Tracer::<L, AXIS>::new(&slab, setting, velocity, setting.seconds)?;
            let (old, new, lowest, highest) =
                (slab.of(from)?, slab.of(first)?, slab.of(lowest)?, slab.of(highest)?);
            for (at, to) in slab.own(to)?.iter_mut().enumerate() {
                let error = read::<L>(&old[at]) - tracer.trace(&slab, at, first)?.value();
                let (new, lowest, highest) =
                    (read::<L>(&new[at]), read(&lowest[at]), read::<L>(&highest[at]));
                if AXIS == CENTRES {
                    write(to, error.mul_add(L::splat(SMOKE_CORRECTION), new).clamp(lowest, highest));
                } else {
                    // To clamp a velocity would add energy, and closed air would churn for ever.
                    let corrected = error.mul_add(L::splat(0.5), new);
                    write(to, (corrected.less(lowest) | highest.less(corrected)).select(new, corrected));
                }
            }
            Some(0.0)
        })
    })?;
    Some(())
}
