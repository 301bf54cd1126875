//! How often a crowd uses each clip and graph node.

use sinew_formats::records::{GraphTables, NodeKind, NodeRecord};
use sinew_runtime::{CharacterId, World};

use super::Scene;
use crate::Result;

/// States are looked up for about this many characters a frame, evenly spread.
const POLLED: usize = 1000;

/// Means per character and frame.
pub(super) struct Usage {
    /// Samples of each clip.
    pub clips: Vec<f64>,
    /// Empty unless the crowd runs the graph.
    pub nodes: Vec<NodeUsage>,
}

#[derive(Clone, Copy)]
pub(super) struct NodeUsage {
    /// How often it was posed in a state that was playing or fading out.
    pub active: f64,
    /// What it plays, if it is a clip.
    pub clip: Option<usize>,
    /// Its share of that clip's samples, which go to the nodes that play it as they were active.
    pub samples: f64,
}

impl Usage {
    pub(super) fn measure(scene: &mut Scene, frames: usize) -> Result<Self> {
        let pack = scene.world.source(0)?;
        let graph = pack.graph().filter(|_| scene.runs_graph()).map(|graph| graph.tables());
        let mut samples: Vec<u64> = vec![0; pack.clips().len()];
        let mut active: Vec<f64> = vec![0.0; graph.map_or(0, |graph| graph.nodes.len())];
        for _ in 0..frames {
            scene.frame()?;
            let crowds = 0..scene.characters.last().map_or(0, |id| id.crowd() + 1);
            crowds.into_iter().try_for_each(|crowd| scene.world.count_samples(crowd, &mut samples))?;
            let Some(graph) = graph else { continue };
            let step: usize = scene.world.stats().characters_posed as usize / POLLED + 1;
            for id in scene.world.written().step_by(step) {
                visit(&scene.world, id, graph, 0, &mut |node| active[node] += step as f64)?;
            }
        }
        let total: f64 = (frames * scene.characters.len()).max(1) as f64;
        let clips: Vec<f64> = samples.iter().map(|&count| count as f64 / total).collect();
        active.iter_mut().for_each(|count| *count /= total);
        Ok(Self { nodes: graph.map_or(Vec::new(), |graph| share_out(graph, &clips, &active)), clips })
    }
}

/// Calls `found` for `index` and every node beneath it that isn't in an idle state.
fn visit(
    world: &World,
    id: CharacterId,
    graph: &GraphTables,
    index: usize,
    found: &mut dyn FnMut(usize),
) -> Result<()> {
    found(index);
    let node = &graph.nodes[index];
    if !node.is_switch() {
        return graph.children(index).try_for_each(|child| visit(world, id, graph, child, found));
    }
    let playing = world.state(id, index)?.into_iter().flat_map(|it| [Some(it.state), it.previous]).flatten();
    let mut states = playing.filter_map(|state| node.items.of(graph.states).get(state));
    states.try_for_each(|state| visit(world, id, graph, state.node.into(), found))
}

fn share_out(graph: &GraphTables, clips: &[f64], active: &[f64]) -> Vec<NodeUsage> {
    let mut claims: Vec<f64> = vec![0.0; clips.len()];
    // Never quite 0, so that a clip that only unpolled characters played still goes to its nodes.
    let claim = |active: f64| active + 1e-20;
    let node = |(node, &active): (&NodeRecord, &f64)| {
        let is_clip: bool = node.kind == NodeKind::Clip as u8;
        let clip: Option<usize> = is_clip.then(|| graph.players[usize::from(node.detail)].clip.into());
        clip.inspect(|&clip| claims[clip] += claim(active));
        NodeUsage { active, clip, samples: 0.0 }
    };
    let mut nodes: Vec<NodeUsage> = graph.nodes.iter().zip(active).map(node).collect();
    for node in &mut nodes {
        node.samples = node.clip.map_or(0.0, |clip| clips[clip] * claim(node.active) / claims[clip]);
    }
    nodes
}
