//! VRM avatars and VRMA animations.

use std::f64::consts::TAU;

use glam::DVec3;
use serde_json::{Value, json};
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::edit::{find_feet, strip_joints};
use sinew_tools::retarget::{RetargetOptions, retarget};
use sinew_tools::source::{Character, Driver};

use super::gltf_file::Gltf;
use super::{curve, import, joint_names, model};

const HEAD: usize = 3;
const HAIR: usize = 16;

/// A humanoid that faces along `facing` times Z, whose names say nothing, with two joints of hair. Also its bone map.
fn humanoid(facing: f64) -> (Gltf, Vec<(String, usize)>) {
    let mut bones: Vec<(String, Option<usize>, [f64; 2])> = ["hips", "spine", "chest", "head"]
        .iter()
        .zip(0_usize..)
        .map(|(name, at)| (name.to_string(), at.checked_sub(1), [0.0, if at == 0 { 1.0 } else { 0.2 }]))
        .collect();
    for (side, x) in [("left", facing), ("right", -facing)] {
        for (top, parts) in [
            (2, [("UpperArm", [0.2, 0.1]), ("LowerArm", [0.3, 0.0]), ("Hand", [0.25, 0.0])]),
            (0, [("UpperLeg", [0.1, -0.05]), ("LowerLeg", [0.0, -0.45]), ("Foot", [0.0, -0.45])]),
        ] {
            for (place, (part, at)) in parts.into_iter().enumerate() {
                bones.push((
                    format!("{side}{part}"),
                    Some(if place == 0 { top } else { bones.len() - 1 }),
                    [x * at[0], at[1]],
                ));
            }
        }
    }
    let map = bones.iter().zip(0..).map(|(bone, node)| (bone.0.clone(), node)).collect();
    bones.extend([(String::new(), Some(HEAD), [0.0, 0.1]), (String::new(), Some(HAIR), [0.0, -0.15])]);
    let node = |(index, bone): (usize, &(String, Option<usize>, [f64; 2]))| {
        let children: Vec<usize> = (0..bones.len()).filter(|&child| bones[child].1 == Some(index)).collect();
        json!({"name": format!("n{index}"), "translation": [bone.2[0], bone.2[1], 0], "children": children})
    };
    (Gltf::new(bones.iter().enumerate().map(node).collect()), map)
}

fn bone_map(map: &[(String, usize)]) -> Value {
    json!({"humanBones": Value::Object(map.iter().map(|(role, node)| (role.clone(), json!({"node": node}))).collect())})
}

/// The same avatar in either version: a smile, and hair that meets a ball behind the head.
fn avatar(version: u32) -> Character {
    let (mut file, map) = humanoid(if version == 0 { -1.0 } else { 1.0 });
    let moved: usize = file.floats("VEC3", &[0.01; 9]);
    file.triangle(HEAD)["targets"] = json!([{"POSITION": moved}]);
    file.json["animations"] = json!([]);
    file.json["extensions"] = if version == 0 {
        json!({"VRM": {
            "humanoid": {"humanBones": Value::from_iter(map.iter().map(|(role, node)| json!({"bone": role, "node": node})))},
            "blendShapeMaster": {"blendShapeGroups": [{"presetName": "joy", "binds": [{"mesh": 0, "index": 0, "weight": 50}]}]},
            "secondaryAnimation": {
                "boneGroups": [{"stiffiness": 1, "dragForce": 0.4, "gravityPower": 0.1, "hitRadius": 0.02, "bones": [HAIR], "colliderGroups": [0]}],
                "colliderGroups": [{"node": HEAD, "colliders": [{"offset": {"x": 0, "y": 0, "z": -0.05}, "radius": 0.1}]}],
            },
        }})
    } else {
        let joint = |node: usize| json!({"node": node, "stiffness": 1, "dragForce": 0.4, "gravityPower": 0.1, "hitRadius": 0.02});
        json!({
            "VRMC_vrm": {"humanoid": bone_map(&map), "expressions": {"preset": {"happy": {"morphTargetBinds": [{"node": HEAD, "index": 0, "weight": 0.5}]}}}},
            "VRMC_springBone": {
                "colliders": [{"node": HEAD, "shape": {"sphere": {"offset": [0, 0, -0.05], "radius": 0.1}}}],
                "colliderGroups": [{"colliders": [0]}],
                "springs": [{"joints": [joint(HAIR), joint(HAIR + 1)], "colliderGroups": [0]}],
            },
        })
    };
    let imported = import("a.vrm", file.glb());
    assert_eq!(imported.warnings, []);
    imported.character
}

#[test]
fn both_versions_face_forward_and_bring_their_expressions_and_springs() {
    for version in [0, 1] {
        let character: Character = avatar(version);
        let (skeleton, dynamics) = (&character.skeleton, &character.dynamics);
        assert!(
            skeleton.rest_model()[skeleton.find_joint("n6").unwrap()].translation.x > 0.7,
            "the left hand"
        );
        assert_eq!(
            Vec::from_iter(find_feet(skeleton).into_iter().map(|foot| &*skeleton.joints[foot].name)),
            ["n9", "n15"]
        );
        let [Driver::Expressions(expressions)] = &character.drivers[..] else {
            panic!("{:?}", character.drivers)
        };
        assert_eq!(
            (&*skeleton.curves[expressions[0].0].name, &expressions[0].1.curves[..]),
            ("happy", &[(0, 0.5)][..])
        );

        assert!(dynamics.colliders[0].ends[0].abs_diff_eq(DVec3::new(0.0, 1.6, -0.05), 1e-9));
        let hair = &dynamics.simulations[0];
        assert!(
            hair.gravity.abs_diff_eq(DVec3::NEG_Y * 6.0, 1e-9)
                && hair.colliders == [0]
                && hair.points[1].radius == 0.02
        );
        // A step of 1/60 s turns a bone of 0.15 m back by a ninth of its angle: 20 radians a second.
        assert!((hair.bones[0].spring.stiffness * TAU - 20.0).abs() < 1e-9);
        assert!(((-2.0 * hair.bones[0].spring.damping * 20.0 / 60.0).exp() - 0.6).abs() < 1e-9);
        assert_eq!(bake(&character, &BakeOptions::default()).unwrap().warnings, []);
    }
}

#[test]
fn stripping_joints_shortens_an_avatars_chains() {
    let mut character: Character = avatar(0);
    let tip: usize = character.skeleton.find_joint("n17").unwrap();
    assert_eq!(character.dynamics.simulations[0].bones.len(), 2);
    strip_joints(&mut character, |joint| joint != tip).unwrap();
    assert_eq!(character.dynamics.simulations[0].bones.len(), 1);
    bake(&character, &BakeOptions::default()).unwrap();
}

#[test]
fn a_sparse_animation_moves_an_avatars_arm_and_face() {
    let (mut file, map) = humanoid(1.0);
    let happy: usize = file.push("/nodes", json!({"name": "weight"}));
    file.animate(4, "rotation", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0]);
    file.animate(happy, "translation", "LINEAR", &[0.0, 1.0], &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    file.json["extensions"] = json!({"VRMC_vrm_animation": {"humanoid": bone_map(&map), "expressions": {"preset": {"happy": {"node": happy}}}}});
    let wave: Character = import("a.vrma", file.glb()).character;
    assert!(!joint_names(&wave).contains(&"weight"));

    let mut character: Character = avatar(0);
    retarget(&wave, &mut character, &RetargetOptions::default()).unwrap();
    assert!(model(&character, 0, 1.0, "n6").translation.abs_diff_eq(DVec3::new(0.2, 2.05, 0.0), 1e-3));
    assert_eq!(curve(&character, 0.5, "happy"), 0.5);
}
