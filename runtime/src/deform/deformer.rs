//! The checked entry point to a mesh's deformation.

use sinew_formats::records::mesh::SkinJointRecord;
use sinew_formats::{Mesh, Row, Skinning};
use sinew_lanes::{Affine, Backend, dispatch};

use super::bounds::{self, Bounds};
use super::posed::{Method, PosedMesh};
use super::{dual, morph, palette};
use crate::error::{Result, check_size};
use crate::pose::Matrix3x4;

/// Deforms one mesh, in buffers that the caller owns. It keeps no state, allocates nothing and
/// starts no threads.
#[derive(Clone, Copy)]
pub struct Deformer<'a> {
    mesh: Mesh<'a>,
    skinning: Skinning,
    origin: Matrix3x4,
    /// From the space of the vertices that the palette is for to the pack's, if those differ.
    to_pack: Option<Matrix3x4>,
    backend: Backend,
}

impl<'a> Deformer<'a> {
    /// On the fastest back end, by the method that the mesh was authored for.
    pub fn new(mesh: Mesh<'a>) -> Self {
        Self::with_backend(mesh, Backend::detect())
    }

    /// On a chosen back end.
    pub fn with_backend(mesh: Mesh<'a>, backend: Backend) -> Self {
        Self { mesh, skinning: mesh.skinning(), origin: Matrix3x4::IDENTITY, to_pack: None, backend }
    }

    /// By another method.
    #[must_use]
    pub fn skinning(self, skinning: Skinning) -> Self {
        Self { skinning, ..self }
    }

    /// For model matrices that include the character's transform: it carries the parts that no joint does.
    #[must_use]
    pub fn placed(self, transform: Matrix3x4) -> Self {
        Self { origin: transform, ..self }
    }

    /// For a palette whose vertices lie in another space than the pack's.
    pub(crate) fn for_vertices_in(self, to_pack: Option<Matrix3x4>) -> Self {
        Self { to_pack, ..self }
    }

    /// The [`Row`]s of scratch memory that [`pose`](Self::pose) needs.
    pub fn scratch_rows(&self) -> usize {
        3 * self.mesh.skin_records().len() + self.mesh.morph_records().len().div_ceil(morph::ACTIVE_PER_ROW)
    }

    /// Works out the mesh's palette and morph weights, from each joint's model matrix and each curve's value.
    /// # Errors
    /// If `model`, `curves` or `scratch` is too short.
    pub fn pose<'s>(
        &self,
        model: &[Matrix3x4],
        curves: &[f32],
        scratch: &'s mut [Row],
    ) -> Result<PosedMesh<'s>>
    where
        'a: 's,
    {
        self.check_model(model)?;
        check_size("curves", self.mesh.skeleton().curves().len() * size_of::<f32>(), size_of_val(curves))?;
        check_size("scratch", self.scratch_rows() * size_of::<Row>(), size_of_val(scratch))?;
        let skin: &[SkinJointRecord] = self.mesh.skin_records();
        let (matrices, rest) = scratch.split_at_mut(2 * skin.len());
        let (matrices, (duals, active)) = (matrices.as_chunks_mut().0, rest.split_at_mut(skin.len()));
        let method = dispatch!(self.backend, L => {
            palette::multiply::<L>(skin, model, &self.origin, matrices);
            self.to_pack.iter().for_each(|to_pack| palette::precede(matrices, to_pack));
            match self.skinning {
                Skinning::DualQuaternion => Method::Dual(dual::split::<L>(skin, matrices, duals)),
                _ => Method::Linear,
            }
        });
        let frame = self.mesh.cache().and_then(|(cache, _)| curves.get(cache.curve as usize));
        Ok(PosedMesh {
            mesh: self.mesh,
            backend: self.backend,
            method,
            matrices,
            duals,
            morphs: morph::active(self.mesh.morph_records(), curves, active),
            drapes: Default::default(),
            frame: frame.copied().unwrap_or(0.0),
        })
    }

    /// A box around the mesh in this pose, from its joints alone. It holds every vertex that is
    /// skinned linearly, with morph weights from 0 to 1 or as far as the pack's keys and learned drivers take them.
    /// # Errors
    /// If `model` is too short.
    pub fn bounds(&self, model: &[Matrix3x4]) -> Result<Bounds> {
        self.check_model(model)?;
        Ok(dispatch!(self.backend, L => {
            let mut corners = bounds::empty::<L>();
            for joint in self.mesh.skin_records() {
                bounds::widen(&mut corners, joint, &Affine::splat(palette::model_of(joint, model, &self.origin)));
            }
            Bounds::from_corners(corners.map(|corner| corner.rows().map(|row| row.0[0])))
        }))
    }

    fn check_model(&self, model: &[Matrix3x4]) -> Result {
        check_size(
            "model pose",
            self.mesh.skeleton().joint_count() * size_of::<Matrix3x4>(),
            size_of_val(model),
        )
    }
}
