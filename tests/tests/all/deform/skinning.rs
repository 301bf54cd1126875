//! The kernels against the reference, on every back end.

use glam::{DQuat, dvec3};
use proptest::prelude::*;
use sinew_runtime::{Backend, Error, PaletteFormat, Skinning};
use sinew_tests::fixture::{random_character, random_rotation};
use sinew_tests::reference::mesh::{self as reference, dual_quaternion, linear};
use sinew_tests::{lesser, seeded};
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::source::{Character, Clip, Curve, Driver, Joint, Network, Track, Transform};

use super::*;

/// A character with one mesh, and curve values for it.
fn subject(seed: u64, count: usize, influences: usize) -> (Character, Vec<f64>, Random) {
    let (mut character, mut random) = (Character::new(random_character(seed, 30).skeleton), Random(seed));
    character.meshes.push(random_mesh(&mut random, &character.skeleton, count, influences));
    let curves =
        character.skeleton.curves.iter().map(|_| f64::from(random.between(-1.0, 1.5) as f32)).collect();
    (character, curves, random)
}

/// Each joint's matrix moves its vertices by `shared`, after a rigid motion of its own and then `own`.
fn posed(
    character: &Character,
    random: &mut Random,
    radians: f64,
    shared: DAffine3,
    own: f64,
) -> Vec<DAffine3> {
    let model = character.skeleton.rest_model().into_iter().map(|rest| {
        let (scale, turn) = (DVec3::ONE + random_vector(random, own), random_rotation(random, radians));
        shared * DAffine3::from_scale_rotation_translation(scale, turn, random_vector(random, 0.5)) * rest
    });
    model.collect()
}

/// On each back end.
fn skinned(
    character: &Character,
    skinning: Skinning,
    model: &[DAffine3],
    curves: &[f64],
) -> Vec<Vec<Vertex>> {
    let bytes: PackBuffer = baked(character);
    let (pack, curves) = (Pack::open(&bytes).unwrap(), Vec::from_iter(curves.iter().map(|&it| it as f32)));
    let mesh = pack.mesh(0).unwrap();
    let deformers =
        Backend::available().map(|backend| Deformer::with_backend(mesh, backend).skinning(skinning));
    deformers
        .map(|it| vertices_in(&deformed_bytes(it, mesh.vertex_count(), &matrices(model), &curves)))
        .collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn linear_skinning_and_morphs_match_the_reference_under_any_scale(seed: u64, count in 1..700usize, influences in 0..=8usize) {
        let (character, curves, mut random) = subject(seed, count, influences);
        let scale: DVec3 = (DVec3::ONE + random_vector(&mut random, 0.6)) * random_vector(&mut random, 1.0).signum();
        let model = posed(&character, &mut random, 0.9, DAffine3::from_scale(scale), 0.4);
        for got in skinned(&character, Skinning::Linear, &model, &curves) {
            assert_same(&got, &reference::deformed(&character.meshes[0], &model, &curves, linear), 2e-5);
        }
    }

    #[test]
    fn dual_quaternions_match_the_reference_at_any_uniform_scale(seed: u64, count in 1..700usize, influences in 0..=8usize, scale in prop::sample::select(&[1.0, 100.0, -0.5])) {
        let (character, curves, mut random) = subject(seed, count, influences);
        let model = posed(&character, &mut random, 3.1, DAffine3::from_scale(DVec3::splat(scale)), 0.0);
        for got in skinned(&character, Skinning::DualQuaternion, &model, &curves) {
            let want = reference::deformed(&character.meshes[0], &model, &curves, dual_quaternion);
            assert_same(&got, &want, 5e-5 * f64::max(scale.abs() / 10.0, 1.0));
        }
    }

    #[test]
    fn dual_quaternions_keep_each_joints_own_scale_and_shear(seed: u64) {
        let (character, curves, mut random) = subject(seed, 200, 1);
        let model = posed(&character, &mut random, 3.1, DAffine3::from_scale(dvec3(2.0, -1.0, 0.5)), 0.5);
        for got in skinned(&character, Skinning::DualQuaternion, &model, &curves) {
            assert_same(&got, &reference::deformed(&character.meshes[0], &model, &curves, linear), 5e-5);
        }
    }

    #[test]
    fn the_bounds_hold_every_vertex(seed: u64, influences in 0..=4usize) {
        let (character, curves, mut random) = subject(seed, 100, influences);
        let curves: Vec<f64> = curves.iter().map(|curve| curve.clamp(0.0, 1.0)).collect();
        let (model, bytes) = (posed(&character, &mut random, 3.1, DAffine3::IDENTITY, 0.5), baked(&character));
        let bounds = Deformer::new(Pack::open(&bytes).unwrap().mesh(0).unwrap()).bounds(&matrices(&model)).unwrap();
        for vertex in reference::deformed(&character.meshes[0], &model, &curves, linear) {
            let at: Vec3 = vertex.position.as_vec3();
            prop_assert!(at.clamp(bounds.min, bounds.max).distance(at) < 1e-4);
        }
    }
}

/// A cylinder of radius 1 from x = 0 to 4, whose weight passes from one joint to the next.
fn cylinder() -> Character {
    let end = Transform { translation: DVec3::X * 2.0, ..Transform::IDENTITY };
    let skeleton =
        Skeleton::new(vec![Joint::new("a", None, Transform::IDENTITY), Joint::new("b", Some(0), end)]);
    let around = |vertex: u32| {
        DQuat::from_rotation_x(f64::from(vertex % 16) * std::f64::consts::TAU / 16.0) * DVec3::Y
    };
    let mut mesh = Mesh::new(
        "tube",
        (0..16 * 17).map(|it| around(it).with_x(f64::from(it / 16) / 4.0)).collect(),
        vec![],
    );
    mesh.normals = (0..16 * 17).map(around).collect();
    let joints = skeleton.rest_model().into_iter().enumerate();
    mesh.skin = joints
        .map(|(joint, model)| SkinJoint { joint: Some(joint), inverse_bind: model.inverse() })
        .collect();
    let pair = |at: &DVec3| {
        vec![Influence { joint: 0, weight: 1.0 - at.x / 4.0 }, Influence { joint: 1, weight: at.x / 4.0 }]
    };
    mesh.influences = mesh.positions.iter().map(pair).collect();
    let mut character = Character::new(skeleton);
    character.meshes.push(mesh);
    character
}

#[test]
fn the_bounds_allow_for_the_weights_of_keys_and_of_learned_drivers() {
    // At weight 1 the morph lifts the whole cylinder by 1.
    let mut plain: Character = cylinder();
    let curve: usize = plain.add_curve(Curve::new("tube.lift", 0.0));
    let deltas = (0..16 * 17).map(|vertex| Delta { vertex, position: DVec3::Y, ..Delta::default() });
    plain.meshes[0]
        .morphs
        .push(Morph { curve, shapes: vec![Shape { weight: 1.0, deltas: deltas.collect() }] });

    let mut keyed: Character = plain.clone();
    keyed.clips.push(Clip::new("overshoot", &plain.skeleton, 1.0));
    keyed.clips[0].curves[curve] = Some(Track::linear([0.0, 1.0], vec![-2.0, 3.0]));

    let mut learned: Character = plain.clone();
    let network = Network { hidden: Vec::new(), outputs: vec![vec![-0.5]], ranges: vec![[-0.75, 1.25]] };
    learned.drivers.push(Driver::Learned { joints: vec![1], network, curves: vec![vec![curve]] });

    for (character, [bottom, top]) in [(plain, [-1.0, 2.0]), (keyed, [-3.0, 4.0]), (learned, [-1.75, 2.25])] {
        let (bytes, model) = (baked(&character), matrices(&character.skeleton.rest_model()));
        let bounds = Deformer::new(Pack::open(&bytes).unwrap().mesh(0).unwrap()).bounds(&model).unwrap();
        assert!((bounds.min.y - bottom).abs() < 1e-5 && (bounds.max.y - top).abs() < 1e-5, "{bounds:?}");
    }
}

#[test]
fn a_twisted_cylinder_keeps_its_radius_only_with_dual_quaternions() {
    let character: Character = cylinder();
    for scale in [DVec3::ONE, dvec3(1.5, 1.0, 1.0), dvec3(-1.0, 2.0, 2.0)] {
        let (rest, root) = (character.skeleton.rest_model(), DAffine3::from_scale(scale));
        let model = [root, root * rest[1] * DAffine3::from_rotation_x(170f64.to_radians())];
        let thinnest = |skinning: Skinning| {
            let vertices = skinned(&character, skinning, &model, &[]).concat();
            vertices
                .iter()
                .map(|vertex| vertex.position.with_x(0.0).length() / scale.y)
                .fold(f64::MAX, lesser)
        };
        assert!((thinnest(Skinning::DualQuaternion) - 1.0).abs() < 1e-3, "{scale}");
        assert!(thinnest(Skinning::Linear) < 0.09);
    }
}

#[test]
fn a_scaled_joint_bends_about_itself_with_dual_quaternions() {
    let character: Character = cylinder();
    let bent = DAffine3::from_scale_rotation_translation(
        DVec3::splat(2.0),
        DQuat::from_rotation_z(1.5),
        DVec3::X * 2.0,
    );
    for vertices in skinned(&character, Skinning::DualQuaternion, &[DAffine3::IDENTITY, bent], &[]) {
        // The middle ring lies around the joint, and takes half of its scale.
        assert!(
            vertices[8 * 16..9 * 16]
                .iter()
                .all(|it| (it.position.distance(bent.translation) - 1.5).abs() < 1e-4)
        );
    }
}

#[test]
fn a_joint_scaled_to_nothing_gives_no_nan() {
    let character: Character = cylinder();
    for scale in [DVec3::ZERO, DVec3::X, dvec3(0.0, 1.0, 1.0)] {
        for skinning in [Skinning::Linear, Skinning::DualQuaternion] {
            let model = [DAffine3::from_rotation_y(1.0), DAffine3::from_scale(scale)];
            let want = reference::deformed(&character.meshes[0], &model, &[], linear);
            for got in skinned(&character, skinning, &model, &[]) {
                assert!(got.iter().all(|vertex| vertex.position.is_finite() && vertex.normal.is_finite()));
                assert!(got[16 * 16].position.distance(want[16 * 16].position) < 1e-5);
            }
        }
    }
}

#[test]
fn ranges_and_streams_write_the_same_floats_and_leave_the_gaps() {
    for (influences, is_sorted) in [(1, true), (4, false)] {
        let (character, curves, random) = subject(7, 603, influences);
        let bytes: PackBuffer = baked(&character);
        assert_eq!(Pack::open(&bytes).unwrap().mesh(0).unwrap().sorted().0.is_empty(), !is_sorted);
        write_ranges(&character, &curves, random);
    }
}

#[test]
fn a_sorted_mesh_at_rest_in_its_morph_targets_matches_the_reference() {
    let (character, curves, mut random) = subject(3, 603, 2);
    let (curves, model) =
        (vec![0.0; curves.len()], posed(&character, &mut random, 0.9, DAffine3::IDENTITY, 0.4));
    assert_eq!(Pack::open(&baked(&character)).unwrap().mesh(0).unwrap().sorted().1.len(), 76);
    for got in skinned(&character, Skinning::Linear, &model, &curves) {
        assert_same(&got, &reference::deformed(&character.meshes[0], &model, &curves, linear), 2e-5);
    }
    write_ranges(&character, &curves, random);
}

fn write_ranges(character: &Character, curves: &[f64], mut random: Random) {
    let (model, bytes) =
        (matrices(&posed(character, &mut random, 1.0, DAffine3::IDENTITY, 0.2)), baked(character));
    let (pack, curves) = (Pack::open(&bytes).unwrap(), Vec::from_iter(curves.iter().map(|&it| it as f32)));
    let deformer = Deformer::new(pack.mesh(0).unwrap());
    let (whole, mut scratch) =
        (deformed_bytes(deformer, 603, &model, &curves), vec![Row::default(); deformer.scratch_rows()]);
    let posed = deformer.pose(&model, &curves, &mut scratch).unwrap();
    let odd = VertexLayout::new(35, Some(20), None, Some(1));
    for range in [0..603, 8..9, 296..603, 16..16] {
        let (mut mixed, mut normals) = (vec![0xab; 35 * range.len()], vec![0; 12 * range.len()]);
        let streams = &mut [
            VertexStream { bytes: &mut mixed[..odd.size(range.len())], layout: odd },
            VertexStream { bytes: &mut normals, layout: VertexLayout::NORMALS },
        ];
        assert_eq!(
            allocation_counter::measure(|| posed.write_range(range.clone(), streams).unwrap()).count_total,
            0
        );
        for ((mixed, normal), want) in
            mixed.chunks(35).zip(normals.chunks(12)).zip(whole.chunks(40).skip(range.start))
        {
            assert_eq!(mixed, [&[0xab], &want[24..], &[0xab; 3], &want[..12], &[0xab; 3]].concat());
            assert_eq!(normal, &want[12..24]);
        }
    }
    let write = |range, size: usize, layout| {
        posed.write_range(range, &mut [VertexStream { bytes: &mut vec![0; size], layout }])
    };
    assert!(matches!(write(0..603, 603 * 40 - 1, WHOLE), Err(Error::ShortBuffer { .. })));
    assert!(matches!(write(600..604, 999, WHOLE), Err(Error::OutOfRange { .. })));
    assert!(
        write(4..8, 999, WHOLE).is_err()
            && write(0..8, 999, VertexLayout::new(40, Some(0), Some(8), Some(24))).is_err()
    );
    assert!(
        deformer.pose(&model[1..], &curves, &mut scratch).is_err()
            && deformer.pose(&model, &curves, &mut scratch[1..]).is_err()
    );
}

#[test]
fn a_gpu_gets_the_same_vertices_from_the_dual_quaternion_palette() {
    let (character, _, mut random) = subject(3, 90, 4);
    let (model, bytes) =
        (matrices(&posed(&character, &mut random, 1.0, DAffine3::IDENTITY, 0.3)), baked(&character));
    let (pack, curves) = (Pack::open(&bytes).unwrap(), [0.0; 16]);
    let mesh = pack.mesh(0).unwrap();
    let deformer = Deformer::new(mesh).skinning(Skinning::DualQuaternion);
    let (mut palette, mut scratch) =
        (vec![[0.0f32; 20]; mesh.skin().len()], vec![Row::default(); deformer.scratch_rows()]);
    let posed = deformer.pose(&model, &curves, &mut scratch).unwrap();
    assert!(posed.write_palette(PaletteFormat::Matrix, bytemuck::cast_slice_mut(&mut palette)).is_err());
    posed.write_palette(PaletteFormat::ScaledDualQuaternion, bytemuck::cast_slice_mut(&mut palette)).unwrap();
    let wanted = vertices_in(&deformed_bytes(deformer, 90, &model, &curves));
    for ((vertex, influences), want) in mesh.vertices().iter().zip(mesh.influences().unwrap()).zip(wanted) {
        let mut sums = [Vec4::ZERO; 5];
        for (joint, weight) in influences.joints.into_iter().zip(influences.weights) {
            let entry = bytemuck::cast::<_, [[f32; 4]; 5]>(palette[usize::from(joint)]).map(Vec4::from_array);
            let side: f32 = entry[0].dot(sums[0]).signum();
            (0..5).for_each(|part| sums[part] += entry[part] * weight * if part < 2 { side } else { 1.0 });
        }
        let [real, dual] = [sums[0], sums[1]].map(|part| glam::Quat::from_vec4(part / sums[0].length()));
        let stretched =
            Vec3::from([2, 3, 4].map(|row| sums[row].dot(Vec3::from(vertex.position).extend(1.0))));
        assert!(
            (real * stretched + 2.0 * (dual * real.conjugate()).xyz()).distance(want.position.as_vec3())
                < 1e-4
        );
    }
}

#[test]
fn bad_weights_are_normalized_and_extra_influences_are_cut_with_their_error() {
    let (mut character, ..) = subject(1, 3, 0);
    character.meshes[0].influences = vec![
        (0..6).map(|joint| Influence { joint, weight: [0.3, 0.3, 0.2, 0.1, 0.05, 0.05][joint] }).collect(),
        vec![Influence { joint: 2, weight: 0.5 }],
        vec![],
    ];
    let mut clip = Clip::new("move", &character.skeleton, 0.0);
    clip.joints[character.meshes[0].skin[5].joint.unwrap()].translation =
        Some(Track::constant(DVec3::X * 9.0));
    character.clips.push(clip);
    for influences in [4, 8] {
        let options = BakeOptions { influences, ..Default::default() };
        let baked = bake(&character, &options).unwrap();
        let (pack, said) = (Pack::open(&baked.bytes).unwrap(), format!("{:?}", baked.warnings));
        assert_says(&said, &["vertex 1 sum to 0.500", "1 vertices have no weight"]);
        assert_eq!(
            said.contains("lose up to 10.0% of their weight; that moves vertex 0 by 0."),
            influences == 4
        );
        assert!(!said.contains("by 0.000000"));
        let mesh = pack.mesh(0).unwrap();
        assert_eq!(mesh.influences_per_vertex(), influences);
        for vertex in mesh.influences().unwrap().chunks(influences / 4) {
            assert!((vertex.iter().flat_map(|four| four.weights).sum::<f32>() - 1.0).abs() < 1e-6);
        }
    }
}

#[test]
fn the_humanoids_skin_faces_outward_and_survives_losing_its_fingers() {
    let (whole, stripped) = (rigged(""), rigged("[skeleton]\nstrip = [\"*Hand/**\", \"Spine1\"]"));
    let (whole, stripped) = (Pack::open(&whole).unwrap(), Pack::open(&stripped).unwrap());
    assert_same(&vertices_at(&stripped, 0, 99, 0.0), &vertices_at(&whole, 0, 99, 0.0), 1e-5);
    let mesh = whole.mesh(0).unwrap();
    let corner = |index: u32| Vec3::from(mesh.vertices()[index as usize].position);
    for primitive in mesh.primitives() {
        let triangles = mesh.indices().unwrap()[primitive.indices].as_chunks::<3>().0.iter();
        let volume: f32 =
            triangles.map(|it| corner(it[0]).dot(corner(it[1]).cross(corner(it[2]))) / 6.0).sum();
        assert!((0.01..0.05).contains(&volume), "{volume}");
    }
    assert!(mesh.shares_binds() && Pack::open(&rigged("meshes = false")).unwrap().meshes().len() == 0);
    let chosen: PackBuffer = rigged("meshes = [\"B*\"]\nskinning = { Body = \"dual_quaternion\" }");
    assert_eq!(Pack::open(&chosen).unwrap().mesh(0).unwrap().skinning(), Skinning::DualQuaternion);
}
