//! Integrators, spring bones, mass-spring systems and cloth.

mod bad_input;
mod body;
mod cloth;
mod drape;
mod folds;
mod integrators;
mod reference;
mod rig_file;
mod springs;
mod world;

use glam::{DAffine3, DVec3, Vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    Backend, CharacterId, CrowdDef, Dynamics, Layer, Matrix3x4, OutputKind, Pack, PackBuffer, World, WorldDef,
};
use sinew_tests::fixture::{baked, matrices, with_world};
use sinew_tools::rig::{self, Rig, RigOptions};

const FRAME: f64 = 1.0 / 60.0;
const CAPE: &str = include_str!("../../../../benches/scenes/cape.toml");

/// The left arm as three loose bones, beside a ball.
const ARM: &str = r#"
    colliders.belly = { shape = "sphere", joint = "Spine", radius = 0.2 }
    [springs.arm]
    from = "LeftArm"
    to = "LeftHand"
    tip = 0.2
    gravity = [0, -9.81, 0]
    colliders = "belly"
"#;

/// The built-in humanoid without clips, with `text` from its third line on.
fn try_still(text: &str) -> sinew_tools::Result<Rig> {
    rig::parse(&format!("sources = ['builtin:humanoid']\nclips = {{}}\n{text}"), &RigOptions::default())
}

fn still(text: &str) -> PackBuffer {
    baked(&try_still(&format!("meshes = false\n{text}")).unwrap_or_else(|error| panic!("{error}")).character)
}

/// The humanoid with the clip `run`, and `text`.
fn runner(text: &str) -> Rig {
    let head: &str = "sources = ['builtin:humanoid']\nclips.run = { loop = true }";
    rig::parse(&format!("{head}\n{text}"), &RigOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

fn cape() -> Rig {
    rig::parse(CAPE, &RigOptions::default()).unwrap()
}

/// A crowd that writes model matrices.
fn crowd<'d, 'a>(pack: &'a Pack<'a>, capacity: u32) -> CrowdDef<'d, 'a> {
    let mut crowd = CrowdDef::new(pack, capacity);
    crowd.output.kind = OutputKind::Model;
    crowd
}

/// One character in a world.
struct Actor<'w, 'a> {
    world: &'w mut World<'a>,
    output: &'w mut [u8],
    id: CharacterId,
}

/// Lends `test` a character that plays `run` if its pack has that, and has yet to be posed.
fn with_actor<R>(crowd: CrowdDef, backend: Backend, test: impl FnOnce(&mut Actor) -> R) -> R {
    let crowds = [crowd];
    let mut def = WorldDef::new(&crowds);
    def.backend = backend;
    with_world(&def, |world, output| {
        let id: CharacterId = world.spawn(0).unwrap();
        let layers = Vec::from_iter(crowd.pack.find_clip("run").map(|clip| Layer::blend(clip, 1.0)));
        world.set_layers(id, &layers).unwrap();
        test(&mut Actor { world, output, id })
    })
}

fn acting<R>(bytes: &PackBuffer, test: impl FnOnce(&mut Actor) -> R) -> R {
    with_actor(crowd(&Pack::open(bytes).unwrap(), 1), Backend::detect(), test)
}

impl Actor<'_, '_> {
    fn frame(&mut self, seconds: f64) {
        self.world.update(seconds, self.output, &mut CallingThread).unwrap();
    }

    fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.frame(FRAME));
    }

    /// A frame that ends with the character at `transform`.
    fn frame_to(&mut self, seconds: f64, transform: DAffine3) {
        self.world.set_transform(self.id, placement(transform)).unwrap();
        self.frame(seconds);
    }

    /// Runs along +Z at 4 m/s from the origin, and gives where that ends.
    fn run(&mut self, frames: usize) -> DAffine3 {
        let at = |frame: usize| DAffine3::from_translation(DVec3::Z * 4.0 * FRAME * frame as f64);
        (0..=frames).for_each(|frame| self.frame_to(FRAME, at(frame)));
        at(frames)
    }

    fn set(&mut self, weight: f32, wind: [f32; 3]) {
        self.world.set_dynamics(self.id, settings(weight, wind)).unwrap();
    }

    /// Of its first simulation, in model space.
    fn points(&self) -> Vec<DVec3> {
        vectors(self.world.simulated_points(self.id, 0).unwrap())
    }

    /// In the world.
    fn joints(&self) -> Vec<DAffine3> {
        matrices(self.world, self.output, self.id)
    }
}

fn settings(weight: f32, wind: [f32; 3]) -> Dynamics {
    let mut dynamics = Dynamics::default();
    (dynamics.weight, dynamics.wind) = (weight, wind);
    dynamics
}

fn placement(transform: DAffine3) -> Matrix3x4 {
    Matrix3x4([0, 1, 2].map(|row| transform.to_cols_array_2d().map(|column| column[row] as f32)))
}

fn vectors(points: &[[f32; 3]]) -> Vec<DVec3> {
    points.iter().map(|&point| Vec3::from(point).as_dvec3()).collect()
}

/// The furthest that two lists of points lie apart. Infinite if one isn't finite.
fn apart(a: &[DVec3], b: &[DVec3]) -> f64 {
    assert!(a.len() == b.len() && !a.is_empty());
    a.iter()
        .zip(b)
        .map(|(a, b)| a.distance(*b))
        .fold(0.0, |most, it| if it.is_nan() { f64::INFINITY } else { it.max(most) })
}
