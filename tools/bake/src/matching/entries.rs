//! The rows at which a matching node starts: the steadiest at each of a few speeds, from standing to the fastest.

use glam::{DVec2, DVec4, Vec3Swizzles};
use sinew_formats::records::matching::EntryRecord;

use super::runs::{Run, seen_from};

const SPEEDS: usize = 12;
/// How many seconds ahead a row must be steady, and at how many moments that is judged.
const AHEAD: f64 = 1.5;
const MOMENTS: usize = 4;

struct Candidate {
    entry: EntryRecord,
    /// Its root at those moments.
    path: [DVec4; MOMENTS],
    /// The share of those seconds that lies past the end of its run.
    lack: f64,
    tags: u32,
}

pub(super) fn find(runs: &[Run], forward: DVec2) -> Vec<EntryRecord> {
    let seconds = |moment: usize| AHEAD * (moment + 1) as f64 / MOMENTS as f64;
    let mut candidates: Vec<Candidate> = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let rows = run.rows.iter().enumerate().filter(|(_, row)| row.can_land).step_by(4);
        candidates.extend(rows.map(|(row, kind)| {
            let (time, root) = (run.time(row), run.root_at(run.time(row)));
            let path: [DVec4; MOMENTS] =
                std::array::from_fn(|it| seen_from(root, run.root_at(time + seconds(it))));
            let speed = (path[0].truncate().xz().length() / seconds(0)) as f32;
            let lack: f64 = if run.loops { 0.0 } else { (1.0 - (run.span[1] - time) / AHEAD).max(0.0) };
            Candidate {
                entry: EntryRecord { time, run: index as u32, speed },
                path,
                lack,
                tags: kind.tags.count_ones(),
            }
        }));
    }
    // A tag may be forbidden at first.
    let fewest_tags: u32 = candidates.iter().map(|it| it.tags).min().unwrap_or(0);
    candidates.retain(|it| it.tags == fewest_tags);
    let fastest: f64 = candidates.iter().map(|it| f64::from(it.entry.speed)).fold(1e-9, f64::max);
    let steadiest = |number: usize| {
        let speed: f64 = fastest * number as f64 / (SPEEDS - 1) as f64;
        let miss = |candidate: &Candidate| {
            let misses = candidate.path.iter().enumerate().map(|(moment, root)| {
                root.truncate().xz().distance(forward * speed * seconds(moment)) / fastest
                    + 0.3 * root.w.abs()
            });
            misses.sum::<f64>() + 0.2 * candidate.lack
        };
        candidates.iter().min_by(|a, b| miss(a).total_cmp(&miss(b))).map(|it| it.entry)
    };
    (0..SPEEDS).filter_map(steadiest).collect()
}
