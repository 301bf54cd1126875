//! Many characters, each with a mind of its own, whose frames are timed.

use std::f32::consts::TAU;
use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec2, Vec3};
use sinew_runtime::jobs::Pool;
use sinew_runtime::{
    Agent, Budget, CharacterId, ClipKind, Detail, FrameStats, Goal, Layer, RootMotionMode, World,
};
use sinew_tools::{Error, Result};

use super::graph::value_of;
use super::stage::Stage;
use super::{FrameTimes, STAGES};
use crate::asset::Asset;

/// How long a character keeps its parameters.
const SECONDS_BETWEEN_CHANGES: f64 = 4.0;

#[derive(Clone, Copy, PartialEq)]
pub enum BudgetKind {
    Unlimited,
    Milliseconds,
    Joints,
}

#[derive(Clone, Copy, PartialEq)]
pub struct CrowdSettings {
    pub count: usize,
    pub workers: usize,
    pub budget: BudgetKind,
    pub milliseconds: f64,
    pub joints: u64,
    pub max_interval: u8,
    /// Whether those outside the view go without a pose.
    pub cull: bool,
    /// How many of the nearest are drawn in full. The others are a few plain bones.
    pub solid: usize,
    /// Whether they walk as a flock, if the pack has one.
    pub flocks: bool,
}

impl Default for CrowdSettings {
    fn default() -> Self {
        Self {
            count: 1000,
            workers: Self::max_workers(),
            budget: BudgetKind::Unlimited,
            milliseconds: 2.0,
            joints: 100_000,
            max_interval: 8,
            cull: false,
            solid: 200,
            flocks: true,
        }
    }
}

impl CrowdSettings {
    pub fn max_workers() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    /// Up to 400 MB of palettes, all of which are uploaded for each frame.
    pub fn max_count(asset: &Asset) -> usize {
        (400_000_000 / (48 * (asset.rest.len() + 4))).clamp(1, 100_000)
    }
}

pub struct Crowd {
    pub stage: Stage,
    pool: Pool,
    settings: CrowdSettings,
    pub members: Vec<(CharacterId, Affine3A)>,
    /// The members in view, by their index, the nearest first.
    pub in_view: Vec<usize>,
    pub radius: f32,
    pub flocks: bool,
    random: Rng,
    /// How many have had their parameters changed.
    changed: f64,
    pub stats: FrameStats,
    pub times: FrameTimes,
    /// Smoothed, so that they can be read: the seconds of a frame, and those of each stage.
    pub mean: (f64, [f64; STAGES]),
}

impl Crowd {
    /// `size` is that of one character.
    pub fn new(asset: &Arc<Asset>, settings: CrowdSettings, size: f32) -> Result<Self> {
        let count: usize = settings.count.clamp(1, CrowdSettings::max_count(asset));
        let flocks: bool = settings.flocks && asset.played().flock_record().is_some();
        let mut stage = Stage::new(
            asset,
            |asset| {
                let mut crowd = asset.crowd(count as u32, asset.graph().is_some());
                (crowd.detail, crowd.max_fluids, crowd.flock) = (true, 0, flocks);
                if flocks {
                    crowd.root_motion = RootMotionMode::Apply;
                }
                Ok(crowd)
            },
            |def| def.max_workers = settings.workers as u32,
        )?;
        stage.world.with_dependent_mut(|borrowed, world| world.set_observer(Some(&borrowed.recorder)));
        let mut random = Rng::with_seed(0);
        // A sunflower's spiral, in which nobody moves when more join.
        let reach = |index: usize| 0.6 * size * (index as f32).sqrt();
        let members = stage.change(|world| {
            let spawn = |index: usize| {
                let around = Quat::from_rotation_y(TAU * (index as f64 * 0.381_966_011_25).fract() as f32);
                let facing = Quat::from_rotation_y(2.0 * random.f32() - 1.0);
                let transform = Affine3A::from_rotation_translation(facing, around * Vec3::X * reach(index));
                let id: CharacterId = join(world, index, transform, &mut random)?;
                change_mind(world, id, flocks.then_some(reach(count)), &mut random)?;
                Ok((id, transform))
            };
            (0..count).map(spawn).collect::<Result<_>>()
        })?;
        let mut crowd = Self {
            stage,
            pool: Pool::new(settings.workers).map_err(Error::new)?,
            settings: CrowdSettings { budget: BudgetKind::Unlimited, ..settings },
            members,
            in_view: Vec::new(),
            radius: reach(count),
            flocks,
            random,
            changed: 0.0,
            stats: FrameStats::default(),
            times: FrameTimes::default(),
            mean: Default::default(),
        };
        // The first frame touches all memory, and would spoil the means.
        crowd.advance(0.0)?;
        crowd.mean = Default::default();
        crowd.advance(0.0)?;
        Ok(crowd)
    }

    /// Whether these settings need no new world.
    pub fn suits(&self, settings: &CrowdSettings) -> bool {
        let world = |it: &CrowdSettings| (it.count, it.workers, it.flocks);
        world(settings) == world(&self.settings)
    }

    /// Sets the budget, and each member's detail by `distance`, which is `None` for a place out of view.
    pub fn direct(&mut self, settings: CrowdSettings, distance: impl Fn(Vec3) -> Option<f32>) -> Result<()> {
        let distances: Vec<Option<f32>> =
            self.members.iter().map(|it| distance(it.1.translation.into())).collect();
        self.in_view = (0..distances.len()).filter(|&index| distances[index].is_some()).collect();
        self.in_view.sort_unstable_by_key(|&index| distances[index].map(f32::to_bits));
        let limits = |it: CrowdSettings| (it.budget, it.milliseconds, it.joints, it.max_interval);
        let is_new: bool = limits(std::mem::replace(&mut self.settings, settings)) != limits(settings);
        self.stage.world.with_dependent_mut(|borrowed, world| {
            let budget = match settings.budget {
                BudgetKind::Unlimited => Budget::Unlimited,
                BudgetKind::Milliseconds => Budget::Milliseconds(settings.milliseconds, &borrowed.clock),
                BudgetKind::Joints => Budget::Joints(settings.joints),
            };
            if is_new {
                world.set_budget(budget, settings.max_interval)?;
            }
            for (&(id, _), distance) in self.members.iter().zip(distances) {
                let mut detail = Detail::default();
                detail.on_screen = distance.is_some() || !settings.cull;
                detail.importance =
                    distance.map_or(0.01, |distance| (self.radius / distance).clamp(0.01, 100.0));
                world.set_detail(id, detail)?;
            }
            Ok(())
        })
    }

    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        let first = self.changed as usize;
        self.changed += seconds / SECONDS_BETWEEN_CHANGES * self.members.len() as f64;
        let mut due = (first..self.changed as usize).map(|turn| self.members[turn % self.members.len()].0);
        let range: Option<f32> = self.flocks.then_some(self.radius);
        self.stage.change(|world| due.try_for_each(|id| change_mind(world, id, range, &mut self.random)))?;

        let start = Instant::now();
        self.stage.run(|it| it.world.update(seconds, it.output, &mut self.pool))?;
        self.times = self.stage.world.borrow_owner().recorder.take(start);
        self.stats = self.stage.read(|world| world.stats());
        for (id, transform) in &mut self.members {
            *transform = self.stage.read(|world| world.transform(*id))?.into();
        }
        let share: f64 = if self.mean.0 > 0.0 { 0.1 } else { 1.0 };
        self.mean.0 += share * (self.times.seconds - self.mean.0);
        for (stage, mean) in self.mean.1.iter_mut().enumerate() {
            *mean += share * (self.times.stage(stage) - *mean);
        }
        Ok(())
    }
}

/// On the graph if the pack has one, and else on one of its clips. Either way, at a phase of its own.
fn join(world: &mut World, index: usize, transform: Affine3A, random: &mut Rng) -> Result<CharacterId> {
    let (id, pack, phase) = (world.spawn(0)?, world.source(0)?, random.f64());
    world.set_transform(id, transform)?;
    if pack.graph().is_some() {
        world.set_phase(id, 0, phase)?;
    } else {
        let clips = (0..pack.clips().len()).map(|step| (index + step) % pack.clips().len());
        let mut poses =
            clips.filter_map(|it| Some((it, pack.clip(it).filter(|clip| clip.kind() == ClipKind::Pose)?)));
        let layer =
            poses.next().map(|(index, clip)| Layer::blend(index, 1.0).at_time(phase * clip.duration()));
        world.set_layers(id, layer.as_slice())?;
    }
    Ok(id)
}

/// Gives one of a flock a new goal, up to `range` from the middle. Any other gets a new value for each parameter.
fn change_mind(world: &mut World, id: CharacterId, range: Option<f32>, random: &mut Rng) -> Result<()> {
    if let Some(range) = range {
        let goal = Vec2::from_angle(TAU * random.f32()) * range * random.f32().sqrt();
        return Ok(world.set_agent(id, Agent::new(Goal::Point(goal.into())))?);
    }
    for (index, parameter) in world.source(0)?.graph().iter().flat_map(|graph| graph.parameters()).enumerate()
    {
        let [low, high] = parameter.range;
        world.set_parameter(id, index, value_of(parameter.kind, low + (high - low) * random.f32()))?;
    }
    Ok(())
}
