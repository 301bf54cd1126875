//! Stiffness, swing, yield and volume, against exact answers. Pass `--nocapture` to see the figures.

use super::*;

/// How far the tip has sunk after each frame of `seconds`.
fn sags(it: &mut Trial, frames: usize, seconds: f64) -> Vec<f64> {
    let frame = |_| {
        it.frame(seconds);
        0.9 - f64::from(it.soft("beam").bounds.min.y)
    };
    (0..frames).map(frame).collect()
}

fn exact_sag(pack: &Pack, poissons_ratio: f64) -> f64 {
    let (solid, pins) = (solid_of(pack, poissons_ratio), Vec::from_iter(pack.simulation(0).unwrap().pins()));
    most(solid.balance(&vec![DVec3::Y * 9.81; solid.rest.len()], &pins).iter().map(|it| it.y))
}

#[test]
fn the_cantilever_sags_swings_and_is_damped_as_its_mesh_should() {
    let bytes: PackBuffer = baked(CANTILEVER);
    let pack = Pack::open(&bytes).unwrap();
    let (solid, pins) = (solid_of(&pack, 0.3), Vec::from_iter(pack.simulation(0).unwrap().pins()));
    let (sag, frequency) = (exact_sag(&pack, 0.3), solid.frequency(DVec3::Y, &pins));
    assert_eq!(solid.tetrahedra.len(), 1600);
    assert_near(sag, 0.0333, 0.0002);
    on_every_back_end(CANTILEVER, |it| {
        let sags: Vec<f64> = sags(it, 960, FRAME / 4.0);
        let peaks =
            Vec::from_iter((1..400).filter(|&at| sags[at] > sags[at - 1] && sags[at] >= sags[at + 1]));
        let (first, fifth) = (peaks[0], peaks[4]);
        let damping: f64 =
            ((sags[first] - sags[959]) / (sags[fifth] - sags[959])).ln() / (4.0 * std::f64::consts::TAU);
        let swings: f64 = 4.0 * 240.0 / (fifth - first) as f64;
        println!(
            "{:.2} mm of {:.2}, {swings:.3} Hz of {frequency:.3}, damping {damping:.3}",
            sags[959] * 1e3,
            sag * 1e3
        );
        assert_near(sags[959] / sag, 1.0, 0.01);
        assert_near(swings / frequency, 1.0, 0.02);
        assert_near(damping, 0.1, 0.01);
    });
}

#[test]
fn stiffness_depends_on_neither_the_frame_rate_nor_the_step() {
    let coarse: String = CANTILEVER.replace("1600", "200\ndamping = 0.5");
    for (keys, rate) in [("", 12), ("", 30), ("", 144), ("", 2000), ("rate = 4000", 60)] {
        let bytes: PackBuffer = baked(&coarse.replace("density", &format!("{keys}\ndensity")));
        assert_near(trial(&bytes, |it| sags(it, 2 * rate, 1.0 / rate as f64)[2 * rate - 1]), 0.0251, 0.0002);
    }
    let stiffer: PackBuffer = baked(&coarse.replace("10e6", "10e8"));
    assert_near(trial(&stiffer, |it| sags(it, 60, FRAME)[59]), 0.000251, 0.000005);
}

#[test]
fn a_beam_that_keeps_its_volume_still_bends() {
    let bytes: PackBuffer = baked(&CANTILEVER.replace("= 0.3", "= 0.49\ndamping = 0.7"));
    let plain: f64 = exact_sag(&Pack::open(&bytes).unwrap(), 0.49);
    println!("plain linear tetrahedra lock, and sag by {:.1} mm", plain * 1e3);
    assert!(plain < 0.03);
    assert_near(trial(&bytes, |it| sags(it, 60, FRAME)[59]), 0.0333, 0.002);
}

/// Presses the cube `it` to `strain` between slippery plates, and lifts the upper one. Gives how it was under the load.
fn press(it: &mut Trial, strain: f32) -> SoftBodyStatus {
    let plate = |height: f32, speed: f32| {
        let mut plate: Obstacle = block([0.0, height + 1.0, 0.0], [1.0; 3]);
        plate.velocity[1] = speed;
        plate
    };
    let mut go = |from: f32, to: f32| {
        for frame in 0..60 {
            it.world
                .set_obstacles([plane(Vec3::Y), plate(from + (to - from) * frame as f32 / 60.0, to - from)])
                .unwrap();
            it.frame(FRAME);
        }
        it.soft("it")
    };
    let (low, high) = (0.4 * (1.0 - strain), 0.41);
    [go(high, low), go(low, low), go(low, high), go(high, high)][1]
}

const WEIGHTLESS: &str = "gravity = [0, 0, 0]\nfriction = 0";

#[test]
fn the_strain_that_stays_is_what_lay_beyond_the_yield_stress() {
    for (ratio, hardening, strain) in [
        (0.3, 0.0, 0.015),
        (0.3, 0.0, 0.1),
        (0.0, 0.0, 0.5),
        (0.3, 1e6, 0.1),
        (0.49, 0.0, 0.1),
        (0.35, 0.0, 0.1),
    ] {
        let keys =
            format!("{WEIGHTLESS}\nyield_stress = 2e4\nhardening = {hardening}\npoissons_ratio = {ratio}");
        let expected: f64 = (strain - 0.02_f64).max(0.0) * 1e6 / (1e6 + hardening);
        on_every_back_end(&cube("it", [0.0, 0.2, 0.0], &keys), |it| {
            press(it, strain as f32);
            let kept: f64 = 1.0 - it.extent("it").y / 0.4;
            println!(
                "a ratio of {ratio}, hardening {hardening}, pressed by {strain}: {kept:.4} stays, of {expected:.4}"
            );
            assert_near(kept, expected, 3e-4 + 0.03 * expected);
            assert_eq!(it.soft("it").damage > 0.0, expected > 0.0);
        });
    }
}

#[test]
fn a_load_changes_the_volume_by_what_poissons_ratio_says() {
    for (ratio, strain, expected, tolerance) in
        [(0.49, 0.1, 0.998, 0.0005), (0.49, 0.3, 1.0, 0.01), (0.2, 0.02, 0.988, 0.0005)]
    {
        let keys = format!("{WEIGHTLESS}\npoissons_ratio = {ratio}\nyoungs_modulus = 2e5");
        on_every_back_end(&cube("it", [0.0, 0.2, 0.0], &keys), |it| {
            let volume: f64 = f64::from(press(it, strain).volume) / 0.064;
            println!("a ratio of {ratio}, pressed by {strain}: {volume:.4} of its volume");
            assert_near(volume, expected, tolerance);
        });
    }
}

#[test]
fn a_tumbling_body_keeps_its_momentum_and_its_spin_even_when_dented() {
    let keys: &str =
        "gravity = [0, 0, 0]\nvelocity = [30, 0, 1]\nspin = [0, 200, 0]\nyield_stress = 5e3\nhardening = 2e4";
    on_every_back_end(&cube("it", [0.0, 5.0, 0.0], keys), |it| {
        it.run(2.0);
        assert!(wide(it.soft("it").position).distance(DVec3::new(60.0, 5.0, 2.0)) < 0.002);
        assert!(wide(it.soft("it").spin).distance(DVec3::Y * 200_f64.to_radians()) < 0.02);
        it.world.set_obstacles([] as [Obstacle; 0]).unwrap();
        let top = Vec3::from(it.soft("it").position) + Vec3::Y * 0.3;
        it.world.push_soft_body(it.id, 0, Some(top.into()), [0.0, -128.0, 0.0]).unwrap();
        it.run(1.0);
        let (dented, _) = (it.soft("it"), it.run(4.0));
        assert!(
            dented.damage > 0.05 && wide(it.soft("it").velocity).distance(DVec3::new(30.0, -2.0, 1.0)) < 0.01
        );
        assert_near(wide(it.soft("it").spin).length() / wide(dented.spin).length(), 1.0, 0.01);
    });
}

#[test]
fn it_slides_as_far_as_friction_lets_it_and_holds_on_a_slope() {
    let slab = |keys: &str| {
        baked(
            &cube("it", [0.0, 0.1, 0.0], &format!("friction = 0.5\nsleep = false\n{keys}"))
                .replace("0.4, 0.4, 0.4", "0.4, 0.2, 0.4"),
        )
    };
    let places =
        |keys: &str| trial(&slab(keys), |it| it.watch(3.0, |it| f64::from(it.soft("it").position[0])));
    assert_near(places("velocity = [3, 0, 0]\nyoungs_modulus = 1e7")[179], 0.917, 0.01);
    let [gentle, steep] = [22_f64, 30.0].map(|degrees| {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        places(&format!("gravity = [{}, {}, 0]", 9.81 * sine, -9.81 * cosine))
    });
    assert_near(gentle[179], gentle[60], 1e-5);
    let acceleration: f64 = steep[179] - 2.0 * steep[119] + steep[59];
    assert_near((0.5 - acceleration / 9.81) / 0.75_f64.sqrt(), 0.5, 0.015);
}
