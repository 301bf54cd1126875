//! The blocks of a snapshot, as another release would have written them.

use sinew_runtime::glam::{Affine3A, Vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{CharacterId, CrowdDef, Error, Layer, Pack, PackBuffer, World, WorldDef};
use sinew_tests::fixture::with_world;
use xxhash_rust::xxh3::xxh3_64;

const HEADER: usize = 40;
const BLOCK_HEADER: usize = 24;

/// Lends `test` two characters, of which only one at a time can be in a transition. The first is walking.
fn with_pair(test: impl FnOnce(&mut World, &mut [u8], [CharacterId; 2])) {
    let bytes = PackBuffer::from(&include_bytes!("../../frozen/0.1/small.sinew")[..]);
    let pack = Pack::open(&bytes).unwrap();
    let mut crowds = [CrowdDef::new(&pack, 2)];
    crowds[0].max_transitions = 1;
    with_world(&WorldDef::new(&crowds), |world, output| {
        let ids = [(); 2].map(|()| world.spawn(0).unwrap());
        world.set_layers(ids[0], &[Layer::blend(0, 1.0)]).unwrap();
        world.set_transform(ids[0], Affine3A::from_translation(Vec3::X)).unwrap();
        world.update(0.1, output, &mut CallingThread).unwrap();
        test(world, output, ids);
    });
}

/// Of one character, or of the whole world.
fn save(world: &World, id: Option<CharacterId>) -> Vec<u8> {
    let mut bytes: Vec<u8> = vec![0; world.snapshot_size()];
    let size = match id {
        Some(id) => world.snapshot_character(id, &mut bytes),
        None => world.snapshot(&mut bytes),
    };
    bytes[..size.unwrap()].to_vec()
}

fn restore(world: &mut World, id: Option<CharacterId>, snapshot: &[u8]) -> Result<(), Error> {
    match id {
        Some(id) => world.restore_character(id, snapshot),
        None => world.restore(snapshot),
    }
}

/// The snapshot with its blocks changed by `edit`, and its size and checksum put right.
fn edited(snapshot: &[u8], edit: impl FnOnce(&mut Vec<Vec<u8>>)) -> Vec<u8> {
    let (mut rest, mut blocks) = (&snapshot[HEADER..], Vec::new());
    while !rest.is_empty() {
        let length: u64 = bytemuck::pod_read_unaligned(&rest[16..BLOCK_HEADER]);
        blocks.push(rest.split_off(..BLOCK_HEADER + length as usize).unwrap().to_vec());
    }
    edit(&mut blocks);
    let body: Vec<u8> = blocks.concat();
    [&snapshot[..24], bytemuck::bytes_of(&[body.len() as u64, xxh3_64(&body)]), &body].concat()
}

#[test]
fn blocks_have_their_own_tags_and_restore_in_any_order() {
    with_pair(|world, output, [walker, _]| {
        for id in [Some(walker), None] {
            let saved: Vec<u8> = save(world, id);
            let reversed = edited(&saved, |blocks| {
                blocks.reverse();
                let tags = std::collections::BTreeSet::from_iter(blocks.iter().map(|block| &block[..4]));
                assert_eq!(tags.len(), blocks.len());
            });
            world.update(0.1, output, &mut CallingThread).unwrap();
            restore(world, id, &reversed).unwrap();
            assert_eq!(save(world, id), saved);
        }
    });
}

#[test]
fn a_feature_that_is_newer_than_the_snapshot_starts_afresh() {
    for is_whole in [false, true] {
        with_pair(|world, _, [walker, _]| {
            let id = (!is_whole).then_some(walker);
            let older = edited(&save(world, id), |blocks| blocks.retain(|block| !block.starts_with(b"LAYR")));
            restore(world, id, &older).unwrap();
            assert_eq!(world.layers(walker).unwrap().len(), 0);
            assert_eq!(world.transform(walker).unwrap().translation(), Vec3::X);
        });
    }
}

#[test]
fn an_unknown_tag_or_a_later_version_is_refused_and_changes_nothing() {
    with_pair(|world, output, [walker, _]| {
        // The first byte of the last block's tag, and of its version.
        for (id, byte) in [(Some(walker), 0), (Some(walker), 4), (None, 0), (None, 4)] {
            let later = edited(&save(world, id), |blocks| blocks.last_mut().unwrap()[byte] += 1);
            world.update(0.1, output, &mut CallingThread).unwrap();
            let before: Vec<u8> = save(world, None);
            let refusal = restore(world, id, &later).unwrap_err().to_string();
            assert_eq!(refusal, "the snapshot is from a later release of Sinew");
            assert_eq!(save(world, None), before);
        }
    });
}

#[test]
fn a_character_that_finds_a_pool_full_is_left_as_it_was() {
    with_pair(|world, output, [walker, other]| {
        world.inertialize(walker, 1.0, None).unwrap();
        world.update(0.1, output, &mut CallingThread).unwrap();
        let (in_transition, before) = (save(world, Some(walker)), save(world, None));
        assert_eq!(
            world.restore_character(other, &in_transition),
            Err(Error::Full { what: "transitions", capacity: 1 })
        );
        assert_eq!(save(world, None), before);
    });
}
