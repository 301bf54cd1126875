//! Joint-controlled morphs, RBF drivers and twist joints, from rig files.

use glam::{EulerRot, Quat};
use proptest::prelude::*;
use sinew_runtime::Backend;
use sinew_tests::seeded;

use super::*;

/// Gives the humanoid, which has no morph targets, the curves `c:0` to `c:15` to drive.
const CURVES: &str = "meshes = false\n[clips.idle]\nframes = [0, 0]\n[flipbooks.c]\ncolumns = 16\n";

fn turn([x, y, z]: [f32; 3]) -> Quat {
    Quat::from_euler(EulerRot::ZYX, z.to_radians(), y.to_radians(), x.to_radians())
}

fn turned(pack: &Pack, turns: &[(&str, Quat)]) -> LocalPose {
    let (skeleton, mut pose) = (pack.skeleton(), LocalPose::new(pack.skeleton()));
    for &(name, rotation) in turns {
        let joint: usize = skeleton.find_joint(name).unwrap();
        let rest = pose.joint(skeleton, joint).unwrap();
        pose.set_joint(skeleton, joint, sinew_runtime::Transform { rotation, ..rest }).unwrap();
    }
    pose
}

/// On each back end.
fn driven(pack: &Pack, turns: &[(&str, Quat)]) -> Vec<LocalPose> {
    let on = |backend: Backend| {
        let mut pose: LocalPose = turned(pack, turns);
        Kernels::with_backend(pack.skeleton(), backend).drive(pack, &mut pose).unwrap();
        pose
    };
    Backend::available().map(on).collect()
}

fn weight(pack: &Pack, pose: &LocalPose, number: usize) -> f32 {
    pose.curve(pack.skeleton(), pack.skeleton().find_curve(&format!("c:{number}")).unwrap()).unwrap()
}

#[test]
fn a_joints_angle_drives_a_curve() {
    let bytes: PackBuffer = rigged(&format!(
        r#"{CURVES}
        [correctives]
        bend = {{ joint = "LeftForeArm", angles = [20, 120], curves = {{ "c:1" = 1 }} }}
        hinge = {{ joint = "LeftForeArm", axis = "y", angles = [0, -90, -180], weights = [0, 0.2, 1], curves = {{ "c:2" = 2 }} }}"#
    ));
    let pack = Pack::open(&bytes).unwrap();
    for degrees in (-175..=175).step_by(5).map(|it| it as f32) {
        let hinge: f32 = (-degrees).clamp(0.0, 90.0) / 90.0 * 0.4 + (-degrees - 90.0).max(0.0) / 90.0 * 1.6;
        for pose in driven(&pack, &[("LeftForeArm", -turn([0.0, degrees, 0.0]))]) {
            assert!((weight(&pack, &pose, 2) - hinge).abs() < 1e-5, "{degrees}");
        }
        // A roll isn't a bend.
        for pose in driven(&pack, &[("LeftForeArm", turn([70.0, 0.0, degrees]))]) {
            assert!(
                (weight(&pack, &pose, 1) - ((degrees.abs() - 20.0) / 100.0).clamp(0.0, 1.0)).abs() < 1e-5
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn an_rbf_driver_reproduces_each_example_and_stays_between_them(seed: u64, count in 1..15usize, measure in prop::sample::select(&["rotation", "swing"])) {
        let mut random = Random(seed);
        let mut angles = || [(); 2].map(|()| random_vector(&mut random, 120.0).as_vec3().to_array());
        let examples: Vec<[[f32; 3]; 2]> = (0..count).map(|_| angles()).collect();
        let mut text = format!("{CURVES}[rbf.arm]\njoint = [\"LeftArm\", \"LeftForeArm\"]\nmeasure = {measure:?}\n");
        for (number, example) in (1..).zip(&examples) {
            let helper = format!("{{ LeftEye = {{ translation = [0, {number}, 0], rotation = {:?}, scale = 2 }} }}", example[0]);
            text += &format!("poses.p{number} = {{ rotation = {example:?}, curves = {{ \"c:{number}\" = 1 }}, joints = {helper} }}\n");
        }
        let bytes: PackBuffer = rigged(&text);
        let pack = Pack::open(&bytes).unwrap();
        let at = |[a, b]: [[f32; 3]; 2]| driven(&pack, &[("LeftArm", turn(a)), ("LeftForeArm", -turn(b))]);
        let eye = |pose: &LocalPose| pose.joint(pack.skeleton(), pack.skeleton().find_joint("LeftEye").unwrap()).unwrap();
        for (number, &example) in [[[0.0; 3]; 2]].iter().chain(&examples).enumerate() {
            for pose in at(example) {
                assert!((1..=count).all(|other| (weight(&pack, &pose, other) - f32::from(other == number)).abs() < 1e-4));
                assert!((eye(&pose).translation.y - 0.085 - number as f32).abs() < 1e-3);
                assert!(eye(&pose).rotation.dot(turn(example[0])).abs() > 0.999_999);
                assert!((eye(&pose).scale.x - if number == 0 { 1.0 } else { 2.0 }).abs() < 1e-4);
            }
        }
        for _ in 0..50 {
            let [a, b] = angles();
            let [here, near] = [a, a.map(|angle| angle + 0.1)].map(|a| at([a, b]).remove(0));
            assert!((1..=count).map(|it| weight(&pack, &here, it)).sum::<f32>() <= 1.0001);
            assert!((1..=count).all(|it| weight(&pack, &here, it) >= 0.0 && (weight(&pack, &here, it) - weight(&pack, &near, it)).abs() < 0.02));
        }
    }
}

#[test]
fn twist_joints_share_a_roll_and_leave_the_limb_in_place() {
    let bytes: PackBuffer = rigged(&format!(
        "{CURVES}[twists.arm]\njoint = \"LeftHand\"\nshares = {{ LeftArm = 0.25, LeftForeArm = 0.6 }}"
    ));
    let pack = Pack::open(&bytes).unwrap();
    let of = |pose: &LocalPose, name: &str| {
        glam::Affine3A::from(model_of(&pack, pose)[pack.skeleton().find_joint(name).unwrap()])
    };
    for degrees in [-179.0, -60.0, 0.0, 10.0, 170.0f32] {
        let turns = [("LeftHand", turn([degrees, 0.0, 40.0]))];
        for pose in driven(&pack, &turns) {
            for (name, share) in [("LeftArm", 0.25), ("LeftForeArm", 0.6)] {
                assert!(
                    of(&pose, name)
                        .matrix3
                        .abs_diff_eq(glam::Mat3A::from_rotation_x(share * degrees.to_radians()), 1e-5)
                );
            }
            assert!(
                of(&pose, "LeftHandIndex2").abs_diff_eq(of(&turned(&pack, &turns), "LeftHandIndex2"), 1e-5)
            );
        }
    }
    let folded = driven(&pack, &[("LeftHand", Quat::from_xyzw(0.0, 1.0, 0.0, 0.0))]);
    assert!(folded.iter().all(|pose| of(pose, "LeftHand").is_finite()));
}

#[test]
fn mistakes_are_named() {
    let rbf = "[rbf.a]\njoint = \"LeftArm\"\n";
    let cases: [(String, &[&str]); 7] = [
        (
            format!("{rbf}poses.up.rotation = [0, 0, 90]\nposes.high.rotation = [0, 0, -270]"),
            &["\"up\" and \"high\" coincide", "line 5"],
        ),
        (
            format!("{rbf}measure = \"swing\"\nposes.a.rotation = [10, 0, 0]\nposes.b.rotation = [80, 0, 0]"),
            &["\"a\" and \"b\" coincide"],
        ),
        (format!("{rbf}poses.up.frame = 3"), &["needs a take"]),
        ("[correctives.a]\njoint = \"LeftArm\"\nangles = [30, 30]".into(), &["2 different angles"]),
        (
            "[correctives.a]\njoint = \"LeftArm\"\nangles = [0, 30]\ncurves.bulge = 1".into(),
            &["no curve named \"bulge\""],
        ),
        ("[twists.a]\njoint = \"LeftHand\"\nshares.LeftForeArm = 2".into(), &["from -1 to 1"]),
        ("skinning = \"dual\"".into(), &["dual_quaternion"]),
    ];
    for (text, words) in cases {
        assert_says(try_rig(&text).unwrap_err(), words);
    }
}
