//! Why a trigger did nothing.

use sinew_formats::records::{Operator, Term, TransitionRecord};
use sinew_runtime::ParameterKind;

use super::{Segment, Subject, requirement};
use crate::outline::{node_name, state_name, transitions_from};

impl Segment<'_, '_> {
    /// Those that run out within it, though no transition has taken them.
    pub(super) fn unused_triggers(&self) -> impl Iterator<Item = (Subject, String)> {
        let triggers = self.graph.parameters().enumerate().filter(|it| it.1.kind == ParameterKind::Trigger);
        triggers.filter_map(|(parameter, trigger)| {
            // As a plain parameter it reads the time that it has left, which is negative once it is taken.
            let left = Term::new(Operator::Parameter, parameter as u32);
            let runs_out: bool = self.before.evaluate(0, &left) > 0.0 && self.after.evaluate(0, &left) == 0.0;
            let term = Term::new(Operator::Trigger, parameter as u32);
            if !runs_out || self.switches().any(|node| self.takes(node, &term)) {
                return None;
            }
            let causes: Vec<String> = self.switches().filter_map(|node| self.why_not(node, &term)).collect();
            let is_read_elsewhere = || {
                let tables = self.graph.tables();
                let mut others = (tables.nodes.iter().map(|it| &it.value))
                    .chain(tables.layers.iter().map(|it| &it.weight))
                    .chain(tables.inputs.iter().map(|it| &it.weight));
                others.any(|it| it.steps(tables.terms).contains(&term))
            };
            let cause: String = match causes.is_empty() {
                true if is_read_elsewhere() => return None,
                true => "no transition reads it".into(),
                false => causes.join("; "),
            };
            Some((Subject::UnusedTrigger { parameter }, format!("{} did nothing: {cause}", trigger.name)))
        })
    }

    fn reads(&self, transition: &TransitionRecord, trigger: &Term) -> bool {
        transition.condition.steps(self.graph.tables().terms).contains(trigger)
    }

    /// In its first transition, or in one that follows at once.
    fn takes(&self, node: usize, trigger: &Term) -> bool {
        let Some([from, to]) = self.ends(node) else { return false };
        let hops = std::iter::successors(self.first_open(node, from), |last| {
            let later = transitions_from(self.graph, node, last.target.into()).iter();
            later.filter(|_| usize::from(last.target) != to).find(|it| self.before.openness(node, it).holds)
        });
        hops.take(self.graph.state_names(node).len()).any(|hop| self.reads(hop, trigger))
    }

    /// `None` if no transition of the machine reads it.
    fn why_not(&self, node: usize, trigger: &Term) -> Option<String> {
        let (graph, machine) = (self.graph, node_name(self.graph, node));
        let name = |state: usize| state_name(graph, node, state);
        let reader =
            |state: usize| transitions_from(graph, node, state).iter().find(|it| self.reads(it, trigger));
        let readers: Vec<String> =
            (0..graph.state_names(node).len()).filter(|&it| reader(it).is_some()).map(name).collect();
        readers.first()?;
        let Some((state, _)) = self.before.state(node).or(self.after.state(node)) else {
            return Some(format!("{machine} wasn't playing"));
        };
        let Some(transition) = reader(state) else {
            return Some(format!(
                "{machine} was in {}, and reads it only in {}",
                name(state),
                readers.join(", ")
            ));
        };
        let obstacle: String = self.obstacle(node, transition).unwrap_or_else(|| match self.ends(node) {
            Some([_, to]) => format!("the transition to {} came first", name(to)),
            None => "the machine was fading out".into(),
        });
        let (from, to) = (name(state), name(transition.target.into()));
        Some(format!("{machine} goes from {from} to {to} {}, but {obstacle}", requirement(graph, transition)))
    }
}
