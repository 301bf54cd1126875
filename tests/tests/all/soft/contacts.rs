//! Soft bodies against obstacles, colliders, rigid bodies and one another.

use super::*;

const MATTRESS: &str = "[soft_bodies.it]\nshape = 'box'\nsize = [1, 0.4, 1]\nposition = [0, 0.2, 0]\ntetrahedra = 300\nyoungs_modulus = 1e5\n";

/// Drives the truck of `text` into a wall at x = 4.
fn crash(text: &str) {
    deformed_trial(&baked(text), |it| {
        it.world.set_obstacles([plane(Vec3::Y), block([4.25, 1.25, 0.0], [0.25, 1.25, 2.5])]).unwrap();
        let (before, length) = (it.vertices(), it.extent("truck").x);
        let cell = f64::from(it.pack().simulation(0).unwrap().lattice().unwrap().record.cell_size[0]);
        it.watch(2.0, |it| {
            it.assert_bounded();
            assert_near(
                most(it.vertices().iter().map(|[place, _]| (place.x - 4.0).max(-place.y).max(0.0))),
                0.0,
                0.25 * cell,
            );
        });
        let (crushed, after, _) = (it.extent("truck").x, it.vertices(), it.run(4.0));
        assert!(
            it.soft("truck").is_asleep && (0.15..0.35).contains(&(1.0 - crushed / length)),
            "{crushed} of {length}"
        );
        assert_near(it.extent("truck").x, crushed, 0.005);
        // How much of their length the front third and the rear third have kept.
        let [front, rear] = [1.0, -1.0].map(|side| {
            let end = before.iter().zip(&after).filter(|(at_rest, _)| at_rest[0].x * side > length / 6.0);
            let pairs = Vec::from_iter(end.map(|(a, b)| (a[0].x, b[0].x)));
            let spread = |of: fn(&(f64, f64)) -> f64| {
                let mean: f64 = pairs.iter().map(of).sum::<f64>() / pairs.len() as f64;
                pairs.iter().map(|it| (of(it) - mean).abs()).sum::<f64>()
            };
            spread(|it| it.1) / spread(|it| it.0)
        });
        assert!(front < 0.65 && rear > 0.97, "{front} of the front is left, and {rear} of the rear");
    });
}

#[test]
fn the_truck_crumples_at_the_front_and_stays_so() {
    crash(CRASH);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn so_do_real_vehicles_whether_open_or_closed() {
    let from = |file: &str| {
        CRASH.replace(
            "\"builtin:truck\"",
            &format!("'{}/data/characters/{file}'", sinew_tests::corpus().display()),
        )
    };
    crash(&from("KenneyTruck.glb"));
    crash(&from("TruckBody.glb").replace("rotation = [0, 90, 0]", "position = [0, -0.414, 0]"));
}

#[test]
fn cubes_stack_and_trade_momentum() {
    let stack = [
        cube("a", [0.0, 0.2, 0.0], ""),
        cube("b", [0.0, 0.6, 0.0], ""),
        cube("c", [0.03, 1.0, 0.0], "rotation = [0, 30, 0]"),
    ];
    on_every_back_end(&stack.concat(), |it| {
        it.run(3.0);
        for (name, height) in [("a", 0.2), ("b", 0.6), ("c", 1.0)] {
            assert!(wide(it.soft(name).position).distance(DVec3::Y * height) < 0.04, "{:?}", it.soft(name));
            assert_near(it.soft(name).position[1].into(), height - 0.005, 0.006);
        }
    });
    let floating: &str = "gravity = [0, 0, 0]\nyield_stress = 6e4";
    let pair = [
        cube("a", [0.0, 5.0, 0.0], &format!("{floating}\nvelocity = [6, 0, 0]")),
        cube("b", [1.0, 5.05, 0.0], &format!("{floating}\nmass = 128")),
    ];
    on_every_back_end(&pair.concat(), |it| {
        let gaps = it.watch(0.5, |it| f64::from(it.soft("a").position[0] - it.soft("b").position[0]));
        let [a, b] = ["a", "b"].map(|name| wide(it.soft(name).velocity));
        assert!((a + 2.0 * b).distance(DVec3::X * 6.0) < 0.01 && b.x > a.x && most(gaps) < -0.3, "{a} {b}");
    });
}

#[test]
fn rigid_bodies_of_any_size_rest_on_it_at_any_frame_rate() {
    let loads =
        "[bodies]\npea = { shape = 'sphere', radius = 0.03, position = [0.26, 0.8, 0.03], rolling_drag = 20 }
        brick = { shape = 'box', size = [0.2, 0.2, 0.2], position = [-0.2, 0.8, 0] }";
    let bytes: PackBuffer = baked(&format!("{MATTRESS}{loads}"));
    for rate in [30, 60, 240] {
        trial(&bytes, |it| {
            (0..3 * rate).for_each(|_| it.frame(1.0 / f64::from(rate)));
            for (name, height) in [("pea", 0.422), ("brick", 0.491)] {
                assert_near(it.place(name).y, height, 0.004);
                assert_near(it.body(name).velocity[1].into(), 0.0, 0.03);
            }
        });
    }
}

#[test]
fn light_crates_carry_a_heavy_one() {
    let crates =
        "[bodies]\nlower = { shape = 'box', size = [0.5, 0.3, 0.5], position = [0, 0.15, 0], mass = 2 }
        upper = { shape = 'box', size = [0.5, 0.3, 0.5], position = [0, 0.45, 0], mass = 2 }";
    trial(&baked(&(cube("it", [0.0, 0.81, 0.0], "youngs_modulus = 1e5") + crates)), |it| {
        it.run(4.0);
        assert_near(it.soft("it").bounds.min.y.into(), 0.6, 0.004);
        assert!(it.place("upper").distance(DVec3::Y * 0.45) < 0.01, "{:?}", it.body("upper"));
    });
}

#[test]
fn it_trades_momentum_with_a_rigid_body_and_wakes_one() {
    let ball = |keys: &str| {
        format!(
            "physics.gravity = [0, 0, 0]\nbodies.ball = {{ shape = 'sphere', radius = 0.1, mass = 16, rolling_drag = 0, {keys} }}\n"
        )
    };
    let cases = [
        ("position = [-1, 5, 0], velocity = [20, 0, 0]", ""),
        ("position = [5, 5, 0]", "velocity = [5, 0, 0]"),
    ];
    for (of_ball, of_cube) in cases {
        trial(
            &baked(
                &(ball(of_ball) + &cube("it", [0.0, 5.0, 0.0], &format!("gravity = [0, 0, 0]\n{of_cube}"))),
            ),
            |it| {
                it.run(1.5);
                let (rigid, soft) = (wide(it.body("ball").velocity), wide(it.soft("it").velocity));
                assert!(
                    (rigid * 16.0 + soft * 64.0).distance(DVec3::X * 320.0) < 1.0
                        && (2.0..7.0).contains(&soft.x),
                    "{rigid} {soft}"
                );
                assert!(
                    (rigid.x - soft.x) * (it.place("ball").x - f64::from(it.soft("it").position[0])) > 0.0
                );
            },
        );
    }
}

#[test]
fn a_truck_knocks_a_ragdoll_away() {
    let truck: PackBuffer = baked(CRASH);
    let human: PackBuffer = baked(&format!("{HUMAN}[ragdoll]"));
    let packs = [&truck, &human].map(|it| Pack::open(it).unwrap());
    trial_in(&WorldDef::new(&packs.each_ref().map(|it| crowd(it, 1))), |it| {
        let victim: CharacterId = it.world.spawn(1).unwrap();
        it.world.set_transform(victim, Affine3A::from_translation(Vec3::X * 4.0)).unwrap();
        it.world.set_ragdoll(victim, sinew_runtime::RagdollMode::Limp).unwrap();
        it.run(0.5);
        let hips = it.world.body(victim, 0).unwrap().unwrap();
        assert!(
            (6.0..30.0).contains(&hips.velocity[0]) && hips.position[0] > it.soft("truck").position[0],
            "{hips:?}"
        );
    });
}

#[test]
fn nothing_thin_slips_between_its_points_and_no_seam_trips_it() {
    let slab: String = MATTRESS.replace("0, 0.2, 0", "0, 0.75, 0").replace("1e5", "1e6");
    let rails = [-0.27, 0.27].map(|z| {
        Obstacle::from(ObstacleShape::Capsule { ends: [[-2.0, 0.5, z], [2.0, 0.5, z]], radius: 0.01 })
    });
    let blades = [-0.27, 0.27].map(|z| block([0.0, 0.0, z], [2.0, 0.51, 0.005]));
    for obstacles in [rails, blades] {
        trial(&baked(&slab), |it| {
            it.world.set_obstacles(obstacles).unwrap();
            it.run(2.0);
            assert_near(it.soft("it").position[1].into(), 0.705, 0.01);
        });
    }
    let tiles = Vec::from_iter((0..12).map(|it| block([it as f32 * 0.3 - 1.0, -0.1, 0.0], [0.15, 0.1, 1.0])));
    let corners = |x: f32| [[x, 0.0, -1.0], [x + 0.3, 0.0, -1.0], [x, 0.0, 1.0], [x + 0.3, 0.0, 1.0]];
    let triangles =
        (0..12).map(|it| corners(it as f32 * 0.3 - 1.0)).flat_map(|[a, b, c, d]| [[a, b, c], [b, d, c]]);
    let field = ObstacleShape::HeightField {
        origin: [-1.0, 0.0, -1.0],
        spacing: [0.3; 2],
        columns: 12,
        heights: &[0.0; 144],
    };
    for floor in [tiles, triangles.map(|it| ObstacleShape::Triangle(it).into()).collect(), vec![field.into()]]
    {
        trial(&baked(&cube("it", [0.0, 0.2, 0.0], "friction = 0.25\nvelocity = [3, 0, 0]")), |it| {
            it.world.set_obstacles(&floor).unwrap();
            it.run(2.0);
            assert!(
                wide(it.soft("it").position).distance(DVec3::new(1.835, 0.2, 0.0)) < 0.03,
                "{:?}",
                it.soft("it")
            );
        });
    }
}

#[test]
fn a_violent_landing_neither_passes_a_thin_floor_nor_blows_it_up() {
    for ratio in [0.0, 0.3, 0.49] {
        let keys = format!(
            "youngs_modulus = 1e5\npoissons_ratio = {ratio}\nvelocity = [0, -60, 0]\nrotation = [20, 30, 40]\ngravity = [0, 0, 0]"
        );
        trial(&baked(&cube("it", [0.0, 1.0, 0.0], &keys)), |it| {
            it.world.set_obstacles([block([0.0; 3], [50.0, 0.02, 50.0])]).unwrap();
            it.run(3.0);
            assert!(
                (0.0..60.0).contains(&it.soft("it").velocity[1]) && it.soft("it").bounds.min.y > 0.0,
                "{:?}",
                it.soft("it")
            );
            assert_near(it.soft("it").volume.into(), 0.064, 0.001);
        });
    }
}

#[test]
fn a_packs_colliders_carry_it_and_kick_it_awake() {
    let shelf = "[colliders]\nshelf = { shape = 'plane', offset = [0, 0.5, 0] }\nboot = { shape = 'sphere', offset = [-1, 0.7, 0], radius = 0.1 }\n";
    trial(&baked(&(cube("it", [0.0, 0.8, 0.0], "") + shelf)), |it| {
        it.run(3.0);
        assert!(
            it.soft("it").is_asleep && (it.soft("it").bounds.min.y - 0.5).abs() < 1e-3,
            "{:?}",
            it.soft("it")
        );
        for frame in 1..=60 {
            it.world.set_transform(it.id, Affine3A::from_translation(Vec3::X * frame as f32 / 30.0)).unwrap();
            it.frame(FRAME);
        }
        assert!(it.soft("it").bounds.min.x > 1.05, "{:?}", it.soft("it"));
    });
}

#[test]
fn bodies_that_start_in_one_another_still_meet_the_ground() {
    let cubes = (0..16_u8).map(|index| {
        let [x, y, z] = [index % 2, index / 2 % 2, index].map(f32::from);
        cube(&format!("cube{index}"), [0.37 * x, 0.21 + 0.37 * y, 0.005 * z], "velocity = [0, -4, 0]")
    });
    deformed_trial(&baked(&String::from_iter(cubes)), |it| {
        it.world.set_obstacles([plane(Vec3::Y)]).unwrap();
        it.watch(0.25, |it| {
            let depth: f64 = most(it.vertices().iter().map(|[place, _]| -place.y));
            assert!(depth < 0.01, "{depth}");
        });
    });
}
