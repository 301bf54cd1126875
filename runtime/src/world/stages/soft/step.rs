//! The steps of all soft bodies: a job for each island, after the rigid bodies have taken the same step.

use core::ops::Range;

use bytemuck::Zeroable;
use sinew_formats::Row;
use sinew_formats::records::lattice::Lattice;
use sinew_jobs::{Account, Arena, Executor, JobGraph, Partition};
use sinew_lanes::dispatch;
use sinew_physics::soft::{Groups, Island, Member, Proxy, State, work_rows};

use super::{SoftStage, placement};
use crate::error::{Error, Result};
use crate::world::World;
use crate::world::core::{CLAIM_FAILED, Place, RANGES_OVERLAP, Stage, Watch, run_jobs, zone};
use crate::world::def::WorldDef;
use crate::world::stages::rigid::MOST_PACE;

/// A character whose pins would move by more metres than this in one advance has jumped, and its bodies go along.
const JUMP: f32 = 2.0;

/// What [`Groups`] numbers.
#[derive(Clone)]
enum Item<'a> {
    /// With its rows in the column, and how fast its time passes.
    Body(Member<'a>, Range<usize>, f32),
    Assembly(usize, Place),
}

/// One island's parts of the tables.
#[derive(Clone, Default)]
struct Plan {
    members: Range<usize>,
    proxies: Range<usize>,
    work: Range<usize>,
    seconds: f32,
}

pub(super) struct Stepper<'a> {
    groups: Groups<'a>,
    items: &'a mut [Option<Item<'a>>],
    /// The first so many items are soft bodies.
    body_count: usize,
    plans: &'a mut [Plan],
    plan_count: usize,
    members: &'a mut [Option<Member<'a>>],
    proxies: &'a mut [Proxy],
    work: &'a mut [Row],
    /// Of the states, the proxies and the work.
    partitions: [Partition<'a>; 3],
    jobs: JobGraph<'a>,
}

impl<'a> Stepper<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let total = |each: fn(&Lattice) -> usize| {
            let of_crowds = def.crowds.iter().map(|crowd| {
                crowd
                    .soft_bodies()
                    .map(|(it, _)| each(&it))
                    .sum::<usize>()
                    .saturating_mul(crowd.capacity as usize)
            });
            of_crowds.fold(0, usize::saturating_add)
        };
        let (count, assemblies) = (total(|_| 1), def.assemblies().filter(|_| def.has_soft_bodies()));
        let items = count + assemblies.clone().map(|(_, copies)| copies).sum::<usize>();
        let proxies: usize = assemblies.map(|(it, copies)| it.bodies.len() * copies).sum();
        let work = total(|it| work_rows(Some(it), 0)).saturating_add(work_rows(None, proxies));
        arena.charge(Account::Pools, |arena| Self {
            groups: Groups::carve(arena, items),
            items: arena.slice(items, |_| None),
            body_count: 0,
            plans: arena.slice(count, |_| Plan::default()),
            plan_count: 0,
            members: arena.slice(count, |_| None),
            proxies: arena.slice(proxies, |_| Proxy::zeroed()),
            work: arena.slice(work, |_| Row::default()),
            partitions: [(); 3].map(|()| Partition::carve(arena, count)),
            jobs: arena.charge(Account::Schedule, |arena| JobGraph::carve(arena, count as u32, 0)),
        })
    }

    fn proxies_in_use(&mut self) -> impl Iterator<Item = (&mut Proxy, f32)> {
        let mut rest = &mut *self.proxies;
        self.plans.iter().take(self.plan_count).flat_map(move |plan| {
            rest.split_off_mut(..plan.proxies.len())
                .unwrap_or_default()
                .iter_mut()
                .map(|it| (it, plan.seconds))
        })
    }
}

impl<'a> World<'a> {
    /// Visits every living character that has soft bodies.
    fn each_soft_character(&mut self, mut visit: impl FnMut(&mut Self, Place)) {
        for crowd in 0..self.features.soft.packs.len() {
            for place in self.features.soft.pack(crowd).map(|_| self.core.places(crowd)).into_iter().flatten()
            {
                if self.core.slot(place).is_alive() {
                    visit(self, place);
                }
            }
        }
    }

    /// An advance begins. Starts the bodies that haven't, and wakes those near a change and those whose pins have moved.
    pub(in crate::world::stages) fn rouse_soft_bodies(&mut self) {
        let Some(vacated) = self.features.soft.vacated.first_mut() else { return };
        let vacated = core::mem::replace(vacated, sinew_physics::rigid::Bounds::EMPTY);
        self.each_soft_character(|world, place| {
            let (now, changes) =
                (placement(&world.core.transforms.row(place)[0]), world.features.rigid.changes());
            world.features.soft.each_body(place, |lattice, _, mut state| {
                let before = state.header.placement;
                if !state.is_usable() {
                    state.start(lattice, now);
                } else if before != now && lattice.points.iter().any(|point| point.lightness == 0.0) {
                    state.header.wake();
                    if before.origin.distance(now.origin) > JUMP * state.header.scale.abs() {
                        state.carry(lattice, &before, &now);
                    }
                } else if changes.iter().chain([&vacated]).any(|it| it.overlaps(&state.reach(lattice, 0.0))) {
                    state.header.wake();
                }
            });
        });
    }

    /// Finds the islands of a step of `seconds`, which is the first of so many that are `left` of the advance. The rigid
    /// bodies have yet to take it.
    pub(in crate::world::stages) fn group_soft_bodies(&mut self, seconds: f32, left: u32) -> Option<()> {
        self.features.soft.packs.first()?;
        let watch = Watch { observer: self.core.observer, worker: 0 };
        watch.switch(Stage::SoftBodies);
        zone!("soft_bodies");
        self.list_items(seconds, left);
        let planned = self.plan_islands(seconds);
        watch.switch(None);
        planned
    }

    fn list_items(&mut self, seconds: f32, left: u32) {
        let stepper = &mut self.features.soft.stepper;
        stepper.groups.clear();
        (stepper.body_count, stepper.plan_count) = (0, 0);
        self.each_soft_character(|world, place| {
            let (now, soft) = (placement(&world.core.transforms.row(place)[0]), &mut world.features.soft);
            let (first, pace) =
                (soft.states.range_of(place).start, world.features.controls.time_scale(place).min(MOST_PACE));
            for (lattice, rows) in soft.pack(place.crowd).into_iter().flat_map(super::bodies_of) {
                let rows = first + rows.start..first + rows.end;
                let state =
                    soft.states.all_mut().get_mut(rows.clone()).and_then(|rows| State::of(&lattice, rows));
                let Some(state) = state.filter(|it| it.is_usable()) else { continue };
                let is_awake = state.header.is_asleep == 0 && pace > 0.0;
                let Some(number) =
                    soft.stepper.groups.add(state.reach(&lattice, seconds * pace), true, is_awake)
                else {
                    continue;
                };
                let before = state.header.placement;
                // A character that is scaled to nothing, as to hide it, leaves its pins where they are.
                let target = now.scale().map_or(before, |_| before.lerp(now, 1.0 / left as f32));
                let member = Member {
                    lattice,
                    state: number,
                    scale: state.header.scale,
                    is_frozen: pace == 0.0,
                    target,
                };
                (soft.stepper.items[number], soft.stepper.body_count) =
                    (Some(Item::Body(member, rows, pace)), number + 1);
            }
        });
        self.each_rigid_slot(|world, kind, place| {
            let (stepper, pace) =
                (&mut world.features.soft.stepper, world.features.controls.time_scale(place));
            if let Some(slot) = world.features.rigid.slot(kind, place).filter(|slot| slot.is_running())
                && let Some(number) = stepper.groups.add(
                    slot.state.header.bounds(),
                    false,
                    slot.state.header.is_asleep == 0 && pace > 0.0,
                )
            {
                stepper.items[number] = Some(Item::Assembly(kind, place));
            }
        });
    }

    fn plan_islands(&mut self, seconds: f32) -> Option<()> {
        let Stepper { groups, items, plans, plan_count, members, proxies, .. } =
            &mut self.features.soft.stepper;
        groups.join()?;
        let mut last = Plan::default();
        for island in groups.islands() {
            let items = || island.iter().filter_map(|&number| items.get(number as usize)?.as_ref());
            let pace =
                items().map(|it| if let Item::Body(.., pace) = it { *pace } else { 0.0 }).fold(0.0, f32::max);
            // An island whose soft bodies all stand still is an obstacle to its rigid bodies.
            let pace = if pace > 0.0 { pace } else { 1.0 };
            let after = |range: &Range<usize>| range.end..range.end;
            let mut plan = Plan {
                members: after(&last.members),
                proxies: after(&last.proxies),
                work: after(&last.work),
                seconds: seconds * pace,
            };
            for item in items() {
                match *item {
                    Item::Body(member, ..) => {
                        *members.get_mut(plan.members.end)? = Some(member);
                        (plan.members.end, plan.work.end) =
                            (plan.members.end + 1, plan.work.end + work_rows(Some(&member.lattice), 0));
                    }
                    Item::Assembly(kind, place) => {
                        let slot = self.features.rigid.slot(kind, place)?;
                        let (scale, pace) = (
                            slot.state.header.scale,
                            self.features.controls.time_scale(place).min(MOST_PACE) / pace,
                        );
                        for (body, (record, state)) in
                            (0..).zip(slot.assembly.bodies.iter().zip(&*slot.state.bodies))
                        {
                            if let Some(proxy) =
                                Proxy::new([place.packed(), kind as u32, body], record, state, scale, pace)
                            {
                                (*proxies.get_mut(plan.proxies.end)?, plan.proxies.end) =
                                    (proxy, plan.proxies.end + 1);
                            }
                        }
                    }
                }
            }
            plan.work.end += work_rows(None, plan.proxies.len());
            (*plans.get_mut(*plan_count)?, *plan_count, last) = (plan.clone(), *plan_count + 1, plan);
        }
        Some(())
    }

    /// Takes the step that [`group_soft_bodies`](Self::group_soft_bodies) has planned. Tells whether it woke a rigid body.
    pub(in crate::world::stages) fn step_soft_bodies(&mut self, executor: &mut dyn Executor) -> Result<bool> {
        if self.features.soft.stepper.plan_count == 0 {
            return Ok(false);
        }
        for (proxy, seconds) in self.features.soft.stepper.proxies_in_use() {
            let slot = self.features.rigid.slot(proxy.assembly as usize, Place::unpacked(proxy.owner));
            if let Some(end) = slot.as_ref().and_then(|slot| slot.state.bodies.get(proxy.body as usize)) {
                proxy.aim(end, seconds);
            }
        }
        self.run_soft_islands(executor)?;
        let mut has_woken = false;
        for (proxy, seconds) in self.features.soft.stepper.proxies_in_use() {
            if let Some(slot) =
                self.features.rigid.slot(proxy.assembly as usize, Place::unpacked(proxy.owner))
                && let Some(body) = slot.state.bodies.get_mut(proxy.body as usize)
                && proxy.hand_back(body, slot.state.header.is_asleep != 0, seconds)
            {
                slot.state.header.wake();
                has_woken = true;
            }
        }
        Ok(has_woken)
    }

    fn run_soft_islands(&mut self, executor: &mut dyn Executor) -> Result {
        let SoftStage { states, stepper, .. } = &mut self.features.soft;
        let Stepper {
            items,
            plans,
            members,
            proxies,
            work,
            partitions: [of_states, of_proxies, of_work],
            jobs,
            ..
        } = stepper;
        let (plans, members) = (&plans[..stepper.plan_count], &**members);
        jobs.clear();
        (0..plans.len() as u64).try_for_each(|index| jobs.add_job(index).map(|_| ()))?;
        let rows = items.iter().take(stepper.body_count).map_while(|item| match item {
            Some(Item::Body(_, rows, _)) => Some(rows.clone()),
            _ => None,
        });
        let states = &of_states.lend(states.all_mut(), rows).ok_or(RANGES_OVERLAP)?;
        let proxies =
            of_proxies.lend(proxies, plans.iter().map(|it| it.proxies.clone())).ok_or(RANGES_OVERLAP)?;
        let work = of_work.lend(work, plans.iter().map(|it| it.work.clone())).ok_or(RANGES_OVERLAP)?;
        let (scenery, workers) = (self.features.rigid.scenery(), &*self.workers);
        let (backend, observer) = (self.core.backend, self.core.observer);
        run_jobs(jobs, executor, workers.len(), |index, worker| {
            let (plan, watch) = (plans.get(index as usize).ok_or(CLAIM_FAILED)?, Watch { observer, worker });
            let (mut proxies, mut work) =
                proxies.try_claim(index as usize).zip(work.try_claim(index as usize)).ok_or(CLAIM_FAILED)?;
            let members = members.get(plan.members.clone()).ok_or(CLAIM_FAILED)?;
            let island = Island { members, states, scenery, seconds: plan.seconds };
            watch.switch(Stage::SoftBodies);
            zone!("soft_bodies");
            let blown = dispatch!(backend, L => island.step::<L>(&mut proxies, &mut work));
            watch.switch(None);
            let stats = &mut workers.get(worker).and_then(|it| it.try_claim()).ok_or(CLAIM_FAILED)?.stats;
            stats.bodies_stepped += members.len() as u64;
            stats.dynamics_resets +=
                u64::from(blown.ok_or(Error::Internal("an island of soft bodies outgrew its room"))?);
            Ok(())
        })
    }
}
