//! Fills meshes with cells. A cell that the surface cuts holds only a part of its volume, and is that much lighter and
//! softer. So no tetrahedron is a sliver, and the mesh needn't be closed.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3, IVec3};
use rayon::prelude::*;

use super::bridges;
use super::lattice::{Grid, Lattice};
use crate::dynamics::rest_positions;
use crate::volume::{Solid, Surface, area_vector};
use crate::{Error, Mesh, Result};

/// The places in a cell that are tried, to tell how full it is.
const SAMPLES: u32 = 64;
/// A cell counts as at least this full, so that a thin part isn't flimsy.
const LEAST_FILL: f64 = 0.125;
/// A mesh that winds no further than this round any place is only sheets.
const ENCLOSED: f64 = 0.6;
/// The most cells, empty ones included, in a grid that is tried.
const MOST_CELLS: f64 = 2e6;
/// The part of a surface whose weight is under this isn't filled.
pub(super) const LEAST_WEIGHT: f64 = 0.4;

/// The surface of some meshes at rest.
pub struct Shell {
    /// Moved and scaled so that its diagonal is 1.
    pub surface: Surface,
    /// The lowest and the highest corner of its box, in model space.
    pub bounds: [DVec3; 2],
}

pub(super) fn bounds_of(places: impl Iterator<Item = DVec3>) -> [DVec3; 2] {
    places.fold([DVec3::MAX, DVec3::MIN], |[low, high], place| [low.min(place), high.max(place)])
}

impl Shell {
    /// # Errors
    /// If they have no area, or are flat.
    pub fn of(meshes: &[&Mesh], model: &[DAffine3]) -> Result<Self> {
        let (mut places, mut triangles): (Vec<DVec3>, Vec<[usize; 3]>) = Default::default();
        for mesh in meshes {
            triangles.extend(mesh.triangles.iter().map(|it| it.map(|vertex| places.len() + vertex as usize)));
            places.extend(rest_positions(mesh, model));
        }
        let bounds @ [low, high] = bounds_of(triangles.as_flattened().iter().map(|&vertex| places[vertex]));
        let size: f64 = low.distance(high);
        if triangles.is_empty() || !(1e-4..1e6).contains(&size) {
            return Err(Error::new("its mesh has no triangles, or isn't from 0.1 mm to 1,000 km across"));
        }
        if (high - low).min_element() < 1e-4 * size {
            return Err(no_inside("is flat"));
        }
        Ok(Self {
            surface: Surface::new(&Vec::from_iter(places.iter().map(|it| (it - low) / size)), &triangles),
            bounds,
        })
    }

    /// Its diagonal, in model space.
    pub fn size(&self) -> f64 {
        self.bounds[0].distance(self.bounds[1])
    }

    /// From model space to that of `surface`.
    pub fn inward(&self, place: DVec3) -> DVec3 {
        (place - self.bounds[0]) / self.size()
    }

    /// The other way.
    pub fn outward(&self, place: DVec3) -> DVec3 {
        self.bounds[0] + place * self.size()
    }
}

fn no_inside(cause: &str) -> Error {
    Error::new(format!("its mesh {cause}, so there is nothing to fill with tetrahedra"))
        .with_help("give the mesh some thickness, or make it a [cloth]")
}

/// A shell's inside, or a part of that.
pub(super) struct Filling<'f> {
    shell: &'f Shell,
    solid: Solid<'f>,
    /// For each point of the surface, how much it belongs to the part, from 0 to 1. Empty for all of it.
    weights: Vec<f64>,
}

/// The cells of a grid that are used.
struct Cover {
    grid: Grid,
    /// Those that the surface passes through, and then all.
    cut: BTreeSet<[i32; 3]>,
    all: BTreeSet<[i32; 3]>,
}

impl<'f> Filling<'f> {
    pub fn new(shell: &'f Shell, weights: Vec<f64>) -> Self {
        Self { shell, solid: Solid::new(&shell.surface), weights }
    }

    pub fn holds(&self, place: DVec3) -> bool {
        self.solid.holds(self.shell.inward(place))
    }

    fn weight_on(&self, triangle: usize, shares: [f64; 3]) -> f64 {
        let corners = self.shell.surface.triangles[triangle].into_iter().zip(shares);
        corners.map(|(point, share)| self.weights.get(point).unwrap_or(&1.0) * share).sum()
    }

    /// That of the nearest surface.
    pub fn weight_at(&self, place: DVec3) -> f64 {
        let nearest = || self.solid.nearest(self.shell.inward(place), 2.0, &|_| true);
        if self.weights.is_empty() {
            1.0
        } else {
            nearest().map_or(0.0, |(triangle, _, shares)| self.weight_on(triangle, shares))
        }
    }

    /// With as near to so many `tetrahedra` as nearly cubic cells allow, which fit `bounds` exactly.
    pub fn lattice(&self, [low, high]: [DVec3; 2], tetrahedra: usize) -> Result<Lattice> {
        let (extent, wanted) = (high - low, tetrahedra as f64 / 5.0);
        let mut tried: BTreeMap<[i32; 3], Cover> = BTreeMap::new();
        let mut count = |counts: IVec3| {
            let grid = Grid { origin: low, cell_size: extent / counts.as_dvec3(), counts };
            let is_small: bool = counts.as_dvec3().element_product() <= MOST_CELLS;
            is_small.then(|| tried.entry(counts.into()).or_insert_with(|| self.cover(grid)).all.len() as f64)
        };
        let counts_for =
            |side: f64| (extent / side).round().clamp(DVec3::ONE, DVec3::splat(MOST_CELLS)).as_ivec3();
        let (mut side, mut counts) = (libm::cbrt(extent.element_product() / wanted), IVec3::ONE);
        for _ in 0..8 {
            let found: Option<f64> = count(counts_for(side));
            counts = found.map_or(counts, |_| counts_for(side));
            side *= found.map_or(1.3, |found| libm::pow(found.max(1.0) / wanted, 0.4).max(0.5));
        }
        for step in super::lattice::SIDES {
            count((counts + step).max(IVec3::ONE));
        }
        let cost = |cover: &Cover| {
            let stretch: f64 = cover.grid.cell_size.max_element() / cover.grid.cell_size.min_element();
            libm::log(cover.all.len() as f64 / wanted).abs() + 0.2 * libm::log(stretch)
        };
        let best: Option<&Cover> = tried.values().min_by(|a, b| cost(a).total_cmp(&cost(b)));
        self.weigh(best.ok_or_else(|| no_inside("is too thin"))?)
    }

    fn cover(&self, grid: Grid) -> Cover {
        let triangles = (0..self.shell.surface.triangles.len()).into_par_iter();
        let cut: BTreeSet<[i32; 3]> =
            triangles.fold(BTreeSet::new, |cut, it| self.mark(&grid, it, cut)).flatten_iter().collect();
        let rows = Vec::from_iter((0..grid.counts.x).flat_map(|x| (0..grid.counts.y).map(move |y| [x, y])));
        let whole = rows.par_iter().flat_map_iter(|&[x, y]| {
            let (row, mut found) = (Vec::from_iter((0..grid.counts.z).map(|z| [x, y, z])), Vec::new());
            row.split(|at| cut.contains(at)).for_each(|run| self.find_inner(&grid, run, &mut found));
            found
        });
        let all = whole.collect::<Vec<[i32; 3]>>().into_iter().chain(cut.iter().copied()).collect();
        Cover { grid, cut, all }
    }

    /// Adds the cells that a triangle passes through.
    fn mark(&self, grid: &Grid, triangle: usize, mut cut: BTreeSet<[i32; 3]>) -> BTreeSet<[i32; 3]> {
        let corners @ [a, b, c] = self
            .shell
            .surface
            .corners(triangle)
            .map(|it| (self.shell.outward(it) - grid.origin) / grid.cell_size);
        let [low, high] = bounds_of(corners.into_iter());
        if high.min_element() < 0.0 || low.cmpgt(grid.counts.as_dvec3() + 0.01).any() {
            return cut;
        }
        // A face that lies between two cells belongs to the one behind it.
        let inset: DVec3 = area_vector(corners).normalize_or_zero() * 0.01;
        let steps = [a.distance(b), a.distance(c)].map(|it| (3.0 * it).clamp(1.0, 3000.0).ceil() as u32);
        for (along, across) in
            (0..=steps[0]).flat_map(|along| (0..=steps[1]).map(move |across| (along, across)))
        {
            let [u, v] = [f64::from(along) / f64::from(steps[0]), f64::from(across) / f64::from(steps[1])];
            let shares: [f64; 3] = [(1.0 - u) * (1.0 - v), u, (1.0 - u) * v].map(|it| 0.997 * it + 0.001);
            let at: IVec3 = (a * shares[0] + b * shares[1] + c * shares[2] - inset).floor().as_ivec3();
            if grid.holds(at) && self.weight_on(triangle, shares) >= LEAST_WEIGHT {
                cut.insert(at.into());
            }
        }
        cut
    }

    /// No surface of the part passes through the `run`, so a stretch that is outside at both ends and in the middle is so all along.
    fn find_inner(&self, grid: &Grid, run: &[[i32; 3]], found: &mut Vec<[i32; 3]>) {
        let is_inner = |at: &[i32; 3]| {
            let centre: DVec3 = grid.place(IVec3::from(*at).as_dvec3() + 0.5);
            self.holds(centre) && self.weight_at(centre) >= LEAST_WEIGHT
        };
        if run.len() <= 3 || [0, run.len() / 2, run.len() - 1].iter().any(|&it| is_inner(&run[it])) {
            found.extend(run.iter().filter(|at| is_inner(at)));
        }
    }

    fn weigh(&self, Cover { grid, cut, all }: &Cover) -> Result<Lattice> {
        // A lattice rule, whose places differ along every axis.
        let sample = |index: u32| {
            DVec3::from_array(
                [1, 19, 27].map(|step| (f64::from(index * step % SAMPLES) + 0.5) / f64::from(SAMPLES)),
            )
        };
        let fill = |at: &[i32; 3]| {
            let inside =
                (0..SAMPLES).filter(|&it| self.holds(grid.place(IVec3::from(*at).as_dvec3() + sample(it))));
            (*at, if cut.contains(at) { inside.count() as f64 / f64::from(SAMPLES) } else { 1.0 })
        };
        let mut fills: BTreeMap<[i32; 3], f64> = all.par_iter().map(fill).collect();
        let filled: f64 = fills.values().sum();
        let is_enclosed = |at: &[i32; 3]| {
            (0..SAMPLES).any(|it| {
                self.solid.winding(self.shell.inward(grid.place(IVec3::from(*at).as_dvec3() + sample(it))))
                    > ENCLOSED
            })
        };
        if filled == 0.0 || !all.iter().any(is_enclosed) {
            return Err(no_inside("encloses no volume"));
        }
        fills.extend(bridges::find(grid, all).into_iter().map(|at| (at, 0.0)));
        let each: f64 = grid.cell_size.element_product() * filled
            / fills.values().map(|it| it.max(LEAST_FILL)).sum::<f64>();
        fills.values_mut().for_each(|fill| *fill = fill.max(LEAST_FILL) * each);
        Ok(Lattice::new(*grid, &fills))
    }
}
