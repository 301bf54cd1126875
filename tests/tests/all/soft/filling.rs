//! Meshes of all kinds, filled with tetrahedra and embedded in them.

use std::collections::HashSet;

use glam::DAffine3;
use sinew_tools::source::dynamics::Simulation;
use sinew_tools::source::rigid::Shape;
use sinew_tools::source::soft::BodyOptions;
use sinew_tools::source::{Character, Mesh};

use super::*;

fn filled(meshes: Vec<Mesh>, tetrahedra: usize) -> sinew_tools::Result<PackBuffer> {
    let (all, mut character) = (Vec::from_iter(0..meshes.len()), Character { meshes, ..Default::default() });
    character.add_soft_body_joint("it", &all)?;
    let body =
        Simulation::soft_body("it", &mut character, &BodyOptions { tetrahedra, ..Default::default() })?;
    character.dynamics.simulations.push(body);
    Ok(sinew_tools::bake::bake(&character, &Default::default())?.bytes)
}

fn brick(name: &str, centre: DVec3) -> Mesh {
    let mut mesh = Mesh::of_shape(name, Shape::Box { half_size: DVec3::new(0.5, 0.25, 0.25) });
    mesh.transform(DAffine3::from_translation(centre));
    mesh
}

/// The volume and the count, after checking that the meshes are where they were and that no part is loose.
fn measure(bytes: &[u8]) -> (f64, f64) {
    deformed_trial(bytes, |it| {
        let (simulation, embedded) = (it.pack().simulation(0).unwrap(), it.vertices());
        let (tetrahedra, volume) = (simulation.tetrahedra().to_vec(), it.soft(simulation.name()).volume);
        let mut reached = HashSet::from(tetrahedra[0]);
        while let Some(next) =
            tetrahedra.iter().find(|it| it.iter().filter(|it| reached.contains(it)).count() == 3)
        {
            reached.extend(next);
        }
        assert_eq!(reached.len(), simulation.point_count());
        it.world.reset_dynamics(it.id).unwrap();
        it.world.evaluate(it.output, &mut CallingThread).unwrap();
        assert!(it.points_of(it.id).is_empty());
        for ([place, normal], [skinned, its_normal]) in embedded.into_iter().zip(it.vertices()) {
            assert!(
                place.distance(skinned) < 1e-5 && normal.distance(its_normal) < 1e-3,
                "{place} {skinned} {normal} {its_normal}"
            );
        }
        (volume.into(), tetrahedra.len() as f64)
    })
}

#[test]
fn shapes_get_their_volume_and_about_the_count_that_was_asked_for() {
    for (shape, count) in [
        (Shape::Sphere { radius: 0.5 }, 1000),
        (Shape::Capsule { half_length: 2.0, radius: 0.2 }, 3000),
        (Shape::Sphere { radius: 30.0 }, 300),
    ] {
        let (volume, found) = measure(&filled(vec![Mesh::of_shape("it", shape)], count).unwrap());
        // The mesh lies a little within the shape.
        assert_near(volume / shape.volume(), 0.98, 0.02);
        assert_near(found / count as f64, 1.0, 0.15);
    }
}

#[test]
fn open_inside_out_doubled_overlapping_and_loose_parts_are_filled() {
    let changed = |change: fn(&mut Vec<[u32; 3]>)| {
        let Mesh { positions, mut triangles, .. } = brick("", DVec3::ZERO);
        change(&mut triangles);
        vec![Mesh::new("it", positions, triangles)]
    };
    let cases = [
        (changed(|it| it.truncate(10)), 0.25),
        (changed(|it| it.iter_mut().for_each(|it| it.swap(0, 1))), 0.25),
        (changed(|it| it.extend(it.clone().iter().map(|&[a, b, c]| [b, a, c]))), 0.25),
        (vec![brick("a", DVec3::ZERO), brick("b", DVec3::X * 0.5)], 0.375),
        (
            vec![
                brick("a", DVec3::ZERO),
                brick("b", DVec3::splat(1.0)),
                brick("c", DVec3::new(-1.0, 2.0, 0.0)),
            ],
            0.75,
        ),
    ];
    for (meshes, expected) in cases {
        assert_near(measure(&filled(meshes, 1000).unwrap()).0 / expected, 1.0, 0.04);
    }
}

#[test]
fn a_mesh_with_no_inside_is_refused() {
    let sheet = |lift: f64| {
        let corners =
            [[0.0; 3], [1.0, 0.0, 0.0], [1.0, lift, 1.0], [9.0, 0.0, 9.0], [9.0, lift, 8.9], [8.9, 0.0, 9.0]];
        vec![Mesh::new("it", corners.map(DVec3::from).into(), vec![[0, 1, 2], [3, 4, 5]])]
    };
    for (meshes, cause) in [
        (sheet(0.0), "is flat"),
        (sheet(1.0), "no volume"),
        (vec![Mesh::new("it", vec![DVec3::ZERO; 3], vec![[0, 1, 2]])], "no triangles"),
    ] {
        let error: String = filled(meshes, 500).map(drop).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn static_files_bake_and_real_meshes_are_filled() {
    let sources = |file: &str| format!("sources = '{}/data/{file}'\n", sinew_tests::corpus().display());
    assert_eq!(Pack::open(&baked(&sources("characters/KenneyTruck.glb"))).unwrap().meshes().len(), 6);
    let cases = [
        ("characters/TruckBody.glb", 18.2..18.5),
        ("characters/KenneyTruck.glb", 2.2..2.8),
        ("gltf/CesiumMan.gltf", 0.03..0.1),
    ];
    for (file, expected) in cases {
        let (volume, count) = measure(&baked(&(sources(file) + "[soft_bodies.it]\ntetrahedra = 2000")));
        assert!(
            expected.contains(&volume) && (1800.0..2200.0).contains(&count),
            "{file}: {volume} m³ in {count}"
        );
    }
}
