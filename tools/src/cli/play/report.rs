//! What `sinew play` prints: a table of what changes, or every frame as JSON.

use glam::Affine3A;
use serde_json::{Map, Value, json};
use sinew_runtime::{CurrentState, EventKind, Graph, Matrix3x4, Pack, SlotStatus};

use super::moment::{Moment, NamedEvent};
use super::ragdoll;
use crate::cli::output::{Table, json_f32};
use crate::outline::node_name;

pub(super) struct Report<'a> {
    pack: &'a Pack<'a>,
    graph: &'a Graph<'a>,
    /// The frames so far, as text, if JSON is wanted.
    json: Option<Vec<String>>,
    joints: Vec<usize>,
    table: Table,
    states: Vec<(usize, CurrentState)>,
    /// Each playing slot, with its ticket and its section.
    slots: Vec<(usize, u32, Option<usize>)>,
    ragdoll: Option<String>,
}

fn state_name<'a>(graph: &Graph<'a>, node: usize, state: usize) -> &'a str {
    graph.state_names(node).nth(state).unwrap_or_default()
}

/// For the corner of a picture.
pub(super) fn label(graph: &Graph, moment: &Moment) -> String {
    let moved = moment.states.iter().filter(|(_, state)| f64::from(state.time) < moment.time - 1e-3);
    let latest = moved.min_by(|a, b| a.1.time.total_cmp(&b.1.time)).or(moment.states.first());
    let state: &str = latest.map_or("", |(node, state)| state_name(graph, *node, state.state));
    format!("{:.2} s  {}", moment.time, moment.slots.last().map_or(state, |(_, clip, _)| clip))
}

impl<'a> Report<'a> {
    pub fn new(pack: &'a Pack<'a>, graph: &'a Graph<'a>, json: bool, joints: Vec<usize>) -> Self {
        let table = Table::new(&[">time", ">x", ">y", ">z", ">yaw", "what"]);
        Self {
            pack,
            graph,
            json: json.then(Vec::new),
            joints,
            table,
            states: Vec::new(),
            slots: Vec::new(),
            ragdoll: None,
        }
    }

    pub fn add(&mut self, moment: &Moment, is_last: bool) {
        if self.json.is_some() {
            let frame: String = self.frame(moment).to_string();
            return self.json.get_or_insert_default().push(frame);
        }
        let stays = |(node, now): &(usize, CurrentState)| {
            self.states
                .iter()
                .any(|(known, before)| known == node && before.state == now.state && before.time <= now.time)
        };
        let entered = moment.states.iter().filter(|state| !stays(state));
        let states = entered.map(|&(node, now)| {
            format!("{}: {}", node_name(self.graph, node), state_name(self.graph, node, now.state))
        });
        let place = |&(slot, _, status): &(usize, &str, SlotStatus)| (slot, status.ticket, status.section);
        let started = moment.slots.iter().filter(|slot| !self.slots.contains(&place(slot)));
        let slots = started.map(|(slot, clip, status)| {
            format!("{}: {clip} from {:.2} s", self.slot_name(*slot), status.time)
        });
        let jumps = moment
            .matched
            .iter()
            .filter_map(|it| Some(format!("{}: {}", node_name(self.graph, it.node), it.jump()?)));
        let events = moment.events.iter().filter_map(|event| self.describe(event));
        let dropped = (moment.events_dropped > 0).then(|| format!("{} more events", moment.events_dropped));
        let ragdoll: Option<String> = moment.ragdoll.as_ref().and_then(ragdoll::describe);
        let fall =
            (ragdoll != self.ragdoll).then(|| format!("ragdoll: {}", ragdoll.as_deref().unwrap_or("off")));
        let [x, y, z] = moment.position.map(|coordinate| format!("{coordinate:.3}"));
        for what in Vec::from_iter(
            states
                .chain(moment.reasons.iter().map(|reason| format!("why: {}", reason.text)))
                .chain(jumps)
                .chain(events)
                .chain(slots)
                .chain(fall)
                .chain(dropped)
                .chain(is_last.then(|| "end".into())),
        ) {
            self.table.row(&[
                &format!("{:.3}", moment.time),
                &x,
                &y,
                &z,
                &format!("{:.1}", moment.yaw.to_degrees()),
                &what,
            ]);
        }
        self.ragdoll = ragdoll;
        self.states.clone_from(&moment.states);
        self.slots = moment.slots.iter().map(place).collect();
    }

    pub fn finish(self) -> String {
        self.json.map_or_else(|| self.table.to_string(), |frames| format!("[{}]", frames.join(",\n")))
    }

    fn slot_name(&self, slot: usize) -> &'a str {
        self.graph.slot_names().nth(slot).unwrap_or_default()
    }

    /// The table has a line for each change of state already.
    fn describe(&self, NamedEvent { event, name, clip, text }: &NamedEvent) -> Option<String> {
        let values = event
            .values
            .iter()
            .rposition(|&value| value != 0.0)
            .map(|last| format!(", {:?}", &event.values[..=last]));
        let payload: String =
            values.into_iter().chain((!text.is_empty()).then(|| format!(", {text:?}"))).collect();
        Some(match event.kind {
            EventKind::Moment => format!("event {name} in {clip}, weight {:.2}{payload}", event.weight),
            EventKind::Begin => format!("range {name} in {clip} begins{payload}"),
            EventKind::End { is_interrupted: false } => format!("range {name} in {clip} ends"),
            EventKind::End { .. } => format!("range {name} in {clip} is cut short"),
            EventKind::Finished { slot, .. } => format!("{}: finished", self.slot_name(slot)),
            EventKind::Interrupted { slot, .. } => format!("{}: interrupted", self.slot_name(slot)),
            _ => return None,
        })
    }

    fn event(&self, NamedEvent { event, name, clip, text }: &NamedEvent) -> Value {
        let of_clip = |kind: &str| {
            json!({
                "kind": kind, "name": name, "clip": clip, "weight": json_f32(event.weight), "mirrored": event.mirrored,
                "values": event.values.map(json_f32), "text": text,
                "interrupted": event.kind == EventKind::End { is_interrupted: true },
            })
        };
        let of_state = |kind: &str, node: usize, state: usize| json!({ "kind": kind, "name": state_name(self.graph, node, state), "machine": node_name(self.graph, node) });
        let of_slot = |kind: &str, slot: usize, ticket: u32| json!({ "kind": kind, "name": self.slot_name(slot), "ticket": ticket });
        match event.kind {
            EventKind::Begin => of_clip("begin"),
            EventKind::End { .. } => of_clip("end"),
            EventKind::Enter { node, state } => of_state("enter", node, state),
            EventKind::Leave { node, state } => of_state("leave", node, state),
            EventKind::Finished { slot, ticket } => of_slot("finished", slot, ticket),
            EventKind::Interrupted { slot, ticket } => of_slot("interrupted", slot, ticket),
            _ => of_clip("moment"),
        }
    }

    fn frame(&self, moment: &Moment) -> Value {
        let state = |&(node, now): &(usize, CurrentState)| {
            let name = |state: usize| state_name(self.graph, node, state);
            let state = json!({
                "state": name(now.state),
                "previous": now.previous.map(name),
                "weight": json_f32(now.weight),
                "progress": json_f32(now.progress),
            });
            (node_name(self.graph, node), state)
        };
        let slots = moment.slots.iter().map(|(slot, clip, status)| {
            let status = json!({ "clip": clip, "time": status.time, "weight": json_f32(status.weight), "ticket": status.ticket });
            (self.slot_name(*slot).into(), status)
        });
        let numbers =
            |matrix: Matrix3x4| Value::from_iter(matrix.0.as_flattened().iter().copied().map(json_f32));
        let sockets = self.pack.sockets().map(|socket| {
            let world =
                Affine3A::from(moment.joints[socket.joint]) * Affine3A::from(Matrix3x4(*socket.offset));
            (socket.name.into(), numbers(world.into()))
        });
        let skeleton = self.pack.skeleton();
        let curves =
            skeleton.curves().zip(moment.curves).map(|(curve, &value)| (curve.name.into(), json_f32(value)));
        let joints = self.joints.iter().filter_map(|&joint| {
            Some((skeleton.joints().nth(joint)?.name.into(), numbers(moment.joints[joint])))
        });
        let feet = moment.feet.iter().filter_map(|&(joint, foot)| {
            let status = json!({ "contact": json_f32(foot.contact), "locked": foot.locked });
            Some((skeleton.joints().nth(joint)?.name.into(), status))
        });
        json!({
            "time": moment.time,
            "states": Map::from_iter(moment.states.iter().map(state)),
            "why": Value::from_iter(moment.reasons.iter().map(|reason| reason.text.as_str())),
            "inertializing": moment.inertializing,
            "events": Value::from_iter(moment.events.iter().map(|event| self.event(event))),
            "slots": Map::from_iter(slots),
            "matching": Map::from_iter(moment.matched.iter().map(|it| (node_name(self.graph, it.node), it.to_json()))),
            "feet": Map::from_iter(feet),
            "sockets": Map::from_iter(sockets),
            "ragdoll": moment.ragdoll.as_ref().map(ragdoll::to_json),
            "impacts": Value::from_iter(moment.impacts.iter().map(|it| ragdoll::impact_to_json(self.pack, it))),
            "root_motion": {
                "translation": moment.step.translation.map(json_f32),
                "yaw_degrees": json_f32(moment.step.yaw.to_degrees()),
            },
            "position": moment.position.map(json_f32),
            "yaw_degrees": moment.yaw.to_degrees(),
            "curves": Map::from_iter(curves),
            "joints": Map::from_iter(joints),
        })
    }
}
