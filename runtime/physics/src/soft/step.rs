//! One step of one island.
//!
//! A step is cut into *ticks*, each of which damps the bodies and, if they have moved far enough, finds their contacts
//! again. A tick is cut into the short steps of the finite elements.

use core::ops::Range;

use glam::{Vec3, Vec4};
use sinew_formats::Row;
use sinew_formats::records::lattice::Lattice;
use sinew_jobs::Lent;
use sinew_lanes::{Lanes, outlined};

use super::contacts::{Contact, Movers};
use super::detect::{Detector, Owner};
use super::nodes::Nodes;
use super::proxy::Proxy;
use super::state::{Placement, State, cell_size, rest_places};
use super::surface::{self, Surface, tree_len};
use super::{damping, forces};
use crate::rigid::{Bounds, Scenery, Shape, take, taken};

/// Ticks a second, at least, and in one step at most.
const TICK_RATE: f32 = 240.0;
const MOST_TICKS: f32 = 32.0;
/// In cells: how far anything moves in a tick, and the least margin within which contacts are found.
const TICK_TRAVEL: f32 = 0.25;
const MARGIN: f32 = 0.1;
/// The passes over the contacts in a step, from the impulses of the step before. Rigid bodies need more to pass a load on.
const PASSES: u32 = 1;
const RIGID_PASSES: u32 = 6;
/// Contacts that have just been found have no impulses to start from, and get this many times as many.
const COLD: u32 = 8;
/// A body sleeps when no point of it has moved by this many cells a second, for this many seconds.
const QUIET_SPEED: f32 = 0.03;
const QUIET_SECONDS: f32 = 0.5;
/// A body has blown up when a point is this many times as far from its origin as any is from its pivot at rest.
const BLOWN: f32 = 50.0;
/// A body is being crushed while its contacts press with this share of its Young's modulus.
const CRUSHING: f32 = 0.25;
/// The room for each proxy's contacts with what isn't soft.
const PROXY_CONTACTS: usize = 8;

/// A soft body in an island.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub lattice: Lattice<'a>,
    /// Which of the states that are lent is its own.
    pub state: usize,
    /// Its [`Header::scale`](super::Header::scale).
    pub scale: f32,
    /// Whether its time stands still. It is then an obstacle to the others.
    pub is_frozen: bool,
    /// Where its character stands at the end of the step, which its pins follow.
    pub target: Placement,
}

impl Member<'_> {
    /// The side of a cube of its volume.
    fn size(&self) -> f32 {
        libm::cbrtf(self.lattice.record.volume) * self.scale.abs()
    }
}

/// Where a member's parts lie in the island's tables.
#[derive(Clone, Default)]
struct Extent {
    nodes: Range<usize>,
    places: Range<usize>,
    tree: Range<usize>,
}

impl Extent {
    fn next(&self, lattice: &Lattice) -> Self {
        let after = |last: &Range<usize>, len: usize| last.end..last.end + len;
        Self {
            nodes: after(&self.nodes, lattice.points.len().next_multiple_of(2)),
            places: after(&self.places, lattice.tables.surface.len()),
            tree: after(&self.tree, tree_len(lattice)),
        }
    }
}

fn contact_room(lattice: &Lattice) -> usize {
    lattice.tables.surface.len() * 5 / 4 + 64
}

/// The scratch that an island needs for a soft body, or else for so many proxies.
pub fn work_rows(lattice: Option<&Lattice>, proxies: usize) -> usize {
    let own = lattice.map_or(0, |lattice| {
        let Extent { nodes, places, tree } = Extent::default().next(lattice);
        Nodes::rows_needed(nodes.end)
            + taken::<Vec3>(places.end)
            + taken::<Bounds>(tree.end)
            + taken::<Contact>(contact_room(lattice))
    });
    own + proxies * (1 + taken::<Bounds>(1) + taken::<Contact>(PROXY_CONTACTS))
}

pub struct Island<'i, 'a> {
    pub members: &'i [Option<Member<'a>>],
    pub states: &'i Lent<'i, Row>,
    pub scenery: Scenery<'i>,
    pub seconds: f32,
}

/// What a job works on.
struct Work<'w> {
    /// In the world.
    origin: Vec3,
    movers: Movers<'w>,
    places: &'w mut [Vec3],
    trees: &'w mut [Bounds],
    proxy_bounds: &'w mut [Bounds],
    progress: &'w mut [u32],
    contacts: &'w mut [Contact],
    contact_count: usize,
    passes: u32,
    /// The seconds of the latest step.
    step: f32,
    is_cold: bool,
}

impl<'a> Island<'_, 'a> {
    fn members(&self) -> impl Iterator<Item = &Member<'a>> + Clone {
        self.members.iter().flatten()
    }

    fn each(&self) -> impl Iterator<Item = (&Member<'a>, Extent)> + Clone {
        self.members().scan(Extent::default(), |extent, member| {
            *extent = extent.next(&member.lattice);
            Some((member, extent.clone()))
        })
    }

    #[inline(always)]
    fn with_state<R>(&self, member: &Member, visit: impl FnOnce(State) -> Option<R>) -> Option<R> {
        visit(State::of(&member.lattice, &mut self.states.try_claim(member.state)?)?)
    }

    /// Tells how many bodies blew up or were knotted, and were given their rest shapes again. `rows` are the sum of [`work_rows`].
    #[inline(always)]
    pub fn step<L: Lanes>(&self, proxies: &mut [Proxy], rows: &mut [Row]) -> Option<u32> {
        let mut work = self.begin(proxies, rows)?;
        let size = self.members().map(|it| cell_size(&it.lattice, it.scale)).fold(f32::MAX, f32::min);
        let rate = self.members().map(|it| it.lattice.simulation.rate).fold(0.0, f32::max);
        let tick_rate = TICK_RATE.max(self.closing_speed(&work) / (TICK_TRAVEL * size));
        let ticks = libm::ceilf(self.seconds * tick_rate - 0.01).clamp(1.0, MOST_TICKS);
        let tick = self.seconds / ticks;
        let count = libm::ceilf(tick * rate - 0.01).max(1.0);
        let (mut slack, mut has_pressed) = (0.0, false);
        for _ in 0..ticks as u32 {
            self.damp(&mut work, tick)?;
            let travel = self.closing_speed(&work) * tick;
            if slack <= travel {
                slack = travel + MARGIN * size;
                self.detect(&mut work, slack)?;
            }
            slack -= travel;
            has_pressed |= outlined!(self.take_steps::<L>(&mut work, count as u32, tick / count))?;
        }
        work.movers.proxies.iter_mut().for_each(|proxy| proxy.is_pressed = has_pressed.into());
        self.each().filter(|(member, _)| !member.is_frozen).try_fold(0, |blown, (member, extent)| {
            Some(
                blown
                    + u32::from(
                        self.with_state(member, |state| self.end(member, state, &work, extent.nodes))?,
                    ),
            )
        })
    }

    #[inline(always)]
    fn take_steps<L: Lanes>(&self, work: &mut Work, count: u32, seconds: f32) -> Option<bool> {
        let (movers, contacts, mut has_pressed) =
            (&mut work.movers, work.contacts.get_mut(..work.contact_count)?, false);
        work.step = seconds;
        movers.nodes.advance::<L>(0.0, seconds)?;
        for _ in 0..count {
            for (Member { lattice, state, scale, .. }, Extent { nodes: own, .. }) in
                self.each().filter(|it| !it.0.is_frozen)
            {
                let (mut rows, Nodes { ahead, forces, .. }) =
                    (self.states.try_claim(*state)?, &mut movers.nodes);
                let memory = State::of(lattice, &mut rows)?.memory;
                forces::add::<L>(
                    lattice,
                    *scale,
                    ahead.get(own.clone())?,
                    memory,
                    forces.get_mut(own.clone())?,
                )?;
                movers.nodes.kick::<L>(own, lattice.simulation.gravity.into(), seconds)?;
            }
            movers.proxies.iter_mut().for_each(|proxy| proxy.accelerate(seconds));
            movers.solve(
                contacts,
                seconds,
                work.passes * if core::mem::take(&mut work.is_cold) { COLD } else { 1 },
            )?;
            has_pressed =
                has_pressed || !movers.proxies.is_empty() && contacts.iter().any(Contact::presses_proxy);
            movers.nodes.advance::<L>(seconds, seconds)?;
            movers.proxies.iter_mut().for_each(|proxy| proxy.advance(seconds));
            movers.time += seconds;
        }
        Some(has_pressed)
    }

    /// Copies the bodies' points in, and gives the pins the velocities that take them to their places.
    #[inline(never)]
    fn begin<'w>(&self, proxies: &'w mut [Proxy], mut rows: &'w mut [Row]) -> Option<Work<'w>> {
        let (rows, (_, all)) = (&mut rows, self.each().last()?);
        let nodes = Nodes::take(rows, all.nodes.end)?;
        let origin = self.with_state(self.members().next()?, |state| Some(state.header.origin))?;
        for (member @ Member { lattice, scale, target, .. }, extent) in self.each() {
            let pivot = target.axes * Vec3::from(lattice.record.pivot) + (target.origin - origin);
            let points = extent.nodes.zip(lattice.points.iter().zip(rest_places(lattice)));
            self.with_state(member, |state| {
                let shift = (state.header.origin - origin).extend(0.0);
                for ((node, (point, rest)), (&position, &velocity)) in
                    points.zip(state.positions.iter().zip(&*state.velocities))
                {
                    nodes.positions[node] = position + shift;
                    if member.is_frozen {
                    } else if point.lightness == 0.0 {
                        nodes.velocities[node] =
                            ((target.axes * rest + pivot).extend(0.0) - (position + shift)) / self.seconds;
                    } else {
                        let lightness = point.lightness / (scale * scale * scale).abs();
                        (nodes.velocities[node], nodes.masses[node]) = (velocity, 1.0 / lightness);
                        nodes.lightness[node] = Vec3::splat(lightness).extend(0.0);
                    }
                }
                Some(())
            })?;
        }
        let (places, trees, progress) =
            (take(rows, all.places.end)?, take(rows, all.tree.end)?, take(rows, proxies.len())?);
        let proxy_bounds = take(rows, proxies.len())?;
        let room = self.members().map(|it| contact_room(&it.lattice)).sum::<usize>()
            + PROXY_CONTACTS * proxies.len();
        let movers = Movers { nodes, proxies, time: 0.0 };
        Some(Work {
            origin,
            movers,
            places,
            trees,
            proxy_bounds,
            progress,
            contacts: take(rows, room)?,
            contact_count: 0,
            passes: PASSES,
            step: 0.0,
            is_cold: true,
        })
    }

    /// At least the speed at which any two things approach.
    fn closing_speed(&self, work: &Work) -> f32 {
        let of_colliders = |member: &Member| {
            self.with_state(member, |state| {
                Some(state.colliders.iter().map(|it| it.velocity.length()).fold(0.0, f32::max))
            })
        };
        let others =
            work.movers.proxies.iter().map(Proxy::top_speed).chain(self.members().filter_map(of_colliders));
        work.movers.nodes.top_speed() * self.members.len().min(2) as f32 + others.fold(0.0, f32::max)
    }

    #[inline(never)]
    fn damp(&self, work: &mut Work, seconds: f32) -> Option<()> {
        let (nodes, contacts) = (&mut work.movers.nodes, work.contacts.get(..work.contact_count)?);
        for (member @ Member { lattice, target, .. }, extent) in self.each().filter(|it| !it.0.is_frozen) {
            let own = extent.nodes.start..extent.nodes.start + lattice.points.len();
            if lattice.points.iter().all(|point| point.lightness != 0.0) {
                damping::slow_free(lattice, member.size(), nodes, own, contacts, seconds)?;
            } else {
                let before = self.with_state(member, |state| Some(state.header.placement))?;
                let (axes, origin) = (
                    (target.axes - before.axes) / self.seconds,
                    (target.origin - before.origin) / self.seconds,
                );
                damping::slow_pinned(
                    lattice,
                    Placement { axes, origin },
                    nodes.velocities.get_mut(own)?,
                    seconds,
                );
            }
        }
        Some(())
    }

    #[inline(never)]
    fn detect(&self, work: &mut Work, margin: f32) -> Option<()> {
        let positions = &*work.movers.nodes.positions;
        for (Member { lattice, .. }, extent) in self.each() {
            let (places, tree) = (work.places.get_mut(extent.places)?, work.trees.get_mut(extent.tree)?);
            let bounds = surface::place_all(lattice, positions.get(extent.nodes)?, places)?;
            surface::fit_tree(lattice, places, tree);
            *tree.first_mut()? = bounds;
        }
        let surfaces = self.each().filter_map(|(Member { lattice, scale, .. }, extent)| {
            Some(Surface {
                lattice,
                first_node: extent.nodes.start,
                positions: positions.get(extent.nodes)?,
                places: work.places.get(extent.places)?,
                tree: work.trees.get(extent.tree)?,
                cell_size: cell_size(lattice, *scale),
                handedness: scale.signum(),
            })
        });
        for (bounds, proxy) in work.proxy_bounds.iter_mut().zip(&*work.movers.proxies) {
            *bounds = proxy.shape().bounds();
        }
        let (movers, proxy_bounds, contacts) = (&work.movers, &*work.proxy_bounds, &mut *work.contacts);
        let mut detector = Detector {
            movers,
            proxy_bounds,
            scenery: self.scenery,
            origin: work.origin,
            margin,
            contacts,
            len: 0,
        };
        work.progress.fill(0);
        // What can't give way is found first, so that it always has room, and solved last, so that it has the last word.
        for (own, member) in surfaces.clone().zip(self.members()) {
            self.with_state(member, |State { header, colliders, .. }| {
                for it in colliders.iter().filter(|_| header.has_colliders != 0) {
                    let shape = Shape {
                        centre: it.shape.centre + it.velocity * (header.collider_age + movers.time),
                        ..it.shape
                    };
                    let (owner, friction) = (Owner::Fixed(it.velocity), member.lattice.simulation.friction);
                    detector.points_with_shape(&own, &shape, owner, friction);
                    detector.faces_with_shape(&own, &shape, owner, friction);
                }
                Some(())
            })?;
            detector.faces_with_scenery(&own, *own.tree.first()?);
            detector.points_with_scenery(&own);
        }
        let fixed = detector.len;
        for own in surfaces.clone() {
            let bounds = *own.tree.first()?;
            let is_near =
                |other: &Surface| other.tree.first().is_some_and(|it| it.grown(margin).overlaps(&bounds));
            let mut tried = 0;
            for other in surfaces.clone().filter(|it| it.first_node != own.first_node && is_near(it)) {
                detector.with_surface(&own, &other, &mut tried)?;
            }
            detector.with_proxies(&own, bounds, work.progress);
        }
        detector.under_proxies(work.progress);
        detector.contacts.get_mut(..detector.len)?.rotate_left(fixed);
        (work.contact_count, work.is_cold) = (detector.len, true);
        work.passes = if work.progress.iter().any(|&it| it != 0) { RIGID_PASSES } else { PASSES };
        Some(())
    }

    /// Copies a body's points out, and lets it fall asleep. Tells whether it had to be mended.
    #[inline(never)]
    fn end(&self, member: &Member, mut state: State, work: &Work, own: Range<usize>) -> Option<bool> {
        let (nodes, size) = (&work.movers.nodes, cell_size(&member.lattice, member.scale));
        let (positions, masses) = (nodes.positions.get(own.clone())?, nodes.masses.get(own.clone())?);
        let middle = positions.get(member.lattice.points.len() / 2)?.truncate();
        let before = (state.header.origin - work.origin).extend(0.0);
        // It moves its origin only now and then, since each move rounds every position.
        if middle.distance(before.truncate()) > member.size() {
            state.header.origin = work.origin + middle;
        }
        let after = (state.header.origin - work.origin).extend(0.0);
        let furthest = rest_places(&member.lattice).map(|it| it.abs().max_element()).fold(0.0, f32::max);
        let (mut travel, mut is_sound, bound) =
            (0.0_f32, true, Vec4::splat(BLOWN * furthest * member.scale.abs()));
        for (kept, &position) in state.positions.iter_mut().zip(positions) {
            travel = travel.max((position - (*kept + before)).truncate().length_squared());
            *kept = position - after;
            is_sound &= kept.abs().cmplt(bound).all();
        }
        state
            .velocities
            .iter_mut()
            .zip(nodes.velocities.get(own.clone())?)
            .for_each(|(kept, velocity)| *kept = *velocity);
        let is_crushing = || {
            let impulse: f32 =
                work.contacts.iter().take(work.contact_count).map(|it| it.impulse_on(&own)).sum();
            let area = member.size() * member.size() * member.scale * member.scale;
            impulse > CRUSHING * member.lattice.record.material.youngs_modulus * area * work.step
        };
        is_sound &= !state.is_knotted(&member.lattice, self.seconds, is_crushing);
        let header = &mut *state.header;
        let is_quiet = libm::sqrtf(travel) < QUIET_SPEED * size * self.seconds;
        header.quiet = if is_quiet { header.quiet + self.seconds } else { 0.0 };
        header.is_asleep =
            (header.quiet > QUIET_SECONDS && header.knots == 0 && member.lattice.record.sleeps != 0).into();
        header.placement = member.target;
        if !is_sound {
            state.mend(&member.lattice);
            return Some(true);
        }
        if header.is_asleep != 0 {
            state.velocities.fill(Vec4::ZERO);
        }
        state.note_motion(&member.lattice, masses);
        Some(false)
    }
}
