//! State that is carried over: from the snapshots of release 0.1, and from one pack to another.

use std::hint::black_box;
use std::sync::LazyLock;

use sinew_runtime::{Backend, Pack, PackBuffer, WorldDef};

use super::game;
use super::packs::{SNAPSHOT_PACKS, play, restore_forged, with_game};
use crate::fixture::with_world;
use crate::frozen;

/// Each pack of release 0.1, and the one whose clips it plays.
const RELEASED: [[&str; 2]; 6] =
    [["hero"; 2], ["giant", "hero"], ["small"; 2], ["lid"; 2], ["twin", "lid"], ["flag"; 2]];

static RELEASED_PACKS: LazyLock<[[Pack; 2]; 6]> =
    LazyLock::new(|| RELEASED.map(|names| names.map(|name| frozen::pack(&format!("0.1/{name}")))));

/// As [`snapshot`](super::snapshot), in the worlds that release 0.1 saved.
pub fn old_snapshot(bytes: &[u8]) -> bool {
    let Some((&choice, bytes)) = bytes.split_first() else { return false };
    let [pack, source] = &RELEASED_PACKS[usize::from(choice) % RELEASED.len()];
    let crowds = [frozen::crowd(pack, source)];
    with_world(&WorldDef::new(&crowds), |world, output| restore_forged(world, output, bytes))
}

pub(super) fn old_snapshots() -> Vec<Vec<u8>> {
    let seeds = (0..).zip(RELEASED).flat_map(|(choice, [name, _])| {
        ["world", "character"]
            .map(|kind| [vec![choice], frozen::file(&format!("0.1/{name}.{kind}"))].concat())
    });
    seeds.collect()
}

/// Swaps a running world's pack for this one, and back. The first byte chooses the running world's.
pub fn swap(bytes: &[u8]) -> bool {
    let Some((&choice, bytes)) = bytes.split_first() else { return false };
    let buffer = PackBuffer::from(bytes);
    let Ok(new_pack) = Pack::open(&buffer) else { return false };
    let old_pack = Pack::open(&SNAPSHOT_PACKS[usize::from(choice) % SNAPSHOT_PACKS.len()]).unwrap();
    let swapped = with_game(&new_pack, Backend::detect(), |new, new_output| {
        with_game(&old_pack, Backend::detect(), |old, old_output| {
            play(old, old_output, new_pack.hash(), true);
            let is_taken: bool = new.take_over(old).is_ok();
            black_box(game::read_everything(new));
            play(new, new_output, 1, false);
            old.take_over(new).ok();
            play(old, old_output, 2, false);
            is_taken
        })
    });
    swapped.flatten().unwrap_or(false)
}

/// Each pack after itself, and after its neighbour, which has other features.
pub(super) fn swaps() -> Vec<Vec<u8>> {
    let seeds = (0_u8..).zip(SNAPSHOT_PACKS.iter());
    seeds.flat_map(|(own, bytes)| [own, own + 1].map(|choice| [&[choice], &bytes[..]].concat())).collect()
}
