//! The panels round the scene.

mod clips;
mod crowd;
mod diagram;
mod graph;
mod keys;
mod matching;
mod plot;
mod ragdoll;
mod recording;
mod shapes;
mod skeleton;
mod slots;
mod space;
mod timeline;
mod view;
mod why;

use std::collections::BTreeSet;

use eframe::egui::{Rect, RichText, Slider, TextEdit, Ui};
pub use keys::shortcuts;
pub use plot::Plot;
use sinew_tools::Result;
pub use view::view;

use crate::session::{Session, Tab};
use crate::theme;

/// What the panels remember between frames.
#[derive(Default)]
pub struct Layout {
    page: view::Page,
    clip_search: String,
    joint_search: String,
    shape_search: String,
    /// The names of the joints whose children the tree hides.
    folded: BTreeSet<String>,
    shows_diagram: bool,
    /// Whether the diagram leaves out what isn't playing. Until the user says, it does for a large graph.
    only_active: Option<bool>,
    /// The part of a history that the timeline shows, if not all of it.
    pub zoomed: Option<[f64; 2]>,
    /// How far its lanes are scrolled, in points.
    lane_scroll: f32,
    /// Whether a steering key was down in the last frame.
    was_steered: bool,
}

/// The left panel.
pub fn tab(ui: &mut Ui, session: &mut Session) -> Result<()> {
    match session.tab {
        Tab::Graph => graph::show(ui, session),
        Tab::Recording => recording::show(ui, session),
        Tab::Crowd => {
            crowd::show(ui, session);
            Ok(())
        }
        Tab::Clips => clips::show(ui, &mut session.clips, &mut session.layout.clip_search),
    }
}

/// What floats over the `scene`.
pub fn over_scene(ui: &mut Ui, session: &mut Session, scene: Rect) -> Result<()> {
    if session.history().is_none() {
        return Ok(());
    }
    let result: Result<()> = diagram::show(ui, session, scene);
    why::callout(ui, &mut session.explanation, scene);
    result
}

/// The bottom panel.
pub fn time(ui: &mut Ui, session: &mut Session) -> Result<()> {
    ui.add_space(4.0);
    let controls = ui.horizontal_wrapped(|ui| {
        let result: Result<()> = transport(ui, session);
        if session.tab != Tab::Crowd {
            ui.separator();
            let asset = session.actor().asset().clone();
            session.plot.controls(ui, &asset);
        }
        if session.history().is_some() && session.actor().runs_graph() {
            ui.separator();
            ui.toggle_value(&mut session.layout.shows_diagram, "Diagram")
                .on_hover_text("G: the graph's nodes and transitions");
        }
        result
    });
    match &session.crowd {
        Some(crowd) if session.tab == Tab::Crowd => crowd::workers(ui, &crowd.times),
        _ if session.tab == Tab::Crowd => {}
        _ => timeline::show(ui, session)?,
    }
    controls.inner
}

fn transport(ui: &mut Ui, session: &mut Session) -> Result<()> {
    session.playing ^=
        ui.button(if session.playing { "Pause" } else { " Play " }).on_hover_text("Space").clicked();
    if session.tab != Tab::Crowd && ui.button("Back").on_hover_text("One frame: Left").clicked() {
        session.step(false)?;
    }
    if ui.button("Step").on_hover_text("One frame: Right").clicked() {
        session.step(true)?;
    }
    ui.spacing_mut().slider_width = 48.0;
    ui.add(Slider::new(&mut session.speed, 0.05..=4.0).logarithmic(true).max_decimals(2).suffix("×"));
    Ok(())
}

/// A field to search in. Gives the test for a name, which passes if it holds all of the words.
fn search_field(ui: &mut Ui, search: &mut String) -> impl Fn(&str) -> bool + use<> {
    ui.add_space(6.0);
    ui.add(TextEdit::singleline(search).hint_text("Search").desired_width(f32::INFINITY));
    let wanted: String = search.to_lowercase();
    move |name| wanted.split_whitespace().all(|word| name.to_lowercase().contains(word))
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(8.0);
    ui.label(RichText::new(text).color(theme::TEXT).size(14.0));
}

/// A text over a bar that is `share` full.
fn bar(ui: &mut Ui, share: f32, color: eframe::egui::Color32, left: &str, right: &str) {
    use eframe::egui::{Align2, FontId, Sense, vec2};
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 18.0), Sense::hover());
    let (rect, font) = (response.rect, FontId::proportional(12.0));
    painter.rect_filled(rect, 2, theme::WELL);
    painter.rect_filled(rect.with_max_x(rect.left() + rect.width() * share.clamp(0.0, 1.0)), 2, color);
    painter.text(rect.left_center() + vec2(6.0, 0.0), Align2::LEFT_CENTER, left, font.clone(), theme::TEXT);
    painter.text(rect.right_center() - vec2(6.0, 0.0), Align2::RIGHT_CENTER, right, font, theme::TEXT);
}
