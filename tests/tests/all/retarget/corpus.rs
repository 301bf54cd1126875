//! Real clips on real characters, with no map. `--nocapture` prints the figures.

use sinew_tests::{corpus, greater};
use sinew_tools::edit::{self, ContactOptions};
use sinew_tools::retarget::RetargetOptions;
use sinew_tools::source::Character;

use super::measure::{Footing, MIXAMO, Names, Subject, footing, limb_error, sole_error};
use super::{carried, from_corpus, options};

type File = (&'static str, &'static Names);

const KNIGHT: File = (
    "gltf/Knight.glb",
    &Names {
        sides: ["l", "r"],
        joints: &["upperarm.*", "lowerarm.*", "wrist.*", "upperleg.*", "lowerleg.*", "foot.*", "toes.*"],
    },
);
const QUATERNIUS: File = (
    "gltf/AnimationLibrary_Godot_Standard.gltf",
    &Names {
        sides: ["L", "R"],
        joints: &[
            "DEF-upper_arm.*",
            "DEF-forearm.*",
            "DEF-hand.*",
            "DEF-thigh.*",
            "DEF-shin.*",
            "DEF-foot.*",
            "DEF-toe.*",
        ],
    },
);
const SINTEL: File = (
    "gltf/Sintel.glb",
    &Names {
        sides: ["l", "r"],
        joints: &["upperarm_*", "lowerarm_*", "hand_*", "thigh_*", "calf_*", "foot_*", "ball_*"],
    },
);
const ARNAUD: File = (
    "fbx/pab_arnaud.fbx",
    &Names {
        sides: ["Left", "Right"],
        joints: &["*Arm", "*ForeArm", "*Hand", "*UpLeg", "*Leg", "*Foot", "*FootThumb1"],
    },
);
const WALK: File = ("bvh/02_01.bvh", &MIXAMO);
const RUN: File = (
    "bvh/02_03.bvh",
    &Names { sides: ["l", "r"], joints: &["*Shldr", "*ForeArm", "*Hand", "*Thigh", "*Shin", "*Foot"] },
);

/// Gives clips that were made in place the velocity that their feet show.
fn travelling(mut character: Character) -> Character {
    let feet: Vec<usize> = edit::find_feet(&character.skeleton);
    for clip in &mut character.clips {
        edit::hold_rest_frame(&character.skeleton, clip);
        let contacts = edit::find_contacts(&character.skeleton, clip, &feet, &ContactOptions::default());
        clip.motion.velocity = edit::velocity_from_feet(&character.skeleton, clip, &contacts);
    }
    character
}

fn check(from: File, onto: &[File]) {
    let corpus = corpus();
    let original: Character = travelling(from_corpus(&corpus, from.0));
    let source = Subject { character: &original, names: from.1 };
    for &(file, names) in onto {
        let character: Character = from_corpus(&corpus, file);
        let free = carried(
            &original,
            &character,
            &options(|it| (it.lock_feet, it.avoid_body) = (false, Some(false))),
        );
        let locked: Character = carried(&original, &character, &RetargetOptions::default());
        let (free, locked) = (Subject { character: &free, names }, Subject { character: &locked, names });
        let clips = || 0..original.clips.len();
        let worst = |of: &dyn Fn(usize) -> f64| clips().map(of).fold(0.0, greater);
        let limbs: f64 = worst(&|clip| limb_error(source, free, clip));
        let [before, after] = [free, locked]
            .map(|it| clips().map(|clip| footing(source, it, clip)).fold(Footing::default(), Footing::and));
        let own =
            |clip: usize| if original.meshes.is_empty() { 0.0 } else { sole_error(source, source, clip)[0] };
        let [sank, sinks] =
            [free, locked].map(|it| worst(&|clip| sole_error(source, it, clip)[0] - own(clip)));
        let floats: f64 = worst(&|clip| sole_error(source, locked, clip)[1]);
        let knees: f64 = worst(&|clip| locked.knee_bend(clip) - free.knee_bend(clip));
        println!(
            "{} on {file}: limbs {limbs:.2}°; {} contacts; slide {:.2}% -> {:.2}%; soles sink {:.1} -> {:.1} cm and float {:.1} cm; knees {knees:+.1}°",
            from.0,
            after.contacts,
            100.0 * before.slide,
            100.0 * after.slide,
            100.0 * sank,
            100.0 * sinks,
            100.0 * floats
        );
        assert!(limbs < 5.0 && after.contacts > 1 && after.slide < 0.01 && sinks < 0.01, "{file}");
        assert!(from.0.starts_with("gltf") || floats < 0.01 && knees < 5.0, "{file}");
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn a_captured_walk_goes_onto_three_characters() {
    check(WALK, &[KNIGHT, QUATERNIUS, SINTEL]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn a_captured_run_goes_onto_three_characters() {
    check(RUN, &[KNIGHT, QUATERNIUS, SINTEL]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn short_limbs_go_onto_long_ones() {
    check(KNIGHT, &[ARNAUD]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn long_limbs_go_onto_short_ones() {
    check(QUATERNIUS, &[KNIGHT]);
}
