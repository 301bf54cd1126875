//! Seconds laid across the window, and the marks that stand on them.

use eframe::egui::{Align2, Color32, Painter, Rect, Stroke, pos2, vec2};

use crate::theme;

pub(super) const LANE: f32 = 14.0;

/// Seconds, laid across a part of the window.
pub struct Ruler {
    pub painter: Painter,
    pub rect: Rect,
    pub span: [f64; 2],
}

impl Ruler {
    pub fn x(&self, time: f64) -> f32 {
        self.rect.left()
            + self.rect.width() * ((time - self.span[0]) / (self.span[1] - self.span[0]).max(1e-9)) as f32
    }

    pub(super) fn time(&self, x: f32) -> f64 {
        let share = f64::from((x - self.rect.left()) / self.rect.width()).clamp(0.0, 1.0);
        self.span[0] + share * (self.span[1] - self.span[0])
    }

    /// The part of `lane` between two times.
    pub(super) fn stretch(&self, lane: Rect, [start, end]: [f64; 2]) -> Rect {
        lane.with_min_x(self.x(start)).with_max_x(self.x(end)).intersect(lane).shrink2(vec2(0.0, 1.0))
    }

    /// Takes a strip off the top.
    pub(super) fn lane(&mut self) -> Rect {
        let (lane, rest) = self.rect.split_top_bottom_at_y(self.rect.top() + LANE);
        self.rect = rest;
        lane
    }

    pub(super) fn ticks(&mut self) {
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

    /// A dot in `lane` for each of the rising moments. Names give way where they would be crowded.
    pub(super) fn moments<'n>(
        &self,
        lane: Rect,
        moments: impl Iterator<Item = (f64, &'n str)>,
        color: Color32,
    ) {
        let mut moments: Vec<(f32, &str)> = moments.map(|(time, name)| (self.x(time), name)).collect();
        moments.dedup_by(|next, kept| next.0 - kept.0 < 1.0);
        let (y, mut free, mut last) = (lane.center().y, f32::MIN, "");
        for (index, &(x, name)) in moments.iter().enumerate() {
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
