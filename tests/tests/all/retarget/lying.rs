//! Bodies on the floor.

use super::measure::skinned;
use super::*;

/// The height of the lowest vertex that the hips or the spine mostly move, at the end of the first clip.
fn underside(character: &Character) -> f64 {
    let (mesh, model) = (&character.meshes[0], world(character, 0, 1.0));
    let is_trunk = |&vertex: &usize| {
        let strongest = mesh.influences[vertex].iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).unwrap();
        let name: &str = &character.skeleton.joints[mesh.skin[strongest.joint].joint.unwrap()].name;
        name == "Hips" || name.starts_with("Spine")
    };
    (0..mesh.positions.len()).filter(is_trunk).map(|it| skinned(mesh, it, &model).y).fold(f64::MAX, f64::min)
}

/// The humanoid, who tips over by `degrees` and comes to rest with its trunk at `height`.
fn lying(degrees: f64, height: f64) -> Character {
    let mut source = posing(builtin::character(), &[("Hips", DQuat::from_rotation_x(degrees.to_radians()))]);
    let hips: usize = joint(&source.skeleton, "Hips");
    let rest: DVec3 = source.skeleton.joints[hips].rest.translation;
    let down: DVec3 = rest + DVec3::Y * (height - underside(&source));
    source.clips[0].joints[hips].translation = Some(Track::linear([0.0, 0.5, 1.0], vec![rest, down, down]));
    source
}

#[test]
fn a_thicker_or_a_thinner_body_lies_on_the_floor() {
    for (body, degrees) in [("stout", -90.0), ("stout", 90.0), ("giant", -90.0), ("child", 90.0)] {
        let target =
            carried(&lying(degrees, 0.0), &builtin::body(body).unwrap(), &RetargetOptions::default());
        let height: f64 = underside(&target);
        assert!(height.abs() < 0.015, "{body} at {degrees}: {height}");
    }
}

#[test]
fn a_body_that_is_well_above_or_below_the_floor_keeps_its_height() {
    for height in [0.6, -0.6] {
        let [adjusted, plain] = [None, Some(false)].map(|avoid_body| {
            let options = options(|it| (it.avoid_body, it.lock_feet) = (avoid_body, false));
            let target = carried(&lying(90.0, height), &builtin::body("stout").unwrap(), &options);
            matrix(&target, 0, "Hips", 1.0).translation.y
        });
        assert!((adjusted - plain).abs() < 1e-6, "{adjusted} {plain}");
    }
}
