//! Flesh as a plain `glam` loop, one character and one cell at a time. It takes the same steps as Sinew, and is spared the
//! joints' matrices, which it is given.

use glam::{Affine3A, Mat3A, Vec3A, vec3a};
use sinew_formats::records::lattice::{LOOK_AHEAD, Lattice, MaterialRecord};

const EVEN: [usize; 4] = [0, 3, 5, 6];
const ODD: [usize; 4] = [1, 2, 4, 7];

/// In the world.
#[derive(Clone, Default)]
pub struct State {
    pub positions: Vec<Vec3A>,
    velocities: Vec<Vec3A>,
    guides: Vec<Vec3A>,
}

pub struct PlainFlesh<'a> {
    lattice: Lattice<'a>,
    /// For each cell, its points, one over its signed size, and its volume.
    cells: Vec<([usize; 8], Vec3A, f32)>,
    guides: Vec<Vec3A>,
    ahead: Vec<Vec3A>,
    forces: Vec<Vec3A>,
    of_skin: Vec<Vec3A>,
}

/// 1 for a corner on the far side along `axis`, and -1 for one on the near side.
fn side(corner: usize, axis: usize) -> f32 {
    if corner >> axis & 1 == 1 { 1.0 } else { -1.0 }
}

fn across(corners: &[Vec3A; 8], among: [usize; 4]) -> Mat3A {
    let column = |axis: usize| among.iter().map(|&it| corners[it] * side(it, axis)).sum();
    Mat3A::from_cols(column(0), column(1), column(2))
}

fn pull(forces: &mut [Vec3A; 8], among: [usize; 4], tensions: Mat3A) {
    for corner in among {
        forces[corner] -= tensions * vec3a(side(corner, 0), side(corner, 1), side(corner, 2));
    }
}

fn scaled(matrix: Mat3A, factors: Vec3A) -> Mat3A {
    Mat3A::from_cols(matrix.x_axis * factors.x, matrix.y_axis * factors.y, matrix.z_axis * factors.z)
}

fn cofactors(Mat3A { x_axis, y_axis, z_axis }: Mat3A) -> Mat3A {
    Mat3A::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis))
}

fn trace(matrix: Mat3A) -> f32 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

fn stress(material: &MaterialRecord, deformation: Mat3A) -> Mat3A {
    let all_round: f32 = material.own_lame * (trace(deformation) - 3.0) - 2.0 * material.shear_modulus;
    (deformation + deformation.transpose()) * material.shear_modulus + Mat3A::IDENTITY * all_round
}

/// It leaves out what Sinew does for cells that are far out of shape.
fn cell_forces(
    material: &MaterialRecord,
    places: [Vec3A; 8],
    inverse_size: Vec3A,
    volume: f32,
) -> [Vec3A; 8] {
    let corners: [Vec3A; 8] = places.map(|place| place - places[0]);
    let mean: Mat3A = scaled(across(&corners, EVEN) * 2.0 + across(&corners, ODD), inverse_size / 6.0);
    let even: Mat3A = mean + cofactors(mean);
    let (first, third) = (even.x_axis.normalize(), even.x_axis.cross(even.y_axis).normalize());
    let rotation = Mat3A::from_cols(first, third.cross(first), third);
    let (back, weights) = (rotation.transpose(), inverse_size * (volume / 6.0));
    let (corners, stretch, mut forces) = (corners.map(|it| back * it), back * mean, [Vec3A::ZERO; 8]);
    pull(
        &mut forces,
        EVEN,
        scaled(stress(material, scaled(across(&corners, EVEN), inverse_size * 0.5)), weights),
    );
    for corner in ODD {
        let edge = |axis: usize| corners[corner | 1 << axis] - corners[corner & !(1 << axis)];
        let tensions = scaled(
            stress(material, scaled(Mat3A::from_cols(edge(0), edge(1), edge(2)), inverse_size)),
            weights,
        );
        for axis in 0..3 {
            forces[corner & !(1 << axis)] += tensions.col(axis);
            forces[corner | 1 << axis] -= tensions.col(axis);
        }
    }
    let torque: Vec3A = corners.iter().zip(forces).map(|(corner, force)| corner.cross(force)).sum();
    let turn: Vec3A = (Mat3A::IDENTITY * trace(stretch) - stretch.transpose()).inverse() * torque;
    let skew = Mat3A::from_cols(turn.cross(Vec3A::X), turn.cross(Vec3A::Y), turn.cross(Vec3A::Z));
    let pressure: f32 = (mean.determinant() - 1.0) * material.cell_lame * volume;
    let shared: Mat3A = scaled(skew + cofactors(stretch) * pressure, inverse_size / 6.0);
    pull(&mut forces, EVEN, shared * 2.0);
    pull(&mut forces, ODD, shared);
    forces.map(|force| rotation * force)
}

impl<'a> PlainFlesh<'a> {
    pub fn new(lattice: Lattice<'a>) -> Self {
        let cells =
            lattice.tables.cells.iter().flat_map(|block| block.corners.into_iter().zip(block.volumes.0));
        let cell = |(corners, volume): ([u16; 8], f32)| {
            let size: Vec3A = Vec3A::from(lattice.record.cell_size) * vec3a(volume.signum(), 1.0, 1.0);
            (corners.map(usize::from), size.recip(), volume.abs())
        };
        let [guides, ahead, forces, of_skin] = [(); 4].map(|()| vec![Vec3A::ZERO; lattice.points.len()]);
        Self {
            lattice,
            cells: cells.filter(|it| it.1 != 0.0).map(cell).collect(),
            guides,
            ahead,
            forces,
            of_skin,
        }
    }

    fn find_forces(&mut self) {
        self.forces.fill(Vec3A::ZERO);
        for &(points, inverse_size, volume) in &self.cells {
            let found = cell_forces(
                &self.lattice.record.material,
                points.map(|it| self.ahead[it]),
                inverse_size,
                volume,
            );
            points.into_iter().zip(found).for_each(|(point, force)| self.forces[point] += force);
        }
    }

    /// `seconds` are a whole number of steps.
    pub fn frame(&mut self, state: &mut State, model: &[Affine3A], transform: Affine3A, seconds: f32) {
        self.guides.fill(transform.translation);
        for anchor in self.lattice.anchors {
            let place: Vec3A = model[anchor.joint as usize].transform_point3a(anchor.offset.into());
            self.guides[anchor.point as usize] += transform.matrix3 * place * anchor.weight;
        }
        if state.positions.is_empty() {
            *state = State {
                positions: self.guides.clone(),
                velocities: vec![Vec3A::ZERO; self.guides.len()],
                guides: self.guides.clone(),
            };
            return;
        }
        self.ahead
            .iter_mut()
            .zip(self.guides.iter().zip(&state.guides))
            .for_each(|(it, (now, then))| *it = now.midpoint(*then));
        self.find_forces();
        std::mem::swap(&mut self.forces, &mut self.of_skin);
        let (rate, steps) = (self.lattice.simulation.rate, (seconds * self.lattice.simulation.rate).round());
        let damping: f32 = self.lattice.record.material.damping_rate / rate;
        for step in 1..=steps as u32 {
            let guide = |point: usize| state.guides[point].lerp(self.guides[point], step as f32 / steps);
            for (index, point) in self.lattice.points.iter().enumerate() {
                if point.lightness == 0.0 {
                    state.velocities[index] = (guide(index) - state.positions[index]) * rate;
                }
                self.ahead[index] = state.positions[index] + state.velocities[index] * (LOOK_AHEAD / rate);
            }
            self.find_forces();
            for (index, point) in self.lattice.points.iter().enumerate() {
                let (position, velocity, way) = (
                    &mut state.positions[index],
                    &mut state.velocities[index],
                    self.guides[index] - state.guides[index],
                );
                if point.lightness != 0.0 {
                    let kick: Vec3A = (self.forces[index] - self.of_skin[index]) * (point.lightness / rate);
                    *velocity = (*velocity + kick + way * (damping / seconds)) / (1.0 + damping);
                }
                *position += *velocity / rate;
                let away: Vec3A = *position - (state.guides[index] + way * (step as f32 / steps));
                if away.length_squared() > point.max_distance * point.max_distance {
                    let back: Vec3A = away * (point.max_distance / away.length() - 1.0);
                    (*position, *velocity) = (*position + back, *velocity + back * rate);
                }
            }
        }
        state.guides.copy_from_slice(&self.guides);
    }
}
