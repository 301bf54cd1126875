//! All the constraints and contacts of a batch, in bundles of eight, and the passes over them.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Row;
use sinew_lanes::{Lanes, outlined};

use super::bodies::Tables;
use super::colours::Colours;
use super::constraint_setting::{Setting, slides};
use super::contacts::Contact;
use super::ledger::Ledger;
use super::state::{take, taken};
use super::step::{Capacity, Member, Substep};
use super::wide::{NO_BODY, Table};
use super::{constraints, contacts};

/// In a spare lane.
const NO_SOURCE: u16 = u16::MAX;
/// A body that bounces on several points needs as many passes to leave on all of them alike.
const BOUNCE_PASSES: usize = 4;

/// One of the batch's constraints.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Source {
    /// Within its assembly.
    index: u16,
    member: u8,
    colour: u8,
    bodies: [u8; 2],
    slides: u16,
}

pub(super) struct Bundles<'b> {
    sources: &'b [Source],
    turning: &'b mut [constraints::Bundle],
    sliding: &'b mut [constraints::Bundle],
    /// Of two bodies of the batch.
    pairs: &'b mut [contacts::Bundle],
    /// Of one, with something that it can't move.
    singles: &'b mut [contacts::Bundle],
}

/// Runs the same call on the bundles of both kinds of constraint, or of both kinds of contact.
macro_rules! on_both {
    ($first:expr, $second:expr, $bundle:ident.$method:ident($($argument:expr),*)) => {
        for $bundle in &mut *$first {
            $bundle.$method::<L, true>($($argument),*);
        }
        for $bundle in &mut *$second {
            $bundle.$method::<L, false>($($argument),*);
        }
    };
}

impl<'b> Bundles<'b> {
    pub(super) fn rows_needed(capacity: &Capacity) -> usize {
        taken::<Source>(capacity.constraints)
            + taken::<constraints::Bundle>(Colours::most_bundles(capacity.constraints, 2))
            + taken::<contacts::Bundle>(Colours::most_bundles(capacity.contacts, 2))
    }

    #[inline(never)]
    pub(super) fn sort(members: &[Member], ledger: &mut Ledger, rows: &mut &'b mut [Row]) -> Option<Self> {
        let sources: &mut [Source] =
            take(rows, members.iter().map(|it| it.assembly.constraints.len()).sum())?;
        let (mut colours, mut next) = ([Colours::new(), Colours::new()], sources.iter_mut());
        for (number, member) in (0..).zip(members) {
            for ((index, record), source) in (0..).zip(member.assembly.constraints).zip(&mut next) {
                let (bodies, slides) =
                    (record.bodies.map(|body| (member.first_body + body as usize) as u8), slides(record));
                let is_free = |side: usize| {
                    member
                        .assembly
                        .bodies
                        .get(record.bodies[side] as usize)
                        .is_some_and(|it| !it.is_animated())
                };
                let colour = colours[usize::from(slides)]
                    .choose([0, 1].map(|side| is_free(side).then_some(bodies[side])));
                *source = Source { index, member: number, colour, bodies, slides: slides.into() };
            }
        }
        let mut joints: [&mut [constraints::Bundle]; 2] =
            [take(rows, colours[0].close())?, take(rows, colours[1].close())?];
        joints
            .iter_mut()
            .flat_map(|it| it.iter_mut())
            .for_each(|it| (it.bodies, it.sources) = ([[NO_BODY; 8]; 2], [NO_SOURCE; 8]));
        for (number, source) in (0..).zip(&*sources) {
            let kind = usize::from(source.slides != 0);
            if let Some((bundle, lane)) = colours[kind].seat(source.colour) {
                let bundle = joints[kind].get_mut(bundle)?;
                ([bundle.bodies[0][lane], bundle.bodies[1][lane]], bundle.sources[lane]) =
                    (source.bodies, number);
            }
        }

        let (mut colours, labels) = ([Colours::new(), Colours::new()], ledger.labels.get_mut(..ledger.len)?);
        for label in &mut *labels {
            let free = [0, 1].map(|side| (label.are_free[side] != 0).then_some(label.bodies[side]));
            label.colour = colours[usize::from(label.bodies[1] != NO_BODY)].choose(free);
        }
        let mut touching: [&mut [contacts::Bundle]; 2] =
            [take(rows, colours[0].close())?, take(rows, colours[1].close())?];
        touching
            .iter_mut()
            .flat_map(|it| it.iter_mut())
            .for_each(|it| (it.bodies, it.sources) = ([[NO_BODY; 8]; 2], [NO_SOURCE; 8]));
        for (number, label) in (0..).zip(&*labels) {
            let kind = usize::from(label.bodies[1] != NO_BODY);
            if let Some((bundle, lane)) = colours[kind].seat(label.colour) {
                let bundle = touching[kind].get_mut(bundle)?;
                ([bundle.bodies[0][lane], bundle.bodies[1][lane]], bundle.sources[lane]) =
                    (label.bodies, number);
            }
        }
        let ([turning, sliding], [singles, pairs]) = (joints, touching);
        Some(Self { sources, turning, sliding, pairs, singles })
    }

    /// `seconds` is the whole step.
    #[inline(always)]
    pub(super) fn begin<L: Lanes>(
        &mut self,
        members: &[Member],
        ledger: &Ledger,
        tables: &Tables,
        substep: L,
        seconds: L,
    ) {
        let (sources, spare) = (self.sources, Contact::zeroed());
        let mut settings = [Setting::default(); 8];
        on_both!(
            self.sliding,
            self.turning,
            it.begin(fill_settings(&mut settings, it.sources, sources, members), tables, substep, seconds)
        );
        let contacts = |sources: [u16; 8]| {
            sources.map(|source| ledger.contacts.get(usize::from(source)).unwrap_or(&spare))
        };
        on_both!(self.pairs, self.singles, it.begin(contacts(it.sources), tables, substep));
    }

    #[inline(always)]
    pub(super) fn linearize<L: Lanes>(&mut self, tables: &Tables, substep: &Substep<L>, elapsed: L) {
        outlined!({
            on_both!(self.sliding, self.turning, it.linearize(tables, substep, elapsed));
            on_both!(self.pairs, self.singles, it.measure(&tables.travels, elapsed));
        })
    }

    #[inline(always)]
    pub(super) fn warm_start<L: Lanes>(&mut self, velocities: &mut Table) {
        outlined!({
            on_both!(self.sliding, self.turning, it.warm_start(velocities));
            on_both!(self.pairs, self.singles, it.warm_start(velocities));
        })
    }

    #[inline(always)]
    pub(super) fn solve<L: Lanes>(&mut self, velocities: &mut Table, substep: &Substep<L>, mends: bool) {
        outlined!({
            on_both!(self.pairs, self.singles, it.solve(velocities, substep, mends));
            // Last, so that in a hard landing a foot dents the ground for a frame, and the ankle holds.
            on_both!(self.sliding, self.turning, it.solve(velocities, substep.seconds, mends));
        })
    }

    #[inline(always)]
    pub(super) fn relieve<L: Lanes>(&mut self, velocities: &Table) {
        outlined!({
            on_both!(self.pairs, self.singles, it.relieve(velocities));
            on_both!(self.sliding, self.turning, it.relieve(velocities));
        })
    }

    #[inline(always)]
    pub(super) fn bounce<L: Lanes>(&mut self, velocities: &mut Table) {
        outlined!(for _ in 0..BOUNCE_PASSES {
            on_both!(self.pairs, self.singles, it.bounce(velocities));
        })
    }

    /// Leaves the forces in the members' states and in the ledger.
    #[inline(never)]
    pub(super) fn end(&self, members: &mut [Member], ledger: &mut Ledger, per_second: f32) {
        for bundle in self.turning.iter().chain(&*self.sliding) {
            for (lane, &source) in bundle.sources.iter().enumerate() {
                let Some(source) = self.sources.get(usize::from(source)) else { break };
                let member = members.get_mut(usize::from(source.member));
                if let Some(state) =
                    member.and_then(|it| it.state.constraints.get_mut(usize::from(source.index)))
                {
                    state.forces = bundle.forces(lane, per_second);
                }
            }
        }
        for bundle in self.pairs.iter().chain(&*self.singles) {
            for (lane, &source) in bundle.sources.iter().enumerate() {
                let Some(contact) = ledger.contacts.get_mut(usize::from(source)) else { break };
                bundle.end(lane, per_second, contact);
            }
        }
    }
}

/// For the constraints in a bundle's `lanes`.
#[inline(never)]
fn fill_settings<'s>(
    settings: &'s mut [Setting; 8],
    lanes: [u16; 8],
    sources: &[Source],
    members: &[Member],
) -> &'s [Setting; 8] {
    for (setting, source) in settings.iter_mut().zip(lanes) {
        let found = sources.get(usize::from(source)).and_then(|&Source { index, member, .. }| {
            let (member, index) = (members.get(usize::from(member))?, usize::from(index));
            Some((member, member.assembly.constraints.get(index)?, member.state.constraints.get(index)?))
        });
        match found {
            Some((member, record, state)) => *setting = Setting::new(member, record, state),
            None => *setting = Setting::default(),
        }
    }
    settings
}
