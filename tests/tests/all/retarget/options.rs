//! Contacts, the body and balance.

use glam::{DQuat, DVec3};
use sinew_tests::greater;
use sinew_tools::retarget::RetargetOptions;
use sinew_tools::source::{Character, SkinJoint};

use super::measure::{MIXAMO, Subject, footing, skinned};
use super::{adult, carried, joint, matrix, options, posing, reshaped, world};

/// The humanoid with other bones, and with the vertices of its trunk moved by `swell`.
fn built(factor: impl Fn(&str) -> f64, swell: impl Fn(DVec3) -> DVec3) -> Character {
    let mut character: Character = adult();
    character.skeleton = reshaped(factor);
    let (mesh, joints) = (&mut character.meshes[0], &character.skeleton.joints);
    for (position, influences) in mesh.positions.iter_mut().zip(&mesh.influences) {
        let strongest = influences.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).unwrap();
        let SkinJoint { joint, .. } = mesh.skin[strongest.joint];
        let name: &str = &joints[joint.unwrap()].name;
        if name == "Hips" || name.starts_with("Spine") {
            *position = swell(*position);
        }
    }
    character
}

/// The middle of a hand at the end of the first clip.
fn palm(character: &Character, side: &str) -> DVec3 {
    matrix(character, 0, &format!("{side}HandMiddle1"), 1.0).translation
}

/// Of the skinned mesh at the end of the first clip.
fn centre_of_volume(character: &Character) -> DVec3 {
    let (mesh, model) = (&character.meshes[0], world(character, 0, 1.0));
    let cone = |[a, b, c]: [DVec3; 3]| ((a + b + c) / 4.0).extend(1.0) * a.dot(b.cross(c));
    let sum: glam::DVec4 = mesh
        .triangles
        .iter()
        .map(|triangle| cone(triangle.map(|it| skinned(mesh, it as usize, &model))))
        .sum();
    sum.truncate() / sum.w
}

fn both(source: &Character, target: &Character, change: impl FnOnce(&mut RetargetOptions)) -> [Character; 2] {
    let plain: RetargetOptions = options(|it| it.avoid_body = Some(false));
    let mut changed: RetargetOptions = plain.clone();
    change(&mut changed);
    [plain, changed].map(|options| carried(source, target, &options))
}

#[test]
fn a_clap_still_meets() {
    let (yaw, roll) = (DQuat::from_rotation_y, DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2));
    let turns = [
        ("LeftArm", yaw(-1.45)),
        ("LeftForeArm", yaw(-0.72) * roll),
        ("RightArm", yaw(1.45)),
        ("RightForeArm", yaw(0.72) * roll),
    ];
    let source: Character = posing(adult(), &turns);
    let gap = |character: &Character| palm(character, "Left").x - palm(character, "Right").x;
    assert!((0.0..0.06).contains(&gap(&source)), "{}", gap(&source));
    for (shoulders, forearms) in [(1.8, 0.8), (0.8, 1.5)] {
        let factor = |name: &str| {
            if name.ends_with("tArm") {
                shoulders
            } else if name.ends_with("Hand") {
                forearms
            } else {
                1.0
            }
        };
        let [plain, kept] = both(&source, &built(factor, |it| it), |it| it.keep_contacts = true);
        assert!((gap(&plain) - gap(&source)).abs() > 0.15, "{}", gap(&plain));
        assert!((gap(&kept) - gap(&source)).abs() < 0.005, "{} for {}", gap(&kept), gap(&source));
    }
}

#[test]
fn a_hand_stays_on_the_head() {
    let roll = DQuat::from_rotation_z;
    let source: Character = posing(adult(), &[("LeftArm", roll(0.5)), ("LeftForeArm", roll(2.22))]);
    let from_head =
        |character: &Character| palm(character, "Left") - matrix(character, 0, "Head", 1.0).translation;
    assert!(from_head(&source).length() < 0.21, "{}", from_head(&source));
    let target: Character = built(|name| if name.ends_with("ForeArm") { 1.5 } else { 1.0 }, |it| it);
    let [plain, kept] = both(&source, &target, |it| it.keep_contacts = true);
    assert!(from_head(&plain).distance(from_head(&source)) > 0.1);
    assert!(
        from_head(&kept).distance(from_head(&source)) < 0.025,
        "{} for {}",
        from_head(&kept),
        from_head(&source)
    );
}

#[test]
fn arms_swing_clear_of_a_wide_body() {
    let (mut source, wide) = (adult(), built(|_| 1.0, |it| it * DVec3::new(2.0, 1.0, 2.0)));
    source.clips.truncate(2);
    let belly = wide.meshes[0].positions.iter().filter(|it| (1.1..1.2).contains(&it.y));
    let width: f64 = belly.map(|position| position.x).fold(0.0, greater);
    let [plain, clear] = both(&source, &wide, |it| it.avoid_body = Some(true));
    let elbow = |character: &Character, clip: usize, time: f64| {
        matrix(character, clip, "Spine", time)
            .inverse()
            .transform_point3(matrix(character, clip, "LeftForeArm", time).translation)
    };
    assert!(elbow(&plain, 0, 1.0).x < 0.9 * width, "{} in {width}", elbow(&plain, 0, 1.0));
    assert!(elbow(&clear, 0, 1.0).x > width, "{} in {width}", elbow(&clear, 0, 1.0));
    let path: Vec<DVec3> = (0..=30).map(|frame| elbow(&clear, 1, f64::from(frame) / 30.0)).collect();
    assert!(path.windows(3).all(|it| it[1].distance(it[0].midpoint(it[2])) < 0.015), "{path:.3?}");

    let [plain, clear] = both(&source, &adult(), |it| it.avoid_body = Some(true));
    assert!(elbow(&plain, 0, 1.0).distance(elbow(&clear, 0, 1.0)) < 0.02);
}

#[test]
fn a_top_heavy_body_keeps_its_mass_over_its_feet() {
    let source: Character = posing(adult(), &[("Spine", DQuat::from_rotation_x(0.55))]);
    let target: Character = built(|_| 1.0, |it| it * DVec3::new(1.5, 1.0, 2.0) + DVec3::Z * 0.1);
    let [plain, kept] = both(&source, &target, |it| it.keep_balance = true);
    let toes: f64 = source.skeleton.rest_model()[joint(&source.skeleton, "LeftToe_End")].translation.z;
    let places = [&source, &plain, &kept].map(|it| centre_of_volume(it).z);
    assert!((0.0..toes).contains(&places[0]) && places[1] > places[0] + 0.05, "{places:?}");
    assert!((places[2] - places[0]).abs() < 0.02, "{places:?}");
    let [source, kept] = [&source, &kept].map(|character| Subject { character, names: &MIXAMO });
    let feet = footing(source, kept, 0);
    assert!(feet.contacts == 2 && feet.slide.max(feet.sink).max(feet.float) < 0.002, "{feet:?}");
}
