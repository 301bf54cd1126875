//! `sinew check` finds the faults that are planted in a character, and none in sound ones.

use std::path::Path;

use sinew_runtime::{Pack, Value};
use sinew_tests::corpus;
use sinew_tests::fixture::baked;
use sinew_tools::check::{self, Fault, Finding};
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::Character;

const SOUND: &str = "sources = 'builtin:humanoid'
    clips.idle = { loop = true, contacts = true }
    clips.walk = { loop = true, velocity = 'feet', markers = 'feet' }
    clips.run = { loop = true, velocity = 'feet', markers = 'feet' }
    clips.wave = { loop = true }
    [graph]
    base = { space = ['idle', 'walk', 'run'], by = 'speed' }
    layers = [{ name = 'arms', select = [{}, 'wave'], by = 'waving', mask = 'upper_body', duration = 0.3 }]
    parameters = { speed = { type = 'float', range = [0, 3.2], smoothing = 0.3 }, waving = 'bool' }
    [feet]";

fn character(text: &str) -> Character {
    rig::parse(text, &RigOptions::default()).unwrap().character
}

fn findings(character: &Character) -> Vec<Finding> {
    check::run(&Pack::open(&baked(character)).unwrap(), 60.0, 1).unwrap()
}

fn worst(character: &Character, fault: Fault) -> Finding {
    findings(character).into_iter().find(|finding| finding.fault == fault).unwrap()
}

#[test]
fn the_built_in_character_has_no_findings() {
    assert_eq!(findings(&character(SOUND)), []);
}

#[test]
fn a_cut_pops_in_the_frame_of_its_transition() {
    let pop: Finding = worst(&character(&SOUND.replace("duration = 0.3", "duration = 0")), Fault::Pop);
    assert!(pop.subject.starts_with("RightHand") && pop.amount > 0.5 && pop.count > 3, "{pop:?}");
    let moment = pop.moment.unwrap();
    assert_eq!(moment.parameters[1], Value::Bool(moment.states[0].1 == 1));
}

#[test]
fn a_wrong_velocity_slides_and_a_low_clip_sinks() {
    let mut faulty: Character = character(&SOUND.replace("[feet]", ""));
    faulty.clips[1].motion.velocity = Some(glam::DVec3::Z * 0.6);
    let slide: Finding = worst(&faulty, Fault::FootSlide);
    assert!(slide.subject.ends_with("Foot") && slide.amount > 0.2, "{slide:?}");
    assert!(matches!(slide.moment.unwrap().parameters[0], Value::Float(0.3..1.2)));

    let hips = faulty.clips[2].joints[0].translation.as_mut().unwrap();
    hips.values.iter_mut().for_each(|place| place.y -= 0.1);
    assert!((0.04..0.1).contains(&worst(&faulty, Fault::SoleUnderFloor).amount));
}

#[test]
fn a_repeated_last_frame_stalls_and_a_state_out_of_range_is_never_reached() {
    let mut faulty: Character = character(&SOUND.replace("[{}, 'wave']", "[{}, 'wave', 'idle']"));
    faulty.clips[1].duration += 1.0 / 30.0;
    let found = Vec::from_iter(findings(&faulty).into_iter().filter(|it| it.fault >= Fault::LoopStall));
    let found = Vec::from_iter(found.iter().map(|finding| (finding.fault, finding.subject.as_str())));
    assert_eq!(found, [(Fault::LoopStall, "walk"), (Fault::UnreachedState, "arms: idle")]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn the_knights_placed_feet_are_sound_and_dead_blending_pops_less_than_the_quintic() {
    let scene = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/scenes/knight.toml");
    let mut options = RigOptions::default();
    options.source_dir = Some(corpus().join("data"));
    let text: String = std::fs::read_to_string(scene).unwrap() + "\n[feet]";
    let [quintic, dead] = [text.clone(), text.replace("\"inertialize\"", "\"dead\"")].map(|text| {
        let found: Vec<Finding> = findings(&rig::parse(&text, &options).unwrap().character);
        // One of its clips does end on a repeated frame.
        let is_expected = |it: &Finding| it.fault == Fault::Pop || it.subject == "strafe_right";
        assert!(found.iter().all(is_expected), "{found:#?}");
        found.iter().filter(|finding| finding.fault == Fault::Pop).map(|finding| finding.count).sum::<usize>()
    });
    assert!(dead < quintic, "{quintic} pops with the quintic, and {dead} with dead blending");
}
