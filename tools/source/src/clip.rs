//! A clip as its author keyed it.

use glam::{DAffine3, DQuat, DVec3};
use sinew_formats::FrameNumbers;

use super::frames::{FrameGrid, LOWEST_FRAME_RATE};
use super::{Motion, Skeleton, Track, Transform};

/// One animation of a skeleton. Its time runs from 0 to `duration`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// Unique in its character.
    pub name: String,
    /// In seconds; 0 for a single pose.
    pub duration: f64,
    /// Where time 0 lies on the source file's time axis.
    pub source_start: f64,
    /// How its source file numbers its frames, where its own keys no longer tell.
    pub numbering: Option<FrameNumbers>,
    /// The seconds before the first key, in which the first pose is only held.
    pub lead_in: f64,
    /// Whether the tracks hold poses or differences.
    pub kind: ClipKind,
    /// Whether the clip is meant to play as a cycle.
    pub looping: bool,
    /// The largest error allowed, where it differs from the pack's.
    pub tolerance: Option<f64>,
    /// One entry per joint of the skeleton.
    pub joints: Vec<JointTracks>,
    /// One entry per curve of the skeleton.
    pub curves: Vec<Option<Track<f64>>>,
    /// Root motion, events, sync markers and foot contacts.
    pub motion: Motion,
}

/// How a clip is applied. The tracks always hold whole poses: the baker takes the differences.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum ClipKind {
    /// It replaces the pose.
    #[default]
    Pose,
    /// Its difference from this reference is added in each joint's own space.
    Additive(Pose),
    /// The same, but rotations are added in model space.
    MeshAdditive(Pose),
}

/// The tracks of one joint. A missing one keeps the rest value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JointTracks {
    /// In the parent's space.
    pub translation: Option<Track<DVec3>>,
    /// In the parent's space.
    pub rotation: Option<Track<DQuat>>,
    /// Along the joint's own axes.
    pub scale: Option<Track<DVec3>>,
}

/// A value for every joint and curve of a skeleton.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// Each relative to its parent.
    pub joints: Vec<Transform>,
    /// In the skeleton's order.
    pub curves: Vec<f64>,
}

impl Clip {
    /// A clip that holds the rest pose until it is given tracks.
    pub fn new(name: impl Into<String>, skeleton: &Skeleton, duration: f64) -> Self {
        Self {
            name: name.into(),
            duration,
            joints: vec![JointTracks::default(); skeleton.joints.len()],
            curves: vec![None; skeleton.curves.len()],
            ..Self::default()
        }
    }

    /// The pose at `time`, by the source's own interpolation.
    pub fn sample(&self, skeleton: &Skeleton, time: f64) -> Pose {
        let joints =
            skeleton.joints.iter().zip(&self.joints).map(|(joint, tracks)| tracks.sample(joint.rest, time));
        let curves = skeleton.curves.iter().zip(&self.curves);
        Pose {
            joints: joints.collect(),
            curves: curves
                .map(|(curve, track)| track.as_ref().map_or(curve.rest, |t| t.sample(time)))
                .collect(),
        }
    }

    /// The times of the track that has the most keys.
    pub fn densest_keys(&self) -> &[f64] {
        let vectors =
            self.joints.iter().flat_map(|it| it.translation.iter().chain(&it.scale)).map(|it| &it.times);
        let rotations = self.joints.iter().flat_map(|it| &it.rotation).map(|it| &it.times);
        let curves = self.curves.iter().flatten().map(|it| &it.times);
        vectors.chain(rotations).chain(curves).max_by_key(|times| times.len()).map_or(&[], |times| times)
    }

    /// Frames a second, if the keys of the track that has the most lie on evenly spaced frames.
    pub fn frame_rate(&self) -> Option<f64> {
        let keys: &[f64] = self.densest_keys();
        // A long take may begin or end between two frames.
        let inner =
            || FrameGrid::of_capture(keys.get(1..keys.len().checked_sub(1)?).filter(|it| it.len() > 20)?);
        FrameGrid::of(keys).or_else(inner).map(|grid| grid.rate).filter(|&rate| rate >= LOWEST_FRAME_RATE)
    }

    /// The frame numbers that a rig file would use for it, if they are known.
    pub fn frame_numbers(&self) -> Option<FrameNumbers> {
        self.numbering.or_else(|| Some(FrameNumbers::from_start(self.source_start, self.frame_rate()?)))
    }

    /// The model matrix of one joint at `time`, without sampling those that don't carry it.
    pub fn model_matrix(&self, skeleton: &Skeleton, joint: usize, time: f64) -> DAffine3 {
        let local = |joint: usize| self.joints[joint].sample(skeleton.joints[joint].rest, time).to_affine();
        skeleton.chain(joint).fold(DAffine3::IDENTITY, |below, joint| local(joint) * below)
    }
}

impl JointTracks {
    /// The joint's transform at `time`.
    pub fn sample(&self, rest: Transform, time: f64) -> Transform {
        Transform {
            translation: self.translation.as_ref().map_or(rest.translation, |track| track.sample(time)),
            rotation: self.rotation.as_ref().map_or(rest.rotation, |track| track.sample(time)),
            scale: self.scale.as_ref().map_or(rest.scale, |track| track.sample(time)),
        }
    }
}
