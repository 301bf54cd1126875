//! Why a graph took a transition, or didn't, in words. The viewer and `sinew play` print them.
//!
//! ```
//! # use sinew_runtime::{CharacterId, World};
//! # fn frame(world: &mut World, hero: CharacterId) -> sinew_tools::Result<()> {
//! // After setting the parameters, and before the advance:
//! for reason in sinew_tools::why::reasons(world, hero, 1.0 / 60.0)? {
//!     println!("{}", reason.text);
//! }
//! # Ok(())
//! # }
//! ```

mod triggers;
mod values;

use sinew_formats::records::{NodeKind, TransitionRecord};
use sinew_runtime::{CharacterId, Graph, GraphMoment, World};
use values::values_in;

use crate::outline::{expression, node_name, state_name, transitions_from};
use crate::{Error, Result};

/// One thing that an advance does, or leaves undone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// What it is about.
    pub subject: Subject,
    /// The character's own seconds into the advance.
    pub seconds: f64,
    /// One sentence, or for a trigger one for each machine that reads it.
    pub text: String,
}

/// What a [`Reason`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are numbered as in the graph")]
pub enum Subject {
    /// A machine or a select node changes its state.
    Transition { node: usize, to: usize },
    /// A trigger runs out, and no transition has taken it.
    UnusedTrigger { parameter: usize },
}

/// One part of an advance, at whose start transitions are decided.
struct Segment<'s, 'a> {
    graph: &'s Graph<'a>,
    before: &'s GraphMoment<'a>,
    after: &'s GraphMoment<'a>,
}

/// What the next advance by `seconds` will do, in order. Call it after the frame's parameters are set. It changes nothing.
///
/// # Errors
/// If `id` is stale, or its crowd runs no graph.
pub fn reasons(world: &mut World, id: CharacterId, seconds: f64) -> Result<Vec<Reason>> {
    let (moments, graph) = (world.foresee(id, seconds)?, graph_of(world, id)?);
    let mut reasons: Vec<Reason> = Vec::new();
    for (index, [(start, before), (_, after)]) in moments.array_windows().enumerate() {
        let segment = Segment { graph, before, after };
        let is_sent = |&node: &usize| index == 0 && seconds != 0.0 && before.was_sent(node);
        let sent = segment.switches().filter(is_sent).filter_map(|node| {
            let to: usize = before.state(node)?.0;
            let text =
                format!("{}: the game sent it to {}", node_name(graph, node), state_name(graph, node, to));
            Some((Subject::Transition { node, to }, text))
        });
        let all = sent
            .chain(segment.switches().filter_map(|node| segment.change_of(node)))
            .chain(segment.unused_triggers());
        reasons.extend(all.map(|(subject, text)| Reason { subject, seconds: *start, text }));
    }
    Ok(reasons)
}

/// How things stand for each transition out of one state of a machine, in the order in which they are tried.
///
/// # Errors
/// As [`reasons`].
pub fn exits(world: &mut World, id: CharacterId, node: usize, state: usize) -> Result<Vec<String>> {
    let (now, graph) = (world.foresee(id, 0.0)?.swap_remove(0).1, graph_of(world, id)?);
    let segment = Segment { graph, before: &now, after: &now };
    let describe = |transition: &TransitionRecord| {
        let verdict: String = match now.state(node) {
            Some((current, _)) if current == state => {
                segment.obstacle(node, transition).unwrap_or("it is open".into())
            }
            Some((current, _)) => format!("the machine is in {}", state_name(graph, node, current)),
            None => "the machine isn't playing".into(),
        };
        let (from, to) = (state_name(graph, node, state), state_name(graph, node, transition.target.into()));
        format!("{from} to {to}, {}: {verdict}", requirement(graph, transition))
    };
    Ok(transitions_from(graph, node, state).iter().map(describe).collect())
}

fn graph_of<'a>(world: &World<'a>, id: CharacterId) -> Result<&'a Graph<'a>> {
    world.source(id.crowd())?.graph().ok_or_else(|| Error::new("the pack has no graph"))
}

/// As the rig file has it.
fn requirement(graph: &Graph, transition: &TransitionRecord) -> String {
    match (graph.text(transition.text), transition.exit_time) {
        ("", ..=0.0) => "at once".into(),
        ("", exit) => format!("at exit_time {exit}"),
        (text, ..=0.0) => format!("when `{text}`"),
        (text, exit) => format!("when `{text}` after exit_time {exit}"),
    }
}

impl<'s, 'a> Segment<'s, 'a> {
    fn switches(&self) -> impl Iterator<Item = usize> + use<'a> {
        self.graph.tables().nodes.iter().enumerate().filter(|it| it.1.is_switch()).map(|it| it.0)
    }

    /// The state that the node leaves or starts in, and the one that it ends up in, if it takes a transition.
    fn ends(&self, node: usize) -> Option<[usize; 2]> {
        let (tables, (to, age)) = (self.graph.tables(), self.after.state(node)?);
        let entry = tables.switches[usize::from(tables.nodes[node].detail)].entry as usize;
        match self.before.state(node) {
            Some((from, was)) => (from != to || age < was).then_some([from, to]),
            None => {
                (to != entry && tables.nodes[node].kind == NodeKind::Machine as u8).then_some([entry, to])
            }
        }
    }

    /// The first that is open out of `from`.
    fn first_open(&self, node: usize, from: usize) -> Option<&'a TransitionRecord> {
        transitions_from(self.graph, node, from).iter().find(|it| self.obstacle(node, it).is_none())
    }

    fn change_of(&self, node: usize) -> Option<(Subject, String)> {
        let (graph, [from, to]) = (self.graph, self.ends(node)?);
        let (record, name) = (&graph.tables().nodes[node], |state: usize| state_name(graph, node, state));
        let cause: String = match self.first_open(node, from) {
            _ if record.kind == NodeKind::Select as u8 => {
                let values: String = values_in(graph, self.before, node, &record.value, false);
                format!("by `{}`{values}", expression(graph, &record.value))
            }
            Some(taken) => {
                let values: String =
                    values_in(graph, self.before, node, &taken.condition, taken.exit_time > 0.0);
                let via = (usize::from(taken.target) != to)
                    .then(|| format!("by way of {}, ", name(taken.target.into())));
                format!("{}{}{values}", via.unwrap_or_default(), requirement(graph, taken))
            }
            None => "as the state that holds it started again".into(),
        };
        let text = format!("{}: {} to {}, {cause}", node_name(graph, node), name(from), name(to));
        Some((Subject::Transition { node, to }, text))
    }

    /// What keeps a transition of the present state shut, if anything.
    fn obstacle(&self, node: usize, transition: &TransitionRecord) -> Option<String> {
        let openness = self.before.openness(node, transition);
        if !openness.holds {
            Some(format!(
                "it is false{}",
                values_in(self.graph, self.before, node, &transition.condition, false)
            ))
        } else if !openness.has_reached_exit_time {
            Some(format!(
                "it is too early{}",
                values_in(self.graph, self.before, node, &Default::default(), true)
            ))
        } else {
            (!openness.is_unguarded)
                .then(|| "the transition that is running can't be interrupted by it".into())
        }
    }
}
