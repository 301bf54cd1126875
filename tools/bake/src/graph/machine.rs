//! State machines and select nodes.

use std::cmp::Reverse;
use std::collections::HashMap;

use sinew_formats::records::{
    Blend, BlendMode, Easing, NodeKind as Stored, NodeRecord, ReporterRecord, StateRecord, SwitchRecord,
    Term, TransitionRecord,
};
use sinew_source::Result;
use sinew_source::graph::{Fade, FadeCurve, FadeKind, Machine, Node, NodeKind, Origin, Text, Transition};

use super::expression::Use;
use super::nodes::Context;
use super::summary::Summary;
use super::tables::{extend, push};
use super::{Compiler, seconds};

/// One state or option, with the transitions that leave it.
struct Choice<'a> {
    name: String,
    node: &'a Node,
    context: Context<'a>,
    transitions: Vec<TransitionRecord>,
    last: bool,
}

impl<'a> Compiler<'a> {
    pub(super) fn select(
        &mut self,
        by: &Text,
        options: &'a [Node],
        fade: &Fade,
        origin: &Origin,
        context: &Context<'a>,
    ) -> Result<Summary> {
        let choice = |(index, node): (usize, &'a Node)| {
            let name: String = match (&node.name, &node.kind) {
                (Some(name), _) => name.clone(),
                (None, NodeKind::Play(name) | NodeKind::Clip(name)) => name.text.clone(),
                _ => index.to_string(),
            };
            Choice { name, node, context: context.below(false).apart(), transitions: Vec::new(), last: true }
        };
        let choices: Vec<Choice> = options.iter().enumerate().map(choice).collect();
        self.record_node(Stored::Select, origin, context, |compiler, record| {
            record.value = compiler.expression(by, Use::Index)?;
            compiler.switch(record, &choices, (0, fade), origin, context)
        })
    }

    pub(super) fn machine(
        &mut self,
        machine: &'a Machine,
        origin: &Origin,
        context: &Context<'a>,
    ) -> Result<Summary> {
        let mut indices: HashMap<&str, usize> = HashMap::new();
        let mut choices: Vec<Choice> = Vec::new();
        for state in &machine.states {
            let (name, mut inner) =
                (state.name.text.as_str(), context.below(false).apart().named(&state.name.text));
            if name == "*" || indices.insert(name, choices.len()).is_some() {
                return Err(state
                    .name
                    .origin
                    .error(format!("the name {name:?} is already taken in this machine")));
            }
            // A state lends its name to a node that is written in it, unless that would hide another.
            inner.name.take_if(|name| self.named.contains_key(name));
            choices.push(Choice {
                name: name.into(),
                node: &state.node,
                context: inner,
                transitions: Vec::new(),
                last: true,
            });
        }
        let names = machine.states.iter().map(|state| state.name.text.as_str());
        let find = |name: &Text| {
            indices.get(&*name.text).map_or_else(|| name.index_in("state", names.clone()), |&at| Ok(at))
        };
        let mut count: usize = 0;
        for transition in &machine.transitions {
            count += self.add_transition(transition, &find, &mut choices, context)?;
            if count > usize::from(u16::MAX) {
                return Err(transition
                    .to
                    .origin
                    .error("the machine has too many transitions, counting `*` once per state"));
            }
        }
        let entry: usize = machine.entry.as_ref().map_or(Ok(0), find)?;
        for (choice, state) in choices.iter_mut().zip(&machine.states) {
            choice.transitions.sort_by_key(|transition| Reverse(transition.priority));
            choice.last = state.last.unwrap_or(choice.last);
        }
        for state in unreachable(&choices, entry).map(|index| &machine.states[index].name) {
            self.warnings
                .push(state.origin.error(format!("no transition reaches the state {:?}", state.text)));
        }
        self.record_node(Stored::Machine, origin, context, |compiler, record| {
            if machine.events {
                record.reported = compiler.new_values(1, origin)? + 1;
                compiler.tables.reporters.push(ReporterRecord(compiler.next_node() - 1));
            }
            compiler.switch(record, &choices, (entry, &machine.fade), origin, context)
        })
    }

    /// Returns how many states it leaves.
    fn add_transition(
        &mut self,
        transition: &Transition,
        find: &impl Fn(&Text) -> Result<usize>,
        choices: &mut [Choice],
        context: &Context,
    ) -> Result<usize> {
        let (target, origin, when) = (find(&transition.to)?, &transition.to.origin, transition.when.as_ref());
        let record = TransitionRecord {
            condition: when
                .map_or(Ok(Term::constant(1.0)), |when| self.condition(when, context.speed.abs()))?,
            exit_time: seconds(transition.exit_time, origin)?,
            target: target as u16,
            priority: transition.priority,
            blend: self.fade(&transition.fade, origin, context)?,
            guarded: (!transition.interruptible).into(),
            text: self.tables.name(when.map_or("", |when| &when.text)),
        };
        let mut sources: Vec<usize> = Vec::new();
        for name in &transition.from {
            if name.text == "*" {
                sources.extend((0..choices.len()).filter(|&source| source != target));
            } else {
                sources.push(find(name)?);
                choices[find(name)?].last = false;
            }
        }
        sources.sort_unstable();
        sources.dedup();
        sources.iter().for_each(|&source| choices[source].transitions.push(record));
        Ok(sources.len())
    }

    fn switch(
        &mut self,
        record: &mut NodeRecord,
        choices: &[Choice<'a>],
        (entry, fade): (usize, &Fade),
        origin: &Origin,
        context: &Context,
    ) -> Result<Summary> {
        if choices.is_empty() {
            return Err(origin.error("this node has nothing to choose from"));
        }
        let default =
            TransitionRecord { blend: self.fade(fade, origin, context)?, ..TransitionRecord::default() };
        let key: u64 = self.key(&format!("switch {}", context.label));
        let default_index: u16 = push(&mut self.tables.transitions, default, origin)?;
        let switch = SwitchRecord { key, entry: entry as u32, default: default_index.into() };
        record.detail = push(&mut self.tables.switches, switch, origin)?;

        let (mut states, mut terms) = (Vec::new(), Vec::new());
        for choice in choices {
            let node: u16 = self.next_node();
            let summary: Summary = self.node(choice.node, &choice.context)?;
            states.push(StateRecord {
                name: self.tables.name(&choice.name),
                transitions: extend(&mut self.tables.transitions, &choice.transitions, origin)?,
                node,
                one_shot: summary.one_shot.into(),
                last: choice.last.into(),
            });
            terms.push((summary, &choice.node.origin));
        }
        record.items = extend(&mut self.tables.states, &states, origin)?;

        let transitions = choices.iter().flat_map(|choice| &choice.transitions).chain([&default]);
        let mut lasting = transitions.map(|transition| transition.blend).filter(|blend| blend.duration > 0.0);
        // An interrupted cross-fade inertializes too.
        self.record.inertializes |= u32::from(lasting.clone().next().is_some());
        Summary::of_any(1 + usize::from(lasting.any(|blend| blend.is_cross_fade())), &terms)
    }

    fn fade(&self, fade: &Fade, origin: &Origin, context: &Context) -> Result<Blend> {
        let (easing, bezier) = match fade.curve {
            FadeCurve::Linear => (Easing::Linear, [0.0; 4]),
            FadeCurve::Ease => (Easing::Ease, [0.0; 4]),
            FadeCurve::Bezier(controls) if controls.iter().all(|it| (0.0..=1.0).contains(it)) => {
                (Easing::Bezier, controls)
            }
            FadeCurve::Bezier(_) => return Err(origin.error("a curve's control points must be from 0 to 1")),
        };
        let mode = match fade.kind {
            FadeKind::Smooth => BlendMode::Smooth,
            FadeKind::Frozen => BlendMode::Frozen,
            FadeKind::Inertialize => BlendMode::Inertialize,
            FadeKind::Dead => BlendMode::Dead,
        };
        Ok(Blend {
            duration: context.duration(fade.duration, origin)?,
            bezier: bezier.map(|control| control as f32),
            mode: mode as u8,
            easing: easing as u8,
            durations: self.mask(fade.durations.as_ref())?,
            reserved: 0,
        })
    }
}

fn unreachable(choices: &[Choice], entry: usize) -> impl Iterator<Item = usize> + use<> {
    let (mut reached, mut waiting) = (vec![false; choices.len()], vec![entry]);
    while let Some(state) = waiting.pop() {
        if reached.get_mut(state).is_some_and(|reached| !std::mem::replace(reached, true)) {
            waiting
                .extend(choices[state].transitions.iter().map(|transition| usize::from(transition.target)));
        }
    }
    (0..choices.len()).filter(move |&state| !reached[state])
}
