//! The examples, as what each joint does and what skinning misses at each vertex.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rayon::prelude::*;
use sinew_source::{Character, Error, Mesh, Pose, Result, Skeleton, Skinning};

use super::algebra::{Matrix, build};
use crate::Poser;
use crate::poses::carriers;

/// A vertex may depend on the joints within this many moving joints of those that skin it.
const REACH: usize = 3;

pub(super) struct Examples {
    /// The joints that turn, and deform something by that. Everything else here counts them by their place in this list.
    pub joints: Vec<usize>,
    /// For each, a column for each of `x y z w`.
    pub turns: Vec<Matrix>,
    /// For each two, how many steps apart they are.
    pub steps: Vec<Vec<usize>>,
    /// For each vertex, the nearest to each joint that skins it.
    anchors: Vec<Vec<usize>>,
    /// For each example and vertex, the morph that would close the gap, in model units.
    gaps: Vec<Vec<[f32; 3]>>,
    /// For each mesh, the model units in one of its own.
    pub units: Vec<f64>,
}

/// Whether example `index` of `count` is in the one part of `parts` that is set aside. They go in runs, since
/// a frame of an animation gives its neighbours away.
pub(super) fn is_set_aside(index: usize, count: usize, parts: usize) -> bool {
    index / (count / (8 * parts)).max(1) % parts == parts / 2
}

impl Examples {
    pub fn new(character: &Character, poser: &Poser, examples: &[(&Pose, &Vec<DVec3>)]) -> Result<Self> {
        let (skeleton, rest) = (&character.skeleton, character.skeleton.rest_model());
        let unit = |mesh: &Mesh| {
            let blend = (!mesh.positions.is_empty()).then(|| mesh.blend(0, &palette(mesh, &rest)));
            blend
                .map(|it| libm::cbrt(it.matrix3.determinant().abs()))
                .filter(|it| it.is_normal())
                .unwrap_or(1.0)
        };
        let units: Vec<f64> = character.meshes.iter().map(unit).collect();
        let prepare = |&(pose, shape): &(&Pose, &Vec<DVec3>)| -> Result<(Pose, Vec<[f32; 3]>)> {
            let (driven, skinned) = (poser.driven(pose)?, poser.vertices(pose)?);
            let model: Vec<DAffine3> = skeleton.local_to_model(&driven.joints);
            let (mut missed, mut gaps) = (shape.iter().zip(skinned).map(|(a, b)| a - b), Vec::new());
            for (mesh, &unit) in character.meshes.iter().zip(&units) {
                let palette: Vec<DAffine3> = palette(mesh, &model);
                let own = missed.by_ref().take(mesh.positions.len()).enumerate();
                gaps.extend(
                    own.map(|(vertex, gap)| unskin(mesh, vertex, &palette, unit, gap).as_vec3().to_array()),
                );
            }
            Ok((driven, gaps))
        };
        let prepared: Vec<Result<_>> = examples.par_iter().map(prepare).collect();
        let (poses, gaps): (Vec<Pose>, _) = prepared.into_iter().collect::<Result<(Vec<_>, Vec<_>)>>()?;

        let (carriers, mut joints, mut turns) = (carriers(character), Vec::new(), Vec::new());
        for (index, joint) in skeleton.joints.iter().enumerate().filter(|(index, _)| !carriers[*index]) {
            let turn = |pose: &Pose| joint.rest.rotation.inverse() * pose.joints[index].rotation;
            let all: Vec<DQuat> = poses.iter().map(turn).map(|turn| turn * turn.w.signum()).collect();
            if all.iter().any(|turn| !turn.abs_diff_eq(all[0], 1e-3)) {
                joints.push(index);
                turns.push(build(all.len(), 4, &mut |row, column| all[row].to_array()[column]));
            }
        }
        if joints.is_empty() {
            return Err(Error::new("no joint turns from one example to the next, but for the root"));
        }
        let from =
            |joint: usize| Vec::from_iter(joints.iter().map(|&other| steps(skeleton, &joints, joint, other)));
        let all_steps: Vec<Vec<usize>> = (0..skeleton.joints.len()).map(from).collect();
        let anchors = character.meshes.iter().flat_map(|mesh| anchors(mesh, &all_steps)).collect();
        let steps = joints.iter().map(|&joint| all_steps[joint].clone()).collect();
        Ok(Self { joints, turns, steps, anchors, gaps, units })
    }

    pub fn count(&self) -> usize {
        self.gaps.len()
    }

    pub fn vertex_count(&self) -> usize {
        self.anchors.len()
    }

    /// Three columns for each of `vertices`.
    pub fn gaps(&self, vertices: &[usize]) -> Matrix {
        build(self.count(), 3 * vertices.len(), &mut |row, at| {
            self.gaps[row][vertices[at / 3]][at % 3].into()
        })
    }

    /// In one clip a foot keeps time with a hand, and only the hierarchy can tell that it doesn't move it.
    pub fn may_depend(&self, vertex: usize, joint: usize) -> bool {
        self.anchors[vertex].iter().any(|&anchor| self.steps[anchor][joint] <= REACH)
    }
}

fn palette(mesh: &Mesh, model: &[DAffine3]) -> Vec<DAffine3> {
    mesh.skin.iter().map(|bound| bound.matrix(model)).collect()
}

/// How many `moving` joints the way from one joint to another passes, the last included.
fn steps(skeleton: &Skeleton, moving: &[usize], from: usize, to: usize) -> usize {
    let shared: Option<usize> = skeleton.chain(from).find(|&above| skeleton.chain(to).any(|it| it == above));
    let way = [from, to].into_iter().flat_map(|end| skeleton.chain(end).take_while(|&it| Some(it) != shared));
    way.chain(shared).filter(|joint| *joint != from && moving.binary_search(joint).is_ok()).count()
}

fn anchors(mesh: &Mesh, steps: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let nearest = |joint: Option<usize>| {
        let steps: &[usize] = &steps[joint.unwrap_or(0)];
        let least: Option<&usize> = steps.iter().min();
        Vec::from_iter((0..steps.len()).filter(|&it| steps.get(it) == least))
    };
    let of_skin: Vec<Vec<usize>> = mesh.skin.iter().map(|bound| nearest(bound.joint)).collect();
    let of_vertex = |vertex: usize| match mesh.influences.get(vertex).filter(|all| !all.is_empty()) {
        Some(all) => all.iter().flat_map(|influence| &of_skin[influence.joint]).copied().collect(),
        None => of_skin[0].clone(),
    };
    (0..mesh.positions.len()).map(of_vertex).collect()
}

/// The move before skinning that gives `gap` after it. Damped, since a twisted joint flattens its vertices.
fn unskin(mesh: &Mesh, vertex: usize, palette: &[DAffine3], unit: f64, gap: DVec3) -> DVec3 {
    if mesh.cache.is_some() {
        return DVec3::ZERO;
    }
    let mut blend: DMat3 = mesh.blend(vertex, palette).matrix3 / unit;
    if mesh.skinning == Skinning::DualQuaternion {
        // Its nearest rotation, by Newton's iteration, is close to what they blend to.
        for _ in 0..6 {
            blend = (blend + blend.inverse().transpose()) / 2.0;
        }
    }
    let moved: DVec3 =
        (blend.transpose() * blend + DMat3::IDENTITY * 1e-3).inverse() * (blend.transpose() * gap);
    if moved.as_vec3().is_finite() { moved } else { DVec3::ZERO }
}
