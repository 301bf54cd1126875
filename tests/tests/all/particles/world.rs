//! Particles among the world's other promises.

use sinew_runtime::jobs::{Executor, Pool};

use super::*;

#[test]
fn a_full_pool_drops_the_last_characters_particles_and_says_so() {
    let pack = Pack::open(&DUSTY).unwrap();
    with_world(&WorldDef::new(&[emitting(&pack, 3, 21)]), |world, output| {
        walkers(world, 3).into_iter().rev().for_each(|id| world.emit_particles(id, 0, 0, 15).unwrap());
        frames(world, output, 1);
        assert_eq!((world.stats().particles, world.stats().particles_dropped), (21, 24));
        let owners: Vec<f32> = living(world, 0).iter().map(|it| it.position[0].round()).collect();
        assert_eq!(owners, [vec![0.0; 15], vec![1.0; 6]].concat());
        let mut few = [Particle::default(); 3];
        assert_eq!((world.particles(0, 0, &mut few), &few[..]), (Ok(21), &living(world, 0)[..3]));
        world.evaluate(output, &mut CallingThread).unwrap();
        assert_eq!(world.stats().particles_dropped, 0);
    });
}

#[test]
fn threads_and_split_frames_change_no_bit_and_nothing_is_allocated() {
    let pack = Pack::open(&DUSTY).unwrap();
    let crowds = [emitting(&pack, 100, 30_000)];
    let run = |executor: &mut dyn Executor, workers: u32| {
        let mut def = WorldDef::new(&crowds);
        def.max_workers = workers;
        with_world(&def, |world, output| {
            walkers(world, 100).into_iter().for_each(|id| world.emit_particles(id, 0, 1, 250).unwrap());
            let mut frame = |_| match workers {
                1 => world.update(FRAME, output, executor),
                _ => world.advance(FRAME, executor).and_then(|()| world.evaluate(output, executor)),
            };
            assert_eq!(
                allocation_counter::measure(|| (0..40).try_for_each(&mut frame).unwrap()).count_total,
                0
            );
            living(world, 0)
        })
    };
    let alone: Vec<Particle> = run(&mut CallingThread, 1);
    assert!(alone.len() > 20_000 && alone == run(&mut Pool::new(3).unwrap(), 3));
}

#[test]
fn a_snapshot_replays_even_the_particles_of_the_despawned() {
    let pack = Pack::open(&DUSTY).unwrap();
    let (mut snapshot, mut again) = (Vec::new(), Vec::new());
    let play = |world: &mut World, output: &mut [u8], end: &mut Vec<u8>| {
        (0..25).for_each(|_| world.update(0.013, output, &mut CallingThread).unwrap());
        end.resize(world.snapshot_size(), 0);
        world.snapshot(end).unwrap();
        living(world, 0)
    };
    let (expected, end) = with_world(&WorldDef::new(&[emitting(&pack, 20, 900)]), |world, output| {
        let ids: Vec<CharacterId> = walkers(world, 20);
        world.set_attractors(&[Attractor { position: [4.0, 1.0, 0.0], strength: 9.0, radius: 5.0 }]).unwrap();
        frames(world, output, 30);
        ids[..8].iter().for_each(|&id| world.despawn(id).unwrap());
        play(world, output, &mut snapshot);
        let mut end: Vec<u8> = Vec::new();
        (play(world, output, &mut end), end)
    });
    assert!(expected.len() > 100 && expected.iter().all(|particle| particle.position[1] > 0.0));
    for capacity in [900, 901] {
        with_world(&WorldDef::new(&[emitting(&pack, 20, capacity)]), |world, output| {
            assert_eq!(world.restore(&snapshot).is_ok(), capacity == 900);
            assert!(capacity != 900 || (play(world, output, &mut again) == expected && again == end));
        });
    }
}

#[test]
fn a_swap_keeps_the_particles_that_fit_by_their_systems_name() {
    let new: PackBuffer = baked(&character(&format!("[particles.first]\n{DUST}")));
    let (pack, new) = (Pack::open(&DUSTY).unwrap(), Pack::open(&new).unwrap());
    with_world(&WorldDef::new(&[emitting(&pack, 20, 900)]), |old, output| {
        walkers(old, 20);
        frames(old, output, 30);
        with_world(&WorldDef::new(&[emitting(&new, 20, 50)]), |world, output| {
            world.take_over(old).unwrap();
            assert_eq!((living(world, 0), &living(world, 1)[..]), (vec![], &living(old, 0)[..50]));
            frames(world, output, 1);
            frames(old, output, 1);
            assert_eq!(living(world, 1)[..], living(old, 0)[..50]);
        });
    });
}

#[test]
fn a_crowd_without_room_for_particles_pays_nothing() {
    let plain: PackBuffer = baked(&character(""));
    let packs = [&*DUSTY, &plain].map(|bytes| Pack::open(bytes).unwrap());
    let memory = |pack: usize, max_particles: u32| {
        with_world(&WorldDef::new(&[emitting(&packs[pack], 64, max_particles)]), |world, _| world.memory())
    };
    assert_eq!([memory(0, 0), memory(1, 8000)], [memory(1, 0); 2]);
    assert_eq!(memory(0, 16_000).pools - memory(0, 8000).pools, 8000 * 48);
}
