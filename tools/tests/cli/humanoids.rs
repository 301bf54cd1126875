//! What lets one rig file serve any humanoid: parts of the body by name, a fitted cape, a coarse mesh, and the built-in fighter.

use glam::{DAffine3, DVec3};
use sinew_runtime::Pack;
use sinew_tools::source::dynamics::rest_positions;
use sinew_tools::source::{Character, Mesh, Primitive};
use sinew_tools::{bake, export, rig};

use super::simulate::folder_with;
use super::{json, sinew};

const BODIES: [&str; 4] = ["humanoid", "child", "giant", "stout"];

fn character(body: &str, tables: &str) -> Character {
    let text: String = format!("sources = 'builtin:{body}'\n{tables}");
    rig::parse(&text, &Default::default()).unwrap_or_else(|error| panic!("{error}")).character
}

fn place(character: &Character, model: &[DAffine3], joint: &str) -> DVec3 {
    model[character.skeleton.find_joint(joint).unwrap()].translation
}

fn extent(mesh: &Mesh, model: &[DAffine3]) -> [DVec3; 2] {
    let places: Vec<DVec3> = rest_positions(mesh, model);
    [
        places.iter().fold(DVec3::MAX, |low, &it| low.min(it)),
        places.iter().fold(DVec3::MIN, |high, &it| high.max(it)),
    ]
}

#[test]
fn parts_of_the_body_stand_for_joints() {
    let tables = "skeleton.strip = 'humanoid:left_hand/**'\nsockets.fist.joint = 'humanoid:right_hand'\n\
        sockets.badge.joint = 'humanoid:chest'\nragdoll.parts.'humanoid:right_hand' = true";
    let hero: Character = character("humanoid", tables);
    assert_eq!([&hero.sockets[0].joint, &hero.sockets[1].joint], ["RightHand", "Spine2"]);
    assert!(
        hero.skeleton.find_joint("LeftHandIndex1").is_none()
            && hero.skeleton.find_joint("LeftHand").is_some()
    );

    let folder = folder_with(&[
        ("hero.toml", &format!("sources = 'builtin:humanoid'\nclips.idle = {{}}\n{tables}")),
        ("typo.toml", "sources = 'builtin:humanoid'\nsockets.fist.joint = 'humanoid:rigt_hand'"),
        ("truck.toml", "sources = 'builtin:truck'\nsockets.fist.joint = 'humanoid:right_hand'"),
    ]);
    sinew(folder.path(), "bake hero.toml -o hero.sinew", 0);
    let report = json(folder.path(), "inspect hero.sinew");
    assert!(report["bodies"].as_array().unwrap().iter().any(|body| body["name"] == "RightHand"));
    let typo: String = sinew(folder.path(), "bake typo.toml -o typo.sinew", 1);
    assert!(typo.contains("typo.toml: line 2") && typo.contains("did you mean \"right_hand\""), "{typo}");
    assert!(sinew(folder.path(), "bake truck.toml -o truck.sinew", 1).contains("this needs a humanoid"));
}

#[test]
fn a_cape_hangs_behind_any_body_from_its_shoulders_to_its_knees() {
    for body in BODIES {
        let caped = character(
            body,
            "cloth.cape.sheet = { corners = 'cape', size = [5, 9], joint = 'humanoid:chest' }",
        );
        let model: Vec<DAffine3> = caped.skeleton.rest_model();
        let [skin, cape] = [0, 1].map(|mesh| rest_positions(&caped.meshes[mesh], &model));
        let [shoulder, knee] = ["LeftArm", "LeftLeg"].map(|joint| place(&caped, &model, joint));
        assert!((cape[2].y - shoulder.y).abs() < 0.05 && (cape[42].y - knee.y).abs() < 1e-9, "{body}");
        let gap = |point: &DVec3| skin.iter().map(|it| it.distance(*point)).fold(f64::MAX, f64::min);
        assert!(gap(&cape[2]) < 0.08, "{body}: the collar is {} from the back", gap(&cape[2]));
        for point in &cape {
            let beside = skin.iter().filter(|it| (**it - *point).truncate().length() < 0.03);
            assert!(beside.clone().all(|it| it.z > point.z), "{body}: {point} is in the body");
        }
    }
}

#[test]
fn a_simplified_body_keeps_its_outline_and_its_skin() {
    let (full, coarse) = (character("humanoid", ""), character("humanoid", "simplify = 300"));
    let [mesh] = &coarse.meshes[..] else { panic!("it has {} meshes", coarse.meshes.len()) };
    assert!(
        (200..=300).contains(&mesh.triangles.len()) && mesh.primitives.len() == 3,
        "{}",
        mesh.triangles.len()
    );
    let stride: Vec<DAffine3> =
        full.skeleton.local_to_model(&full.clips[2].sample(&full.skeleton, 0.0).joints);
    let originals: Vec<DVec3> = rest_positions(&full.meshes[0], &stride);
    assert!(
        rest_positions(mesh, &stride)
            .iter()
            .all(|it| originals.iter().any(|other| other.distance(*it) < 1e-9))
    );
    for (coarse, full) in extent(mesh, &stride).into_iter().zip(extent(&full.meshes[0], &stride)) {
        assert!(coarse.abs_diff_eq(full, 0.08), "{coarse} against {full}");
    }
    let refusal = rig::parse("sources = 'builtin:humanoid'\nsimplify = 3", &Default::default()).unwrap_err();
    assert!(refusal.to_string().contains("20 to"), "{refusal}");
}

#[test]
fn the_fighter_stays_above_the_floor_and_ends_standing() {
    let fighter: Character = character("fighter", "");
    assert_eq!(fighter.clips.len(), 5);
    for clip in &fighter.clips {
        let model = |time: f64| fighter.skeleton.local_to_model(&clip.sample(&fighter.skeleton, time).joints);
        for frame in 0..=(30.0 * clip.duration) as u32 {
            let lowest: f64 = extent(&fighter.meshes[0], &model(f64::from(frame) / 30.0))[0].y;
            assert!(lowest > -0.04, "{} is {lowest} deep in frame {frame}", clip.name);
        }
        let [first, last] = [0.0, clip.duration].map(|time| place(&fighter, &model(time), "Head"));
        assert!(last.abs_diff_eq(DVec3::Y * 1.56, 0.06), "{} ends with its head at {last}", clip.name);
        assert_eq!(first.y < 0.25, clip.name.starts_with("rise"), "{}", clip.name);
    }
}

#[test]
fn takes_that_come_with_root_motion_keep_it() {
    let travel =
        |keys: &str| character("actor", &format!("[clips.walks]\n{keys}")).clips[0].motion.root.clone();
    assert!(travel("").is_some() && travel("root_motion = true") == travel(""));
    let folder = folder_with(&[("axes.toml", "sources = 'builtin:actor'\nclips.walks.root_motion = ['x']")]);
    assert!(sinew(folder.path(), "bake axes.toml -o hero.sinew", 1).contains("comes with root motion"));
}

#[test]
fn a_body_of_loose_triangles_keeps_its_limbs_when_it_is_simplified() {
    let mut loose: Character = character("humanoid", "");
    let whole: Mesh = loose.meshes[0].clone();
    let shrunk = |corners: &[u32; 3]| {
        let places = corners.map(|it| whole.positions[it as usize]);
        places.map(|it| it.lerp(places.iter().sum::<DVec3>() / 3.0, 0.02))
    };
    let mesh: &mut Mesh = &mut loose.meshes[0];
    mesh.positions = whole.triangles.iter().flat_map(shrunk).collect();
    mesh.influences =
        whole.triangles.as_flattened().iter().map(|&it| whole.influences[it as usize].clone()).collect();
    mesh.triangles = (0..whole.triangles.len() as u32).map(|it| [3 * it, 3 * it + 1, 3 * it + 2]).collect();
    (mesh.normals, mesh.uvs, mesh.tangents) = Default::default();
    mesh.primitives = vec![Primitive::new(0..mesh.positions.len(), 0..mesh.triangles.len())];
    let folder = tempfile::tempdir().unwrap();
    let bytes = bake::bake(&loose, &Default::default()).unwrap().bytes;
    std::fs::write(folder.path().join("loose.glb"), export::to_glb(&Pack::open(&bytes).unwrap()).unwrap())
        .unwrap();

    let text: String = format!("sources = '{}'\nsimplify = 400", folder.path().join("loose.glb").display());
    let coarse: Character = rig::parse(&text, &Default::default()).unwrap().character;
    let volume = |mesh: &Mesh| {
        let cones = mesh.triangles.iter().map(|corners| corners.map(|it| mesh.positions[it as usize]));
        cones.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f64>()
    };
    let share: f64 = volume(&coarse.meshes[0]) / volume(&whole);
    assert!(coarse.meshes[0].triangles.len() <= 400 && (0.7..1.2).contains(&share), "{share}");
    let model: Vec<DAffine3> = loose.skeleton.rest_model();
    for (coarse, full) in extent(&coarse.meshes[0], &model).into_iter().zip(extent(&whole, &model)) {
        assert!(coarse.abs_diff_eq(full, 0.1), "{coarse} against {full}");
    }
}

#[test]
fn takes_keep_their_root_motion_when_they_join_another_file() {
    let joined = rig::parse("sources = ['builtin:humanoid', 'builtin:fighter']", &Default::default())
        .unwrap()
        .character;
    let punch = joined.clips.iter().find(|clip| clip.name == "leap_punch").unwrap();
    assert!((punch.root_transform(punch.duration).translation.z - 1.1).abs() < 1e-9);
}
