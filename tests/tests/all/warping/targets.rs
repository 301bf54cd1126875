//! Motion warping.

use std::sync::LazyLock;

use glam::{Affine3A, DAffine3, DVec3, Quat, Vec3};
use proptest::prelude::*;
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    CharacterId, CrowdDef, Layer, Pack, PackBuffer, Play, RootMotion, RootMotionMode, Space, WarpTarget,
    World, WorldDef,
};
use sinew_tests::actor::bake_actor;
use sinew_tests::fixture::with_world;
use sinew_tests::reference::matrix;

const LUNGE: usize = 0;
const JAB: usize = 1;
/// A lunge turns and travels, and its range ends before it does. A jab stands still, and its range ends as it fades out.
static PACK: LazyLock<PackBuffer> = LazyLock::new(|| {
    bake_actor(
        "[clips]\nlunge = { take = 'walks', frames = [150, 195], events = [{ name = 'approach', times = [0.2, 1] }] }\n\
         jab = { take = 'wave', frames = [0, 30], loop = false, events = [{ name = 'approach', times = [0, 1] }] }\nruns = {}\n\
         [graph]\nslot = 'action'\nbase = { match = 'runs', velocity = [0, 2.8] }\nmirror = 'flag'\nparameters.flag = 'bool'",
    )
});

fn with_hero(space: Space, direct: bool, test: impl FnOnce(&mut World, CharacterId, u32)) {
    let pack = Pack::open(&PACK).unwrap();
    let mut crowds = [if direct { CrowdDef::new(&pack, 1) } else { CrowdDef::with_graph(&pack, 1) }];
    (crowds[0].max_warp_targets, crowds[0].root_motion) = (1, RootMotionMode::Apply);
    let mut def = WorldDef::new(&crowds);
    def.space = space;
    with_world(&def, |world, _| {
        let (id, range) = (world.spawn(0).unwrap(), world.event_id(0, "approach").unwrap());
        advance(world, 30, 1.0 / 30.0);
        test(world, id, range);
    });
}

fn advance(world: &mut World, frames: u32, seconds: f64) {
    (0..frames).for_each(|_| world.advance(seconds, &mut CallingThread).unwrap());
}

fn root(world: &World, id: CharacterId) -> DAffine3 {
    matrix(&world.transform(id).unwrap())
}

fn assert_lands(root: DAffine3, position: Vec3, facing: Vec3) {
    let (miss, angle) =
        (root.translation.distance(position.into()), root.matrix3.z_axis.angle_between(facing.into()));
    assert!(miss < 1e-4 && angle.to_degrees() < 0.01, "it is {miss} m and {angle} radians off");
}

proptest! {
    #![proptest_config(sinew_tests::seeded(48))]

    #[test]
    fn a_slots_clip_lands_on_a_moving_target_with_no_jolt(
        clip in LUNGE..=JAB, mirrored: bool, frames in 20..200_u32, size in 0.5..2_f32,
        offset in prop::array::uniform3(-2.0..2_f32), drift in -1.0..1_f32, angle in -3.0..3_f32,
    ) {
        with_hero(Space::PACK, false, |world, id, range| {
            world.set_parameter(id, 0, mirrored).unwrap();
            world.teleport(id, Affine3A::from_scale_rotation_translation(Vec3::splat(size), Quat::from_rotation_y(drift), Vec3::X)).unwrap();
            world.play(id, 0, &Play::new(clip)).unwrap();
            let (mut position, facing) = (Vec3::from(offset), Quat::from_rotation_y(angle) * Vec3::Z);
            for _ in 0..frames {
                position.x += drift / frames as f32;
                world.set_warp_target(id, range, Some(WarpTarget::at(position).facing(facing))).unwrap();
                let before: DVec3 = root(world, id).translation;
                advance(world, 1, 1.0 / f64::from(frames));
                assert!(root(world, id).translation.distance(before) * f64::from(frames) < 13.0);
            }
            assert_lands(root(world, id), position, facing);
        });
    }
}

#[test]
fn a_frame_that_spans_the_end_of_the_range_goes_on_from_the_target() {
    for frames in [1, 7] {
        with_hero(Space::PACK, true, |world, id, range| {
            world.set_layers(id, &[Layer::blend(LUNGE, 1.0)]).unwrap();
            world.set_warp_target(id, range, Some(WarpTarget::at([2.0, 0.5, 1.0]).facing(Vec3::X))).unwrap();
            advance(world, frames, 1.2 / f64::from(frames));
            let after = world.pack(0).unwrap().clip(LUNGE).unwrap().motion().root_delta(1.0, 1.2);
            let [left, _, ahead] = after.translation.map(|it| it as f32);
            assert_lands(
                root(world, id),
                Vec3::new(2.0 + ahead, 0.5, 1.0 - left),
                Quat::from_rotation_y(after.yaw as f32) * Vec3::X,
            );
        });
    }
}

#[test]
fn what_a_target_leaves_open_is_the_clips_own() {
    let end = |target: Option<WarpTarget>| {
        let mut end = DAffine3::IDENTITY;
        with_hero(Space::PACK, true, |world, id, range| {
            world.set_layers(id, &[Layer::blend(LUNGE, 1.0)]).unwrap();
            world.set_warp_target(id, range, Some(WarpTarget::at(Vec3::ONE))).unwrap();
            world.set_warp_target(id, range, target).unwrap();
            advance(world, 60, 1.0 / 60.0);
            end = root(world, id);
        });
        end
    };
    let (own, mut level) = (end(None), WarpTarget::at([1.0, 3.0, 2.0]));
    level.ignores_height = true;
    assert_lands(end(Some(level)), Vec3::new(1.0, 0.0, 2.0), own.matrix3.z_axis.as_vec3());
    let turned: DAffine3 = end(Some(WarpTarget::default().facing(own.matrix3.z_axis.as_vec3())));
    assert_lands(turned, own.translation.as_vec3(), own.matrix3.z_axis.as_vec3());
    assert!(own.translation.length() > 0.5, "{own}");
}

#[test]
fn a_target_is_in_the_engines_space_and_the_prediction_sees_it() {
    with_hero(Space::UNREAL, false, |world, id, range| {
        world.play(id, 0, &Play::new(LUNGE)).unwrap();
        world
            .set_warp_target(id, range, Some(WarpTarget::at([400.0, -120.0, 30.0]).facing(Vec3::Y)))
            .unwrap();
        let mut path = [RootMotion::default()];
        world.predict_root(id, &[1.0], &mut path).unwrap();
        let predicted: DAffine3 = matrix(&path[0].applied_in(Space::UNREAL, world.transform(id).unwrap()));
        advance(world, 50, 0.02);
        for end in [predicted, root(world, id)] {
            assert!(
                end.translation.distance(DVec3::new(400.0, -120.0, 30.0)) < 0.01
                    && end.matrix3.x_axis.y > 0.999_999,
                "{end}"
            );
        }
    });
}

#[test]
fn a_target_that_cant_be_kept_is_refused() {
    with_hero(Space::PACK, false, |world, id, range| {
        let mut refusal = |range: u32, target: WarpTarget| {
            world.set_warp_target(id, range, Some(target)).err().map(|it| it.to_string())
        };
        assert!(refusal(range, WarpTarget::at(Vec3::NAN)).unwrap().contains("finite"));
        assert!(refusal(range, WarpTarget::default().facing(Vec3::Y)).unwrap().contains("no length"));
        assert_eq!(refusal(range, WarpTarget::at(Vec3::X)), None);
        assert!(refusal(range + 1, WarpTarget::at(Vec3::X)).unwrap().contains("max_warp_targets"));
    });
}
