//! The host's world.

use sinew_runtime::{Error, Impact, Struck};

use super::*;

const SHAPES: [&str; 3] = [
    "shape = 'sphere', radius = 0.1, position = [0, HEIGHT, 0]",
    "shape = 'capsule', radius = 0.1, ends = [[-0.2, HEIGHT, -0.1], [0.2, HEIGHT, 0.1]]",
    "shape = 'box', size = [0.5, 0.2, 0.3], position = [0, HEIGHT, 0]",
];

fn one(shape: &str, height: f64, more: &str) -> PackBuffer {
    baked(&format!("bodies.it = {{ {}, {more} }}", shape.replace("HEIGHT", &height.to_string())))
}

fn slab(centre: Vec3, half_size: Vec3) -> Obstacle<'static> {
    ObstacleShape::Box { centre: centre.into(), rotation: [0.0, 0.0, 0.0, 1.0], half_size: half_size.into() }
        .into()
}

/// Level ground at a height of 0, for 3 m around the origin, made in each way.
fn floors() -> [Vec<Obstacle<'static>>; 4] {
    let cells = || (0..400).map(|it| Vec3::new((it % 20) as f32 - 10.0, 0.0, (it / 20) as f32 - 10.0) * 0.3);
    let halves = |corner: Vec3| {
        [Vec3::X, Vec3::Z]
            .map(|side| [corner, corner + 0.3 * side, corner + Vec3::new(0.3, 0.0, 0.3)].map(Into::into))
    };
    [
        vec![plane(Vec3::Y)],
        cells()
            .map(|corner| slab(corner + Vec3::new(0.15, -0.05, 0.15), Vec3::new(0.15, 0.05, 0.15)))
            .collect(),
        cells().flat_map(halves).map(|it| ObstacleShape::Triangle(it).into()).collect(),
        vec![
            ObstacleShape::HeightField {
                origin: [-3.0, -2.0, -3.0],
                spacing: [0.3, 0.2],
                columns: 21,
                heights: &[2.0; 21 * 31],
            }
            .into(),
        ],
    ]
}

fn on_every_floor(height: f64, more: &str, test: impl Fn(&mut Trial, &str)) {
    for shape in SHAPES {
        let bytes: PackBuffer = one(shape, height, more);
        for (number, floor) in floors().iter().enumerate() {
            trial(&bytes, |it| {
                it.world.set_obstacles(floor).unwrap();
                test(it, &format!("{shape} on floor {number}"));
            });
        }
    }
}

#[test]
fn nothing_tunnels_through_the_ground_at_fifty_metres_a_second() {
    for height in [2.0, 2.3, 2.6] {
        on_every_floor(height, "velocity = [0, -50, 0]", |it, case| {
            let lowest: f64 = -most(it.watch(3.0, |it| -it.place("it").y));
            assert!(
                lowest > 0.07 && (it.place("it").y - 0.1).abs() < 0.002,
                "{case}: {lowest}, {}",
                it.place("it")
            );
        });
    }
}

#[test]
fn a_body_glides_over_the_seams_of_a_floor() {
    on_every_floor(0.1, "velocity = [2, 0, 1], friction = 0", |it, case| {
        it.run(1.0);
        assert!(it.place("it").distance(DVec3::new(2.0, 0.1, 1.0)) < 0.01, "{case}: {}", it.place("it"));
    });
}

#[test]
fn what_is_under_a_height_field_comes_up() {
    for shape in SHAPES {
        trial(&one(shape, -0.5, "friction = 1"), |it| {
            it.world.set_obstacles(&floors()[3]).unwrap();
            assert!(most(it.watch(2.0, |it| it.place("it").y)) < 0.15);
            assert_near(it.place("it").y, 0.1, 0.002);
        });
    }
}

#[test]
fn a_bar_rests_across_a_narrow_block_or_two_rails() {
    let rail = |x: f32| ObstacleShape::Capsule { ends: [[x, 0.9, -1.0], [x, 0.9, 1.0]], radius: 0.1 }.into();
    for supports in [vec![slab(Vec3::Y * 0.5, Vec3::new(0.08, 0.5, 1.0))], vec![rail(-0.12), rail(0.12)]] {
        for shape in &SHAPES[1..] {
            trial(&one(shape, 1.15, "friction = 1"), |it| {
                it.world.set_obstacles(&supports).unwrap();
                it.run(3.0);
                assert!(
                    it.body("it").is_asleep && (it.place("it").y - 1.1).abs() < 0.002,
                    "{shape}: {}",
                    it.place("it")
                );
            });
        }
    }
}

#[test]
fn a_sleeper_wakes_when_its_support_goes_and_rides_a_lift() {
    trial(&one(SHAPES[2], 1.1, "friction = 1"), |it| {
        let mut obstacles = [plane(Vec3::Y), slab(Vec3::Y * 0.9, Vec3::new(1.0, 0.1, 1.0))];
        it.world.set_obstacles(obstacles).unwrap();
        it.run(1.0);
        it.world.set_obstacles(obstacles).unwrap();
        it.run(FRAME);
        assert!(it.body("it").is_asleep && it.world.stats().bodies_stepped == 0);
        for frame in 0..60 {
            obstacles[1] = slab(
                Vec3::Y * 0.9 + Vec3::new(2.0, 1.0, 0.0) * frame as f32 / 60.0,
                Vec3::new(1.0, 0.1, 1.0),
            );
            obstacles[1].velocity = [2.0, 1.0, 0.0];
            it.world.move_obstacle(1, &obstacles[1]).unwrap();
            it.run(FRAME);
        }
        assert!(
            wide(it.body("it").velocity).distance(DVec3::new(2.0, 1.0, 0.0)) < 0.02
                && (it.place("it").y - 2.1).abs() < 0.005
        );
        it.world.set_obstacles(&obstacles[..1]).unwrap();
        it.run(4.0);
        assert!(it.body("it").is_asleep && it.place("it").y < 0.3);
    });
}

#[test]
fn a_landing_is_reported_once_with_its_speed_and_its_impulse() {
    trial(&one(SHAPES[0], 1.35, "mass = 2"), |it| {
        it.world.set_obstacles([slab(Vec3::X * 9.0, Vec3::ONE), plane(Vec3::Y)]).unwrap();
        let impacts: Vec<Impact> =
            it.watch(2.0, |it| Vec::from_iter(it.world.impacts(it.id).unwrap())).concat();
        let [Impact { body: 0, other: Struck::Obstacle(1), point, normal, speed, impulse, .. }] = impacts[..]
        else {
            panic!("{impacts:?}")
        };
        assert!(wide(point).length() < 1e-3 && normal == [0.0, 1.0, 0.0]);
        assert_near(speed.into(), 4.95, 0.2);
        assert_near(impulse.into(), 2.0 * 4.95, 0.5);
    });
}

#[test]
fn obstacles_that_cannot_be_are_refused_and_change_nothing() {
    trial(&one(SHAPES[0], 0.3, "mass = 2"), |it| {
        let field = |columns, heights| {
            ObstacleShape::HeightField { origin: [0.0; 3], spacing: [1.0; 2], columns, heights }.into()
        };
        let cases: [(Obstacle, &str); 6] = [
            (plane(Vec3::ZERO), "no normal"),
            (slab(Vec3::NAN, Vec3::ONE), "isn't finite"),
            (slab(Vec3::ZERO, Vec3::X), "half size"),
            (field(2, &[0.0; 5]), "whole rows"),
            (field(2, &[0.0, 0.0, f32::INFINITY, 0.0]), "isn't finite"),
            (field(2, &[0.0; 2002]), "heights"),
        ];
        for (obstacle, words) in cases {
            let error: String = it.world.set_obstacles([plane(Vec3::X), obstacle]).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
        let too_many = it.world.set_obstacles(std::iter::repeat(plane(Vec3::X)));
        assert_eq!(too_many, Err(Error::Full { what: "obstacles", capacity: 2000 }));
        it.run(1.0);
        assert!(it.place("it").distance(0.1 * DVec3::Y) < 0.001);
    });
}
