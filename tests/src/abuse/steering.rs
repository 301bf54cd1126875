//! What the game does with time, trajectories, warp targets and added clips.

use sinew_runtime::{CharacterId, Error, Layer, Play, TrajectoryPoint, WarpTarget, World};

use super::game::Game;

/// The clip of `tests/frozen/0.2/more.sinew`, which a world may have added.
const ADDED_CLIP: &str = "rest";

impl Game {
    /// Makes one call, which the world is free to refuse.
    pub(super) fn steer(&mut self, world: &mut World, id: CharacterId) -> Result<(), Error> {
        let added: usize = world.find_clip(id.crowd(), ADDED_CLIP).unwrap_or(0);
        match self.below(9) {
            0 => world.set_time_scale(id, [0.0, 0.3, 1.0, 1.0, 2.5][self.below(5)]),
            1 => world.set_priority(id, self.below(3) as u8),
            2 => {
                let points = [0.0, 0.5, 1.0].map(|seconds| TrajectoryPoint {
                    seconds,
                    position: [self.number(-3.0, 3.0), self.number(-3.0, 3.0)],
                    facing: [self.number(-1.0, 1.0), self.number(-1.0, 1.0)],
                });
                world.set_trajectory(id, &points[..self.below(4)])
            }
            3 => {
                let target = WarpTarget::at(self.vector(3.0)).facing(self.vector(1.0));
                world.set_warp_target(id, self.below(4) as u32, (self.below(3) > 0).then_some(target))
            }
            4 => world.play(id, 0, &Play::new(added)).map(drop),
            5 => world.set_layers(id, &[Layer::blend(added, 1.0)]),
            6 => world.set_resident(added, self.below(2) == 0),
            7 => {
                world.plan_streaming(self.below(2) << 20, 4, &mut |_| {});
                Ok(())
            }
            _ => {
                let mut dynamics = world.dynamics(id)?;
                (dynamics.weight, dynamics.wind) = (self.number(0.0, 2.0).min(1.0), self.vector(5.0).into());
                world.set_dynamics(id, dynamics)
            }
        }
    }
}
