//! A batch's contacts: making them from touches, within each assembly's room, and keeping their forces.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use sinew_formats::records::NONE;
use sinew_formats::records::rigid::BodyRecord;

use super::contacts::Contact;
use super::nearby::{MARGIN, Solid};
use super::shape::Touch;
use super::state::{Hit, KeptContact};
use super::step::Member;
use super::wide::NO_BODY;

/// Slower than this, in metres a second, nothing bounces and nothing is reported.
const GENTLE: f32 = 0.5;
/// The ground is what faces up by at least this cosine.
pub(super) const LEVEL: f32 = 0.5;

/// What a contact is between.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Label {
    key: u32,
    /// As in [`Hit`].
    other_owner: u32,
    other: u32,
    /// At which they approach.
    speed: f32,
    /// In the batch. The second is [`NO_BODY`] unless it is there too.
    pub(super) bodies: [u8; 2],
    /// Which of the two can be pushed.
    pub(super) are_free: [u8; 2],
    pub(super) colour: u8,
    /// Whether they weren't pressed together in the last step.
    is_new: u8,
    reserved: [u8; 2],
}

/// One of the two things that touch.
#[derive(Clone, Copy)]
pub(super) struct Party<'p> {
    pub(super) solid: &'p Solid,
    pub(super) record: &'p BodyRecord,
    /// In the batch, or [`NO_BODY`].
    pub(super) body: u8,
    /// As in [`Hit`].
    pub(super) owner: u32,
    pub(super) number: u32,
}

impl Party<'_> {
    /// How much of a collision it takes upon itself. A body that moves in another batch takes the rest there. If each met
    /// the other as a wall, a light one would give a heavy one its whole speed, and a large heap would blow up.
    #[inline]
    fn share_of_collision(&self, other: &Party) -> f32 {
        let [own, theirs] = [self, other].map(|it| it.record.inverse_mass);
        let gives_way =
            other.body == NO_BODY && !other.record.is_animated() && other.solid.velocity != Vec3::ZERO;
        if gives_way { own / (own + theirs) } else { 1.0 }
    }
}

pub(super) struct Ledger<'l> {
    pub(super) contacts: &'l mut [Contact],
    pub(super) labels: &'l mut [Label],
    pub(super) len: usize,
    /// The part that the present assembly may fill.
    room: core::ops::Range<usize>,
    seconds: f32,
    gravity: Vec3,
}

impl<'l> Ledger<'l> {
    pub(super) fn new(contacts: &'l mut [Contact], labels: &'l mut [Label], seconds: f32) -> Self {
        Self { contacts, labels, len: 0, room: 0..0, seconds, gravity: Vec3::ZERO }
    }

    /// The contacts that follow belong to `member`.
    pub(super) fn open(&mut self, member: &Member) {
        self.room = self.len..self.len + member.state.kept.len();
        self.gravity = Vec3::from(member.assembly.record.gravity) * (member.pace * member.pace);
    }

    /// With an obstacle, whose surface has this `velocity`.
    #[inline]
    pub(super) fn add_obstacle(
        &mut self,
        own: Party,
        obstacle: u32,
        grip: f32,
        velocity: Vec3,
        touch: &Touch,
    ) {
        let point = touch.point + touch.normal * touch.separation;
        let speed = (velocity - own.solid.velocity_at(point)).dot(touch.normal);
        let mut bounce = 0.0;
        if own.record.restitution > 0.0 && speed > GENTLE {
            // As fast as it will be when it has fallen the rest of the way.
            let squared = speed * speed - 2.0 * self.gravity.dot(touch.normal) * touch.separation.max(0.0);
            bounce = own.record.restitution * libm::sqrtf(squared.max(0.0));
        }
        let contact =
            contact(touch, point - own.solid.shape.centre, velocity, own.record.friction * grip, bounce);
        self.add(contact, label(own, [NONE, obstacle], touch, speed));
    }

    /// With another body, unless they won't meet within the step.
    #[inline]
    pub(super) fn add_body(&mut self, own: Party, other: Party, touch: &Touch) {
        let point = touch.point + touch.normal * (0.5 * touch.separation);
        let velocity = other.solid.velocity_at(point);
        let speed = (velocity - own.solid.velocity_at(point)).dot(touch.normal);
        if touch.separation > MARGIN + speed.max(0.0) * self.seconds {
            return;
        }
        let bounce =
            if speed > GENTLE { speed * own.record.restitution.max(other.record.restitution) } else { 0.0 };
        let friction = libm::sqrtf(own.record.friction * other.record.friction);
        let share = own.share_of_collision(&other);
        let second = match other.body {
            NO_BODY => velocity.lerp(own.solid.velocity_at(point), 1.0 - share),
            _ => point - other.solid.shape.centre,
        };
        let touch = &Touch { separation: touch.separation * share, ..*touch };
        let mut label = label(own, [other.owner, other.number], touch, speed);
        (label.bodies[1], label.are_free[1]) =
            (other.body, (other.body != NO_BODY && !other.record.is_animated()).into());
        self.add(contact(touch, point - own.solid.shape.centre, second, friction, bounce * share), label);
    }

    /// When there is no room, it takes the place of the one that will be furthest from touching.
    #[inline]
    fn add(&mut self, contact: Contact, label: Label) {
        let mut place = self.len;
        if place < self.room.end {
            self.len += 1;
        } else {
            let clearance =
                |contact: &Contact, label: &Label| contact.separation - label.speed.max(0.0) * self.seconds;
            let all =
                self.contacts.iter().zip(&*self.labels).enumerate().take(self.room.end).skip(self.room.start);
            let furthest = all
                .map(|(at, (contact, label))| (at, clearance(contact, label)))
                .max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((at, _)) = furthest.filter(|it| it.1 > clearance(&contact, &label)) else { return };
            place = at;
        }
        if let (Some(new), Some(new_label)) = (self.contacts.get_mut(place), self.labels.get_mut(place)) {
            (*new, *new_label) = (contact, label);
        }
    }

    /// Gives the contacts since [`open`](Self::open) the forces that they ended the last step with.
    pub(super) fn recall(&mut self, member: &Member) {
        let (kept, mut next) =
            (member.state.kept.get(..member.state.header.kept_count as usize).unwrap_or_default(), 0);
        for (contact, label) in
            self.contacts.iter_mut().zip(&mut *self.labels).take(self.len).skip(self.room.start)
        {
            // They mostly come in the same order as before.
            let is_same = |it: &KeptContact| it.key == label.key;
            let found =
                if kept.get(next).is_some_and(is_same) { Some(next) } else { kept.iter().position(is_same) };
            if let Some(at) = found {
                (contact.impulses, label.is_new, next) = (kept[at].forces, 0, at + 1);
            }
        }
    }

    /// Keeps the forces of `range`, which are the contacts of member number `index`, and notes what they have struck.
    pub(super) fn keep(
        &self,
        range: core::ops::Range<usize>,
        members: &mut [Member],
        index: usize,
        solids: &[Solid],
    ) -> Option<()> {
        let (mut count, mut nearest_ground) = (0, f32::MAX);
        for (contact, label) in self.contacts.get(range.clone())?.iter().zip(self.labels.get(range)?) {
            let (member, body) = (members.get_mut(index)?, usize::from(label.bodies[0]));
            if contact.impulses[0] > 0.0 {
                *member.state.kept.get_mut(count)? = KeptContact { key: label.key, forces: contact.impulses };
                count += 1;
            }
            if contact.total <= 0.0 {
                continue;
            }
            let (normal, on_body) =
                (Vec3::from(contact.normal), solids.get(body)?.shape.centre + Vec3::from(contact.arm));
            let point = on_body - normal * contact.separation;
            if label.other_owner == NONE && normal.y > LEVEL {
                let distance = point.distance_squared(solids.get(member.first_body)?.shape.centre);
                if distance < nearest_ground {
                    (nearest_ground, member.state.header.floor) = (distance, point.y);
                }
            }
            if label.is_new == 0 || label.speed < GENTLE {
                continue;
            }
            let (owner, body) = (member.owner, member.number_of(body));
            let Label { other_owner, other, speed, .. } = *label;
            let hit = Hit {
                body,
                other_owner,
                other,
                point: point.into(),
                normal: normal.into(),
                speed,
                impulse: contact.total,
            };
            member.state.header.note(hit);
            let second = usize::from(label.bodies[1]);
            if let Some(struck) = members
                .iter_mut()
                .find(|it| it.bodies().contains(&second))
                .filter(|_| other_owner != Hit::SAME_OWNER)
            {
                struck.state.header.note(Hit {
                    body: other,
                    other_owner: owner,
                    other: body,
                    normal: (-normal).into(),
                    ..hit
                });
            }
        }
        members.get_mut(index)?.state.header.kept_count = count as u32;
        Some(())
    }
}

#[inline]
fn contact(touch: &Touch, arm: Vec3, other: Vec3, friction: f32, bounce: f32) -> Contact {
    let (normal, separation) = (touch.normal.into(), touch.separation);
    Contact {
        normal,
        separation,
        arm: arm.into(),
        friction,
        other: other.into(),
        bounce,
        ..Contact::default()
    }
}

#[inline]
fn label(own: Party, [other_owner, other]: [u32; 2], touch: &Touch, speed: f32) -> Label {
    let other_owner = if other_owner == own.owner { Hit::SAME_OWNER } else { other_owner };
    let mix = |hash: u32, part: u32| (hash.rotate_left(15) ^ part).wrapping_mul(0x9E37_79B1);
    Label {
        key: [own.number, other_owner, other, touch.feature].into_iter().fold(1, mix),
        other_owner,
        other,
        speed,
        bodies: [own.body, NO_BODY],
        are_free: [(!own.record.is_animated()).into(), 0],
        is_new: 1,
        ..Label::zeroed()
    }
}
