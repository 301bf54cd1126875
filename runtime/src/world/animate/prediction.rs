//! Where a character's root is going. A copy of its state is advanced, and no pose is made.

use bytemuck::Zeroable;
use sinew_formats::RootTransform;
use sinew_lanes::FloatMode;

use super::layer_state::{self, LayerState};
use super::layers::MAX_LAYERS;
use super::root_inertia::RootInertia;
use super::root_motion::{NOT_REPORTED, RootMotion, RootMotionMode, step_of};
use super::steering::{RootPath, root_frame};
use super::{Options, starting};
use crate::error::{Result, check_size};
use crate::graph::history::{self, Recording};
use crate::graph::matching::{self, Surroundings};
use crate::graph::state::Header;
use crate::graph::warp::Target;
use crate::graph::{Request, Segment, Update, replay};
use crate::pose::clips::Clips;
use crate::world::def::require;
use crate::world::{CharacterId, Worker, World};

/// In seconds. Blended clips that turn need steps about as short as a game's.
const LONGEST_STEP: f64 = 1.0 / 30.0;
const FURTHEST: f64 = 60.0;

/// The copy. Its graph's words and its kept commands lie in the worker.
struct Future<'f, 'a> {
    options: &'f Options<'a>,
    clips: Clips<'f>,
    worker: &'f mut Worker<'a>,
    words: usize,
    kept: usize,
    layers: &'f mut [LayerState],
    wish: Option<Request>,
    inertia: Option<RootInertia>,
    targets: &'f [Target],
    /// Its frame is the root's before the present advance.
    surroundings: Surroundings<'f>,
    /// Of that advance, and of all before it.
    path: RootPath,
    cues: usize,
    root: RootTransform,
}

impl World<'_> {
    /// Writes the step from where the character stands to where its root motion will have carried it after each of
    /// `seconds`, if nothing is set in between. Transitions, smoothed parameters, slots, searches and warps all run their course.
    ///
    /// It changes nothing, and costs about one advance for each thirtieth of a second. The flock's steering isn't foreseen.
    /// # Errors
    /// If `id` is stale, its crowd has root motion off, `path` is too short, or `seconds` don't ascend from 0 to at most 60.
    pub fn predict_root(&mut self, id: CharacterId, seconds: &[f64], path: &mut [RootMotion]) -> Result {
        let (place, time_scale) = (self.core.place(id)?, f64::from(self.time_scale(id)?));
        let (animation, worker) = (&self.features.animation, self.workers[0].get_mut());
        let (options, words) = (&animation.crowds[place.crowd], animation.states.row(place));
        (options.root_motion != RootMotionMode::Off).then_some(()).ok_or(NOT_REPORTED)?;
        check_size("path", seconds.len() * size_of::<RootMotion>(), size_of_val(path))?;
        let is_in_range = seconds.iter().all(|time| (0.0..=FURTHEST).contains(time));
        require(is_in_range && seconds.is_sorted(), "the times must ascend, from 0 to at most 60 seconds")?;

        let mut layers = [LayerState::zeroed(); MAX_LAYERS];
        let in_use = layer_state::in_use(self.features.layers.states.row(place));
        layers[..in_use.len()].copy_from_slice(in_use);
        copy(worker.rehearsal, words);
        copy(worker.spliced, animation.commands.row(place));
        copy(worker.kept_changes, animation.changes.row(place));
        let mut future = Future {
            options,
            clips: self.features.clips.of(place.crowd),
            worker,
            words: words.len(),
            kept: words
                .first()
                .map_or(0, |word| bytemuck::cast_ref::<u64, Header>(word).command_count.into()),
            layers: &mut layers[..in_use.len()],
            wish: animation.wishes.row(place).first().copied().filter(|wish| wish.is_some()),
            inertia: animation.root_inertias.row(place).first().copied(),
            targets: self.features.warp_targets.targets.row(place),
            surroundings: Surroundings {
                frame: root_frame(&self.core.crowds[place.crowd], &self.core.transforms.row(place)[0]),
                space: &self.core.space,
                velocity: self.features.flock.matched_velocity(place),
                slot: place.slot,
                backend: self.core.backend,
            },
            path: RootPath::default(),
            cues: 0,
            root: RootTransform::IDENTITY,
        };
        FloatMode::STANDARD.run(|| {
            let mut now = 0.0;
            for (&time, step) in seconds.iter().zip(path) {
                let steps = libm::ceil((time - now) / LONGEST_STEP);
                (0..steps as u32).for_each(|_| future.advance(time_scale * (time - now) / steps));
                let crowd = &self.core.crowds[place.crowd];
                (*step, now) = (RootMotion::of(future.root, crowd).through(&crowd.space.outward), time);
            }
        });
        Ok(())
    }
}

fn copy<T: Copy>(to: &mut [T], from: &[T]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}

impl Future<'_, '_> {
    fn advance(&mut self, seconds: f64) {
        if let Some(graph) = self.options.graph.filter(|_| self.options.shape.matches) {
            matching::steer(graph, &mut self.worker.rehearsal[..self.words], &self.surroundings, seconds);
        }
        self.take_segments(seconds);
        let (words, cues) = (&mut self.worker.rehearsal[..self.words], &self.worker.graph.cues[..self.cues]);
        let step = core::mem::take(&mut self.path).finish(self.options, words, cues, seconds);
        (self.root, self.surroundings.frame) = (self.root.then(step), self.surroundings.frame.after(step));
    }

    fn take_segments(&mut self, seconds: f64) {
        let options = self.options;
        let Some(graph) = options.graph else {
            for seconds in self.wish.map(|_| 0.0).into_iter().chain([seconds]) {
                let worker = &mut *self.worker;
                let cues = layer_state::cues_ahead(
                    self.layers,
                    &self.clips,
                    seconds,
                    worker.commands,
                    worker.graph.cues,
                );
                self.take(Segment { seconds, cues, ..Segment::default() });
            }
            return;
        };
        let mut update = Update::new(graph, &options.shape, seconds, self.wish.is_some());
        while let Some(segment) =
            update.next(&self.clips, &mut self.worker.rehearsal[..self.words], &mut self.worker.graph)
        {
            self.take(segment);
        }
    }

    /// What an advance does with a segment, as far as it bears on the root.
    fn take(&mut self, mut segment: Segment) {
        let (options, worker) = (self.options, &mut *self.worker);
        segment.add_request(&mut worker.graph, self.wish.take());
        if let Some(inertia) = self.inertia.as_mut().filter(|_| segment.requests > 0 && self.kept > 0) {
            let len = starting::prepare(options, segment, 1.0, false, worker);
            let old = Recording {
                commands: worker.spliced.get(..self.kept).unwrap_or_default(),
                changes: worker.kept_changes,
            };
            let new = Recording { commands: &worker.commands[..len], changes: worker.changes };
            let (words, requests) =
                (&mut worker.rehearsal[..self.words], &worker.graph.requests[..segment.requests]);
            inertia.start(options, words, &self.clips, [old, new], requests);
        }
        let words = &mut worker.rehearsal[..self.words];
        let coasted =
            self.inertia.as_mut().map_or([0.0; 4], |inertia| inertia.coast(options, words, segment.seconds));
        let mut cues = &worker.graph.cues[..segment.cues];
        let (own, frame) = (step_of(options, &self.clips, cues, coasted), || self.surroundings.frame);
        self.path.add((options, &self.clips), (words, self.targets), (cues, segment.seconds), frame, own);
        if let Some(graph) = options.graph.filter(|_| segment.is_changing) {
            cues = replay(graph, words, &mut worker.graph);
        }
        self.cues = cues.len();
        self.kept =
            history::record(cues, segment.seconds as f32, worker.spliced, worker.kept_changes, self.kept);
    }
}
