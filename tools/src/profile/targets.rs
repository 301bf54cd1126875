//! Moves IK targets as a game might, the same on every run.

use sinew_runtime::glam::Vec3;
use sinew_runtime::{CharacterId, IkSpace, IkTarget, Pack, World};

use super::{FRAME_SECONDS, Random};
use crate::Result;

/// Sweeps each target through its effector's range, at a pace and phase of each character's own.
#[derive(Default)]
pub(super) struct Targets {
    frame: u64,
    all: Vec<IkTarget>,
}

impl Targets {
    pub fn direct(&mut self, world: &mut World, characters: &[CharacterId]) -> Result<()> {
        let (time, mut habits) = (self.frame as f64 * FRAME_SECONDS, Random(2));
        let packs: Vec<&Pack> = (0..).map_while(|crowd| world.pack(crowd).ok()).collect();
        self.all.clear();
        for effector in characters.iter().flat_map(|id| packs[id.crowd()].ik().effector_records()) {
            // A triangle wave, since a platform's sine would change the checksum.
            let mut sweep = || {
                (2.0 * (habits.between(0.0, 1.0) + time * habits.between(0.2, 0.6)).fract() - 1.0).abs()
                    as f32
            };
            let [low, high] = effector.range.map(Vec3::from);
            let position: Vec3 = low + (high - low) * Vec3::new(sweep(), sweep(), sweep());
            self.all.push(IkTarget::new(IkSpace(effector.range_space), position));
        }
        self.frame += 1;
        Ok(world.set_ik_targets(characters, &self.all)?)
    }
}
