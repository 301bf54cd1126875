//! Reading a field between its cells, at eight places.

use sinew_formats::records::LANES;
use sinew_lanes::{Lanes, Vec3};

use super::cells::{Cells, read};

/// Adding it leaves a float no bits below its point.
const WHOLE: f32 = 12_582_912.0;

/// To the nearest whole number.
#[inline(always)]
pub(super) fn rounded<L: Lanes>(value: L) -> L {
    (value + L::splat(WHOLE)) - L::splat(WHOLE)
}

#[inline(always)]
pub(super) fn nearest_cell<L: Lanes>(place: Vec3<L>) -> Vec3<L> {
    Vec3 { x: rounded(place.x), y: rounded(place.y), z: rounded(place.z) }
}

/// Of whole numbers from 0 to 2^23.
#[inline(always)]
pub(super) fn integers<L: Lanes>(value: L) -> [u32; LANES] {
    bytemuck::cast((value + L::splat(8_388_608.0)) & L::splat(f32::from_bits(0x7f_ffff)))
}

/// As [`Cells::index`].
#[inline(always)]
pub(super) fn index_of<L: Lanes>(cells: &Cells, cell: Vec3<L>) -> L {
    let first = cell.x + L::splat(cells.index([0; 3]) as f32);
    cell.z.mul_add(L::splat(cells.plane as f32), cell.y.mul_add(L::splat(cells.row as f32), first))
}

/// Eight places, each among the centres of eight cells.
#[derive(Clone, Copy)]
pub(super) struct Among<L> {
    /// Of the lowest of those cells.
    pub(super) index: L,
    /// From its centre, 0 to 1.
    pub(super) offset: Vec3<L>,
    row: usize,
    plane: usize,
}

impl<L: Lanes> Among<L> {
    /// `place` must lie between the centres of the border's cells.
    #[inline(always)]
    pub(super) fn new(cells: &Cells, place: Vec3<L>) -> Self {
        Self::from_lowest(cells, place, nearest_cell(place - Vec3::splat([0.5; 3])))
    }

    /// Among the faces across `axis`, which lie half a cell before their cells' centres.
    #[inline(always)]
    pub(super) fn faces(cells: &Cells, place: Vec3<L>, axis: usize) -> Self {
        let (mut ahead, mut back) = ([0.0; 3], [0.5; 3]);
        (ahead[axis], back[axis]) = (0.5, 0.0);
        Self::from_lowest(cells, place + Vec3::splat(ahead), nearest_cell(place - Vec3::splat(back)))
    }

    #[inline(always)]
    fn from_lowest(cells: &Cells, place: Vec3<L>, lowest: Vec3<L>) -> Self {
        Self { index: index_of(cells, lowest), offset: place - lowest, row: cells.row, plane: cells.plane }
    }

    #[inline(always)]
    pub(super) fn corners(&self, field: &[f32]) -> Option<Corners<L>> {
        let (mut quads, mut values) = ([[&[0.0; 4]; LANES]; 4], [L::zero(); 8]);
        for (lane, index) in integers(self.index).into_iter().enumerate() {
            let near = field.get(index as usize..)?.get(..self.plane + self.row + 4)?;
            (quads[0][lane], quads[1][lane]) = (near.first_chunk()?, near.get(self.row..)?.first_chunk()?);
            (quads[2][lane], quads[3][lane]) = (near.get(self.plane..)?.first_chunk()?, near.last_chunk()?);
        }
        for (pair, quads) in quads.into_iter().enumerate() {
            [values[2 * pair], values[2 * pair + 1], _, _] = L::gather(quads);
        }
        Some(Corners { values, offset: self.offset })
    }

    #[inline(always)]
    pub(super) fn value(&self, field: &[f32]) -> Option<L> {
        Some(self.corners(field)?.value())
    }
}

/// Four lanes from eight times four floats.
#[inline(always)]
pub(super) fn of_quads<L: Lanes>([a, b, c, d, e, f, g, h]: &[[f32; 4]; LANES]) -> [L; 4] {
    L::gather([a, b, c, d, e, f, g, h])
}

/// The opposite of [`of_quads`].
#[inline(always)]
pub(super) fn to_quads<L: Lanes>(lanes: [L; 4]) -> [[f32; 4]; LANES] {
    let [[a, e], [b, f], [c, g], [d, h]]: [[[f32; 4]; 2]; 4] = bytemuck::cast(L::transpose_halves(lanes));
    [a, b, c, d, e, f, g, h]
}

/// A field's values around eight places, with X running fastest.
pub(super) struct Corners<L> {
    values: [L; 8],
    offset: Vec3<L>,
}

impl<L: Lanes> Corners<L> {
    /// For places that lie less than a cell `away` from the eight cells from number `index` on. Those need no gathering. The
    /// first corner is each one's own cell, so only the value and the range hold, and not the gradient.
    #[inline(always)]
    pub(super) fn near(cells: &Cells, field: &[f32], index: usize, away: Vec3<L>) -> Option<Self> {
        let (row, plane, zero) = (cells.row, cells.plane, L::zero());
        let block = field.get(index - plane - row - 1..)?.get(..2 * (plane + row) + LANES + 2)?;
        let [is_left, is_down, is_near] = [away.x.less(zero), away.y.less(zero), away.z.less(zero)];
        let mut planes = [[zero; 4]; 3];
        for (k, quad) in planes.iter_mut().enumerate() {
            let mut rows = [[zero; 2]; 3];
            for (j, pair) in rows.iter_mut().enumerate() {
                let ten: &[f32; LANES + 2] = block.get(k * plane + j * row..)?.first_chunk()?;
                *pair = [
                    read(ten[1..].first_chunk()?),
                    is_left.select(read(ten.first_chunk()?), read(ten.last_chunk()?)),
                ];
            }
            let [below, [own, beside], above] = rows;
            *quad = [own, beside, is_down.select(below[0], above[0]), is_down.select(below[1], above[1])];
        }
        let ([near, own, far], mut values) = (planes, [zero; 8]);
        for corner in 0..4 {
            (values[corner], values[corner + 4]) = (own[corner], is_near.select(near[corner], far[corner]));
        }
        Some(Self { values, offset: Vec3 { x: away.x.abs(), y: away.y.abs(), z: away.z.abs() } })
    }

    #[inline(always)]
    pub(super) fn value(&self) -> L {
        self.value_and_gradient().0
    }

    #[inline(always)]
    pub(super) fn value_and_gradient(&self) -> (L, Vec3<L>) {
        let ([a, b, c, d, e, f, g, h], Vec3 { x, y, z }) = (self.values, self.offset);
        let [ab, cd, ef, gh] = [a.lerp(b, x), c.lerp(d, x), e.lerp(f, x), g.lerp(h, x)];
        let [near, far] = [ab.lerp(cd, y), ef.lerp(gh, y)];
        let across = (b - a).lerp(d - c, y).lerp((f - e).lerp(h - g, y), z);
        (near.lerp(far, z), Vec3 { x: across, y: (cd - ab).lerp(gh - ef, z), z: far - near })
    }

    /// The least and the most.
    #[inline(always)]
    pub(super) fn range(&self) -> [L; 2] {
        let [a, b, c, d, e, f, g, h] = self.values;
        [
            a.min(b).min(c.min(d)).min(e.min(f).min(g.min(h))),
            a.max(b).max(c.max(d)).max(e.max(f).max(g.max(h))),
        ]
    }
}
