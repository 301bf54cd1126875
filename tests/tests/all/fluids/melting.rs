//! The material point method: its solid, its heat, and a character that melts.

use super::*;

/// From a hot wall, the front lies at `2 lambda sqrt(alpha t)`.
#[test]
fn a_hot_floor_melts_as_far_as_stefan_has_it() {
    for (stefan_number, lambda) in [(0.1, 0.22), (1.0, 0.6201_f64)] {
        let keys = format!(
            "cell_size = 0.025\ngravity = [0, 0, 0]\nyoungs_modulus = 100\nviscosity = 0\nair_transfer = 0\ndiffusivity = 0.004\n\
             temperature = 60\nlatent_heat = 50\nground_temperature = {}",
            60.0 + 50.0 * stefan_number
        );
        on_every_back_end(&tank("mpm", [0.05, 0.5, 0.05], [0.05, 0.5, 0.05], &keys), |it| {
            let seconds: f64 = (0.1 / lambda).powi(2) / 0.004 / 2.0;
            for share in [1.0, 2.0] {
                it.run(seconds);
                let expected: f64 = 2.0 * lambda * (0.004 * seconds * share).sqrt();
                assert_near(f64::from(it.fluid().molten) * 0.5 / expected, 1.0, 0.1);
            }
        });
    }
}

/// Between walls its modulus is `E (1 - nu) / (1 + nu) (1 - 2 nu)`, and its centre sinks by `rho g h^2 / 3` over that.
#[test]
fn a_column_sinks_under_its_weight_as_its_modulus_has_it() {
    let keys = "cell_size = 0.05\nstands = false\nair_transfer = 0\nyoungs_modulus = 2e5\nviscosity = 0.5\nfriction = 0";
    on_every_back_end(&tank("mpm", [0.1, 1.2, 0.1], [0.1, 1.0, 0.1], keys), |it| {
        it.run(5.0);
        let modulus: f64 = 2e5 * 0.7 / (1.3 * 0.4);
        assert_near((0.5 - f64::from(it.fluid().centre[1])) / (900.0 * 9.81 / 3.0 / modulus), 1.0, 0.15);
    });
}

#[test]
fn a_solid_springs_back_and_a_molten_one_spreads() {
    let height = |temperature: f64| {
        let text = format!(
            "[fluids.it]\nmethod = 'mpm'\ntank = {{ min = [-0.6, 0, -0.6], max = [0.6, 0.8, 0.6] }}\ncell_size = 0.05\nstands = false\n\
             fill = {{ min = [-0.15, 0.2, -0.15], max = [0.15, 0.5, 0.15] }}\nair_transfer = 0\nyoungs_modulus = 2e5\ntemperature = {temperature}"
        );
        alone(&text, |it| {
            it.run(2.0);
            f64::from(it.fluid().bounds.map(|it| it.max.y - it.min.y).unwrap())
        })
    };
    assert_near(height(20.0), 0.3, 0.025);
    assert!(height(100.0) < 0.12);
}

#[test]
fn a_character_stands_in_its_pose_and_then_melts_into_a_puddle() {
    alone(
        &format!("{HUMAN}[fluids.wax]\nmethod = 'mpm'\nmesh = true\nstart = false\ncell_size = 0.0625"),
        |it| {
            it.play(WALK);
            it.run(0.5);
            assert_eq!(it.world.fluid(it.id, 0), Ok(None));
            it.world.start_fluid(it.id, 0).unwrap();
            it.frame(0.0);
            let nearest = |it: &Trial, place: glam::DVec3| {
                -most(it.drops().iter().map(|it| -wide(it.position).distance(place)))
            };
            let joints =
                ["Head", "LeftForeArm", "RightForeArm", "LeftFoot", "RightFoot"].map(|name| it.joint(name));
            assert!(joints.iter().all(|&joint| nearest(it, joint) < 0.035));
            let first: FluidStatus = it.fluid();
            it.run(0.7);
            assert!(
                first.molten == 0.0
                    && wide(first.centre).distance(wide(it.fluid().centre)) < 0.02
                    && nearest(it, joints[0]) < 0.035
            );
            it.run(9.0);
            assert!(
                it.fluid().molten > 0.9
                    && it.fluid().centre[1] < 0.1
                    && it.fluid().particles == first.particles,
                "{:?}",
                it.fluid()
            );
        },
    );
}

#[test]
fn a_cold_floor_sets_what_has_melted() {
    let keys =
        "cell_size = 0.05\ntemperature = 70\nair_transfer = 0\nground_temperature = -100\ndiffusivity = 0.01";
    alone(&tank("mpm", [0.2, 0.3, 0.2], [0.2, 0.1, 0.2], keys), |it| {
        assert!(it.fluid().molten == 1.0 && it.drops()[0].temperature == 70.0);
        it.run(3.0);
        assert!(
            it.fluid().molten == 0.0 && it.drops().iter().all(|it| (-100.5..0.0).contains(&it.temperature))
        );
    });
}

#[test]
fn a_sheet_that_has_no_inside_still_gets_particles() {
    use sinew_tools::source::fluids::{Fluid, FluidMethod};
    use sinew_tools::source::{Character, Mesh};
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]].map(glam::DVec3::from);
    let character = Character {
        meshes: vec![Mesh::new("sheet", corners.into(), vec![[0, 1, 2], [0, 2, 3]])],
        ..Default::default()
    };
    let fluid = Fluid { meshes: vec![0], cell_size: Some(0.1), ..Fluid::new("it", FluidMethod::Mpm) };
    assert!((400..1000).contains(&fluid.resolve(&character).unwrap().seeds.len()));
}
