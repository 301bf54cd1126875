//! What each rule does, and that together they match the reference.

use glam::{DVec2, dvec2, vec2};
use proptest::prelude::*;
use sinew_runtime::Backend;
use sinew_tests::reference::flock::{Walker, steer};
use sinew_tests::{greater, lesser, seeded};
use sinew_tools::profile::Random;

use super::*;

const NORTH: Goal = Goal::Direction([0.0, 1.0]);

static TWO_KINDS: LazyLock<[(Character, PackBuffer); 2]> = LazyLock::new(|| {
    ["", "spacing = 1.5\nradius = 2\nlook_ahead = 0\ncohesion = 2\nalignment = 3\ngoal = 0.5"].map(|keys| {
        let character: Character = character(&format!("{PLAIN}{keys}"));
        let bytes: PackBuffer = baked(&character);
        (character, bytes)
    })
});

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn two_crowds_steer_as_the_reference_does(seed: u64, count in 1..700_usize, width in 2.0..90.0, depth in 20.0..90.0) {
        let mut random = Random(seed);
        let mut point = |size: DVec2| (dvec2(random.between(-0.5, 0.5), random.between(-0.5, 0.5)) * size).as_vec2();
        let size: DVec2 = dvec2(width, depth);
        let moves: Vec<[Vec2; 4]> =
            (0..count).map(|_| [size, DVec2::splat(0.1), size / 4.0, DVec2::splat(6.3)].map(&mut point)).collect();
        let walker = |(index, &[from, by, goal, yaw]): (usize, &[Vec2; 4])| Walker {
            position: (from + by).as_dvec2(),
            velocity: ((from + by) - from).as_dvec2() * 30.0,
            facing: dvec2(yaw.x.sin().into(), yaw.x.cos().into()),
            goal: goal.as_dvec2(),
            group: index as u16 % 3,
        };
        let walkers: Vec<Walker> = moves.iter().enumerate().map(walker).collect();
        let packs = TWO_KINDS.each_ref().map(|(_, bytes)| Pack::open(bytes).unwrap());
        let crowds = packs.each_ref().map(|pack| flocking(pack, 350));
        for backend in Backend::available() {
            let mut def = WorldDef::new(&crowds);
            def.backend = backend;
            with_world(&def, |world, _| {
                let ids: Vec<CharacterId> =
                    (0..count).map(|index| join(world, index % 2, standing(moves[index][0], 0.0), NORTH)).collect();
                world.advance(1.0 / 30.0, &mut CallingThread).unwrap();
                for ((&id, walker), &[from, by, goal, yaw]) in ids.iter().zip(&walkers).zip(&moves) {
                    let mut agent = Agent::new(Goal::Point(goal.into()));
                    agent.group = walker.group;
                    world.set_agent(id, agent).unwrap();
                    world.set_transform(id, standing(from + by, yaw.x)).unwrap();
                }
                world.advance(1.0 / 30.0, &mut CallingThread).unwrap();
                for (index, &id) in ids.iter().enumerate() {
                    let (speed, wanted) = steer(TWO_KINDS[index % 2].0.flock.as_ref().unwrap(), &walkers, index);
                    let [found, direction] = controls(world, id).map(f64::from);
                    let way: DVec2 = DVec2::from_angle(-direction.to_radians()).rotate(walkers[index].facing);
                    assert!((found - speed).abs() < 3e-3, "{backend:?} {index}: {found}, not {speed}");
                    assert!(wanted.distance(way * wanted.length()) < 3e-3, "{backend:?} {index}: {way}, not {wanted}");
                }
            });
        }
    }
}

#[test]
fn a_goal_is_reached_alike_at_any_frame_rate_and_scale_by_clips_or_by_turning() {
    for (bytes, turns_by_clips) in [(&*PEDESTRIAN, true), (&TWO_KINDS[0].1, false)] {
        let path = |rate: u32, scale: Vec3| {
            with_flock(bytes, 1, |world, _| {
                let id = join(world, 0, Affine3A::from_scale(scale), Goal::Point([6.0, -3.0]));
                let mut second = || {
                    (0..rate).for_each(|_| world.advance(1.0 / f64::from(rate), &mut CallingThread).unwrap());
                    position(world, id)
                };
                Vec::from_iter((0..14).map(|_| second()))
            })
        };
        let usual: Vec<Vec2> = path(60, Vec3::ONE);
        for (rate, scale) in
            [(30, Vec3::ONE), (165, Vec3::ONE), (60, Vec3::splat(2.0)), (60, vec3(-1.0, 1.0, 1.0))]
        {
            let path: Vec<Vec2> = path(rate, scale);
            assert!(path[13].distance(vec2(6.0, -3.0)) < 0.7 && path[13] == path[12], "{path:?}");
            let apart: f32 = path.iter().zip(&usual).map(|(a, b)| a.distance(*b)).fold(0.0, greater);
            // The circles that a giant's clips walk are as much larger as it is.
            assert_eq!(apart > 0.15, turns_by_clips && scale.y > 1.0, "{rate} Hz at {scale}: {apart}");
        }
    }
}

#[test]
fn two_that_meet_exactly_head_on_pass_on_the_right() {
    with_flock(&PEDESTRIAN, 2, |world, _| {
        let first = join(world, 0, standing(vec2(0.0, -4.0), 0.0), NORTH);
        let turned = Affine3A::from_translation(Vec3::Z * 4.0) * Affine3A::from_scale(vec3(-1.0, 1.0, -1.0));
        let second = join(world, 0, turned, Goal::Direction([0.0, -5.0]));
        world
            .set_agent(second, {
                let mut agent = world.agent(second).unwrap();
                agent.group = 1;
                agent
            })
            .unwrap();
        for _ in 0..80 {
            walk(world, 0.1);
            assert!(gaps(world)[0] > 0.5, "{}", gaps(world)[0]);
        }
        let (first, second) = (position(world, first), position(world, second));
        assert!(first.y > 4.0 && second.y < -4.0 && first.x < 0.0 && second.x > 0.0, "{first} {second}");
    });
}

#[test]
fn an_obstacle_is_avoided_and_never_steered_and_the_absent_are_walked_through() {
    for (goal, clearance) in [(Goal::Manual, 0.5..2.0), (Goal::Absent, 0.0..0.1)] {
        with_flock(&PEDESTRIAN, 2, |world, _| {
            let (walker, other) = (
                join(world, 0, standing(vec2(0.0, -4.0), 0.0), NORTH),
                join(world, 0, Affine3A::IDENTITY, goal),
            );
            let mut gap = || (walk(world, 0.1), gaps(world)[0]).1;
            let nearest: f32 = (0..90).map(|_| gap()).fold(f32::INFINITY, lesser);
            assert!(clearance.contains(&nearest) && position(world, walker).y > 3.0, "{goal:?}: {nearest}");
            assert_eq!((position(world, other), world.agent(other).unwrap().goal), (Vec2::ZERO, goal));
        });
    }
}

#[test]
fn roamers_fall_into_step_with_their_own_group_alone() {
    let spread = |groups: u16| {
        with_flock(&PEDESTRIAN, 9, |world, _| {
            for index in 0..9 {
                let at: Vec2 = vec2(f32::from(index % 3), f32::from(index / 3)) * 1.3;
                let id = join(world, 0, standing(at, 0.3 * (at.x - 1.3)), Goal::Roam);
                world
                    .set_agent(id, {
                        let mut agent = Agent::default();
                        agent.group = index % groups;
                        agent
                    })
                    .unwrap();
            }
            walk(world, 20.0);
            let places: Vec<Vec2> = world.characters().map(|id| position(world, id)).collect();
            places.iter().map(|place| place.distance(places[4])).fold(0.0, greater)
        })
    };
    assert!(spread(1) < 3.0 && spread(9) > 8.0, "{} {}", spread(1), spread(9));
}

#[test]
fn a_crowd_with_one_goal_gathers_without_a_crush() {
    with_flock(&PEDESTRIAN, 225, |world, _| {
        for index in 0..225_u8 {
            let at: Vec2 = vec2(f32::from(index % 15) - 7.2, f32::from(index / 15) - 6.9) * 1.7;
            join(world, 0, standing(at, index.into()), Goal::Point([0.0; 2]));
        }
        walk(world, 40.0);
        let furthest: f32 = world.characters().map(|id| position(world, id).length()).fold(0.0, greater);
        let mean_speed: f32 = world.characters().map(|id| controls(world, id)[0]).sum::<f32>() / 225.0;
        let gaps: Vec<f32> = gaps(world);
        assert!(furthest < 7.0 && gaps[10] > 0.4 && mean_speed < 0.15, "{furthest} {mean_speed} {gaps:?}");
    });
}

#[test]
fn those_on_one_point_come_apart() {
    with_flock(&PEDESTRIAN, 100, |world, _| {
        (0..100).for_each(|_| _ = world.spawn(0).unwrap());
        walk(world, 30.0);
        assert!(gaps(world)[0] > 0.45, "{:?}", gaps(world));
    });
}
