//! Time per stage, samples per clip and memory by kind.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use sinew_runtime::jobs::{CallingThread, Memory, Pool};
use sinew_runtime::{
    Clock, CrowdDef, Detail, Error, Layer, Pack, PackBuffer, PackMemory, Stage, StageTimer, World, WorldDef,
    WorldMemory,
};
use sinew_tests::fixture::{baked, with_world};
use sinew_tools::profile::{ProfileOptions, with_scene};
use sinew_tools::{builtin, rig};

const STEP: f64 = 1.0 / 60.0;

fn humanoid() -> PackBuffer {
    baked(&rig::parse(builtin::RIG, &Default::default()).unwrap().character)
}

/// A second passes at every reading.
struct Ticks(AtomicU64);

impl Clock for Ticks {
    fn seconds(&self) -> f64 {
        self.0.fetch_add(1, Relaxed) as f64
    }
}

#[test]
fn the_timer_gives_each_stage_its_time_on_each_worker_without_allocating() {
    let bytes = humanoid();
    let pack = Pack::open(&bytes).unwrap();
    let crowds = [CrowdDef::new(&pack, 512)];
    let mut def = WorldDef::new(&crowds);
    def.max_workers = 2;
    let timer = StageTimer::new(Ticks(AtomicU64::new(0)), 2);
    let mut memory = Memory::new(World::memory_size(&def).unwrap()).unwrap();
    let mut world = World::new(&def, &mut memory).unwrap();
    (0..512).for_each(|_| _ = world.spawn(0).unwrap());
    let mut output = PackBuffer::zeroed(world.output_size());

    world.set_observer(Some(&timer));
    let frame = allocation_counter::measure(|| world.update(STEP, &mut output, &mut CallingThread).unwrap());
    assert_eq!(frame.count_total, 0);
    let times = timer.take(0).unwrap();
    let seconds = [Stage::Advance, Stage::LocalPose, Stage::Ik, Stage::ModelPose].map(|it| times.seconds(it));
    assert_eq!(seconds, [32.0, 64.0, 0.0, 64.0], "32 chunks and 64 batches");
    assert_eq!([0, 1, 2].map(|worker| timer.take(worker).map(|it| it.total())), [Some(0.0), Some(0.0), None]);

    world.update(STEP, &mut output, &mut Pool::new(2).unwrap()).unwrap();
    assert!(
        [0, 1].map(|worker| timer.take(worker).unwrap().seconds(Stage::LocalPose)).iter().sum::<f64>()
            >= 64.0
    );
    assert!(Stage::ALL.iter().enumerate().all(|(index, &stage)| stage as usize == index));
}

#[test]
fn samples_are_those_of_the_new_poses_of_one_crowd() {
    let bytes = humanoid();
    let pack = Pack::open(&bytes).unwrap();
    let mut crowds = [CrowdDef::new(&pack, 10); 2];
    (crowds[0].max_interpolated, crowds[1].max_layers) = (1, 32);
    with_world(&WorldDef::new(&crowds), |world, output| {
        let layers = [Layer::blend(0, 1.0).masked(0), Layer::blend(1, 0.0), Layer::overlay(3, 0.5)];
        for (on_screen, interval, interpolate) in
            [(true, 1, false), (false, 1, false), (true, 4, false), (true, 2, true)]
        {
            let (id, mut detail) = (world.spawn(0).unwrap(), Detail::default());
            (detail.on_screen, detail.interval, detail.interpolate) = (on_screen, interval, interpolate);
            world.set_layers(id, &layers).unwrap();
            world.set_detail(id, detail).unwrap();
        }
        let busy = world.spawn(1).unwrap();
        world.set_layers(busy, &[Layer::overlay(2, 0.5); 32]).unwrap();
        (0..4).for_each(|_| world.update(STEP, output, &mut CallingThread).unwrap());

        let (mut counts, mut total) = ([[0; 4]; 2], 0);
        for _ in 0..8 {
            world.update(STEP, output, &mut CallingThread).unwrap();
            (0..2).for_each(|crowd| world.count_samples(crowd, &mut counts[crowd]).unwrap());
            total += world.stats().clips_sampled;
        }
        assert_eq!(counts, [[8 + 2 + 4, 0, 0, 8 + 2 + 4], [0, 0, 8 * 32, 0]]);
        assert_eq!(counts.as_flattened().iter().sum::<u64>(), total);
        assert!(matches!(world.count_samples(0, &mut [0; 3]), Err(Error::ShortBuffer { .. })));
        assert!(world.count_samples(2, &mut [0; 4]).is_err());
    });
}

#[test]
fn a_graphs_samples_fall_short_of_the_total_only_where_transitions_start() {
    let bytes = humanoid();
    let mut options = ProfileOptions::default();
    options.characters = 20;
    let mut frames = [0, 0];
    let run = with_scene(&Pack::open(&bytes).unwrap(), &options, |scene| {
        for _ in 0..200 {
            scene.frame()?;
            let (mut counts, stats) = ([0; 4], scene.world.stats());
            scene.world.count_samples(0, &mut counts)?;
            assert_eq!(stats.clips_sampled == counts.iter().sum::<u64>(), stats.transitions_started == 0);
            frames[usize::from(stats.transitions_started > 0)] += 1;
        }
        Ok(())
    });
    run.unwrap();
    assert!(frames[0] > 0 && frames[1] > 0);
}

#[test]
fn each_capacity_is_charged_to_its_own_kind_and_the_kinds_add_up() {
    let bytes = humanoid();
    let pack = Pack::open(&bytes).unwrap();
    let memory = |change: fn(&mut CrowdDef, &mut [u32; 2])| -> WorldMemory {
        let (mut crowds, mut limits) = ([CrowdDef::with_graph(&pack, 8)], [1, 0]);
        crowds[0].max_transitions = 2;
        change(&mut crowds[0], &mut limits);
        let mut def = WorldDef::new(&crowds);
        [def.max_workers, def.max_attachments] = limits;
        let memory = with_world(&def, |world, _| world.memory());
        let total: usize = memory.kinds().map(|(_, bytes)| bytes).sum();
        assert_eq!(total - memory.output, World::memory_size(&def).unwrap());
        memory
    };
    let plain = memory(|_, _| {});
    let grown = |change| -> Vec<&str> {
        memory(change)
            .kinds()
            .zip(plain.kinds())
            .filter(|(new, old)| new != old)
            .map(|(new, _)| new.0)
            .collect()
    };
    assert_eq!(grown(|crowd, _| crowd.max_transitions = 8), ["pools"]);
    assert_eq!(grown(|crowd, _| crowd.capacity = 200), ["state", "pools", "output"]);
    assert_eq!(grown(|_, limits| limits[0] = 2), ["scratch"]);
    assert_eq!(grown(|_, limits| limits[1] = 50), ["schedule"]);
    assert!(plain.plans > 0);
}

#[test]
fn every_section_of_a_pack_but_its_names_has_a_kind() {
    for optimize in ["speed", "size"] {
        let text =
            format!("optimize = '{optimize}'\n{}\n[ik.look]\nmethod = 'aim'\nchain = ['Head']", builtin::RIG);
        let rig = rig::parse(&text, &Default::default()).unwrap();
        let bytes = sinew_tools::bake::bake(&rig.character, &rig.options).unwrap().bytes;
        let pack = Pack::open(&bytes).unwrap();
        let memory = PackMemory::of(&pack);
        let sections = pack.sections().iter().filter(|section| &section.tag.0 != b"NAME");
        let known: u64 = sections.map(|section| section.size).sum();
        assert_eq!(memory.other, bytes.len() - known as usize);
        assert_eq!(memory.kinds().map(|(_, bytes)| bytes).sum::<usize>(), bytes.len());
        assert!(
            [memory.skeleton, memory.clips, memory.motion, memory.graph, memory.ik].iter().all(|&it| it > 0)
        );
    }
}
