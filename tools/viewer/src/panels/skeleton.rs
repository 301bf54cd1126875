//! The joints as a tree. The one that is chosen is plotted, and can be focused on or show its skin weights.

use eframe::egui::{Button, ScrollArea, TextWrapMode, Ui};

use super::search_field;
use crate::asset::Asset;
use crate::session::Session;

const ROW_HEIGHT: f32 = 18.0;
const INDENT: f32 = 9.0;

struct Row<'a> {
    joint: usize,
    name: &'a str,
    depth: usize,
    has_children: bool,
}

/// Depth first. Only a fork indents, or a long chain would run out of the panel.
fn rows<'a>(asset: &'a Asset, is_folded: impl Fn(&str) -> bool) -> Vec<Row<'a>> {
    let joints = Vec::from_iter(asset.pack().skeleton().joints());
    let mut children: Vec<Vec<usize>> = vec![Vec::new(); joints.len() + 1];
    (0..).zip(&joints).for_each(|(index, joint)| children[joint.parent.unwrap_or(joints.len())].push(index));
    let (mut rows, mut waiting) =
        (Vec::new(), Vec::from_iter(children[joints.len()].iter().rev().map(|&root| (root, 0, false))));
    while let Some((joint, depth, has_siblings)) = waiting.pop() {
        let (name, own) = (joints[joint].name, &children[joint]);
        rows.push(Row { joint, name, depth, has_children: !own.is_empty() });
        let deeper: usize = depth + usize::from(has_siblings || own.len() > 1);
        waiting.extend(
            own.iter().rev().filter(|_| !is_folded(name)).map(|&child| (child, deeper, own.len() > 1)),
        );
    }
    rows
}

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    let asset = session.actor().asset().clone();
    let chosen: usize = session.plot.plotted(&asset).joint;
    let mut closes_in: bool =
        ui.checkbox(&mut session.view.focus, "Focus").on_hover_text("Or double-click a joint").changed();
    ui.checkbox(&mut session.view.skin_weights, "Skin weights")
        .on_hover_text("From blue at 0, through green, to red at 1");
    let (matches, is_search) =
        (search_field(ui, &mut session.layout.joint_search), !session.layout.joint_search.is_empty());
    let folded = &mut session.layout.folded;
    let mut rows: Vec<Row> = rows(&asset, |name| !is_search && folded.contains(name));
    rows.retain(|row| matches(row.name));
    ScrollArea::both().id_salt("joints").auto_shrink(false).show_rows(
        ui,
        ROW_HEIGHT,
        rows.len(),
        |ui, seen| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
            for row in &rows[seen] {
                ui.horizontal(|ui| {
                    ui.spacing_mut().item_spacing.x = 0.0;
                    ui.add_space(if is_search { 0.0 } else { INDENT * row.depth as f32 });
                    let fold = Button::new(if folded.contains(row.name) { "+" } else { "−" })
                        .frame(false)
                        .min_size([11.0, 0.0].into());
                    if ui.add_visible(row.has_children && !is_search, fold).clicked()
                        && !folded.remove(row.name)
                    {
                        folded.insert(row.name.into());
                    }
                    let response = ui.selectable_label(row.joint == chosen, row.name);
                    if response.clicked() {
                        session.plot.joint = row.name.into();
                    }
                    session.view.focus |= response.double_clicked();
                    closes_in |= response.double_clicked();
                });
            }
        },
    );
    if closes_in && session.view.focus {
        session.camera.close_in();
    }
}
