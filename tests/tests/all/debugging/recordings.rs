//! The bounds of a recording, its refusals, and its input on an edited graph.

use sinew_runtime::glam::{Affine3A, Vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    CharacterId, CrowdDef, Error, FootPlacement, GroundHit, Matrix3x4, Pack, Play, Recording, Replay,
    ReplayWorld, RootMotionMode, Space, World, WorldDef,
};
use sinew_tests::fixture::with_world;
use sinew_tools::recording::saved;

use super::{FRAME, HERO, baked};
use crate::everything::{ADDED_CLIPS, WITH_SLOT};

/// Lends `test` a recorded hero.
fn with_hero<R>(
    pack: &Pack,
    change: impl FnOnce(&mut WorldDef),
    test: impl FnOnce(&mut World, &mut [u8], CharacterId) -> R,
) -> R {
    let mut crowds = [CrowdDef::with_graph(pack, 2)];
    (crowds[0].root_motion, crowds[0].max_grounded) = (RootMotionMode::Apply, 2);
    let mut def = WorldDef::new(&crowds);
    def.max_recorded = 1;
    change(&mut def);
    with_world(&def, |world, output| {
        let id: CharacterId = [(); 2].map(|()| world.spawn(0).unwrap())[1];
        world.set_recorded(id, true).unwrap();
        test(world, output, id)
    })
}

/// It greets, walks, is moved, plays a clip and is sent to a state, on a slope. `unit` is a metre.
fn act(world: &mut World, output: &mut [u8], id: CharacterId, frame: u32, unit: f32) {
    match frame {
        0 => world.set_foot_placement(id, FootPlacement::FULL).unwrap(),
        10 => world.set_parameter(id, 1, true).unwrap(),
        20 => world.set_state(id, 1, 0).unwrap(),
        40 => world.set_parameter(id, 0, 0.7).unwrap(),
        70 => world.teleport(id, Affine3A::from_translation(Vec3::X * unit)).unwrap(),
        80 => _ = world.play(id, 0, &Play::new(2)).unwrap(),
        90 => world.set_time_scale(id, 0.5).unwrap(),
        _ => {}
    }
    world.advance(FRAME, &mut CallingThread).unwrap();
    let rays = world.query_ground(&mut CallingThread).unwrap();
    for (ray, hit) in rays.queries.iter().zip(rays.hits) {
        let normal: Vec3 = Vec3::new(0.1, 1.0, 0.0).normalize();
        *hit = GroundHit { normal: normal.into(), distance: Vec3::from(ray.origin).dot(normal) / normal.y };
    }
    world.evaluate(output, &mut CallingThread).unwrap();
}

/// The recording, and the output of each frame.
fn acted(pack: &Pack) -> (Vec<u8>, Vec<Vec<u8>>) {
    with_hero(
        pack,
        |_| {},
        |world, output, id| {
            let poses = Vec::from_iter((0..120).map(|frame| {
                act(world, output, id, frame, 1.0);
                output[world.output_range(id).unwrap()].to_vec()
            }));
            (saved(world).unwrap(), poses)
        },
    )
}

fn first(bytes: &[u8]) -> Replay<'_> {
    Recording::open(bytes).unwrap().replays().next().unwrap()
}

/// Shows `see` each frame of the `edited` pack, or else of the recording's own.
fn replay(bytes: &[u8], pack: &Pack, edited: Option<&Pack>, mut see: impl FnMut(&World, &[u8], CharacterId)) {
    let mut replay: Replay = first(bytes);
    let crowds = [
        replay.crowd(pack, pack).unwrap(),
        replay.edited_crowd(edited.unwrap_or(pack), edited.unwrap_or(pack)).unwrap(),
    ];
    with_world(&WorldDef::new(&crowds[..1]), |own, own_output| {
        with_world(&WorldDef::new(&crowds[1..]), |world, output| {
            let id: CharacterId = own.spawn(0).unwrap();
            while replay.begin_frame(own, edited.and(Some(&mut *world))).unwrap().is_some() {
                let other = edited.and(Some(ReplayWorld { world, output }));
                replay.finish_frame(ReplayWorld { world: own, output: own_output }, other).unwrap();
                match edited {
                    Some(_) => see(world, &output[world.output_range(id).unwrap()], id),
                    None => see(own, &own_output[own.output_range(id).unwrap()], id),
                }
            }
        })
    });
}

#[test]
fn the_input_on_an_edited_graph_gives_what_the_game_would_have() {
    let old: &Pack = baked(HERO);
    let (bytes, before) = acted(old);
    // It never walks, has another parameter first, and fades for longer.
    let text: String = HERO.replace("speed > 0.5", "speed > 0.9").replace("fade =", "duration = 0.4\nfade =");
    let (expected, renumbered) =
        (acted(baked(&text)).1, baked(&text.replace("speed = {", "new = 'float'\nspeed = {")));
    assert!(expected[60] != before[60]);
    let mut frame: usize = 0;
    replay(&bytes, old, Some(renumbered), |_, pose, _| {
        let [pose, expected] = [pose, &expected[frame]].map(bytemuck::pod_collect_to_vec::<u8, f32>);
        let error: f32 = pose.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        assert!(error < 1e-4, "{error} in frame {frame}");
        frame += 1;
    });
    assert_eq!(frame, 120);
}

#[test]
fn a_game_in_centimetres_replays_in_metres() {
    let pack: &Pack = baked(HERO);
    let space = Space { units_per_metre: 100.0, ..Space::PACK };
    let bytes: Vec<u8> = with_hero(
        pack,
        |def| def.space = space,
        |world, output, id| {
            (0..120).for_each(|frame| act(world, output, id, frame, 100.0));
            saved(world).unwrap()
        },
    );
    let (expected, mut last) = (acted(pack).1.pop().unwrap(), Vec::<Matrix3x4>::new());
    replay(&bytes, pack, None, |_, pose, _| last = bytemuck::pod_collect_to_vec(pose));
    for (joint, expected) in last.iter().zip(bytemuck::pod_collect_to_vec::<u8, Matrix3x4>(&expected)) {
        assert!(joint.translation().distance(expected.translation()) < 1e-3);
    }
}

#[test]
fn a_long_game_keeps_its_latest_frames_and_allocates_nothing() {
    let (pack, size) = (baked(HERO), 512 << 10);
    let (bytes, last) = with_hero(
        pack,
        |def| def.recording_size = size,
        |world, output, id| {
            let mut bytes: Vec<u8> = vec![0; size as usize + 32];
            let allocations = allocation_counter::measure(|| {
                (0..6000).for_each(|frame| act(world, output, id, frame % 120, 1.0));
                let written: usize = world.save_recording(&mut bytes).unwrap();
                bytes.truncate(written);
            });
            assert_eq!(allocations.count_total, 0);
            (bytes, output[world.output_range(id).unwrap()].to_vec())
        },
    );
    assert!((100..5000).contains(&first(&bytes).frame_count()), "{}", first(&bytes).frame_count());
    let mut seen: Vec<u8> = Vec::new();
    replay(&bytes, pack, None, |_, pose, _| seen = pose.to_vec());
    assert!(seen == last);
}

#[test]
fn a_rollback_is_recorded_as_it_happened_and_a_swap_starts_afresh() {
    let pack: &Pack = baked(HERO);
    with_hero(
        pack,
        |_| {},
        |world, output, id| {
            let (mut snapshot, mut checksums) = (vec![0; world.snapshot_size()], Vec::new());
            for frame in 0..60 {
                match frame {
                    15 => _ = world.snapshot(&mut snapshot).unwrap(),
                    50 => world.restore(&snapshot).unwrap(),
                    _ => {}
                }
                act(world, output, id, frame, 1.0);
                checksums.push(world.character_checksum(id).unwrap());
            }
            let mut replayed: Vec<u64> = Vec::new();
            replay(&saved(world).unwrap(), pack, None, |world, _, id| {
                replayed.push(world.character_checksum(id).unwrap())
            });
            assert_eq!(replayed, checksums);

            with_hero(
                pack,
                |_| {},
                |new, output, _| {
                    new.take_over(world).unwrap();
                    act(new, output, id, 1, 1.0);
                    let bytes: Vec<u8> = saved(new).unwrap();
                    assert_eq!((first(&bytes).id(), first(&bytes).frame_count()), (id, 1));
                },
            );
        },
    );
}

#[test]
fn an_added_clip_replays_where_its_pack_is_added_too() {
    let mut crowds = [CrowdDef::with_graph(&WITH_SLOT, 1)];
    crowds[0].max_added_clips = 1;
    let mut def = WorldDef::new(&crowds);
    def.max_recorded = 1;
    let (bytes, expected) = with_world(&def, |world, output| {
        let id: CharacterId = world.spawn(0).unwrap();
        world.set_recorded(id, true).unwrap();
        world.update(FRAME, output, &mut CallingThread).unwrap();
        world.add_clips(&*ADDED_CLIPS).unwrap();
        world.play(id, 0, &Play::new(world.find_clip(0, "rest").unwrap())).unwrap();
        world.update(0.1, output, &mut CallingThread).unwrap();
        (saved(world).unwrap(), output.to_vec())
    });
    for adds in [true, false] {
        let mut replay: Replay = first(&bytes);
        with_world(&WorldDef::new(&[replay.crowd(&WITH_SLOT, &WITH_SLOT).unwrap()]), |world, output| {
            world.spawn(0).unwrap();
            adds.then(|| world.add_clips(&*ADDED_CLIPS).unwrap());
            while replay.begin_frame(world, None).unwrap().is_some() {
                replay.finish_frame(ReplayWorld { world, output }, None).unwrap();
            }
            assert_eq!(*output == *expected, adds);
        });
    }
}

#[test]
fn a_damaged_recording_and_another_pack_are_refused() {
    let pack: &Pack = baked(HERO);
    let bytes: Vec<u8> = acted(pack).0;
    let refusal = |bytes: &[u8]| Recording::open(bytes).err().unwrap().to_string();
    assert_eq!(refusal(pack.bytes()), "it isn't a recording");
    assert_eq!(refusal(&bytes[..bytes.len() - 1]), "the recording is cut short");
    for at in (0..bytes.len()).step_by(7) {
        let mut damaged: Vec<u8> = bytes.clone();
        damaged[at] ^= 4;
        assert!(refusal(&damaged).contains("recording"), "at {at}");
    }
    let other: &Pack = baked(&HERO.replace("0.5", "0.6"));
    assert_eq!(
        first(&bytes).crowd(other, other).unwrap_err().to_string(),
        "the recording was made with another pack"
    );
}

#[test]
fn too_little_room_is_refused_at_the_start() {
    let crowds = [CrowdDef::with_graph(baked(HERO), 1)];
    let mut def = WorldDef::new(&crowds);
    (def.max_recorded, def.recording_size) = (1, 4096);
    with_world(&def, |world, _| {
        let id: CharacterId = world.spawn(0).unwrap();
        assert!(matches!(
            world.set_recorded(id, true),
            Err(Error::ShortBuffer { buffer: "recording_size", given: 4096, .. })
        ));
    });
}
