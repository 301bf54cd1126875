//! Equal boxes on a grid, each of five tetrahedra. `sinew_formats::records::lattice` says how their corners are numbered.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DMat3, DVec3, IVec3};

/// The offsets of a cell's six neighbours.
pub(super) const SIDES: [IVec3; 6] = [IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y, IVec3::Z, IVec3::NEG_Z];

/// Equal boxes that tile space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    pub origin: DVec3,
    pub cell_size: DVec3,
    /// Of the boxes that may be used.
    pub counts: IVec3,
}

impl Grid {
    /// `at` is in cells.
    pub fn place(&self, at: DVec3) -> DVec3 {
        self.origin + at * self.cell_size
    }

    pub fn holds(&self, at: IVec3) -> bool {
        at.cmpge(IVec3::ZERO).all() && at.cmplt(self.counts).all()
    }
}

/// One box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// Its points.
    pub corners: [usize; 8],
    /// Whether they are numbered from the far side along X.
    pub is_mirrored: bool,
    /// Of the material that it stands for.
    pub volume: f64,
}

/// Where a place lies in a lattice.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    /// Among the lattice's.
    pub tetrahedron: usize,
    /// That one's points.
    pub corners: [usize; 4],
    /// From its first point to the others.
    pub edges: DMat3,
    /// Along those.
    pub position: DVec3,
    /// How far the place is outside the cell.
    pub distance: f64,
}

/// The cells that a shape reaches into.
#[derive(Clone, Debug, PartialEq)]
pub struct Lattice {
    pub(super) grid: Grid,
    /// Each cell's number, by its place on the grid.
    pub(super) numbers: BTreeMap<[i32; 3], usize>,
    cells: Vec<Cell>,
    places: Vec<DVec3>,
}

pub(super) fn corner_offset(corner: usize) -> IVec3 {
    IVec3::from_array([0, 1, 2].map(|axis| (corner >> axis & 1) as i32))
}

impl Lattice {
    /// `volumes` are by place on the grid.
    pub(super) fn new(grid: Grid, volumes: &BTreeMap<[i32; 3], f64>) -> Self {
        let corner = |at: [i32; 3], corner: usize| (IVec3::from(at) + corner_offset(corner)).to_array();
        let points = BTreeSet::from_iter(volumes.keys().flat_map(|&at| (0..8).map(move |it| corner(at, it))));
        let points: Vec<[i32; 3]> = points.into_iter().collect();
        let cell = |(&at, &volume): (&[i32; 3], &f64)| {
            let is_mirrored: bool = at.iter().sum::<i32>() % 2 != 0;
            let point = |it: usize| {
                points.partition_point(|&point| point < corner(at, it ^ usize::from(is_mirrored)))
            };
            Cell { corners: std::array::from_fn(point), is_mirrored, volume }
        };
        Self {
            grid,
            numbers: volumes.keys().copied().zip(0..).collect(),
            cells: volumes.iter().map(cell).collect(),
            places: points.iter().map(|&at| grid.place(IVec3::from(at).as_dvec3())).collect(),
        }
    }

    /// All are joined, face to face.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Of every cell.
    pub fn cell_size(&self) -> DVec3 {
        self.grid.cell_size
    }

    /// Where the cells' corners are at rest.
    pub fn places(&self) -> &[DVec3] {
        &self.places
    }

    pub(super) fn point_count(&self) -> usize {
        self.places.len()
    }

    /// Of all its material.
    pub fn volume(&self) -> f64 {
        self.cells.iter().map(|cell| cell.volume).sum()
    }

    /// The points of tetrahedron number `index`, in a right-handed order. Each cell has five, and the middle one is last.
    pub fn tetrahedron(&self, index: usize) -> [usize; 4] {
        const CORNERS: [[usize; 4]; 5] =
            [[1, 0, 5, 3], [2, 3, 6, 0], [4, 5, 0, 6], [7, 6, 3, 5], [0, 3, 6, 5]];
        let cell: &Cell = &self.cells[index / 5];
        let [a, b, c, d] = CORNERS[index % 5].map(|corner| cell.corners[corner]);
        if cell.is_mirrored { [a, b, d, c] } else { [a, b, c, d] }
    }

    /// The tetrahedron that holds `place`, or else the nearest, if that is in a neighbouring cell.
    pub fn locate(&self, place: DVec3) -> Option<Spot> {
        let at: DVec3 = (place - self.grid.origin) / self.grid.cell_size;
        let own: IVec3 = at.floor().clamp(DVec3::splat(-2.0), self.grid.counts.as_dvec3() + 1.0).as_ivec3();
        let beyond =
            |cell: IVec3| (at - at.clamp(cell.as_dvec3(), cell.as_dvec3() + 1.0)) * self.grid.cell_size;
        let near = (0..27).map(|it| own + IVec3::new(it % 3, it / 3 % 3, it / 9) - 1);
        let known =
            near.filter_map(|cell| Some((beyond(cell).length(), *self.numbers.get(&cell.to_array())?)));
        let (distance, cell) = known.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let spot = |tetrahedron: usize| {
            let corners: [usize; 4] = self.tetrahedron(tetrahedron);
            let [a, b, c, d] = corners.map(|point| self.places[point]);
            let edges = DMat3::from_cols(b - a, c - a, d - a);
            Spot { tetrahedron, corners, edges, position: edges.inverse() * (place - a), distance }
        };
        let least_weight = |it: &Spot| it.position.min_element().min(1.0 - it.position.element_sum());
        (5 * cell..5 * cell + 5).map(spot).max_by(|a, b| least_weight(a).total_cmp(&least_weight(b)))
    }

    /// Each face that no other cell shares: its cell's place on the grid, the way out, and its points.
    pub(super) fn outer_faces(&self) -> impl Iterator<Item = (IVec3, IVec3, [usize; 4])> {
        let sides = self
            .numbers
            .iter()
            .flat_map(|(&at, &cell)| SIDES.map(|side| (IVec3::from(at), side, &self.cells[cell])));
        sides.filter(|(at, side, _)| !self.numbers.contains_key(&(at + side).to_array())).map(
            |(at, side, cell)| {
                let is_on_it = |corner: &usize| {
                    (corner_offset(corner ^ usize::from(cell.is_mirrored)) * 2 - 1).dot(side) > 0
                };
                // The two that the middle tetrahedron joins come first.
                let mut corners =
                    [0, 3, 5, 6, 1, 2, 4, 7].into_iter().filter(is_on_it).map(|it| cell.corners[it]);
                (at, side, std::array::from_fn(|_| corners.next().unwrap_or_default()))
            },
        )
    }

    /// The outside of its tetrahedra, anticlockwise from outside.
    pub fn outer_triangles(&self) -> Vec<[usize; 3]> {
        let halves =
            self.outer_faces().flat_map(|(_, side, [a, b, c, d])| [(side, [a, b, c]), (side, [a, b, d])]);
        let outward = |(side, [a, b, c]): (IVec3, [usize; 3])| {
            let normal: DVec3 = (self.places[b] - self.places[a]).cross(self.places[c] - self.places[a]);
            if normal.dot(side.as_dvec3()) > 0.0 { [a, b, c] } else { [a, c, b] }
        };
        halves.map(outward).collect()
    }
}
