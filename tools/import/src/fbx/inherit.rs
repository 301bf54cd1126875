//! FBX's other two ways to inherit scale, rewritten as plain parenting.
//!
//! Such a node's matrix is `parent * T * P⁻¹ * R * S`, where `P` is the scale that its parent
//! passes on, and `S` its own times any that it takes axis by axis. A uniform `P` commutes with
//! `R` and folds into the node's scale. Any other goes into a helper joint above the node.

use glam::{DQuat, DVec3};
use sinew_source::fit::{Fitter, Knot};
use sinew_source::{JointTracks, Result, Track, Transform};
use ufbx::InheritMode;

use super::nodes::index_of;
use crate::scene::{Node, Scene};

/// A scale in the rest pose, then in each take.
type Scales = Vec<Track<DVec3>>;

pub(super) fn resolve(file: &ufbx::Scene, scene: &mut Scene, fitter: &mut Fitter) -> Result<()> {
    // `None` stands for no scale at all, which is by far the most common.
    let mut passed_on: Vec<Option<Scales>> = vec![None; file.nodes.len()];
    for (index, node) in file.nodes.iter().enumerate() {
        let of = |other: &Option<ufbx::Ref<ufbx::Node>>| passed_on[index_of(other.as_ref()?)].as_ref();
        let mut own: Scales = scales(scene, index);
        if node.inherit_mode != InheritMode::Normal {
            if let Some(taken) = of(&node.inherit_scale_node) {
                own = combine(&own, taken, fitter, |own, taken| own * taken)?;
            }
            match of(&node.parent) {
                // Axis by axis, a uniform scale is inherited just as usual.
                Some(parent)
                    if is_uniform(parent) && node.inherit_mode == InheritMode::ComponentwiseScale => {}
                Some(parent) if is_uniform(parent) => {
                    set_scales(
                        scene,
                        index,
                        &combine(&own, parent, fitter, |own, parent| own * inverse(parent))?,
                    );
                }
                Some(parent) => {
                    set_scales(scene, index, &own);
                    let helper: usize = insert_helper(scene, index);
                    set_scales(scene, helper, &combine(parent, parent, fitter, |parent, _| inverse(parent))?);
                }
                None => set_scales(scene, index, &own),
            }
        }
        passed_on[index] = Some(own).filter(|own| keys(own).any(|key| !key.abs_diff_eq(DVec3::ONE, 1e-6)));
    }
    Ok(())
}

fn keys(scales: &Scales) -> impl Iterator<Item = DVec3> {
    scales.iter().flat_map(|track| track.values.iter().copied())
}

/// Exporters leave this much noise in scales that were never touched.
fn is_uniform(scales: &Scales) -> bool {
    keys(scales).all(|key| key.max_element() - key.min_element() <= 2e-5 * key.abs().max_element())
}

/// Nothing undoes a scale of zero: the children vanish with their parent.
fn inverse(scale: DVec3) -> DVec3 {
    scale.map(|factor| if factor.abs() < 1e-6 { 1.0 } else { factor.recip() })
}

fn combine(a: &Scales, b: &Scales, fitter: &mut Fitter, rule: fn(DVec3, DVec3) -> DVec3) -> Result<Scales> {
    let combined = a.iter().zip(b).map(|(a, b)| {
        fitter.fit(Knot::all_of(a).chain(Knot::all_of(b)).collect(), |time| {
            rule(a.sample(time), b.sample(time))
        })
    });
    combined.collect()
}

fn scales(scene: &Scene, node: usize) -> Scales {
    let rest = || Track::constant(scene.nodes[node].rest.scale);
    let of_takes =
        scene.takes.iter().map(|take| take.nodes.get(&node).and_then(|tracks| tracks.scale.clone()));
    std::iter::once(rest()).chain(of_takes.map(|track| track.unwrap_or_else(rest))).collect()
}

fn set_scales(scene: &mut Scene, node: usize, scales: &Scales) {
    scene.nodes[node].rest.scale = scales[0].values[0];
    for (take, track) in scene.takes.iter_mut().zip(&scales[1..]) {
        if *track != scales[0] || take.nodes.get(&node).is_some_and(|tracks| tracks.scale.is_some()) {
            take.nodes.entry(node).or_default().scale = Some(track.clone());
        }
    }
}

/// Puts a new node between `node` and its parent, and gives it the node's translation.
fn insert_helper(scene: &mut Scene, node: usize) -> usize {
    let helper: usize = scene.nodes.len();
    let child: &mut Node = &mut scene.nodes[node];
    let translation: DVec3 = std::mem::take(&mut child.rest.translation);
    let rest = Transform { translation, rotation: DQuat::IDENTITY, scale: DVec3::ONE };
    let inserted = Node::new(format!("{}.unscale", child.name), child.parent.replace(helper), rest);
    scene.nodes.push(inserted);
    for take in &mut scene.takes {
        if let Some(translation) = take.nodes.get_mut(&node).and_then(|tracks| tracks.translation.take()) {
            take.nodes
                .insert(helper, JointTracks { translation: Some(translation), ..JointTracks::default() });
        }
    }
    helper
}
