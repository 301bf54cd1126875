//! A skeleton as it stands in a common pose.
//!
//! Each humanoid is put in a T by itself: arms out, palms down, legs straight and feet flat, with its
//! trunk as it was bound. Two skeletons then differ only by a constant rotation for each joint.

use std::f64::consts::FRAC_PI_2;

use glam::{DMat3, DQuat, DVec3};
use sinew_source::{Skeleton, Transform};

use super::body::{Body, LEFT, Part, SIDES};
use super::figure::{Figure, arc, children, ramp};

#[derive(Clone, Debug)]
pub(super) struct Stance {
    /// The pose that it was made from.
    pub reference: Vec<Transform>,
    /// Each joint's model rotation in the common pose.
    pub rotations: Vec<DQuat>,
    /// From a body that stands along +Y and faces +Z, to this one.
    pub facing: DQuat,
    pub body: Option<Body>,
    /// Whether the reference is a moment of some motion, rather than symmetric.
    pub is_posed: bool,
    /// Whether the reference stands on the plane through the origin, and so tells where the soles are.
    pub is_on_floor: bool,
}

/// `angle`, or the nearest quarter turn if that is `within` reach.
pub(super) fn snapped(angle: f64, within: f64) -> f64 {
    let square: f64 = (angle / FRAC_PI_2).round() * FRAC_PI_2;
    if (angle - square).abs() < within { square } else { angle }
}

impl Stance {
    /// For any skeleton: it stands as it is.
    pub fn plain(figure: &Figure) -> Self {
        let heights = || figure.model().iter().map(|matrix| matrix.translation.y);
        let (low, high) = (heights().fold(f64::MAX, f64::min), heights().fold(f64::MIN, f64::max));
        Self {
            reference: figure.local().to_vec(),
            rotations: (0..figure.local().len()).map(|joint| figure.rotation(joint)).collect(),
            facing: DQuat::IDENTITY,
            body: None,
            is_posed: false,
            is_on_floor: (-0.05 * (high - low)..=0.3 * (high - low)).contains(&low),
        }
    }

    pub fn humanoid(figure: &Figure, body: Body, align: bool) -> Self {
        let (up, leg) = (body.up(figure), body.leg_length(figure));
        let is_posed: bool = body.asymmetry(figure) > 0.06 * leg;
        let upright: DQuat = arc(DVec3::Y, up);
        let left: DVec3 = upright.conjugate() * body.across(figure, Part::Thigh);
        // Hips twist in a stride, but characters are made facing along an axis.
        let heading: f64 = snapped((-left.z).atan2(left.x), if is_posed { 0.45 } else { 0.02 });
        let soles = SIDES.map(|side| {
            let foot = figure.skeleton.subtree(body.joint(Part::Foot, side));
            foot.map(|joint| figure.position(joint).dot(up)).fold(f64::MAX, f64::min)
        });
        let is_on_floor: bool = soles.iter().all(|sole| (-0.03 * leg..0.45 * leg).contains(sole))
            && body.across(figure, Part::Foot).dot(up).abs() < 0.02 * leg;
        let facing: DQuat = upright * DQuat::from_rotation_y(heading);
        let mut stance = Self { facing, is_posed, is_on_floor, ..Self::plain(figure) };
        if align {
            let mut turns = Turns { figure, body: &body, facing, own: vec![None; stance.rotations.len()] };
            turns.straighten(is_posed, is_on_floor);
            for (joint, rotation) in stance.rotations.iter_mut().enumerate() {
                *rotation = facing * turns.of(joint) * facing.conjugate() * *rotation;
            }
        }
        Self { body: Some(body), ..stance }
    }

    pub fn figure<'a>(&self, skeleton: &'a Skeleton) -> Figure<'a> {
        Figure::new(skeleton, self.reference.clone())
    }

    /// How `joint` of `figure` is turned from the common pose.
    pub fn turn(&self, figure: &Figure, joint: usize) -> DQuat {
        figure.rotation(joint) * self.rotations[joint].conjugate()
    }

    /// From `joint` to a `point` of `figure` that it carries, as it lies in the common pose.
    pub fn reach(&self, figure: &Figure, joint: usize, point: DVec3) -> DVec3 {
        self.turn(figure, joint).conjugate() * (point - figure.position(joint))
    }

    /// From the space of `joint`, or model space, to the model space of the common pose.
    pub fn axes(&self, reference: &Figure, joint: Option<usize>) -> DMat3 {
        joint.map_or(DMat3::IDENTITY, |joint| {
            DMat3::from_quat(self.turn(reference, joint).conjugate()) * reference.model()[joint].matrix3
        })
    }
}

/// The turns that bring a humanoid into a T, for a body that stands along +Y and faces +Z.
struct Turns<'a> {
    figure: &'a Figure<'a>,
    body: &'a Body,
    facing: DQuat,
    /// A joint without its own takes its parent's.
    own: Vec<Option<DQuat>>,
}

impl Turns<'_> {
    fn of(&self, joint: usize) -> DQuat {
        self.figure.skeleton.chain(joint).find_map(|it| self.own[it]).unwrap_or(DQuat::IDENTITY)
    }

    fn point(&self, joint: usize) -> DVec3 {
        self.facing.conjugate() * self.figure.position(joint)
    }

    /// From `joint` to `end`, or else to the middle of its children.
    fn bone(&self, joint: usize, end: Option<usize>) -> DVec3 {
        let to = |other: usize| self.point(other) - self.point(joint);
        end.map_or_else(|| children(self.figure.skeleton, joint).map(to).sum(), to)
    }

    fn straighten(&mut self, is_posed: bool, is_on_floor: bool) {
        if is_posed {
            for (part, pair) in [(Part::Pelvis, Part::Thigh), (Part::Chest, Part::UpperArm)] {
                let across: DVec3 = self.facing.conjugate() * self.body.across(self.figure, pair);
                self.own[self.body.joint(part, LEFT)] = Some(arc(across, DVec3::X));
            }
            // Heads tend to look ahead, whatever the chest does.
            self.body.get(Part::Head, LEFT).into_iter().for_each(|it| self.own[it] = Some(DQuat::IDENTITY));
        }
        for (side, out) in SIDES.into_iter().zip([DVec3::X, DVec3::NEG_X]) {
            self.limb(super::body::ARM, side, out, DVec3::Z);
            self.hand(side, out);
            self.limb(super::body::LEG, side, DVec3::NEG_Y, DVec3::NEG_Z);
            self.foot(side, is_on_floor);
        }
    }

    /// Lays both bones `along`, such that the lower one would swing toward `bend`.
    fn limb(&mut self, [top, middle, end]: [Part; 3], side: usize, along: DVec3, bend: DVec3) {
        let (top, middle) = (self.body.joint(top, side), self.body.joint(middle, side));
        let (upper, lower) = (self.bone(top, Some(middle)), self.bone(middle, self.body.get(end, side)));
        let mut turn: DQuat = arc(self.of(top) * upper, along) * self.of(top);
        // A limb that is nearly straight doesn't show which way it bends.
        let shown: f64 = ramp((turn * lower).normalize_or(along).dot(along), 0.94, 0.77);
        let twist: f64 = angle_about(along, turn * lower, bend);
        if twist.abs() < 2.0 {
            turn = DQuat::from_axis_angle(along, shown * twist) * turn;
        }
        self.own[top] = Some(turn);
        self.own[middle] = Some(arc(turn * lower, along) * turn);
    }

    fn hand(&mut self, side: usize, out: DVec3) {
        let Some(hand) = self.body.get(Part::Hand, side) else { return };
        let finger = |finger: usize, joint: usize| self.body.get(Part::Finger(finger, joint), side);
        let knuckles: Vec<DVec3> =
            (1..5).filter_map(|it| Some(self.bone(hand, Some(finger(it, 0)?)))).collect();
        if let [first, _, .., last] = knuckles[..] {
            let turn: DQuat = arc(self.of(hand) * knuckles.iter().sum::<DVec3>(), out) * self.of(hand);
            // Knuckles lie on an arch, so a small roll is only the hand's shape.
            let roll: f64 = angle_about(out, turn * (first - last), DVec3::Z);
            self.own[hand] = Some(DQuat::from_axis_angle(out, roll * ramp(roll.abs(), 0.35, 0.7)) * turn);
        }
        for (index, place) in (1..5).flat_map(|index| (0..3).map(move |place| (index, place))) {
            let Some(joint) = finger(index, place) else { continue };
            let bone: DVec3 = self.of(joint) * self.bone(joint, finger(index, place + 1));
            let curl: f64 = angle_about(DVec3::Z, bone, out);
            let is_known: bool = bone != DVec3::ZERO;
            self.own[joint] = is_known.then(|| DQuat::from_rotation_z(curl) * self.of(joint));
        }
    }

    /// A foot on the floor is flat already. One that isn't is taken to be square to its shin.
    fn foot(&mut self, side: usize, is_on_floor: bool) {
        let [_, shin, foot] = self.body.leg(side);
        let flat: DQuat = if is_on_floor { DQuat::IDENTITY } else { self.of(shin) };
        let toes = self.body.get(Part::Toes, side).map(|toes| flat * self.bone(foot, Some(toes)));
        let splay = toes.map(|toes| angle_about(DVec3::Y, toes, DVec3::Z)).filter(|it| it.abs() < 0.8);
        self.own[foot] = Some(DQuat::from_rotation_y(splay.unwrap_or(0.0)) * flat);
    }
}

/// The turn about `axis` that takes `from` toward `to`, which is square to it.
fn angle_about(axis: DVec3, from: DVec3, to: DVec3) -> f64 {
    from.cross(to).dot(axis).atan2(from.dot(to))
}
