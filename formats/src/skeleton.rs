//! Joints, curves and the rest pose.

use bytemuck::{Pod, Zeroable};

use crate::container::Sections;
use crate::error::{PackError, corrupt, require};
use crate::layout::{LANES, Part, PoseLayout, Row};
use crate::names::Names;
use crate::section::{NONE, Record, Span, Tag};

/// The most joints that a pack can hold.
pub const MAX_JOINTS: usize = 65_535;

/// What a pack says of its skeleton as a whole. There is exactly one.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SkeletonRecord {
    /// A hash of the joints, curves, layout and rest pose. The layout depends on the pack's clips.
    pub id: u64,
    /// The shape of a local pose.
    pub layout: PoseLayout,
    /// The rest pose: [`PoseLayout::rows`] of [`Row`].
    pub rest: Span,
}

impl Record for SkeletonRecord {
    const TAG: Tag = Tag(*b"SKEL");
}

/// One joint. Joints are depth first: a joint's descendants follow it directly.
///
/// Each channel is given as the index of its x among a pose's floats, `8 * row + lane`. The other
/// components are in the same lane of the following rows.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct JointRecord {
    /// In the names.
    pub name: Span,
    /// An earlier joint, or [`NONE`].
    pub parent: u32,
    /// Where its rotation lies.
    pub rotation: u32,
    /// Where its translation lies.
    pub translation: u32,
    /// Where its scale lies.
    pub scale: u32,
}

impl Record for JointRecord {
    const TAG: Tag = Tag(*b"JNTS");
}

/// A joint's inverse bind matrix, row-major 3x4. There is one per joint.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct InverseBind(pub [[f32; 4]; 3]);

impl Record for InverseBind {
    const TAG: Tag = Tag(*b"IBND");
}

/// One float curve.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CurveRecord {
    /// In the names.
    pub name: Span,
    /// The name of the mesh node whose morph target it weighs; empty for other curves.
    pub morph_node: Span,
    /// That target's index, or [`NONE`].
    pub morph_index: u32,
    /// Zero.
    pub flags: u32,
}

impl Record for CurveRecord {
    const TAG: Tag = Tag(*b"CURV");
}

/// The joints and curves of a pack.
#[derive(Clone, Copy)]
pub struct Skeleton<'a> {
    record: &'a SkeletonRecord,
    joints: &'a [JointRecord],
    inverse_binds: &'a [InverseBind],
    curves: &'a [CurveRecord],
    rest: &'a [Row],
    names: Names<'a>,
}

/// One joint of a skeleton.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Joint<'a> {
    /// Unique in its skeleton.
    pub name: &'a str,
    /// An earlier joint, or `None` for a root.
    pub parent: Option<usize>,
    /// From the skin's space to the joint's, as the rows of a 3x4 matrix.
    pub inverse_bind: &'a [[f32; 4]; 3],
}

/// One float curve of a skeleton.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Curve<'a> {
    /// Unique in its skeleton.
    pub name: &'a str,
    /// The mesh node, and the index of its morph target, that the curve weighs.
    pub morph: Option<(&'a str, usize)>,
}

impl<'a> Skeleton<'a> {
    pub(crate) fn read(
        sections: &mut Sections<'a>,
        names: Names<'a>,
        rows: &'a [Row],
    ) -> Result<Self, PackError> {
        let [record] = sections.read::<SkeletonRecord>()? else {
            return Err(corrupt::<SkeletonRecord>(0, "a pack must have exactly one skeleton"));
        };
        let skeleton = Self {
            record,
            joints: sections.read()?,
            inverse_binds: sections.read()?,
            curves: sections.read()?,
            rest: record.rest.of(rows),
            names,
        };
        let whole = record.rest.fits(rows) && skeleton.rest.len() == record.layout.rows();
        require::<SkeletonRecord>(whole, 0, "the rest pose doesn't match the layout")?;
        skeleton.check_joints()?;
        skeleton.check_curves()?;
        Ok(skeleton)
    }

    fn check_joints(&self) -> Result<(), PackError> {
        require::<JointRecord>(self.joints.len() <= MAX_JOINTS, MAX_JOINTS, "there are too many joints")?;
        require::<InverseBind>(
            self.inverse_binds.len() == self.joints.len(),
            0,
            "there isn't one per joint",
        )?;
        for (index, joint) in self.joints.iter().enumerate() {
            self.names.check::<JointRecord>(joint.name, index)?;
            // The joints walked over here are closed for good, so the whole check is linear.
            let mut open = (index as u32).checked_sub(1).unwrap_or(NONE);
            while open != joint.parent && open != NONE {
                open = self.joints[open as usize].parent;
            }
            require::<JointRecord>(open == joint.parent, index, "its parent breaks the depth-first order")?;
            let placed = self.starts_block(joint.rotation, 4, |part| (0, part.translation_start()))
                && self.starts_block(joint.translation, 3, |part| {
                    (part.translation_start(), part.scale_start())
                })
                && self.starts_block(joint.scale, 3, |part| (part.scale_start(), part.curve_start()));
            require::<JointRecord>(placed, index, "one of its channels lies outside the blocks of its kind")?;
        }
        Ok(())
    }

    /// Whether float `at` is in the first row of a block of `height` rows, within `region` of either part.
    fn starts_block(&self, at: u32, height: usize, region: fn(Part) -> (usize, usize)) -> bool {
        let row = at as usize / LANES;
        self.layout().parts().into_iter().any(|(part, first)| {
            let (start, end) = region(part);
            (first + start..first + end).contains(&row) && (row - first - start).is_multiple_of(height)
        })
    }

    fn check_curves(&self) -> Result<(), PackError> {
        let rows = usize::from(self.layout().moving.curve_rows);
        require::<CurveRecord>(
            self.curves.len().div_ceil(LANES) == rows,
            0,
            "the count doesn't match the layout",
        )?;
        for (index, curve) in self.curves.iter().enumerate() {
            self.names.check::<CurveRecord>(curve.name, index)?;
            self.names.check::<CurveRecord>(curve.morph_node, index)?;
            require::<CurveRecord>(curve.flags == 0, index, "it has unknown flags")?;
        }
        Ok(())
    }

    /// The same for packs whose poses lie alike in memory, so that the kernels can mix their poses and clips as they are.
    /// It depends on which joints the clips move, so two bakes of one skeleton may differ.
    #[inline]
    pub fn id(&self) -> u64 {
        self.record.id
    }

    /// The joints, depth first: a joint's descendants follow it directly.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = Joint<'a>> + DoubleEndedIterator + use<'a> {
        let names = self.names;
        self.joints.iter().zip(self.inverse_binds).map(move |(joint, inverse_bind)| Joint {
            name: names.get(joint.name),
            parent: (joint.parent != NONE).then_some(joint.parent as usize),
            inverse_bind: &inverse_bind.0,
        })
    }

    /// How many joints there are.
    #[inline]
    pub fn joint_count(&self) -> usize {
        self.joints.len()
    }

    /// The index of the joint with this name.
    pub fn find_joint(&self, name: &str) -> Option<usize> {
        self.joints().position(|joint| joint.name == name)
    }

    /// Morph weights and other named numbers.
    pub fn curves(&self) -> impl ExactSizeIterator<Item = Curve<'a>> + use<'a> {
        let names = self.names;
        self.curves.iter().map(move |curve| Curve {
            name: names.get(curve.name),
            morph: (curve.morph_index != NONE)
                .then(|| (names.get(curve.morph_node), curve.morph_index as usize)),
        })
    }

    /// The index of the curve with this name.
    pub fn find_curve(&self, name: &str) -> Option<usize> {
        self.curves().position(|curve| curve.name == name)
    }

    /// How many [`Row`]s a local pose takes.
    #[inline]
    pub fn pose_rows(&self) -> usize {
        self.rest.len()
    }

    #[doc(hidden)]
    #[inline]
    pub fn layout(&self) -> PoseLayout {
        self.record.layout
    }

    #[doc(hidden)]
    #[inline]
    pub fn rest_rows(&self) -> &'a [Row] {
        self.rest
    }

    #[doc(hidden)]
    #[inline]
    pub fn joint_records(&self) -> &'a [JointRecord] {
        self.joints
    }

    #[doc(hidden)]
    #[inline]
    pub fn inverse_binds(&self) -> &'a [InverseBind] {
        self.inverse_binds
    }
}
