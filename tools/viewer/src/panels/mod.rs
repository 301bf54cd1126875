//! The panels round the scene.

mod clips;
mod crowd;
mod graph;
mod matching;
mod plot;
mod ragdoll;
mod slots;
mod space;
mod timeline;
mod view;

use eframe::egui::{Key, RichText, Slider, Ui};
pub use plot::Plot;
use sinew_tools::Result;
pub use view::view;

use crate::session::{Session, Tab};
use crate::theme;

/// The left panel.
pub fn tab(ui: &mut Ui, session: &mut Session) -> Result<()> {
    match (session.tab, &mut session.graph) {
        (Tab::Graph, Some(player)) => graph::show(ui, player),
        (Tab::Crowd, _) => {
            crowd::show(ui, session);
            Ok(())
        }
        _ => clips::show(ui, &mut session.clips, &mut session.search),
    }
}

/// The bottom panel.
pub fn time(ui: &mut Ui, session: &mut Session) -> Result<()> {
    ui.add_space(4.0);
    let controls = ui.horizontal(|ui| {
        let result: Result<()> = transport(ui, session);
        if session.tab != Tab::Crowd {
            ui.separator();
            session.plot.controls(ui, &session.asset);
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
    ui.spacing_mut().slider_width = 70.0;
    ui.add(Slider::new(&mut session.speed, 0.05..=4.0).logarithmic(true).max_decimals(2).suffix("×"));
    Ok(())
}

pub fn shortcuts(ui: &Ui, session: &mut Session) -> Result<()> {
    let is_typing: bool = ui.ctx().egui_wants_keyboard_input();
    let presses = |key: Key| if is_typing { 0 } else { ui.input(|input| input.num_presses(key)) };
    session.playing ^= presses(Key::Space) % 2 == 1;
    if presses(Key::F) > 0 {
        session.frame_camera();
    }
    (0..presses(Key::ArrowLeft)).try_for_each(|_| session.step(false))?;
    (0..presses(Key::ArrowRight)).try_for_each(|_| session.step(true))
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
