//! The joints of both skeletons that the runtime needs in model space, and the order to make them in.

use glam::{DQuat, DVec3};
use sinew_formats::records::NONE;
use sinew_formats::records::retarget::{FIRST_READ, LegRecord, PlaceRecord, ReadRecord, SOURCE_ROOT};
use sinew_source::fields::{floats, index_or_none};
use sinew_source::{Result, Skeleton};

use super::unfit;
use crate::figure::{Figure, is_under};
use crate::plan::Attachment;
use crate::{Leg, Plan, TranslationRule};

/// The frame above the body's roots.
const BODY_ROOT: u32 = 0;

/// The joints of one skeleton that have frames.
struct Wanted<'a> {
    rest: Figure<'a>,
    /// Each after all that it needs.
    order: Vec<usize>,
    needs_position: Vec<bool>,
}

pub(super) struct Frames<'a> {
    plan: &'a Plan,
    source: Wanted<'a>,
    target: Wanted<'a>,
}

pub(super) struct Tables {
    pub reads: Vec<ReadRecord>,
    pub places: Vec<PlaceRecord>,
    pub legs: Vec<LegRecord>,
}

impl<'a> Wanted<'a> {
    fn new(skeleton: &'a Skeleton) -> Self {
        let rest = Figure::new(skeleton, skeleton.rest_pose().joints);
        Self { rest, order: Vec::new(), needs_position: vec![false; skeleton.joints.len()] }
    }

    /// `joint` and those of its ancestors that have no frame yet, from the top.
    fn missing(&self, joint: usize) -> Vec<usize> {
        let mut chain: Vec<usize> =
            self.rest.skeleton.chain(joint).take_while(|it| !self.order.contains(it)).collect();
        chain.reverse();
        chain
    }

    fn want_position(&mut self, joint: usize) {
        self.rest.skeleton.chain(joint).for_each(|it| self.needs_position[it] = true);
    }

    fn index(&self, joint: usize) -> u32 {
        index_or_none(self.order.iter().position(|&it| it == joint))
    }

    /// That of the joint's parent in model space, or 0 where its position isn't needed.
    fn scale(&self, joint: usize) -> Result<f64> {
        let joints = &self.rest.skeleton.joints;
        let scale: DVec3 = self.rest.skeleton.chain(joint).skip(1).map(|it| joints[it].rest.scale).product();
        let mean: f64 = scale.element_sum() / 3.0;
        match (
            self.needs_position[joint],
            scale.abs_diff_eq(DVec3::splat(mean), 0.01 * mean.abs()) && mean != 0.0,
        ) {
            (false, _) => Ok(0.0),
            (true, true) => Ok(mean),
            (true, false) => {
                Err(unfit(&joints[joint].name, "it lies below a scale that differs between the axes"))
            }
        }
    }
}

impl<'a> Frames<'a> {
    pub fn new(plan: &'a Plan, source: &'a Skeleton, target: &'a Skeleton) -> Self {
        Self { plan, source: Wanted::new(source), target: Wanted::new(target) }
    }

    /// What carries a joint that doesn't hang from it. A foot that travels by itself is its leg's goal instead.
    pub fn attachment(&self, joint: usize) -> Option<Attachment> {
        let is_goal: bool =
            self.plan.legs.iter().any(|leg| leg.target[2] == joint) && self.travels(joint).is_some();
        let skeleton: &Skeleton = self.target.rest.skeleton;
        let later: &[Attachment] =
            &self.plan.attachments[self.plan.attachments.iter().position(|it| it.joint == joint)?..];
        let goes_round: bool = later.iter().any(|it| is_under(skeleton, later[0].carrier, it.joint));
        (!is_goal && !goes_round).then_some(later[0])
    }

    fn travels(&self, joint: usize) -> Option<(usize, DVec3)> {
        match self.plan.joints[joint].translation? {
            TranslationRule::Model { source, offset } => Some((source, offset)),
            TranslationRule::Local { .. } => None,
        }
    }

    /// Gives a joint of the target a frame.
    pub fn want(&mut self, joint: usize) {
        for joint in self.target.missing(joint) {
            self.plan.joints[joint]
                .rotation
                .iter()
                .flat_map(|rule| rule.sources)
                .for_each(|it| self.want_source(it));
            if let Some(Attachment { carrier, .. }) = self.attachment(joint) {
                self.want(carrier);
                self.target.want_position(carrier);
                self.target.want_position(joint);
            } else if let Some((source, _)) = self.travels(joint) {
                self.want_source(source);
                self.source.want_position(source);
                self.target.want_position(joint);
            }
            self.target.order.push(joint);
        }
    }

    fn want_source(&mut self, joint: usize) {
        self.source.order.extend(self.source.missing(joint));
    }

    pub fn want_leg(&mut self, leg: &Leg) {
        for joint in leg.target {
            self.want(joint);
            self.target.want_position(joint);
        }
        self.want_source(leg.source[2]);
        self.source.want_position(leg.source[2]);
    }

    fn of_source(&self, joint: usize) -> u32 {
        FIRST_READ + self.source.index(joint)
    }

    fn of_target(&self, joint: usize) -> u32 {
        FIRST_READ + self.source.order.len() as u32 + self.target.index(joint)
    }

    pub fn finish(&self, legs: &[Leg]) -> Result<Tables> {
        let read = |&joint: &usize| {
            let parent: Option<usize> = self.source.rest.skeleton.joints[joint].parent;
            let scale = (self.plan.ratio * self.source.scale(joint)?) as f32;
            Ok(ReadRecord {
                source: joint as u32,
                parent: parent.map_or(SOURCE_ROOT, |it| self.of_source(it)),
                scale,
            })
        };
        Ok(Tables {
            reads: self.source.order.iter().map(read).collect::<Result<_>>()?,
            places: self.target.order.iter().map(|&joint| self.place(joint)).collect::<Result<_>>()?,
            legs: legs
                .iter()
                .filter(|leg| self.attachment(leg.target[2]).is_none())
                .map(|leg| self.leg(leg))
                .collect(),
        })
    }

    fn place(&self, joint: usize) -> Result<PlaceRecord> {
        let own = &self.target.rest.skeleton.joints[joint];
        let parent: u32 = own.parent.map_or(BODY_ROOT, |it| self.of_target(it));
        let (between, offsets, blend) = match self.plan.joints[joint].rotation {
            Some(rule) => (rule.sources.map(|it| self.of_source(it)), rule.offsets, rule.blend),
            None => ([parent; 2], [own.rest.rotation; 2], 0.0),
        };
        let (follows, shift, shift_axes) = match (self.attachment(joint), self.travels(joint)) {
            (Some(Attachment { carrier, .. }), _) => {
                (self.of_target(carrier), self.rest_way(carrier, joint), self.of_target(carrier))
            }
            (None, Some((source, offset))) => (self.of_source(source), offset, BODY_ROOT),
            (None, None) => (NONE, DVec3::ZERO, BODY_ROOT),
        };
        Ok(PlaceRecord {
            joint: joint as u32,
            parent,
            scale: self.target.scale(joint)? as f32,
            between,
            offsets: offsets.map(|offset| offset.as_quat().to_array()),
            blend: blend as f32,
            follows,
            shift: floats(shift),
            shift_axes,
        })
    }

    /// From one joint of the target to another at rest, along the first's axes.
    fn rest_way(&self, from: usize, to: usize) -> DVec3 {
        let rest: &Figure = &self.target.rest;
        rest.rotation(from).conjugate() * (rest.position(to) - rest.position(from))
    }

    fn leg(&self, leg: &Leg) -> LegRecord {
        let [_, knee, ankle] = leg.target;
        let hangs: bool = is_under(self.target.rest.skeleton, ankle, knee);
        let level =
            |side: usize| leg.balls[side].reject_from_normalized(self.plan.stances[side].facing * DVec3::Y);
        let toes: DVec3 = self.plan.stances[1].rotations[ankle].conjugate() * level(1).normalize_or_zero();
        let shift: DVec3 = self.foot_shift(leg);
        let overhang: f64 = level(1).length() - self.plan.ratio * level(0).length() + shift.dot(toes);
        LegRecord {
            toes: floats(toes),
            overhang: if hangs { overhang as f32 } else { 0.0 },
            places: leg.target.map(|joint| self.target.index(joint)),
            follows: if hangs { self.of_source(leg.source[2]) } else { self.of_target(ankle) },
            shift: floats(if hangs { shift } else { DVec3::ZERO }),
            hinge: floats(leg.hinge),
            calf: floats(self.rest_way(knee, ankle)),
        }
    }

    /// So that the body's leg is straight where the source's stands straight, and keeps its own width of stance.
    fn foot_shift(&self, leg: &Leg) -> DVec3 {
        let (source, skeleton) = (&self.source.rest, self.target.rest.skeleton);
        let body = Figure::new(skeleton, self.plan.carry(source, skeleton));
        let [hip, knee, ankle] = leg.target.map(|joint| body.position(joint));
        let longer: f64 = body.length(leg.target) - self.plan.ratio * source.length(leg.source);
        let wider: DVec3 = hip - self.plan.carry_point(source.position(leg.source[0]));
        let foot: DQuat = body.rotation(leg.target[2]);
        foot.conjugate() * (wider + (ankle - knee).normalize_or_zero() * longer)
    }
}
