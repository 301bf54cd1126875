//! A pack's graph as Mermaid or DOT. Solid arrows go from a node to what it plays, and dashed ones are transitions.

use std::fmt::Write;

use serde_json::{Value, json};
use sinew_formats::records::{BlendMode, LayerMode, NodeKind, NodeRecord, Operator, Term, TransitionRecord};
use sinew_formats::{Graph, Pack, ParameterKind};

use super::output::{json_f32, printable};
use crate::{Error, Result};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Language {
    Mermaid,
    Dot,
}

struct Arrow {
    ends: [usize; 2],
    label: String,
    dashed: bool,
}

pub(super) fn graph_of<'p, 'a>(pack: &'p Pack<'a>) -> Result<&'p Graph<'a>> {
    pack.graph().ok_or_else(|| Error::new("the pack has no graph").with_help("give its rig file a [graph]"))
}

pub(crate) fn node_name(graph: &Graph, node: usize) -> String {
    graph
        .node_names()
        .nth(node)
        .filter(|name| !name.is_empty())
        .map_or_else(|| format!("node{node}"), String::from)
}

/// The parameters, and the nodes that a host can find by name.
pub(super) fn to_json(graph: &Graph) -> Value {
    let parameters = graph.parameters().map(|it| {
        json!({ "name": it.name, "type": kind_name(it.kind), "default": json_f32(it.default), "range": it.range.map(json_f32) })
    });
    let named = graph.node_names().enumerate().filter(|(_, name)| !name.is_empty());
    let nodes = named.map(|(index, name)| json!({ "name": name, "index": index, "states": Value::from_iter(graph.state_names(index)) }));
    json!({ "parameters": Value::from_iter(parameters), "nodes": Value::from_iter(nodes),
        "slots": Value::from_iter(graph.slot_names()), "inputs": Value::from_iter(graph.input_names()) })
}

pub(super) fn parameter_lines(graph: &Graph) -> Vec<String> {
    graph.parameters().map(|it| format!("{}: {}", printable(it.name), kind_name(it.kind))).collect()
}

fn kind_name(kind: ParameterKind) -> &'static str {
    match kind {
        ParameterKind::Float => "float",
        ParameterKind::Int => "int",
        ParameterKind::Bool => "bool",
        _ => "trigger",
    }
}

pub(super) fn draw(pack: &Pack, language: Language) -> Result<String> {
    let graph: &Graph = graph_of(pack)?;
    let nodes = graph.tables().nodes.iter().enumerate();
    let quoted = |label: &str| match language {
        Language::Mermaid => printable(label).chars().map(mermaid_character).collect(),
        // Graphviz reads entities too.
        Language::Dot => printable(label).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"),
    };
    let mut text = String::from(match language {
        Language::Mermaid => "flowchart LR",
        Language::Dot => "digraph {\n  rankdir=LR\n  node [shape=box]",
    });
    // The child of a matching node only stands for its clip.
    let is_shown = |index: usize| graph.matching_nodes().all(|parent| parent + 1 != index);
    for (index, node) in nodes.clone().filter(|it| is_shown(it.0)) {
        let label: String = quoted(&describe(pack, graph, node));
        _ = match language {
            Language::Mermaid => write!(text, "\n  n{index}[\"{label}\"]"),
            Language::Dot => write!(text, "\n  n{index} [label=\"{label}\"]"),
        };
    }
    for Arrow { ends: [from, to], label, dashed } in
        nodes.flat_map(|(index, _)| arrows(pack, graph, index)).filter(|it| is_shown(it.ends[1]))
    {
        let (label, line, style) =
            (quoted(&label), if dashed { "-.->" } else { "-->" }, if dashed { " style=dashed" } else { "" });
        _ = match language {
            Language::Mermaid if label.is_empty() => write!(text, "\n  n{from} {line} n{to}"),
            Language::Mermaid => write!(text, "\n  n{from} {line}|\"{label}\"| n{to}"),
            Language::Dot => write!(text, "\n  n{from} -> n{to} [label=\"{label}\"{style}]"),
        };
    }
    Ok(if matches!(language, Language::Dot) { text + "\n}" } else { text })
}

/// Even within quotes, Mermaid reads HTML, entities, Markdown, `%%{directives}%%` and `$$maths$$`.
fn mermaid_character(character: char) -> String {
    match character {
        '"' => "#quot;".into(),
        '<' => "#lt;".into(),
        '>' => "#gt;".into(),
        '#' | '`' | '&' | '%' | '$' => format!("#{};", u32::from(character)),
        _ => character.into(),
    }
}

pub(super) fn describe(pack: &Pack, graph: &Graph, node: &NodeRecord) -> String {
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

fn arrows(pack: &Pack, graph: &Graph, index: usize) -> Vec<Arrow> {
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
        dashed: false,
    });
    let states = node.items.of(if node.is_switch() { tables.states } else { &[] }).iter();
    let transitions = states
        .flat_map(|state| state.transitions.of(tables.transitions).iter().map(move |it| (state.node, it)));
    let transitions = transitions.filter_map(|(from, transition)| {
        let ends = [from.into(), *children.get(usize::from(transition.target))?];
        Some(Arrow { ends, label: describe_transition(graph, transition), dashed: true })
    });
    plays.chain(transitions).collect()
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
fn expression(graph: &Graph, expression: &Term) -> String {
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
