//! One character alone in a world, and its latest pose.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    CharacterId, CrowdDef, IkResult, IkTarget, Matrix3x4, OutputKind, RagdollMode, RagdollStatus, RigidBody,
    RootMotionMode,
};
use sinew_tools::Result;
use sinew_tools::render::{Fluids, place_of};

use super::stage::Stage;
use crate::asset::Asset;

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
    /// Whether the user has changed it since the moment on screen, so that later ones no longer follow.
    pub(super) is_steered: bool,
}

impl Actor {
    /// It goes on where `old` was, as far as names still match.
    pub fn new(asset: &Arc<Asset>, graph: bool, old: Option<&Self>) -> Result<Self> {
        let mut stage = Stage::new(asset, 1, |pack| {
            let mut crowd = if graph { CrowdDef::with_graph(pack, 1) } else { CrowdDef::new(pack, 1) };
            if graph {
                (crowd.root_motion, crowd.max_events) = (RootMotionMode::Apply, 32);
            }
            (crowd.output.kind, crowd.curves, crowd.max_ragdolls) = (OutputKind::Model, true, 1);
            crowd
        })?;
        let id: CharacterId = stage.change(|world| match old {
            Some(old) => old.stage.read(|from| world.take_over(from)).map(|()| old.id),
            None => world.spawn(0),
        })?;
        Ok(Self {
            stage,
            id,
            transform: Affine3A::IDENTITY,
            joints: asset.rest.clone(),
            curves: Vec::new(),
            simulated: Vec::new(),
            fluids: Fluids::default(),
            is_steered: false,
        })
    }

    pub fn asset(&self) -> &Arc<Asset> {
        self.stage.asset()
    }

    /// See [`Stage::run`].
    pub fn run(&mut self, seconds: Option<f64>) -> Result<()> {
        self.stage.run(seconds, &mut CallingThread)?;
        self.fluids = self.stage.change(|world| Fluids::of(world, &[self.id]))?;
        self.stage.read(|world| {
            let matrices: &[u8] = &self.stage.output[world.output_range(self.id)?];
            self.joints = bytemuck::cast_slice(&matrices[..size_of_val(self.joints.as_slice())]).to_vec();
            self.transform = world.transform(self.id)?.into();
            self.curves = world.driven_curves(self.id)?.to_vec();
            let points = |simulation: usize| Ok(world.simulated_points(self.id, simulation)?.to_vec());
            self.simulated = (0..world.pack(0)?.simulations().len()).map(points).collect::<Result<_>>()?;
            Ok(())
        })
    }

    /// Has springs, cloth, carried bodies and fluids start afresh, as the next pose doesn't follow from the last.
    pub fn cut(&mut self) -> Result<()> {
        if !self.simulated.is_empty() || sinew_tools::render::has_loose_bodies(self.asset().pack()) {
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
