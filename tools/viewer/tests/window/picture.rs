//! The pixels on the screen. All measures are of the scene, without the panels.

use std::ops::Range;
use std::path::Path;

pub const WIDTH: usize = 1280;
pub const HEIGHT: usize = 800;
const SCENE_COLUMNS: Range<usize> = 330..1040;
const SCENE_TOP: usize = 40;

pub struct Picture {
    pub pixels: Vec<[u8; 3]>,
    /// The row at which the scene ends, which depends on the timeline.
    pub bottom: usize,
}

impl Picture {
    fn scene(&self) -> impl Iterator<Item = [u8; 3]> {
        self.pixels
            .chunks(WIDTH)
            .take(self.bottom)
            .skip(SCENE_TOP)
            .flat_map(|row| &row[SCENE_COLUMNS])
            .copied()
    }

    /// The place of each pixel that passes `test`, in the window.
    pub fn matching(&self, test: impl Fn([u8; 3]) -> bool) -> impl Iterator<Item = [usize; 2]> {
        let place = |at: usize| {
            [SCENE_COLUMNS.start + at % SCENE_COLUMNS.len(), SCENE_TOP + at / SCENE_COLUMNS.len()]
        };
        self.scene().enumerate().filter(move |it| test(it.1)).map(move |it| place(it.0))
    }

    /// The mean of those places, if there are more than a few.
    pub fn centre(&self, test: impl Fn([u8; 3]) -> bool) -> Option<[usize; 2]> {
        let places: Vec<[usize; 2]> = self.matching(test).collect();
        (places.len() > 100)
            .then(|| [0, 1].map(|axis| places.iter().map(|it| it[axis]).sum::<usize>() / places.len()))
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
        let bytes: Vec<u8> =
            self.pixels.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]).collect();
        tiny_skia::PixmapRef::from_bytes(&bytes, WIDTH as u32, HEIGHT as u32)
            .unwrap()
            .save_png(path)
            .unwrap();
    }
}

fn distance(a: [u8; 3], b: [u8; 3]) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}
