//! A mirror as the runtime applies it: where each float comes from, and constants for each block.

use glam::{DMat3, DVec4};
use sinew_formats::records::{LANES, MirrorJoint, MirrorRecord, MirrorSource};
use sinew_formats::{PackWriter, Row};
use sinew_source::edit::Mirror;

use crate::channel::{Channel, Kind};
use crate::layout::{Block, Layout};

/// The channel whose value `channel` takes. Where either moves, both must be in the moving part.
pub(crate) fn mirrored_partner(mirror: &Mirror, Channel { kind, index }: Channel) -> Channel {
    Channel {
        kind,
        index: if kind == Kind::Curve { mirror.curves[index] } else { mirror.joints[index].partner },
    }
}

pub(super) fn write(mirror: &Mirror, layout: &Layout, with_fixed_part: bool, writer: &mut PackWriter) {
    write_part(mirror, layout, &layout.moving, writer);
    if with_fixed_part {
        write_part(mirror, layout, &layout.fixed, writer);
    }
    writer.push(&Vec::from_iter(mirror.joints.iter().map(|joint| MirrorJoint(joint.partner as u32))));
}

fn write_part(mirror: &Mirror, layout: &Layout, blocks: &[Block], writer: &mut PackWriter) {
    let mut constants: Vec<Row> = Vec::new();
    for block in blocks {
        for (component, row) in block.rows().enumerate() {
            // Spare lanes keep their own value.
            let mut sources = MirrorSource(std::array::from_fn(|lane| (LANES * row + lane) as u32));
            for (source, channel) in sources.0.iter_mut().zip(block.channels()) {
                let is_scale: bool = channel.kind == Kind::Scale;
                let from: usize =
                    if is_scale { mirror.joints[channel.index].scale_axes[component] } else { component };
                *source = (layout.places[mirrored_partner(mirror, channel)] + LANES * from) as u32;
            }
            writer.push(&[sources]);
        }
        constants.extend(block_constants(mirror, block));
    }
    let constants = writer.push(&constants);
    writer.push(&[MirrorRecord { constants, axis: mirror.axis as u32 }]);
}

fn block_constants(mirror: &Mirror, block: &Block) -> Vec<Row> {
    let of_lane = |lane: usize| -> Vec<f64> {
        let joint =
            block.lanes.get(lane).filter(|_| block.kind != Kind::Curve).map(|&joint| &mirror.joints[joint]);
        let vectors: Vec<DVec4> = match (block.kind, joint) {
            (Kind::Rotation, Some(joint)) => vec![joint.before.into(), joint.after.into()],
            (Kind::Rotation, None) => vec![DVec4::W; 2],
            (Kind::Translation, Some(joint)) => {
                let matrix: DMat3 = DMat3::from_quat(joint.before) * joint.translation_sign;
                (0..3).map(|row| matrix.row(row).extend(joint.translation_offset[row])).collect()
            }
            (Kind::Translation, None) => vec![DVec4::ZERO; 3],
            (Kind::Scale, Some(joint)) => {
                return joint.scale_factor.to_array().map(|factor| [factor, 0.0]).concat();
            }
            _ => return [1.0, 0.0].repeat(block.kind.components()),
        };
        vectors.iter().flat_map(DVec4::to_array).collect()
    };
    let lanes: [Vec<f64>; LANES] = std::array::from_fn(of_lane);
    (0..lanes[0].len()).map(|row| Row(lanes.each_ref().map(|lane| lane[row] as f32))).collect()
}
