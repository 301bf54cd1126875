//! An image, and the flat shapes that everything is drawn with. Units are pixels, with y down.

use glam::Vec2;
use sinew_source::{Error, Result};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

use super::font;
use super::theme::Color;

/// A finished picture, or one being drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Canvas(Pixmap);

/// The hull of two discs.
#[derive(Clone, Copy)]
pub(super) struct Capsule {
    pub(super) ends: [Vec2; 2],
    pub(super) radii: [f32; 2],
}

impl Canvas {
    pub(super) fn new(width: u32, height: u32, color: Color) -> Result<Self> {
        let refused = || Error::new(format!("can't make a picture of {width} by {height} pixels"));
        let mut canvas = Self(Pixmap::new(width, height).ok_or_else(refused)?);
        canvas.shade_rows(|_| color);
        Ok(canvas)
    }

    /// The width and the height, in pixels.
    pub fn size(&self) -> (u32, u32) {
        (self.0.width(), self.0.height())
    }

    /// Red, green, blue and opacity, row by row from the top.
    pub fn rgba(&self) -> &[u8] {
        self.0.data()
    }

    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let (mut bytes, (width, height)) = (Vec::new(), self.size());
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgba);
        // By this a command knows that it may replace the file.
        let marked = encoder.add_text_chunk("Software".into(), "Sinew".into());
        let written = marked.and_then(|()| encoder.write_header()?.write_image_data(self.rgba()));
        written.map(|()| bytes).map_err(|error| Error::new(format!("can't encode the picture: {error}")))
    }

    /// Gives each row the opaque colour for its y.
    pub(super) fn shade_rows(&mut self, color: impl Fn(f32) -> Color) {
        let width = self.0.width() as usize;
        for (y, row) in self.0.pixels_mut().chunks_exact_mut(width).enumerate() {
            row.fill(skia(color(y as f32).with_w(1.0)).to_color_u8().premultiply());
        }
    }

    /// Lays a premultiplied colour over one pixel.
    pub(super) fn blend(&mut self, x: usize, y: usize, color: Color) {
        let start: usize = 4 * (y * self.0.width() as usize + x);
        for (byte, channel) in self.0.data_mut()[start..][..3].iter_mut().zip(color.to_array()) {
            *byte = (f32::from(*byte) * (1.0 - color.w) + 255.0 * channel + 0.5) as u8;
        }
    }

    pub(super) fn paste(&mut self, other: &Self, x: u32, y: u32) {
        let paint = tiny_skia::PixmapPaint::default();
        self.0.draw_pixmap(x as i32, y as i32, other.0.as_ref(), &paint, Transform::identity(), None);
    }

    pub(super) fn rectangle(&mut self, corner: Vec2, size: Vec2, color: Color) {
        if let Some(rectangle) = Rect::from_xywh(corner.x, corner.y, size.x, size.y) {
            self.0.fill_rect(rectangle, &paint(color), Transform::identity(), None);
        }
    }

    pub(super) fn lines(&mut self, lines: impl IntoIterator<Item = [Vec2; 2]>, width: f32, color: Color) {
        let mut path = PathBuilder::new();
        for [from, to] in lines {
            path.move_to(from.x, from.y);
            path.line_to(to.x, to.y);
        }
        self.stroke(path, width, LineCap::Butt, color);
    }

    /// Fills the union of `capsules`.
    pub(super) fn capsules(&mut self, capsules: impl IntoIterator<Item = Capsule>, color: Color) {
        let mut path = PathBuilder::new();
        capsules.into_iter().for_each(|capsule| capsule.trace(&mut path));
        if let Some(path) = path.finish() {
            self.0.fill_path(&path, &paint(color), FillRule::Winding, Transform::identity(), None);
        }
    }

    /// Writes from `origin` on the baseline, with capitals `height` tall. Returns the x of the end.
    pub(super) fn text(&mut self, text: &str, origin: Vec2, height: f32, color: Color) -> f32 {
        let mut path = PathBuilder::new();
        let end: f32 = font::trace(&mut path, text, origin, height);
        self.stroke(path, height * 0.13, LineCap::Round, color);
        end
    }

    fn stroke(&mut self, path: PathBuilder, width: f32, line_cap: LineCap, color: Color) {
        if let Some(path) = path.finish() {
            let stroke = Stroke { width, line_cap, line_join: LineJoin::Round, ..Stroke::default() };
            self.0.stroke_path(&path, &paint(color), &stroke, Transform::identity(), None);
        }
    }
}

impl Capsule {
    /// With each radius multiplied by `factor` and then grown by `margin`.
    pub(super) fn resized(self, factor: f32, margin: f32) -> Self {
        Self { radii: self.radii.map(|radius| radius * factor + margin), ..self }
    }

    /// Two half circles joined by straight sides, which is near enough for a gentle taper.
    fn trace(self, path: &mut PathBuilder) {
        /// Where the control points of a cubic lie that best fits a quarter circle.
        const HANDLE: f32 = 0.5523;
        let along: Vec2 = (self.ends[1] - self.ends[0]).normalize_or(Vec2::X);
        let start: Vec2 = self.ends[0] + along.perp() * self.radii[0];
        path.move_to(start.x, start.y);
        for (centre, out) in [(self.ends[0], -along * self.radii[0]), (self.ends[1], along * self.radii[1])] {
            let side: Vec2 = centre - out.perp();
            path.line_to(side.x, side.y);
            for from in [-out.perp(), out] {
                let to: Vec2 = from.perp();
                let [a, b, c] = [from + to * HANDLE, to + from * HANDLE, to].map(|offset| centre + offset);
                path.cubic_to(a.x, a.y, b.x, b.y, c.x, c.y);
            }
        }
        path.close();
    }
}

fn skia(color: Color) -> tiny_skia::Color {
    let [red, green, blue, opacity] = color.clamp(Color::ZERO, Color::ONE).to_array();
    tiny_skia::Color::from_rgba(red, green, blue, opacity).unwrap_or(tiny_skia::Color::BLACK)
}

fn paint(color: Color) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(skia(color));
    paint
}
