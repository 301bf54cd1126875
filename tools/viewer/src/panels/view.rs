//! The right panel: what is drawn, IK targets, morph targets and warnings.

use eframe::egui::{Checkbox, CollapsingHeader, ComboBox, RichText, Slider, SliderClamping, Ui};
use sinew_runtime::{IkTarget, Pack, Skinning};
use sinew_tools::Result;

use super::heading;
use crate::scene::View;
use crate::scene::overlays::resting_target;
use crate::session::{Session, Tab};
use crate::theme;

pub fn view(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let (asset, is_crowd) = (session.asset.clone(), session.tab == Tab::Crowd);
    ui.spacing_mut().slider_width = 90.0;
    heading(ui, "Show");
    if asset.pack().meshes().len() > 0 {
        ui.checkbox(&mut session.view.meshes, "Meshes");
        ui.checkbox(&mut session.view.skeleton, "Skeleton");
    }
    if !is_crowd {
        ui.checkbox(&mut session.view.root_path, "Root path");
        let (pack, view) = (asset.pack(), &mut session.view);
        for (is_there, is_on, name) in [
            (pack.clips().any(|clip| !clip.motion().contacts().is_empty()), &mut view.contacts, "Contacts"),
            (pack.ik().effectors().len() > 0, &mut view.ik_targets, "IK targets"),
            (pack.sockets().len() > 0, &mut view.sockets, "Sockets"),
            (pack.colliders().len() > 0, &mut view.colliders, "Colliders"),
            (pack.bodies().len() > 0, &mut view.bodies, "Rigid bodies"),
            (pack.simulations().len() > 0, &mut view.simulations, "Simulations"),
        ] {
            ui.add_enabled(is_there, Checkbox::new(is_on, name))
                .on_disabled_hover_text("This character has none. A rig file can add them.");
        }
    }
    masks(ui, asset.pack(), &mut session.view.style.mask);

    heading(ui, "Camera");
    if !is_crowd {
        ui.checkbox(&mut session.view.follow, "Follow");
    }
    if session.tab == Tab::Clips {
        ui.checkbox(&mut session.clips.root_motion, "Root motion");
    }
    if ui
        .button("Frame all")
        .on_hover_text("F. Drag to orbit, right-drag to pan, and scroll to zoom.")
        .clicked()
    {
        session.frame_camera();
    }
    meshes(ui, asset.pack(), &mut session.view, is_crowd);
    if !is_crowd {
        super::ragdoll::show(ui, session.actor_mut())?;
        ik(ui, session)?;
        curves(ui, session);
    }
    if !asset.warnings.is_empty() {
        ui.add_space(8.0);
        let title = RichText::new(format!("Warnings: {}", asset.warnings.len())).color(theme::YELLOW);
        CollapsingHeader::new(title).id_salt("warnings").show(ui, |ui| {
            for warning in &asset.warnings {
                ui.label(warning.to_string());
            }
        });
    }
    Ok(())
}

fn masks(ui: &mut Ui, pack: &Pack, chosen: &mut Option<String>) {
    if pack.masks().len() > 0 {
        ComboBox::from_id_salt("mask").selected_text(chosen.clone().unwrap_or("No mask".into())).show_ui(
            ui,
            |ui| {
                ui.selectable_value(chosen, None, "No mask");
                for mask in pack.masks() {
                    ui.selectable_value(chosen, Some(mask.name().into()), mask.name());
                }
            },
        );
    }
}

fn meshes(ui: &mut Ui, pack: &Pack, view: &mut View, is_crowd: bool) {
    if pack.meshes().len() == 0 {
        return;
    }
    heading(ui, "Skinning");
    ui.horizontal_wrapped(|ui| {
        ui.selectable_value(&mut view.style.skinning, None, "Own").on_hover_text("As each mesh was authored");
        ui.selectable_value(&mut view.style.skinning, Some(Skinning::Linear), "Linear");
        ui.selectable_value(&mut view.style.skinning, Some(Skinning::DualQuaternion), "Dual quaternion");
    });
    if !is_crowd {
        ui.checkbox(&mut view.style.on_cpu, "On the CPU")
            .on_hover_text("By the runtime's kernels, in place of the shaders");
    }
    if pack.meshes().len() > 1 || pack.meshes().any(|mesh| view.hidden_meshes.contains(mesh.name())) {
        CollapsingHeader::new(format!("{} meshes", pack.meshes().len())).id_salt("meshes").show(ui, |ui| {
            for name in pack.meshes().map(|mesh| mesh.name()) {
                let mut is_shown: bool = !view.hidden_meshes.contains(name);
                if ui.checkbox(&mut is_shown, name).changed() && !view.hidden_meshes.remove(name) {
                    view.hidden_meshes.insert(name.into());
                }
            }
        });
    }
}

/// The weight and the result of each target.
fn ik(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let (asset, size) = (session.asset.clone(), session.camera.size);
    let actor = session.actor_mut();
    for (index, (effector, (target, result))) in asset.pack().ik().effectors().zip(actor.ik()?).enumerate() {
        if index == 0 {
            heading(ui, "IK weights");
        }
        let status: String = format!("{:?}", result.status).to_lowercase().replace('_', " ");
        let left: String = if target.weight > 0.0 && !result.arrived() {
            format!(", {:.3} left", result.distance)
        } else {
            String::new()
        };
        ui.label(format!("{}: {status}{left}", effector.name));
        let mut weight: f32 = target.weight;
        if ui.add(Slider::new(&mut weight, 0.0..=1.0).fixed_decimals(2)).changed() {
            let target = if target.weight > 0.0 {
                target
            } else {
                IkTarget::model(resting_target(actor, index, size))
            };
            actor.set_ik_target(index, target.with_weight(weight))?;
        }
    }
    Ok(())
}

/// A slider for each curve that a morph target follows. It moves with the animation until it is touched.
fn curves(ui: &mut Ui, session: &mut Session) {
    let (asset, animated) = (session.asset.clone(), session.actor().curves.clone());
    let mut morphs: Vec<usize> =
        asset.pack().meshes().flat_map(|mesh| mesh.morphs().map(|morph| morph.curve())).collect();
    if morphs.is_empty() {
        return;
    }
    morphs.sort_unstable();
    heading(ui, "Morph targets");
    let held = &mut session.view.curves;
    let curves = asset.pack().skeleton().curves().zip(animated).enumerate();
    for (_, (curve, animated)) in curves.filter(|(index, _)| morphs.binary_search(index).is_ok()) {
        let mut value: f32 = held.get(curve.name).copied().unwrap_or(animated);
        ui.label(curve.name);
        ui.horizontal(|ui| {
            let response =
                ui.add(Slider::new(&mut value, 0.0..=1.0).clamping(SliderClamping::Never).fixed_decimals(2));
            if response.changed() && value.is_finite() {
                held.insert(curve.name.into(), value);
            }
            if held.contains_key(curve.name)
                && ui.button("Free").on_hover_text("Back to the animation").clicked()
            {
                held.remove(curve.name);
            }
        });
    }
}
