//! Whether position channels replace a joint's `OFFSET` or add to it. The format doesn't say.

use glam::DVec3;
use sinew_source::Warning;

use super::hierarchy::{Channel, Kind};
use super::stance::Stance;
use crate::scene::{Node, Take};
use crate::{BvhPositions, Context};

/// Turns the bare position channels in `take` into translations.
pub(super) fn apply_offsets(nodes: &[Node], channels: &[Channel], take: &mut Take, context: &mut Context) {
    // The part of each offset that lies along an axis with a channel.
    let mut contested: Vec<DVec3> = vec![DVec3::ZERO; nodes.len()];
    for channel in channels.iter().filter(|channel| channel.kind == Kind::Position) {
        contested[channel.node][channel.axis] = nodes[channel.node].rest.translation[channel.axis];
    }
    let adds: bool = match context.options.bvh_positions {
        BvhPositions::Add => true,
        BvhPositions::Replace => false,
        BvhPositions::Auto => guess_adds(nodes, &contested, take).is_some_and(|adds| {
            context.warnings.push(announcement(adds));
            adds
        }),
    };
    add_offsets(nodes, &contested, take, adds);
}

fn add_offsets(nodes: &[Node], contested: &[DVec3], take: &mut Take, adds: bool) {
    for (&node, tracks) in &mut take.nodes {
        let base: DVec3 = nodes[node].rest.translation - if adds { DVec3::ZERO } else { contested[node] };
        tracks.translation.iter_mut().flat_map(|track| &mut track.values).for_each(|key| *key += base);
    }
}

/// Channels that replace an offset stay near it, and those that add to it stay near zero.
/// `None` if both readings give the same.
fn guess_adds(nodes: &[Node], contested: &[DVec3], take: &Take) -> Option<bool> {
    let lean_to_zero = |of_roots: bool| {
        let voters = take.nodes.iter().filter(|&(&node, _)| nodes[node].parent.is_none() == of_roots);
        let votes =
            voters.filter(|&(&node, _)| contested[node] != DVec3::ZERO).filter_map(|(&node, tracks)| {
                let (keys, offset) = (&tracks.translation.as_ref()?.values, contested[node]);
                // A root may be anywhere on the floor, so only its offset's main axis tells.
                let weights: DVec3 =
                    if of_roots { DVec3::AXES[offset.abs().max_position()] } else { DVec3::ONE };
                // It walks away from where it starts, so later frames would blur that.
                let frames: usize = if of_roots { 1 } else { keys.len() };
                Some(
                    keys[..frames]
                        .iter()
                        .map(|key| ((key - offset) * weights).length() - (key * weights).length())
                        .sum::<f64>(),
                )
            });
        votes.reduce(|sum, vote| sum + vote).map(|lean| lean > 0.0)
    };
    // Bones keep their lengths, which makes them better witnesses than roots.
    lean_to_zero(false).or_else(|| adding_grounds_it(nodes, contested, take)).or_else(|| lean_to_zero(true))
}

/// For a root whose offset is its standing height: whether adding that brings the body nearer to the floor.
/// Over the whole take, since it may start lying down or in the air.
fn adding_grounds_it(nodes: &[Node], contested: &[DVec3], take: &Take) -> Option<bool> {
    let mut replaced = Take { end: take.end, nodes: take.nodes.clone(), ..Take::default() };
    add_offsets(nodes, contested, &mut replaced, false);
    let stance = Stance::new(nodes, Some(&replaced));
    let up: usize = stance.up_by_feet();
    let (height, floor) = (contested[0][up], stance.floor(up));
    (0.25..1.25).contains(&(height / stance.size())).then(|| (floor + height).abs() < floor.abs())
}

fn announcement(adds: bool) -> Warning {
    let (taken, other) = if adds { ("add to", "replace") } else { ("replace", "add") };
    Warning::new(format!("judging by the data, position channels {taken} each joint's OFFSET"))
        .with_help(format!("if the result looks wrong, pass --bvh-positions {other}"))
}
