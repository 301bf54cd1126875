//! Fluids among obstacles, characters, rigid bodies and cloth.

use sinew_runtime::{CharacterId, Layer};

use super::*;

fn block(centre: [f32; 3], half_size: [f32; 3]) -> Obstacle<'static> {
    ObstacleShape::Box { centre, rotation: [0.0, 0.0, 0.0, 1.0], half_size }.into()
}

#[test]
fn every_kind_of_obstacle_holds_every_liquid() {
    let (heights, [a, b, c]) = ([0.3; 4], [[-3.0, 0.3, -3.0], [5.0, 0.3, -3.0], [0.0, 0.3, 5.0]]);
    let shelves: [Obstacle; 5] = [
        ObstacleShape::Plane { point: a, normal: [0.0, 1.0, 0.0] }.into(),
        block([0.0, 0.299, 0.0], [2.0, 0.001, 2.0]),
        ObstacleShape::Triangle([a, b, c]).into(),
        ObstacleShape::HeightField {
            origin: [-1.0, 0.0, -1.0],
            spacing: [3.0; 2],
            columns: 2,
            heights: &heights,
        }
        .into(),
        ObstacleShape::Capsule { ends: [[-1.0, -4.7, 0.15], [1.0, -4.7, 0.15]], radius: 5.0 }.into(),
    ];
    for (method, keys) in [("pbf", ""), ("apic", ""), ("mpm", "temperature = 100")] {
        let text = tank(method, [0.3, 1.0, 0.3], [0.3, 0.7, 0.3], &format!("cell_size = 0.05\n{keys}"))
            .replace("fill = { min = [0, 0,", "fill = { min = [0, 0.5,");
        for (number, shelf) in shelves.iter().enumerate() {
            alone(&text, |it| {
                it.world.set_obstacles(&[*shelf]).unwrap();
                it.run(1.2);
                let (low, middle) = (it.fluid().bounds.unwrap().min.y, it.fluid().centre[1]);
                assert!(
                    low > 0.27 && (0.375..0.47).contains(&middle),
                    "{method} on {number}: {low}, {middle}"
                );
            });
        }
    }
}

#[test]
fn a_body_floats_as_deep_as_archimedes_has_it_and_a_heavy_one_sinks() {
    for (method, density) in
        LIQUIDS.into_iter().flat_map(|it| [20.0, 100.0, 300.0, 700.0, 2500.0].map(|density| (it, density)))
    {
        let raft = format!(
            "[bodies.raft]\nshape = 'box'\nsize = [0.5, 0.2, 0.5]\nposition = [0.6, 0.62, 0.6]\ndensity = {density}"
        );
        alone(&tank(method, [1.2, 1.0, 1.2], [1.2, 0.5, 1.2], &format!("cell_size = 0.1\n{raft}")), |it| {
            it.run(5.0);
            let heights: Vec<f64> = it.watch(1.0, |it| it.place("raft").y);
            let draught: f64 = 0.2 * density / 1000.0;
            let expected: f64 =
                if density < 1000.0 { 0.5 + 0.25 * draught / 1.44 - draught + 0.1 } else { 0.1 };
            assert!(
                heights.iter().all(|it| (it - expected).abs() < 0.03),
                "{method}, {density}: {} for {expected}",
                heights[0]
            );
        });
    }
}

/// Lends `test` a world whose first character has a fluid, and another of a crowd of its own at the origin.
fn with_visitor(fluid: &str, visitor: &str, test: impl FnOnce(&mut Trial, CharacterId)) {
    let bytes = [fluid, &format!("{HUMAN}{visitor}")].map(baked);
    let packs = bytes.each_ref().map(|it| Pack::open(it).unwrap());
    trial_in(&WorldDef::new(&packs.each_ref().map(|it| crowd(it, 1))), |it| {
        let id: CharacterId = it.world.spawn(1).unwrap();
        test(it, id);
    });
}

const AHEAD: &str = "tank = { min = [-0.6, 0, 0.6], max = [0.6, 2, 3] }\ncell_size = 0.1";

#[test]
fn a_character_of_another_crowd_wades_and_pushes_the_liquid_aside() {
    for method in LIQUIDS {
        let pool = format!(
            "[fluids.it]\nmethod = '{method}'\n{AHEAD}\nfill = {{ min = [-1, 0, 0], max = [1, 0.6, 3] }}"
        );
        with_visitor(&pool, "colliders.body.shape = 'fitted'", |it, id| {
            it.world.set_layers(id, &[Layer::blend(WALK, 1.0)]).unwrap();
            it.run(1.2);
            let knee: glam::DVec3 = sinew_tests::fixture::matrices(it.world, it.output, id)
                [it.world.pack(1).unwrap().skeleton().find_joint("LeftLeg").unwrap()]
            .translation;
            let nearest: f64 = -most(it.drops().iter().map(|it| -wide(it.position).distance(knee)));
            assert!(
                knee.z > 1.0 && nearest > 0.03 && it.drop_speed() > 0.1,
                "{method}: {nearest}, {}",
                it.drop_speed()
            );
        });
    }
}

#[test]
fn a_runner_leaves_a_wake_in_smoke() {
    let fog = format!(
        "[fluids.it]\nmethod = 'smoke'\n{AHEAD}\nbuoyancy = 0\nfill = {{ min = [-1, 0, 0], max = [1, 2, 3] }}"
    );
    with_visitor(&fog, "colliders.body.shape = 'fitted'", |it, id| {
        it.world.set_layers(id, &[Layer::blend(RUN, 1.0)]).unwrap();
        while it.world.transform(id).unwrap().translation().z < 2.4 {
            it.frame(FRAME);
        }
        let [behind, beside] = [0.0, 0.5].map(|x| it.world.sample_fluid(it.id, 0, [x, 1.2, 1.9]).unwrap());
        assert!(
            behind.velocity[2] > 0.5 && behind.amount < 0.7 && beside.amount > 0.9,
            "{behind:?}, {beside:?}"
        );
    });
}

#[test]
fn the_air_is_wind_for_cloth_as_if_the_host_had_set_it() {
    let flag = "[mass_springs.flag]\npoints = [{ offset = [0, 1.5, 0], pinned = true }, { offset = [0, 1, 0] }]\nlinks = [[0, 1]]\ndrag = 5";
    let tip = |keys: &str, wind: f32| {
        let air = format!(
            "[fluids.it]\nmethod = 'smoke'\ntank = {{ min = [-2, 0, -2], max = [2, 3, 2] }}\ncell_size = 0.5\nwind = [2, 0, 0]\n{keys}"
        );
        let mut tip: f32 = 0.0;
        with_visitor(&air, flag, |it, id| {
            let mut dynamics = it.world.dynamics(id).unwrap();
            dynamics.wind[0] = wind;
            it.world.set_dynamics(id, dynamics).unwrap();
            it.run(4.0);
            assert_eq!(it.world.dynamics(id), Ok(dynamics));
            tip = it.world.simulated_points(id, 0).unwrap()[1][0];
        });
        f64::from(tip)
    };
    assert!(tip("blows = false", 0.0).abs() < 1e-4 && tip("", 0.0) > 0.2);
    assert_near(tip("", 0.5), tip("blows = false", 2.5), 0.005);
}

#[test]
fn a_violent_collider_and_long_frames_blow_nothing_up() {
    for (method, keys) in [
        ("pbf", ""),
        ("apic", ""),
        ("mpm", "temperature = 100"),
        ("mpm", "stands = false"),
        ("smoke", "walls = true"),
    ] {
        alone(&tank(method, [0.6, 0.8, 0.3], [0.6, 0.4, 0.3], &format!("cell_size = 0.1\n{keys}")), |it| {
            let first: FluidStatus = it.fluid();
            for frame in 0..40_u8 {
                // Now and then it fills the whole tank.
                let mut ram: Obstacle = block(
                    [0.15 * f32::from(frame % 5), 0.2, 0.1],
                    [if frame % 9 == 0 { 2.0 } else { 0.2 }; 3],
                );
                ram.velocity = [if frame % 2 == 0 { 1e6 } else { -300.0 }, 50.0, 0.0];
                it.world.set_obstacles(&[ram]).unwrap();
                it.frame([FRAME, 1e9, 0.3, 1e-7][usize::from(frame % 4)]);
                assert!(
                    it.amounts(0).iter().all(|it| it.is_finite()) && it.fluid().particles == first.particles,
                    "{method}"
                );
            }
            it.world.set_obstacles(&[plane(Vec3::Y)]).unwrap();
            it.run(12.0);
            let speed: f32 =
                Vec3::from(it.world.sample_fluid(it.id, 0, [0.3, 0.1, 0.15]).unwrap().velocity).length();
            assert!(speed < 0.5, "{method}: {speed}");
            assert!(
                method == "smoke" || (0.14..0.26).contains(&it.fluid().centre[1]),
                "{method}: {:?}",
                it.fluid()
            );
        });
    }
}
