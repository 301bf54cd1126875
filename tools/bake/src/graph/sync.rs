//! Gives every clip its clock, and lines up the markers of those that share one.

use std::collections::{BTreeMap, HashMap};

use sinew_formats::records::{ClockMode, ClockRecord, NO_INDEX, Span, SyncPoint, Term};
use sinew_source::edit::Mirror;
use sinew_source::graph::{Node, Origin, Playback, SyncGroup};
use sinew_source::{Clip, Result, Skeleton};

use super::Compiler;
use super::expression::Use;
use super::markers::{Marked, Planted, line_up};
use super::nodes::Context;
use super::tables::{extend, push};

/// How the clips under a node keep time.
#[derive(Clone, Copy, Default)]
pub(super) struct Timing {
    /// The group of the cycles, and that of the clips that play once.
    cycles: Option<usize>,
    one_shots: Option<usize>,
    /// Whether the group of the cycles was asked for, and so reaches through machines and layers.
    chosen: bool,
    /// Whether the node has asked for no group at all.
    refused: bool,
    playback: Option<Playback>,
    start: f64,
    driver: Option<Term>,
}

struct Group {
    label: String,
    shared: bool,
    origin: Origin,
}

#[derive(Default)]
pub(super) struct Groups {
    groups: Vec<Group>,
    by_name: HashMap<String, usize>,
    /// Cycles and one-shots can't keep one time, so a group has a clock for each mode.
    clocks: HashMap<(usize, ClockMode), u16>,
    /// The players of each clock that a group has.
    members: BTreeMap<u16, (usize, Vec<(u16, Marked)>)>,
    /// The inputs of each space whose positions are velocities, and their players.
    velocity_spaces: Vec<(Span, Vec<Option<usize>>)>,
}

impl Groups {
    fn add(&mut self, label: &str, shared: bool, origin: &Origin) -> usize {
        self.groups.push(Group { label: label.into(), shared, origin: origin.clone() });
        self.groups.len() - 1
    }

    pub fn match_velocities(&mut self, inputs: Span, players: Vec<Option<usize>>) {
        self.velocity_spaces.push((inputs, players));
    }
}

impl Context<'_> {
    /// For states and layers, which keep their own time unless a group was asked for.
    pub fn apart(mut self) -> Self {
        let Timing { cycles, chosen, .. } = self.timing;
        self.timing =
            Timing { cycles: cycles.filter(|_| chosen), one_shots: None, refused: false, ..self.timing };
        self
    }
}

impl<'a> Compiler<'a> {
    /// What `node` changes about the timing above it.
    pub(super) fn timing(&mut self, node: &Node, context: &Context) -> Result<Timing> {
        let (mut timing, origin) = (context.timing, &node.origin);
        // A stop starts its clock at a place of its own.
        if let Some(sync) = node.distance.as_ref().map(|_| &SyncGroup::None).or(node.sync.as_ref()) {
            let group: Option<usize> = match sync {
                SyncGroup::None => None,
                SyncGroup::Own => Some(self.groups.add(context.label, true, origin)),
                SyncGroup::Named(name) => Some(self.groups.by_name.get(name).copied().unwrap_or_else(|| {
                    let group: usize = self.groups.add(&format!("sync {name}"), true, origin);
                    *self.groups.by_name.entry(name.clone()).or_insert(group)
                })),
            };
            (timing.cycles, timing.one_shots, timing.chosen, timing.refused) =
                (group, group, group.is_some(), group.is_none());
        }
        if let Some(phase) = &node.phase {
            let group: Option<usize> = Some(self.groups.add(context.label, false, origin));
            timing = Timing { cycles: group, one_shots: group, chosen: false, ..timing };
            timing.driver = Some(self.expression(phase, Use::Number)?);
        }
        if node.start.is_some_and(|start| !(0.0..=1.0).contains(&start)) {
            return Err(origin.error("`start` must be from 0 to 1"));
        }
        if matches!(node.playback, Some(Playback::ReverseClamp | Playback::ReverseLoop)) {
            return Err(origin.error("a graph plays clips in reverse by a negative speed"));
        }
        Ok(Timing {
            playback: node.playback.or(timing.playback),
            start: node.start.unwrap_or(timing.start),
            ..timing
        })
    }

    /// For the inputs of a blend or a space, which keep in step unless told not to.
    pub(super) fn in_step(&mut self, context: &Context<'a>, origin: &Origin) -> Context<'a> {
        let mut inner: Context = context.below(false);
        let timing: &mut Timing = &mut inner.timing;
        if !std::mem::take(&mut timing.refused) {
            let own: usize = self.groups.add(context.label, false, origin);
            (timing.cycles, timing.one_shots) = (timing.cycles.or(Some(own)), timing.one_shots.or(Some(own)));
        }
        inner
    }

    /// Tells whether the clip plays once.
    pub(super) fn give_clock(
        &mut self,
        player: u16,
        clip: &Clip,
        origin: &Origin,
        context: &Context,
    ) -> Result<bool> {
        let timing: Timing = context.timing;
        let mode = match timing.playback {
            _ if timing.driver.is_some() => ClockMode::Driven,
            Some(Playback::PingPong) => ClockMode::PingPong,
            Some(Playback::Loop) => ClockMode::Loop,
            None if clip.looping => ClockMode::Loop,
            _ => ClockMode::Clamp,
        };
        let group: Option<usize> = if mode == ClockMode::Clamp { timing.one_shots } else { timing.cycles };
        let clock: u16 = match group.and_then(|group| self.groups.clocks.get(&(group, mode))) {
            Some(&clock) => clock,
            None => {
                let found: Option<&Group> = group.map(|group| &self.groups.groups[group]);
                let label: String =
                    found.map_or_else(|| format!("{} {}", context.label, clip.name), |it| it.label.clone());
                let record = ClockRecord {
                    shared: found.is_some_and(|group| group.shared).into(),
                    key: self.key(&format!("{mode:?} {label}")),
                    start: timing.start,
                    driver: timing.driver.unwrap_or_default(),
                    steps: 1,
                    mode: mode as u16,
                };
                push(&mut self.tables.clocks, record, origin)?
            }
        };
        let record = &mut self.tables.players[usize::from(player)];
        record.clock = clock;
        record.period *= if mode == ClockMode::PingPong { 2.0 } else { 1.0 };
        if let Some(group) = group {
            let mirror: Option<&Mirror> = self.mirror.as_ref().filter(|_| context.mirrored);
            let marked: Marked = marked(clip, context.speed, mirror, &self.character.skeleton);
            self.groups.clocks.insert((group, mode), clock);
            self.groups.members.entry(clock).or_insert((group, Vec::new())).1.push((player, marked));
        }
        Ok(mode == ClockMode::Clamp)
    }

    pub(super) fn finish_sync(&mut self, origin: &Origin) -> Result<()> {
        for (clock, (group, members)) in std::mem::take(&mut self.groups.members) {
            let record: &mut ClockRecord = &mut self.tables.clocks[usize::from(clock)];
            if record.mode == ClockMode::PingPong as u16 {
                continue;
            }
            let (players, clips): (Vec<u16>, Vec<Marked>) = members.into_iter().unzip();
            let (steps, problem) = line_up(&clips, record.mode == ClockMode::Loop as u16);
            self.warnings.extend(problem.map(|problem| self.groups.groups[group].origin.error(problem)));
            let Some(steps) = steps else { continue };
            (record.start, record.steps) = (steps.position_of(record.start), steps.count as u16);
            for (player, points) in players.into_iter().zip(steps.points) {
                let points: Vec<SyncPoint> = points.into_iter().map(SyncPoint).collect();
                self.tables.players[usize::from(player)].steps =
                    extend(&mut self.tables.sync_points, &points, origin)?;
            }
        }
        for (inputs, players) in std::mem::take(&mut self.groups.velocity_spaces) {
            self.bias(inputs, &players);
        }
        Ok(())
    }

    /// Clips in step cover the mean of their strides in the mean of their times, which isn't the mean
    /// of their velocities. It is once each weight is divided by the time that its clip takes for a step.
    fn bias(&mut self, inputs: Span, players: &[Option<usize>]) {
        let records = players
            .iter()
            .map(|player| Some(self.tables.players[(*player)?]).filter(|it| it.clock != NO_INDEX));
        let rates: Vec<Option<(u16, f64)>> = records
            .map(|player| {
                player.map(|it| (it.clock, f64::from(it.steps.len.max(2) - 1) / (it.period * it.pace)))
            })
            .collect();
        let running: Vec<(u16, f64)> = rates.iter().flatten().copied().collect();
        if running.is_empty() || running.iter().any(|(clock, _)| *clock != running[0].0) {
            return;
        }
        let mean: f64 = running.iter().map(|(_, rate)| rate).sum::<f64>() / running.len() as f64;
        for (input, rate) in self.tables.inputs[inputs.range()].iter_mut().zip(rates) {
            input.bias = rate.map_or(1.0, |(_, rate)| (rate / mean).max(1e-6) as f32);
        }
    }
}

/// A clip's markers and contacts as they come under its node's constant speed and mirror.
fn marked(clip: &Clip, speed: f64, mirror: Option<&Mirror>, skeleton: &Skeleton) -> Marked {
    let name = |name: &str| mirror.map_or_else(|| name.into(), |mirror| mirror.event_name(skeleton, name));
    let time = |time: f64| if speed < 0.0 { clip.duration - time } else { time };
    let markers = clip.motion.markers.iter().map(|marker| (time(marker.time), name(&marker.name)));
    // Without markers, nothing says which of its steps is which.
    let contacts =
        clip.motion.contacts.iter().filter(|_| !clip.motion.markers.is_empty()).filter_map(|contact| {
            let (start, end) = (time(contact.start), time(contact.end));
            Some(Planted {
                foot: name(&skeleton.joints.get(contact.joint)?.name),
                start: start.min(end),
                end: start.max(end),
            })
        });
    Marked {
        name: clip.name.clone(),
        duration: clip.duration,
        markers: markers.collect(),
        contacts: contacts.collect(),
    }
}
