//! Which assemblies are near one another, who wakes whom, and which are stepped together.

use core::ops::Range;

use arrayvec::ArrayVec;
use glam::Vec3;
use sinew_formats::records::NONE;
use sinew_formats::records::rigid::{Assembly, AssemblyRecord, MAX_BODIES};
use sinew_jobs::Arena;

use super::nearby::MARGIN;
use super::shape::Bounds;
use super::state::{BodyState, State};

/// The most assemblies in a batch.
pub const MAX_MEMBERS: usize = 64;
/// The most others that one assembly collides with in a step.
const MOST_NEIGHBOURS: usize = 48;
/// A batch with this many bodies fills the lanes, and still stays in the caches.
const ENOUGH_BODIES: usize = 96;
/// A ragdoll that has been calm for so many seconds has landed.
const CALM_SECONDS: f32 = 0.1;

/// One running assembly.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub assembly: Assembly<'a>,
    /// Its character. Two assemblies of one character don't collide.
    pub owner: u32,
    pub(super) scale: f32,
    /// Around all that it may reach within the step.
    pub(super) bounds: Bounds,
    /// How fast its time passes. At 0 it isn't stepped.
    pub pace: f32,
    pub is_awake: bool,
    /// Whether it moved in the last step.
    is_restless: bool,
    /// Whether one that did is near it.
    pub is_disturbed: bool,
    pub has_neighbours: bool,
    /// An earlier entry of its island, or itself.
    link: u32,
    /// Of its island, if it is the first.
    sizes: [usize; 2],
    manner: Manner,
    first_placed: usize,
}

/// How an island is stepped.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Manner {
    /// A part of a heap that is too large for one batch.
    Split,
    Usual,
    /// A lone ragdoll that has landed, which needs fewer substeps. A pile would creep.
    Calm,
}

/// A body as other batches see it.
#[derive(Clone, Copy, Default)]
pub struct Placed {
    pub(super) position: [f32; 3],
    pub(super) rotation: [f32; 4],
    pub(super) velocity: [f32; 3],
}

pub struct Islands<'a> {
    entries: &'a mut [Option<Entry<'a>>],
    len: usize,
    /// The entries' bounds and numbers, by where they start along `axis`.
    sorted: &'a mut [(Bounds, u32)],
    axis: usize,
    /// Along that axis, of the longest.
    longest: f32,
    /// The entries that are stepped, island by island, each with the first of its island.
    order: &'a mut [[u32; 2]],
    stepped: usize,
    placed: &'a mut [Placed],
    placed_len: usize,
}

type Neighbours = ArrayVec<u32, MOST_NEIGHBOURS>;

impl<'a> Islands<'a> {
    pub fn carve(arena: &mut Arena<'a>, assemblies: usize, bodies: usize) -> Self {
        Self {
            entries: arena.slice(assemblies, |_| None),
            len: 0,
            sorted: arena.slice(assemblies, |_| (Bounds::EMPTY, 0)),
            axis: 0,
            longest: 0.0,
            order: arena.slice(assemblies, |_| [0; 2]),
            stepped: 0,
            placed: arena.slice(bodies, |_| Placed::default()),
            placed_len: 0,
        }
    }

    pub fn clear(&mut self) {
        (self.len, self.stepped, self.placed_len) = (0, 0, 0);
    }

    pub fn entry(&self, number: u32) -> Option<&Entry<'a>> {
        self.entries.get(..self.len)?.get(number as usize)?.as_ref()
    }

    fn entry_mut(&mut self, number: u32) -> Option<&mut Entry<'a>> {
        self.entries.get_mut(number as usize)?.as_mut()
    }

    pub fn count(&self) -> u32 {
        self.len as u32
    }

    /// Adds an assembly for a step of `seconds`. The order of the calls decides the order within an island.
    pub fn add(&mut self, assembly: Assembly<'a>, owner: u32, state: &mut State, pace: f32, seconds: f32) {
        let (is_awake, scale) = (state.header.is_asleep == 0, state.header.scale);
        if is_awake {
            let all =
                assembly.bodies.iter().zip(&*state.bodies).fold(Bounds::EMPTY, |all, (record, body)| {
                    let reach = (Vec3::from(record.half_size).element_sum() + record.radius) * scale + MARGIN;
                    let travel = Vec3::from(body.velocity).abs() * (pace * seconds);
                    all.joined(Bounds::around(body.position.into(), travel + reach))
                });
            state.header.bounds = [all.low.into(), all.high.into()];
        }
        let is_calm = state.header.calm > CALM_SECONDS && assembly.record.has(AssemblyRecord::RAGDOLL);
        let entry = Entry {
            assembly,
            owner,
            scale,
            bounds: state.header.bounds(),
            pace,
            is_awake,
            is_restless: is_awake && pace > 0.0 && state.header.quiet == 0.0,
            is_disturbed: false,
            has_neighbours: false,
            link: self.len as u32,
            sizes: [1, assembly.bodies.len()],
            manner: if is_calm { Manner::Calm } else { Manner::Usual },
            first_placed: 0,
        };
        if let (Some(place), Some(sorted)) = (self.entries.get_mut(self.len), self.sorted.get_mut(self.len)) {
            (*place, *sorted, self.len) = (Some(entry), (entry.bounds, entry.link), self.len + 1);
        }
    }

    /// Wakes the sleepers that something moves near, and joins those that are awake and near into islands.
    pub fn join(&mut self) -> Option<()> {
        let sorted = self.sorted.get_mut(..self.len)?;
        let starts =
            sorted.iter().fold(Bounds::EMPTY, |all, it| all.joined(Bounds::around(it.0.low, Vec3::ZERO)));
        let axis = (starts.high - starts.low).max_position();
        sorted.sort_unstable_by(|a, b| a.0.low[axis].total_cmp(&b.0.low[axis]).then(a.1.cmp(&b.1)));
        (self.axis, self.longest) =
            (axis, sorted.iter().map(|it| it.0.high[axis] - it.0.low[axis]).fold(0.0, f32::max));
        for is_joining in [false, true] {
            for number in 0..self.count() {
                let own = *self.entry(number)?;
                if !own.is_awake || own.pace == 0.0 || is_joining && !own.has_neighbours {
                    continue;
                }
                for other in self.near(number) {
                    self.entry_mut(number)?.has_neighbours = true;
                    let near = self.entry_mut(other)?;
                    near.has_neighbours = true;
                    if !is_joining && own.is_restless {
                        (near.is_awake, near.is_disturbed) = (true, true);
                    } else if is_joining && near.is_awake && near.pace > 0.0 {
                        self.unite([number, other]);
                    }
                }
            }
        }
        for number in 0..self.count() {
            if self.entry(number).is_some_and(|it| it.is_awake && it.pace > 0.0) {
                *self.order.get_mut(self.stepped)? = [self.first_of_island(number), number];
                self.stepped += 1;
            }
        }
        let manner = |first: u32| Some(self.entries.get(first as usize)?.as_ref()?.manner);
        self.order.get_mut(..self.stepped)?.sort_unstable_by_key(|&it| (manner(it[0]), it));
        Some(())
    }

    fn first_of_island(&self, mut number: u32) -> u32 {
        while let Some(entry) = self.entry(number).filter(|it| it.link < number) {
            number = entry.link;
        }
        number
    }

    /// Unless the island would outgrow a batch.
    fn unite(&mut self, numbers: [u32; 2]) -> Option<()> {
        let [a, b] = numbers.map(|number| self.first_of_island(number));
        if a == b {
            return Some(());
        }
        let (first, second) = (self.entry(a)?, self.entry(b)?);
        let sizes = [first.sizes[0] + second.sizes[0], first.sizes[1] + second.sizes[1]];
        if sizes[0] <= MAX_MEMBERS && sizes[1] <= MAX_BODIES {
            let manner = Manner::Usual.min(first.manner).min(second.manner);
            let first = self.entry_mut(a.min(b))?;
            (first.sizes, first.manner) = (sizes, manner);
            self.entry_mut(a.max(b))?.link = a.min(b);
        } else {
            self.entry_mut(a)?.manner = Manner::Split;
            self.entry_mut(b)?.manner = Manner::Split;
        }
        Some(())
    }

    /// The other characters' entries whose bounds overlap this one's, in order.
    #[inline]
    pub(super) fn neighbours(&self, number: u32) -> Neighbours {
        self.near(if self.entry(number).is_some_and(|it| it.has_neighbours) { number } else { NONE })
    }

    fn near(&self, number: u32) -> Neighbours {
        let mut found = Neighbours::new();
        let (Some(own), Some(sorted)) = (self.entry(number), self.sorted.get(..self.len)) else {
            return found;
        };
        let (from, to) = (own.bounds.low[self.axis] - self.longest - MARGIN, own.bounds.high[self.axis]);
        let along = sorted.iter().skip(sorted.partition_point(|it| it.0.low[self.axis] < from));
        let overlapping =
            along.take_while(|it| it.0.low[self.axis] <= to).filter(|it| it.0.overlaps(&own.bounds));
        let others = overlapping.filter(|it| self.entry(it.1).is_some_and(|other| other.owner != own.owner));
        found.extend(others.map(|it| it.1).take(MOST_NEIGHBOURS));
        found.sort_unstable();
        found
    }

    /// Shows an entry's bodies to the batches of its neighbours.
    pub fn place(&mut self, number: u32, bodies: &[BodyState]) -> Option<()> {
        let first = self.placed_len;
        let entry = self.entry_mut(number)?;
        let pace = if entry.is_awake { entry.pace } else { 0.0 };
        entry.first_placed = first;
        self.placed_len += bodies.len();
        for (placed, body) in self.placed.get_mut(first..self.placed_len)?.iter_mut().zip(bodies) {
            *placed = Placed {
                position: body.position,
                rotation: body.rotation,
                velocity: body.velocity.map(|it| it * pace),
            };
        }
        Some(())
    }

    pub(super) fn placed(&self, entry: &Entry) -> &[Placed] {
        self.placed.get(entry.first_placed..).unwrap_or_default()
    }

    /// Whether two entries are stepped as one.
    pub(super) fn are_joined(&self, numbers: [u32; 2]) -> bool {
        self.first_of_island(numbers[0]) == self.first_of_island(numbers[1])
    }

    /// The same for all entries of a batch.
    pub(super) fn manner(&self, number: u32) -> Manner {
        self.entry(self.first_of_island(number)).map_or(Manner::Usual, |it| it.manner)
    }

    /// The entries that are stepped, in order, but for the `first` so many.
    pub fn stepped(&self, first: usize) -> impl Iterator<Item = u32> {
        self.order.get(first..self.stepped).unwrap_or_default().iter().map(|it| it[1])
    }

    /// Runs of those, each made of whole islands.
    pub fn batches(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        let mut end = 0;
        core::iter::from_fn(move || {
            let (start, mut bodies) = (end, 0);
            let manner = self.manner(self.order.get(start)?[1]);
            while let Some(first) =
                self.order.get(end).filter(|_| end < self.stepped).and_then(|it| self.entry(it[0]))
            {
                let (count, [more, more_bodies]) = (end - start, first.sizes);
                let is_enough = bodies >= ENOUGH_BODIES && count % 8 == 0 || first.manner != manner;
                if is_enough || count + more > MAX_MEMBERS || bodies + more_bodies > MAX_BODIES {
                    break;
                }
                (end, bodies) = (end + more, bodies + more_bodies);
            }
            (start < end).then_some(start..end)
        })
    }
}
