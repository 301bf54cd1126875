//! The players, without a window.

use std::sync::Arc;
use std::time::Instant;

use glam::Vec3;
use sinew_runtime::{IkTarget, Observer, RagdollMode, Stage};
use sinew_tools::rig;

use super::recorder::Recorder;
use super::*;
use crate::asset::Asset;

const BUILTIN: &str = include_str!("../builtin.toml");
const CAPE: &str = "
    [cloth.cape.sheet]
    corners = [[0.2, 1.5, -0.1], [-0.2, 1.5, -0.1], [0.3, 0.5, -0.3], [-0.3, 0.5, -0.3]]
    size = [4, 5]
    skin = 'Body'";
const FRAME: f64 = 1.0 / 60.0;

fn baked(text: &str) -> Arc<Asset> {
    Arc::new(Asset::bake(rig::parse(text, &Default::default()).unwrap()).unwrap())
}

fn set(player: &mut GraphPlayer, name: &str, value: f32) {
    player.set(player.graph().find_parameter(name).unwrap(), value).unwrap();
}

#[test]
fn rewinding_gives_each_pose_again_and_playing_on_repeats_the_future() {
    assert_eq!(baked(BUILTIN).warnings, []);
    let asset: Arc<Asset> = baked(&format!("{BUILTIN}{CAPE}"));
    let mut player = GraphPlayer::new(&asset, None).unwrap().unwrap();
    set(&mut player, "speed", 0.0);
    let mut seen = Vec::new();
    for _ in 0..60 {
        player.advance(FRAME).unwrap();
        seen.push((player.time, player.actor.joints.clone(), player.actor.simulated.clone()));
    }
    set(&mut player, "speed", 3.0);
    for (time, joints, cloth) in seen.iter().rev() {
        player.rewind_to(*time).unwrap();
        assert_eq!((&player.actor.joints, &player.actor.simulated), (joints, cloth), "at {time}");
    }
    assert_eq!(player.controls[0], 0.0);
    player.advance(FRAME).unwrap();
    assert_eq!((&player.actor.joints, player.history.len()), (&seen[1].1, 3));
}

#[test]
fn a_step_keeps_what_was_changed_while_rewound() {
    let mut player = GraphPlayer::new(&baked(BUILTIN), None).unwrap().unwrap();
    (0..10).for_each(|_| player.advance(FRAME).unwrap());
    player.rewind_to(0.0).unwrap();
    player.step(true).unwrap();
    assert_eq!(player.history.len(), 11);
    set(&mut player, "speed", 2.5);
    player.step(true).unwrap();
    assert_eq!((player.controls[0], player.history.len()), (2.5, 3));
}

#[test]
fn a_clip_in_a_slot_is_rewound_with_the_rest() {
    let mut player = GraphPlayer::new(&baked(BUILTIN), None).unwrap().unwrap();
    player.play(0, Some(3));
    player.advance(0.5).unwrap();
    assert_eq!(player.slot(0).unwrap().map(|now| (now.clip, now.weight)), Some((3, 1.0)));
    player.rewind_to(0.0).unwrap();
    assert!(player.slot(0).unwrap().is_none());
}

#[test]
fn the_history_is_bounded_however_short_the_frames() {
    let mut player = GraphPlayer::new(&baked(BUILTIN), None).unwrap().unwrap();
    (0..1000).for_each(|_| player.advance(1e-4).unwrap());
    assert!((20..30).contains(&player.history.len()), "{}", player.history.len());
    (0..300).for_each(|_| player.advance(0.1).unwrap());
    assert!((100..=101).contains(&player.history.len()));
}

#[test]
fn a_new_bake_keeps_controls_targets_and_the_place_but_takes_a_new_default() {
    let mut old = GraphPlayer::new(&baked(BUILTIN), None).unwrap().unwrap();
    set(&mut old, "cheer", 0.25);
    old.actor.set_ik_target(0, IkTarget::model(Vec3::ONE)).unwrap();
    old.advance(0.5).unwrap();
    let edited: String = BUILTIN
        .replace("default = 1.4", "default = 2")
        .replace("[graph.parameters]", "[graph.parameters]\nnew = 'bool'");
    let new = GraphPlayer::new(&baked(&edited), Some(&old)).unwrap().unwrap();
    assert_eq!(new.controls, [0.0, 2.0, 0.25, 0.0]);
    assert_eq!((new.actor.transform, new.actor.ik().unwrap()[0].0.position), (old.actor.transform, [1.0; 3]));
}

#[test]
fn a_loop_travels_on_and_its_planted_foot_stands_still() {
    let asset: Arc<Asset> = baked(BUILTIN);
    let mut player = ClipPlayer::new(&asset, None).unwrap();
    player.select(asset.pack().find_clip("walk")).unwrap();
    (0..30).for_each(|_| player.advance(0.1).unwrap());
    let speed = f64::from(player.actor.transform.translation.z) / 3.0;
    assert!((speed - sinew_tools::builtin::WALK_SPEED).abs() < 0.05, "{speed}");

    let track: Vec<Sample> = player.track(asset.pack().skeleton().find_joint("LeftFoot").unwrap()).unwrap();
    let [early, late] = [0.2, 0.3].map(|time| *track.iter().find(|it| it.time >= time).unwrap());
    assert!(
        early.world_position.distance(late.world_position) < 0.01
            && early.position.distance(late.position) > 0.08
    );

    player.time = 0.0;
    player.step(false);
    player.advance(0.0).unwrap();
    assert_eq!(player.time, player.clip().unwrap().duration());
}

#[test]
fn frames_have_the_numbers_that_the_rig_file_gives_them() {
    let asset = baked(
        "sources = 'builtin:humanoid'\nclips.wave = { frames = [10, 30], speed = 2, events = [{ name = 'hi', frame = 13 }] }",
    );
    let mut player = ClipPlayer::new(&asset, None).unwrap();
    (0..3).for_each(|_| player.step(true));
    let event: f64 = player.clip().unwrap().motion().events()[0].time;
    assert!((player.frame().unwrap() - 13.0).abs() < 1e-6 && (player.time - event).abs() < 1e-9);
}

#[test]
fn a_frames_slices_add_up_to_its_stages() {
    let (recorder, start) = (Recorder::new(2), Instant::now());
    recorder.switch(1, Some(Stage::ALL[1]));
    let (inner, ()) = (Instant::now(), std::thread::sleep(std::time::Duration::from_millis(5)));
    let least: f64 = inner.elapsed().as_secs_f64();
    recorder.switch(1, None);
    let times: FrameTimes = recorder.take(start);
    assert!((0.999 * least..=1.001 * times.seconds).contains(&times.stage(1)) && times.stage(0) == 0.0);
    assert!(times.workers[0].iter().flatten().all(|&share| share == 0.0));
}

#[test]
fn a_shoved_ragdoll_falls_and_is_rewound_with_the_rest() {
    let asset: Arc<Asset> = baked(BUILTIN);
    let head: usize = asset.pack().skeleton().find_joint("Head").unwrap();
    let mut player = GraphPlayer::new(&asset, None).unwrap().unwrap();
    set(&mut player, "speed", 0.0);
    player.advance(1.0).unwrap();
    player.actor.set_ragdoll(RagdollMode::Limp).unwrap();
    player.actor.shove(Vec3::X).unwrap();
    (0..180).for_each(|_| player.advance(FRAME).unwrap());
    let fallen: Vec3 = player.actor.joints[head].translation();
    assert!(fallen.y < 0.5 && fallen.x > 0.5, "{fallen}");
    player.rewind_to(1.0).unwrap();
    assert!(player.actor.joints[head].translation().y > 1.4);
    assert_eq!(player.actor.ragdoll().unwrap().mode, RagdollMode::Off);
}
