//! Morph targets. glTF has neither in-betweens nor vertex caches, so each shape and each frame becomes a target.

use std::ops::Range;

use serde_json::{Value, json};
use sinew_formats::records::mesh::MorphRecord;
use sinew_runtime::{Curve, Matrix3x4, Mesh, MorphDelta};
use sinew_source::{Error, Result};

use super::document::Document;
use crate::evaluate::deform;

pub(super) struct Target {
    pub name: String,
    /// How its weight follows its curve.
    pub weight: MorphRecord,
    deltas: Vec<MorphDelta>,
    tangents: Vec<[f32; 3]>,
}

/// A weight that is its curve's value.
pub(super) fn plain_weight(curve: usize) -> MorphRecord {
    MorphRecord {
        curve: curve as u32,
        peak: 1.0,
        range: [f32::MIN, f32::MAX],
        ..bytemuck::Zeroable::zeroed()
    }
}

/// A curve's name without that of its mesh.
pub(super) fn name_of<'a>(curve: Curve<'a>) -> &'a str {
    let own = curve.morph.and_then(|(node, _)| curve.name.strip_prefix(node)?.strip_prefix('.'));
    own.unwrap_or(curve.name)
}

pub(super) fn of(mesh: Mesh) -> Result<Vec<Target>> {
    if let Some((cache, _)) = mesh.cache() {
        return (1..mesh.cache_frames()).map(|frame| of_frame(mesh, cache.curve as usize, frame)).collect();
    }
    let curves: Vec<Curve> = mesh.skeleton().curves().collect();
    let targets = mesh.morphs().zip(mesh.morph_records()).map(|(morph, &weight)| {
        let name: &str = name_of(curves[morph.curve()]);
        Ok(Target {
            name: if weight.peak == 1.0 { name.into() } else { format!("{name}@{}", weight.peak) },
            weight,
            deltas: morph.deltas().map_err(Error::new)?.to_vec(),
            tangents: morph.tangent_deltas().iter().map(|delta| delta.0).collect(),
        })
    });
    targets.collect()
}

fn of_frame(mesh: Mesh, curve: usize, frame: usize) -> Result<Target> {
    // In the bind pose the skin changes nothing.
    let mut model = vec![Matrix3x4::IDENTITY; mesh.skeleton().joint_count()];
    for (joint, bind) in mesh.skin().filter_map(|bound| Some((bound.joint?, Matrix3x4(*bound.inverse_bind))))
    {
        model[joint] = glam::Affine3A::from(bind).inverse().into();
    }
    let peak = frame as f32;
    let points = deform(mesh, &model, &vec![peak; mesh.skeleton().curves().len()])?;
    let deltas =
        points.iter().zip(mesh.vertices()).zip(0..).map(|(([position, normal], from), vertex)| MorphDelta {
            position: (position - glam::Vec3::from(from.position)).into(),
            normal: (normal - glam::Vec3::from(from.normal)).into(),
            vertex,
            reserved: 0,
        });
    let (zeros, last) = ([peak - 1.0, peak + 1.0], (mesh.cache_frames() - 1) as f32);
    let weight = MorphRecord { peak, zeros, range: [zeros[0], zeros[1].min(last)], ..plain_weight(curve) };
    Ok(Target { name: format!("frame{frame}"), weight, deltas: deltas.collect(), tangents: Vec::new() })
}

impl Target {
    /// For one primitive's `vertices`.
    pub(super) fn write(&self, vertices: Range<usize>, document: &mut Document) -> Value {
        let [start, end] = [vertices.start, vertices.end]
            .map(|at| self.deltas.partition_point(|it| (it.vertex as usize) < at));
        let deltas: &[MorphDelta] = &self.deltas[start..end];
        let indices: Vec<u32> = deltas.iter().map(|delta| delta.vertex - vertices.start as u32).collect();
        let mut sparse = |values: Vec<[f32; 3]>| document.sparse_vectors(vertices.len(), &indices, &values);
        let mut target = json!({
            "POSITION": sparse(deltas.iter().map(|delta| delta.position).collect()),
            "NORMAL": sparse(deltas.iter().map(|delta| delta.normal).collect()),
        });
        if !self.tangents.is_empty() {
            target["TANGENT"] = sparse(self.tangents[start..end].to_vec()).into();
        }
        target
    }
}
