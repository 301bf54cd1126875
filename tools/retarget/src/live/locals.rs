//! Channels that follow one channel of the source through a constant map, with no need for model space.

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};
use sinew_formats::records::retarget::{TurnRecord, VectorRecord};
use sinew_source::{Character, JointTracks, Skeleton, Track, Transform};

use crate::{Plan, TranslationRule};

/// A smaller change, as a share of the rest value's size, is taken for an exporter's rounding.
const STILL: f64 = 1e-4;

/// There is one where the joint and the driven joint above it follow a source joint and its parent.
pub(super) fn turn(plan: &Plan, source: &Skeleton, target: &Skeleton, joint: usize) -> Option<TurnRecord> {
    let (from, own) = (plan.source_of(joint)?, plan.joints[joint].rotation?);
    let mut between = DQuat::IDENTITY;
    for above in target.chain(joint).skip(1) {
        let Some(rule) = plan.joints[above].rotation else {
            between = target.joints[above].rest.rotation * between;
            continue;
        };
        let before: DQuat = (rule.offsets[0] * between).conjugate();
        let column = |axis: DVec4| DVec4::from(before * DQuat::from_vec4(axis) * own.offsets[0]);
        let map = DMat4::from_cols(column(DVec4::X), column(DVec4::Y), column(DVec4::Z), column(DVec4::W));
        let record = TurnRecord {
            joint: joint as u32,
            source: from as u32,
            map: map.transpose().as_mat4().to_cols_array_2d(),
        };
        return (Some(plan.source_of(above)?) == source.joints[from].parent).then_some(record);
    }
    None
}

/// The translations and scales that the source can take off the target's rest pose.
pub(super) fn vectors(plan: &Plan, source: &Character, target: &Skeleton) -> Vec<VectorRecord> {
    let mut records: Vec<VectorRecord> = Vec::new();
    for (joint, (rules, own)) in plan.joints.iter().zip(&target.joints).enumerate() {
        let mut add = |is_scale: bool, from: usize, map: DAffine3| {
            let pick = |rest: &Transform| if is_scale { rest.scale } else { rest.translation };
            let rest: DVec3 = pick(&own.rest);
            let keys = source
                .clips
                .iter()
                .filter_map(|clip| track(&clip.joints[from], is_scale))
                .flat_map(|it| it.values.iter().copied());
            let mut values = keys.chain([pick(&source.skeleton.joints[from].rest)]);
            if values.any(|value| map.transform_point3(value).distance(rest) > STILL * rest.length()) {
                let columns = map.to_cols_array_2d();
                let map = [0, 1, 2].map(|row| columns.map(|column| column[row] as f32));
                records.push(VectorRecord {
                    joint: joint as u32,
                    source: from as u32,
                    is_scale: is_scale.into(),
                    map,
                });
            }
        };
        if let Some(TranslationRule::Local { source, matrix, offset }) = rules.translation {
            add(false, source, DAffine3::from_mat3_translation(matrix, offset));
        }
        if let Some(rule) = rules.scale {
            let matrix = DMat3::from_cols(rule.apply(DVec3::X), rule.apply(DVec3::Y), rule.apply(DVec3::Z));
            add(true, rule.source, DAffine3::from_mat3(matrix));
        }
    }
    records
}

fn track(tracks: &JointTracks, is_scale: bool) -> Option<&Track<DVec3>> {
    if is_scale { tracks.scale.as_ref() } else { tracks.translation.as_ref() }
}
