//! What can't be decomposed gets an error, and what is odd a warning.

use glam::{DVec3, dvec3};
use sinew_tools::rigging::VertexAnimation;
use sinew_tools::rigging::decompose::{Bones, DecomposeOptions, decompose};
use sinew_tools::source::{Character, Skinning};

use super::{arm, bare, checked, options, shapes_of};

#[test]
fn mistakes_are_named() {
    type Change = fn(&mut Character, &mut VertexAnimation, &mut DecomposeOptions);
    const KEPT: Bones = Bones::Kept { helpers: 0 };
    let cases: [(Change, &str); 12] = [
        (
            |_, it, _| it.frames[23].truncate(9),
            "clip \"twist\", frame 2: it has 9 vertices, but the mesh has 152",
        ),
        (|_, it, _| it.frames[1][7].y = f64::NAN, "frame 1: vertex 7 is NaN"),
        (|_, it, _| it.frames.truncate(3), "there are 3 frames, but 42 times"),
        (|_, it, _| *it = VertexAnimation::new("one", it.frames[..1].to_vec(), 30.0), "at least 2 frames"),
        (|_, it, _| it.frames = vec![it.frames[0].clone(); 42], "no vertex moves"),
        (|it, _, _| it.meshes[0].positions.fill(DVec3::ONE), "has no size"),
        (|_, _, it| it.bones = Bones::New(0), "1 to 1024 new bones"),
        (|_, _, it| it.influences = 9, "1 to 8 influences"),
        (|_, _, it| it.smoothness = f64::NAN, "smoothness"),
        (|it, _, how| (it.clips[0].name, how.bones) = ("bent".into(), KEPT), "did you mean \"bent\"?"),
        (|it, _, how| (it.clips[0].duration, how.bones) = (2.0, KEPT), "its 21 shapes last 0.667 s"),
        (
            |it, _, how| {
                it.clips.iter_mut().for_each(|clip| clip.joints.fill(Default::default()));
                how.bones = KEPT;
            },
            "the skeleton doesn't move",
        ),
    ];
    for (change, expected) in cases {
        let mut character: Character = arm(Skinning::Linear);
        let (mut shapes, mut options) = (shapes_of(&character), DecomposeOptions::new(Bones::New(2)));
        change(&mut character, &mut shapes, &mut options);
        let error: String = decompose(&character, &shapes, &options, &|_, _| ()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn degenerate_triangles_are_a_warning() {
    let mut character: Character = arm(Skinning::Linear);
    character.meshes[0].triangles.extend([[0, 0, 0], [3, 4, 3], [0, 8, 16]]);
    let (found, error) = checked(&character, &shapes_of(&character), &DecomposeOptions::new(Bones::New(3)));
    assert!(error < 1e-4, "{error}");
    assert!(
        found.warnings[0].cause.contains("no area: 3, of which the first is 288"),
        "{:?}",
        found.warnings
    );
}

#[test]
fn lines_and_collapsing_frames_give_sound_weights() {
    for points in [2, 3, 7, 40] {
        let line: Vec<DVec3> = (0..points).map(|it| DVec3::X * f64::from(it)).collect();
        let waved =
            |time: f64| line.iter().map(|it| it + dvec3(0.0, (0.3 * it.x + time).sin(), 0.0)).collect();
        let frames =
            vec![waved(0.0), waved(1.0), vec![DVec3::ZERO; line.len()], line.iter().map(|it| -it).collect()];
        let shapes = VertexAnimation::new("rope", frames, 30.0);
        for (smoothness, fit_rest) in [(0.0, false), (100.0, true)] {
            let options = options(Bones::New(50), |it| (it.smoothness, it.fit_rest) = (smoothness, fit_rest));
            let (found, error) = checked(&bare(line.clone(), Vec::new()), &shapes, &options);
            assert!(error < 0.5 && found.new_bones <= line.len(), "{error}");
            assert!(found.warnings[0].cause.contains("of the 50 bones"), "{:?}", found.warnings);
        }
    }
}
