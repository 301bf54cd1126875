//! Working out a plan.

use glam::{DMat3, DQuat, DVec3};
use sinew_source::{Error, Result, Skeleton, Transform};

use super::chains::Blend;
use super::{Found, JointPlan, Leg, Plan, RotationRule, ScaleRule, curves};
use crate::PlanOptions;
use crate::body::{LEFT, Part};
use crate::figure::{Figure, is_under};
use crate::map::Mapping;
use crate::reference::bind_pose;
use crate::stance::{Stance, snapped};

/// A plan in the making. The figures hold the poses that rotations are measured from.
pub(super) struct Draft<'a> {
    pub source: &'a Figure<'a>,
    pub target: &'a Figure<'a>,
    pub options: &'a PlanOptions,
    pub mapping: Mapping,
    pub stances: [Stance; 2],
    pub turn: DQuat,
    pub pelvis: usize,
    pub source_pelvis: usize,
    pub ratio: f64,
    pub same_build: bool,
    pub legs: Vec<Leg>,
}

impl Plan {
    /// Matches two skeletons, and finds the constants that carry poses from one to the other.
    ///
    /// # Errors
    /// If the options don't fit the skeletons, or these can't be matched. The error then names what
    /// is missing, and its help is a map to fill in.
    pub fn new(source: &Skeleton, target: &Skeleton, options: &PlanOptions) -> Result<Self> {
        options.check(source, target)?;
        let pose = |skeleton: &Skeleton, given: &Option<Vec<Transform>>| {
            given.clone().unwrap_or_else(|| bind_pose(skeleton))
        };
        let from = Figure::new(source, pose(source, &options.source_pose));
        let to = Figure::new(target, pose(target, &options.target_pose));
        let draft = Draft::new(&from, &to, options)?;

        let mut blends: Vec<Option<Blend>> = draft.blends();
        for carrier in draft.carriers() {
            blends[carrier] = Some(([draft.source_pelvis; 2], 0.0, Found::Chain));
        }
        let joints =
            blends.into_iter().zip(draft.translations()).enumerate().map(|(joint, (blend, translation))| {
                let rotation: Option<RotationRule> = blend.map(|(sources, blend, found)| RotationRule {
                    sources,
                    offsets: sources.map(|source| draft.rotation_offset(joint, source)),
                    blend,
                    found,
                });
                JointPlan {
                    rotation,
                    translation,
                    scale: draft.mapping.source(joint).map(|it| draft.scale_rule(joint, it)),
                }
            });
        let mut joints: Vec<JointPlan> = joints.collect();
        draft.retouch(&mut joints);
        Ok(Self {
            joints,
            is_height_given: options.offsets.iter().any(|it| it.joint == draft.pelvis && it.shift.y != 0.0),
            curves: curves::match_curves(source, target, &options.curves),
            lacks_floor: !(draft.stances[0].is_on_floor || draft.same_build || options.floor.is_some()),
            given_floor: draft.ratio * options.floor.unwrap_or(0.0),
            attachments: draft.attachments(),
            turn: draft.turn,
            ratio: draft.ratio,
            pelvis: draft.pelvis,
            same_build: draft.same_build && options.offsets.is_empty(),
            legs: draft.legs,
            stances: draft.stances,
        })
    }

    /// A plan that drives no joint.
    pub(crate) fn of_curves(source: &Skeleton, target: &Skeleton, options: &PlanOptions) -> Self {
        Self {
            joints: vec![JointPlan::default(); target.joints.len()],
            curves: curves::match_curves(source, target, &options.curves),
            turn: DQuat::IDENTITY,
            ratio: 1.0,
            pelvis: 0,
            legs: Vec::new(),
            same_build: false,
            lacks_floor: false,
            given_floor: 0.0,
            is_height_given: false,
            stances: [source, target].map(|it| Stance::plain(&Figure::new(it, it.rest_pose().joints))),
            attachments: Vec::new(),
        }
    }
}

impl<'a> Draft<'a> {
    fn new(source: &'a Figure<'a>, target: &'a Figure<'a>, options: &'a PlanOptions) -> Result<Self> {
        let mut mapping = Mapping::new(source, target, options)?;
        let mut stances: [Stance; 2] = match mapping.bodies.take() {
            Some([from, to]) => {
                [Stance::humanoid(source, from, options.align), Stance::humanoid(target, to, options.align)]
            }
            None => [Stance::plain(source), Stance::plain(target)],
        };
        if stances[0].body.is_none() {
            let fit = mapping.fit(source, target);
            stances[0].facing =
                DQuat::from_rotation_y(-snapped(fit.angle, if fit.miss < 1e-3 { 1e-4 } else { 0.45 }));
        }
        let found: DQuat = stances[1].facing * stances[0].facing.conjugate();
        let pelvis: usize = options.pelvis.unwrap_or_else(|| find_pelvis(target, &stances[1], &mapping));
        let source_pelvis: usize = mapping.source(pelvis).ok_or_else(|| {
            Error::new(format!("the pelvis, {:?}, has no source", target.name(pelvis)))
                .with_help("give it one in the map")
        })?;
        let (ratio, same_build, legs) = (1.0, false, Vec::new());
        let mut draft = Self {
            source,
            target,
            options,
            mapping,
            stances,
            turn: found,
            pelvis,
            source_pelvis,
            ratio,
            same_build,
            legs,
        };
        if let Some(angle) = options.turn {
            draft.turn = DQuat::from_rotation_y(angle);
        }
        let scale: Option<f64> = draft.common_scale();
        draft.ratio = options.ratio.or(scale).unwrap_or_else(|| draft.find_ratio());
        draft.same_build = scale.is_some() && options.ratio.is_none();
        draft.borrow_stance();
        draft.legs = draft.find_legs()?;
        Ok(draft)
    }

    /// A file of clips often rests in some frame of its motion. If the target is the very same rig, it
    /// knows better how the source stands.
    fn borrow_stance(&mut self) {
        let below = self.target.skeleton.subtree(self.pelvis);
        let pairs: Vec<(usize, usize)> =
            self.mapping.pairs().filter(|(joint, _)| below.contains(joint)).collect();
        let has_same_axes = |&(to, from): &(usize, usize)| {
            let [from, to] = [self.source.local()[from], self.target.local()[to]].map(|it| it.translation);
            from.normalize_or_zero().distance(to.normalize_or_zero()) < 1e-2
        };
        let is_bone = |pair: &&(usize, usize)| {
            self.target.bone(pair.0).length() > 1e-3 * self.target.distance(pair.0, self.pelvis)
        };
        if self.same_build
            && self.stances[0].is_posed
            && pairs.iter().skip(1).filter(is_bone).all(has_same_axes)
        {
            for (to, from) in pairs {
                self.stances[0].rotations[from] = self.facings().conjugate() * self.stances[1].rotations[to];
            }
        }
    }

    /// From the source's facing to the target's, whatever turn the clips are given.
    fn facings(&self) -> DQuat {
        if self.stances[0].body.is_none() {
            self.turn
        } else {
            self.stances[1].facing * self.stances[0].facing.conjugate()
        }
    }

    pub(super) fn is_above_pelvis(&self, joint: usize) -> bool {
        joint != self.pelvis && is_under(self.target.skeleton, self.pelvis, joint)
    }

    fn rotation_offset(&self, joint: usize, source: usize) -> DQuat {
        (self.facings() * self.stances[0].rotations[source]).conjugate() * self.stances[1].rotations[joint]
    }

    fn scale_rule(&self, joint: usize, source: usize) -> ScaleRule {
        let offset = DMat3::from_quat(self.rotation_offset(joint, source));
        let axes: [usize; 3] = [0, 1, 2].map(|axis| offset.col(axis).abs().max_position());
        let rule = ScaleRule { source, axes, factor: DVec3::ONE };
        let factor: DVec3 = self.target.skeleton.joints[joint].rest.scale
            / rule.apply(self.source.skeleton.joints[source].rest.scale);
        // A joint that is hidden at rest tells nothing about units.
        ScaleRule { factor: DVec3::select(factor.is_finite_mask(), factor, DVec3::ONE), ..rule }
    }
}

/// Of a creature, it is the matched joint that carries the most without standing on the floor.
fn find_pelvis(target: &Figure, stance: &Stance, mapping: &Mapping) -> usize {
    if let Some(body) = &stance.body {
        return body.joint(Part::Pelvis, LEFT);
    }
    let floor: f64 = super::legs::floor(target, stance);
    let height = |joint: usize| target.position(joint).y - floor;
    let top: f64 = mapping.pairs().map(|(joint, _)| height(joint)).fold(0.0, f64::max);
    let load =
        |joint: usize| target.skeleton.subtree(joint).filter(|&it| mapping.source(it).is_some()).count();
    let whole: usize = mapping.pairs().count();
    let merit = |&joint: &usize| (height(joint) > 0.15 * top && 2 * load(joint) > whole, load(joint));
    mapping.pairs().map(|(joint, _)| joint).max_by_key(merit).unwrap_or(0)
}
