//! What gameplay sets on any character, and several features obey: its time scale and its priority.

use bytemuck::{Pod, Zeroable};
use sinew_jobs::Arena;

use super::core::{BlockKind, Cells, Chunk, Column, Part, Place, Reader, SharedColumn, Writer};
use super::def::{CrowdDef, WorldDef};
use super::feature::{Feature, Jump, Run};
use super::{Change, CharacterId, FeatureIndex, World};
use crate::error::{Error, Result};

const MOST_TIME_SCALE: f32 = 1000.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Control {
    time_scale: f32,
    priority: u8,
    reserved: [u8; 3],
}

const NEW: Control = Control { time_scale: 1.0, priority: 0, reserved: [0; 3] };

pub(crate) struct Controls<'a> {
    controls: Column<'a, Control>,
}

impl<'a> Feature<'a> for Controls<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"CTRL", version: 1 };
    type Shared<'f> = SharedColumn<'f, Control>;
    type Cells<'j> = Cells<'j, Control>;

    fn check(_: &CrowdDef) -> Result {
        Ok(())
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        Self { controls: Column::carve(arena, def, |_| 1, NEW) }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.controls.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok(self.controls.share())
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        shared.claim(chunk)
    }

    fn reset(&mut self, place: Place) {
        self.controls.row_mut(place).fill(NEW);
    }

    fn teleport(&mut self, _: Place, _: &Jump) {}

    fn save(&self, part: Part, out: &mut Writer) {
        self.controls.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        self.controls.restore(part, from)?;
        if let Part::Character(place) = part {
            let forged = self.controls.row_mut(place).iter_mut().filter(|it| !is_time_scale(it.time_scale));
            forged.for_each(|control| *control = NEW);
        }
        Ok(())
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        for place in old.core.living() {
            new.features
                .controls
                .controls
                .row_mut(place)
                .copy_from_slice(old.features.controls.controls.row(place));
        }
    }
}

fn is_time_scale(scale: f32) -> bool {
    (0.0..=MOST_TIME_SCALE).contains(&scale)
}

impl Controls<'_> {
    /// The priority only shares out pools, so it is left out.
    pub(crate) fn gameplay_state(&self, place: Place) -> &[u8] {
        self.controls.row(place).first().map_or(&[], |control| bytemuck::bytes_of(&control.time_scale))
    }

    pub(crate) fn time_scale(&self, place: Place) -> f32 {
        self.controls.row(place).first().map_or(1.0, |control| control.time_scale)
    }

    #[inline]
    pub(crate) fn priority(&self, place: Place) -> u8 {
        self.controls.row(place).first().map_or(0, |control| control.priority)
    }
}

impl Cells<'_, Control> {
    /// What `seconds` of the world come to for the chunk's character number `index`.
    #[inline(always)]
    pub(crate) fn own_seconds(&self, index: usize, seconds: f64) -> f64 {
        self.all()
            .get(index)
            .map_or(seconds, |control| (seconds * f64::from(control.time_scale)).clamp(f64::MIN, f64::MAX))
    }
}

impl World<'_> {
    /// Makes time pass `scale` times as fast for one character: for its clips, fades, timers, smoothed parameters,
    /// root motion, feet, springs, cloth and, up to a scale of 2, rigid bodies. At 0 it is frozen, as in a hit-stop. It starts at 1.
    ///
    /// Characters that are attached to it, and particles that it has emitted, keep their own time.
    /// # Errors
    /// If `id` is stale, or `scale` is outside 0 to 1,000.
    pub fn set_time_scale(&mut self, id: CharacterId, scale: f32) -> Result {
        let place = self.changing(id, Change::of(FeatureIndex::controls))?;
        if !is_time_scale(scale) {
            return Err(Error::Invalid("a time scale must be from 0 to 1,000"));
        }
        self.features.controls.controls.row_mut(place)[0].time_scale = scale;
        Ok(())
    }

    /// What [`set_time_scale`](Self::set_time_scale) last set.
    /// # Errors
    /// If `id` is stale.
    pub fn time_scale(&self, id: CharacterId) -> Result<f32> {
        Ok(self.features.controls.controls.row(self.core.place(id)?)[0].time_scale)
    }

    /// Says who is served first when a crowd's [`max_transitions`](CrowdDef::max_transitions) or
    /// [`max_grounded`](CrowdDef::max_grounded) places don't go round. A higher priority takes the place of a
    /// lower one. It starts at 0.
    /// # Errors
    /// If `id` is stale.
    pub fn set_priority(&mut self, id: CharacterId, priority: u8) -> Result {
        let place = self.changing(id, Change::of(FeatureIndex::controls))?;
        self.features.controls.controls.row_mut(place)[0].priority = priority;
        Ok(())
    }

    /// What [`set_priority`](Self::set_priority) last set.
    /// # Errors
    /// If `id` is stale.
    pub fn priority(&self, id: CharacterId) -> Result<u8> {
        Ok(self.features.controls.priority(self.core.place(id)?))
    }
}
