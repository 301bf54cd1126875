//! Writes the skeleton with its masks and sockets.

use glam::{DAffine3, DVec4};
use sinew_formats::records::{
    CurveRecord, InverseBind, JointRecord, MaskRecord, SkeletonRecord, SocketRecord,
};
use sinew_formats::{PackWriter, Row};
use sinew_source::fields::{index_or_none, matrix_rows};
use sinew_source::{Error, Mask, Pose, Result, Skeleton, Socket};
use xxhash_rust::xxh3::Xxh3;

use super::channel::{Channel, Kind};
use super::layout::Layout;

pub(super) struct BakedSkeleton<'a> {
    pub source: &'a Skeleton,
    pub layout: Layout,
    rest: Vec<Row>,
    pub inverse_binds: Vec<InverseBind>,
}

impl<'a> BakedSkeleton<'a> {
    pub fn new(source: &'a Skeleton, rest: &Pose, layout: Layout) -> Self {
        let joints = source.joints.iter().zip(source.local_to_model(&rest.joints));
        let inverse_binds = joints.map(|(joint, model)| {
            // A joint that is scaled to nothing at rest, or to 1e-12 as Maya has it, has no usable inverse.
            let of_rest = || {
                Some(model.inverse())
                    .filter(|inverse| inverse.to_cols_array().iter().all(|it| it.abs() < 1e9))
            };
            InverseBind(matrix_rows(joint.inverse_bind.or_else(of_rest).unwrap_or(DAffine3::IDENTITY)))
        });
        Self { source, rest: layout.pose_rows(rest), inverse_binds: inverse_binds.collect(), layout }
    }

    pub fn write(&self, writer: &mut PackWriter) {
        let mut id = Xxh3::new();
        for (index, joint) in self.source.joints.iter().enumerate() {
            let [rotation, translation, scale] =
                Kind::OF_JOINTS.map(|kind| self.layout.places[Channel { kind, index }] as u32);
            let parent = index_or_none(joint.parent);
            let name = writer.push_name(&joint.name);
            writer.push(&[JointRecord { name, parent, rotation, translation, scale }]);
            id.update(bytemuck::cast_slice(&[name.len, parent, rotation, translation, scale]));
            id.update(joint.name.as_bytes());
        }
        for curve in &self.source.curves {
            let record = CurveRecord {
                name: writer.push_name(&curve.name),
                morph_node: writer.push_name(curve.morph.as_ref().map_or("", |morph| &morph.node)),
                morph_index: index_or_none(curve.morph.as_ref().map(|morph| morph.index)),
                flags: 0,
            };
            writer.push(&[record]);
            id.update(&record.name.len.to_le_bytes());
            id.update(curve.name.as_bytes());
        }
        id.update(bytemuck::bytes_of(&self.layout.shape));
        id.update(bytemuck::cast_slice(&self.rest));
        writer.push(&self.inverse_binds);
        let rest = writer.push(&self.rest);
        writer.push(&[SkeletonRecord { id: id.digest(), layout: self.layout.shape, rest }]);
    }

    pub fn write_sockets(&self, sockets: &[Socket], writer: &mut PackWriter) -> Result<()> {
        for Socket { name, joint, offset } in sockets {
            let missing =
                || Error::new(format!("there is no joint named {joint:?}")).at(format!("socket {name:?}"));
            let joint: u32 = self.source.find_joint(joint).ok_or_else(missing)? as u32;
            let name = writer.push_name(name);
            writer.push(&[SocketRecord { offset: matrix_rows(*offset), name, joint }]);
        }
        Ok(())
    }

    pub fn write_masks(&self, masks: &[Mask], writer: &mut PackWriter) {
        for mask in masks {
            let weight = |Channel { kind, index }| {
                DVec4::splat(if kind == Kind::Curve { mask.curves[index] } else { mask.joints[index] })
            };
            let weights = writer.push(&self.layout.rows(weight, |_| DVec4::ZERO));
            let name = writer.push_name(&mask.name);
            writer.push(&[MaskRecord { name, weights }]);
        }
    }
}
