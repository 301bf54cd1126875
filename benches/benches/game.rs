//! The scene `game.toml`: for 1,000 characters, for 50 skeletons of 4 characters each, and for a lone hero. Their frames
//! alternate, so that a busy machine slows all alike.

use sinew_benches::{bake_scene, corpus_data};
use sinew_runtime::Pack;
use sinew_tools::profile::{ProfileOptions, with_scene};
use sinew_tools::{Error, Result};

/// Characters and skeletons.
const CASTS: [(u32, u32); 3] = [(1000, 1), (200, 50), (1, 1)];
/// Until the characters have spread over the graph's states.
const WARM_UP_FRAMES: usize = 120;
const ROUNDS: usize = 30;
/// In each round, so that all but the first find the caches as they left them.
const FRAMES: usize = 4;

/// Each side runs a frame, and gives its seconds.
fn race(mut sides: [&mut dyn FnMut() -> Result<f64>; 3]) -> Result<()> {
    let mut best = [f64::INFINITY; 3];
    for side in &mut sides {
        (0..WARM_UP_FRAMES).try_for_each(|_| side().map(drop))?;
    }
    for _ in 0..ROUNDS {
        for (side, best) in sides.iter_mut().zip(&mut best) {
            for _ in 0..FRAMES {
                *best = best.min(side()?);
            }
        }
    }
    for ((characters, skeletons), seconds) in CASTS.into_iter().zip(best) {
        println!(
            "{characters} characters on {skeletons} skeletons: {:.0} ns each",
            seconds * 1e9 / f64::from(characters)
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    if corpus_data().is_none() {
        eprintln!("SINEW_CORPUS is not set: this scene needs the Knight, and is left out");
        return Ok(());
    }
    let bytes = bake_scene(include_str!("../scenes/game.toml"))?;
    let pack: Pack = Pack::open(&bytes).map_err(Error::new)?;
    let [crowd, few, hero] = CASTS.map(|(characters, skeletons)| {
        let mut options = ProfileOptions::default();
        (options.characters, options.skeletons) = (characters, skeletons);
        options
    });
    with_scene(&pack, &crowd, |crowd| {
        with_scene(&pack, &few, |few| {
            with_scene(&pack, &hero, |hero| {
                race([&mut || crowd.timed_frame(), &mut || few.timed_frame(), &mut || hero.timed_frame()])
            })
        })
    })
}
