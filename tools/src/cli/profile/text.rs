//! A profile as tables.

use std::fmt::Display;

use sinew_runtime::{Pack, PackMemory, Stage};

use super::{PERCENTILES, clip_name, node_name};
use crate::cli::output::{Table, counted};
use crate::profile::{BudgetReport, Cost, Costs, FrameBudget, Profile, ProfileOptions};

/// How many clips and nodes are listed. The JSON has them all.
const LISTED: usize = 10;

pub(super) fn report(pack: &Pack, profile: &Profile, costs: &Costs, options: &ProfileOptions) -> String {
    let parts = [
        Some(describe(profile, options)),
        profile.budget.as_ref().map(budget),
        Some(workers(profile)),
        Some(memory(pack, profile)),
        costliest("clip", &costs.clips, |index| clip_name(pack, index)),
        costliest("graph node, with all beneath it", &costs.nodes, |index| node_name(pack, index)),
    ];
    parts.into_iter().flatten().collect::<Vec<String>>().join("\n\n")
}

fn words(stage: Stage) -> String {
    stage.name().replace('_', " ")
}

/// The frames and their stages.
pub(in crate::cli) fn describe(profile: &Profile, options: &ProfileOptions) -> String {
    let mut table = Table::new(&["", ">ns a character", ">ms a frame"]);
    let frames = PERCENTILES.map(|(_, name, fraction)| (name.to_owned(), profile.percentile(fraction)));
    let stage =
        |stage| (format!("stage: {}", words(stage)), profile.per_character(profile.stages.seconds(stage)));
    for (name, time) in frames.into_iter().chain(profile.stages.used().map(stage)) {
        table.row(&[&name, &format!("{time:.0}"), &format!("{:.2}", time * profile.characters as f64 / 1e6)]);
    }
    format!(
        "{} on {}, back end {}\n{table}\nStages add up all threads.\n\
         Per character: {:.2} clips, {:.2} IK solves, {} bytes of state. Checksum {:016x}.",
        counted(profile.characters, "character"),
        counted(options.threads as usize, "thread"),
        profile.backend,
        profile.clips_per_character,
        profile.ik_solves_per_character,
        profile.state_bytes_per_character,
        profile.checksum,
    )
}

fn budget(report: &BudgetReport) -> String {
    let mut table = Table::new(&["metres away", ">characters", ">poses a second", ">longest gap in frames"]);
    for band in &report.bands {
        let ([near, far], rate) = (band.distances, format!("{:.1}", band.poses_per_second));
        table.row(&[&format!("{near} to {far}"), &band.characters, &rate, &band.longest_gap]);
    }
    let limit: String = match report.budget {
        FrameBudget::Milliseconds(limit) => format!("{limit} ms"),
        FrameBudget::Joints(limit) => format!("{limit} joints"),
    };
    let [within, over, under] =
        [report.within, report.over, 1.0 - report.within - report.over].map(|it| it.abs() * 100.0);
    format!(
        "Budget of {limit}: {within:.1}% of frames within 10% of it, {over:.1}% above that, {under:.1}% below\n{table}"
    )
}

fn workers(profile: &Profile) -> String {
    let stages = &profile.stages;
    let headings: Vec<String> = stages.used().map(|stage| format!(">{}", words(stage))).collect();
    let headings = ["ms a frame"].into_iter().chain(headings.iter().map(String::as_str)).chain([">busy"]);
    let mut table = Table::new(&headings.collect::<Vec<&str>>());
    for worker in 0..stages.workers() {
        let mut cells: Vec<String> = vec![format!("worker {worker}")];
        cells.extend(stages.used().map(|stage| format!("{:.2}", stages.worker_seconds(worker, stage) * 1e3)));
        cells.push(format!("{:.0}%", stages.busy(worker) * 100.0));
        table.row(&cells.iter().map(|cell| cell as &dyn Display).collect::<Vec<_>>());
    }
    table.to_string()
}

fn memory(pack: &Pack, profile: &Profile) -> String {
    let mut table = Table::new(&["memory", ">kB", ">bytes a character"]);
    let kinds = PackMemory::of(pack).kinds().map(|kind| ("pack", kind));
    for (owner, (kind, bytes)) in kinds.chain(profile.memory.kinds().map(|kind| ("world", kind))) {
        let [total, each] =
            [1e3, profile.characters as f64].map(|unit| format!("{:.1}", bytes as f64 / unit));
        if bytes > 0 {
            table.row(&[&format!("{owner}: {kind}"), &total, &each]);
        }
    }
    table.to_string()
}

fn costliest(what: &str, costs: &[Cost], name: impl Fn(usize) -> String) -> Option<String> {
    let mut table = Table::new(&[what, ">samples a character", ">ns a sample", ">ns a character, estimated"]);
    for Cost { index, samples, nanoseconds } in costs.iter().take(LISTED) {
        let each: String = format!("{:.0}", nanoseconds / samples);
        table.row(&[&name(*index), &format!("{samples:.3}"), &each, &format!("{nanoseconds:.1}")]);
    }
    let more: String =
        if costs.len() > LISTED { format!("\nand {} more", costs.len() - LISTED) } else { String::new() };
    (!costs.is_empty()).then(|| format!("{table}{more}"))
}
