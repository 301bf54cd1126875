//! Runs `ufbx` within the limits, and explains its errors.

use std::borrow::Cow;
use std::collections::BTreeSet;

use ufbx::{ErrorType, LoadOpts, Progress, ProgressCb, ProgressResult, SceneRoot, WarningType};

use crate::Context;
use sinew_source::limits::MAX_JOINTS;
use sinew_source::{Error, Result, Warning};

pub(super) fn parse(bytes: &[u8], context: &Context) -> Result<SceneRoot> {
    let bytes: &[u8] = &with_line_feeds(bytes);
    // Its errors have no position, but its progress does.
    let mut position: usize = 0;
    let mut follow = |progress: &Progress| {
        position = progress.bytes_read as usize;
        ProgressResult::Continue
    };
    let options = LoadOpts {
        progress_cb: ProgressCb::Mut(&mut follow),
        progress_interval_hint: 64,
        ..options(context)
    };
    ufbx::load_memory(bytes, options)
        .map_err(|error| explain(&error, &bytes[..position.min(bytes.len())], bytes))
}

/// Each kind once. Paths and comments in a legacy encoding are common, and harmless here.
pub(super) fn warnings(file: &ufbx::Scene) -> impl Iterator<Item = Warning> {
    let relevant = file.metadata.warnings.iter().filter(|warning| warning.type_ != WarningType::BadUnicode);
    let causes: BTreeSet<&str> = relevant.map(|warning| &*warning.description).collect();
    causes.into_iter().map(Warning::new)
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(b"Kaydara")
}

/// A text whose lines end in a bare carriage return would be one long comment.
fn with_line_feeds(bytes: &[u8]) -> Cow<'_, [u8]> {
    if is_binary(bytes) || bytes.contains(&b'\n') {
        return Cow::Borrowed(bytes);
    }
    bytes.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect()
}

fn options<'a>(context: &Context) -> LoadOpts<'a> {
    let allocator =
        || ufbx::AllocatorOpts { memory_limit: context.budget.bytes_left(), ..Default::default() };
    let mut options = LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        ignore_geometry: !context.options.meshes,
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        ignore_embedded: true,
        node_depth_limit: MAX_JOINTS as u32,
        ..Default::default()
    };
    if !context.options.source_space {
        // Only the roots turn, so that a rig's joints have the same axes from any exporter.
        options.target_axes = ufbx::CoordinateAxes::right_handed_y_up();
        options.space_conversion = ufbx::SpaceConversion::AdjustTransforms;
        options.handedness_conversion_axis = ufbx::MirrorAxis::X;
    }
    options
}

fn explain(error: &ufbx::Error, read: &[u8], all: &[u8]) -> Error {
    let cause: String = match error.type_ {
        ErrorType::NodeDepthLimit => {
            return Error::new(format!("the hierarchy is deeper than the limit of {MAX_JOINTS}"));
        }
        _ if error.description.starts_with("Cyclic") => return Error::new("the hierarchy has a cycle"),
        ErrorType::BadIndex => {
            return Error::new(format!("a mesh has an index out of range ({})", error.info()));
        }
        ErrorType::TruncatedFile => "the file is cut short".to_owned(),
        ErrorType::MemoryLimit => "the data expands past the memory limit for a file of this size".to_owned(),
        _ => format!("not valid FBX, or cut short ({})", error.description),
    };
    Error::new(cause).at(if is_binary(all) {
        format!("near byte {}", read.len())
    } else {
        format!("near line {}", read.split(|&byte| byte == b'\n').count())
    })
}
