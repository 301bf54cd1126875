//! Turns a [`Character`] into the bytes of a pack, with every clip held to a measured error.
//!
//! `docs/compression.md` says how the error is measured and how the encodings work.

mod base;
mod channel;
mod check;
mod clip;
mod drivers;
mod dynamics;
#[doc(hidden)]
pub mod evaluate;
pub mod export;
mod flock;
mod fluids;
mod frames;
mod graph;
mod ik;
mod layout;
mod live;
mod looks;
mod marks;
mod matching;
mod measure;
mod mesh;
mod metric;
mod motion;
mod motion_data;
mod options;
mod packed;
mod particles;
mod plan;
mod progress;
mod reach;
mod report;
mod rigid;
mod root;
mod rows;
mod settle;
mod skeleton;
mod snap;
mod stand_in;
mod survey;
mod thin;
mod timeline;
mod vertex_check;

use clip::BakedClip;
use drivers::BakedDrivers;
use dynamics::BakedDynamics;
use graph::CompiledGraph;
use ik::BakedIk;
use layout::Layout;
pub use looks::looks_of;
use motion_data::MotionWriter;
pub use options::{BakeOptions, Optimize};
use plan::Plan;
use progress::Meter;
pub use progress::{Progress, ProgressCallback};
use rayon::prelude::*;
use reach::Reach;
pub use report::{Baked, ClipReport};
use rigid::BakedRigid;
use sinew_formats::{Pack, PackWriter};
use sinew_source::{Character, Error, Result};
use skeleton::BakedSkeleton;
pub use vertex_check::check_vertices;

/// Bakes `character` on rayon's threads. The bytes don't depend on how many there are.
///
/// A tolerance that can't be met is a warning, which names the joint and its error.
pub fn bake(character: &Character, options: &BakeOptions) -> Result<Baked> {
    bake_on(None, character, options)
}

/// Bakes only the clips of `character`, for a world that plays `base` to add while it runs.
///
/// It fails, and names the difference, unless `character` has the joints of `base`.
pub fn bake_clips(character: &Character, base: &Pack, options: &BakeOptions) -> Result<Baked> {
    check::character(character)?;
    bake_on(Some(base.skeleton()), &base::fit(character, base.skeleton())?, options)
}

fn bake_on(
    base: Option<&sinew_formats::Skeleton>,
    character: &Character,
    options: &BakeOptions,
) -> Result<Baked> {
    check::options(options)?;
    check::character(character)?;
    let ik = BakedIk::new(character)?;
    let drivers = BakedDrivers::new(character)?;
    let dynamics = BakedDynamics::new(character)?;
    let rigid = BakedRigid::new(character)?;
    let graph = character.graph.as_ref().map(|graph| CompiledGraph::new(character, graph)).transpose()?;
    let mirror = graph.as_ref().and_then(|graph| graph.mirror.as_ref());
    let meter = Meter::new(character, options);

    let reach = Reach::of(character);
    let rest = base.map_or_else(|| snap::rest_pose(character, &reach, options), base::rest_pose);
    let plans: Vec<Result<Plan>> = character
        .clips
        .par_iter()
        .map(|clip| Plan::new(&character.skeleton, clip, &rest, &reach, options))
        .collect();
    let plans: Vec<Plan> = plans.into_iter().collect::<Result<_>>()?;
    let of_graph = graph.as_ref().map(|graph| graph.channels(character)).unwrap_or_default();
    let written = [
        ik.channels()?,
        drivers.channels(),
        dynamics.channels(),
        rigid.channels(),
        live::channels(character),
        of_graph,
    ]
    .concat();
    // Clips that lie as the base's do are the quickest to play.
    let layout = base.and_then(|base| Layout::of(base, &rest, &plans));
    let layout: Layout = layout.unwrap_or_else(|| Layout::new(&rest, &plans, &written, mirror));
    let skeleton = BakedSkeleton::new(&character.skeleton, &rest, layout);
    let clips: Vec<Result<BakedClip>> =
        plans.par_iter().map(|plan| BakedClip::new(plan, &skeleton, options.optimize, &meter)).collect();
    let clips: Vec<BakedClip> = clips.into_iter().collect::<Result<_>>()?;

    let mut writer = PackWriter::default();
    skeleton.write(&mut writer);
    skeleton.write_masks(&character.masks, &mut writer);
    skeleton.write_sockets(&character.sockets, &mut writer)?;
    ik.write(&mut writer)?;
    graph.iter().for_each(|graph| graph.write(&skeleton.layout, &mut writer));
    flock::write(character, &mut writer)?;
    particles::write(character, &mut writer)?;
    fluids::write(character, &mut writer)?;
    drivers.write(&mut writer);
    live::write(character, &mut writer);
    let of_dynamics = dynamics.write(&mut writer)?;
    let of_rigid = rigid.write(&mut writer);
    let of_meshes = mesh::write(character, &skeleton.inverse_binds, options, &mut writer)?;
    if options.textures {
        looks::write(&character.meshes, &mut writer);
    }
    if options.stream {
        stand_in::write(character, &skeleton, &rest, &reach, options, &mut writer)?;
    }
    let mut motions = MotionWriter::new(character, mirror, options);
    let mut reports: Vec<ClipReport> = Vec::new();
    for (clip, source) in clips.iter().zip(&character.clips) {
        let motion_bytes: u64 = motions.write(source, &mut writer)?;
        reports.push(clip.write(reports.len(), motion_bytes, &mut writer));
    }

    let warnings = clips
        .iter()
        .flat_map(BakedClip::warnings)
        .chain(motions.warnings)
        .chain(of_meshes)
        .chain(of_dynamics)
        .chain(of_rigid)
        .chain(graph.into_iter().flat_map(|graph| graph.warnings))
        .collect();
    Ok(Baked { bytes: writer.finish().map_err(Error::new)?, clips: reports, warnings })
}
