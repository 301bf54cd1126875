//! What the fuzz targets in `tests/fuzz` run, and the quick tests that stand in for them in CI.
//!
//! Each target takes any bytes. It may refuse them, but must not panic, hang or take much memory, and
//! says whether it accepted them.

mod clip_packs;
pub mod game;
mod host;
mod migrations;
mod packs;
mod recordings;
mod rigid;
pub mod seeds;
mod sources;
mod steering;
mod timelines;

pub use clip_packs::clip_pack;
pub use migrations::{old_snapshot, swap};
pub use packs::{pack, snapshot};
pub use recordings::recording;
pub use sources::{bvh, gltf, obj, rig};
pub use timelines::{scene, script};

/// One parser, and what is done with whatever it accepts.
pub struct Target {
    /// As `cargo fuzz` knows it.
    pub name: &'static str,
    /// Tries one input.
    pub run: fn(&[u8]) -> bool,
    /// Makes good inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Every parser that this project wrote.
pub const TARGETS: [Target; 12] = [
    Target { name: "pack", run: pack, seeds: seeds::packs },
    Target { name: "snapshot", run: snapshot, seeds: seeds::snapshots },
    Target { name: "old_snapshot", run: old_snapshot, seeds: migrations::old_snapshots },
    Target { name: "swap", run: swap, seeds: migrations::swaps },
    Target { name: "clip_pack", run: clip_pack, seeds: clip_packs::seeds },
    Target { name: "recording", run: recording, seeds: recordings::seeds },
    Target { name: "bvh", run: bvh, seeds: seeds::bvh },
    Target { name: "gltf", run: gltf, seeds: seeds::gltf },
    Target { name: "obj", run: obj, seeds: seeds::obj },
    Target { name: "rig", run: rig, seeds: seeds::rigs },
    Target { name: "scene", run: scene, seeds: timelines::scenes },
    Target { name: "script", run: script, seeds: timelines::scripts },
];
