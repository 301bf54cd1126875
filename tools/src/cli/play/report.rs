//! What `sinew play` prints: a table of what changes, or every frame as JSON.

use serde_json::{Map, Value, json};
use sinew_runtime::{CurrentState, FiredEvent, Graph, Pack};

use super::timeline::Moment;
use crate::cli::diagram::node_name;
use crate::cli::output::{Table, json_f32};

pub(super) struct Report<'a> {
    pack: &'a Pack<'a>,
    graph: &'a Graph<'a>,
    /// The frames so far, as text, if JSON is wanted.
    json: Option<Vec<String>>,
    joints: Vec<usize>,
    table: Table,
    states: Vec<(usize, CurrentState)>,
}

fn state_name<'a>(graph: &Graph<'a>, node: usize, state: usize) -> &'a str {
    graph.state_names(node).nth(state).unwrap_or_default()
}

/// For the corner of a picture.
pub(super) fn label(graph: &Graph, moment: &Moment) -> String {
    let moved = moment.states.iter().filter(|(_, state)| f64::from(state.time) < moment.time - 1e-3);
    let latest = moved.min_by(|a, b| a.1.time.total_cmp(&b.1.time)).or(moment.states.first());
    format!(
        "{:.2} s  {}",
        moment.time,
        latest.map_or("", |(node, state)| state_name(graph, *node, state.state))
    )
}

impl<'a> Report<'a> {
    pub fn new(pack: &'a Pack<'a>, graph: &'a Graph<'a>, json: bool, joints: Vec<usize>) -> Self {
        let table = Table::new(&[">time", ">x", ">y", ">z", ">yaw", "what"]);
        Self { pack, graph, json: json.then(Vec::new), joints, table, states: Vec::new() }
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
        let events = moment.events.iter().map(|event| {
            let (name, clip) = self.event_names(event);
            format!("event {name} in {clip}, weight {:.2}", event.weight)
        });
        let dropped = (moment.events_dropped > 0).then(|| format!("{} more events", moment.events_dropped));
        let [x, y, z] = moment.position.map(|coordinate| format!("{coordinate:.3}"));
        for what in Vec::from_iter(states.chain(events).chain(dropped).chain(is_last.then(|| "end".into()))) {
            self.table.row(&[
                &format!("{:.3}", moment.time),
                &x,
                &y,
                &z,
                &format!("{:.1}", moment.yaw.to_degrees()),
                &what,
            ]);
        }
        self.states.clone_from(&moment.states);
    }

    pub fn finish(self) -> String {
        self.json.map_or_else(|| self.table.to_string(), |frames| format!("[{}]", frames.join(",\n")))
    }

    fn event_names(&self, event: &FiredEvent) -> (&str, &str) {
        (
            self.pack.event_name(event.name).unwrap_or_default(),
            self.pack.clip(event.clip).map_or("", |clip| clip.name()),
        )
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
        let event = |event: &FiredEvent| {
            let (name, clip) = self.event_names(event);
            json!({ "name": name, "clip": clip, "weight": json_f32(event.weight), "mirrored": event.mirrored })
        };
        let skeleton = self.pack.skeleton();
        let curves =
            skeleton.curves().zip(moment.curves).map(|(curve, &value)| (curve.name.into(), json_f32(value)));
        let joints = self.joints.iter().filter_map(|&joint| {
            let matrix = moment.joints[joint].0.as_flattened().iter().copied().map(json_f32).collect();
            Some((skeleton.joints().nth(joint)?.name.into(), matrix))
        });
        json!({
            "time": moment.time,
            "states": Map::from_iter(moment.states.iter().map(state)),
            "inertializing": moment.inertializing,
            "events": Value::from_iter(moment.events.iter().map(event)),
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
