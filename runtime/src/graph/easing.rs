//! How a cross-fade's weight follows its time.

use sinew_formats::records::{Blend, Easing};

use super::expression::up_to;

/// From 0 to 1, as `fraction` goes from 0 to 1.
pub(super) fn ease(blend: &Blend, fraction: f32) -> f32 {
    let x = up_to(fraction, 1.0);
    match Easing::from_code(blend.easing) {
        Some(Easing::Ease) => x * x * (3.0 - 2.0 * x),
        Some(Easing::Bezier) => up_to(bezier(blend.bezier, x), 1.0),
        _ => x,
    }
}

/// Solves for the curve's parameter by Newton's method, bisecting where that would leave the bracket.
fn bezier([x1, y1, x2, y2]: [f32; 4], x: f32) -> f32 {
    let coefficients =
        |first: f32, second: f32| [3.0 * first, 3.0 * second - 6.0 * first, 1.0 + 3.0 * first - 3.0 * second];
    let at = |[a, b, c]: [f32; 3], t: f32| t * (a + t * (b + t * c));
    let across @ [a, b, c] = coefficients(x1, x2);
    let (mut low, mut high, mut t) = (0.0, 1.0, x);
    for _ in 0..24 {
        let error = at(across, t) - x;
        if error.abs() < 1e-6 {
            break;
        }
        (low, high) = if error < 0.0 { (t, high) } else { (low, t) };
        let next = t - error / (a + t * (2.0 * b + t * 3.0 * c));
        t = if next > low && next < high { next } else { 0.5 * (low + high) };
    }
    at(coefficients(y1, y2), t)
}
