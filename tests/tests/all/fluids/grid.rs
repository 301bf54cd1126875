//! The staggered grid: against the reference, Ghia's cavity and the Taylor-Green vortex.

use std::f32::consts::PI;

use proptest::prelude::*;
use sinew_effects::fluid::{Alone, Fluid, State, Surroundings, Work};
use sinew_jobs::{Arena, Memory};
use sinew_physics::rigid::{self, Node, Scenery};
use sinew_physics::soft::Placement;
use sinew_runtime::{Backend, Row};
use sinew_tests::reference::smoke::Air;

use super::*;

fn air(size: [f32; 3], keys: &str) -> String {
    format!("[fluids.it]\nmethod = 'smoke'\ntank = {{ min = [0, 0, 0], max = {size:?} }}\n{keys}\n")
}

/// Lends `test` smoke on the ground, whose fields it may set, and what takes it through some seconds.
fn with_smoke<R>(
    text: &str,
    backend: Backend,
    test: impl FnOnce(&mut State, &mut dyn FnMut(&mut State, f32)) -> R,
) -> R {
    let bytes: PackBuffer = baked(text);
    let pack = Pack::open(&bytes).unwrap();
    let fluid = Fluid::new(&pack.fluid_tables().fluids[0], pack.fluid_tables());
    let mut memory = Memory::new(Arena::measure(|arena| Work::carve(arena, &fluid))).unwrap();
    let (mut work, mut rows) = (
        Arena::build(&mut memory, |arena| Work::carve(arena, &fluid)).unwrap(),
        vec![Row::default(); fluid.rows()],
    );
    let mut state = State::of(fluid, &mut rows).unwrap();
    state
        .start(backend, &Placement { axes: glam::Mat3::IDENTITY, origin: Vec3::ZERO }, &|_, seed| seed)
        .unwrap();
    let scenery = Scenery { obstacles: &[rigid::Obstacle::GROUND], nodes: &[Node::GROUND], heights: &[] };
    let around = Surroundings { scenery, colliders: &[], spouts: &[], character: Vec3::ZERO };
    test(&mut state, &mut |state, seconds| {
        _ = work.advance((backend, &mut Alone), state, &around, seconds).unwrap()
    })
}

proptest! {
    #![proptest_config(sinew_tests::seeded(6))]

    /// At the higher speeds a step crosses several cells.
    #[test]
    fn steps_are_those_of_the_reference(waves in prop::array::uniform4(0.2_f32..0.9), speed in 5.0_f32..150.0) {
        for backend in Backend::available() {
            with_smoke(&air([16.0; 3], "cell_size = 1\nbuoyancy = 2\nlifetime = 2"), backend, |state, advance| {
                let (cells, mut reference) = (state.fluid.cells, Air::new(16));
                for cell in cells.inner().filter(|cell| cell.iter().all(|it| (4..14).contains(it))) {
                    let (place, air, at) = (Vec3::from(cell.map(|it| it as f32)), state.air().unwrap(), reference.index(cell));
                    let value = |part: usize| (place.dot(Vec3::new(waves[part], waves[(part + 1) % 4], 0.4))).sin();
                    for (axis, faces) in air.velocity.into_iter().enumerate() {
                        (faces[cells.index(cell)], reference.velocity[axis][at]) = (speed * value(axis), (speed * value(axis)).into());
                    }
                    (air.smoke[cells.index(cell)], reference.smoke[at]) = (value(3).abs(), value(3).abs().into());
                }
                for _ in 0..3 {
                    advance(state, FRAME as f32);
                    reference.step(FRAME, 2.0 * 9.81, 0.5, (-FRAME / 2.0).exp());
                }
                let air = state.air().unwrap();
                for (own, at) in cells.inner().map(|cell| (cells.index(cell), reference.index(cell))) {
                    assert_near(air.smoke[own].into(), reference.smoke[at], 1e-3);
                    (0..3).for_each(|axis| assert_near(air.velocity[axis][own].into(), reference.velocity[axis][at], 1e-3 * f64::from(speed)));
                }
            });
        }
    }
}

#[test]
fn a_taylor_green_vortex_decays_as_its_viscosity_has_it() {
    let size: f32 = PI / 32.0;
    let text: String = air(
        [PI, PI, size],
        &format!(
            "cell_size = {size}\nwalls = true\nfriction = 0\nvorticity = 0\nviscosity = 0.01\nrate = 240"
        ),
    );
    for backend in Backend::available() {
        with_smoke(&text, backend, |state, advance| {
            let cells = state.fluid.cells;
            for cell in cells.inner() {
                let ([x, y, _], air) = (cell.map(|it| (it as f32 - 0.5) * size), state.air().unwrap());
                air.velocity[0][cells.index(cell)] = (x - 0.5 * size).sin() * y.cos() / size;
                air.velocity[1][cells.index(cell)] = -x.cos() * (y - 0.5 * size).sin() / size;
            }
            let energy = |state: &mut State| {
                let air = state.air().unwrap();
                cells
                    .inner()
                    .flat_map(|cell| {
                        [0, 1].map(|axis| f64::from(air.velocity[axis][cells.index(cell)]).powi(2))
                    })
                    .sum::<f64>()
            };
            let first: f64 = energy(state);
            (0..100).for_each(|_| advance(state, 0.1));
            assert_near(energy(state) / first / (-0.4_f64).exp(), 1.0, 0.05);
        });
    }
}

/// Ghia, Ghia and Shin, 1982: the height, and the speed along the lid there, in the middle of the cavity.
#[rustfmt::skip]
const CAVITY: [[f32; 2]; 8] = [
    [0.1719, -0.1015], [0.2813, -0.15662], [0.4531, -0.2109], [0.5, -0.20581],
    [0.6172, -0.13641], [0.7344, 0.00332], [0.8516, 0.23151], [0.9531, 0.68717],
];

#[test]
fn a_lid_drives_a_cavity_as_ghia_has_it() {
    alone(
        &air([1.0, 1.0, 1.0 / 64.0], "cell_size = 0.015625\nwalls = true\nvorticity = 0\nviscosity = 0.01"),
        |it| {
            let mut lid = Obstacle::from(ObstacleShape::Box {
                centre: [0.5, 1.5, 0.0],
                rotation: [0.0, 0.0, 0.0, 1.0],
                half_size: [2.0, 0.5, 2.0],
            });
            lid.velocity = [1.0, 0.0, 0.0];
            it.world.set_obstacles(&[lid]).unwrap();
            it.run(15.0);
            for [height, expected] in CAVITY {
                let speed: f32 = it.world.sample_fluid(it.id, 0, [0.5, height, 0.008]).unwrap().velocity[0];
                assert_near(speed.into(), expected.into(), 0.02);
            }
        },
    );
}

#[test]
fn a_wind_carries_a_puff_and_hardly_blurs_it() {
    let keys = "cell_size = 0.1\nwind = [1.7, 0, 0]\nbuoyancy = 0\nfill = { min = [0.4, 0.4, 0.4], max = [1.2, 1.2, 1.2] }";
    on_every_back_end(&air([4.0, 1.6, 1.6], keys), |it| {
        it.run(1.0);
        // The limiter holds a sharp edge back a little, so it is within a cell after 17.
        assert_near(it.fluid().centre[0].into(), 2.5, 0.1);
        assert_near(it.fluid().volume.into(), 0.512, 0.025);
        // Advection of the first order would leave 0.74.
        assert!(most(it.amounts(0).into_iter().map(f64::from)) > 0.95);
    });
}

#[test]
fn closed_air_calms_down_and_keeps_its_smoke_within_a_quarter() {
    alone(&tank("smoke", [0.8; 3], [0.4; 3], "cell_size = 0.05\nwalls = true"), |it| {
        it.run(40.0);
        let speeds = (0..64_u8).map(|number| {
            let place = [number % 4, number / 4 % 4, number / 16].map(|step| 0.1 + 0.2 * f32::from(step));
            f64::from(Vec3::from(it.world.sample_fluid(it.id, 0, place).unwrap().velocity).length())
        });
        let (speed, status) = (speeds.sum::<f64>() / 64.0, it.fluid());
        assert!(speed < 0.1, "{speed}");
        assert!((0.05..0.08).contains(&status.volume) && status.centre[1] > 0.45, "{status:?}");
    });
}
