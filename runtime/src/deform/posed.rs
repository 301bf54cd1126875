//! A mesh in one pose, and the path of its vertices to the host's buffers.

use core::ops::Range;

use bytemuck::Zeroable;
use sinew_formats::records::LANES;
use sinew_formats::records::lattice::MAX_DRAPES;
use sinew_formats::records::mesh::RUN_VERTICES;
use sinew_formats::{Mesh, Row, Tangent, Vertex};
use sinew_lanes::{Backend, Lanes, dispatch};

use super::drape::Drape;
use super::dual::Stretch;
use super::morph::Active;
use super::palette::{Padded, PaletteFormat, matrix};
use super::skin::{Run, Skinned, skin};
use super::stream::{Sorted, Staging, VertexStream};
use super::{cache, morph};
use crate::error::{Error, Result, check_index, check_size};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    Linear,
    Dual(Stretch),
}

/// A mesh with its palette and morph weights. Threads can share one, and each write a range of its vertices.
#[derive(Clone, Copy)]
pub struct PosedMesh<'a> {
    pub(super) mesh: Mesh<'a>,
    pub(super) backend: Backend,
    pub(super) method: Method,
    /// Beside dual quaternions, these are the stretches.
    pub(super) matrices: &'a [Padded],
    pub(super) duals: &'a [Row],
    pub(super) morphs: &'a [Active],
    /// Of the vertex cache.
    pub(super) frame: f32,
    /// The spare ones come last.
    pub(super) drapes: [Option<Drape<'a>>; MAX_DRAPES],
}

impl PosedMesh<'_> {
    /// Writes every vertex, in the space of the model matrices.
    /// # Errors
    /// If a stream is too short or its layout can't work, or the pack is corrupt.
    pub fn write(&self, streams: &mut [VertexStream]) -> Result {
        self.write_range(0..self.mesh.vertex_count(), streams)
    }

    /// Writes some of the vertices, which must start on a multiple of 8.
    ///
    /// A damaged mesh, which [`Mesh::verify`] would refuse, can fail after some have been written.
    /// # Errors
    /// As [`write`](Self::write), or if the range doesn't start on a multiple of 8 or ends past the mesh.
    pub fn write_range(&self, vertices: Range<usize>, streams: &mut [VertexStream]) -> Result {
        if !vertices.start.is_multiple_of(LANES) {
            return Err(Error::Invalid("a range of vertices must start on a multiple of 8"));
        }
        vertices
            .clone()
            .next_back()
            .map_or(Ok(()), |last| check_index("vertex", last, self.mesh.vertex_count()))?;
        streams.iter().try_for_each(|stream| stream.check(vertices.len()))?;
        dispatch!(self.backend, L => self.deform::<L>(vertices, streams))
            .ok_or(Error::Invalid("the pack is corrupt: a vertex names a joint that its skin doesn't have"))
    }

    /// Writes an entry for each joint of the mesh's skin, at any alignment, for a GPU to skin with.
    /// `format` must suit the method that it was posed by.
    /// # Errors
    /// If the format is for the other skinning method, or `out` is too short.
    pub fn write_palette(&self, format: PaletteFormat, out: &mut [u8]) -> Result {
        if (format == PaletteFormat::Matrix) != (self.method == Method::Linear) {
            return Err(Error::Invalid("the palette's format is for the other skinning method"));
        }
        check_size("palette", self.matrices.len() * format.size(), out.len())?;
        for ((padded, dual), out) in
            self.matrices.iter().zip(self.duals).zip(out.chunks_exact_mut(format.size()))
        {
            let (first, second) =
                out.split_at_mut(if format == PaletteFormat::Matrix { 0 } else { size_of::<Row>() });
            first.copy_from_slice(&bytemuck::bytes_of(dual)[..first.len()]);
            second.copy_from_slice(&bytemuck::bytes_of(matrix(padded))[..second.len()]);
        }
        Ok(())
    }

    #[inline(always)]
    fn deform<L: Lanes>(&self, vertices: Range<usize>, streams: &mut [VertexStream]) -> Option<()> {
        let wants_tangents = streams.iter().any(|stream| stream.layout.tangent.is_some());
        let tangents: &[Tangent] = if wants_tangents { self.mesh.padded_tangents() } else { &[] };
        let cached = self.mesh.cache().is_some();
        let mut copies = None;
        if cached || !self.morphs.is_empty() {
            copies = Some((<[Vertex; RUN_VERTICES]>::zeroed(), <[Tangent; RUN_VERTICES]>::zeroed()));
        }
        let (mut skinned, (sorted, sorted_blocks)) =
            ([Skinned::default(); RUN_VERTICES / LANES], self.mesh.sorted());
        let mut staging = None;
        // A run that is sorted is skinned whole, even for a part of it.
        let (mut start, mut end) = (vertices.start, vertices.end);
        if !sorted.is_empty() && !vertices.is_empty() {
            staging = Some(Staging::zeroed());
            (start, end) =
                (start - start % RUN_VERTICES, end.next_multiple_of(RUN_VERTICES).min(sorted.len()));
        }
        for first in (start..end).step_by(RUN_VERTICES) {
            let padded = first..end.min(first + RUN_VERTICES).next_multiple_of(LANES);
            let order = sorted.get(padded.clone()).unwrap_or_default();
            let blocks = skinned.get_mut(..padded.len() / LANES)?;
            let wanted = first.max(vertices.start)..padded.end.min(vertices.end);
            let mut run = Run {
                first_block: first / LANES,
                vertices: self.mesh.padded_vertices().get(padded.clone())?,
                tangents: tangents.get(padded).unwrap_or_default(),
            };
            let at_rest = run.vertices;
            if let Some((vertices, tangents)) = &mut copies {
                run = if cached {
                    cache::play::<L>(&self.mesh, self.frame, run, vertices)?
                } else {
                    morph::apply::<L>(&self.mesh, self.morphs, run, vertices, tangents)?
                };
            }
            let in_lanes =
                sorted_blocks.get(first / LANES..).filter(|_| core::ptr::eq(run.vertices, at_rest));
            skin::<L>(self, run, (order, in_lanes.unwrap_or_default()), blocks)?;
            for drape in self.drapes.iter().map_while(Option::as_ref) {
                drape.apply::<L>(first, blocks)?;
            }
            for stream in &mut *streams {
                let sorted =
                    staging.as_mut().map(|staging| Sorted { order, skipped: wanted.start - first, staging });
                stream.write::<L>(
                    wanted.start - vertices.start,
                    wanted.len(),
                    blocks,
                    sorted,
                    !tangents.is_empty(),
                );
            }
        }
        Some(())
    }
}
