//! One slider for each shape, however many meshes have a morph target of its name.

use eframe::egui::{Button, ScrollArea, Slider, SliderClamping, Ui};

use super::search_field;
use crate::asset::Shape;
use crate::session::Session;

/// A slider moves with the animation until it is touched.
pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    let (asset, animated) = (session.actor().asset().clone(), session.actor().curves.clone());
    let (matches, held) = (search_field(ui, &mut session.layout.shape_search), &mut session.view.shapes);
    let found: Vec<&Shape> = asset.shapes.iter().filter(|shape| matches(&shape.name)).collect();
    ui.horizontal(|ui| {
        ui.label(format!("{} of {} shapes", found.len(), asset.shapes.len()));
        if held.len() > 1 && ui.button("Free all").clicked() {
            held.clear();
        }
    });
    let height: f32 = 2.0 * ui.spacing().interact_size.y + ui.spacing().item_spacing.y;
    ScrollArea::vertical().id_salt("shapes").auto_shrink(false).show_rows(
        ui,
        height,
        found.len(),
        |ui, seen| {
            for shape in &found[seen] {
                let curve: usize = shape.curves[0];
                let name = Button::selectable(session.plot.plotted_curve(&asset) == Some(curve), &shape.name)
                    .truncate();
                if ui.add(name).on_hover_text("Plot it").clicked() {
                    session.plot.show_curve(&asset, curve);
                }
                let mut value: f32 = held.get(&shape.name).copied().unwrap_or(animated[curve]);
                ui.horizontal(|ui| {
                    let slider =
                        Slider::new(&mut value, 0.0..=1.0).clamping(SliderClamping::Never).fixed_decimals(2);
                    if ui.add(slider).changed() && value.is_finite() {
                        held.insert(shape.name.clone(), value);
                    }
                    if held.contains_key(&shape.name)
                        && ui.button("Free").on_hover_text("Back to the animation").clicked()
                    {
                        held.remove(&shape.name);
                    }
                });
            }
        },
    );
}
