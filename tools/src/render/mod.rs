//! Draws skeletons and meshes into PNG images and GIFs, without a GPU.
//!
//! A [`Figure`] says how a character is drawn. [`contact_sheet`], [`animation`] and [`crowd`] take it and model matrices.

mod anatomy;
mod bones;
mod camera;
mod canvas;
mod chart;
mod crowd;
mod dynamics;
mod figure;
mod font;
mod gif;
mod ground;
mod raster;
mod rehearsal;
mod roles;
mod sheet;
mod surface;
mod theme;
mod trail;

pub use camera::View;
pub use canvas::Canvas;
pub(crate) use chart::{Chart, charts};
pub use crowd::crowd;
pub(crate) use crowd::in_view;
pub use dynamics::Simulated;
pub use figure::Figure;
pub use gif::to_gif;
pub(crate) use rehearsal::Rehearsal;
pub use sheet::{Frame, animation, contact_sheet};
pub(crate) use surface::deform;
pub use trail::trail;

/// The words at the top of a picture.
#[derive(Clone, Copy, Debug)]
pub struct Caption<'a> {
    /// In large letters.
    pub title: &'a str,
    /// In small ones, after it.
    pub detail: &'a str,
}

impl Caption<'_> {
    const HEIGHT: u32 = 60;

    fn draw(&self, canvas: &mut Canvas) {
        let end: f32 = canvas.text(self.title, glam::vec2(22.0, 39.0), 19.0, theme::TEXT);
        canvas.text(self.detail, glam::vec2(end + 22.0, 39.0), 12.0, theme::FAINT_TEXT);
    }
}
