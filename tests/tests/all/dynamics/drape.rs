//! Meshes that follow cloth.

use glam::DQuat;
use sinew_runtime::{Axis, DeformOutput, VertexLayout};
use sinew_tests::lesser;
use sinew_tools::source::Character;

use super::*;

/// The positions and normals of one mesh, which the character's bounds must hold.
fn vertices(actor: &Actor, mesh: usize) -> [Vec<DVec3>; 2] {
    let floats: &[[[f32; 3]; 2]] =
        bytemuck::cast_slice(&actor.output[actor.world.mesh_range(actor.id, mesh).unwrap()]);
    let bounds = actor.world.bounds(actor.id).unwrap();
    assert!(
        floats.iter().all(|it| Vec3::from(it[0]).clamp(bounds.min, bounds.max).distance(it[0].into()) < 1e-5)
    );
    [0, 1].map(|part| vectors(&Vec::from_iter(floats.iter().map(|vertex| vertex[part]))))
}

fn deformed<R>(
    character: &Character,
    backend: Backend,
    flip: Option<Axis>,
    test: impl FnOnce(&mut Actor) -> R,
) -> R {
    let bytes: PackBuffer = baked(character);
    let pack = Pack::open(&bytes).unwrap();
    let mut crowd: CrowdDef = crowd(&pack, 1);
    (crowd.deform.max_deformed, crowd.deform.bounds, crowd.output.layout.flip) = (1, true, flip);
    crowd.deform.output = DeformOutput::Vertices(VertexLayout::default());
    with_actor(crowd, backend, |actor| {
        actor.world.set_deformed(actor.id, true).unwrap();
        test(actor)
    })
}

#[test]
fn a_cloths_own_mesh_lies_on_its_points_in_the_space_of_the_output() {
    let character: Character = cape().character;
    let triangles: &[[u32; 3]] = &character.meshes[1].triangles;
    for (backend, flip) in Backend::available().zip([Some(Axis::Z), None]) {
        deformed(&character, backend, flip, |actor| {
            actor.set(1.0, [2.0, 0.0, -6.0]);
            let place = DAffine3::from_scale_rotation_translation(
                DVec3::splat(2.0),
                DQuat::from_rotation_y(0.4),
                DVec3::X,
            );
            (0..40).for_each(|_| actor.frame_to(FRAME, place));
            let ([positions, normals], handed) =
                (vertices(actor, 1), if flip.is_some() { -1.0 } else { 1.0 });
            let mirror = DVec3::new(1.0, 1.0, handed);
            assert!(
                apart(
                    &positions,
                    &Vec::from_iter(actor.points().iter().map(|&it| place.transform_point3(it) * mirror))
                ) < 1e-5
            );
            let mut smooth: Vec<DVec3> = vec![DVec3::ZERO; positions.len()];
            for triangle in triangles {
                let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
                triangle.iter().for_each(|&corner| smooth[corner as usize] += (b - a).cross(c - a) * handed);
            }
            let smooth = Vec::from_iter(smooth.into_iter().map(DVec3::normalize));
            assert!(apart(&normals[12..], &smooth[12..]) < 1e-3);
        });
    }
}

#[test]
fn a_mesh_follows_a_sheet_within_its_reach_and_is_skinned_beyond() {
    let text = "
        [cloth.arm]
        mesh = 'Body'
        reach = 0.15
        gravity = [0, 0, 0]
        sheet = { corners = [[0.4, 1.44, -0.1], [0.4, 1.44, 0.1], [0.9, 1.44, -0.1], [0.9, 1.44, 0.1]], size = [3, 5] }";
    let character: Character = try_still(text).unwrap().character;
    deformed(&character, Backend::detect(), None, |actor| {
        actor.set(0.0, [0.0; 3]);
        actor.frames(1);
        let [skinned, skinned_normals] = vertices(actor, 0);
        actor.set(1.0, [0.0; 3]);
        actor.frames(5);
        let [positions, normals] = vertices(actor, 0);
        assert!(apart(&positions, &skinned) < 1e-4 && apart(&normals, &skinned_normals) < 1e-2);

        actor.set(1.0, [0.0, -5.0, 0.0]);
        actor.frames(200);
        let ([positions, _], points) = (vertices(actor, 0), actor.points());
        for (before, after) in skinned.iter().zip(&positions) {
            let to_cloth: f64 = points.iter().map(|point| point.distance(*after)).fold(9.0, lesser);
            assert!(before.x > 0.39 || before == after);
            assert!(before.x < 0.7 || (after.y < 1.25 && to_cloth < 0.12), "{before} {after}");
        }
    });
}

#[test]
fn part_of_a_skinned_mesh_can_be_cloth_and_subdividing_keeps_its_shape() {
    let text = "[cloth.head]\nmesh = 'Body'\npin = { below = 1.7 }";
    let [coarse, fine] =
        ["", "\nsubdivide = 1"].map(|more| try_still(&format!("{text}{more}")).unwrap().character);
    let area = |character: &Character| {
        let mesh = &character.meshes[0];
        let corners = mesh.triangles.iter().map(|it| it.map(|corner| mesh.positions[corner as usize]));
        corners.map(|[a, b, c]| (b - a).cross(c - a).length()).sum::<f64>()
    };
    assert!(
        fine.meshes[0].triangles.len() == 4 * coarse.meshes[0].triangles.len()
            && (area(&fine) - area(&coarse)).abs() < 1e-9
    );
    assert!(fine.dynamics.simulations[0].points.len() < fine.meshes[0].positions.len() / 5);
    deformed(&fine, Backend::detect(), None, |actor| {
        actor.set(1.0, [60.0, 0.0, 0.0]);
        actor.frames(20);
        let moves = Vec::from_iter(
            vertices(actor, 0)[0].iter().zip(&fine.meshes[0].positions).map(|(a, b)| (b.y, a.distance(*b))),
        );
        assert!(
            moves.iter().all(|&(height, moved)| height > 1.7 || moved < 1e-5)
                && moves.iter().any(|it| it.1 > 1e-3)
        );
    });
}
