//! Turns a clip's frames into splines and residuals.

use glam::{DMat3, DVec3, DVec4, Vec4Swizzles};
use rayon::prelude::*;
use sinew_formats::records::LANES;
use sinew_source::Pose;

use super::chart::Chart;
use super::descent::Descent;
use super::field::Field;
use super::knots::Knots;
use super::probes::{self, Probe};
use super::problem::{Effect, Problem};
use super::residuals::{COARSEST, LIKELY, Residuals};
use super::spline::{Grid, Signal, Spline};
use crate::channel::{Channel, Kind, PerChannel};
use crate::frames::Frames;
use crate::layout::Layout;
use crate::plan::Plan;
use crate::timeline::Timeline;

/// How many frames are looked at to see what a channel's errors cost.
const SAMPLES: usize = 48;
/// The share of the tolerance up to which a chart's origin alone may stand for a constant rotation.
const ORIGIN_SHARE: f64 = 0.05;
/// A rotation's steps stay so small, about 3°, that its effect is straight, however loose the tolerance.
const LARGEST_TURN: f64 = 0.012;

/// A channel that has numbers at every frame.
pub(super) struct Track {
    pub channel: Channel,
    pub chart: Chart,
    pub splines: [Spline; 3],
    /// The code of each number's finest step.
    pub finest: [u8; 3],
    numbers: Vec<DVec3>,
    probes: Vec<Probe>,
}

/// The tracks of a clip, before their residuals are known.
pub(super) struct Encoder<'a> {
    pub plan: &'a Plan<'a>,
    pub timeline: &'a Timeline,
    /// In the order in which they are rounded: down the skeleton.
    pub tracks: Vec<Track>,
    /// What the other channels decode to.
    still: Pose,
    share: f64,
}

impl<'a> Encoder<'a> {
    pub fn new(plan: &'a Plan, layout: &Layout, timeline: &'a Timeline, frames: &Frames, share: f64) -> Self {
        let (mut tracks, mut still) = (Vec::new(), plan.still.clone());
        for block in layout.moving.iter().filter(|block| block.channels().any(|it| plan.animates(it))) {
            for (lane, channel) in block.channels().enumerate() {
                if !plan.animates(channel) && channel.kind != Kind::Rotation {
                    continue;
                }
                let values: Vec<DVec4> =
                    (0..frames.count).map(|frame| frames.value(frame, block, lane)).collect();
                if !plan.animates(channel) {
                    let origin = Chart::around(channel.read(&plan.still)).value(DVec3::ZERO);
                    if origin.distance(channel.read(&plan.still)) * plan.metric.levers[channel] < ORIGIN_SHARE
                    {
                        channel.write(&mut still, origin);
                        continue;
                    }
                }
                tracks.push(Track::new(channel, &values));
            }
        }
        let order = |kind| [Kind::Translation, Kind::Rotation, Kind::Scale].iter().position(|&it| it == kind);
        tracks.sort_by_key(|Track { channel, .. }| {
            (channel.kind == Kind::Curve, channel.index, order(channel.kind))
        });

        let mut tracked = PerChannel::from_fn(&still, |_| false);
        tracks.iter().for_each(|track| tracked[track.channel] = true);
        let motion = &plan.motion;
        let mut probes =
            probes::assign(motion.skeleton, &motion.pose(0.0), &plan.metric.shells, |it| tracked[it]);
        tracks.iter_mut().for_each(|track| track.probes = std::mem::take(&mut probes[track.channel]));

        let mut encoder = Self { plan, timeline, tracks, still, share };
        encoder.align_charts();
        encoder
    }

    fn descent(&self, frame: usize) -> Descent<'a> {
        let mut stored = self.still.clone();
        for track in &self.tracks {
            track.channel.write(&mut stored, track.chart.value(track.numbers[frame]));
        }
        Descent::new(self.plan, self.timeline.source_time(frame), stored)
    }

    fn effects(&self, track: &Track, descent: &mut Descent, frame: usize) -> Vec<Effect> {
        descent.effects(track.channel, track.chart.slopes(track.numbers[frame]), &track.probes, self.share)
    }

    /// For each track, `summary` of its effects at some frames from all over the clip.
    fn sample<T: Send>(&self, summary: impl Fn(&[Effect]) -> T + Sync) -> Vec<Vec<T>> {
        let frames = self.timeline.times.len();
        let at_frame = |frame: usize| -> Vec<T> {
            let mut descent = self.descent(frame);
            self.tracks.iter().map(|track| summary(&self.effects(track, &mut descent, frame))).collect()
        };
        let by_frame: Vec<Vec<T>> =
            (0..frames).into_par_iter().step_by(frames.div_ceil(SAMPLES)).map(at_frame).collect();
        let mut by_track: Vec<Vec<T>> = self.tracks.iter().map(|_| Vec::new()).collect();
        for summaries in by_frame {
            by_track.iter_mut().zip(summaries).for_each(|(all, summary)| all.push(summary));
        }
        by_track
    }

    fn align_charts(&mut self) {
        let costs =
            self.sample(|effects| effects.iter().map(|it| it.slopes.transpose() * it.slopes).sum::<DMat3>());
        self.tracks.par_iter_mut().zip(costs).for_each(|(track, costs)| {
            track.chart.align(costs.into_iter().sum(), &mut track.numbers);
        });
    }

    /// Gives every track its steps and splines.
    pub fn fit_splines(&mut self) -> Grid {
        let lengths = |it: &Effect| DVec3::from_array([0, 1, 2].map(|axis| it.slopes.col(axis).length()));
        let levers = self.sample(|effects| effects.iter().map(lengths).fold(DVec3::ZERO, DVec3::max));
        let mut signals: Vec<Signal> = Vec::new();
        for (track, levers) in self.tracks.iter_mut().zip(levers) {
            let largest = if track.channel.kind == Kind::Rotation { LARGEST_TURN } else { f64::MAX };
            let likely = (1.0 / levers.into_iter().fold(DVec3::ZERO, DVec3::max)).min(DVec3::splat(largest));
            track.finest = likely
                .to_array()
                .map(|size| Field::covering(size / 2.0, 0).step.saturating_sub(LIKELY).min(255 - COARSEST));
            signals.extend((0..3).map(|axis| Signal {
                values: track.numbers.iter().map(|numbers| numbers[axis]).collect(),
                step: track.likely_step()[axis],
            }));
        }
        let grid = Grid::choose(&signals, self.timeline.times.len());
        self.tracks.par_iter_mut().zip(signals.par_chunks(3)).for_each(|(track, signals)| {
            track.splines = [0, 1, 2].map(|axis| grid.fit(&signals[axis].values, signals[axis].step).0);
        });
        grid
    }

    pub fn round_knots(&mut self, layout: &Layout, grid: &Grid) -> Knots {
        let mut splines: Vec<(usize, &mut Spline)> = Vec::new();
        for Track { channel, splines: own, .. } in &mut self.tracks {
            splines
                .extend((layout.places[*channel]..).step_by(LANES).zip(own).take(channel.kind.components()));
        }
        splines.sort_by_key(|(place, _)| *place);
        Knots::round(&mut splines, grid.knot_count())
    }

    /// The residuals of every track over `frames`, each making up for the rounding of those before it.
    pub fn segment(&self, grid: &Grid, frames: std::ops::Range<usize>) -> Vec<Residuals> {
        let mut descents: Vec<Descent> = frames.clone().map(|frame| self.descent(frame)).collect();
        let round = |track: &Track| {
            let damping = 1e-3 / (track.likely_step() * track.likely_step());
            let problem = |(frame, descent)| Problem::new(self.effects(track, descent, frame), damping);
            let problems: Vec<Problem> = frames.clone().zip(&mut descents).map(problem).collect();
            let spline = |frame| DVec3::from_array(track.splines.each_ref().map(|it| grid.value(it, frame)));
            let gaps: Vec<DVec3> = frames.clone().map(|frame| track.numbers[frame] - spline(frame)).collect();
            let residuals = Residuals::search(&problems, &gaps, track.finest);
            for (at, descent) in descents.iter_mut().enumerate() {
                let numbers = track.numbers[frames.start + at] - gaps[at] + residuals.value(at);
                descent.set(track.channel, track.chart.value(numbers));
            }
            residuals
        };
        self.tracks.iter().map(round).collect()
    }
}

impl Track {
    fn new(channel: Channel, values: &[DVec4]) -> Self {
        let chart = if channel.kind == Kind::Rotation {
            Chart::of_rotations(values)
        } else {
            let [low, high] =
                [DVec4::min, DVec4::max].map(|pick| values.iter().copied().fold(values[0], pick));
            Chart::Offset(((low + high) / 2.0).xyz().as_vec3().as_dvec3())
        };
        let numbers = chart.numbers(values);
        Self { channel, chart, numbers, splines: Default::default(), finest: [0; 3], probes: Vec::new() }
    }

    fn likely_step(&self) -> DVec3 {
        DVec3::from_array(self.finest.map(|finest| Field { width: 0, step: finest + LIKELY }.size().into()))
    }
}
