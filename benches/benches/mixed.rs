//! The mixed crowd, and how steady its frames are. Spawning, despawning and changing clips are timed too.

use std::time::Instant;

use sinew_benches::Mixed;
use sinew_runtime::jobs::{CallingThread, Pool};
use sinew_tools::bake::Optimize;
use sinew_tools::profile::percentile;
use sinew_tools::{Error, Result};

const CHARACTERS: u32 = 10_000;
/// Until as many transitions end as start.
const WARM_UP_FRAMES: usize = 60;
const FRAMES: usize = 1000;

fn measure(mixed: &mut Mixed, threads: u32) -> Result<()> {
    let mut pool = Pool::new(threads as usize).map_err(Error::new)?;
    (0..WARM_UP_FRAMES).try_for_each(|_| mixed.frame(&mut pool))?;
    let mut times: Vec<f64> = Vec::new();
    for _ in 0..FRAMES {
        let start = Instant::now();
        mixed.frame(&mut pool)?;
        times.push(start.elapsed().as_nanos() as f64 / f64::from(CHARACTERS));
    }
    times.sort_by(f64::total_cmp);
    let [fastest, median, slow] = [0.0, 0.5, 0.99].map(|fraction| percentile(&times, fraction));
    let [used, clips] = mixed.clips_in_use()?;
    println!(
        "mixed on {threads} thread(s): {fastest:.0} ns a character at best, median {median:.0}, \
         99th percentile {slow:.0}: {:.2} times the median\n  \
         last frame: {used} of {clips} clips, {} of {CHARACTERS} in transition, {:.1} joints a character",
        slow / median,
        mixed.in_transition(),
        mixed.world.stats().joints_posed as f64 / f64::from(CHARACTERS),
    );
    Ok(())
}

/// Frames of the two encodings take turns, in runs that are long enough to warm the CPU's caches.
fn compare(default: &mut Mixed, rows: &mut Mixed) -> Result<()> {
    let mut best = [f64::INFINITY; 2];
    for frame in 0..FRAMES {
        let (side, start) = (frame / 10 % 2, Instant::now());
        if side == 0 { default.frame(&mut CallingThread) } else { rows.frame(&mut CallingThread) }?;
        if frame >= 2 * WARM_UP_FRAMES {
            best[side] = best[side].min(start.elapsed().as_nanos() as f64 / f64::from(CHARACTERS));
        }
    }
    let ([ours, theirs], cached) = (best, default.world.cached_key_bytes() as f64 / 1e6);
    println!(
        "{ours:.0} ns a character with {cached:.1} MB of cached keys, {theirs:.0} ns in rows: {:.2} times as long",
        ours / theirs
    );
    Ok(())
}

fn main() -> Result<()> {
    let (packs, rows) = (Mixed::bake(Optimize::default())?, Mixed::bake(Optimize::Speed)?);
    for threads in [1, 2] {
        Mixed::with(&packs, CHARACTERS, threads, |it| measure(it, threads))?;
    }
    Mixed::with(&packs, CHARACTERS, 1, |default| {
        Mixed::with(&rows, CHARACTERS, 1, |rows| compare(default, rows))
    })
}
