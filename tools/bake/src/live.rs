//! Writes the tables of live retargeting.

use sinew_formats::PackWriter;
use sinew_formats::records::NONE;
use sinew_formats::records::retarget::{CurveCopy, PlaceRecord, SourceJoint};
use sinew_source::Character;
use sinew_source::fields::{floats, index_or_none};

use super::channel::{Channel, Kind};

/// Those that it changes.
pub(super) fn channels(character: &Character) -> Vec<Channel> {
    let Some(live) = &character.live_retarget else { return Vec::new() };
    let channel = |kind: Kind, joint: u32| Channel { kind, index: joint as usize };
    // A place that takes its parent's frame only carries others.
    let is_driven = |place: &&PlaceRecord| place.between[0] != place.parent;
    let turned =
        live.turns.iter().map(|it| it.joint).chain(live.places.iter().filter(is_driven).map(|it| it.joint));
    let moved =
        live.places.iter().filter(|it| it.follows != NONE).map(|it| channel(Kind::Translation, it.joint));
    let mapped = live
        .vectors
        .iter()
        .map(|it| channel(if it.is_scale == 0 { Kind::Translation } else { Kind::Scale }, it.joint));
    turned.map(|joint| channel(Kind::Rotation, joint)).chain(moved).chain(mapped).collect()
}

pub(super) fn write(character: &Character, writer: &mut PackWriter) {
    let Some(live) = &character.live_retarget else { return };
    for joint in &live.source.joints {
        let record = SourceJoint {
            name: writer.push_name(&joint.name),
            parent: index_or_none(joint.parent),
            rotation: joint.rest.rotation.as_quat().to_array(),
            translation: floats(joint.rest.translation),
        };
        writer.push(&[record]);
    }
    for (curve, source) in (0..).zip(&live.curves).filter_map(|(curve, source)| Some((curve, (*source)?))) {
        let source_name = writer.push_name(&live.source.curves[source].name);
        writer.push(&[CurveCopy { curve, source: source as u32, source_name }]);
    }
    writer.push(&[live.record]);
    writer.push(&live.counterparts);
    writer.push(&live.turns);
    writer.push(&live.vectors);
    writer.push(&live.reads);
    writer.push(&live.places);
    writer.push(&live.legs);
}
