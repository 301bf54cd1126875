//! Where a box touches another box or a triangle: the axis that separates them most, and then their faces clipped
//! to one another. See Gregorius, Robust Contact Creation for Physics Simulations, GDC 2015.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::shape::{Shape, Touch, nearest_points};

/// A later axis must separate by this much more, in metres, so that the choice doesn't flicker at rest.
const PREFERENCE: f32 = 0.002;

/// Something with flat faces.
#[derive(Clone, Copy)]
pub(super) enum Hull<'h> {
    Box(&'h Shape),
    /// With the normal of the side that is met.
    Triangle(&'h [Vec3; 3], Vec3),
}

/// Corners that go round it. Clipping four corners by four sides leaves no more than eight.
type Polygon = ArrayVec<Vec3, 8>;

fn sides(polygon: &Polygon) -> impl Iterator<Item = [Vec3; 2]> {
    polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// Its part behind the plane through `point`.
fn behind(polygon: &Polygon, point: Vec3, normal: Vec3) -> Polygon {
    let kept = sides(polygon).flat_map(|[from, to]| {
        let [start, end] = [from, to].map(|it| (it - point).dot(normal));
        let crossing = ((start <= 0.0) != (end <= 0.0)).then(|| from + (to - from) * (start / (start - end)));
        [(start <= 0.0).then_some(from), crossing]
    });
    kept.flatten().take(Polygon::new().capacity()).collect()
}

impl Hull<'_> {
    /// How far it goes in `direction`, from `origin`.
    fn extent(self, direction: Vec3, origin: Vec3) -> f32 {
        match self {
            Self::Box(it) => {
                (it.centre - origin).dot(direction)
                    + (it.axes.transpose() * direction).abs().dot(it.half_size)
            }
            Self::Triangle(corners, _) => {
                Vec3::from(corners.map(|it| (it - origin).dot(direction))).max_element()
            }
        }
    }

    fn edge_directions(self) -> [Vec3; 3] {
        match self {
            Self::Box(it) => [it.axes.x_axis, it.axes.y_axis, it.axes.z_axis],
            Self::Triangle(&[a, b, c], _) => [b - a, c - b, a - c].map(Vec3::normalize_or_zero),
        }
    }

    /// Of the edges along direction number `index`, the furthest `toward`.
    fn edge(self, index: usize, toward: Vec3) -> [Vec3; 2] {
        match self {
            Self::Box(it) => {
                let corner = (it.axes.transpose() * toward).cmpgt(Vec3::ZERO).bitmask();
                [it.corner(corner & !(1 << index)), it.corner(corner | 1 << index)]
            }
            Self::Triangle(corners, _) => [corners[index % 3], corners[(index + 1) % 3]],
        }
    }

    /// The face that looks most `toward`.
    fn face(self, toward: Vec3) -> Polygon {
        match self {
            Self::Box(it) => {
                let local = it.axes.transpose() * toward;
                let axis = local.abs().max_position();
                let (side, u, v) =
                    (u32::from(local[axis] > 0.0) << axis, 1 << ((axis + 1) % 3), 1 << ((axis + 2) % 3));
                Polygon::from_iter([0, u, u | v, v].map(|corner| it.corner(side | corner)))
            }
            Self::Triangle(corners, _) => Polygon::from_iter(*corners),
        }
    }
}

#[derive(Clone, Copy)]
enum Axis {
    OtherFace,
    OwnFace,
    Edges(usize, usize),
}

/// Gives up to four touches of the box `own` with `other` that are nearer than `margin`. If `other` is the top of
/// solid ground, the box is only ever pushed out through its face.
pub(super) fn touch_hull(
    own: &Shape,
    other: Hull,
    is_ground: bool,
    margin: f32,
    found: &mut dyn FnMut(Touch),
) {
    let (origin, own) = (own.centre, Hull::Box(own));
    let separation = |normal: Vec3| -own.extent(-normal, origin) - other.extent(normal, origin);
    let mut best = (f32::MIN, Vec3::Y, Axis::OtherFace);
    let mut consider = |normal: Vec3, axis: Axis, preference: f32| {
        let apart = separation(normal);
        if apart > best.0 + preference {
            best = (apart, normal, axis);
        }
    };
    match other {
        Hull::Triangle(_, normal) => consider(normal, Axis::OtherFace, 0.0),
        Hull::Box(_) => {
            other
                .edge_directions()
                .into_iter()
                .flat_map(|it| [it, -it])
                .for_each(|it| consider(it, Axis::OtherFace, 0.0));
        }
    }
    for (own_edge, direction) in own.edge_directions().into_iter().enumerate().filter(|_| !is_ground) {
        [direction, -direction].into_iter().for_each(|it| consider(it, Axis::OwnFace, PREFERENCE));
        for (other_edge, across) in
            other.edge_directions().map(|it| it.cross(direction)).into_iter().enumerate()
        {
            for normal in [across, -across].into_iter().filter(|it| it.length_squared() > 0.01) {
                consider(normal.normalize(), Axis::Edges(own_edge, other_edge), 2.0 * PREFERENCE);
            }
        }
    }
    let (apart, normal, axis) = best;
    match axis {
        _ if apart >= margin => {}
        Axis::OtherFace => {
            // A box that slides toward the next tile of a floor faces only a sliver of that tile's side.
            let mut across = other.edge_directions().into_iter().flat_map(|it| [it, -it]);
            let is_on_face = !across.any(|it| it.dot(normal).abs() < 0.5 && separation(it) > -PREFERENCE);
            let mut found = |touch: Touch| found(Touch { is_on_face, ..touch });
            clip(own.face(-normal), other.face(normal), normal, margin, &mut found)
        }
        Axis::OwnFace => {
            clip(other.face(normal), own.face(-normal), -normal, margin, &mut |it| found(it.reversed()))
        }
        Axis::Edges(own_edge, other_edge) => {
            let [_, point] = nearest_points(own.edge(own_edge, -normal), other.edge(other_edge, normal));
            found(Touch { point, normal, separation: apart, feature: 4, is_on_face: false });
        }
    }
}

/// The outermost corners of the part of `incident` that lies over `reference`, which faces along `normal`.
fn clip(incident: Polygon, reference: Polygon, normal: Vec3, margin: f32, found: &mut dyn FnMut(Touch)) {
    let middle = reference.iter().sum::<Vec3>() / reference.len() as f32;
    let along = sides(&incident).next().map_or(Vec3::X, |[from, to]| (to - from).normalize_or_zero());
    let over = sides(&reference).fold(incident, |polygon, [from, to]| {
        let outward = (to - from).cross(normal);
        behind(&polygon, from, outward * outward.dot(from - middle).signum())
    });
    // Off the diagonals, so that neither a square nor a diamond has two corners equally far.
    let slant = along * 0.85 + along.cross(normal) * 0.5;
    let mut chosen = [usize::MAX; 4];
    for (feature, toward) in [slant, slant.cross(normal), -slant, normal.cross(slant)].into_iter().enumerate()
    {
        let reach = |corner: &Vec3| (*corner - middle).dot(toward);
        let furthest = over.iter().enumerate().max_by(|a, b| reach(a.1).total_cmp(&reach(b.1)));
        let Some((index, &corner)) = furthest.filter(|(index, _)| !chosen.contains(index)) else { continue };
        chosen[feature] = index;
        let separation = (corner - middle).dot(normal);
        if separation < margin {
            found(Touch::with_face(corner, normal, separation).rounded(0.0, feature as u32));
        }
    }
}
