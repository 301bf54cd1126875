//! The samples and weights that don't come straight from the crowd's pack: added clips and pose inputs. They are the
//! only things that can move the fixed part of a pose.

use sinew_formats::{Clip, ClipKind, Row, Skeleton};
use sinew_lanes::{Lanes, outlined};

use super::clips::{Clips, FIRST_INPUT};
use super::command::Command;
use super::input::Input;
use super::key_cache::ClipId;
use super::library::ReadyClip;
use super::mask::Weights;
use super::sample::{Replace, sample};
use super::{blend, channels, relayout};

/// What a character has of its own, beside its commands.
#[derive(Clone, Copy)]
pub(crate) struct OwnRows<'r> {
    /// Those of its transitions.
    pub(crate) offsets: &'r [Row],
    pub(crate) inputs: &'r [Row],
}

/// The rows that [`sample_indirectly`] needs.
pub(super) fn spare_rows(skeleton: &Skeleton) -> usize {
    skeleton.pose_rows() + relayout::most_rows(skeleton)
}

/// Fills `pose`, which is the rows of a whole pose from `first` on.
#[inline(always)]
pub(super) fn sample_indirectly<L: Lanes>(
    (clips, own): (&Clips, &OwnRows),
    command: &Command,
    (pose, first): (&mut [Row], usize),
    spare: &mut [Row],
) -> Option<()> {
    outlined!({
        let (skeleton, number) = (clips.skeleton(), usize::from(command.clip));
        let (whole, spare) = spare.split_at_mut_checked(skeleton.pose_rows())?;
        let clip = clips.clip(number);
        let lies_alike = clip.is_some_and(|clip| clip.skeleton_id() == skeleton.id());
        // Such a clip writes every row of the moving part, so nothing needs filling or copying.
        let is_direct = lies_alike && first == 0 && pose.len() == skeleton.layout().moving.rows();
        if !is_direct {
            fill_neutral(skeleton, clip, whole);
        }
        if let Some((clip, entry)) = clip.zip(clips.entry(number)) {
            if !lies_alike {
                fill_neutral(clip.skeleton(), Some(clip), spare);
            }
            let room: &mut [Row] = if lies_alike { whole } else { spare };
            let sink = Replace(if is_direct { &mut *pose } else { room });
            if entry.is_resident() {
                let id = ClipId { owner: ClipId::ADDED, index: (number - clips.own_count()) as u16 };
                ReadyClip::new(clip, id, clips.cache.page_rows()).sample::<L>(
                    clips.cache,
                    command.time,
                    sink,
                );
            } else {
                sample::<L>(clip.stand_in()?, command.time, sink);
            }
            if is_direct {
                return Some(());
            }
            if !lies_alike {
                relayout::copy((clip.skeleton(), spare), (skeleton, whole));
            }
        } else if let Some(input) = input_of(clips, own, command.clip) {
            channels::copy(whole, input.earlier);
            let weights = Weights { weight: input.fraction(command.time), mask: None };
            for (part, first) in skeleton.layout().parts() {
                blend::overlay::<L>(part, whole.get_mut(first..)?, input.later.get(first..)?, weights);
                blend::normalize::<L>(part, whole.get_mut(first..)?);
            }
        }
        channels::copy(pose, whole.get(first..)?);
        Some(())
    })
}

fn input_of<'r>(clips: &Clips, own: &OwnRows<'r>, number: u16) -> Option<Input<'r>> {
    Input::new(clips.skeleton(), own.inputs, number.checked_sub(FIRST_INPUT)?.into())
}

/// What `clip` gives for the channels that it doesn't store.
#[inline(never)]
fn fill_neutral(skeleton: &Skeleton, clip: Option<Clip>, pose: &mut [Row]) {
    if clip.is_none_or(|clip| clip.kind() == ClipKind::Pose) {
        return channels::copy(pose, skeleton.rest_rows());
    }
    for (part, first) in skeleton.layout().parts() {
        channels::fill_identity(part, pose.get_mut(first..).unwrap_or_default());
    }
}

/// Multiplies `weights`, which are for the rows from `first` on, by the second mask of a layer's command.
#[inline(never)]
pub(super) fn with_second_mask<'r>(
    (clips, own): (&Clips, &OwnRows),
    command: &Command,
    (weights, first): (Weights<'r>, usize),
    room: &'r mut [Row],
) -> Weights<'r> {
    let of_pack = || clips.mask_rows(usize::from(command.clip).wrapping_sub(1));
    let second = input_of(clips, own, command.clip).map(|input| input.weights).or_else(of_pack);
    let Some(second) = second.and_then(|rows| rows.get(first..)) else { return weights };
    channels::copy(room, second);
    for (row, mask) in room.iter_mut().zip(weights.mask.unwrap_or_default()) {
        row.0 = core::array::from_fn(|lane| row.0[lane] * mask.0[lane]);
    }
    Weights { mask: Some(room), ..weights }
}
