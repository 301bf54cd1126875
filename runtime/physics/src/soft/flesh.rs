//! Flesh: a lattice that the skin carries, with characters in the lanes.
//!
//! The forces that the skin's own shape would cause are taken off. So flesh at rest is just where the skin has it, in any pose.

use glam::Vec4;
use sinew_formats::records::LANES;
use sinew_formats::records::lattice::{LOOK_AHEAD, Lattice};
use sinew_lanes::{Lanes, Vec3, outlined};

use super::cell::Cells;
use super::forces;
use crate::springs::Scene;
use crate::{Bodies, arrays};

/// Up to this many characters are quicker one by one, with their cells in the lanes. The bits are the same.
const FEW: u32 = 4;

/// The scratch that [`Flesh::new`] needs.
pub fn vectors_needed(points: usize) -> usize {
    3 * points + points.div_ceil(3)
}

/// One frame of one flesh.
pub struct Flesh<'f, L> {
    lattice: Lattice<'f>,
    /// 1, or -1 for a mirrored character.
    handedness: L,
    /// A bit for each lane that is simulated.
    lanes: u8,
    /// Where the forces are worked out.
    ahead: &'f mut [Vec3<L>],
    forces: &'f mut [Vec3<L>],
    /// On the points as the skin has them, halfway through the frame.
    of_skin: &'f mut [Vec3<L>],
    /// One character's places and forces.
    single: &'f mut [Vec4],
}

impl<'f, L: Lanes> Flesh<'f, L> {
    #[inline(always)]
    pub fn new(
        lattice: Lattice<'f>,
        scene: &Scene<L>,
        handedness: L,
        lanes: L,
        room: &'f mut [Vec3<L>],
    ) -> Option<Self> {
        let count = lattice.points.len();
        let (room, single) = room.split_at_mut_checked(3 * count)?;
        let [ahead, forces, of_skin] = arrays(room, count)?;
        let single = bytemuck::cast_slice_mut(single).get_mut(..2 * count)?;
        let mut flesh = Self { lattice, handedness, lanes: lanes.bits(), ahead, forces, of_skin, single };
        for ((ahead, place), way) in flesh.ahead.iter_mut().zip(scene.guides.places).zip(scene.guides.moves) {
            *ahead = way.mul_add(L::splat(-0.5), *place);
        }
        flesh.find_forces()?;
        core::mem::swap(&mut flesh.forces, &mut flesh.of_skin);
        Some(flesh)
    }

    /// The pins of `bodies` have the velocities that take them to their guides.
    #[inline(always)]
    pub fn step(&mut self, scene: &Scene<L>, bodies: &mut Bodies<L>) -> Option<()> {
        let seconds = 1.0 / scene.record.rate;
        for (ahead, (position, velocity)) in
            self.ahead.iter_mut().zip(bodies.positions.iter().zip(&*bodies.velocities))
        {
            *ahead = velocity.mul_add(L::splat(LOOK_AHEAD * seconds), *position);
        }
        self.find_forces()?;
        let (drag, damping) =
            (scene.record.drag * seconds, self.lattice.record.material.damping_rate * seconds);
        let (kept, toward_skin) =
            (L::splat(1.0 / (1.0 + drag + damping)), scene.guides.pace * L::splat(damping));
        let push = scene.push.scaled(L::splat(seconds));
        let states = bodies.positions.iter_mut().zip(&mut *bodies.velocities);
        let forces = self.forces.iter().zip(&*self.of_skin).zip(scene.guides.moves);
        for ((point, (position, velocity)), ((force, of_skin), way)) in
            self.lattice.points.iter().zip(states).zip(forces)
        {
            if point.lightness != 0.0 {
                let kicked =
                    (*force - *of_skin).mul_add(L::splat(point.lightness * seconds), *velocity + push);
                *velocity = way.mul_add(toward_skin, kicked).scaled(kept);
            }
            *position = velocity.mul_add(L::splat(seconds), *position);
        }
        Some(())
    }

    #[inline(always)]
    fn find_forces(&mut self) -> Option<()> {
        bytemuck::fill_zeroes(self.forces);
        if self.lanes.count_ones() <= FEW { self.one_by_one() } else { self.together() }
    }

    #[inline(always)]
    fn together(&mut self) -> Option<()> {
        outlined!({
            let (inverse_size, material) =
                (forces::inverse_size(&self.lattice, self.handedness), &self.lattice.record.material);
            for block in self.lattice.tables.cells {
                for (corners, &volume) in block.corners.iter().zip(&block.volumes.0).filter(|it| *it.1 != 0.0)
                {
                    let mut places = [Vec3::zero(); 8];
                    for (place, &point) in places.iter_mut().zip(corners) {
                        *place = *self.ahead.get(usize::from(point))?;
                    }
                    let found = Cells::new(inverse_size, L::splat(volume)).forces(material, &places, None);
                    for (found, &point) in found.into_iter().zip(corners) {
                        let force = self.forces.get_mut(usize::from(point))?;
                        *force = *force + found;
                    }
                }
            }
            Some(())
        })
    }

    #[inline(always)]
    fn one_by_one(&mut self) -> Option<()> {
        outlined!({
            let (places, found) = self.single.split_at_mut_checked(self.ahead.len())?;
            let ahead: &[[[f32; LANES]; 3]] = bytemuck::cast_slice(self.ahead);
            let forces: &mut [[[f32; LANES]; 3]] = bytemuck::cast_slice_mut(self.forces);
            for lane in (0..LANES).filter(|lane| self.lanes >> lane & 1 == 1) {
                for ((place, found), [x, y, z]) in places.iter_mut().zip(&mut *found).zip(ahead) {
                    (*place, *found) = (Vec4::new(x[lane], y[lane], z[lane], 0.0), Vec4::ZERO);
                }
                forces::add::<L>(&self.lattice, self.handedness.row().0[lane], places, &mut [], found)?;
                for ([x, y, z], found) in forces.iter_mut().zip(&*found) {
                    (x[lane], y[lane], z[lane]) = (found.x, found.y, found.z);
                }
            }
            Some(())
        })
    }
}
