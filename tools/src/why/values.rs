//! The values that a condition read.

use sinew_formats::records::{Operator, Term};
use sinew_runtime::{Graph, GraphMoment, ParameterKind};

/// ", with speed = 0.4, jump set", or nothing if it reads none. `with_progress` adds what an exit time reads.
pub(super) fn values_in(
    graph: &Graph,
    moment: &GraphMoment,
    node: usize,
    condition: &Term,
    with_progress: bool,
) -> String {
    let progress: Option<Term> = with_progress.then(|| Term::new(Operator::Progress, 0));
    let steps: &[Term] = condition.steps(graph.tables().terms);
    let is_constant = |step: &&Term| step.operator == Operator::Constant as u16;
    let bounds: Vec<f32> = steps.iter().filter(is_constant).map(|it| f32::from_bits(it.argument)).collect();
    let mut parts: Vec<String> = Vec::new();
    for step in steps.iter().chain(&progress) {
        let Some((name, kind)) = operand(graph, step) else { continue };
        let value: f32 = moment.evaluate(node, step);
        let part: String = match kind {
            ParameterKind::Trigger => format!("{name} {}", if value != 0.0 { "set" } else { "not set" }),
            ParameterKind::Bool => format!("{name} = {}", value != 0.0),
            _ => format!("{name} {}", number(value, &bounds)),
        };
        if !parts.contains(&part) {
            parts.push(part);
        }
    }
    if parts.is_empty() { String::new() } else { format!(", with {}", parts.join(", ")) }
}

fn operand<'a>(graph: &Graph<'a>, step: &Term) -> Option<(&'a str, ParameterKind)> {
    let name: &str = match Operator::from_code(step.operator)? {
        Operator::Parameter | Operator::Trigger => {
            return graph.parameters().nth(step.argument as usize).map(|it| (it.name, it.kind));
        }
        Operator::Time => "time",
        Operator::Progress => "progress",
        Operator::Phase => "phase",
        Operator::Remaining => "remaining",
        _ => return None,
    };
    Some((name, ParameterKind::Float))
}

/// A transition opens at the very moment at which a value passes its bound, where rounding would hide on which side it is.
fn number(value: f32, bounds: &[f32]) -> String {
    let rounded = ((f64::from(value) * 1e3).round() / 1e3 + 0.0) as f32;
    match bounds.iter().find(|&&bound| (bound - value).abs() < 5e-4 && bound != value) {
        _ if value == f32::MAX => "without end".into(),
        Some(bound) => format!("just {} {bound}", if value > *bound { "over" } else { "under" }),
        None => format!("= {}", if bounds.contains(&value) { value } else { rounded }),
    }
}
