//! Crowds: their poses, their output, their handles and their frames.

use glam::{Affine3A, DAffine3};
use proptest::prelude::*;
use sinew_runtime::jobs::{CallingThread, Executor, Memory, MemoryError, Pool};
use sinew_runtime::{
    Backend, CharacterId, ClipKind, CrowdDef, Error, Kernels, Layer, LayerMode, LocalPose, MatrixLayout,
    OutputKind, OutputSpace, Pack, PackBuffer, Playback, World, WorldDef, Writes,
};
use sinew_tests::fixture::{
    baked, matrices, matrix_error, random_character, random_rotation, random_vector, with_world,
};
use sinew_tests::reference::{self, Pose};
use sinew_tests::seeded;
use sinew_tools::profile::Random;
use sinew_tools::source::Character;

use crate::kernels::{FLIPS, FORMATS, UNTOUCHED, assert_laid_out, weights};

const STEP: f64 = 1.0 / 60.0;

/// Up to six layers of every kind, for a `random_character`.
fn random_layers(random: &mut Random) -> Vec<Layer> {
    let count = random.between(0.0, 7.0) as usize;
    let layer = |_| {
        let mut pick = |count: usize| random.between(0.0, count as f64) as usize;
        let (clip, weight) = (pick(5), pick(11) as f32 / 10.0);
        let mut layer = if clip > 2 {
            Layer::add
        } else if pick(3) == 0 {
            Layer::overlay
        } else {
            Layer::blend
        }(clip, weight);
        layer.mask = Some(pick(6)).filter(|&mask| mask < 2);
        layer.playback =
            [Playback::Loop, Playback::Clamp, Playback::PingPong, Playback::ReverseLoop][pick(4)];
        layer.at_time(random.between(-1.0, 1.0)).at_speed(random.between(-2.0, 2.0) as f32)
    };
    (0..count).map(layer).collect()
}

pub fn random_transform(random: &mut Random) -> Affine3A {
    Affine3A::from_rotation_translation(
        random_rotation(random, 3.1).as_quat(),
        random_vector(random, 2.0).as_vec3(),
    )
}

/// The same for the same `seed`, wherever the character lands.
pub fn spawn(world: &mut World, crowd: usize, seed: u64) -> CharacterId {
    let (id, random) = (world.spawn(crowd).unwrap(), &mut Random(seed));
    world.set_layers(id, &random_layers(random)).unwrap();
    world.set_transform(id, random_transform(random)).unwrap();
    id
}

pub fn crowd<'a>(pack: &'a Pack, capacity: u32) -> CrowdDef<'a, 'a> {
    let mut crowd = CrowdDef::new(pack, capacity);
    crowd.max_layers = 6;
    crowd
}

/// The character's layers as they stand, combined by the reference.
pub fn expected_pose(world: &World, id: CharacterId, source: &Character) -> Pose {
    let pack = world.pack(id.crowd()).unwrap();
    let sample = |layer: Layer| {
        let (clip, mut pose) = (pack.clip(layer.clip).unwrap(), LocalPose::new(pack.skeleton()));
        Kernels::new(pack.skeleton()).sample(clip, layer.time, layer.playback, &mut pose).unwrap();
        (
            layer.mode,
            clip.kind(),
            Pose::read(pack.skeleton(), &pose),
            weights(source, layer.weight, layer.mask.unwrap_or(2)),
        )
    };
    let samples: Vec<_> = world.layers(id).unwrap().map(sample).collect();
    let blended = samples
        .iter()
        .filter(|sample| sample.0 == LayerMode::Blend)
        .map(|sample| (&sample.2, sample.3.clone()));
    let base = Pose::average(&blended.collect::<Vec<_>>(), &Pose::rest(pack.skeleton()));
    samples.iter().fold(base, |pose, (mode, kind, layer, weights)| match (mode, kind) {
        (LayerMode::Blend, _) => pose,
        (LayerMode::Overlay, _) => pose.overlay(layer, weights),
        (_, ClipKind::Additive) => pose.add(layer, weights),
        _ => pose.add_in_mesh_space(pack.skeleton(), layer, weights),
    })
}

fn placed(world: &World, id: CharacterId, matrices: Vec<DAffine3>) -> Vec<DAffine3> {
    let transform = reference::matrix(&world.transform(id).unwrap());
    matrices.into_iter().map(|matrix| transform * matrix).collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn crowds_match_the_reference(seed: u64, joints in [1..70usize, 1..12usize], count in 1..30u32) {
        let sources = joints.map(|joints| random_character(seed ^ joints as u64, joints));
        let bytes = sources.each_ref().map(baked);
        let packs = bytes.each_ref().map(|bytes| Pack::open(bytes).unwrap());
        let crowds = packs.each_ref().map(|pack| crowd(pack, count));
        for backend in Backend::available() {
            let mut def = WorldDef::new(&crowds);
            def.backend = backend;
            with_world(&def, |world, output| {
                let ids: Vec<CharacterId> = (0..2 * u64::from(count)).map(|n| spawn(world, n as usize % 2, seed ^ n)).collect();
                (0..3).for_each(|_| world.update(STEP, output, &mut CallingThread).unwrap());
                for id in ids {
                    let palette = expected_pose(world, id, &sources[id.crowd()]).palette(packs[id.crowd()].skeleton());
                    let error = matrix_error(&matrices(world, output, id), &placed(world, id, palette));
                    // A sampled rotation has unit length only to the clip's precision, unlike the reference's.
                    assert!(error < 2e-4, "{id:?} is {error:e} off on {backend:?}");
                }
            });
        }
    }

    #[test]
    fn output_takes_any_layout_and_leaves_the_gaps(
        seed: u64,
        (format, flip, misalignment) in (0..4usize, 0..4usize, prop::sample::select(vec![0, 1, 4, 16, 32])),
        [gap, character_gap] in [prop::sample::select(vec![0, 0, 3, 16]), prop::sample::select(vec![0, 0, 5, 64])],
        [skinning, in_world, streamed] in any::<[bool; 3]>(),
        order in prop::option::of(prop::collection::vec(0..20u16, 1..30)),
    ) {
        let bytes = baked(&random_character(seed, 20));
        let pack = Pack::open(&bytes).unwrap();
        let mut layout = MatrixLayout::new(FORMATS[format]);
        (layout.stride, layout.flip, layout.joints) = (layout.format.size() + gap, FLIPS[flip], order.as_deref());
        let mut crowds = [crowd(&pack, 21); 2];
        let [plain, shaped] = crowds.each_mut().map(|crowd| &mut crowd.output);
        plain.kind = if skinning { OutputKind::Palette } else { OutputKind::Model };
        (shaped.kind, shaped.layout) = (plain.kind, layout);
        shaped.character_stride = layout.size(pack.skeleton()) + character_gap;
        shaped.space = if in_world { OutputSpace::World } else { OutputSpace::Character };
        shaped.writes = if streamed { Writes::Streamed } else { Writes::Cached };
        for backend in Backend::available() {
            let mut def = WorldDef::new(&crowds);
            def.backend = backend;
            with_world(&def, |world, plain_output| {
                let mut pairs: Vec<[CharacterId; 2]> = (0..20).map(|n| [0, 1].map(|crowd| spawn(world, crowd, seed ^ n))).collect();
                pairs.remove(9).iter().for_each(|&id| world.despawn(id).unwrap());
                pairs.iter().filter(|_| !in_world).for_each(|[plain, _]| world.set_transform(*plain, Affine3A::IDENTITY).unwrap());
                let mut output = PackBuffer::from(&vec![UNTOUCHED; misalignment + world.output_size()][..]);
                let output = &mut output[misalignment..];
                world.update(STEP, output, &mut CallingThread).unwrap();
                world.evaluate(plain_output, &mut CallingThread).unwrap();
                for [plain, shaped] in pairs {
                    assert_laid_out(&output[world.output_range(shaped).unwrap()], &layout, &matrices(world, plain_output, plain));
                    [plain, shaped].iter().for_each(|&id| output[world.output_range(id).unwrap()].fill(UNTOUCHED));
                }
                assert!(output.iter().all(|&byte| byte == UNTOUCHED));
            });
        }
    }
}

#[test]
fn bits_depend_on_neither_threads_nor_neighbours() {
    let bytes = baked(&random_character(3, 40));
    let pack = Pack::open(&bytes).unwrap();
    let run = |backend: Backend, seeds: &[u64], executor: &mut dyn Executor| {
        let crowds = [crowd(&pack, 700)];
        let mut def = WorldDef::new(&crowds);
        (def.backend, def.max_workers) = (backend, executor.workers() as u32);
        with_world(&def, |world, output| {
            let ids: Vec<CharacterId> = seeds.iter().map(|&seed| spawn(world, 0, seed)).collect();
            (0..4).for_each(|_| world.update(STEP, output, executor).unwrap());
            ids.iter().map(|&id| output[world.output_range(id).unwrap()].to_vec()).collect::<Vec<_>>()
        })
    };
    let seeds: Vec<u64> = (0..699).collect();
    for backend in Backend::available() {
        let alone = run(backend, &seeds, &mut CallingThread);
        for threads in [2, 8] {
            assert!(run(backend, &seeds, &mut Pool::new(threads).unwrap()) == alone);
        }
        for few in [1, 2, 3, 11].map(|count| &seeds[5..5 + count]).into_iter().chain(seeds[..30].chunks(1)) {
            assert!(run(backend, few, &mut CallingThread) == alone[few[0] as usize..][..few.len()]);
        }
    }
}

#[test]
fn frames_and_changes_between_them_allocate_nothing() {
    let bytes = baked(&random_character(4, 30));
    let layers = [
        Layer::blend(0, 1.0),
        Layer::blend(1, 2.0).masked(0),
        Layer::overlay(2, 0.5),
        Layer::add(3, 0.5),
        Layer::add(4, 0.5),
    ];
    let mut pool = Pool::new(2).unwrap();
    let opening = allocation_counter::measure(|| assert!(Pack::open(&bytes).is_ok()));
    let pack = Pack::open(&bytes).unwrap();
    let crowds = [crowd(&pack, 300)];
    let mut def = WorldDef::new(&crowds);
    (def.max_workers, def.max_attachments) = (2, 10);
    let mut memory = Memory::new(World::memory_size(&def).unwrap()).unwrap();
    let mut output = vec![0; 300 * 32 * 48];
    let running = allocation_counter::measure(|| {
        let mut world = World::new(&def, &mut memory).unwrap();
        let first = world.spawn(0).unwrap();
        for frame in 0..299 {
            let id = world.spawn(0).unwrap();
            world.set_layers(id, &layers).unwrap();
            world.attach(id, first, 3, Affine3A::IDENTITY).unwrap();
            world.update(STEP, &mut output, &mut pool).unwrap();
            world.update(STEP, &mut output, &mut CallingThread).unwrap();
            if frame % 5 == 0 { world.despawn(id) } else { world.detach(id) }.unwrap();
        }
        assert!(world.stats().clips_sampled > 0);
    });
    assert_eq!((opening.count_total, running.count_total), (0, 0));
}

fn with_small_world(test: impl FnOnce(&mut World, &mut [u8])) {
    let bytes = baked(&random_character(5, 6));
    with_world(&WorldDef::new(&[CrowdDef::new(&Pack::open(&bytes).unwrap(), 3)]), test);
}

#[test]
fn clocks_hold_wrap_and_never_drift() {
    with_small_world(|world, _| {
        let (id, duration) = (world.spawn(0).unwrap(), world.pack(0).unwrap().clip(0).unwrap().duration());
        let layer = Layer::blend(0, 1.0).at_time(duration / 4.0);
        world.set_layers(id, &[layer, layer.at_speed(-1.0), layer.with_playback(Playback::Clamp)]).unwrap();
        // Ten hours are a whole number of cycles plus this.
        let steps = (36_000.0 / duration).round() as u32 * 8 + 3;
        (0..steps).for_each(|_| world.advance(duration / 8.0, &mut CallingThread).unwrap());
        for (layer, phase) in world.layers(id).unwrap().zip([0.625, 0.875, 1.0]) {
            assert!((layer.time - phase * duration).abs() < 1e-8, "{layer:?}");
        }
    });
}

#[test]
fn a_despawned_handle_is_stale_even_when_its_slot_is_used_again() {
    with_small_world(|world, _| {
        let ids = [(); 3].map(|()| world.spawn(0).unwrap());
        assert!(matches!(world.spawn(0), Err(Error::Full { capacity: 3, .. })));
        world.set_layers(ids[1], &[Layer::blend(0, 1.0)]).unwrap();
        world.despawn(ids[1]).unwrap();
        let again = world.spawn(0).unwrap();
        assert_eq!((again.slot(), world.layers(again).unwrap().len()), (1, 0));
        assert!(world.characters().eq([ids[0], again, ids[2]]));
        for stale in
            [ids[1], bytemuck::Zeroable::zeroed(), bytemuck::cast(u64::MAX), bytemuck::cast([3u32, 1])]
        {
            assert_eq!(world.despawn(stale), Err(Error::StaleId));
            assert_eq!(world.set_layers(stale, &[]), Err(Error::StaleId));
            assert_eq!(world.output_range(stale), Err(Error::StaleId));
        }
    });
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    with_small_world(|world, output| {
        let (id, good) = (world.spawn(0).unwrap(), Layer::blend(0, 1.0));
        world.set_layers(id, &[good]).unwrap();
        let mut refusal =
            |layer: Layer| world.set_layers(id, &[Layer::blend(1, 1.0), layer]).unwrap_err().to_string();
        assert_eq!(refusal(Layer::blend(5, 1.0)), "there is no clip 5: there are 5");
        assert_eq!(refusal(good.masked(2)), "there is no mask 2: there are 2");
        assert_eq!(refusal(good.at_time(f64::NAN)), "the time is NaN or infinite");
        assert_eq!(refusal(good.at_speed(f32::INFINITY)), "the speed is NaN or infinite");
        assert!(refusal(Layer::blend(0, f32::NAN)).starts_with("the weight is NaN"));
        assert!(refusal(Layer::overlay(0, 2.0)).starts_with("the weight is above 1"));
        assert!(
            refusal(Layer::blend(3, 1.0)).contains("additive")
                && refusal(Layer::add(0, 1.0)).contains("additive")
        );
        assert!(matches!(world.set_layers(id, &[good; 5]), Err(Error::Full { capacity: 4, .. })));
        assert_eq!(world.set_layer_weight(id, 0, -1.0), Err(Error::BadWeight(-1.0)));
        assert_eq!(world.set_transform(id, Affine3A::NAN), Err(Error::NotFinite("transform")));
        assert_eq!(world.update(f64::NAN, output, &mut CallingThread), Err(Error::NotFinite("time step")));
        let short = world.update(STEP, &mut output[1..], &mut CallingThread);
        assert_eq!(short, Err(Error::ShortBuffer { buffer: "output", needed: 1152, given: 1151 }));
        assert!(world.layers(id).unwrap().eq([good]) && output.iter().all(|&byte| byte == 0));
    });
}

#[test]
fn a_short_block_is_refused_and_a_character_is_small() {
    let bytes = baked(&sinew_tools::builtin::character());
    let pack = Pack::open(&bytes).unwrap();
    let sized = |count: u32| World::memory_size(&WorldDef::new(&[CrowdDef::new(&pack, count)])).unwrap();
    assert!(sized(20_000) - sized(10_000) <= 256 * 10_000);
    let (needed, mut memory) = (sized(10), Memory::new(sized(10) - 1).unwrap());
    let refused = World::new(&WorldDef::new(&[CrowdDef::new(&pack, 10)]), &mut memory).unwrap_err();
    assert_eq!(refused, Error::Memory(MemoryError::TooSmall { needed, given: needed - 1 }));
}
