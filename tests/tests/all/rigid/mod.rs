//! Rigid bodies and ragdolls.

mod closed_forms;
mod constraints;
mod fitting;
mod mistakes;
mod obstacles;
mod ragdolls;
mod reference;
mod world;

use std::sync::LazyLock;

use glam::{Affine3A, DAffine3, DQuat, DVec3, Quat, Vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    BodyPose, CharacterId, CrowdDef, Obstacle, ObstacleShape, Pack, PackBuffer, RagdollMode, WorldDef,
};
use sinew_tests::graphs::FRAME;
use sinew_tools::bake::{Baked, bake};
use sinew_tools::rig;

use crate::trial::*;

static RAGDOLL: LazyLock<PackBuffer> = LazyLock::new(|| baked(&format!("{HUMAN}[ragdoll]")));
