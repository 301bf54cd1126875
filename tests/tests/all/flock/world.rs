//! The flock among the world's other promises.

use glam::vec2;
use sinew_runtime::jobs::{Executor, Pool};
use sinew_tools::profile::Random;
use sinew_tools::retarget::Plan;

use super::*;

/// Interleaves the crowds on a square of `size`, all crossing it.
fn scatter(world: &mut World, crowds: usize, count: usize, size: f64) -> Vec<CharacterId> {
    let mut random = Random(7);
    let mut spawn = |index: usize| {
        let [x, z] = [(); 2].map(|()| random.between(-size / 2.0, size / 2.0) as f32);
        join(world, index % crowds, standing(vec2(x, z), x), Goal::Point([-x, -z]))
    };
    (0..count).map(&mut spawn).collect()
}

fn bits(world: &World, ids: &[CharacterId]) -> Vec<u32> {
    ids.iter().flat_map(|&id| bytemuck::cast::<_, [u32; 12]>(world.transform(id).unwrap())).collect()
}

#[test]
fn threads_and_distant_strangers_change_no_bit_and_nothing_is_allocated() {
    let pack = Pack::open(&PEDESTRIAN).unwrap();
    let crowds = [flocking(&pack, 1200), flocking(&pack, 1200)];
    let run = |executor: &mut dyn Executor, workers: u32, strangers: u16| {
        let mut def = WorldDef::new(&crowds);
        def.max_workers = workers;
        with_world(&def, |world, _| {
            let ids: Vec<CharacterId> = scatter(world, 2, 1300, 60.0);
            for index in 0..strangers {
                join(world, 1, standing(vec2(f32::from(index) * 7.3, 500.0), 0.0), Goal::Roam);
            }
            let frames = || (0..40).for_each(|_| world.advance(FRAME, executor).unwrap());
            assert_eq!(allocation_counter::measure(frames).count_total, 0);
            bits(world, &ids)
        })
    };
    let alone: Vec<u32> = run(&mut CallingThread, 1, 0);
    assert!(alone == run(&mut Pool::new(3).unwrap(), 3, 0));
    assert!(alone == run(&mut CallingThread, 1, 500));
}

#[test]
fn a_snapshot_between_two_steps_replays_and_a_swap_keeps_the_goals() {
    with_flock(&PEDESTRIAN, 60, |world, _| {
        let ids: Vec<CharacterId> = scatter(world, 1, 50, 12.0);
        walk(world, 61.0 * FRAME);
        let mut snapshot: Vec<u8> = vec![0; world.snapshot_size()];
        world.snapshot(&mut snapshot).unwrap();
        walk(world, 61.0 * FRAME);
        let expected: Vec<u32> = bits(world, &ids);
        world.despawn(ids[3]).unwrap();
        let newcomer: CharacterId = world.spawn(0).unwrap();
        assert_eq!(world.agent(newcomer), Ok(Agent::default()));
        world.restore(&snapshot).unwrap();
        walk(world, 61.0 * FRAME);
        assert!(bits(world, &ids) == expected);

        with_flock(&baked(&character(PLAIN)), 80, |new, _| {
            new.take_over(world).unwrap();
            assert!(ids.iter().all(|&id| new.agent(id) == world.agent(id) && new.agent(id).is_ok()));
            walk(new, 1.0);
            assert!(bits(new, &ids) != expected);
        });
    });
}

#[test]
fn odd_time_steps_teleports_and_transforms_leave_it_finite_and_it_goes_on() {
    with_flock(&baked(&character(PLAIN)), 30, |world, output| {
        let ids: Vec<CharacterId> = scatter(world, 1, 30, 8.0);
        walk(world, 1.0);
        let before: Vec<u32> = bits(world, &ids);
        world.advance(0.0, &mut CallingThread).unwrap();
        assert!(bits(world, &ids) == before);

        world.set_transform(ids[0], Affine3A::ZERO).unwrap();
        world.set_transform(ids[1], standing(vec2(3e38, -3e38), 0.0)).unwrap();
        world.set_transform(ids[2], Affine3A::from_rotation_x(std::f32::consts::FRAC_PI_2)).unwrap();
        world.set_agent(ids[3], Agent::new(Goal::Point([f32::MAX; 2]))).unwrap();
        for seconds in [-0.5, 1.0, 1e-300, 1e3, -1e3, 0.0, FRAME] {
            world.update(seconds, output, &mut CallingThread).unwrap();
            for &id in &ids {
                assert!(Affine3A::from(world.transform(id).unwrap()).is_finite());
                assert!(controls(world, id).iter().all(|value| value.is_finite()), "{seconds}");
            }
        }

        let (leader, follower) = (ids[4], ids[5]);
        world.set_transform(follower, standing(vec2(1e4, 0.0), 0.0)).unwrap();
        world.set_transform(leader, standing(vec2(1e4 + 1.5, 0.0), 0.0)).unwrap();
        world.set_agent(follower, Agent::new(Goal::Direction([0.0, 1.0]))).unwrap();
        walk(world, 3.0 * FRAME);
        let [speed, direction] = controls(world, follower);
        assert!(speed > 0.5 && direction.abs() < 30.0, "a teleport has no velocity: {speed} {direction}");
    });
}

#[test]
fn riders_are_left_alone_and_other_crowds_pay_nothing() {
    let pack = Pack::open(&PEDESTRIAN).unwrap();
    let mut crowds = [flocking(&pack, 1000), flocking(&pack, 1000)];
    crowds[1].flock = false;
    let mut def = WorldDef::new(&crowds);
    def.max_attachments = 1;
    with_world(&def, |world, output| {
        assert_eq!(world.state_size(0) - world.state_size(1), 40);
        let memory = world.memory().kinds().filter(|kind| kind.0 != "output").map(|kind| kind.1);
        assert_eq!(memory.sum::<usize>(), World::memory_size(&def).unwrap());
        let (horse, rider, bystander) =
            (world.spawn(0).unwrap(), world.spawn(0).unwrap(), world.spawn(1).unwrap());
        world.attach(rider, horse, 0, Affine3A::from_translation(Vec3::Z * 0.4)).unwrap();
        (0..60).for_each(|_| world.update(FRAME, output, &mut CallingThread).unwrap());
        assert_eq!(
            [horse, rider, bystander].map(|id| controls(world, id)),
            [[1.25, 0.0], [0.0; 2], [0.0; 2]]
        );
    });
}

#[test]
fn a_retargeted_child_keeps_up_and_is_avoided() {
    let (source, mut child) = (character(builtin::FLOCK_RIG), builtin::body("child").unwrap());
    let plan = Plan::new(&source.skeleton, &child.skeleton, &Default::default()).unwrap();
    child.live_retarget = Some(plan.live(&source, &child.skeleton, true).unwrap());
    let child: PackBuffer = baked(&child);
    let (pack, child) = (Pack::open(&PEDESTRIAN).unwrap(), Pack::open(&child).unwrap());
    with_world(
        &WorldDef::new(&[flocking(&pack, 1), flocking(&pack, 1).retargeted_to(&child)]),
        |world, _| {
            let ids = [0, 1].map(|crowd| {
                join(world, crowd, standing(vec2(0.5 * crowd as f32, 0.0), 0.0), Goal::Direction([0.0, 1.0]))
            });
            walk(world, 8.0);
            let [adult, child] = ids.map(|id| position(world, id));
            assert!(controls(world, ids[1])[0] > 1.2 * controls(world, ids[0])[0]);
            assert!((adult.y - child.y).abs() < 0.5 && adult.distance(child) > 0.9, "{adult} {child}");
        },
    );
}
