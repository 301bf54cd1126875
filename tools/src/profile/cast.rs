//! Gives each character its own phase and weights, the same on every run.

use sinew_runtime::{CharacterId, ClipKind, Layer, Pack, World};

use super::ProfileOptions;
use crate::source::random::Random;
use crate::{Error, Result};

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
