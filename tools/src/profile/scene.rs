//! A world with its characters, its output and its threads.

use std::time::Instant;

use sinew_runtime::jobs::{Memory, Pool};
use sinew_runtime::{
    CharacterId, CrowdDef, FootPlacement, Pack, PackBuffer, RootMotionMode, StageTimer, World, WorldDef,
};

use super::budget::Rates;
use super::director::Director;
use super::targets::Targets;
use super::trace::Recorder;
use super::{Falls, ProfileOptions, cast, ground};
use crate::{Error, Result};

/// How far a frame advances.
pub const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// A crowd that is ready to run.
pub struct Scene<'a> {
    /// It has a crowd for each body or skeleton.
    pub world: World<'a>,
    /// In the order of their ids.
    pub characters: Vec<CharacterId>,
    /// Aligned to a cache line, as a pack is.
    output: PackBuffer,
    pool: Pool,
    director: Option<Director>,
    targets: Option<Targets>,
    falls: Falls,
    places_feet: bool,
    pub(super) rates: Option<Rates>,
    pub(super) instruments: &'a Instruments,
}

/// What a world borrows to be measured, and which must therefore outlive it.
pub(super) struct Instruments {
    clock: Instant,
    pub timer: StageTimer<Instant>,
    pub recorder: Recorder,
}

/// Makes the crowd that `options` describe, and lends it to `work`.
pub fn with_scene<R>(
    pack: &Pack,
    options: &ProfileOptions,
    work: impl FnOnce(&mut Scene) -> Result<R>,
) -> Result<R> {
    if options.skeletons > 1 && !options.bodies.is_empty() {
        return Err(Error::new("a scene can have several skeletons or retargeted bodies, but not both"));
    }
    let copies: Vec<PackBuffer> = (1..options.skeletons).map(|_| pack.bytes().into()).collect();
    let (copies, bodies) = (open_all(&copies)?, open_all(&options.bodies)?);
    let capacity: u32 = options.characters.div_ceil((bodies.len() as u32).max(options.skeletons).max(1));
    let graph = pack.graph().filter(|_| options.clips.is_empty());
    let crowd: CrowdDef = crowd_of(pack, capacity, options);
    let of_body = |body| if Pack::hash(body) == pack.hash() { crowd } else { crowd.retargeted_to(body) };
    let mut crowds: Vec<CrowdDef> =
        if bodies.is_empty() { vec![crowd] } else { bodies.iter().map(of_body).collect() };
    crowds.extend(copies.iter().map(|copy| crowd_of(copy, capacity, options)));
    let casts_rays: bool =
        options.clips.is_empty() && graph.is_none_or(|graph| graph.matching_nodes().len() == 0);
    for crowd in crowds.iter_mut().filter(|crowd| casts_rays && crowd.pack.ik().feet_record().is_some()) {
        (crowd.max_grounded, crowd.root_motion) = (capacity, RootMotionMode::Apply);
    }
    let mut def = WorldDef::new(&crowds);
    (def.max_workers, def.backend, def.key_cache_size) =
        (options.threads, options.backend, options.key_cache_size);

    let mut memory = Memory::new(World::memory_size(&def)?).map_err(Error::new)?;
    let (clock, workers) = (Instant::now(), options.threads as usize);
    let instruments =
        &Instruments { clock, timer: StageTimer::new(clock, workers), recorder: Recorder::new(workers) };
    let mut world = World::new(&def, &mut memory)?;
    let spawn = |index: u32| world.spawn((index / capacity) as usize);
    let characters: Vec<CharacterId> =
        (0..options.characters).map(spawn).collect::<std::result::Result<_, _>>()?;
    let places_feet: bool = crowds.iter().any(|crowd| crowd.max_grounded > 0);
    for &id in characters.iter().filter(|id| crowds[id.crowd()].max_grounded > 0) {
        world.set_foot_placement(id, FootPlacement::FULL)?;
    }
    let director: Option<Director> =
        graph.map(|graph| Director::new(&mut world, graph, &characters)).transpose()?;
    if director.is_none() {
        cast::give_layers(&mut world, pack, &characters, options)?;
    }
    let rates =
        |budget| Rates::new(&mut world, &characters, (budget, options.max_interval), &instruments.clock);
    let rates: Option<Rates> = options.budget.map(rates).transpose()?;
    let mut pool = Pool::new(workers).map_err(|cause| Error::new(format!("can't start threads: {cause}")))?;
    super::set_out_flock(&mut world, &characters, &mut pool)?;
    // Asked for in a way that can fail, since the buffer's own allocation would abort.
    drop(Memory::new(world.output_size()).map_err(Error::new)?);
    let mut output = PackBuffer::zeroed(world.output_size());
    if crate::render::has_loose_bodies(pack) {
        super::apart::set_apart(&mut world, &characters, &mut output)?;
    }
    let targets: Option<Targets> = options.clips.is_empty().then(Targets::default);
    let falling =
        characters.iter().filter(|id| options.clips.is_empty() && crowds[id.crowd()].pack.has_ragdoll());
    let falls =
        Falls::new(pack, &Vec::from_iter(falling.take(options.ragdolls as usize).copied()), options.pile);
    work(&mut Scene {
        world,
        characters,
        output,
        pool,
        director,
        targets,
        falls,
        places_feet,
        rates,
        instruments,
    })
}

fn open_all(packs: &[PackBuffer]) -> Result<Vec<Pack<'_>>> {
    packs.iter().map(|bytes| Pack::open(bytes).map_err(Error::new)).collect()
}

fn crowd_of<'a>(pack: &'a Pack<'a>, capacity: u32, options: &ProfileOptions) -> CrowdDef<'static, 'a> {
    let mut crowd = CrowdDef::new(pack, capacity);
    crowd.max_layers = options.clips.len().max(1) as u32;
    if pack.graph().is_some() && options.clips.is_empty() {
        crowd = CrowdDef::with_graph(pack, capacity);
        if options.warp_targets > 0 {
            crowd.root_motion = RootMotionMode::Apply;
        }
        if pack.has_flock() {
            (crowd.flock, crowd.root_motion) = (true, RootMotionMode::Apply);
        }
        crowd.max_warp_targets = options.warp_targets;
    }
    crowd.max_ragdolls = options.ragdolls.max(1);
    // One takes as long as thousands of characters.
    crowd.max_fluids = 1;
    (crowd.output, crowd.detail, crowd.max_events) = (options.output, options.budget.is_some(), 0);
    crowd
}

impl Scene<'_> {
    /// One frame: what the game would do, then the update.
    pub fn frame(&mut self) -> Result<()> {
        self.timed_frame().map(drop)
    }

    /// The same, giving the seconds that the update took.
    pub fn timed_frame(&mut self) -> Result<f64> {
        self.direct()?;
        let start = Instant::now();
        self.update()?;
        let seconds: f64 = start.elapsed().as_secs_f64();
        self.rates.iter_mut().for_each(|rates| rates.note(&self.world, seconds));
        Ok(seconds)
    }

    pub(super) fn runs_graph(&self) -> bool {
        self.director.is_some()
    }

    /// What the game would do before a frame, which isn't timed.
    pub fn direct(&mut self) -> Result<()> {
        self.falls.direct(&mut self.world)?;
        self.targets.as_mut().map_or(Ok(()), |targets| targets.direct(&mut self.world, &self.characters))?;
        self.director.as_mut().map_or(Ok(()), |director| director.direct(&mut self.world, &self.characters))
    }

    /// From advancing the clocks to the last matrix written.
    pub fn update(&mut self) -> Result<()> {
        if !self.places_feet {
            return Ok(self.world.update(FRAME_SECONDS, &mut self.output, &mut self.pool)?);
        }
        self.world.advance(FRAME_SECONDS, &mut self.pool)?;
        ground::answer(self.world.query_ground(&mut self.pool)?);
        Ok(self.world.evaluate(&mut self.output, &mut self.pool)?)
    }

    /// What the last frame wrote.
    pub fn output(&self) -> &[u8] {
        &self.output
    }
}
