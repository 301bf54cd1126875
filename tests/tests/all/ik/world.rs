//! IK as a stage of a world's frame.

use glam::{Affine3A, DAffine3, Quat, Vec3, vec3};
use sinew_runtime::jobs::{CallingThread, Pool};
use sinew_runtime::{
    Backend, CharacterId, CrowdDef, Error, IkCharacter, IkKernels, IkResult, IkStatus, IkTarget, Kernels,
    Layer, LocalPose, Matrix3x4, OutputKind, OutputSpace, Pack, PackBuffer, Playback, Row, World, WorldDef,
};
use sinew_tests::fixture::{baked, matrices, matrix_error, random_vector, with_world};
use sinew_tests::reference::{self, Pose};
use sinew_tools::profile::{self, ProfileOptions, Random};
use sinew_tools::rig::{self, RigOptions};

use super::humanoid;

/// Every method, with chains that carry one another.
const RIG: &str = "
    [ik]
    back = { method = 'ccd', from = 'Spine', to = 'Neck' }
    leg = { method = 'two_bone', chain = ['LeftUpLeg', 'LeftLeg', 'LeftFoot'], stretch = 0.1, keep_end_rotation = true }
    arm = { method = 'fabrik', from = 'LeftShoulder', to = 'LeftHand' }
    grip = { method = 'jacobian', from = 'RightArm', to = ['RightHandIndex4', 'RightHandThumb4'] }
    look = { method = 'aim', chain = ['Neck', 'Head'] }";

fn crowd<'a>(pack: &'a Pack, capacity: u32) -> [CrowdDef<'static, 'a>; 1] {
    let mut crowd = CrowdDef::new(pack, capacity);
    crowd.output.kind = OutputKind::Model;
    [crowd]
}

/// Each walks at its own phase, with its own targets.
fn populate(world: &mut World, count: usize) -> Vec<CharacterId> {
    let (pack, random) = (world.pack(0).unwrap(), &mut Random(2));
    let ids: Vec<CharacterId> = (0..count).map(|_| world.spawn(0).unwrap()).collect();
    for &id in &ids {
        world
            .set_layers(
                id,
                &[Layer::blend(pack.find_clip("walk").unwrap(), 1.0).at_time(random.between(0.0, 1.0))],
            )
            .unwrap();
    }
    let target = |index: usize| {
        IkTarget::offset(random_vector(random, 0.08).as_vec3())
            .with_weight([1.0, 1.0, 0.6, 1.0, 0.0][index % 5])
    };
    world
        .set_ik_targets(&ids, &Vec::from_iter((0..count * pack.ik().effectors().len()).map(target)))
        .unwrap();
    ids
}

#[test]
fn a_world_gives_what_the_kernels_give() {
    let bytes: PackBuffer = baked(&humanoid(RIG).unwrap());
    let pack = Pack::open(&bytes).unwrap();
    let crowds = crowd(&pack, 13);
    for backend in Backend::available() {
        let mut def = WorldDef::new(&crowds);
        def.backend = backend;
        with_world(&def, |world, output| {
            let ids: Vec<CharacterId> = populate(world, 13);
            world.evaluate(output, &mut CallingThread).unwrap();
            let (kernels, mut solves) = (IkKernels::with_backend(&pack, backend), 0);
            let mut scratch: Vec<Row> = vec![Row::default(); kernels.scratch_rows()];
            for id in ids {
                let (layer, mut pose) =
                    (world.layers(id).unwrap().next().unwrap(), LocalPose::new(pack.skeleton()));
                let clip = pack.clip(layer.clip).unwrap();
                Kernels::with_backend(pack.skeleton(), backend)
                    .sample(clip, layer.time, Playback::Loop, &mut pose)
                    .unwrap();
                let (targets, mut results) = (world.ik_targets(id).unwrap(), [IkResult::default(); 6]);
                for (index, solver) in pack.ik().solvers().enumerate() {
                    let (targets, results) =
                        (&targets[solver.effectors.clone()], &mut results[solver.effectors]);
                    kernels
                        .solve(index, &mut [IkCharacter::new(&mut pose)], targets, results, &mut scratch)
                        .unwrap();
                    solves += u64::from(targets.iter().any(|target| target.weight > 0.0));
                }
                assert_eq!(world.ik_results(id).unwrap(), results);
                let expected: Vec<DAffine3> = Pose::read(pack.skeleton(), &pose).model(pack.skeleton());
                assert!(matrix_error(&matrices(world, output, id), &expected) < 1e-5);
            }
            assert_eq!(world.stats().ik_solves, solves);
        });
    }
}

#[test]
fn a_target_in_world_space_is_met_there() {
    let bytes: PackBuffer = baked(&humanoid(RIG).unwrap());
    let pack = Pack::open(&bytes).unwrap();
    let (leg, foot) =
        (pack.ik().find_effector("leg").unwrap(), pack.skeleton().find_joint("LeftFoot").unwrap());
    with_world(&WorldDef::new(&crowd(&pack, 1)), |world, output| {
        let id: CharacterId = world.spawn(0).unwrap();
        let place = Affine3A::from_scale_rotation_translation(
            vec3(-2.0, 2.0, 2.0),
            Quat::from_rotation_y(1.0),
            vec3(30.0, 4.0, -9.0),
        );
        let (position, rotation) = (place.transform_point3(vec3(0.2, 0.4, 0.3)), Quat::from_rotation_z(0.5));
        world.set_transform(id, place).unwrap();
        world.set_ik_target(id, leg, IkTarget::world(position).with_rotation(rotation)).unwrap();
        world.evaluate(output, &mut CallingThread).unwrap();
        let foot: Affine3A = matrices(world, output, id)[foot].as_affine3a();
        assert!(
            foot.translation.distance(position.into()) < 1e-4 && world.ik_results(id).unwrap()[leg].arrived()
        );
        assert!(foot.transform_vector3(Vec3::Y).distance(rotation * Vec3::Y * 2.0) < 1e-4);
    });
}

#[test]
fn a_nan_target_is_reported_and_affects_no_other_character() {
    let bytes: PackBuffer = baked(&humanoid(RIG).unwrap());
    let pack = Pack::open(&bytes).unwrap();
    let frame = |target: IkTarget| {
        with_world(&WorldDef::new(&crowd(&pack, 9)), |world, output| {
            let id: CharacterId = populate(world, 9)[3];
            world.set_ik_targets(&[id], &[target; 6]).unwrap();
            world.update(0.1, output, &mut CallingThread).unwrap();
            (output.to_vec(), world.ik_results(id).unwrap().to_vec())
        })
    };
    for bad in [Vec3::NAN, Vec3::INFINITY] {
        let (output, results) = frame(IkTarget::world(bad));
        assert!(output == frame(IkTarget::OFF).0);
        assert!(results.iter().all(|result| result.status == IkStatus::INVALID));
    }
}

#[test]
fn threads_change_no_bit_and_a_frame_allocates_nothing() {
    let bytes: PackBuffer = baked(&humanoid(RIG).unwrap());
    let pack = Pack::open(&bytes).unwrap();
    let crowds = crowd(&pack, 150);
    let [one, three] = [1, 3].map(|workers| {
        let mut def = WorldDef::new(&crowds);
        def.max_workers = workers;
        with_world(&def, |world, output| {
            let (ids, mut pool) = (populate(world, 150), Pool::new(workers as usize).unwrap());
            world.despawn(ids[5]).unwrap();
            assert_eq!(
                allocation_counter::measure(|| world.update(0.1, output, &mut pool).unwrap()).count_total,
                0
            );
            output.to_vec()
        })
    });
    assert!(one == three);
}

#[test]
fn calls_are_checked_and_a_new_character_starts_without_targets() {
    let bytes: PackBuffer = baked(&humanoid(RIG).unwrap());
    let pack = Pack::open(&bytes).unwrap();
    with_world(&WorldDef::new(&crowd(&pack, 2)), |world, _| {
        let ids: Vec<CharacterId> = populate(world, 2);
        let before: Vec<IkTarget> = world.ik_targets(ids[0]).unwrap().to_vec();
        assert_eq!(
            world.set_ik_target(ids[0], 6, IkTarget::OFF),
            Err(Error::OutOfRange { what: "effector", index: 6, count: 6 })
        );
        assert!(matches!(world.set_ik_targets(&ids, &[IkTarget::OFF; 11]), Err(Error::ShortBuffer { .. })));
        assert!(matches!(world.set_ik_targets(&ids, &[IkTarget::OFF; 13]), Err(Error::Invalid(_))));
        world.despawn(ids[1]).unwrap();
        assert_eq!(world.set_ik_targets(&ids, &[IkTarget::OFF; 12]), Err(Error::StaleId));
        assert_eq!(world.ik_targets(ids[0]).unwrap(), before);
        let new: CharacterId = world.spawn(0).unwrap();
        assert_eq!(world.ik_targets(new).unwrap(), [IkTarget::OFF; 6]);
    });
    let (kernels, mut pose) = (IkKernels::new(&pack), LocalPose::new(pack.skeleton()));
    let short = kernels.solve(
        0,
        &mut [IkCharacter::new(&mut pose)],
        &[IkTarget::OFF],
        &mut [IkResult::default()],
        &mut [],
    );
    assert!(matches!(short, Err(Error::ShortBuffer { buffer: "scratch", .. })));
}

#[test]
fn a_rider_follows_the_solved_joint() {
    let bytes: PackBuffer = baked(&humanoid(RIG).unwrap());
    let pack = Pack::open(&bytes).unwrap();
    let (crowds, hand) = (crowd(&pack, 2), pack.skeleton().find_joint("LeftHand").unwrap());
    let mut def = WorldDef::new(&crowds);
    def.max_attachments = 1;
    with_world(&def, |world, output| {
        let ids: Vec<CharacterId> = populate(world, 2);
        world.attach(ids[1], ids[0], hand, Matrix3x4::IDENTITY).unwrap();
        world.evaluate(output, &mut CallingThread).unwrap();
        let carried: DAffine3 = reference::matrix(&world.transform(ids[1]).unwrap());
        assert!(matrix_error(&[carried], &matrices(world, output, ids[0])[hand..=hand]) < 1e-5);
    });
}

#[test]
fn stacked_additive_layers_cannot_overturn_a_clamped_neck() {
    let mut character = humanoid(
        "[limits.Neck]\ntype = 'ball'\naxis = [0, 1, 0]\ncone = 20\nrange = [-50, 50]\nclamp = true",
    )
    .unwrap();
    let neck: usize = character.skeleton.find_joint("Neck").unwrap();
    let mut glance = sinew_tools::source::Clip::new("glance", &character.skeleton, 1.0);
    glance.joints[neck].rotation =
        Some(sinew_tools::source::Track::constant(glam::DQuat::from_rotation_y(40f64.to_radians())));
    glance.kind = sinew_tools::source::ClipKind::Additive(character.skeleton.rest_pose());
    character.clips = vec![glance];
    let bytes: PackBuffer = baked(&character);
    let pack = Pack::open(&bytes).unwrap();
    let mut crowds = crowd(&pack, 1);
    crowds[0].output.space = OutputSpace::Character;
    with_world(&WorldDef::new(&crowds), |world, output| {
        let id: CharacterId = world.spawn(0).unwrap();
        for (layers, degrees) in [(1, 40.0), (3, 50.0)] {
            world.set_layers(id, &vec![Layer::add(0, 1.0); layers]).unwrap();
            world.evaluate(output, &mut CallingThread).unwrap();
            let forward = matrices(world, output, id)[neck].z_axis;
            assert!((forward.x.atan2(forward.z).to_degrees() - degrees).abs() < 0.1);
        }
    });
}

#[test]
fn damaged_ik_records_are_refused_or_harmless() {
    let mut character =
        humanoid(&format!("{RIG}\n[feet]\n[limits.Spine1]\ntype = 'hinge'\naxis = [1, 0, 0]\nclamp = true"))
            .unwrap();
    character.clips.retain(|clip| clip.name == "walk");
    let bytes: PackBuffer = baked(&character);
    let sections =
        Pack::open(&bytes).unwrap().sections().iter().filter(|section| section.tag.0.starts_with(b"IK"));
    let mut opened = 0;
    for at in sections.flat_map(|section| (section.offset..section.offset + section.size).step_by(4)) {
        for word in [0, 1, 3, u32::MAX, f32::MAX.to_bits(), (-1f32).to_bits()] {
            let mut damaged = PackBuffer::zeroed(bytes.len());
            damaged.copy_from_slice(&bytes);
            damaged[at as usize..][..4].copy_from_slice(&word.to_le_bytes());
            let Ok(pack) = Pack::open(&damaged) else { continue };
            let mut crowds = crowd(&pack, 1);
            crowds[0].max_grounded = 1;
            with_world(&WorldDef::new(&crowds), |world, output| {
                let id: CharacterId = populate(world, 1)[0];
                world.set_foot_placement(id, sinew_runtime::FootPlacement::FULL).unwrap();
                world.query_ground(&mut CallingThread).unwrap();
                world.evaluate(output, &mut CallingThread).unwrap();
                let joints: Vec<DAffine3> = matrices(world, output, id);
                let may_overflow: bool = word == f32::MAX.to_bits();
                assert!(may_overflow || joints.iter().all(DAffine3::is_finite), "{word:#x} at byte {at}");
            });
            opened += 1;
        }
    }
    assert!(opened > 100);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn the_full_scene_samples_five_clips_and_solves_three_chains() {
    let corpus = sinew_tests::corpus();
    let (mut rig_options, mut options) = (RigOptions::default(), ProfileOptions::default());
    rig_options.source_dir = Some(corpus.join("data"));
    let rig =
        rig::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../benches/scenes/full.toml"), &rig_options).unwrap();
    let bytes: PackBuffer = baked(&rig.character);
    let pack = Pack::open(&bytes).unwrap();
    options.characters = 50;
    profile::with_scene(&pack, &options, |scene| {
        let profile = profile::measure(scene, 30)?;
        assert_eq!((profile.clips_per_character, profile.ik_solves_per_character), (5.0, 3.0));
        for &id in &scene.characters {
            assert!(scene.world.ik_results(id)?.iter().all(|result| result.distance < 0.005));
            assert!((0.02..=0.12).contains(&scene.world.ik_targets(id)?[0].position[1]));
        }
        Ok(())
    })
    .unwrap();
}
