//! Where a character has been and is going: its root's path, contacts, searched trajectories and a recording's ghost.

use eframe::egui::{Align2, vec2};
use glam::Vec3;
use sinew_tools::render::Terrain;

use super::overlays::Overlay;
use crate::asset::Asset;
use crate::play::{Actor, SearchPath};
use crate::theme;

impl Overlay {
    /// With an arrow for where the character faces.
    pub fn root_path(&self, path: Vec<Vec3>, actor: &Actor) {
        self.line(path, 2.0, theme::VIOLET);
        let arrow = [Vec3::new(-0.04, 0.0, -0.03), Vec3::new(0.0, 0.0, 0.06), Vec3::new(0.04, 0.0, -0.03)];
        self.line(arrow.map(|point| actor.transform.transform_point3(point * self.size)), 2.0, theme::VIOLET);
    }

    /// A ring under each foot, as strong as its contact.
    pub fn contacts(&self, feet: Vec<(usize, f32)>, actor: &Actor) {
        let asset: &Asset = actor.asset();
        for (foot, weight) in feet {
            let own: Option<usize> = asset.pack().skeleton().find_joint(asset.played_joint_name(foot));
            let Some(place) = own.map(|joint| actor.joints[joint].translation()) else { continue };
            let uneven = actor.ground.as_ref().filter(|ground| ground.terrain() != Terrain::Flat);
            let ground: Vec3 =
                place.with_y(uneven.map_or(actor.transform.translation.y, |it| it.height(place)));
            let radii = [Vec3::X, Vec3::Z].map(|axis| axis * 0.07 * self.size);
            self.ring(ground, radii, 2.5, theme::GREEN.gamma_multiply(weight.clamp(0.0, 1.0)));
        }
    }

    /// The trajectory that a matching node wanted, and that of the clip which it chose.
    pub fn search(&self, search: &SearchPath) {
        let chosen: String = format!("chosen, cost {:.2}", search.cost);
        for (path, label, color, rise) in
            [(&search.wanted, "wanted", theme::BLUE, -8.0), (&search.chosen, &chosen, theme::ORANGE, 8.0)]
        {
            self.line(path.iter().copied(), 2.0, color);
            let places = Vec::from_iter(path.iter().skip(1).filter_map(|&point| self.lens.project(point)));
            places.iter().for_each(|&place| _ = self.painter.circle_filled(place, 3.5, color));
            if let Some(&end) = places.last() {
                self.painter.text(end + vec2(8.0, rise), Align2::LEFT_CENTER, label, theme::small(), color);
            }
        }
    }

    /// The bones of `asset`, with its joints at these places.
    pub fn ghost(&self, joints: &[Vec3], asset: &Asset) {
        for ([from, to], _) in &asset.bones {
            self.line(
                [from.0, to.0].iter().filter_map(|&joint| joints.get(joint).copied()),
                1.5,
                theme::PINK,
            );
        }
    }
}
