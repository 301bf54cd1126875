//! A Neo-Hookean solid that yields, and that loses its shear as it melts. Stresses are for each density, in cells.
//!
//! A particle keeps its volume, and the deviator of its left Cauchy-Green tensor. So no rotation has to be found.

use sinew_formats::Row;
use sinew_formats::records::fluids::SolidRecord;
use sinew_lanes::{Lanes, Vec3};
use sinew_physics::matrix::Matrix;

use crate::fluid::drops::{HEAT, STRAIN, VOLUME};
use crate::fluid::step::Setting;

/// How often a second a liquid that is denser than it thinks, or thinner, is brought to the grid's view.
const RECKONING: f32 = 6.0;
/// The fullness around a particle that lies within the material.
const DEEP: f32 = 0.8;
/// No strain that springs back is larger.
const MOST_STRAIN: f32 = 0.6;

/// The share that has melted, for this much `heat`.
#[inline(always)]
pub(in crate::fluid) fn molten<L: Lanes>(solid: &SolidRecord, heat: L) -> L {
    ((heat - L::splat(solid.melting_point)) * L::splat(1.0 / solid.latent_heat.max(1e-3)))
        .clamp(L::zero(), L::one())
}

#[inline(always)]
pub(in crate::fluid) fn temperature<L: Lanes>(solid: &SolidRecord, heat: L) -> L {
    molten(solid, heat).neg_mul_add(L::splat(solid.latent_heat), heat)
}

pub(super) struct Material<'m> {
    solid: &'m SolidRecord,
    shear: f32,
    bulk: f32,
    viscosity: f32,
}

impl<'m> Material<'m> {
    pub(super) fn new(setting: &Setting<'m>) -> Self {
        let record = setting.record;
        let scale = 1.0 / (record.density * record.cell_size * record.cell_size);
        Self {
            solid: &record.solid,
            shear: record.solid.shear * scale,
            bulk: record.solid.bulk * scale,
            viscosity: setting.viscosity(),
        }
    }

    /// The fewest substeps a second at which it is stable, with particles at this `speed`.
    pub(super) fn least_rate(&self, speed: f32) -> f32 {
        (libm::sqrtf(self.bulk + 4.0 / 3.0 * self.shear) + speed) / 0.6 + 3.0 * self.viscosity
    }

    /// Kirchhoff's, for a velocity with this `gradient`.
    #[inline(always)]
    pub(super) fn stress<L: Lanes>(&self, block: &[Row], Matrix([x, y, z]): Matrix<L>) -> Option<Matrix<L>> {
        let (molten, volume) = (molten(self.solid, L::load(block.get(HEAT)?)), L::load(block.get(VOLUME)?));
        let (set, strain) =
            (L::one() - molten, bytemuck::cast::<_, [L; 6]>(*block.get(STRAIN..)?.first_chunk::<6>()?));
        // A liquid bears no tension.
        let swelling = volume.min(set.mul_add(L::splat(0.2), L::one())) - L::one();
        let (tension, shear, viscosity) =
            (swelling * L::splat(self.bulk), set * L::splat(self.shear), L::splat(self.viscosity));
        let mut stress = [x.x + x.x, y.y + y.y, z.z + z.z, x.y + y.x, x.z + z.x, y.z + z.y];
        for (index, (stress, strain)) in stress.iter_mut().zip(strain).enumerate() {
            *stress =
                strain.mul_add(shear, stress.mul_add(viscosity, if index < 3 { tension } else { L::zero() }));
        }
        Some(Matrix::symmetric(stress))
    }

    /// Deforms a block by a velocity's `gradient` for `seconds`. `fullness` is what the grid has found around it.
    #[inline(always)]
    pub(super) fn deform<L: Lanes>(
        &self,
        block: &mut [Row],
        Matrix([x, y, z]): Matrix<L>,
        fullness: L,
        seconds: f32,
    ) -> Option<()> {
        let (step, molten) = (L::splat(seconds), molten(self.solid, L::load(block.get(HEAT)?)));
        let (old, growth) = (L::load(block.get(VOLUME)?), (x.x + y.y + z.z) * step);
        let grown = old.mul_add(growth, old);
        // Rounding and the walls let the volume drift. At a surface the grid finds too little, so there it is only a bound.
        let found = L::one() / fullness.max(L::splat(0.5));
        let seen = L::splat(DEEP).less(fullness).select(found, grown.min(found));
        let volume = grown
            .lerp(seen, molten * L::splat((RECKONING * seconds).min(1.0)))
            .clamp(L::splat(0.4), L::splat(2.0));
        *block.get_mut(VOLUME)? = volume.row();

        let rows: &mut [Row; 6] = block.get_mut(STRAIN..)?.first_chunk_mut()?;
        if molten.less(L::one()).bits() == 0 {
            *rows = Default::default();
            return Some(());
        }
        let [xx, yy, zz, xy, xz, yz]: [L; 6] = bytemuck::cast(*rows);
        // What gives it a determinant of 1, to second order.
        let mean = Matrix::<L>::load_symmetric(rows).squared().mul_add(L::splat(1.0 / 6.0), L::one());
        let tensor = Matrix::symmetric([xx + mean, yy + mean, zz + mean, xy, xz, yz]);
        let change = Matrix([
            x.mul_add(step, Vec3::splat([1.0, 0.0, 0.0])),
            y.mul_add(step, Vec3::splat([0.0, 1.0, 0.0])),
            z.mul_add(step, Vec3::splat([0.0, 0.0, 1.0])),
        ]);
        let Matrix([a, b, c]) = change.transposed();
        let mut new = Matrix([
            change.times(tensor.times(a)),
            change.times(tensor.times(b)),
            change.times(tensor.times(c)),
        ])
        .upper();
        let mean = (new[0] + new[1] + new[2]) * L::splat(1.0 / 3.0);
        (new[0], new[1], new[2]) = (new[0] - mean, new[1] - mean, new[2] - mean);
        // A shear of g has a deviator whose length is about g times the root of 2.
        let most = (L::one() - molten)
            * L::splat(self.solid.yield_strain.min(MOST_STRAIN) * core::f32::consts::SQRT_2);
        let kept = (most / Matrix::symmetric(new).squared().sqrt())
            .min(growth.neg_mul_add(L::splat(2.0 / 3.0), L::one()));
        for (row, part) in rows.iter_mut().zip(new) {
            *row = ((part * kept).clamp(-L::one(), L::one()) & molten.less(L::one())).row();
        }
        Some(())
    }
}
