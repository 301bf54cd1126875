//! Whether a pack is the source that a body was baked for.

use sinew_formats::Pack;

use crate::error::{Error, Result};
use crate::pose::channels;

/// The baker may move a rest pose within its tolerance, which can be a loose one.
const SLACK: f32 = 0.02;

/// Only the skeleton counts, so the source's clips and graph can change without a new bake of the body.
pub(crate) fn check_source(body: &Pack, source: &Pack) -> Result {
    let tables = body
        .retarget_tables()
        .ok_or(Error::Invalid("the crowd has a source, but its pack wasn't baked to be retargeted live"))?;
    let (skeleton, known) = (source.skeleton(), tables.source_joints);
    let size = known.iter().flat_map(|joint| joint.translation).fold(0.0, |size, it| it.abs().max(size));
    let near = |now: &[f32], then: &[f32], sign: f32, slack: f32| {
        now.iter().zip(then).all(|(now, then)| (now - sign * then).abs() <= slack)
    };
    let mut joints = skeleton.joints().zip(skeleton.joint_records()).zip(known);
    let same_joints = joints.all(|((joint, record), known)| {
        let rotation = channels::read::<4>(skeleton.rest_rows(), record.rotation);
        let translation = channels::read::<3>(skeleton.rest_rows(), record.translation);
        (joint.name, record.parent) == (tables.name(known.name), known.parent)
            && [1.0, -1.0].iter().any(|&sign| near(&rotation, &known.rotation, sign, SLACK))
            && near(&translation, &known.translation, 1.0, SLACK * size)
    });
    let same_curves = tables.curves.iter().all(|copy| {
        skeleton.curves().nth(copy.source as usize).is_some_and(|it| it.name == tables.name(copy.source_name))
    });
    if skeleton.joint_count() == known.len() && same_joints && same_curves {
        return Ok(());
    }
    Err(Error::Invalid("the crowd's pack was baked for a source with another skeleton: bake it again"))
}
