//! Attachments, and the caller's own jobs and edges.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use glam::Affine3A;
use sinew_runtime::jobs::{CallingThread, JobError, Memory, Pool};
use sinew_runtime::{CharacterId, EdgeEnd, Error, JobContext, Matrix3x4, OutputKind, Pack, World, WorldDef};
use sinew_tests::fixture::{baked, matrices, matrix_error, random_character, with_world};
use sinew_tests::reference;
use sinew_tools::profile::Random;

use crate::world::{crowd, random_transform, spawn};

fn with_two_crowds(max_attachments: u32, test: impl FnOnce(&mut World, &mut [u8], Vec<CharacterId>)) {
    let bytes = [baked(&random_character(1, 9)), baked(&random_character(2, 14))];
    let packs = bytes.each_ref().map(|bytes| Pack::open(bytes).unwrap());
    let mut crowds = packs.each_ref().map(|pack| crowd(pack, 100));
    crowds.iter_mut().for_each(|crowd| crowd.output.kind = OutputKind::Model);
    let mut def = WorldDef::new(&crowds);
    (def.max_workers, def.max_attachments) = (4, max_attachments);
    with_world(&def, |world, output| {
        let ids = (0..200).map(|n| spawn(world, n % 2, n as u64)).collect();
        test(world, output, ids);
    });
}

#[test]
fn an_attached_character_follows_its_joint_in_the_same_frame() {
    with_two_crowds(200, |world, output, ids| {
        let (random, mut pool) = (&mut Random(7), Pool::new(4).unwrap());
        let mut links = std::collections::BTreeMap::new();
        for _ in 0..30 {
            for _ in 0..12 {
                let [child, parent] = [(); 2].map(|()| ids[random.between(0.0, 200.0) as usize]);
                let (joint, offset) =
                    (random.between(0.0, 9.0) as usize, Matrix3x4::from(random_transform(random)));
                if world.attach(child, parent, joint, offset).is_ok() {
                    links.insert(child, (parent, joint, offset));
                }
            }
            let leaver = ids[random.between(0.0, 200.0) as usize];
            if world.despawn(leaver).is_ok() {
                links.retain(|&child, &mut (parent, ..)| child != leaver && parent != leaver);
            }
            world.update(0.02, output, &mut pool).unwrap();
            for (&child, &(parent, joint, offset)) in &links {
                let expected = matrices(world, output, parent)[joint] * reference::matrix(&offset);
                assert!(
                    matrix_error(&[reference::matrix(&world.transform(child).unwrap())], &[expected]) < 1e-5
                );
            }
        }
        assert!(links.len() > 100);

        // Its matrices are those of a free character that stands in the same place.
        let attached = output.to_vec();
        links.keys().for_each(|&child| world.detach(child).unwrap());
        world.evaluate(output, &mut CallingThread).unwrap();
        assert!(attached == output);
    });
}

#[test]
fn children_can_leave_one_parent_in_any_order() {
    with_two_crowds(40, |world, output, ids| {
        let mut attached: Vec<usize> = Vec::new();
        for round in 1..200 {
            let child: usize = 1 + round * round % 31;
            match attached.iter().position(|&it| it == child) {
                Some(at) => world.detach(ids[attached.swap_remove(at)]).unwrap(),
                None => {
                    world.attach(ids[child], ids[0], 0, Affine3A::IDENTITY).unwrap();
                    attached.push(child);
                }
            }
            let place = Affine3A::from_translation(glam::Vec3::X * 1000.0 * round as f32);
            world.set_transform(ids[0], place).unwrap();
            world.evaluate(output, &mut CallingThread).unwrap();
            for (child, &id) in ids.iter().enumerate().take(32).skip(1) {
                let distance: f32 =
                    world.transform(id).unwrap().translation().distance(place.translation.into());
                assert_eq!(distance < 500.0, attached.contains(&child), "{child} in round {round}");
            }
        }
    });
}

#[test]
fn impossible_attachments_are_refused() {
    with_two_crowds(40, |world, output, ids| {
        let mut attach = |child: usize, parent: usize, joint| {
            world.attach(ids[child], ids[parent], joint, Affine3A::IDENTITY)
        };
        (1..32).for_each(|link| attach(link, link - 1, 0).unwrap());
        let cycle = Err(Error::Invalid("the attachment would form a cycle"));
        assert_eq!((attach(0, 5, 0), attach(50, 50, 0)), (cycle, cycle));
        for (child, parent) in [(32, 31), (0, 50)] {
            assert!(attach(child, parent, 0).unwrap_err().to_string().contains("at most 31 links"));
        }
        assert_eq!(attach(50, 0, 9), Err(Error::OutOfRange { what: "joint", index: 9, count: 9 }));
        (50..59).for_each(|child| attach(child, 0, 0).unwrap());
        assert_eq!(attach(60, 0, 0), Err(Error::Full { what: "attachments", capacity: 40 }));
        attach(50, 1, 0).unwrap();
        world.update(0.02, output, &mut CallingThread).unwrap();
        assert_eq!(world.stats().characters_posed, 200);
    });
}

#[test]
fn user_jobs_run_between_their_edges_and_a_cycle_is_refused() {
    let bytes = baked(&random_character(1, 9));
    let pack = Pack::open(&bytes).unwrap();
    let crowds = [crowd(&pack, 100); 2];
    let mut def = WorldDef::new(&crowds);
    (def.max_workers, def.max_user_jobs, def.max_user_edges) = (4, 2, 4);

    let (watched, seen, runs) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()), AtomicUsize::new(0));
    let between = |context: &JobContext| {
        let [first, second]: [CharacterId; 2] = watched.lock().unwrap()[..].try_into().unwrap();
        assert!(context.output(second).is_none() && context.worker() < 4);
        *seen.lock().unwrap() = context.output(first).unwrap().to_vec();
    };
    let last = |context: &JobContext| {
        assert!(watched.lock().unwrap().iter().all(|&id| context.output(id).is_some()));
        runs.fetch_add(1, Relaxed);
    };
    let mut memory = Memory::new(World::memory_size(&def).unwrap()).unwrap();
    let mut world = World::new(&def, &mut memory).unwrap();
    let ids: Vec<CharacterId> = (0..200).map(|n| spawn(&mut world, n % 2, n as u64)).collect();
    watched.lock().unwrap().extend([ids[150], ids[3]]);
    let [between, last] = [world.add_job(&between).unwrap(), world.add_job(&last).unwrap()].map(EdgeEnd::Job);
    world.add_edge(EdgeEnd::Character(ids[150]), between).unwrap();
    world.add_edge(between, EdgeEnd::Crowd(1)).unwrap();
    world.add_edge(EdgeEnd::Crowd(1), last).unwrap();

    let (mut output, mut pool) = (vec![0; world.output_size()], Pool::new(4).unwrap());
    for _ in 0..50 {
        world.update(0.02, &mut output, &mut pool).unwrap();
        assert_eq!(*seen.lock().unwrap(), output[world.output_range(ids[150]).unwrap()]);
    }
    world.add_edge(last, between).unwrap();
    assert!(matches!(world.update(0.02, &mut output, &mut pool), Err(Error::Jobs(JobError::Cycle { .. }))));
    assert_eq!(world.add_edge(last, between), Err(Error::Full { what: "user edges", capacity: 4 }));
    world.clear_jobs();
    world.update(0.02, &mut output, &mut pool).unwrap();
    assert_eq!(runs.load(Relaxed), 50);
}
