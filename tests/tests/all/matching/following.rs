//! How the root follows the controller, a trajectory and the data.

use glam::{DVec2, dvec2};
use sinew_runtime::{CrowdDef, TrajectoryPoint};
use sinew_tests::graphs::{assert_near, with_actor};
use sinew_tools::profile::{Random, Steering};

use super::{TAKES, USUAL, baked, place, playing, status, steer, usual, velocity};

/// How far a controller with the default half-life gets from rest, for each unit of its wanted speed.
pub fn share_travelled(seconds: f64) -> f64 {
    let frequency: f64 = 2.0 * 2_f64.ln() / 0.27;
    seconds - 2.0 / frequency + (seconds + 2.0 / frequency) * (-frequency * seconds).exp()
}

pub fn assert_follows_well(crowd: CrowdDef, seconds: f64) {
    let mut steering = Steering::measure(crowd, seconds, 1).unwrap();
    steering.queries.clear();
    assert!(
        steering.planted_toe_speed < 0.05 && steering.distance < 0.05 && steering.response < 0.6,
        "{steering:?}"
    );
    assert!((0.5..5.0).contains(&steering.jumps), "{steering:?}");
}

#[test]
fn with_the_defaults_feet_stay_put_and_the_root_keeps_up() {
    assert_follows_well(CrowdDef::with_graph(&usual(), 1), 120.0);
}

#[test]
fn the_controller_is_a_critically_damped_spring_at_any_frame_rate() {
    let bytes = baked(&format!("{TAKES}\nfollow = 'controller'"));
    for rate in [10, 30, 144] {
        with_actor(&bytes, |actor| {
            steer(actor.step(0.0), -1.2, 0.9);
            (0..2 * rate).for_each(|_| _ = actor.step(1.0 / f64::from(rate)));
            assert!(
                place(actor).distance(dvec2(-1.2, 0.9) * share_travelled(2.0)) < 1e-3,
                "{}",
                place(actor)
            );
            assert_near(actor.yaw(), (-1.2_f64).atan2(0.9).to_degrees(), 0.05);
        });
    }
}

#[test]
fn a_held_root_never_leaves_its_leash_and_one_that_follows_the_data_takes_only_the_clips_steps() {
    with_actor(&baked(&format!("{TAKES}\nname = 'all'\nleash = 0.1")), |actor| {
        for frame in 0..600 {
            steer(actor, if frame / 50 % 2 == 0 { 6.0 } else { -6.0 }, 1.0);
            let status = status(actor.frames(1), 0).unwrap();
            assert!(glam::Vec3::from(status.controller.translation).length() < 0.1001);
        }
    });
    with_actor(&baked(&format!("{TAKES}\nfollow = 'data'\nduration = 0")), |actor| {
        steer(actor, 1.0, -1.0);
        let mut compared: usize = 0;
        for _ in 0..300 {
            let (before, now) = (playing(actor.frames(1)).1, playing(actor.frames(1)).1);
            if (before.clip, before.mirrored) == (now.clip, now.mirrored)
                && (0.0..0.03).contains(&(now.time - before.time))
            {
                let own = actor.pack().clip(now.clip).unwrap().motion().root_delta(before.time, now.time);
                assert_near(
                    actor.world.root_motion(actor.id).unwrap().translation[2].into(),
                    own.translation[2],
                    1e-6,
                );
                compared += 1;
            }
        }
        assert!(compared > 250);
    });
}

#[test]
fn it_sets_off_and_comes_to_rest_whatever_moves_the_root() {
    for follow in ["held", "data", "controller"] {
        with_actor(&baked(&format!("{TAKES}\nfollow = '{follow}'")), |actor| {
            let mut random = Random(3);
            for speed in [0.5, 1.3, 2.8, 0.8, 2.0, 0.4] {
                let wanted: DVec2 = DVec2::from_angle(random.between(0.0, 6.3)) * speed;
                steer(actor, wanted.x as f32, wanted.y as f32);
                let found: DVec2 = velocity(actor.frames(150));
                assert!(found.distance(wanted) < 0.3, "{follow}: {found} for {wanted}");
                steer(actor, 0.0, 0.0);
                assert!(velocity(actor.frames(150)).length() < 0.03, "{follow}");
            }
        });
    }
}

#[test]
fn short_takes_neither_run_out_nor_loop_over_a_few_frames() {
    let cuts = [("a", "walks", 45), ("b", "walks", 70), ("c", "runs", 50), ("d", "strolls", 0)];
    let clips: String = cuts
        .map(|(name, take, first)| {
            format!("{name} = {{ take = '{take}', frames = [{first}, {}] }}\n", first + 30)
        })
        .concat();
    for velocity in [[0.0, 0.0], [0.0, 1.3], [3.0, -3.0]] {
        with_actor(&baked(&format!("match = '*'\n[clips]\n{clips}")), |actor| {
            steer(actor, velocity[0], velocity[1]);
            let frames = Vec::from_iter((0..1200).map(|_| playing(actor.frames(1)).1));
            assert!(
                frames.iter().all(|it| it.time < 1.0) && frames.windows(2).all(|pair| pair[0] != pair[1])
            );
            for second in frames.chunks(60) {
                let rows = std::collections::BTreeSet::from_iter(
                    second.iter().map(|it| (it.clip, it.mirrored, (it.time * 30.0) as u32)),
                );
                assert!(rows.len() >= 12, "{velocity:?}: {rows:?}");
            }
        });
    }
}

#[test]
fn cycles_that_are_made_in_place_can_be_matched() {
    let rig = "sources = 'builtin:humanoid'\nmeshes = false\noptimize = 'speed'\n[clips]\nidle = { contacts = true }\n\
        walk.velocity = 'feet'\nrun.velocity = 'feet'\n[graph]\nmatch = '*'\nparameters = { velocity_x = 'float', velocity_z = 'float' }";
    let rig = sinew_tools::rig::parse(rig, &Default::default()).unwrap();
    with_actor(&sinew_tools::bake::bake(&rig.character, &rig.options).unwrap().bytes, |actor| {
        for (speed, clip) in [(1.25, "walk"), (3.3, "run"), (0.0, "idle"), (-0.9, "walk"), (0.0, "idle")] {
            steer(actor, speed, 0.0);
            let names = Vec::from_iter((0..150).map(|_| playing(actor.frames(1)).0));
            assert!(names[60..].iter().all(|&name| name == clip), "{names:?}");
            assert_near(velocity(actor).x, speed.into(), 0.05);
        }
    });
}

#[test]
fn it_faces_as_it_is_told_and_else_keeps_its_facing_at_rest() {
    with_actor(&baked(&format!("{TAKES}\nfacing = ['-look', 0]")), |actor| {
        steer(actor, 1.0, -1.0);
        assert_near(actor.frames(180).yaw(), 135.0, 5.0);
        steer(actor, 0.0, 0.0);
        assert_near(actor.frames(180).yaw(), 135.0, 15.0);
        assert_near(actor.set("look", 1.0).frames(300).yaw(), -90.0, 25.0);
    });
}

#[test]
fn it_follows_the_hosts_trajectory_round_a_circle_and_then_its_controller_again() {
    let on_circle = |time: f64| dvec2(3.0 - 3.0 * (0.4 * time).cos(), 3.0 * (0.4 * time).sin());
    with_actor(&USUAL, |actor| {
        let mut sum: f64 = 0.0;
        for frame in 0..900 {
            let now = f64::from(frame) / 60.0;
            let point = |seconds: f32| TrajectoryPoint {
                seconds,
                position: on_circle(now + f64::from(seconds)).as_vec2().into(),
                facing: [0.0; 2],
            };
            actor.world.set_trajectory(actor.id, &[0.0, 0.2, 0.4, 0.7, 1.0].map(point)).unwrap();
            let distance: f64 = place(actor.frames(1)).distance(on_circle(now + 1.0 / 60.0));
            assert!(distance < 0.16);
            sum += distance;
        }
        assert!(sum / 900.0 < 0.03, "{sum}");
        actor.world.set_trajectory(actor.id, &[]).unwrap();
        assert!(velocity(actor.frames(150)).length() < 0.03);
    });
}

#[test]
fn a_frame_of_any_length_keeps_it_finite() {
    with_actor(&USUAL, |actor| {
        for (seconds, speed) in
            [(1e-9, 1.0), (3.0, 2.0), (-0.5, 1.0), (1e6, 1.0), (0.01, 3e38), (0.0, 0.0), (0.3, 0.0)]
        {
            steer(actor, speed, 0.0);
            assert!(actor.step(seconds).frames(2).pose().iter().all(|matrix| matrix.is_finite()));
        }
        actor.frames(1200);
        actor.world.teleport(actor.id, glam::Affine3A::IDENTITY).unwrap();
        steer(actor, 0.0, 1.3);
        assert_near(velocity(actor.frames(150)).y, 1.3, 0.1);
    });
}

/// Whether it ever rests in a take that stands very still, but bent over.
fn rests_bowed(settings: &str) -> bool {
    let text = "sources = 'builtin:actor'\nmeshes = false\noptimize = 'speed'\nskeleton.keep = ['*ToeBase', 'Head']\n\
        [clips]\nwalks = {}\nstrolls = {}\nmixed = {}\nbowed = { take = 'stop' }\n[graph]\nmatch = '*'";
    let mut rig =
        sinew_tools::rig::parse(&format!("{text}\n{settings}\n{}", super::PARAMETERS), &Default::default())
            .unwrap();
    let spine: usize = rig.character.skeleton.find_joint("Spine").unwrap();
    let bowed = rig.character.clips.iter_mut().find(|clip| clip.name == "bowed").unwrap();
    let bow = glam::DQuat::from_rotation_x(1.2);
    bowed.joints[spine].rotation = Some(sinew_tools::source::Track::linear(&[0.0, 1.0][..], vec![bow; 2]));
    let mut has_bowed = false;
    with_actor(&sinew_tools::bake::bake(&rig.character, &rig.options).unwrap().bytes, |actor| {
        for walked in [120, 131, 142, 153, 164] {
            steer(actor, 0.0, 1.3);
            steer(actor.frames(walked), 0.0, 0.0);
            actor.frames(100);
            has_bowed |= (0..100).any(|_| playing(actor.frames(1)).0 == "bowed");
        }
    });
    has_bowed
}

#[test]
fn it_rests_in_the_usual_posture_and_not_in_the_stillest() {
    let without_posture = "features = [{ position = ['LeftFoot', 'RightFoot'], weight = 0.75 },\
        { velocity = ['LeftFoot', 'RightFoot', 'Hips'] }, { trajectory = 'position', times = [0.333, 0.667, 1] },\
        { trajectory = 'facing', times = [0.333, 0.667, 1], weight = 1.5 }]";
    assert!(rests_bowed(without_posture));
    assert!(!rests_bowed(""));
}
