//! The latest search of each matching node that is playing: its winner, and what each feature cost.

use eframe::egui::Ui;
use sinew_runtime::{Graph, Search};
use sinew_tools::Result;
use sinew_tools::outline::node_name;

use super::{bar, heading};
use crate::play::Actor;
use crate::theme;

pub(super) fn show(ui: &mut Ui, graph: &Graph, actor: &Actor) -> Result<()> {
    for node in graph.matching_nodes() {
        let (mut costs, id) = (vec![0.0; graph.feature_names(node).len()], actor.id);
        let status = actor.stage.read(|world| {
            world.search_costs(id, node, &mut costs).and_then(|()| world.match_status(id, node))
        })?;
        let Some(Search { clip, time, mirrored, cost, .. }) = status.and_then(|it| it.search) else {
            continue;
        };
        heading(ui, &node_name(graph, node));
        let clip: String = actor.clip_name(clip);
        ui.label(format!(
            "{clip} at {time:.2} s{}, cost {cost:.2}",
            if mirrored { ", mirrored" } else { "" }
        ));
        for (name, own) in graph.feature_names(node).zip(costs) {
            bar(ui, own / cost.max(1.0), theme::FILL, name, &format!("{own:.2}"));
        }
    }
    Ok(())
}
