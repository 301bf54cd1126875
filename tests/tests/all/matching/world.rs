//! Matched characters in a world: crowds, snapshots, swaps, budgets, other bodies and other spaces.

use glam::{Affine3A, Vec3, Vec3Swizzles};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Agent, Budget, CharacterId, CrowdDef, Goal, Pack, RootMotion, Space, World, WorldDef};
use sinew_tests::fixture::with_world;
use sinew_tests::graphs::with_actor;
use sinew_tools::bake::bake;
use sinew_tools::retarget::{Plan, PlanOptions};
use sinew_tools::{builtin, rig};

use super::{USUAL, baked, steer, usual};

fn spawn(world: &mut World, count: usize) -> Vec<CharacterId> {
    (0..count).map(|_| world.spawn(0).unwrap()).collect()
}

fn play(world: &mut World, output: &mut [u8], frames: std::ops::Range<usize>) {
    for frame in frames {
        for (index, id) in Vec::from_iter(world.characters()).into_iter().enumerate() {
            let angle = ((frame / 70 + 1) * (index + 2)) as f32;
            world
                .set_parameter(id, 0, 2.0 * angle.sin())
                .and_then(|()| world.set_parameter(id, 1, angle.cos()))
                .unwrap();
        }
        world.update(1.0 / 60.0, output, &mut CallingThread).unwrap();
    }
}

fn place(world: &World, id: CharacterId) -> Vec3 {
    Affine3A::from(world.transform(id).unwrap()).translation.into()
}

#[test]
fn a_crowds_searches_are_spread_over_the_frames() {
    with_world(&WorldDef::new(&[CrowdDef::with_graph(&usual(), 120)]), |world, output| {
        spawn(world, 120);
        play(world, output, 0..2);
        for frame in 2..100 {
            play(world, output, frame..frame + 1);
            assert!((15..=32).contains(&world.stats().searches), "{:?}", world.stats());
        }
    });
}

#[test]
fn a_rollback_plays_the_same_bits_again() {
    with_world(&WorldDef::new(&[CrowdDef::with_graph(&usual(), 5)]), |world, output| {
        spawn(world, 5);
        play(world, output, 0..100);
        let mut saved: Vec<u8> = vec![0; world.snapshot_size()];
        let size: usize = world.snapshot(&mut saved).unwrap();
        play(world, output, 100..250);
        let expected = (output.to_vec(), world.checksum());
        world.restore(&saved[..size]).unwrap();
        play(world, output, 100..250);
        assert!(expected == (output.to_vec(), world.checksum()));
    });
}

#[test]
fn a_budget_a_small_pool_and_the_back_end_change_no_choice() {
    let pack: Pack = usual();
    let checksums = sinew_runtime::Backend::available()
        .flat_map(|backend| [(backend, false), (backend, true)])
        .map(|(backend, is_thrifty)| {
            let mut crowds = [CrowdDef::with_graph(&pack, 9)];
            (crowds[0].detail, crowds[0].max_transitions) = (true, if is_thrifty { 2 } else { 9 });
            let mut def = WorldDef::new(&crowds);
            def.backend = backend;
            with_world(&def, |world, output| {
                spawn(world, 9);
                world.set_budget(if is_thrifty { Budget::Joints(30) } else { Budget::Unlimited }, 6).unwrap();
                play(world, output, 0..200);
                world.checksum()
            })
        });
    assert_eq!(std::collections::BTreeSet::from_iter(checksums).len(), 1);
}

#[test]
fn a_swap_of_packs_goes_on_from_the_same_frame() {
    let bytes = baked("name = 'movement'\nmatch = ['mixed', 'runs', 'jogs', 'walks', 'strolls']\nrate = 30");
    let (old_pack, pack) = (usual(), Pack::open(&bytes).unwrap());
    with_world(&WorldDef::new(&[CrowdDef::with_graph(&old_pack, 1)]), |old, output| {
        let id: CharacterId = spawn(old, 1)[0];
        play(old, output, 0..100);
        with_world(&WorldDef::new(&[CrowdDef::with_graph(&pack, 1)]), |world, output| {
            world.take_over(old).unwrap();
            world.update(0.0, output, &mut CallingThread).unwrap();
            assert_eq!(world.playing(id).unwrap().next(), old.playing(id).unwrap().next());
            play(world, output, 100..101);
            let [before, now] =
                [old.root_motion(id), world.root_motion(id)].map(|it| Vec3::from(it.unwrap().translation));
            assert!(before.distance(now) < 0.005 && now.length() > 0.01, "{before} {now}");
        });
    });
}

#[test]
fn the_prediction_is_where_it_goes() {
    with_actor(&USUAL, |actor| {
        steer(actor.frames(30), 2.0, -1.0);
        let (start, mut path) = (actor.world.transform(actor.id).unwrap(), [RootMotion::default()]);
        actor.world.predict_root(actor.id, &[2.0], &mut path).unwrap();
        (0..60).for_each(|_| _ = actor.step(1.0 / 30.0));
        let predicted = Vec3::from(Affine3A::from(path[0].applied_to(start)).translation);
        assert!(
            predicted.distance(place(actor.world, actor.id)) < 0.01 && predicted.length() > 3.0,
            "{predicted}"
        );
    });
}

#[test]
fn a_child_that_is_retargeted_live_goes_at_the_worlds_speed() {
    let text: String =
        builtin::MATCHING_RIG.replace("sources =", "optimize = 'speed'\ntolerance = 0.001\nsources =");
    let adult = rig::parse(&text, &Default::default()).unwrap();
    let mut child =
        rig::parse("sources = 'builtin:child'\nmeshes = false\n[feet]", &Default::default()).unwrap();
    let plan =
        Plan::new(&adult.character.skeleton, &child.character.skeleton, &PlanOptions::default()).unwrap();
    child.character.live_retarget =
        Some(plan.live(&adult.character, &child.character.skeleton, true).unwrap());
    let bytes = [adult, child].map(|rig| bake(&rig.character, &rig.options).unwrap().bytes);
    let [adult, child] = bytes.each_ref().map(|bytes| Pack::open(bytes).unwrap());
    with_world(&WorldDef::new(&[CrowdDef::with_graph(&adult, 1).retargeted_to(&child)]), |world, output| {
        let id: CharacterId = spawn(world, 1)[0];
        world.set_parameter(id, 0, 1.0).unwrap();
        let mut locked: usize = 0;
        for _ in 0..300 {
            world.update(1.0 / 60.0, output, &mut CallingThread).unwrap();
            locked += usize::from(world.foot(id, 0).unwrap().locked);
        }
        assert!(
            place(world, id).distance(Vec3::X * 4.6) < 0.1 && (100..220).contains(&locked),
            "{} {locked}",
            place(world, id)
        );
    });
}

#[test]
fn the_velocity_is_in_the_engines_axes_and_units() {
    let pack: Pack = usual();
    let crowds = [CrowdDef::with_graph(&pack, 1)];
    let mut def = WorldDef::new(&crowds);
    def.space = Space::UNREAL;
    with_world(&def, |world, output| {
        let id: CharacterId = spawn(world, 1)[0];
        world.set_parameter(id, 0, 60.0).and_then(|()| world.set_parameter(id, 1, -110.0)).unwrap();
        (0..300).for_each(|_| world.update(1.0 / 60.0, output, &mut CallingThread).unwrap());
        assert!(place(world, id).distance(Vec3::new(60.0, -110.0, 0.0) * 4.6) < 10.0, "{}", place(world, id));
    });
}

#[test]
fn the_flock_takes_two_groups_through_each_other_to_their_goals() {
    let pack: Pack = usual();
    let mut crowds = [CrowdDef::with_graph(&pack, 8)];
    crowds[0].flock = true;
    with_world(&WorldDef::new(&crowds), |world, _| {
        let (ids, mut nearest) = (spawn(world, 8), f32::MAX);
        let start = |index: usize| {
            Vec3::new(2.0 * (index / 2) as f32, 0.0, if index.is_multiple_of(2) { -5.0 } else { 5.0 })
        };
        let goal = |index: usize| start(index).xz() * glam::vec2(1.0, -1.0);
        for (index, &id) in ids.iter().enumerate() {
            world.set_transform(id, Affine3A::from_translation(start(index))).unwrap();
            let mut agent = Agent::new(Goal::Point(goal(index).into()));
            agent.group = index as u16;
            world.set_agent(id, agent).unwrap();
        }
        for _ in 0..1500 {
            world.advance(1.0 / 60.0, &mut CallingThread).unwrap();
            let pairs = (0..8).flat_map(|a| (0..a).map(move |b| (a, b)));
            nearest = pairs
                .map(|(a, b)| place(world, ids[a]).distance(place(world, ids[b])))
                .fold(nearest, f32::min);
        }
        assert!(nearest > 0.4, "{nearest}");
        ids.iter()
            .enumerate()
            .for_each(|(index, &id)| assert!(place(world, id).xz().distance(goal(index)) < 0.8));
    });
}
