//! The cache of decoded keys changes no bit, whatever its size and whatever it has held.

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use sinew_runtime::jobs::{CallingThread, Executor, Pool};
use sinew_runtime::{Backend, CharacterId, CrowdDef, Layer, Pack, Playback, World, WorldDef};
use sinew_tests::fixture::{baked, random_character, random_rotation, with_world};
use sinew_tests::seeded;
use sinew_tools::bake::{BakeOptions, Optimize, bake, bake_clips};
use sinew_tools::profile::Random;
use sinew_tools::source::{Character, Clip, Track};

/// Of these skeletons.
const PAGE: u32 = 16 << 10;
const CHARACTERS: u32 = 20;
const LONG: usize = 5;

/// A random character with one more clip, which takes many pages, and whose first joint keeps spinning.
fn with_long_clip(seed: u64, joints: usize, frames: u32) -> Character {
    let (mut character, random) = (random_character(seed, joints), &mut Random(seed));
    let times = Vec::from_iter((0..frames).map(|frame| f64::from(frame) / 30.0));
    let mut clip = Clip::new("long", &character.skeleton, times[times.len() - 1]);
    for (index, tracks) in clip.joints.iter_mut().enumerate() {
        let (start, speed) = (random_rotation(random, 3.0), if index == 0 { 9.0 } else { 0.1 });
        let turn = |time: &f64| start * DQuat::from_rotation_y(speed * time + (3.0 * time).sin() / 3.0);
        tracks.rotation = Some(Track::linear(&times[..], times.iter().map(turn).collect()));
    }
    let places = times.iter().map(|time| DVec3::new(time.sin(), 0.0, 0.1 * time));
    clip.joints[0].translation = Some(Track::linear(&times[..], places.collect()));
    character.clips.push(clip);
    character
}

fn with_cache<R>(
    pack: &Pack,
    size: u32,
    backend: Backend,
    test: impl FnOnce(&mut World, &mut [u8]) -> R,
) -> R {
    let mut crowds = [CrowdDef::new(pack, CHARACTERS)];
    crowds[0].max_added_clips = 6;
    let mut def = WorldDef::new(&crowds);
    (def.key_cache_size, def.backend, def.max_workers) = (size, backend, 2);
    with_world(&def, |world, output| {
        (0..CHARACTERS).for_each(|_| _ = world.spawn(0).unwrap());
        test(world, output)
    })
}

fn give(world: &mut World, mut layers: impl FnMut() -> Vec<Layer>) {
    for id in world.characters().collect::<Vec<CharacterId>>() {
        world.set_layers(id, &layers()).unwrap();
    }
}

/// Each frame's output.
fn play(world: &mut World, output: &mut [u8], frames: usize, executor: &mut dyn Executor) -> Vec<Vec<u8>> {
    let frame = |_| {
        let allocations = allocation_counter::measure(|| world.update(1.0 / 47.0, output, executor).unwrap());
        assert_eq!(allocations.count_total, 0);
        output.to_vec()
    };
    (0..frames).map(frame).collect()
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn every_kind_of_layer_has_the_decoders_bits(seed: u64, joints in 1..60usize, frames in 30..130u32) {
        let bytes = baked(&with_long_clip(seed, joints, frames));
        let pack = Pack::open(&bytes).unwrap();
        for backend in Backend::available() {
            let run = |size: u32, executor: &mut dyn Executor| with_cache(&pack, size, backend, |world, output| {
                let mut random = Random(seed);
                give(world, || {
                    let mut layers = [Layer::blend(LONG, 0.6), Layer::blend(0, 0.3), Layer::overlay(LONG, 0.5), Layer::add(3, 0.7)];
                    layers.iter_mut().for_each(|layer| layer.time = random.between(0.0, f64::from(frames) / 30.0));
                    layers[2].playback = Playback::Clamp;
                    layers[..random.between(1.0, 5.0) as usize].to_vec()
                });
                (play(world, output, 50, executor), world.cached_key_bytes())
            });
            let (decoded, none) = run(0, &mut CallingThread);
            let (cached, all) = run(WorldDef::AUTOMATIC, &mut Pool::new(2).unwrap());
            let (cramped, one) = run(2 * PAGE, &mut CallingThread);
            prop_assert!(none == 0 && (1..=2 * PAGE as usize).contains(&one) && all >= one, "{none} {one} {all}");
            prop_assert!(cached == decoded && cramped == decoded);
        }
    }
}

#[test]
fn pages_that_are_no_longer_read_make_room() {
    let bytes = baked(&with_long_clip(1, 20, 600));
    let pack = Pack::open(&bytes).unwrap();
    let run = |size: u32| {
        with_cache(&pack, size, Backend::detect(), |world, output| {
            let mut random = Random(2);
            give(world, || vec![Layer::blend(LONG, 1.0).at_time(random.between(0.0, 1.0)).at_speed(0.5)]);
            (play(world, output, 900, &mut CallingThread), world.cached_key_bytes())
        })
    };
    let ((cached, used), (decoded, _)) = (run(4 * PAGE), run(0));
    assert!(cached == decoded && used == 4 * PAGE as usize);
}

#[test]
fn a_clip_that_takes_a_dropped_ones_place_has_its_own_keys() {
    let first: Character = with_long_clip(3, 12, 40);
    let mut second: Character = first.clone();
    second.clips[LONG].joints.rotate_left(1);
    let bytes = baked(&Character { clips: first.clips[..1].into(), ..first.clone() });
    let base = Pack::open(&bytes).unwrap();
    let added = [first, second].map(|it| {
        let bytes = Box::leak(Box::new(bake_clips(&it, &base, &BakeOptions::default()).unwrap().bytes));
        &*Box::leak(Box::new(Pack::open(bytes).unwrap()))
    });
    let run = |size: u32| {
        with_cache(&base, size, Backend::detect(), |world, output| {
            added.map(|pack| {
                world.add_clips(pack).unwrap();
                let clip: usize = world.find_clip(0, "long").unwrap();
                give(world, || vec![Layer::blend(clip, 1.0)]);
                let frames: Vec<Vec<u8>> = play(world, output, 10, &mut CallingThread);
                assert_eq!(world.cached_key_bytes() > 0, size > 0);
                world.drop_clips(pack).unwrap();
                frames
            })
        })
    };
    let decoded = run(0);
    assert!(run(WorldDef::AUTOMATIC) == decoded && decoded[0] != decoded[1]);
}

#[test]
fn it_takes_no_more_memory_than_it_is_given_or_its_clips_can_fill() {
    let character: Character = with_long_clip(4, 20, 600);
    let size = |optimize: Optimize, key_cache_size: u32, crowds: usize| {
        let bytes = bake(&character, &BakeOptions { optimize, ..BakeOptions::default() }).unwrap().bytes;
        let pack = Pack::open(&bytes).unwrap();
        let crowds = vec![CrowdDef::new(&pack, 1); crowds];
        let sizes = [0, key_cache_size].map(|size| {
            let mut def = WorldDef::new(&crowds);
            def.key_cache_size = size;
            World::memory_size(&def).unwrap()
        });
        (sizes[1] - sizes[0]) / PAGE as usize
    };
    assert_eq!(size(Optimize::Speed, 1 << 30, 1), 0);
    assert_eq!(size(Optimize::Size, 3 * PAGE + 100, 1), 3);
    let whole: usize = size(Optimize::Size, 1 << 30, 1);
    assert!((15..40).contains(&whole), "{whole}");
    assert_eq!(size(Optimize::Size, 1 << 30, 3), whole, "crowds of one pack share their pages");
}
