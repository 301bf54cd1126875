//! Writes the tetrahedra of flesh or of a soft body, and embeds its meshes in them.

mod modes;
mod surface;

use std::f64::consts::TAU;

use glam::DVec3;
use modes::Elasticity;
use rayon::prelude::*;
use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::PointRecord;
use sinew_formats::records::lattice::*;
use sinew_formats::{ClothVertex, PackWriter, Row};
use sinew_source::dynamics::{Simulation, SimulationKind};
use sinew_source::soft::{Amount, Cell, Elements, Lattice, Shell, Spot, Stiffness};
use sinew_source::{Error, Mesh, Result, Warning};

use super::binding::rest_frames;
use super::{BakedDynamics, floats, index_or_none};

/// The share of the longest stable step that is taken. A cell that is much deformed needs the rest.
const SAFETY: f64 = 0.88;
/// More steps of tetrahedra than this in a second keep a core about half busy.
const COSTLY: f64 = 1.5e8;

impl BakedDynamics<'_> {
    /// Gives `points` their masses. Returns its steps a second, and how far a vertex can lie outside its points' box.
    pub(super) fn write_lattice(
        &self,
        index: u32,
        simulation: &Simulation,
        elements: &Elements,
        points: &mut [PointRecord],
        writer: &mut PackWriter,
        warnings: &mut Vec<Warning>,
    ) -> Result<(f64, f64)> {
        let (lattice, is_body) = (&elements.lattice, simulation.kind == SimulationKind::SoftBody);
        let (material, frequency, rate) = solve_material(simulation, elements)?;
        warnings.extend(advice(simulation, elements, &material, rate));
        for (point, volume) in
            points.iter_mut().zip(modes::point_volumes(lattice)).filter(|it| it.0.lightness != 0.0)
        {
            point.lightness = (1.0 / (volume * f64::from(material.density))) as f32;
        }
        let model = Elements::along_axes(elements.axes, &self.model);
        let (mut meshes, mut drapes, mut margin): (Vec<&Mesh>, Vec<DrapeRecord>, f64) = Default::default();
        for (number, mesh) in (0..).zip(&self.character.meshes) {
            let Some(own) = elements.meshes.iter().find(|it| it.name == mesh.name) else { continue };
            mesh.check(&self.character.skeleton)?;
            let frames = rest_frames(mesh, &model).into_par_iter().zip(&own.shares);
            let (mut vertices, distances): (Vec<EmbeddedVertex>, Vec<f64>) =
                frames.map(|(it, &share)| embed(lattice, it, share)).unzip();
            vertices.resize(vertices.len().next_multiple_of(LANES), EmbeddedVertex::default());
            // A vertex beyond its cell swings on a lever, which may stretch.
            margin = distances.into_iter().fold(margin, |most, distance| most.max(4.0 * distance));
            drapes.push(DrapeRecord { mesh: number, vertices: writer.push(&vertices) });
            meshes.push(mesh);
        }
        let (surface, faces) =
            if is_body { surface::find(lattice, &Shell::of(&meshes, &model)?) } else { Default::default() };
        let tetrahedra =
            (0..5 * lattice.cells().len()).map(|it| Tetrahedron(lattice.tetrahedron(it).map(|it| it as u32)));
        let joint: Option<usize> = self.joint_of(simulation);
        let record = LatticeRecord {
            simulation: index,
            cells: writer.push(&Vec::from_iter(lattice.cells().chunks(LANES).map(block))),
            tetrahedra: writer.push(&Vec::from_iter(tetrahedra)),
            drapes: writer.push(&drapes),
            surface: writer.push(&surface),
            faces: writer.push(&faces),
            cell_size: floats(lattice.cell_size()),
            material,
            volume: lattice.volume() as f32,
            frequency: frequency as f32,
            joint: index_or_none(joint),
            pivot: floats(self.matrix(joint).translation),
            velocity: floats(elements.velocity),
            spin: floats(elements.spin),
            sleeps: elements.sleeps.into(),
        };
        writer.push(&[record]);
        Ok((rate, margin))
    }
}

/// Also gives the frequency of its slowest swing, and the steps a second that its fastest needs.
fn solve_material(
    simulation: &Simulation,
    Elements { lattice, material, .. }: &Elements,
) -> Result<(MaterialRecord, f64, f64)> {
    let elasticity = Elasticity::new(material.poissons_ratio, lattice.cell_size());
    let density: f64 = match material.amount {
        Amount::Density(density) => density,
        Amount::Mass(mass) => mass / lattice.volume(),
    };
    // Both are for a modulus and a density of 1, and grow with the root of their ratio.
    let slowest: f64 = elasticity.slowest(
        lattice,
        &Vec::from_iter(simulation.points.iter().map(|it| it.pinned)),
        simulation.kind == SimulationKind::Flesh,
    )?;
    let modulus: f64 = match material.stiffness {
        Stiffness::Modulus(modulus) => modulus,
        Stiffness::Frequency(hertz) => density * (TAU * hertz / slowest).powi(2),
    };
    let [slowest, fastest] = [slowest, elasticity.fastest()].map(|it| it * (modulus / density).sqrt());
    let needed: f64 = fastest * (1.0 + 2.0 * f64::from(LOOK_AHEAD)).sqrt() / (2.0 * SAFETY);
    let rate: f64 = ((needed / 60.0).ceil() * 60.0).max(simulation.rate);
    if !LATTICE_RATES.contains(&(rate as f32)) {
        let (cell, most) = (lattice.cell_size().min_element(), LATTICE_RATES.end());
        let cause = format!(
            "so stiff a material in cells of {cell:.3} m needs {rate:.0} steps a second, and the most is {most}"
        );
        return Err(Error::new(cause)
            .with_help("give it fewer `tetrahedra` or a lower modulus, or make it a rigid body"));
    }
    // What hangs from one point or one line also swings as a pendulum, which no stiffness slows.
    let pendulum: f64 = (simulation.gravity.length() / libm::cbrt(lattice.volume())).sqrt();
    let damped: f64 = if slowest < 0.01 * pendulum { pendulum } else { slowest };
    let record = MaterialRecord {
        youngs_modulus: modulus as f32,
        shear_modulus: (modulus * elasticity.shear) as f32,
        own_lame: (modulus * elasticity.own_lame) as f32,
        cell_lame: (modulus * elasticity.cell_lame) as f32,
        yield_stress: material.yield_stress.map_or(f32::INFINITY, |it| it as f32),
        hardening: material.hardening as f32,
        density: density as f32,
        damping_rate: (2.0 * material.damping * damped) as f32,
    };
    Ok((record, slowest / TAU, rate))
}

fn advice(
    simulation: &Simulation,
    Elements { lattice, axes, .. }: &Elements,
    material: &MaterialRecord,
    rate: f64,
) -> impl Iterator<Item = Warning> {
    let depths = || lattice.places().iter().map(|place| (axes * *place).dot(simulation.gravity));
    let weight: f64 =
        (depths().fold(f64::MIN, f64::max) - depths().fold(f64::MAX, f64::min)) * f64::from(material.density);
    let collapses = (weight > f64::from(material.youngs_modulus.min(material.yield_stress))).then(|| {
        Warning::new(format!(
            "it would collapse under its own weight, which presses with {weight:.0} pascals"
        ))
        .with_help("the modulus and the yield stress are in pascals: 10 MPa is 10e6")
    });
    let count: usize = 5 * lattice.cells().len();
    let is_costly = (rate * count as f64 > COSTLY).then(|| {
        Warning::new(format!(
            "its {count} tetrahedra take {rate:.0} steps a second, which may be too slow for a game"
        ))
        .with_help("give it fewer `tetrahedra`, or a lower modulus")
    });
    collapses.into_iter().chain(is_costly)
}

/// A spare cell is the first again, with no volume.
fn block(cells: &[Cell]) -> CellBlock {
    let lanes: [Cell; LANES] =
        std::array::from_fn(|lane| *cells.get(lane).unwrap_or(&Cell { volume: 0.0, ..cells[0] }));
    CellBlock {
        volumes: Row(lanes.map(|cell| if cell.is_mirrored { -cell.volume } else { cell.volume } as f32)),
        corners: lanes.map(|cell| cell.corners.map(|point| point as u16)),
    }
}

/// `normal` along the cross products of a tetrahedron's edges, at a length that suits an `f32`.
fn normal_in(spot: &Spot, normal: DVec3) -> [f32; 3] {
    floats((spot.edges.transpose() * normal).normalize_or_zero())
}

/// Also gives how far it lies outside its cell.
fn embed(lattice: &Lattice, [place, normal, tangent]: [DVec3; 3], share: f64) -> (EmbeddedVertex, f64) {
    let Some(spot) = lattice.locate(place).filter(|_| share > 0.0) else { return Default::default() };
    let vertex = ClothVertex {
        position: floats(spot.position),
        share: share as f32,
        normal: normal_in(&spot, normal),
        triangle: spot.tetrahedron as u32,
        tangent: floats((spot.edges.inverse() * tangent).normalize_or_zero()),
        reserved: 0,
    };
    (EmbeddedVertex(vertex), spot.distance)
}
