//! The forces in cells, against the reference's energy.

use glam::{DMat3, Vec4};
use proptest::prelude::*;
use sinew_formats::records::lattice::Lattice;
use sinew_lanes::dispatch;
use sinew_physics::soft::forces;
use sinew_tests::fixture::{random_rotation, random_vector};
use sinew_tests::seeded;
use sinew_tools::source::random::Random;

use super::*;

/// Twelve cells that aren't cubes.
fn brick(ratio: f64) -> PackBuffer {
    baked(&format!(
        "[soft_bodies.it]\nshape = 'box'\nsize = [0.33, 0.2, 0.18]\ntetrahedra = 60\npoissons_ratio = {ratio}"
    ))
}

fn forces_on(backend: Backend, lattice: &Lattice, places: &[DVec3]) -> Vec<DVec3> {
    let (places, mut found) =
        (Vec::from_iter(places.iter().map(|it| it.as_vec3().extend(0.0))), vec![Vec4::ZERO; places.len()]);
    dispatch!(backend, L => forces::add::<L>(lattice, 1.0, &places, &mut [], &mut found)).unwrap();
    found.iter().map(|force| force.truncate().as_dvec3()).collect()
}

/// Turned any way, and with each strain up to about `strain`.
fn deformed(rest: &[DVec3], random: &mut Random, strain: f64) -> Vec<DVec3> {
    let [x, y, z] = DVec3::AXES.map(|axis| axis + random_vector(random, strain));
    let matrix: DMat3 = DMat3::from_quat(random_rotation(random, 3.2)) * DMat3::from_cols(x, y, z);
    rest.iter().map(|&place| matrix * place + random_vector(random, 0.05 * strain)).collect()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn forces_are_the_slopes_of_the_references_energy(seed: u64, ratio in 0.0..=0.3, strain in 0.002..0.1) {
        let bytes: PackBuffer = brick(ratio);
        let pack = Pack::open(&bytes).unwrap();
        let (solid, lattice) = (solid_of(&pack, ratio), pack.simulation(0).unwrap().lattice().unwrap());
        let places: Vec<DVec3> = deformed(&solid.rest, &mut Random(seed), strain);
        let expected: Vec<DVec3> = solid.forces(&places);
        for backend in Backend::available() {
            let error: f64 = most(forces_on(backend, &lattice, &places).iter().zip(&expected).map(|(a, b)| a.distance(*b)));
            // Sinew's rotation is off by the square of the strain.
            assert_near(error / most(expected.iter().map(|it| it.length())), 0.0, 1e-3 + 2.0 * strain * strain);
        }
    }

    #[test]
    fn forces_neither_move_nor_turn_the_whole(seed: u64, ratio in 0.0..=0.49) {
        let bytes: PackBuffer = brick(ratio);
        let pack = Pack::open(&bytes).unwrap();
        let places: Vec<DVec3> = deformed(&solid_of(&pack, ratio).rest, &mut Random(seed), 0.3);
        for backend in Backend::available() {
            let forces: Vec<DVec3> = forces_on(backend, &pack.simulation(0).unwrap().lattice().unwrap(), &places);
            let torque: DVec3 = places.iter().zip(&forces).map(|(place, force)| place.cross(*force)).sum();
            let size: f64 = most(forces.iter().map(|it| it.length()));
            assert_near(forces.iter().sum::<DVec3>().length() + torque.length() / 0.1, 0.0, 1e-4 * size);
        }
    }
}

#[test]
fn a_body_recovers_from_being_flat_a_line_a_point_inside_out_or_scrambled() {
    let squashes = [
        [1.0, 0.0, 1.0],
        [1.0, 0.0, 0.0],
        [0.0; 3],
        [1.0, -1.0, 1.0],
        [-0.5, 2.0, 1.0],
        [-1.0; 3],
        [1.0, 1.0, -4.0],
    ];
    for (ratio, backend) in
        [0.0, 0.3, 0.49].into_iter().flat_map(|it| Backend::available().map(move |on| (it, on)))
    {
        let (bytes, mut random) = (brick(ratio), Random(3));
        let pack = Pack::open(&bytes).unwrap();
        let (solid, lattice) = (solid_of(&pack, ratio), pack.simulation(0).unwrap().lattice().unwrap());
        let starts =
            squashes.map(|it| Vec::from_iter(solid.rest.iter().map(|place| place * DVec3::from(it))));
        let scrambled = Vec::from_iter(solid.rest.iter().map(|_| random_vector(&mut random, 0.15)));
        for (case, mut places) in starts.into_iter().chain([scrambled]).enumerate() {
            let (mut velocities, step) =
                (vec![DVec3::ZERO; places.len()], 1.0 / f64::from(lattice.simulation.rate));
            for _ in 0..(0.5 / step) as usize {
                for (point, force) in forces_on(backend, &lattice, &places).into_iter().enumerate() {
                    velocities[point] = velocities[point] * (1.0 - 100.0 * step) + force * f64::from(lattice.points[point].lightness) * step;
                    places[point] += velocities[point] * step;
                }
            }
            let volume = |points: &[DVec3], [a, b, c, d]: [usize; 4]| {
                (points[b] - points[a]).dot((points[c] - points[a]).cross(points[d] - points[a]))
            };
            let error: f64 = most(
                solid
                    .tetrahedra
                    .iter()
                    .map(|&it| (volume(&places, it) / volume(&solid.rest, it) - 1.0).abs()),
            );
            assert!(error < 0.01, "case {case} at a ratio of {ratio}: a volume is off by {error}");
        }
    }
}
