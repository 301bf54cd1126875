//! Blend spaces, as a debugger draws them.

use sinew_runtime::{BlendSpace, Pack};

use crate::boundary::{Out, Result, fail};
use crate::contents::fill;
use crate::error::{SinewError, SinewStatus};
use crate::maths::{SINEW_NONE, index_or_none};
use crate::pack::SinewPack;

fn space_at<'p>(pack: &'p Pack, node: u32) -> Result<BlendSpace<'p>> {
    match pack.graph().and_then(|graph| graph.blend_space(node as usize)) {
        Some(space) => Ok(space),
        None => fail!(ErrorInvalid, "node {node} isn't a blend space"),
    }
}

/// A node that blends by a point on a line or in a plane.
#[repr(C)]
pub struct SinewBlendSpaceInfo {
    /// 1 or 2.
    pub axis_count: u32,
    /// For each axis, the parameter that gives the point, or `SINEW_NONE` if an expression does.
    pub parameters: [u32; 2],
    /// How many samples it blends.
    pub sample_count: u32,
    /// A line has none, and nor has a plane whose samples lie on one.
    pub triangle_count: u32,
}

/// One sample of a blend space.
#[repr(C)]
pub struct SinewBlendSample {
    /// Where it lies. On a line, only the first number counts.
    pub position: [f32; 2],
    /// The node that it plays.
    pub node: u32,
    /// That node's clip, or `SINEW_NONE` if it is no clip.
    pub clip: u32,
}

/// Describes `node`, which is a blend space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_blend_space_info(
    pack: *const SinewPack,
    node: u32,
    info: *mut SinewBlendSpaceInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let space: BlendSpace = space_at(pack, node)?;
        Out::sized(info, info_size, "info")?.set(SinewBlendSpaceInfo {
            axis_count: space.axes().count() as u32,
            parameters: [0, 1].map(|axis| space.axes().nth(axis).map_or(SINEW_NONE, index_or_none)),
            sample_count: space.samples().len() as u32,
            triangle_count: space.triangles().len() as u32,
        })
    })
}

/// Writes its samples to an array with room for `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_blend_space_samples(
    pack: *const SinewPack,
    node: u32,
    samples: *mut SinewBlendSample,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let all = space_at(pack, node)?.samples();
        fill(
            samples,
            capacity,
            "samples",
            all.map(|it| SinewBlendSample {
                position: it.position,
                node: it.node as u32,
                clip: index_or_none(it.clip),
            }),
        )
    })
}

/// Writes three indices of samples for each of its triangles, to an array with room for `capacity` triangles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_blend_space_triangles(
    pack: *const SinewPack,
    node: u32,
    corners: *mut u32,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        fill(
            corners.cast(),
            capacity,
            "corners",
            space_at(pack, node)?.triangles().map(|corners| corners.map(|it| it as u32)),
        )
    })
}
