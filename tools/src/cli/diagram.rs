//! A pack's graph as Mermaid or DOT. Solid arrows go from a node to what it plays, and dashed ones are transitions.

use std::fmt::Write;

use serde_json::{Value, json};
use sinew_formats::{Graph, Pack, ParameterKind};

use super::output::{json_f32, printable};
use crate::outline::{Arrow, arrows, describe};
use crate::{Error, Result};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Language {
    Mermaid,
    Dot,
}

pub(super) fn graph_of<'p, 'a>(pack: &'p Pack<'a>) -> Result<&'p Graph<'a>> {
    pack.graph().ok_or_else(|| Error::new("the pack has no graph").with_help("give its rig file a [graph]"))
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
    let nodes = 0..graph.node_names().len();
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
    for index in nodes.clone().filter(|&it| is_shown(it)) {
        let label: String = quoted(&describe(pack, graph, index));
        _ = match language {
            Language::Mermaid => write!(text, "\n  n{index}[\"{label}\"]"),
            Language::Dot => write!(text, "\n  n{index} [label=\"{label}\"]"),
        };
    }
    for Arrow { ends: [from, to], label, transition } in nodes.flat_map(|index| arrows(pack, graph, index)) {
        let dashed: bool = transition.is_some();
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
