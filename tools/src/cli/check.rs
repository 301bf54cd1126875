//! `sinew check`.

use std::path::PathBuf;

use serde_json::{Map, json};
use sinew_runtime::{Graph, Value};

use super::output::{self, Table, counted, json_f32};
use super::{diagram, open};
use crate::Result;
use crate::check::{self, Finding, Moment, state_name};

/// The text lists this many findings of each kind.
const MOST_LISTED: usize = 8;

/// Drive a pack's graph with seeded input, and list foot slide, pops, soles under the floor, stalls and unreached states
#[derive(clap::Args)]
#[command(after_help = "\
Floats and ints take values within the `range` that the rig file gives them.

Example:
  sinew check hero.sinew --seconds 600")]
pub(super) struct Args {
    /// The pack
    pack: PathBuf,
    /// How long to play, up to an hour
    #[arg(long, value_name = "S", default_value_t = 180, value_parser = clap::value_parser!(u32).range(1..=3600))]
    seconds: u32,
    /// Another seed gives other input
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print every finding as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mapped = open::pack(&args.pack)?;
    let graph: &Graph = diagram::graph_of(mapped.pack()).map_err(|error| error.in_file(&args.pack))?;
    let findings: Vec<Finding> = check::run(mapped.pack(), args.seconds.into(), args.seed)?;
    if args.json {
        let findings = Vec::from_iter(findings.iter().map(|finding| as_json(graph, finding)));
        return output::print_json(
            &json!({ "seconds": args.seconds, "seed": args.seed, "findings": findings }),
        );
    }
    let mut table = Table::new(&["what", "where", ">worst", ">times", ">at", "states and parameters"]);
    for kind in findings.chunk_by(|a, b| a.fault == b.fault) {
        for finding @ Finding { fault, subject, count, moment, .. } in kind.iter().take(MOST_LISTED) {
            let what: String = fault.key().replace('_', " ");
            let Some(moment) = moment else {
                table.row(&[&what, subject]);
                continue;
            };
            table.row(&[
                &what,
                subject,
                &finding.worst(),
                count,
                &format!("{:.2} s", moment.time),
                &describe(graph, moment),
            ]);
        }
        if kind.len() > MOST_LISTED {
            table.row(&[&"", &format!("{} more", kind.len() - MOST_LISTED)]);
        }
    }
    let summary =
        format!("{} in {} s with seed {}", counted(findings.len(), "finding"), args.seconds, args.seed);
    output::print(if findings.is_empty() { summary } else { format!("{table}\n\n{summary}") })
}

fn describe(graph: &Graph, moment: &Moment) -> String {
    let parameters = graph.parameters().zip(&moment.parameters).map(|(parameter, value)| match value {
        Value::Float(value) => format!("{} = {value:.2}", parameter.name),
        other => format!("{} = {}", parameter.name, value_as_json(*other)),
    });
    Vec::from_iter(moment.states.iter().map(|&state| state_name(graph, state)).chain(parameters)).join(", ")
}

fn value_as_json(value: Value) -> serde_json::Value {
    match value {
        Value::Float(value) => json_f32(value),
        Value::Int(value) => value.into(),
        other => (other == Value::Bool(true)).into(),
    }
}

fn as_json(graph: &Graph, finding: &Finding) -> serde_json::Value {
    let moment: Option<&Moment> = finding.moment.as_ref();
    let states = moment.iter().flat_map(|moment| &moment.states).map(|&(node, state)| {
        (crate::outline::node_name(graph, node), graph.state_names(node).nth(state).into())
    });
    let values = graph.parameters().zip(moment.iter().flat_map(|moment| &moment.parameters));
    json!({
        "kind": finding.fault.key(),
        "subject": finding.subject,
        "amount": json_f32(finding.amount as f32),
        "count": finding.count,
        "time": moment.map(|moment| json_f32(moment.time as f32)),
        "states": Map::from_iter(states),
        "parameters": Map::from_iter(values.map(|(parameter, &value)| (parameter.name.into(), value_as_json(value)))),
    })
}
