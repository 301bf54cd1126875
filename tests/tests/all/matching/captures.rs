//! Raw captures: their floors, their contacts, and the real ones.

use glam::DVec3;
use sinew_runtime::{CrowdDef, Pack};
use sinew_tools::bake::bake;
use sinew_tools::coverage::Coverage;
use sinew_tools::edit::{self, ContactOptions};
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::{Character, Clip};

use super::following::assert_follows_well;
use super::{baked, usual};

#[test]
fn a_raised_tilted_and_wavy_floor_is_levelled() {
    let Character { skeleton, clips, .. } = sinew_tools::builtin::actor();
    for take in clips.iter().filter(|clip| ["walks", "runs"].contains(&clip.name.as_str())) {
        let mut uneven: Clip = take.clone();
        let hips = uneven.joints[0].translation.as_mut().unwrap();
        for (key, &time) in hips.values.iter_mut().zip(&*hips.times) {
            let place: DVec3 = take.motion.root_at(time).truncate();
            key.y += 0.08 + 0.02 * place.x - 0.015 * place.z + 0.02 * (0.5 * place.z).sin();
        }
        edit::level_floor(&skeleton, &edit::find_feet(&skeleton), &mut uneven);
        let [own, found] = [take, &uneven].map(|clip| &clip.joints[0].translation.as_ref().unwrap().values);
        let worst: f64 = own.iter().zip(found).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max);
        assert!(own.len() == found.len() && worst < 0.02, "{}: {worst}", take.name);
    }
}

#[test]
fn with_its_toes_a_foot_stays_planted_until_it_leaves_the_floor() {
    let Character { skeleton, clips, .. } = sinew_tools::builtin::actor();
    let (take, feet) = (clips.iter().find(|clip| clip.name == "stop").unwrap(), edit::find_feet(&skeleton));
    let ends = [false, true].map(|toes| {
        edit::find_contacts(&skeleton, take, &feet, &ContactOptions { toes, ..Default::default() })[0].end
    });
    let lifts: f64 = take.motion.contacts[0].end;
    assert!(ends[0] < lifts - 0.04 && (ends[1] - lifts).abs() < 0.04, "{ends:?} for {lifts}");
}

#[test]
fn coverage_tells_what_the_takes_lack() {
    let all: Coverage = Coverage::of(&usual()).remove(0);
    assert_eq!(all.lacks(), ["speeds above 3", "stepping left", "stepping right", "going backward"]);
    let mut sparse = all.clone();
    sparse.speeds = vec![9.0, 0.0, 0.1, 0.0, 9.0, 0.0, 9.0];
    assert_eq!(sparse.lacks()[..3], ["speeds from 0.5 to 2", "speeds from 2.5 to 3", "speeds above 3.5"]);
    let one: Coverage =
        Coverage::of(&Pack::open(&baked("match = 'stop'\nmirrored = false")).unwrap()).remove(0);
    assert_eq!((one.rows, one.starts, one.stops, one.band), (217, 0, 1, 0.5));
    assert!(
        ["starts", "turning left", "speeds above 1.5"].iter().all(|it| one.lacks().contains(&it.to_string())),
        "{one:?}"
    );
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn real_captures_meet_the_same_figures() {
    let corpus = sinew_tests::corpus();
    let text = "sources = 'locomotion/*.fbx'\ntolerance = 0.002\nskeleton.keep = '*toe_JNT'\n\
        clips.'*' = { root_motion = true, level = true, contacts = { toes = true } }\n[feet]\n[graph]\nmatch = '*'";
    let mut options = RigOptions::default();
    options.source_dir = Some(corpus.join("data"));
    let rig = rig::parse(&format!("{text}\n{}", super::PARAMETERS), &options).unwrap();
    let bytes = bake(&rig.character, &rig.options).unwrap().bytes;
    assert_follows_well(CrowdDef::with_graph(&Pack::open(&bytes).unwrap(), 1), 120.0);
}

#[test]
fn stripping_joints_keeps_a_takes_root_and_its_contacts() {
    let whole: Character = sinew_tools::builtin::actor();
    let mut legs: Character = whole.clone();
    let name = |character: &Character, joint: usize| character.skeleton.joints[joint].name.clone();
    edit::strip_joints(&mut legs, |joint| ["Hips", "RightFoot"].contains(&name(&whole, joint).as_str()))
        .unwrap();
    let [before, after] =
        [&whole, &legs].map(|it| &it.clips.iter().find(|clip| clip.name == "walks").unwrap().motion);
    let right = before.contacts.iter().filter(|it| name(&whole, it.joint) == "RightFoot");
    assert!(
        right
            .map(|it| (1, it.start, it.end))
            .eq(after.contacts.iter().map(|it| (it.joint, it.start, it.end)))
    );
    assert!(before.root == after.root && after.contacts.len() > 5);
}
