//! Retargeting in the job graph, held to the plan's plain f64 poses.

use glam::{DAffine3, DQuat, DVec3};
use proptest::prelude::*;
use sinew_runtime::jobs::{CallingThread, Pool};
use sinew_runtime::{
    Backend, CharacterId, CrowdDef, FootPlacement, GroundHit, Layer, OutputKind, Pack, PackBuffer,
    RootMotionMode, World, WorldDef,
};
use sinew_tests::fixture::{baked, baked_in_rows, matrices, matrix_error, random_rotation, with_world};
use sinew_tests::{corpus, greater, seeded};
use sinew_tools::builtin;
use sinew_tools::profile::Random;
use sinew_tools::retarget::{Plan, PlanOptions};
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::{Character, Curve, Joint, Track, Transform};

const FRAME: f64 = 1.0 / 60.0;

fn hero() -> Character {
    rig::parse(builtin::RIG, &RigOptions::default()).unwrap().character
}

fn plan(source: &Character, body: &Character) -> Plan {
    Plan::new(&source.skeleton, &body.skeleton, &PlanOptions::default()).unwrap()
}

fn bake_body(source: &Character, body: &Character, lock_feet: bool) -> PackBuffer {
    let mut body: Character = body.clone();
    body.live_retarget = Some(plan(source, &body).live(source, &body.skeleton, lock_feet).unwrap());
    baked(&body)
}

/// Lends `test` a world with one crowd of `body` that plays the clips of `source`.
fn with_crowd<R>(
    [source, body]: [&[u8]; 2],
    backend: Backend,
    change: impl Fn(&mut CrowdDef),
    test: impl FnOnce(&mut World, &mut [u8]) -> R,
) -> R {
    let (source, body) = (Pack::open(source).unwrap(), Pack::open(body).unwrap());
    let mut crowds = [CrowdDef::new(&source, 20).retargeted_to(&body)];
    (crowds[0].output.kind, crowds[0].curves) = (OutputKind::Model, true);
    change(&mut crowds[0]);
    let mut def = WorldDef::new(&crowds);
    (def.backend, def.max_workers) = (backend, 2);
    with_world(&def, test)
}

/// The largest error of any matrix or curve, over some keys of a clip.
fn error_against_plan(source: &Character, body: &Character, clip: usize) -> f64 {
    // The packed encoding may itself be off by tolerance ÷ shell, which would hide the retarget's error.
    let (plan, packs) = (plan(source, body), [baked_in_rows(source), bake_body(source, body, false)]);
    let rate: f64 = source.clips[clip].frame_rate().unwrap();
    let time = |index: usize| (f64::floor(source.clips[clip].duration * rate * index as f64 / 11.0)) / rate;
    let on = |backend: Backend| {
        with_crowd(
            [&packs[0], &packs[1]],
            backend,
            |_| {},
            |world, output| {
                let ids: Vec<CharacterId> = (0..11).map(|_| world.spawn(0).unwrap()).collect();
                for (index, &id) in ids.iter().enumerate() {
                    world.set_layers(id, &[Layer::blend(clip, 1.0).at_time(time(index))]).unwrap();
                }
                world.update(0.0, output, &mut CallingThread).unwrap();
                let error = |(index, &id): (usize, &CharacterId)| {
                    let given = source.clips[clip].sample(&source.skeleton, time(index));
                    let pose = plan.apply(&source.skeleton, &body.skeleton, &given);
                    let curves = world.driven_curves(id).unwrap();
                    assert_eq!(curves.len(), pose.curves.len());
                    let of_curves = curves.iter().zip(&pose.curves).map(|(&a, b)| (f64::from(a) - b).abs());
                    let of_joints = matrix_error(
                        &matrices(world, output, id),
                        &body.skeleton.local_to_model(&pose.joints),
                    );
                    of_curves.chain([of_joints]).max_by(f64::total_cmp).unwrap()
                };
                ids.iter().enumerate().map(error).max_by(f64::total_cmp).unwrap()
            },
        )
    };
    Backend::available().map(on).max_by(f64::total_cmp).unwrap()
}

/// A built-in body with random local axes, under a turned and scaled root, and with `strip` folded away.
fn scrambled(name: &str, seed: u64, strip: &str) -> Character {
    let text = format!("sources = ['builtin:{name}']\nmeshes = false\nskeleton.strip = [{strip}]");
    let (mut body, random) =
        (rig::parse(&text, &RigOptions::default()).unwrap().character, &mut Random(seed));
    let root = Transform {
        scale: DVec3::splat(0.01),
        rotation: random_rotation(random, 3.0),
        ..Transform::IDENTITY
    };
    let facing = DQuat::from_rotation_y(f64::from(seed as u8 % 4) * std::f64::consts::FRAC_PI_2);
    let mut models: Vec<DAffine3> = vec![root.to_affine()];
    let mut joints = vec![Joint::new("Armature", None, root)];
    for (joint, model) in body.skeleton.joints.iter().zip(body.skeleton.rest_model()) {
        let parent: usize = joint.parent.map_or(0, |it| it + 1);
        let rotation: DQuat = random_rotation(random, 3.0);
        models.push(DAffine3::from_scale_rotation_translation(
            root.scale,
            rotation,
            facing * model.translation,
        ));
        let (_, rotation, translation) =
            (models[parent].inverse() * models[joints.len()]).to_scale_rotation_translation();
        joints.push(Joint::new(
            &joint.name,
            Some(parent),
            Transform { translation, rotation, ..Transform::IDENTITY },
        ));
    }
    body.skeleton.joints = joints;
    body
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn it_follows_the_plan_whatever_the_axes_and_the_hierarchy(
        seed: u64,
        body in 0..3usize,
        clip in 1..4usize,
        strip in prop::sample::select(vec!["", "'Spine1'", "'Spine', 'Spine1', '*Shoulder'", "'*Hand/**'"]),
    ) {
        let error = error_against_plan(&builtin::character(), &scrambled(builtin::BODIES[body], seed, strip), clip);
        prop_assert!(error < 2e-3, "{error}");
    }
}

#[test]
fn scales_and_curves_carry_over_by_name() {
    let (mut source, mut body) = (builtin::character(), builtin::body("child").unwrap());
    source.masks.clear();
    source.skeleton.curves = vec![Curve::new("unused", 0.0), Curve::new("smile", 0.0)];
    body.skeleton.curves = vec![Curve::new("smile", 0.0), Curve::new("own", 0.25)];
    let head: usize = source.skeleton.find_joint("Head").unwrap();
    for clip in &mut source.clips {
        clip.curves = vec![None, Some(Track::linear([0.0, clip.duration], vec![0.0, 1.0]))];
        clip.joints[head].scale =
            Some(Track::linear([0.0, clip.duration], vec![DVec3::ONE, DVec3::new(1.5, 0.5, 1.0)]));
    }
    assert!(error_against_plan(&source, &body, 1) < 2e-3);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn real_bodies_follow_the_plan() {
    let corpus = corpus();
    let load = |file: &str, more: &str| {
        let text = format!("sources = [{:?}]\nmeshes = false\n{more}", corpus.join("data").join(file));
        rig::parse(&text, &RigOptions::default()).unwrap().character
    };
    let source: Character = load("gltf/Crowd67.glb", "clips.run = {}");
    for file in ["Knight.glb", "Sintel.glb", "AnimationLibrary_Godot_Standard.gltf", "RobotExpressive.glb"] {
        let body: Character = load(&format!("gltf/{file}"), "clips = {}");
        let error: f64 = error_against_plan(&source, &body, 0);
        assert!(error < 0.01, "{file}: {error}");
    }
}

/// The furthest that the ball of the left foot strays from where it is while planted, and its lowest and highest.
fn planted_foot(source: &Character, name: Option<&str>, lock_feet: bool, clip: usize) -> [f64; 3] {
    let body: Character = name.map_or_else(builtin::character, |name| builtin::body(name).unwrap());
    let packs = [baked(source), bake_body(source, &body, lock_feet)];
    let toe: usize = body.skeleton.find_joint("LeftToeBase").unwrap();
    let rest: f64 = body.skeleton.rest_model()[toe].translation.y;
    let travels = |crowd: &mut CrowdDef| crowd.root_motion = RootMotionMode::Apply;
    with_crowd([&packs[0], &packs[1]], Backend::detect(), travels, |world, output| {
        let (id, duration) = (world.spawn(0).unwrap(), source.clips[clip].duration);
        // The foot is flat, or rolls over its ball, for this part of either gait.
        let (start, end) = if clip == 1 { (0.15, 0.45) } else { (0.1, 0.2) };
        world.set_layers(id, &[Layer::blend(clip, 1.0).at_time(start * duration)]).unwrap();
        let mut step = |_| {
            world.update((end - start) * duration / 10.0, output, &mut CallingThread).unwrap();
            matrices(world, output, id)[toe].translation
        };
        let path: Vec<DVec3> = (0..10).map(&mut step).collect();
        let most = |of: &dyn Fn(&DVec3) -> f64| path.iter().map(of).fold(f64::MIN, greater);
        [most(&|at| (*at - path[0]).with_y(0.0).length()), most(&|at| rest - at.y), most(&|at| at.y - rest)]
    })
}

#[test]
fn planted_feet_neither_slide_nor_sink_nor_float_on_any_body() {
    let source: Character = hero();
    // The worst of the three beyond the source's own, as a share of the leg's length.
    let excess = |name: &str, lock_feet: bool, clip: usize| {
        let body = builtin::body(name).unwrap().skeleton;
        let bone = |joint: &str| body.joints[body.find_joint(joint).unwrap()].rest.translation.length();
        let (own, moved) =
            (planted_foot(&source, None, true, clip), planted_foot(&source, Some(name), lock_feet, clip));
        (0..3).map(|it| moved[it] - own[it]).fold(0.0, greater) / (bone("LeftLeg") + bone("LeftFoot"))
    };
    for (name, clip) in builtin::BODIES.iter().copied().flat_map(|name| [(name, 1), (name, 2)]) {
        assert!(excess(name, true, clip) < 0.01, "{name}, clip {clip}: {}", excess(name, true, clip));
    }
    assert!(excess("giant", false, 1) > 0.01, "without the lock, long calves should miss that");
}

/// Graphs, inertialization, events, root motion, foot placement and rollback, all on a retargeted crowd.
#[test]
fn the_sources_graph_runs_on_the_body_and_rolls_back() {
    let text = "sources = ['builtin:giant']\nlive_retarget.source = 'builtin:humanoid'\n[feet]";
    let packs = [baked(&hero()), baked(&rig::parse(text, &RigOptions::default()).unwrap().character)];
    let full = |crowd: &mut CrowdDef| {
        (crowd.graph, crowd.max_layers, crowd.max_transitions) = (true, 0, 20);
        (crowd.root_motion, crowd.max_grounded) = (RootMotionMode::Apply, 20);
    };
    with_crowd([&packs[0], &packs[1]], Backend::detect(), full, |world, output| {
        let ids: Vec<CharacterId> = (0..11).map(|_| world.spawn(0).unwrap()).collect();
        ids.iter().for_each(|&id| world.set_foot_placement(id, FootPlacement::FULL).unwrap());
        let mut saved = vec![0; world.snapshot_size()];
        world.snapshot(&mut saved).unwrap();
        let mut run = |world: &mut World, threads: usize| {
            let (pool, mut contacts) = (&mut Pool::new(threads).unwrap(), Vec::new());
            for frame in 0..240 {
                let speed = if frame < 10 { 0.0 } else { builtin::WALK_SPEED as f32 };
                ids.iter().for_each(|&id| world.set_parameter(id, 0, speed).unwrap());
                world.advance(FRAME, pool).unwrap();
                let rays = world.query_ground(pool).unwrap();
                for (query, hit) in rays.queries.iter().zip(rays.hits) {
                    *hit = GroundHit { normal: [0.0, 1.0, 0.0], distance: query.origin[1] };
                }
                world.evaluate(output, pool).unwrap();
                contacts.push(world.foot(ids[0], 0).unwrap().contact);
            }
            assert!(
                contacts[120..].contains(&1.0) && contacts[120..].contains(&0.0),
                "the source's contacts count"
            );
            output.to_vec()
        };
        let first: Vec<u8> = run(world, 1);
        let ratio: f64 = plan(&hero(), &builtin::body("giant").unwrap()).ratio;
        let speed = f64::from(world.root_motion(ids[0]).unwrap().translation[2]) / FRAME;
        assert!(
            ratio > 1.2 && (speed / builtin::WALK_SPEED / ratio - 1.0).abs() < 0.02,
            "{speed} at {ratio}"
        );
        world.restore(&saved).unwrap();
        assert!(first == run(world, 2));
    });
}

#[test]
fn another_source_is_refused_but_other_clips_are_not() {
    let (source, body) = (builtin::character(), builtin::body("stout").unwrap());
    let refusal = |source: &Character, body: &[u8]| {
        let source = baked(source);
        let (source, body) = (Pack::open(&source).unwrap(), Pack::open(body).unwrap());
        World::memory_size(&WorldDef::new(&[CrowdDef::new(&source, 1).retargeted_to(&body)]))
            .err()
            .map(|it| it.to_string())
    };
    let (live, mut fewer) = (bake_body(&source, &body, true), source.clone());
    fewer.clips.truncate(1);
    assert_eq!(refusal(&fewer, &live), None);
    assert!(refusal(&builtin::body("child").unwrap(), &live).unwrap().contains("another skeleton"));
    assert!(refusal(&source, &baked(&body)).unwrap().contains("wasn't baked to be retargeted"));
}

#[test]
fn mistakes_in_the_rig_file_show_their_line() {
    let error = |keys: &str| {
        let text = format!("sources = ['builtin:child']\n[live_retarget]\n{keys}");
        rig::parse(&text, &RigOptions::default()).unwrap_err().to_string()
    };
    for (keys, line, cause) in [
        ("lock_feet = true", "line 2", "\"source\" is missing"),
        ("source = 'nowhere.toml'", "line 3", "there is no file"),
        ("source = 'builtin:humanoid'\nmap = { Head = 'Skull' }", "line 4", "Skull"),
    ] {
        let error: String = error(keys);
        assert!(error.contains(line) && error.contains(cause), "{error}");
    }
}
