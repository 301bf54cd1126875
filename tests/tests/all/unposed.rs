//! Snapshots, seats and attachments of characters that aren't posed in every frame.

use glam::{Affine3A, Vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    CharacterId, CrowdDef, Detail, Layer, Lod, Matrix3x4, Pack, RootMotionMode, World, WorldDef,
};
use sinew_tests::fixture::{baked, with_world};
use sinew_tools::rig;

const RIG: &str = "sources = ['builtin:humanoid']\nclips.walk = { loop = true, velocity = [0, 0, 1] }";

/// Crowd 0 has one level of detail, and crowd 1 none.
fn with_crowds(test: impl FnOnce(&mut World, &mut [u8])) {
    let bytes = baked(&rig::parse(RIG, &Default::default()).unwrap().character);
    let (pack, lods) = (Pack::open(&bytes).unwrap(), [Lod::default()]);
    let mut crowd = CrowdDef::new(&pack, 4);
    (crowd.detail, crowd.max_interpolated, crowd.deform.max_deformed) = (true, 1, 1);
    crowd.root_motion = RootMotionMode::Apply;
    let mut crowds = [crowd; 2];
    crowds[0].lods = &lods;
    let mut def = WorldDef::new(&crowds);
    def.max_attachments = 2;
    with_world(&def, test);
}

fn walker(world: &mut World, crowd: usize, change: impl FnOnce(&mut Detail)) -> CharacterId {
    let (id, mut detail) = (world.spawn(crowd).unwrap(), Detail::default());
    let walk = world.pack(crowd).unwrap().find_clip("walk").unwrap();
    change(&mut detail);
    world.set_layers(id, &[Layer::blend(walk, 1.0)]).unwrap();
    world.set_detail(id, detail).unwrap();
    id
}

/// Who the last of the frames wrote.
fn run(world: &mut World, output: &mut [u8], frames: usize) -> Vec<CharacterId> {
    (0..frames).for_each(|_| world.update(1.0 / 60.0, output, &mut CallingThread).unwrap());
    world.written().collect()
}

fn snapshot(world: &World, of: Option<CharacterId>) -> Vec<u8> {
    let mut bytes = vec![0; world.snapshot_size()];
    let size = match of {
        Some(id) => world.snapshot_character(id, &mut bytes),
        None => world.snapshot(&mut bytes),
    };
    bytes[..size.unwrap()].to_vec()
}

#[test]
fn a_new_character_is_posed_at_once_whatever_is_restored_into_it() {
    with_crowds(|world, output| {
        let original = walker(world, 0, |it| (it.interval, it.lod) = (200, 1));
        run(world, output, 2);
        let (saved, copy) = (snapshot(world, Some(original)), world.spawn(1).unwrap());
        world.restore_character(copy, &saved).unwrap();
        assert_eq!(world.detail(copy).unwrap().lod, 0, "its crowd has no other");
        assert_eq!(run(world, output, 1), [copy]);
        assert!(output[world.output_range(copy).unwrap()].iter().any(|&byte| byte != 0));
    });
}

#[test]
fn a_seat_never_shows_its_last_owner() {
    with_crowds(|world, output| {
        let [first, second] = [1, 200].map(|interval| walker(world, 0, |it| it.interval = interval));
        world.set_transform(second, Affine3A::from_translation(Vec3::X * 50.0)).unwrap();
        world.set_deformed(first, true).unwrap();
        assert_eq!(run(world, output, 2), [first]);
        world.set_deformed(first, false).unwrap();
        world.set_deformed(second, true).unwrap();
        run(world, output, 1);
        let x: f32 = bytemuck::pod_read_unaligned(&output[world.mesh_range(second, 0).unwrap()][..4]);
        assert!((x - 50.0).abs() < 2.0, "{x}");
    });
}

#[test]
fn only_its_parent_moves_a_child_that_is_off_screen() {
    for parent_is_seen in [false, true] {
        with_crowds(|world, output| {
            let parent = walker(world, 0, |it| it.on_screen = parent_is_seen);
            let child = walker(world, 0, |it| it.on_screen = false);
            world.set_transform(parent, Affine3A::from_translation(Vec3::Z * 50.0)).unwrap();
            world.attach(child, parent, 0, Matrix3x4::IDENTITY).unwrap();
            run(world, output, 300);
            let carried: Matrix3x4 = world.transform(child).unwrap();
            assert!((carried.translation().z - 55.0).abs() < 0.1, "{parent_is_seen}: {carried:?}");
            world.despawn(parent).unwrap();
            assert_eq!(world.transform(child), Ok(carried));
        });
    }
}

/// A walker, a second one on its joint 9, and a third on that one's joint 20.
fn chain(world: &mut World, mut change: impl FnMut(usize, &mut Detail)) -> [CharacterId; 3] {
    let ids: [CharacterId; 3] = [0, 1, 2].map(|link| walker(world, 0, |it| change(link, it)));
    let turned = Affine3A::from_rotation_y(0.5) * Affine3A::from_translation(Vec3::X);
    world.set_transform(ids[0], turned).unwrap();
    world.attach(ids[1], ids[0], 9, turned).unwrap();
    world.attach(ids[2], ids[1], 20, turned).unwrap();
    ids
}

#[test]
fn a_character_on_screen_is_carried_the_same_whether_its_carriers_are_seen_or_not() {
    for interpolate in [false, true] {
        let mut paths: Vec<Vec<Matrix3x4>> = Vec::new();
        for carriers_are_seen in [true, false] {
            with_crowds(|world, output| {
                let ids = chain(world, |link, it| {
                    (it.on_screen, it.interval) = (link == 2 || carriers_are_seen, 3);
                    it.interpolate = interpolate && link == 0;
                });
                let place = |frame: usize| {
                    // A host sets these again in every frame.
                    world.set_detail(ids[0], world.detail(ids[0]).unwrap()).unwrap();
                    let mut detail: Detail = world.detail(ids[2]).unwrap();
                    detail.on_screen = frame < 40;
                    world.set_detail(ids[2], detail).unwrap();
                    let written: Vec<CharacterId> = run(world, output, 1);
                    assert!(detail.on_screen || carriers_are_seen || written.is_empty());
                    world.transform(ids[2]).unwrap()
                };
                paths.push((0..50).map(place).collect());
            });
        }
        assert_eq!(paths[0][..40], paths[1][..40]);
        assert!(paths[0][0].translation().distance(paths[0][39].translation()) > 0.3);
    }
}

#[test]
fn hidden_carriers_cost_no_pose_and_hold_things_as_their_rest_poses_do() {
    with_crowds(|world, output| {
        let ids = chain(world, |_, it| it.on_screen = false);
        assert_eq!((run(world, output, 30), world.stats().characters_posed), (vec![], 0));
        let held: Affine3A = world.transform(ids[2]).unwrap().into();

        ids.iter().for_each(|&id| world.set_layers(id, &[]).unwrap());
        world.set_detail(ids[2], Detail::default()).unwrap();
        assert_eq!(run(world, output, 1), ids);
        assert!(held.abs_diff_eq(world.transform(ids[2]).unwrap().into(), 1e-5));

        world.detach(ids[2]).unwrap();
        assert_eq!(run(world, output, 1), [ids[2]]);
    });
}

#[test]
fn snapshots_hold_nothing_of_a_past_that_was_rolled_back() {
    with_crowds(|world, output| {
        let ids: Vec<CharacterId> = (0..4).map(|_| walker(world, 0, |_| ())).collect();
        ids.chunks(2).for_each(|pair| world.attach(pair[1], pair[0], 0, Matrix3x4::IDENTITY).unwrap());
        let start: Vec<u8> = snapshot(world, None);
        let [first, second] = [(); 2].map(|()| {
            world.restore(&start).unwrap();
            assert!(snapshot(world, None) == start);
            world.spawn(1).unwrap();
            let other = walker(world, 1, |it| (it.interval, it.interpolate) = (2, true));
            let saved: Vec<u8> = snapshot(world, None);
            let first = world.characters().find(|id| id.crowd() == 1 && *id != other).unwrap();
            world.set_layers(first, &[Layer::blend(0, 0.5)]).unwrap();
            run(world, output, 4);
            saved
        });
        assert!(first == second);
    });
}
