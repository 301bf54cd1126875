//! Samples per clip. They are read back from the characters after a frame, so the frame itself counts nothing.

use super::layer_state;
use crate::error::{Result, check_size};
use crate::graph::state::Header;
use crate::pose::command::{Command, CommandList, Op};
use crate::world::World;
use crate::world::core::Place;

/// Enough for the most layers that a character can have.
const MAX_COMMANDS: usize = 2 * 32 + 1;

impl World<'_> {
    /// Adds to `counts`, which has a place for each clip of the crowd's source, how many of the latest
    /// frame's new poses sampled that clip. Call it before changing any character.
    ///
    /// A pose counts once, although the frame in which an inertialized transition starts makes three
    /// more, which [`FrameStats::clips_sampled`](crate::FrameStats::clips_sampled) includes.
    /// # Errors
    /// If there is no such crowd, or `counts` is too short.
    pub fn count_samples(&self, crowd: usize, counts: &mut [u64]) -> Result {
        check_size(
            "list of counts",
            size_of::<u64>() * self.source(crowd)?.clips().len(),
            size_of_val(counts),
        )?;
        let own = self.source(crowd)?.clips().len();
        let mut storage = [Command::new(Op::REST); MAX_COMMANDS];
        for place in self.written().filter(|id| id.crowd() == crowd).map(|id| id.place()) {
            if !self.features.details.was_sampled(place) {
                continue;
            }
            let commands = self.commands_of(place, &mut storage).iter();
            for sample in commands.filter(|command| command.op.is_sample() && usize::from(command.clip) < own)
            {
                if let Some(count) = counts.get_mut(usize::from(sample.clip)) {
                    *count = count.saturating_add(1);
                }
            }
        }
        Ok(())
    }

    /// Those that the character has kept, or else those that its layers give.
    fn commands_of<'c>(&'c self, place: Place, storage: &'c mut [Command]) -> &'c [Command] {
        if let Some(word) = self.features.animation.states.row(place).first() {
            let count = bytemuck::cast_ref::<u64, Header>(word).command_count as usize;
            return self.features.animation.commands.row(place).get(..count).unwrap_or_default();
        }
        let states = layer_state::in_use(self.features.layers.states.row(place));
        let mut commands = CommandList::new(storage);
        layer_state::emit(states, &self.features.clips.of(place.crowd), &mut commands);
        commands.finish()
    }
}
