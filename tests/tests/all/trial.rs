//! A small world to try bodies in, which the tests of rigid bodies, soft bodies and fluids share.

use glam::{Affine3A, DAffine3, DQuat, DVec3, Quat, Vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    Backend, BodyPose, CharacterId, CrowdDef, Layer, Obstacle, ObstacleShape, OutputKind, Pack, PackBuffer,
    RagdollMode, RootMotionMode, World, WorldDef,
};
use sinew_tests::fixture::{matrices, with_world};
use sinew_tests::graphs::FRAME;
use sinew_tools::bake::{Baked, bake};
use sinew_tools::rig;

/// Its clips are idle, walk and run.
pub const HUMAN: &str = "sources = 'builtin:humanoid'
clips = { idle = { loop = true }, walk = { loop = true, velocity = 'feet' }, run = { loop = true, velocity = 'feet' } }
";
pub const WALK: usize = 1;
pub const RUN: usize = 2;

pub fn try_bake(text: &str) -> sinew_tools::Result<Baked> {
    let rig = rig::parse(text, &Default::default())?;
    bake(&rig.character, &rig.options)
}

pub fn baked(text: &str) -> PackBuffer {
    try_bake(text).unwrap_or_else(|error| panic!("{error}")).bytes
}

pub fn crowd<'a>(pack: &'a Pack<'a>, capacity: u32) -> CrowdDef<'static, 'a> {
    let mut crowd = CrowdDef::new(pack, capacity);
    (crowd.max_ragdolls, crowd.root_motion, crowd.output.kind) =
        (capacity, RootMotionMode::Apply, OutputKind::Model);
    crowd
}

/// A world whose first character has been posed once.
pub struct Trial<'t, 'w> {
    pub world: &'t mut World<'w>,
    pub output: &'t mut [u8],
    pub id: CharacterId,
}

pub fn trial_in<R>(def: &WorldDef, test: impl FnOnce(&mut Trial) -> R) -> R {
    with_world(def, |world, output| {
        let id: CharacterId = world.spawn(0).unwrap();
        world.evaluate(output, &mut CallingThread).unwrap();
        test(&mut Trial { world, output, id })
    })
}

/// With room for 32 characters.
pub fn trial<R>(bytes: &[u8], test: impl FnOnce(&mut Trial) -> R) -> R {
    let pack = Pack::open(bytes).unwrap();
    let crowds = [crowd(&pack, 32)];
    let mut def = WorldDef::new(&crowds);
    (def.max_obstacles, def.max_heights) = (2000, 2000);
    trial_in(&def, test)
}

pub fn on_every_back_end(text: &str, mut test: impl FnMut(&mut Trial)) {
    let bytes: PackBuffer = baked(text);
    let pack = Pack::open(&bytes).unwrap();
    let crowds = [crowd(&pack, 1)];
    for backend in Backend::available() {
        let mut def = WorldDef::new(&crowds);
        def.backend = backend;
        trial_in(&def, &mut test);
    }
}

pub fn plane(normal: Vec3) -> Obstacle<'static> {
    ObstacleShape::Plane { point: [0.0; 3], normal: normal.into() }.into()
}

pub fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

pub fn turn_of(pose: &BodyPose) -> DQuat {
    Quat::from_array(pose.rotation).as_dquat().normalize()
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} isn't within {tolerance} of {expected}");
}

impl Trial<'_, '_> {
    pub fn pack(&self) -> &Pack<'_> {
        self.world.pack(0).unwrap()
    }

    pub fn frame(&mut self, seconds: f64) {
        self.world.update(seconds, self.output, &mut CallingThread).unwrap();
        assert_eq!(self.world.stats().dynamics_resets, 0);
    }

    pub fn run(&mut self, seconds: f64) {
        self.watch(seconds, |_| ());
    }

    /// What `look` sees after each frame.
    pub fn watch<T>(&mut self, seconds: f64, mut look: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let frame = |_| {
            self.frame(FRAME);
            look(self)
        };
        (0..(seconds / FRAME).round() as usize).map(frame).collect()
    }

    pub fn index(&self, body: &str) -> usize {
        self.pack().find_body(body).unwrap()
    }

    pub fn body(&self, name: &str) -> BodyPose {
        self.world.body(self.id, self.index(name)).unwrap().unwrap()
    }

    pub fn place(&self, body: &str) -> DVec3 {
        wide(self.body(body).position)
    }

    pub fn pose_of(&self, id: CharacterId) -> Vec<DAffine3> {
        matrices(self.world, self.output, id)[..self.pack().skeleton().joint_count()].to_vec()
    }

    pub fn joint_of(&self, id: CharacterId, name: &str) -> DAffine3 {
        self.pose_of(id)[self.pack().skeleton().find_joint(name).unwrap()]
    }

    pub fn joint(&self, name: &str) -> DVec3 {
        self.joint_of(self.id, name).translation
    }

    pub fn play(&mut self, clip: usize) {
        self.world.set_layers(self.id, &[Layer::blend(clip, 1.0)]).unwrap();
    }

    pub fn set(&mut self, mode: RagdollMode) {
        self.world.set_ragdoll(self.id, mode).unwrap();
    }

    pub fn spawn_at(&mut self, place: Vec3) -> CharacterId {
        let id: CharacterId = self.world.spawn(0).unwrap();
        self.world.set_transform(id, Affine3A::from_translation(place)).unwrap();
        id
    }

    /// Has the first character play `clip`, and gives another that does the same in the same place.
    pub fn with_twin(&mut self, clip: usize) -> CharacterId {
        let twin: CharacterId = self.spawn_at(Vec3::ZERO);
        self.world.set_layers(twin, &[Layer::blend(clip, 1.0)]).unwrap();
        self.play(clip);
        twin
    }

    /// The furthest that a joint of the first character is from the twin's.
    pub fn strays_from(&self, twin: CharacterId) -> f64 {
        furthest(&self.pose_of(self.id), &self.pose_of(twin))
    }
}

pub fn furthest(first: &[DAffine3], second: &[DAffine3]) -> f64 {
    most(first.iter().zip(second).map(|(a, b)| a.translation.distance(b.translation)))
}

pub fn most(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().reduce(sinew_tests::greater).unwrap()
}
