//! Looking into a graph for `sinew_tools::why`. These calls allocate, and a frame pays nothing for them.

use alloc::vec::Vec;

use sinew_lanes::FloatMode;

use crate::error::Result;
use crate::graph::decision::{GraphMoment, node_weights};
use crate::graph::{Update, replay};
use crate::world::{CharacterId, World};

#[doc(hidden)]
impl<'a> World<'a> {
    /// The graph as it stands, and then at the end of each segment of an advance by `seconds`, with the character's own
    /// seconds up to there. Transitions are decided at the starts of segments. Nothing is changed.
    pub fn foresee(&mut self, id: CharacterId, seconds: f64) -> Result<Vec<(f64, GraphMoment<'a>)>> {
        let (place, seconds) = (self.core.place(id)?, seconds * f64::from(self.time_scale(id)?));
        let (graph, animation) = (self.graph_state(place)?.0, &self.features.animation);
        let (clips, scratch) = (self.features.clips.of(place.crowd), &mut self.workers[0].get_mut().graph);
        let (mut words, mut passed) = (animation.states.row(place).to_vec(), 0.0);
        let mut moments = alloc::vec![(passed, GraphMoment::new(graph, &words))];
        let pauses = animation.wishes.row(place).iter().any(|wish| wish.is_some());
        let mut update = Update::new(graph, &animation.crowds[place.crowd].shape, seconds, pauses);
        FloatMode::STANDARD.run(|| {
            while let Some(segment) = update.next(&clips, &mut words, scratch) {
                passed += segment.seconds;
                moments.push((passed, GraphMoment::new(graph, &words)));
            }
        });
        Ok(moments)
    }

    /// The weight of each node of the graph in the pose as it stands.
    pub fn node_weights(&mut self, id: CharacterId) -> Result<Vec<f32>> {
        let place = self.core.place(id)?;
        let (graph, mut words) =
            (self.graph_state(place)?.0, self.features.animation.states.row(place).to_vec());
        Ok(node_weights(graph, replay(graph, &mut words, &mut self.workers[0].get_mut().graph)))
    }
}
