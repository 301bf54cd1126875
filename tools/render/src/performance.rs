//! Plays characters in a world, for what a clip alone doesn't show: placed feet, live retargeting, flocks and particles.

use glam::{Affine3A, Quat, Vec2, Vec3};
use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{
    Agent, CharacterId, CrowdDef, Dynamics, FootPlacement, Goal, Layer, Matrix3x4, OutputKind, Pack,
    Particle, RagdollMode, RootMotionMode, SimulationKind, World, WorldDef,
};
use sinew_source::{Error, Result};

use super::ground::Terrain;
use super::{Figure, Fluids, Frame, Simulated};

/// Updates a second.
const RATE: f64 = 60.0;
/// The seconds that are played before the first frame, at least.
const LEAD_IN: f64 = 2.0;
/// The speed that a shove gives a figure a metre high.
const SHOVE: f32 = 1.4;
/// Of each system.
pub const MOST_PARTICLES: u32 = 16_384;
/// The most seconds that are played.
const LONGEST: f64 = 600.0;

/// One character that plays a clip and follows its root motion, or a flock that plays its graph.
pub struct Performance<'p> {
    /// The character.
    pub pack: &'p Pack<'p>,
    /// The pack whose clips and graph it plays, if it is retargeted live.
    pub source: Option<&'p Pack<'p>>,
    /// Its index in the source, or else in the pack.
    pub clip: Option<usize>,
    /// How many there are in a flock, or 0.
    pub flock: u32,
    /// Whether its feet are placed on the figure's ground.
    pub places_feet: bool,
    /// The settings of its simulations.
    pub dynamics: Dynamics,
    /// Whether it goes limp at time 0, with a shove. On stairs or a slope it faces downhill.
    pub falls: bool,
}

impl Performance<'_> {
    /// A frame in the world for each of the rising `times`, with the first character's transform.
    pub fn frames(&self, figure: &Figure, times: &[f64]) -> Result<Vec<Frame>> {
        if times.last().is_some_and(|&last| last > LONGEST) {
            return Err(Error::new(format!("only {LONGEST} s can be played in a world")));
        }
        let crowds = [self.crowd()];
        let (mut def, ground) = (WorldDef::new(&crowds), figure.ground());
        let obstacles = ground.obstacles();
        (def.max_obstacles, def.max_heights) = (obstacles.len() as u32, ground.height_count());
        let mut memory = Memory::new(World::memory_size(&def)?).map_err(Error::new)?;
        let mut world = World::new(&def, &mut memory)?;
        let ids: Vec<CharacterId> = (0..self.flock.max(1))
            .map(|it| self.spawn(&mut world, it, figure.size))
            .collect::<Result<_>>()?;
        if self.falls || has_loose_bodies(self.pack) && crowds[0].dynamics {
            world.set_obstacles(&obstacles)?;
        }
        let mut output: Vec<u8> = vec![0; world.output_size()];
        // A cycle has been playing before, and any other clip has held its first pose.
        let clip = self.clip.and_then(|clip| self.source.unwrap_or(self.pack).clip(clip));
        let cycle: Option<f64> =
            clip.filter(|it| it.is_looping() && it.duration() > 0.05).map(|it| it.duration());
        let mut now: f64 = -cycle.map_or(LEAD_IN, |it| (LEAD_IN / it).ceil() * it);
        let mut frames: Vec<Frame> = Vec::new();
        for (index, &time) in [0.0].iter().chain(times).enumerate() {
            if let Some(clip) = self.clip.filter(|_| index == 0 || index == 1 && cycle.is_none()) {
                let speed: f32 = if index == 0 && cycle.is_none() { 0.0 } else { 1.0 };
                world.set_layers(ids[0], &[Layer::blend(clip, 1.0).at_speed(speed)])?;
            }
            if self.falls && index == 1 {
                self.shove(&mut world, ids[0], figure)?;
                world.evaluate(&mut output, &mut CallingThread)?;
            }
            let steps: f64 = ((time - now) * RATE).ceil();
            for step in (0..steps as u32).map(f64::from) {
                self.time_fluids(
                    &mut world,
                    &ids,
                    [step, step + 1.0].map(|it| now + it * (time - now) / steps),
                )?;
                world.advance((time - now) / steps, &mut CallingThread)?;
                if self.places_feet {
                    ground.carry(&mut world, &ids)?;
                }
                world.evaluate(&mut output, &mut CallingThread)?;
            }
            now = time;
            if index > 0 {
                frames.push(Frame {
                    fluids: Fluids::of(&mut world, &ids)?,
                    ..frame_of(&world, &ids, &output)?
                });
            }
        }
        Ok(frames)
    }

    fn crowd(&self) -> CrowdDef<'_, '_> {
        let played: &Pack = self.source.unwrap_or(self.pack);
        let mut crowd =
            if self.flock > 0 { CrowdDef::with_graph(played, self.flock) } else { CrowdDef::new(played, 1) };
        if self.source.is_some() {
            crowd = crowd.retargeted_to(self.pack);
        }
        (crowd.root_motion, crowd.output.kind) = (RootMotionMode::Apply, OutputKind::Model);
        (crowd.flock, crowd.curves) = (self.flock > 0, true);
        (crowd.max_ragdolls, crowd.dynamics) = (self.falls.into(), self.dynamics.weight > 0.0);
        crowd.max_grounded = if self.places_feet { crowd.capacity } else { 0 };
        crowd.max_particles = if self.pack.particle_system_names().len() > 0 { MOST_PARTICLES } else { 0 };
        crowd
    }

    /// A flock starts on a sunflower's spiral, which spaces it evenly.
    fn spawn(&self, world: &mut World, index: u32, size: f32) -> Result<CharacterId> {
        let (id, angle) = (world.spawn(0)?, 2.399_963 * index as f32);
        let place: Vec2 = Vec2::from_angle(angle) * 0.7 * size * (index as f32).sqrt();
        world.teleport(
            id,
            Affine3A::from_rotation_translation(
                Quat::from_rotation_y(angle.sin()),
                Vec3::new(place.x, 0.0, place.y),
            ),
        )?;
        if self.flock > 0 {
            world.set_agent(id, Agent::new(Goal::Roam))?;
        }
        if self.places_feet {
            world.set_foot_placement(id, FootPlacement::FULL)?;
        }
        if self.pack.simulations().len() > 0 && self.dynamics.weight > 0.0 {
            world.set_dynamics(id, self.dynamics)?;
        }
        Ok(id)
    }

    /// Puts it back at the origin first, wherever its clip has taken it.
    fn shove(&self, world: &mut World, id: CharacterId, figure: &Figure) -> Result<()> {
        let yaw: f32 = if matches!(figure.terrain, Terrain::Stairs | Terrain::Slope) {
            std::f32::consts::PI
        } else {
            0.0
        };
        // It mustn't start with a foot in a step.
        let ground: f32 = figure.floor(0.0).height(Vec3::Z * 0.3 * figure.size).max(0.0);
        world.teleport(
            id,
            Affine3A::from_rotation_translation(Quat::from_rotation_y(yaw), Vec3::Y * ground),
        )?;
        world.set_ragdoll(id, RagdollMode::Limp)?;
        let trunk = self.pack.bodies().enumerate().filter(|(_, body)| body.is_ragdoll).take(3);
        let mass: f32 = self.pack.bodies().filter(|body| body.is_ragdoll).map(|body| body.mass).sum();
        let impulse: Vec3 = Quat::from_rotation_y(yaw)
            * Vec3::new(0.15, 0.0, 1.0)
            * (mass * SHOVE * figure.size.sqrt() / 3.0);
        Ok(trunk.into_iter().try_for_each(|(body, _)| world.push(id, Some(body), None, impulse.into()))?)
    }

    /// Has each fluid start as long after time 0 as it would after a spawn. The next step goes `from` one time `to` another.
    fn time_fluids(&self, world: &mut World, ids: &[CharacterId], [from, to]: [f64; 2]) -> Result<()> {
        let fluids =
            self.pack.fluid_tables().fluids.iter().enumerate().filter(|_| self.dynamics.weight > 0.0);
        for ((fluid, record), &id) in fluids.flat_map(|it| ids.iter().map(move |id| (it, id))) {
            let start: f64 = f64::from(record.delay) - 1e-6;
            match (from < start, to < start) {
                (true, true) if from < -0.5 * LEAD_IN => world.stop_fluid(id, fluid)?,
                (true, false) => world.start_fluid(id, fluid)?,
                _ => {}
            }
        }
        Ok(())
    }
}

/// Whether `pack` has rigid bodies, soft bodies or fluids that run without being asked to, which only a world can step.
pub fn has_loose_bodies(pack: &Pack) -> bool {
    pack.bodies().any(|body| !body.is_ragdoll)
        || pack.fluid_names().len() > 0
        || pack.simulations().any(|it| it.kind() == SimulationKind::SoftBody)
}

/// The characters `ids` of the world's first crowd, which writes model matrices to `output`, and has curves.
pub fn frame_of(world: &World, ids: &[CharacterId], output: &[u8]) -> Result<Frame> {
    let pack: &Pack = world.pack(0)?;
    let each = ids.iter().map(|&id| {
        let joints = output[world.output_range(id)?].chunks_exact(size_of::<Matrix3x4>());
        let joints =
            joints.map(bytemuck::pod_read_unaligned::<Matrix3x4>).take(pack.skeleton().joint_count());
        let points = (0..pack.simulations().len())
            .filter_map(|it| Some(world.simulated_points(id, it).ok()?.to_vec()));
        Ok(Frame {
            pose: joints.map(Affine3A::from).collect(),
            curves: world.curves(id)?.to_vec(),
            simulated: Simulated { points: points.collect(), transform: world.transform(id)?.into() },
            ..Frame::default()
        })
    });
    let mut company: Vec<Frame> = each.collect::<Result<_>>()?;
    let first: Frame = company.remove(0);
    Ok(Frame { company, particles: particles(world, pack), ..first })
}

/// Those of the world's first crowd, whose pack this is, each with the share of its life that it has left.
pub fn particles(world: &World, pack: &Pack) -> Vec<(Vec3, f32)> {
    let (mut all, mut pool) = (Vec::new(), vec![Particle::default(); MOST_PARTICLES as usize]);
    for system in 0..pack.particle_system_names().len() {
        let count: usize = world.particles(0, system, &mut pool).unwrap_or(0);
        all.extend(pool.iter().take(count).map(|it| (Vec3::from(it.position), 1.0 - it.age / it.lifetime)));
    }
    all
}
