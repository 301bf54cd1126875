//! What the game does with slots, inputs, overrides and tracked poses.

use sinew_runtime::glam::Quat;
use sinew_runtime::{
    CharacterId, Ending, Error, HostPose, JointOverride, JointSpace, Play, PosePoint, RootMotion, Transform,
    World,
};

use super::game::Game;

impl Game {
    /// Makes one call, which the world is free to refuse.
    pub(super) fn reach_in(&mut self, world: &mut World, id: CharacterId) -> Result<(), Error> {
        let source = world.source(id.crowd())?;
        let joints: usize = source.skeleton().joint_count();
        match self.below(14) {
            0..4 => {
                let mut play = Play::new(self.below(source.clips().len()));
                (play.fade_in, play.rate) = (self.number(-0.1, 0.3).max(0.0), self.number(-1.0, 3.0));
                play.ending = [Ending::FadeOut, Ending::Hold, Ending::Loop][self.below(3)];
                (play.inertialize, play.mask) = (self.below(2) == 0, (self.below(4) == 0).then_some(0));
                world.play(id, 0, &play).map(drop)
            }
            4 => world.stop(id, 0, self.number(0.0, 0.3)),
            5 => world.seek(id, 0, self.0.between(0.0, 3.0)),
            6 => world.jump(id, 0, self.below(3)),
            7 => world.set_next_section(id, 0, self.below(3), self.below(4).checked_sub(1)),
            8 => {
                let pose: [Transform; 32] = [(); 32].map(|()| self.joint_transform());
                world.set_pose(id, 0, HostPose::Local(&pose[..joints.min(32)]), None)
            }
            9 => world.clear_pose(id, 0),
            10 => world.set_tracked(id, self.below(2) == 0),
            11 => world.predict_root(id, &[0.2], &mut [RootMotion::default()]),
            _ => {
                let mut change = JointOverride::new(self.below(joints), self.joint_transform());
                change.space = [JointSpace::Local, JointSpace::Model, JointSpace::World][self.below(3)];
                change.adds = self.below(2) == 0;
                let point =
                    [PosePoint::BeforeIk, PosePoint::AfterIk, PosePoint::AfterDynamics][self.below(3)];
                world.set_overrides(id, point, &[change.weighted(self.number(0.0, 1.0))][..self.below(2)])
            }
        }
    }

    fn joint_transform(&mut self) -> Transform {
        let mut transform = Transform::IDENTITY;
        (transform.translation, transform.rotation) =
            (self.vector(0.3), Quat::from_scaled_axis(self.vector(2.0)));
        transform
    }
}
