//! What a run of the world adds to the recordings.

use core::mem::{replace, take};

use super::Change;
use super::change::Piece;
use super::file::{ADVANCES, BREEZE, END, Entry, FRAME, HAS_RESULT, HITS, POSES, QUERIES, RUN};
use super::track::Track;
use crate::ik::GroundHit;
use crate::world::core::{Field, Part, Place, Writer};
use crate::world::frame::Posing;
use crate::world::{FeatureIndex, World};

/// The version of the entries that aren't a feature's block.
const PLAIN: u8 = 1;

impl World<'_> {
    /// Writes what the host has changed, before a run of `seconds`.
    #[inline]
    pub(in crate::world) fn record_input(&mut self, seconds: Option<f64>, posing: &Posing) {
        self.each_track(|world, track, place| {
            if seconds.is_none() && !track.has_begun() {
                return;
            }
            let is_new = track.make_room(seconds.is_some());
            // It may end within the run.
            let steps_bodies = seconds.is_some() && world.features.rigid.is_active(place);
            let later = if steps_bodies { Change::of(FeatureIndex::rigid) } else { Change::NONE };
            let change = replace(&mut world.recorder.changes.row_mut(place)[0], later);
            let mut out = Writer::Bytes { out: track.room(), len: 0 };
            if let Some(seconds) = seconds {
                Entry::write(FRAME, PLAIN, &seconds.to_le_bytes(), &mut out);
            }
            world.write_changes(place, if is_new { Change::ALL } else { change }, &mut out);
            let uses_hits = seconds.is_none()
                && match posing {
                    Posing::None => false,
                    Posing::Tracked => world.is_posed_for_gameplay(place),
                    Posing::Written(_) => true,
                };
            if let Some(hits) = uses_hits.then(|| world.answered_rays(place)).flatten() {
                out.put(&Entry::header(HITS, PLAIN, hits.len() * size_of::<GroundHit>()));
                out.put_each_in_room(hits);
            }
            let size = out.written();
            track.take_room(size);
        });
    }

    /// Writes what the run was for each character, with its result where a replay couldn't work that out.
    #[inline]
    pub(in crate::world) fn record_run(&mut self, advances: bool, queries: bool, poses: bool, writes: bool) {
        self.each_track(|world, track, place| {
            let features = &world.features;
            let level = if writes { features.details.is_written_in_full(place) } else { Some(true) };
            let poses = poses && level.is_some() && (writes || world.is_posed_for_gameplay(place));
            let queries = queries && features.feet.has_slot(place);
            let has_host_stage = poses && features.has_host_stage(place.crowd);
            let change = replace(&mut world.recorder.changes.row_mut(place)[0], Change::NONE);
            if !track.has_begun() || !(advances || queries || poses) {
                return;
            }
            let breeze = poses.then(|| features.fluids.breeze(place)).flatten();
            let needs_all = !queries
                && (change.has_any(Change::RESULT)
                    || has_host_stage
                    || breeze.is_some()
                    || level == Some(false)
                    || world.depends_on_others(place, advances));
            // Other bodies change nothing but the bodies.
            let has_result = needs_all || change.has_any(Change::of(FeatureIndex::rigid));
            let flags = [(advances, ADVANCES), (queries, QUERIES), (poses, POSES), (has_result, HAS_RESULT)];
            track.had_host_stage |= has_host_stage;
            let mut out = Writer::Bytes { out: track.room(), len: 0 };
            out.put(&Entry::header(
                RUN,
                flags.into_iter().map(|(holds, flag)| u8::from(holds) * flag).sum(),
                0,
            ));
            if has_result {
                if let Some(breeze) = breeze {
                    Entry::write(BREEZE, PLAIN, bytemuck::bytes_of(&breeze.to_array()), &mut out);
                }
                world.write_changes(place, if needs_all { Change::ALL } else { change }, &mut out);
                out.put(&Entry::header(END, PLAIN, 0));
            }
            let size = out.written();
            track.take_room(size);
        });
    }

    #[inline(always)]
    fn each_track(&mut self, mut visit: impl FnMut(&mut Self, &mut Track, Place)) {
        let tracks = take(&mut self.recorder.tracks);
        for track in &mut *tracks {
            if let Some(id) = track.running() {
                visit(self, track, id.place());
            }
        }
        self.recorder.tracks = tracks;
    }

    /// Posing rigid or soft bodies changes their state, so a replay needs the state between the advance and the pose.
    #[inline]
    pub(in crate::world) fn records_bodies(&self) -> bool {
        self.recorder
            .running()
            .any(|id| self.features.rigid.is_active(id.place()) || self.features.soft.has_bodies(id.crowd()))
    }

    #[inline(always)]
    fn depends_on_others(&self, place: Place, advances: bool) -> bool {
        let features = &self.features;
        (advances && (features.soft.has_bodies(place.crowd) || features.flock.steers(place)))
            || (self.core.attachments.capacity() > 0 && self.core.slot(place).attachment_depth > 0)
    }

    #[inline(always)]
    fn write_changes(&self, place: Place, mut change: Change, out: &mut Writer) {
        if change.has_any(Change::CLIP_NUMBERS.and(Change::GRAPH))
            && self.features.clips.has_keys(place.crowd)
        {
            change = change.and(Change::CLIP_NUMBERS);
        }
        for (piece, tag) in change.pieces() {
            Entry::write(tag, PLAIN, self.piece(place, piece), out);
        }
        if change.has_blocks() {
            self.write_recorded_blocks(place, change, out);
        }
    }

    #[inline(never)]
    fn write_recorded_blocks(&self, place: Place, change: Change, out: &mut Writer) {
        for (_, owner) in
            self.features.saved().into_iter().enumerate().filter(|it| change.has_any(Change::block(it.0)))
        {
            let (start, kind) = (out.written(), owner.kind());
            out.put(&[0_u8; Entry::HEADER]);
            owner.save(Part::Character(place), out);
            if let Writer::Bytes { out, len } = out {
                match *len - start - Entry::HEADER {
                    0 => *len = start,
                    length => Writer::Bytes { out, len: start }.put(&Entry::header(
                        kind.tag,
                        kind.version as u8,
                        length,
                    )),
                }
            }
        }
    }

    /// The most that is written before a run, or after it.
    pub(super) fn most_recorded_bytes(&self, place: Place) -> usize {
        let mut sum =
            5 * Entry::HEADER + size_of::<[f32; 3]>() + self.ray_count(place.crowd) * size_of::<GroundHit>();
        let everything = Piece::ALL.into_iter().fold(Change::ALL, |all, it| all.and(Change::piece(it.0)));
        let mut add = |(Field::Fixed(bytes) | Field::Room { bytes, .. }): Field| sum += bytes;
        self.write_changes(place, everything, &mut Writer::Layout(&mut add));
        sum
    }
}
