//! The headline ratios. Frames of the two sides alternate, so that a busy machine slows both alike.
//!
//! Words after `--` choose among them: `baseline`, `threads`, `scale`, `cache`, `lone` or `retarget`.

use std::time::Instant;

use sinew_benches::{Baseline, SceneKind, Subject};
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::profile::{FRAME_SECONDS, ProfileOptions, Scene, with_scene};
use sinew_tools::retarget::{Plan, PlanOptions};
use sinew_tools::{Result, builtin};

const CHARACTERS: u32 = 10_000;
const ROUNDS: usize = 60;

/// Runs a frame, and gives its nanoseconds per character.
type Side<'a> = &'a mut dyn FnMut() -> Result<f64>;

/// The fastest frame of each side.
fn race(mut sides: [Side; 2]) -> Result<[f64; 2]> {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        for (side, best) in sides.iter_mut().zip(&mut best) {
            *best = best.min(side()?);
        }
    }
    Ok(best)
}

fn frame(scene: &mut Scene) -> Result<f64> {
    Ok(scene.timed_frame()? * 1e9 / scene.characters.len() as f64)
}

/// Races a scene against itself with one change.
fn against(subject: &Subject, kind: SceneKind, change: fn(&mut ProfileOptions)) -> Result<[f64; 2]> {
    let (pack, plain) = (subject.pack_of(kind), subject.options(kind, CHARACTERS));
    let mut changed: ProfileOptions = plain.clone();
    change(&mut changed);
    with_scene(&pack, &plain, |plain| {
        with_scene(&pack, &changed, |changed| race([&mut || frame(plain), &mut || frame(changed)]))
    })
}

fn baseline(subject: &Subject, kind: SceneKind) -> Result<String> {
    let mut baseline = Baseline::new(subject, kind, CHARACTERS as usize);
    let mut plain = || {
        let start = Instant::now();
        baseline.update(FRAME_SECONDS as f32);
        Ok(start.elapsed().as_nanos() as f64 / f64::from(CHARACTERS))
    };
    let options = subject.options(kind, CHARACTERS);
    let [ours, plain] =
        with_scene(&subject.pack_of(kind), &options, |scene| race([&mut || frame(scene), &mut plain]))?;
    Ok(format!("{ours:.0} ns a character, baseline {plain:.0} ns: {:.2} times as fast", plain / ours))
}

fn threads(subject: &Subject, kind: SceneKind) -> Result<String> {
    let [one, two] = against(subject, kind, |options| options.threads = 2)?;
    Ok(format!("{two:.0} ns a character on two threads, {one:.0} ns on one: {:.2} times as fast", one / two))
}

fn scale(subject: &Subject, kind: SceneKind) -> Result<String> {
    let [small, large] = against(subject, kind, |options| options.characters *= 10)?;
    Ok(format!(
        "{large:.0} ns a character at 100,000, {small:.0} ns at 10,000: {:.2} times as long",
        large / small
    ))
}

fn cache(subject: &Subject, kind: SceneKind) -> Result<String> {
    let [with, without] = against(subject, kind, |options| options.key_cache_size = 0)?;
    Ok(format!(
        "{without:.0} ns a character without the key cache, {with:.0} ns with it: {:.2} times as long",
        without / with
    ))
}

/// One warm character, whose frame is too short to time alone.
fn lone(subject: &Subject, kind: SceneKind) -> Result<String> {
    const FRAMES: u32 = 200;
    let pack = subject.pack_of(kind);
    let [hero, crowd] = with_scene(&pack, &subject.options(kind, 1), |hero| {
        let mut frames = || {
            let start = Instant::now();
            hero.direct()?;
            (0..FRAMES).try_for_each(|_| hero.update())?;
            Ok(start.elapsed().as_nanos() as f64 / f64::from(FRAMES))
        };
        with_scene(&pack, &subject.options(kind, CHARACTERS), |crowd| {
            race([&mut frames, &mut || frame(crowd)])
        })
    })?;
    Ok(format!(
        "{hero:.0} ns for a lone character, {crowd:.0} ns in a crowd: {:.2} times as long",
        hero / crowd
    ))
}

/// On a body with another hierarchy, other axes and longer calves, whose feet are locked.
fn retarget(subject: &Subject, kind: SceneKind) -> Result<String> {
    let (source, plain) = (subject.pack_of(kind), subject.options(kind, CHARACTERS));
    let mut body = builtin::body("giant").expect("a built-in body");
    let plan = Plan::new(&subject.source.skeleton, &body.skeleton, &PlanOptions::default())?;
    body.live_retarget = Some(plan.live(&subject.source, &body.skeleton, true)?);
    let mut live: ProfileOptions = plain.clone();
    live.bodies.push(bake(&body, &BakeOptions::default())?.bytes);
    let [plain, live] = with_scene(&source, &plain, |plain| {
        with_scene(&source, &live, |live| race([&mut || frame(plain), &mut || frame(live)]))
    })?;
    Ok(format!(
        "{live:.0} ns a character retargeted live, {plain:.0} ns as it is: {:.2} times as long",
        live / plain
    ))
}

fn main() -> Result<()> {
    type Ratio = fn(&Subject, SceneKind) -> Result<String>;
    type Scenes = &'static [(SceneKind, &'static str)];
    let ratios: [(&str, Ratio, Scenes); 6] = [
        ("baseline", baseline, &SceneKind::WITH_BASELINE),
        ("threads", threads, &SceneKind::ALL),
        ("scale", scale, &SceneKind::ALL),
        ("cache", cache, &SceneKind::ALL),
        ("lone", lone, &SceneKind::ALL),
        ("retarget", retarget, &SceneKind::WITH_BASELINE),
    ];
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let subject = Subject::load();
    for (_, ratio, scenes) in
        ratios.iter().filter(|(name, ..)| words.is_empty() || words.iter().any(|it| it == name))
    {
        for &(kind, name) in *scenes {
            println!("{name}: {}", ratio(&subject, kind)?);
        }
    }
    Ok(())
}
