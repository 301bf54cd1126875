//! A world at its limits, and with a job that panics.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use sinew_runtime::jobs::{CallingThread, Executor, Memory, Pool};
use sinew_runtime::{CharacterId, CrowdDef, EdgeEnd, JobContext, Layer, Matrix3x4, Pack, World, WorldDef};
use sinew_tests::fixture::{baked, random_character, with_world};

#[test]
fn a_users_job_that_panics_ends_the_frame_and_the_next_one_is_right() {
    let bytes = baked(&random_character(1, 9));
    let pack = Pack::open(&bytes).unwrap();
    let crowds = [CrowdDef::new(&pack, 100); 2];
    let mut def = WorldDef::new(&crowds);
    (def.max_workers, def.max_user_jobs, def.max_user_edges) = (8, 1, 2);
    let broken = AtomicBool::new(false);
    let job = |_: &JobContext| {
        if broken.load(Relaxed) {
            resume_unwind(Box::new("broken job"))
        }
    };
    let mut memory = Memory::new(World::memory_size(&def).unwrap()).unwrap();
    let mut world = World::new(&def, &mut memory).unwrap();
    for index in 0..200 {
        let id: CharacterId = world.spawn(index % 2).unwrap();
        world.set_layers(id, &[Layer::blend(0, 1.0).at_time(index as f64 / 100.0)]).unwrap();
    }
    let between = EdgeEnd::Job(world.add_job(&job).unwrap());
    world.add_edge(EdgeEnd::Crowd(0), between).unwrap();
    world.add_edge(between, EdgeEnd::Crowd(1)).unwrap();
    let mut expected: Vec<u8> = vec![0; world.output_size()];
    world.evaluate(&mut expected, &mut CallingThread).unwrap();

    for executor in [&mut CallingThread as &mut dyn Executor, &mut Pool::new(8).unwrap()] {
        let mut output: Vec<u8> = vec![0; world.output_size()];
        broken.store(true, Relaxed);
        let panic = catch_unwind(AssertUnwindSafe(|| world.evaluate(&mut output, executor))).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"broken job"));
        broken.store(false, Relaxed);
        world.evaluate(&mut output, executor).unwrap();
        assert!(output == expected && world.stats().characters_posed >= 200);
    }
}

#[test]
fn the_most_crowds_layers_links_and_workers_run_in_little_memory_and_one_more_is_refused() {
    let bytes = baked(&random_character(1, 9));
    let pack = Pack::open(&bytes).unwrap();
    let mut crowds = vec![CrowdDef::new(&pack, 1); 1025];
    crowds[0].max_layers = 33;
    assert!(World::memory_size(&WorldDef::new(&crowds[..1])).unwrap_err().to_string().contains("32"));
    crowds[0].max_layers = 32;
    assert!(World::memory_size(&WorldDef::new(&crowds)).unwrap_err().to_string().contains("1,024"));
    let mut def = WorldDef::new(&crowds[..1024]);
    (def.max_attachments, def.max_workers) = (32, 1025);
    assert!(World::memory_size(&def).unwrap_err().to_string().contains("1,024"));
    def.max_workers = 1024;
    assert!(World::memory_size(&def).unwrap() < 128 << 20);

    with_world(&def, |world, output| {
        let ids: Vec<CharacterId> = (0..1024).map(|crowd| world.spawn(crowd).unwrap()).collect();
        world.set_layers(ids[0], &[Layer::blend(1, 0.5); 32]).unwrap();
        for (link, pair) in ids.windows(2).take(32).enumerate() {
            assert_eq!(world.attach(pair[1], pair[0], 0, Matrix3x4::IDENTITY).is_ok(), link < 31);
        }
        world.update(0.1, output, &mut Pool::new(16).unwrap()).unwrap();
        assert_eq!(world.stats().characters_posed, 1024);
    });
}
