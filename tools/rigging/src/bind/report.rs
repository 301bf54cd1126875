//! How good a binding is, in the character's own clips.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use sinew_source::volume::edges;
use sinew_source::{Character, Mesh, Warning};

use super::placement::is_skinned;

/// The clips are measured on about this many poses.
const POSES: usize = 256;

/// What [`bind`](super::bind) did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BindReport {
    /// The meshes that have new weights.
    pub meshes: Vec<usize>,
    /// The joints that move them.
    pub joints: Vec<usize>,
    /// How many connected pieces they are, once their seams are closed.
    pub pieces: usize,
    /// The share of their surface that sees its nearest bone from within.
    pub visible: f64,
    /// Their height at rest.
    pub height: f64,
    /// How much their edges change in length in the clips, as the RMS over the RMS length. `None` without clips.
    pub stretch: Option<f64>,
    /// The RMS and the greatest distance from the weights that they had, in the clips. `None` if they had none.
    pub difference: Option<[f64; 2]>,
    /// What was odd or guessed.
    pub warnings: Vec<Warning>,
}

impl BindReport {
    /// `old` are its meshes as they were.
    pub(super) fn measure(&mut self, character: &Character, old: &[Mesh]) {
        let Character { skeleton, clips, .. } = character;
        let meshes: Vec<&Mesh> = self.meshes.iter().map(|&mesh| &character.meshes[mesh]).collect();
        let rest: Vec<Vec<DVec3>> = meshes.iter().map(|mesh| skinned(mesh, &skeleton.rest_model())).collect();
        let heights = rest.iter().flatten().map(|vertex| vertex.y);
        self.height = heights.clone().fold(f64::MIN, f64::max) - heights.fold(f64::MAX, f64::min);

        let steps: usize = (POSES / clips.len().max(1)).clamp(2, 32);
        let measure = |sample: usize| {
            let clip = &clips[sample / steps];
            let pose = clip.sample(skeleton, clip.duration * (sample % steps) as f64 / steps as f64);
            let model: Vec<DAffine3> = skeleton.local_to_model(&pose.joints);
            let (mut stretch, mut difference) = (Squares::default(), Squares::default());
            for ((mesh, old), rest) in meshes.iter().zip(old).zip(&rest) {
                let now: Vec<DVec3> = skinned(mesh, &model);
                for [a, b] in mesh.triangles.iter().flat_map(|it| edges(&it.map(|it| it as usize))) {
                    let length: f64 = rest[a].distance(rest[b]);
                    stretch.add(now[a].distance(now[b]) - length, length * length);
                }
                if is_skinned(old) {
                    now.iter()
                        .zip(skinned(old, &model))
                        .for_each(|(a, b)| difference.add(a.distance(b), 1.0));
                }
            }
            [stretch, difference]
        };
        let all: Vec<[Squares; 2]> = (0..steps * clips.len()).into_par_iter().map(measure).collect();
        let rms = |which: usize| {
            let total = |part: fn(&Squares) -> f64| all.iter().map(|it| part(&it[which])).sum::<f64>();
            Some((total(|it| it.sum) / total(|it| it.divisor)).sqrt()).filter(|rms| rms.is_finite())
        };
        self.stretch = rms(0);
        self.difference = rms(1).map(|rms| [rms, all.iter().map(|it| it[1].most).fold(0.0, f64::max)]);
    }
}

#[derive(Default)]
struct Squares {
    sum: f64,
    divisor: f64,
    most: f64,
}

impl Squares {
    fn add(&mut self, value: f64, divisor: f64) {
        *self = Self {
            sum: self.sum + value * value,
            divisor: self.divisor + divisor,
            most: self.most.max(value),
        };
    }
}

fn skinned(mesh: &Mesh, model: &[DAffine3]) -> Vec<DVec3> {
    let palette: Vec<DAffine3> = mesh.skin.iter().map(|bound| bound.matrix(model)).collect();
    (0..mesh.positions.len())
        .map(|it| mesh.blend(it, &palette).transform_point3(mesh.positions[it]))
        .collect()
}
