//! One step of one batch.

use core::ops::Range;

use arrayvec::ArrayVec;
use bytemuck::Zeroable;
use sinew_formats::Row;
use sinew_formats::records::rigid::{Assembly, AssemblyRecord, MAX_BODIES};
use sinew_lanes::{Lanes, outlined};

use super::bodies::{self, Block, Tables};
use super::bundles::Bundles;
use super::contacts::{Contact, Softness};
use super::detect::detect;
use super::islands::{Islands, MAX_MEMBERS, Manner};
use super::ledger::{Label, Ledger};
use super::nearby::{Group, Solid};
use super::scenery::Scenery;
use super::state::{BodyState, State, take, taken};
use super::wide::NO_BODY;

/// Steps and substeps a second, at least.
const STEP_RATE: f32 = 60.0;
const SUBSTEP_RATE: f32 = 480.0;
/// Ragdolls that are slower than this, in metres a second, take half as many substeps.
const CALM_SPEED: f32 = 0.6;
/// The most seconds that one frame simulates. The rest of a hitch is skipped.
const MOST_SECONDS: f32 = 0.125;
/// An assembly sleeps when no point of it has been this fast, in metres a second, for this many seconds.
const QUIET_SPEED: f32 = 0.05;
const QUIET_SECONDS: f32 = 0.5;

/// The length of a step.
#[derive(Clone, Copy)]
pub struct Step {
    pub seconds: f32,
    substeps: u32,
}

impl Step {
    /// A frame as so many equal steps. A frame that is a little late doesn't take one more.
    pub fn divide(seconds: f32) -> (u32, Self) {
        let parts = |seconds: f32, rate: f32| (seconds * rate + 0.75).max(1.0) as u32;
        let count = parts(seconds.min(MOST_SECONDS), STEP_RATE);
        let seconds = seconds.min(MOST_SECONDS) / count as f32;
        (count, Self { seconds, substeps: parts(seconds, SUBSTEP_RATE) })
    }
}

pub(super) struct Substep<L> {
    pub(super) seconds: L,
    pub(super) per_second: L,
    /// With the scenery, and with another body.
    pub(super) contacts: [Softness<L>; 2],
}

/// An assembly in a batch.
pub(super) struct Member<'m> {
    pub(super) assembly: Assembly<'m>,
    pub(super) state: State<'m>,
    pub(super) entry: u32,
    pub(super) owner: u32,
    pub(super) pace: f32,
    pub(super) manner: Manner,
    pub(super) first_body: usize,
    first_group: usize,
    pub(super) contacts: Range<usize>,
}

impl<'m> Member<'m> {
    fn new<'a: 'm>(islands: &Islands<'a>, entry: u32, mut rows: &'m mut [Row]) -> Option<Self> {
        let &super::Entry { assembly, owner, pace, .. } = islands.entry(entry)?;
        let state = State::take(&assembly, &mut rows)?;
        let manner = islands.manner(entry);
        Some(Self {
            assembly,
            state,
            entry,
            owner,
            pace,
            manner,
            first_body: 0,
            first_group: 0,
            contacts: 0..0,
        })
    }

    #[inline]
    pub(super) fn bodies(&self) -> Range<usize> {
        self.first_body..self.first_body + self.assembly.bodies.len()
    }

    #[inline]
    pub(super) fn groups(&self) -> Range<usize> {
        self.first_group..self.first_group + self.assembly.bodies.len().div_ceil(8)
    }

    /// In its pack, of the batch's body number `body`.
    pub(super) fn number_of(&self, body: usize) -> u32 {
        self.assembly.record.bodies.start + (body - self.first_body) as u32
    }

    /// Lets it fall asleep. `squared` is of the furthest that a point of it has gone. Tells whether it blew up.
    fn settle(&mut self, squared: f32, seconds: f32) -> bool {
        let (header, own_seconds) = (&mut *self.state.header, seconds * self.pace);
        let is_driven = self.state.bodies.iter().any(|body| body.hold > 0.0 || body.muscle > 0.0)
            || self.assembly.constraints.iter().zip(&*self.state.constraints).any(|(record, state)| {
                (if state.has_own_motor != 0 { state.motor[0] } else { record.motor_speed }) != 0.0
            });
        for (speed, time) in [(QUIET_SPEED, &mut header.quiet), (CALM_SPEED, &mut header.calm)] {
            let allowed = speed * header.scale * own_seconds;
            *time = if squared < allowed * allowed { *time + own_seconds } else { 0.0 };
        }
        header.target_age += own_seconds;
        if header.quiet > QUIET_SECONDS && !is_driven && self.assembly.record.has(AssemblyRecord::SLEEPS) {
            header.is_asleep = 1;
            self.state.bodies.iter_mut().for_each(|body| (body.velocity, body.spin) = ([0.0; 3], [0.0; 3]));
        }
        if !squared.is_finite() {
            self.state.stop();
        }
        !squared.is_finite()
    }
}

/// What all batches of a step read.
pub struct Surroundings<'s, 'a> {
    pub scenery: Scenery<'s>,
    pub islands: &'s Islands<'a>,
}

/// The most that a batch holds.
#[derive(Clone, Copy, Default)]
pub struct Capacity {
    pub(super) bodies: usize,
    pub(super) constraints: usize,
    pub(super) contacts: usize,
    groups: usize,
    /// The bodies of the largest assembly.
    largest: usize,
}

impl Capacity {
    /// For a world that has up to so many of each of these assemblies.
    pub fn of<'a>(all: impl Iterator<Item = (Assembly<'a>, usize)> + Clone) -> Self {
        let most = |count: fn(&Assembly) -> usize| {
            let densest = all.clone().map(|(it, _)| (count(&it) * MAX_BODIES).div_ceil(it.bodies.len()));
            let total = all.clone().map(|(it, copies)| count(&it) * copies.min(MAX_MEMBERS));
            densest.max().unwrap_or(0).min(total.sum())
        };
        Self {
            bodies: most(|it| it.bodies.len()),
            constraints: most(|it| it.constraints.len()),
            contacts: most(|it| it.record.contacts as usize),
            groups: most(|it| it.bodies.len().div_ceil(8)),
            largest: all.clone().map(|(it, _)| it.bodies.len()).max().unwrap_or(0),
        }
    }

    /// The scratch that [`step`] needs.
    pub fn rows(&self) -> usize {
        if self.bodies == 0 {
            return 0;
        }
        taken::<Tables>(1)
            + taken::<Solid>(self.bodies + self.largest)
            + taken::<Contact>(self.contacts)
            + taken::<Label>(self.contacts)
            + taken::<Group>(self.group_count())
                .max(taken::<Block>(self.bodies.div_ceil(8)) + Bundles::rows_needed(self))
    }

    fn group_count(&self) -> usize {
        self.groups + self.largest.div_ceil(8)
    }
}

/// Takes a batch through one step: each entry's number, with the rows that start with its state. Tells how many blew up,
/// and were stopped.
#[inline(always)]
pub fn step<'m, 'a: 'm, L: Lanes>(
    batch: impl Iterator<Item = (u32, &'m mut [Row])>,
    around: &Surroundings<'_, 'a>,
    step: Step,
    capacity: &Capacity,
    mut scratch: &mut [Row],
) -> Option<u32> {
    let members = batch.filter_map(|(entry, rows)| Member::new(around.islands, entry, rows));
    let members: &mut [Member] = &mut ArrayVec::<_, MAX_MEMBERS>::from_iter(members.take(MAX_MEMBERS));
    let (mut body_count, mut group_count) = (0, 0);
    for member in &mut *members {
        (member.first_body, member.first_group) = (body_count, group_count);
        (body_count, group_count) = (member.bodies().end, member.groups().end);
    }
    let rows = &mut scratch;
    let (tables, solids) =
        (take::<Tables>(rows, 1)?.first_mut()?, take(rows, capacity.bodies + capacity.largest)?);
    let mut ledger =
        Ledger::new(take(rows, capacity.contacts)?, take(rows, capacity.contacts)?, step.seconds);
    // The groups aren't needed afterwards, so their rows are used again.
    let groups = take(&mut &mut **rows, capacity.group_count())?;
    outlined!(detect::<L>(members, (solids, groups), around, step.seconds, &mut ledger))?;

    let blocks: &mut [Block] = take(rows, body_count.div_ceil(8))?;
    outlined!(begin_bodies::<L>(members, solids, &ledger, blocks, tables));
    let manner = members.first()?.manner;
    let substeps = step.substeps.div_ceil(if manner == Manner::Calm { 2 } else { 1 });
    let seconds = step.seconds / substeps as f32;
    let mut bundles = Bundles::sort(members, &mut ledger, rows)?;
    outlined!(bundles.begin::<L>(members, &ledger, tables, L::splat(seconds), L::splat(step.seconds)));
    outlined!(run_substeps::<L>(blocks, &mut bundles, tables, seconds, substeps, manner));
    bundles.end(members, &mut ledger, 1.0 / seconds);
    for index in 0..members.len() {
        ledger.keep(members[index].contacts.clone(), members, index, solids)?;
    }

    let mut travels = [0.0; 256];
    let mut states = members.iter_mut().flat_map(|member| member.state.bodies.iter_mut());
    for ((index, block), travels) in blocks.iter_mut().enumerate().zip(travels.as_chunks_mut::<8>().0) {
        let (ended, travel) = outlined!(block.end::<L>(index, &tables.velocities));
        ended.iter().zip(&mut states).for_each(|(ended, state)| *state = *ended);
        *travels = travel.0;
    }
    Some(members.iter_mut().fold(0, |blown, member| {
        // A maximum that keeps what isn't a number.
        let own = travels.get(member.bodies()).unwrap_or_default().iter();
        let squared = own.fold(0.0, |most: f32, &it| if it > most || it.is_nan() { it } else { most });
        blown + u32::from(member.settle(squared, step.seconds))
    }))
}

#[inline(always)]
fn begin_bodies<L: Lanes>(
    members: &[Member],
    solids: &[Solid],
    ledger: &Ledger,
    blocks: &mut [Block],
    tables: &mut Tables,
) {
    let mut touches = [false; 256];
    for (contact, label) in ledger.contacts.iter().zip(&*ledger.labels).take(ledger.len) {
        label.bodies.iter().for_each(|&body| touches[usize::from(body)] |= contact.impulses[0] > 0.0);
    }
    let each = members.iter().flat_map(|member| {
        member.assembly.bodies.iter().zip(&*member.state.bodies).map(move |it| (member, it))
    });
    let (mut each, spare) = (
        each.zip(solids.iter().zip(touches)),
        BodyState { rotation: [0.0, 0.0, 0.0, 1.0], ..Zeroable::zeroed() },
    );
    for (index, block) in blocks.iter_mut().enumerate() {
        let (mut states, mut settings) = ([&spare; 8], [bodies::Setting::default(); 8]);
        for (lane, ((member, (record, state)), (solid, touches))) in (0..8).zip(&mut each) {
            (states[lane], settings[lane]) =
                (state, bodies::Setting::new(member, record, solid.reach + solid.shape.radius, touches));
        }
        block.begin::<L>(index, states, &settings, tables);
    }
    let Tables { velocities, travels, frames, inertias, targets, starts } = tables;
    for table in [velocities, travels, frames, inertias, targets, starts] {
        table[usize::from(NO_BODY)] = Row::default();
    }
}

#[inline(always)]
fn run_substeps<L: Lanes>(
    blocks: &mut [Block],
    bundles: &mut Bundles,
    tables: &mut Tables,
    seconds: f32,
    count: u32,
    manner: Manner,
) {
    let contacts = [Softness::new(seconds, false), Softness::new(seconds, true)];
    let substep = &Substep { seconds: L::splat(seconds), per_second: L::splat(1.0 / seconds), contacts };
    bundles.linearize::<L>(tables, substep, L::zero());
    for number in 0..count {
        let (start, end) = (L::splat(number as f32 * seconds), L::splat((number + 1) as f32 * seconds));
        for (index, block) in blocks.iter().enumerate() {
            block.accelerate::<L>(index, substep.seconds, start, &mut tables.velocities);
        }
        bundles.warm_start::<L>(&mut tables.velocities);
        bundles.solve::<L>(&mut tables.velocities, substep, true);
        for (index, block) in blocks.iter_mut().enumerate() {
            block.travel::<L>(index, substep.seconds, tables);
        }
        bundles.linearize::<L>(tables, substep, end);
        bundles.solve::<L>(&mut tables.velocities, substep, false);
        if manner == Manner::Split {
            bundles.relieve::<L>(&tables.velocities);
        }
    }
    bundles.bounce::<L>(&mut tables.velocities);
}
