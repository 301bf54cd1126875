//! What each slot plays, and a menu of clips for it.

use eframe::egui::{ComboBox, Ui};
use sinew_runtime::{Graph, Pack, SlotStatus};

use super::{bar, heading};
use crate::play::GraphPlayer;
use crate::theme;

pub(super) fn show(ui: &mut Ui, pack: &Pack, graph: &Graph, player: &mut GraphPlayer) {
    for (slot, name) in graph.slot_names().enumerate() {
        heading(ui, &format!("Slot {name}"));
        let now: Option<SlotStatus> = player.actor.slot(slot);
        let clip: &str = now.and_then(|now| pack.clip(now.clip)).map_or("empty", |clip| clip.name());
        let time: String = now.map_or_else(String::new, |now| format!("{:.2} s", now.time));
        bar(ui, now.map_or(0.0, |now| now.weight), theme::FILL, clip, &time);
        ui.horizontal(|ui| {
            ComboBox::from_id_salt(("slot", slot)).selected_text("Choose a clip").show_ui(ui, |ui| {
                for (index, clip) in pack.clips().enumerate() {
                    if ui.selectable_label(false, clip.name()).clicked() {
                        player.play(slot, Some(index));
                    }
                }
            });
            if ui.button("Stop").clicked() {
                player.play(slot, None);
            }
        });
    }
}
