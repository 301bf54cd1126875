//! Each integrator against closed forms.

use std::f64::consts::TAU;

use sinew_runtime::Integrator;
use sinew_tests::greater;

use super::*;

/// A mass on a spring of length 1 along X, let go at 1.5.
fn oscillator(integrator: Integrator, stiffness: f64, damping: f64, more: &str) -> PackBuffer {
    still(&format!(
        "[mass_springs.bob]
        points = [{{ pinned = true }}, {{ offset = [1.5, 0, 0] }}]
        links = [{{ points = [0, 1], length = 1 }}]
        gravity = [0, 0, 0]
        integrator = '{}'
        stiffness = {stiffness}
        damping = {damping}
        {more}",
        integrator.name()
    ))
}

/// The worst error over two seconds of a 1 Hz swing with a damping ratio of 0.1.
fn error(integrator: Integrator, backend: Backend, settings: &str) -> f64 {
    let (decay, turn) = (0.1 * TAU, TAU * (1.0 - 0.1f64 * 0.1).sqrt());
    let exact =
        |t: f64| 1.0 + 0.5 * (-decay * t).exp() * ((turn * t).cos() + decay / turn * (turn * t).sin());
    let bytes: PackBuffer = oscillator(integrator, 1.0, 0.1, settings);
    with_actor(crowd(&Pack::open(&bytes).unwrap(), 1), backend, |actor| {
        actor.frame(0.0);
        let errors = (1..=16).map(|frame| {
            actor.frame(0.125);
            (actor.points()[1].x - exact(0.125 * f64::from(frame))).abs()
        });
        errors.fold(0.0, greater)
    })
}

#[test]
fn each_converges_at_its_order() {
    // The rates keep each error well above the rounding of f32. With room to spare, the adaptive one never halves.
    let cases = [
        (Integrator::ExplicitEuler, 1.0, 512, ""),
        (Integrator::SemiImplicitEuler, 1.0, 256, ""),
        (Integrator::ImplicitEuler, 1.0, 512, ""),
        (Integrator::Xpbd, 1.0, 512, ""),
        (Integrator::Midpoint, 2.0, 64, ""),
        (Integrator::Adaptive, 3.0, 32, "tolerance = 10"),
        (Integrator::Rk4, 4.0, 16, ""),
    ];
    assert_eq!(cases.len(), Integrator::ALL.len());
    for (backend, (integrator, order, rate, more)) in
        Backend::available().flat_map(|it| cases.map(|case| (it, case)))
    {
        let [coarse, fine] =
            [rate, 2 * rate].map(|rate| error(integrator, backend, &format!("rate = {rate}\n{more}")));
        let measured: f64 = (coarse / fine).log2();
        println!("{backend:?} {integrator:?}: order {measured:.2}, errors {coarse:.2e} and {fine:.2e}");
        assert!((measured - order).abs() < 0.1, "{integrator:?}: {measured}");
    }
}

#[test]
fn the_adaptive_one_buys_accuracy_with_its_tolerance() {
    let errors = [10.0, 1e-3, 1e-5]
        .map(|it| error(Integrator::Adaptive, Backend::detect(), &format!("rate = 8\ntolerance = {it}")));
    assert!(errors[0] > 1e-2 && errors[1] < errors[0] / 5.0 && errors[2] < 2e-5, "{errors:?}");
}

#[test]
fn implicit_and_position_based_hold_a_spring_that_explicit_euler_cannot() {
    let swing = |integrator: Integrator| {
        acting(&oscillator(integrator, 500.0, 0.0, "rate = 60"), |actor| {
            let (mut widest, mut resets) = (0.0f64, 0);
            for _ in 0..120 {
                actor.frame(FRAME);
                widest = greater(widest, (actor.points()[1].length() - 1.0).abs());
                resets += actor.world.stats().dynamics_resets;
                assert!(actor.points()[1].is_finite());
            }
            (widest, resets, actor.points()[1])
        })
    };
    let (widest, resets, _) = swing(Integrator::ExplicitEuler);
    assert!(widest > 1e3 && resets > 0, "{widest} {resets}");
    for integrator in [Integrator::ImplicitEuler, Integrator::Xpbd] {
        let (widest, resets, last) = swing(integrator);
        assert!(
            widest <= 0.5 && resets == 0 && last.distance(DVec3::X) < 1e-5,
            "{integrator:?}: {widest} {last}"
        );
    }
}

/// Three unequal masses that are let go far from their lengths.
fn triangle(integrator: Integrator, rate: u32, damping: f64) -> PackBuffer {
    still(&format!(
        "[mass_springs.loose]
        points = [{{ mass = 1 }}, {{ offset = [1, 0.3, 0], mass = 3 }}, {{ offset = [0, 1, 0.5], mass = 0.5 }}]
        links = [{{ points = [0, 1, 2, 0], length = 0.9 }}]
        stiffness = 1
        damping = {damping}
        rate = {rate}
        integrator = '{}'",
        integrator.name()
    ))
}

fn after_a_second(bytes: &PackBuffer) -> Vec<DVec3> {
    acting(bytes, |actor| {
        actor.frames(61);
        actor.points()
    })
}

#[test]
fn damping_does_not_slow_a_fall() {
    for &integrator in Integrator::ALL {
        let points: Vec<DVec3> = after_a_second(&triangle(integrator, 600, 3.0));
        let center: DVec3 = (points[0] + 3.0 * points[1] + 0.5 * points[2]) / 4.5;
        let fallen: DVec3 = center - DVec3::new(3.0, 1.4, 0.25) / 4.5;
        // The first-order ones are half a step ahead or behind.
        assert!(fallen.distance(DVec3::NEG_Y * 9.81 / 2.0) < 1.1 * 9.81 / 1200.0, "{integrator:?}: {fallen}");
    }
}

#[test]
fn all_agree_on_linked_masses_at_a_high_rate() {
    let exact: Vec<DVec3> = after_a_second(&triangle(Integrator::Rk4, 240, 0.2));
    for &integrator in Integrator::ALL {
        let error: f64 = apart(&after_a_second(&triangle(integrator, 3600, 0.2)), &exact);
        assert!(error < 3e-3, "{integrator:?}: {error}");
    }
}

#[test]
fn a_stiff_rope_hangs_at_its_length() {
    for integrator in [Integrator::ImplicitEuler, Integrator::Xpbd] {
        let points: String =
            (1..8).map(|it| format!("{{ offset = [{}, 0, 0] }},", 0.1 * f64::from(it))).collect();
        let bytes: PackBuffer = still(&format!(
            "[mass_springs.rope]\npoints = [{{ pinned = true }}, {points}]\nlinks = [[0, 1, 2, 3, 4, 5, 6, 7]]
            stiffness = 200\ndrag = 4\nintegrator = '{}'",
            integrator.name()
        ));
        let end: DVec3 = acting(&bytes, |actor| {
            actor.frames(300);
            actor.points()[7]
        });
        assert!(end.distance(DVec3::NEG_Y * 0.7) < 0.005, "{integrator:?}: {end}");
    }
}
