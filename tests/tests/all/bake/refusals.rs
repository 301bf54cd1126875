//! A character that was built wrongly by hand gets an error that says where.

use glam::{DQuat, DVec3};
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::source::{Character, ClipKind, Curve, Interpolation, Mask, Pose, Skeleton, Track};

use super::{ENCODINGS, baked, chain, keyed, sway};

fn rotation(character: &mut Character) -> &mut Track<DQuat> {
    character.clips[0].joints[1].rotation.as_mut().unwrap()
}

fn mask(joints: &[f64]) -> Mask {
    Mask { name: "m".into(), joints: joints.into(), curves: Vec::new() }
}

#[test]
fn each_broken_invariant_is_named() {
    type Mistake = fn(&mut Character);
    let cases: [(Mistake, &str); 17] = [
        (|it| it.skeleton.joints[1].parent = Some(2), "joint \"j1\": its parent must be"),
        (
            |it| [it.skeleton.joints[1].parent, it.skeleton.joints[2].parent] = [None, Some(0)],
            "joint \"j2\": its parent",
        ),
        (|it| it.skeleton.joints[2].name = "j0".into(), "joint \"j0\": another joint has the same name"),
        (|it| it.skeleton.joints[0].rest.scale = DVec3::NAN, "joint \"j0\", rest pose: a number is NaN"),
        (|it| it.skeleton.curves.push(Curve::new("c", 0.0)), "clip \"clip\": it has 0 curves, but needs 1"),
        (|it| it.masks.push(mask(&[1.0])), "mask \"m\": it has 1 joint weights, but needs 3"),
        (|it| it.masks.push(mask(&[1.0, 2.0, 0.0])), "mask \"m\": the weight 2 is outside 0 to 1"),
        (|it| it.clips.push(it.clips[0].clone()), "another clip has the same name"),
        (|it| it.clips[0].duration = -1.0, "clip \"clip\": its duration is -1"),
        (|it| it.clips[0].tolerance = Some(0.0), "the tolerance must be a positive number"),
        (|it| it.clips[0].joints.truncate(2), "it has 2 joints, but needs 3"),
        (|it| it.clips[0].kind = ClipKind::Additive(Pose::default()), "reference pose: it has 0 joints"),
        (
            |it| rotation(it).values[1].x = f64::NAN,
            "clip \"clip\", joint \"j1\", rotation, key 1: a number is NaN",
        ),
        (|it| rotation(it).values[0] *= 2.0, "key 0: the rotation has length"),
        (|it| rotation(it).times = [1.0, 0.0].into(), "key 1: it is before the key before it"),
        (|it| rotation(it).times = [].into(), "rotation: it has no keys"),
        (|it| rotation(it).interpolation = Interpolation::Cubic(Vec::new()), "it has 0 pairs of tangents"),
    ];
    for (mistake, expected) in cases {
        let mut character = chain(3, 1.0);
        character.clips[0].joints[1].rotation = keyed(&[0.0, 1.0], sway);
        mistake(&mut character);
        let error = bake(&character, &BakeOptions::default()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error:?} lacks {expected:?}");
    }
}

#[test]
fn options_must_be_positive() {
    let options = BakeOptions { shell: f64::NAN, ..Default::default() };
    let error = bake(&chain(1, 1.0), &options).unwrap_err();
    assert_eq!(error.cause, "the shell must be a positive number, but is NaN");
}

#[test]
fn nothing_at_all_is_still_a_pack() {
    for optimize in ENCODINGS {
        assert_eq!(baked(&Character::new(Skeleton::default()), optimize).clips, []);
        assert_eq!(baked(&chain(0, 1.0), optimize).clips[0].frames, 1);
    }
}
