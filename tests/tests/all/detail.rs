//! Update rates, interpolation, joint LOD and budgets.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use glam::Affine3A;
use sinew_runtime::jobs::{CallingThread, Executor, Memory, Pool};
use sinew_runtime::{
    Budget, CharacterId, Clock, CrowdDef, Detail, Error, Layer, Lod, Observer, OutputKind, Pack,
    RootMotionMode, Stage, World, WorldDef,
};
use sinew_tests::fixture::{baked, matrices, matrix_error, random_character, with_world};
use sinew_tests::reference::{self, Pose};

use crate::world::{crowd, expected_pose, spawn};

const STEP: f64 = 1.0 / 60.0;
const JOINTS: usize = 12;

fn detail(change: impl FnOnce(&mut Detail)) -> Detail {
    let mut detail = Detail::default();
    change(&mut detail);
    detail
}

/// Crowd 0 has detail and `count` characters. Crowd 1 has twins of the first eight, and no detail.
fn with_crowd<R>(
    count: u32,
    test: impl FnOnce(&mut World, &mut [u8], &[CharacterId], &[CharacterId]) -> R,
) -> R {
    let bytes = baked(&random_character(8, JOINTS));
    let pack = Pack::open(&bytes).unwrap();
    let mut crowds = [crowd(&pack, count), crowd(&pack, 8)];
    (crowds[0].detail, crowds[0].max_interpolated) = (true, 2);
    let mut def = WorldDef::new(&crowds);
    (def.max_workers, def.max_attachments) = (4, 4);
    with_world(&def, |world, output| {
        let [ids, twins] = [(0, count), (1, 8)]
            .map(|(crowd, count)| (0..count).map(|n| spawn(world, crowd, n.into())).collect::<Vec<_>>());
        test(world, output, &ids, &twins)
    })
}

/// The frames in which each character was written.
fn run(
    world: &mut World,
    output: &mut [u8],
    frames: usize,
    executor: &mut dyn Executor,
) -> BTreeMap<CharacterId, Vec<usize>> {
    let mut written: BTreeMap<CharacterId, Vec<usize>> =
        world.characters().map(|id| (id, Vec::new())).collect();
    for frame in 0..frames {
        world.update(STEP, output, executor).unwrap();
        world.written().for_each(|id| written.get_mut(&id).unwrap().push(frame));
        assert_eq!(world.written().count() as u64, world.stats().characters_posed);
    }
    written
}

fn gaps(frames: &[usize]) -> impl Iterator<Item = usize> {
    frames.windows(2).map(|pair| pair[1] - pair[0])
}

#[test]
fn intervals_are_exact_and_spread_evenly() {
    for interval in [2, 3, 7, 16] {
        with_crowd(1000, |world, output, ids, _| {
            ids.iter().for_each(|&id| world.set_detail(id, detail(|d| d.interval = interval)).unwrap());
            assert!(run(world, output, 1, &mut CallingThread).values().all(|frames| frames == &[0]));
            let written = run(world, output, 48, &mut CallingThread);
            assert!(ids.iter().all(
                |id| written[id].len() >= 3 && gaps(&written[id]).all(|gap| gap == usize::from(interval))
            ));
            for frame in 0..48 {
                let count = ids.iter().filter(|id| written[id].contains(&frame)).count();
                assert!(count.abs_diff(1000 / usize::from(interval)) <= 3, "{count} at interval {interval}");
            }
        });
    }
}

#[test]
fn what_is_written_is_up_to_date_and_the_rest_is_left_alone() {
    with_crowd(8, |world, output, ids, twins| {
        for frame in 0..40 {
            for (index, &id) in ids.iter().enumerate() {
                let on_screen = index != 0 || !(10..30).contains(&frame);
                world.set_detail(id, detail(|d| (d.interval, d.on_screen) = (5, on_screen))).unwrap();
            }
            output.fill(0);
            world.update(STEP, output, &mut CallingThread).unwrap();
            let written: Vec<CharacterId> = world.written().collect();
            for (&id, &twin) in ids.iter().zip(twins) {
                let [own, expected] = [id, twin].map(|id| &output[world.output_range(id).unwrap()]);
                assert!(if written.contains(&id) {
                    own == expected
                } else {
                    own.iter().all(|&byte| byte == 0)
                });
            }
            if (10..=30).contains(&frame) {
                assert_eq!(written.contains(&ids[0]), frame == 30);
            }
        }
    });
}

#[test]
fn a_change_just_after_a_pose_is_shown_at_once() {
    with_crowd(8, |world, output, ids, _| {
        world.set_detail(ids[0], detail(|d| d.interval = 200)).unwrap();
        run(world, output, 1, &mut CallingThread);
        world.attach(ids[1], ids[0], 3, Affine3A::IDENTITY).unwrap();
        let written = run(world, output, 3, &mut CallingThread);
        assert_eq!([&written[&ids[0]], &written[&ids[1]]], [&[0]; 2]);
    });
}

#[test]
fn a_snapshot_keeps_where_an_off_screen_character_is_carried() {
    with_crowd(8, |world, output, ids, _| {
        world.set_layers(ids[0], &[Layer::blend(0, 1.0)]).unwrap();
        world.attach(ids[1], ids[0], 3, Affine3A::IDENTITY).unwrap();
        world.set_detail(ids[0], detail(|d| d.interval = 200)).unwrap();
        world.set_detail(ids[1], detail(|d| d.on_screen = false)).unwrap();
        run(world, output, 3, &mut CallingThread);
        let mut snapshot = vec![0; world.snapshot_size()];
        world.snapshot(&mut snapshot).unwrap();
        let mut show = |world: &mut World| {
            world.set_detail(ids[1], Detail::default()).unwrap();
            run(world, output, 1, &mut CallingThread);
            world.transform(ids[1]).unwrap()
        };
        let first = show(world);
        world.restore(&snapshot).unwrap();
        assert_eq!(show(world), first);
    });
}

#[test]
fn what_is_attached_follows_the_joints_that_a_level_of_detail_rests() {
    let bytes = baked(&random_character(9, 30));
    let pack = Pack::open(&bytes).unwrap();
    let mut lods = [Lod::default()];
    lods[0].mask = Some(1);
    let mut crowds = [crowd(&pack, 31)];
    (crowds[0].lods, crowds[0].output.kind) = (&lods, OutputKind::Model);
    let mut def = WorldDef::new(&crowds);
    def.max_attachments = 30;
    with_world(&def, |world, output| {
        let ids: Vec<CharacterId> = (0..31).map(|n| spawn(world, 0, n)).collect();
        world.set_layers(ids[30], &[Layer::blend(0, 1.0)]).unwrap();
        world.set_detail(ids[30], detail(|d| d.lod = 1)).unwrap();
        (0..30).for_each(|joint| world.attach(ids[joint], ids[30], joint, Affine3A::IDENTITY).unwrap());
        world.update(STEP, output, &mut CallingThread).unwrap();
        let places: Vec<_> =
            ids[..30].iter().map(|&id| reference::matrix(&world.transform(id).unwrap())).collect();
        assert!(matrix_error(&places, &matrices(world, output, ids[30])) < 1e-5);
    });
}

#[test]
fn an_attached_character_is_posed_with_its_parent() {
    with_crowd(8, |world, output, ids, _| {
        world.set_detail(ids[5], detail(|d| d.interval = 4)).unwrap();
        world.set_detail(ids[1], detail(|d| d.interval = 9)).unwrap();
        run(world, output, 2, &mut CallingThread);
        world.attach(ids[1], ids[5], 3, Affine3A::IDENTITY).unwrap();
        world.attach(ids[2], ids[1], 3, Affine3A::IDENTITY).unwrap();
        let written = run(world, output, 20, &mut Pool::new(4).unwrap());
        assert!(written[&ids[5]].len() <= 6 && written[&ids[5]][0] == 0);
        assert_eq!([&written[&ids[1]], &written[&ids[2]]], [&written[&ids[5]]; 2]);
    });
}

#[test]
fn an_interpolated_character_moves_evenly_between_its_samples() {
    with_crowd(8, |world, output, ids, _| {
        let (id, source) = (ids[1], random_character(8, JOINTS));
        let skeleton = world.pack(0).unwrap().skeleton();
        world.set_layers(id, &[Layer::blend(0, 1.0).at_speed(0.2)]).unwrap();
        world.set_transform(id, Affine3A::IDENTITY).unwrap();
        ids.iter().filter(|&&other| other != id).for_each(|&other| world.despawn(other).unwrap());
        world.set_detail(id, detail(|d| (d.interval, d.interpolate) = (4, true))).unwrap();
        let (mut samples, mut since, mut checked): (Vec<Pose>, _, _) = (Vec::new(), 0, 0);
        let mut others = u64::MAX;
        for _ in 0..30 {
            world.update(STEP, output, &mut CallingThread).unwrap();
            others = others.min(world.stats().clips_sampled - u64::from(samples.is_empty()));
            since += 1;
            if world.stats().clips_sampled > others {
                samples.push(expected_pose(world, id, &source));
                since = 1;
            }
            assert!(world.written().any(|written| written == id));
            if let [_, _, .., from, to] = &samples[..] {
                let expected = from.overlay(to, &[f64::from(since) / 4.0; JOINTS + 10]).palette(skeleton);
                assert!(matrix_error(&matrices(world, output, id), &expected) < 2e-4);
                checked += 1;
            }
            let shown = output.to_vec();
            world.evaluate(output, &mut CallingThread).unwrap();
            assert!(shown == output);
        }
        assert!(checked > 15 && samples.len() <= 9);
    });
}

#[test]
fn a_level_of_detail_rests_or_leaves_out_joints() {
    let source = random_character(9, 30);
    let bytes = baked(&source);
    let pack = Pack::open(&bytes).unwrap();
    let mut lods = [Lod::default(); 2];
    (lods[0].mask, lods[1].joints) = (Some(1), Some(&[2, 11, 29][..]));
    let mut crowds = [crowd(&pack, 30)];
    (crowds[0].lods, crowds[0].output.kind) = (&lods, OutputKind::Model);
    with_world(&WorldDef::new(&crowds), |world, output| {
        let ids: Vec<CharacterId> = (0..30).map(|n| spawn(world, 0, n)).collect();
        for &id in &ids {
            world.set_transform(id, Affine3A::IDENTITY).unwrap();
            world.set_detail(id, detail(|d| d.lod = id.slot() as u8 % 3)).unwrap();
        }
        world.update(STEP, output, &mut CallingThread).unwrap();
        for id in ids {
            let (pose, actual) = (expected_pose(world, id, &source), matrices(world, output, id));
            let resting =
                Pose::rest(pack.skeleton()).overlay(&pose, &crate::kernels::weights(&source, 1.0, 1));
            let model = pose.model(pack.skeleton());
            let error = match id.slot() % 3 {
                0 => matrix_error(&actual, &model),
                1 => matrix_error(&actual, &resting.model(pack.skeleton())),
                _ => matrix_error(&actual[..3], &[model[2], model[11], model[29]]),
            };
            assert!(error < 2e-4, "{id:?} is {error:e} off");
        }
    });
}

fn give_importance(world: &mut World, ids: &[CharacterId]) {
    for &id in ids {
        world.set_detail(id, detail(|d| d.importance = [0.0, 100.0, 200.0, 1e6][id.slot() % 4])).unwrap();
    }
}

#[test]
fn a_budget_of_joints_is_held_shared_by_importance_and_starves_nobody() {
    let budgeted = |executor: &mut dyn Executor| {
        with_crowd(2000, |world, output, ids, _| {
            give_importance(world, ids);
            // The twins, the most important in full, 1/5 and 2/5 for the middling, and the floor for the rest.
            world.set_budget(Budget::Joints(JOINTS as u64 * (8 + 500 + 100 + 200 + 50)), 10).unwrap();
            run(world, output, 30, executor);
            let written = run(world, output, 100, executor);
            for (class, expected) in [10, 20, 40, 100].into_iter().enumerate() {
                assert!(
                    ids.iter().skip(class).step_by(4).all(|id| written[id].len().abs_diff(expected) <= 1)
                );
            }
            assert!(written.values().all(|frames| gaps(frames).all(|gap| gap <= 10)));
            let posed = |frame| written.values().filter(|frames| frames.contains(&frame)).count();
            assert!((0..100).all(|frame| posed(frame).abs_diff(858) <= 17));
            (written, output.to_vec())
        })
    };
    assert!(budgeted(&mut CallingThread) == budgeted(&mut Pool::new(4).unwrap()));
}

#[test]
fn a_snapshot_replays_the_same_choices_and_bits() {
    with_crowd(200, |world, output, ids, _| {
        give_importance(world, ids);
        world.set_detail(ids[3], detail(|d| (d.interval, d.interpolate) = (6, true))).unwrap();
        world.set_budget(Budget::Joints(JOINTS as u64 * 90), 8).unwrap();
        run(world, output, 4, &mut CallingThread);
        let mut snapshot = vec![0; world.snapshot_size()];
        world.snapshot(&mut snapshot).unwrap();
        let mut play = |world: &mut World| (run(world, output, 9, &mut CallingThread), output.to_vec());
        let first = play(world);
        world.restore(&snapshot).unwrap();
        assert!(play(world) == first);
    });
}

/// Time that passes only as batches are posed, so that the test doesn't depend on the machine.
#[derive(Default)]
struct BatchClock {
    microseconds: AtomicU64,
    per_batch: AtomicU64,
}

impl Clock for BatchClock {
    fn seconds(&self) -> f64 {
        self.microseconds.load(Relaxed) as f64 / 1e6
    }
}

impl Observer for BatchClock {
    fn switch(&self, _: usize, stage: Option<Stage>) {
        let cost = if stage == Some(Stage::LocalPose) { self.per_batch.load(Relaxed) } else { 1 };
        self.microseconds.fetch_add(cost, Relaxed);
    }
}

#[test]
fn a_budget_of_time_settles_and_survives_a_sudden_slowdown() {
    let (bytes, clock) = (baked(&random_character(8, 2)), BatchClock::default());
    let pack = Pack::open(&bytes).unwrap();
    let mut crowds = [CrowdDef::new(&pack, 20_000)];
    crowds[0].detail = true;
    let def = WorldDef::new(&crowds);
    let mut memory = Memory::new(World::memory_size(&def).unwrap()).unwrap();
    let mut world = World::new(&def, &mut memory).unwrap();
    (0..20_000).for_each(|_| assert!(world.spawn(0).is_ok()));
    world.set_observer(Some(&clock));
    world.set_budget(Budget::Milliseconds(8.0, &clock), 30).unwrap();
    let mut output = vec![0; world.output_size()];
    let mut frame = |per_batch: u64| {
        clock.per_batch.store(per_batch, Relaxed);
        let start = clock.seconds();
        world.update(STEP, &mut output, &mut CallingThread).unwrap();
        (clock.seconds() - start) * 1000.0
    };
    for per_batch in [10, 20, 5] {
        let times: Vec<f64> = (0..40).map(|_| frame(per_batch)).collect();
        assert!(times[20..].iter().all(|time| (7.2..=8.0).contains(time)), "{times:?}");
        assert!(per_batch != 20 || times[0] < 8.8, "{times:?}");
    }
}

#[test]
fn neither_a_budget_nor_being_off_screen_loses_events_or_root_motion() {
    let text = "sources = ['builtin:humanoid']\n[clips.walk]\nvelocity = [0, 0, 1]\nevents = [{ name = 'step', time = 0.1 }]";
    let bytes = baked(&sinew_tools::rig::parse(text, &Default::default()).unwrap().character);
    let pack = Pack::open(&bytes).unwrap();
    let mut crowds = [CrowdDef::new(&pack, 3)];
    (crowds[0].detail, crowds[0].max_events, crowds[0].root_motion) = (true, 8, RootMotionMode::Apply);
    with_world(&WorldDef::new(&crowds), |world, output| {
        let details =
            [detail(|d| d.importance = 1e9), detail(|d| d.importance = 0.0), detail(|d| d.on_screen = false)];
        let ids = details.map(|detail| {
            let id = world.spawn(0).unwrap();
            world.set_layers(id, &[Layer::blend(pack.find_clip("walk").unwrap(), 1.0)]).unwrap();
            world.set_detail(id, detail).unwrap();
            id
        });
        world.set_budget(Budget::Joints(70), 50).unwrap();
        let mut events = [0; 3];
        for _ in 0..300 {
            world.update(STEP, output, &mut CallingThread).unwrap();
            world.events().for_each(|event| events[event.character.slot()] += 1);
        }
        assert!(events[0] >= 4 && events == [events[0]; 3]);
        assert!(ids.iter().all(|&id| (world.transform(id).unwrap().translation().z - 5.0).abs() < 1e-3));
    });
}

#[test]
fn bad_settings_are_named_and_change_nothing() {
    with_crowd(8, |world, _, ids, twins| {
        let smooth = detail(|d| d.interpolate = true);
        ids[..2].iter().for_each(|&id| world.set_detail(id, smooth).unwrap());
        assert_eq!(
            world.set_detail(ids[2], smooth),
            Err(Error::Full { what: "interpolated characters", capacity: 2 })
        );
        assert!(matches!(
            world.set_detail(ids[2], detail(|d| d.lod = 1)),
            Err(Error::OutOfRange { count: 1, .. })
        ));
        assert!(matches!(
            world.set_detail(ids[2], detail(|d| d.importance = f32::NAN)),
            Err(Error::BadWeight(_))
        ));
        assert!(matches!(world.set_detail(ids[2], detail(|d| d.interval = 0)), Err(Error::Invalid(_))));
        assert_eq!(
            world.set_detail(twins[0], Detail::default()),
            Err(Error::Invalid("the crowd was made without detail"))
        );
        assert!(matches!(world.set_budget(Budget::Joints(1), 0), Err(Error::Invalid(_))));
        assert_eq!(world.detail(ids[2]), Ok(Detail::default()));
        world.despawn(ids[0]).unwrap();
        world.set_detail(ids[2], smooth).unwrap();
    });
}
