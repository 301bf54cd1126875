//! Contacts, and the velocity and markers that follow from them.

use glam::DVec3;
use sinew_tools::builtin::{RUN_SPEED, WALK_SPEED};
use sinew_tools::edit::{self, ContactOptions};
use sinew_tools::source::{Character, Clip, Contact};

use super::{from_corpus, humanoid, try_humanoid};

#[test]
fn gaits_made_in_place_get_the_speed_that_they_were_made_for() {
    let rig = try_humanoid("[clips.'*']\nvelocity = 'feet'\nmarkers = 'feet'").unwrap();
    let (clips, warnings) =
        (rig.character.clips, Vec::from_iter(rig.warnings.iter().map(ToString::to_string)));
    assert_eq!(warnings.len(), 2);
    for (warning, clip) in warnings.iter().zip(["idle", "wave"]) {
        assert!(warning.contains(&format!("clip {clip:?}, line 4: no foot ever lands")), "{warning}");
    }
    for (clip, speed) in [(&clips[1], WALK_SPEED), (&clips[2], RUN_SPEED)] {
        assert!(
            clip.travel_velocity().distance(DVec3::Z * speed) < 0.01 * speed,
            "{}",
            clip.travel_velocity()
        );
        let [left, right] = &clip.motion.markers[..] else { panic!("{:?}", clip.motion.markers) };
        assert!(
            left.name == "LeftFoot" && left.time < 0.02 && (right.time - 0.5 * clip.duration).abs() < 0.02
        );
    }
    let idle: &Clip = &clips[0];
    assert!(idle.travel_velocity().length() < 1e-3 && idle.motion.markers.is_empty());
    assert_eq!(Vec::from_iter(idle.motion.contacts.iter().map(|it| [it.start, it.end])), [[0.0, 4.0]; 2]);
}

#[test]
fn contacts_are_the_same_in_place_travelling_and_at_any_size() {
    let Character { mut skeleton, mut clips, .. } = humanoid("[clips.walk]");
    let feet: Vec<usize> = edit::find_feet(&skeleton);
    let in_place: Vec<Contact> = edit::find_contacts(&skeleton, &clips[0], &feet, &ContactOptions::default());
    assert!(in_place.len() == 2 && in_place[1].end > clips[0].duration, "{in_place:?}");

    clips[0].motion.velocity = Some(DVec3::Z * WALK_SPEED * 100.0);
    skeleton.joints.iter_mut().for_each(|joint| joint.rest.translation *= 100.0);
    clips[0]
        .joints
        .iter_mut()
        .flat_map(|it| &mut it.translation)
        .for_each(|track| track.map_linear(|key| key * 100.0));
    let travelling: Vec<Contact> =
        edit::find_contacts(&skeleton, &clips[0], &feet, &ContactOptions::default());
    assert_eq!(travelling.len(), 2);
    for (a, b) in in_place.iter().zip(travelling) {
        assert!((a.start - b.start).abs() < 0.02 && (a.end - b.end).abs() < 0.02, "{a:?} {b:?}");
    }
}

#[test]
fn feet_that_stay_in_the_air_have_no_contacts() {
    let Character { skeleton, mut clips, .. } = humanoid("[clips.idle]");
    clips[0].joints[0].translation.as_mut().unwrap().values.iter_mut().for_each(|key| key.y += 0.3);
    assert_eq!(
        edit::find_contacts(&skeleton, &clips[0], &edit::find_feet(&skeleton), &Default::default()),
        []
    );
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn real_walks_put_each_foot_down_once_a_cycle() {
    let corpus = sinew_tests::corpus();
    for (file, take, more, feet) in [
        ("gltf/Knight.glb", "Walking_[AB]", "", 2),
        ("gltf/AnimationLibrary_Godot_Standard.gltf", "Walk_*", "", 2),
        ("gltf/Crowd67.glb", "walk", "", 2),
        ("gltf/Fox.glb", "Walk", "[skeleton]\nfeet = ['*Hand*', '*Foot02*']", 4),
        ("bvh/02_01.bvh", "02_01", "frames = [75, 208]", 2),
    ] {
        let text =
            format!("sources = '{file}'\n[clips.'{take}']\nclose_seam = true\nmarkers = 'feet'\n{more}");
        for clip in from_corpus(&corpus, &text).clips {
            assert_eq!(clip.motion.markers.len(), feet, "{file}");
            let share = |contact: &Contact| (contact.end - contact.start) / clip.duration;
            assert!(clip.motion.contacts.iter().all(|it| (0.38..0.62).contains(&share(it))), "{file}");
        }
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn the_feet_of_captured_gaits_give_back_the_travel_that_was_taken_out() {
    let corpus = sinew_tests::corpus();
    let text = "sources = 'gltf/Crowd67.glb'\n[clips.'[wjr]*']\nloop = true\nroot_motion = ['x', 'z']";
    let Character { skeleton, clips, .. } = from_corpus(&corpus, text);
    assert_eq!(clips.len(), 3);
    for mut clip in clips {
        let travel: DVec3 = clip.travel_velocity();
        // The root's surges go back into the hips, so that only an even travel is missing.
        let root = clip.motion.root.as_mut().unwrap();
        root.values.iter_mut().zip(&*root.times).for_each(|(key, &time)| *key -= (travel * time).extend(0.0));
        let contacts =
            edit::find_contacts(&skeleton, &clip, &edit::find_feet(&skeleton), &Default::default());
        let found: DVec3 = edit::velocity_from_feet(&skeleton, &clip, &contacts).unwrap();
        assert!(found.distance(travel) < 0.05 * travel.length(), "{}: {found} for {travel}", clip.name);
    }
}
