//! How one state gives way to another. At most two states of a machine play at once: where a
//! transition would need a third, inertialization stands in for the lightest.

use sinew_formats::records::{
    Blend, BlendMode, GraphTables, NO_INDEX, NO_MASK, Operator, StateRecord, Term, TransitionRecord,
};

use super::Request;
use super::easing::ease;
use super::expression::up_to;
use super::state::{Clock, Switch};

/// A change of state, and the transition whose blend it uses.
#[derive(Clone, Copy)]
pub(crate) struct Move {
    pub(crate) target: u16,
    pub(crate) transition: u16,
}

impl Switch {
    /// Starts a transition. Tells whether its target starts afresh.
    pub(crate) fn begin(
        &mut self,
        chosen: Move,
        graph: &GraphTables,
        states: &[StateRecord],
        clocks: &[Clock],
    ) -> bool {
        let (old, blend, target) = (*self, blend(graph, chosen.transition), chosen.target);
        *self = Self { stamp: old.stamp, transition: chosen.transition, ..Self::entering(target) };
        if blend.duration == 0.0 || !blend.is_cross_fade() || target == old.current {
            self.set_asks(blend.duration > 0.0);
            return true;
        }
        self.set_asks(old.asks());
        let (weight, was_frozen) = (old.weight(graph), old.is_frozen(graph));
        let freezes = blend.mode == BlendMode::Frozen as u8;
        let one_shot = states.get(usize::from(target)).is_some_and(|state| state.one_shot != 0);
        if target == old.previous && !(was_frozen || freezes || one_shot) {
            (self.previous, self.origin) = (old.current, 1.0 - weight);
            return false;
        }
        let keeps_previous = weight < 0.5 && target != old.previous;
        self.previous = if keeps_previous { old.previous } else { old.current };
        if freezes && keeps_previous == was_frozen {
            let position = clocks.get(usize::from(old.lead)).map_or(0.0, |clock| clock.position as f32);
            (self.lead, self.origin) = (old.lead, if was_frozen { old.origin } else { position });
        }
        self.set_asks(old.asks() || old.previous != NO_INDEX);
        true
    }

    /// The inertialization that its last transition still needs, as machine number `node`.
    pub(super) fn take_request(&mut self, graph: &GraphTables, node: usize) -> Option<Request> {
        let blend = Some(blend(graph, self.transition)).filter(|_| self.asks())?;
        self.set_asks(false);
        Some(Request {
            duration: blend.duration,
            node: node as u16,
            durations: if self.previous == NO_INDEX { blend.durations } else { NO_MASK },
            flags: if blend.mode == BlendMode::Dead as u8 { Request::DEAD } else { 0 },
        })
    }

    /// Ends the cross-fade if it will be over in `seconds`.
    #[inline(always)]
    pub(super) fn end_fade_within(&mut self, graph: &GraphTables, seconds: f64) {
        if self.previous != NO_INDEX && self.fraction(graph, seconds) >= 1.0 {
            self.previous = NO_INDEX;
        }
    }

    /// The weight of the current state.
    pub(crate) fn weight(&self, graph: &GraphTables) -> f32 {
        self.mean_weight(graph, 0.0)
    }

    /// Its mean over the next `seconds`, by Simpson's rule, which is exact for the linear and the eased curve.
    pub(super) fn mean_weight(&self, graph: &GraphTables, seconds: f64) -> f32 {
        if self.previous == NO_INDEX {
            return 1.0;
        }
        let blend = blend(graph, self.transition);
        let (from, to) = (self.fraction(graph, 0.0), self.fraction(graph, seconds));
        let mut eased = ease(&blend, from);
        if to > from && from < 1.0 {
            let end = to.min(1.0);
            let mean = (eased + 4.0 * ease(&blend, 0.5 * (from + end)) + ease(&blend, end)) / 6.0;
            eased = 1.0 - (1.0 - mean) * (end - from) / (to - from);
        }
        let start = if self.is_frozen(graph) { 0.0 } else { up_to(self.origin, 1.0) };
        start + (1.0 - start) * eased
    }

    /// How far the transition will be in `seconds`: 1 at its end.
    #[inline(always)]
    fn fraction(&self, graph: &GraphTables, seconds: f64) -> f32 {
        (self.readings.time + seconds) as f32 / blend(graph, self.transition).duration
    }

    #[inline(always)]
    pub(super) fn is_frozen(&self, graph: &GraphTables) -> bool {
        self.previous != NO_INDEX && blend(graph, self.transition).mode == BlendMode::Frozen as u8
    }

    /// The priority that it takes to interrupt its transition at `time`, if that is still guarded then.
    #[inline(always)]
    pub(super) fn guard(&self, graph: &GraphTables, time: f64) -> Option<i16> {
        transition(graph, self.transition)
            .filter(|running| running.guarded != 0 && time < f64::from(running.blend.duration))
            .map(|running| running.priority)
    }

    /// Whether the game chose to leave the previous state, which didn't just run its course. The transition that
    /// the host and select nodes use has no condition at all.
    pub(super) fn is_cancelled(&self, graph: &GraphTables) -> bool {
        let reads_input = |step: &Term| {
            matches!(Operator::from_code(step.operator), Some(Operator::Parameter | Operator::Trigger))
        };
        transition(graph, self.transition).is_some_and(|TransitionRecord { condition, .. }| {
            *condition == Term::default() || condition.steps(graph.terms).iter().any(reads_input)
        })
    }
}

#[inline(always)]
pub(super) fn transition<'a>(graph: &GraphTables<'a>, index: u16) -> Option<&'a TransitionRecord> {
    graph.transitions.get(usize::from(index))
}

#[inline(always)]
pub(super) fn blend(graph: &GraphTables, index: u16) -> Blend {
    transition(graph, index).map(|transition| transition.blend).unwrap_or_default()
}
