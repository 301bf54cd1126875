//! The checked entry points to the pose maths, for engines that have their own graph.

use sinew_formats::{Clip, ClipKind, Mask, Row, Skeleton};
use sinew_lanes::{Backend, dispatch};

use super::additive::{self, Side};
use super::local::{LocalPose, check_skeleton};
use super::mask::Weights;
use super::matrix::Matrix3x4;
use super::palette::{MatrixLayout, write_palette};
use super::playback::Playback;
use super::sample::{Replace, sample};
use super::{blend, channels, hierarchy};
use crate::error::{Result, check_finite, check_fraction, check_size, check_weight};

/// Operations on the poses of one skeleton, in buffers that the caller owns.
///
/// They keep no state, allocate nothing and start no threads.
#[derive(Clone, Copy)]
pub struct Kernels<'a> {
    pub(crate) skeleton: &'a Skeleton<'a>,
    pub(crate) backend: Backend,
}

/// One pose of a weighted average.
#[derive(Clone, Debug)]
pub struct BlendInput<'a> {
    pose: LocalPose<&'a [Row]>,
    weight: f32,
    mask: Option<Mask<'a>>,
}

impl<'a> BlendInput<'a> {
    /// `weight` is a share of the total, so only its ratio to the others matters.
    pub fn new(pose: &'a LocalPose<impl AsRef<[Row]>>, weight: f32) -> Self {
        Self { pose: pose.view(), weight, mask: None }
    }

    /// Multiplies the weight by each joint's in `mask`.
    #[must_use]
    pub fn masked(self, mask: Mask<'a>) -> Self {
        Self { mask: Some(mask), ..self }
    }
}

impl<'a> Kernels<'a> {
    /// On the fastest back end.
    pub fn new(skeleton: &'a Skeleton<'a>) -> Self {
        Self::with_backend(skeleton, Backend::detect())
    }

    /// On a chosen back end.
    pub fn with_backend(skeleton: &'a Skeleton<'a>, backend: Backend) -> Self {
        Self { skeleton, backend }
    }

    /// Writes the rest pose.
    /// # Errors
    /// If `out` belongs to another skeleton.
    pub fn rest(&self, out: &mut LocalPose<impl AsRef<[Row]> + AsMut<[Row]>>) -> Result {
        channels::copy(out.rows_mut(self.skeleton)?, self.skeleton.rest_rows());
        Ok(())
    }

    /// Writes the pose of `clip` at `time`, in seconds. An additive clip gives a difference.
    /// # Errors
    /// If the clip or `out` belongs to another skeleton, or the time isn't finite.
    pub fn sample(
        &self,
        clip: Clip,
        time: f64,
        playback: Playback,
        out: &mut LocalPose<impl AsRef<[Row]> + AsMut<[Row]>>,
    ) -> Result {
        self.sample_rows(clip, time, playback, out.rows_mut(self.skeleton)?)
    }

    /// Writes `pose`, which belongs to `from`: another bake of the same skeleton. Curves that it lacks take their rest values.
    /// # Errors
    /// If `from` has other joints, which the error names, or a pose doesn't belong to its skeleton.
    pub fn convert(
        &self,
        from: &Skeleton,
        pose: &LocalPose<impl AsRef<[Row]>>,
        out: &mut LocalPose<impl AsRef<[Row]> + AsMut<[Row]>>,
    ) -> Result {
        super::relayout::check_same_joints(self.skeleton, from)?;
        let source = pose.rows(from)?;
        self.rest(out)?;
        super::relayout::copy((from, source), (self.skeleton, out.rows_mut(self.skeleton)?));
        Ok(())
    }

    /// Writes the weighted average of `inputs`. A joint that has no weight takes its rest pose.
    ///
    /// Rotations take the shortest arc, whatever their signs. The order of the inputs matters only
    /// when a joint's rotations are spread over more than half a turn: each is then taken on the
    /// side of the sum of those before it.
    /// # Errors
    /// If a pose or a mask belongs to another skeleton, or a weight is negative or not finite.
    pub fn blend(
        &self,
        inputs: &[BlendInput],
        out: &mut LocalPose<impl AsRef<[Row]> + AsMut<[Row]>>,
    ) -> Result {
        self.blend_rows(inputs, out.rows_mut(self.skeleton)?)
    }

    /// Moves `pose` toward `layer` by `weight`, from 0 to 1, times each joint's weight in `mask`.
    /// # Errors
    /// If a pose or the mask belongs to another skeleton, or the weight is outside 0 to 1.
    pub fn overlay(
        &self,
        pose: &mut LocalPose<impl AsRef<[Row]> + AsMut<[Row]>>,
        layer: &LocalPose<impl AsRef<[Row]>>,
        weight: f32,
        mask: Option<Mask>,
    ) -> Result {
        self.layer_rows(pose.rows_mut(self.skeleton)?, layer.rows(self.skeleton)?, weight, mask, None)
    }

    /// Adds `weight`, from 0 to 1, of a local `difference` to `pose`.
    /// # Errors
    /// If a pose or the mask belongs to another skeleton, or the weight is outside 0 to 1.
    pub fn add(
        &self,
        pose: &mut LocalPose<impl AsRef<[Row]> + AsMut<[Row]>>,
        difference: &LocalPose<impl AsRef<[Row]>>,
        weight: f32,
        mask: Option<Mask>,
    ) -> Result {
        let (pose, difference) = (pose.rows_mut(self.skeleton)?, difference.rows(self.skeleton)?);
        self.layer_rows(pose, difference, weight, mask, Some(Side::Local))
    }

    /// As [`add`](Self::add), for a difference whose rotations are in model space: an aim offset
    /// points the same way however the spine below it leans.
    /// # Errors
    /// If a pose or the mask belongs to another skeleton, or the weight is outside 0 to 1.
    pub fn add_in_mesh_space(
        &self,
        pose: &mut LocalPose<impl AsRef<[Row]> + AsMut<[Row]>>,
        difference: &LocalPose<impl AsRef<[Row]>>,
        weight: f32,
        mask: Option<Mask>,
    ) -> Result {
        let (pose, difference) = (pose.rows_mut(self.skeleton)?, difference.rows(self.skeleton)?);
        self.layer_rows(pose, difference, weight, mask, Some(Side::Mesh))
    }

    /// Replaces `pose` by the local difference that [`add`](Self::add) turns `reference` back into it with.
    /// # Errors
    /// If a pose belongs to another skeleton.
    pub fn subtract(
        &self,
        pose: &mut LocalPose<impl AsRef<[Row]> + AsMut<[Row]>>,
        reference: &LocalPose<impl AsRef<[Row]>>,
    ) -> Result {
        self.subtract_rows(pose.rows_mut(self.skeleton)?, reference.rows(self.skeleton)?);
        Ok(())
    }

    /// Writes each joint's model matrix.
    /// # Errors
    /// If the pose belongs to another skeleton, or the output is too short.
    pub fn local_to_model(&self, pose: &LocalPose<impl AsRef<[Row]>>, model: &mut [Matrix3x4]) -> Result {
        self.rows_to_model(pose.rows(self.skeleton)?, model)
    }

    /// Writes the skinning palette: each model matrix times its joint's inverse bind matrix.
    /// `out` needs [`MatrixLayout::size`] bytes, at any alignment.
    /// # Errors
    /// If a buffer is too short, or the layout doesn't suit the skeleton.
    pub fn palette(&self, model: &[Matrix3x4], layout: &MatrixLayout, out: &mut [u8]) -> Result {
        self.check_model(model)?;
        layout.check(self.skeleton)?;
        check_size("palette", layout.size(self.skeleton), out.len())?;
        dispatch!(self.backend, L => write_palette::<L>(self.skeleton, model, layout, out));
        Ok(())
    }
}

/// Not generic, so that the SIMD code is compiled once, in this crate.
impl Kernels<'_> {
    fn sample_rows(&self, clip: Clip, time: f64, playback: Playback, out: &mut [Row]) -> Result {
        check_skeleton("clip", clip.skeleton_id(), self.skeleton)?;
        check_finite("time", time)?;
        let layout = self.skeleton.layout();
        let (moving, fixed) = out.split_at_mut(layout.moving.rows());
        match clip.kind() {
            ClipKind::Pose => channels::copy(fixed, &self.skeleton.rest_rows()[moving.len()..]),
            _ => channels::fill_identity(layout.fixed, fixed),
        }
        let time = playback.clip_time(time, clip.duration());
        dispatch!(self.backend, L => sample::<L>(clip, time, Replace(moving)));
        Ok(())
    }

    fn blend_rows(&self, inputs: &[BlendInput], out: &mut [Row]) -> Result {
        let mut heaviest = f32::MIN_POSITIVE;
        for input in inputs {
            input.pose.rows(self.skeleton)?;
            check_weight(input.weight)?;
            self.check_mask(input.mask)?;
            heaviest = heaviest.max(input.weight);
        }
        for (part, first) in self.skeleton.layout().parts() {
            let inputs = inputs.iter().filter(|input| input.weight > 0.0).map(|input| {
                let rows = input.pose.rows(self.skeleton).map_or(&[][..], |rows| &rows[first..]);
                (rows, Weights::new(input.weight / heaviest, input.mask.map(|mask| mask.rows()), first))
            });
            let (rest, out) = (&self.skeleton.rest_rows()[first..], &mut out[first..]);
            dispatch!(self.backend, L => blend::average::<L>(part, inputs, rest, out));
        }
        Ok(())
    }

    /// Adds on `side`, or overlays.
    fn layer_rows(
        &self,
        pose: &mut [Row],
        layer: &[Row],
        weight: f32,
        mask: Option<Mask>,
        side: Option<Side>,
    ) -> Result {
        check_fraction(weight)?;
        self.check_mask(mask)?;
        if weight == 0.0 {
            return Ok(());
        }
        let (joints, parts) = (self.skeleton.joint_records(), self.skeleton.layout().parts());
        if side == Some(Side::Mesh) {
            additive::chain_rotations(joints, pose);
        }
        for (part, first) in parts {
            let (pose, layer, weights) = (
                &mut pose[first..],
                &layer[first..],
                Weights::new(weight, mask.map(|mask| mask.rows()), first),
            );
            dispatch!(self.backend, L => match side {
                Some(side) => additive::add::<L>(part, pose, layer, weights, side),
                None => blend::overlay::<L>(part, pose, layer, weights),
            });
        }
        if side == Some(Side::Mesh) {
            additive::unchain_rotations(joints, pose);
        }
        for (part, first) in parts {
            dispatch!(self.backend, L => blend::normalize::<L>(part, &mut pose[first..]));
        }
        Ok(())
    }

    fn subtract_rows(&self, pose: &mut [Row], reference: &[Row]) {
        for (part, first) in self.skeleton.layout().parts() {
            dispatch!(self.backend, L => additive::subtract::<L>(part, &mut pose[first..], &reference[first..]));
        }
    }

    fn rows_to_model(&self, pose: &[Row], model: &mut [Matrix3x4]) -> Result {
        self.check_model(model)?;
        dispatch!(self.backend, L => hierarchy::local_to_model::<L>(self.skeleton.joint_records(), pose, model));
        Ok(())
    }

    fn check_model(&self, model: &[Matrix3x4]) -> Result {
        check_size("model pose", self.skeleton.joint_count() * size_of::<Matrix3x4>(), size_of_val(model))
    }

    fn check_mask(&self, mask: Option<Mask>) -> Result {
        mask.map_or(Ok(()), |mask| check_skeleton("mask", mask.skeleton_id(), self.skeleton))
    }
}
