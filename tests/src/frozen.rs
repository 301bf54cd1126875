//! The files of `tests/frozen`, and the crowd that their snapshots are of.

use std::path::Path;

use sinew_runtime::{CrowdDef, Pack, PackBuffer, RootMotionMode};

/// The characters in a frozen world.
pub const COUNT: u32 = 3;

/// `name` starts with the release, as in `0.1/hero.world`.
pub fn file(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("frozen").join(name)).unwrap()
}

/// `name` has no ending. The bytes are never freed.
pub fn pack(name: &str) -> Pack<'static> {
    Pack::open(Box::leak(Box::new(PackBuffer::from(&file(&format!("{name}.sinew"))[..])))).unwrap()
}

/// It uses all that the pack has. `source` is `pack`, unless that is retargeted live.
pub fn crowd<'a>(pack: &'a Pack<'a>, source: &'a Pack<'a>) -> CrowdDef<'a, 'a> {
    let mut crowd =
        source.graph().map_or(CrowdDef::new(source, COUNT), |_| CrowdDef::with_graph(source, COUNT));
    if pack.retargets() {
        crowd = crowd.retargeted_to(pack);
    }
    (crowd.root_motion, crowd.max_events, crowd.curves) = (RootMotionMode::Apply, 4, true);
    (crowd.max_grounded, crowd.max_interpolated, crowd.flock) = (COUNT, 1, source.has_flock());
    crowd.deform.max_deformed = pack.meshes().len().min(1) as u32;
    (crowd.max_particles, crowd.max_ragdolls) = (32, COUNT);
    if has_slot(pack) {
        (crowd.max_added_clips, crowd.max_overrides, crowd.max_tracked) = (1, 1, 1);
    }
    crowd
}

/// Whether its graph lets the host in.
pub fn has_slot(pack: &Pack) -> bool {
    pack.graph().is_some_and(|graph| graph.slot_names().next().is_some())
}
