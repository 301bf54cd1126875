//! Colours, which match those of `sinew render`, and the text of figures.

use eframe::egui::{self, Color32, FontId};

pub const PANEL: Color32 = Color32::from_rgb(0x1a, 0x1f, 0x2b);
pub const WELL: Color32 = Color32::from_rgb(0x0e, 0x11, 0x18);
pub const LINE: Color32 = Color32::from_rgb(0x46, 0x52, 0x68);
pub const TEXT: Color32 = Color32::from_rgb(0xf0, 0xf2, 0xf6);
pub const FAINT: Color32 = Color32::from_rgb(0x9a, 0xa6, 0xbb);
pub const BLUE: Color32 = Color32::from_rgb(0x4d, 0xb5, 0xff);
pub const ORANGE: Color32 = Color32::from_rgb(0xff, 0x94, 0x48);
pub const GREEN: Color32 = Color32::from_rgb(0x5f, 0xd3, 0x8d);
pub const YELLOW: Color32 = Color32::from_rgb(0xff, 0xd8, 0x4d);
pub const VIOLET: Color32 = Color32::from_rgb(0xc0, 0x8c, 0xff);
pub const RED: Color32 = Color32::from_rgb(0xff, 0x6b, 0x6b);
pub const PINK: Color32 = Color32::from_rgb(0xff, 0x7a, 0xd9);
pub const CYAN: Color32 = Color32::from_rgb(0x3c, 0xe6, 0xe6);
pub const SAND: Color32 = Color32::from_rgb(0xf2, 0xd9, 0xa6);
/// Behind a bar's text.
pub const FILL: Color32 = Color32::from_rgb(0x24, 0x5a, 0x85);

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        (style.visuals.panel_fill, style.visuals.window_fill) = (PANEL, PANEL);
        style.visuals.extreme_bg_color = WELL;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_rgb(0xb8, 0xc1, 0xd1);
        style.visuals.widgets.inactive.bg_fill = Color32::from_rgb(0x32, 0x3b, 0x4d);
        style.visuals.widgets.inactive.weak_bg_fill = style.visuals.widgets.inactive.bg_fill;
        style.interaction.selectable_labels = false;
    });
}

/// For the labels in charts and in the scene.
pub fn small() -> FontId {
    FontId::proportional(11.0)
}

pub fn bytes(count: u64) -> String {
    match count {
        ..1000 => format!("{count} B"),
        1000..1_000_000 => format!("{:.1} kB", count as f64 / 1e3),
        _ => format!("{:.1} MB", count as f64 / 1e6),
    }
}
