//! How a body takes over the poses of another skeleton, its *source*, while a frame runs.
//!
//! The tables are run in the order in which they stand here. Some fill *frames*: model-space
//! rotations and positions. All are in the body's space. Frame 0 is above the body's roots and frame 1
//! above the source's; then comes one per [`ReadRecord`] and one per [`PlaceRecord`]. A record refers only to frames before its own.

use bytemuck::{Pod, Zeroable};

use crate::container::Sections;
use crate::error::{PackError, require};
use crate::names::Names;
use crate::section::{NONE, Record, Span, sections};
use crate::skeleton::{MAX_JOINTS, Skeleton};

/// The frame above the source's roots.
pub const SOURCE_ROOT: u32 = 1;
/// The frame of the first [`ReadRecord`].
pub const FIRST_READ: u32 = 2;

/// There is one if the pack is retargeted live.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct RetargetRecord {
    /// The quaternion from the way that the source faces to the way that the body does.
    pub turn: [f32; 4],
    /// Scales root motion.
    pub ratio: f32,
    /// The unit vector away from the body's floor.
    pub up: [f32; 3],
}

/// A joint of the source as it was at bake time, to tell whether a pack is that source.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SourceJoint {
    /// In the names.
    pub name: Span,
    /// An earlier joint of the source, or [`NONE`].
    pub parent: u32,
    /// At rest.
    pub rotation: [f32; 4],
    /// At rest.
    pub translation: [f32; 3],
}

/// One per joint of the body: the source's joint whose foot contacts it takes, or [`NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Counterpart(pub u32);

/// A joint whose local rotation follows from that of one source joint alone.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct TurnRecord {
    /// Of the body.
    pub joint: u32,
    /// Of the source.
    pub source: u32,
    /// The rows of the linear map from one quaternion to the other: a constant turn on either side.
    pub map: [[f32; 4]; 4],
}

/// A joint whose local translation or scale follows from that of one source joint.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct VectorRecord {
    /// Of the body.
    pub joint: u32,
    /// Of the source.
    pub source: u32,
    /// 1 for the scale, and 0 for the translation.
    pub is_scale: u32,
    /// The rows of the affine map from one to the other.
    pub map: [[f32; 4]; 3],
}

/// A curve that takes the value of one of the source's.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CurveCopy {
    /// Of the body.
    pub curve: u32,
    /// Of the source.
    pub source: u32,
    /// That curve's name, in the names.
    pub source_name: Span,
}

/// Makes the frame of a source joint.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ReadRecord {
    /// Of the source.
    pub source: u32,
    /// The frame of its parent.
    pub parent: u32,
    /// Its parent's scale in model space, times the ratio; or 0 if the frame's position isn't needed.
    pub scale: f32,
}

/// Makes the frame of one of the body's joints, and its local transform from that.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PlaceRecord {
    /// Of the body.
    pub joint: u32,
    /// The frame of its parent.
    pub parent: u32,
    /// Its parent's scale in model space, or 0 if the frame's position isn't needed.
    pub scale: f32,
    /// The two frames whose rotations, each times its offset, are blended.
    pub between: [u32; 2],
    /// Quaternions.
    pub offsets: [[f32; 4]; 2],
    /// How much of the second counts.
    pub blend: f32,
    /// The frame whose position it takes, or [`NONE`] to keep its bone.
    pub follows: u32,
    /// Added to that position.
    pub shift: [f32; 3],
    /// The frame along whose axes the shift lies.
    pub shift_axes: u32,
}

/// Bends a leg so that its foot moves as one piece with the source's.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct LegRecord {
    /// The [`PlaceRecord`]s of the hip, the knee and the ankle.
    pub places: [u32; 3],
    /// The frame of the source's ankle; or of the body's own, if that doesn't hang from the knee.
    pub follows: u32,
    /// From that position to the ankle, along the ankle's axes.
    pub shift: [f32; 3],
    /// The unit axis, along the hip's axes, about which the knee bends further.
    pub hinge: [f32; 3],
    /// From the knee to an ankle that doesn't hang from it, along the knee's axes.
    pub calf: [f32; 3],
    /// The unit way that the flat foot points, along the ankle's axes.
    pub toes: [f32; 3],
    /// How much further its ball is that way than the source's.
    pub overhang: f32,
}

sections!(
    required: true;
    RetargetRecord b"LVRT", SourceJoint b"LVSJ", Counterpart b"LVCP", TurnRecord b"LVTN", VectorRecord b"LVVC",
    CurveCopy b"LVCV", ReadRecord b"LVRD", PlaceRecord b"LVPL", LegRecord b"LVLG"
);

/// A pack's records of each kind above.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct RetargetTables<'a> {
    pub record: &'a RetargetRecord,
    pub source_joints: &'a [SourceJoint],
    pub counterparts: &'a [Counterpart],
    pub turns: &'a [TurnRecord],
    pub vectors: &'a [VectorRecord],
    pub curves: &'a [CurveCopy],
    pub reads: &'a [ReadRecord],
    pub places: &'a [PlaceRecord],
    pub legs: &'a [LegRecord],
    names: Names<'a>,
}

impl<'a> RetargetTables<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>, names: Names<'a>) -> Result<Option<Self>, PackError> {
        let records = sections.read::<RetargetRecord>()?;
        require::<RetargetRecord>(records.len() <= 1, 1, "there is more than one")?;
        let Some(record) = records.first() else { return Ok(None) };
        Ok(Some(Self {
            record,
            source_joints: sections.read()?,
            counterparts: sections.read()?,
            turns: sections.read()?,
            vectors: sections.read()?,
            curves: sections.read()?,
            reads: sections.read()?,
            places: sections.read()?,
            legs: sections.read()?,
            names,
        }))
    }

    /// The text of a name in one of these records.
    pub fn name(&self, name: Span) -> &'a str {
        self.names.get(name)
    }

    /// How many frames there are.
    pub fn frame_count(&self) -> usize {
        FIRST_READ as usize + self.reads.len() + self.places.len()
    }

    pub(crate) fn check(&self, body: &Skeleton) -> Result<(), PackError> {
        let (joints, sources) = (body.joint_count(), self.source_joints.len());
        let below = |index: u32, count: usize| (index as usize) < count;
        let finite = |values: &[f32]| values.iter().all(|value| value.is_finite());
        require::<RetargetRecord>(
            finite(&self.record.turn) && finite(&self.record.up) && self.record.ratio.is_finite(),
            0,
            UNUSABLE,
        )?;
        require::<Counterpart>(self.counterparts.len() == joints, 0, "there isn't one per joint")?;
        each(self.source_joints, MAX_JOINTS, |_, joint| self.names.has(joint.name))?;
        each(self.counterparts, joints, |_, source| source.0 == NONE || below(source.0, sources))?;
        each(self.turns, joints, |_, turn| {
            below(turn.joint, joints) && below(turn.source, sources) && finite(turn.map.as_flattened())
        })?;
        each(self.vectors, 2 * joints, |_, vector| {
            below(vector.joint, joints) && below(vector.source, sources) && finite(vector.map.as_flattened())
        })?;
        let curves = body.curves().len();
        each(self.curves, curves, |_, copy| below(copy.curve, curves) && self.names.has(copy.source_name))?;
        each(self.reads, sources, |index, read| {
            below(read.source, sources)
                && below(read.parent, FIRST_READ as usize + index)
                && read.scale.is_finite()
        })?;
        each(self.places, joints, |index, place| {
            let made = |frame: u32| below(frame, FIRST_READ as usize + self.reads.len() + index);
            let [first, second] = place.between;
            below(place.joint, joints)
                && (made(place.parent) && made(first) && made(second) && made(place.shift_axes))
                && (place.follows == NONE || (made(place.follows) && place.scale != 0.0))
                && (0.0..=1.0).contains(&place.blend)
                && (place.scale.is_finite() && finite(place.offsets.as_flattened()) && finite(&place.shift))
        })?;
        each(self.legs, joints, |_, leg| {
            leg.places.iter().all(|&place| below(place, self.places.len()))
                && below(leg.follows, self.frame_count())
                && (finite(&leg.shift) && finite(&leg.hinge) && finite(&leg.calf))
                && (finite(&leg.toes) && leg.overhang.is_finite())
        })
    }
}

const UNUSABLE: &str = "an index is out of range, or a number isn't usable";

fn each<T: Record>(records: &[T], most: usize, holds: impl Fn(usize, &T) -> bool) -> Result<(), PackError> {
    require::<T>(records.len() <= most, most, "there are too many")?;
    records
        .iter()
        .enumerate()
        .try_for_each(|(index, record)| require::<T>(holds(index, record), index, UNUSABLE))
}
