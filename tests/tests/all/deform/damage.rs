//! No index in a pack or in a source can cause a wild read.

use sinew_runtime::{CrowdDef, Skinning, World, WorldDef};
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::source::{CacheFrame, Character, VertexCache};

use super::*;

fn subject() -> Character {
    let text = r#"
        skeleton.keep = ["LeftHandIndex3"]
        clips = {}
        flipbooks.c.columns = 3
        expressions.e.joints.Spine.scale = 2
        twists.t = { joint = "LeftHand", shares.LeftForeArm = 0.5 }
        correctives.a = { joint = "LeftArm", angles = [0, 90], curves."c:1" = 1 }
        rbf.r = { joint = "LeftArm", poses.up = { rotation = [0, 0, 80], curves."c:2" = 1 } }"#;
    let mut character: Character = try_rig(text).unwrap().character;
    let mut cached = Mesh::new("cached", vec![DVec3::X; 3], vec![[0, 1, 2]]);
    let frames = vec![CacheFrame { positions: vec![DVec3::Y; 3], normals: Vec::new() }; 2];
    cached.cache = Some(VertexCache { curve: 3, frames });
    character.meshes = vec![random_mesh(&mut Random(2), &character.skeleton, 30, 4), cached];
    character
}

#[test]
fn any_damaged_word_is_refused_or_harmless() {
    let mut bytes: PackBuffer = baked(&subject());
    let sections = Pack::open(&bytes).unwrap().sections().to_vec();
    let words = sections.iter().flat_map(|it| {
        (it.offset..it.offset + (it.size & !3).min(1200)).step_by(4).map(|at| (it.tag, at as usize))
    });
    let mut caught: Vec<String> = Vec::new();
    for ((tag, at), value) in words.flat_map(|word| [u32::MAX, 31, 0].map(|value| (word, value))) {
        let original: [u8; 4] =
            std::mem::replace(bytes[at..].first_chunk_mut().unwrap(), value.to_le_bytes());
        if let Ok(pack) = Pack::open(&bytes) {
            let pose: LocalPose = pose_at(&pack, 99, 0.0);
            for (mesh, skinning) in
                pack.meshes().flat_map(|it| [(it, Skinning::Linear), (it, Skinning::DualQuaternion)])
            {
                let deformer = Deformer::new(mesh).skinning(skinning);
                let (mut scratch, mut out) =
                    (vec![Row::default(); deformer.scratch_rows()], vec![0; 40 * mesh.vertex_count()]);
                let posed = deformer.pose(&model_of(&pack, &pose), &[0.7; 8], &mut scratch).unwrap();
                let written = posed.write(&mut [VertexStream { bytes: &mut out, layout: WHOLE }]);
                let readable = mesh.indices().is_ok()
                    && mesh.influences().is_ok()
                    && mesh.morphs().all(|it| it.deltas().is_ok());
                assert!(mesh.verify().is_err() || (written.is_ok() && readable));
                // A float that is damaged into a NaN shows as one. A damaged index never does.
                let holds_indices: bool = [b"INDX", b"PRIM", b"SBLK", b"SJNT"].contains(&&tag.0);
                let is_finite = |bytes: &[u8; 4]| f32::from_le_bytes(*bytes).is_finite();
                assert!(!holds_indices || out.as_chunks().0.iter().all(is_finite), "{tag} at {at}");
                if mesh.verify().is_err() {
                    let mut crowd = CrowdDef::new(&pack, 1);
                    crowd.deform.max_deformed = 1;
                    assert!(World::memory_size(&WorldDef::new(&[crowd])).is_err());
                    caught.push(tag.to_string());
                }
            }
        }
        bytes[at..at + 4].copy_from_slice(&original);
    }
    caught.dedup();
    assert!(
        ["INDX", "INFL", "MDLT", "SBLK", "SJNT"].iter().all(|tag| caught.iter().any(|it| it == tag)),
        "{caught:?}"
    );
}

#[test]
fn a_mesh_with_an_index_out_of_range_is_refused() {
    type Change = fn(&mut Mesh);
    let cases: [(Change, &str); 7] = [
        (|mesh| mesh.triangles[2][1] = 30, "triangle 2: there is no vertex 30"),
        (|mesh| mesh.influences[4][0].joint = 99, "vertex 4: there is no skin joint 99"),
        (|mesh| mesh.influences[4][0].weight = -0.5, "the weight -0.5"),
        (|mesh| mesh.skin[0].joint = Some(99), "there is no joint 99"),
        (
            |mesh| mesh.morphs[0].shapes[0].deltas.push(Delta { vertex: 30, ..Delta::default() }),
            "there is no vertex 30",
        ),
        (|mesh| mesh.positions[1].y = f64::NAN, "position 1 is NaN"),
        (|mesh| mesh.normals.truncate(3), "3 normals for 30 vertices"),
    ];
    let whole: Character = subject();
    for (change, words) in cases {
        let mut character: Character = whole.clone();
        change(&mut character.meshes[0]);
        assert_says(bake(&character, &BakeOptions::default()).unwrap_err(), &["mesh \"mesh\"", words]);
    }
}
