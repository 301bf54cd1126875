//! Blend spaces: at most two inputs of a line, or three of a plane, have weight.

use sinew_formats::records::{EdgeRecord, InputRecord, NodeRecord, TriangleRecord};

use super::cue::Path;
use super::expression::tame;
use super::walk::Walk;

/// Inputs, by their index in the node, with their weights.
type Corners = [(u16, f32); 3];

/// A smaller weight is rounding: the point is on a sample, or on the edge between two.
const LEAST_WEIGHT: f64 = 1e-6;

impl Walk<'_> {
    #[inline(never)]
    pub(super) fn line(&mut self, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        let (inputs, x) = (node.items.of(self.graph.inputs), tame(self.evaluate(&node.value)));
        let above = inputs.partition_point(|input| input.position[0] <= x);
        match (inputs.get(above.wrapping_sub(1)), inputs.get(above)) {
            (Some(low), Some(high)) => {
                let fraction = (x - low.position[0]) / (high.position[0] - low.position[0]);
                let corners = [(above as u16 - 1, 1.0 - fraction), (above as u16, fraction), (0, 0.0)];
                self.corners(inputs, corners, path, total)
            }
            (Some(end), None) | (None, Some(end)) => self.input(end, path, 1.0, total),
            (None, None) => total,
        }
    }

    #[inline(never)]
    pub(super) fn plane(&mut self, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        let Some(space) = self.graph.spaces.get(usize::from(node.detail)) else { return total };
        let inputs = node.items.of(self.graph.inputs);
        let point = [tame(self.evaluate(&node.value)), tame(self.evaluate(&space.y))].map(f64::from);
        let inside =
            space.triangles.of(self.graph.triangles).iter().find_map(|triangle| within(triangle, point));
        let corners =
            inside.unwrap_or_else(|| nearest_on_hull(space.hull.of(self.graph.edges), inputs, point));
        self.corners(inputs, corners, path, total)
    }

    #[inline(always)]
    fn corners(&mut self, inputs: &[InputRecord], corners: Corners, path: &Path, mut total: f32) -> f32 {
        let biased = corners.map(|(index, weight)| {
            let input = inputs.get(usize::from(index));
            (input, input.map_or(0.0, |input| weight * input.bias))
        });
        let sum = biased[0].1 + biased[1].1 + biased[2].1;
        for (input, weight) in biased {
            if let Some(input) = input.filter(|_| weight > 0.0) {
                total = self.input(input, path, weight / sum, total);
            }
        }
        total
    }
}

/// Barycentric weights, in f64 so that no point falls between two thin triangles.
#[inline(always)]
fn within(triangle: &TriangleRecord, [x, y]: [f64; 2]) -> Option<Corners> {
    let (x, y) = (x - triangle.origin[0], y - triangle.origin[1]);
    let [second, third] = triangle.gradients.map(|gradient| gradient[0] * x + gradient[1] * y);
    let weights = [1.0 - second - third, second, third];
    let inside = (weights[0] > -LEAST_WEIGHT) & (second > -LEAST_WEIGHT) & (third > -LEAST_WEIGHT);
    inside.then(|| [0, 1, 2].map(|corner| (triangle.corners[corner], snapped(weights[corner]))))
}

fn nearest_on_hull(hull: &[EdgeRecord], inputs: &[InputRecord], [x, y]: [f64; 2]) -> Corners {
    let (mut least, mut nearest) = (f64::INFINITY, [(0, 1.0), (0, 0.0), (0, 0.0)]);
    for &EdgeRecord(ends) in hull {
        let position = |end: u16| inputs.get(usize::from(end)).map_or([0.0; 2], |input| input.position);
        let [from, to] = ends.map(|end| position(end).map(f64::from));
        let (along, offset) = ([to[0] - from[0], to[1] - from[1]], [x - from[0], y - from[1]]);
        let fraction =
            (offset[0] * along[0] + offset[1] * along[1]) / (along[0] * along[0] + along[1] * along[1]);
        let fraction = fraction.clamp(0.0, 1.0);
        let gap = [offset[0] - fraction * along[0], offset[1] - fraction * along[1]];
        let distance = gap[0] * gap[0] + gap[1] * gap[1];
        if distance < least {
            least = distance;
            nearest = [(ends[0], snapped(1.0 - fraction)), (ends[1], snapped(fraction)), (0, 0.0)];
        }
    }
    nearest
}

#[inline(always)]
fn snapped(weight: f64) -> f32 {
    if weight > LEAST_WEIGHT { weight as f32 } else { 0.0 }
}
