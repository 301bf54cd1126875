//! The two liquids: a dam break, volume, rest, viscosity, surface tension and emitters.

use super::*;

/// Martin and Moyce, 1952: the time in units of `sqrt(a / 2g)`, and the front in widths `a`.
#[rustfmt::skip]
const FRONT: [[f64; 2]; 10] = [
    [0.41, 1.11], [0.84, 1.22], [1.19, 1.44], [1.43, 1.67], [1.63, 1.89],
    [1.98, 2.33], [2.32, 2.78], [2.65, 3.22], [2.98, 3.67], [3.33, 4.11],
];
/// Their gate took about so long to lift.
const GATE: f64 = 0.2;

#[test]
fn the_front_of_a_dam_break_is_where_martin_and_moyce_found_it() {
    for text in [
        include_str!("../../../../benches/scenes/dam-break.toml"),
        include_str!("../../../../benches/scenes/dam-break-apic.toml"),
    ] {
        on_every_back_end(&text.replace("0.25", "0.1"), |it| {
            let fronts: Vec<f64> = it.watch(0.55, |it| f64::from(it.fluid().bounds.unwrap().max.x) / 0.5);
            for [time, expected] in FRONT {
                let frame: f64 = (time - GATE) / (2.0 * 9.81 / 0.5_f64).sqrt() / FRAME - 1.0;
                let [before, after] = [0, 1].map(|next| fronts[frame as usize + next]);
                assert_near((before + (after - before) * frame.fract()) / expected, 1.0, 0.1);
            }
        });
    }
}

#[test]
fn sloshing_keeps_the_volume_and_the_level_and_dies_down() {
    for method in LIQUIDS {
        alone(&tank(method, [1.0, 1.0, 0.2], [0.5, 0.6, 0.2], "cell_size = 0.05"), |it| {
            it.run(0.5);
            let early: f64 = it.drop_speed();
            it.run(9.5);
            assert_near(f64::from(it.fluid().volume) / 0.06, 1.0, 0.02);
            assert_near(f64::from(it.fluid().centre[1]) / 0.15, 1.0, 0.02);
            // APIC loses less to its method, so its waves last longer.
            it.run(if method == "apic" { 25.0 } else { 1.0 });
            assert!(early > 0.5 && it.drop_speed() < 0.005, "{method}: {}", it.drop_speed());
        });
    }
}

#[test]
fn a_pool_rests_and_its_pressure_is_its_weight() {
    for method in LIQUIDS {
        on_every_back_end(&tank(method, [0.4, 0.8, 0.2], [0.4, 0.5, 0.2], "cell_size = 0.05"), |it| {
            it.run(4.0);
            assert!(it.drop_speed() < 0.003, "{method}: {}", it.drop_speed());
            for height in [0.05, 0.2, 0.4].into_iter().filter(|_| method == "apic") {
                let pressure: f32 = it.world.sample_fluid(it.id, 0, [0.13, height, 0.1]).unwrap().pressure;
                assert_near((pressure / (9810.0 * (0.5 - height))).into(), 1.0, 0.02);
            }
        });
    }
}

/// A film of depth `h` on a slope flows at a mean speed of `g h^2 / 3 nu`.
#[test]
fn a_viscous_film_flows_as_nusselt_has_it() {
    for method in LIQUIDS {
        let keys = "cell_size = 0.05\nviscosity = 0.05\ngravity = [0.5, -9.81, 0]\nfriction = 1";
        alone(&tank(method, [5.0, 0.3, 0.8], [5.0, 0.15, 0.8], keys), |it| {
            it.run(0.7);
            let middle = it
                .drops()
                .into_iter()
                .filter(|it| (it.position[0] - 2.5).abs() < 0.3 && (it.position[2] - 0.4).abs() < 0.1);
            let speeds = Vec::from_iter(middle.map(|it| f64::from(it.velocity[0])));
            assert_near(
                speeds.iter().sum::<f64>() / speeds.len() as f64 / (0.5 * 0.15 * 0.15 / 0.15),
                1.0,
                0.25,
            );
        });
    }
}

#[test]
fn surface_tension_rounds_a_cube_and_leaves_its_centre() {
    let reach = |tension: f64| {
        let text = format!(
            "[fluids.it]\ntank = {{ min = [-0.3, 0.1, -0.3], max = [0.3, 0.7, 0.3] }}\nfill = {{ min = [-0.1, 0.3, -0.1], max = [0.1, 0.5, 0.1] }}\n\
             cell_size = 0.05\ngravity = [0, 0, 0]\nsurface_tension = {tension}"
        );
        alone(&text, |it| {
            it.run(3.0);
            assert!(wide(it.fluid().centre).distance(glam::DVec3::Y * 0.4) < 0.005);
            most(it.drops().iter().map(|it| wide(it.position).distance(glam::DVec3::Y * 0.4)))
        })
    };
    // The outermost particles lie half their spacing within the cube's corner, or within the ball of its volume.
    assert_near(reach(0.0), 0.0875 * 3_f64.sqrt(), 0.004);
    assert_near(reach(3.0), 0.124 - 0.0125, 0.01);
}

#[test]
fn vorticity_confinement_keeps_a_liquid_livelier() {
    let speed = |vorticity: f64| {
        alone(
            &tank(
                "pbf",
                [0.8, 1.0, 0.3],
                [0.3, 0.6, 0.3],
                &format!("cell_size = 0.1\nvorticity = {vorticity}"),
            ),
            |it| {
                it.run(3.0);
                it.watch(1.0, |it| it.drop_speed()).iter().sum::<f64>()
            },
        )
    };
    assert!(speed(8.0) > 1.3 * speed(0.0));
}

#[test]
fn a_jet_carries_its_area_times_its_speed_and_a_full_pool_is_reported() {
    for method in ["pbf", "apic", "mpm"] {
        let text = format!(
            "[fluids.it]\nmethod = '{method}'\ntank = {{ min = [0, 0, 0], max = [1, 1, 1] }}\ncell_size = 0.05\nmax_particles = 1500\n\
             emitters = [{{ offset = [0.5, 0.8, 0.5], direction = [0, -1, 0], radius = 0.06, speed = 1 }}]"
        );
        alone(&text, |it| {
            it.run(1.0);
            assert_near(
                f64::from(it.fluid().particles) * 0.025_f64.powi(3) / (std::f64::consts::PI * 0.0036),
                1.0,
                0.17,
            );
            let dropped: u64 = it.watch(1.0, |it| it.world.stats().particles_dropped).iter().sum();
            assert!(
                it.fluid().particles == 1500 && dropped > 100 && dropped == u64::from(it.fluid().dropped)
            );
        });
    }
}

#[test]
fn particles_end_at_their_lifetime_and_at_an_open_side() {
    for method in ["pbf", "apic", "mpm"] {
        alone(&tank(method, [0.4, 0.4, 0.4], [0.2, 0.2, 0.2], "cell_size = 0.1\nlifetime = 0.5"), |it| {
            let counts: Vec<u32> = it.watch(0.6, |it| it.fluid().particles);
            assert!(counts[27] == 64 && counts[31] == 0 && it.fluid().bounds.is_none());
        });
        alone(&tank(method, [0.4, 0.4, 0.4], [0.2, 0.2, 0.2], "cell_size = 0.1\nwalls = false"), |it| {
            it.world.set_obstacles(&[] as &[Obstacle]).unwrap();
            it.run(0.5);
            assert!(it.fluid().particles == 0, "{method}");
        });
    }
}
