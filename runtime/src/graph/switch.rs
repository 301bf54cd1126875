//! State machines and select nodes. At most two states of one play at once: where a transition
//! would need a third, inertialization stands in for the lightest.

use sinew_formats::records::{
    Blend, BlendMode, GraphTables, NO_INDEX, NO_MASK, NodeKind, NodeRecord, StateRecord, TransitionRecord,
};

use super::Request;
use super::cue::Path;
use super::easing::ease;
use super::expression::{Scope, up_to};
use super::parameters::spend_triggers;
use super::state::{Clock, Switch};
use super::walk::Walk;

/// The most transitions that one machine takes in one update.
const MOST_HOPS: usize = 8;

/// A change of state, and the transition whose blend it uses.
#[derive(Clone, Copy)]
pub(crate) struct Move {
    pub(crate) target: u16,
    pub(crate) transition: u16,
}

impl Walk<'_> {
    /// On most updates a switch just stays in its state, which is kept short.
    #[inline(never)]
    pub(super) fn switch(&mut self, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        let (index, header) = (usize::from(node.detail), *self.state.header);
        if let (Some(switch), Some(seconds)) = (self.state.switches.get(index), self.seconds)
            && switch.stamp == header.tick
            && switch.previous == NO_INDEX
            && !(path.restart | path.leaving)
            && let Some(current) = node.items.of(self.graph.states).get(usize::from(switch.current))
            && if node.kind == NodeKind::Select as u8 {
                self.selected(node) == switch.current
            } else {
                self.open_transition(current, switch, false).is_none()
            }
        {
            let switch = &mut self.state.switches[index];
            (switch.time, switch.stamp) = (switch.time + seconds.abs() as f32, header.stamp());
            return self.play_current(node, current, *path, total);
        }
        self.changing_switch(node, path, total)
    }

    #[inline(never)]
    fn changing_switch(&mut self, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        let (graph, index) = (self.graph, usize::from(node.detail));
        let Some(mut switch) = self.state.switches.get(index).copied() else { return total };
        let (states, mut restart) = (node.items.of(graph.states), path.restart);
        let fresh = restart || !self.is_live(switch.stamp) || usize::from(switch.current) >= states.len();
        if fresh {
            switch = Switch::entering(graph.switches.get(index).map_or(0, |record| record.entry as u16));
        }
        if let Some(seconds) = self.seconds {
            match self.choose(node, &switch, fresh, path) {
                Some(chosen) if fresh => switch.current = chosen.target,
                Some(chosen) => {
                    let (request, starts_again) = switch.begin(chosen, graph, states, self.state.clocks);
                    self.request.join(request);
                    restart = starts_again;
                }
                None => {}
            }
            switch.pass(graph, if path.frozen { 0.0 } else { seconds.abs() as f32 });
            switch.stamp = self.state.header.stamp();
            self.state.switches[index] = switch;
        } else if fresh && node.kind == NodeKind::Select as u8 {
            switch.current = self.selected(node);
        }
        self.play(node, &switch, &Path { restart, ..*path }, total)
    }

    #[inline(always)]
    fn play(&mut self, node: &NodeRecord, switch: &Switch, path: &Path, mut total: f32) -> f32 {
        let (states, mut inner) = (node.items.of(self.graph.states), *path);
        if let Some(previous) = states.get(usize::from(switch.previous)) {
            let weight = switch.weight(self.graph);
            let mut leaving =
                Path { leaving: true, restart: false, leads_from: u8::MAX, ..path.weighted(1.0 - weight) };
            if switch.is_frozen(self.graph) {
                (leaving.frozen, leaving.held_clock, leaving.held) = (true, switch.lead, switch.origin);
            }
            total = self.visit(previous.node.into(), &leaving, total);
            inner = path.weighted(weight);
        }
        states
            .get(usize::from(switch.current))
            .map_or(total, |current| self.play_current(node, current, inner, total))
    }

    #[inline(always)]
    fn play_current(&mut self, node: &NodeRecord, current: &StateRecord, mut path: Path, total: f32) -> f32 {
        if current.last == 0 {
            path.leads_from = path.leads_from.max(node.depth);
        }
        let first = self.len;
        let total = self.visit(current.node.into(), &path, total);
        if !path.leaving {
            self.watch(node, first);
        }
        total
    }

    #[inline(always)]
    fn choose(&mut self, node: &NodeRecord, switch: &Switch, fresh: bool, path: &Path) -> Option<Move> {
        if path.leaving && !fresh {
            return None;
        }
        let states = node.items.of(self.graph.states);
        if node.kind == NodeKind::Select as u8 {
            let target = self.selected(node);
            let transition = self.graph.switches.get(usize::from(node.detail))?.default as u16;
            return (target != switch.current).then_some(Move { target, transition });
        }
        // The trigger that led into a machine mustn't also lead on within it.
        let first = self.open_transition(states.get(usize::from(switch.current))?, switch, fresh)?;
        self.follow(states, switch.current, first)
    }

    #[inline(always)]
    fn selected(&self, node: &NodeRecord) -> u16 {
        up_to(self.evaluate(&node.value), node.items.len.saturating_sub(1) as f32) as u16
    }

    /// Takes `first`, and goes on through any instant transitions, but never round a loop.
    #[inline(never)]
    fn follow(&mut self, states: &[StateRecord], from: u16, first: u16) -> Option<Move> {
        let (graph, mut passed) = (self.graph, [from; MOST_HOPS]);
        let (mut chosen, mut next) = (None::<Move>, Some(first));
        for hop in 0..MOST_HOPS {
            let Some((index, transition)) = next.and_then(|at| Some((at, transition(graph, at)?))) else {
                break;
            };
            let blended = chosen.filter(|chosen| blend(graph, chosen.transition).duration > 0.0);
            let loops = hop > 0 && passed.contains(&transition.target);
            let is_missing = usize::from(transition.target) >= states.len();
            if loops || is_missing || (blended.is_some() && transition.blend.duration > 0.0) {
                break;
            }
            spend_triggers(graph, self.state.values, &transition.condition);
            passed[hop] = transition.target;
            let blend_of = blended.map_or(index, |blended| blended.transition);
            chosen = Some(Move { target: transition.target, transition: blend_of });
            let entered = Switch { transition: blend_of, ..Switch::entering(transition.target) };
            next = self.open_transition(&states[usize::from(transition.target)], &entered, true);
        }
        chosen
    }

    /// The first transition out of the current state that may be taken.
    #[inline(always)]
    fn open_transition(&self, current: &StateRecord, switch: &Switch, unspent_only: bool) -> Option<u16> {
        let span = current.transitions;
        let guard = transition(self.graph, switch.transition)
            .filter(|running| running.guarded != 0 && switch.time < running.blend.duration);
        let scope = Scope { switch: Some(switch), unspent_only, ..self.scope() };
        let found = span.of(self.graph.transitions).iter().position(|transition| {
            switch.progress >= transition.exit_time
                && guard.is_none_or(|running| transition.priority > running.priority)
                && scope.evaluate(&transition.condition) != 0.0
        })?;
        Some((span.start as usize + found) as u16)
    }
}

impl Switch {
    /// Starts a transition. Tells what inertialization it needs, and whether its target starts afresh.
    pub(crate) fn begin(
        &mut self,
        chosen: Move,
        graph: &GraphTables,
        states: &[StateRecord],
        clocks: &[Clock],
    ) -> (Request, bool) {
        let (old, blend, target) = (*self, blend(graph, chosen.transition), chosen.target);
        *self = Self { stamp: old.stamp, transition: chosen.transition, ..Self::entering(target) };
        if blend.duration == 0.0 || blend.mode == BlendMode::Inertialize as u8 || target == old.current {
            return (Request { duration: blend.duration, durations: blend.durations }, true);
        }
        let (weight, was_frozen) = (old.weight(graph), old.is_frozen(graph));
        let freezes = blend.mode == BlendMode::Frozen as u8;
        let one_shot = states.get(usize::from(target)).is_some_and(|state| state.one_shot != 0);
        if target == old.previous && !(was_frozen || freezes || one_shot) {
            (self.previous, self.origin) = (old.current, 1.0 - weight);
            return (Request::NONE, false);
        }
        let keeps_previous = weight < 0.5 && target != old.previous;
        self.previous = if keeps_previous { old.previous } else { old.current };
        if freezes && keeps_previous == was_frozen {
            let position = clocks.get(usize::from(old.lead)).map_or(0.0, |clock| clock.position as f32);
            (self.lead, self.origin) = (old.lead, if was_frozen { old.origin } else { position });
        }
        let duration = if old.previous == NO_INDEX { 0.0 } else { blend.duration };
        (Request { duration, durations: NO_MASK }, true)
    }

    #[inline(always)]
    fn pass(&mut self, graph: &GraphTables, seconds: f32) {
        self.time += seconds;
        if self.previous != NO_INDEX && self.time >= blend(graph, self.transition).duration {
            self.previous = NO_INDEX;
        }
    }

    /// The weight of the current state.
    pub(crate) fn weight(&self, graph: &GraphTables) -> f32 {
        if self.previous == NO_INDEX {
            return 1.0;
        }
        let blend = blend(graph, self.transition);
        let start = if self.is_frozen(graph) { 0.0 } else { up_to(self.origin, 1.0) };
        start + (1.0 - start) * ease(&blend, self.time / blend.duration)
    }

    #[inline(always)]
    pub(super) fn is_frozen(&self, graph: &GraphTables) -> bool {
        self.previous != NO_INDEX && blend(graph, self.transition).mode == BlendMode::Frozen as u8
    }
}

#[inline(always)]
fn transition<'a>(graph: &GraphTables<'a>, index: u16) -> Option<&'a TransitionRecord> {
    graph.transitions.get(usize::from(index))
}

#[inline(always)]
fn blend(graph: &GraphTables, index: u16) -> Blend {
    transition(graph, index).map(|transition| transition.blend).unwrap_or_default()
}
