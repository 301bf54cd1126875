//! The left panel of a recording: which character it shows, on which bake, and what `sinew check` found in it.

use eframe::egui::{ComboBox, Ui};
use sinew_tools::Result;
use sinew_tools::check::Finding;

use super::{bar, graph, heading, matching, why};
use crate::play::{Actor, Recorded, Tape};
use crate::session::Session;
use crate::theme;

/// How many findings of each kind are listed. All have marks.
const LISTED: usize = 8;

pub(super) fn show(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let Some(tape) = &session.tape else { return Ok(()) };
    let is_edited: bool = session.asset.hashes() != tape.recorded.made_with.hashes();
    let (recorded, time) = (choices(ui, tape, is_edited)?, tape.time);
    let clicked: Option<(f64, String)> = recorded.findings.as_ref().and_then(|all| findings(ui, all));
    let is_same: bool =
        (recorded.character, recorded.is_on_edit) == (tape.recorded.character, tape.recorded.is_on_edit);
    state(ui, &tape.actor, &tape.history.now().parameters)?;
    why::recent(ui, session)?;
    clicked.map_or(Ok(()), |(time, text)| session.explain(time, text))?;
    if is_same { Ok(()) } else { session.open_tape(recorded, time) }
}

/// Gives what the user wants to see now.
fn choices(ui: &mut Ui, tape: &Tape, is_edited: bool) -> Result<Recorded> {
    let mut recorded: Recorded = tape.recorded.clone();
    heading(ui, &recorded.name);
    let loading: &str = if tape.is_loading() { ", loading" } else { "" };
    ui.label(format!("{} frames, {}{loading}", tape.frame_count, theme::bytes(recorded.bytes.len() as u64)));
    let count: usize = tape.recorded.replays()?.len();
    if count > 1 {
        let name = |index: usize| format!("Character {} of {count}", index + 1);
        ComboBox::from_id_salt("character").show_index(ui, &mut recorded.character, count, name);
    }
    if is_edited {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut recorded.is_on_edit, false, "As recorded");
            ui.selectable_value(&mut recorded.is_on_edit, true, "On the edited rig")
                .on_hover_text("The same input on the latest bake. Pink bones show the recorded pose.");
        });
    }
    for caveat in &tape.caveats {
        ui.colored_label(theme::YELLOW, caveat.to_string());
    }
    Ok(recorded)
}

pub(super) fn describe(finding: &Finding) -> String {
    let amount: String = finding.moment.as_ref().map_or(String::new(), |_| format!(", {}", finding.worst()));
    format!("{}: {}{amount}", finding.fault.key().replace('_', " "), finding.subject)
}

/// Gives the time and the text of one that has been clicked.
fn findings(ui: &mut Ui, all: &[Finding]) -> Option<(f64, String)> {
    heading(ui, &format!("Findings: {}", all.len()));
    let mut clicked = None;
    for finding in all.chunk_by(|a, b| a.fault == b.fault).flat_map(|kind| kind.iter().take(LISTED)) {
        match &finding.moment {
            Some(moment) if ui.link(describe(finding)).clicked() => {
                clicked = Some((moment.time, describe(finding)))
            }
            Some(_) => {}
            None => _ = ui.label(describe(finding)),
        }
    }
    clicked
}

/// As the graph's tab shows it, with nothing to change.
fn state(ui: &mut Ui, actor: &Actor, parameters: &[f32]) -> Result<()> {
    let Some(graph) = actor.asset().graph().filter(|_| actor.runs_graph()) else { return Ok(()) };
    heading(ui, "Parameters");
    for (parameter, value) in graph.parameters().zip(parameters) {
        let [low, high] = parameter.range;
        bar(
            ui,
            (value - low) / (high - low).max(f32::MIN_POSITIVE),
            theme::FILL,
            parameter.name,
            &format!("{value:.3}"),
        );
    }
    graph::states(ui, graph, actor);
    graph::weights(ui, actor)?;
    matching::show(ui, graph, actor)
}
