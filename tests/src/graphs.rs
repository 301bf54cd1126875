//! Small graphs whose results can be worked out by hand, and one character to run them on.

use glam::{DAffine3, DVec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    Backend, CharacterId, CrowdDef, CurrentState, Graph, OutputKind, OutputSpace, Pack, PackBuffer,
    RootMotionMode, Value, World, WorldDef,
};
use sinew_tools::bake::{BakeOptions, Baked, bake};
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::graph::Graph as SourceGraph;
use sinew_tools::source::{Character, Clip, ClipKind, Curve, Event, Joint, Mask, Skeleton, Track, Transform};

use crate::fixture::{matrices, with_world};

/// One frame at 60 Hz.
pub const FRAME: f64 = 1.0 / 60.0;

/// A clip of the [`gauges`] in which joint `index` slides along x as far as the clip's time, and its
/// own y and curve are 1. So a pose shows each clip's weight, and its weight times its time.
pub fn gauge_clip(skeleton: &Skeleton, index: usize, duration: f64, looping: bool) -> Clip {
    let mut clip = Clip::new(skeleton.joints[index].name.clone(), skeleton, duration);
    let keys = vec![DVec3::Y, DVec3::new(duration, 1.0, 0.0)];
    clip.joints[index].translation = Some(Track::linear(&[0.0, duration][..], keys));
    clip.curves[index] = Some(Track::linear(&[0.0, duration][..], vec![1.0; 2]));
    clip.looping = looping;
    clip
}

/// The cycles `a` to `d` of 1, 0.8, 2 and 0.5 seconds, the one-shots `once` and `short` of 1 and 0.5,
/// and the additive `extra`, each with a root joint and a curve of its name. The mask `half` has weight 0.5.
pub fn gauges() -> Character {
    let clips =
        [("a", 1.0), ("b", 0.8), ("c", 2.0), ("d", 0.5), ("once", 1.0), ("short", 0.5), ("extra", 1.0)];
    let mut skeleton =
        Skeleton::new(clips.map(|(name, _)| Joint::new(name, None, Transform::IDENTITY)).into());
    skeleton.curves = clips.map(|(name, _)| Curve::new(name, 0.0)).into();
    let mut character = Character::new(skeleton.clone());
    character.clips =
        (0..7).map(|index| gauge_clip(&skeleton, index, clips[index].1, !(4..6).contains(&index))).collect();
    character.clips[6].kind = ClipKind::Additive(skeleton.rest_pose());
    character.masks.push(Mask { name: "half".into(), joints: vec![0.5; 7], curves: vec![0.5; 7] });
    character
}

/// Events or markers.
pub fn moments(list: &[(&str, f64)]) -> Vec<Event> {
    list.iter().map(|&(name, time)| Event::new(name, time)).collect()
}

/// The graph that `text`, the inside of a rig file's `[graph]`, describes. Its first line is line 3.
pub fn source_graph(text: &str) -> sinew_tools::Result<SourceGraph> {
    let rig =
        rig::parse(&format!("sources = \"builtin:humanoid\"\n[graph]\n{text}"), &RigOptions::default())?;
    let mut graph: SourceGraph = rig.character.graph.expect("a graph");
    graph.mirror = None;
    Ok(graph)
}

/// Bakes `character` with that graph.
pub fn try_bake(character: &Character, text: &str) -> sinew_tools::Result<Baked> {
    let mut character: Character = character.clone();
    character.graph = Some(source_graph(text)?);
    bake(&character, &BakeOptions::default())
}

/// The same, for a graph without mistakes.
pub fn bake_graph(character: &Character, text: &str) -> PackBuffer {
    try_bake(character, text).unwrap_or_else(|error| panic!("{error}")).bytes
}

/// A crowd with every output, whose matrices are the joints' own, in the character's space.
pub fn full_crowd<'a>(pack: &'a Pack<'a>, capacity: u32) -> CrowdDef<'static, 'a> {
    let mut crowd = CrowdDef::new(pack, capacity);
    (crowd.graph, crowd.max_layers) = if pack.graph().is_some() { (true, 0) } else { (false, 8) };
    (crowd.max_transitions, crowd.max_events, crowd.curves) = (capacity, 64, true);
    (crowd.root_motion, crowd.output.kind, crowd.output.space) =
        (RootMotionMode::Apply, OutputKind::Model, OutputSpace::Character);
    crowd
}

/// One character in a [`full_crowd`].
pub struct Actor<'w, 'a> {
    /// Its world.
    pub world: &'w mut World<'a>,
    /// Its handle.
    pub id: CharacterId,
    /// Its matrices.
    pub output: &'w mut [u8],
}

/// Lends `test` one character of the pack in `bytes`, on each back end in turn.
pub fn with_actor(bytes: &[u8], mut test: impl FnMut(&mut Actor)) {
    let pack = Pack::open(bytes).unwrap();
    let crowds = [full_crowd(&pack, 1)];
    for backend in Backend::available() {
        let mut def = WorldDef::new(&crowds);
        def.backend = backend;
        with_world(&def, |world, output| {
            let id: CharacterId = world.spawn(0).unwrap();
            test(&mut Actor { world, id, output });
        });
    }
}

/// The same for the [`gauges`] with a graph.
pub fn with_gauges(text: &str, test: impl FnMut(&mut Actor)) {
    with_actor(&bake_graph(&gauges(), text), test);
}

impl<'a> Actor<'_, 'a> {
    /// Its pack.
    pub fn pack(&self) -> &'a Pack<'a> {
        self.world.pack(0).unwrap()
    }

    /// Its graph.
    pub fn graph(&self) -> &'a Graph<'a> {
        self.pack().graph().unwrap()
    }

    /// Sets a parameter.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        self.world.set_parameter(self.id, self.graph().find_parameter(name).unwrap(), value).unwrap();
        self
    }

    /// One whole frame.
    pub fn step(&mut self, seconds: f64) -> &mut Self {
        self.world.update(seconds, self.output, &mut CallingThread).unwrap();
        self
    }

    /// Several at 60 Hz.
    pub fn frames(&mut self, count: usize) -> &mut Self {
        (0..count).fold(self, |actor, _| actor.step(FRAME))
    }

    /// Its model matrices.
    pub fn pose(&self) -> Vec<DAffine3> {
        matrices(self.world, self.output, self.id)
    }

    /// Where a joint is in model space.
    pub fn joint(&self, name: &str) -> DVec3 {
        self.pose()[self.pack().skeleton().find_joint(name).unwrap()].translation
    }

    /// The weight of one of the [`gauges`].
    pub fn weight(&self, clip: &str) -> f64 {
        self.joint(clip).y
    }

    /// Its time.
    pub fn time(&self, clip: &str) -> f64 {
        self.joint(clip).x / self.weight(clip)
    }

    /// Where a machine stands.
    pub fn current(&self, node: &str) -> Option<CurrentState> {
        self.world.state(self.id, self.graph().find_node(node).unwrap()).unwrap()
    }

    /// The name of its state.
    pub fn state(&self, node: &str) -> &'a str {
        let mut names = self.graph().state_names(self.graph().find_node(node).unwrap());
        self.current(node).and_then(|current| names.nth(current.state)).unwrap_or("(inactive)")
    }

    /// The names of the last frame's events.
    pub fn events(&self) -> Vec<&'a str> {
        self.world.events().map(|event| self.pack().event_name(event.name).unwrap()).collect()
    }

    /// Where root motion has carried it.
    pub fn transform(&self) -> DAffine3 {
        crate::reference::matrix(&self.world.transform(self.id).unwrap())
    }

    /// Its heading, in degrees.
    pub fn yaw(&self) -> f64 {
        let forward: DVec3 = self.transform().matrix3.z_axis;
        forward.x.atan2(forward.z).to_degrees()
    }
}

/// Asserts that two numbers are within `tolerance`.
#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} isn't within {tolerance} of {expected}");
}
