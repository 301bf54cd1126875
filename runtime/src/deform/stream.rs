//! Vertices as the host wants them in its buffers.

use sinew_formats::records::LANES;
use sinew_formats::records::mesh::{RUN_VERTICES, SortedVertex};
use sinew_lanes::{Invariant, Lanes, Vec3, compact, outlined};

use super::skin::Skinned;
use crate::error::{Error, Result, check_size};

/// Where each deformed attribute lies in a vertex, in bytes. All are 32-bit floats, at any
/// alignment. Other bytes are never touched. The default is a position and then a normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VertexLayout {
    /// From one vertex to the next.
    pub stride: u16,
    /// Three floats.
    pub position: Option<u16>,
    /// Three floats, of unit length.
    pub normal: Option<u16>,
    /// Three of unit length, then the sign of the bitangent. Not written for a mesh without tangents.
    pub tangent: Option<u16>,
}

impl Default for VertexLayout {
    fn default() -> Self {
        Self { stride: 24, normal: Some(12), ..Self::POSITIONS }
    }
}

impl VertexLayout {
    /// With the offsets of the position, the normal and the tangent, where they are wanted.
    pub const fn new(stride: u16, position: Option<u16>, normal: Option<u16>, tangent: Option<u16>) -> Self {
        Self { stride, position, normal, tangent }
    }

    /// Positions alone, with no gaps.
    pub const POSITIONS: Self = Self { stride: 12, position: Some(0), normal: None, tangent: None };
    /// Normals alone, with no gaps.
    pub const NORMALS: Self = Self { stride: 12, position: None, normal: Some(0), tangent: None };
    /// Tangents alone, with no gaps.
    pub const TANGENTS: Self = Self { stride: 16, position: None, normal: None, tangent: Some(0) };

    /// The bytes from the start of the first of so many vertices to the end of what the last has written.
    pub fn size(&self, vertices: usize) -> usize {
        vertices
            .checked_sub(1)
            .map_or(0, |gaps| gaps.saturating_mul(self.stride.into()).saturating_add(self.end()))
    }

    fn extents(&self) -> impl Iterator<Item = [usize; 2]> {
        let attributes = [(self.position, 12), (self.normal, 12), (self.tangent, 16)].into_iter();
        attributes.filter_map(|(start, size)| Some([start?.into(), usize::from(start?) + size]))
    }

    fn end(&self) -> usize {
        self.extents().map(|[_, end]| end).max().unwrap_or(0)
    }

    pub(crate) fn check(&self) -> Result {
        let overlaps = |[start, end]: [usize; 2]| {
            self.extents().filter(|other| other[0] < end && start < other[1]).count() > 1
        };
        if self.end() == 0 || self.end() > self.stride.into() || self.extents().any(overlaps) {
            return Err(Error::Invalid(
                "a vertex needs an attribute, and all must lie apart within its stride",
            ));
        }
        Ok(())
    }
}

/// A buffer that takes some attributes of each vertex. It is written and never read.
#[derive(Debug)]
pub struct VertexStream<'b> {
    /// It starts with the first vertex that is asked for.
    pub bytes: &'b mut [u8],
    /// What goes into it, and where.
    pub layout: VertexLayout,
}

impl VertexStream<'_> {
    pub(super) fn check(&self, vertices: usize) -> Result {
        self.layout.check()?;
        check_size("vertex", self.layout.size(vertices), self.bytes.len())
    }

    /// Writes `count` vertices from `blocks`, starting at its own vertex number `first`.
    #[inline(always)]
    pub(super) fn write<L: Lanes>(
        &mut self,
        first: usize,
        count: usize,
        blocks: &[Skinned],
        sorted: Option<Sorted>,
        tangents: bool,
    ) {
        let VertexLayout { stride, position, mut normal, tangent } = self.layout;
        let mut out = Strided { bytes: &mut *self.bytes, stride, first, count, sorted };
        match position {
            Some(at) if normal.take_if(|normal| *normal == at + 12).is_some() => out.write::<L, 24>(
                at,
                blocks,
                #[inline(always)]
                |block| {
                    let (position, normal) = (Vec3::load(&block.position), unit(Vec3::load(&block.normal)));
                    [[position.x, position.y, position.z, normal.x], [normal.y, normal.z, normal.y, normal.z]]
                },
            ),
            Some(at) => out.write::<L, 12>(
                at,
                blocks,
                #[inline(always)]
                |block| four(Vec3::load(&block.position), L::zero()),
            ),
            None => {}
        }
        if let Some(at) = normal {
            out.write::<L, 12>(
                at,
                blocks,
                #[inline(always)]
                |block| four(unit(Vec3::load(&block.normal)), L::zero()),
            );
        }
        if let Some(at) = tangent.filter(|_| tangents) {
            out.write::<L, 16>(
                at,
                blocks,
                #[inline(always)]
                |block| {
                    let [direction @ .., sign] = &block.tangent;
                    four(unit(Vec3::load(direction)), L::load(sign))
                },
            );
        }
    }
}

#[inline(always)]
fn four<L: Lanes>(Vec3 { x, y, z }: Vec3<L>, w: L) -> [[L; 4]; 2] {
    [[x, y, z, w]; 2]
}

/// Zero stays zero.
#[inline(always)]
fn unit<L: Lanes>(vector: Vec3<L>) -> Vec3<L> {
    compact!({
        let Vec3 { x, y, z } = vector;
        vector.scaled(L::one() / z.mul_add(z, y.mul_add(y, x.mul_add(x, L::splat(f32::MIN_POSITIVE)))).sqrt())
    })
}

/// Room for the widest attribute of a run's vertices.
pub(super) type Staging = [[u8; 24]; RUN_VERTICES];

/// How blocks that are sorted get back into the mesh's order. They go through `staging`, since the host's buffer may be
/// one that must be written in order.
pub(super) struct Sorted<'s> {
    pub(super) order: &'s [SortedVertex],
    /// The vertices at the start of the run that aren't wanted.
    pub(super) skipped: usize,
    pub(super) staging: &'s mut Staging,
}

impl Sorted<'_> {
    /// Gives the first `SIZE` bytes of each vertex's `floats`, in the mesh's order.
    #[inline(always)]
    fn restore<L: Lanes, const SIZE: usize>(
        &mut self,
        blocks: &[Skinned],
        floats: impl Fn(&Skinned) -> [[L; 4]; 2],
    ) -> Option<&[[u8; SIZE]]> {
        let (order, staging) = (self.order, self.staging.as_flattened_mut().as_chunks_mut::<SIZE>().0);
        let staging: &mut [[u8; SIZE]; RUN_VERTICES] = staging.first_chunk_mut()?;
        outlined!(for (block, order) in blocks.iter().zip(order.as_chunks::<LANES>().0) {
            for_each_vertex::<L>(
                floats(block),
                #[inline(always)]
                |lane, floats| copy_start(&mut staging[usize::from(order[lane].0)], floats),
            );
        });
        staging.get(self.skipped..)
    }
}

struct Strided<'b, 's> {
    sorted: Option<Sorted<'s>>,
    bytes: &'b mut [u8],
    stride: u16,
    first: usize,
    count: usize,
}

impl Strided<'_, '_> {
    /// Writes the first `SIZE` bytes of each vertex's `floats`, at `offset` in it.
    #[inline(always)]
    fn write<L: Lanes, const SIZE: usize>(
        &mut self,
        offset: u16,
        blocks: &[Skinned],
        floats: impl Fn(&Skinned) -> [[L; 4]; 2],
    ) {
        let (stride, count) = (usize::from(self.stride), self.count);
        let Some(bytes) = self.bytes.get_mut(self.first * stride + usize::from(offset)..) else { return };
        if let Some(sorted) = &mut self.sorted {
            let vertices = sorted.restore::<L, SIZE>(blocks, floats).and_then(|all| all.get(..count));
            return copy_vertices(vertices.because("the range is within its run"), bytes, stride);
        }
        L::kernel(
            #[inline(always)]
            move || {
                let whole = blocks.get(..count / LANES).because("there is a block for every eight vertices");
                if stride == SIZE {
                    // With a constant stride, no vertex needs a check of its own.
                    for (block, out) in whole.iter().zip(bytes.chunks_exact_mut(LANES * SIZE)) {
                        match floats(block) {
                            [[a, b, c, d], [e, f, ..]] if SIZE == 24 => {
                                for (out, row) in out
                                    .as_chunks_mut::<32>()
                                    .0
                                    .iter_mut()
                                    .zip(L::interleave_six([a, b, c, d, e, f]))
                                {
                                    *out = bytemuck::cast(row);
                                }
                            }
                            floats => put::<L, SIZE>(out, SIZE, floats),
                        }
                    }
                } else {
                    for (block, out) in whole.iter().zip(bytes.chunks_mut(LANES * stride.max(1))) {
                        put::<L, SIZE>(out, stride, floats(block));
                    }
                }
                if let Some(block) = blocks.get(count / LANES) {
                    let mut last = [[0; SIZE]; LANES];
                    put::<L, SIZE>(last.as_flattened_mut(), SIZE, floats(block));
                    copy_vertices(
                        &last[..count % LANES],
                        bytes.get_mut(whole.len() * LANES * stride..).unwrap_or_default(),
                        stride,
                    );
                }
            },
        );
    }
}

#[inline(always)]
fn put<L: Lanes, const SIZE: usize>(out: &mut [u8], stride: usize, floats: [[L; 4]; 2]) {
    compact!(for_each_vertex::<L>(
        floats,
        #[inline(always)]
        |lane, floats| {
            if let Some(to) = out.get_mut(lane * stride..).and_then(<[u8]>::first_chunk_mut::<SIZE>) {
                copy_start(to, floats);
            }
        },
    ))
}

/// Gives each lane's first four floats, and its next two.
#[inline(always)]
fn for_each_vertex<L: Lanes>([head, tail]: [[L; 4]; 2], mut visit: impl FnMut(usize, ([u64; 2], u64))) {
    let [head, tail]: [[[[u64; 2]; 2]; 4]; 2] =
        bytemuck::cast([L::transpose_halves(head), L::transpose_halves(tail)]);
    for lane in 0..LANES {
        visit(lane, (head[lane % 4][lane / 4], tail[lane % 4][lane / 4][0]));
    }
}

#[inline(always)]
fn copy_start<const SIZE: usize>(to: &mut [u8; SIZE], (head, tail): ([u64; 2], u64)) {
    let (first, second) = to.split_at_mut(SIZE.min(16));
    first.copy_from_slice(&bytemuck::bytes_of(&head)[..first.len()]);
    second.copy_from_slice(&tail.to_ne_bytes()[..second.len()]);
}

#[inline(never)]
fn copy_vertices<const SIZE: usize>(vertices: &[[u8; SIZE]], out: &mut [u8], stride: usize) {
    if let Some(out) = out.get_mut(..size_of_val(vertices)).filter(|_| stride == SIZE) {
        return out.copy_from_slice(vertices.as_flattened());
    }
    for (vertex, out) in vertices.iter().zip(out.chunks_mut(stride.max(1))) {
        if let Some(out) = out.first_chunk_mut() {
            *out = *vertex;
        }
    }
}
