//! Random bones, links and colliders on a moving character, against the plain reference.

use glam::DQuat;
use proptest::prelude::*;
use sinew_runtime::Integrator;
use sinew_tests::fixture::{baked_in_rows, random_rotation, random_vector};
use sinew_tests::greater;
use sinew_tests::reference::dynamics::{Motion, Stand};
use sinew_tools::profile::Random;
use sinew_tools::source::dynamics::{Chain, Collider, Link, Point, Simulation, SimulationKind, Spring};
use sinew_tools::source::{Character, Clip, Joint, Skeleton, Track, Transform};

use super::*;

const JOINTS: usize = 5;

/// One chain of joints, of which the clip `run` turns all.
fn swinger(random: &mut Random) -> Character {
    let mut joint = |index: usize| {
        let translation: DVec3 = random_vector(random, 1.0).normalize() * 0.3;
        let rest = Transform { translation, rotation: random_rotation(random, 3.0), ..Transform::IDENTITY };
        Joint::new(format!("joint{index}"), index.checked_sub(1), rest)
    };
    let mut character = Character::new(Skeleton::new((0..JOINTS).map(&mut joint).collect()));
    let mut clip = Clip::new("run", &character.skeleton, 0.5);
    for (tracks, joint) in clip.joints.iter_mut().zip(&character.skeleton.joints) {
        let keys: Vec<DQuat> = (0..3).map(|_| joint.rest.rotation * random_rotation(random, 0.5)).collect();
        tracks.rotation = Some(Track::linear([0.0, 0.25, 0.5], keys));
    }
    character.clips.push(clip);
    character
}

fn simulation(random: &mut Random, integrator: Integrator) -> Simulation {
    let mut it = Simulation::new("all", SimulationKind::MassSprings);
    (it.integrator, it.drag, it.friction) =
        (integrator, random.between(0.0, 3.0), random.between(-0.5, 1.0).max(0.0));
    (it.wind, it.colliders, it.teleport_distance) = (random_vector(random, 4.0), vec![0, 1, 2], Some(10.0));
    let mut chain = Chain::new((2..JOINTS).collect(), Some(random_vector(random, 1.0).normalize() * 0.2));
    (chain.stiffness, chain.max_angle) = ([random.between(1.0, 5.0), 2.0], [random.between(0.05, 0.5), 3.0]);
    chain.radius = [0.02, 0.05];
    it.add_chain(&chain);
    let first: usize = it.points.len();
    for index in 0..5 {
        let mut point = Point::new(Some(index % 2), random_vector(random, 0.5));
        (point.pinned, point.mass, point.radius) = (index == 0, random.between(0.5, 3.0), 0.03);
        it.points.push(point);
        // The baker puts the stiffest last, so this is their order.
        let spring = Spring { stiffness: 2.0 + index as f64, damping: random.between(0.0, 0.5) };
        it.links.push(Link { points: [first + index, first + (index + 1) % 5], length: Some(0.5), spring });
    }
    it
}

fn compare(seed: u64, integrator: Integrator, backend: Backend) -> f64 {
    let random = &mut Random(seed);
    let mut character: Character = swinger(random);
    let (rest, mut near) = (character.skeleton.rest_model(), || random_vector(random, 0.6));
    character.dynamics.colliders = vec![
        Collider::sphere("ball", Some(0), near(), 0.2),
        Collider::capsule("rod", Some(1), [near(), near()], 0.1),
        Collider::plane("floor", Some(0), DVec3::NEG_Y * 0.6, DVec3::Y + near()),
    ];
    let (velocity, turn) = (random_vector(random, 3.0), random.between(-3.0, 3.0));
    let at =
        |time: f64| DAffine3::from_rotation_translation(DQuat::from_rotation_y(turn * time), velocity * time);
    character.dynamics.simulations = vec![simulation(random, integrator)];
    // Contacts amplify small differences, and the packed encoder's choices can differ from one CPU to another.
    let (bytes, source) = (baked_in_rows(&character), &character.dynamics);
    let pack = Pack::open(&bytes).unwrap();
    let mut plain: CrowdDef = crowd(&pack, 1);
    plain.dynamics = false;

    with_actor(plain, backend, |animated| {
        with_actor(crowd(&pack, 1), backend, |actor| {
            let mut stand = |frame: u32| {
                animated.frame_to(FRAME, at(FRAME * f64::from(frame)));
                Stand::new(&source.simulations[0], &source.colliders, &rest, &animated.joints())
            };
            let (mut motion, mut worst) =
                (Motion::new(&source.simulations[0], &source.colliders, stand(0)), 0.0f64);
            actor.frame_to(FRAME, at(0.0));
            for frame in 1..20 {
                motion.frame(stand(frame), 4);
                let transform: DAffine3 = at(FRAME * f64::from(frame));
                actor.frame_to(FRAME, transform);
                let points =
                    Vec::from_iter(actor.points().into_iter().map(|it| transform.transform_point3(it)));
                worst = greater(worst, apart(&points, &motion.shown()));
            }
            worst
        })
    })
}

proptest! {
    #![proptest_config(sinew_tests::seeded(12))]

    #[test]
    fn every_back_end_follows_the_reference(seed: u64) {
        use Integrator::*;
        for backend in Backend::available() {
            for integrator in [ExplicitEuler, SemiImplicitEuler, Midpoint, Rk4, Xpbd] {
                let error: f64 = compare(seed, integrator, backend);
                prop_assert!(error < 2e-4, "{integrator:?} on {backend:?}: {error}");
            }
        }
    }
}
