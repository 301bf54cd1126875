//! What each clip and graph node costs: how often the crowd used it, times its price in a small crowd.
//!
//! One sample is too short to time where it happens, and a clock there would slow every frame.

use sinew_formats::records::{GraphTables, LayerMode, LayerRecord, NodeKind};
use sinew_runtime::{ClipKind, Layer, Pack, Stage};

use super::stages::Stages;
use super::usage::Usage;
use super::{ProfileOptions, Random, Scene, with_scene};
use crate::Result;

/// The crowd that sets the prices: one chunk, whose fastest frame counts.
const PRICING_CHARACTERS: u32 = 256;
const PRICING_FRAMES: usize = 12;
/// Fewer samples per character than this are less than one in the largest crowd's frames.
const NEGLIGIBLE: f64 = 1e-9;

/// One clip's or node's part in the local pose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cost {
    /// Of the clip or the node.
    pub index: usize,
    /// Per character and frame. A node's are those of the clips beneath it.
    pub samples: f64,
    /// Per character and frame. A node's include all beneath it.
    pub nanoseconds: f64,
}

/// The clips and nodes that were in use, the costliest first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Costs {
    /// Their sampling.
    pub clips: Vec<Cost>,
    /// Their clips' sampling and their layers' blending. Empty without a graph.
    pub nodes: Vec<Cost>,
}

/// Runs `frames` more frames of a scene that was made with `options`, and prices what they used.
pub fn costs(scene: &mut Scene, options: &ProfileOptions, frames: usize) -> Result<Costs> {
    let (pack, usage) = (scene.world.source(0)?, Usage::measure(scene, frames)?);
    let mut small =
        ProfileOptions { characters: PRICING_CHARACTERS, backend: options.backend, ..Default::default() };
    small.clips = usage.clips.iter().position(|&samples| samples > 0.0).into_iter().cycle().take(2).collect();
    if small.clips.is_empty() {
        return Ok(Costs { clips: Vec::new(), nodes: Vec::new() });
    }
    with_scene(pack, &small, |small| {
        let mut shop = Shop { scene: small, pack, clips: vec![0.0; usage.clips.len()] };
        let mut clips: Vec<Cost> = Vec::new();
        for (index, &samples) in usage.clips.iter().enumerate().filter(|(_, samples)| **samples > 0.0) {
            clips.push(Cost { index, samples, nanoseconds: samples * shop.price_clip(index)? });
        }
        let nodes = pack.graph().map_or(Ok(Vec::new()), |graph| shop.nodes(graph.tables(), &usage))?;
        Ok(Costs { clips: costliest_first(clips), nodes: costliest_first(nodes) })
    })
}

fn costliest_first(mut costs: Vec<Cost>) -> Vec<Cost> {
    costs.retain(|cost| cost.samples > NEGLIGIBLE);
    costs.sort_by(|a, b| b.nanoseconds.total_cmp(&a.nanoseconds));
    costs
}

/// Where prices are found, in nanoseconds.
struct Shop<'s, 'a> {
    scene: &'s mut Scene<'a>,
    pack: &'s Pack<'s>,
    /// Of one sample of each clip that has been priced.
    clips: Vec<f64>,
}

impl Shop<'_, '_> {
    /// The local pose of a character that has these layers, each at a phase of its own.
    fn price(&mut self, layers: &[Layer]) -> Result<f64> {
        let mut random = Random(4);
        for &id in &self.scene.characters {
            let duration = |layer: &Layer| self.pack.clip(layer.clip).map_or(0.0, |clip| clip.duration());
            let layers = layers.iter().map(|layer| layer.at_time(random.between(0.0, duration(layer))));
            self.scene.world.set_layers(id, &layers.collect::<Vec<Layer>>())?;
        }
        let stages = Stages::measure(self.scene, PRICING_FRAMES)?;
        Ok(stages.totals(Stage::LocalPose).fold(f64::INFINITY, f64::min) * 1e9
            / f64::from(PRICING_CHARACTERS))
    }

    fn is_additive(&self, clip: usize) -> bool {
        self.pack.clip(clip).is_some_and(|clip| clip.kind() != ClipKind::Pose)
    }

    /// An additive clip can't be played alone, so its price includes adding it.
    fn price_clip(&mut self, clip: usize) -> Result<f64> {
        self.clips[clip] = if self.is_additive(clip) {
            (self.price(&[Layer::add(clip, 0.5)])? - self.price(&[])?).max(0.0)
        } else {
            self.price(&[Layer::blend(clip, 1.0)])?
        };
        Ok(self.clips[clip])
    }

    /// What laying `clip` over a pose costs beyond sampling both.
    fn price_overlay(&mut self, layer: &LayerRecord, clip: usize) -> Result<f64> {
        if layer.mode != LayerMode::Overlay as u8 || self.is_additive(clip) {
            return Ok(0.0);
        }
        let mut overlay = Layer::overlay(clip, 0.5);
        overlay.mask = self.pack.mask(layer.mask.into()).map(|_| layer.mask.into());
        Ok((self.price(&[Layer::blend(clip, 1.0), overlay])? - 2.0 * self.clips[clip]).max(0.0))
    }

    fn nodes(&mut self, graph: &GraphTables, usage: &Usage) -> Result<Vec<Cost>> {
        let beneath = |node: usize| node..usize::from(graph.nodes[node].end);
        let samples = |node: usize| usage.nodes[beneath(node)].iter().map(|it| it.samples).sum::<f64>();
        let sampling = usage.nodes.iter().map(|it| it.clip.map_or(0.0, |clip| it.samples * self.clips[clip]));
        let mut own: Vec<f64> = sampling.collect();
        for (node, own) in
            graph.nodes.iter().zip(&mut own).filter(|(it, _)| it.kind == NodeKind::Layers as u8)
        {
            for layer in node.items.of(graph.layers) {
                let top: usize = layer.node.into();
                if let Some(clip) =
                    usage.nodes[beneath(top)].iter().find(|it| it.samples > NEGLIGIBLE).and_then(|it| it.clip)
                {
                    *own += samples(top).min(usage.nodes[top].active) * self.price_overlay(layer, clip)?;
                }
            }
        }
        let cost =
            |index| Cost { index, samples: samples(index), nanoseconds: own[beneath(index)].iter().sum() };
        Ok((0..own.len()).map(cost).collect())
    }
}
