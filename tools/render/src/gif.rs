//! Animated GIFs. All frames share one palette, so that no colour flickers.

use std::collections::HashMap;

use color_quant::NeuQuant;
use sinew_source::{Error, Result};

use super::Canvas;

/// The bytes of a GIF that shows `frames`, all of one size, over `seconds`, and repeats.
pub fn to_gif(frames: &[Canvas], seconds: f64) -> Result<Vec<u8>> {
    let refused = |cause: &dyn std::fmt::Display| Error::new(format!("can't encode the animation: {cause}"));
    let size =
        frames.first().map(Canvas::size).filter(|&size| frames.iter().all(|frame| frame.size() == size));
    let (width, height) = size.ok_or_else(|| refused(&"it needs frames of one size"))?;
    let side = |side: u32| u16::try_from(side).map_err(|cause| refused(&cause));
    let (width, height) = (side(width)?, side(height)?);

    let samples: Vec<&[u8]> = frames.iter().step_by(frames.len().div_ceil(4)).map(Canvas::rgba).collect();
    let palette = NeuQuant::new(10, 256, &samples.concat());
    let mut known: HashMap<[u8; 4], u8> = HashMap::new();
    let mut encoder =
        gif::Encoder::new(Vec::new(), width, height, &palette.color_map_rgb()).map_err(|it| refused(&it))?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(|cause| refused(&cause))?;
    // By this a command knows that it may replace the file.
    encoder
        .write_raw_extension(gif::Extension::Comment.into(), &[b"Sinew"])
        .map_err(|cause| refused(&cause))?;
    // A GIF counts hundredths of a second, and viewers slow down anything under two.
    let ticks = |frame: usize| (100.0 * seconds * frame as f64 / frames.len() as f64).round();
    for (index, frame) in frames.iter().enumerate() {
        let mut pixels: Vec<u8> = Vec::new();
        for run in frame.rgba().as_chunks::<4>().0.chunk_by(|a, b| a == b) {
            let color: u8 = *known.entry(run[0]).or_insert_with(|| palette.index_of(&run[0]) as u8);
            pixels.resize(pixels.len() + run.len(), color);
        }
        let delay: u16 = ((ticks(index + 1) - ticks(index)) as u16).max(2);
        let frame = gif::Frame { width, height, delay, buffer: pixels.into(), ..gif::Frame::default() };
        encoder.write_frame(&frame).map_err(|cause| refused(&cause))?;
    }
    encoder.into_inner().map_err(|cause| refused(&cause))
}
