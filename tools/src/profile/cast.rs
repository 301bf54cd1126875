//! Gives each character its own phase and weights, the same on every run.

use sinew_runtime::{CharacterId, ClipKind, Layer, Pack, World};

use super::ProfileOptions;
use crate::{Error, Result};

/// Repeatable random numbers, by SplitMix64.
#[derive(Clone, Debug)]
pub struct Random(pub u64);

impl Random {
    /// From `low` up to `high`.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed: u64 = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed: u64 = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * ((mixed ^ mixed >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }
}

pub(super) fn give_layers(
    world: &mut World,
    pack: &Pack,
    characters: &[CharacterId],
    options: &ProfileOptions,
) -> Result<()> {
    let poses = pack.clips().enumerate().filter(|(_, clip)| clip.kind() == ClipKind::Pose);
    let poses: Vec<usize> = poses.map(|(index, _)| index).collect();
    let mut random = Random(0);
    for (index, &id) in characters.iter().enumerate() {
        let own: &[usize] = poses.chunks(1).nth(index % poses.len().max(1)).unwrap_or_default();
        let clips: &[usize] = if options.clips.is_empty() { own } else { &options.clips };
        world.set_layers(id, &layers(pack, clips, &mut random)?)?;
    }
    Ok(())
}

/// The clips stay at one phase, with a cycle whose length follows the weights.
fn layers(pack: &Pack, clips: &[usize], random: &mut Random) -> Result<Vec<Layer>> {
    let phase: f64 = random.between(0.0, 1.0);
    let mut layers: Vec<(Layer, f64)> = Vec::new();
    for &index in clips {
        let clip = pack.clip(index).ok_or_else(|| Error::new(format!("there is no clip {index}")))?;
        let layer = if clip.kind() == ClipKind::Pose { Layer::blend } else { Layer::add };
        layers.push((
            layer(index, random.between(0.1, 1.0) as f32).at_time(phase * clip.duration()),
            clip.duration(),
        ));
    }
    let total: f64 = layers.iter().map(|(layer, _)| f64::from(layer.weight)).sum();
    let cycle: f64 = layers.iter().map(|(layer, duration)| f64::from(layer.weight) * duration / total).sum();
    let synced =
        |(layer, duration): (Layer, f64)| layer.at_speed((duration / cycle.max(f64::MIN_POSITIVE)) as f32);
    Ok(layers.into_iter().map(synced).collect())
}
