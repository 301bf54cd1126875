//! Deformation in the job graph gives what the kernels give.

use sinew_runtime::jobs::{CallingThread, Executor, Pool};
use sinew_runtime::{
    CharacterId, CrowdDef, DeformOutput, Error, Layer, OutputKind, PaletteFormat, Skinning, World, WorldDef,
};
use sinew_tests::fixture::{matrix_error, random_character, with_world};
use sinew_tools::source::{Character, Driver, DriverInput, Effect, Measure, Transform};

use super::*;

/// A mesh of several jobs, a rigid one, one that no joint carries, and drivers of a curve and of joints.
fn subject() -> PackBuffer {
    let mut character: Character =
        (0..).map(|seed| random_character(seed, 20)).find(|it| it.skeleton.curves.len() > 2).unwrap();
    let mut random = Random(5);
    for (name, count, influences) in [("body", 9001, 4), ("prop", 13, 0), ("floor", 5, 0)] {
        character.meshes.push(random_mesh(&mut random, &character.skeleton, count, influences));
        character.meshes.last_mut().unwrap().name = name.into();
    }
    character.meshes[2].skin = vec![SkinJoint::rigid(None)];
    let joint: usize = character.clips[0].joints.iter().position(|tracks| tracks.rotation.is_some()).unwrap();
    let change = Transform {
        translation: DVec3::X,
        rotation: glam::DQuat::from_rotation_y(1.0),
        scale: DVec3::splat(1.2),
    };
    let effect = Effect { curves: vec![(1, 0.5)], joints: vec![(19, change)] };
    let input = DriverInput { joint, measure: Measure::Rotation, axis: DVec3::X };
    character.drivers.push(Driver::Corrective { input, keys: vec![[0.0, 0.0], [0.4, 1.0]], effect });
    character.drivers.push(Driver::Twist { joint, axis: DVec3::Y, shares: vec![((joint + 1) % 20, 0.5)] });
    baked(&character)
}

fn crowd<'a>(pack: &'a Pack<'a>, output: DeformOutput) -> CrowdDef<'a, 'a> {
    let mut crowd = CrowdDef::new(pack, 40);
    (crowd.output.kind, crowd.curves) = (OutputKind::Model, true);
    (crowd.deform.max_deformed, crowd.deform.output, crowd.deform.bounds) = (5, output, true);
    crowd
}

fn place(id: CharacterId) -> glam::Affine3A {
    glam::Affine3A::from_translation(Vec3::X * id.slot() as f32)
}

fn populate(world: &mut World, crowd: usize) -> Vec<CharacterId> {
    let spawn = |index: u32| {
        let id: CharacterId = world.spawn(crowd).unwrap();
        world.set_layers(id, &[Layer::blend(0, 1.0).at_time(f64::from(index) * 0.002)]).unwrap();
        world.set_transform(id, place(id)).unwrap();
        world.set_deformed(id, index % 7 == 3).unwrap();
        id
    };
    (0..37).map(spawn).collect()
}

#[test]
fn a_frame_writes_what_the_kernels_do_on_any_number_of_threads() {
    let bytes: PackBuffer = subject();
    let pack = Pack::open(&bytes).unwrap();
    let mut crowds = [crowd(&pack, DeformOutput::Vertices(WHOLE)); 2];
    crowds[1].deform.skinning = Some(Skinning::DualQuaternion);
    let run = |workers: u32, executor: &mut dyn Executor| {
        let mut def = WorldDef::new(&crowds);
        def.max_workers = workers;
        with_world(&def, |world, output| {
            let ids: Vec<CharacterId> = [populate(world, 0), populate(world, 1)].concat();
            assert_eq!(
                allocation_counter::measure(|| world.update(0.0, output, executor).unwrap()).count_total,
                0
            );
            assert_eq!(world.stats().vertices_deformed, 10 * 9019);
            for &id in ids.iter().filter(|id| id.slot() % 7 == 3) {
                let pose: LocalPose = pose_at(&pack, 0, id.slot() as f64 * 0.002);
                let model = Vec::from_iter(
                    model_of(&pack, &pose)
                        .into_iter()
                        .map(|it| (place(id) * glam::Affine3A::from(it)).into()),
                );
                let wanted: Vec<DAffine3> = model.iter().map(sinew_tests::reference::matrix).collect();
                assert!(matrix_error(&sinew_tests::fixture::matrices(world, output, id), &wanted) < 1e-5);
                let (curves, bounds) = (world.driven_curves(id).unwrap(), world.bounds(id).unwrap());
                assert!(
                    curves
                        .iter()
                        .zip(pose.curves(pack.skeleton()).unwrap())
                        .all(|(a, b)| (a - b).abs() < 1e-5)
                );
                for (index, mesh) in pack.meshes().enumerate() {
                    let skinning: Skinning = crowds[id.crowd()].deform.skinning.unwrap_or_default();
                    let deformer = Deformer::new(mesh).skinning(skinning).placed(place(id).into());
                    let got: Vec<Vertex> = vertices_in(&output[world.mesh_range(id, index).unwrap()]);
                    let want: Vec<Vertex> = vertices_in(&deformed_bytes(deformer, got.len(), &model, curves));
                    assert!(
                        got.iter().zip(want).all(|(got, want)| got.position.distance(want.position) < 1e-3)
                    );
                    let own = deformer.bounds(&model).unwrap();
                    assert!(
                        (own.min - bounds.min).min_element() > -1e-3
                            && (bounds.max - own.max).min_element() > -1e-3
                    );
                }
            }
            output.to_vec()
        })
    };
    assert!(run(1, &mut CallingThread) == run(4, &mut Pool::new(4).unwrap()));
}

#[test]
fn seats_are_limited_and_freed() {
    let bytes: PackBuffer = subject();
    let pack = Pack::open(&bytes).unwrap();
    let mut def = crowd(&pack, DeformOutput::Palette(PaletteFormat::DualQuaternion));
    def.deform.meshes = Some(&[0, 2]);
    with_world(&WorldDef::new(&[def]), |world, output| {
        let ids: Vec<CharacterId> = populate(world, 0);
        assert!(matches!(world.set_deformed(ids[0], true), Err(Error::Full { capacity: 5, .. })));
        assert!(world.mesh_range(ids[0], 0).is_err() && world.mesh_range(ids[3], 1).is_err());
        let (kept, freed) = (world.mesh_range(ids[10], 0).unwrap(), world.mesh_range(ids[3], 0).unwrap());
        world.despawn(ids[3]).unwrap();
        world.spawn(0).unwrap();
        world.update(0.1, output, &mut CallingThread).unwrap();
        assert!(output[freed.clone()].iter().all(|&byte| byte == 0));
        let duals: &[[[f32; 4]; 2]] = bytemuck::cast_slice(&output[kept]);
        assert!(duals.len() == 20 && duals.iter().all(|[real, _]| Vec4::from(*real).is_normalized()));
        world.set_deformed(ids[0], true).unwrap();
        assert_eq!(world.mesh_range(ids[0], 0).unwrap(), freed);
    });
    def.deform.meshes = Some(&[3]);
    assert!(matches!(World::memory_size(&WorldDef::new(&[def])), Err(Error::OutOfRange { .. })));
}

#[test]
fn the_lowest_free_seat_is_taken_in_a_pool_of_any_size() {
    let bytes: PackBuffer = subject();
    let pack = Pack::open(&bytes).unwrap();
    for seats in [1, 64, 65, 4096, 4200] {
        let mut def = crowd(&pack, DeformOutput::Palette(PaletteFormat::DualQuaternion));
        (def.capacity, def.deform.max_deformed, def.deform.meshes) = (seats + 1, seats, Some(&[0][..]));
        with_world(&WorldDef::new(&[def]), |world, _| {
            let ids: Vec<CharacterId> = std::iter::from_fn(|| world.spawn(0).ok()).collect();
            let (&extra, ids) = ids.split_last().unwrap();
            let seat = |world: &mut World, id: CharacterId| {
                world.set_deformed(id, true).and_then(|()| world.mesh_range(id, 0)).map(|range| range.start)
            };
            let first: Vec<usize> = ids.iter().map(|&id| seat(world, id).unwrap()).collect();
            assert!(first.is_sorted_by(|a, b| a < b) && seat(world, extra).is_err());

            ids.iter().step_by(41).rev().for_each(|&id| world.set_deformed(id, false).unwrap());
            let again = ids.iter().step_by(41).rev().map(|&id| seat(world, id).unwrap());
            assert!(again.eq(first.into_iter().step_by(41)) && seat(world, extra).is_err());
        });
    }
}

#[test]
fn seats_outlast_a_rollback_and_a_swap() {
    let bytes: PackBuffer = subject();
    let pack = Pack::open(&bytes).unwrap();
    let crowds = [crowd(&pack, DeformOutput::Palette(PaletteFormat::DualQuaternion))];
    with_world(&WorldDef::new(&crowds), |world, _| {
        let (ids, mut saved) = (populate(world, 0), vec![0; world.snapshot_size()]);
        let ranges = |world: &World| Vec::from_iter(ids.iter().map(|&id| world.mesh_range(id, 0).ok()));
        let before = ranges(world);
        world.snapshot(&mut saved).unwrap();
        world.set_deformed(ids[3], false).and(world.set_deformed(ids[0], true)).unwrap();
        world.restore(&saved).unwrap();
        assert!(ranges(world) == before && before[3].is_some());
        with_world(&WorldDef::new(&crowds), |new, _| {
            new.take_over(world).unwrap();
            assert_eq!(ranges(new), before);
        });
    });
}

#[test]
fn a_crowd_that_does_not_deform_pays_nothing_for_its_meshes() {
    let sizes = ["", "meshes = false"].map(rigged).map(|bytes| {
        let pack = Pack::open(&bytes).unwrap();
        let crowds = [CrowdDef::new(&pack, 100)];
        let def = WorldDef::new(&crowds);
        (World::memory_size(&def), with_world(&def, |world, output| (world.state_size(0), output.len())))
    });
    assert_eq!(sizes[0], sizes[1]);
}
