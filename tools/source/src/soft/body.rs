//! A soft body, from whole meshes.

use glam::{DAffine3, DVec3};

use super::fill::{Filling, Shell, bounds_of};
use super::{BODY_TETRAHEDRA, Elements, EmbeddedMesh, Lattice, Material};
use crate::dynamics::{Point, Simulation, SimulationKind, refine, require, rest_positions};
use crate::{Character, Joint, Mesh, Result, SkinJoint, Transform, edit};

/// In cells: no edge of a mesh stays longer, so that a dent shows.
const LONGEST_EDGE: f64 = 1.0;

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
    /// A soft body of about so many `tetrahedra`, which fills the meshes that the joint of its name carries: see
    /// [`Character::add_soft_body_joint`]. With `refines`, their long edges are split, which gives their vertices new numbers.
    ///
    /// # Errors
    /// If there are no such meshes, or they have no inside.
    pub fn soft_body(
        name: &str,
        character: &mut Character,
        tetrahedra: usize,
        material: Material,
        refines: bool,
    ) -> Result<Self> {
        require(BODY_TETRAHEDRA.contains(&tetrahedra), "it can have 5 to 100000 tetrahedra")?;
        let (joint, model) = (character.skeleton.find_joint(name), character.skeleton.rest_model());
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
            points: lattice.places().iter().map(|&place: &DVec3| Point::new(None, place)).collect(),
            triangles: lattice.outer_triangles(),
            elements: Some(Elements::new(lattice, material, meshes)),
            rate: 480.0,
            drag: 0.0,
            friction: 0.6,
            ..Self::new(name, SimulationKind::SoftBody)
        })
    }
}
