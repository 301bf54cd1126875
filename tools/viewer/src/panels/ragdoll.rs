//! The ragdoll's controls, in the right panel.

use eframe::egui::Ui;
use glam::Vec3;
use sinew_runtime::{RagdollMode, RagdollStatus};
use sinew_tools::Result;

use super::heading;
use crate::play::Actor;

pub fn show(ui: &mut Ui, actor: &mut Actor) -> Result<()> {
    if !actor.asset().pack().has_ragdoll() {
        return Ok(());
    }
    heading(ui, "Ragdoll");
    let status: RagdollStatus = actor.ragdoll()?;
    let mut mode: RagdollMode = status.mode;
    ui.horizontal(|ui| {
        for it in [RagdollMode::Off, RagdollMode::Limp, RagdollMode::Powered] {
            ui.selectable_value(&mut mode, it, format!("{it:?}"));
        }
    });
    if mode != status.mode {
        actor.set_ragdoll(mode)?;
    }
    if ui.button("Shove").on_hover_text("From the front. A character that isn't limp recovers.").clicked() {
        actor.shove(actor.transform.transform_vector3(Vec3::NEG_Z))?;
    }
    ui.small("Drag with Ctrl to pull it.");
    if status.is_asleep {
        ui.label(if status.is_face_up { "Asleep, face up" } else { "Asleep, face down" });
    }
    Ok(())
}
