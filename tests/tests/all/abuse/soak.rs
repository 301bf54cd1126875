//! A long game of spawns, despawns, transitions, restores and pack swaps. `.ci/full soak` runs a million frames.

use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{Budget, Pack, PackBuffer, Recording, World, WorldDef};
use sinew_tests::abuse::game::{self, Game};
use sinew_tools::bake::{Optimize, bake};
use sinew_tools::profile::Random;
use sinew_tools::rig::{self, RigOptions};

use crate::everything;

const PACKS: [&[u8]; 2] = [
    include_bytes!("../../../../runtime/tests/pinned/speed.sinew"),
    include_bytes!("../../../../runtime/tests/pinned/size.sinew"),
];
const FRAMES_BETWEEN_SWAPS: u64 = 250;

struct Soak {
    game: Game,
    output: PackBuffer,
    snapshot: Vec<u8>,
    posed: u64,
    transitions: u64,
    restores: u64,
    recording: Vec<u8>,
    recorded_frames: u64,
    /// Whether it is the world of [`everything`].
    has_everything: bool,
}

impl Soak {
    fn play(&mut self, world: &mut World) {
        world.snapshot(&mut self.snapshot).unwrap();
        for _ in 0..FRAMES_BETWEEN_SWAPS {
            match self.game.below(50) {
                0 => _ = world.snapshot(&mut self.snapshot).unwrap(),
                1 => {
                    world.restore(&self.snapshot).unwrap();
                    self.restores += 1;
                }
                2 => self.record_another(world),
                _ => self.game.act(world),
            }
            self.game.frame(world, &mut self.output, &mut CallingThread).unwrap();
            for id in world.written() {
                let floats: &[f32] = bytemuck::cast_slice(&self.output[world.output_range(id).unwrap()]);
                assert!(
                    floats.iter().all(|float| float.is_finite()) && world.transform(id).unwrap().is_finite()
                );
            }
            if self.has_everything {
                everything::read(world, &self.output, |topic, numbers| {
                    assert!(numbers.iter().all(|number| number.is_finite()), "{topic}");
                });
            }
            // Every pool has a slot for everyone, so a cut could only come of a slot that was lost.
            assert_eq!(world.stats().transitions_cut, 0);
            self.posed += world.stats().characters_posed;
            self.transitions += world.stats().transitions_started;
        }
        world.set_budget(Budget::Unlimited, 4).unwrap();
    }

    /// Saves what has been recorded, and then records someone else.
    fn record_another(&mut self, world: &mut World) {
        if let Ok(size) = world.save_recording(&mut self.recording) {
            for replay in Recording::open(&self.recording[..size]).unwrap().replays() {
                self.recorded_frames += replay.frame_count() as u64;
                world.set_recorded(replay.id(), false).ok();
            }
        }
        self.game.someone(world).into_iter().for_each(|id| world.set_recorded(id, true).unwrap());
    }

    fn new_world<'a>(&self, def: &WorldDef<'_, 'a>, memory: &'a mut Memory) -> World<'a> {
        let mut world = World::new(def, memory).unwrap();
        if self.has_everything {
            everything::set_up(&mut world).unwrap();
        }
        world
    }
}

fn frames() -> u64 {
    std::env::var("SINEW_SOAK_FRAMES").map_or(4000, |count| count.parse().unwrap())
}

#[test]
fn a_long_game_gives_no_nan_and_takes_no_memory() {
    let bytes = PACKS.map(PackBuffer::from);
    let packs = bytes.each_ref().map(|bytes| Pack::open(bytes).unwrap());
    let lods = game::lods(&packs[0]);
    let crowds = packs.each_ref().map(|pack| game::crowds(pack, &lods));
    soak(frames(), crowds.each_ref().map(|crowds| game::world_def(crowds)), false);
}

#[test]
fn nor_does_a_shorter_one_with_every_feature() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime/tests/everything/hero.toml");
    let mut rig = rig::load(path, &RigOptions::default()).unwrap();
    rig.options.optimize = Optimize::Size;
    let bytes: PackBuffer = bake(&rig.character, &rig.options).unwrap().bytes;
    let packed = Pack::open(&bytes).unwrap();
    let crowds = [&everything::HERO, &packed].map(|hero| everything::crowds(hero, game::CAPACITY));
    soak((frames() / 20).max(1000), crowds.each_ref().map(|crowds| everything::world_def(crowds, 1)), true);
}

/// Swaps back and forth between the two worlds.
fn soak(frames: u64, mut defs: [WorldDef; 2], has_everything: bool) {
    defs.iter_mut().for_each(|def| def.max_recorded = 2);
    let [mut first, mut second] =
        defs.each_ref().map(|def| Memory::new(World::memory_size(def).unwrap()).unwrap());
    let world = World::new(&defs[0], &mut first).unwrap();
    let (output, snapshot) = (PackBuffer::zeroed(world.output_size()), vec![0; 2 * world.snapshot_size()]);
    let mut soak = Soak {
        game: Game(Random(1)),
        output,
        snapshot,
        posed: 0,
        transitions: 0,
        restores: 0,
        recording: vec![0; 2 * defs[0].recording_size as usize + 32],
        recorded_frames: 0,
        has_everything,
    };

    // A world can't outlive a turn of the loop, since its block is used again. A snapshot carries it over.
    world.snapshot(&mut soak.snapshot).unwrap();
    // The first set-up loads a pack.
    soak.new_world(&defs[1], &mut second);
    let allocations = allocation_counter::measure(|| {
        for _ in 0..frames / (2 * FRAMES_BETWEEN_SWAPS) {
            let mut old = soak.new_world(&defs[0], &mut first);
            old.restore(&soak.snapshot).unwrap();
            soak.play(&mut old);
            let mut new = soak.new_world(&defs[1], &mut second);
            new.take_over(&old).unwrap();
            soak.play(&mut new);
            old.take_over(&new).unwrap();
            old.snapshot(&mut soak.snapshot).unwrap();
        }
    });
    assert_eq!(allocations.count_total, 0);
    let Soak { posed, transitions, restores, recorded_frames, .. } = soak;
    println!(
        "{frames} frames: {posed} poses, {transitions} transitions, {restores} restores, {recorded_frames} recorded"
    );
    assert!(
        posed > 2 * frames
            && transitions > frames / 50
            && restores > frames / 100
            && recorded_frames > frames / 4,
        "the game did too little"
    );
}
