//! Which joints take translations, and how travel is scaled.

use glam::{DMat3, DVec3};

use super::build::Draft;
use super::legs::{floor, sole};
use super::{Attachment, TranslationRule};
use crate::body::{LEFT, Part, SIDES};
use crate::figure::{Figure, is_under};
use crate::stance::Stance;

/// How high `joint` is in the common pose, and the height that stands for the body's. They differ
/// where a skeleton's pelvis is nowhere near its hips.
fn heights(figure: &Figure, stance: &Stance, joint: usize, align: bool) -> [f64; 2] {
    let Some(body) = &stance.body else { return [figure.position(joint).y - floor(figure, stance); 2] };
    let (up, middle) = (stance.facing * DVec3::Y, body.middle(figure, Part::Thigh));
    let ankles: f64 = SIDES.iter().map(|&side| 0.5 * sole(figure, stance, body.leg(side)).0).sum();
    let leg: f64 = body.leg_length(figure);
    let hips: f64 = ankles + if align { leg } else { (middle - body.middle(figure, Part::Foot)).dot(up) };
    let over_hips: f64 = -stance.reach(figure, joint, middle).dot(up);
    [hips + over_hips, if over_hips.abs() < 0.5 * leg { hips + over_hips } else { hips }]
}

impl Draft<'_> {
    /// [`heights`] of the source's and of the target's pelvis.
    fn pelvis_heights(&self) -> [[f64; 2]; 2] {
        [
            heights(self.source, &self.stances[0], self.source_pelvis, self.options.align),
            heights(self.target, &self.stances[1], self.pelvis, self.options.align),
        ]
    }

    /// The ratio of pelvis heights, or of sizes where a skeleton has no height to speak of.
    pub(super) fn find_ratio(&self) -> f64 {
        let ([[_, from], [_, to]], size) =
            (self.pelvis_heights(), self.mapping.fit(self.source, self.target).scale);
        if from > 0.0 && (0.2 * size..5.0 * size).contains(&(to / from)) { to / from } else { size }
    }

    /// How much larger the target is, if below the pelvis it has the source's hierarchy and proportions.
    pub(super) fn common_scale(&self) -> Option<f64> {
        let fit = self.mapping.fit(self.source, self.target);
        if fit.miss < 1e-5 && self.mapping.pairs().count() == self.source.local().len() {
            return Some(fit.scale);
        }
        let below = self.target.skeleton.subtree(self.pelvis).skip(1);
        let pairs: Vec<(usize, usize)> =
            below.filter_map(|it| Some((it, self.mapping.source(it)?))).collect();
        let bones = || {
            pairs.iter().map(|&(to, from)| [self.source.bone(from).length(), self.target.bone(to).length()])
        };
        let scale: f64 = bones().map(|it| it[1]).sum::<f64>() / bones().map(|it| it[0]).sum::<f64>();
        let longest: f64 = bones().map(|it| it[1]).fold(0.0, f64::max);
        let is_same: bool = pairs.iter().all(|&(to, from)| self.hangs_alike(to, from))
            && bones().all(|[from, to]| (scale * from - to).abs() <= 2e-3 * longest);
        (is_same && scale.is_normal()).then_some(scale)
    }

    /// Whether the two joints' parents are matched with each other.
    fn hangs_alike(&self, joint: usize, source: usize) -> bool {
        let parent: Option<usize> = self.target.skeleton.joints[joint].parent;
        parent
            .and_then(|it| self.mapping.source(it))
            .is_some_and(|it| self.source.skeleton.joints[source].parent == Some(it))
    }

    /// Unmatched joints above the pelvis that lie by it or are listed, from the nearest.
    pub(super) fn carriers(&self) -> Vec<usize> {
        let near: f64 = self.stances[1].body.as_ref().map_or(0.0, |body| 0.5 * body.leg_length(self.target));
        let is_listed = |joint: usize| self.options.carriers.iter().flatten().any(|&it| it == joint);
        let is_carrier = |&joint: &usize| {
            self.mapping.source(joint).is_none()
                && !self.mapping.is_left_out[joint]
                && (self.target.distance(joint, self.pelvis) < near
                    || self.target.skeleton.chain(joint).any(is_listed))
        };
        self.target.skeleton.chain(self.pelvis).skip(1).take_while(is_carrier).collect()
    }

    /// What is added to the source's scaled pelvis, so that standing gives standing.
    fn pelvis_offset(&self) -> DVec3 {
        let ([[from, _], [to, _]], up) = (self.pelvis_heights(), self.stances[1].facing * DVec3::Y);
        let shift: DVec3 = self.offset(self.pelvis, self.source_pelvis);
        let is_guess: bool = self.same_build && !self.stances.iter().all(|stance| stance.is_on_floor);
        let lift: f64 = if is_guess { 0.0 } else { to - self.ratio * from };
        let is_posed: bool = self.stances.iter().any(|stance| stance.is_posed);
        let level: DVec3 = if is_posed { DVec3::ZERO } else { shift.reject_from_normalized(up) };
        level + up * (lift - self.ratio * self.options.floor.unwrap_or(0.0))
    }

    fn offset(&self, joint: usize, source: usize) -> DVec3 {
        self.target.position(joint) - self.ratio * (self.turn * self.source.position(source))
    }

    pub(super) fn translations(&self) -> Vec<Option<TranslationRule>> {
        let mut rules: Vec<Option<TranslationRule>> = vec![None; self.mapping.matches.len()];
        let (pelvis_offset, up) = (self.pelvis_offset(), self.stances[1].facing * DVec3::Y);
        for (joint, source) in self.mapping.pairs() {
            let is_body: bool = is_under(self.target.skeleton, joint, self.pelvis);
            let is_top: bool = !is_body && (self.is_above_pelvis(joint) || !self.hangs_from_loose(joint));
            let is_listed: bool = self.same_build || self.options.translate.contains(&joint);
            rules[joint] = if joint == self.pelvis {
                Some(TranslationRule::Model { source, offset: pelvis_offset })
            } else if is_listed
                && (is_body || !self.is_above_pelvis(joint) && self.hangs_alike(joint, source))
            {
                Some(self.local_rule(joint, source))
            } else if let Some(leg) = self.legs.iter().find(|leg| is_top && leg.target[2] == joint) {
                let lift: f64 = leg.ankle_heights[1] - self.ratio * leg.ankle_heights[0];
                Some(TranslationRule::Model { source, offset: pelvis_offset + up * lift })
            } else {
                (is_top || is_listed)
                    .then(|| TranslationRule::Model { source, offset: self.offset(joint, source) })
            };
        }
        for carrier in self.carriers() {
            let offset: DVec3 =
                pelvis_offset + self.target.position(carrier) - self.target.position(self.pelvis);
            rules[carrier] = Some(TranslationRule::Model { source: self.source_pelvis, offset });
        }
        rules
    }

    /// Whether a matched joint that doesn't carry the pelvis carries `joint`.
    fn hangs_from_loose(&self, joint: usize) -> bool {
        let mut above = self.target.skeleton.chain(joint).skip(1);
        above.any(|it| self.mapping.source(it).is_some() && !self.is_above_pelvis(it))
    }

    fn local_rule(&self, joint: usize, source: usize) -> TranslationRule {
        let from: DMat3 = self.stances[0].axes(self.source, self.source.skeleton.joints[source].parent);
        let to: DMat3 = self.stances[1].axes(self.target, self.target.skeleton.joints[joint].parent);
        let matrix: DMat3 = to.inverse() * DMat3::from_quat(self.turn) * from * self.ratio;
        let matrix: DMat3 = if matrix.is_finite() { matrix } else { DMat3::ZERO };
        let offset: DVec3 =
            self.target.local()[joint].translation - matrix * self.source.local()[source].translation;
        TranslationRule::Local { source, matrix, offset }
    }

    pub(super) fn attachments(&self) -> Vec<Attachment> {
        let mut links: Vec<[usize; 2]> = Vec::new();
        for (body, side) in self.stances[1].body.iter().flat_map(|body| SIDES.map(|side| (body, side))) {
            let arm = [Part::Chest, Part::Clavicle, Part::UpperArm].map(|part| body.get(part, side));
            let arm: Vec<usize> = arm.into_iter().flatten().collect();
            links.extend(arm.windows(2).map(|link| [link[0], link[1]]));
            links.push([body.joint(Part::Pelvis, LEFT), body.joint(Part::Thigh, side)]);
        }
        links.extend(self.legs.iter().map(|leg| [leg.target[1], leg.target[2]]));
        links.retain(|&[carrier, joint]| !is_under(self.target.skeleton, joint, carrier));
        let attachment = |[carrier, joint]: [usize; 2]| {
            let offset: DVec3 =
                self.target.model()[carrier].inverse().transform_point3(self.target.position(joint));
            Attachment { joint, carrier, offset }
        };
        links.into_iter().map(attachment).collect()
    }
}
