//! Giving a recording's input to a later bake of its character. The recording plays in a world of its own packs, and
//! whatever the host's calls change there is carried over by name.

use alloc::vec;
use alloc::vec::Vec;

use sinew_formats::ParameterKind;
use sinew_formats::records::{NO_MASK, NodeKind};

use super::Change;
use super::change::Piece;
use super::replay::PLACE;
use crate::graph::Request;
use crate::graph::state::StateView;
use crate::graph::steering::{self, Steering};
use crate::pose::Matrix3x4;
use crate::world::core::{Part, Saved, Writer};
use crate::world::{FeatureIndex, Features, RootMotionMode, World};

/// The replayed character before the host's calls.
pub(super) struct Before {
    transform: Matrix3x4,
    words: Vec<u64>,
    wish: Vec<u8>,
    blocks: Vec<Vec<u8>>,
}

/// Those whose `take_over` carries the host's settings and leaves the graph alone.
fn is_carried_whole(feature: usize) -> bool {
    let left_out = [FeatureIndex::animation, FeatureIndex::clips, FeatureIndex::flock];
    Change::ALL.has_any(Change::block(feature)) && left_out.into_iter().all(|it| it as usize != feature)
}

fn blocks(world: &World) -> Vec<Vec<u8>> {
    let write = |owner: &dyn Saved, out: &mut [u8]| {
        let mut out = Writer::Bytes { out, len: 0 };
        owner.save(Part::Character(PLACE), &mut out);
        out.written()
    };
    let block = |(feature, owner): (usize, &dyn Saved)| {
        let mut bytes =
            vec![0; if is_carried_whole(feature) { write(owner, &mut []) } else { return Vec::new() }];
        write(owner, &mut bytes);
        bytes
    };
    world.features.saved().into_iter().enumerate().map(block).collect()
}

impl Before {
    pub(super) fn of(world: &World) -> Self {
        Self {
            transform: world.core.transforms.row(PLACE)[0],
            words: world.features.animation.states.row(PLACE).to_vec(),
            wish: world.piece(PLACE, Piece::Wish).to_vec(),
            blocks: blocks(world),
        }
    }
}

impl World<'_> {
    /// Does what has been done to `old` since `before`.
    pub(super) fn follow_input(&mut self, old: &World, before: &Before) {
        if old.core.transforms.row(PLACE) != [before.transform] {
            self.follow_transform(old);
        }
        for (feature, _) in
            blocks(old).iter().zip(&before.blocks).enumerate().filter(|(_, (now, was))| now != was)
        {
            Features::take_over_one(self, old, feature);
        }
        let wishes = self.features.animation.wishes.row_mut(PLACE).iter_mut();
        for (wish, asked) in wishes.zip(old.features.animation.wishes.row(PLACE)) {
            if bytemuck::bytes_of(asked) != before.wish {
                *wish = Request { durations: NO_MASK, ..*asked };
            }
        }
        if let Some((was, now)) =
            old.graph_state(PLACE).ok().and_then(|it| Some((StateView::new(it.0, &before.words)?, it.1)))
        {
            self.follow_parameters(old, Some(was));
            self.follow_states(old, was, now);
            let is_changed =
                |slot: usize| bytemuck::bytes_of(&was.slots[slot]) != bytemuck::bytes_of(&now.slots[slot]);
            self.take_over_slots(old, PLACE, is_changed, true);
            if old.features.animation.matches_motion(PLACE.crowd) {
                self.follow_trajectory(was, now);
            }
            self.take_over_inputs(old, PLACE);
        }
    }

    /// Takes what others decided for `old` within a run: a flock's parameters, and the place of one that is carried.
    pub(super) fn follow_result(&mut self, old: &World) {
        self.follow_parameters(old, None);
        if old.features.animation.root_motion_mode(PLACE.crowd) != RootMotionMode::Apply {
            self.follow_transform(old);
        }
    }

    fn follow_transform(&mut self, old: &World) {
        let _ = self.set_transform(self.core.id(PLACE), old.core.transforms.row(PLACE)[0]);
    }

    /// Those that differ from what they `were`, or else all but the triggers.
    fn follow_parameters(&mut self, old: &World, were: Option<StateView>) -> Option<()> {
        let (old_graph, graph) = (old.core.crowds[0].source.graph()?, self.core.crowds[0].source.graph()?);
        let (now, state) = (old.graph_state(PLACE).ok()?.1, self.graph_state_mut(PLACE).ok()?.1);
        for (parameter, record) in old_graph.parameters().zip(old_graph.tables().parameters) {
            let (goal, is_trigger) = (usize::from(record.goal), parameter.kind == ParameterKind::Trigger);
            let value = *now.values.get(goal)?;
            let own = graph.find_parameter(parameter.name).map(|index| &graph.tables().parameters[index]);
            if let Some(own) = own.filter(|own| own.kind == record.kind)
                && were.map_or(!is_trigger, |were| were.values.get(goal) != Some(&value))
            {
                *state.values.get_mut(usize::from(own.goal))? = crate::graph::parameters::stored(own, value);
            }
        }
        Some(())
    }

    fn follow_states(&mut self, old: &World, was: StateView, now: StateView) -> Option<()> {
        let (old_graph, graph) = (old.core.crowds[0].source.graph()?, self.core.crowds[0].source.graph()?);
        let machines =
            old_graph.tables().nodes.iter().enumerate().filter(|it| it.1.kind == NodeKind::Machine as u8);
        for (node, record) in machines {
            let (index, key) =
                (usize::from(record.detail), old_graph.tables().switches[usize::from(record.detail)].key);
            let [was, now] =
                [was, now].map(|state| (state.switches[index].current, state.switches[index].stamp));
            let is_same = |it: &sinew_formats::records::NodeRecord| {
                it.is_switch() && graph.tables().switches[usize::from(it.detail)].key == key
            };
            if was != now
                && let Some(own) = graph.tables().nodes.iter().position(is_same)
                && let Some(state) =
                    old_graph.state_names(node).nth(now.0.into()).and_then(|name| graph.find_state(own, name))
            {
                let _ = self.set_state(self.core.id(PLACE), own, state);
            }
        }
        Some(())
    }

    /// All of a character's matchers have the same one.
    fn follow_trajectory(&mut self, was: StateView, now: StateView) -> Option<()> {
        let (was, path) =
            (steering::matcher(was.steering, 0)?.path, steering::matcher(now.steering, 0)?.path);
        let (graph, state) = self.graph_state_mut(PLACE).ok()?;
        if bytemuck::bytes_of(&was) != bytemuck::bytes_of(&path) {
            Steering::new(graph, state.steering)?.matchers.iter_mut().for_each(|matcher| matcher.path = path);
        }
        Some(())
    }
}
