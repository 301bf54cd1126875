//! The laws of blending, and the cases that other systems got wrong.

use glam::{DQuat, DVec3, Quat};
use proptest::prelude::*;
use sinew_runtime::{Backend, BlendInput, Kernels, LocalPose, Matrix3x4, MatrixLayout, Pack, Playback};
use sinew_tests::fixture::baked;
use sinew_tests::reference::{self, Pose};
use sinew_tests::seeded;
use sinew_tools::source::{Character, Clip, Joint, Skeleton, Track, Transform};

use crate::kernels::{CLOSE, Case, assert_close, on_every_backend};

fn blend(case: &Case, poses: &[&LocalPose], weights: &[f32]) -> Pose {
    let inputs: Vec<BlendInput> =
        poses.iter().zip(weights).map(|(pose, &weight)| BlendInput::new(pose, weight)).collect();
    case.blend(&inputs)
}

fn turned(case: &Case, degrees: f32) -> LocalPose {
    let (mut pose, mut joint) = (LocalPose::new(case.skeleton), sinew_runtime::Transform::IDENTITY);
    joint.rotation = Quat::from_rotation_y(degrees.to_radians());
    pose.set_joint(case.skeleton, 0, joint).unwrap();
    pose
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_ends_of_a_blend_are_its_inputs(seed: u64, weight in prop::num::f32::POSITIVE | prop::num::f32::NORMAL) {
        on_every_backend(seed, 20, |case| {
            let (a, b) = (case.pose(3.1), case.pose(3.1));
            assert_close(&blend(case, &[&a, &b], &[weight, 0.0]), &case.read(&a), CLOSE);
            assert_close(&blend(case, &[&a, &b], &[0.0, weight]), &case.read(&b), CLOSE);
            assert_close(&blend(case, &[&a, &a], &[weight, weight]), &case.read(&a), CLOSE);
            let mut pose = a.clone();
            case.kernels.overlay(&mut pose, &b, 0.0, None).unwrap();
            assert_eq!(pose, a);
            case.kernels.overlay(&mut pose, &b, 1.0, None).unwrap();
            assert_close(&case.read(&pose), &case.read(&b), CLOSE);
        });
    }

    #[test]
    fn a_blend_has_unit_length_and_stays_on_the_shortest_arc(seed: u64, t in 0.0..1f32) {
        on_every_backend(seed, 20, |case| {
            let (a, b) = (case.pose(3.1), case.pose(3.1));
            let mixed = blend(case, &[&a, &b], &[1.0 - t, t]);
            let angle = |a: DQuat, b: DQuat| (a.conjugate() * b).xyz().length().atan2(a.dot(b).abs());
            for ((a, b), mixed) in case.read(&a).joints.iter().zip(case.read(&b).joints).zip(mixed.joints) {
                assert!((mixed.rotation.length() - 1.0).abs() < 1e-6);
                let detour = angle(a.rotation, mixed.rotation) + angle(mixed.rotation, b.rotation) - angle(a.rotation, b.rotation);
                assert!(detour.abs() < CLOSE);
            }
        });
    }

    #[test]
    fn neither_order_nor_sign_matters(seed: u64, weights in prop::array::uniform4(0.01..1f32), order in Just(vec![0, 1, 2, 3]).prop_shuffle()) {
        on_every_backend(seed, 20, |case| {
            let poses = [(); 4].map(|()| case.pose(1.5));
            let negated = poses.each_ref().map(|pose| {
                let mut pose = case.read(pose);
                pose.joints.iter_mut().for_each(|joint| joint.rotation *= case.random.between(-1.0, 1.0).signum());
                pose.to_local(case.skeleton)
            });
            let (shuffled, shares): (Vec<&LocalPose>, Vec<f32>) = order.iter().map(|&i: &usize| (&negated[i], weights[i])).unzip();
            assert_close(&blend(case, &shuffled, &shares), &blend(case, &poses.each_ref(), &weights), CLOSE);
        });
    }

    #[test]
    fn sweeping_the_weights_never_flips_a_joint(seed: u64) {
        on_every_backend(seed, 20, |case| {
            let poses = [(); 3].map(|()| case.pose(1.5));
            // Round the edge of the triangle of weights, so that each input drops out in turn.
            let at = |step: u8| blend(case, &poses.each_ref(), &[0, 50, 100].map(|peak: u8| (f32::from(((step + peak) % 150).abs_diff(75)) - 25.0).max(0.0)));
            (0..150).for_each(|step| assert_close(&at(step), &at(step + 1), 0.05));
        });
    }

    #[test]
    fn what_has_no_weight_rests(seed: u64) {
        on_every_backend(seed, 20, |case| {
            let (a, b, rest) = (case.pose(3.1), case.pose(3.1), Pose::rest(case.skeleton));
            assert_eq!(blend(case, &[], &[]), rest);
            assert_eq!(blend(case, &[&a, &b], &[0.0, 0.0]), rest);
            let hard = case.pack.mask(1).unwrap();
            let masked = case.blend(&[BlendInput::new(&a, 0.3).masked(hard), BlendInput::new(&b, 0.7).masked(hard)]);
            let mut expected = blend(case, &[&a, &b], &[0.3, 0.7]);
            expected = rest.overlay(&expected, &crate::kernels::weights(case.source, 1.0, 1));
            assert_close(&masked, &expected, CLOSE);
        });
    }

    #[test]
    fn a_difference_added_to_its_reference_gives_its_source(seed: u64) {
        on_every_backend(seed, 20, |case| {
            let (source, reference) = (case.pose(3.1), case.pose(3.1));
            let (mut difference, mut pose) = (source.clone(), reference.clone());
            case.kernels.subtract(&mut difference, &reference).unwrap();
            case.kernels.add(&mut pose, &difference, 0.0, None).unwrap();
            case.kernels.add_in_mesh_space(&mut pose, &difference, 0.0, None).unwrap();
            assert_eq!(pose, reference);
            case.kernels.add(&mut pose, &difference, 1.0, None).unwrap();
            assert_close(&case.read(&pose), &case.read(&source), CLOSE);
        });
    }

    #[test]
    fn baked_additive_clips_give_their_sources_over_their_reference(seed: u64, frame in 0..4u8) {
        on_every_backend(seed, 20, |case| {
            let time = f64::from(frame) / 30.0;
            let [mut local, mut mesh] = [(); 2].map(|()| case.sample(0, 0.0, Playback::Clamp));
            case.kernels.add(&mut local, &case.sample(3, time, Playback::Clamp), 1.0, None).unwrap();
            case.kernels.add_in_mesh_space(&mut mesh, &case.sample(4, time, Playback::Clamp), 1.0, None).unwrap();
            for (pose, clip) in [(local, 3), (mesh, 4)] {
                assert_close(&case.read(&pose), &case.source.clips[clip].sample(&case.source.skeleton, time).into(), 2e-3);
            }
        });
    }

    #[test]
    fn a_mesh_space_offset_turns_the_same_way_however_the_spine_leans(seed: u64) {
        on_every_backend(seed, 20, |case| {
            let (offset, base) = (case.pose(3.1), case.pose(3.1));
            let mut pose = base.clone();
            case.kernels.add_in_mesh_space(&mut pose, &offset, 1.0, None).unwrap();
            let [before, after] = [&base, &pose].map(|pose| case.read(pose).model_rotations(case.skeleton));
            for ((before, after), offset) in before.iter().zip(after).zip(case.read(&offset).joints) {
                assert!((after * before.inverse()).dot(offset.rotation).abs() > 1.0 - 1e-6);
            }
        });
    }
}

#[test]
fn from_178_to_minus_178_degrees_is_four_degrees_through_180() {
    on_every_backend(0, 1, |case| {
        let (a, b) = (turned(case, 178.0), turned(case, -178.0));
        for (t, degrees) in [(0.25, 179.0), (0.5, 180.0), (0.75, 181.0)] {
            assert_close(&blend(case, &[&a, &b], &[1.0 - t, t]), &case.read(&turned(case, degrees)), CLOSE);
        }
    });
}

#[test]
fn shear_and_negative_scale_reach_the_palette() {
    let parent = Transform { scale: DVec3::new(3.0, 1.0, -1.0), ..Transform::IDENTITY };
    let child = Transform { rotation: DQuat::from_rotation_z(45f64.to_radians()), ..Transform::IDENTITY };
    let mut joints = vec![Joint::new("parent", None, parent), Joint::new("child", Some(0), child)];
    joints[1].inverse_bind = Some(glam::DAffine3::IDENTITY);
    let bytes = baked(&Character::new(Skeleton::new(joints)));
    let pack = Pack::open(&bytes).unwrap();
    for backend in Backend::available() {
        let kernels = Kernels::with_backend(pack.skeleton(), backend);
        let [mut model, mut palette] = [[Matrix3x4::IDENTITY; 2]; 2];
        kernels.local_to_model(&LocalPose::new(pack.skeleton()), &mut model).unwrap();
        kernels.palette(&model, &MatrixLayout::default(), bytemuck::cast_slice_mut(&mut palette)).unwrap();
        let axes = reference::matrix(&palette[1]).matrix3;
        assert!((axes.x_axis.dot(axes.y_axis) + 4.0).abs() < CLOSE);
        assert!((axes.determinant() + 3.0).abs() < CLOSE);
    }
}

#[test]
fn keys_far_apart_follow_the_slerp_and_one_key_is_a_pose() {
    let mut character = Character::new(Skeleton::new(vec![Joint::new("joint", None, Transform::IDENTITY)]));
    let about_z = |degrees: f64| DQuat::from_rotation_z(degrees.to_radians());
    let steps = [(45.0, 2e-5), (90.0, 1e-4), (175.0, 2e-3)];
    for (degrees, _) in steps {
        let mut clip = Clip::new(format!("{degrees}"), &character.skeleton, 0.1);
        let keys = (0..4).map(f64::from);
        let times: Vec<f64> = keys.clone().map(|key| key / 30.0).collect();
        clip.joints[0].rotation =
            Some(Track::linear(times, keys.map(|key| about_z(key * degrees)).collect()));
        character.clips.push(clip);
    }
    character.clips.push(Clip::new("pose", &character.skeleton, 0.0));
    character.clips[3].joints[0].rotation = Some(Track::constant(about_z(30.0)));
    let bytes = sinew_tests::fixture::baked_in_rows(&character);
    let pack = Pack::open(&bytes).unwrap();
    for backend in Backend::available() {
        let (kernels, mut pose) =
            (Kernels::with_backend(pack.skeleton(), backend), LocalPose::new(pack.skeleton()));
        for (index, limit) in steps.map(|step| step.1).into_iter().chain([1e-6]).enumerate() {
            for time in (0..100).map(|step| f64::from(step) / 1000.0) {
                kernels.sample(pack.clip(index).unwrap(), time, Playback::Loop, &mut pose).unwrap();
                let expected = character.clips[index].sample(&character.skeleton, time).into();
                assert_close(&Pose::read(pack.skeleton(), &pose), &expected, limit);
            }
        }
    }
}

#[test]
fn a_difference_from_a_vanishing_scale_is_finite() {
    on_every_backend(1, 4, |case| {
        let scaled = |scale: f32| {
            let (mut pose, mut joint) = (LocalPose::new(case.skeleton), sinew_runtime::Transform::IDENTITY);
            joint.scale = glam::Vec3::splat(scale);
            (0..4).for_each(|index| pose.set_joint(case.skeleton, index, joint).unwrap());
            pose
        };
        let mut difference: LocalPose = scaled(2.0);
        case.kernels.subtract(&mut difference, &scaled(1e-39)).unwrap();
        assert!(case.read(&difference).joints.iter().all(|joint| joint.scale == DVec3::ONE));
    });
}
