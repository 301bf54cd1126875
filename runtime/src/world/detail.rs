//! Posing some characters less often, or with fewer joints, than others.
//!
//! Every character's clocks, root motion and events advance in every frame. Only poses are skipped.
//! A character earns credit at its rate, and is owed a pose whenever that adds up to one.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Row;
use sinew_jobs::{Arena, Lease, LeasePool};

use super::budget::{Load, Rates};
use super::characters::Place;
use super::column::{Cells, Column, SharedColumn};
use super::crowd::Chunk;
use super::def::{CrowdDef, WorldDef};
use super::frame::ChunkJob;
use super::interpolation::{self, Progress};
use super::{CharacterId, World};
use crate::error::{Error, Result, check_index, check_weight};
use crate::pose::MatrixLayout;

/// The credit for one pose. Every interval up to 16 divides it, and so is exact.
pub(super) const ONE_POSE: u32 = 720_720 << 8;

/// How much attention a character gets. Its crowd needs [`detail`](CrowdDef::detail).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Detail {
    /// Off screen, a character isn't posed at all. Back on screen, it is posed at once. Default `true`.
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
    /// Under a [`Budget`](super::Budget), its rate is proportional to this. Default 1.
    pub importance: f32,
}

impl Default for Detail {
    fn default() -> Self {
        Self { on_screen: true, interval: 1, interpolate: false, lod: 0, importance: 1.0 }
    }
}

/// A cheaper way to pose a crowd's characters.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Lod<'d> {
    /// A mask whose joints of weight 0 keep their rest transforms, and so ride on their parents.
    pub mask: Option<usize>,
    /// The joints to write in place of the output layout's, and no more than it has, for a mesh that
    /// is skinned to fewer. Only these and their ancestors are computed.
    pub joints: Option<&'d [u16]>,
    /// Whether spring bones and cloth only follow the animation. They start afresh at another level.
    pub skips_dynamics: bool,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Pace {
    credit: u32,
    importance: f32,
    /// What `interval` earns in a frame.
    full_rate: u32,
    interval: u8,
    lod: u8,
    flags: u8,
    reserved: [u8; 3],
    pub(super) progress: Progress,
}

const OFF_SCREEN: u8 = 1;
const INTERPOLATED: u8 = 2;
/// It needs a new pose.
const OWED: u8 = 4;
/// It is written in this frame.
const CHOSEN: u8 = 8;
/// It was put off in this frame, which had run out of time.
const PUT_OFF: u8 = 16;
/// It can't be put off: it already was, or its output holds nothing usable.
const URGENT: u8 = 32;
/// It was hurried after it had been chosen, so that pose doesn't settle what it is owed.
const AGAIN: u8 = 64;

impl Pace {
    #[inline(always)]
    fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    #[inline(always)]
    pub(super) fn is_owed(&self) -> bool {
        self.has(OWED)
    }

    #[inline(always)]
    pub(super) fn interval(&self) -> u8 {
        self.interval
    }

    #[inline(always)]
    fn begin_frame(&mut self) {
        let kept = if self.has(CHOSEN) { OFF_SCREEN | INTERPOLATED } else { !(PUT_OFF | AGAIN) };
        let again = if self.has(AGAIN) { OWED | URGENT } else { 0 };
        self.flags = self.flags & kept | again | if self.has(PUT_OFF) { URGENT } else { 0 };
        self.progress.pass_frame();
    }

    #[inline(always)]
    fn earn(&mut self, rate: u32) {
        self.credit = self.credit.wrapping_add(rate);
        // Without a branch, which nothing could predict.
        let owed = self.credit >= ONE_POSE;
        self.credit -= u32::from(owed) * ONE_POSE;
        self.flags |= u8::from(owed) * OWED;
    }
}

pub(super) struct Details<'a> {
    pub(super) paces: Column<'a, Pace>,
    pub(super) leases: Column<'a, Option<Lease<Row>>>,
    /// Per crowd, the two poses of each interpolated character.
    pub(super) pools: &'a mut [LeasePool<'a, Row>],
}

/// [`Details`] during a frame.
pub(super) struct SharedDetails<'f> {
    paces: SharedColumn<'f, Pace>,
    leases: SharedColumn<'f, Option<Lease<Row>>>,
    pools: &'f [LeasePool<'f, Row>],
}

/// One chunk's part of it.
pub(super) struct DetailCells<'j> {
    pub(super) paces: Cells<'j, Pace>,
    pub(super) leases: Cells<'j, Option<Lease<Row>>>,
    pub(super) pool: &'j LeasePool<'j, Row>,
}

impl<'d> CrowdDef<'d, '_> {
    pub(super) fn lod(&self, level: usize) -> Lod<'d> {
        self.lods.get(level.wrapping_sub(1)).copied().unwrap_or_default()
    }

    pub(super) fn layout_at(&self, level: usize) -> MatrixLayout<'d> {
        let mut layout = self.output.layout;
        layout.joints = self.lod(level).joints.or(layout.joints);
        layout
    }

    pub(super) fn check_lods(&self) -> Result {
        let skeleton = self.pack.skeleton();
        if self.lods.len() > 15 {
            return Err(Error::Invalid("a crowd can have at most 15 levels of detail"));
        }
        for (level, lod) in (1..).zip(self.lods) {
            lod.mask.map_or(Ok(()), |mask| check_index("mask", mask, self.pack.masks().len()))?;
            self.layout_at(level).check(skeleton)?;
            if self.layout_at(level).matrix_count(skeleton) > self.output.layout.matrix_count(skeleton) {
                return Err(Error::Invalid(
                    "a level of detail writes more matrices than the crowd's layout has",
                ));
            }
        }
        Ok(())
    }
}

impl<'a> Details<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef) -> Self {
        let has_detail =
            |crowd: &CrowdDef| crowd.detail || !crowd.lods.is_empty() || crowd.max_interpolated > 0;
        Self {
            paces: Column::carve(arena, def, |crowd| has_detail(crowd).into(), Pace::zeroed()),
            leases: Column::carve_with(arena, def, |crowd| (crowd.max_interpolated > 0).into(), || None),
            pools: arena.nested(def.crowds.len(), |arena, index| {
                let crowd = &def.crowds[index];
                let slots = crowd.max_interpolated.min(crowd.capacity) as usize;
                LeasePool::carve(
                    arena,
                    slots,
                    interpolation::rows_needed(crowd.source().skeleton()),
                    Row::default(),
                )
            }),
        }
    }

    /// For a slot that is being spawned or despawned.
    pub(super) fn reset(&mut self, place: Place) {
        self.release(place);
        // Multiples of the golden ratio fall evenly into any number of frames, over any run of slots.
        let phase = (place.slot as u32).wrapping_mul(0x9e37_79b9);
        let credit = ((u64::from(phase) * u64::from(ONE_POSE)) >> 32) as u32;
        let pace = Pace { credit, importance: 1.0, full_rate: ONE_POSE, interval: 1, ..Pace::zeroed() };
        self.paces.row_mut(place).fill(Pace { flags: OWED | URGENT, ..pace });
    }

    /// Gives the character a slot of the pool, or takes it away.
    fn set_lease(&mut self, place: Place, wanted: bool) -> Result {
        let pool = &mut self.pools[place.crowd];
        let full = Error::Full { what: "interpolated characters", capacity: pool.capacity() };
        match self.leases.row_mut(place) {
            _ if !wanted => self.release(place),
            [Some(_)] => {}
            [lease] => {
                // Snapshots hold it, so nothing may be left of its last owner.
                let lease = lease.insert(pool.take().ok_or(full)?);
                bytemuck::fill_zeroes(pool.slots().get_mut(lease));
            }
            _ => return Err(full),
        }
        Ok(())
    }

    /// Has the next frame pose the character, if it is on screen.
    pub(super) fn hurry(&mut self, place: Place) {
        for pace in self.paces.row_mut(place) {
            pace.flags |= OWED | URGENT | if pace.has(CHOSEN) { AGAIN } else { 0 };
        }
    }

    /// Whether its output holds nothing usable yet.
    pub(super) fn awaits_first_pose(&self, place: Place) -> bool {
        self.paces.row(place).iter().any(|pace| pace.has(URGENT) && !pace.has(CHOSEN))
    }

    /// A restored level that the crowd lacks falls back on full detail.
    pub(super) fn limit_lod(&mut self, place: Place, levels: usize) {
        self.paces
            .row_mut(place)
            .iter_mut()
            .filter(|pace| usize::from(pace.lod) >= levels)
            .for_each(|pace| pace.lod = 0);
    }

    /// Whether this frame will pose the character, which it then can't put off.
    pub(super) fn commit(&mut self, place: Place) -> bool {
        let [pace] = self.paces.row_mut(place) else { return true };
        let posed = pace.has(OWED | INTERPOLATED) && !pace.has(OFF_SCREEN | PUT_OFF);
        pace.flags |= u8::from(posed) * URGENT;
        posed
    }

    /// The poses that an interpolated character holds.
    pub(super) fn retained(&self, place: Place) -> &[u8] {
        let lease = self.leases.row(place).first().and_then(Option::as_ref);
        lease.map_or(&[], |lease| bytemuck::cast_slice(self.pools[place.crowd].slots().get(lease)))
    }

    /// Takes what [`retained`](Self::retained) gave, or nothing.
    pub(super) fn set_retained(&mut self, place: Place, bytes: &[u8]) -> Result {
        self.set_lease(place, !bytes.is_empty())?;
        if let [Some(lease)] = self.leases.row_mut(place) {
            let slot: &mut [u8] = bytemuck::cast_slice_mut(self.pools[place.crowd].slots().get_mut(lease));
            slot.iter_mut().zip(bytes).for_each(|(to, from)| *to = *from);
        }
        Ok(())
    }

    fn release(&mut self, place: Place) {
        if let Some(lease) = self.leases.row_mut(place).first_mut().and_then(Option::take) {
            self.pools[place.crowd].give_back(lease);
        }
    }

    pub(super) fn state_size(&self, crowd: usize) -> usize {
        self.paces.row_size(crowd) + self.leases.row_size(crowd)
    }

    pub(super) fn share(&mut self, chunks: &[Chunk]) -> Result<SharedDetails<'_>> {
        Ok(SharedDetails {
            paces: self.paces.share(chunks)?,
            leases: self.leases.share(chunks)?,
            pools: self.pools,
        })
    }
}

impl SharedDetails<'_> {
    pub(super) fn claim(&self, index: usize, chunk: &Chunk) -> Option<DetailCells<'_>> {
        let (paces, leases) = (self.paces.claim(index, chunk), self.leases.claim(index, chunk));
        Some(DetailCells { paces, leases, pool: self.pools.get(chunk.crowd)? })
    }
}

impl DetailCells<'_> {
    /// The level of detail at which the character is written in this frame, if it is.
    #[inline(always)]
    pub(super) fn chosen(&self, index: usize) -> Option<u8> {
        self.paces.all().get(index).map_or(Some(0), |pace| pace.has(CHOSEN).then_some(pace.lod))
    }
}

impl ChunkJob<'_> {
    /// Moves every character's credit on by a frame, and counts the work that this asks for.
    pub(super) fn earn_poses(&mut self, alive: usize, rates: Rates, load: &mut Load) {
        let crowd = self.crowd;
        if self.detail.paces.all().is_empty() {
            return load.add_steady(ONE_POSE, alive * crowd.joints_posed(0));
        }
        for (pace, slot) in self.detail.paces.all_mut().iter_mut().zip(self.slots.all()) {
            pace.begin_frame();
            if pace.has(OFF_SCREEN) || !slot.is_alive() {
                continue;
            }
            let joints = crowd.joints_posed(pace.lod);
            let rate = if pace.has(INTERPOLATED) {
                load.add_steady(ONE_POSE, joints);
                pace.full_rate
            } else {
                rates.grant(pace.importance, pace.full_rate, joints, load)
            };
            pace.earn(if slot.level == 0 { rate } else { 0 });
        }
    }

    /// Decides who is written at attachment `level`. When the frame is `late`, those who can wait do.
    pub(super) fn choose(&mut self, level: u16, late: bool) {
        for (pace, slot) in self.detail.paces.all_mut().iter_mut().zip(self.slots.all()) {
            if slot.level != level || pace.has(OFF_SCREEN | PUT_OFF | CHOSEN) {
                continue;
            }
            if level > 0 && self.attachments.get(slot.attachment).is_some_and(|link| link.take_news()) {
                pace.flags |= OWED | URGENT;
            }
            let waits = late && !pace.has(URGENT | INTERPOLATED);
            pace.flags |= u8::from(pace.has(OWED | INTERPOLATED)) * if waits { PUT_OFF } else { CHOSEN };
        }
    }
}

impl World<'_> {
    /// Sets how much attention a character gets.
    pub fn set_detail(&mut self, id: CharacterId, detail: Detail) -> Result {
        let (place, old) = (self.place(id)?, self.detail(id)?);
        if self.details.paces.row(place).is_empty() {
            return Err(Error::Invalid("the crowd was made without detail"));
        }
        if detail.interval == 0 {
            return Err(Error::Invalid("the interval between poses must be at least 1"));
        }
        check_weight(detail.importance)?;
        check_index("level of detail", detail.lod.into(), self.crowds[place.crowd].levels.len())?;
        self.details.set_lease(place, detail.interpolate)?;

        let pace = &mut self.details.paces.row_mut(place)[0];
        (pace.interval, pace.lod, pace.importance) = (detail.interval, detail.lod, detail.importance);
        pace.full_rate = ONE_POSE.div_ceil(detail.interval.into());
        pace.flags &= !(OFF_SCREEN | INTERPOLATED);
        pace.flags |= if detail.interpolate { INTERPOLATED } else { 0 };
        if !detail.on_screen {
            pace.flags = pace.flags & !CHOSEN | OFF_SCREEN;
        }
        if (old.on_screen, old.interpolate) != (detail.on_screen, detail.interpolate) {
            pace.progress = Progress::default();
        }
        if (old.on_screen, old.interpolate, old.lod) != (detail.on_screen, detail.interpolate, detail.lod) {
            self.details.hurry(place);
        }
        Ok(())
    }

    /// How much attention a character gets.
    pub fn detail(&self, id: CharacterId) -> Result<Detail> {
        Ok(self.details.paces.row(self.place(id)?).first().map_or_else(Detail::default, |pace| Detail {
            on_screen: !pace.has(OFF_SCREEN),
            interval: pace.interval,
            interpolate: pace.has(INTERPOLATED),
            lod: pace.lod,
            importance: pace.importance,
        }))
    }

    /// The characters whose output the latest frame wrote, in order. A host that rotates its buffers
    /// copies the others forward, or keeps drawing them from the buffer that has them.
    pub fn written(&self) -> impl Iterator<Item = CharacterId> {
        self.characters().filter(|id| self.details.paces.row(id.place()).iter().all(|pace| pace.has(CHOSEN)))
    }
}
