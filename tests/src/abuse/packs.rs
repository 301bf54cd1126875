//! The runtime's own two parsers: packs and snapshots.

use std::hint::black_box;
use std::sync::LazyLock;

use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Backend, Kernels, LocalPose, Matrix3x4, Pack, PackBuffer, PackMemory, Playback, World};
use sinew_tools::profile::Random;
use xxhash_rust::xxh3::xxh3_64;

use super::game::{self, Game};
use super::seeds;
use crate::fixture::with_world;

/// A host would refuse a pack that asks for more, having been told the size first.
pub(super) const MOST_MEMORY: usize = 64 << 20;

/// Opens a pack, reads its lists and runs frames on it.
pub fn pack(bytes: &[u8]) -> bool {
    let buffer = PackBuffer::from(bytes);
    let Ok(pack) = Pack::open(&buffer) else { return false };
    // The stored hash, which opening doesn't check, lets a fuzzer choose the game.
    let backends: Vec<Backend> = Backend::available().collect();
    let backend: Backend = backends[pack.hash() as usize % backends.len()];
    black_box((read_lists(&pack), sinew_tools::bake::looks_of(&pack).is_ok()));
    run_kernels(&pack, backend);
    with_game(&pack, backend, |world, output| play(world, output, pack.hash(), true));
    true
}

fn read_lists(pack: &Pack) -> usize {
    let (skeleton, ik) = (pack.skeleton(), pack.ik());
    let graph = pack.graph().map_or(0, |graph| {
        let states = (0..graph.node_names().len()).flat_map(|node| graph.state_names(node));
        states.chain(graph.node_names()).map(str::len).sum::<usize>()
            + graph.parameters().map(black_box).count()
    });
    let meshes = pack.meshes().map(|mesh| {
        black_box((mesh.verify().is_ok(), mesh.indices().is_ok(), mesh.influences().is_ok()));
        mesh.primitives().map(black_box).count()
            + mesh.skin().map(black_box).count()
            + mesh.morphs().map(black_box).count()
    });
    [
        graph,
        meshes.sum(),
        skeleton.joints().map(black_box).count(),
        skeleton.curves().map(black_box).count(),
        ik.solvers().map(black_box).count(),
        ik.effectors().map(black_box).count(),
        pack.masks().map(black_box).count(),
        pack.colliders().map(black_box).count(),
        pack.event_names().map(black_box).count(),
        PackMemory::of(pack).kinds().count(),
    ]
    .iter()
    .sum()
}

fn run_kernels(pack: &Pack, backend: Backend) {
    let (kernels, mut pose) =
        (Kernels::with_backend(pack.skeleton(), backend), LocalPose::new(pack.skeleton()));
    for clip in pack.clips().take(16) {
        for share in [0.37, 1.0] {
            kernels.sample(clip, share * clip.duration(), Playback::Clamp, &mut pose).unwrap();
        }
        black_box((clip.name(), clip.motion().root_delta(0.0, clip.duration())));
    }
    kernels.drive(pack, &mut pose).unwrap();
    kernels.local_to_model(&pose, &mut vec![Matrix3x4::IDENTITY; pack.skeleton().joint_count()]).unwrap();
}

/// `None` if no world can be made of the pack.
pub(super) fn with_game<R>(
    pack: &Pack,
    backend: Backend,
    work: impl FnOnce(&mut World, &mut [u8]) -> R,
) -> Option<R> {
    let lods = game::lods(pack);
    let crowds = game::crowds(pack, &lods);
    let mut def = game::world_def(&crowds);
    def.backend = backend;
    World::memory_size(&def).ok().filter(|&size| size <= MOST_MEMORY).map(|_| with_world(&def, work))
}

pub(super) fn play(world: &mut World, output: &mut [u8], seed: u64, populates: bool) {
    let mut game = Game(Random(seed));
    if populates {
        game.populate(world);
    }
    for _ in 0..4 {
        game.frame(world, output, &mut CallingThread).unwrap();
        black_box(game::read_everything(world));
        (0..4).for_each(|_| game.act(world));
    }
}

/// What the snapshots are of.
pub(super) static SNAPSHOT_PACKS: LazyLock<Vec<PackBuffer>> =
    LazyLock::new(|| seeds::packs().iter().map(|bytes| PackBuffer::from(&bytes[..])).collect());

/// Restores a world, or one character, and runs frames. The first byte chooses the pack.
pub fn snapshot(bytes: &[u8]) -> bool {
    let Some((&choice, bytes)) = bytes.split_first() else { return false };
    let pack = Pack::open(&SNAPSHOT_PACKS[usize::from(choice) % SNAPSHOT_PACKS.len()]).unwrap();
    with_game(&pack, Backend::detect(), |world, output| restore_forged(world, output, bytes)).unwrap_or(false)
}

/// The size and the checksum are put right first, as someone who forges a saved game would.
pub(super) fn restore_forged(world: &mut World, output: &mut [u8], snapshot: &[u8]) -> bool {
    let mut bytes: Vec<u8> = snapshot.to_vec();
    if let Some((header, body)) = bytes.split_first_chunk_mut::<40>() {
        header[24..].copy_from_slice(bytemuck::bytes_of(&[body.len() as u64, xxh3_64(body)]));
    }
    Game(Random(0)).populate(world);
    let ids = [world.characters().next().unwrap(), world.characters().last().unwrap()];
    let restored: bool =
        world.restore(&bytes).is_ok() || ids.iter().any(|&id| world.restore_character(id, &bytes).is_ok());
    black_box(game::read_everything(world));
    // Also after a refusal, which may have come halfway.
    play(world, output, 1, false);
    world.snapshot(&mut vec![0; world.snapshot_size()]).unwrap();
    restored
}
