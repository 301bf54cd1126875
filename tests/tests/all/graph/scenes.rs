//! Graphs on real characters.

use std::path::Path;

use glam::DVec3;
use sinew_runtime::{Pack, PackBuffer};
use sinew_tests::graphs::*;
use sinew_tests::{corpus, fixture, greater};
use sinew_tools::profile::{self, ProfileOptions};
use sinew_tools::rig::{self, Rig, RigOptions};
use sinew_tools::source::{Character, Curve, Track};
use sinew_tools::{bake, builtin, export};

fn in_corpus() -> RigOptions {
    let mut options = RigOptions::default();
    options.source_dir = Some(corpus().join("data"));
    options
}

fn without_warnings(rig: &Rig) -> PackBuffer {
    let baked = bake::bake(&rig.character, &rig.options).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!([&rig.warnings[..], &baked.warnings].concat(), []);
    baked.bytes
}

fn scene(name: &str) -> PackBuffer {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/scenes").join(name);
    without_warnings(&rig::load(path, &in_corpus()).unwrap())
}

fn profiled(bytes: &[u8]) -> profile::Profile {
    let mut options = ProfileOptions::default();
    (options.characters, options.frames) = (64, 30);
    profile::run(&Pack::open(bytes).unwrap(), &options).unwrap()
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn the_locomotion_scene_always_samples_three_clips() {
    let bytes: PackBuffer = scene("locomotion.toml");
    assert_eq!(profiled(&bytes).clips_per_character, 3.0);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn the_knight_jumps_while_it_attacks_and_keeps_at_most_512_bytes() {
    let bytes: PackBuffer = scene("knight.toml");
    assert!(profiled(&bytes).state_bytes_per_character <= 512);
    with_actor(&bytes, |actor| {
        assert_near(actor.set("forward", 1.0).frames(60).transform().translation.z, 1.0, 0.02);
        actor.set("attack", true).set("hit", true).set("jump", true).set("grounded", false).frames(5);
        assert_eq!(
            ["movement", "action", "reaction"].map(|node| actor.state(node)),
            ["takeoff", "attacking", "hurt"]
        );
        assert_eq!(actor.frames(60).state("movement"), "air");
        actor.set("grounded", true).frames(60);
        assert_eq!(
            ["movement", "action", "reaction"].map(|node| actor.state(node)),
            ["ground", "free", "calm"]
        );
    });
}

/// Gives each foot a curve that is 1 while the clip has it planted, so that a blend weighs the contacts too.
fn add_contact_curves(character: &mut Character) {
    let mut feet: Vec<usize> =
        character.clips.iter().flat_map(|clip| &clip.motion.contacts).map(|it| it.joint).collect();
    feet.sort_unstable();
    feet.dedup();
    character.skeleton.curves =
        feet.iter().map(|&foot| Curve::new(character.skeleton.joints[foot].name.clone(), 0.0)).collect();
    character.masks.clear();
    for clip in &mut character.clips {
        let frames: u32 = (clip.duration * 120.0).round() as u32;
        let times: Vec<f64> =
            (0..=frames).map(|frame| clip.duration * f64::from(frame) / f64::from(frames)).collect();
        let is_planted = |foot: usize, time: f64| {
            let mut contacts = clip.motion.contacts.iter().filter(|contact| contact.joint == foot);
            contacts
                .any(|it| [time, time + clip.duration].iter().any(|time| (it.start..=it.end).contains(time)))
        };
        let curve = |&foot: &usize| {
            Some(Track::linear(&times[..], times.iter().map(|&time| is_planted(foot, time).into()).collect()))
        };
        clip.curves = feet.iter().map(curve).collect();
    }
}

/// The furthest that a foot moves over the ground within one step, while clips with most of the weight
/// have it planted. `speed` gives the pace at each time.
fn worst_slide(actor: &mut Actor, seconds: usize, speed: impl Fn(f32) -> f32) -> f64 {
    let (mut landed, mut worst, mut steps) = ([None::<DVec3>; 2], 0.0_f64, 0);
    for frame in 0..120 * seconds {
        actor.set("speed", speed(frame as f32 / 120.0)).step(1.0 / 120.0);
        for (index, foot) in actor.pack().skeleton().curves().enumerate() {
            let planted: bool = actor.world.curves(actor.id).unwrap()[index] > 0.5;
            let place: DVec3 = actor.transform().transform_point3(actor.joint(foot.name)).with_y(0.0);
            steps += usize::from(landed[index].is_some() && !planted);
            landed[index] = planted.then(|| landed[index].unwrap_or(place));
            worst = greater(worst, landed[index].map_or(0.0, |start| start.distance(place)));
        }
    }
    assert!(steps >= seconds, "{steps} steps");
    worst
}

fn blend_space(source: &str, clips: &[&str], keys: &str, options: &RigOptions) -> Rig {
    let tables: String = clips
        .iter()
        .map(|clip| format!("clips.{clip} = {{ loop = true, markers = 'feet', {keys} }}\n"))
        .collect();
    let text = format!(
        "sources = '{source}'\n{tables}[graph]\nspace = {clips:?}\nby = 'speed'\nparameters.speed = 'float'"
    );
    rig::parse(&text, options).unwrap()
}

fn check_sweep(mut rig: Rig) {
    let speeds: Vec<f32> =
        rig.character.clips.iter().map(|clip| clip.travel_velocity().length() as f32).collect();
    add_contact_curves(&mut rig.character);
    with_actor(&bake::bake(&rig.character, &rig.options).unwrap().bytes, |actor| {
        let (slowest, fastest) = (speeds[0], speeds[speeds.len() - 1]);
        let sweep: f64 =
            worst_slide(actor, 24, |time| fastest + (slowest - fastest) * (time / 12.0 - 1.0).abs());
        let sources: Vec<f64> = speeds.iter().rev().map(|&speed| worst_slide(actor, 4, |_| speed)).collect();
        println!("the sweep slides {sweep:.4} m a step, and the clips, fastest first, {sources:.4?}");
        assert!(sweep <= sources.into_iter().fold(0.0, greater) + 0.01);
    });
}

#[test]
fn feet_slide_at_most_a_centimetre_more_in_a_sweep_than_in_the_worst_clip() {
    // Two walks with cycles of different lengths, which slide a whole step unless they are kept in phase.
    let folder = tempfile::tempdir().unwrap();
    let mut character: Character = builtin::character();
    character.clips.retain(|clip| clip.name == "walk");
    let mut brisk = character.clips[0].clone();
    (brisk.name, brisk.duration) = ("brisk".into(), brisk.duration * 0.625);
    for joint in &mut brisk.joints {
        let translation = joint.translation.iter_mut().map(|track| &mut track.times);
        for times in translation.chain(joint.rotation.iter_mut().map(|track| &mut track.times)) {
            *times = times.iter().map(|time| time * 0.625).collect();
        }
    }
    character.clips.push(brisk);
    let glb: Vec<u8> = export::to_glb(&Pack::open(&fixture::baked(&character)).unwrap()).unwrap();
    std::fs::write(folder.path().join("walks.glb"), glb).unwrap();
    let mut options = RigOptions::default();
    options.source_dir = Some(folder.path().into());
    check_sweep(blend_space("walks.glb", &["walk", "brisk"], "velocity = 'feet'", &options));
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn feet_slide_no_more_than_that_in_a_sweep_through_captured_gaits() {
    check_sweep(blend_space("gltf/Crowd67.glb", &["walk", "jog", "run"], "root_motion = true", &in_corpus()));
}

#[test]
fn the_demo_rig_walks_and_waves() {
    with_actor(&without_warnings(&rig::parse(builtin::RIG, &RigOptions::default()).unwrap()), |actor| {
        let low: f64 = actor.set("speed", 1.5).frames(60).joint("RightHand").y;
        assert_near(actor.transform().translation.z, 1.5, 0.01);
        assert!(actor.set("greet", true).frames(60).joint("RightHand").y > low + 0.4);
    });
}
