//! The pixels on the screen. All measures are of the scene, without the panels.

use std::ops::Range;
use std::path::Path;

pub const WIDTH: usize = 1280;
pub const HEIGHT: usize = 800;
const SCENE: [Range<usize>; 2] = [330..1040, 40..590];

pub struct Picture(pub Vec<[u8; 3]>);

impl Picture {
    fn scene(&self) -> impl Iterator<Item = [u8; 3]> {
        self.0
            .chunks(WIDTH)
            .take(SCENE[1].end)
            .skip(SCENE[1].start)
            .flat_map(|row| &row[SCENE[0].clone()])
            .copied()
    }

    /// How many pixels are brighter than any of the ground or the sky.
    pub fn figure(&self) -> usize {
        self.scene().filter(|pixel| pixel.iter().any(|&channel| channel > 150)).count()
    }

    /// How many pixels have about this colour.
    pub fn count(&self, color: [u8; 3]) -> usize {
        self.scene().filter(|&pixel| distance(pixel, color) < 25).count()
    }

    /// How many pixels differ by more than rounding.
    pub fn difference(&self, other: &Self) -> usize {
        self.scene().zip(other.scene()).filter(|&(own, other)| distance(own, other) > 3).count()
    }

    pub fn save(&self, path: &Path) {
        let bytes: Vec<u8> = self.0.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]).collect();
        tiny_skia::PixmapRef::from_bytes(&bytes, WIDTH as u32, HEIGHT as u32)
            .unwrap()
            .save_png(path)
            .unwrap();
    }
}

fn distance(a: [u8; 3], b: [u8; 3]) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}
