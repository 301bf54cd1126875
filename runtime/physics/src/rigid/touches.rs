//! Where a shape touches a plane, a triangle or another shape. Each function gives the touches nearer than a margin.

use glam::Vec3;

use super::hull::{Hull, touch_hull};
use super::shape::{Shape, Touch, nearest_points, share};

/// A capsule lies flat on a surface while the sine of its angle to it is below this.
const FLAT: f32 = 0.03;
/// Two capsules lie side by side while the cosine of their angle is above this.
const PARALLEL: f32 = 0.98;

#[inline]
pub(super) fn with_plane(own: &Shape, point: Vec3, normal: Vec3, margin: f32, mut found: impl FnMut(Touch)) {
    let mut test = |corner: Vec3, feature: u32| {
        let touch =
            Touch::with_face(corner, normal, (corner - point).dot(normal)).rounded(own.radius, feature);
        if touch.separation < margin {
            found(touch);
        }
    };
    if own.is_box() {
        return (0..8).for_each(|corner| test(own.corner(corner), corner));
    }
    let [start, end] = own.ends();
    test(start, 0);
    if own.half_size.x > 0.0 {
        test(end, 1);
    }
}

#[inline]
pub(crate) fn with_shape(own: &Shape, other: &Shape, margin: f32, mut found: impl FnMut(Touch)) {
    match (own.is_box(), other.is_box()) {
        (false, false) => of_capsules(own, other, margin, found),
        (false, true) => along_capsule(own, &|point| other.nearest(point), margin, &mut found),
        (true, false) => {
            along_capsule(other, &|point| own.nearest(point), margin, &mut |it| found(it.reversed()))
        }
        (true, true) => touch_hull(own, Hull::Box(other), false, margin, &mut found),
    }
}

impl Shape {
    /// How deep the two overlap, or minus the gap between them if that is under `margin`.
    pub fn overlap(&self, other: &Self, margin: f32) -> f32 {
        let mut deepest = -margin;
        with_shape(self, other, margin, |touch| deepest = deepest.max(-touch.separation));
        deepest
    }
}

#[inline]
fn of_capsules(own: &Shape, other: &Shape, margin: f32, mut found: impl FnMut(Touch)) {
    let along = own.axes.x_axis;
    let mut keep = |touch: Touch, feature: u32| {
        if touch.separation - own.radius < margin {
            found(touch.rounded(own.radius, feature));
        }
    };
    // One touch would let them see-saw.
    if along.dot(other.axes.x_axis).abs() > PARALLEL {
        let [from, to] =
            other.ends().map(|end| (end - own.centre).dot(along).max(-own.half_size.x).min(own.half_size.x));
        if (from - to).abs() > own.radius {
            let [on_own, on_other] = nearest_points(own.ends(), other.ends());
            let middle = Touch::with_ball(on_own, on_other, other.radius, other.axes.y_axis);
            let [first, second] = [from, to].map(|place| other.nearest(own.centre + along * place));
            if middle.separation + 1e-3 < first.separation.min(second.separation) {
                keep(middle, 0);
            }
            keep(first, 1);
            return keep(second, 2);
        }
    }
    let [on_own, on_other] = nearest_points(own.ends(), other.ends());
    keep(Touch::with_ball(on_own, on_other, other.radius, other.axes.y_axis), 0);
}

/// With something convex, whose `nearest` point to any other is known. The distance to it along the capsule's line
/// falls, may stay level, and rises. So the touches are at the capsule's ends, and where the level part starts and ends.
fn along_capsule(own: &Shape, nearest: &dyn Fn(Vec3) -> Touch, margin: f32, found: &mut dyn FnMut(Touch)) {
    let (along, half) = (own.axes.x_axis, own.half_size.x);
    let at = |place: f32| nearest(own.centre + along * place);
    let mut keep = |touch: Touch, feature: u32| {
        if touch.separation - own.radius < margin {
            found(touch.rounded(own.radius, feature));
        }
    };
    let (start, end) = (at(-half), at(half));
    keep(start, 0);
    if half <= 0.0 || 0.5 * (start.separation + end.separation) - half - own.radius > margin {
        return;
    }
    keep(end, 1);
    let mut previous = -half;
    for (feature, slope) in [(2, -FLAT), (3, FLAT)] {
        if start.normal.dot(along) >= slope || end.normal.dot(along) <= slope {
            continue;
        }
        let mut range = [previous, half];
        for _ in 0..12 {
            let middle = 0.5 * (range[0] + range[1]);
            range[usize::from(at(middle).normal.dot(along) > slope)] = middle;
        }
        // The side toward the level part.
        let place = range[usize::from(slope < 0.0)];
        if feature == 2 || place - previous > 0.25 * own.radius {
            keep(at(place), feature);
        }
        previous = place;
    }
}

/// Either side of a triangle is solid. With `is_ground`, so is all that lies under it.
pub(super) fn with_triangle(
    own: &Shape,
    corners: &[Vec3; 3],
    is_ground: bool,
    margin: f32,
    found: &mut dyn FnMut(Touch),
) {
    let [a, b, c] = *corners;
    let Some(winding) = (b - a).cross(c - a).try_normalize() else { return };
    let normal =
        winding * if is_ground { winding.y.signum() } else { (own.centre - a).dot(winding).signum() };
    if own.is_box() {
        return touch_hull(own, Hull::Triangle(corners, normal), is_ground, margin, found);
    }
    let sides = [[a, b], [b, c], [c, a]];
    let is_over =
        |point: Vec3| sides.iter().all(|&[from, to]| (to - from).cross(point - from).dot(winding) >= 0.0);
    let [start, end] = own.ends();
    let [first, second] = [start, end].map(|it| (it - a).dot(normal));
    if first.min(second) - own.radius > margin {
        return;
    }
    let pierces = first * second < 0.0 && is_over(start.lerp(end, first / (first - second)));
    let nearest = |point: Vec3| {
        let height = (point - a).dot(normal);
        if is_over(point) {
            let side = if is_ground || pierces { 1.0 } else { height.signum() };
            return Touch::with_face(point, normal * side, height * side);
        }
        let on_sides = sides
            .map(|[from, to]| from.lerp(to, share((point - from).dot(to - from), from.distance_squared(to))));
        let side = Vec3::from(on_sides.map(|it| it.distance_squared(point))).min_position();
        let touch = Touch::with_ball(point, on_sides[side], 0.0, normal);
        // Rounding can leave a point that is right over a seam on neither side of it.
        Touch { is_on_face: touch.normal.dot(normal).abs() > 0.999_999, ..touch }
    };
    // An edge of the ground would hold down what has sunk below it.
    let mut keep = |touch: Touch| {
        if !is_ground || touch.normal.dot(normal) > 0.0 {
            found(touch);
        }
    };
    along_capsule(own, &nearest, margin, &mut keep);
}
