//! Buoyancy and vorticity confinement, after Fedkiw, Stam and Jensen, 2001.

use sinew_lanes::{Lanes, Vec3, outlined};

use crate::fluid::cells::{Chunk, Field, Slab, parts, read, vector, write};
use crate::fluid::crew::Crew;
use crate::fluid::pressure::is_fluid;
use crate::fluid::staggered::{Faces, lent, shown};
use crate::fluid::step::Setting;

/// A whirl with less curl is fed less. The grid takes little from a slow one, which would otherwise never die down.
const BRISK: f32 = 20.0;

/// The faces of `part` on either side of the cells before and after a slab's, along `axis`.
#[inline(always)]
fn around<'f>(slab: &Slab, velocity: [&'f [f32]; 3], part: usize, axis: usize) -> Option<[&'f [Chunk]; 4]> {
    let (field, next, side) = (velocity[part], slab.cells.strides()[part], slab.cells.strides()[axis]);
    Some([
        slab.beside(field, -side)?,
        slab.beside(field, next - side)?,
        slab.beside(field, side)?,
        slab.beside(field, next + side)?,
    ])
}

/// Four times the derivative.
#[inline(always)]
fn rise<L: Lanes>([a, b, c, d]: [&[Chunk]; 4], at: usize) -> L {
    (read::<L>(&c[at]) + read(&d[at])) - (read::<L>(&a[at]) + read(&b[at]))
}

/// Leaves the curl in `curl`, and its length in `strength`. Cells at a solid or the border get none, or air that only
/// slides along the ground would seem to whirl.
pub(super) fn find_curl<L: Lanes>(
    crew: &mut dyn Crew,
    setting: &Setting,
    (velocity, kinds): ([&[f32]; 3], &[f32]),
    [x, y, z]: Faces,
    strength: Field,
) -> Option<()> {
    setting.cells.sweep(crew, [x, y, z, strength], |slab, [x, y, z, strength]| {
        outlined!({
            let (kinds, strength) = (slab.star(kinds)?, slab.own(strength)?);
            let (x, y, z) = (slab.own(x)?, slab.own(y)?, slab.own(z)?);
            let gains = [
                around(&slab, velocity, 2, 1)?,
                around(&slab, velocity, 0, 2)?,
                around(&slab, velocity, 1, 0)?,
            ];
            let losses = [
                around(&slab, velocity, 1, 2)?,
                around(&slab, velocity, 2, 0)?,
                around(&slab, velocity, 0, 1)?,
            ];
            for at in 0..slab.chunks {
                let is_open = L::splat(6.5).less(kinds.sum::<L>(at) + read(&kinds.own[at]));
                let mut curl = [L::zero(); 3];
                for (axis, field) in [&mut x[at], &mut y[at], &mut z[at]].into_iter().enumerate() {
                    curl[axis] =
                        ((rise::<L>(gains[axis], at) - rise(losses[axis], at)) * L::splat(0.25)) & is_open;
                    write(field, curl[axis]);
                }
                write(&mut strength[at], vector(curl).length());
            }
            Some(0.0)
        })
    })?;
    Some(())
}

/// Turns the curl into the acceleration of each cell. It also thins the `smoke` into `thinned`.
pub(super) fn find_forces<L: Lanes>(
    crew: &mut dyn Crew,
    setting: &Setting,
    [strength, smoke, kinds]: [&[f32]; 3],
    [x, y, z]: Faces,
    thinned: Field,
) -> Option<()> {
    let (record, lift) = (setting.record, setting.gravity * -setting.record.buoyancy);
    let kept = libm::expf(-setting.seconds / record.lifetime);
    setting.cells.sweep(crew, [x, y, z, thinned], |slab, [x, y, z, thinned]| {
        outlined!({
            let (strength, smoke, kinds) = (slab.star(strength)?, slab.of(smoke)?, slab.of(kinds)?);
            let (x, y, z, thinned) = (slab.own(x)?, slab.own(y)?, slab.own(z)?, slab.own(thinned)?);
            for at in 0..slab.chunks {
                let smoke = read::<L>(&smoke[at]).clamp(L::zero(), L::splat(super::THICKEST))
                    & is_fluid(read::<L>(&kinds[at]));
                let mut force = Vec3::splat(lift.into()).scaled(smoke);
                if record.vorticity > 0.0 {
                    let (curl, toward) =
                        (vector([read::<L>(&x[at]), read(&y[at]), read(&z[at])]), strength.rise::<L>(at));
                    // Where the curl is nearly even, the way to its peak is only noise.
                    let own = read::<L>(&strength.own[at]);
                    let steepness = own.mul_add(L::splat(0.1), toward.length()) + L::splat(1e-6);
                    let gain = (own * L::splat(1.0 / BRISK)).min(L::one()) * L::splat(record.vorticity);
                    force = toward.cross(curl).mul_add(gain / steepness, force);
                }
                for (field, part) in [&mut x[at], &mut y[at], &mut z[at]].into_iter().zip(parts(force)) {
                    write(field, part);
                }
                write(&mut thinned[at], smoke * L::splat(kept));
            }
            Some(0.0)
        })
    })?;
    Some(())
}

/// Writes the velocity `from`, with a step's worth of the cells' `forces`, to `to`.
pub(super) fn accelerate<L: Lanes>(
    crew: &mut dyn Crew,
    setting: &Setting,
    [from, forces]: [&Faces; 2],
    to: &mut Faces,
) -> Option<()> {
    let (from, forces) = (shown(from), shown(forces));
    setting.cells.sweep(crew, lent(to), |slab, to| {
        outlined!({
            for (axis, to) in to.into_iter().enumerate() {
                let (from, force, [before, _]) =
                    (slab.of(from[axis])?, slab.of(forces[axis])?, slab.along(forces[axis], axis)?);
                for (at, to) in slab.own(to)?.iter_mut().enumerate() {
                    let twice = read::<L>(&force[at]) + read(&before[at]);
                    write(to, twice.mul_add(L::splat(0.5 * setting.seconds), read(&from[at])));
                }
            }
            Some(0.0)
        })
    })?;
    Some(())
}
