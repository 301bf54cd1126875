//! How a tank's cells lie in a field, and passes over all of them.
//!
//! Places are in cells, and cell `[x, y, z]` has its centre at those numbers. The tank's own cells are numbered from 1, and a
//! border of one cell lies around them. A field has a margin of zeros at each end, so every cell has neighbours to read.

use glam::Vec3 as Point;
use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_jobs::Arena;
use sinew_lanes::{Lanes, Vec3};
use sinew_physics::rigid::Bounds;

use super::crew::{Crew, Tally, each, share};

/// Eight neighbours along X. Unlike a row, they may start anywhere.
pub(super) type Chunk = [f32; LANES];
pub(super) type Field<'s> = &'s mut [f32];

/// In planes.
const MARGIN: usize = 2;
/// A job has about so many cells at least, and then takes some microseconds.
const LEAST_CELLS: usize = 8192;
pub(super) const LANE_NUMBERS: Row = Row([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);

#[inline(always)]
pub(super) fn read<L: Lanes>(chunk: &Chunk) -> L {
    L::load(&Row(*chunk))
}

#[inline(always)]
pub(super) fn write<L: Lanes>(chunk: &mut Chunk, value: L) {
    *chunk = value.row().0;
}

/// The sum of the lanes, in an order that is the same on every back end.
#[inline(always)]
pub(super) fn sum_of<L: Lanes>(value: L) -> f32 {
    value.row().0.iter().sum()
}

#[inline(always)]
pub(super) fn most_of<L: Lanes>(value: L) -> f32 {
    value.row().0.into_iter().fold(0.0, f32::max)
}

#[inline(always)]
pub(super) fn parts<L: Lanes>(vector: Vec3<L>) -> [L; 3] {
    bytemuck::cast(vector)
}

#[inline(always)]
pub(super) fn vector<L: Lanes>(parts: [L; 3]) -> Vec3<L> {
    bytemuck::cast(parts)
}

#[inline(always)]
pub(super) fn clamped<L: Lanes>(it: Vec3<L>, low: Vec3<L>, high: Vec3<L>) -> Vec3<L> {
    Vec3 { x: it.x.clamp(low.x, high.x), y: it.y.clamp(low.y, high.y), z: it.z.clamp(low.z, high.z) }
}

/// Every other one of sixteen floats, from the first and from the second.
#[inline(always)]
pub(super) fn unzipped<L: Lanes>(
    [[a, b, c, d, e, f, g, h], [i, j, k, l, m, n, o, p]]: &[Chunk; 2],
) -> [L; 2] {
    [read(&[*a, *c, *e, *g, *i, *k, *m, *o]), read(&[*b, *d, *f, *h, *j, *l, *n, *p])]
}

#[derive(Clone, Copy)]
pub struct Cells {
    /// The tank's own, along each axis.
    pub counts: [usize; 3],
    /// From a cell to the next along Y. It leaves room for a cell beyond the border.
    pub(super) row: usize,
    /// And along Z.
    pub(super) plane: usize,
}

impl Cells {
    pub fn new(counts: [usize; 3]) -> Self {
        let row = (counts[0] + 3).next_multiple_of(LANES);
        Self { counts, row, plane: row * (counts[1] + 2) }
    }

    #[inline(always)]
    pub(super) fn strides(&self) -> [isize; 3] {
        [1, self.row as isize, self.plane as isize]
    }

    #[inline(always)]
    pub(super) fn planes(&self) -> usize {
        self.counts[2] + 2
    }

    /// Of a field, with its margins.
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.index([0, 0, self.planes()]) + self.index([0; 3])
    }

    #[inline(always)]
    pub fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        x + y * self.row + (z + MARGIN) * self.plane
    }

    /// The numbers of the tank's last cell.
    #[inline(always)]
    pub(super) fn last(&self) -> Point {
        Point::new(self.counts[0] as f32, self.counts[1] as f32, self.counts[2] as f32)
    }

    /// Around the tank's own cells.
    #[inline(always)]
    pub(super) fn bounds(&self) -> Bounds {
        Bounds { low: Point::splat(0.5), high: self.last() + 0.5 }
    }

    /// The tank's own cells, with X running fastest.
    pub fn inner(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let [across, up, deep] = self.counts;
        (1..=deep).flat_map(move |z| (1..=up).flat_map(move |y| (1..=across).map(move |x| [x, y, z])))
    }

    pub(super) fn carve<'a>(&self, arena: &mut Arena<'a>) -> Field<'a> {
        arena.slice(self.len(), |_| 0.0)
    }

    /// Runs `work` on slabs of whole planes, each with its part of the `fields`. Those may have several floats to a cell.
    pub(super) fn sweep<const N: usize>(
        &self,
        crew: &mut dyn Crew,
        fields: [&mut [f32]; N],
        work: impl Fn(Slab, [&mut [Chunk]; N]) -> Option<f32> + Sync,
    ) -> Option<Tally> {
        let thickness = share(self.planes(), LEAST_CELLS.div_ceil(self.plane));
        let mut rests = fields.map(|field| {
            let width = field.len() / self.len();
            (field.get_mut(width * self.index([0; 3])..).unwrap_or_default().as_chunks_mut().0, width)
        });
        let slabs = (0..self.planes()).step_by(thickness).map(|z| {
            let planes = thickness.min(self.planes() - z);
            let slab = Slab { cells: *self, z, planes, chunks: planes * self.plane / LANES };
            (
                slab,
                rests
                    .each_mut()
                    .map(|(rest, width)| rest.split_off_mut(..slab.chunks * *width).unwrap_or_default()),
            )
        });
        each(crew, slabs, |(slab, parts)| work(slab, parts))
    }
}

/// One job's planes.
#[derive(Clone, Copy)]
pub(super) struct Slab {
    pub(super) cells: Cells,
    pub(super) z: usize,
    pub(super) planes: usize,
    pub(super) chunks: usize,
}

impl Slab {
    #[inline(always)]
    pub(super) fn start(&self) -> usize {
        self.cells.index([0, 0, self.z])
    }

    /// Its part of `field`.
    #[inline(always)]
    pub(super) fn of<'f>(&self, field: &'f [f32]) -> Option<&'f [Chunk]> {
        self.beside(field, 0)
    }

    /// The values that lie `offset` further on than its own.
    #[inline(always)]
    pub(super) fn beside<'f>(&self, field: &'f [f32], offset: isize) -> Option<&'f [Chunk]> {
        field.get(self.start().wrapping_add_signed(offset)..)?.as_chunks().0.get(..self.chunks)
    }

    /// Tells the compiler the length of a part, so that its loops check no index.
    #[inline(always)]
    pub(super) fn own<'f>(&self, part: &'f mut [Chunk]) -> Option<&'f mut [Chunk]> {
        part.get_mut(..self.chunks)
    }

    /// Those before and after its own along `axis`.
    #[inline(always)]
    pub(super) fn along<'f>(&self, field: &'f [f32], axis: usize) -> Option<[&'f [Chunk]; 2]> {
        let stride = self.cells.strides()[axis];
        Some([self.beside(field, -stride)?, self.beside(field, stride)?])
    }

    #[inline(always)]
    pub(super) fn star<'f>(&self, field: &'f [f32]) -> Option<Star<'f>> {
        Some(Star {
            own: self.of(field)?,
            sides: [self.along(field, 0)?, self.along(field, 1)?, self.along(field, 2)?],
        })
    }

    #[inline(always)]
    pub(super) fn places(&self) -> Places {
        Places {
            next: [0.0, 0.0, self.z as f32],
            ends: [self.cells.row as f32, (self.cells.counts[1] + 2) as f32],
        }
    }
}

/// A slab's values and their six neighbours.
pub(super) struct Star<'f> {
    pub(super) own: &'f [Chunk],
    pub(super) sides: [[&'f [Chunk]; 2]; 3],
}

impl Star<'_> {
    #[inline(always)]
    pub(super) fn around<L: Lanes>(&self, at: usize) -> [L; 6] {
        let [[a, b], [c, d], [e, f]] = self.sides;
        [read(&a[at]), read(&b[at]), read(&c[at]), read(&d[at]), read(&e[at]), read(&f[at])]
    }

    #[inline(always)]
    pub(super) fn sum<L: Lanes>(&self, at: usize) -> L {
        let [a, b, c, d, e, f] = self.around::<L>(at);
        (a + b) + (c + d) + (e + f)
    }

    /// Twice the gradient.
    #[inline(always)]
    pub(super) fn rise<L: Lanes>(&self, at: usize) -> Vec3<L> {
        let [a, b, c, d, e, f] = self.around::<L>(at);
        Vec3 { x: b - a, y: d - c, z: f - e }
    }
}

/// The centres of a slab's chunks, one after another.
pub(super) struct Places {
    next: [f32; 3],
    ends: [f32; 2],
}

impl Places {
    #[inline(always)]
    pub(super) fn take<L: Lanes>(&mut self) -> Vec3<L> {
        let [x, y, z] = self.next;
        self.next = match (x + 8.0 < self.ends[0], y + 1.0 < self.ends[1]) {
            (true, _) => [x + 8.0, y, z],
            (false, true) => [0.0, y + 1.0, z],
            (false, false) => [0.0, 0.0, z + 1.0],
        };
        Vec3 { x: L::splat(x) + L::load(&LANE_NUMBERS), y: L::splat(y), z: L::splat(z) }
    }
}
