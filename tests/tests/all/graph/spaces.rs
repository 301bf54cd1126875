//! Blend spaces.

use glam::{DVec2, DVec3};
use proptest::prelude::*;
use sinew_tests::graphs::*;
use sinew_tests::seeded;

use super::CLOSE;

const CLIPS: [&str; 6] = ["a", "b", "c", "d", "once", "short"];

fn with_plane(points: &[[f64; 2]], mut test: impl FnMut(&mut dyn FnMut([f64; 2]) -> Vec<f64>)) {
    let samples = points.iter().zip(CLIPS).map(|(at, clip)| format!("{{ play = '{clip}', at = {at:?} }}"));
    let samples: String = Vec::from_iter(samples).join(", ");
    with_gauges(
        &format!("space = [{samples}]\nby = ['x', 'y']\nparameters = {{ x = 'float', y = 'float' }}"),
        |actor| {
            test(&mut |[x, y]| {
                actor.set("x", x as f32).set("y", y as f32).step(FRAME);
                assert!(actor.world.stats().clips_sampled <= 3);
                let curves = &actor.world.curves(actor.id).unwrap()[..points.len()];
                assert_near(curves.iter().sum::<f32>().into(), 1.0, 1e-5);
                curves.iter().map(|&weight| weight.into()).collect()
            });
        },
    );
}

fn mean(points: &[[f64; 2]], weights: &[f64]) -> DVec2 {
    points.iter().zip(weights).map(|(&point, weight)| DVec2::from(point) * *weight).sum()
}

#[test]
fn awkward_points_triangulate_and_each_sample_has_all_the_weight_at_its_own() {
    let sets: [&[[f64; 2]]; 6] = [
        &[[0.0, 0.0], [-13.3, 0.0], [-6.5, -0.15], [-6.8, -0.15]],
        &[[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]],
        &[[0.0, 0.0], [0.3, 0.9], [0.1, 0.3], [0.7, 2.1]],
        &[[0.0, 0.0], [0.1, 0.3], [0.7, 2.1], [5.0, 0.0]],
        &[[2.0, 1.0], [2.0, -4.0]],
        &[[3.0, 3.0]],
    ];
    for points in sets {
        with_plane(points, |weights_at| {
            for (index, &point) in points.iter().enumerate() {
                assert_eq!(weights_at(point)[index], 1.0, "{points:?} at {point:?}");
            }
        });
    }
}

#[test]
fn collinear_points_act_as_a_line() {
    with_plane(&[[0.0, 0.0], [3.0, 3.0], [1.0, 1.0]], |weights_at| {
        for (point, expected) in
            [([1.0, 3.0], [0.0, 0.5, 0.5]), ([0.5, 0.0], [0.75, 0.0, 0.25]), ([9.0, 2.0], [0.0, 1.0, 0.0])]
        {
            weights_at(point).into_iter().zip(expected).for_each(|(a, b)| assert_near(a, b, 1e-5));
        }
    });
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn weights_give_the_nearest_point_of_the_hull_and_are_continuous(
        cells in prop::sample::subsequence(Vec::from_iter(0..25), 2..=6),
        ends: [[i8; 2]; 2],
    ) {
        let points: Vec<[f64; 2]> = cells.iter().map(|cell| [cell % 5 - 2, cell / 5 - 2].map(f64::from)).collect();
        let [from, to] = ends.map(|end| DVec2::from(end.map(f64::from)) / 40.0);
        with_plane(&points, |weights_at| {
            let mut before: Vec<f64> = weights_at(from.into());
            for step in 1..=400 {
                let point: DVec2 = from.lerp(to, f64::from(step) / 400.0);
                let weights: Vec<f64> = weights_at(point.into());
                // The nearest point of a convex set has all of the set behind it.
                let nearest: DVec2 = mean(&points, &weights);
                assert!(points.iter().all(|&other| (DVec2::from(other) - nearest).dot(point - nearest) < 1e-3));
                // No triangle on this grid is thinner than 1/6.
                let most: f64 = 6.0 * from.distance(to) / 400.0 + 1e-5;
                weights.iter().zip(&before).for_each(|(now, then)| assert_near(*now, *then, most));
                before = weights;
            }
        });
    }
}

#[test]
fn a_line_takes_uneven_samples_in_any_order() {
    let samples = "[{ play = 'c', at = 10 }, { play = 'a', at = -1 }, { play = 'b', at = 2 }]";
    with_gauges(&format!("space = {samples}\nby = 'x'\nparameters.x = 'float'"), |actor| {
        for (x, weights) in [
            (-5.0, [1.0, 0.0, 0.0]),
            (0.5, [0.5, 0.5, 0.0]),
            (2.0, [0.0, 1.0, 0.0]),
            (8.0, [0.0, 0.25, 0.75]),
        ] {
            actor.set("x", x).step(FRAME);
            CLIPS
                .iter()
                .zip(weights)
                .for_each(|(clip, weight)| assert_near(actor.weight(clip), weight, CLOSE));
        }
    });
}

#[test]
fn samples_at_their_velocities_move_the_character_as_fast_as_asked() {
    let mut character = gauges();
    for (clip, velocity) in
        character.clips.iter_mut().zip([DVec3::Z, 4.0 * DVec3::Z, DVec3::ZERO, 3.0 * DVec3::X])
    {
        clip.motion.velocity = Some(velocity);
    }
    let graph = "space = ['a', 'b', 'c', 'd']\nby = ['x', 'z']\nparameters = { x = 'float', z = 'float' }";
    with_actor(&bake_graph(&character, graph), |actor| {
        for (x, z) in [(0.0, 0.4), (0.0, 2.5), (1.0, 1.5), (0.5, 0.25)] {
            let start: DVec3 = actor.transform().translation;
            let moved: DVec3 = actor.set("x", x).set("z", z).frames(60).transform().translation - start;
            assert_near(moved.distance(DVec3::new(x.into(), 0.0, z.into())), 0.0, 1e-3);
        }
    });
}
