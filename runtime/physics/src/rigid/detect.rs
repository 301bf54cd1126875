//! Finding a batch's contacts: with the scenery, within each assembly, and between assemblies.

use glam::Vec3;
use sinew_formats::records::rigid::{Assembly, BodyRecord};
use sinew_lanes::{Lanes, outlined};

use super::found::Found;
use super::islands::Entry;
use super::ledger::{LEVEL, Ledger, Party};
use super::nearby::{Group, MARGIN, Solid};
use super::scenery::Scenery;
use super::shape::{Shape, Touch, axes_of};
use super::state::BodyState;
use super::step::{Member, Surroundings};
use super::touches;
use super::wide::NO_BODY;

/// A body that is held to the animation more firmly than this overlaps the ground, and others like it, as it does there.
const HELD_FIRMLY: f32 = 0.5;

/// An assembly's bodies as collision detection sees them.
#[derive(Clone, Copy)]
struct View<'v> {
    assembly: Assembly<'v>,
    solids: &'v [Solid],
    groups: &'v [Group],
    owner: u32,
    /// In the batch, if it is there.
    first_body: Option<usize>,
}

impl<'v> View<'v> {
    #[inline]
    fn of(member: &Member<'v>, solids: &'v [Solid], groups: &'v [Group]) -> Option<Self> {
        let (solids, groups) = (solids.get(member.bodies())?, groups.get(member.groups())?);
        Some(Self {
            assembly: member.assembly,
            solids,
            groups,
            owner: member.owner,
            first_body: Some(member.first_body),
        })
    }

    #[inline]
    fn party(&self, body: usize) -> Option<Party<'v>> {
        Some(Party {
            solid: self.solids.get(body)?,
            record: self.assembly.bodies.get(body)?,
            body: self.first_body.map_or(NO_BODY, |first| (first + body) as u8),
            owner: self.owner,
            number: self.assembly.record.bodies.start + body as u32,
        })
    }
}

/// `solids` and `groups` have room for one assembly of another batch after the members'.
#[inline(always)]
pub(super) fn detect<L: Lanes>(
    members: &mut [Member],
    (solids, groups): (&mut [Solid], &mut [Group]),
    around: &Surroundings,
    seconds: f32,
    ledger: &mut Ledger,
) -> Option<()> {
    for member in &*members {
        let own = solids.get_mut(member.bodies())?;
        for (solid, (record, body)) in
            own.iter_mut().zip(member.assembly.bodies.iter().zip(&*member.state.bodies))
        {
            let [velocity, spin] = [body.velocity, body.spin].map(|it| Vec3::from(it) * member.pace);
            *solid = Solid::new(body.shape(record, member.state.header.scale), velocity, spin);
        }
        Group::fill::<L>(groups.get_mut(member.groups())?, own, member.assembly.bodies, seconds);
    }
    let (solids, spare_solids) = solids.split_at_mut_checked(members.last()?.bodies().end)?;
    let (groups, spare_groups) = groups.split_at_mut_checked(members.last()?.groups().end)?;
    for index in 0..members.len() {
        let (member, first_contact) = (&members[index], ledger.len);
        let own = View::of(member, solids, groups)?;
        ledger.open(member);
        meet_scenery(&own, member, &around.scenery, seconds, ledger);
        if member.state.header.is_coarse == 0 {
            outlined!(meet_itself::<L>(&own, member, seconds, ledger));
        }
        for number in around.islands.neighbours(member.entry) {
            let entry = around.islands.entry(number)?;
            let other = match members
                .iter()
                .find(|it| it.entry == number)
                .filter(|_| around.islands.are_joined([number, member.entry]))
            {
                // Each of the two has room for only so many, so they take turns to find them.
                Some(other) if (other.owner > own.owner) == (other.owner ^ own.owner).is_multiple_of(2) => {
                    continue;
                }
                Some(other) => View::of(other, solids, groups)?,
                None => outlined!(stranger::<L>(entry, around, (spare_solids, spare_groups), seconds))?,
            };
            outlined!(meet_other::<L>(&own, &other, entry, seconds, ledger));
        }
        ledger.recall(member);
        members[index].contacts = first_contact..ledger.len;
    }
    Some(())
}

/// An assembly that sleeps, or that another job steps. Nothing in this batch moves it.
#[inline(always)]
fn stranger<'v, L: Lanes>(
    entry: &Entry<'v>,
    around: &Surroundings,
    (solids, groups): (&'v mut [Solid], &'v mut [Group]),
    seconds: f32,
) -> Option<View<'v>> {
    let records = entry.assembly.bodies;
    let (solids, groups) = (solids.get_mut(..records.len())?, groups.get_mut(..records.len().div_ceil(8))?);
    for (solid, (record, placed)) in solids.iter_mut().zip(records.iter().zip(around.islands.placed(entry))) {
        *solid = Solid::new(
            Shape::of(record, placed.position, placed.rotation, entry.scale),
            placed.velocity.into(),
            Vec3::ZERO,
        );
    }
    Group::fill::<L>(groups, solids, records, seconds);
    Some(View { assembly: entry.assembly, solids, groups, owner: entry.owner, first_body: None })
}

#[inline(always)]
fn meet_itself<L: Lanes>(own: &View, member: &Member, seconds: f32, ledger: &mut Ledger) -> Option<()> {
    let is_held = |body: usize| member.state.bodies.get(body).is_some_and(|it| it.hold > HELD_FIRMLY);
    for (body, record) in own.assembly.bodies.iter().enumerate() {
        for (number, (group, &meets)) in
            own.groups.iter().zip(&record.meets).enumerate().take(body.div_ceil(8))
        {
            let earlier = meets & if number == body / 8 { (1 << (body % 8)) - 1 } else { u8::MAX };
            let mut near =
                if earlier == 0 { 0 } else { earlier & group.near::<L>(own.groups.get(body / 8)?, body) };
            while near != 0 {
                let other = 8 * number + near.trailing_zeros() as usize;
                near &= near - 1;
                if !(is_held(body) && is_held(other)) {
                    meet_body(own.party(body)?, own.party(other)?, seconds, ledger);
                }
            }
        }
    }
    Some(())
}

#[inline(always)]
fn meet_other<L: Lanes>(
    own: &View,
    other: &View,
    entry: &Entry,
    seconds: f32,
    ledger: &mut Ledger,
) -> Option<()> {
    for (body, (record, solid)) in own.assembly.bodies.iter().zip(own.solids).enumerate() {
        let reach = solid.reach + solid.shape.radius + solid.velocity.abs() * seconds;
        if record.has(BodyRecord::PRIVATE)
            || !entry.bounds.overlaps(&super::Bounds::around(solid.shape.centre, reach))
        {
            continue;
        }
        for (number, group) in other.groups.iter().enumerate() {
            let mut near = group.public as u8 & group.near::<L>(own.groups.get(body / 8)?, body);
            while near != 0 {
                meet_body(
                    own.party(body)?,
                    other.party(8 * number + near.trailing_zeros() as usize)?,
                    seconds,
                    ledger,
                );
                near &= near - 1;
            }
        }
    }
    Some(())
}

#[inline(never)]
fn meet_body(own: Party, other: Party, seconds: f32, ledger: &mut Ledger) {
    if own.record.is_animated() && (other.record.is_animated() || other.body == NO_BODY) {
        return;
    }
    let speed = (own.solid.velocity - other.solid.velocity).length() + own.solid.sweep + other.solid.sweep;
    touches::with_shape(&own.solid.shape, &other.solid.shape, MARGIN + speed * seconds, |touch| {
        ledger.add_body(own, other, &touch)
    });
}

#[inline(never)]
fn meet_scenery(own: &View, member: &Member, scenery: &Scenery, seconds: f32, ledger: &mut Ledger) {
    let (mut found, ahead) = (Found::default(), member.state.header.target_age + seconds * member.pace);
    for (body, state) in member.state.bodies.iter().enumerate() {
        let Some(party) = own.party(body).filter(|it| !it.record.is_animated()) else { continue };
        let Solid { shape, velocity, sweep, .. } = party.solid;
        found.clear();
        scenery.touch(shape, MARGIN + (velocity.length() + sweep) * seconds, &mut |obstacle, touch| {
            found.add(obstacle, touch)
        });
        for &(number, mut touch) in found.chosen(shape) {
            if state.hold > HELD_FIRMLY && touch.normal.y > LEVEL {
                let depth = animated_depth(shape, state, &touch, ahead).max(0.0);
                (touch.point, touch.separation) =
                    (touch.point - touch.normal * depth, touch.separation + depth);
            }
            if let Some(obstacle) = scenery.obstacles.get(number as usize) {
                ledger.add_obstacle(party, number, obstacle.grip, obstacle.velocity, &touch);
            }
        }
    }
}

/// How deep the animation has the touching point of a body, `ahead` seconds after its pose.
#[inline]
fn animated_depth(shape: &Shape, state: &BodyState, touch: &Touch, ahead: f32) -> f32 {
    let core = touch.point + touch.normal * (touch.separation + shape.radius) - shape.centre;
    let arm = axes_of(state.target_rotation) * (shape.axes.transpose() * core);
    let velocity = Vec3::from(state.target_velocity) + Vec3::from(state.target_spin).cross(arm);
    let place = Vec3::from(state.target_position) + arm + velocity * ahead;
    (touch.point - place).dot(touch.normal) + shape.radius
}
