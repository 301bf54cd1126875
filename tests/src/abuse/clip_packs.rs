//! Packs of clips that a running world adds, streams and drops.

use std::hint::black_box;
use std::sync::LazyLock;

use sinew_runtime::jobs::Memory;
use sinew_runtime::{CrowdDef, Layer, Pack, PackBuffer, Play, World};
use sinew_tools::bake::{BakeOptions, Optimize, bake_clips};
use sinew_tools::rig::{self, RigOptions};

use super::game;
use super::packs::play;
use crate::frozen;

const MOST_CLIPS: u32 = 8;

static BASE: LazyLock<Pack> = LazyLock::new(|| frozen::pack("0.2/open"));

/// Adds a pack to a world, plays its clips in slots and layers, streams them, and drops it while they play.
pub fn clip_pack(bytes: &[u8]) -> bool {
    let buffer = PackBuffer::from(bytes);
    let Ok(pack) = Pack::open(&buffer) else { return false };
    let lods = game::lods(&BASE);
    let mut crowds: Vec<CrowdDef> = game::crowds(&BASE, &lods);
    crowds.iter_mut().for_each(|crowd| crowd.max_added_clips = MOST_CLIPS / 2);
    let def = game::world_def(&crowds);
    let mut memory = Memory::new(World::memory_size(&def).unwrap()).unwrap();
    let mut world = World::new(&def, &mut memory).unwrap();
    let mut output = PackBuffer::zeroed(world.output_size());
    if world.add_streamed_clips(&pack).is_err() && world.add_clips(&pack).is_err() {
        return false;
    }
    let clips: Vec<usize> = world.added_clips(&pack).collect();
    for &clip in clips.iter().cycle().take(game::CAPACITY as usize) {
        let [layered, with_slot] = [0, 1].map(|crowd| world.spawn(crowd).unwrap());
        // A clip's kind decides which of these are refused.
        for layer in [Layer::blend(clip, 1.0), Layer::add(clip, 0.5)] {
            world.set_layers(layered, &[Layer::blend(0, 0.5), layer]).ok();
        }
        world.play(with_slot, 0, &Play::new(clip)).ok();
    }
    play(&mut world, &mut output, pack.hash(), false);

    let mut loads: Vec<usize> = Vec::new();
    world.plan_streaming(1 << 20, usize::MAX, &mut |request| {
        black_box(&request.pack.bytes()[request.bytes.clone()]);
        loads.extend(request.load.then_some(request.clip));
    });
    loads.into_iter().for_each(|clip| world.set_resident(clip, true).unwrap());
    let mut snapshot: Vec<u8> = vec![0; world.snapshot_size()];
    world.snapshot(&mut snapshot).unwrap();
    play(&mut world, &mut output, 1, false);

    world.drop_clips(&pack).unwrap();
    world.restore(&snapshot).unwrap();
    play(&mut world, &mut output, 2, false);
    true
}

/// Short clips of each kind, in both encodings, streamed or not. They move joints that the base's clips don't.
pub(super) fn seeds() -> Vec<Vec<u8>> {
    let text = "sources = ['builtin:humanoid']
        meshes = false
        skeleton.strip = ['LeftHand/**', 'RightHand/**']
        clips.rest = { take = 'idle', frames = [0, 4], events = [{ name = 'hit', times = [0, 0.1], text = 'a' }] }
        clips.step = { take = 'walk', frames = [0, 4], velocity = 'feet', sections = [{ name = 'all' }] }
        clips.nod = { take = 'wave', frames = [0, 3], additive = 'mesh' }";
    let character = rig::parse(text, &RigOptions::default()).unwrap().character;
    let seed = |(optimize, stream): (Optimize, bool)| {
        let options = BakeOptions { optimize, stream, ..BakeOptions::default() };
        bake_clips(&character, &BASE, &options).unwrap().bytes.to_vec()
    };
    let mut seeds = Vec::from([(Optimize::Size, true), (Optimize::Speed, false)].map(seed));
    seeds.push(frozen::pack("0.2/more").bytes().to_vec());
    seeds
}
