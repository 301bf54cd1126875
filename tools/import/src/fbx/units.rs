//! From the file's unit to metres, with no scale left on the joints.

use glam::{DAffine3, DVec3};
use sinew_source::{Error, Result};

use crate::scene::Scene;

/// Blender declares centimetres, writes metres, and scales every root by 100 to make up for it.
/// That scale is moved into the lengths below it, where it cancels the unit.
pub(super) fn convert(scene: &mut Scene, metres_per_unit: f64) -> Result<()> {
    if !(metres_per_unit.is_finite() && metres_per_unit > 0.0) {
        return Err(Error::new(format!("its unit is {metres_per_unit} metres long"))
            .at("UnitScaleFactor")
            .with_help("pass --source-space and --scale to set the size yourself"));
    }
    scene.metres_per_unit = Some(metres_per_unit);
    let factor: f64 = metres_per_unit.recip();
    let mut folded: Vec<bool> = vec![false; scene.nodes.len()];
    for index in scene.depth_first()? {
        let node = &mut scene.nodes[index];
        folded[index] = match node.parent {
            Some(parent) => folded[parent],
            None => node.rest.scale.abs_diff_eq(DVec3::splat(factor), 1e-4 * factor),
        };
        if !folded[index] {
            continue;
        }
        let (of_scale, of_length) =
            if node.parent.is_none() { (metres_per_unit, 1.0) } else { (1.0, factor) };
        node.rest.scale *= of_scale;
        node.rest.translation *= of_length;
        node.inverse_bind =
            node.inverse_bind.map(|matrix| DAffine3::from_scale(DVec3::splat(factor)) * matrix);
        for tracks in scene.takes.iter_mut().filter_map(|take| take.nodes.get_mut(&index)) {
            tracks.scale.iter_mut().for_each(|track| track.map_linear(|key| key * of_scale));
            tracks.translation.iter_mut().for_each(|track| track.map_linear(|key| key * of_length));
        }
    }
    for bound in scene.meshes.iter_mut().flat_map(|(_, mesh)| &mut mesh.skin) {
        if bound.joint.is_some_and(|node| folded[node]) {
            bound.inverse_bind = DAffine3::from_scale(DVec3::splat(factor)) * bound.inverse_bind;
        }
    }
    Ok(())
}
