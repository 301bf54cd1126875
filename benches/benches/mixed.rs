//! The mixed crowd, and how steady its frames are. Spawning, despawning and changing clips are timed too.

use std::time::Instant;

use sinew_benches::Mixed;
use sinew_runtime::jobs::Pool;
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

fn main() -> Result<()> {
    let packs = Mixed::bake()?;
    [1, 2]
        .into_iter()
        .try_for_each(|threads| Mixed::with(&packs, CHARACTERS, threads, |it| measure(it, threads)))
}
