//! Rounds the splines' knots and writes their bits.

use sinew_formats::records::LANES;
use sinew_formats::records::packed::{KNOT_LEAD, MAX_KNOT_BITS, Window, knot_scale, knot_word};

use super::spline::Spline;

/// The code of a lane that has no knots: a scale so small that it adds nothing, but is no subnormal.
pub(super) const NO_KNOTS: u16 = 20 << 9;
/// The part of a code that says where its word lies.
const PLACE_BITS: u32 = 7;

pub(super) struct Knots {
    /// The size of one.
    pub size: usize,
    /// All of them, after their lead.
    pub bytes: Vec<u8>,
}

impl Knots {
    /// `splines` are in the order of the pose's floats, with their places there. Each gets its code, and
    /// the knots that the decoder will see.
    pub fn round(splines: &mut [(usize, &mut Spline)], count: usize) -> Self {
        let (mut end, mut fields) = (0, Vec::new());
        for row in splines.chunk_by_mut(|a, b| a.0 / LANES == b.0 / LANES) {
            // The residuals make up for what this takes away.
            while row.iter().map(|(_, spline)| usize::from(spline.width)).sum::<usize>() > MAX_KNOT_BITS {
                row.iter_mut()
                    .max_by_key(|(_, spline)| spline.width)
                    .into_iter()
                    .for_each(|it| it.1.width -= 1);
            }
            let window = end / 8;
            for (_, spline) in row {
                end += usize::from(spline.width);
                spline.code = if spline.width == 0 { NO_KNOTS } else { code(spline, end - 1 - 8 * window) };
                fields.push((window, end));
            }
        }

        let size = end.div_ceil(8);
        let mut bytes = vec![0; KNOT_LEAD + count * size + size_of::<Window>()];
        for knot in 0..count {
            for ((_, spline), &(window, end)) in splines.iter_mut().zip(&fields) {
                let window = bytes[knot * size + window..].first_chunk_mut().filter(|_| spline.width > 0);
                spline.knots[knot] = window.map_or(0.0, |window| place(spline, knot, end, window));
            }
        }
        bytes.truncate(KNOT_LEAD + count * size);
        Self { size, bytes }
    }
}

/// With the smallest scale that reaches every knot. `last` is the field's highest bit in its row.
fn code(spline: &Spline, last: usize) -> u16 {
    let place = (last as u32) ^ 7;
    let least = ((spline.amplitude() / f64::from(1u32 << 31)) as f32).to_bits().div_ceil(1 << 14);
    let scale = least.max(NO_KNOTS.into()).saturating_sub(place).div_ceil(1 << PLACE_BITS).min(511);
    (scale << PLACE_BITS | place) as u16
}

/// Writes the field that comes closest, given the bits below it, and tells what it then stands for.
fn place(spline: &Spline, knot: usize, end: usize, window: &mut Window) -> f64 {
    let (code, scale) = (spline.code, f64::from(knot_scale(spline.code)));
    let (step, most) = (f64::from(1u32 << (32 - spline.width)), f64::from(1u32 << (spline.width - 1)));
    let below = f64::from(knot_word(code, window));
    let field = ((spline.knots[knot] / scale - below) / step).round().clamp(-most, most - 1.0);

    let bits = ((field * step) as i32 as u32) >> (7 - (end - 1) % 8);
    let word = &mut window[usize::from(code >> 3) % 16..];
    word.iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, bits)| *byte |= bits);
    f64::from(knot_word(code, window)) * scale
}
