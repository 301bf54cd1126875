//! What a retargeting shouldn't find out for itself.

use glam::{DQuat, DVec3};
use sinew_source::{Character, Error, Result, Skeleton, Transform};

use crate::figure::Figure;
use crate::{reference, shared_joints, unused};

/// How [`retarget`](super::retarget) works. By default it locks feet and keeps limbs out of the body.
#[derive(Clone, Debug, PartialEq)]
pub struct RetargetOptions {
    /// How the skeletons are matched.
    pub plan: PlanOptions,
    /// Holds each foot in place while the source's is planted.
    pub lock_feet: bool,
    /// Keeps the hands together, or on the body, where the source's are.
    pub keep_contacts: bool,
    /// Keeps the limbs out of the target's body, and rests a trunk that lies or sits on the floor.
    /// By default it does if that has a mesh and another build than the source.
    pub avoid_body: Option<bool>,
    /// Keeps the centre of mass over the feet where the source's is.
    pub keep_balance: bool,
}

impl Default for RetargetOptions {
    fn default() -> Self {
        let plan = PlanOptions::default();
        Self { plan, lock_feet: true, keep_contacts: false, avoid_body: None, keep_balance: false }
    }
}

/// Overrides for a [`Plan`](super::Plan). The default finds everything from the two skeletons.
#[derive(Clone, Debug, PartialEq)]
pub struct PlanOptions {
    /// Joints of the target, each with the source's that drives it, or `None` to leave it at rest.
    pub map: Vec<(usize, Option<usize>)>,
    /// The same for curves.
    pub curves: Vec<(usize, Option<usize>)>,
    /// The source's pose that rotations are measured from. By default its bind pose, or else its rest pose.
    pub source_pose: Option<Vec<Transform>>,
    /// The same for the target.
    pub target_pose: Option<Vec<Transform>>,
    /// Whether a humanoid's limbs point as the source's do, whatever those two poses. On by default.
    pub align: bool,
    /// The target's joint that carries the body.
    pub pelvis: Option<usize>,
    /// Joints above the pelvis that travel with it if they have no source, beside those that lie by it.
    /// [`retarget`](super::retarget) defaults to those that have weight in the skin.
    pub carriers: Option<Vec<usize>>,
    /// The hip, knee and ankle of each of the target's legs.
    pub legs: Option<Vec<[usize; 3]>>,
    /// More joints of the target that shift as their source does, such as a jaw or a prop.
    pub translate: Vec<usize>,
    /// The turn about +Y from the source's facing to the target's, in radians.
    pub turn: Option<f64>,
    /// What travel is multiplied by, in place of the ratio of pelvis heights.
    pub ratio: Option<f64>,
    /// The height of the floor in the source's clips, in its own units.
    pub floor: Option<f64>,
    /// Corrections to the target's joints.
    pub offsets: Vec<JointOffset>,
    /// Joints of a humanoid source that nothing follows. [`Self::completed`] finds them.
    pub unused: Option<Vec<usize>>,
}

/// A change to a joint of the target and all that hangs from it, made as it stands in a T. X is to its left, Y is up and
/// Z is ahead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JointOffset {
    /// Its index.
    pub joint: usize,
    /// About the joint.
    pub turn: DQuat,
    /// In the target's units.
    pub shift: DVec3,
}

impl Default for PlanOptions {
    fn default() -> Self {
        Self {
            map: Vec::new(),
            curves: Vec::new(),
            source_pose: None,
            target_pose: None,
            align: true,
            pelvis: None,
            carriers: None,
            legs: None,
            translate: Vec::new(),
            turn: None,
            ratio: None,
            floor: None,
            offsets: Vec::new(),
            unused: None,
        }
    }
}

impl PlanOptions {
    /// Fills in what the two characters' clips and meshes tell, which [`Plan::new`](super::Plan::new) can't see.
    #[must_use]
    pub fn completed(mut self, source: &Character, target: &Character) -> Self {
        if self.unused.is_some() || self.check(&source.skeleton, &target.skeleton).is_err() {
            return self;
        }
        let [from, to] = reference::standing_poses(source, target);
        (self.source_pose, self.target_pose) = (self.source_pose.or(from), self.target_pose.or(to));
        self.carriers.get_or_insert_with(|| shared_joints(target));
        let pose: Vec<Transform> =
            self.source_pose.clone().unwrap_or_else(|| reference::bind_pose(&source.skeleton));
        self.unused = Some(unused::unused_joints(source, &Figure::new(&source.skeleton, pose)));
        self
    }

    pub(super) fn check(&self, source: &Skeleton, target: &Skeleton) -> Result<()> {
        let fits = |pairs: &[(usize, Option<usize>)], targets: usize, sources: usize| {
            pairs.iter().all(|&(to, from)| to < targets && from < Some(sources))
        };
        let whole = |pose: &Option<Vec<Transform>>, skeleton: &Skeleton| {
            pose.as_ref().is_none_or(|pose| pose.len() == skeleton.joints.len())
        };
        let joints = self.legs.iter().flatten().flatten().chain(&self.pelvis).chain(&self.translate);
        let mut joints = joints.chain(self.offsets.iter().map(|it| &it.joint));
        let cause: &str = if source.joints.is_empty() || target.joints.is_empty() {
            "a skeleton has no joints"
        } else if !fits(&self.map, target.joints.len(), source.joints.len())
            || !fits(&self.curves, target.curves.len(), source.curves.len())
            || joints.any(|&joint| joint >= target.joints.len())
        {
            "the options name a joint or a curve that its skeleton doesn't have"
        } else if !whole(&self.source_pose, source) || !whole(&self.target_pose, target) {
            "a pose to measure from needs a transform for every joint"
        } else if self.ratio.is_some_and(|ratio| ratio <= 0.0)
            || [self.ratio, self.turn, self.floor].iter().flatten().any(|number| !number.is_finite())
        {
            "the turn, the floor and the ratio must be finite, and the ratio above 0"
        } else if !self.offsets.iter().all(|it| it.turn.is_normalized() && it.shift.is_finite()) {
            "an offset needs a unit quaternion and a finite shift"
        } else {
            return Ok(());
        };
        Err(Error::new(cause))
    }
}
