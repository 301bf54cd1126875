//! The grid's part of a substep: from momentum to velocity, with gravity, walls and solids.

use sinew_formats::records::LANES;
use sinew_formats::records::fluids::FluidRecord;
use sinew_lanes::{Lanes, Vec3};
use sinew_physics::rigid::Bounds;

use crate::fluid::cells::{Chunk, LANE_NUMBERS, Slab, clamped, parts, read, vector};
use crate::fluid::sample::{of_quads, to_quads};
use crate::fluid::solids::Solids;
use crate::fluid::step::Setting;

/// Nodes that are nearer to a solid, in cells, don't move into it. Those of the first layer are, so nothing passes them.
const REACH: f32 = 0.6;
/// No particle moves further in a substep, in cells.
pub(super) const STRIDE: f32 = 0.45;

pub(super) struct Nodes<'n, 's> {
    pub(super) setting: &'n Setting<'n>,
    pub(super) solids: &'n Solids<'s>,
    /// Above 0 where a node holds its place.
    pub(super) held: &'n [f32],
    /// The nodes that particles may reach.
    pub(super) busy: Bounds,
    pub(super) seconds: f32,
}

impl Nodes<'_, '_> {
    /// Writes a slab's `velocities`, each with its mass, and clears its `momenta` for the next substep.
    #[inline(always)]
    pub(super) fn update<L: Lanes>(
        &self,
        slab: Slab,
        [momenta, velocities]: [&mut [Chunk]; 2],
    ) -> Option<()> {
        let [momenta, velocities] =
            [momenta, velocities].map(bytemuck::cast_slice_mut::<Chunk, [[f32; 4]; LANES]>);
        let [low, high] = [self.busy.low, self.busy.high.min(slab.cells.last() + 1.0)]
            .map(|it| it.to_array().map(|it| it as usize));
        for z in low[2].max(slab.z)..(high[2] + 1).min(slab.z + slab.planes) {
            for y in low[1]..high[1] + 1 {
                for chunk in low[0] / LANES..high[0] / LANES + 1 {
                    let at = ((z - slab.z) * slab.cells.plane + y * slab.cells.row) / LANES + chunk;
                    let quads = momenta.get_mut(at)?;
                    let [a, b, c, mass] = of_quads::<L>(quads);
                    let is_there = L::splat(1e-20).less(mass);
                    *quads = [[0.0; 4]; LANES];
                    // No particle gives a node without mass any weight, so its velocity may be any finite one.
                    if L::zero().less(mass).any() {
                        let mut place = Vec3::<L>::splat([(chunk * LANES) as f32, y as f32, z as f32]);
                        place.x = place.x + L::load(&LANE_NUMBERS);
                        let free = vector([a, b, c]).mul_add(
                            (L::one() / mass) & is_there,
                            Vec3::splat((self.setting.gravity * self.seconds).into()),
                        );
                        let Vec3 { x, y, z } = self.constrain(slab.start() + at * LANES, place, free)?;
                        *velocities.get_mut(at)? = to_quads([x, y, z, mass]);
                    }
                }
            }
        }
        Some(())
    }

    #[inline(always)]
    fn constrain<L: Lanes>(&self, index: usize, place: Vec3<L>, mut velocity: Vec3<L>) -> Option<Vec3<L>> {
        let (Setting { record, cells, .. }, zero) = (self.setting, L::zero());
        // The first layer is half a cell from the solid.
        let grip = L::splat((2.0 * self.setting.viscosity() * record.friction * self.seconds).min(1.0));
        let distance = chunk_at::<L>(self.solids.distance, index)?;
        let is_near = distance.less(L::splat(REACH));
        if is_near.any() {
            let (mut rise, mut moving) = ([zero; 3], [zero; 3]);
            for (axis, stride) in cells.strides().into_iter().enumerate() {
                let [before, after] = [index - stride as usize, index + stride as usize];
                // The border has no neighbours outward.
                let along = parts(place)[axis];
                let before =
                    along.less(L::splat(0.5)).select(distance, chunk_at(self.solids.distance, before)?);
                let after = L::splat(cells.last()[axis] + 0.5)
                    .less(along)
                    .select(distance, chunk_at(self.solids.distance, after)?);
                (rise[axis], moving[axis]) = (after - before, chunk_at(self.solids.velocity[axis], index)?);
            }
            let (normal, relative) = (vector(rise).unit(), velocity - vector(moving));
            let (away, sliding) = (relative.dot(normal), relative.across(normal));
            // Coulomb's, which holds what is solid.
            let braked = (away.min(zero) * L::splat(record.friction) / sliding.length().max(L::splat(1e-9))
                + L::one()
                - grip)
                .max(zero);
            velocity = Vec3::select(
                is_near,
                normal.mul_add(away.max(zero), sliding.mul_add(braked, vector(moving))),
                velocity,
            );
        }
        let fastest = Vec3::<L>::splat([STRIDE / self.seconds; 3]);
        let (mut low, mut high) = (parts(-fastest), parts(fastest));
        if record.has(FluidRecord::WALLS) {
            for (axis, along) in parts(place).into_iter().enumerate() {
                (low[axis], high[axis]) = (
                    low[axis] & L::splat(1.5).less(along),
                    high[axis] & along.less(L::splat(cells.last()[axis] - 0.5)),
                );
            }
        }
        let is_held = zero.less(chunk_at(self.held, index)?);
        Some(Vec3::select(is_held, Vec3::zero(), clamped(velocity, vector(low), vector(high))))
    }
}

#[inline(always)]
fn chunk_at<L: Lanes>(field: &[f32], index: usize) -> Option<L> {
    Some(read(field.get(index..)?.first_chunk()?))
}
