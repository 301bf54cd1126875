//! Stride and orientation warping. No foot is locked here.

use std::sync::LazyLock;

use glam::{DVec2, DVec3, Vec3Swizzles};
use proptest::prelude::*;
use sinew_runtime::PackBuffer;
use sinew_tests::graphs::{Actor, assert_near, with_actor};
use sinew_tools::bake::bake;
use sinew_tools::{builtin, rig};

const RIG: &str =
    "sources = 'builtin:pedestrian'\nmeshes = false\noptimize = 'speed'\nclips = { walk = {}, idle = {} }
    [graph]
    parameters = { stride = { type = 'float', default = 1 }, turn = 'float', rests = 'bool' }
    states = { going = { clip = 'walk', stride = 'stride', direction = 'turn' }, resting = 'idle' }
    transitions = [{ from = 'going', to = 'resting', when = 'rests' }]
    fade = 'inertialize'
    duration = 0.3";

fn baked(text: &str) -> sinew_tools::Result<PackBuffer> {
    let rig = rig::parse(text, &Default::default())?;
    Ok(bake(&rig.character, &rig.options)?.bytes)
}

static PACK: LazyLock<PackBuffer> = LazyLock::new(|| baked(&format!("{RIG}\n[feet]")).unwrap());

/// How far the left foot slides in one cycle. It rolls, so its stiller end counts.
fn slide(actor: &mut Actor) -> f64 {
    let (walk, foot) =
        (actor.pack().clip(0).unwrap(), actor.pack().skeleton().find_joint("LeftFoot").unwrap());
    let sole = actor.pack().ik().foot_records()[0];
    let moments = Vec::from_iter((0..=64).map(|_| {
        let (pose, time) =
            (actor.frames(1).pose(), actor.world.playing(actor.id).unwrap().next().unwrap().time);
        let pose = Vec::from_iter(pose.iter().map(|&joint| actor.transform() * joint));
        let heel: DVec3 = pose[foot].transform_point3(glam::Vec3::from(sole.heel).into());
        (walk.motion().is_planted(foot, time), [heel.xz(), pose[sole.toe as usize].translation.xz()])
    }));
    let planted = moments.windows(2).filter(|pair| pair[0].0 && pair[1].0);
    planted.map(|pair| pair[0].1[0].distance(pair[1].1[0]).min(pair[0].1[1].distance(pair[1].1[1]))).sum()
}

proptest! {
    #![proptest_config(sinew_tests::seeded(16))]

    #[test]
    fn one_walk_covers_speeds_and_directions_with_still_feet(stride in 0.7..=1.3_f64, turn in -60.0..=60_f64) {
        with_actor(&PACK, |actor| {
            actor.set("stride", stride as f32).set("turn", turn as f32).frames(1);
            let before: DVec2 = actor.transform().translation.xz();
            let slid: f64 = slide(actor);
            assert!(slid < 0.02, "it slides {slid} m");
            let (sine, cosine) = turn.to_radians().sin_cos();
            let expected: DVec2 = DVec2::new(sine, cosine) * stride * builtin::WALK_SPEED * 65.0 / 60.0;
            assert!((actor.transform().translation.xz() - before).distance(expected) < 1e-3);

            let across: DVec3 = actor.joint("LeftArm") - actor.joint("RightArm");
            assert_near(across.z.atan2(across.x).to_degrees(), 0.0, 8.0);
            assert_near(actor.joint("LeftLeg").distance(actor.joint("LeftFoot")), actor.joint("RightLeg").distance(actor.joint("RightFoot")), 1e-4);
        });
    }
}

#[test]
fn a_warp_that_changes_nothing_leaves_the_pose_to_the_bit() {
    let mut poses = Vec::new();
    for bytes in [
        &*PACK,
        &baked(&format!("{}\n[feet]", RIG.replace(", stride = 'stride', direction = 'turn'", ""))).unwrap(),
    ] {
        with_actor(bytes, |actor| poses.push(actor.frames(20).pose()));
    }
    assert_eq!(poses[..poses.len() / 2], poses[poses.len() / 2..]);
}

#[test]
fn neither_a_jump_of_the_direction_nor_a_cut_to_another_state_pops() {
    with_actor(&PACK, |actor| {
        let mut places: Vec<DVec3> = Vec::new();
        for frame in 0..120 {
            actor.set("turn", if frame < 20 { 0.0 } else { 60.0 }).set("rests", frame > 70);
            places.push(actor.frames(1).joint("LeftUpLeg"));
        }
        let worst: f64 =
            places.windows(3).map(|it| (it[0] + it[2] - 2.0 * it[1]).length()).fold(0.0, f64::max);
        assert!(worst < 0.008, "{worst}");
    });
}

#[test]
fn without_legs_it_is_refused() {
    assert!(baked(RIG).err().unwrap().to_string().contains("add a [feet] table"));
}
