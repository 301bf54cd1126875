//! The bones' motion for given weights: in each frame, one Procrustes problem after another.

use faer::{MatMut, MatRef};
use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4};
use rayon::prelude::*;

use super::products::{columns_of, multiply};
use super::rotation::best_rotation;
use super::{Fit, Samples};

/// Frames that go through the points together.
const FRAMES_A_JOB: usize = 16;
const POINTS_A_BLOCK: usize = 128;

/// A sum of places times homogeneous rest positions, by column.
type Moment = [DVec3; 4];

/// Consecutive points, which few of the bones move.
struct Block {
    /// Those of them that are free.
    bones: Vec<usize>,
    /// For each point and each of `bones`: its homogeneous rest position, times its weight and mass.
    shares: Vec<[f64; 4]>,
}

/// What the weights make of the problem, which is the same in every frame.
struct Equations {
    /// For each two bones, the second moments of the points that they share.
    overlaps: Vec<f64>,
    /// Those of each bone's own points, which `overlaps` leaves out.
    spreads: Vec<DMat4>,
    blocks: Vec<Block>,
}

impl Equations {
    /// Moves each free bone, `sweeps` times over, to where it best makes up what the others leave.
    fn solve(&self, samples: &Samples, first_frame: usize, frames: &mut [Vec<DAffine3>], sweeps: usize) {
        let (bones, height) = (self.spreads.len(), 3 * frames.len());
        let moments: Vec<f64> = moments(samples, &self.blocks, bones, 3 * first_frame, height);
        let (mut columns, mut made) = (columns_of(frames), vec![0.0; 4 * height]);
        // Kept bones have no spread. One that barely moves anything would have to fly far to matter.
        let moving = (0..bones).filter(|&bone| self.spreads[bone].w_axis.w > 1e-3);
        for bone in (0..sweeps).flat_map(|_| moving.clone()) {
            multiply(
                MatMut::from_column_major_slice_mut(&mut made, height, 4),
                MatRef::from_column_major_slice(&columns, height, 4 * bones),
                MatRef::from_row_major_slice(&self.overlaps[16 * bones * bone..][..16 * bones], 4 * bones, 4),
            );
            let own = 4 * height * bone..4 * height * (bone + 1);
            let (wanted, own) = (&moments[own.clone()], &mut columns[own]);
            for (frame, matrices) in frames.iter_mut().enumerate() {
                let places: [usize; 4] = [0, 1, 2, 3].map(|column| column * height + 3 * frame);
                let left = |at: usize| DVec3::from_slice(&wanted[at..]) - DVec3::from_slice(&made[at..]);
                matrices[bone] = procrustes(places.map(left), &self.spreads[bone], matrices[bone].matrix3);
                for (at, column) in places.into_iter().zip(matrices[bone].to_cols_array_2d()) {
                    own[at..at + 3].copy_from_slice(&column);
                }
            }
        }
    }
}

impl Fit {
    pub(super) fn solve_motion(&mut self, samples: &Samples, sweeps: usize) {
        if self.bones() > self.kept {
            let equations: Equations = self.equations(samples);
            let jobs = self.motion.par_chunks_mut(FRAMES_A_JOB).enumerate();
            jobs.for_each(|(job, frames)| equations.solve(samples, job * FRAMES_A_JOB, frames, sweeps));
        }
    }

    /// Solves each frame again from the one before, and takes that unless it is much worse. Two poses
    /// of the bones can give one shape, and a flip from one to the other would show between the frames.
    pub(super) fn follow_through(&mut self, samples: &Samples, sweeps: usize) {
        const MUCH_WORSE: f64 = 2.5;
        let equations: Equations = self.equations(samples);
        for frame in 1..samples.frames {
            let mut followed =
                [[&self.motion[frame][..self.kept], &self.motion[frame - 1][self.kept..]].concat()];
            equations.solve(samples, frame, &mut followed, sweeps);
            let error = |matrices: &[DAffine3]| {
                samples.mean(self.weights.iter().zip(&self.rest).enumerate().map(
                    |(point, (influences, &rest))| {
                        let moved =
                            influences.iter().map(|it| matrices[it.joint].transform_point3(rest) * it.weight);
                        moved.sum::<DVec3>().distance_squared(samples.path(point)[frame].into())
                    },
                ))
            };
            if error(&followed[0]) < MUCH_WORSE * error(&self.motion[frame]) {
                [self.motion[frame]] = followed;
            }
        }
    }

    fn equations(&self, samples: &Samples) -> Equations {
        let bones: usize = self.bones();
        let mut overlaps: Vec<DMat4> = vec![DMat4::ZERO; bones * bones];
        for ((influences, &rest), &mass) in self.weights.iter().zip(&self.rest).zip(&samples.masses) {
            let square: DMat4 = square(rest) * mass;
            for own in influences.iter().filter(|it| it.joint >= self.kept) {
                for other in influences {
                    overlaps[own.joint * bones + other.joint] += square * (own.weight * other.weight);
                }
            }
        }
        let own = |bone: usize| std::mem::replace(&mut overlaps[bone * bones + bone], DMat4::ZERO);
        let spreads: Vec<DMat4> = (0..bones).map(own).collect();
        let blocks = (0..samples.points()).step_by(POINTS_A_BLOCK).map(|start| self.block(samples, start));
        Equations {
            overlaps: overlaps.iter().flat_map(DMat4::to_cols_array).collect(),
            spreads,
            blocks: blocks.collect(),
        }
    }

    fn block(&self, samples: &Samples, start: usize) -> Block {
        let points = start..samples.points().min(start + POINTS_A_BLOCK);
        let mut is_used: Vec<bool> = vec![false; self.bones()];
        self.weights[points.clone()].iter().flatten().for_each(|it| is_used[it.joint] = true);
        let bones: Vec<usize> = (self.kept..self.bones()).filter(|&bone| is_used[bone]).collect();
        let mut shares: Vec<[f64; 4]> = vec![[0.0; 4]; points.len() * bones.len()];
        for point in points {
            for influence in &self.weights[point] {
                if let Ok(place) = bones.binary_search(&influence.joint) {
                    let share: DVec4 =
                        self.rest[point].extend(1.0) * (influence.weight * samples.masses[point]);
                    shares[(point - start) * bones.len() + place] = share.into();
                }
            }
        }
        Block { bones, shares }
    }

    /// Adds a bone that moves as the points of `patch` do, and otherwise as the bone `like`.
    pub(super) fn push_bone(&mut self, samples: &Samples, patch: &[usize], like: Option<usize>) {
        let spread: DMat4 = patch.iter().map(|&point| square(self.rest[point])).sum();
        for (frame, matrices) in self.motion.iter_mut().enumerate() {
            let mut moment = Moment::default();
            for &point in patch {
                let (place, rest) = (DVec3::from(samples.path(point)[frame]), self.rest[point].extend(1.0));
                moment.iter_mut().zip(rest.to_array()).for_each(|(column, part)| *column += place * part);
            }
            let guess = like.map(|bone| best_rotation(matrices[bone].matrix3, DMat3::IDENTITY));
            matrices.push(procrustes(moment, &spread, guess.unwrap_or(DMat3::IDENTITY)));
        }
    }

    /// Carries the free bones on past where they have come from `before`, by `share` of the way.
    pub(super) fn overshoot(&mut self, before: &[Vec<DAffine3>], share: f64) {
        let (kept, centres) = (self.kept, self.centres());
        self.motion.par_iter_mut().zip(before).with_min_len(FRAMES_A_JOB).for_each(|(now, before)| {
            for ((now, before), &centre) in now.iter_mut().zip(before).zip(&centres).skip(kept) {
                let place: DVec3 = now.transform_point3(centre).lerp(before.transform_point3(centre), -share);
                let turn = best_rotation(now.matrix3 * (1.0 + share) - before.matrix3 * share, now.matrix3);
                *now = DAffine3::from_mat3_translation(turn, place - turn * centre);
            }
        });
    }
}

fn square(rest: DVec3) -> DMat4 {
    let point: DVec4 = rest.extend(1.0);
    DMat4::from_cols(point * point.x, point * point.y, point * point.z, point)
}

/// Each bone's four columns of [`Moment`]s, for `height` of the paths' numbers from `top` on.
fn moments(samples: &Samples, blocks: &[Block], bones: usize, top: usize, height: usize) -> Vec<f64> {
    let (mut moments, mut part) = (vec![0.0; 4 * bones * height], vec![0.0; 4 * bones * height]);
    let paths = samples.paths.chunks(POINTS_A_BLOCK * samples.frames);
    for (block, paths) in blocks.iter().zip(paths).filter(|(block, _)| !block.bones.is_empty()) {
        let (points, width) = (paths.len() / samples.frames, 4 * block.bones.len());
        multiply(
            MatMut::from_column_major_slice_mut(&mut part[..height * width], height, width),
            MatRef::from_column_major_slice(paths.as_flattened(), 3 * samples.frames, points)
                .subrows(top, height),
            MatRef::from_row_major_slice(block.shares.as_flattened(), points, width),
        );
        for (&bone, part) in block.bones.iter().zip(part.chunks(4 * height)) {
            moments[4 * height * bone..].iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
        }
    }
    moments
}

fn procrustes(moment: Moment, spread: &DMat4, guess: DMat3) -> DAffine3 {
    let mass: f64 = spread.w_axis.w;
    let centre: DVec3 = spread.w_axis.truncate() / mass;
    let column = |axis: usize| moment[axis] - moment[3] * centre[axis];
    // The second term keeps the rounding errors of a single point from turning it.
    let covariance = DMat3::from_cols(column(0), column(1), column(2)) + guess * (1e-12 * mass);
    let turn: DMat3 = best_rotation(covariance, guess);
    DAffine3::from_mat3_translation(turn, moment[3] / mass - turn * centre)
}
