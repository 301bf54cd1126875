//! The points of all soft bodies of an island, end to end, while a job steps them.

use core::ops::Range;

use glam::{Vec3, Vec4};
use sinew_formats::Row;
use sinew_formats::records::lattice::LOOK_AHEAD;
use sinew_lanes::Lanes;

use crate::rigid::{take, taken};

/// Each body has an even number of them, so that two fill a row.
pub(super) struct Nodes<'n> {
    /// From the island's origin.
    pub(super) positions: &'n mut [Vec4],
    pub(super) velocities: &'n mut [Vec4],
    /// Where the forces are worked out.
    pub(super) ahead: &'n mut [Vec4],
    pub(super) forces: &'n mut [Vec4],
    /// One over the mass along each axis: 0 for a pin.
    pub(super) lightness: &'n mut [Vec4],
    /// 0 for a pin.
    pub(super) masses: &'n mut [f32],
}

#[inline(always)]
fn pairs<L: Lanes>(vectors: &mut [Vec4], range: Range<usize>) -> Option<&mut [L]> {
    bytemuck::try_cast_slice_mut(vectors.get_mut(range)?).ok()
}

impl<'n> Nodes<'n> {
    pub(super) fn rows_needed(count: usize) -> usize {
        5 * taken::<Vec4>(count) + taken::<f32>(count)
    }

    /// All zeros.
    pub(super) fn take(rows: &mut &'n mut [Row], count: usize) -> Option<Self> {
        bytemuck::fill_zeroes(rows.get_mut(..Self::rows_needed(count))?);
        Some(Self {
            positions: take(rows, count)?,
            velocities: take(rows, count)?,
            ahead: take(rows, count)?,
            forces: take(rows, count)?,
            lightness: take(rows, count)?,
            masses: take(rows, count)?,
        })
    }

    /// Lets the forces and gravity act on one body, and clears the forces.
    #[inline(always)]
    pub(super) fn kick<L: Lanes>(&mut self, range: Range<usize>, gravity: Vec3, seconds: f32) -> Option<()> {
        let fall = L::twice((gravity * seconds).extend(0.0).as_ref());
        let forces = pairs::<L>(self.forces, range.clone())?
            .iter_mut()
            .zip(pairs::<L>(self.lightness, range.clone())?);
        for (velocity, (force, lightness)) in pairs::<L>(self.velocities, range)?.iter_mut().zip(forces) {
            *velocity = force
                .mul_add(*lightness * L::splat(seconds), *velocity + (fall & L::zero().less(*lightness)));
            *force = L::zero();
        }
        Some(())
    }

    /// Moves all points for `seconds`, within steps of length `step`.
    #[inline(always)]
    pub(super) fn advance<L: Lanes>(&mut self, seconds: f32, step: f32) -> Option<()> {
        let all = 0..self.positions.len();
        let states = pairs::<L>(self.positions, all.clone())?
            .iter_mut()
            .zip(pairs::<L>(self.velocities, all.clone())?);
        for ((position, velocity), ahead) in states.zip(pairs::<L>(self.ahead, all)?) {
            *position = velocity.mul_add(L::splat(seconds), *position);
            *ahead = velocity.mul_add(L::splat(LOOK_AHEAD * step), *position);
        }
        Some(())
    }

    pub(super) fn top_speed(&self) -> f32 {
        libm::sqrtf(self.velocities.iter().map(|it| it.truncate().length_squared()).fold(0.0, f32::max))
    }
}
