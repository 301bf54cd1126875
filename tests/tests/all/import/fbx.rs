//! FBX's transforms, spaces and curves.

use glam::{DAffine3, DVec3};
use sinew_tools::source::{Character, Interpolation};

use super::fbx_file::{CUBIC, Fbx, LINEAR, STEP};
use super::{
    assert_close, assert_warns, curve, import, joint_names, model, options, shift, stretch, try_import, turn,
};

fn read(file: &Fbx) -> Character {
    import("a.fbx", file.text()).character
}

/// One joint, `A`, with a take of one second.
pub fn animated(list: &str, property: &str, interpolation: u32, keys: &[(f64, f64)]) -> Fbx {
    let mut file = Fbx::new("");
    let joint: usize = file.joint("A", 0, list);
    file.take("move", 0.0, 1.0);
    file.animate(joint, property, &["X"], interpolation, keys);
    file
}

/// Times that fall between frames as well as on them.
fn times() -> impl Iterator<Item = f64> {
    (0..=70).map(|step| f64::from(step) / 70.0)
}

#[test]
fn pre_rotation_pivots_and_rotation_order_count_and_geometric_transforms_do_not() {
    let list = "PreRotation=0,0,90; PostRotation=0,30,0; RotationPivot=0,2,0; RotationOffset=1,0,0; ScalingPivot=0,0,1; \
                Lcl Scaling=2,2,2; GeometricTranslation=7,7,7";
    let character: Character = read(&animated(list, "Lcl Rotation", LINEAR, &[(0.0, 0.0), (1.0, 120.0)]));
    for time in times() {
        let rotation: DAffine3 = turn(DVec3::Z, 90.0) * turn(DVec3::X, 120.0 * time) * turn(DVec3::Y, -30.0);
        let scaling: DAffine3 = shift(0.0, 0.0, 1.0) * stretch(2.0, 2.0, 2.0) * shift(0.0, 0.0, -1.0);
        assert_close(
            model(&character, 0, time, "A"),
            shift(1.0, 2.0, 0.0) * rotation * shift(0.0, -2.0, 0.0) * scaling,
        );
    }
    let mut file = Fbx::new("");
    file.joint("A", 0, "RotationOrder=5; Lcl Rotation=10,20,30");
    assert_close(
        read(&file).skeleton.rest_model()[0],
        turn(DVec3::X, 10.0) * turn(DVec3::Y, 20.0) * turn(DVec3::Z, 30.0),
    );
}

#[test]
fn sparse_curves_are_followed_between_their_keys() {
    let spin: Character = read(&animated("", "Lcl Rotation", LINEAR, &[(0.0, 0.0), (1.0, 720.0)]));
    let ease: Character = read(&animated("", "Lcl Translation", CUBIC, &[(0.0, 0.0), (1.0, 1.0)]));
    let step: Character =
        read(&animated("", "Lcl Translation", STEP, &[(0.0, 1.0), (0.45, 2.0), (1.0, 3.0)]));
    for time in times() {
        assert_close(model(&spin, 0, time, "A"), turn(DVec3::X, 720.0 * time));
        assert_close(model(&ease, 0, time, "A"), shift(time * time * (3.0 - 2.0 * time), 0.0, 0.0));
        let held: f64 = 1.0 + f64::from(time >= 0.45) + f64::from(time >= 1.0);
        assert_close(model(&step, 0, time, "A"), shift(held, 0.0, 0.0));
    }
    assert_eq!(step.clips[0].joints[0].translation.as_ref().unwrap().interpolation, Interpolation::Step);
}

#[test]
fn a_key_on_every_frame_stays_just_that() {
    let keys: Vec<(f64, f64)> =
        (0..=30).map(|frame| (f64::from(frame) / 30.0, f64::from(frame * frame))).collect();
    let character: Character = read(&animated("", "Lcl Rotation", CUBIC, &keys));
    let track = character.clips[0].joints[0].rotation.as_ref().unwrap();
    assert_eq!((track.times.len(), &track.interpolation), (31, &Interpolation::Linear));

    let outlasted: Character = read(&animated("", "Lcl Rotation", CUBIC, &keys[..20]));
    let track = outlasted.clips[0].joints[0].rotation.as_ref().unwrap();
    assert_eq!((track.times.len(), &track.interpolation), (31, &Interpolation::Linear));
}

#[test]
fn any_line_end_will_do() {
    let file: Fbx = animated("", "Lcl Translation", LINEAR, &[(0.0, 0.0), (1.0, 2.0)]);
    for line_end in ["\r\n", "\r"] {
        assert_eq!(import("a.fbx", file.text().replace('\n', line_end)).character, read(&file));
    }
}

#[test]
fn every_mode_of_scale_inheritance_holds_under_animated_scale() {
    for (mode, axes) in (0..3).flat_map(|mode| [(mode, &["X"][..]), (mode, &["X", "Y", "Z"])]) {
        let mut file = Fbx::new("");
        let parent: usize = file.joint("Parent", 0, "Lcl Rotation=0,20,0");
        let list =
            format!("InheritType={mode}; Lcl Translation=1,1,0; Lcl Rotation=0,0,40; Lcl Scaling=1,2,1");
        let child: usize = file.joint("Child", parent, &list);
        file.joint("Tip", child, "Lcl Translation=0,1,0");
        file.take("grow", 0.0, 1.0);
        file.animate(parent, "Lcl Scaling", axes, LINEAR, &[(0.0, 1.0), (1.0, 3.0)]);
        let character: Character = read(&file);
        assert_eq!(joint_names(&character).contains(&"Child.unscale"), mode != 1 && axes.len() == 1);
        for time in times() {
            let x: f64 = 1.0 + 2.0 * time;
            let y: f64 = if axes.len() == 1 { 1.0 } else { x };
            let (scale, rotation) = (stretch(x, y, y), turn(DVec3::Z, 40.0));
            let inherited: DAffine3 = [rotation * scale, scale * rotation, rotation][mode];
            let child: DAffine3 =
                turn(DVec3::Y, 20.0) * shift(x, y, 0.0) * inherited * stretch(1.0, 2.0, 1.0);
            assert_close(model(&character, 0, time, "Parent"), turn(DVec3::Y, 20.0) * scale);
            assert_close(model(&character, 0, time, "Tip"), child * shift(0.0, 1.0, 0.0));
        }
    }
}

/// A skinned joint that stands `height` units along `up` and rises as far again.
fn standing(settings: &str, armature: &str, up: usize, height: f64, bound_at: DAffine3) -> Fbx {
    let mut file = Fbx::new(settings);
    let root: usize = file.joint("Root", 0, armature);
    let [x, y, z] = (DVec3::AXES[up] * height).to_array();
    let head: usize = file.joint("Head", root, &format!("Lcl Translation={x},{y},{z}"));
    let mesh: usize = file.mesh("Body", "GeometricTranslation=3,0,0");
    file.skin(mesh, head, bound_at);
    file.take("rise", 0.0, 1.0);
    file.animate(
        head,
        "Lcl Translation",
        &[["X", "Y", "Z"][up]],
        LINEAR,
        &[(0.0, height), (1.0, 2.0 * height)],
    );
    file
}

#[test]
fn every_space_arrives_in_metres_with_y_up() {
    let z_up = "UnitScaleFactor=2.54; UpAxis=2; FrontAxis=1; FrontAxisSign=-1";
    let blender: DAffine3 = turn(DVec3::X, -90.0) * stretch(100.0, 100.0, 100.0) * shift(0.0, 0.0, 1.27);
    let files = [
        standing("UnitScaleFactor=1", "", 1, 127.0, shift(0.0, 127.0, 0.0)),
        standing(z_up, "", 2, 50.0, shift(0.0, 0.0, 50.0)),
        standing("FrontAxisSign=-1", "", 1, 1.27, shift(0.0, 1.27, 0.0)),
        standing("UnitScaleFactor=1", "Lcl Rotation=-90,0,0; Lcl Scaling=100,100,100", 2, 1.27, blender),
    ];
    for (index, file) in files.iter().enumerate() {
        let character: Character = read(file);
        let head: DAffine3 = model(&character, 0, 1.0, "Head");
        assert!(head.translation.abs_diff_eq(DVec3::Y * 2.54, 1e-6), "{index}: {head}");
        assert!((head.matrix3.determinant() - 1.0).abs() < 1e-6, "{index}: {head}");
        assert_close(head * character.skeleton.joints[1].inverse_bind.unwrap(), shift(0.0, 1.27, 0.0));
    }
    let untouched = try_import("a.fbx", files[1].text(), &options(|o| o.source_space = true)).unwrap();
    assert_close(model(&untouched.character, 0, 1.0, "Head"), shift(0.0, 0.0, 100.0));
}

#[test]
fn takes_start_where_they_say_and_empty_ones_are_skipped() {
    let mut file = Fbx::new("");
    let joint: usize = file.joint("A", 0, "");
    file.take("Take 001", 0.0, 1.0);
    file.take("late", 2.0, 3.0);
    file.animate(joint, "Lcl Translation", &["X"], LINEAR, &[(0.0, 0.0), (4.0, 8.0)]);
    file.animate(joint, "Lcl Scaling", &["X"], LINEAR, &[(2.0, 1.0), (3.0, 1.0)]);
    let imported = import("a.fbx", file.text());
    let [clip] = &imported.character.clips[..] else { panic!("{:?}", imported.character.clips) };
    assert_eq!((clip.name.as_str(), clip.source_start, clip.duration), ("late", 2.0, 1.0));
    assert_close(model(&imported.character, 0, 0.5, "A"), shift(5.0, 0.0, 0.0));
    assert_warns(&imported, "Take 001");
}

#[test]
fn blend_channels_and_user_properties_become_curves() {
    let mut file = Fbx::new("");
    let (hand, face) = (file.joint("Hand", 0, "*grip=0.5; *unused=1"), file.mesh("Face", ""));
    let blink: usize = file.blend_channel(face, "shapes.blink", &[50, 100]);
    file.blend_channel(face, "smile", &[100]);
    file.take("act", 0.0, 1.0);
    file.animate(blink, "DeformPercent", &["DeformPercent"], LINEAR, &[(0.0, 0.0), (1.0, 100.0)]);
    file.animate(hand, "grip", &["grip"], LINEAR, &[(0.0, 0.0), (1.0, 8.0)]);
    let character: Character = read(&file);
    assert_eq!(character.skeleton.curves.len(), 3);
    for (name, want) in [("Face.blink", 0.75), ("Face.smile", 0.2), ("Hand.grip", 6.0)] {
        assert!((curve(&character, 0.75, name) - want).abs() < 1e-9, "{name}");
    }
}
