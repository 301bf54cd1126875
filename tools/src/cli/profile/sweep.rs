//! `sinew profile --sweep`.

use std::path::Path;

use serde_json::{Value, json};
use sinew_runtime::Pack;

use super::json::percentiles;
use crate::Result;
use crate::cli::output::{self, Table, counted};
use crate::profile::{self, Profile, ProfileOptions};
use crate::render::{self, Canvas, Caption, Chart};

/// The counts to try, each with each.
pub(super) struct Sweep {
    pub characters: Vec<u32>,
    pub threads: Vec<u32>,
}

/// A row for each count of threads, with a profile for each count of characters.
type Grid = Vec<Vec<Profile>>;

impl Sweep {
    /// Ascending. An empty list stands for powers of ten up to 100,000 characters, or of two up to the cores.
    pub(super) fn new(characters: &[u32], threads: &[u32]) -> Self {
        let counts = |given: &[u32], base: u32, most: u32| {
            let powers = (0..).map(|power| base.pow(power)).take_while(|&count| count < most);
            let mut counts: Vec<u32> =
                if given.is_empty() { powers.chain([most]).collect() } else { given.into() };
            counts.sort_unstable();
            counts.dedup();
            counts
        };
        let cores: u32 = std::thread::available_parallelism().map_or(1, usize::from).min(1024) as u32;
        Self { characters: counts(characters, 10, 100_000), threads: counts(threads, 2, cores) }
    }

    pub(super) fn measure(&self, pack: &Pack, options: &ProfileOptions) -> Result<Grid> {
        let run = |characters, threads| {
            profile::run(pack, &ProfileOptions { characters, threads, ..options.clone() })
        };
        let row =
            |&threads: &u32| self.characters.iter().map(|&characters| run(characters, threads)).collect();
        self.threads.iter().map(row).collect()
    }

    pub(super) fn print(&self, grid: &Grid, as_json: bool) -> Result<()> {
        let mut table = Table::new(&[
            ">characters",
            ">threads",
            ">ns a character",
            ">ms a frame",
            ">99th percentile",
            ">speed-up",
        ]);
        let mut points: Vec<Value> = Vec::new();
        for (column, &characters) in self.characters.iter().enumerate() {
            for (row, threads) in grid.iter().zip(&self.threads) {
                let profile: &Profile = &row[column];
                let speed_up: f64 = grid[0][column].percentile(0.5) / profile.percentile(0.5);
                let [median, slow] =
                    [0.5, 0.99].map(|fraction| format!("{:.4}", profile.milliseconds(fraction)));
                let each: String = format!("{:.0}", profile.percentile(0.5));
                table.row(&[&characters, threads, &each, &median, &slow, &format!("{speed_up:.2}")]);
                points.push(json!({ "characters": characters, "threads": threads, "ns_per_character": percentiles(profile) }));
            }
        }
        if as_json {
            return output::print_json(&json!({ "backend": grid[0][0].backend, "sweep": points }));
        }
        output::print(format!("{table}\n\nMedian frames. The speed-up is over the fewest threads."))
    }

    pub(super) fn plot(&self, grid: &Grid, pack: &Path) -> Result<Canvas> {
        let chart = |title, logarithmic, value: fn(&Profile, f64) -> f64| {
            let line = |(row, &threads): (&Vec<Profile>, &u32)| {
                let points = row.iter().map(|profile| [profile.characters as f64, value(profile, 0.5)]);
                (counted(threads as usize, "thread"), points.collect())
            };
            Chart {
                title,
                x_title: "characters",
                logarithmic,
                lines: grid.iter().zip(&self.threads).map(line).collect(),
            }
        };
        let charts = [
            chart("Nanoseconds a character", false, Profile::percentile),
            chart("Milliseconds a frame", true, Profile::milliseconds),
        ];
        let detail: String =
            format!("median of {}   {}", counted(grid[0][0].frames.len(), "frame"), grid[0][0].backend);
        let title = pack.file_name().unwrap_or_default().to_string_lossy();
        render::charts(&charts, Caption { title: &title, detail: &detail })
    }
}
