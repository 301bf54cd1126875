//! One joint or one curve over time.

use eframe::egui::{Align2, ComboBox, Pos2, Stroke, Ui, pos2, remap, vec2};
use glam::{EulerRot, Vec3};

use super::timeline::Ruler;
use crate::asset::Asset;
use crate::play::{Plotted, Sample};
use crate::theme;

#[derive(Clone, Copy, Default, PartialEq)]
enum Quantity {
    #[default]
    Position,
    Rotation,
    /// In the world, so a planted foot that slides shows.
    Velocity,
    Curve,
}

#[derive(Default)]
pub struct Plot {
    /// By name, which outlasts a reload.
    pub joint: String,
    curve: String,
    quantity: Quantity,
}

impl Plot {
    pub fn plotted(&self, asset: &Asset) -> Plotted {
        let skeleton = asset.pack().skeleton();
        let curve: Option<usize> = skeleton.curves().position(|curve| curve.name == self.curve);
        Plotted { joint: skeleton.find_joint(&self.joint).unwrap_or(asset.hips), curve: curve.unwrap_or(0) }
    }

    /// If it is a curve that is plotted.
    pub(super) fn plotted_curve(&self, asset: &Asset) -> Option<usize> {
        (self.quantity == Quantity::Curve).then(|| self.plotted(asset).curve)
    }

    pub(super) fn show_curve(&mut self, asset: &Asset, curve: usize) {
        self.curve = asset.pack().skeleton().curves().nth(curve).map_or("", |curve| curve.name).into();
        self.quantity = Quantity::Curve;
    }

    pub(super) fn controls(&mut self, ui: &mut Ui, asset: &Asset) {
        let (skeleton, plotted) = (asset.pack().skeleton(), self.plotted(asset));
        let (names, chosen, name): (Vec<&str>, _, _) = match self.quantity {
            Quantity::Curve => {
                (skeleton.curves().map(|it| it.name).collect(), plotted.curve, &mut self.curve)
            }
            _ => (skeleton.joints().map(|it| it.name).collect(), plotted.joint, &mut self.joint),
        };
        let menu = ComboBox::from_id_salt("plotted").width(96.0).height(420.0).truncate();
        menu.selected_text(*names.get(chosen).unwrap_or(&"")).show_ui(ui, |ui| {
            for (index, &own) in names.iter().enumerate() {
                if ui.selectable_label(index == chosen, own).clicked() {
                    *name = own.into();
                }
            }
        });
        for (quantity, name, meaning) in [
            (Quantity::Position, "Position", "In the character's own space"),
            (
                Quantity::Rotation,
                "Rotation",
                "Against its parent, in degrees from the rest pose: about X, then Y, then Z",
            ),
            (Quantity::Velocity, "Velocity", "In the world, a second: 0 for a foot that doesn't slide"),
        ] {
            ui.selectable_value(&mut self.quantity, quantity, name).on_hover_text(meaning);
        }
        if skeleton.curves().len() > 0 {
            ui.selectable_value(&mut self.quantity, Quantity::Curve, "Curve")
                .on_hover_text("A morph target's weight, or any other curve");
        }
    }

    fn values(&self, track: &[Sample]) -> Vec<(f64, Vec3)> {
        let degrees = |(z, y, x): (f32, f32, f32)| Vec3::new(x, y, z).map(f32::to_degrees);
        let velocity = |[from, to]: &[Sample; 2]| {
            (to.world_position - from.world_position) / (to.time - from.time) as f32
        };
        let mut values: Vec<(f64, Vec3)> = match self.quantity {
            Quantity::Position => track.iter().map(|it| (it.time, it.position)).collect(),
            Quantity::Rotation => {
                track.iter().map(|it| (it.time, degrees(it.rotation.to_euler(EulerRot::ZYX)))).collect()
            }
            Quantity::Curve => track.iter().map(|it| (it.time, Vec3::splat(it.curve))).collect(),
            Quantity::Velocity => track.array_windows().map(|pair| (pair[1].time, velocity(pair))).collect(),
        };
        values.retain(|(_, value)| value.is_finite());
        values
    }

    /// Its lines on one scale, with their values at `now`.
    pub(super) fn draw(&self, ruler: &Ruler, track: &[Sample], now: f64) {
        let values: Vec<(f64, Vec3)> = self.values(track);
        let Some(last) = values.last() else { return };
        let current: Vec3 = values.iter().find(|value| value.0 >= now - 1e-6).unwrap_or(last).1;
        // A joint's height would dwarf its sway, so positions are each drawn about their own middle.
        let is_centred: bool = self.quantity == Quantity::Position;
        let [least, most] =
            [Vec3::min, Vec3::max].map(|outer| values.iter().map(|it| it.1).fold(current, outer));
        let middle: Vec3 = if is_centred { least.midpoint(most) } else { Vec3::ZERO };
        let low: f32 = (least - middle).min_element() - 5e-4;
        let high: f32 = (most - middle).max_element() + 5e-4;
        let (painter, rect) =
            (&ruler.painter, ruler.rect.with_max_y(ruler.rect.bottom() - 14.0).shrink2(vec2(0.0, 6.0)));
        let y = |value: f32| remap(value, low..=high, rect.bottom()..=rect.top());
        if !is_centred && (low..high).contains(&0.0) {
            painter.hline(rect.x_range(), y(0.0), Stroke::new(1.0, theme::LINE));
        }
        let mut legend: Pos2 = ruler.rect.left_bottom() + vec2(4.0, 0.0);
        let lines: &[(&str, _)] = match self.quantity {
            Quantity::Curve => &[("value", theme::YELLOW)],
            _ => &[("x", theme::ORANGE), ("y", theme::GREEN), ("z", theme::BLUE)],
        };
        for (axis, &(name, color)) in lines.iter().enumerate() {
            painter.line(
                values.iter().map(|it| pos2(ruler.x(it.0), y((it.1 - middle)[axis]))).collect(),
                Stroke::new(1.3, color),
            );
            painter.text(
                legend,
                Align2::LEFT_BOTTOM,
                format!("{name} {:.3}", current[axis]),
                theme::small(),
                color,
            );
            legend.x += 70.0;
        }
        let scale: String = if is_centred {
            format!("each within ±{high:.3}")
        } else {
            format!("from {low:.2} to {high:.2}")
        };
        painter.text(legend, Align2::LEFT_BOTTOM, scale, theme::small(), theme::FAINT);
    }
}
