//! The forces in cells, against the reference's energy.

use glam::{DMat3, Mat3, Vec4};
use proptest::prelude::*;
use sinew_formats::Row;
use sinew_formats::records::lattice::Lattice;
use sinew_jobs::{Arena, Memory, Partition};
use sinew_lanes::dispatch;
use sinew_physics::rigid::Scenery;
use sinew_physics::soft::{Island, Member, Placement, State, forces, work_rows};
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

/// Lets a weightless body go from `start`. Gives the most that a tetrahedron's volume is off by after `seconds`, and how
/// often it had to be mended.
fn released(bytes: &[u8], backend: Backend, seconds: u32, mut start: impl FnMut(Vec3) -> Vec3) -> (f64, u32) {
    let pack = Pack::open(bytes).unwrap();
    let (lattice, solid) = (pack.simulation(0).unwrap().lattice().unwrap(), solid_of(&pack, 0.0));
    let [mut rows, mut work] =
        [State::rows_needed(&lattice), work_rows(Some(&lattice), 0)].map(|it| vec![Row::default(); it]);
    let (target, mut state) =
        (Placement { axes: Mat3::IDENTITY, origin: Vec3::ZERO }, State::of(&lattice, &mut rows).unwrap());
    state.start(&lattice, target).unwrap();
    state.positions.iter_mut().for_each(|it| *it = start(it.truncate()).extend(0.0));
    let mut memory = Memory::new(1024).unwrap();
    let (mut partition, all) =
        (Arena::build(&mut memory, |arena| Partition::carve(arena, 1)).unwrap(), 0..rows.len());
    let members = [Some(Member { lattice, state: 0, scale: 1.0, is_frozen: false, target })];
    let scenery = Scenery { obstacles: &[], nodes: &[], heights: &[] };
    let island = Island {
        members: &members,
        states: &partition.lend(&mut rows, [all]).unwrap(),
        scenery,
        seconds: FRAME as f32,
    };
    let mended: u32 = (0..60 * seconds)
        .map(|_| dispatch!(backend, L => island.step::<L>(&mut [], &mut work)).unwrap())
        .sum();
    let places = Vec::from_iter(
        State::of(&lattice, &mut rows).unwrap().positions.iter().map(|it| it.truncate().as_dvec3()),
    );
    let volume = |points: &[DVec3], [a, b, c, d]: [usize; 4]| {
        (points[b] - points[a]).dot((points[c] - points[a]).cross(points[d] - points[a]))
    };
    (
        most(solid.tetrahedra.iter().map(|&it| (volume(&places, it) / volume(&solid.rest, it) - 1.0).abs())),
        mended,
    )
}

#[test]
fn a_cell_and_a_body_recover_from_being_flat_a_line_a_point_inside_out_or_scrambled() {
    let squashes = [
        [1.0, 0.0, 1.0],
        [1.0, -0.5, 1.0],
        [1.0, -1.0, 1.0],
        [1.0, 0.0, 0.0],
        [0.0; 3],
        [-0.5, 2.0, 1.0],
        [-1.0; 3],
        [1.0, 1.0, -4.0],
    ];
    let mut knots: u32 = 0;
    for (ratio, backend) in
        [0.0, 0.3, 0.49].into_iter().flat_map(|it| Backend::available().map(move |on| (it, on)))
    {
        let keys = format!("poissons_ratio = {ratio}\ngravity = [0, 0, 0]\ndamping = 0.5");
        for count in ["5", "135"] {
            let (bytes, mut random) = (baked(&cube("it", [0.0; 3], &keys).replace("320", count)), Random(3));
            for (squash, noise) in
                squashes.map(|it| (Vec3::from(it), 1e-4)).into_iter().chain([(Vec3::ONE, 0.2)])
            {
                let start = |place: Vec3| place * squash + random_vector(&mut random, noise).as_vec3();
                let (error, mended) = released(&bytes, backend, 2, start);
                assert!(
                    error < 0.02,
                    "{count} at a ratio of {ratio}, from {squash}: a volume is off by {error}"
                );
                // Only a knot of several cells needs mending, and pressing a body through itself ties none.
                let may_knot: bool = count != "5" && !squashes[..2].contains(&squash.into()) || noise > 0.1;
                assert!(mended <= u32::from(may_knot), "{count} at a ratio of {ratio}, from {squash}");
                knots += mended;
            }
        }
    }
    assert!(knots > 0);
}
