//! Tells a test which texts the window shows, so that it can read them and knows where to click.

use std::fmt::Write;
use std::path::PathBuf;

use eframe::egui::{Context, Event, FullOutput, Rect, Shape};

pub struct DrawnText {
    path: PathBuf,
    written: String,
    /// Presses and releases so far.
    buttons: usize,
}

impl DrawnText {
    pub fn new(path: PathBuf) -> Self {
        Self { path, written: String::new(), buttons: 0 }
    }

    /// A line for each visible text: the pixel at its centre, then the text. The first is for the
    /// pointer, by which a test knows that the window has caught up with it.
    pub fn update(&mut self, context: &Context, output: &FullOutput) -> std::io::Result<()> {
        let pointer = context.input(|input| {
            self.buttons +=
                input.events.iter().filter(|event| matches!(event, Event::PointerButton { .. })).count();
            input.pointer.latest_pos().unwrap_or_default() * output.pixels_per_point
        });
        let mut lines: String = format!("{:.0} {:.0} buttons {}\n", pointer.x, pointer.y, self.buttons);
        output
            .shapes
            .iter()
            .for_each(|it| list(&it.shape, it.clip_rect, output.pixels_per_point, &mut lines));
        if lines != self.written {
            // Renamed into place, so that a reader never sees half of it.
            let draft: PathBuf = self.path.with_added_extension("draft");
            std::fs::write(&draft, &lines)?;
            std::fs::rename(draft, &self.path)?;
            self.written = lines;
        }
        Ok(())
    }
}

fn list(shape: &Shape, clip: Rect, scale: f32, lines: &mut String) {
    match shape {
        Shape::Vec(shapes) => shapes.iter().for_each(|shape| list(shape, clip, scale, lines)),
        Shape::Text(text) if clip.intersects(text.visual_bounding_rect()) => {
            let centre = text.visual_bounding_rect().center() * scale;
            let _ =
                writeln!(lines, "{:.0} {:.0} {}", centre.x, centre.y, text.galley.text().replace('\n', " "));
        }
        _ => {}
    }
}
