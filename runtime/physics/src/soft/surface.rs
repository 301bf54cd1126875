//! A soft body's surface as it is now, and the face of it that a point is about to meet.

use glam::{Mat3, Vec3, Vec4};
use sinew_formats::records::lattice::{Lattice, SurfacePoint};

use super::contacts::Side;
use crate::rigid::{Bounds, share};

/// The faces in a leaf of the tree.
const LEAF: usize = 8;
/// A point meets only the faces whose normals have a lower cosine with its own.
const FACING: f32 = -0.2;
/// A point that has sunk in at a crease may lie this far beside a face, for each unit of its depth.
const BESIDE: f32 = 0.3;

/// A tetrahedron's first corner, and its edges from there.
#[inline]
fn frame_of(corners: [u16; 4], positions: &[Vec4]) -> Option<(Vec3, Mat3)> {
    let [a, b, c, d] = corners.map(|corner| positions.get(usize::from(corner)).map(|it| it.truncate()));
    Some((a?, Mat3::from_cols(b? - a?, c? - a?, d? - a?)))
}

#[inline]
pub(super) fn place_of(point: &SurfacePoint, positions: &[Vec4]) -> Option<Vec3> {
    frame_of(point.corners, positions).map(|(corner, edges)| corner + edges * Vec3::from(point.position))
}

/// The boxes in the tree over a lattice's faces. Box `n` holds boxes `2n` and `2n + 1`, and box 1 is the root.
pub(super) fn tree_len(lattice: &Lattice) -> usize {
    2 * lattice.tables.faces.len().div_ceil(LEAF).next_power_of_two()
}

/// Finds where the surface points are, and gives the box around them.
pub(super) fn place_all(lattice: &Lattice, positions: &[Vec4], places: &mut [Vec3]) -> Option<Bounds> {
    let mut all = Bounds::EMPTY;
    for (place, point) in places.iter_mut().zip(lattice.tables.surface) {
        *place = place_of(point, positions)?;
        all = all.joined(Bounds::around(*place, Vec3::ZERO));
    }
    Some(all)
}

pub(super) fn fit_tree(lattice: &Lattice, places: &[Vec3], tree: &mut [Bounds]) {
    let leaves = tree.len() / 2;
    tree[leaves..].fill(Bounds::EMPTY);
    for (leaf, faces) in tree[leaves..].iter_mut().zip(lattice.tables.faces.chunks(LEAF)) {
        let corners = faces.iter().flat_map(|face| face.0).filter_map(|point| places.get(point as usize));
        *leaf = corners.fold(Bounds::EMPTY, |all, &place| all.joined(Bounds::around(place, Vec3::ZERO)));
    }
    for node in (1..leaves).rev() {
        tree[node] = tree[2 * node].joined(tree[2 * node + 1]);
    }
}

/// A ball, or a point of another surface, that looks for a face.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    /// A point's is a little within its own solid, so that it passes over a seam or a flush edge.
    pub(super) centre: Vec3,
    /// From the centre to the point itself. Zero for a ball.
    pub(super) outward: Vec3,
    pub(super) radius: f32,
}

/// Where a probe is nearest to a surface.
pub(super) struct Meeting {
    pub(super) side: Side,
    pub(super) point: Vec3,
    /// Out of the surface.
    pub(super) normal: Vec3,
    pub(super) gap: f32,
}

/// From the island's origin.
#[derive(Clone, Copy)]
pub(super) struct Surface<'s> {
    pub(super) lattice: &'s Lattice<'s>,
    pub(super) first_node: usize,
    pub(super) positions: &'s [Vec4],
    /// Of the surface points.
    pub(super) places: &'s [Vec3],
    pub(super) tree: &'s [Bounds],
    pub(super) cell_size: f32,
    /// -1 for a mirrored body.
    pub(super) handedness: f32,
}

/// The nearest face so far.
#[derive(Clone, Copy)]
struct Nearest {
    distance: f32,
    corners: [u32; 3],
    point: Vec3,
    normal: Vec3,
}

impl Surface<'_> {
    /// How far within its solid the centre of a point's probe lies.
    pub(super) fn inset(&self) -> f32 {
        0.05 * self.cell_size
    }

    /// Surface point number `index`.
    pub(super) fn probe(&self, index: usize) -> Option<(Side, Probe)> {
        let point = self.lattice.tables.surface.get(index)?;
        let (Mat3 { x_axis, y_axis, z_axis }, [x, y, z]) =
            (frame_of(point.corners, self.positions)?.1, point.normal);
        let normal = y_axis.cross(z_axis) * x + z_axis.cross(x_axis) * y + x_axis.cross(y_axis) * z;
        let outward = normal.normalize_or_zero() * (self.inset() * self.handedness);
        let probe = Probe { centre: *self.places.get(index)? - outward, outward, radius: 0.0 };
        Some((Side::soft(self.first_node, point.corners, point.position.into()), probe))
    }

    /// The face that `probe` is within `margin` of, or has sunk into by up to half a cell. It counts the faces `tried`.
    pub(super) fn meet(&self, probe: &Probe, margin: f32, tried: &mut usize) -> Option<Meeting> {
        let ahead = probe.radius + margin + probe.outward.length();
        let reach = ahead.max(0.5 * self.cell_size);
        // The distance to the nearest face of all, and whether the probe is in front of that face.
        let (mut best, mut of_all): (Option<Nearest>, _) = (None, (f32::MAX, false));
        self.visit(1, &Bounds::around(probe.centre, Vec3::splat(reach)), &mut |corners| {
            *tried += 1;
            let [a, b, c] = corners.map(|point| self.places.get(point as usize).copied());
            let [a, b, c] = [a?, b?, c?];
            let normal = (b - a).cross(c - a).try_normalize()? * self.handedness;
            let height = (probe.centre - a).dot(normal);
            (height.abs() < best.map_or(reach, |it| it.distance)).then_some(())?;
            let point = nearest_on([a, b, c], normal * self.handedness, probe.centre);
            let (distance, beside) =
                (point.distance(probe.centre), point.distance(probe.centre - normal * height));
            if distance < of_all.0 {
                of_all = (distance, height > 0.0);
            }
            let faces_it = probe.radius > 0.0 || normal.dot(probe.outward) < FACING * probe.outward.length();
            let is_round = probe.radius > 0.0 && height > 0.0;
            let is_over = is_round || beside <= (-BESIDE * height).max(1e-3 * self.cell_size);
            if faces_it && is_over && distance < best.map_or(reach, |it| it.distance) {
                let normal = if is_round { (probe.centre - point).normalize_or(normal) } else { normal };
                best = Some(Nearest { distance, corners, point, normal });
            }
            Some(())
        });
        let Nearest { distance, corners, point, normal } = best?;
        let height = (probe.centre - point).dot(normal);
        // It is behind the far side of something thin.
        let is_outside = height < 0.0 && of_all.1 && of_all.0 < distance;
        let gap = height + probe.outward.dot(normal) - probe.radius;
        (gap < margin && !is_outside).then_some(())?;
        Some(Meeting { side: self.side_at(corners, point)?, point, normal, gap })
    }

    fn visit(&self, node: usize, near: &Bounds, found: &mut impl FnMut([u32; 3]) -> Option<()>) {
        if !self.tree.get(node).is_some_and(|bounds| bounds.overlaps(near)) {
            return;
        }
        match node.checked_sub(self.tree.len() / 2) {
            Some(leaf) => {
                self.lattice.tables.faces.iter().skip(leaf * LEAF).take(LEAF).for_each(|it| _ = found(it.0))
            }
            None => [2 * node, 2 * node + 1].into_iter().for_each(|child| self.visit(child, near, found)),
        }
    }

    /// In the tetrahedron of whichever corner of the face holds `place` best.
    fn side_at(&self, face: [u32; 3], place: Vec3) -> Option<Side> {
        let within = |point: u32| {
            let point = self.lattice.tables.surface.get(point as usize)?;
            let (corner, edges) = frame_of(point.corners, self.positions)?;
            let found =
                Some(edges).filter(|it| it.determinant() != 0.0).map(|it| it.inverse() * (place - corner));
            let least_weight = |position: Vec3| position.min_element().min(1.0 - position.element_sum());
            // A tetrahedron that is nearly flat would give weights without bound.
            Some(match found.filter(|&it| least_weight(it) > -2.0) {
                Some(position) => (least_weight(position), point.corners, position),
                None => (-2.0, point.corners, point.position.into()),
            })
        };
        let (_, corners, position) =
            face.into_iter().filter_map(within).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Side::soft(self.first_node, corners, position))
    }
}

/// The point of a triangle that is nearest to `place`. Its corners go anticlockwise about `normal`.
fn nearest_on([a, b, c]: [Vec3; 3], normal: Vec3, place: Vec3) -> Vec3 {
    let sides = [[a, b], [b, c], [c, a]];
    if sides.iter().all(|&[from, to]| (to - from).cross(place - from).dot(normal) >= 0.0) {
        return place - normal * (place - a).dot(normal);
    }
    let on_sides = sides
        .map(|[from, to]| from.lerp(to, share((place - from).dot(to - from), from.distance_squared(to))));
    on_sides[Vec3::from(on_sides.map(|it| it.distance_squared(place))).min_position()]
}
