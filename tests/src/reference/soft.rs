//! Linear tetrahedra, from their energy alone. Forces are its differences, and equations are solved by conjugate gradients.

use glam::{DMat3, DVec3};

/// Tetrahedra of one material, five to a cell.
pub struct Solid {
    /// The points at rest.
    pub rest: Vec<DVec3>,
    /// Each one's points.
    pub tetrahedra: Vec<[usize; 4]>,
    /// In pascals.
    pub youngs_modulus: f64,
    /// Up to 0.3, above which Sinew's tetrahedra share their volume.
    pub poissons_ratio: f64,
    /// In kilograms a cubic metre.
    pub density: f64,
}

fn edges(points: &[DVec3], corners: [usize; 4]) -> DMat3 {
    let [a, b, c, d] = corners.map(|corner| points[corner]);
    DMat3::from_cols(b - a, c - a, d - a)
}

fn inner(a: DMat3, b: DMat3) -> f64 {
    a.to_cols_array().iter().zip(b.to_cols_array()).map(|(a, b)| a * b).sum()
}

fn dot(a: &[DVec3], b: &[DVec3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum()
}

impl Solid {
    fn volume(&self, corners: [usize; 4]) -> f64 {
        edges(&self.rest, corners).determinant() / 6.0
    }

    fn gradient(&self, field: &[DVec3], corners: [usize; 4]) -> DMat3 {
        edges(field, corners) * edges(&self.rest, corners).inverse()
    }

    /// Hooke's law, for the gradient of a small displacement.
    fn stress(&self, gradient: DMat3) -> DMat3 {
        let (modulus, ratio) = (self.youngs_modulus, self.poissons_ratio);
        let (shear, lame) =
            (modulus / (2.0 + 2.0 * ratio), modulus * ratio / ((1.0 + ratio) * (1.0 - 2.0 * ratio)));
        (gradient + gradient.transpose()) * shear
            + DMat3::IDENTITY * (lame * inner(gradient, DMat3::IDENTITY))
    }

    /// With the points at `places`. Each cell's strains are measured after taking off the rotation of its mean deformation.
    pub fn energy(&self, places: &[DVec3]) -> f64 {
        let of_cell = |cell: &[[usize; 4]]| {
            let parts = || cell.iter().map(|&it| (self.gradient(places, it), self.volume(it)));
            let mean: DMat3 =
                parts().map(|(it, volume)| it * volume).sum::<DMat3>() / parts().map(|it| it.1).sum::<f64>();
            let rotation: DMat3 = (0..30).fold(mean, |it, _| (it + it.inverse().transpose()) / 2.0);
            let strains = parts().map(|(it, volume)| (rotation.transpose() * it - DMat3::IDENTITY, volume));
            strains.map(|(strain, volume)| inner(self.stress(strain), strain) * volume / 2.0).sum::<f64>()
        };
        self.tetrahedra.chunks(5).map(of_cell).sum()
    }

    /// On each point.
    pub fn forces(&self, places: &[DVec3]) -> Vec<DVec3> {
        let slope = |point: usize, way: DVec3| {
            let moved = |by: f64| {
                Vec::from_iter(
                    places
                        .iter()
                        .enumerate()
                        .map(|(it, place)| place + way * if it == point { by } else { 0.0 }),
                )
            };
            (self.energy(&moved(1e-7)) - self.energy(&moved(-1e-7))) / 2e-7
        };
        (0..places.len()).map(|point| -DVec3::from(DVec3::AXES.map(|way| slope(point, way)))).collect()
    }

    /// A quarter of each tetrahedron's is at each of its corners.
    pub fn masses(&self) -> Vec<f64> {
        let mut masses: Vec<f64> = vec![0.0; self.rest.len()];
        self.tetrahedra.iter().for_each(|&it| {
            it.iter().for_each(|&point| masses[point] += self.density * self.volume(it) / 4.0)
        });
        masses
    }

    /// The loads that hold a small `displacement`.
    fn resistance(&self, displacement: &[DVec3], pins: &[usize]) -> Vec<DVec3> {
        let mut loads: Vec<DVec3> = vec![DVec3::ZERO; self.rest.len()];
        for &corners in &self.tetrahedra {
            let each = self.stress(self.gradient(displacement, corners))
                * edges(&self.rest, corners).inverse().transpose()
                * self.volume(corners);
            for axis in 0..3 {
                loads[corners[axis + 1]] += each.col(axis);
                loads[corners[0]] -= each.col(axis);
            }
        }
        pins.iter().for_each(|&pin| loads[pin] = DVec3::ZERO);
        loads
    }

    /// The small displacement that balances these `accelerations` of the points' masses.
    pub fn balance(&self, accelerations: &[DVec3], pins: &[usize]) -> Vec<DVec3> {
        let mut left = Vec::from_iter(accelerations.iter().zip(self.masses()).map(|(it, mass)| it * mass));
        pins.iter().for_each(|&pin| left[pin] = DVec3::ZERO);
        let (mut found, mut way, first) = (vec![DVec3::ZERO; left.len()], left.clone(), dot(&left, &left));
        while dot(&left, &left) > 1e-12 * first {
            let (before, loads) = (dot(&left, &left), self.resistance(&way, pins));
            let step: f64 = before / dot(&way, &loads);
            for point in 0..left.len() {
                found[point] += way[point] * step;
                left[point] -= loads[point] * step;
            }
            let kept: f64 = dot(&left, &left) / before;
            way.iter_mut().zip(&left).for_each(|(way, left)| *way = left + *way * kept);
        }
        found
    }

    /// In hertz, of the slowest swing along `way`.
    pub fn frequency(&self, way: DVec3, pins: &[usize]) -> f64 {
        let shape: Vec<DVec3> =
            (0..3).fold(vec![way; self.rest.len()], |shape, _| self.balance(&shape, pins));
        let inertia: f64 = shape.iter().zip(self.masses()).map(|(it, mass)| it.length_squared() * mass).sum();
        (dot(&shape, &self.resistance(&shape, pins)) / inertia).sqrt() / std::f64::consts::TAU
    }
}
