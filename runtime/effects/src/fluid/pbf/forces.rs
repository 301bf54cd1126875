//! Viscosity, surface tension and vorticity confinement between particles, once in a step.

use sinew_lanes::{Lanes, Vec3};

use super::density::{Kernel, REST};
use super::neighbours::{Neighbours, Quad};
use crate::fluid::step::Setting;

/// The viscosity, in cells, times the seconds for which one whole smoothing stands: a sixth of the kernel's second moment.
const ONE_SMOOTHING: f32 = 0.031;
const MOST_PASSES: f32 = 32.0;
/// A pull of `r (1 - r)^2` between particles gives a surface tension of one over this, by Rowlinson and Widom's integral.
const PULL_FOR_TENSION: f32 = 53.5;

/// What a step's forces come to.
pub(super) struct Strengths {
    pub(super) passes: u32,
    /// The share of the way to its neighbours' velocity that a particle goes in a pass.
    pub(super) smoothing: f32,
    pub(super) pull: f32,
}

impl Strengths {
    pub(super) fn new(setting: &Setting) -> Self {
        let (record, smoothings) =
            (setting.record, (setting.viscosity() * setting.seconds / ONE_SMOOTHING).min(MOST_PASSES));
        let tension = record.surface_tension
            / (record.density * record.cell_size * record.cell_size * record.cell_size);
        let passes = libm::ceilf(smoothings).max(1.0);
        // The pull is found once in a step, so the shortest ripples mustn't swing faster than that.
        let pull = (PULL_FOR_TENSION * tension).min(1.5 / (setting.seconds * setting.seconds));
        Self { passes: passes as u32, smoothing: smoothings / passes, pull }
    }
}

/// What particles find among their neighbours.
pub(super) struct Felt<L> {
    pub(super) velocity: Vec3<L>,
    pub(super) pull: Vec3<L>,
    pub(super) curl: Vec3<L>,
}

#[inline(always)]
pub(super) fn feel<L: Lanes>(
    [place, velocity]: [Vec3<L>; 2],
    strengths: &Strengths,
    neighbours: &Neighbours,
    [places, velocities]: [&[Quad]; 2],
) -> Option<Felt<L>> {
    let (mut change, mut weight, mut pull, mut curl) = (Vec3::zero(), L::zero(), Vec3::zero(), Vec3::zero());
    for rank in 0..neighbours.longest() {
        let (toward, faster) = (
            neighbours.gather::<L>(rank, places)?.0 - place,
            neighbours.gather::<L>(rank, velocities)?.0 - velocity,
        );
        let kernel = Kernel::new(toward);
        (change, weight) = (faster.mul_add(kernel.value(), change), weight + kernel.value());
        (pull, curl) = (
            toward.mul_add(kernel.slack * kernel.slack, pull),
            toward.cross(faster).mul_add(kernel.cube, curl),
        );
    }
    Some(Felt {
        velocity: change.mul_add(L::splat(strengths.smoothing) / weight.max(L::splat(REST)), velocity),
        pull: pull.scaled(L::splat(strengths.pull)),
        curl: curl.scaled(L::splat(20.0 / REST)),
    })
}

/// The acceleration that keeps whirls alive, for a strength of 1. `whirls` has each particle's place and the length of its curl.
#[inline(always)]
pub(super) fn confinement<L: Lanes>(
    place: Vec3<L>,
    curl: Vec3<L>,
    neighbours: &Neighbours,
    whirls: &[Quad],
) -> Option<Vec3<L>> {
    let (own, mut rise) = (curl.length(), Vec3::zero());
    for rank in 0..neighbours.longest() {
        let (other, strength) = neighbours.gather::<L>(rank, whirls)?;
        rise = (other - place).mul_add(Kernel::new(other - place).cube * (strength - own), rise);
    }
    Some(rise.cross(curl).scaled(L::one() / (own.mul_add(L::splat(0.02), rise.length()) + L::splat(1e-6))))
}
