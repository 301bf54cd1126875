//! The local poses of eight characters that share a skeleton, with characters in the lanes.

use sinew_formats::records::{JointRecord, LANES};
use sinew_formats::{Mask, Row, Skeleton};
use sinew_lanes::{Affine, Invariant, Lanes, Quat, Vec3, compact};

use super::{Transform, channels};

/// Holds the moving channels, and the fixed ones only if it is *wide*. Otherwise those are read from the rest pose.
pub(crate) struct Batch<'a> {
    pub(crate) skeleton: &'a Skeleton<'a>,
    /// A row per float of the moving part, so a channel has the same index here as in a pose.
    rows: &'a mut [Row],
}

impl<'a> Batch<'a> {
    pub(crate) fn rows_needed(skeleton: &Skeleton) -> usize {
        LANES * skeleton.layout().moving.rows()
    }

    #[inline(always)]
    pub(crate) fn rows_for(skeleton: &Skeleton, is_wide: bool) -> usize {
        if is_wide { LANES * skeleton.pose_rows() } else { Self::rows_needed(skeleton) }
    }

    /// Transposes `count` poses of `height` rows, which follow one another in `poses`, into `rows`. Spare
    /// lanes repeat the last pose, so that they hold ordinary numbers.
    #[inline(always)]
    pub(crate) fn transpose<L: Lanes>(poses: &[Row], height: usize, count: usize, rows: &mut [Row]) {
        compact!({
            let rows = rows.get_mut(..LANES * height).because("a batch has a row for each of its floats");
            if count == 1 {
                for (pose, out) in poses.iter().zip(rows.as_chunks_mut::<LANES>().0) {
                    for (out, value) in out.iter_mut().zip(&pose.0) {
                        *out = L::splat(*value).row();
                    }
                }
                return;
            }
            let pose = |lane: usize| poses.get(lane.min(count.saturating_sub(1)) * height..)?.get(..height);
            if let [Some(a), Some(b), Some(c), Some(d), Some(e), Some(f), Some(g), Some(h)] =
                [pose(0), pose(1), pose(2), pose(3), pose(4), pose(5), pose(6), pose(7)]
            {
                for (row, out) in (0..height).zip(rows.as_chunks_mut::<LANES>().0) {
                    let lanes = L::load_transposed([
                        &a[row], &b[row], &c[row], &d[row], &e[row], &f[row], &g[row], &h[row],
                    ]);
                    for (out, lanes) in out.iter_mut().zip(lanes) {
                        *out = lanes.row();
                    }
                }
            }
        })
    }

    /// Makes the batch that `rows` start with a wide one, with its fixed part at rest.
    #[inline(never)]
    pub(crate) fn widen(skeleton: &Skeleton, rows: &mut [Row]) {
        let floats: &[f32] = bytemuck::cast_slice(skeleton.rest_rows());
        let fixed = rows.iter_mut().zip(floats).skip(Self::rows_needed(skeleton));
        fixed.for_each(|(row, &rest)| *row = Row([rest; LANES]));
    }

    /// One lane's joint, in a wide batch.
    pub(crate) fn joint(&self, lane: usize, joint: &JointRecord) -> Transform {
        let value = |at: u32, component: usize| {
            self.rows.get(at as usize + LANES * component).map_or(0.0, |row| row.0[lane % LANES])
        };
        Transform {
            translation: core::array::from_fn(|axis| value(joint.translation, axis)).into(),
            rotation: glam::Quat::from_array(core::array::from_fn(|axis| value(joint.rotation, axis))),
            scale: core::array::from_fn(|axis| value(joint.scale, axis)).into(),
        }
    }

    /// Replaces it.
    pub(crate) fn set_joint(
        &mut self,
        lane: usize,
        joint: &JointRecord,
        Transform { translation, rotation, scale }: Transform,
    ) {
        let channels: [(u32, &[f32]); 3] = [
            (joint.translation, &translation.to_array()),
            (joint.rotation, &rotation.to_array()),
            (joint.scale, &scale.to_array()),
        ];
        for (at, values) in channels {
            let rows = self.rows.iter_mut().skip(at as usize).step_by(LANES);
            values.iter().zip(rows).for_each(|(value, row)| row.0[lane % LANES] = *value);
        }
    }

    /// Copies the rows that it holds of one lane to the start of `pose`, and gives those.
    #[inline(always)]
    pub(super) fn copy_lane<'p>(&self, lane: usize, pose: &'p mut [Row]) -> &'p [Row] {
        let blocks = self.rows.as_chunks::<LANES>().0;
        channels::copy_lane(blocks, lane, pose);
        pose.get(..blocks.len()).unwrap_or_default()
    }

    /// Copies one lane into a whole pose.
    #[inline(never)]
    pub(crate) fn copy_pose(&self, lane: usize, pose: &mut [Row]) {
        channels::copy(pose, self.skeleton.rest_rows());
        self.copy_lane(lane, pose);
    }

    /// Rows that are transposed already. If they cover the fixed part too, that is read from them.
    pub(crate) fn over(skeleton: &'a Skeleton<'a>, rows: &'a mut [Row]) -> Self {
        Self { skeleton, rows }
    }

    /// Replaces the channel `at`, unless it is a fixed one.
    #[inline(always)]
    pub(crate) fn set<const N: usize>(&mut self, at: u32, value: [Row; N]) {
        if let Some(rows) = self.rows.get_mut(at as usize..at as usize + (N - 1) * LANES + 1) {
            for (component, value) in value.into_iter().enumerate() {
                rows[component * LANES] = value;
            }
        }
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> &[Row] {
        self.rows
    }

    #[inline(always)]
    pub(crate) fn rows_mut(&mut self) -> &mut [Row] {
        self.rows
    }

    /// Puts the joints that `mask` leaves out at rest.
    pub(crate) fn rest_outside(&mut self, mask: Mask) {
        let (rest, splat) = (self.skeleton.rest_rows(), |value: f32| Row([value; LANES]));
        for joint in self.skeleton.joint_records() {
            if channels::read(mask.rows(), joint.rotation) == [0.0] {
                self.set(joint.rotation, channels::read::<4>(rest, joint.rotation).map(splat));
                self.set(joint.translation, channels::read::<3>(rest, joint.translation).map(splat));
                self.set(joint.scale, channels::read::<3>(rest, joint.scale).map(splat));
            }
        }
    }

    /// The rotation whose channel is `at`.
    #[inline(always)]
    pub(crate) fn rotation<L: Lanes>(&self, at: u32) -> Quat<L> {
        compact!(match channels::block::<{ 3 * LANES + 1 }>(self.rows, at as usize) {
            Some(rows) => Quat {
                x: L::load(&rows[0]),
                y: L::load(&rows[LANES]),
                z: L::load(&rows[2 * LANES]),
                w: L::load(&rows[3 * LANES]),
            },
            None => Quat::splat(channels::read(self.skeleton.rest_rows(), at)),
        })
    }

    /// The translation or scale whose channel is `at`.
    #[inline(always)]
    pub(crate) fn vector<L: Lanes>(&self, at: u32) -> Vec3<L> {
        compact!(match channels::block::<{ 2 * LANES + 1 }>(self.rows, at as usize) {
            Some(rows) => {
                Vec3 { x: L::load(&rows[0]), y: L::load(&rows[LANES]), z: L::load(&rows[2 * LANES]) }
            }
            None => Vec3::splat(channels::read(self.skeleton.rest_rows(), at)),
        })
    }

    #[inline(always)]
    pub(crate) fn local<L: Lanes>(&self, joint: &JointRecord) -> Affine<L> {
        compact!(
            Affine::new(self.rotation(joint.rotation), self.vector(joint.translation))
                .scaled(self.vector(joint.scale))
        )
    }

    /// One joint's model matrix, worked out from its ancestors alone.
    #[inline(always)]
    pub(crate) fn model<L: Lanes>(&self, mut joint: u32) -> Affine<L> {
        let mut model = Affine::splat(&super::Matrix3x4::IDENTITY.0);
        while let Some(record) = self.skeleton.joint_records().get(joint as usize) {
            (model, joint) = (self.local(record).then(&model), record.parent);
        }
        model
    }

    /// Copies one lane's curves, as many as `to` holds.
    #[inline(never)]
    pub(crate) fn copy_curves(&mut self, lane: usize, to: &mut [f32]) {
        let first = LANES * self.skeleton.layout().moving.curve_start();
        to.iter_mut().zip(self.rows_mut().iter().skip(first)).for_each(|(to, row)| *to = row.0[lane % LANES]);
    }
}
