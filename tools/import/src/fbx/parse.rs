//! Runs `ufbx` within the limits, and explains its errors.

use std::borrow::Cow;
use std::collections::BTreeSet;

use sinew_source::limits::MAX_JOINTS;
use sinew_source::{Error, Result, Warning};
use ufbx::{ErrorType, LoadOpts, Progress, ProgressCb, ProgressResult, SceneRoot, WarningType};

use super::names::Names;
use crate::{Context, Encoding};

pub(super) fn parse(bytes: &[u8], context: &Context) -> Result<(SceneRoot, Names)> {
    let stated: Option<Encoding> = Some(context.options.encoding).filter(|&it| it != Encoding::default());
    let names = Names { encoding: stated.filter(|_| is_binary(bytes)), garbled: None.into() };
    // Paths and comments in another encoding are common, and harmless: only the names are checked.
    let text = (!is_binary(bytes)).then(|| with_line_feeds(context.options.encoding.decode_lossy(bytes)));
    let bytes: &[u8] = text.as_deref().map_or(bytes, str::as_bytes);
    // Its errors have no position, but its progress does.
    let mut position: usize = 0;
    let mut follow = |progress: &Progress| {
        position = progress.bytes_read as usize;
        ProgressResult::Continue
    };
    let options = LoadOpts {
        progress_cb: ProgressCb::Mut(&mut follow),
        progress_interval_hint: 64,
        retain_dom: names.encoding.is_some(),
        ..options(context)
    };
    let file = ufbx::load_memory(bytes, options);
    Ok((file.map_err(|error| explain(&error, &bytes[..position.min(bytes.len())], bytes))?, names))
}

/// Each kind once. Bad names and indices are dealt with where they are used.
pub(super) fn warnings(file: &ufbx::Scene) -> impl Iterator<Item = Warning> {
    let is_relevant =
        |it: &&ufbx::Warning| !matches!(it.type_, WarningType::BadUnicode | WarningType::IndexClamped);
    let causes: BTreeSet<&str> =
        file.metadata.warnings.iter().filter(is_relevant).map(|it| &*it.description).collect();
    let caches = (!file.cache_deformers.is_empty()).then(|| {
        Warning::new("its vertex caches are left out")
            .with_help("`sinew decompose` turns a PC2 or MDD cache into bones")
    });
    causes.into_iter().map(Warning::new).chain(caches)
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(b"Kaydara")
}

/// A text whose lines end in a bare carriage return would be one long comment.
fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.contains('\n') { text } else { text.replace('\r', "\n").into() }
}

fn options<'a>(context: &Context) -> LoadOpts<'a> {
    let allocator =
        || ufbx::AllocatorOpts { memory_limit: context.budget.bytes_left(), ..Default::default() };
    let mut options = LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        ignore_geometry: !context.options.meshes,
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        ignore_embedded: !context.options.looks,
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
        ErrorType::TruncatedFile => "the file is cut short".to_owned(),
        ErrorType::MemoryLimit => "the data expands past the memory limit for a file of this size".to_owned(),
        _ if !is_binary(all) && all.iter().take(64).filter(|&&byte| byte == 0).count() > 24 => {
            return Error::new("it is not binary FBX, and the encoding of its text is not UTF-8")
                .with_help(Encoding::HELP);
        }
        _ => format!("not valid FBX, or cut short ({})", error.description),
    };
    Error::new(cause).at(if is_binary(all) {
        format!("near byte {}", read.len())
    } else {
        format!("near line {}", read.split(|&byte| byte == b'\n').count())
    })
}
