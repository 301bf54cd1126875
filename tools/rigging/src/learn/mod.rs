//! Learns what skinning misses: corrective morphs, and small networks that weigh them by the joints' rotations.

mod algebra;
mod deformer;
mod examples;
mod morphs;
mod regions;
mod train;

use std::sync::atomic::{AtomicUsize, Ordering};

use algebra::Matrix;
pub use deformer::LearnedDeformer;
use examples::{Examples, is_set_aside};
use glam::DVec3;
use rayon::prelude::*;
use regions::Region;
use sinew_source::random::Random;
use sinew_source::{Character, Error, Pose, Result, Warning};
use train::Trained;

use super::{OnProgress, Poser, diagonal};

const FEWEST_EXAMPLES: usize = 20;
/// One example in this many is kept from training, to measure the result on.
const TEST_PARTS: usize = 8;

/// How a deformer is learned.
#[derive(Clone, Debug, PartialEq)]
pub struct LearnOptions {
    /// The most corrective morphs, over the whole character.
    pub morphs: usize,
    /// The most hidden units of one network, from 1 to 256.
    pub hidden: usize,
    /// The same seed gives the same deformer, on any number of threads.
    pub seed: u64,
}

impl Default for LearnOptions {
    fn default() -> Self {
        Self { morphs: 256, hidden: 96, seed: 0 }
    }
}

/// What [`learn`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Learned {
    /// To be [added](LearnedDeformer::add_to) to the character.
    pub deformer: LearnedDeformer,
    /// On the examples that it was trained on.
    pub seen: Gap,
    /// On those that played no part in training: one in eight.
    pub unseen: Gap,
    /// What may be wrong with the examples.
    pub warnings: Vec<Warning>,
}

/// How far the runtime's vertices lie from the true ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// How many examples it was measured on.
    pub examples: usize,
    /// The RMS and the greatest distance without the deformer.
    pub before: [f64; 2],
    /// The same with it.
    pub after: [f64; 2],
}

impl Gap {
    /// The share of the RMS distance that the deformer removes.
    pub fn removed(&self) -> f64 {
        if self.before[0] > 0.0 { 1.0 - self.after[0] / self.before[0] } else { 0.0 }
    }
}

type Example<'a> = (&'a Pose, &'a Vec<DVec3>);

/// Learns from `poses`, as clips give them before any driver, and the true shape in each: the vertices of all
/// the character's meshes, in model space.
///
/// # Errors
/// If there are too few examples, they don't fit the character, or they hold nothing to learn.
pub fn learn(
    character: &Character,
    poses: &[Pose],
    shapes: &[Vec<DVec3>],
    options: &LearnOptions,
    progress: OnProgress,
) -> Result<Learned> {
    check(character, poses, shapes, options)?;
    progress("skinning", 0.0);
    let part = |aside: bool| -> Vec<Example> {
        let all = poses.iter().zip(shapes).enumerate();
        all.filter(|(index, _)| is_set_aside(*index, poses.len(), TEST_PARTS) == aside)
            .map(|it| it.1)
            .collect()
    };
    let (seen, unseen, poser) = (part(false), part(true), Poser::new(character)?);
    let before: [f64; 2] = distances(&poser, &seen, &[])?;
    check_gap(before[0], diagonal(&poser.vertices(&poses[0])?))?;
    let deformer: LearnedDeformer =
        fit(character, &Examples::new(character, &poser, &seen)?, options, progress);
    if deformer.network_count() == 0 {
        return Err(Error::new("the joints' rotations predict nothing of what skinning misses")
            .with_help("check that shape n belongs to pose n, or add more examples"));
    }

    progress("measuring", 0.0);
    let mut corrected = Character::new(character.skeleton.clone());
    (corrected.meshes, corrected.drivers) = (character.meshes.clone(), character.drivers.clone());
    // No source's curve has a name like this.
    deformer.add_to(&mut corrected, "\u{1}")?;
    let (better, added) =
        (Poser::new(&corrected)?, vec![0.0; corrected.skeleton.curves.len() - poses[0].curves.len()]);
    let gap = |examples: &[Example], before: [f64; 2]| -> Result<Gap> {
        Ok(Gap { examples: examples.len(), before, after: distances(&better, examples, &added)? })
    };
    let (seen, unseen) = (gap(&seen, before)?, gap(&unseen, distances(&poser, &unseen, &[])?)?);
    Ok(Learned { deformer, seen, unseen, warnings: doubt(&seen, &unseen).into_iter().collect() })
}

fn fit(
    character: &Character,
    examples: &Examples,
    options: &LearnOptions,
    progress: OnProgress,
) -> LearnedDeformer {
    progress("finding morphs", 0.0);
    let regions: Vec<Region> = regions::split(examples, options.morphs, options.seed);
    let (total, done) = (regions.iter().map(|it| it.targets.ncols()).sum::<usize>(), AtomicUsize::new(0));
    let train = |region: &Region| {
        let outputs: usize = region.targets.ncols();
        if outputs == 0 {
            return (Vec::new(), Trained { network: Default::default(), weights: region.targets.clone() });
        }
        let inputs: Vec<usize> = region.inputs(examples);
        let turns: Vec<&Matrix> = inputs.iter().map(|&joint| &examples.turns[joint]).collect();
        let units: usize = options.hidden.min(examples.count() / 3);
        let trained =
            train::train(&turns, &region.targets, units, &mut Random(!options.seed ^ region.joint as u64));
        progress("training", (done.fetch_add(outputs, Ordering::Relaxed) + outputs) as f64 / total as f64);
        (inputs.iter().map(|&joint| examples.joints[joint]).collect(), trained)
    };
    let trained: Vec<(Vec<usize>, Trained)> = regions.par_iter().with_max_len(1).map(train).collect();
    progress("fitting morphs", 0.0);
    let morphs = morphs::fit(examples, &regions, &Vec::from_iter(trained.iter().map(|it| &it.1.weights)));
    let mut deformer = LearnedDeformer::new(character);
    for ((joints, trained), morphs) in trained.into_iter().zip(morphs) {
        deformer.push(character, &joints, trained.network, &morphs, &examples.units);
    }
    deformer
}

fn check(character: &Character, poses: &[Pose], shapes: &[Vec<DVec3>], options: &LearnOptions) -> Result<()> {
    let (skeleton, count) = (&character.skeleton, poses.len());
    let vertices: usize = character.meshes.iter().map(|mesh| mesh.positions.len()).sum();
    let misfits = |pose: &Pose| {
        (pose.joints.len(), pose.curves.len()) != (skeleton.joints.len(), skeleton.curves.len())
            || pose.joints.iter().any(|joint| !joint.to_affine().is_finite())
    };
    if options.morphs == 0 || !(1..=256).contains(&options.hidden) {
        Err(Error::new("it needs 1 or more morphs, and 1 to 256 hidden units"))
    } else if vertices == 0 {
        Err(Error::new("it has no mesh"))
    } else if count != shapes.len() {
        Err(Error::new(format!("there are {count} poses, but {} shapes", shapes.len())))
    } else if count < FEWEST_EXAMPLES {
        Err(Error::new(format!("there are {count} examples, and it takes at least {FEWEST_EXAMPLES}"))
            .with_help("a few hundred suit a whole body; `sinew poses` writes them"))
    } else if let Some(index) = poses.iter().position(misfits) {
        Err(Error::new("it needs a finite value for each joint and curve").at(format!("pose {index}")))
    } else {
        let check = |(index, shape): (usize, &Vec<DVec3>)| {
            super::frames::check_frame(shape, vertices).map_err(|error| error.at(format!("shape {index}")))
        };
        shapes.iter().enumerate().try_for_each(check)
    }
}

fn check_gap(rms: f64, size: f64) -> Result<()> {
    if rms <= 2e-6 * size {
        Err(Error::new("skinning already gives these shapes, so there is nothing to learn"))
    } else if rms > 0.2 * size {
        Err(Error::new(format!(
            "the shapes lie {:.0}% of the character's size from its skinned mesh",
            100.0 * rms / size
        ))
        .with_help("check their unit, their axes, their vertex order, and that shape n belongs to pose n"))
    } else {
        Ok(())
    }
}

fn doubt(seen: &Gap, unseen: &Gap) -> Option<Warning> {
    let [on_seen, on_unseen] = [seen, unseen].map(|gap| 100.0 * gap.removed());
    let cause =
        format!("it removes {on_unseen:.0}% of the gap on unseen poses, and {on_seen:.0}% on its examples");
    if on_seen - on_unseen > 10.0 {
        Some(Warning::new(cause).with_help("there are too few examples, or they are too alike: add more"))
    } else {
        let help =
            "allow more morphs; what depends on speed or on contact with other things can't be learned";
        (on_unseen < 60.0).then(|| Warning::new(cause).with_help(help))
    }
}

/// The RMS and the greatest. `added` are the values of curves that the poses lack.
fn distances(poser: &Poser, examples: &[Example], added: &[f64]) -> Result<[f64; 2]> {
    let measure = |&(pose, shape): &Example| -> Result<[f64; 2]> {
        let pose = Pose { joints: pose.joints.clone(), curves: [&pose.curves, added].concat() };
        let squares = poser.vertices(&pose)?.into_iter().zip(shape).map(|(a, b)| a.distance_squared(*b));
        Ok(squares
            .fold([0.0; 2], |[sum, most], square| [sum + square / shape.len() as f64, most.max(square)]))
    };
    let each: Vec<[f64; 2]> =
        examples.par_iter().map(measure).collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
    let mean: f64 = each.iter().map(|it| it[0]).sum::<f64>() / each.len() as f64;
    Ok([mean, each.iter().map(|it| it[1]).fold(0.0, f64::max)].map(f64::sqrt))
}
