//! Ragdolls: their time, memory and strain, apart and in piles, and what a pool of them costs those who aren't ragdolls.

use sinew_benches::bake_scene;
use sinew_runtime::{Pack, PackBuffer};
use sinew_tools::Result;
use sinew_tools::profile::{Falls, Gauge, ProfileOptions, Scene, percentile, with_scene};

const SCENE: &str = include_str!("../scenes/ragdoll.toml");

fn options(characters: u32, ragdolls: u32, pile: u32) -> ProfileOptions {
    let mut options = ProfileOptions::default();
    (options.characters, options.ragdolls, options.pile) = (characters, ragdolls, pile);
    options
}

fn open(bytes: &PackBuffer) -> Pack<'_> {
    Pack::open(bytes).expect("a pack")
}

/// The median and the worst.
fn spread(values: impl Iterator<Item = f64>, unit: f64) -> String {
    let mut values: Vec<f64> = values.map(|value| value * unit).collect();
    values.sort_by(f64::total_cmp);
    format!("{:.1} and {:.1}", percentile(&values, 0.5), percentile(&values, 1.0))
}

/// The microseconds of a whole frame for each character, over one fall.
fn time(scene: &mut Scene) -> Result<f64> {
    let seconds: f64 = (0..Falls::FRAMES).map(|_| scene.timed_frame()).sum::<Result<f64>>()?;
    Ok(seconds * 1e6 / (Falls::FRAMES as usize * scene.characters.len()) as f64)
}

fn falls(pack: &Pack, sleepy: &Pack, characters: u32, pile: u32) -> Result<()> {
    let options: ProfileOptions = options(characters, characters, pile);
    let times: Vec<f64> = (0..5).map(|_| with_scene(pack, &options, time)).collect::<Result<_>>()?;
    println!("{characters} in piles of {pile}; the median and the worst:");
    println!("  {} µs for each and a frame, with its pose", spread(times.into_iter(), 1.0));
    with_scene(pack, &options, |scene| {
        let mut gauges: Vec<Gauge> = scene.characters.iter().map(|_| Gauge::default()).collect();
        for _ in 0..Falls::FRAMES {
            scene.frame()?;
            gauges
                .iter_mut()
                .zip(&scene.characters)
                .for_each(|(gauge, &id)| _ = gauge.look(&scene.world, id));
        }
        let both = |of: fn(&sinew_tools::profile::Strain) -> f64, unit: f64| {
            let [peak, now] = [
                spread(gauges.iter().map(|it| of(&it.peak)), unit),
                spread(gauges.iter().map(|it| of(&it.now)), unit),
            ];
            format!("{peak} at the peak, {now} at 5 s")
        };
        println!("  gap in a joint, mm: {}", both(|it| it.gap, 1e3));
        println!("  past a limit, degrees: {}", both(|it| it.excess, 1_f64.to_degrees()));
        println!("  in the floor, mm: {}", both(|it| it.depth, 1e3));
        Ok(())
    })?;
    with_scene(sleepy, &options, |scene| {
        time(scene)?;
        let asleep =
            scene.characters.iter().filter(|&&id| scene.world.ragdoll(id).is_ok_and(|it| it.is_asleep));
        println!("  asleep at 5 s, if they may: {} of {characters}", asleep.count());
        Ok(())
    })
}

fn memory(pack: &Pack, plain: &Pack) -> Result<()> {
    let bytes = |pack: &Pack, ragdolls: u32| {
        with_scene(pack, &options(1024, ragdolls, 1), |scene| Ok(scene.world.memory()))
    };
    let (none, some, more) = (bytes(plain, 0)?, bytes(pack, 256)?, bytes(pack, 512)?);
    let each: usize = (more.pools + more.schedule - some.pools - some.schedule) / 256;
    println!(
        "{each} bytes for each place in the pool, and {} KB of scratch for each thread",
        (some.scratch - none.scratch) / 1000
    );
    Ok(())
}

/// The two sides alternate, so that a busy machine slows both alike.
fn bystanders(pack: &Pack, plain: &Pack) -> Result<()> {
    with_scene(pack, &options(1000, 0, 1), |with| {
        with_scene(plain, &options(1000, 0, 1), |without| {
            let ratios: Vec<f64> = (0..9).map(|_| Ok(time(with)? / time(without)?)).collect::<Result<_>>()?;
            println!(
                "a frame of those who could be ragdolls, over that of a pack with none: {}%",
                spread(ratios.into_iter(), 100.0)
            );
            Ok(())
        })
    })
}

fn main() -> Result<()> {
    let packs = [SCENE, &SCENE.replace("sleep = false", ""), &SCENE.replace("[ragdoll]\nsleep = false", "")]
        .map(bake_scene);
    let [pack, sleepy, plain] = packs.each_ref().map(|bytes| open(bytes.as_ref().expect("a bake")));
    falls(&pack, &sleepy, 256, 1)?;
    falls(&pack, &sleepy, 160, 10)?;
    memory(&pack, &plain)?;
    bystanders(&pack, &plain)
}
