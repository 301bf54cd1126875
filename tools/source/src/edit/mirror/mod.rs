//! Swapping left and right.
//!
//! With `M` the reflection and `O` a joint's axes in a symmetric pose, the mirror image of the
//! partner's model matrix is `M * model[partner] * C`, where `C = O[partner]⁻¹ * M * O[joint]` puts
//! the joint's own axes back. In local terms that is `C[parent]⁻¹ * local[partner] * C[joint]`,
//! whichever way a rigger pointed the axes.

mod apply;
mod axes;
mod pairs;

use glam::{DAffine3, DMat3, DQuat, DVec3};

pub use crate::mirror::{Mirror, MirrorJoint};
use crate::{Error, Result, Skeleton, Transform};

/// What [`Mirror::new`] shouldn't find out for itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MirrorOptions {
    /// Joints that are partners whatever their names.
    pub pairs: Vec<[usize; 2]>,
    /// The model axis that runs from side to side: 0, 1 or 2. By default, the one that partners differ on.
    pub axis: Option<usize>,
    /// A pose that is its own mirror image. By default the rest or the bind pose, whichever is more so.
    pub pose: Option<Vec<Transform>>,
}

impl Mirror {
    /// With more [`asymmetry`](Self::asymmetry) than this, how the sides' axes relate is a guess.
    pub const POSED: f64 = 0.03;

    /// With the pairs that the joints' names give.
    pub fn of(skeleton: &Skeleton) -> Self {
        let partners = pairs::partners(skeleton, &[]).unwrap_or_default();
        Self::with_partners(skeleton, &partners, &MirrorOptions::default())
    }

    /// # Errors
    /// If the options don't fit the skeleton.
    pub fn new(skeleton: &Skeleton, options: &MirrorOptions) -> Result<Self> {
        let whole: bool = options.pose.as_ref().is_none_or(|pose| pose.len() == skeleton.joints.len());
        if !whole || options.axis > Some(2) {
            return Err(Error::new("a mirror needs an axis from 0 to 2, and a pose of every joint"));
        }
        Ok(Self::with_partners(skeleton, &pairs::partners(skeleton, &options.pairs)?, options))
    }

    /// Whether any joint has a partner other than itself.
    pub fn has_pairs(&self) -> bool {
        self.joints.iter().enumerate().any(|(index, joint)| joint.partner != index)
    }

    fn with_partners(skeleton: &Skeleton, partners: &[Option<usize>], options: &MirrorOptions) -> Self {
        let judged =
            |pose: Vec<Transform>| (symmetry(&skeleton.local_to_model(&pose), partners, options.axis), pose);
        let ((axis, asymmetry), pose) = options.pose.clone().map(judged).unwrap_or_else(|| {
            let (at_rest, as_bound) = (judged(skeleton.rest_pose().joints), judged(bind_pose(skeleton)));
            if as_bound.0.1 + 1e-4 < at_rest.0.1 { as_bound } else { at_rest }
        });
        let mut corrections: Vec<Option<DMat3>> = axes::measured(skeleton, &pose, partners, axis);
        let is_posed: bool = options.pose.is_none() && asymmetry > Self::POSED;
        if is_posed {
            axes::square(skeleton, &pose, partners, &mut corrections);
        }
        let of_joint = |joint: usize| {
            let above = skeleton.joints[joint]
                .parent
                .map_or(Some(axes::reflection(axis)), |parent| corrections[parent]);
            let mirror = MirrorJoint::new(&pose, [joint, partners[joint]?], above?, corrections[joint]?);
            // Hips that rest off the middle are then part of the pose, and not of the build.
            let is_shifted: bool = is_posed && mirror.partner == joint;
            Some(if is_shifted { MirrorJoint { translation_offset: DVec3::ZERO, ..mirror } } else { mirror })
        };
        let joints = (0..pose.len()).map(|joint| of_joint(joint).unwrap_or(MirrorJoint::unchanged(joint)));
        Self { axis, joints: joints.collect(), curves: pairs::curve_partners(skeleton), asymmetry }
    }
}

/// The pose that the skin was bound in, below the joints where that is known.
fn bind_pose(skeleton: &Skeleton) -> Vec<Transform> {
    let local = |joint: &crate::Joint| {
        let matrix: DAffine3 = skeleton.joints[joint.parent?].inverse_bind? * joint.inverse_bind?.inverse();
        matrix.is_finite().then(|| Transform::from_affine_like(matrix, joint.rest.scale))
    };
    skeleton.joints.iter().map(|joint| local(joint).unwrap_or(joint.rest)).collect()
}

/// The axis from side to side, and how far partners are from differing along it alone.
fn symmetry(model: &[DAffine3], partners: &[Option<usize>], axis: Option<usize>) -> (usize, f64) {
    let pairs = partners.iter().enumerate().filter_map(|(joint, &partner)| {
        Some([joint, partner.filter(|&partner| partner > joint)?].map(|joint| model[joint].translation))
    });
    let pairs: Vec<[DVec3; 2]> = pairs.collect();
    let axis: usize =
        axis.unwrap_or_else(|| pairs.iter().map(|&[a, b]| (a - b).abs()).sum::<DVec3>().max_position());
    let plane: f64 = pairs.first().map_or(0.0, |&[a, b]| (a + b)[axis]);
    let miss = |&[a, mut b]: &[DVec3; 2]| {
        b[axis] = plane - b[axis];
        a.distance(b)
    };
    let size: f64 = pairs.iter().flatten().map(|point| point.distance(pairs[0][0])).fold(1e-12, f64::max);
    (axis, pairs.iter().map(miss).fold(0.0, f64::max) / size)
}

impl MirrorJoint {
    /// From the corrections of the joint's parent and of the joint itself.
    fn new(pose: &[Transform], [joint, partner]: [usize; 2], above: DMat3, own: DMat3) -> Self {
        let signs = |joint: usize| DMat3::from_diagonal(pose[joint].scale.signum());
        // A reflection is minus a rotation, and the two signs cancel in the joint's own rotation.
        let sign: f64 = above.determinant().signum();
        let mut mirror = Self {
            before: DQuat::from_mat3(&(above.transpose() * sign)).normalize(),
            after: DQuat::from_mat3(&(signs(partner) * own * signs(joint) * sign)).normalize(),
            translation_sign: sign,
            scale_axes: [0, 1, 2].map(|axis| own.col(axis).abs().max_position()),
            ..Self::unchanged(partner)
        };
        let image: Transform = mirror.transform(pose[partner]);
        let factor: DVec3 = pose[joint].scale / image.scale;
        mirror.translation_offset = pose[joint].translation - image.translation;
        mirror.scale_factor = DVec3::select(factor.is_finite_mask(), factor, DVec3::ONE);
        mirror
    }
}
