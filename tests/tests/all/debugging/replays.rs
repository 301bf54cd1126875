//! A replay has the game's bits, whatever the game did.

use std::collections::BTreeMap;

use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    Backend, CharacterId, CrowdDef, Pack, PackBuffer, Recording, ReplayWorld, World, WorldDef,
};
use sinew_tests::abuse::game::{self, Game};
use sinew_tests::fixture::with_world;
use sinew_tools::profile::Random;
use sinew_tools::recording::saved;

use crate::everything;

/// For each character and each frame of its life, its output if that was written in full.
#[derive(Default)]
struct Seen(BTreeMap<CharacterId, Vec<Option<Vec<u8>>>>);

impl Seen {
    fn add(&mut self, world: &World, output: &[u8]) {
        for id in world.characters() {
            let detail = world.detail(id).unwrap();
            let is_full: bool = world.written().any(|it| it == id) && detail.lod == 0 && !detail.interpolate;
            self.0
                .entry(id)
                .or_default()
                .push(is_full.then(|| output[world.output_range(id).unwrap()].to_vec()));
        }
    }

    /// Returns how many poses were compared.
    fn compare(&self, bytes: &[u8], crowds: &[CrowdDef]) -> usize {
        let mut compared: usize = 0;
        for mut replay in Recording::open(bytes).unwrap().replays() {
            let (id, game) = (replay.id(), crowds[replay.id().crowd()]);
            let mut crowds = [replay.crowd(game.pack, game.source.unwrap_or(game.pack)).unwrap()];
            crowds[0].output = game.output;
            let mut def = WorldDef::new(&crowds);
            def.backend = replay.backend().unwrap();
            // A full ring has dropped the first frames.
            let seen = &self.0[&id][self.0[&id].len() - replay.frame_count()..];
            with_world(&def, |world, output| {
                let own: CharacterId = world.spawn(0).unwrap();
                for (frame, expected) in seen.iter().enumerate() {
                    replay.begin_frame(world, None).unwrap().unwrap();
                    let is_posed: bool = replay.finish_frame(ReplayWorld { world, output }, None).unwrap();
                    let Some(expected) = expected else { continue };
                    let is_same: bool = output[world.output_range(own).unwrap()] == **expected;
                    assert!(is_posed && is_same, "crowd {}, slot {}, frame {frame}", id.crowd(), id.slot());
                    compared += 1;
                }
                assert_eq!(replay.begin_frame(world, None), Ok(None));
            });
        }
        compared
    }
}

#[test]
fn every_feature_replays_to_the_bit() {
    for backend in Backend::available() {
        let crowds: Vec<CrowdDef> = everything::crowds(&everything::HERO, 4);
        let mut def: WorldDef = everything::world_def(&crowds, 1);
        (def.backend, def.max_recorded) = (backend, 52);
        let mut seen = Seen::default();
        let bytes: Vec<u8> = with_world(&def, |world, output| {
            everything::set_up(world).unwrap();
            everything::populate(world).unwrap();
            // What a stage of the host's does isn't recorded.
            for id in Vec::from_iter(world.characters().filter(|id| !crowds[id.crowd()].host_stages)) {
                world.set_recorded(id, true).unwrap();
            }
            for frame in 0..130 {
                everything::play(world, output, frame, &mut CallingThread).unwrap();
                seen.add(world, output);
            }
            saved(world).unwrap()
        });
        assert!(seen.compare(&bytes, &crowds) > 3000);
    }
}

#[test]
fn so_does_a_game_of_random_calls_with_too_few_places() {
    let stored = PackBuffer::from(&include_bytes!("../../../../runtime/tests/pinned/size.sinew")[..]);
    let packs: [&Pack; 5] = [
        &Pack::open(&stored).unwrap(),
        &everything::HERO,
        &everything::WITH_SLOT,
        &everything::MATCHING,
        &everything::RIGID_BODIES,
    ];
    for (seed, pack) in (0..20).zip(packs.into_iter().cycle()) {
        let lods = game::lods(pack);
        let mut crowds: Vec<CrowdDef> = game::crowds(pack, &lods);
        crowds.iter_mut().for_each(|it| (it.max_transitions, it.max_grounded) = (2, it.max_grounded.min(2)));
        let mut def: WorldDef = game::world_def(&crowds);
        def.max_recorded = 24;
        let (mut seen, mut game) = (Seen::default(), Game(Random(seed)));
        let bytes: Vec<u8> = with_world(&def, |world, output| {
            game.populate(world);
            for _ in 0..150 {
                (0..3).for_each(|_| game.act(world));
                Vec::from_iter(world.characters())
                    .into_iter()
                    .for_each(|id| world.set_recorded(id, true).unwrap());
                game.frame(world, output, &mut CallingThread).unwrap();
                seen.add(world, output);
            }
            saved(world).unwrap()
        });
        assert!(seen.compare(&bytes, &crowds) > 50, "seed {seed}");
    }
}
