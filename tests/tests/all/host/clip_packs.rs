//! Packs of clips: baking them, adding and dropping them, and streaming their keys.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use sinew_runtime::{Ending, Error, Layer, MappedPack, Outcome, Pack, Streamer};
use sinew_tests::fixture::matrix_error;
use sinew_tests::graphs::*;
use sinew_tools::bake::{BakeOptions, bake_clips};
use sinew_tools::source::Track;

use super::*;

const BASE: &str =
    "clips.idle = { loop = true, events = [{ name = 'blink', time = 0.9 }, { name = 'step', time = 1 }] }
    [graph]
    base = { clip = 'idle' }
    layers = [{ slot = 'action' }]
    mirror = 'left'
    parameters.left = 'bool'";

/// Its `run` also stretches and shifts the left hand, which no clip of the base does.
fn more() -> Character {
    let mut more: Character = character(
        "clips.run = { loop = true, velocity = 'feet', events = [{ name = 'step', time = 0.1 }, { name = 'gasp', times = [0.1, 0.6] }] }
         clips.walk.loop = true",
    );
    let hand: usize = more.skeleton.find_joint("LeftHand").unwrap();
    more.clips[0].joints[hand].scale =
        Some(Track::linear(&[0.0, 0.6][..], vec![DVec3::ONE, DVec3::splat(2.0)]));
    more.clips[0].joints[hand].translation = Some(Track::constant(DVec3::new(0.4, 0.1, 0.0)));
    more
}

fn clips(character: &Character, base: &Pack, stream: bool) -> &'static Pack<'static> {
    leaked(bake_clips(character, base, &BakeOptions { stream, ..BakeOptions::default() }).unwrap().bytes)
}

fn source_pose(character: &Character, clip: usize, time: f64) -> Vec<DAffine3> {
    character.skeleton.local_to_model(&character.clips[clip].sample(&character.skeleton, time).joints)
}

#[test]
fn an_added_clip_moves_joints_that_the_base_never_did() {
    let (base, source) = (leaked(humanoid(BASE)), more());
    let added: &Pack = clips(&source, base, false);
    assert!(
        added.meshes().len() == 0 && added.graph().is_none() && added.skeleton().id() != base.skeleton().id()
    );
    with_open(
        base,
        |_| {},
        |actor| {
            actor.world.add_clips(added).unwrap();
            play(actor, "run", at_once);
            let names = Vec::from_iter(actor.step(0.3).world.events().map(|event| event.name));
            assert_eq!(names, [base.find_event("step").unwrap(), actor.world.event_id(0, "gasp").unwrap()]);
            assert_eq!(actor.world.event_name(0, names[1]), Some("gasp"));
            assert!(
                matrix_error(&actor.pose(), &source_pose(&source, 0, 0.3)) < 5e-3
                    && actor.transform().translation.z > 0.9
            );
            let left: DVec3 = actor.joint("LeftHandIndex1");
            assert!(
                actor
                    .set("left", true)
                    .step(0.0)
                    .joint("RightHandIndex1")
                    .distance(left * DVec3::new(-1.0, 1.0, 1.0))
                    < CLOSE
            );

            // The way out is inertialized in the fixed part too.
            play(actor.set("left", false).step(FRAME), "walk", |it| it.inertialize = true);
            let before: DVec3 = actor.joint("LeftHandIndex1");
            assert!(actor.step(1e-4).joint("LeftHandIndex1").distance(before) < 2e-3);
            assert!(matrix_error(&actor.step(0.3).pose(), &source_pose(&source, 1, 0.3001)) < 5e-3);
        },
    );
}

#[test]
fn layers_blend_added_clips_and_clips_that_fit_share_the_bases_id() {
    let (source, whole) = (character("clips.walk.loop = true"), leaked(humanoid("")));
    assert_eq!(clips(&source, whole, false).skeleton().id(), whole.skeleton().id());
    let mut expected: Vec<DAffine3> = Vec::new();
    let [still, alike] = ["", "\nclips.stroll.take = 'walk'"]
        .map(|more| leaked(humanoid(&format!("clips.idle.loop = true{more}"))));
    for (pack, added) in
        [(whole, None), (still, Some(leaked(baked(&source)))), (alike, Some(clips(&source, alike, false)))]
    {
        with_open(
            pack,
            |_| {},
            |actor| {
                added.inspect(|&added| actor.world.add_clips(added).unwrap());
                let layers = [("idle", 0.3), ("walk", 0.7)]
                    .map(|(name, weight)| Layer::blend(actor.world.find_clip(0, name).unwrap(), weight));
                actor.world.set_layers(actor.id, &layers).unwrap();
                let Some(added) = added else { return expected = actor.step(0.4).pose() };
                assert!(matrix_error(&actor.step(0.4).pose(), &expected) < 5e-3);
                actor.world.drop_clips(added).unwrap();
                actor.step(FRAME);
                assert_eq!(actor.world.layers(actor.id).unwrap().len(), 1);
                assert_eq!(actor.world.set_layers(actor.id, &layers), Err(Error::StaleClip));
            },
        );
    }
}

#[test]
fn another_skeleton_is_refused_with_the_difference() {
    let (base, mut longer) = (leaked(humanoid(BASE)), more());
    let knee: usize = longer.skeleton.find_joint("LeftLeg").unwrap();
    longer.skeleton.joints[knee].rest.translation *= 1.2;
    for (other, joint) in [(character("skeleton.strip = ['Head']"), "\"Head\""), (longer, "\"LeftLeg\"")] {
        assert!(bake_clips(&other, base, &BakeOptions::default()).unwrap_err().to_string().contains(joint));
        let other: &Pack = leaked(baked(&other));
        with_open(
            base,
            |_| {},
            |actor| assert!(actor.world.add_clips(other).unwrap_err().to_string().contains(joint)),
        );
    }
}

#[test]
fn snapshots_find_clips_by_name_and_a_dropped_pack_stops_safely() {
    let base: &Pack = leaked(humanoid(BASE));
    let (added, other) = (clips(&more(), base, false), clips(&character("clips.wave = {}"), base, false));
    with_open(
        base,
        |_| {},
        |actor| {
            actor.world.add_clips(added).unwrap();
            let (ticket, handle) =
                (play(actor, "run", |it| it.ending = Ending::Loop), actor.world.find_clip(0, "run").unwrap());
            let saved: Vec<u8> = snapshot(actor.frames(12));
            let expected: Vec<DAffine3> = actor.frames(5).pose();
            actor.world.drop_clips(added).unwrap();
            actor.world.add_clips(other).unwrap();
            assert_eq!(actor.world.clip(0, handle).err(), Some(Error::StaleClip));
            // Its interruption, and the end of its range.
            assert_eq!(actor.step(FRAME).world.events().count(), 2);

            actor.world.restore(&saved).unwrap();
            actor.step(FRAME);
            assert_eq!(actor.world.outcome(actor.id, 0, ticket), Ok(Outcome::Interrupted));
            actor.world.add_clips(added).unwrap();
            actor.world.restore(&saved).unwrap();
            assert_eq!(matrix_error(&actor.frames(5).pose(), &expected), 0.0);
        },
    );
}

#[test]
fn a_clip_is_not_mistaken_for_one_of_the_same_name_in_another_pack() {
    let base: &Pack = leaked(humanoid(BASE));
    let [walk, run] =
        ["walk", "run"].map(|take| clips(&character(&format!("clips.go.take = '{take}'")), base, false));
    with_open(
        base,
        |_| {},
        |actor| {
            [run, walk].into_iter().for_each(|pack| actor.world.add_clips(pack).unwrap());
            let ticket: u32 = play(actor, "go", |it| it.ending = Ending::Loop);
            let saved: Vec<u8> = snapshot(actor.frames(12));
            let expected: Vec<DAffine3> = actor.frames(5).pose();
            actor.world.drop_clips(run).unwrap();
            actor.step(FRAME);
            assert_eq!(actor.world.outcome(actor.id, 0, ticket), Ok(Outcome::Interrupted));

            actor.world.drop_clips(walk).unwrap();
            [walk, run].into_iter().for_each(|pack| actor.world.add_clips(pack).unwrap());
            actor.world.restore(&saved).unwrap();
            assert_eq!(matrix_error(&actor.frames(5).pose(), &expected), 0.0);
        },
    );
}

#[test]
fn a_clip_that_is_not_in_plays_from_the_resident_part_with_exact_motion() {
    let base: &Pack = leaked(humanoid(BASE));
    let whole: &Pack = clips(&more(), base, true);
    let mut holed = PackBuffer::zeroed(whole.bytes().len());
    whole.resident_bytes().for_each(|run| holed[run.clone()].copy_from_slice(&whole.bytes()[run]));
    let mut runs = Vec::new();
    for (pack, is_resident) in [(whole, true), (leaked(holed), false)] {
        with_open(
            base,
            |_| {},
            |actor| {
                actor.world.add_streamed_clips(pack).unwrap();
                actor.world.set_resident(actor.world.find_clip(0, "run").unwrap(), is_resident).unwrap();
                play(actor, "run", at_once);
                runs.push((actor.step(0.3).pose(), actor.world.checksum(), actor.world.events().count()));
            },
        );
    }
    let (exact, coarse) = (&runs[0], &runs[runs.len() / 2]);
    let error: f64 =
        exact.0.iter().zip(&coarse.0).map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f64::max);
    assert!((1e-4..0.031).contains(&error) && (exact.1, exact.2) == (coarse.1, coarse.2), "{error}");
}

#[test]
fn the_plan_keeps_within_its_budget_and_a_streamer_carries_it_out() {
    let base: &Pack = leaked(humanoid(BASE));
    let added: &Pack = clips(&more(), base, true);
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("streamed.sinew");
    std::fs::write(&path, added.bytes()).unwrap();
    let budget: usize = added.streamed_bytes(0).len().max(added.streamed_bytes(1).len());
    with_open(
        base,
        |_| {},
        |actor| {
            actor.world.add_streamed_clips(added).unwrap();
            let [run, walk] = ["run", "walk"].map(|name| actor.world.find_clip(0, name).unwrap());
            let plan = |actor: &mut Actor| {
                let mut requests: Vec<(usize, bool)> = Vec::new();
                assert!(
                    actor.world.plan_streaming(budget, 9, &mut |it| requests.push((it.clip, it.load)))
                        <= budget
                );
                requests
            };
            play(actor, "run", at_once);
            assert_eq!([plan(actor), plan(actor)], [vec![(run, true)], vec![]]);
            actor.world.set_resident(run, true).unwrap();
            actor.world.prefetch(walk).unwrap();
            assert_eq!(plan(actor), []);
            play(actor, "walk", at_once);
            assert_eq!(plan(actor), [(run, false), (walk, true)]);
            actor.world.drop_clips(added).unwrap();

            let (mapped, mut streamer) =
                (Arc::new(MappedPack::open(&path).unwrap()), Streamer::new(1 << 20).unwrap());
            streamer.add(actor.world, mapped.clone()).unwrap();
            play(actor, "run", |it| it.ending = Ending::Loop);
            while !actor.world.is_resident(actor.world.find_clip(0, "run").unwrap()).unwrap() {
                streamer.update(actor.step(FRAME).world);
            }
            actor.world.drop_clips(mapped.pack()).unwrap();
            assert_eq!(streamer.update(actor.world), 0);
        },
    );
}

#[test]
fn a_long_take_has_a_small_stand_in_that_follows_it() {
    let base: &Pack = leaked(humanoid(BASE));
    let mut source: Character = character("clips.walk = {}");
    let times: Vec<f64> = (0..=1800).map(|frame| f64::from(frame) / 60.0).collect();
    for (joint, tracks) in (0..).zip(&mut source.clips[0].joints) {
        let turns =
            times.iter().map(|time| DQuat::from_rotation_x(0.2 * (2.0 * time + f64::from(joint)).sin()));
        (tracks.rotation, tracks.translation) = (Some(Track::linear(&times[..], turns.collect())), None);
    }
    source.clips[0].duration = 30.0;
    let added: &Pack = clips(&source, base, true);
    assert_eq!(added.clip(0).unwrap().stand_in().unwrap().frame_count(), 301);
    with_open(
        base,
        |_| {},
        |actor| {
            actor.world.add_streamed_clips(added).unwrap();
            play(actor, "walk", at_once);
            let pairs = actor.step(17.33).pose().into_iter().zip(source_pose(&source, 0, 17.33));
            assert!(pairs.map(|(a, b)| a.translation.distance(b.translation)).fold(0.0, f64::max) < 0.04);
        },
    );
}
