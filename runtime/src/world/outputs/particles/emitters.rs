//! What a chunk's job does for particles: it notices events, and places anchors on the pose.

use bytemuck::{Pod, Zeroable};
use sinew_effects::particles::Anchor;
use sinew_formats::Pack;
use sinew_formats::records::dynamics::ColliderRecord;
use sinew_formats::records::particles::MAX_COUNT;
use sinew_formats::records::{LANES, NONE};
use sinew_lanes::{Lanes, outlined};
use sinew_physics::Solid;

use super::Particles;
use crate::error::{Result, check_index};
use crate::graph::events::Passed;
use crate::pose::Playback;
use crate::world::core::{Cells, Members, Stage};
use crate::world::def::CrowdDef;
use crate::world::feature::{Pass, PoseOutput};
use crate::world::{CharacterId, ChunkJob, World};

/// The seconds after which particles are forgotten if their character hasn't been posed.
const PATIENCE: f32 = 0.25;

/// What fires one emitter.
pub(super) struct Trigger {
    /// Among the events of the crowd's source, or `NONE`.
    pub(super) event: u32,
    pub(super) mirrored: u32,
    pub(super) count: f32,
}

/// The particles that one emitter of one character owes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Burst {
    /// The events of cycles count by their clips' weights, so a fraction is carried over.
    due: f32,
    waited: f32,
    /// Those for which the anchor has just been placed.
    pub(super) ready: u32,
}

impl Burst {
    #[inline]
    fn add(&mut self, count: f32) {
        self.wait(0.0);
        self.due = (self.due + count).min(16.0 * MAX_COUNT);
    }

    /// What has only just been asked for outlasts one advance, however long that is.
    #[inline]
    fn wait(&mut self, seconds: f32) {
        if self.is_due() && self.waited > PATIENCE {
            self.due = 0.0;
        }
        self.waited = if self.is_due() { self.waited + seconds } else { 0.0 };
    }

    #[inline(always)]
    fn is_due(&self) -> bool {
        self.due >= 0.5
    }
}

/// A chunk's part of the particles' columns.
pub(crate) struct ParticleCells<'j> {
    pub(super) bursts: Cells<'j, Burst>,
    pub(super) anchors: Cells<'j, Anchor>,
    pub(super) triggers: &'j [Trigger],
}

impl ParticleCells<'_> {
    #[inline]
    pub(crate) fn has_triggers(&self) -> bool {
        !self.triggers.is_empty()
    }

    /// Lets time pass for what character number `index` owes.
    #[inline]
    pub(crate) fn wait(&mut self, index: usize, seconds: f64) {
        if self.has_triggers() {
            self.bursts.row_mut(index).iter_mut().for_each(|burst| burst.wait(seconds.abs() as f32));
        }
    }

    /// Takes an event that it has just passed.
    pub(crate) fn notice(&mut self, index: usize, name: u32, passed: &Passed) {
        // A cycle counts by its weight. A shot counts in full, even while it fades in.
        let weight = if passed.playing.travel.playback == Playback::Clamp { 1.0 } else { passed.weight };
        for (own, trigger) in self.triggers.iter().enumerate().filter(|it| it.1.event == name) {
            let emitter = if passed.playing.mirrored { trigger.mirrored as usize } else { own };
            let burst = self.bursts.row_mut(index).get_mut(emitter);
            burst.into_iter().for_each(|burst| burst.add(trigger.count * weight));
        }
    }
}

impl PoseOutput for Particles<'_> {
    fn scratch_rows(_: &CrowdDef) -> usize {
        0
    }

    #[inline(always)]
    fn is_wanted(job: &ChunkJob, _: &Members) -> bool {
        job.particles.has_triggers()
    }

    /// Places the members' attractors and colliders, and the emitters that owe particles.
    #[inline(always)]
    fn read<L: Lanes>(job: &mut ChunkJob, pass: &mut Pass) {
        let (members, batch) = (pass.members, &*pass.batch);
        outlined!({
            job.watch.switch(Stage::Particles);
            let (transforms, mut next) = (job.gather_transforms::<L>(members), 0);
            while let Some((record, strength)) = job.particles.next_wanted(job.crowd.pack, members, &mut next)
            {
                let ([start, end], radius) =
                    Solid::outline(&record, &transforms.then(&batch.model(record.joint)));
                // An attractor's reach is the world's, whatever the character's scale.
                let radius = if strength == 0.0 { radius } else { L::splat(record.radius) };
                let ([a, b, c], [d, e, f], strength) = (start.rows(), end.rows(), L::splat(strength).row());
                let placed = L::load_transposed([&a, &b, &c, &radius.row(), &d, &e, &f, &strength]);
                job.particles.keep(members, next - 1, &bytemuck::cast(placed));
            }
            job.watch.switch(Stage::ModelPose);
        });
    }
}

impl ParticleCells<'_> {
    /// The first anchor from `next` on that any of the members needs. Leaves `next` just past it.
    #[inline(never)]
    fn next_wanted(&self, pack: &Pack, members: &Members, next: &mut usize) -> Option<(ColliderRecord, f32)> {
        loop {
            let anchor = core::mem::replace(next, *next + 1);
            let is_due = |index: usize| self.bursts.row(index).get(anchor).is_some_and(Burst::is_due);
            if anchor >= self.triggers.len() || members.iter().any(is_due) {
                return shape(pack, anchor);
            }
        }
    }

    #[inline(never)]
    fn keep(&mut self, members: &Members, anchor: usize, placed: &[Anchor; LANES]) {
        for (index, placed) in members.iter().zip(placed) {
            match self.bursts.row_mut(index).get_mut(anchor) {
                Some(burst) if !burst.is_due() => continue,
                Some(burst) => {
                    burst.ready = (burst.due + 0.5) as u32;
                    burst.due -= burst.ready as f32;
                }
                None => {}
            }
            self.anchors.row_mut(index).get_mut(anchor).into_iter().for_each(|kept| *kept = *placed);
        }
    }
}

/// Anchor number `index` as a collider, and its strength if it is an attractor.
fn shape(pack: &Pack, index: usize) -> Option<(ColliderRecord, f32)> {
    let (tables, plain) = (pack.particle_tables(), ColliderRecord { joint: NONE, ..Zeroable::zeroed() });
    if let Some(emitter) = tables.emitters.get(index) {
        return Some((ColliderRecord { joint: emitter.joint, ends: emitter.ends, ..plain }, 0.0));
    }
    let index = index - tables.emitters.len();
    if let Some(it) = tables.attractors.get(index) {
        return Some((
            ColliderRecord { joint: it.joint, ends: [it.position; 2], radius: it.radius, ..plain },
            it.strength,
        ));
    }
    let collider = tables.colliders.get(index - tables.attractors.len())?;
    Some((*pack.collider_records().get(collider.0 as usize)?, 0.0))
}

impl World<'_> {
    /// Fires one of a system's emitters, numbered as in the rig file, without an event. The `count`
    /// particles start when the character is next posed, if that is within a quarter of a second.
    /// # Errors
    /// If `id` is stale, its crowd has no room for particles, or there is no such system or emitter.
    pub fn emit_particles(&mut self, id: CharacterId, system: usize, emitter: usize, count: u32) -> Result {
        let place = self.core.place(id)?;
        let emitters = self.particle_pool(place.crowd, system)?.system.emitters;
        check_index("emitter", emitter, emitters.len as usize)?;
        let burst = self.features.particles.bursts.row_mut(place).get_mut(emitters.start as usize + emitter);
        burst.into_iter().for_each(|burst| burst.add(count as f32));
        Ok(())
    }
}
