//! Against the f64 reference.

use proptest::prelude::*;
use sinew_physics::rigid::{Shape, axes_of};
use sinew_tests::fixture::{random_rotation, random_vector};
use sinew_tests::reference::rigid::{RoundedBox, double_pendulum, tumble};
use sinew_tests::seeded;
use sinew_tools::profile::Random;
use sinew_tools::source::rigid;

use super::*;

fn random_box(random: &mut Random) -> RoundedBox {
    let size: DVec3 = random_vector(random, 0.25).abs() + 0.05;
    let (half_size, radius) =
        [(DVec3::ZERO, size.y), (DVec3::X * size.x, size.y), (size, 0.0)][random.between(0.0, 3.0) as usize];
    RoundedBox {
        centre: random_vector(random, 0.4),
        rotation: random_rotation(random, 3.0),
        half_size,
        radius,
    }
}

fn shape_of(it: &RoundedBox) -> Shape {
    let axes = axes_of(it.rotation.as_quat().into());
    Shape { centre: it.centre.as_vec3(), axes, half_size: it.half_size.as_vec3(), radius: it.radius as f32 }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_box_tumbles_as_eulers_equations_say(seed: u64) {
        let random = &mut Random(seed);
        let (size, spin) = (random_vector(random, 0.8).abs() + 0.1, random_vector(random, 5.0));
        let degrees: DVec3 = spin * 1_f64.to_degrees();
        let expected: DQuat = tumble(rigid::Shape::Box { half_size: 0.5 * size }.inertia(), spin, 1.0);
        on_every_back_end(&format!("bodies.box = {{ shape = 'box', size = {size}, position = [0, 20, 0], spin = {degrees} }}"), |it| {
            it.run(1.0);
            assert_near(turn_of(&it.body("box")).angle_between(expected), 0.0, 0.005);
        });
    }

    #[test]
    fn a_double_pendulum_swings_as_lagranges_equations_say(first in -1.0..1.0_f64, second in -1.0..1.0_f64) {
        let along = |angle: f64| DVec3::new(angle.sin(), -angle.cos(), 0.0) * 0.5;
        let (top, knee) = (3.0 * DVec3::Y, 3.0 * DVec3::Y + along(first));
        let rod = |name: &str, start: DVec3, angle: f64, to: &str| {
            let (middle, degrees) = (start + 0.5 * along(angle), angle.to_degrees());
            format!("bodies.{name} = {{ shape = 'box', size = [0.04, 0.5, 0.04], position = {middle}, rotation = [0, 0, {degrees}] }}
                constraints.{name} = {{ type = 'pin', body = '{name}', {to} anchor = {start}, axis = [0, 0, 1] }}\n")
        };
        let [upper, lower] = double_pendulum(0.5, (0.25 + 0.0016) / 12.0, [first, second], 0.8);
        on_every_back_end(&(rod("upper", top, first, "") + &rod("lower", knee, second, "to = 'upper',")), |it| {
            it.run(0.8);
            assert_near(it.place("lower").distance(top + along(upper) + 0.5 * along(lower)), 0.0, 0.01);
        });
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn shapes_touch_when_brute_force_says_that_they_do(seed: u64) {
        let random = &mut Random(seed);
        let [first, second] = [(); 2].map(|()| random_box(random));
        let (expected, found) = (first.distance(&second), -f64::from(shape_of(&first).overlap(&shape_of(&second), 5.0)));
        if expected + first.radius + second.radius < 1e-6 {
            prop_assert!(found <= expected + 0.005, "{found} for boxes that overlap");
        } else if first.radius + second.radius > 0.0 {
            prop_assert!((found - expected).abs() < 0.002, "{found} for {expected}");
        } else {
            // Two boxes are measured along one axis, so only their sign is exact.
            prop_assert!(found > -0.005, "{found} for {expected}");
        }
    }
}

#[test]
fn the_mass_and_inertia_of_each_shape_are_those_of_its_points() {
    let capsule = rigid::Shape::Capsule { half_length: 0.3, radius: 0.2 };
    for shape in [
        rigid::Shape::Sphere { radius: 0.4 },
        capsule,
        rigid::Shape::Box { half_size: DVec3::new(0.1, 0.3, 0.5) },
    ] {
        let (half_size, radius) = shape.rounded_box();
        let grid = (0..1_000_000).map(|it| {
            DVec3::from([it % 100, it / 100 % 100, it / 10_000].map(|it| f64::from(it) * 0.01 - 0.495))
        });
        let inside: Vec<DVec3> =
            grid.filter(|&it| it.distance(it.clamp(-half_size, half_size)) <= radius).collect();
        let inertia: DVec3 =
            inside.iter().map(|&it| it.length_squared() - it * it).sum::<DVec3>() / inside.len() as f64;
        assert_near(shape.volume() / (inside.len() as f64 * 1e-6), 1.0, 0.01);
        assert!((shape.inertia() / inertia).abs_diff_eq(DVec3::ONE, 0.01), "{shape:?}");
    }
}
