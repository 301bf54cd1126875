//! What game code puts into a world, and reads from it.

mod clip_packs;
mod events;
mod poses;
mod slots;

use sinew_runtime::{Backend, CrowdDef, PackBuffer, Play, WorldDef};
use sinew_tests::fixture::{baked, with_world};
use sinew_tests::graphs::{Actor, full_crowd};
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::Character;

/// Poses are baked to a tenth of a millimetre.
const CLOSE: f64 = 5e-4;

fn character(text: &str) -> Character {
    rig::parse(&format!("sources = 'builtin:humanoid'\n{text}"), &RigOptions::default()).unwrap().character
}

fn humanoid(text: &str) -> PackBuffer {
    baked(&character(text))
}

/// The pack lives for good, as one that a world borrows must.
fn leaked(bytes: PackBuffer) -> &'static sinew_runtime::Pack<'static> {
    Box::leak(Box::new(sinew_runtime::Pack::open(Box::leak(Box::new(bytes))).unwrap()))
}

/// Lends `test` one of three characters of a crowd that lets everything in, on each back end in turn.
fn with_open(pack: &sinew_runtime::Pack, change: impl Fn(&mut CrowdDef), mut test: impl FnMut(&mut Actor)) {
    let mut crowds = [full_crowd(pack, 3)];
    (crowds[0].max_added_clips, crowds[0].max_overrides, crowds[0].max_tracked) = (6, 2, 1);
    change(&mut crowds[0]);
    for backend in Backend::available() {
        let mut def = WorldDef::new(&crowds);
        (def.backend, def.max_attachments) = (backend, 1);
        with_world(&def, |world, output| {
            let id = world.spawn(0).unwrap();
            test(&mut Actor { world, id, output });
        });
    }
}

/// Plays a clip in the first slot, and gives the ticket.
fn play(actor: &mut Actor, clip: &str, change: impl FnOnce(&mut Play)) -> u32 {
    let mut play = Play::new(actor.world.find_clip(0, clip).unwrap());
    change(&mut play);
    actor.world.play(actor.id, 0, &play).unwrap()
}

fn at_once(play: &mut Play) {
    (play.fade_in, play.fade_out) = (0.0, 0.0);
}

fn snapshot(actor: &Actor) -> Vec<u8> {
    let mut bytes: Vec<u8> = vec![0; actor.world.snapshot_size()];
    let size: usize = actor.world.snapshot(&mut bytes).unwrap();
    bytes[..size].into()
}
