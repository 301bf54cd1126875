//! The runtime's parser of recordings.

use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Pack, Recording, ReplayWorld, World, WorldDef};
use sinew_tools::profile::Random;
use xxhash_rust::xxh3::xxh3_64;

use super::game::{self, Game};
use super::packs::{MOST_MEMORY, SNAPSHOT_PACKS};
use crate::fixture::with_world;

/// Replays each character, and gives its input to a second world. The size and the checksum are put right first.
pub fn recording(bytes: &[u8]) -> bool {
    let mut bytes: Vec<u8> = bytes.to_vec();
    if let Some((header, body)) = bytes.split_first_chunk_mut::<32>() {
        header[16..].copy_from_slice(bytemuck::bytes_of(&[body.len() as u64, xxh3_64(body)]));
    }
    let packs = Vec::from_iter(SNAPSHOT_PACKS.iter().map(|bytes| Pack::open(bytes).unwrap()));
    let Ok(recording) = Recording::open(&bytes) else { return false };
    recording.replays().take(4).all(|mut replay| {
        let Some(crowd) = packs.iter().find_map(|pack| replay.crowd(pack, pack).ok()) else { return false };
        let crowds = [crowd, replay.edited_crowd(crowd.pack, crowd.pack).unwrap()];
        let [own, edited] = [&crowds[..1], &crowds[1..]].map(WorldDef::new);
        [own, edited].iter().all(|def| World::memory_size(def).is_ok_and(|size| size <= MOST_MEMORY))
            && with_world(&own, |world, output| {
                world.spawn(0).unwrap();
                with_world(&edited, |other, other_output| {
                    (0..replay.frame_count().min(16)).all(|_| {
                        replay.begin_frame(world, Some(other)).is_ok()
                            && replay
                                .finish_frame(
                                    ReplayWorld { world, output },
                                    Some(ReplayWorld { world: other, output: other_output }),
                                )
                                .is_ok()
                    })
                })
            })
    })
}

/// A few frames of the last character of each pack.
pub(super) fn seeds() -> Vec<Vec<u8>> {
    let seed = |(index, bytes): (u64, &sinew_runtime::PackBuffer)| {
        let pack = Pack::open(bytes).unwrap();
        let (lods, mut game) = (game::lods(&pack), Game(Random(index)));
        let crowds = game::crowds(&pack, &lods);
        let mut def: WorldDef = game::world_def(&crowds);
        def.max_recorded = 1;
        World::memory_size(&def).ok()?;
        with_world(&def, |world, output| {
            game.populate(world);
            let last = world.characters().last()?;
            world.set_recorded(last, true).ok()?;
            for _ in 0..4 {
                game.frame(world, output, &mut CallingThread).unwrap();
                (0..12).for_each(|_| game.act(world));
            }
            sinew_tools::recording::saved(world).ok()
        })
    };
    (0..).zip(SNAPSHOT_PACKS.iter()).filter_map(seed).collect()
}
