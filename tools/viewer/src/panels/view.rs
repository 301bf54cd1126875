//! The right panel: what is drawn, the ground, IK targets and warnings, with pages for the skeleton and the shapes.

use eframe::egui::{Button, Checkbox, CollapsingHeader, ComboBox, RichText, Slider, Ui};
use sinew_runtime::{IkTarget, Pack, Skinning};
use sinew_tools::Result;
use sinew_tools::render::Terrain;

use super::{heading, shapes, skeleton};
use crate::scene::View;
use crate::scene::overlays::resting_target;
use crate::session::{Session, Tab};
use crate::theme;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Page {
    #[default]
    View,
    Joints,
    Shapes,
}

pub fn view(ui: &mut Ui, session: &mut Session) -> Result<()> {
    ui.spacing_mut().slider_width = 90.0;
    ui.add_space(4.0);
    let has_shapes: bool = !session.actor().asset().shapes.is_empty();
    ui.horizontal(|ui| {
        for (page, name, is_there) in
            [(Page::View, "View", true), (Page::Joints, "Joints", true), (Page::Shapes, "Shapes", has_shapes)]
        {
            if ui.add_enabled(is_there, Button::selectable(session.layout.page == page, name)).clicked() {
                session.layout.page = page;
            }
        }
    });
    match session.layout.page {
        Page::View => return settings(ui, session),
        Page::Joints => skeleton::show(ui, session),
        Page::Shapes => shapes::show(ui, session),
    }
    Ok(())
}

fn settings(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let (asset, is_crowd) = (session.actor().asset().clone(), session.tab == Tab::Crowd);
    let is_live: bool = matches!(session.tab, Tab::Clips | Tab::Graph);
    heading(ui, "Show");
    if asset.pack().meshes().len() > 0 {
        ui.checkbox(&mut session.view.meshes, "Meshes");
        ui.checkbox(&mut session.view.skeleton, "Skeleton");
        ui.checkbox(&mut session.view.style.is_plain, "No textures");
    }
    if !is_crowd {
        ui.checkbox(&mut session.view.root_path, "Root path");
        let (pack, view) = (asset.pack(), &mut session.view);
        for (is_there, is_on, name) in [
            (
                asset.played().clips().any(|clip| !clip.motion().contacts().is_empty()),
                &mut view.contacts,
                "Contacts",
            ),
            (
                asset.graph().is_some_and(|it| it.matching_nodes().next().is_some()),
                &mut view.trajectories,
                "Trajectories",
            ),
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
    masks(ui, asset.pack(), &mut session.view.mask);
    if is_live {
        ground(ui, asset.pack(), &mut session.view);
    }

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
    if is_live {
        super::ragdoll::show(ui, session.actor_mut())?;
        ik(ui, session)?;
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

fn ground(ui: &mut Ui, pack: &Pack, view: &mut View) {
    heading(ui, "Ground");
    ui.horizontal_wrapped(|ui| {
        for (name, terrain) in Terrain::ALL {
            ui.selectable_value(&mut view.terrain, terrain, name);
        }
    });
    ui.add_enabled(pack.ik().feet().len() > 0, Checkbox::new(&mut view.places_feet, "Place the feet"))
        .on_disabled_hover_text("This character can't place its feet. A rig file's [feet] lets it.");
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
