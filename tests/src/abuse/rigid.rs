//! What the game does with ragdolls, other rigid bodies, soft bodies and fluids.

use sinew_runtime::{CharacterId, Error, Obstacle, ObstacleShape, RagdollMode, World};

use super::game::Game;

impl Game {
    /// Makes one call, which the world is free to refuse.
    pub(super) fn knock(&mut self, world: &mut World, id: CharacterId) -> Result<(), Error> {
        match self.below(16) {
            0..3 => world
                .set_ragdoll(id, [RagdollMode::Off, RagdollMode::Limp, RagdollMode::Powered][self.below(3)]),
            3 => world.set_ragdoll_strength(id, self.below(16), self.number(-0.5, 1.0).max(0.0)),
            4 => world.set_ragdoll_hold(id, self.number(0.0, 1.0)),
            5 => world.get_up(id, self.below(2), self.number(0.0, 0.5)),
            6 => world.set_motor(id, self.below(20), self.number(-5.0, 5.0), self.number(0.0, 100.0)),
            7 => {
                let [a, b, c] = [(); 3].map(|()| self.vector(3.0).to_array());
                let shapes = [
                    ObstacleShape::Plane { point: [0.0, -1.0, 0.0], normal: [0.0, 1.0, 0.0] },
                    ObstacleShape::Triangle([a, b, c]),
                    ObstacleShape::Box {
                        centre: a,
                        rotation: [0.0, 0.0, 0.6, 0.8],
                        half_size: b.map(f32::abs),
                    },
                    ObstacleShape::Capsule { ends: [b, c], radius: 0.3 },
                ];
                world.set_obstacles(&shapes.map(Obstacle::from)[..=self.below(4)])
            }
            8 => world.push_soft_body(
                id,
                self.below(4),
                Some(self.vector(2.0).into()),
                self.vector(100.0).into(),
            ),
            9 => world.soft_body(id, self.below(4)).map(drop),
            10 => world.start_fluid(id, self.below(5)),
            11 => world.stop_fluid(id, self.below(5)),
            12 => world.set_fluid_flow(id, self.below(5), self.below(2), self.number(0.0, 100.0)),
            13 => world
                .fluid_surface(id, self.below(5), &mut [Default::default(); 64], &mut [[0; 3]; 64])
                .map(drop),
            _ => world.push(
                id,
                self.below(30).checked_sub(1),
                Some(self.vector(2.0).into()),
                self.vector(100.0).into(),
            ),
        }
    }
}
