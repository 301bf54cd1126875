//! Why the graph did what it did, in words.

use eframe::egui::{Align2, Area, Frame, Label, Order, Rect, RichText, Sense, Ui, vec2};
use sinew_tools::Result;
use sinew_tools::why::{Reason, Subject};

use super::heading;
use crate::session::Session;
use crate::theme;

/// How many reasons the left panel lists, and from how many seconds.
const LISTED: usize = 5;
const RECENT: f64 = 60.0;

pub(super) fn color_of(reason: &Reason) -> eframe::egui::Color32 {
    if matches!(reason.subject, Subject::UnusedTrigger { .. }) { theme::RED } else { theme::TEXT }
}

/// The latest transitions and unused triggers up to the moment on screen. A click on one goes there.
pub(super) fn recent(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let Some(history) = session.history() else { return Ok(()) };
    let moments = history.between([history.now().time - RECENT, history.now().time]).rev();
    let reasons = moments.flat_map(|moment| moment.reasons.iter().rev().map(|reason| (moment.time, reason)));
    let mut clicked: Option<(f64, String)> = None;
    for (index, (time, reason)) in reasons.take(LISTED).enumerate() {
        if index == 0 {
            heading(ui, "Why");
        }
        let text = RichText::new(format!("{time:.2} s  {}", reason.text)).size(12.0).color(color_of(reason));
        if ui.add(Label::new(text).sense(Sense::CLICK)).clicked() {
            clicked = Some((time, reason.text.clone()));
        }
    }
    clicked.map_or(Ok(()), |(time, text)| session.explain(time, text))
}

/// The answer to the latest question, at the foot of the scene until it is clicked.
pub(super) fn callout(ui: &Ui, explanation: &mut Option<String>, scene: Rect) {
    let Some(text) = explanation.as_deref() else { return };
    let area = Area::new(ui.scope_id().with("why"))
        .order(Order::Foreground)
        .fade_in(false)
        .pivot(Align2::LEFT_BOTTOM);
    let shown = area.fixed_pos(scene.left_bottom() + vec2(12.0, -12.0)).show(ui.ctx(), |ui| {
        ui.set_max_width(scene.width() - 48.0);
        let frame =
            Frame::new().fill(theme::WELL).stroke((1.0, theme::LINE)).corner_radius(4).inner_margin(8);
        frame
            .show(ui, |ui| {
                ui.add(Label::new(RichText::new(text).color(theme::TEXT)).wrap().sense(Sense::CLICK))
            })
            .inner
    });
    explanation.take_if(|_| shown.inner.on_hover_text("Click or press Escape to close").clicked());
}
