//! The tools' parsers. What they accept is sampled, and if it is small, baked and played.

use std::fs;
use std::path::Path;

use sinew_runtime::PackBuffer;
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::import::{ImportOptions, load};
use sinew_tools::rig::RigOptions;
use sinew_tools::source::{Character, JointTracks};
use tempfile::TempDir;

/// Between the frames of an OBJ sequence.
pub(super) const FORM_FEED: u8 = 12;

/// Imports a BVH file.
pub fn bvh(bytes: &[u8]) -> bool {
    import_file("a.bvh", bytes)
}

/// Imports a glTF or GLB file, which finds no other file beside it.
pub fn gltf(bytes: &[u8]) -> bool {
    import_file("a.glb", bytes)
}

/// Imports a folder of up to four OBJ frames, with a form feed between them.
pub fn obj(bytes: &[u8]) -> bool {
    let folder = TempDir::new().unwrap();
    for (index, frame) in bytes.splitn(4, |&byte| byte == FORM_FEED).enumerate() {
        fs::write(folder.path().join(format!("{index}.obj")), frame).unwrap();
    }
    import(folder.path(), bytes.len())
}

fn import_file(name: &str, bytes: &[u8]) -> bool {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    import(&folder.path().join(name), bytes.len())
}

fn import(path: &Path, len: usize) -> bool {
    let character: Character = match load(path, &ImportOptions::default()) {
        Ok(imported) => imported.character,
        Err(error) => {
            assert!(error.file.is_some(), "no file is named: {error}");
            return false;
        }
    };
    for clip in character.clips.iter().take(8) {
        let pose = clip.sample(&character.skeleton, 0.4 * clip.duration);
        let finite = |it: &sinew_tools::source::Transform| {
            it.translation.is_finite() && it.rotation.is_finite() && it.scale.is_finite()
        };
        assert!(pose.joints.iter().all(finite) && pose.curves.iter().all(|value| value.is_finite()));
    }
    // Baking takes far longer than parsing, so only some are baked.
    let seconds: f64 = character.clips.iter().map(|clip| 0.1 + clip.duration).sum();
    if len.is_multiple_of(8) && seconds * character.skeleton.joints.len() as f64 <= 12.0 {
        bake(&character, &BakeOptions::default()).iter().for_each(|baked| play(&baked.bytes));
    }
    true
}

fn play(bytes: &[u8]) {
    assert!(super::pack(bytes), "the baker wrote a pack that doesn't open");
}

/// Reads a rig file of the built-in character, which has no `sources` of its own, then bakes and plays it.
pub fn rig(bytes: &[u8]) -> bool {
    bake_rig(bytes, |_| {}).inspect(|bytes| play(bytes)).is_some()
}

pub(super) fn bake_rig(bytes: &[u8], edit: impl FnOnce(&mut Character)) -> Option<PackBuffer> {
    let text = String::from_utf8_lossy(bytes);
    // No spelling of a path may lead out of the folder.
    if ["\"/", "'/", "\n/", "..", "\\"].iter().any(|spelling| text.contains(spelling)) {
        return None;
    }
    let (folder, mut options) = (TempDir::new().unwrap(), RigOptions::default());
    options.source_dir = Some(folder.path().into());
    let sources = "sources = ['builtin:humanoid']";
    // For those that name another.
    fs::write(folder.path().join("layers.toml"), sources).unwrap();
    let mut rig = sinew_tools::rig::parse(&format!("{sources}\n{text}"), &options).ok()?;
    // Keys are most of a bake's time, and come from no parser here.
    for clip in &mut rig.character.clips {
        clip.joints.iter_mut().skip(2).for_each(|tracks| *tracks = JointTracks::default());
    }
    edit(&mut rig.character);
    Some(bake(&rig.character, &rig.options).ok()?.bytes)
}
