//! A ruler to scrub, with lanes for what happened, over the plot of a joint or a curve.

mod clip;
mod lanes;
mod ruler;

use eframe::egui::{Align2, Response, Sense, Stroke, Ui, vec2};
pub(super) use ruler::Ruler;
use sinew_tools::Result;

use crate::play::{GraphPlayer, Sample};
use crate::session::{Session, Tab};
use crate::theme;

/// The width of the lanes' names.
const GUTTER: f32 = 84.0;
/// The least seconds that a zoom shows.
const CLOSEST: f64 = 0.1;

pub(super) fn show(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
    painter.rect_filled(response.rect, 3, theme::WELL);
    let mut ruler =
        Ruler { painter, rect: response.rect.shrink2(vec2(8.0, 2.0)), span: [0.0, session.clips.duration()] };
    if session.history().is_some() {
        ruler.rect.min.x += GUTTER;
        zoom(&mut ruler, &response, session);
    }
    if let Some(pointer) = response.interact_pointer_pos() {
        session.seek(ruler.time(pointer.x))?;
    }
    ruler.ticks();
    let asset = session.actor().asset().clone();
    let plotted = session.plot.plotted(&asset);
    match session.history() {
        Some(_) => lanes::show(ui, &response, &mut ruler, session)?,
        None => clip::show(ui, &mut ruler, session)?,
    }
    let (now, track): (f64, Vec<Sample>) = match session.history() {
        Some(history) => (history.now().time, history.track(&asset, plotted, ruler.span)),
        None => (session.clips.time, session.clips.track(plotted)?),
    };
    session.plot.draw(&ruler, &track, now);
    ruler.painter.vline(ruler.x(now), response.rect.y_range(), Stroke::new(1.5, theme::TEXT));
    ruler.painter.text(
        ruler.rect.right_bottom(),
        Align2::RIGHT_BOTTOM,
        caption(session),
        theme::small(),
        theme::TEXT,
    );
    Ok(())
}

/// Gives `ruler` its span. The wheel with Ctrl zooms about the pointer, and a zoomed span keeps up with the moment on screen.
fn zoom(ruler: &mut Ruler, response: &Response, session: &mut Session) {
    let Some((now, [first, _])) = session.history().map(|it| (it.now().time, it.span())) else { return };
    let [start, end] = match session.tape.as_ref().filter(|_| session.tab == Tab::Recording) {
        Some(tape) => [0.0, tape.length.max(CLOSEST)],
        None => [first, first + GraphPlayer::HISTORY_SECONDS],
    };
    ruler.span = session.layout.zoomed.unwrap_or([start, end]);
    let (factor, scroll) =
        response.ctx.input(|input| (f64::from(input.zoom_delta()), input.smooth_scroll_delta().x));
    let ([mut from, to], pointer) = (ruler.span, response.hover_pos());
    let width: f64 = ((to - from) / pointer.map_or(1.0, |_| factor)).max(CLOSEST).min(end - start);
    if let Some(pointer) = pointer {
        let anchor: f64 = ruler.time(pointer.x);
        from =
            anchor - (anchor - from) * width / (to - from) - width * f64::from(scroll / ruler.rect.width());
    }
    if (session.playing || pointer.is_none()) && !(from..=from + width).contains(&now) {
        from = now - 0.5 * width;
    }
    from = from.min(end - width).max(start);
    ruler.span = [from, from + width];
    session.layout.zoomed = (width < (end - start) * (1.0 - 1e-9)).then_some(ruler.span);
}

fn caption(session: &Session) -> String {
    match (session.tab, session.history(), &session.tape) {
        (Tab::Recording, Some(history), Some(tape)) => {
            let skipped: &str = if history.now().was_skipped { ", which the game didn't pose" } else { "" };
            format!("{:.3} s, frame {}{skipped}", history.now().time, tape.frame())
        }
        (_, Some(history), _) => {
            let (now, behind) = (history.now().time, history.span()[1] - history.now().time);
            if behind > 0.0 {
                format!("{now:.2} s, rewound {behind:.2} s")
            } else {
                format!("{now:.2} s, drag to rewind")
            }
        }
        _ => {
            let player = &session.clips;
            let frame: String =
                player.frame().map_or(String::new(), |frame| format!(", frame {:.0}", frame + 1e-6));
            player
                .clip()
                .map_or(String::new(), |clip| format!("{}: {:.3} s{frame}", clip.name(), player.time))
        }
    }
}
