//! The scripts of `sinew play`: a timeline of what a game would do to one character.

use std::path::Path;

use sinew_runtime::{Ending, Graph, Pack, ParameterKind, Play, Value as Setting, WarpTarget};

use super::{Table, Value};
use crate::Result;
use crate::rig::RagdollOrders;

const MAX_FRAMES: f64 = 1e6;

pub(crate) struct Script {
    /// Frames a second.
    pub rate: f64,
    pub frames: usize,
    /// By time.
    pub steps: Vec<Step>,
}

pub(crate) struct Step {
    /// It comes before the first update that starts at this time or later.
    pub time: f64,
    pub parameters: Vec<(usize, Setting)>,
    /// The seconds over which floats move to their values.
    pub over: f64,
    /// Machines, and the states that they are sent to.
    pub states: Vec<(usize, usize)>,
    pub inertialize: f32,
    pub time_scale: Option<f32>,
    /// Slots, and what is done in them.
    pub actions: Vec<(usize, Action)>,
    /// The names of ranges, and where they are to end.
    pub warps: Vec<(String, Option<WarpTarget>)>,
    pub ragdoll: RagdollOrders,
}

pub(crate) enum Action {
    /// The clip with this name.
    Play(String, Play),
    /// The clips with these names, for a ragdoll that lies face down and one that lies face up, and the seconds of its fade.
    GetUp([String; 2], f32),
    /// Within these seconds.
    Stop(f32),
    /// To the section with this name. The value is for an error, since it depends on what is playing then.
    Jump(Value),
}

impl Script {
    /// `packs` are the one that has `graph`, and those that are added to it.
    pub fn load(path: &Path, graph: &Graph, packs: &[&Pack]) -> Result<Self> {
        Self::read(&Value::load(path)?, graph, packs)
    }

    pub fn read(file: &Value, graph: &Graph, packs: &[&Pack]) -> Result<Self> {
        let table: Table = file.table(&["duration", "rate", "steps"])?;
        let steps =
            table.get("steps").map_or(&[][..], Value::list).iter().map(|step| Step::read(step, graph, packs));
        let mut steps: Vec<Step> = steps.collect::<Result<_>>()?;
        steps.sort_by(|a, b| a.time.total_cmp(&b.time));
        let rate: f64 = table.read("rate", Value::positive)?.unwrap_or(60.0);
        let after_steps: f64 = steps.iter().map(|step| step.time + step.over).fold(0.0, f64::max) + 1.0;
        let frames: f64 =
            (table.read("duration", Value::positive)?.unwrap_or(after_steps) * rate).round().max(1.0);
        if frames > MAX_FRAMES {
            return Err(table
                .get("duration")
                .unwrap_or(file)
                .error("a script can run for at most a million frames"));
        }
        Ok(Self { rate, frames: frames as usize, steps })
    }
}

impl Step {
    fn read(value: &Value, graph: &Graph, packs: &[&Pack]) -> Result<Self> {
        let keys = [
            "time",
            "set",
            "over",
            "state",
            "inertialize",
            "time_scale",
            "stop",
            "play",
            "jump",
            "warp",
            "get_up",
        ];
        let table: Table = value.table(&[&keys[..], &crate::rig::ORDER_KEYS.names()].concat())?;
        let given = |key: &'static str| {
            table.get(key).map_or(&[][..], Value::list).iter().map(move |value| (key, value))
        };
        let actions = ["stop", "play", "jump", "get_up"]
            .into_iter()
            .flat_map(given)
            .map(|(key, value)| action(key, value, graph, packs));
        let parameters = table.entries("set")?.iter().map(|(name, value)| setting(name, value, graph));
        let states = table.entries("state")?.iter().map(|(machine, state)| {
            let node: usize = machine.index_in("node", graph.node_names())?;
            Ok((node, state.index_in("state", graph.state_names(node))?))
        });
        let time_scale =
            |value: &Value| value.number_that("a number from 0 to 1,000", |it| (0.0..=1e3).contains(&it));
        Ok(Self {
            time: table.require("time")?.not_negative()?,
            parameters: parameters.collect::<Result<_>>()?,
            over: table.read("over", Value::not_negative)?.unwrap_or(0.0),
            states: states.collect::<Result<_>>()?,
            inertialize: table.read("inertialize", Value::not_negative)?.unwrap_or(0.0) as f32,
            time_scale: table.read("time_scale", time_scale)?.map(|scale| scale as f32),
            actions: actions.collect::<Result<_>>()?,
            warps: given("warp").map(|(_, value)| warp(value, packs)).collect::<Result<_>>()?,
            ragdoll: RagdollOrders::read(&table, packs[0])?,
        })
    }
}

fn setting(name: &Value, value: &Value, graph: &Graph) -> Result<(usize, Setting)> {
    let index: usize = name.index_in("parameter", graph.parameters().map(|parameter| parameter.name))?;
    let setting = match graph.parameters().nth(index).map(|parameter| parameter.kind) {
        Some(ParameterKind::Float) => Setting::Float(value.number()? as f32),
        Some(ParameterKind::Int) => Setting::Int(value.int()? as i32),
        _ => Setting::Bool(value.bool()?),
    };
    Ok((index, setting))
}

/// With neither a position nor a facing, it clears the target.
fn warp(value: &Value, packs: &[&Pack]) -> Result<(String, Option<WarpTarget>)> {
    let table: Table = value.table(&["range", "position", "facing", "ignores_height"])?;
    let ranges = packs.iter().flat_map(|&pack| {
        pack.clips().flat_map(|clip| clip.motion().ranges()).filter_map(|range| pack.event_name(range.name))
    });
    let (name, mut target) = (table.require("range")?, WarpTarget::default());
    name.index_in("range", ranges)?;
    let vector = |key: &str| table.read(key, |value| Ok(value.vec3()?.as_vec3().to_array()));
    (target.position, target.facing) = (vector("position")?, vector("facing")?);
    target.ignores_height = table.read("ignores_height", Value::bool)?.unwrap_or(false);
    Ok((name.str()?.into(), target.position.or(target.facing).map(|_| target)))
}

fn action(key: &str, value: &Value, graph: &Graph, packs: &[&Pack]) -> Result<(usize, Action)> {
    const PLAY_KEYS: [&str; 10] = [
        "slot",
        "clip",
        "fade_in",
        "fade_out",
        "inertialize",
        "start",
        "rate",
        "ending",
        "mask",
        "root_motion",
    ];
    let table: Table = value.table(match key {
        "play" => &PLAY_KEYS,
        "stop" => &["slot", "fade_out"],
        "get_up" => &["slot", "face_down", "face_up", "fade"],
        _ => &["slot", "section"],
    })?;
    let (slot, mut play) = (table.require("slot")?.index_in("slot", graph.slot_names())?, Play::new(0));
    let seconds = |key: &str, default: f32| {
        table.read(key, Value::not_negative).map(|it| it.map_or(default, |it| it as f32))
    };
    (play.fade_in, play.fade_out) = (seconds("fade_in", play.fade_in)?, seconds("fade_out", play.fade_out)?);
    let clip = |key: &str| {
        let name: &Value = table.require(key)?;
        name.index_in("clip", packs.iter().flat_map(|pack| pack.clips()).map(|clip| clip.name()))?;
        name.str().map(String::from)
    };
    match key {
        "get_up" => {
            return Ok((slot, Action::GetUp([clip("face_down")?, clip("face_up")?], seconds("fade", 0.4)?)));
        }
        "stop" => return Ok((slot, Action::Stop(play.fade_out))),
        "jump" => return Ok((slot, Action::Jump(table.require("section")?.clone()))),
        _ => {}
    }
    let name: String = clip("clip")?;
    let endings = [("fade_out", Ending::FadeOut), ("hold", Ending::Hold), ("loop", Ending::Loop)];
    play.inertialize = table.read("inertialize", Value::bool)?.unwrap_or(false);
    play.start = table.read("start", Value::not_negative)?.unwrap_or(0.0);
    play.rate = table.read("rate", Value::number)?.unwrap_or(1.0) as f32;
    play.ending = table.read("ending", |ending| ending.choice(&endings))?.unwrap_or_default();
    play.mask = table.read("mask", |mask| mask.index_in("mask", packs[0].masks().map(|mask| mask.name())))?;
    play.root_motion = table.read("root_motion", Value::bool)?;
    Ok((slot, Action::Play(name, play)))
}
