//! Which way a placed leg bends.

use glam::{DQuat, DVec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{CrowdDef, FootPlacement, GroundHit, Layer, OutputKind, Pack, WorldDef};
use sinew_tests::fixture::{baked, matrices, with_world};
use sinew_tests::graphs::FRAME;
use sinew_tools::rig;
use sinew_tools::source::{Clip, Track};

#[test]
fn an_overstretched_knee_bends_forward_when_its_foot_is_raised() {
    let mut character =
        rig::parse("sources = 'builtin:humanoid'\n[feet]", &Default::default()).unwrap().character;
    let leg = ["LeftUpLeg", "LeftLeg", "LeftFoot"].map(|name| character.skeleton.find_joint(name).unwrap());
    let mut clip = Clip::new("overstretched", &character.skeleton, 1.0);
    for (joint, degrees) in leg.into_iter().zip([15.0, -30.0, 15.0_f64]) {
        clip.joints[joint].rotation = Some(Track::constant(DQuat::from_rotation_x(degrees.to_radians())));
    }
    character.clips.insert(0, clip);
    let bytes = baked(&character);
    let pack = Pack::open(&bytes).unwrap();
    let mut crowd = CrowdDef::new(&pack, 1);
    (crowd.max_grounded, crowd.output.kind) = (1, OutputKind::Model);

    with_world(&WorldDef::new(&[crowd]), |world, output| {
        let id = world.spawn(0).unwrap();
        world.set_layers(id, &[Layer::blend(0, 1.0)]).unwrap();
        let [animated, placed] = [0.0, 1.0].map(|weight| {
            world.set_foot_placement(id, FootPlacement { weight, lock: 0.0 }).unwrap();
            for _ in 0..60 {
                world.advance(FRAME, &mut CallingThread).unwrap();
                let ground = world.query_ground(&mut CallingThread).unwrap();
                for (ray, hit) in ground.queries.iter().zip(ground.hits) {
                    let step: f32 = if ray.origin[0] > 0.0 { 0.2 } else { 0.0 };
                    *hit = GroundHit { normal: [0.0, 1.0, 0.0], distance: ray.origin[1] - step };
                }
                world.evaluate(output, &mut CallingThread).unwrap();
            }
            let [hip, knee, ankle]: [DVec3; 3] =
                leg.map(|joint| matrices(world, output, id)[joint].translation);
            (knee - hip).reject_from(ankle - hip).z
        });
        assert!(animated < -0.08, "the clip's knee is {animated} m ahead");
        assert!(placed > 0.2, "the placed knee is {placed} m ahead");
    });
}
