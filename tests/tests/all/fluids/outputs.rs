//! What a host reads: surfaces, volumes and particles, in any space.

use std::collections::BTreeSet;

use sinew_runtime::{Direction, Space, SurfaceVertex};

use super::*;

const BALL: &str = "[fluids.it]\ntank = { min = [0, 0, 0], max = [1, 2, 1.5] }\ncell_size = 0.05\n\
                    fill = { shape = 'sphere', radius = 0.25, position = [0.4, 1, 0.6] }\nvelocity = [1, 0, 0]";

/// Its volume, after checking that it is closed and that its normals point out.
fn enclosed(it: &mut Trial) -> f64 {
    let counts @ [vertex_count, triangle_count] = it.world.fluid_surface(it.id, 0, &mut [], &mut []).unwrap();
    let (mut vertices, mut triangles) =
        (vec![SurfaceVertex::default(); vertex_count], vec![[0; 3]; triangle_count]);
    assert_eq!(it.world.fluid_surface(it.id, 0, &mut vertices, &mut triangles), Ok(counts));
    let edges = BTreeSet::from_iter(triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]));
    assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])));
    let centre = wide(it.fluid().centre);
    assert!(vertices.iter().all(|it| wide(it.normal).dot((wide(it.position) - centre).normalize()) > 0.8));
    let corners =
        triangles.iter().map(|it| it.map(|corner| wide(vertices[corner as usize].position) - centre));
    corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

#[test]
fn a_ball_has_its_volume_and_its_place_in_any_space_and_under_any_transform() {
    let (bytes, volume) = (baked(BALL), 4.0 / 3.0 * std::f64::consts::PI * 0.25_f64.powi(3));
    let pack = Pack::open(&bytes).unwrap();
    let turned = Affine3A::from_scale_rotation_translation(
        Vec3::splat(2.0),
        glam::Quat::from_rotation_y(1.0),
        Vec3::X * 30.0,
    );
    let left_handed = Space::new(Direction::PlusY, Direction::PlusZ, Direction::PlusX, 100.0);
    for (space, transform) in [
        (Space::PACK, turned),
        (Space::PACK, Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0))),
        (left_handed, Affine3A::IDENTITY),
    ] {
        let crowds = [crowd(&pack, 1)];
        let mut def = WorldDef::new(&crowds);
        def.space = space;
        trial_in(&def, |it| {
            it.world.set_transform(it.id, transform).unwrap();
            it.frame(0.0);
            let out: Affine3A = transform * Affine3A::from(space.from_pack());
            let (status, scale) = (it.fluid(), f64::from(out.matrix3.determinant().abs()));
            assert_near(enclosed(it) / (volume * scale), 1.0, 0.05);
            assert_near(f64::from(status.volume) / (volume * scale), 1.0, 0.03);
            let (centre, length) = (out.transform_point3(Vec3::new(0.4, 1.0, 0.6)), scale.cbrt() as f32);
            assert!(centre.distance(status.centre.into()) < 0.002 * length);
            assert!(out.transform_vector3(Vec3::X).distance(it.drops()[0].velocity.into()) < 1e-4 * length);
            assert_near(it.world.sample_fluid(it.id, 0, centre.into()).unwrap().amount.into(), 1.0, 0.01);
            let cell =
                |index: u32| Vec3::from([index % 20, index / 20 % 40, index / 800].map(|it| it as f32));
            let (amounts, tank) = (it.amounts(0), Affine3A::from(status.tank));
            let moment: Vec3 =
                (0..).zip(&amounts).map(|(index, &amount)| tank.transform_point3(cell(index)) * amount).sum();
            assert!(centre.distance(moment / amounts.iter().sum::<f32>()) < 0.003 * length);
        });
    }
}

#[test]
fn particles_move_evenly_between_steps() {
    alone(&format!("{BALL}\ngravity = [0, 0, 0]"), |it| {
        for frame in 1..12 {
            it.frame(1.0 / 144.0);
            assert_near(it.fluid().centre[0].into(), 0.4 + f64::from(frame) / 144.0, 2e-4);
        }
    });
}
