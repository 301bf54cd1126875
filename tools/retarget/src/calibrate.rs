//! Finding how a humanoid stands from how it moves.
//!
//! Bones show one axis of each joint, and the way that knees and elbows bend shows another. Any other joint is taken to
//! rest at the middle of its motion. Rigs mostly turn their joints' axes by quarter turns, so an estimate that is near
//! one becomes exactly that.

use glam::{DMat3, DQuat, DVec3};
use sinew_source::surface::quantile;
use sinew_source::{Character, Transform};

use super::body::{ARM, Body, LEFT, LEG, Part, SIDES};
use super::figure::{Figure, arc, is_under};
use super::map;
use super::stance::Stance;

const SAMPLES: usize = 128;
/// An estimate this near to a quarter turn, in radians, is taken for it.
const SNAP: f64 = 0.6;
/// If the median joint is further from any, the rig's axes follow no such rule.
const USUAL_MISS: f64 = 0.35;
/// A zero pose is wrong if it differs by more from what the motion shows.
const WRONG: f64 = 0.95;

/// Poses from all over a character's clips.
pub(super) struct Moments<'a> {
    figures: Vec<Figure<'a>>,
    body: Body,
}

impl<'a> Moments<'a> {
    /// `None` unless it is a humanoid in at least some of them.
    pub fn new(character: &'a Character, at_rest: &Figure) -> Option<Self> {
        let (skeleton, each) = (&character.skeleton, SAMPLES.div_ceil(character.clips.len().max(1)));
        let poses = character.clips.iter().flat_map(|clip| {
            (0..each)
                .map(move |it| clip.sample(skeleton, clip.duration * (it as f64 + 0.5) / each as f64).joints)
        });
        let figures: Vec<Figure> = poses.map(|pose| Figure::new(skeleton, pose)).collect();
        let tried = [at_rest].into_iter().chain(figures.iter().step_by(SAMPLES / 8));
        let body: Body = tried.map(|it| (map::identify(it).0, it)).find(|(body, it)| body.is_humanoid(it))?.0;
        // A four-legged animal has the same parts, and is on its hind legs now and then at most.
        let is_biped = |it: &&Figure| {
            let trunk: DVec3 = body.middle(it, Part::UpperArm) - body.middle(it, Part::Thigh);
            trunk.normalize_or_zero().y > 0.6
        };
        let upright: usize = figures.iter().filter(is_biped).count();
        (4 * upright > figures.len()).then_some(Self { figures, body })
    }

    /// It faces +Z, and its pelvis is at the origin, since nothing here tells where the floor is.
    pub fn t_pose(&self) -> Figure<'a> {
        let (skeleton, pelvis) = (self.figures[0].skeleton, self.body.joint(Part::Pelvis, LEFT));
        let mut figure = Figure::new(skeleton, self.mean_places(pelvis));
        let mut estimates: Vec<DQuat> =
            (0..skeleton.joints.len()).map(|joint| figure.rotation(joint)).collect();
        let above = |joint: usize| skeleton.joints[joint].parent.filter(|_| joint != pelvis);
        let relative = |estimates: &[DQuat], joint: usize| {
            above(joint).map_or(estimates[joint], |parent| estimates[parent].conjugate() * estimates[joint])
        };
        for joint in skeleton.subtree(pelvis) {
            let middle = above(joint).map_or(DQuat::IDENTITY, |it| estimates[it] * self.mean_turn(it, joint));
            estimates[joint] = self.estimate(joint, middle);
        }
        let misses = self.body.joints.iter().filter(|(role, _)| !matches!(role.0, Part::Finger(..))).map(
            |(_, &joint)| {
                let turn: DQuat = relative(&estimates, joint);
                turn.angle_between(nearest_square(turn))
            },
        );
        let snaps: bool = quantile(misses, 0.5) < USUAL_MISS;
        for joint in skeleton.subtree(pelvis) {
            let turn: DQuat = relative(&estimates, joint);
            let square = Some(nearest_square(turn)).filter(|it| snaps && it.angle_between(turn) < SNAP);
            let parent: DQuat = above(joint).map_or(DQuat::IDENTITY, |it| figure.rotation(it));
            figure.set_rotation(joint, square.map_or(estimates[joint], |square| parent * square));
        }
        figure.set_position(pelvis, DVec3::ZERO);
        figure
    }

    /// Whether two poses come to about the same T.
    pub fn is_like(&self, a: &Figure, b: &Figure) -> bool {
        let [a, b] = [a, b].map(|figure| Stance::humanoid(figure, self.body.clone(), true));
        self.body.joints.iter().all(|(&(part, _), &joint)| {
            let [a, b] = [&a, &b].map(|stance| stance.facing.conjugate() * stance.rotations[joint]);
            // The middle of a hand's or a head's motion can be far from where it rests.
            let limit: f64 = if matches!(part, Part::Hand | Part::Palm | Part::Head | Part::Forearm) {
                1.4
            } else {
                WRONG
            };
            matches!(part, Part::Finger(..) | Part::Toes) || a.angle_between(b) < limit
        })
    }

    /// People look about level as they walk. If this one always looks up, its markers sat askew, and `figure` gets the
    /// same tilt. Returns whether it did.
    pub fn level_head(&self, figure: &mut Figure) -> bool {
        /// The sine of the most that a head may always be raised.
        const RAISED: f64 = 0.08;
        let Some(head) = self.body.get(Part::Head, LEFT) else { return false };
        let (stance, leg) = (Stance::humanoid(figure, self.body.clone(), true), self.body.leg_length(figure));
        let steps = |it: &&Figure| {
            self.body.rise(it).normalize_or_zero().y > 0.9
                && self.body.across(it, Part::Foot).length() > 0.4 * leg
        };
        let stepping: Vec<&Figure> = self.figures.iter().filter(steps).collect();
        let gaze = |joint: usize, share: f64| {
            quantile(stepping.iter().map(|it| (stance.turn(it, joint) * stance.facing * DVec3::Z).y), share)
        };
        if 8 * stepping.len() < self.figures.len() || gaze(head, 0.05) < RAISED {
            return false;
        }
        let chest: usize = self.body.joint(Part::Chest, LEFT);
        let neck: Vec<usize> = figure.skeleton.chain(head).take_while(|&it| it > chest).collect();
        let tilted = |&joint: &usize| {
            let tilt = DQuat::from_axis_angle(stance.facing * DVec3::NEG_X, gaze(joint, 0.5).max(0.0).asin());
            (joint, tilt * figure.rotation(joint))
        };
        let rotations: Vec<(usize, DQuat)> = neck.iter().rev().map(tilted).collect();
        rotations.into_iter().for_each(|(joint, rotation)| figure.set_rotation(joint, rotation));
        true
    }

    /// The rest pose, with the bones below `pelvis` as long as the clips have them.
    fn mean_places(&self, pelvis: usize) -> Vec<Transform> {
        let skeleton = self.figures[0].skeleton;
        let mut pose: Vec<Transform> = skeleton.rest_pose().joints;
        for joint in skeleton.subtree(pelvis).skip(1) {
            let sum: DVec3 = self.figures.iter().map(|it| it.local()[joint].translation).sum();
            pose[joint].translation = sum / self.figures.len() as f64;
        }
        pose
    }

    fn mean_turn(&self, parent: usize, joint: usize) -> DQuat {
        let turns = self.figures.iter().map(|it| it.rotation(parent).conjugate() * it.rotation(joint));
        turns.reduce(|sum, turn| sum + turn * 1.0_f64.copysign(sum.dot(turn))).unwrap_or_default().normalize()
    }

    /// The mean of a vector of model space, as `joint` sees it.
    fn seen(&self, joint: usize, vector: impl Fn(&Figure) -> DVec3) -> DVec3 {
        let each = self.figures.iter().map(|it| it.rotation(joint).conjugate() * vector(it));
        each.sum::<DVec3>() / self.figures.len() as f64
    }

    /// The model rotation of `joint` in a T, where `middle` is the best guess without its bones.
    fn estimate(&self, joint: usize, middle: DQuat) -> DQuat {
        let (body, skeleton) = (&self.body, self.figures[0].skeleton);
        let (pelvis, chest) = (body.joint(Part::Pelvis, LEFT), body.joint(Part::Chest, LEFT));
        let trunk = |it: &Figure| {
            (body.middle(it, Part::UpperArm) - body.middle(it, Part::Thigh)).normalize_or_zero()
        };
        let across = |part: Part| self.seen(joint, |it| body.across(it, part).normalize_or_zero());
        let bone =
            |it: &Figure, from: usize, to: usize| (it.position(to) - it.position(from)).normalize_or_zero();
        if joint == pelvis {
            let up: DVec3 = self.seen(joint, |it| if trunk(it).y > 0.85 { DVec3::Y } else { trunk(it) });
            return aligned(middle, [across(Part::Thigh), DVec3::X], [up, DVec3::Y]);
        }
        if is_under(skeleton, chest, joint) {
            let sideways: DVec3 =
                across(Part::UpperArm) + if joint == chest { DVec3::ZERO } else { across(Part::Thigh) };
            return aligned(middle, [self.seen(joint, trunk), DVec3::Y], [sideways, DVec3::X]);
        }
        let Some((part, side)) = body.part_of(joint) else { return middle };
        let (parts, along, bend) = match part {
            Part::UpperArm | Part::Forearm => (ARM, [DVec3::X, DVec3::NEG_X][side], DVec3::Z),
            Part::Thigh | Part::Shin | Part::Foot => (LEG, DVec3::NEG_Y, DVec3::NEG_Z),
            _ => return middle,
        };
        let [Some(top), Some(knee), Some(end)] = parts.map(|it| body.get(it, side)) else { return middle };
        let hinge: DVec3 = self.seen(joint, |it| bone(it, top, knee).cross(bone(it, knee, end)));
        let own: DVec3 = self.seen(joint, |it| match part {
            // A foot that is under the hips, and the lower of the two, is flat.
            Part::Foot => {
                let is_lower: bool =
                    SIDES.iter().all(|&other| it.position(end).y <= it.position(body.joint(part, other)).y);
                if is_lower && bone(it, top, end).y < -0.96 {
                    DVec3::NEG_Y
                } else {
                    1e-3 * bone(it, knee, end)
                }
            }
            _ if joint == top => bone(it, top, knee),
            _ => bone(it, knee, end),
        });
        aligned(middle, [own, along], [hinge, along.cross(bend)])
    }
}

/// `rotation`, changed to take the first of `main` exactly to its second, and likewise for `other` as far as a twist can.
/// A short `other` shows nothing.
fn aligned(rotation: DQuat, main: [DVec3; 2], other: [DVec3; 2]) -> DQuat {
    let rotation: DQuat = arc(rotation * main[0], main[1]) * rotation;
    let shown: DVec3 = (rotation * other[0]).reject_from_normalized(main[1]);
    let twist: f64 = shown.cross(other[1]).dot(main[1]).atan2(shown.dot(other[1]));
    if shown.length() > 0.05 { DQuat::from_axis_angle(main[1], twist) * rotation } else { rotation }
}

/// The nearest of the 24 rotations that take axes to axes.
fn nearest_square(rotation: DQuat) -> DQuat {
    let axes = || DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let frames = axes().flat_map(|x| {
        axes().filter(move |y| y.dot(x) == 0.0).map(move |y| DMat3::from_cols(x, y, x.cross(y)))
    });
    let nearness = |it: &DQuat| it.dot(rotation).abs();
    frames
        .map(|it| DQuat::from_mat3(&it))
        .max_by(|a, b| nearness(a).total_cmp(&nearness(b)))
        .unwrap_or(rotation)
}
