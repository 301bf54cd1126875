//! The importers, on files that the tests write and on the corpus.

mod bad_input;
mod bvh;
mod captures;
mod corpus;
mod export;
mod fbx;
mod fbx_file;
mod fbx_oddities;
mod gltf;
mod gltf_data;
mod gltf_file;
mod gltf_meshes;
mod gltf_scenes;
mod join;
mod looks;
mod text;
mod vrm;

use glam::{DAffine3, DQuat, DVec3};
use sinew_tools::import::{ImportOptions, Imported, load};
use sinew_tools::source::Character;

fn options(change: impl FnOnce(&mut ImportOptions)) -> ImportOptions {
    let mut options = ImportOptions::default();
    change(&mut options);
    options
}

/// Imports `bytes` as the only file of a new folder.
fn try_import(name: &str, bytes: impl AsRef<[u8]>, options: &ImportOptions) -> sinew_tools::Result<Imported> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    load(folder.path().join(name), options)
}

#[track_caller]
fn import(name: &str, bytes: impl AsRef<[u8]>) -> Imported {
    try_import(name, bytes, &ImportOptions::default()).unwrap()
}

/// The import must fail with a message that names the file and holds all of `words`.
#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &[&str]) {
    let message: String =
        try_import(name, bytes, &ImportOptions::default()).map(drop).unwrap_err().to_string();
    for word in words.iter().chain(&[name]) {
        assert!(message.contains(word), "{word:?} is not in: {message}");
    }
}

#[track_caller]
fn assert_warns(imported: &Imported, words: &str) {
    let warnings = &imported.warnings;
    assert!(
        warnings.iter().any(|warning| warning.to_string().contains(words)),
        "{words:?} is not in {warnings:?}"
    );
}

fn joint_names(character: &Character) -> Vec<&str> {
    character.skeleton.joints.iter().map(|joint| joint.name.as_str()).collect()
}

/// A joint's model matrix in a clip.
#[track_caller]
fn model(character: &Character, clip: usize, time: f64, joint: &str) -> DAffine3 {
    let skeleton = &character.skeleton;
    skeleton.local_to_model(&character.clips[clip].sample(skeleton, time).joints)
        [skeleton.find_joint(joint).unwrap()]
}

fn curve(character: &Character, time: f64, name: &str) -> f64 {
    let curves = &character.skeleton.curves;
    let index =
        curves.iter().position(|curve| curve.name == name).unwrap_or_else(|| panic!("{name}: {curves:?}"));
    character.clips[0].sample(&character.skeleton, time).curves[index]
}

fn shift(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::new(x, y, z))
}

fn turn(axis: DVec3, degrees: f64) -> DAffine3 {
    DAffine3::from_quat(DQuat::from_axis_angle(axis, degrees.to_radians()))
}

fn stretch(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_scale(DVec3::new(x, y, z))
}

#[track_caller]
fn assert_close(got: DAffine3, want: DAffine3) {
    assert!(got.abs_diff_eq(want, 2e-5), "got  {got:.6}\nwant {want:.6}");
}
