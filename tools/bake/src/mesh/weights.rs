//! Influences: normalized, cut to length, and laid out for the GPU.

use glam::{DAffine3, DVec3};
use sinew_formats::records::mesh::MeshRecord;
use sinew_formats::{Influences, PackWriter};
use sinew_source::{Character, Influence, Mesh, Warning};

use super::padded;
use crate::BakeOptions;

/// Weights that are stored as bytes may miss 1 by this much.
const SUM_TOLERANCE: f64 = 0.01;
/// The error of a cut is measured on about this many poses.
const POSES: usize = 256;

/// Leaves each vertex at most the allowed influences, in rising order of joint, with weights that
/// sum to 1; and leaves the skin only the joints in use, in the skeleton's order.
pub(super) fn settle(mesh: &mut Mesh, character: &Character, options: &BakeOptions) -> Vec<Warning> {
    let mut warnings: Vec<Warning> = normalize(&mut mesh.influences);
    warnings.extend(cut(mesh, character, options.influences));

    let mut used: Vec<usize> = mesh.influences.iter().flatten().map(|influence| influence.joint).collect();
    let order = |place: &usize| (mesh.skin[*place].joint, *place);
    used.sort_unstable_by_key(order);
    used.dedup();
    if used.len() <= 1 {
        used.resize(1, 0);
        mesh.influences.clear();
    }
    for influences in &mut mesh.influences {
        for influence in &mut *influences {
            influence.joint = used.partition_point(|place| order(place) < order(&influence.joint));
        }
        influences.sort_by_key(|influence| influence.joint);
    }
    mesh.skin = used.iter().map(|&place| mesh.skin[place]).collect();
    warnings
}

/// Scales the weights to a sum of 1, and tells what their sum was.
fn rescale(influences: &mut [Influence]) -> f64 {
    let sum: f64 = influences.iter().map(|influence| influence.weight).sum();
    influences.iter_mut().for_each(|influence| influence.weight /= sum);
    sum
}

/// Also merges repeats of a joint, and puts the heaviest first.
fn normalize(vertices: &mut [Vec<Influence>]) -> Vec<Warning> {
    let (mut off, mut unweighted): (Vec<(usize, f64)>, Vec<usize>) = Default::default();
    for (vertex, influences) in vertices.iter_mut().enumerate() {
        influences.retain(|influence| influence.weight > 0.0);
        influences.sort_by_key(|influence| influence.joint);
        influences.dedup_by(|repeat, first| {
            first.weight += if repeat.joint == first.joint { repeat.weight } else { 0.0 };
            repeat.joint == first.joint
        });
        influences.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        if influences.is_empty() {
            unweighted.push(vertex);
            influences.push(Influence { joint: 0, weight: 1.0 });
        }
        let sum: f64 = rescale(influences);
        off.extend(((sum - 1.0).abs() > SUM_TOLERANCE).then_some((vertex, sum)));
    }
    let worst = off.iter().max_by(|a, b| (a.1 - 1.0).abs().total_cmp(&(b.1 - 1.0).abs()));
    let normalized = worst.map(|(vertex, sum)| {
        let count: usize = off.len();
        format!("the weights of {count} vertices don't sum to 1, and are normalized; those of vertex {vertex} sum to {sum:.3}")
    });
    let carried = unweighted.first().map(|vertex| {
        let count: usize = unweighted.len();
        format!(
            "{count} vertices have no weight, and follow the skin's first joint; the first is vertex {vertex}"
        )
    });
    normalized.into_iter().chain(carried).map(Warning::new).collect()
}

/// Drops the lightest influences, and reports how far that moves a vertex in the character's clips.
fn cut(mesh: &mut Mesh, character: &Character, limit: usize) -> Option<Warning> {
    let mut whole: Vec<(usize, Vec<Influence>)> = Vec::new();
    let mut most_lost: f64 = 0.0;
    for (vertex, influences) in mesh.influences.iter_mut().enumerate().filter(|(_, all)| all.len() > limit) {
        whole.push((vertex, influences.clone()));
        influences.truncate(limit);
        most_lost = most_lost.max(1.0 - rescale(influences));
    }
    let (mut error, mut worst): (f64, usize) = (0.0, whole.first()?.0);
    for model in poses(character) {
        let palette: Vec<DAffine3> = mesh.skin.iter().map(|bound| bound.matrix(&model)).collect();
        for (vertex, all) in &whole {
            let skinned = |influences: &[Influence]| -> DVec3 {
                influences
                    .iter()
                    .map(|it| palette[it.joint].transform_point3(mesh.positions[*vertex]) * it.weight)
                    .sum()
            };
            let distance: f64 = skinned(all).distance(skinned(&mesh.influences[*vertex]));
            if distance > error {
                (error, worst) = (distance, *vertex);
            }
        }
    }
    let warning = Warning::new(format!(
        "{} vertices have more than {limit} influences, and lose up to {:.1}% of their weight; \
         that moves vertex {worst} by {error:.6} at rest and in the clips",
        whole.len(),
        100.0 * most_lost
    ));
    Some(if limit < 8 { warning.with_help("allow 8 influences to keep more") } else { warning })
}

/// The model matrices of the rest pose, and of poses spread over every clip.
fn poses(character: &Character) -> impl Iterator<Item = Vec<DAffine3>> {
    let Character { skeleton, clips, .. } = character;
    let steps: usize = (POSES / clips.len().max(1)).max(2);
    let sampled = clips.iter().flat_map(move |clip| {
        (0..=steps).map(move |step| clip.sample(skeleton, clip.duration * step as f64 / steps as f64))
    });
    sampled.chain([skeleton.rest_pose()]).map(|pose| skeleton.local_to_model(&pose.joints))
}

pub(super) fn write(mesh: &Mesh, record: &mut MeshRecord, writer: &mut PackWriter) {
    let vertices: Vec<&[Influence]> =
        padded(mesh.influences.len()).map(|it| &mesh.influences[it][..]).collect();
    let fours: usize = vertices.iter().map(|influences| influences.len().div_ceil(4)).max().unwrap_or(0);
    let mut records = vec![Influences::default(); vertices.len() * fours];
    for (vertex, influences) in vertices.iter().enumerate() {
        for (index, influence) in influences.iter().enumerate() {
            let four: &mut Influences = &mut records[vertex * fours + index / 4];
            (four.joints[index % 4], four.weights[index % 4]) =
                (influence.joint as u16, influence.weight as f32);
        }
    }
    record.influences = writer.push(&records);
}
