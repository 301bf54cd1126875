//! How unusual a row's way of standing is. A search always wants 0. Without it, any moment in which the actor's feet
//! are still is as good a rest as another, even if the actor is bent over.

use glam::{DVec3, DVec4};
use rayon::prelude::*;
use sinew_source::Skeleton;
use sinew_source::edit::Mirror;
use sinew_source::surface::quantile;

use super::runs::{Run, seen_from};

/// How many poses a second are judged.
const RATE: f64 = 10.0;
/// A row answers for the poses of this many seconds after it.
const AHEAD: f64 = 0.8;
/// A root that goes further than these sizes of the body and these radians in half a second isn't standing.
const TRAVEL: f64 = 0.15;
const TURN: f64 = 0.35;
/// This share of the standing poses count as usual.
const USUAL: f64 = 0.5;
/// In sizes of the body. It keeps one wild pose from coarsening the steps of all rows.
const MOST: f64 = 0.25;

struct Stand {
    run: usize,
    time: f64,
    tags: u32,
    joints: Vec<DVec3>,
}

/// For each run, the times at which it stands unusually, and by how far.
pub(super) struct Postures(Vec<Vec<(f64, f64)>>);

impl Postures {
    /// Each set of tags has its own usual stand. The `mirror` comes with a point of its plane.
    pub fn new(skeleton: &Skeleton, runs: &[Run], mirror: Option<(&Mirror, DVec3)>, size: f64) -> Self {
        let mut stands: Vec<Stand> = runs
            .par_iter()
            .enumerate()
            .flat_map_iter(|(index, run)| stands(skeleton, index, run, size))
            .collect();
        stands.sort_by_key(|stand| stand.tags);
        // Long bones count for more, so that fingers don't outvote the spine.
        let rest = skeleton.rest_model();
        let bones = skeleton.joints.iter().zip(&rest).map(|(joint, own)| {
            joint.parent.map_or(0.0, |it| rest[it].translation.distance(own.translation))
        });
        let (bones, mut found): (Vec<f64>, _) = (bones.collect(), vec![Vec::new(); runs.len()]);
        for group in stands.chunk_by(|a, b| a.tags == b.tags) {
            let usual: Vec<DVec3> = (0..bones.len()).map(|joint| usual_place(group, joint, mirror)).collect();
            let distance = |stand: &Stand| {
                let squares = stand
                    .joints
                    .iter()
                    .zip(&usual)
                    .zip(&bones)
                    .map(|((own, usual), bone)| bone * own.distance_squared(*usual));
                (squares.sum::<f64>() / bones.iter().sum::<f64>().max(1e-9)).sqrt()
            };
            let allowed: f64 = quantile(group.iter().map(distance), USUAL);
            for stand in group {
                found[stand.run].push((stand.time, (distance(stand) - allowed).clamp(0.0, MOST * size)));
            }
        }
        found.iter_mut().for_each(|run: &mut Vec<(f64, f64)>| run.sort_by(|a, b| a.0.total_cmp(&b.0)));
        Self(found)
    }

    /// In the skeleton's units.
    pub fn at(&self, run: usize, time: f64) -> f64 {
        let later = &self.0[run][self.0[run].partition_point(|it| it.0 < time - 1.0 / RATE)..];
        later.iter().take_while(|it| it.0 < time + AHEAD).map(|it| it.1).fold(0.0, f64::max)
    }
}

fn stands<'r>(
    skeleton: &'r Skeleton,
    index: usize,
    run: &'r Run,
    size: f64,
) -> impl Iterator<Item = Stand> + 'r {
    let rows = run.rows.iter().enumerate().step_by(((run.rate / RATE) as usize).max(1));
    rows.filter_map(move |(row, kind)| {
        let time: f64 = run.time(row);
        let step: DVec4 = seen_from(run.root_at(time), run.root_at(time + 0.5));
        (step.truncate().length() < TRAVEL * size && step.w.abs() < TURN).then(|| {
            let joints = (0..skeleton.joints.len())
                .map(|joint| run.clip.model_matrix(skeleton, joint, time).translation);
            Stand { run: index, time, tags: kind.tags, joints: joints.collect() }
        })
    })
}

/// The median, which is made symmetric if there is a mirror, so that a row and its image are judged alike.
fn usual_place(stands: &[Stand], joint: usize, mirror: Option<(&Mirror, DVec3)>) -> DVec3 {
    let median = |joint: usize| {
        DVec3::from([0, 1, 2].map(|axis| quantile(stands.iter().map(|it| it.joints[joint][axis]), 0.5)))
    };
    let Some((mirror, middle)) = mirror else { return median(joint) };
    let mut image: DVec3 = median(mirror.joints[joint].partner);
    image[mirror.axis] = 2.0 * middle[mirror.axis] - image[mirror.axis];
    0.5 * (median(joint) + image)
}
