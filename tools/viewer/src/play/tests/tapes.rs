//! Recordings.

use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Matrix3x4, ReplayWorld, RootMotionMode};
use sinew_tools::{check, recording};

use super::*;

fn recorded(made_with: &Arc<Asset>, bytes: Vec<u8>, is_on_edit: bool) -> Recorded {
    Recorded {
        name: String::new(),
        bytes: bytes.into(),
        made_with: made_with.clone(),
        character: 0,
        is_on_edit,
        findings: None,
    }
}

fn loaded(recorded: Recorded, latest: &Arc<Asset>) -> Tape {
    let mut tape = Tape::new(recorded, latest, 0.0).unwrap();
    while tape.is_loading() {
        tape.update().unwrap();
    }
    tape
}

/// Two seconds of a game that stops its hero at frame 30, and poses it in two frames of three. Gives those poses too.
fn game(asset: &Arc<Asset>) -> (Vec<u8>, Vec<Option<Vec<Matrix3x4>>>) {
    let mut actor = Actor::of_crowd(
        asset,
        |asset| {
            let mut crowd = asset.crowd(1, true);
            crowd.root_motion = RootMotionMode::Apply;
            Ok(crowd)
        },
        |def| def.max_recorded = 1,
    )
    .unwrap();
    let id = actor.id;
    actor.stage.change(|world| world.set_recorded(id, true)).unwrap();
    let frame = |frame: usize| {
        actor.stage.run(|ReplayWorld { world, output }| {
            world.set_parameter(id, 0, if frame < 30 { 2.0 } else { 0.0 }).unwrap();
            world.advance(FRAME, &mut CallingThread).unwrap();
            (frame % 3 != 2).then(|| world.evaluate(output, &mut CallingThread).unwrap())
        })?;
        actor.read_pose().unwrap();
        Some(actor.joints.clone())
    };
    let poses = (0..120).map(frame).collect();
    (actor.stage.read(recording::saved).unwrap(), poses)
}

#[test]
fn a_recording_is_scrubbed_to_the_games_bits_in_any_order() {
    let asset: Arc<Asset> = baked(&format!("{BUILTIN}{CAPE}"));
    let (bytes, poses) = game(&asset);
    let mut tape: Tape = loaded(recorded(&asset, bytes, false), &asset);
    assert_eq!(tape.frame_count, 120);
    for frame in (0..120).map(|it| it * 77 % 120) {
        tape.time = (frame + 1) as f64 * FRAME;
        tape.update().unwrap();
        assert_eq!((tape.frame(), tape.history.now().was_skipped), (frame, poses[frame].is_none()));
        assert!(poses[frame].iter().all(|pose| *pose == tape.actor.joints), "frame {frame}");
    }
    let frame: usize = tape.frame();
    tape.step(false).and(tape.update()).unwrap();
    assert_eq!(tape.frame(), frame - 1);
}

#[test]
fn the_same_input_plays_on_an_edited_graph() {
    let (asset, edited) = (baked(BUILTIN), baked(&BUILTIN.replace("speed < 0.2 &&", "speed < 1 &&")));
    let stop = |is_on_edit: bool| {
        let tape: Tape = loaded(recorded(&asset, game(&asset).0, is_on_edit), &edited);
        let moment: &Moment = tape.history.moments().iter().find(|it| !it.reasons.is_empty()).unwrap();
        assert!(moment.reasons[0].text.contains("moving to standing"));
        assert_eq!(tape.history.moments()[0].ghost.is_empty(), !is_on_edit);
        moment.time
    };
    let [before, after] = [false, true].map(stop);
    assert!(0.5 < after && after < before - 0.1, "{before} {after}");
}

#[test]
fn a_finding_lies_at_its_moment_of_the_checks_recording() {
    let asset: Arc<Asset> = baked(&BUILTIN.replace("fade = \"inertialize\"\nduration = 0.3", "duration = 0"));
    let (findings, bytes) = check::run_and_record(asset.pack(), 60.0, 0).unwrap();
    let mut tape: Tape = loaded(recorded(&asset, bytes, false), &asset);
    let moments = Vec::from_iter(findings.iter().filter_map(|finding| finding.moment.as_ref()));
    assert!(!moments.is_empty());
    for moment in moments {
        tape.time = moment.time;
        tape.update().unwrap();
        assert_eq!(tape.history.now().states, moment.states);
        assert_eq!(sinew_runtime::Value::Float(tape.history.now().parameters[0]), moment.parameters[0]);
    }
}
