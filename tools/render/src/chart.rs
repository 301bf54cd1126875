//! Line charts side by side, over one logarithmic x axis.

use glam::{Vec2, vec2};
use sinew_source::Result;

use super::canvas::Capsule;
use super::theme::{self, Color};
use super::{Canvas, Caption};

const PANEL: Vec2 = vec2(600.0, 460.0);
/// The plotting area within a panel.
const CORNER: Vec2 = vec2(84.0, 76.0);
const AREA: Vec2 = vec2(480.0, 320.0);
const LETTERS: f32 = 11.0;
const COLORS: [Color; 6] = [
    theme::LEFT,
    theme::RIGHT,
    theme::MIDDLE,
    Color::new(0.3, 0.85, 0.65, 1.0),
    Color::new(0.9, 0.55, 0.85, 1.0),
    Color::new(0.95, 0.9, 0.3, 1.0),
];

/// One panel. Every x, and every y of a logarithmic one, is positive.
pub struct Chart<'a> {
    /// What y is.
    pub title: &'a str,
    /// Under the horizontal axis.
    pub x_title: &'a str,
    /// Whether the axes step by ratios.
    pub logarithmic: bool,
    /// Each with its name.
    pub lines: Vec<(String, Vec<[f64; 2]>)>,
}

/// Round values, of which the first and last are its ends.
struct Axis {
    ticks: Vec<f64>,
    logarithmic: bool,
}

impl Axis {
    fn over(values: impl Iterator<Item = f64>, logarithmic: bool) -> Self {
        let tame = values.map(|value| value.clamp(1e-9, 1e12));
        let (low, high) = tame.fold((1e12, 1e-9), |(low, high): (f64, f64), it| (low.min(it), high.max(it)));
        let ticks: Vec<f64> = if logarithmic {
            let (first, last) = (low.log10().floor() as i32, high.log10().ceil() as i32);
            (first..=last.max(first + 1)).map(|power| 10f64.powi(power)).collect()
        } else {
            let unit: f64 = 10f64.powf((high / 6.0).log10().floor());
            let step = [1.0, 2.0, 5.0].map(|it| it * unit).into_iter().find(|step| 6.0 * step >= high);
            let step: f64 = step.unwrap_or(10.0 * unit);
            (0..=(high / step).ceil() as u32).map(|index| f64::from(index) * step).collect()
        };
        Self { ticks, logarithmic }
    }

    /// From 0 to 1.
    fn place(&self, value: f64) -> f32 {
        let (low, high) = (self.ticks[0], self.ticks[self.ticks.len() - 1]);
        let value: f64 = value.clamp(low, high);
        (if self.logarithmic { (value / low).ln() / (high / low).ln() } else { value / high }) as f32
    }
}

/// As short as it can be, such as 0.01, 500 or 100k.
fn label(tick: f64) -> String {
    let (unit, suffix) = [(1e6, "M"), (1e3, "k")].into_iter().find(|it| tick >= it.0).unwrap_or((1.0, ""));
    format!("{}{suffix}", (tick / unit) as f32)
}

/// Writes so that `anchor` is `along` the way through the text.
fn write(canvas: &mut Canvas, text: &str, anchor: Vec2, along: f32) {
    let width: f32 = super::font::trace(&mut tiny_skia::PathBuilder::new(), text, Vec2::ZERO, LETTERS);
    canvas.text(text, anchor + vec2(-along * width, LETTERS / 2.0), LETTERS, theme::FAINT_TEXT);
}

impl Chart<'_> {
    fn draw(&self, canvas: &mut Canvas, origin: Vec2) {
        let points = || self.lines.iter().flat_map(|(_, points)| points);
        let (x, y) = (
            Axis::over(points().map(|it| it[0]), true),
            Axis::over(points().map(|it| it[1]), self.logarithmic),
        );
        let at = |x: f32, y: f32| origin + CORNER + AREA * vec2(x, 1.0 - y);
        canvas.text(self.title, at(0.0, 1.0) - vec2(0.0, 50.0), 14.0, theme::TEXT);
        write(canvas, self.x_title, at(0.5, 0.0) + vec2(0.0, 44.0), 0.5);
        for &tick in &x.ticks {
            canvas.lines([[0.0, 1.0].map(|end| at(x.place(tick), end))], 1.0, theme::GROUND);
            write(canvas, &label(tick), at(x.place(tick), 0.0) + vec2(0.0, 18.0), 0.5);
        }
        for &tick in &y.ticks {
            canvas.lines([[0.0, 1.0].map(|end| at(end, y.place(tick)))], 1.0, theme::GROUND);
            write(canvas, &label(tick), at(0.0, y.place(tick)) - vec2(12.0, 0.0), 1.0);
        }
        let mut legend: Vec2 = at(0.0, 1.0) - vec2(0.0, 20.0);
        for ((name, points), color) in self.lines.iter().zip(COLORS.into_iter().cycle()) {
            let points: Vec<Vec2> =
                points.iter().map(|point| at(x.place(point[0]), y.place(point[1]))).collect();
            canvas.lines(points.array_windows().copied(), 2.5, color);
            canvas.capsules(points.iter().map(|&point| Capsule { ends: [point; 2], radii: [4.5; 2] }), color);
            legend.x = canvas.text(name, legend, LETTERS, color) + 18.0;
        }
    }
}

/// Draws the charts side by side.
pub fn charts(charts: &[Chart], caption: Caption) -> Result<Canvas> {
    let mut canvas =
        Canvas::new(PANEL.x as u32 * charts.len() as u32, Caption::HEIGHT + PANEL.y as u32, theme::PAGE)?;
    caption.draw(&mut canvas);
    for (index, chart) in charts.iter().enumerate() {
        chart.draw(&mut canvas, vec2(PANEL.x * index as f32, Caption::HEIGHT as f32));
    }
    Ok(canvas)
}
