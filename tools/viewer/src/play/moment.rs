//! All that is kept of one frame: a snapshot to go back to, and what the timeline and the scene show of it.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use sinew_runtime::{EventKind, FiredEvent, Matrix3x4, ParameterKind, SearchPoint};
use sinew_tools::Result;
use sinew_tools::why::{self, Reason};

use super::Actor;

/// The trajectories that a matching node compared in one search, in the world.
#[derive(Clone)]
pub struct SearchPath {
    node: usize,
    number: u32,
    pub wanted: Vec<Vec3>,
    pub chosen: Vec<Vec3>,
    pub cost: f32,
}

#[derive(Default)]
pub struct Moment {
    pub time: f64,
    /// Each playing machine or select node, and its state.
    pub states: Vec<(usize, usize)>,
    /// As the graph saw them.
    pub parameters: Vec<f32>,
    /// Each clip in the pose, and its weight.
    pub clips: Vec<(usize, f32)>,
    /// The clip of each slot.
    pub slots: Vec<Option<usize>>,
    /// The ids of the events that it passed, and of the ranges that began.
    pub events: Vec<u32>,
    /// Each foot, with the weight of the clips in which it is planted. Masked and mirrored clips don't count.
    pub contacts: Vec<(usize, f32)>,
    pub reasons: Vec<Reason>,
    pub searches: Vec<SearchPath>,
    pub transform: Affine3A,
    pub joints: Vec<Matrix3x4>,
    pub curves: Vec<f32>,
    simulated: Vec<Vec<[f32; 3]>>,
    snapshot: Vec<u8>,
    /// What the user had set each parameter to.
    pub(super) controls: Vec<f32>,
    /// Where the game had each joint, if this is its input on an edited rig.
    pub ghost: Vec<Vec3>,
    /// Whether the game left this frame without a pose.
    pub was_skipped: bool,
}

impl Moment {
    /// What can only be learnt before an advance by `seconds`: its reasons, and the triggers that it will use up.
    pub(super) fn before(actor: &mut Actor, seconds: f64) -> Self {
        let reasons = actor.stage.change(|world| why::reasons(world, actor.id, seconds)).unwrap_or_default();
        Self {
            reasons,
            parameters: (0..).map_while(|index| actor.parameter(index).ok()).collect(),
            ..Self::default()
        }
    }

    /// Takes the snapshot. `scratch` is only there to be used again.
    pub(super) fn save(&mut self, actor: &Actor, scratch: &mut Vec<u8>) -> Result<()> {
        let size: usize = actor.stage.read(|world| {
            scratch.resize(world.snapshot_size(), 0);
            self.events = world.events().filter(is_marked).map(|event| event.name).collect();
            world.snapshot(scratch)
        })?;
        self.snapshot = scratch[..size].to_vec();
        Ok(())
    }

    /// Takes the rest from an `actor` that has advanced and has been posed.
    pub(super) fn complete(&mut self, actor: &Actor, previous: Option<&Self>) {
        (self.transform, self.joints) = (actor.transform, actor.joints.clone());
        (self.curves, self.simulated) = (actor.curves.clone(), actor.simulated.clone());
        self.read_clips(actor);
        let Some(graph) = actor.asset().graph().filter(|_| actor.runs_graph()) else { return };
        for (index, (parameter, value)) in graph.parameters().zip(&mut self.parameters).enumerate() {
            if parameter.kind != ParameterKind::Trigger {
                *value = actor.parameter(index).unwrap_or(*value);
            }
        }
        let switches = graph.tables().nodes.iter().enumerate().filter(|(_, node)| node.is_switch());
        self.states = switches.filter_map(|(node, _)| Some((node, actor.state(node)?.state))).collect();
        self.slots = (0..graph.slot_names().len()).map(|slot| Some(actor.slot(slot)?.clip)).collect();
        self.searches =
            graph.matching_nodes().filter_map(|node| SearchPath::of(actor, node, previous)).collect();
    }

    fn read_clips(&mut self, actor: &Actor) {
        let of_graph = actor
            .playing()
            .into_iter()
            .map(|it| (it.clip, it.time, it.weight, it.mask.is_none(), it.mirrored));
        let partners = actor.asset().graph().map_or(&[][..], |graph| graph.tables().mirror_joints);
        let mut feet: BTreeMap<usize, f32> = BTreeMap::new();
        actor.stage.read(|world| {
            let layers = world.layers(actor.id).into_iter().flatten();
            for (clip, time, weight, counts, is_mirrored) in
                of_graph.chain(layers.map(|it| (it.clip, it.time, it.weight, it.mask.is_none(), false)))
            {
                self.clips.push((clip, weight));
                let Some(motion) = world.clip(0, clip).ok().filter(|_| counts).map(|clip| clip.motion())
                else {
                    continue;
                };
                for foot in
                    motion.contacts().chunk_by(|a, b| a.joint == b.joint).map(|it| it[0].joint as usize)
                {
                    let shown: usize =
                        partners.get(foot).filter(|_| is_mirrored).map_or(foot, |it| it.0 as usize);
                    *feet.entry(shown).or_default() += weight * f32::from(motion.is_planted(foot, time));
                }
            }
        });
        self.contacts = feet.into_iter().collect();
    }

    /// Puts only the snapshot on `actor`.
    pub(super) fn restore_state(&self, actor: &mut Actor) -> Result<()> {
        Ok(actor.stage.change(|world| world.restore(&self.snapshot))?)
    }

    /// Puts `actor` back as it was, with the very pose that it had.
    pub(super) fn restore(&self, actor: &mut Actor) -> Result<()> {
        self.restore_state(actor)?;
        (actor.transform, actor.joints) = (self.transform, self.joints.clone());
        (actor.curves, actor.simulated) = (self.curves.clone(), self.simulated.clone());
        actor.is_steered = false;
        actor.keep_footing()?;
        actor.read_effects()
    }

    /// Roughly the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let points: usize = self.simulated.iter().map(Vec::len).sum::<usize>() + self.ghost.len();
        2 * size_of::<Self>()
            + self.snapshot.len()
            + 48 * self.joints.len()
            + 4 * self.curves.len()
            + 12 * points
    }
}

fn is_marked(event: &FiredEvent) -> bool {
    matches!(event.kind, EventKind::Moment | EventKind::Begin)
}

impl SearchPath {
    /// A search's points are in the character's space at that time, so a path is placed once and then handed on.
    fn of(actor: &Actor, node: usize, previous: Option<&Moment>) -> Option<Self> {
        let search = actor.stage.read(|world| world.match_status(actor.id, node)).ok()??.search?;
        let mut earlier = previous.iter().flat_map(|moment| &moment.searches);
        if let Some(same) = earlier.find(|it| (it.node, it.number) == (node, search.number)) {
            return Some(same.clone());
        }
        let mut points = [SearchPoint::default(); 8];
        let count: usize = actor.stage.read(|world| world.search_path(actor.id, node, &mut points)).ok()?;
        let place: Affine3A = previous.map_or(actor.transform, |moment| moment.transform);
        let path = |of: fn(&SearchPoint) -> [f32; 3]| {
            [[0.0; 3]]
                .into_iter()
                .chain(points[..count].iter().map(of))
                .map(|it| place.transform_point3(it.into()))
                .collect()
        };
        Some(Self {
            node,
            number: search.number,
            wanted: path(|it| it.wanted),
            chosen: path(|it| it.chosen),
            cost: search.cost,
        })
    }
}
