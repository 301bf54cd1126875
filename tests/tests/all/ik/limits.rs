//! Hinges, balls and slides.

use std::io::Write;

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use sinew_runtime::{Backend, IkCharacter, IkKernels, LocalPose, Pack, Row};
use sinew_tests::fixture::{baked, random_rotation, random_vector};
use sinew_tests::reference::Pose;
use sinew_tests::seeded;
use sinew_tools::profile::Random;
use sinew_tools::source::ik::{IkMethod, Limit, LimitKind};
use sinew_tools::source::{Character, Skeleton, Transform};

use super::{ITERATIVE, Rigged, direction, random_chain, whole_chain};

/// A limit's axis and the middle of its cone, in the parent's space. The axis of a slide keeps its scale.
fn axes(limit: &Limit, skeleton: &Skeleton) -> [DVec3; 2] {
    let parent = skeleton.rest_model()[limit.joint - 1].matrix3;
    let axis: DVec3 = parent.inverse() * limit.axis.normalize();
    let toward: DVec3 = match limit.kind {
        LimitKind::Prismatic => return [axis; 2],
        LimitKind::Ball { toward: Some(toward), .. } => parent.inverse() * toward,
        _ => axis,
    };
    [axis, toward].map(|axis| axis.normalize() * parent.determinant().signum())
}

fn cone(limit: &Limit) -> f64 {
    if let LimitKind::Ball { cone, .. } = limit.kind { cone } else { 0.0 }
}

/// How far `local` is outside `limit`, by angles worked out the slow way.
fn excess(limit: &Limit, skeleton: &Skeleton, local: &Transform) -> f64 {
    let (rest, [axis, toward], [low, high]) =
        (skeleton.joints[limit.joint].rest, axes(limit, skeleton), limit.range);
    if limit.kind == LimitKind::Prismatic {
        let moved: DVec3 = local.translation - rest.translation;
        return moved.distance(axis * (moved.dot(axis) / axis.length_squared()).clamp(low, high));
    }
    let turn: DQuat =
        DQuat::from_rotation_arc(toward, axis) * local.rotation.normalize() * rest.rotation.inverse();
    let from_middle: DQuat = DQuat::from_axis_angle(axis, -f64::midpoint(low, high)) * turn;
    let twist: f64 = 2.0 * (from_middle.xyz().dot(axis) / from_middle.w).atan();
    ((turn * axis).angle_between(axis) - cone(limit)).max(twist.abs() - (high - low) / 2.0)
}

/// Anywhere that `limit` allows.
fn allowed(limit: &Limit, skeleton: &Skeleton, random: &mut Random) -> Transform {
    let (rest, [axis, toward]) = (skeleton.joints[limit.joint].rest, axes(limit, skeleton));
    let amount: f64 = random.between(limit.range[0], limit.range[1]);
    if limit.kind == LimitKind::Prismatic {
        return Transform { translation: rest.translation + axis * amount, ..rest };
    }
    let swing =
        DQuat::from_axis_angle(axis.cross(direction(random)).normalize(), random.between(0.0, cone(limit)));
    Transform {
        rotation: DQuat::from_rotation_arc(axis, toward)
            * swing
            * DQuat::from_axis_angle(axis, amount)
            * rest.rotation,
        ..rest
    }
}

/// Every joint that moves has a limit, which need not include its rest pose.
fn limited_chain(random: &mut Random, bones: usize) -> Character {
    let mut character: Character = random_chain(random, bones);
    for joint in 1..=bones {
        let (axis, middle, half) = (direction(random), random.between(-0.7, 0.7), random.between(0.4, 1.4));
        let toward: Option<DVec3> = joint.is_multiple_of(2).then(|| axis + 0.4 * direction(random));
        let (kind, unit) = match random.between(0.0, 1.0) {
            ..0.4 => (LimitKind::Hinge, 1.0),
            ..0.85 => (LimitKind::Ball { cone: random.between(0.4, 1.4), toward }, 1.0),
            _ => (LimitKind::Prismatic, 0.2),
        };
        character.ik.limits.push(Limit::new(
            joint,
            kind,
            axis,
            [(middle - half) * unit, (middle + half) * unit],
        ));
    }
    character
}

/// Holds every pose to its limits and every result to the truth. Returns the share of reachable targets reached.
fn success_rate(method: IkMethod, bones: usize) -> f64 {
    let (random, mut arrived, mut tried) = (&mut Random(11), 0, 0);
    for _ in 0..30 {
        let character: Character = limited_chain(random, bones);
        let (rigged, skeleton) =
            (Rigged::new(character.clone(), whole_chain(&character, method)), &character.skeleton);
        let mut targets: Vec<DVec3> = (0..4).map(|_| random_vector(random, 3.0)).collect();
        targets.extend((0..16).map(|_| {
            let mut pose: Vec<Transform> = skeleton.rest_pose().joints;
            character.ik.limits.iter().for_each(|limit| pose[limit.joint] = allowed(limit, skeleton, random));
            skeleton.local_to_model(&pose)[bones + 1].translation
        }));
        for (index, (target, solved)) in rigged.solve_everywhere(&targets).into_iter().enumerate() {
            for limit in &character.ik.limits {
                let excess: f64 = excess(limit, skeleton, &solved.joints[limit.joint]);
                assert!(excess < 1e-4, "{method:?} is {excess} outside {limit:?}");
            }
            let (result, distance) = (solved.result(), solved.end().distance(target));
            assert!(
                (f64::from(result.distance) - distance).abs() < 1e-4
                    && result.arrived() == (result.distance <= 0.001)
            );
            if index % targets.len() >= 4 {
                (arrived, tried) = (arrived + u32::from(result.arrived()), tried + 1);
            }
        }
    }
    f64::from(arrived) / f64::from(tried)
}

#[test]
fn limits_hold_and_most_reachable_targets_are_reached() {
    let rates: [[f64; 2]; 3] = ITERATIVE.map(|method| [4, 9].map(|bones| success_rate(method, bones)));
    writeln!(std::io::stderr(), "reached within limits, with 4 and 9 bones, by {ITERATIVE:?}: {rates:.3?}")
        .ok();
    for (rates, least) in rates.into_iter().zip([[0.85, 0.95], [0.68, 0.8], [0.98, 0.98]]) {
        assert!(rates[0] >= least[0] && rates[1] >= least[1]);
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn clamping_brings_a_pose_within_its_limits_and_leaves_one_that_is(seed: u64) {
        let random = &mut Random(seed);
        let mut character: Character = limited_chain(random, 8);
        character.ik.limits.iter_mut().skip(1).for_each(|limit| limit.clamp = true);
        let bytes = baked(&character);
        let pack = Pack::open(&bytes).unwrap();
        let (mut inside, mut outside) = (Pose::rest(pack.skeleton()), Pose::rest(pack.skeleton()));
        for limit in &character.ik.limits {
            inside.joints[limit.joint] = allowed(limit, &character.skeleton, random);
            outside.joints[limit.joint].rotation = random_rotation(random, 3.1);
            outside.joints[limit.joint].translation += random_vector(random, 1.0);
        }
        for backend in Backend::available() {
            let (kernels, before) = (IkKernels::with_backend(&pack, backend), [&inside, &outside].map(|pose| pose.to_local(pack.skeleton())));
            let mut poses: [LocalPose; 2] = before.clone();
            kernels.clamp(&mut poses.each_mut().map(IkCharacter::new), &mut vec![Row::default(); kernels.scratch_rows()]).unwrap();
            prop_assert_eq!(&poses[0], &before[0]);
            let clamped = Pose::read(pack.skeleton(), &poses[1]);
            prop_assert_eq!(clamped.joints[1], Pose::read(pack.skeleton(), &before[1]).joints[1]);
            for limit in &character.ik.limits[1..] {
                prop_assert!(excess(limit, &character.skeleton, &clamped.joints[limit.joint]) < 1e-4);
            }
        }
    }
}
