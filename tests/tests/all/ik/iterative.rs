//! CCD, FABRIK and the Jacobian without limits, and what all solvers share.

use glam::{DQuat, DVec3, Vec3, dvec3};
use proptest::prelude::*;
use sinew_runtime::{Backend, IkSpace, IkStatus, IkTarget, Pack};
use sinew_tests::fixture::{random_rotation, random_vector};
use sinew_tests::{greater, seeded};
use sinew_tools::profile::Random;
use sinew_tools::source::ik::{Effector, IkMethod, Limit, LimitKind, Solver};

use super::{ITERATIVE, Rigged, Solved, at, chain, direction, humanoid, random_chain, whole_chain};

fn rigged(bones: &[DVec3], method: IkMethod, change: impl FnOnce(&mut Solver)) -> Rigged {
    let character = chain(bones);
    let mut solver: Solver = whole_chain(&character, method);
    change(&mut solver);
    Rigged::new(character, solver)
}

fn bits(solved: &Solved) -> (Vec<u64>, Vec<u8>) {
    let numbers = solved
        .joints
        .iter()
        .flat_map(|joint| joint.rotation.to_array().into_iter().chain(joint.translation.to_array()));
    (numbers.map(f64::to_bits).collect(), bytemuck::cast_slice(&solved.results).to_vec())
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_reachable_target_is_reached(seed: u64, bones in 1usize..12) {
        for method in ITERATIVE {
            let random = &mut Random(seed);
            let character = random_chain(random, bones);
            let mut solver: Solver = whole_chain(&character, method);
            // Some joints are only carried along.
            solver.joints.retain(|&joint| joint == 1 || random.between(0.0, 1.0) < 0.8);
            let rigged = Rigged::new(character, solver);
            let (rest, targets) = (rigged.rest(), Vec::from_iter((0..16).map(|_| rigged.reachable(random))));
            for (target, solved) in rigged.solve_everywhere(&targets) {
                solved.assert_honest(&rest, target);
                prop_assert!(solved.result().arrived(), "{method:?}: {:?}", solved.result());
            }
        }
    }

    #[test]
    fn uneven_scale_within_a_chain_never_gives_a_false_arrival(seed: u64) {
        for method in ITERATIVE.into_iter().chain([IkMethod::TwoBone]) {
            let random = &mut Random(seed);
            let mut character = random_chain(random, if method == IkMethod::TwoBone { 2 } else { 5 });
            character.skeleton.joints.iter_mut().for_each(|joint| joint.rest.scale *= DVec3::ONE + random_vector(random, 0.3));
            let rigged = Rigged::new(character.clone(), whole_chain(&character, method));
            let (rest, targets) = (rigged.rest(), Vec::from_iter((0..8).map(|_| rigged.reachable(random))));
            rigged.solve_everywhere(&targets).iter().for_each(|(target, solved)| solved.assert_honest(&rest, *target));
        }
    }

    #[test]
    fn lanes_do_not_affect_one_another(seed: u64, limited: bool, finish: bool) {
        for &method in IkMethod::ALL {
            let random = &mut Random(seed);
            let mut character = random_chain(random, if method == IkMethod::TwoBone { 2 } else { 4 });
            if limited {
                let kinds = [LimitKind::Ball { cone: 1.0, toward: None }, LimitKind::Hinge, LimitKind::Prismatic];
                character.ik.limits = (1..).zip(kinds).map(|(joint, kind)| Limit::new(joint, kind, direction(random), [-0.3, 0.9])).collect();
            }
            let mut solver: Solver = whole_chain(&character, method);
            (solver.finish, solver.max_angle, solver.max_step) = (finish, 2.0, 1.0);
            let rigged = Rigged::new(character, solver);
            let targets: Vec<IkTarget> = (0..19).map(|_| any_target(random, &rigged)).collect();
            for backend in Backend::available() {
                for (target, together) in targets.iter().zip(rigged.solve_on(backend, &targets)) {
                    prop_assert_eq!(bits(&together), bits(&rigged.solve_on(backend, &[*target])[0]), "{:?} {:?}", method, target);
                }
            }
        }
    }

    #[test]
    fn fabrik_adds_no_twist(seed: u64, limited: bool) {
        let random = &mut Random(seed);
        let mut character = random_chain(random, 6);
        let model = character.skeleton.rest_model();
        let cone = |joint: usize| {
            let bone: DVec3 = model[joint + 1].translation - model[joint].translation;
            Limit::new(joint, LimitKind::Ball { cone: 1.5, toward: None }, bone, [-3.0, 3.0])
        };
        character.ik.limits = (1..7).filter(|_| limited).map(cone).collect();
        let rigged = Rigged::new(character.clone(), whole_chain(&character, IkMethod::Fabrik));
        let (rest, solved) = (rigged.rest(), rigged.solve(at(rigged.reachable(random))));
        for joint in 1..7 {
            let turn: DQuat = rest.joints[joint].rotation.inverse() * solved.joints[joint].rotation;
            let bone: DVec3 = (rest.joints[joint].scale * rest.joints[joint + 1].translation).normalize();
            prop_assert!(turn.xyz().dot(bone).abs() < 1e-4, "joint {joint} is twisted by {}", turn.xyz().dot(bone));
        }
    }
}

/// Of every kind, good and bad.
fn any_target(random: &mut Random, rigged: &Rigged) -> IkTarget {
    let position: DVec3 = rigged.reachable(random) + direction(random) * random.between(-3.0, 2.0).max(0.0);
    let mut target = at(position)
        .with_pole(random_vector(random, 2.0).as_vec3())
        .with_rotation(random_rotation(random, 3.1).as_quat());
    let mut pick = |choices: &[f32]| choices[random.between(0.0, choices.len() as f64) as usize];
    target.weight = pick(&[1.0, 1.0, 1.0, 1.0, 0.4, 0.0, f32::NAN]);
    target.position[0] *= pick(&[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, f32::INFINITY]);
    (target.pole_weight, target.rotation_weight) = (pick(&[0.0, 0.0, 0.5, 1.0]), pick(&[0.0, 0.0, 0.5, 1.0]));
    target.space = IkSpace(pick(&[0.0, 0.0, 1.0, 2.0]) as u32);
    target
}

#[test]
fn a_straight_chain_bends_for_a_target_on_its_own_axis() {
    for (method, finish) in ITERATIVE.into_iter().flat_map(|method| [(method, true), (method, false)]) {
        let rigged = rigged(&[DVec3::X * 40.0; 3], method, |solver| {
            (solver.finish, solver.iterations) = (finish, if finish { 32 } else { 200 })
        });
        for (target, solved) in rigged.solve_everywhere(&[DVec3::X * 100.0]) {
            assert!(solved.end().distance(target) < 0.0011, "{method:?}, {finish}: {:?}", solved.result());
        }
    }
}

#[test]
fn an_unreachable_target_gives_the_nearest_pose_without_iterating() {
    let random = &mut Random(3);
    for (method, long) in ITERATIVE.into_iter().flat_map(|method| (0..4).map(move |long| (method, long))) {
        let bones: Vec<DVec3> =
            (0..4).map(|bone| direction(random) * if bone == long { 1.0 } else { 0.1 }).collect();
        let rigged = rigged(&bones, method, |_| ());
        let effector = Pack::open(&rigged.bytes).unwrap().ik().effectors().next().unwrap();
        assert!((effector.inner_reach - 0.7).abs() + (effector.outer_reach - 1.3).abs() < 1e-6);
        for (distance, status, left) in
            [(5.0, IkStatus::TOO_FAR, 3.7), (0.2, IkStatus::TOO_NEAR, 0.5), (0.0, IkStatus::TOO_NEAR, 0.7)]
        {
            for (target, solved) in rigged.solve_everywhere(&[direction(random) * distance]) {
                solved.assert_honest(&rigged.rest(), target);
                assert_eq!((solved.result().status, solved.result().iterations), (status, 0));
                assert!(
                    (solved.end().distance(target) - left).abs() < 1e-5,
                    "{method:?} {long} {distance}: {:?}",
                    solved.result()
                );
            }
        }
    }
}

#[test]
fn degenerate_chains_and_targets_give_no_nan() {
    let (bone, none) = (DVec3::Y * 0.5, DVec3::ZERO);
    for &method in IkMethod::ALL {
        for bones in [[bone, bone], [none, bone], [bone, none], [none, none], [bone, -bone]] {
            let rigged = rigged(&bones, method, |solver| solver.limb.stretch = 0.1);
            for position in
                [none, bone, 2.0 * bone, -2.0 * bone, DVec3::NEG_Z, DVec3::splat(1e-30), DVec3::splat(1e15)]
            {
                for target in [
                    at(position),
                    at(position).with_pole(Vec3::ZERO),
                    at(position).with_pole(position.as_vec3()),
                ] {
                    let solved: Solved = rigged.solve(target);
                    let sound: bool = solved
                        .joints
                        .iter()
                        .all(|joint| joint.rotation.is_normalized() && joint.translation.is_finite());
                    assert!(
                        sound && solved.result().status != IkStatus::INVALID,
                        "{method:?} {bones:?} {target:?}: {:?}",
                        solved.result()
                    );
                }
            }
        }
    }
}

#[test]
fn an_unusable_or_weightless_target_changes_nothing() {
    let good = IkTarget::model(Vec3::splat(0.2));
    let unusable = [
        IkTarget::model(Vec3::new(0.0, f32::NAN, 0.0)),
        IkTarget::world(Vec3::INFINITY),
        IkTarget::offset(Vec3::MAX),
        good.with_weight(f32::NAN),
        good.with_weight(-1.0),
        good.with_pole(Vec3::NAN),
        good.with_rotation(glam::Quat::NAN),
        IkTarget { rotation_weight: 1.0, ..good },
        IkTarget { space: IkSpace(3), ..good },
    ];
    for &method in IkMethod::ALL {
        let mut character = random_chain(&mut Random(5), 2);
        let rigged = Rigged::new(character.clone(), whole_chain(&character, method));
        let rest = sinew_runtime::LocalPose::new(Pack::open(&rigged.bytes).unwrap().skeleton());
        let weightless = [good, unusable[0]].map(|target| (target.with_weight(0.0), IkStatus::OFF));
        for (target, status) in
            unusable.map(|target| (target, IkStatus::INVALID)).into_iter().chain(weightless)
        {
            let solved: Vec<Solved> = rigged.solve_on(Backend::detect(), &[target, good]);
            assert_eq!(
                (&solved[0].local, solved[0].result().status),
                (&rest, status),
                "{method:?} {target:?}"
            );
            assert_eq!(bits(&solved[1]), bits(&rigged.solve(good)));
        }
        character.skeleton.joints[0].rest.scale = DVec3::ZERO;
        let flattened = Rigged::new(character.clone(), whole_chain(&character, method));
        assert_eq!(
            (flattened.solve(good).local, flattened.solve(good).result().status),
            (flattened.rest().local, IkStatus::INVALID)
        );
    }
}

#[test]
fn an_end_under_a_flattened_joint_is_never_turned_to_nan() {
    for &method in IkMethod::ALL {
        for flattened in 1..4 {
            let mut character = random_chain(&mut Random(5), 2);
            character.skeleton.joints[flattened].rest.scale = DVec3::ZERO;
            let rigged = Rigged::new(character.clone(), whole_chain(&character, method));
            let target = IkTarget::model(Vec3::splat(0.2)).with_rotation(glam::Quat::from_rotation_x(1.0));
            let solved: Solved = rigged.solve(target);
            assert!(solved.joints.iter().all(|joint| joint.rotation.is_finite()), "{method:?} {flattened}");
        }
    }
}

/// The angle through which each joint of a straight chain turns in one iteration.
fn first_step(method: IkMethod, change: impl FnOnce(&mut Solver)) -> Vec<f64> {
    let rigged = rigged(&[DVec3::Y * 0.2; 5], method, |solver| {
        (solver.iterations, solver.finish) = (1, false);
        change(solver);
    });
    let solved: Solved = rigged.solve(at(dvec3(0.5, 0.6, 0.0)));
    assert_eq!((solved.result().status, solved.result().iterations), (IkStatus::STOPPED, 1));
    solved.joints[1..6].iter().map(|joint| joint.rotation.angle_between(DQuat::IDENTITY)).collect()
}

#[test]
fn steps_are_limited_and_shared_as_declared() {
    for method in [IkMethod::Ccd, IkMethod::Jacobian] {
        let largest: f64 = first_step(method, |solver| solver.max_step = 0.1).into_iter().fold(0.0, greater);
        assert!((largest - 0.1).abs() < 1e-3, "{method:?} turned a joint by {largest}");
        let stiff: Vec<f64> = first_step(method, |solver| solver.shares = vec![1.0, 1.0, 1.0, 1.0, 0.1]);
        assert!(stiff[4] < 0.2 * first_step(method, |_| ())[4]);
    }
    let (plain, with_region) =
        (first_step(IkMethod::Ccd, |_| ()), first_step(IkMethod::Ccd, |solver| solver.region = 0.7));
    assert!(
        with_region[4] < 0.6 * plain[4] && with_region.iter().all(|&turn| turn > 0.01),
        "a tolerance region must spare the tip: {with_region:?}, {plain:?}"
    );
}

#[test]
fn effectors_that_share_a_spine_all_arrive() {
    let text = "[ik.reach]\nmethod = 'jacobian'\nfrom = 'Spine'\nto = ['LeftHand', 'RightHand', 'Head']\niterations = 200";
    let mut character = humanoid(text).unwrap();
    character.clips.clear();
    let solver: Solver = character.ik.solvers.remove(0);
    let ends: Vec<usize> = solver.effectors.iter().map(|effector: &Effector| effector.joint).collect();
    let (rigged, random) = (Rigged::new(character, solver), &mut Random(7));
    for (backend, round) in
        Backend::available().flat_map(|backend| (0..20).map(move |round| (backend, round)))
    {
        let pose = rigged.posed(|_| random_rotation(random, 0.8));
        let mut targets: Vec<IkTarget> = ends.iter().map(|&end| at(pose[end].translation)).collect();
        if round % 4 == 0 {
            targets[2] = at(DVec3::splat(9.0)).with_weight(0.0);
        }
        let solved: Solved = rigged.solve_on(backend, &targets).remove(0);
        for ((&end, target), result) in ends.iter().zip(&targets).zip(&solved.results) {
            assert_eq!(
                result.status,
                if target.weight > 0.0 { IkStatus::ARRIVED } else { IkStatus::OFF },
                "{result:?}"
            );
            assert!(target.weight == 0.0 || solved.place(end).distance(pose[end].translation) < 0.00101);
        }
    }
}
