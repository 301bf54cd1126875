//! Real files, against the poses that other programs compute for them.

use std::path::Path;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use serde_json::Value;
use sinew_tools::import::{ImportOptions, load, load_all};
use sinew_tools::source::{Character, Clip, Pose, Transform};

use super::{assert_warns, joint_names, model, options};

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn entries<'a>(sample: &'a Value, key: &str) -> impl Iterator<Item = (&'a String, Vec<f64>)> {
    sample[key].as_object().into_iter().flatten().map(|(name, value)| (name, numbers(value)))
}

fn pose(character: &Character, sample: &Value) -> Pose {
    let skeleton = &character.skeleton;
    let Some(index) = sample["clip_index"].as_u64() else {
        return Clip::new("rest", skeleton, 0.0).sample(skeleton, 0.0);
    };
    let clip = &character.clips[index as usize];
    let time: f64 = sample["time"].as_f64().unwrap() - clip.source_start;
    assert!((-1e-4..clip.duration + 1e-4).contains(&time), "{time} is outside {:?}", clip.name);
    clip.sample(skeleton, time)
}

/// The references have six digits, in their times too.
fn compare(character: &Character, sample: &Value, extent: f64, source: &str) {
    let (skeleton, pose) = (&character.skeleton, pose(character, sample));
    let matrices: Vec<DAffine3> = skeleton.local_to_model(&pose.joints);
    let matrix =
        |name: &str| matrices[skeleton.find_joint(name).unwrap_or_else(|| panic!("{source} lacks {name}"))];
    let hold = |what: &str, name: &str, error: f64, limit: f64| {
        assert!(
            error <= limit,
            "{source}, {} at {}: {what} of {name} is off by {error}",
            sample["clip"],
            sample["time"]
        );
    };
    for (name, position) in entries(sample, "joints") {
        let matrix: DAffine3 = matrix(name);
        hold("position", name, matrix.translation.distance(DVec3::from_slice(&position)), 5e-5 * extent);
        let scale = DVec3::new(matrix.x_axis.length(), matrix.y_axis.length(), matrix.z_axis.length());
        let wanted =
            sample["scales"].get(name).map_or(DVec3::ONE, |scale| DVec3::from_slice(&numbers(scale)));
        hold("scale", name, scale.distance(wanted), 2e-3 * wanted.max_element().max(1.0));
    }
    for (name, rotation) in entries(sample, "rotations") {
        let wanted = DMat3::from_quat(DQuat::from_slice(&rotation).normalize());
        for axis in 0..3 {
            hold(
                "rotation",
                name,
                matrix(name).matrix3.col(axis).normalize().distance(wanted.col(axis)),
                1e-3,
            );
        }
    }
    for (name, weights) in entries(sample, "morphs") {
        let of_node = skeleton.curves.iter().zip(&pose.curves);
        let found: Vec<_> = of_node
            .filter(|(curve, _)| curve.morph.as_ref().is_some_and(|morph| morph.node == *name))
            .collect();
        assert_eq!(found.len(), weights.len(), "{source}: morph targets of {name}");
        for (curve, value) in found {
            hold("weight", &curve.name, (value - weights[curve.morph.as_ref().unwrap().index]).abs(), 1e-4);
        }
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn every_file_matches_its_reference_poses() {
    let corpus = sinew_tests::corpus();
    let references: Vec<Value> = (std::fs::read_dir(corpus.join("reference")).unwrap())
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
        .map(|path| serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap())
        .collect();
    assert!(!references.is_empty());
    for reference in references {
        let source: &str = reference["source"].as_str().unwrap();
        let imported = load(corpus.join("data").join(source), &options(|o| o.source_space = true)).unwrap();
        for sample in reference["samples"].as_array().unwrap() {
            compare(&imported.character, sample, reference["extent"].as_f64().unwrap(), source);
        }
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn fbx_skins_arrive_upright_unscaled_and_bound() {
    let corpus = sinew_tests::corpus();
    let read =
        |name: &str| load(corpus.join("data/fbx").join(name), &ImportOptions::default()).unwrap().character;
    let person = read("pab_arnaud.fbx").skeleton;
    let head: DVec3 = person.rest_model()[person.find_joint("Head").unwrap()].translation;
    assert!((1.4..1.9).contains(&head.y), "{head}");
    for name in
        ["blender_279_sausage_7400_binary.fbx", "max_transformed_skin_7500_binary.fbx", "pab_arnaud.fbx"]
    {
        let skeleton = read(name).skeleton;
        for (joint, rest) in skeleton.joints.iter().zip(skeleton.rest_model()) {
            assert!(
                (rest.matrix3.determinant().abs() - 1.0).abs() < 1e-2,
                "{name}: {} is scaled",
                joint.name
            );
            let Some(inverse_bind) = joint.inverse_bind else { continue };
            let skinning: DAffine3 = rest * inverse_bind;
            // The others were saved in a pose, so their skins need only keep their size.
            let wanted: DAffine3 = match name != "pab_arnaud.fbx" {
                true => Transform { scale: DVec3::ONE, ..Transform::from_affine(skinning) }.to_affine(),
                false => DAffine3::IDENTITY,
            };
            assert!(skinning.abs_diff_eq(wanted, 1e-2), "{name}: {}: {skinning}", joint.name);
        }
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn clips_in_their_own_files_join_the_skinned_character() {
    let corpus = sinew_tests::corpus();
    let paths =
        ["pab_walk.fbx", "pab_arnaud.fbx", "pab_run.fbx"].map(|name| corpus.join("data/fbx").join(name));
    let read = |path: &Path| load(path, &ImportOptions::default()).unwrap().character;
    let joined = load_all(&paths, &ImportOptions::default()).unwrap();
    assert_eq!(joined.character.skeleton, read(&paths[1]).skeleton);
    assert_warns(&joined, "Bip01HeadNub");
    for (clip, alone) in [read(&paths[0]), read(&paths[2])].iter().enumerate() {
        assert_eq!(joined.character.clips[clip].name, alone.clips[0].name);
        let shared: Vec<&str> = joint_names(alone)
            .into_iter()
            .filter(|name| joint_names(&joined.character).contains(name))
            .collect();
        assert!(shared.len() >= 54);
        for (name, time) in shared.iter().flat_map(|name| [0.0, 0.2, 0.5].map(|time| (name, time))) {
            super::assert_close(model(&joined.character, clip, time, name), model(alone, 0, time, name));
        }
    }
}
