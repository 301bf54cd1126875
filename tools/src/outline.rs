//! A graph's nodes and arrows in words, for diagrams and the viewer.

use sinew_formats::records::{BlendMode, LayerMode, NodeKind, NodeRecord, Operator, Term, TransitionRecord};
use sinew_formats::{Graph, Pack};

/// From a node to what it plays, or from the node of one state to that of another.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Arrow {
    /// Two nodes.
    pub ends: [usize; 2],
    /// A state's name, a weight or a condition.
    pub label: String,
    /// For a transition, the state that it leaves and its place among that state's.
    pub transition: Option<(usize, usize)>,
}

/// A node that is written in place has its number.
pub fn node_name(graph: &Graph, node: usize) -> String {
    graph
        .node_names()
        .nth(node)
        .filter(|name| !name.is_empty())
        .map_or_else(|| format!("node{node}"), String::from)
}

/// An option of a select node may have only its number.
pub fn state_name(graph: &Graph, node: usize, state: usize) -> String {
    graph
        .state_names(node)
        .nth(state)
        .filter(|name| !name.is_empty())
        .map_or_else(|| state.to_string(), String::from)
}

pub(crate) fn transitions_from<'a>(graph: &Graph<'a>, node: usize, state: usize) -> &'a [TransitionRecord] {
    let tables = graph.tables();
    let states =
        tables.nodes.get(node).filter(|it| it.is_switch()).map_or(&[][..], |it| it.items.of(tables.states));
    states.get(state).map_or(&[], |state| state.transitions.of(tables.transitions))
}

/// A node's name, if it has one, and what it does.
pub fn describe(pack: &Pack, graph: &Graph, node: usize) -> String {
    let node: &NodeRecord = &graph.tables().nodes[node];
    let (tables, value, detail) = (graph.tables(), expression(graph, &node.value), usize::from(node.detail));
    let what: String = match NodeKind::from_code(node.kind) {
        Some(NodeKind::Clip) => {
            pack.clip(tables.players[detail].clip.into()).map_or("", |clip| clip.name()).into()
        }
        Some(NodeKind::Blend) => "blend".into(),
        Some(NodeKind::Line) => format!("space by {value}"),
        Some(NodeKind::Plane) => format!("space by {value}, {}", expression(graph, &tables.spaces[detail].y)),
        Some(NodeKind::Select) => format!("select by {value}"),
        Some(NodeKind::Machine) => "states".into(),
        Some(NodeKind::Layers) => "layers".into(),
        Some(NodeKind::Speed) => format!("speed {value}"),
        Some(NodeKind::Mirror) => format!("mirror {value}"),
        Some(NodeKind::Slot) => format!("slot {}", graph.slot_names().nth(detail).unwrap_or_default()),
        Some(NodeKind::PoseInput) => format!("input {}", graph.input_names().nth(detail).unwrap_or_default()),
        Some(NodeKind::Match) => "match".into(),
        _ => "nothing".into(),
    };
    let name: &str = graph.text(node.name);
    if name.is_empty() || name == what { what } else { format!("{name}: {what}") }
}

/// To what a node plays, and then its transitions, state by state.
pub fn arrows(pack: &Pack, graph: &Graph, index: usize) -> Vec<Arrow> {
    let (tables, children) = (graph.tables(), Vec::from_iter(graph.tables().children(index)));
    let node: &NodeRecord = &tables.nodes[index];
    let label = |item: usize| match NodeKind::from_code(node.kind) {
        Some(NodeKind::Blend) => expression(graph, &node.items.of(tables.inputs)[item].weight),
        Some(NodeKind::Line) => format!("{:.2}", node.items.of(tables.inputs)[item].position[0]),
        Some(NodeKind::Plane) => format!("{:.2?}", node.items.of(tables.inputs)[item].position),
        Some(NodeKind::Select) => item.to_string(),
        Some(NodeKind::Machine) => {
            let is_entry: bool = tables.switches[usize::from(node.detail)].entry as usize == item;
            graph.text(node.items.of(tables.states)[item].name).to_owned()
                + if is_entry { " (entry)" } else { "" }
        }
        Some(NodeKind::Layers) if item == 0 => "base".into(),
        Some(NodeKind::Layers) => {
            let layer = &node.items.of(tables.layers)[item - 1];
            let mode: &str = if layer.mode == LayerMode::Overlay as u8 { "overlay" } else { "add" };
            let mask: String =
                pack.mask(layer.mask.into()).map_or(String::new(), |mask| format!(" on {}", mask.name()));
            format!("{mode} {}{mask}", expression(graph, &layer.weight))
        }
        _ => String::new(),
    };
    let plays = children.iter().enumerate().map(|(item, &child)| Arrow {
        ends: [index, child],
        label: label(item),
        transition: None,
    });
    let states = node.items.of(if node.is_switch() { tables.states } else { &[] }).iter();
    let transitions = states.enumerate().flat_map(|(state, record)| {
        let children: &[usize] = &children;
        record.transitions.of(tables.transitions).iter().enumerate().filter_map(move |(exit, transition)| {
            let ends = [record.node.into(), *children.get(usize::from(transition.target))?];
            Some(Arrow {
                ends,
                label: describe_transition(graph, transition),
                transition: Some((state, exit)),
            })
        })
    });
    // The child of a matching node only stands for its clip.
    plays.filter(|_| node.kind != NodeKind::Match as u8).chain(transitions).collect()
}

fn describe_transition(graph: &Graph, transition: &TransitionRecord) -> String {
    let fade: String = match BlendMode::from_code(transition.blend.mode) {
        _ if transition.blend.duration == 0.0 => "cut".into(),
        mode => {
            format!("{:?} {} s", mode.unwrap_or(BlendMode::Smooth), transition.blend.duration).to_lowercase()
        }
    };
    let exit: String =
        if transition.exit_time > 0.0 { format!("exit at {}", transition.exit_time) } else { String::new() };
    let parts = [graph.text(transition.text), &exit, &fade];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(", ")
}

/// Back from postfix.
pub(crate) fn expression(graph: &Graph, expression: &Term) -> String {
    use Operator::*;
    #[rustfmt::skip]
    const SPELLINGS: [(Operator, &str); 18] = [
        (Not, "!"), (Negate, "-"), (Abs, "abs"), (Min, "min"), (Max, "max"), (Length, "length"), (Add, "+"),
        (Subtract, "-"), (Multiply, "*"), (Divide, "/"), (Less, "<"), (LessOrEqual, "<="), (Greater, ">"),
        (GreaterOrEqual, ">="), (Equal, "=="), (NotEqual, "!="), (And, "&&"), (Or, "||"),
    ];
    let mut stack: Vec<String> = Vec::new();
    for step in expression.steps(graph.tables().terms) {
        let operator: Operator = Operator::from_code(step.operator).unwrap_or(Constant);
        let operands: Vec<String> = stack.split_off(stack.len().saturating_sub(operator.operands()));
        stack.push(match (SPELLINGS.iter().find(|it| it.0 == operator), &operands[..]) {
            (Some((Abs | Min | Max | Length, name)), _) => format!("{name}({})", operands.join(", ")),
            (Some((_, symbol)), [a, b]) => format!("({a} {symbol} {b})"),
            (Some((_, symbol)), _) => format!("{symbol}{}", operands.concat()),
            _ if operator == Constant => f32::from_bits(step.argument).to_string(),
            _ => graph.parameters().nth(step.argument as usize).map_or("", |parameter| parameter.name).into(),
        });
    }
    stack.concat()
}
