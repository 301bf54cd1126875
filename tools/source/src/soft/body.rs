//! A soft body, from whole meshes.

use glam::{DAffine3, DQuat, DVec3};

use super::fill::{Filling, Shell, bounds_of};
use super::{BODY_TETRAHEDRA, Elements, EmbeddedMesh, Lattice, Material};
use crate::dynamics::{Point, Simulation, SimulationKind, refine, require, rest_positions};
use crate::{Character, Joint, Mesh, Result, SkinJoint, Transform, edit};

/// In cells: no edge of a mesh stays longer, so that a dent shows.
const LONGEST_EDGE: f64 = 1.0;

/// How a soft body is filled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyOptions {
    /// About how many. Default 1,000.
    pub tetrahedra: usize,
    /// Default [`Material::RUBBER`].
    pub material: Material,
    /// Whether its meshes' long edges are split, which gives their vertices new numbers. They are by default.
    pub refines: bool,
    /// From its cells' axes to the model's. They fit best along those that it was modelled in.
    pub axes: DQuat,
}

impl Default for BodyOptions {
    fn default() -> Self {
        Self { tetrahedra: 1000, material: Material::RUBBER, refines: true, axes: DQuat::IDENTITY }
    }
}

impl Character {
    /// Adds a joint with no parent at the middle of these `meshes`, which alone then carries them. A soft body needs one of
    /// its own name. Add it before a graph, IK or drivers refer to joints.
    ///
    /// # Errors
    /// If a mesh is malformed, or a joint has that name.
    pub fn add_soft_body_joint(&mut self, name: &str, meshes: &[usize]) -> Result<usize> {
        require(
            self.skeleton.find_joint(name).is_none(),
            "a joint already has this name, and a soft body needs its own",
        )?;
        meshes.iter().try_for_each(|&mesh| self.meshes[mesh].check(&self.skeleton))?;
        let model: Vec<DAffine3> = self.skeleton.rest_model();
        let [low, high] =
            bounds_of(meshes.iter().flat_map(|&mesh| rest_positions(&self.meshes[mesh], &model)));
        let rest = Transform { translation: low * 0.5 + high * 0.5, ..Transform::IDENTITY };
        let joint: usize = edit::insert_joint(self, Joint::new(name, None, rest));
        for &mesh in meshes {
            for bound in &mut self.meshes[mesh].skin {
                *bound = SkinJoint {
                    joint: Some(joint),
                    inverse_bind: rest.to_affine().inverse() * bound.matrix(&model),
                };
            }
        }
        Ok(joint)
    }
}

impl Simulation {
    /// A soft body that fills the meshes which the joint of its name carries: see [`Character::add_soft_body_joint`].
    ///
    /// # Errors
    /// If there are no such meshes, or they have no inside.
    pub fn soft_body(name: &str, character: &mut Character, options: &BodyOptions) -> Result<Self> {
        let BodyOptions { tetrahedra, material, refines, axes } = *options;
        require(BODY_TETRAHEDRA.contains(&tetrahedra), "it can have 5 to 100000 tetrahedra")?;
        let (joint, model) = (
            character.skeleton.find_joint(name),
            Elements::along_axes(axes, &character.skeleton.rest_model()),
        );
        let is_own = |mesh: &Mesh| joint.is_some() && mesh.skin.iter().all(|bound| bound.joint == joint);
        let shell = Shell::of(&Vec::from_iter(character.meshes.iter().filter(|it| is_own(it))), &model)?;
        let lattice: Lattice = Filling::new(&shell, Vec::new()).lattice(shell.bounds, tetrahedra)?;
        let embed = |mesh: &mut Mesh| {
            if let Some(finer) = refines
                .then(|| refine(mesh, &model, LONGEST_EDGE * 1.01 * lattice.cell_size().max_element()))
                .flatten()
            {
                *mesh = finer;
            }
            EmbeddedMesh { name: mesh.name.clone(), shares: vec![1.0; mesh.positions.len()] }
        };
        let meshes: Vec<EmbeddedMesh> =
            character.meshes.iter_mut().filter(|it| is_own(it)).map(embed).collect();
        Ok(Self {
            points: lattice.places().iter().map(|&place: &DVec3| Point::new(None, axes * place)).collect(),
            triangles: lattice.outer_triangles(),
            elements: Some(Elements { axes, ..Elements::new(lattice, material, meshes) }),
            rate: 480.0,
            drag: 0.0,
            friction: 0.6,
            ..Self::new(name, SimulationKind::SoftBody)
        })
    }
}
