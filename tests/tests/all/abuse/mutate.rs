//! The fuzz targets, on seeded truncations and mutations of their seeds.

use std::fs;
use std::path::Path;

use sinew_tests::abuse::game::Game;
use sinew_tests::abuse::{TARGETS, Target};
use sinew_tools::profile::Random;

/// With `SINEW_SEEDS`, this also writes them to that folder for the fuzzer.
#[test]
fn every_seed_can_be_made_and_each_target_accepts_one() {
    for Target { name, run, seeds } in TARGETS {
        let seeds: Vec<Vec<u8>> = seeds();
        assert!(seeds.iter().any(|seed| run(seed)), "{name}");
        let Some(folder) = std::env::var_os("SINEW_SEEDS").map(|top| Path::new(&top).join(name)) else {
            continue;
        };
        fs::create_dir_all(&folder).unwrap();
        for (index, seed) in seeds.iter().enumerate() {
            fs::write(folder.join(format!("seed-{index}")), seed).unwrap();
        }
    }
}

const WORDS: [u32; 8] = [0, 1, 0xffff, u32::MAX, 1 << 31, 0x7f80_0000, 0x7fc0_0000, 0x7f7f_ffff];
const NUMBERS: [&str; 8] =
    ["0", "-1", "1e-320", "1e308", "nan", "65536", "4294967296", "9223372036854775807"];

fn damage(seed: &[u8], game: &mut Game) -> Vec<u8> {
    // Tables and headers come first, and bulk data later.
    let (mut bytes, reach) = (seed.to_vec(), 1 + game.below(seed.len()));
    let at: usize = game.below(reach);
    match game.below(6) {
        0 => bytes.truncate(at),
        1 => bytes[at] ^= 1 << game.below(8),
        2 => drop(bytes.splice(at..at, seed[game.below(at)..at].iter().take(40).copied())),
        _ if str::from_utf8(seed).is_ok() => {
            let start: usize = at + seed[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
            let len: usize =
                seed[start..].iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count();
            bytes.splice(start..start + len, NUMBERS[game.below(NUMBERS.len())].bytes());
        }
        _ => bytes[at & !3..]
            .iter_mut()
            .zip(WORDS[game.below(WORDS.len())].to_le_bytes())
            .for_each(|(to, from)| *to = from),
    }
    bytes
}

fn survives(name: &str, cases: usize) {
    let target: &Target = TARGETS.iter().find(|target| target.name == name).unwrap();
    let (seeds, mut game) = ((target.seeds)(), Game(Random(13)));
    let accepted =
        (0..cases).filter(|case| (target.run)(&damage(&seeds[case % seeds.len()], &mut game))).count();
    assert!(0 < accepted && accepted < cases, "{accepted} of {cases} were accepted, so one side is untried");
}

#[test]
fn a_damaged_pack_is_refused_or_plays() {
    survives("pack", 600);
}

#[test]
fn a_forged_snapshot_is_refused_or_plays() {
    survives("snapshot", 500);
}

#[test]
fn so_is_one_of_release_0_1() {
    survives("old_snapshot", 300);
}

#[test]
fn a_damaged_pack_is_refused_or_takes_over_a_running_world() {
    survives("swap", 150);
}

#[test]
fn a_damaged_pack_of_clips_is_refused_or_plays() {
    survives("clip_pack", 600);
}

#[test]
fn damaged_scenes_and_scripts_are_refused_or_run() {
    ["scene", "script"].into_iter().for_each(|name| survives(name, 200));
}

#[test]
fn damaged_sources_are_refused_or_bake() {
    ["bvh", "gltf", "obj"].into_iter().for_each(|name| survives(name, 400));
}

#[test]
fn a_damaged_rig_file_is_refused_or_bakes() {
    survives("rig", 80);
}

#[test]
fn damaged_recordings_are_refused_or_replayed() {
    survives("recording", 600);
}
