//! Posing some characters less often, or with fewer joints, than others.
//!
//! Every character's clocks, root motion and events advance in every frame. Only poses are skipped.
//! A character earns credit at its rate, and is owed a pose whenever that adds up to one.

mod budget;
mod carriers;
mod given;
mod interpolation;
mod pace;

pub use budget::Budget;
use budget::{Budgeter, Rates};
pub(crate) use budget::{Deadline, Load};
use bytemuck::Zeroable;
use given::Given;
use interpolation::Progress;
use pace::{AGAIN, CHOSEN, INTERPOLATED, OFF_SCREEN, ONE_POSE, OWED, PUT_OFF, Pace, URGENT};
use sinew_formats::records::NONE;
use sinew_jobs::Arena;

use crate::error::{Error, Result, check_index, check_weight};
use crate::world::core::{
    BlockKind, Cells, Chunk, Column, Part, Place, PooledCells, PooledRows, Reader, SharedColumn,
    SharedPooledRows, Slot, Writer,
};
use crate::world::def::{CrowdDef, WorldDef};
use crate::world::feature::{Feature, Jump, Run};
use crate::world::{CharacterId, ChunkJob, World};

/// How much attention a character gets. Its crowd needs [`detail`](CrowdDef::detail).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detail {
    /// Off screen, a character isn't posed, unless it carries one that is on screen. Back on screen, it is
    /// posed at once. Default `true`.
    pub on_screen: bool,
    /// It is posed every this many frames, from 1 to 255, spread evenly over the crowd. In between
    /// its output isn't written. An attached character follows its parent instead. Default 1.
    pub interval: u8,
    /// Whether its output is written in every frame all the same, by interpolating between its last
    /// two poses. It then lags by `interval - 1` frames, and a budget leaves it alone. It takes one
    /// of the crowd's [`max_interpolated`](CrowdDef::max_interpolated). Default `false`.
    pub interpolate: bool,
    /// 0 for all joints, or `n` for the crowd's `lods[n - 1]`. Default 0.
    pub lod: u8,
    /// Under a [`Budget`], its rate is proportional to this. Default 1.
    pub importance: f32,
}

impl Default for Detail {
    fn default() -> Self {
        Self { on_screen: true, interval: 1, interpolate: false, lod: 0, importance: 1.0 }
    }
}

/// What needs a character's pose, whatever the camera sees.
#[derive(Clone, Copy)]
pub(crate) enum Watcher {
    /// Gameplay reads it.
    Tracker = 1,
    /// A ragdoll is about to start from it.
    Ragdoll = 2,
    /// It carries a tracked character, whose place in the world depends on its pose.
    TrackedChild = 4,
}

pub(crate) struct Details<'a> {
    paces: Column<'a, Pace>,
    given: Column<'a, Option<Given>>,
    /// The two poses of each interpolated character.
    poses: PooledRows<'a>,
    /// Per crowd, how many levels of detail it has.
    lod_counts: &'a [u8],
    pub(crate) budgeter: Budgeter<'a>,
}

/// [`Details`] during a frame.
pub(crate) struct SharedDetails<'f> {
    paces: SharedColumn<'f, Pace>,
    poses: SharedPooledRows<'f>,
    rates: Rates,
}

/// One chunk's part of it.
pub(crate) struct DetailCells<'j> {
    paces: Cells<'j, Pace>,
    poses: PooledCells<'j>,
    rates: Rates,
}

impl<'a> Feature<'a> for Details<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"LODS", version: 1 };
    type Shared<'f> = SharedDetails<'f>;
    type Cells<'j> = DetailCells<'j>;

    fn check(_: &CrowdDef) -> Result {
        Ok(())
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let rows = |crowd: &CrowdDef| interpolation::rows_needed(crowd.source().skeleton());
        Self {
            paces: Column::carve(arena, def, |crowd| crowd.has_detail().into(), Pace::zeroed()),
            given: Column::carve(arena, def, |crowd| crowd.has_detail().into(), None),
            poses: PooledRows::carve(
                arena,
                def,
                "interpolated characters",
                |crowd| crowd.max_interpolated,
                rows,
            ),
            lod_counts: arena.slice(def.crowds.len(), |crowd| 1 + def.crowds[crowd].lods.len() as u8),
            budgeter: Budgeter::new(),
        }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.paces.row_size(crowd) + self.given.row_size(crowd) + self.poses.state_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        let (paces, poses) = (self.paces.share(), self.poses.share());
        Ok(SharedDetails { paces, poses, rates: self.budgeter.rates })
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        Ok(DetailCells {
            paces: shared.paces.claim(chunk)?,
            poses: shared.poses.claim(chunk)?,
            rates: shared.rates,
        })
    }

    fn reset(&mut self, place: Place) {
        self.poses.release(place);
        let pace = Pace { importance: 1.0, full_rate: ONE_POSE, interval: 1, ..Pace::zeroed() };
        self.paces.row_mut(place).fill(pace.unscheduled(place));
    }

    fn teleport(&mut self, _: Place, _: &Jump) {}

    fn save(&self, part: Part, out: &mut Writer) {
        match part {
            Part::Shared => out.put(&self.budgeter.saved()),
            // Who is posed when then depends on the wall clock, which equal runs don't share.
            Part::Character(place) => match self.paces.row(place) {
                [pace] if self.budgeter.is_timed() && !pace.has(INTERPOLATED) => {
                    out.put(&[pace.unscheduled(place)])
                }
                paces => out.put(paces),
            },
        }
        self.poses.save(part, out, |_, slot| slot);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        let Part::Character(place) = part else {
            return from.take().map(|saved| self.budgeter.restore(saved));
        };
        self.paces.restore(part, from)?;
        // A level that the crowd lacks falls back on full detail.
        for pace in
            self.paces.row_mut(place).iter_mut().filter(|pace| pace.lod_index >= self.lod_counts[place.crowd])
        {
            pace.lod_index = 0;
        }
        self.poses.restore(part, from)
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        for id in old.characters() {
            // A setting that the new crowd has no room for falls back on full detail.
            let _ = old.detail(id).and_then(|detail| new.set_detail(id, detail));
        }
    }
}

impl Details<'_> {
    /// Has the next frame pose the character, if it is on screen.
    pub(crate) fn force_pose_next_frame(&mut self, place: Place) {
        for pace in self.paces.row_mut(place) {
            pace.flags |= OWED | URGENT | if pace.has(CHOSEN) { AGAIN } else { 0 };
        }
    }

    /// While anything watches a character, it is posed in full in every frame.
    pub(crate) fn set_watched(&mut self, place: Place, watcher: Watcher, watches: bool) {
        if let [pace] = self.paces.row_mut(place)
            && (pace.watchers & watcher as u8 != 0) != watches
        {
            (pace.watchers, pace.progress) = (pace.watchers ^ watcher as u8, Progress::default());
            self.force_pose_next_frame(place);
        }
    }

    /// `None` if the frame doesn't write it.
    #[inline]
    pub(crate) fn is_written_in_full(&self, place: Place) -> Option<bool> {
        let [pace] = self.paces.row(place) else { return Some(true) };
        pace.has(CHOSEN).then(|| pace.lod() == 0 && !pace.has(INTERPOLATED))
    }

    /// Whether its output holds nothing usable yet.
    pub(crate) fn awaits_first_pose(&self, place: Place) -> bool {
        self.paces.row(place).iter().any(|pace| pace.has(URGENT) && !pace.has(CHOSEN))
    }

    /// Whether this frame will pose the character, which it then can't put off.
    pub(crate) fn commit(&mut self, place: Place, slot: &Slot) -> bool {
        let [pace] = self.paces.row_mut(place) else { return true };
        let posed = pace.has(OWED | INTERPOLATED) && !pace.has(PUT_OFF) && !pace.is_hidden(slot);
        pace.flags |= u8::from(posed) * URGENT;
        posed
    }

    /// Whether the latest frame, if it wrote the character, sampled a new pose for it.
    pub(crate) fn was_sampled(&self, place: Place) -> bool {
        self.paces.row(place).iter().all(|pace| pace.has(OWED))
    }

    pub(crate) fn interpolated_capacity(&self, crowd: usize) -> usize {
        self.poses.capacity(crowd)
    }
}

impl DetailCells<'_> {
    /// The level of detail at which the character is written in this frame, if it is.
    #[inline(always)]
    pub(crate) fn chosen(&self, index: usize) -> Option<u8> {
        self.paces.all().get(index).map_or(Some(0), |pace| pace.has(CHOSEN).then_some(pace.lod()))
    }
}

impl ChunkJob<'_> {
    /// Moves every character's credit on by a frame, and counts the work that this asks for.
    pub(crate) fn earn_poses(&mut self, load: &mut Load) {
        let (crowd, rates) = (self.crowd, self.details.rates);
        if self.details.paces.all().is_empty() {
            return load.add_steady(ONE_POSE, self.chunk.alive * crowd.joints_posed(0));
        }
        for (pace, slot) in self.details.paces.all_mut().iter_mut().zip(self.slots.all()) {
            if pace.watchers != 0 && slot.first_child == NONE {
                pace.watchers &= !(Watcher::TrackedChild as u8);
            }
            pace.begin_frame();
            if pace.is_hidden(slot) {
                // Whatever brings it back, its last pose will be stale by then.
                (pace.flags, pace.progress) = (pace.flags | OWED | URGENT, Progress::default());
                continue;
            }
            if !slot.is_alive() {
                continue;
            }
            let joints = crowd.joints_posed(pace.lod());
            let rate = if pace.has(INTERPOLATED) || pace.watchers != 0 {
                load.add_steady(ONE_POSE, joints);
                pace.full_rate
            } else {
                rates.grant(pace.importance, pace.full_rate, joints, load)
            };
            pace.earn(if slot.attachment_depth == 0 { rate } else { 0 });
        }
    }

    /// Decides who is written at `attachment_depth`. When the frame is `late`, those who can wait do.
    pub(crate) fn choose(&mut self, attachment_depth: u16, late: bool) {
        for (pace, slot) in self.details.paces.all_mut().iter_mut().zip(self.slots.all()) {
            if slot.attachment_depth != attachment_depth || pace.has(PUT_OFF | CHOSEN) || pace.is_hidden(slot)
            {
                continue;
            }
            if attachment_depth > 0
                && self.attachments.get(slot.attachment).is_some_and(|link| link.take_parent_posed())
            {
                pace.flags |= OWED | URGENT;
            }
            let waits = late && !pace.has(URGENT | INTERPOLATED);
            pace.flags |= u8::from(pace.has(OWED | INTERPOLATED)) * if waits { PUT_OFF } else { CHOSEN };
        }
    }
}

impl World<'_> {
    /// Sets how much attention a character gets.
    /// # Errors
    /// If `id` is stale, its crowd has no detail, a setting is out of range, or `max_interpolated` is used up.
    pub fn set_detail(&mut self, id: CharacterId, detail: Detail) -> Result {
        let (place, old) = (self.core.place(id)?, self.detail(id)?);
        if self.features.details.paces.row(place).is_empty() {
            return Err(Error::Invalid("the crowd was made without detail"));
        }
        if detail.interval == 0 {
            return Err(Error::Invalid("the interval between poses must be at least 1"));
        }
        check_weight(detail.importance)?;
        check_index("level of detail", detail.lod.into(), self.core.crowds[place.crowd].lods.len())?;
        if detail.interpolate {
            self.features.details.poses.acquire(place)?;
        } else {
            self.features.details.poses.release(place);
        }
        self.features.details.given.row_mut(place).fill(Some(Given { id, detail }));

        let pace = &mut self.features.details.paces.row_mut(place)[0];
        (pace.interval, pace.lod_index, pace.importance) = (detail.interval, detail.lod, detail.importance);
        pace.full_rate = ONE_POSE.div_ceil(detail.interval.into());
        pace.flags &= !(OFF_SCREEN | INTERPOLATED);
        pace.flags |= if detail.interpolate { INTERPOLATED } else { 0 };
        pace.flags |= if detail.on_screen { 0 } else { OFF_SCREEN };
        if pace.is_hidden(self.core.slot(place)) {
            pace.flags &= !CHOSEN;
        }
        if (old.on_screen, old.interpolate) != (detail.on_screen, detail.interpolate) {
            pace.progress = Progress::default();
        }
        if (old.on_screen, old.interpolate, old.lod) != (detail.on_screen, detail.interpolate, detail.lod) {
            self.features.details.force_pose_next_frame(place);
        }
        Ok(())
    }

    /// How much attention a character gets.
    /// # Errors
    /// If `id` is stale.
    pub fn detail(&self, id: CharacterId) -> Result<Detail> {
        Ok(self.features.details.paces.row(self.core.place(id)?).first().map_or_else(
            Detail::default,
            |pace| Detail {
                on_screen: !pace.has(OFF_SCREEN),
                interval: pace.interval,
                interpolate: pace.has(INTERPOLATED),
                lod: pace.lod_index,
                importance: pace.importance,
            },
        ))
    }

    /// The characters whose output the latest frame wrote, in order. A host that rotates its buffers
    /// copies the others forward, or keeps drawing them from the buffer that has them.
    pub fn written(&self) -> impl Iterator<Item = CharacterId> {
        self.characters()
            .filter(|id| self.features.details.paces.row(id.place()).iter().all(|pace| pace.has(CHOSEN)))
    }
}
