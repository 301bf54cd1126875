//! One character alone in a world, and its latest pose.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    CharacterId, CrowdDef, CurrentState, FootPlacement, IkResult, IkTarget, Matrix3x4, OutputKind,
    PlayingClip, RagdollMode, RagdollStatus, ReplayWorld, RigidBody, RootMotionMode, SlotStatus, Value,
    WorldDef,
};
use sinew_tools::Result;
use sinew_tools::render::{Fluids, Ground, Terrain, has_loose_bodies, place_of};

use super::stage::Stage;
use crate::asset::Asset;

/// What a character walks on, and whether its feet are placed on that.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Footing {
    pub terrain: Terrain,
    pub places_feet: bool,
}

pub struct Actor {
    pub stage: Stage,
    pub id: CharacterId,
    /// From its model space to the world.
    pub transform: Affine3A,
    /// Each joint's matrix in the world.
    pub joints: Vec<Matrix3x4>,
    pub curves: Vec<f32>,
    /// The points of each simulation, in its model space.
    pub simulated: Vec<Vec<[f32; 3]>>,
    pub fluids: Fluids,
    /// Each with the share of its life that it has left.
    pub particles: Vec<(Vec3, f32)>,
    /// The patch around it. A recorded character has none.
    pub ground: Option<Arc<Ground>>,
    places_feet: bool,
    /// Whether the user has changed it since the moment on screen, so that later ones no longer follow.
    pub(super) is_steered: bool,
}

impl Actor {
    /// It goes on where `old` was, as far as names still match.
    pub fn new(asset: &Arc<Asset>, runs_graph: bool, old: Option<&Self>) -> Result<Self> {
        let mut actor = Self::of_crowd(
            asset,
            |asset| {
                let mut crowd: CrowdDef = asset.crowd(1, runs_graph);
                if runs_graph {
                    crowd.root_motion = RootMotionMode::Apply;
                }
                (crowd.curves, crowd.max_ragdolls, crowd.max_grounded) = (true, 1, 1);
                Ok(crowd)
            },
            |def| {
                // A world that takes over from another must have room for that one's obstacles.
                let of_scenes: usize =
                    asset.obstacles.len() + old.map_or(0, |old| old.asset().obstacles.len());
                [def.max_obstacles, def.max_heights] = [Ground::MOST[0] + of_scenes as u32, Ground::MOST[1]];
            },
        )?;
        if let Some(old) = old {
            actor.stage.change(|world| old.stage.read(|from| world.take_over(from)))?;
            (actor.id, actor.transform) = (old.id, old.transform);
        }
        actor.set_footing(old.and_then(Self::footing).unwrap_or_default())?;
        Ok(actor)
    }

    /// A new character of `crowd`, whose output is model matrices in the world whatever that says.
    pub(super) fn of_crowd(
        asset: &Arc<Asset>,
        crowd: impl for<'a> Fn(&'a Asset) -> Result<CrowdDef<'a, 'a>>,
        adjust: impl Fn(&mut WorldDef),
    ) -> Result<Self> {
        let mut stage = Stage::new(
            asset,
            |asset| {
                let mut crowd: CrowdDef = crowd(asset)?;
                crowd.output = Default::default();
                crowd.output.kind = OutputKind::Model;
                Ok(crowd)
            },
            adjust,
        )?;
        Ok(Self {
            id: stage.change(|world| world.spawn(0))?,
            stage,
            transform: Affine3A::IDENTITY,
            joints: asset.rest.clone(),
            curves: Vec::new(),
            simulated: Vec::new(),
            fluids: Fluids::default(),
            particles: Vec::new(),
            ground: None,
            places_feet: false,
            is_steered: false,
        })
    }

    pub fn asset(&self) -> &Arc<Asset> {
        self.stage.asset()
    }

    fn footing(&self) -> Option<Footing> {
        Some(Footing { terrain: self.ground.as_ref()?.terrain(), places_feet: self.places_feet })
    }

    pub fn set_footing(&mut self, footing: Footing) -> Result<()> {
        let (old, id) = (self.footing(), self.id);
        if old == Some(footing) {
            return Ok(());
        }
        (self.places_feet, self.is_steered) = (footing.places_feet, true);
        self.place_feet()?;
        if old.map(|old| old.terrain) != Some(footing.terrain) {
            let ground: Arc<Ground> = self.lay_ground(footing.terrain)?;
            if old.is_some() {
                self.transform.translation.y = ground.height(self.transform.translation.into());
                self.stage.change(|world| world.teleport(id, self.transform))?;
            }
        }
        Ok(())
    }

    fn place_feet(&mut self) -> Result<()> {
        if self.asset().pack().ik().feet().len() > 0 {
            let placement = if self.places_feet { FootPlacement::FULL } else { FootPlacement::default() };
            self.stage.change(|world| world.set_foot_placement(self.id, placement))?;
        }
        Ok(())
    }

    fn lay_ground(&mut self, terrain: Terrain) -> Result<Arc<Ground>> {
        let asset: Arc<Asset> = self.asset().clone();
        let ground = Arc::new(Ground::new(terrain, asset.size, self.transform.translation.into()));
        if asset.pack().has_ragdoll() || has_loose_bodies(asset.pack()) {
            let mut obstacles = if asset.terrain.is_some() { ground.obstacles() } else { Vec::new() };
            obstacles.extend(asset.obstacles.iter().copied());
            self.stage.change(|world| world.set_obstacles(&obstacles))?;
        }
        Ok(self.ground.insert(ground).clone())
    }

    /// A whole frame, or with `None` only the pose as it stands.
    pub fn run(&mut self, seconds: Option<f64>) -> Result<()> {
        let Some(mut ground) = self.ground.clone() else { return Ok(()) };
        let is_level: bool = ground.terrain() == Terrain::Flat;
        if !is_level && !ground.holds(self.transform.translation.into()) {
            ground = self.lay_ground(ground.terrain())?;
        }
        // On level ground, root motion keeps its own height. A limp ragdoll lies where it falls.
        let is_carried: bool = !is_level && !self.ragdoll().is_ok_and(|it| it.mode == RagdollMode::Limp);
        self.stage.run(|ReplayWorld { world, output }| -> Result<()> {
            seconds.map_or(Ok(()), |seconds| world.advance(seconds, &mut CallingThread))?;
            ground.carry(world, is_carried.then_some(self.id).as_slice())?;
            Ok(world.evaluate(output, &mut CallingThread)?)
        })?;
        self.read_pose()?;
        self.read_effects()
    }

    /// Takes the pose from the output. What a recorded game left off reads as nothing.
    pub(super) fn read_pose(&mut self) -> Result<()> {
        self.stage.read(|world| {
            let (pack, matrices) = (world.pack(0)?, &self.stage.output[world.output_range(self.id)?]);
            self.joints = bytemuck::cast_slice(&matrices[..size_of_val(self.joints.as_slice())]).to_vec();
            self.transform = world.transform(self.id)?.into();
            self.curves = world.driven_curves(self.id).unwrap_or_default().to_vec();
            self.curves.resize(pack.skeleton().curves().len(), 0.0);
            let points =
                (0..pack.simulations().len()).map_while(|it| world.simulated_points(self.id, it).ok());
            self.simulated = points.map(<[_]>::to_vec).collect();
            Ok(())
        })
    }

    /// Takes the fluids and the particles from the world.
    pub(super) fn read_effects(&mut self) -> Result<()> {
        self.fluids = self.stage.change(|world| Fluids::of(world, &[self.id]))?;
        self.particles = self.stage.particles();
        Ok(())
    }

    /// After a snapshot has been restored, which brings back that moment's foot placement too.
    pub(super) fn keep_footing(&mut self) -> Result<()> {
        if self.ground.is_some() { self.place_feet() } else { Ok(()) }
    }

    /// As the graph sees it.
    pub fn parameter(&self, index: usize) -> Result<f32> {
        Ok(match self.stage.read(|world| world.parameter(self.id, index))? {
            Value::Float(number) => number,
            Value::Int(number) => number as f32,
            other => (other == Value::Bool(true)).into(),
        })
    }

    /// `None` unless the node is a machine or a select node that is playing.
    pub fn state(&self, node: usize) -> Option<CurrentState> {
        self.stage.read(|world| world.state(self.id, node)).ok()?
    }

    pub fn slot(&self, slot: usize) -> Option<SlotStatus> {
        self.stage.read(|world| world.slot(self.id, slot)).ok()?
    }

    /// Empty without a graph.
    pub fn playing(&self) -> Vec<PlayingClip> {
        self.stage.read(|world| world.playing(self.id).map(Iterator::collect)).unwrap_or_default()
    }

    pub fn runs_graph(&self) -> bool {
        self.stage.read(|world| world.playing(self.id).is_ok())
    }

    /// Of one of the pack's clips, or of an added one.
    pub fn clip_name(&self, clip: usize) -> String {
        self.stage.read(|world| world.clip(0, clip).map_or("", |clip| clip.name()).into())
    }

    /// Has springs, cloth, carried bodies and fluids start afresh, as the next pose doesn't follow from the last.
    pub fn cut(&mut self) -> Result<()> {
        if !self.simulated.is_empty() || has_loose_bodies(self.asset().pack()) {
            self.stage.change(|world| world.reset_dynamics(self.id))?;
        }
        Ok(())
    }

    pub fn ragdoll(&self) -> Result<RagdollStatus> {
        Ok(self.stage.read(|world| world.ragdoll(self.id))?)
    }

    pub fn set_ragdoll(&mut self, mode: RagdollMode) -> Result<()> {
        self.is_steered = true;
        Ok(self.stage.change(|world| world.set_ragdoll(self.id, mode))?)
    }

    /// Strikes the top of its ragdoll along `way`, as hard as would give all of it a speed of 1 m/s.
    pub fn shove(&mut self, way: Vec3) -> Result<()> {
        let parts = || self.asset().pack().bodies().enumerate().filter(|(_, body)| body.is_ragdoll);
        let mass: f32 = parts().map(|(_, body)| body.mass).sum();
        let leverage =
            |body: &RigidBody| body.mass * place_of(body, &self.pose(), &self.transform).translation.y;
        let top: Option<usize> =
            parts().max_by(|a, b| leverage(&a.1).total_cmp(&leverage(&b.1))).map(|it| it.0);
        self.is_steered = true;
        Ok(self.stage.change(|world| world.push(self.id, top, None, (way * mass).into()))?)
    }

    /// The same as `joints`.
    pub fn pose(&self) -> Vec<Affine3A> {
        self.joints.iter().map(|&joint| joint.into()).collect()
    }

    /// One for each effector of the pack.
    pub fn ik(&self) -> Result<Vec<(IkTarget, IkResult)>> {
        self.stage.read(|world| {
            let targets = world.ik_targets(self.id)?.iter().copied();
            Ok(targets.zip(world.ik_results(self.id)?.iter().copied()).collect())
        })
    }

    pub fn set_ik_target(&mut self, effector: usize, target: IkTarget) -> Result<()> {
        self.is_steered = true;
        Ok(self.stage.change(|world| world.set_ik_target(self.id, effector, target))?)
    }
}
