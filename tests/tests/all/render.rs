//! Pictures show the figure whole, on the right sides, whatever its units and however odd its pose.

use glam::{Affine3A, Vec3};
use sinew_tools::builtin;
use sinew_tools::render::{Canvas, Caption, Figure, Frame, View, contact_sheet, crowd};

const CAPTION: Caption<'_> = Caption { title: "Tïtle\n", detail: "detail" };

/// The built-in humanoid at rest, in other units.
fn humanoid(unit: f32, named: bool) -> (Figure<'static>, Vec<Affine3A>) {
    let skeleton = builtin::character().skeleton;
    let place = |model: glam::DAffine3| Affine3A::from_translation(model.translation.as_vec3() * unit);
    let pose: Vec<Affine3A> = skeleton.rest_model().into_iter().map(place).collect();
    let joints = skeleton.joints.iter().zip(&pose);
    (
        Figure::new(
            joints.map(|(joint, &rest)| (if named { &joint.name[..] } else { "" }, joint.parent, rest)),
        ),
        pose,
    )
}

fn sheet(figure: &Figure, poses: &[Vec<Affine3A>], view: &str) -> Canvas {
    let frames: Vec<Frame> = poses
        .iter()
        .map(|pose| Frame { label: "0 s".into(), pose: pose.clone(), ..Frame::default() })
        .collect();
    contact_sheet(figure, &frames, view.parse().unwrap(), CAPTION).unwrap()
}

/// The x of each blue pixel and of each orange one, as parts of the width.
fn limbs(canvas: &Canvas) -> [Vec<f32>; 2] {
    let width = canvas.size().0 as usize;
    [(2, 0), (0, 2)].map(|(strong, weak)| {
        let pixels = canvas.rgba().chunks_exact(4).enumerate();
        let tinted = pixels.filter(|(_, pixel)| pixel[strong].saturating_sub(pixel[weak]) > 90);
        tinted.map(|(index, _)| (index % width) as f32 / width as f32).collect()
    })
}

#[test]
fn left_and_right_are_told_by_name_or_by_symmetry() {
    for named in [true, false] {
        let (figure, pose) = humanoid(1.0, named);
        for (view, left_is_at) in [("front", 0.5..0.97), ("back", 0.03..0.5)] {
            let [left, right] = limbs(&sheet(&figure, std::slice::from_ref(&pose), view));
            assert!(left.len() > 2000 && right.len() > 2000);
            assert!(left.iter().all(|x| left_is_at.contains(x)), "{view}");
            assert!(right.iter().all(|x| left_is_at.contains(&(1.0 - x))), "{view}");
        }
    }
}

#[test]
fn units_and_travel_do_not_change_the_framing() {
    let covered = |unit: f32, travel: f32| {
        let (figure, pose) = humanoid(unit, true);
        let moved = pose.iter().map(|&model| Affine3A::from_translation(Vec3::Z * travel) * model).collect();
        limbs(&sheet(&figure, &[pose, moved], "three-quarter"))[0].len() as f32
    };
    let in_metres = covered(1.0, 0.0);
    for (unit, travel) in [(1e-3, 0.0), (1e4, 0.0), (1.0, 50.0)] {
        assert!((covered(unit, travel) / in_metres - 1.0).abs() < 0.02, "unit {unit}, travel {travel}");
    }
}

#[test]
fn a_lone_joint_is_drawn_as_its_axes() {
    let figure = Figure::new([("box", None, Affine3A::IDENTITY)]);
    assert!(limbs(&sheet(&figure, &[vec![Affine3A::IDENTITY]], "30,20")).iter().all(|axis| axis.len() > 500));
}

#[test]
fn broken_poses_still_give_a_picture() {
    let (figure, rest) = humanoid(1.0, true);
    let all = |value: f32| vec![Affine3A::from_cols_array(&[value; 12]); rest.len()];
    let mut stray = rest.clone();
    stray[20].translation.x = 1e30;
    for pose in [Vec::new(), all(0.0), all(f32::NAN), all(f32::INFINITY), all(f32::MAX), stray] {
        assert!(crowd(&[(&figure, &pose)], Vec3::ZERO, CAPTION).is_ok());
        assert!(sheet(&figure, &[pose], "top").to_png().unwrap().starts_with(b"\x89PNG"));
    }
    assert!(contact_sheet(&figure, &[], View::default(), CAPTION).is_err());
}

#[test]
fn a_crowd_fills_the_width() {
    let (figure, pose) = humanoid(100.0, true);
    let place = |nth: u8| {
        Affine3A::from_translation(Vec3::new(f32::from(nth % 10) - 4.5, 0.0, -f32::from(nth / 10)) * 120.0)
    };
    let poses = Vec::from_iter((0..60).flat_map(|nth| pose.iter().map(move |&model| place(nth) * model)));
    let [left, _] = limbs(&crowd(&[(&figure, &poses)], Vec3::ZERO, CAPTION).unwrap());
    assert!((0..10).all(|tenth| left.iter().any(|x| (x * 10.0) as u32 == tenth)));
}

#[test]
fn views_are_names_or_angles() {
    assert_eq!(" 30, -1e1".parse(), Ok(View { yaw: 30.0, pitch: -10.0 }));
    assert_eq!("Front".parse::<View>().unwrap().yaw, 0.0);
    for wrong in ["", "30", "nan,0", "1,2,3", "sideways"] {
        assert!(wrong.parse::<View>().unwrap_err().contains("YAW,PITCH"));
    }
}

#[test]
fn cameras_handles_and_scene_roots_are_left_out() {
    let (plain, pose) = humanoid(1.0, true);
    let skeleton = builtin::character().skeleton;
    let far = Affine3A::from_translation(Vec3::splat(30.0));
    let extras = [("Armature", None, Affine3A::IDENTITY), ("Camera", None, far), ("handIK.l", Some(0), far)];
    let below_root = |parent: Option<usize>| Some(parent.map_or(0, |parent| parent + extras.len()));
    let body = skeleton
        .joints
        .iter()
        .zip(&pose)
        .map(|(joint, &rest)| (&joint.name[..], below_root(joint.parent), rest));
    let joints: Vec<_> = extras.into_iter().chain(body).collect();
    let cluttered_pose = joints.iter().map(|joint| joint.2).collect();
    assert!(sheet(&Figure::new(joints), &[cluttered_pose], "side") == sheet(&plain, &[pose], "side"));
}
