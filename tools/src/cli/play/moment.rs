//! All that is reported of one frame.

use sinew_runtime::{
    CharacterId, CurrentState, FiredEvent, FootStatus, Impact, Matrix3x4, Pack, RagdollStatus, RootMotion,
    SlotStatus, World,
};

use super::matching::Matched;
use crate::Result;
use crate::why::Reason;

/// The character after one frame.
pub(super) struct Moment<'a> {
    pub time: f64,
    /// Of each machine and select node that is playing.
    pub states: Vec<(usize, CurrentState)>,
    pub reasons: Vec<Reason>,
    pub inertializing: bool,
    /// Each slot that is playing, with the name of its clip.
    pub slots: Vec<(usize, &'a str, SlotStatus)>,
    pub matched: Vec<Matched<'a>>,
    /// Each foot's joint, if the graph locks them.
    pub feet: Vec<(usize, FootStatus)>,
    pub events: Vec<NamedEvent<'a>>,
    pub events_dropped: u64,
    /// If the pack has one.
    pub ragdoll: Option<RagdollStatus>,
    pub impacts: Vec<Impact>,
    pub step: RootMotion,
    pub position: [f32; 3],
    pub transform: Matrix3x4,
    /// In radians, not wrapped.
    pub yaw: f64,
    pub curves: &'a [f32],
    /// In the world.
    pub joints: &'a [Matrix3x4],
    /// The points of each simulation, in model space.
    pub simulated: Vec<&'a [[f32; 3]]>,
}

pub(super) struct NamedEvent<'a> {
    pub event: FiredEvent,
    pub name: &'a str,
    pub clip: &'a str,
    pub text: &'a str,
}

/// Follows one character of a world's first crowd.
pub(super) struct Watcher {
    id: CharacterId,
    /// Its machines and select nodes.
    switches: Vec<usize>,
    yaw: f64,
}

impl Watcher {
    pub fn new(world: &World, id: CharacterId) -> Self {
        let nodes: usize =
            world.source(0).ok().and_then(Pack::graph).map_or(0, |graph| graph.node_names().len());
        Self { id, switches: (0..nodes).filter(|&node| world.state(id, node).is_ok()).collect(), yaw: 0.0 }
    }

    /// Call it after each frame. What a recorded game left off reads as nothing.
    pub fn show(
        &mut self,
        world: &World,
        time: f64,
        reasons: Vec<Reason>,
        joints: &[Matrix3x4],
        see: impl FnOnce(&Moment),
    ) -> Result<()> {
        let (id, pack) = (self.id, world.pack(0)?);
        let step: RootMotion = world.root_motion(id).unwrap_or_default();
        self.yaw += f64::from(step.yaw);
        let clip_name = |clip: usize| world.clip(0, clip).map_or("", |clip| clip.name());
        let slots = (0..).map_while(|slot| Some((slot, world.slot(id, slot).ok()?)));
        let named = |event: FiredEvent| {
            let (name, text) =
                (world.event_name(0, event.name).unwrap_or_default(), world.event_text(&event));
            NamedEvent { event, name, clip: clip_name(event.clip), text }
        };
        let feet = pack
            .ik()
            .feet()
            .enumerate()
            .filter_map(|(foot, joint)| Some((joint, world.foot(id, foot).ok()?)));
        let graph = pack.graph().filter(|_| world.playing(id).is_ok());
        see(&Moment {
            time,
            states: self
                .switches
                .iter()
                .filter_map(|&node| Some((node, world.state(id, node).ok()??)))
                .collect(),
            reasons,
            inertializing: world.is_inertializing(id)?,
            slots: slots
                .filter_map(|(slot, status)| Some((slot, clip_name(status?.clip), status?)))
                .collect(),
            matched: graph.map_or(Ok(Vec::new()), |graph| Matched::all(world, id, graph))?,
            feet: feet.collect(),
            events: world.events().map(named).collect(),
            events_dropped: world.events_dropped(),
            ragdoll: world.ragdoll(id).ok(),
            impacts: world.impacts(id)?.collect(),
            step,
            position: world.transform(id)?.0.map(|row| row[3]),
            transform: world.transform(id)?,
            yaw: self.yaw,
            simulated: (0..pack.simulations().len())
                .filter_map(|it| world.simulated_points(id, it).ok())
                .collect(),
            curves: world.curves(id).unwrap_or_default(),
            joints: &joints[..pack.skeleton().joint_count()],
        });
        Ok(())
    }
}
