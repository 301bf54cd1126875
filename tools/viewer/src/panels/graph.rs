//! A control for each parameter, and what the graph makes of them.

use eframe::egui::{Button, RichText, Slider, SliderClamping, Ui};
use sinew_runtime::{Graph, Parameter, ParameterKind};
use sinew_tools::Result;
use sinew_tools::outline::{node_name, state_name};

use super::{bar, heading, matching, slots, space, why};
use crate::play::{Actor, Steering};
use crate::session::Session;
use crate::theme;

pub(super) fn show(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let asset = session.asset.clone();
    let (Some(graph), Some(player)) = (asset.graph(), &mut session.graph) else { return Ok(()) };
    heading(ui, "Parameters");
    for (index, parameter) in graph.parameters().enumerate() {
        if let Some(value) = control(ui, &parameter, player.controls[index], player.actor.parameter(index)?) {
            player.set(index, value)?;
        }
    }
    ui.label(RichText::new(key_hint(graph)).font(theme::small()).color(theme::FAINT));
    for node in 0..graph.node_names().len() {
        if let Some(space) = graph.blend_space(node) {
            heading(ui, &node_name(graph, node));
            space::show(ui, &space, player)?;
        }
    }
    if let Some((node, state)) = states(ui, graph, &player.actor) {
        player.set_state(node, state);
    }
    slots::show(ui, asset.played(), graph, player);
    weights(ui, &player.actor)?;
    matching::show(ui, graph, &player.actor)?;
    why::recent(ui, session)?;
    ui.add_space(8.0);
    let check = Button::new(if session.is_checking() { "Checking…" } else { "Check the graph" });
    let check = ui.add_enabled(!session.is_checking() && !asset.is_retargeted(), check);
    let check = check
        .on_disabled_hover_text("A body that is retargeted live has no graph of its own: check its source.");
    if check.on_hover_text("Runs `sinew check`, and opens that run with a mark for each finding").clicked() {
        session.start_check();
    }
    Ok(())
}

fn key_hint(graph: &Graph) -> String {
    let name = |&index: &usize| graph.parameters().nth(index).map(|it| it.name);
    let steered =
        Steering::of(graph).map(|it| Vec::from_iter(it.parameters().iter().filter_map(name)).join(" and "));
    let triggers = (1..=9).zip(graph.parameters().filter(|it| it.kind == ParameterKind::Trigger));
    let hints = steered.map(|names| format!("W A S D and Shift set {names}."));
    Vec::from_iter(hints.into_iter().chain(triggers.map(|(key, it)| format!("{key} fires {}.", it.name))))
        .join(" ")
}

/// The new value, if the user has changed it. `seen` is the value that the graph has.
fn control(ui: &mut Ui, parameter: &Parameter, mut value: f32, seen: f32) -> Option<f32> {
    ui.spacing_mut().slider_width = 140.0;
    let (range, name) = (parameter.range[0]..=parameter.range[1], parameter.name);
    match parameter.kind {
        ParameterKind::Trigger => ui.add(Button::new(name).selected(seen != 0.0)).clicked().then_some(1.0),
        ParameterKind::Bool => {
            let mut is_on: bool = value != 0.0;
            ui.checkbox(&mut is_on, name).changed().then_some(is_on.into())
        }
        kind => {
            // A range is only what is expected, so other values can be typed.
            let slider = Slider::new(&mut value, range).clamping(SliderClamping::Never).text(name);
            let slider = if kind == ParameterKind::Int {
                slider.integer()
            } else {
                slider.min_decimals(2).max_decimals(if parameter.range[1] - parameter.range[0] < 0.5 {
                    6
                } else {
                    2
                })
            };
            (ui.add(slider).changed() && value.is_finite()).then_some(value)
        }
    }
}

/// Each machine and select node. Gives the one whose state has been clicked, and that state.
pub(super) fn states(ui: &mut Ui, graph: &Graph, actor: &Actor) -> Option<(usize, usize)> {
    let mut clicked = None;
    let switches: Vec<usize> =
        (0..graph.node_names().len()).filter(|&node| graph.state_names(node).len() > 0).collect();
    if !switches.is_empty() {
        heading(ui, "States");
    }
    for node in switches {
        let (now, label) = (actor.state(node), |state: usize| state_name(graph, node, state));
        let (share, doing) = now.map_or((0.0, "not playing".into()), |now| match now.previous {
            Some(previous) => (
                now.weight,
                format!("{} to {}, {:.0}%", label(previous), label(now.state), 100.0 * now.weight),
            ),
            None => (1.0, format!("in {}", label(now.state))),
        });
        let time: String = now.map_or_else(String::new, |now| format!("{:.1} s", now.time));
        bar(ui, share, theme::FILL, &format!("{}: {doing}", node_name(graph, node)), &time);
        let chosen = ui.horizontal_wrapped(|ui| {
            let is_current = |state: usize| now.is_some_and(|now| now.state == state);
            let clicks = (0..graph.state_names(node).len())
                .map(|state| ui.selectable_label(is_current(state), label(state)).clicked());
            Vec::from_iter(clicks).into_iter().position(|clicked| clicked)
        });
        clicked = chosen.inner.map(|state| (node, state)).or(clicked);
    }
    clicked
}

pub(super) fn weights(ui: &mut Ui, actor: &Actor) -> Result<()> {
    heading(ui, "Weights");
    for playing in actor.playing() {
        let (mut name, mask) =
            (actor.clip_name(playing.clip), playing.mask.and_then(|it| actor.asset().played().mask(it)));
        name.extend(mask.map(|mask| format!(" on {}", mask.name())));
        name.extend(playing.mirrored.then_some(", mirrored"));
        let label = format!("{name} {:.0}%", 100.0 * playing.weight);
        bar(ui, playing.weight, theme::FILL, &label, &format!("{:.2} s", playing.time));
    }
    if actor.stage.read(|world| world.is_inertializing(actor.id))? {
        ui.colored_label(theme::YELLOW, "Inertializing");
    }
    Ok(())
}
