//! The colours of every picture.

use glam::Vec4;

/// Red, green, blue and opacity, each from 0 to 1.
pub(super) type Color = Vec4;

const fn rgb(hex: u32) -> Color {
    let [_, red, green, blue] = hex.to_be_bytes();
    Vec4::new(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0, 1.0)
}

pub(super) const PAGE: Color = rgb(0x0e1118);
pub(super) const SKY: Color = rgb(0x141925);
pub(super) const HAZE: Color = rgb(0x2c3548);
pub(super) const GROUND: Color = rgb(0x323b4d);
pub(super) const GRID: Color = rgb(0x66758f);
pub(super) const SHADOW: Color = rgb(0x1d2330);
pub(super) const OUTLINE: Color = rgb(0x10131b);
pub(super) const TEXT: Color = rgb(0xf0f2f6);
pub(super) const FAINT_TEXT: Color = rgb(0x9aa6bb);
pub(super) const HIGHLIGHT: Color = rgb(0xffffff);

pub(super) const SUNK: Color = rgb(0xff2d55);
pub(super) const PARTICLE: Color = rgb(0xffe08a);
// Blue and orange stay apart under the common kinds of colour blindness.
pub(super) const LEFT: Color = rgb(0x4db5ff);
pub(super) const RIGHT: Color = rgb(0xff9448);
pub(super) const MIDDLE: Color = rgb(0xe6dfd0);
/// Rigid bodies take these in turn.
pub(super) const BODIES: [Color; 5] = [RIGHT, LEFT, rgb(0x5fd38d), PARTICLE, MIDDLE];
pub(super) const AXES: [Color; 3] = [rgb(0xff6b6b), rgb(0x5fd38d), LEFT];
