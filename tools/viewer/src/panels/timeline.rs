//! A ruler to scrub, with events, markers and contacts, over the plot of a joint.

use eframe::egui::{Align2, Color32, Painter, Rect, Sense, Stroke, Ui, pos2, vec2};
use sinew_tools::Result;

use crate::play::GraphPlayer;
use crate::session::{Session, Tab};
use crate::theme;

const LANE: f32 = 14.0;

/// Seconds, laid across a part of the window.
pub(super) struct Ruler {
    pub painter: Painter,
    pub rect: Rect,
    span: [f64; 2],
}

impl Ruler {
    pub fn x(&self, time: f64) -> f32 {
        self.rect.left()
            + self.rect.width() * ((time - self.span[0]) / (self.span[1] - self.span[0]).max(1e-9)) as f32
    }

    fn time(&self, x: f32) -> f64 {
        let share = f64::from((x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0);
        self.span[0] + share * (self.span[1] - self.span[0])
    }

    /// Takes a strip off the top.
    fn lane(&mut self) -> Rect {
        let (lane, rest) = self.rect.split_top_bottom_at_y(self.rect.top() + LANE);
        self.rect = rest;
        lane
    }

    fn ticks(&mut self) {
        let (lane, [start, end]) = (self.lane(), self.span);
        let least: f64 = ((end - start) * 70.0 / f64::from(lane.width().max(70.0))).max(1e-3);
        let decade: f64 = 10f64.powf(least.log10().floor());
        let step: f64 = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|it| it * decade)
            .find(|&it| it >= least)
            .unwrap_or(10.0 * decade);
        for tick in (start / step).ceil() as i64..=(end / step - 0.3).floor() as i64 {
            let (time, decimals) = (tick as f64 * step, (-step.log10()).ceil().max(0.0) as usize);
            self.painter.vline(self.x(time), lane.top()..=self.rect.bottom(), Stroke::new(1.0, theme::PANEL));
            let place = pos2(self.x(time) + 3.0, lane.center().y);
            self.painter.text(
                place,
                Align2::LEFT_CENTER,
                format!("{time:.decimals$}"),
                theme::small(),
                theme::FAINT,
            );
        }
    }

    /// A lane of named moments, if there are any. Names give way where they would be crowded.
    fn moments<'n>(&mut self, moments: impl Iterator<Item = (f64, &'n str)>, color: Color32) {
        let moments: Vec<(f32, &str)> = moments.map(|(time, name)| (self.x(time), name)).collect();
        let (mut lane, mut free, mut last) = (None, f32::MIN, "");
        for (index, &(x, name)) in moments.iter().enumerate() {
            let y: f32 = lane.get_or_insert_with(|| self.lane()).center().y;
            self.painter.circle_filled(pos2(x, y), 3.0, color);
            let text = self.painter.layout_no_wrap(name.into(), theme::small(), color);
            let end: f32 = x + 9.0 + text.size().x;
            if x > free
                && (name != last || end < moments.get(index + 1).map_or(self.rect.right(), |next| next.0))
            {
                self.painter.galley(pos2(x + 6.0, y - text.size().y / 2.0), text, color);
                (free, last) = (end, name);
            }
        }
    }
}

pub(super) fn show(ui: &mut Ui, session: &mut Session) -> Result<()> {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
    painter.rect_filled(response.rect, 3, theme::WELL);
    let span: [f64; 2] = match session.graph_on_show().and_then(|graph| graph.history.front()) {
        Some(first) => [first.time, first.time + GraphPlayer::HISTORY_SECONDS],
        None => [0.0, session.clips.duration()],
    };
    let mut ruler = Ruler { painter, rect: response.rect.shrink2(vec2(8.0, 2.0)), span };
    let scrubbed: Option<f64> = response.interact_pointer_pos().map(|pointer| ruler.time(pointer.x));
    session.playing &= scrubbed.is_none();
    ruler.ticks();

    let (asset, joint) = (session.asset.clone(), session.plot.joint(&session.asset));
    let name = |id: u32| asset.pack().event_name(id).unwrap_or_default();
    let (now, caption, track) = if let Some(graph) =
        session.graph.as_mut().filter(|_| session.tab == Tab::Graph)
    {
        scrubbed.map_or(Ok(()), |time| graph.rewind_to(time))?;
        let events = graph.history.iter().flat_map(|it| it.events.iter().map(|&id| (it.time, name(id))));
        ruler.moments(events, theme::YELLOW);
        let behind: f64 = graph.history.back().map_or(0.0, |last| last.time - graph.time);
        let state: String =
            if behind > 0.0 { format!("rewound {behind:.2} s") } else { "drag to rewind".into() };
        (graph.time, format!("{:.2} s, {state}", graph.time), graph.track(joint))
    } else {
        let player = &mut session.clips;
        player.time = scrubbed.unwrap_or(player.time);
        let Some(clip) = player.clip() else { return Ok(()) };
        for (moments, color) in
            [(clip.motion().events(), theme::YELLOW), (clip.motion().markers(), theme::VIOLET)]
        {
            ruler.moments(moments.iter().map(|it| (it.time, name(it.name))), color);
        }
        for foot in clip.motion().contacts().chunk_by(|a, b| a.joint == b.joint) {
            let lane: Rect = ruler.lane().shrink2(vec2(0.0, 1.0));
            // A contact that passes the end of a loop goes on at its start.
            for (contact, shift) in
                foot.iter().flat_map(|contact| [(contact, 0.0), (contact, clip.duration())])
            {
                let planted =
                    lane.with_min_x(ruler.x(contact.start - shift)).with_max_x(ruler.x(contact.end - shift));
                if planted.intersect(lane).is_positive() {
                    ruler.painter.rect_filled(planted.intersect(lane), 2, theme::GREEN.gamma_multiply(0.35));
                }
            }
            let foot: &str = asset.joint_name(foot[0].joint as usize);
            ruler.painter.text(
                lane.left_center() + vec2(4.0, 0.0),
                Align2::LEFT_CENTER,
                foot,
                theme::small(),
                theme::GREEN,
            );
        }
        let frame: String =
            player.frame().map_or(String::new(), |frame| format!(", frame {:.0}", frame + 1e-6));
        let caption = format!("{}: {:.3} s{frame}", clip.name(), player.time);
        (player.time, caption, player.track(joint)?)
    };
    session.plot.draw(&ruler, &track, now);
    ruler.painter.vline(ruler.x(now), response.rect.y_range(), Stroke::new(1.5, theme::TEXT));
    ruler.painter.text(ruler.rect.right_bottom(), Align2::RIGHT_BOTTOM, caption, theme::small(), theme::TEXT);
    Ok(())
}
