//! The ground, and a grid on it, which shows scale and travel.

use glam::{Vec3, vec3};

use super::camera::Camera;
use super::canvas::Canvas;
use super::theme;

/// The length nearest to `length` that is 1, 2 or 5 times a power of ten.
pub(super) fn round_spacing(length: f32) -> f32 {
    let decade: f32 = 10f32.powf(length.log10().floor());
    let steps = [(1.5, 1.0), (3.2, 2.0), (7.0, 5.0)];
    decade * steps.into_iter().find(|&(limit, _)| length / decade < limit).map_or(10.0, |step| step.1)
}

/// The shape of the ground, for a character that starts at the origin and walks along +Z.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Terrain {
    /// Level.
    #[default]
    Flat,
    /// A rise of one in four.
    Slope,
    /// Steps up.
    Stairs,
    /// Rolling ground.
    Bumps,
}

impl Terrain {
    /// Each with its name.
    pub const ALL: [(&str, Self); 4] =
        [("flat", Self::Flat), ("slope", Self::Slope), ("stairs", Self::Stairs), ("bumps", Self::Bumps)];
}

/// A terrain at the size that suits one figure.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Floor {
    pub terrain: Terrain,
    /// The figure's.
    pub size: f32,
    /// Its height at the origin.
    pub level: f32,
}

/// As shares of the figure's size.
pub(super) const TREAD: f32 = 0.2;
pub(super) const RISER: f32 = 0.08;
/// What is less deep under the floor isn't marked, likewise.
const UNSEEN: f32 = 0.005;

impl Floor {
    pub fn height(&self, place: Vec3) -> f32 {
        let Vec3 { x, z, .. } = place / self.size;
        self.level
            + self.size
                * match self.terrain {
                    Terrain::Flat => 0.0,
                    Terrain::Slope => 0.25 * z,
                    Terrain::Stairs => RISER * (z / TREAD).round(),
                    Terrain::Bumps => 0.05 * (5.0 * z).sin() + 0.04 * (6.0 * x).sin() * (2.0 * z).cos(),
                }
    }

    pub fn normal(&self, place: Vec3) -> Vec3 {
        let step: f32 = 0.01 * self.size;
        let [x, z] = [Vec3::X, Vec3::Z]
            .map(|axis| self.height(place - axis * step) - self.height(place + axis * step));
        if self.terrain == Terrain::Stairs { Vec3::Y } else { vec3(x, 2.0 * step, z).normalize_or(Vec3::Y) }
    }

    /// Where a character's capsule would stand: on stairs, it glides.
    pub fn under(&self, place: Vec3) -> Vec3 {
        place.with_y(if self.terrain == Terrain::Stairs {
            self.level + place.z * RISER / TREAD
        } else {
            self.height(place)
        })
    }

    /// How far `point` is under it, or 0 if too little to see. A toe in a riser is as deep as it is far in.
    pub fn depth(&self, point: Vec3) -> f32 {
        let mut depth: f32 = self.height(point) - point.y;
        if self.terrain == Terrain::Stairs && depth < RISER * self.size {
            depth = depth.min((point.z + 0.5 * TREAD * self.size).rem_euclid(TREAD * self.size));
        }
        if depth > UNSEEN * self.size { depth } else { 0.0 }
    }

    pub fn is_over(&self, point: Vec3) -> bool {
        self.depth(point) > 0.0
    }

    /// Draws the world's grid on it, fading out at `radius` from `centre`.
    pub fn draw_grid(&self, canvas: &mut Canvas, camera: &Camera, centre: Vec3, radius: f32, spacing: f32) {
        let is_stairs: bool = self.terrain == Terrain::Stairs;
        let (spacing, pieces) = (
            if is_stairs { TREAD * self.size } else { spacing },
            if self.terrain == Terrain::Flat { 1 } else { 6 },
        );
        let cells = (radius / spacing).ceil().min(200.0) as i32;
        let origin: Vec3 =
            ((centre / spacing).round() + Vec3::Z * if is_stairs { 0.501 } else { 0.0 }) * spacing;
        for (x, z) in (-cells..=cells).flat_map(|x| (-cells..=cells).map(move |z| (x, z))) {
            let from: Vec3 = origin + vec3(x as f32, 0.0, z as f32) * spacing;
            let opacity: f32 = 0.6 * (1.0 - (from - centre).with_y(0.0).length() / radius);
            let on = |place: Vec3| place.with_y(self.height(place));
            let [aside, ahead] = [Vec3::X, Vec3::Z].map(|axis| axis * spacing);
            let lines: Vec<[Vec3; 2]> = if is_stairs {
                let (nose, back) = (on(from), on(from) + ahead);
                vec![[nose, nose + aside], [nose, back], [back, back + aside], [back, on(back)]]
            } else {
                let piece = |along: Vec3, it: i32| {
                    [it, it + 1].map(|end| on(from + along * end as f32 / pieces as f32))
                };
                [aside, ahead]
                    .into_iter()
                    .flat_map(|along| (0..pieces).map(move |it| piece(along, it)))
                    .collect()
            };
            if opacity > 0.0 {
                canvas.lines(
                    lines.into_iter().filter_map(|it| camera.project_line(it)),
                    1.0,
                    theme::GRID.with_w(opacity),
                );
            }
        }
    }
}
