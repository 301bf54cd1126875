//! What error means: how far points on a shell around each joint stray in model space.

use glam::{DAffine3, DVec3, DVec4, Vec4Swizzles};
use sinew_source::{Pose, Skeleton, Transform};

use super::BakeOptions;
use super::channel::{Channel, Kind, PerChannel};
use super::motion::Motion;
use super::reach::Reach;
use super::survey::Survey;

/// About how many tolerances a vertex may stray. Shells grow, and curves get finer, where a mesh reaches further.
const VERTEX_TOLERANCES: f64 = 2.5;

/// The largest error among some joints or curves.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Worst {
    pub error: f64,
    pub index: usize,
    pub time: f64,
}

impl Worst {
    /// The earlier of two equals, so that the result doesn't depend on how the work was split.
    fn or(self, later: Self) -> Self {
        if later.error > self.error { later } else { self }
    }

    fn among(errors: impl Iterator<Item = f64>, time: f64) -> Self {
        let errors = errors.map(|error| if error.is_nan() { f64::INFINITY } else { error });
        errors.enumerate().map(|(index, error)| Self { error, index, time }).fold(Self::default(), Self::or)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Errors {
    pub joint: Worst,
    pub curve: Worst,
}

impl Errors {
    pub fn or(self, later: Self) -> Self {
        Self { joint: self.joint.or(later.joint), curve: self.curve.or(later.curve) }
    }
}

/// The measure of one clip.
pub(super) struct Metric {
    pub tolerance: f64,
    pub curve_tolerance: f64,
    /// How far along each of a joint's own axes its shell is.
    pub shells: Vec<DVec3>,
    /// What each curve's error is a share of.
    curve_sizes: Vec<f64>,
    /// At most how many tolerances a change of 1 in a stored value is worth, if nothing makes up for it.
    pub levers: PerChannel<f64>,
}

impl Metric {
    pub fn new(motion: &Motion, survey: &Survey, meshes: &Reach, options: &BakeOptions) -> Self {
        let largest = |kind: Kind| -> Vec<DVec3> {
            survey.whole.of(kind).iter().map(|bounds| bounds.furthest_from(DVec4::ZERO).xyz()).collect()
        };
        let (scales, offsets) = (largest(Kind::Scale), largest(Kind::Translation));
        let tolerance = motion.clip.tolerance.unwrap_or(options.tolerance);
        let shells = shells(motion.skeleton, &scales, options.shell).into_iter().zip(&meshes.joints);
        let shells: Vec<DVec3> = shells.map(|(shell, reach)| shell.max(reach / VERTEX_TOLERANCES)).collect();
        let curve_size = |(size, reach): (DVec3, &f64)| {
            size.x.max(1.0).min(VERTEX_TOLERANCES * tolerance / (reach * options.curve_tolerance))
        };
        let curve_sizes: Vec<f64> =
            largest(Kind::Curve).into_iter().zip(&meshes.curves).map(curve_size).collect();

        let (above, reach) = extents(motion.skeleton, &scales, &offsets, &shells);
        let levers = PerChannel::from_fn(&motion.pose(0.0), |Channel { kind, index }| match kind {
            // A quaternion moves half as far as the angle.
            Kind::Rotation => 2.0 * above[index] * scales[index].max_element() * reach[index] / tolerance,
            Kind::Translation => above[index] / tolerance,
            Kind::Scale => {
                above[index] * motion.base_scale(index).abs().max_element() * reach[index] / tolerance
            }
            Kind::Curve => 1.0 / (curve_sizes[index] * options.curve_tolerance),
        });
        Self { tolerance, curve_tolerance: options.curve_tolerance, shells, curve_sizes, levers }
    }

    /// Of `got` against `wanted`, which are both whole poses.
    pub fn compare(&self, skeleton: &Skeleton, got: &Pose, wanted: &Pose, time: f64) -> Errors {
        self.compare_all(skeleton, [got], wanted, time)
    }

    /// The worst of several poses that share their curves. Most of a bake's time is spent here.
    pub fn compare_all<const N: usize>(
        &self,
        skeleton: &Skeleton,
        got: [&Pose; N],
        wanted: &Pose,
        time: f64,
    ) -> Errors {
        let mut models: Vec<(Matrix, [Matrix; N])> =
            vec![(Matrix::IDENTITY, [Matrix::IDENTITY; N]); wanted.joints.len()];
        let mut worst = Worst::default();
        for (index, (joint, &shell)) in skeleton.joints.iter().zip(&self.shells).enumerate() {
            let (earlier, own) = models.split_at_mut(index);
            let (above, own) = (joint.parent.map(|parent| &earlier[parent]), &mut own[0]);
            own.0.place(above.map(|it| &it.0), &wanted.joints[index]);
            for (which, (model, pose)) in own.1.iter_mut().zip(got).enumerate() {
                model.place(above.map(|it| &it.1[which]), &pose.joints[index]);
                worst = worst.or(Worst { error: model.squared_error(&own.0, shell), index, time });
            }
        }
        let (got, joint) = (got[0], Worst { error: worst.error.sqrt(), ..worst });
        let curves = got.curves.iter().zip(&wanted.curves).zip(&self.curve_sizes);
        let curves = curves.map(|((got, wanted), size)| (got - wanted).abs() / size);
        Errors { joint, curve: Worst::among(curves, time) }
    }

    /// The share of its tolerance that the worst joint or curve takes.
    pub fn share(&self, errors: Errors) -> f64 {
        (errors.joint.error / self.tolerance).max(errors.curve.error / self.curve_tolerance)
    }
}

/// The rows of an affine matrix. Plain arrays let the compiler keep them in vector registers.
#[derive(Clone, Copy)]
struct Matrix([[f64; 4]; 3]);

impl Matrix {
    const IDENTITY: Self = Self([[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]]);

    #[inline(always)]
    fn place(&mut self, parent: Option<&Self>, local: &Transform) {
        let ([x, y, z, w], scale, at) = (local.rotation.to_array(), local.scale, local.translation);
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, xy, xz, yy, yz, zz) = (x * x2, x * y2, x * z2, y * y2, y * z2, z * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        let rows: [[f64; 4]; 3] = [
            [(1.0 - (yy + zz)) * scale.x, (xy - wz) * scale.y, (xz + wy) * scale.z, at.x],
            [(xy + wz) * scale.x, (1.0 - (xx + zz)) * scale.y, (yz - wx) * scale.z, at.y],
            [(xz - wy) * scale.x, (yz + wx) * scale.y, (1.0 - (xx + yy)) * scale.z, at.z],
        ];
        for (own, above) in self.0.iter_mut().zip(&parent.unwrap_or(&Self::IDENTITY).0) {
            let shift: [f64; 4] = [0.0, 0.0, 0.0, above[3]];
            for column in 0..4 {
                own[column] = rows[0][column] * above[0]
                    + rows[1][column] * above[1]
                    + rows[2][column] * above[2]
                    + shift[column];
            }
        }
    }

    /// The square of the furthest that the joint itself or the point on any of its axes has moved.
    #[inline(always)]
    fn squared_error(&self, wanted: &Self, shell: DVec3) -> f64 {
        let (shell, mut squares) = ([shell.x, shell.y, shell.z, 0.0], [0.0; 4]);
        for (got, wanted) in self.0.iter().zip(&wanted.0) {
            for column in 0..4 {
                let moved: f64 = (got[column] - wanted[column]) * shell[column] + (got[3] - wanted[3]);
                squares[column] += moved * moved;
            }
        }
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        if squares.iter().sum::<f64>().is_nan() {
            f64::INFINITY
        } else {
            squares.into_iter().fold(0.0, larger)
        }
    }
}

/// Puts the points `shell` away in model space at rest, whatever units a scaled ancestor brings.
/// A joint that is hidden at rest by a tiny scale is taken at the size to which the clip grows it.
fn shells(skeleton: &Skeleton, largest_scales: &[DVec3], shell: f64) -> Vec<DVec3> {
    let shown = skeleton.joints.iter().zip(largest_scales).map(|(joint, &largest)| {
        let rest = joint.rest.scale.abs();
        let scale = DVec3::select((rest * 100.0).cmplt(largest), largest, rest);
        let scale = DVec3::select(scale.cmpeq(DVec3::ZERO), DVec3::ONE, scale);
        Transform { scale: scale.copysign(joint.rest.scale), ..joint.rest }
    });
    let lengths =
        |model: &DAffine3| DVec3::from_array([0, 1, 2].map(|axis| model.matrix3.col(axis).length()));
    let model = skeleton.local_to_model(&shown.collect::<Vec<Transform>>());
    model.iter().map(|model| shell / lengths(model).max(DVec3::splat(1e-30))).collect()
}

/// Bounds on how much each joint's ancestors magnify it, and on how far its subtree reaches in its own space.
fn extents(
    skeleton: &Skeleton,
    scales: &[DVec3],
    offsets: &[DVec3],
    shells: &[DVec3],
) -> (Vec<f64>, Vec<f64>) {
    let mut above: Vec<f64> = Vec::with_capacity(scales.len());
    for joint in &skeleton.joints {
        above.push(joint.parent.map_or(1.0, |parent| above[parent] * scales[parent].max_element()));
    }
    let mut reach: Vec<f64> = shells.iter().map(|shell| shell.max_element()).collect();
    for (index, joint) in skeleton.joints.iter().enumerate().rev() {
        if let Some(parent) = joint.parent {
            let through = offsets[index].length() + scales[index].max_element() * reach[index];
            reach[parent] = reach[parent].max(through);
        }
    }
    (above, reach)
}
