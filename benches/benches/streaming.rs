//! Plays a library of over 1 GB within 64 MB, in real time. It needs Linux, whose `/proc` says what is in memory.
//!
//! The library is copies of one pack: the corpus's captures, or without it the built-in clips. They are in the rows
//! encoding, the larger one. What stays in memory follows the hours of motion, and is the same in both.

use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use sinew_benches::corpus_data;
use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{
    CharacterId, CrowdDef, Layer, MappedPack, Pack, PackBuffer, RootMotionMode, Streamer, World, WorldDef,
};
use sinew_tools::bake::{Optimize, bake, bake_clips};
use sinew_tools::profile::Random;
use sinew_tools::rig::{self, RigOptions};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const LIBRARY: usize = 1 << 30;
/// What is left of 64 MB is for the pages that the system maps beside those that were asked for.
const BUDGET: usize = 56_000_000;
const CHARACTERS: usize = 8;
const FRAMES: usize = 1800;
const FRAME: Duration = Duration::from_micros(16_667);

/// A base with a single pose, and a streamed pack of clips for it.
fn packs() -> Result<(PackBuffer, PackBuffer)> {
    let mut options = RigOptions::default();
    options.source_dir = corpus_data();
    let source: &str = if options.source_dir.is_some() { "locomotion/*.fbx" } else { "builtin:humanoid" };
    let mut rig = rig::parse(&format!("sources = '{source}'\nmeshes = false"), &options)?;
    let mut clips = std::mem::take(&mut rig.character.clips);
    let base: PackBuffer = bake(&rig.character, &rig.options)?.bytes;
    for copy in 0..if options.source_dir.is_some() { 1 } else { 100 } {
        clips.iter_mut().enumerate().for_each(|(index, clip)| clip.name = format!("{copy}.{index}"));
        rig.character.clips.extend(clips.iter().cloned());
    }
    (rig.options.stream, rig.options.optimize) = (true, Optimize::Speed);
    let more: PackBuffer = bake_clips(&rig.character, &Pack::open(&base)?, &rig.options)?.bytes;
    Ok((base, more))
}

/// The bytes of the files in `folder` that this process has in memory.
fn in_memory(folder: &Path) -> Result<usize> {
    let (mut is_ours, mut bytes) = (false, 0);
    for line in fs::read_to_string("/proc/self/smaps")?.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["Rss:", kilobytes, _] if is_ours => bytes += 1024 * kilobytes.parse::<usize>()?,
            [first, ..] if !first.ends_with(':') => is_ours = line.contains(&*folder.to_string_lossy()),
            _ => {}
        }
    }
    Ok(bytes)
}

/// How often this thread has waited for the disk.
fn major_faults() -> Result<u64> {
    let stat: String = fs::read_to_string("/proc/thread-self/stat")?;
    Ok(stat
        .rsplit(')')
        .next()
        .and_then(|fields| fields.split_whitespace().nth(9))
        .ok_or("no count")?
        .parse()?)
}

/// Each character takes another clip every two seconds.
fn play(world: &mut World, streamer: &mut Streamer, clips: &[usize], folder: &Path) -> Result<()> {
    let ids: Vec<CharacterId> =
        (0..CHARACTERS).map(|_| world.spawn(0)).collect::<std::result::Result<_, _>>()?;
    let (mut output, mut random) = (PackBuffer::zeroed(world.output_size()), Random(1));
    let mut playing: [usize; CHARACTERS] = [0; CHARACTERS];
    let (mut most, mut coarse, mut started, mut waits) = (0, 0, 0, 0);
    for frame in 0..FRAMES {
        let (start, faults) = (Instant::now(), major_faults()?);
        for index in (0..CHARACTERS).filter(|index| frame == 0 || (frame + 15 * index).is_multiple_of(120)) {
            playing[index] = clips[random.between(0.0, clips.len() as f64) as usize];
            let time: f64 = random.between(0.0, world.clip(0, playing[index])?.duration());
            world.set_layers(ids[index], &[Layer::blend(playing[index], 1.0).at_time(time)])?;
            started += 1;
        }
        streamer.update(world);
        world.update(FRAME.as_secs_f64(), &mut output, &mut CallingThread)?;
        waits += major_faults()? - faults;
        coarse += playing.iter().filter(|&&clip| world.is_resident(clip) == Ok(false)).count();
        most = most.max(in_memory(folder)?);
        std::thread::sleep(FRAME.saturating_sub(start.elapsed()));
    }
    println!("{started} clips played, with at most {:.1} MB of the library in memory", most as f64 / 1e6);
    println!(
        "{:.1} frames on the stand-in for each, {waits} waits for the disk",
        coarse as f64 / f64::from(started)
    );
    Ok(())
}

fn main() -> Result<()> {
    let (base, more) = packs()?;
    let (base, folder) = (Pack::open(&base)?, Path::new(env!("CARGO_TARGET_TMPDIR")).join("library"));
    fs::create_dir_all(&folder)?;
    let paths: Vec<PathBuf> =
        (0..LIBRARY.div_ceil(more.len())).map(|copy| folder.join(format!("{copy}.sinew"))).collect();
    let mut crowds = [CrowdDef::new(&base, CHARACTERS as u32)];
    crowds[0].root_motion = RootMotionMode::Apply;
    crowds[0].max_added_clips = (paths.len() * Pack::open(&more)?.clips().len()) as u32;
    let def = WorldDef::new(&crowds);
    let mut memory = Memory::new(World::memory_size(&def)?)?;
    let (mut world, mut streamer) = (World::new(&def, &mut memory)?, Streamer::new(BUDGET)?);
    let mut clips: Vec<usize> = Vec::new();
    for path in &paths {
        let mut file = File::create(path)?;
        file.write_all(&more).and_then(|()| file.sync_all())?;
        let mapped = Arc::new(MappedPack::open(path)?);
        streamer.add(&mut world, mapped.clone())?;
        clips.extend(world.added_clips(mapped.pack()));
    }
    let [size, resident] =
        [paths.len() * more.len(), streamer.update(&mut world)].map(|bytes| bytes as f64 / 1e6);
    println!(
        "{} clips in {} packs: {size:.0} MB, of which {resident:.1} are always resident",
        clips.len(),
        paths.len()
    );
    play(&mut world, &mut streamer, &clips, &folder.canonicalize()?)?;
    Ok(fs::remove_dir_all(folder)?)
}
