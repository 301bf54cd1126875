//! The clips in a graph's pose, for a debugger. They are read back from its commands, so a frame pays nothing.

use sinew_formats::records::NO_MASK;

use crate::error::Result;
use crate::pose::command::{Command, Op};
use crate::world::{CharacterId, World};

/// One clip's part in a character's pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayingClip {
    /// Its index in the pack that has the graph, or an added clip's handle.
    pub clip: usize,
    /// Where in that clip the pose lies, in seconds.
    pub time: f64,
    /// Its weight in the pose, from 0 to 1. Masks don't lessen it.
    pub weight: f32,
    /// The mask of the innermost layer that holds it and has one.
    pub mask: Option<usize>,
    /// Whether a mirror node has swapped its left and right.
    pub mirrored: bool,
}

impl World<'_> {
    /// The clips that the graph sampled for a character's latest pose, from the base to the top layer.
    /// For direct layers, see [`layers`](Self::layers).
    /// # Errors
    /// If `id` is stale, or its crowd runs no graph.
    pub fn playing(&self, id: CharacterId) -> Result<impl Iterator<Item = PlayingClip>> {
        let place = self.core.place(id)?;
        let count = self.graph_state(place)?.1.header.command_count as usize;
        let commands = self.features.animation.commands.row(place).get(..count).unwrap_or_default();
        let clips = self.features.clips.of(place.crowd);
        let samples = commands.iter().enumerate().filter(|(_, it)| it.op.is_sample());
        let playing = samples.map(move |(index, it)| PlayingClip {
            clip: clips.handle(it.clip),
            ..follow(it, &commands[index + 1..])
        });
        // Pose inputs are no clips.
        Ok(playing.filter(|playing| playing.clip != usize::MAX))
    }
}

/// Follows one sample through the commands after it.
fn follow(sample: &Command, later: &[Command]) -> PlayingClip {
    let Command { clip, time, weight, .. } = *sample;
    let mut playing = PlayingClip { clip: clip.into(), time, weight, mask: None, mirrored: false };
    // The poses on the stack above the one that it is part of.
    let mut above = 0;
    for command in later {
        let mask = (command.mask != NO_MASK).then_some(command.mask.into());
        let op = if command.op.is_overlay() { Op::OVERLAY } else { command.op };
        match (op, above) {
            (Op::REST | Op::SAMPLE, _) => above += 1,
            (Op::MIRROR, 0) => playing.mirrored ^= true,
            (Op::WEIGH | Op::MERGE | Op::OVERLAY | Op::ADD | Op::ADD_IN_MESH_SPACE, 0) => {
                playing.weight *= command.weight;
                playing.mask = playing.mask.or(mask);
            }
            (Op::OVERLAY, 1) if mask.is_none() && command.clip == 0 => {
                (playing.weight, above) = (playing.weight * (1.0 - command.weight), 0)
            }
            (Op::MERGE | Op::OVERLAY | Op::ADD | Op::ADD_IN_MESH_SPACE, _) => above -= 1,
            _ => {}
        }
    }
    playing
}
