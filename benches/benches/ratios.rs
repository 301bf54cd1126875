//! The headline ratios. Frames of the two sides alternate, so that a busy machine slows both alike.

use std::time::Instant;

use sinew_benches::{Baseline, SceneKind, Subject};
use sinew_tools::Result;
use sinew_tools::profile::{FRAME_SECONDS, with_scene};

const CHARACTERS: u32 = 10_000;
const ROUNDS: usize = 60;

/// The fastest frame of each side, in nanoseconds.
fn race(mut sides: [&mut dyn FnMut() -> Result<()>; 2]) -> Result<[f64; 2]> {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        for (side, best) in sides.iter_mut().zip(&mut best) {
            let start = Instant::now();
            side()?;
            *best = best.min(start.elapsed().as_nanos() as f64);
        }
    }
    Ok(best)
}

fn main() -> Result<()> {
    let subject = Subject::load();
    for (kind, name) in SceneKind::ALL {
        let mut baseline = Baseline::new(&subject, kind, CHARACTERS as usize);
        let mut plain = || {
            baseline.update(FRAME_SECONDS as f32);
            Ok(())
        };
        let options = subject.options(kind, CHARACTERS);
        let times =
            with_scene(&subject.pack(), &options, |scene| race([&mut || scene.update(), &mut plain]))?;
        let [ours, plain] = times.map(|time| time / f64::from(CHARACTERS));
        println!(
            "{name}: {ours:.0} ns a character, baseline {plain:.0} ns: {:.2} times as fast",
            plain / ours
        );
    }
    Ok(())
}
