//! Locked feet under a graph: they let go, step, and stay put in blends.

use glam::{Affine3A, DVec3, Vec3Swizzles};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    CharacterId, CrowdDef, FootPlacement, GroundHit, OutputKind, Pack, RootMotionMode, World, WorldDef,
};
use sinew_tests::fixture::{baked, matrices, with_world};
use sinew_tests::graphs::FRAME;
use sinew_tests::{corpus, greater};
use sinew_tools::rig::{self, RigOptions};

const BUILT_IN: &str = "sources = 'builtin:humanoid'
    clips.idle = { loop = true, contacts = true }
    clips.walk = { loop = true, velocity = 'feet', markers = 'feet' }
    clips.run = { loop = true, velocity = 'feet', markers = 'feet' }
    graph = { space = ['idle', 'walk', 'run'], by = 'forward', parameters.forward = 'float' }
    [feet]";
const CAPTURED: &str = "sources = 'gltf/Crowd67.glb'
    clips.idle = { take = 'crossarms', frames = [0, 20], close_seam = true, contacts = true }
    clips.walk = { loop = true, root_motion = true, markers = 'feet' }
    clips.jog = { loop = true, root_motion = true, markers = 'feet' }
    clips.run = { loop = true, root_motion = true, markers = 'feet' }
    graph = { space = ['idle', 'walk', 'jog', 'run'], by = 'forward', parameters.forward = 'float' }
    [feet]";

/// The left foot of one character in one frame.
#[derive(Clone, Copy)]
struct Foot {
    ankle: DVec3,
    toe: DVec3,
    is_planted: bool,
}

struct Pair<'w, 'a> {
    world: &'w mut World<'a>,
    output: &'w mut [u8],
    /// One with locked feet, and one whose feet are only placed.
    ids: [CharacterId; 2],
}

fn with_pair(text: &str, test: impl FnOnce(&mut Pair)) {
    let mut options = RigOptions::default();
    options.source_dir = text.contains("gltf/").then(|| corpus().join("data"));
    let bytes = baked(&rig::parse(text, &options).unwrap().character);
    let pack = Pack::open(&bytes).unwrap();
    let mut crowd = CrowdDef::with_graph(&pack, 2);
    (crowd.root_motion, crowd.max_grounded, crowd.output.kind) =
        (RootMotionMode::Apply, 2, OutputKind::Model);
    with_world(&WorldDef::new(&[crowd]), |world, output| {
        let ids = [1.0, 0.0].map(|lock| {
            let id: CharacterId = world.spawn(0).unwrap();
            world.set_foot_placement(id, FootPlacement { weight: 1.0, lock }).unwrap();
            id
        });
        test(&mut Pair { world, output, ids });
    });
}

impl Pair<'_, '_> {
    /// That many frames on level ground, at a `speed` ahead.
    fn run(&mut self, speed: f32, frames: usize) -> Vec<[Foot; 2]> {
        let ik = self.world.pack(0).unwrap().ik();
        let joints: [usize; 2] = [ik.feet().next().unwrap(), ik.foot_records()[0].toe as usize];
        self.world.set_parameters(&self.ids, 0, &[speed]).unwrap();
        let frame = |_| {
            self.world.advance(FRAME, &mut CallingThread).unwrap();
            let ground = self.world.query_ground(&mut CallingThread).unwrap();
            for (ray, hit) in ground.queries.iter().zip(ground.hits) {
                *hit = GroundHit { normal: [0.0, 1.0, 0.0], distance: ray.origin[1] };
            }
            self.world.evaluate(self.output, &mut CallingThread).unwrap();
            self.ids.map(|id| {
                let [ankle, toe] =
                    joints.map(|joint| matrices(self.world, self.output, id)[joint].translation);
                Foot { ankle, toe, is_planted: self.world.foot(id, 0).unwrap().contact > 0.5 }
            })
        };
        (0..frames).map(frame).collect()
    }

    /// The furthest that each one's foot slides in a step, by whichever of its joints moves less.
    fn slides(&mut self, speed: f32) -> [f64; 2] {
        let walk: Vec<[Foot; 2]> = self.run(speed, 420).split_off(90);
        assert!(walk.iter().any(|[_, free]| !free.is_planted), "at {speed} m/s the foot never lifts");
        [0, 1].map(|index| {
            let moved = |[a, b]: &[[Foot; 2]; 2]| {
                let (a, b) = (a[index], b[index]);
                a.ankle.xz().distance(b.ankle.xz()).min(a.toe.xz().distance(b.toe.xz()))
            };
            let contacts = walk.split(|feet| !feet[index].is_planted);
            contacts.map(|contact| contact.array_windows().map(moved).sum()).fold(0.0, greater)
        })
    }
}

fn strain([locked, free]: &[Foot; 2]) -> f64 {
    locked.toe.xz().distance(free.toe.xz())
}

fn assert_feet_come_to_rest(pair: &mut Pair) {
    for (speed, frames) in
        [0.2, 1.0, 3.0].into_iter().flat_map(|speed| (60..100).step_by(5).map(move |it| (speed, it)))
    {
        pair.run(speed, frames);
        assert!(strain(&pair.run(0.0, 90)[89]) < 0.02, "after {frames} frames at {speed} m/s");
    }
    let mut turning: Vec<[Foot; 2]> = Vec::new();
    for _ in 0..60 {
        for id in pair.ids {
            let turned = Affine3A::from(pair.world.transform(id).unwrap()) * Affine3A::from_rotation_y(0.05);
            pair.world.set_transform(id, turned).unwrap();
        }
        turning.extend(pair.run(0.0, 1));
    }
    let lift = |[locked, free]: &[Foot; 2]| locked.toe.y - free.toe.y;
    assert!(turning.iter().map(lift).fold(0.0, greater) > 0.03, "a step lifts the foot");
    let slides =
        |[a, b]: &[[Foot; 2]; 2]| a[0].is_planted && b[0].is_planted && a[0].toe.distance(b[0].toe) > 2e-3;
    assert!(!turning.array_windows().any(slides));
    assert!(strain(&pair.run(0.0, 90)[89]) < 0.02);
}

fn assert_blends_hold(pair: &mut Pair) {
    for speed in [0.05, 0.1, 0.2, 0.4, 0.8] {
        assert!(pair.run(speed, 400).iter().skip(60).map(strain).fold(0.0, greater) < 0.1, "at {speed} m/s");
    }
    let speeds =
        Vec::from_iter(pair.world.pack(0).unwrap().clips().map(|it| it.motion().travel_velocity()[2]));
    for (index, &[slower, faster]) in speeds.array_windows().enumerate() {
        let worse: f64 = [slower, faster][usize::from(index == 0)..]
            .iter()
            .map(|&it| pair.slides(it)[1])
            .fold(0.0, greater);
        for speed in [0.15, 0.5, 0.85].map(|share| slower + share * (faster - slower)) {
            let [locked, free] = pair.slides(speed);
            assert!(
                locked < 0.02 && free < worse + 0.03,
                "at {speed} m/s: {locked}, and {free} against {worse}"
            );
        }
    }
}

#[test]
fn feet_step_back_to_the_stance_after_a_stop_or_a_turn() {
    with_pair(BUILT_IN, assert_feet_come_to_rest);
}

#[test]
fn blends_slide_little_more_than_their_clips_and_not_at_all_when_locked() {
    with_pair(BUILT_IN, assert_blends_hold);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn captured_gaits_do_as_well() {
    with_pair(CAPTURED, assert_feet_come_to_rest);
    with_pair(CAPTURED, assert_blends_hold);
}
