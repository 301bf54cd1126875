//! The constraint that keeps a particle's density from rising, with Wendland's kernel over one cell.

use sinew_formats::Row;
use sinew_formats::records::fluids::FluidRecord;
use sinew_lanes::{Lanes, Vec3};

use super::neighbours::{Neighbours, Quad};
use crate::fluid::cells::{parts, vector};
use crate::fluid::solids::Nearest;
use crate::fluid::step::Setting;

/// The sum of the kernel over a lattice at rest, and a little more, so that a new liquid doesn't start to swell.
pub(super) const REST: f32 = 2.478;
/// The share of that which lies in the next layer, and so what a wall adds to a particle that rests on it.
const LAYER: f32 = 0.1236;
/// Jacobi's sweep overshoots beyond this share of the full correction.
const RELAXATION: f32 = 0.46;
/// The least sum of squared gradients, which is that of a particle among others at rest.
const LEAST_STIFFNESS: f32 = 1.6;
/// No more excess is corrected in one substep, so particles that overlap part gently.
const MOST_EXCESS: f32 = 0.08;

/// How much two particles feel each other.
pub(super) struct Kernel<L> {
    pub(super) distance: L,
    /// What is left of the reach, and its cube. The gradient is that times -20, times the way from the other.
    pub(super) slack: L,
    pub(super) cube: L,
}

impl<L: Lanes> Kernel<L> {
    #[inline(always)]
    pub(super) fn new(apart: Vec3<L>) -> Self {
        let distance = apart.dot(apart).min(L::one()).sqrt();
        let slack = L::one() - distance;
        Self { distance, slack, cube: slack * slack * slack }
    }

    #[inline(always)]
    pub(super) fn value(&self) -> L {
        self.cube * self.slack * self.distance.mul_add(L::splat(4.0), L::one())
    }
}

/// The plane of the solid that is nearest to each particle of a block, at the end of the step.
#[derive(Clone, Copy, Default)]
pub(super) struct Contact {
    is_near: bool,
    normal: [Row; 3],
    velocity: [Row; 3],
    /// The distance at the origin.
    offset: Row,
}

impl Contact {
    #[inline(always)]
    pub(super) fn new<L: Lanes>(solid: Option<Nearest<L>>, place: Vec3<L>) -> Self {
        let Some(Nearest { distance, normal, velocity }) = solid else { return Self::default() };
        Self {
            is_near: true,
            normal: normal.rows(),
            velocity: velocity.rows(),
            offset: (distance - normal.dot(place)).row(),
        }
    }

    /// `seconds` before the end of the step.
    #[inline(always)]
    pub(super) fn at<L: Lanes>(&self, place: Vec3<L>, seconds: f32) -> Option<Nearest<L>> {
        if !self.is_near {
            return None;
        }
        let (normal, velocity) = (Vec3::load(&self.normal), Vec3::load(&self.velocity));
        Some(Nearest {
            distance: normal.dot(velocity.mul_add(L::splat(seconds), place)) + L::load(&self.offset),
            normal,
            velocity,
        })
    }
}

/// What walls and solids add to a density, as the particle's mirror images would.
pub(super) struct Walls<L> {
    pub(super) density: L,
    /// Against the gradient of that.
    pub(super) away: Vec3<L>,
}

impl<L: Lanes> Walls<L> {
    #[inline(always)]
    pub(super) fn new(setting: &Setting, place: Vec3<L>, solid: Option<&Nearest<L>>) -> Self {
        let mut walls = Self { density: L::zero(), away: Vec3::zero() };
        let mut normals = [L::zero(); 3];
        if setting.record.has(FluidRecord::WALLS) {
            let (bounds, mut away) = (setting.cells.bounds(), [L::zero(); 3]);
            for (axis, along) in parts(place).into_iter().enumerate() {
                let (low, high) = (
                    Self::of_one(along - L::splat(bounds.low[axis])),
                    Self::of_one(L::splat(bounds.high[axis]) - along),
                );
                (walls.density, away[axis]) = (walls.density + (low[0] + high[0]), low[1] - high[1]);
                normals[axis] = (L::one() & L::zero().less(low[0])) - (L::one() & L::zero().less(high[0]));
            }
            walls.away = vector(away);
        }
        if let Some(solid) = solid {
            // A solid that lies flush with a wall is the same wall.
            let alike = solid.normal * vector(normals);
            let (share, [density, slope]) =
                (L::one() - alike.x.max(alike.y).max(alike.z).max(L::zero()), Self::of_one(solid.distance));
            walls = Self {
                density: density.mul_add(share, walls.density),
                away: solid.normal.mul_add(slope * share, walls.away),
            };
        }
        walls
    }

    #[inline(always)]
    fn of_one(distance: L) -> [L; 2] {
        let nearness = distance.neg_mul_add(L::splat(4.0), L::splat(2.0)).clamp(L::zero(), L::splat(1.4));
        let cube = nearness * nearness * nearness;
        [cube * nearness * L::splat(LAYER), cube * L::splat(16.0 * LAYER)]
    }
}

/// The density of particles at `place`, as a share of that at rest, and how hard each should push.
#[inline(always)]
pub(super) fn pressure<L: Lanes>(
    place: Vec3<L>,
    walls: &Walls<L>,
    neighbours: &Neighbours,
    places: &[Quad],
) -> Option<[L; 2]> {
    let (mut sum, mut squares, mut away) = (L::zero(), L::zero(), Vec3::zero());
    for rank in 0..neighbours.longest() {
        let apart = place - neighbours.gather::<L>(rank, places)?.0;
        let kernel = Kernel::new(apart);
        let slope = kernel.cube * kernel.distance;
        (sum, squares, away) =
            (sum + kernel.value(), slope.mul_add(slope, squares), apart.mul_add(kernel.cube, away));
    }
    let (density, factor) = (sum.mul_add(L::splat(1.0 / REST), walls.density), L::splat(20.0 / REST));
    let away = away.mul_add(factor, walls.away);
    let stiffness = (squares * factor).mul_add(factor, away.dot(away)).max(L::splat(LEAST_STIFFNESS));
    Some([
        density,
        (density - L::one()).clamp(L::zero(), L::splat(MOST_EXCESS)) * L::splat(RELAXATION) / stiffness,
    ])
}

/// How far particles move, by their own pressure and that of their neighbours. `pressed` has each one's place and pressure.
#[inline(always)]
pub(super) fn correction<L: Lanes>(
    (place, own): (Vec3<L>, L),
    walls: &Walls<L>,
    neighbours: &Neighbours,
    pressed: &[Quad],
) -> Option<Vec3<L>> {
    let mut sum = Vec3::zero();
    for rank in 0..neighbours.longest() {
        let (other, pressure) = neighbours.gather::<L>(rank, pressed)?;
        let apart = place - other;
        sum = apart.mul_add(Kernel::new(apart).cube * (own + pressure), sum);
    }
    Some(sum.mul_add(L::splat(20.0 / REST), walls.away.scaled(own)))
}
