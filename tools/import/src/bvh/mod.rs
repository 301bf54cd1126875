//! Biovision hierarchy files, as capture systems and their converters write them.

mod hierarchy;
mod motion;
mod positions;
mod words;

use glam::DVec3;

use super::Context;
use super::scene::Scene;
use sinew_source::{Result, Warning};
use words::Words;

pub(super) fn read(bytes: &[u8], context: &mut Context) -> Result<Scene> {
    let text = sinew_source::text::decode(bytes);
    let mut words = Words::new(&text);
    let (nodes, channels) = hierarchy::read(&mut words)?;
    let mut scene = Scene { nodes, ..Scene::default() };
    if let Some(mut take) = motion::read(&mut words, &channels, context)? {
        positions::apply_offsets(&scene.nodes, &channels, &mut take, context);
        scene.takes.push(take);
    }
    if !context.options.source_space {
        context.warnings.extend(size_warning(&scene, context.options.scale));
    }
    Ok(scene)
}

/// The format has no unit, so only the size can tell that it isn't metres.
fn size_warning(scene: &Scene, scale: f64) -> Option<Warning> {
    const PLAUSIBLE_METRES: std::ops::Range<f64> = 0.05..8.0;
    const PERSON_METRES: f64 = 1.6;
    let mut positions: Vec<DVec3> = Vec::with_capacity(scene.nodes.len());
    for node in &scene.nodes {
        positions.push(node.parent.map_or(DVec3::ZERO, |parent| positions[parent] + node.rest.translation));
    }
    let corner = |pick: fn(DVec3, DVec3) -> DVec3| positions.iter().copied().fold(DVec3::ZERO, pick);
    let size: f64 = (corner(DVec3::max) - corner(DVec3::min)).max_element();
    (size > 0.0 && !PLAUSIBLE_METRES.contains(&(size * scale))).then(|| {
        let metres: f64 = size * scale;
        Warning::new(format!("BVH has no unit, and read as metres this skeleton measures {metres:.3} m")).with_help(
            format!(
                "pass --scale: 0.01 for centimetres, 0.0254 for inches, or {:.4} to make it the size of a person",
                PERSON_METRES / size
            ),
        )
    })
}
