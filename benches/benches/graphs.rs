//! What graphs and transitions cost. Frames of the sides alternate, so that a busy machine slows all alike.

use std::path::Path;
use std::time::Instant;

use sinew_benches::{bake_scene, corpus_data};
use sinew_runtime::{Pack, PackBuffer};
use sinew_tools::Result;
use sinew_tools::profile::{ProfileOptions, Random, Scene, with_scene};

const CHARACTERS: u32 = 10_000;
const ROUNDS: usize = 12;
/// 0.3 s at 60 Hz.
const TRANSITION_FRAMES: usize = 18;

fn scene_text(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes").join(name)).expect("a scene")
}

fn with_crowd<R>(bytes: &[u8], clips: &[usize], work: impl FnOnce(&mut Scene) -> Result<R>) -> Result<R> {
    let mut options = ProfileOptions::default();
    (options.characters, options.clips) = (CHARACTERS, clips.to_vec());
    with_scene(&Pack::open(bytes).expect("a pack"), &options, work)
}

/// Lowers `best` to this frame's nanoseconds per character.
fn time(scene: &mut Scene, best: &mut f64) -> Result<()> {
    let start = Instant::now();
    scene.update()?;
    *best = best.min(start.elapsed().as_nanos() as f64 / f64::from(CHARACTERS));
    Ok(())
}

fn locomotion() -> Result<()> {
    let (bytes, mut best) = (bake_scene(&scene_text("locomotion.toml"))?, [f64::INFINITY; 2]);
    with_crowd(&bytes, &[], |graph| {
        with_crowd(&bytes, &[0, 1, 2], |direct| {
            (0..10 * ROUNDS).try_for_each(|_| {
                graph.direct()?;
                time(graph, &mut best[0])?;
                time(direct, &mut best[1])
            })
        })
    })?;
    let [graph, direct] = best;
    println!(
        "locomotion: {graph:.0} ns a character in a graph, {direct:.0} ns direct: {:.2} times",
        graph / direct
    );
    Ok(())
}

/// Two spaces of three clips each, half a cycle apart, and a transition between them.
fn two_spaces(fade: &str) -> Result<PackBuffer> {
    let scene: String = scene_text("locomotion.toml");
    bake_scene(&format!(
        "{}[graph]
         select = ['gaits', {{ play = 'gaits', start = 0.5 }}]
         by = 'other'
         fade = '{fade}'
         duration = 0.3001
         parameters = {{ other = 'bool', x = 'float', y = 'float' }}
         nodes.gaits.space = [{{ play = 'walk', at = [0, 0] }}, {{ play = 'jog', at = [2, 0] }}, {{ play = 'run', at = [0, 2] }}]
         nodes.gaits.by = ['x', 'y']",
        &scene[..scene.find("[graph]").expect("a graph")]
    ))
}

/// The fastest steady frame, and the fastest of each frame of a transition that everyone starts at once.
#[derive(Clone, Copy)]
struct Transition {
    steady: f64,
    frames: [f64; TRANSITION_FRAMES],
}

impl Transition {
    fn run(&mut self, scene: &mut Scene, round: usize) -> Result<()> {
        let random = &mut Random(round as u64);
        for &id in &scene.characters {
            scene.world.set_phase(id, 0, random.between(0.0, 1.0))?;
            (1..3)
                .try_for_each(|axis| scene.world.set_parameter(id, axis, random.between(0.1, 0.9) as f32))?;
        }
        (0..6).try_for_each(|_| time(scene, &mut self.steady))?;
        scene.world.set_parameters(&scene.characters, 0, &[round.is_multiple_of(2)])?;
        self.frames.iter_mut().try_for_each(|best| time(scene, best))?;
        scene.update()
    }

    fn added(&self) -> f64 {
        self.frames.iter().sum::<f64>() / TRANSITION_FRAMES as f64 - self.steady
    }
}

fn transitions() -> Result<()> {
    let mut sides = [Transition { steady: f64::INFINITY, frames: [f64::INFINITY; TRANSITION_FRAMES] }; 3];
    with_crowd(&two_spaces("smooth")?, &[], |fading| {
        with_crowd(&two_spaces("inertialize")?, &[], |inertializing| {
            with_crowd(&two_spaces("dead")?, &[], |coasting| {
                (0..ROUNDS).try_for_each(|round| {
                    sides[0].run(fading, round)?;
                    sides[1].run(inertializing, round)?;
                    sides[2].run(coasting, round)
                })
            })
        })
    })?;
    for (name, side) in ["cross-fade", "inertialization", "dead blending"].iter().zip(&sides) {
        let (steady, first, added) = (side.steady, side.frames[0] - side.steady, side.added());
        let [mean_ratio, first_ratio] = [added, first].map(|cost| cost / sides[0].added());
        println!(
            "{name}: adds {added:.0} ns to {steady:.0} as the mean over 0.3 s, and {first:.0} on its first frame"
        );
        println!("  against a cross-fade's mean: {mean_ratio:.2} and {first_ratio:.2}");
    }
    Ok(())
}

fn knight() -> Result<()> {
    with_crowd(&bake_scene(&scene_text("knight.toml"))?, &[], |scene| {
        (0..240).try_for_each(|_| scene.frame())?;
        let profile = sinew_tools::profile::measure(scene, 10 * ROUNDS)?;
        let (best, clips, bytes) =
            (profile.percentile(0.0), profile.clips_per_character, profile.state_bytes_per_character);
        println!("knight: {best:.0} ns a character, {clips:.2} clips, {bytes} bytes of state");
        Ok(())
    })
}

fn main() -> Result<()> {
    locomotion()?;
    transitions()?;
    if corpus_data().is_none() {
        eprintln!(
            "SINEW_CORPUS is not set: the built-in character stood in for Crowd67, and the knight is left out"
        );
        return Ok(());
    }
    knight()
}
