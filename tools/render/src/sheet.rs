//! A contact sheet: poses side by side, all at one scale.

use glam::{Affine3A, Mat3, Vec2, Vec3, vec2};
use rayon::prelude::*;
use sinew_source::{Error, Result};

use super::camera::{Camera, View};
use super::canvas::Capsule;
use super::figure::Posed;
use super::ground::{Floor, Terrain};
use super::raster::Raster;
use super::together::{self, Piece};
use super::{Canvas, Caption, Figure, Fluids, Simulated, Solid, ground, theme};

const GUTTER: u32 = 6;
/// The camera's distance, in sizes of what it frames: a long lens, which distorts little.
const DISTANCE: f32 = 5.0;

/// One cell of a contact sheet, or one picture of an animation.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// Written in the cell's corner.
    pub label: String,
    /// A model matrix for each joint.
    pub pose: Vec<Affine3A>,
    /// Each curve's value, for morph targets and vertex caches.
    pub curves: Vec<f32>,
    /// Its cloth and mass-spring systems.
    pub simulated: Simulated,
    /// Where each particle is, and the share of its life that is left.
    pub particles: Vec<(Vec3, f32)>,
    /// What stands around it. The camera doesn't try to take all of that in.
    pub solids: Vec<Solid>,
    /// Its own, and those of its company.
    pub fluids: Fluids,
    /// Other characters in the same picture.
    pub company: Vec<Self>,
}

impl Frame {
    pub(super) fn of<'p>(&'p self, figure: &'p Figure) -> Posed<'p> {
        figure.posed_with(&self.pose, &self.curves, Some(&self.simulated), f32::INFINITY)
    }

    fn everyone<'p>(&'p self, figure: &'p Figure) -> Vec<Posed<'p>> {
        let partner: &Figure = figure.partner.as_deref().unwrap_or(figure);
        let all = [self.of(figure)].into_iter().chain(self.company.iter().map(|it| it.of(partner)));
        all.enumerate()
            .map(|(number, it)| if self.fluids.melted.contains(&number) { it.without_body() } else { it })
            .collect()
    }

    fn bounds(&self, figure: &Figure, place: impl Fn(Vec3) -> Vec3) -> Bounds {
        let everyone: Vec<Posed> = self.everyone(figure);
        let spheres =
            everyone.iter().flat_map(Posed::spheres).chain(self.fluids.outline().map(|it| (it, 0.0)));
        Bounds::of(spheres.map(|(centre, radius)| (place(centre), radius)))
    }

    /// Puts it, with what it simulates, in another space.
    pub fn transform(&mut self, by: Affine3A) {
        self.pose.iter_mut().chain([&mut self.simulated.transform]).for_each(|matrix| *matrix = by * *matrix);
        self.particles.iter_mut().for_each(|(place, _)| *place = by.transform_point3(*place));
    }
}

/// Draws each of `frames` as a picture of its own, framed as in a [`contact_sheet`].
pub fn animation(figure: &Figure, frames: &[Frame], view: View) -> Result<Vec<Canvas>> {
    const HEIGHT: f32 = 480.0;
    let framing = Framing::new(figure, frames, view);
    let subject: Vec3 = framing.seen.size();
    framing.draw(vec2(HEIGHT * (subject.x / subject.y).clamp(0.8, 1.6), HEIGHT).floor())
}

/// Draws `frames` in reading order. The camera follows a figure that travels, over a fixed grid.
pub fn contact_sheet(figure: &Figure, frames: &[Frame], view: View, caption: Caption<'_>) -> Result<Canvas> {
    if frames.is_empty() {
        return Err(Error::new("a contact sheet needs at least one frame"));
    }
    let framing = Framing::new(figure, frames, view);
    let (columns, cell) = layout(frames.len() as u32, framing.seen.size().truncate());
    let rows: u32 = (frames.len() as u32).div_ceil(columns);
    let [across, down] = cell.to_array().map(|side| side as u32 + GUTTER);
    let mut sheet = Canvas::new(columns * across + GUTTER, rows * down + Caption::HEIGHT, theme::PAGE)?;
    let spacing: f32 = framing.spacing();
    let detail: String =
        format!("{}   grid {}", caption.detail, (f64::from(spacing) * 1e9).round() as f32 / 1e9);
    Caption { detail: &detail, ..caption }.draw(&mut sheet);
    for (index, canvas) in (0..).zip(framing.draw(cell)?) {
        sheet.paste(&canvas, GUTTER + index % columns * across, Caption::HEIGHT + index / columns * down);
    }
    Ok(sheet)
}

/// The number of columns and a cell's size, for a sheet about as wide as a screen.
fn layout(count: u32, subject: Vec2) -> (u32, Vec2) {
    let aspect: f32 = (subject.x / subject.y + 0.08).clamp(0.66, 1.7);
    let rows: u32 = (count as f32 * aspect / 2.2).sqrt().round().clamp(1.0, count as f32) as u32;
    let columns: u32 = count.div_ceil(rows);
    let width: f32 = (1600.0 / columns as f32).clamp(160.0, 720.0);
    (columns, vec2(width, (width / aspect).min(720.0)).floor())
}

#[derive(Clone, Copy)]
struct Bounds {
    low: Vec3,
    high: Vec3,
}

impl Bounds {
    /// Of the spheres, or of the origin if there are none.
    fn of(spheres: impl Iterator<Item = (Vec3, f32)>) -> Self {
        let boxes = spheres.map(|(centre, radius)| Self { low: centre - radius, high: centre + radius });
        let union = boxes.reduce(|a, b| Self { low: a.low.min(b.low), high: a.high.max(b.high) });
        union.unwrap_or(Self { low: Vec3::ZERO, high: Vec3::ZERO })
    }

    fn size(self) -> Vec3 {
        (self.high - self.low).max(Vec3::splat(f32::MIN_POSITIVE.sqrt()))
    }

    fn centre(self) -> Vec3 {
        self.low.midpoint(self.high)
    }
}

struct Framing<'f> {
    figure: &'f Figure<'f>,
    frames: &'f [Frame],
    view: View,
    floor: Floor,
    /// For each frame, the point on the ground that the camera is fixed to.
    anchors: Vec<Vec3>,
    /// All the poses, each from its anchor, in the view's axes.
    seen: Bounds,
}

impl<'f> Framing<'f> {
    fn new(figure: &'f Figure<'f>, frames: &'f [Frame], view: View) -> Self {
        let each: Vec<Bounds> = frames.par_iter().map(|frame| frame.bounds(figure, |it| it)).collect();
        let lowest: f32 = each.iter().map(|bounds| bounds.low.y).fold(f32::INFINITY, f32::min);
        // Most rigs stand on y = 0. For the rest, the lowest point is the best guess.
        let is_usual: bool = (-0.2..0.5).contains(&(lowest / figure.size))
            || figure.terrain != Terrain::Flat
            || figure.has_ground;
        let floor: Floor = figure.floor(if is_usual { 0.0 } else { lowest });
        let path = Bounds::of(each.iter().map(|bounds| (floor.under(bounds.centre()), 0.0)));
        let has_tanks: bool =
            frames.iter().any(|it| !(it.fluids.tanks.is_empty() && it.fluids.melted.is_empty()));
        let travels: bool = path.size().max_element() > 0.5 * figure.size && !has_tanks;
        let anchor = |bounds: &Bounds| if travels { floor.under(bounds.centre()) } else { path.centre() };
        let anchors: Vec<Vec3> = each.iter().map(anchor).collect();
        let to_view: Mat3 = view.axes().transpose();
        let spheres = frames.iter().zip(&anchors).flat_map(|(frame, &anchor)| {
            let seen: Bounds = frame.bounds(figure, |centre| to_view * (centre - anchor));
            [(seen.low, 0.0), (seen.high, 0.0)]
        });
        Self {
            figure,
            frames,
            view,
            floor,
            seen: Bounds::of(spheres.chain([(Vec3::ZERO, 0.08 * figure.size)])),
            anchors,
        }
    }

    fn size(&self) -> f32 {
        self.seen.size().max_element()
    }

    fn spacing(&self) -> f32 {
        ground::round_spacing(self.size() / 8.0)
    }

    /// Each frame, in a picture of the size `cell`.
    fn draw(&self, cell: Vec2) -> Result<Vec<Canvas>> {
        let draw = |(frame, &anchor): (&Frame, &Vec3)| {
            let mut canvas = Canvas::new(cell.x as u32, cell.y as u32, theme::SKY)?;
            canvas.shade_rows(|y| theme::SKY.lerp(theme::GROUND, y / cell.y));
            let (camera, mut everyone) = (self.camera(anchor, cell), frame.everyone(self.figure));
            let depth: f32 =
                everyone[0].spheres().map(|(centre, _)| self.floor.depth(centre)).fold(0.0, f32::max);
            let distance = |posed: &Posed| posed.spheres().next().map_or(0.0, |it| it.0.distance(camera.eye));
            everyone.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
            self.floor.draw_grid(&mut canvas, &camera, anchor, 0.8 * self.size(), self.spacing());
            everyone.iter().for_each(|posed| posed.draw_shadow(&mut canvas, &camera, self.floor, 0.75));
            let pieces = everyone.iter().flat_map(Posed::pieces).chain(frame.solids.iter().map(Piece::Solid));
            let depths: Raster = together::draw(&mut canvas, &camera, &Vec::from_iter(pieces), self.floor);
            everyone.iter().for_each(|posed| posed.draw_rest(&mut canvas, &camera));
            frame.fluids.draw(&mut canvas, &camera, &depths);
            for (at, life) in
                frame.particles.iter().filter_map(|&(place, life)| Some((camera.project(place)?, life)))
            {
                let dot = Capsule {
                    ends: [at.pixel; 2],
                    radii: [(0.008 * self.figure.size * at.scale).max(1.0); 2],
                };
                canvas.capsules([dot], theme::PARTICLE.with_w(0.25 + 0.7 * life.clamp(0.0, 1.0)));
            }
            canvas.text(&frame.label, vec2(12.0, 22.0), 10.5, theme::FAINT_TEXT);
            if depth > 0.0 {
                canvas.text(
                    &format!("{:.1} cm under", 100.0 * depth),
                    vec2(12.0, cell.y - 10.0),
                    10.5,
                    theme::SUNK,
                );
            }
            Ok(canvas)
        };
        self.frames.par_iter().zip(&self.anchors).map(draw).collect()
    }

    fn camera(&self, anchor: Vec3, cell: Vec2) -> Camera {
        let distance: f32 = DISTANCE * self.size();
        let eye: Vec3 = anchor + self.view.axes() * (self.seen.centre() + Vec3::Z * distance);
        let scale: f32 = 0.86 * (cell / self.seen.size().truncate()).min_element();
        Camera::new(eye, self.view, cell * vec2(0.5, 0.51), scale * distance)
    }
}
