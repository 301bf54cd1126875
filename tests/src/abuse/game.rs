//! A game that does anything at all with whatever a pack has.

use std::sync::LazyLock;

use sinew_runtime::glam::{Affine3A, Quat, Vec3};
use sinew_runtime::jobs::Executor;
use sinew_runtime::{
    Agent, Budget, CharacterId, ClipKind, CrowdDef, Detail, Error, FootPlacement, Goal, GroundHit, IkSpace,
    IkTarget, Layer, Lod, Pack, ParameterKind, Particle, Playback, RootMotionMode, Value, World, WorldDef,
};
use sinew_tools::profile::Random;

/// More than the few that take the narrow path.
pub const CAPACITY: u32 = 4;

/// What a body that is retargeted live is offered to play.
static SOURCE: LazyLock<Pack> = LazyLock::new(|| {
    let mut character = sinew_tools::builtin::character();
    character.meshes.clear();
    character.clips.retain(|clip| clip.name == "run");
    Pack::open(Box::leak(Box::new(crate::fixture::baked(&character)))).unwrap()
});

/// One crowd with layers and, if the pack has a graph, one with that. Both have every feature on.
pub fn crowds<'d, 'a>(pack: &'a Pack<'a>, lods: &'d [Lod<'d>]) -> Vec<CrowdDef<'d, 'a>> {
    let layered = match pack.retargets() {
        true => CrowdDef::new(&SOURCE, CAPACITY).retargeted_to(pack),
        false => CrowdDef::new(pack, CAPACITY),
    };
    let graph = pack.graph().map(|_| CrowdDef::with_graph(pack, CAPACITY));
    let mut crowds: Vec<CrowdDef> = [layered].into_iter().chain(graph).collect();
    for crowd in &mut crowds {
        (crowd.root_motion, crowd.max_events, crowd.curves) = (RootMotionMode::Apply, 2, true);
        (crowd.max_transitions, crowd.max_interpolated) = (CAPACITY, CAPACITY);
        (crowd.detail, crowd.lods) = (true, lods);
        if pack.graph().is_some_and(|graph| graph.slot_names().next().is_some()) {
            (crowd.max_overrides, crowd.max_tracked) = (2, 2);
        }
        crowd.max_particles = if pack.particle_system_names().len() > 0 { 24 } else { 0 };
        crowd.max_warp_targets = pack.has_ranges().into();
        crowd.max_ragdolls = CAPACITY - 1;
        crowd.flock = crowd.graph && pack.has_flock();
        crowd.max_grounded = if pack.ik().feet().len() > 0 { CAPACITY } else { 0 };
        if pack.meshes().len() > 0 {
            (crowd.deform.max_deformed, crowd.deform.bounds) = (1, true);
        }
    }
    crowds
}

/// A level of detail that rests what the first mask leaves out.
pub fn lods(pack: &Pack) -> [Lod<'static>; 1] {
    let mut lod = Lod::default();
    lod.mask = pack.mask(0).map(|_| 0);
    [lod]
}

/// With room to attach a few.
pub fn world_def<'d, 'a>(crowds: &'d [CrowdDef<'d, 'a>]) -> WorldDef<'d, 'a> {
    let mut def = WorldDef::new(crowds);
    def.max_attachments = 2;
    def
}

/// Makes its choices from a seed. It allocates nothing.
pub struct Game(pub Random);

impl Game {
    /// From 0 up to `count`, or 0 if that is.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.between(0.0, count as f64) as usize
    }

    pub(super) fn number(&mut self, low: f64, high: f64) -> f32 {
        self.0.between(low, high) as f32
    }

    pub(super) fn vector(&mut self, size: f64) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.number(-size, size)))
    }

    /// Any living character.
    pub fn someone(&mut self, world: &World) -> Option<CharacterId> {
        world.characters().nth(self.below(world.character_count()))
    }

    /// Fills every crowd, and gives each new character something to do.
    pub fn populate(&mut self, world: &mut World) {
        for crowd in 0.. {
            if world.pack(crowd).is_err() {
                return;
            }
            while let Ok(id) = world.spawn(crowd) {
                for action in 0..5 {
                    self.direct(world, id, action).ok();
                    self.reach_in(world, id).ok();
                    self.knock(world, id).ok();
                }
            }
        }
    }

    /// Makes one call, which the world is free to refuse.
    pub fn act(&mut self, world: &mut World) {
        match (self.someone(world), self.below(23)) {
            (None, _) | (_, 15) => self.populate(world),
            (Some(id), 20..) => _ = self.steer(world, id),
            (Some(id), 18..) => _ = self.knock(world, id),
            (Some(id), 16..) => _ = self.reach_in(world, id),
            (Some(id), action) => _ = self.direct(world, id, action),
        }
    }

    fn direct(&mut self, world: &mut World, id: CharacterId, action: usize) -> Result<(), Error> {
        let (body, source) = (world.pack(id.crowd())?, world.source(id.crowd())?);
        let node: usize = self.below(source.graph().map_or(0, |graph| graph.node_names().len()));
        match action {
            0 => {
                let layers: [Layer; 3] = [(); 3].map(|()| self.layer(source));
                world.set_layers(id, &layers[..1 + self.below(3)])?;
                world.inertialize(id, self.number(0.0, 0.3), None)
            }
            1 => self.set_parameters(world, id),
            2 => (0..world.ik_targets(id)?.len())
                .try_for_each(|effector| world.set_ik_target(id, effector, self.target())),
            3 => {
                world.set_foot_placement(id, FootPlacement { weight: self.below(4).min(1) as f32, lock: 1.0 })
            }
            4 => world.set_deformed(id, self.below(4) > 0),
            5 => world.set_transform(id, self.transform()),
            6 => {
                let mut detail = Detail::default();
                (detail.on_screen, detail.interpolate) = (self.below(8) > 0, self.below(2) > 0);
                (detail.interval, detail.lod) = (1 + self.below(3) as u8, self.below(2) as u8);
                world.set_detail(id, detail)
            }
            7 => world.set_state(id, node, self.below(3)),
            8 => world.set_phase(id, node, self.0.between(0.0, 1.0)),
            9 => {
                let (parent, joint) =
                    (self.someone(world).unwrap_or(id), self.below(body.skeleton().joint_count()));
                world.attach(id, parent, joint, self.transform())
            }
            10 if self.below(2) == 0 => world.teleport(id, self.transform()),
            10 => world.detach(id),
            11 => world.set_budget([Budget::Unlimited, Budget::Joints(100)][self.below(4) / 3], 4),
            12 => world.emit_particles(id, self.below(2), self.below(2), 5),
            13 => {
                let place = [self.number(-3.0, 3.0), self.number(-3.0, 3.0)];
                world.set_agent(
                    id,
                    Agent::new([Goal::Roam, Goal::Point(place), Goal::Direction(place)][self.below(3)]),
                )
            }
            _ => world.despawn(id),
        }
    }

    fn layer(&mut self, pack: &Pack) -> Layer {
        let clip: usize = self.below(pack.clips().len());
        let mode = match pack.clip(clip).map(|clip| clip.kind()) {
            Some(ClipKind::Pose) => [Layer::blend, Layer::overlay][self.below(3) / 2],
            _ => Layer::add,
        };
        let playback = [Playback::Loop, Playback::Clamp, Playback::PingPong][self.below(3)];
        let mut layer = mode(clip, self.number(0.0, 1.5).min(1.0)).with_playback(playback);
        layer.mask = Some(self.below(1 + 2 * pack.masks().len())).filter(|&mask| mask < pack.masks().len());
        layer.at_time(self.0.between(0.0, 2.0)).at_speed(self.number(-1.0, 2.0))
    }

    fn set_parameters(&mut self, world: &mut World, id: CharacterId) -> Result<(), Error> {
        let parameters = world.source(id.crowd())?.graph().into_iter().flat_map(|graph| graph.parameters());
        for (index, parameter) in parameters.enumerate() {
            let value = match parameter.kind {
                ParameterKind::Float => Value::Float(self.number(-2.0, 5.0)),
                ParameterKind::Int => Value::Int(self.below(5) as i32 - 1),
                _ => Value::Bool(self.below(2) == 0),
            };
            world.set_parameter(id, index, value)?;
        }
        Ok(())
    }

    fn target(&mut self) -> IkTarget {
        let target = IkTarget::new(IkSpace(self.below(3) as u32), self.vector(1.0));
        match self.below(4) {
            0 => target.with_pole(self.vector(1.0)),
            1 => target.with_rotation(Quat::from_scaled_axis(self.vector(2.0))),
            _ => target.with_weight(self.number(-0.5, 1.5).max(0.0)),
        }
    }

    fn transform(&mut self) -> Affine3A {
        Affine3A::from_rotation_translation(Quat::from_rotation_y(self.number(-3.0, 3.0)), self.vector(2.0))
    }

    /// One frame, now and then a hitch, a pause or a step back, on rough ground.
    pub fn frame(
        &mut self,
        world: &mut World,
        output: &mut [u8],
        executor: &mut dyn Executor,
    ) -> Result<(), Error> {
        let seconds: f64 = [1.3, 0.0, -0.02].get(self.below(16)).copied().unwrap_or(1.0 / 30.0);
        if self.below(4) == 0 {
            return world.update(seconds, output, executor);
        }
        world.advance(seconds, executor)?;
        let rays = world.query_ground(executor)?;
        for (query, hit) in rays.queries.iter().zip(rays.hits) {
            *hit = GroundHit { normal: [0.28, 0.96, 0.0], distance: query.length * self.number(0.2, 1.1) };
        }
        world.evaluate(output, executor)
    }
}

/// Reads what a game might between frames, and counts the answers.
pub fn read_everything(world: &World) -> usize {
    let of_character = |id: CharacterId| {
        let states = (0..4).filter(|&node| world.state(id, node).is_ok() | world.parameter(id, node).is_ok());
        let answers = [
            world.curves(id).is_ok(),
            world.driven_curves(id).is_ok(),
            world.root_motion(id).is_ok(),
            world.is_inertializing(id).is_ok(),
            world.bounds(id).is_ok(),
            world.detail(id).is_ok(),
            world.foot(id, 0).is_ok(),
            world.agent(id).is_ok(),
            world.ragdoll(id).is_ok(),
            world.body(id, 15).is_ok(),
            world.impacts(id).is_ok_and(|impacts| impacts.count() > 0),
            world.simulated_points(id, 0).is_ok(),
            world.match_status(id, 0).is_ok(),
            world.last_transition(id, 0).is_ok(),
            world.fluid(id, 0).is_ok(),
            world.sample_fluid(id, 0, [0.0, 0.1, 1.0]).is_ok(),
            world.character_checksum(id).is_ok(),
            world.particles(id.crowd(), 0, &mut [Particle::default(); 24]).is_ok(),
        ];
        states.count()
            + answers.iter().filter(|&&it| it).count()
            + world.layers(id).map_or(0, Iterator::count)
    };
    world.characters().map(of_character).sum::<usize>() + world.events().count() + world.written().count()
}
