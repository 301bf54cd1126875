//! A profile as JSON.

use serde_json::{Value, json};
use sinew_runtime::{Pack, PackMemory, Stage};

use super::{PERCENTILES, clip_name, node_name};
use crate::profile::{BudgetReport, Cost, Costs, FrameBudget, Profile};

fn rounded(nanoseconds: f64) -> Value {
    json!((nanoseconds * 10.0).round() / 10.0)
}

pub(super) fn percentiles(profile: &Profile) -> Value {
    PERCENTILES.iter().map(|&(key, _, fraction)| (key, rounded(profile.percentile(fraction)))).collect()
}

pub(super) fn report(pack: &Pack, profile: &Profile, costs: &Costs) -> Value {
    let stages = |seconds: &dyn Fn(Stage) -> f64| -> Value {
        profile
            .stages
            .used()
            .map(|stage| (stage.name(), rounded(profile.per_character(seconds(stage)))))
            .collect()
    };
    let worker = |worker: usize| json!({ "busy": profile.stages.busy(worker), "stages": stages(&|stage| profile.stages.worker_seconds(worker, stage)) });
    let list = |costs: &[Cost], name: fn(&Pack, usize) -> String| -> Value {
        let entry = |cost: &Cost| {
            json!({
                "name": name(pack, cost.index),
                "index": cost.index,
                "samples_per_character": cost.samples,
                "ns_per_character": rounded(cost.nanoseconds),
            })
        };
        costs.iter().map(entry).collect()
    };
    json!({
        "backend": profile.backend,
        "ns_per_character": percentiles(profile),
        "clips_per_character": profile.clips_per_character,
        "ik_solves_per_character": profile.ik_solves_per_character,
        "state_bytes_per_character": profile.state_bytes_per_character,
        "checksum": format!("{:016x}", profile.checksum),
        "stages": stages(&|stage| profile.stages.seconds(stage)),
        "workers": Value::from_iter((0..profile.stages.workers()).map(worker)),
        "memory": {
            "pack": Value::from_iter(PackMemory::of(pack).kinds()),
            "world": Value::from_iter(profile.memory.kinds()),
        },
        "clips": list(&costs.clips, clip_name),
        "nodes": list(&costs.nodes, node_name),
        "budget": profile.budget.as_ref().map(budget),
    })
}

fn budget(report: &BudgetReport) -> Value {
    let bands = report.bands.iter().map(|band| {
        json!({
            "metres": band.distances,
            "characters": band.characters,
            "poses_per_second": band.poses_per_second,
            "longest_gap": band.longest_gap,
        })
    });
    let mut value = json!({ "within": report.within, "over": report.over, "bands": Value::from_iter(bands) });
    match report.budget {
        FrameBudget::Milliseconds(limit) => value["milliseconds"] = limit.into(),
        FrameBudget::Joints(limit) => value["joints"] = limit.into(),
    }
    value
}
