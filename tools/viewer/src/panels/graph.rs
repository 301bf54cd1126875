//! A control for each parameter, and what the graph makes of them.

use eframe::egui::{Button, Slider, SliderClamping, Ui};
use sinew_runtime::{Graph, Pack, Parameter, ParameterKind};
use sinew_tools::Result;

use super::{bar, heading, matching, slots, space};
use crate::play::GraphPlayer;
use crate::theme;

pub(super) fn show(ui: &mut Ui, player: &mut GraphPlayer) -> Result<()> {
    let asset = player.actor.asset().clone();
    let Some(graph) = asset.pack().graph() else { return Ok(()) };
    heading(ui, "Parameters");
    for (index, parameter) in graph.parameters().enumerate() {
        if let Some(value) = control(ui, &parameter, player.controls[index], player.parameter(index)?) {
            player.set(index, value)?;
        }
    }
    for node in 0..graph.node_names().len() {
        if let Some(space) = graph.blend_space(node) {
            heading(ui, &node_name(graph, node));
            space::show(ui, &space, player)?;
        }
    }
    states(ui, graph, player)?;
    slots::show(ui, asset.pack(), graph, player)?;
    weights(ui, asset.pack(), player)?;
    matching::show(ui, asset.pack(), graph, player)
}

pub(super) fn node_name(graph: &Graph, node: usize) -> String {
    graph
        .node_names()
        .nth(node)
        .filter(|name| !name.is_empty())
        .map_or_else(|| format!("node {node}"), String::from)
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

/// Each machine and select node. A click on a machine's state sends it there.
fn states(ui: &mut Ui, graph: &Graph, player: &mut GraphPlayer) -> Result<()> {
    let switches: Vec<usize> =
        (0..graph.node_names().len()).filter(|&node| graph.state_names(node).len() > 0).collect();
    if !switches.is_empty() {
        heading(ui, "States");
    }
    for node in switches {
        let (now, names) = (player.state(node)?, Vec::from_iter(graph.state_names(node)));
        let label = |state: usize| {
            names
                .get(state)
                .filter(|name| !name.is_empty())
                .map_or_else(|| state.to_string(), |&name| name.into())
        };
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
            let clicks =
                (0..names.len()).map(|state| ui.selectable_label(is_current(state), label(state)).clicked());
            Vec::from_iter(clicks).into_iter().position(|clicked| clicked)
        });
        if let Some(state) = chosen.inner {
            player.set_state(node, state);
        }
    }
    Ok(())
}

fn weights(ui: &mut Ui, pack: &Pack, player: &GraphPlayer) -> Result<()> {
    heading(ui, "Weights");
    for playing in player.playing()? {
        let mut name: String = pack.clip(playing.clip).map_or("", |clip| clip.name()).into();
        name.extend(playing.mask.and_then(|mask| pack.mask(mask)).map(|mask| format!(" on {}", mask.name())));
        name.extend(playing.mirrored.then_some(", mirrored"));
        let label = format!("{name} {:.0}%", 100.0 * playing.weight);
        bar(ui, playing.weight, theme::FILL, &label, &format!("{:.2} s", playing.time));
    }
    if player.actor.stage.read(|world| world.is_inertializing(player.actor.id))? {
        ui.colored_label(theme::YELLOW, "Inertializing");
    }
    Ok(())
}
