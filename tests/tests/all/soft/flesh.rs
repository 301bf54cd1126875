//! Flesh on a character.

use std::sync::LazyLock;

use sinew_runtime::{Detail, Dynamics, DynamicsCharacter, DynamicsKernels, LocalPose, Lod, Row};

use super::*;

static PACK: LazyLock<PackBuffer> = LazyLock::new(|| baked(BELLY));

fn set_weight(it: &mut Trial, weight: f32) {
    let mut dynamics = Dynamics::default();
    dynamics.weight = weight;
    it.world.set_dynamics(it.id, dynamics).unwrap();
}

/// How far each point of the first simulation is from the skin.
fn offsets(it: &Trial) -> Vec<DVec3> {
    let points: &[[f32; 3]] = it.world.simulated_points(it.id, 0).unwrap();
    points
        .iter()
        .zip(&points[points.len() / 2..])
        .map(|(&simulated, &of_skin)| wide(simulated) - wide(of_skin))
        .collect()
}

/// How far each vertex is from the skin in each frame of a second of running, with where it is at rest.
fn jiggle(bytes: &[u8], weight: f32) -> Vec<(DVec3, DVec3)> {
    let frames = |weight: f32| {
        deformed_trial(bytes, |it| {
            let rest = it.vertices();
            set_weight(it, weight);
            it.play(0);
            it.run(1.0);
            (rest, it.watch(1.0, |it| (it.assert_bounded(), it.vertices()).1).concat())
        })
    };
    let ((rest, skinned), (_, simulated)) = (frames(0.0), frames(weight));
    rest.iter()
        .cycle()
        .zip(simulated.iter().zip(skinned))
        .map(|(rest, (to, from))| (rest[0], to[0] - from[0]))
        .collect()
}

#[test]
fn a_belly_jiggles_as_it_runs_by_its_weight_and_nothing_else_does() {
    let (whole, half) = (jiggle(&PACK, 1.0), jiggle(&PACK, 0.5));
    let furthest: f64 = most(whole.iter().map(|it| it.1.length()));
    assert!((0.01..0.06).contains(&furthest), "{furthest}");
    let is_belly = |rest: DVec3| (0.6..1.3).contains(&rest.y) && rest.x.abs() < 0.35;
    assert_eq!(whole.iter().find(|(rest, way)| way.length() > 0.0 && !is_belly(*rest)), None);
    assert_near(most(whole.iter().zip(half).map(|(whole, half)| whole.1.distance(half.1 * 2.0))), 0.0, 1e-5);
}

#[test]
fn two_regions_and_a_cloth_share_one_mesh() {
    let arm: &str = "\n[flesh.arm]\nregion = { joints = ['LeftArm'] }\n[cloth.hair]\nmesh = 'Body'\npin = { below = 1.5 }";
    let (all, alone) = (jiggle(&baked(&format!("{BELLY}{arm}")), 1.0), jiggle(&PACK, 1.0));
    let furthest =
        |is_in: fn(DVec3) -> bool| most(all.iter().filter(|it| is_in(it.0)).map(|it| it.1.length()));
    assert!(
        furthest(|it| it.x > 0.35) > 0.002
            && furthest(|it| it.x < -0.35) == 0.0
            && furthest(|it| it.y > 1.5) > 0.001
    );
    assert!(all.iter().zip(alone).all(|(all, alone)| all.0.y > 1.05 || *all == alone));
}

#[test]
fn in_any_pose_and_at_any_steady_speed_it_settles_on_the_skin() {
    on_every_back_end(BELLY, |it| {
        let bent = sinew_runtime::Layer::blend(0, 1.0).at_time(0.2).at_speed(0.0);
        it.world.set_layers(it.id, &[bent]).unwrap();
        for frame in 0..180 {
            it.world
                .set_transform(it.id, Affine3A::from_translation(Vec3::new(0.1, 0.0, 0.05) * frame as f32))
                .unwrap();
            it.frame(FRAME);
            let furthest: f64 = most(offsets(it).iter().map(|it| it.length()));
            assert!(frame != 4 || furthest > 0.02 && furthest < 0.15, "{furthest}");
            assert!(frame < 170 || furthest < 1e-4, "{furthest}");
        }
    });
}

#[test]
fn its_bulk_sags_as_a_mass_of_its_stiffness_would_at_any_size() {
    for (hertz, scale) in [(5.0, 1.0), (9.0, 1.0), (5.0, -3.0)] {
        let sag = |way: DVec3| {
            trial(&baked(&format!("{BELLY}stiffness = {hertz}\ngravity = {}", way * 0.5)), |it| {
                it.world
                    .teleport(it.id, Affine3A::from_scale(Vec3::new(scale, scale.abs(), scale.abs())))
                    .unwrap();
                it.world.reset_dynamics(it.id).unwrap();
                it.run(3.0);
                let points = it.pack().simulation(0).unwrap().lattice().unwrap().points;
                let masses = || {
                    points
                        .iter()
                        .map(|it| if it.lightness > 0.0 { 1.0 / f64::from(it.lightness) } else { 0.0 })
                };
                masses().zip(offsets(it)).map(|(mass, offset)| offset.dot(way).abs() * mass).sum::<f64>()
                    / masses().sum::<f64>()
            })
        };
        let mean: f64 = DVec3::AXES.map(sag).iter().sum::<f64>() / 3.0;
        assert_near(mean * (std::f64::consts::TAU * hertz).powi(2), 0.5, 0.01);
    }
}

#[test]
fn a_characters_bits_are_the_same_alone_in_a_batch_and_in_the_kernels() {
    let run = |company: usize| {
        trial(&PACK, |it| {
            (0..company).for_each(|other| _ = it.spawn_at(Vec3::X * other as f32));
            it.play(0);
            it.run(0.5);
            it.points_of(it.id)
        })
    };
    assert!(run(0) == run(2) && run(0) == run(12));

    let (pack, shove) = (Pack::open(&PACK).unwrap(), |frame: u32| {
        Affine3A::from_translation(Vec3::Y * 0.01 * (frame % 7) as f32)
    });
    let kernels = DynamicsKernels::new(&pack);
    let [mut state, mut scratch] =
        [kernels.state_rows(), kernels.scratch_rows()].map(|rows| vec![Row::default(); rows]);
    trial(&PACK, |it| {
        for frame in 0..20 {
            let mut pose = LocalPose::new(pack.skeleton());
            let mut character = DynamicsCharacter::new(&mut pose, &mut state);
            character.transform = shove(frame).into();
            kernels.update(FRAME, &mut [character], &mut scratch).unwrap();
            it.world.set_transform(it.id, shove(frame)).unwrap();
            it.frame(if frame == 0 { 0.0 } else { FRAME });
        }
        assert_eq!(kernels.points(&state, 0).unwrap(), it.points_of(it.id));
    });
}

#[test]
fn a_level_of_detail_leaves_flesh_out_and_keeps_a_wreck() {
    let bytes: PackBuffer = baked(&format!("{BELLY}{}", cube("it", [2.0, 1.0, 0.0], "")));
    let (pack, mut coarse, mut detail) = (Pack::open(&bytes).unwrap(), Lod::default(), Detail::default());
    (coarse.skips_dynamics, detail.lod) = (true, 1);
    let (lods, mut def) = ([coarse], crowd(&pack, 1));
    def.lods = &lods;
    trial_in(&WorldDef::new(&[def]), |it| {
        it.world.set_detail(it.id, detail).unwrap();
        it.run(3.0);
        assert!(offsets(it).is_empty() && it.world.stats().dynamics_steps == 0);
        assert!(it.points_of(it.id).len() == 125 && it.points_of(it.id).iter().all(|it| it[1] < 0.6));
    });
}
