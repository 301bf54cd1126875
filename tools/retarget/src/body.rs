//! Which joint is which part of a humanoid.

use std::collections::BTreeMap;

use glam::DVec3;

use super::figure::{Figure, is_under};

pub(super) const SIDES: [usize; 2] = [LEFT, RIGHT];
pub(super) const LEFT: usize = 0;
pub(super) const RIGHT: usize = 1;

/// A part of a body. Those of the trunk have no side, and are filed under the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Pelvis,
    Chest,
    Head,
    Clavicle,
    UpperArm,
    Forearm,
    Hand,
    /// A second joint in the hand, below the wrist.
    Palm,
    Thigh,
    Shin,
    Foot,
    Toes,
    /// Counted from the thumb, and from the knuckle.
    Finger(usize, usize),
}

pub(super) const ARM: [Part; 3] = [Part::UpperArm, Part::Forearm, Part::Hand];
pub(super) const LEG: [Part; 3] = [Part::Thigh, Part::Shin, Part::Foot];

#[derive(Clone, Debug, Default)]
pub(super) struct Body {
    pub joints: BTreeMap<(Part, usize), usize>,
}

impl Part {
    pub fn is_trunk(self) -> bool {
        self <= Self::Head
    }

    /// Such as "left thigh".
    pub fn words(self, side: usize) -> String {
        let name: String = format!("{self:?}").to_lowercase().replace("upper", "upper ");
        if self.is_trunk() { name } else { format!("{} {name}", ["left", "right"][side]) }
    }
}

impl Body {
    pub fn get(&self, part: Part, side: usize) -> Option<usize> {
        self.joints.get(&(part, if part.is_trunk() { LEFT } else { side })).copied()
    }

    /// A part that every humanoid has.
    pub fn joint(&self, part: Part, side: usize) -> usize {
        self.get(part, side).expect("a humanoid has this part")
    }

    pub fn set(&mut self, part: Part, side: usize, joint: Option<usize>) {
        self.joints.extend(joint.map(|joint| ((part, side), joint)));
    }

    pub fn leg(&self, side: usize) -> [usize; 3] {
        LEG.map(|part| self.joint(part, side))
    }

    pub fn arm(&self, side: usize) -> Option<[usize; 3]> {
        Some([self.get(ARM[0], side)?, self.get(ARM[1], side)?, self.get(ARM[2], side)?])
    }

    pub fn part_of(&self, joint: usize) -> Option<(Part, usize)> {
        self.joints.iter().find(|&(_, &it)| it == joint).map(|(&role, _)| role)
    }

    /// The parts that a humanoid needs, and this lacks.
    pub fn missing(&self) -> Vec<(Part, usize)> {
        let limbs = SIDES.into_iter().flat_map(|side| ARM[..2].iter().chain(&LEG).map(move |&it| (it, side)));
        let needed = [(Part::Pelvis, LEFT), (Part::Chest, LEFT)].into_iter().chain(limbs);
        needed.filter(|role| !self.joints.contains_key(role)).collect()
    }

    /// Whether it has every part, in order and in proportion, and carries its trunk above its legs.
    pub fn is_humanoid(&self, figure: &Figure) -> bool {
        /// The cosine of the furthest that a trunk may lean from the line of the legs: 70°.
        const UPRIGHT: f64 = 0.34;
        if !self.missing().is_empty() {
            return false;
        }
        let alike = |a: f64, b: f64, factor: f64| a > 0.0 && a < factor * b && b < factor * a;
        let is_sound = |[top, middle, end]: [Part; 3]| {
            let bone = |from: Part, to: Part, side: usize| {
                Some(figure.distance(self.get(from, side)?, self.get(to, side)?))
            };
            let [left, right] = SIDES.map(|side| bone(top, middle, side).unwrap_or(0.0));
            alike(left, right, 1.5)
                && SIDES.iter().all(|&side| {
                    is_under(figure.skeleton, self.joint(middle, side), self.joint(top, side))
                        && bone(middle, end, side).is_none_or(|lower| alike(left, lower, 3.0))
                })
        };
        let [ankles, hips, shoulders] =
            [Part::Foot, Part::Thigh, Part::UpperArm].map(|it| self.middle(figure, it));
        is_sound(ARM)
            && is_sound(LEG)
            && self.across(figure, Part::Thigh) != DVec3::ZERO
            && (hips - ankles).normalize_or_zero().dot((shoulders - hips).normalize_or_zero()) > UPRIGHT
    }

    /// Halfway between the left and the right one.
    pub fn middle(&self, figure: &Figure, part: Part) -> DVec3 {
        figure.position(self.joint(part, LEFT)).midpoint(figure.position(self.joint(part, RIGHT)))
    }

    /// From the right one to the left.
    pub fn across(&self, figure: &Figure, part: Part) -> DVec3 {
        figure.position(self.joint(part, LEFT)) - figure.position(self.joint(part, RIGHT))
    }

    /// From the ankles to the shoulders.
    pub fn rise(&self, figure: &Figure) -> DVec3 {
        self.middle(figure, Part::UpperArm) - self.middle(figure, Part::Foot)
    }

    /// The axis that it stands along.
    pub fn up(&self, figure: &Figure) -> DVec3 {
        let rise: DVec3 = self.rise(figure) * DVec3::new(1.0, 1.5, 1.0);
        let axis: usize = rise.abs().max_position();
        DVec3::AXES[axis] * rise[axis].signum()
    }

    /// How far the elbows, knees and ankles are from being each other's mirror images.
    pub fn asymmetry(&self, figure: &Figure) -> f64 {
        let sideways: DVec3 = self.across(figure, Part::Thigh).normalize_or_zero();
        let miss = |part: Part| self.across(figure, part).reject_from_normalized(sideways).length();
        [Part::Forearm, Part::Shin, Part::Foot].map(miss).into_iter().fold(0.0, f64::max)
    }

    pub fn leg_length(&self, figure: &Figure) -> f64 {
        0.5 * (figure.length(self.leg(LEFT)) + figure.length(self.leg(RIGHT)))
    }

    /// The same parts of another skeleton, where `other` gives their joints.
    pub fn through(&self, other: impl Fn(usize) -> Option<usize>) -> Self {
        Self {
            joints: self.joints.iter().filter_map(|(&role, &joint)| Some((role, other(joint)?))).collect(),
        }
    }
}
