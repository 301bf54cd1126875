//! Drops characters as ragdolls, the same on every run.

use glam::{Affine3A, Vec3};
use sinew_runtime::{CharacterId, Pack, RagdollMode, World};

use super::{FRAME_SECONDS, Random};
use crate::Result;

/// In metres: the drop, and the distance between two piles and between two characters of a pile.
const DROP: f32 = 1.0;
const SPACING: f32 = 8.0;
const STOREY: f32 = 0.7;
/// The most metres a second at which one moves sideways.
const SPEED: f64 = 1.6;
/// The frames for which they move by themselves, so that they have a velocity to fall with.
const RUN_UP: u64 = 2;

/// Every five seconds they are lifted, and fall again.
pub struct Falls {
    /// Each one's place at the start, and its velocity.
    starts: Vec<(CharacterId, Affine3A, Vec3)>,
    frame: u64,
}

impl Falls {
    /// The frames from one drop to the next.
    pub const FRAMES: u64 = 300;

    /// With a `pile` of 1 they stand, apart. In larger piles they lie one above another, each turned its own way.
    pub fn new(pack: &Pack, characters: &[CharacterId], pile: u32) -> Self {
        let (mut random, pile) = (Random(0), pile.max(1) as usize);
        let side: usize = characters.len().div_ceil(pile).isqrt() + 1;
        let scale: f32 = (pack.bodies().filter(|body| body.is_ragdoll).map(|body| body.mass).sum::<f32>()
            / 500.0)
            .max(1.0);
        let mut direction =
            || Vec3::from_array([(); 3].map(|()| random.between(-1.0, 1.0) as f32)).with_y(0.0);
        let start = |(index, &id): (usize, &CharacterId)| {
            let (heap, storey) = (index / pile, (index % pile) as f32);
            let place = Vec3::new(
                (heap % side) as f32 * SPACING,
                DROP + storey * STOREY,
                (heap / side) as f32 * SPACING,
            ) * scale;
            // From a direction, since a platform's sine would change the checksum.
            let (facing, velocity) =
                (direction().normalize_or(Vec3::Z), direction() * (SPEED / 2_f64.sqrt()) as f32);
            let side: Vec3 = Vec3::Y.cross(facing);
            match pile {
                1 => (
                    id,
                    Affine3A::from_cols(side.into(), Vec3::Y.into(), facing.into(), place.into()),
                    velocity,
                ),
                _ => (
                    id,
                    Affine3A::from_cols(
                        side.into(),
                        facing.into(),
                        Vec3::NEG_Y.into(),
                        (place - 0.9 * facing).into(),
                    ),
                    0.1 * velocity,
                ),
            }
        };
        Self { starts: characters.iter().enumerate().map(start).collect(), frame: 0 }
    }

    /// What the game would do before a frame.
    pub fn direct(&mut self, world: &mut World) -> Result<()> {
        for &(id, start, velocity) in &self.starts {
            if self.frame < RUN_UP {
                world.set_transform(
                    id,
                    Affine3A::from_translation(velocity * (self.frame as f64 * FRAME_SECONDS) as f32) * start,
                )?;
                world.set_ragdoll(id, RagdollMode::Limp)?;
            } else if self.frame % Self::FRAMES == RUN_UP && self.frame > RUN_UP {
                world.teleport(
                    id,
                    Affine3A::from_translation(Vec3::Y * DROP) * Affine3A::from(world.transform(id)?),
                )?;
            }
        }
        self.frame += 1;
        Ok(())
    }
}
