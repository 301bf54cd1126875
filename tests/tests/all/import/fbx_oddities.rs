//! What old or untidy FBX files hold.

use glam::{DAffine3, DVec2};

use super::fbx::animated;
use super::fbx_file::{Fbx, LINEAR};
use super::{assert_warns, curve, import, model};

#[test]
fn cycled_curves_go_on_past_their_keys() {
    let keys = [(0.0, 0.0), (0.16, 0.0), (0.17, 1.0), (0.18, 0.0), (0.2, 0.5)];
    for (mode, peak, height) in [("R", 0.77, 1.0), ("M", 0.63, 1.0), ("A", 0.77, 2.5)] {
        let beyond = format!("Post-Extrapolation: {{\nType: {mode}\nRepetition: -1\n}}\nKeyAttrFlags");
        let text: String =
            animated("", "Lcl Translation", LINEAR, &keys).text().replace("KeyAttrFlags", &beyond);
        let got: f64 = model(&import("a.fbx", text).character, 0, peak, "A").translation.x;
        assert!((got - height).abs() < 1e-3, "{mode}: {got}");
    }
}

#[test]
fn blend_shape_keys_of_version_7_1_lie_on_the_mesh() {
    let mut file = Fbx::new("");
    let geometry: usize = file.mesh("Face", "");
    file.take("smile", 0.0, 1.0);
    file.animate(geometry, "wide", &["wide"], LINEAR, &[(0.0, 0.0), (1.0, 100.0)]);
    let shape = "Properties70: {\nP: \"wide\", \"Number\", \"\", \"A+\",0\n}\n\
                 Shape: \"wide\" {\nIndexes: *1 {\na: 2\n}\nVertices: *3 {\na: 0,0,1\n}\n}\nPolygonVertexIndex";
    let text: String =
        file.text().replace("PolygonVertexIndex", shape).replace("7400", "7100").replace("7.4.0", "7.1.0");
    assert!((curve(&import("a.fbx", text).character, 0.5, "Face.wide") - 0.5).abs() < 1e-6);
}

fn skinned() -> Fbx {
    let mut file = Fbx::new("");
    let (joint, geometry) = (file.joint("A", 0, ""), file.mesh("Body", ""));
    file.skin(geometry, joint, DAffine3::IDENTITY);
    file
}

#[test]
fn untidy_weights_are_left_out() {
    let text = skinned().text().replace("Indexes: *1 {\na: 0", "Indexes: *3 {\na: 0,1,7");
    let imported = import("a.fbx", text.replace("Weights: *1 {\na: 1", "Weights: *3 {\na: 1,-1e-9,1"));
    let joints: Vec<usize> =
        imported.character.meshes[0].influences.iter().flatten().map(|it| it.joint).collect();
    assert_eq!(joints, [1, 0, 0]);
    assert_warns(&imported, "1 skin weights");
}

#[test]
fn a_corner_may_have_no_uv() {
    let uvs = "LayerElementUV: 0 {\nMappingInformationType: \"ByPolygonVertex\"\nReferenceInformationType: \"IndexToDirect\"\n\
               UV: *4 {\na: 0.5,0.5,1,0.25\n}\nUVIndex: *3 {\na: 0,1,-1\n}\n}\nPolygonVertexIndex";
    let imported = import("a.fbx", skinned().text().replace("PolygonVertexIndex", uvs));
    assert_eq!(imported.character.meshes[0].uvs, [DVec2::splat(0.5), DVec2::new(1.0, 0.75), DVec2::Y]);
    assert_eq!(imported.warnings, []);
}

#[test]
fn caches_and_coarser_levels_are_said_to_be_left_out() {
    let mut file: Fbx = skinned();
    let (group, levels) =
        (file.object("Model", "Group", "LodGroup", ""), file.object("NodeAttribute", "", "LodGroup", ""));
    file.connect(levels, group);
    file.connect(group, 0);
    let geometries: [usize; 2] = ["Near", "Far"].map(|name| file.mesh(name, ""));
    let cache: usize = file.object("Deformer", "", "VertexCacheDeformer", "");
    file.connect(cache, geometries[0]);
    let hang = |text: String, geometry: &usize| {
        text.replace(&format!(",{},0\n", geometry - 1), &format!(",{},{group}\n", geometry - 1))
    };
    let imported = import("a.fbx", geometries.iter().fold(file.text(), hang));
    assert_eq!(Vec::from_iter(imported.character.meshes.iter().map(|mesh| &*mesh.name)), ["Body", "Near"]);
    assert_warns(&imported, "LOD group is read; left out: Far");
    assert_warns(&imported, "vertex caches are left out");
}
