//! Root motion, events, markers and contacts in a pack.

use glam::{DVec3, DVec4};
use sinew_formats::{Event, Pack, PackBuffer};
use sinew_tests::fixture::baked;
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::source::{self, Character, Contact, Motion};

use super::humanoid;

fn character() -> Character {
    humanoid(
        "skeleton.keep = ['LeftFoot', 'RightFoot']
        [clips.run]
        [clips.walk]
        velocity = [0, 0, 1.5]
        events = [{ name = 'end', frame = 32 }, { name = 'step', time = 0 }, { name = 'dust', time = 0 }]
        contacts = [{ foot = 'RightFoot', times = [0.8, 0.1] }, { foot = 'LeftFoot', times = [0.2, 0.5] }]
        [clips.wave]
        root_motion = true
        markers = [{ name = 'step', time = 1 }]",
    )
}

#[test]
fn a_pack_gives_back_what_the_rig_file_said() {
    let bytes = baked(&character());
    let pack = Pack::open(&bytes).unwrap();
    let [run, walk, wave] = [0, 1, 2].map(|clip| pack.clip(clip).unwrap().motion());
    assert!(!run.has_root_motion() && run.events().is_empty() && run.contacts().is_empty());

    let named = |event: &Event| (pack.event_name(event.name).unwrap(), event.time);
    assert_eq!(
        Vec::from_iter(walk.events().iter().map(named)),
        [("step", 0.0), ("dust", 0.0), ("end", 32.0 / 30.0)]
    );
    assert_eq!(pack.find_event("step"), Some(wave.markers()[0].name));
    assert_eq!((pack.event_names().len(), pack.find_event("Step"), pack.event_name(3)), (3, None, None));

    assert_eq!(
        (walk.travel_velocity(), walk.root_transform(0.5).translation),
        ([0.0, 0.0, 1.5], [0.0, 0.0, 0.75])
    );
    let planted = |name: &str| {
        [0.05, 0.15, 0.3, 0.7, 1.0]
            .map(|time| walk.is_planted(pack.skeleton().find_joint(name).unwrap(), time))
    };
    assert_eq!(planted("LeftFoot"), [false, false, true, false, false]);
    assert_eq!(planted("RightFoot"), [true, false, false, false, true]);
    assert_eq!(planted("Hips"), [false; 5]);
}

#[test]
fn a_clips_bytes_count_its_motion_data_and_none_costs_nothing() {
    let (with, mut without) = (character(), character());
    without.clips.iter_mut().for_each(|clip| clip.motion = Motion::default());
    let [with, without] = [baked(&with), baked(&without)];
    let [with, without] = [&with, &without].map(|bytes| Pack::open(bytes).unwrap());
    let stored = |pack: &Pack| pack.sections().iter().map(|entry| entry.size).sum::<u64>();
    let counted = |pack: &Pack| pack.clips().map(|clip| clip.bytes()).sum::<u64>();
    assert_eq!(stored(&with) - stored(&without), counted(&with) - counted(&without));
    assert_eq!(with.clip(0).unwrap().bytes(), without.clip(0).unwrap().bytes());
    let tags = |pack: &Pack| Vec::from_iter(pack.sections().iter().map(|entry| entry.tag.to_string()));
    let added = Vec::from_iter(tags(&with).into_iter().filter(|tag| !tags(&without).contains(tag)));
    assert_eq!(added, ["EVNM", "EVNT", "FOOT", "MOTN", "ROOT", "TIME"]);
}

#[test]
fn damaged_motion_data_is_refused_or_harmless() {
    let whole: PackBuffer = baked(&character());
    let sections = Pack::open(&whole).unwrap().sections().iter();
    let ours = sections.filter(|entry| [b"MOTN", b"EVNT", b"EVNM", b"FOOT"].contains(&&entry.tag.0));
    let mut refused: usize = 0;
    for (at, flip) in ours
        .flat_map(|it| it.offset..it.offset + it.size)
        .flat_map(|at| [1, 0x80, 0xff].map(|flip| (at, flip)))
    {
        let mut bytes: PackBuffer = whole.clone();
        bytes[at as usize] ^= flip;
        let Ok(pack) = Pack::open(&bytes) else {
            refused += 1;
            continue;
        };
        for motion in pack.clips().map(|clip| clip.motion()) {
            for time in [f64::NAN, f64::INFINITY, -1e300, 0.7] {
                let step = motion.root_delta(0.1, time);
                let is_finite: bool =
                    step.translation.iter().all(|it| it.is_finite()) && step.yaw.is_finite();
                assert!(is_finite && !motion.is_planted(usize::MAX, time), "byte {at}, at {time} s");
            }
            assert!(
                motion.events().iter().chain(motion.markers()).all(|it| pack.event_name(it.name).is_some())
            );
            assert!(motion.contacts().iter().all(|it| (it.joint as usize) < pack.skeleton().joint_count()));
        }
    }
    assert!(refused > 400, "{refused}");
}

#[test]
fn the_baker_refuses_motion_data_that_makes_no_sense() {
    let refusal = |spoil: fn(&mut Motion)| {
        let mut character: Character = character();
        spoil(&mut character.clips[1].motion);
        bake(&character, &BakeOptions::default()).unwrap_err().to_string()
    };
    assert!(refusal(|it| it.events[0].time = 2.0).contains("clip \"walk\": \"end\" at 2 s is outside"));
    assert!(refusal(|it| it.velocity = Some(DVec3::NAN)).contains("isn't finite"));
    assert!(refusal(|it| it.root = Some(source::Track::constant(DVec4::ONE))).contains("start from zero"));
    assert!(refusal(|it| it.contacts[0].joint = 99).contains("joint 99"));
    assert!(
        refusal(|it| it.contacts.push(Contact { start: 0.05, end: 0.3, ..it.contacts[0] }))
            .contains("overlap")
    );
}
