//! What one matching node keeps for a character: what it plays, its controller, and when it searches.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use sinew_formats::RootTransform;
use sinew_formats::records::matching::{Database, MatcherRecord, MatchingTables};
use sinew_lanes::Backend;

use super::choice::{Choice, LastSearch, RecentEvent};
use super::controller::Controller;
use super::path::Path;
use super::{Filter, Place};
use crate::planar::{length, level};
use crate::root_frame::RootFrame;

/// The seconds in which the rate of playback goes most of the way to a new one.
const RATE_LAG: f32 = 0.1;

/// What the graph and the flock ask of a matcher.
pub(crate) struct Orders {
    /// In the world's x and z, as is the `facing`.
    pub(crate) velocity: [f32; 2],
    pub(crate) facing: [f32; 2],
    pub(crate) interval: f32,
    pub(crate) required_tags: u32,
    pub(crate) forbidden_tags: u32,
    /// From 0 to 1: where in the interval its first search falls.
    pub(crate) stagger: f32,
}

/// It is all zeros at first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Matcher {
    pub(crate) choice: Choice,
    /// What the last walk that visited it left.
    pub(crate) stamp: u32,
    /// 1 if it has started since it was last steered, or 0.
    is_new: u16,
    /// 1 if a jump needs an inertialization that no walk has asked for yet, or 0.
    pub(crate) asks: u16,
    /// How fast the nodes above it play it, and the axis that they negate, plus 1, or 0.
    pub(crate) speed: f32,
    pub(crate) mirror_above: u32,
    /// How much faster than captured it plays, to keep up with the controller.
    pub(crate) rate: f32,
    until_search: f32,
    pub(crate) controller: Controller,
    pub(crate) last: LastSearch,
    pub(crate) path: Path,
    recent_event: RecentEvent,
}

impl Matcher {
    /// Starts on a steady row at about the speed that the root has.
    pub(crate) fn start(&mut self, tables: &MatchingTables, record: &MatcherRecord) {
        let speed = length(self.controller.velocity.into());
        let entries = tables.entries(record).iter();
        let entry = entries.min_by(|a, b| (a.speed - speed).abs().total_cmp(&(b.speed - speed).abs()));
        self.choice = entry.map_or(Choice::zeroed(), |entry| Choice::at(entry.run, entry.time));
        (self.is_new, self.asks, self.rate, self.last) = (1, 0, 1.0, LastSearch::zeroed());
        self.recent_event = RecentEvent::zeroed();
    }

    /// There is room for one of each foot.
    pub(crate) fn recent_events(&self) -> [RecentEvent; 2] {
        [self.recent_event, self.choice.recent_event]
    }

    pub(crate) fn set_recent_events(&mut self, events: [RecentEvent; 2]) {
        [self.recent_event, self.choice.recent_event] = events;
    }

    /// Comes before an advance of `seconds`, which are above 0. Returns whether it searched.
    #[inline]
    pub(crate) fn steer(
        &mut self,
        (record, database): (&MatcherRecord, &Database),
        orders: &Orders,
        frame: &RootFrame,
        seconds: f32,
        backend: Backend,
    ) -> bool {
        let forward = Vec2::from(database.record.forward);
        if !self.path.is_set() {
            let [velocity, facing] =
                [orders.velocity, orders.facing].map(|[x, z]| level(frame.vector([x, 0.0, z])));
            self.controller.aim(record, velocity, facing, forward);
        }
        if core::mem::take(&mut self.is_new) != 0 {
            self.until_search = orders.stagger * orders.interval;
        }
        self.until_search = self.until_search.min(orders.interval) - seconds;
        self.last.age += seconds;
        self.choice.age(seconds);
        let filter = Filter {
            required_tags: orders.required_tags,
            forbidden_tags: orders.forbidden_tags,
            ..Filter::ANY
        };
        let must_leave = self.choice.must_leave(database, &filter, seconds * self.speed * self.rate);
        let is_due = self.until_search < 0.0;
        if is_due {
            self.until_search = (self.until_search + orders.interval).max(0.0);
        }
        if is_due || must_leave {
            self.foresee(record, database, frame);
            self.asks |= u16::from(self.choice.search(
                (record, database),
                filter,
                must_leave,
                &mut self.last,
                backend,
            ));
        }
        self.rate += (self.choice.wanted_rate - self.rate) * (seconds / (seconds + RATE_LAG));

        if self.path.is_set() {
            let (place, velocity) = self.path.at(frame, seconds, forward, self.controller.place.yaw);
            self.controller.put(place, velocity);
        } else {
            self.controller = self.controller.after(record, seconds);
        }
        is_due || must_leave
    }

    /// Notes the wanted trajectory, as the clips see it.
    fn foresee(&mut self, record: &MatcherRecord, database: &Database, frame: &RootFrame) {
        let (forward, mut yaw) = (Vec2::from(database.record.forward), self.controller.place.yaw);
        for (wanted, time) in self.last.wanted.places.iter_mut().zip(database.times()) {
            let seconds = time / self.speed.max(0.1);
            let place = match self.path.is_set() {
                true => self.path.at(frame, seconds, forward, yaw).0,
                false => self.controller.after(record, seconds).place,
            };
            (*wanted, yaw) = (place.mirrored(self.mirror_above), place.yaw);
        }
        self.last.wanted.drag =
            Place { position: self.controller.drag, yaw: 0.0 }.mirrored(self.mirror_above).position;
    }

    /// Follows an advance of `seconds` in which the node had this `weight` of the root's `step`.
    #[inline]
    pub(crate) fn hold(
        &mut self,
        record: &MatcherRecord,
        step: &mut RootTransform,
        weight: f32,
        seconds: f32,
    ) {
        self.path.age += if self.path.is_set() { seconds } else { 0.0 };
        self.controller.hold(record, step, weight, seconds);
    }
}

impl Place {
    /// `axis` is one more than the axis that is negated, or 0 for none.
    pub(crate) fn mirrored(self, axis: u32) -> Self {
        let Self { position: [x, z], yaw } = self;
        match axis {
            1 => Self { position: [-x, z], yaw: -yaw },
            3 => Self { position: [x, -z], yaw: -yaw },
            _ => self,
        }
    }
}
