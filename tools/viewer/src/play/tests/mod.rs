//! The players, without a window.

mod ground;
mod tapes;

use std::sync::Arc;
use std::time::Instant;

use glam::Vec3;
use sinew_runtime::{IkTarget, Observer, RagdollMode, Stage};
use sinew_tools::rig;

use super::recorder::Recorder;
use super::*;
use crate::asset::Asset;

const BUILTIN: &str = include_str!("../../builtin.toml");
const CAPE: &str = "
    [cloth.cape.sheet]
    corners = [[0.2, 1.5, -0.1], [-0.2, 1.5, -0.1], [0.3, 0.5, -0.3], [-0.3, 0.5, -0.3]]
    size = [4, 5]
    skin = 'Body'";
const FRAME: f64 = 1.0 / 60.0;

fn baked(text: &str) -> Arc<Asset> {
    Arc::new(Asset::bake(rig::parse(text, &Default::default()).unwrap()).unwrap())
}

fn joint(asset: &Asset, name: &str) -> usize {
    asset.pack().skeleton().find_joint(name).unwrap()
}

fn on_graph(text: &str) -> GraphPlayer {
    GraphPlayer::new(&baked(text), None).unwrap().unwrap()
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
    assert_eq!((&player.actor.joints, player.history.moments().len()), (&seen[1].1, 3));
}

#[test]
fn a_step_keeps_what_was_changed_while_rewound() {
    let mut player = on_graph(BUILTIN);
    (0..10).for_each(|_| player.advance(FRAME).unwrap());
    player.rewind_to(0.0).unwrap();
    player.step(true).unwrap();
    assert_eq!(player.history.moments().len(), 11);
    set(&mut player, "speed", 2.5);
    player.step(true).unwrap();
    assert_eq!((player.controls[0], player.history.moments().len()), (2.5, 3));
}

#[test]
fn a_clip_in_a_slot_is_rewound_with_the_rest() {
    let mut player = on_graph(BUILTIN);
    player.play(0, Some(3));
    player.advance(0.5).unwrap();
    assert_eq!(player.actor.slot(0).map(|now| (now.clip, now.weight)), Some((3, 1.0)));
    player.rewind_to(0.0).unwrap();
    assert!(player.actor.slot(0).is_none());
}

#[test]
fn the_history_is_bounded_however_short_the_frames() {
    let mut player = on_graph(BUILTIN);
    (0..1000).for_each(|_| player.advance(1e-4).unwrap());
    assert!((20..30).contains(&player.history.moments().len()), "{}", player.history.moments().len());
    (0..300).for_each(|_| player.advance(0.1).unwrap());
    assert!((100..=101).contains(&player.history.moments().len()));
}

#[test]
fn a_new_bake_keeps_controls_targets_and_the_place_but_takes_a_new_default() {
    let mut old = on_graph(BUILTIN);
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

    let track: Vec<Sample> = player.track(Plotted { joint: joint(&asset, "LeftFoot"), curve: 0 }).unwrap();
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
    let head: usize = joint(&asset, "Head");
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

#[test]
fn a_clip_emits_its_particles_and_a_rewind_takes_the_graphs_back() {
    let dust =
        "[particles.dust]\nemitters = [{ joint = 'LeftFoot', event = 'step' }]\ncount = 12\nlifetime = 10";
    let asset: Arc<Asset> = baked(&format!("{BUILTIN}{dust}"));
    let mut clips = ClipPlayer::new(&asset, None).unwrap();
    clips.select(asset.pack().find_clip("walk")).unwrap();
    let frames = (2.25 * clips.duration() / FRAME) as usize;
    (0..frames).for_each(|_| clips.advance(FRAME).unwrap());
    assert_eq!(clips.actor.particles.len(), 5 * 12, "two steps a cycle, and the third cycle's first");

    let mut graph = GraphPlayer::new(&asset, None).unwrap().unwrap();
    (0..20).for_each(|_| graph.advance(FRAME).unwrap());
    let (time, early) = (graph.time, graph.actor.particles.clone());
    (0..100).for_each(|_| graph.advance(FRAME).unwrap());
    assert!(graph.actor.particles.len() >= early.len() + 24);
    graph.rewind_to(time).unwrap();
    assert_eq!(graph.actor.particles, early);
}

#[test]
fn a_body_that_is_retargeted_live_plays_its_sources_clips_at_its_own_stride() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("source.toml");
    std::fs::write(&source, BUILTIN).unwrap();
    let child: Arc<Asset> = baked(&format!("sources = 'builtin:child'\nlive_retarget.source = {source:?}"));
    let mut graph = GraphPlayer::new(&child, None).unwrap().unwrap();
    let mut clips = ClipPlayer::new(&child, None).unwrap();
    clips.select(child.played().find_clip("walk")).unwrap();
    for _ in 0..180 {
        graph.advance(FRAME).and(clips.advance(FRAME)).unwrap();
    }
    let [by_graph, by_clip] = [&graph.actor, &clips.actor].map(|actor| actor.transform.translation.z);
    assert!(
        (1.0..3.5).contains(&by_graph) && (by_clip / by_graph - 1.0).abs() < 0.05,
        "{by_graph} {by_clip}"
    );
}

#[test]
fn a_flock_walks_and_a_plain_crowd_stays() {
    let asset: Arc<Asset> = baked(&format!("{BUILTIN}[flock]"));
    let travels = |flocks: bool| {
        let mut crowd =
            Crowd::new(&asset, CrowdSettings { count: 50, flocks, ..Default::default() }, 1.8).unwrap();
        let start = crowd.members.clone();
        (0..120).for_each(|_| crowd.advance(FRAME).unwrap());
        start.iter().zip(&crowd.members).map(|(a, b)| a.1.translation.distance(b.1.translation)).sum::<f32>()
            / 50.0
    };
    assert!(travels(true) > 0.5 && travels(false) == 0.0);
}

#[test]
fn a_search_draws_the_wanted_and_the_chosen_way_in_the_world() {
    let mut player = on_graph(
        "sources = 'builtin:actor'\nmeshes = false\nclips = { walks = {}, stop = {} }\n[graph]\nmatch = '*'
        parameters = { velocity_x = { type = 'float', range = [-4, 4] }, velocity_z = { type = 'float', range = [-4, 4] } }",
    );
    for _ in 0..240 {
        player.steer(Wish { way: Vec3::X, runs: false }, FRAME as f32).and(player.advance(FRAME)).unwrap();
    }
    let (search, place) = (&player.history.now().searches[0], Vec3::from(player.actor.transform.translation));
    assert!(place.x > 2.0 && search.wanted[0].distance(place) < 0.5, "{place}");
    for path in [&search.wanted, &search.chosen] {
        assert!((path[path.len() - 1] - path[0]).normalize().x > 0.9, "{path:?}");
    }
}
