//! Draws skeletons and meshes for `sinew render`, without a GPU. A [`Figure`] gives the same bones to
//! another renderer.

mod anatomy;
mod beside;
mod bones;
mod camera;
mod canvas;
mod chart;
mod cloud;
mod crowd;
mod dynamics;
mod figure;
mod fluids;
mod font;
mod gif;
mod ground;
mod obstacles;
mod paint;
mod performance;
mod raster;
mod rehearsal;
mod sheet;
mod sockets;
mod solids;
mod surface;
mod theme;
mod together;
mod trail;

pub use beside::set_beside;
pub use chart::{Chart, charts};
pub use cloud::Cloud;
pub use crowd::in_view;
pub use figure::Figure;
pub use fluids::Fluids;
pub use gif::to_gif;
pub use ground::Terrain;
pub use obstacles::Ground;
pub use paint::{Finish, Images, Paint};
pub use performance::{MOST_PARTICLES, Performance, frame_of, has_loose_bodies, particles};
pub use rehearsal::Rehearsal;
pub use sheet::animation;
pub use solids::{Solid, bare_bodies, obstacle_solids, place_of};
// For the tests. Users have `sinew render`.
#[doc(hidden)]
pub use {
    camera::View,
    canvas::Canvas,
    crowd::crowd,
    dynamics::Simulated,
    sheet::{Frame, contact_sheet},
    trail::trail,
};

/// The words at the top of a picture.
#[doc(hidden)]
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
