//! What the commands that draw have in common.

use std::path::{Path, PathBuf};

use sinew_runtime::{Dynamics, Mesh, Pack};

use super::subject::Subject;
use crate::Result;
use crate::render::{self, Canvas, Caption, Figure, Frame, Rehearsal, View};
use crate::source::file::ends_in;

/// Refuses another format's extension, which also keeps a slip from replacing a pack or a source.
pub(super) fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_png: bool = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("png"));
    if is_png { Ok(path) } else { Err("the picture is a PNG, so its name must end in .png") }
}

pub(super) fn is_gif(path: &Path) -> bool {
    ends_in(path, "gif")
}

pub(super) fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let refused = |_| "the picture is a PNG or a GIF, so its name must end in .png or .gif";
    if is_gif(Path::new(text)) { Ok(text.into()) } else { png_path(text).map_err(refused) }
}

/// The bytes of a GIF that lasts `seconds` or of a contact sheet, as `path` ends, and the picture's size.
pub(super) fn encode(
    path: &Path,
    figure: &Figure,
    frames: &[Frame],
    view: View,
    caption: Caption,
    seconds: f64,
) -> Result<(Vec<u8>, (u32, u32))> {
    if is_gif(path) {
        let pictures: Vec<Canvas> = render::animation(figure, frames, view)?;
        return Ok((render::to_gif(&pictures, seconds)?, pictures[0].size()));
    }
    let sheet: Canvas = render::contact_sheet(figure, frames, view, caption)?;
    Ok((sheet.to_png()?, sheet.size()))
}

pub(super) fn figure<'p>(pack: &'p Pack, meshes: Vec<Mesh<'p>>) -> Result<Figure<'p>> {
    let mut dynamics = Dynamics::default();
    dynamics.weight = 0.0;
    let rest: Frame = Rehearsal { pack, clip: None, held: &[], dynamics }.frames(&[0.0])?.remove(0);
    let joints = pack.skeleton().joints().zip(&rest.pose);
    let figure = Figure::new(joints.map(|(joint, &rest)| (joint.name, joint.parent, rest)));
    Ok(figure.with_meshes(meshes, &rest)?.with_dynamics(pack).with_sockets(pack).with_bodies(pack))
}

/// The same, with the textures of a subject that has them.
pub(super) fn dressed<'p>(subject: &Subject, pack: &'p Pack, meshes: Vec<Mesh<'p>>) -> Result<Figure<'p>> {
    let stored = if subject.rig().is_none() { crate::bake::looks_of(pack)? } else { Vec::new() };
    Ok(figure(pack, meshes)?.with_looks(subject.rig().map_or(&stored, |rig| &rig.character.meshes)))
}
