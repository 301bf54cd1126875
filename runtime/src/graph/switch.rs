//! State machines and select nodes: choosing a state, and playing it.

use sinew_formats::records::{NO_INDEX, NodeKind, NodeRecord, StateRecord};

use super::cue::{Fading, Path};
use super::expression::Scope;
use super::fade::{Move, blend, transition};
use super::notices::note_entry;
use super::parameters::spend_triggers;
use super::state::Switch;
use super::walk::{Mode, Walk};

/// The most transitions that one machine takes at one moment.
const MOST_HOPS: usize = 8;

impl Walk<'_> {
    /// On most updates a switch just stays in its state, which is kept short.
    #[inline(never)]
    pub(super) fn switch(&mut self, index: usize, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        if (total > 0.0 || path.share < 1.0) && self.graph.record.inertializes != 0 {
            return self.apart(index, path, total);
        }
        if let (Some(switch), Mode::Decide(_)) = (self.switches.get(usize::from(node.detail)), self.mode)
            && switch.stamp == self.header.tick
            && switch.previous == NO_INDEX
            && !switch.asks()
            && !(path.restart | path.is_leaving())
            && let Some(current) = node.items.of(self.graph.states).get(usize::from(switch.current))
            && if node.kind == NodeKind::Select as u8 {
                self.at_start().selected(node) == switch.current
            } else {
                self.open_transition(current, switch, false).is_none()
            }
        {
            self.switches[usize::from(node.detail)].stamp = self.header.stamp();
            return self.play_current(index, node, current, *path, total);
        }
        self.changing_switch(index, node, path, total)
    }

    #[inline(never)]
    fn changing_switch(&mut self, index: usize, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        let (graph, detail) = (self.graph, usize::from(node.detail));
        let Some(mut switch) = self.switches.get(detail).copied() else { return total };
        let (states, mut restart) = (node.items.of(graph.states), path.restart);
        let fresh = restart || !self.is_live(switch.stamp) || usize::from(switch.current) >= states.len();
        if fresh {
            switch = Switch::entering(graph.switches.get(detail).map_or(0, |record| record.entry as u16));
        }
        let Some(seconds) = self.mode.seconds() else {
            if fresh && node.kind == NodeKind::Select as u8 {
                switch.current = self.at_start().selected(node);
            }
            return self.play(index, node, &switch, 0.0, path, total);
        };
        let decides = fresh || (matches!(self.mode, Mode::Decide(_)) && !path.is_leaving());
        let chosen = decides.then(|| self.choose(node, &switch, fresh)).flatten();
        if fresh || chosen.is_some() {
            note_entry(node, self.values);
        }
        match chosen {
            Some(chosen) if fresh => switch.current = chosen.target,
            Some(chosen) => restart = switch.begin(chosen, graph, states, self.clocks),
            None => {}
        }
        switch.take_request(graph, index).into_iter().for_each(|request| self.ask(request));
        let seconds = if path.frozen { 0.0 } else { (seconds * f64::from(path.speed)).abs() };
        let mut later = Switch { stamp: self.header.stamp(), ..switch };
        later.end_fade_within(graph, seconds);
        // The time of a state that is watched moves with its other readings.
        later.readings.time += if path.is_leaving() { seconds } else { 0.0 };
        self.switches[detail] = later;
        self.play(index, node, &switch, seconds, &Path { restart, ..*path }, total)
    }

    #[inline(always)]
    fn play(
        &mut self,
        index: usize,
        node: &NodeRecord,
        switch: &Switch,
        seconds: f64,
        path: &Path,
        mut total: f32,
    ) -> f32 {
        let (states, mut inner) = (node.items.of(self.graph.states), *path);
        if let Some(previous) = states.get(usize::from(switch.previous)) {
            let weight = switch.mean_weight(self.graph, seconds);
            let fading = match (switch.is_cancelled(self.graph), weight < 0.5) {
                (false, _) => Fading::Out,
                (true, true) => Fading::Cancelled,
                (true, false) => Fading::CancelledAndLighter,
            };
            let mut leaving = path.weighted(1.0 - weight);
            (leaving.fading, leaving.restart, leaving.leads_from) = (fading.max(path.fading), false, u8::MAX);
            if switch.is_frozen(self.graph) {
                (leaving.frozen, leaving.held_clock, leaving.held) = (true, switch.lead, switch.origin);
            }
            self.is_changing |= seconds > 0.0;
            total = self.visit(previous.node.into(), &leaving, total);
            inner = path.weighted(weight);
        }
        states
            .get(usize::from(switch.current))
            .map_or(total, |current| self.play_current(index, node, current, inner, total))
    }

    #[inline(always)]
    fn play_current(
        &mut self,
        index: usize,
        node: &NodeRecord,
        current: &StateRecord,
        mut path: Path,
        total: f32,
    ) -> f32 {
        if current.last == 0 {
            path.leads_from = path.leads_from.max(node.depth);
        }
        let first = self.len;
        let total = self.visit(current.node.into(), &path, total);
        if !path.is_leaving() {
            self.watch(index, first, &path);
        }
        total
    }

    #[inline(always)]
    fn choose(&self, node: &NodeRecord, switch: &Switch, fresh: bool) -> Option<Move> {
        let states = node.items.of(self.graph.states);
        if node.kind == NodeKind::Select as u8 {
            let target = self.at_start().selected(node);
            let transition = self.graph.switches.get(usize::from(node.detail))?.default as u16;
            return (target != switch.current).then_some(Move { target, transition });
        }
        // The trigger that led into a machine mustn't also lead on within it.
        let first = self.open_transition(states.get(usize::from(switch.current))?, switch, fresh)?;
        self.follow(states, switch.current, first)
    }

    /// Takes `first`, and goes on through any instant transitions, but never round a loop.
    #[inline(never)]
    fn follow(&self, states: &[StateRecord], from: u16, first: u16) -> Option<Move> {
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
            spend_triggers(graph, self.values, &transition.condition);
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
        let guard = switch.guard(self.graph, switch.readings.time);
        let scope = Scope { readings: Some(&switch.readings), unspent_only, ..self.at_start() };
        let found = span.of(self.graph.transitions).iter().position(|transition| {
            switch.readings.has_reached(transition.exit_time)
                && guard.is_none_or(|priority| transition.priority > priority)
                && scope.evaluate(&transition.condition) != 0.0
        })?;
        Some((span.start as usize + found) as u16)
    }
}
