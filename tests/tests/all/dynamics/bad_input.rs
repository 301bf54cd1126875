//! Odd time steps, degenerate shapes and damaged packs.

use sinew_runtime::{Error, Integrator};

use super::*;

/// Runs on until the motion must have died down, and gives where it has.
fn settled(actor: &mut Actor) -> Vec<DVec3> {
    actor.frames(400);
    let (before, ()) = (actor.points(), actor.frames(5));
    assert!(apart(&before, &actor.points()) < 1e-3 && actor.joints().iter().all(|it| it.is_finite()));
    before
}

#[test]
fn any_time_step_and_any_transform_give_finite_settled_motion() {
    let cloth =
        "[cloth.flag]\nsheet = { corners = [[0, 2, 0], [1, 2, 0], [0, 1, 1], [1, 1, 1]], size = [4, 4] }";
    for text in [ARM, cloth] {
        acting(&still(text), |actor| {
            let calm: Vec<DVec3> = settled(actor);
            let scales = [1.0, 1.0, 0.0, 1e-20, -1.0, 1e20, 1.0];
            for (index, seconds) in
                [0.0, -FRAME, 1e-30, 1e-9, 1.0, -5.0, 1e9, 1e300].repeat(7).into_iter().enumerate()
            {
                let place = DVec3::X * [0.0, 0.7, 1e6, 0.0, 1e30][index % 5];
                let scale = DAffine3::from_scale(DVec3::splat(scales[index % 7]));
                actor.frame_to(seconds, DAffine3::from_translation(place) * scale);
                assert!(
                    actor.points().iter().all(|point| point.length() < 5.0),
                    "{index}: {:?}",
                    actor.points()
                );
                assert!(actor.joints().iter().all(|joint| joint.is_finite()), "{index}");
            }
            actor.frame_to(FRAME, DAffine3::IDENTITY);
            assert!(apart(&calm, &settled(actor)) < 0.01);
            assert_eq!(
                actor.world.set_dynamics(actor.id, settings(1.5, [0.0; 3])),
                Err(Error::BadWeight(1.5))
            );
            assert_eq!(
                actor.world.set_dynamics(actor.id, settings(1.0, [f32::NAN; 3])),
                Err(Error::NotFinite("wind"))
            );
            assert!(matches!(actor.world.simulated_points(actor.id, 1), Err(Error::OutOfRange { .. })));
        });
    }
}

#[test]
fn coincident_points_and_springs_of_no_length_settle() {
    for integrator in Integrator::ALL {
        let text = format!(
            "colliders.ball = {{ shape = 'sphere', offset = [5, 0, 0], radius = 0.1 }}
            [mass_springs.knot]
            points = [{{ pinned = true }}, {{}}, {{}}, {{}}, {{ offset = [5, 0, 0], max_distance = 0.2 }}]
            links = [[0, 1], {{ points = [1, 2], length = 0.2 }}, [2, 3]]
            rate = 600\nstiffness = 4\ndrag = 6\ncolliders = 'ball'\nintegrator = '{}'",
            integrator.name()
        );
        acting(&still(&text), |actor| {
            let (points, sag) = (settled(actor), 9.81 / (4.0 * std::f64::consts::TAU).powi(2));
            let depths = [0.0, 3.0 * sag].map(|depth| DVec3::NEG_Y * depth);
            // The two points of the longer link may part either way.
            let hangs: bool = apart(&points[..2], &depths) < 2e-3
                && (points[3] - points[2]).distance(DVec3::NEG_Y * sag) < 2e-3;
            assert!(
                hangs && (0.099..0.201).contains(&points[4].distance(DVec3::X * 5.0)),
                "{integrator:?}: {points:?}"
            );
        });
    }
}

#[test]
fn a_bone_of_no_length_is_left_alone() {
    let mut character = try_still(ARM).unwrap().character;
    let elbow: usize = character.skeleton.find_joint("LeftForeArm").unwrap();
    character.skeleton.joints[elbow].rest.translation = DVec3::ZERO;
    acting(&baked(&character), |actor| {
        let points: Vec<DVec3> = settled(actor);
        assert!(points[0].distance(points[1]) < 1e-6 && points[3].y < points[0].y - 0.01);
        assert!(actor.joints()[elbow - 1].matrix3.abs_diff_eq(glam::DMat3::IDENTITY, 1e-6));
    });
}

#[test]
fn any_damaged_word_is_refused_or_harmless() {
    let cloth = "[cloth.flag]\ncolliders = '*'\nintegrator = 'adaptive'\nstiffness = 5
        sheet = { corners = [[0, 2, 0], [1, 2, 0], [0, 1, 1], [1, 1, 1]], size = [2, 2] }";
    let mut bytes: PackBuffer = still(&format!("{ARM}{cloth}"));
    let sections = Pack::open(&bytes).unwrap().sections().to_vec();
    let mut refused: Vec<String> = Vec::new();
    for section in sections.iter().filter(|section| section.tag.0.starts_with(b"DY")) {
        for at in (section.offset..section.offset + section.size).step_by(4).map(|at| at as usize) {
            let original: [u8; 4] = *bytes[at..].first_chunk().unwrap();
            for value in [u32::MAX, 0, 3, 1e30f32.to_bits(), u32::from_le_bytes(original)] {
                bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
                let Ok(pack) = Pack::open(&bytes) else {
                    refused.push(section.tag.to_string());
                    continue;
                };
                let mut def: CrowdDef = crowd(&pack, 1);
                (def.deform.max_deformed, def.deform.bounds) = (1, true);
                with_actor(def, Backend::detect(), |actor| {
                    actor.world.set_deformed(actor.id, true).unwrap();
                    actor.run(1);
                    assert!(actor.joints().iter().all(|joint| joint.is_finite()), "{} at {at}", section.tag);
                });
            }
        }
    }
    refused.dedup();
    assert_eq!(refused, ["DYAN", "DYBN", "DYCO", "DYLK", "DYOB", "DYOR", "DYPT", "DYSM", "DYTR", "DYVX"]);
}
