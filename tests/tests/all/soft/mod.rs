//! Flesh and soft bodies.

mod closed_forms;
mod contacts;
mod filling;
mod flesh;
mod kernel;
mod mistakes;
mod world;

use glam::{Affine3A, DVec3, Quat, Vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    Backend, CharacterId, DeformOutput, Obstacle, ObstacleShape, Pack, PackBuffer, SoftBodyStatus,
    VertexLayout, WorldDef,
};
use sinew_tests::graphs::FRAME;
use sinew_tests::reference::soft::Solid;

use crate::trial::*;

const CANTILEVER: &str = include_str!("../../../../benches/scenes/cantilever.toml");
const CRASH: &str = include_str!("../../../../benches/scenes/crash.toml");
const BELLY: &str = include_str!("../../../../benches/scenes/belly.toml");

/// A cube of 0.4 m and 64 kg, with its centre at `position`.
fn cube(name: &str, position: [f32; 3], keys: &str) -> String {
    format!(
        "[soft_bodies.{name}]\nshape = 'box'\nsize = [0.4, 0.4, 0.4]\nposition = {position:?}\ntetrahedra = 320\n{keys}\n"
    )
}

fn block(centre: [f32; 3], half_size: [f32; 3]) -> Obstacle<'static> {
    ObstacleShape::Box { centre, rotation: [0.0, 0.0, 0.0, 1.0], half_size }.into()
}

/// The pack's first simulation, which must fill its cells, as the reference takes it.
fn solid_of(pack: &Pack, poissons_ratio: f64) -> Solid {
    let simulation = pack.simulation(0).unwrap();
    let lattice = simulation.lattice().unwrap();
    Solid {
        rest: lattice.anchors.iter().map(|anchor| wide(anchor.offset)).collect(),
        tetrahedra: simulation.tetrahedra().iter().map(|it| it.map(|point| point as usize)).collect(),
        youngs_modulus: lattice.record.material.youngs_modulus.into(),
        poissons_ratio,
        density: lattice.record.material.density.into(),
    }
}

/// As [`trial`], with bounds, and with the first character's vertices written.
fn deformed_trial<R>(bytes: &[u8], test: impl FnOnce(&mut Trial) -> R) -> R {
    let pack = Pack::open(bytes).unwrap();
    let mut crowds = [crowd(&pack, 2)];
    (crowds[0].deform.max_deformed, crowds[0].deform.bounds) = (1, true);
    crowds[0].deform.output = DeformOutput::Vertices(VertexLayout::default());
    trial_in(&WorldDef::new(&crowds), |it| {
        it.world.set_deformed(it.id, true).unwrap();
        it.frame(0.0);
        test(it)
    })
}

impl Trial<'_, '_> {
    fn simulation(&self, name: &str) -> usize {
        self.pack().simulations().position(|it| it.name() == name).unwrap()
    }

    fn soft(&self, name: &str) -> SoftBodyStatus {
        self.world.soft_body(self.id, self.simulation(name)).unwrap().unwrap()
    }

    fn extent(&self, name: &str) -> DVec3 {
        (self.soft(name).bounds.max - self.soft(name).bounds.min).as_dvec3()
    }

    fn points_of(&self, id: CharacterId) -> Vec<[f32; 3]> {
        (0..self.pack().simulations().len())
            .flat_map(|it| self.world.simulated_points(id, it).unwrap())
            .copied()
            .collect()
    }

    /// The positions and the normals of all meshes, in a [`deformed_trial`].
    fn vertices(&self) -> Vec<[DVec3; 2]> {
        let ranges =
            (0..self.pack().meshes().len()).map(|mesh| self.world.mesh_range(self.id, mesh).unwrap());
        let each = ranges.flat_map(|range| {
            self.output[range].chunks(24).map(bytemuck::pod_read_unaligned::<[[f32; 3]; 2]>)
        });
        each.map(|vertex| vertex.map(wide)).collect()
    }

    #[track_caller]
    fn assert_bounded(&self) {
        let bounds = self.world.bounds(self.id).unwrap();
        let outside = |place: Vec3| f64::from(place.distance(place.clamp(bounds.min, bounds.max)));
        assert_near(most(self.vertices().iter().map(|it| outside(it[0].as_vec3()))), 0.0, 1e-4);
    }
}
