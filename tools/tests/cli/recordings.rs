//! `sinew play` with recordings, and its reasons.

use std::fs;

use crate::{json, sinew};

const RIG: &str = "
sources = ['builtin:humanoid']
meshes = false
clips = { idle = { loop = true }, walk = { loop = true, velocity = 'feet' }, wave = {} }
[graph]
name = 'body'
parameters = { speed = 'float', greet = 'trigger' }
states = { standing = 'idle', walking = 'walk', waving = 'wave' }
transitions = [
    { from = 'standing', to = 'walking', when = 'speed > 0.5' },
    { from = 'standing', to = 'waving', when = 'greet' },
]";
const SCRIPT: &str =
    "duration = 2\nsteps = [{ time = 0.5, set = { speed = 0.8 } }, { time = 1, set = { greet = true } }]";

#[test]
fn a_recorded_run_plays_again_with_its_reasons_and_on_an_edit() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for (name, text) in
        [("hero.toml", RIG), ("edited.toml", &RIG.replace("> 0.5", "> 0.9")), ("script.toml", SCRIPT)]
    {
        fs::write(folder.join(name), text).unwrap();
    }
    sinew(folder, "bake hero.toml -o hero.sinew", 0);
    let played = json(folder, "play hero.sinew --script script.toml --record bug.sinewrec --joints Head");
    assert_eq!(json(folder, "play hero.sinew --recording bug.sinewrec --joints Head"), played);

    let text: String = sinew(folder, "play hero.toml --recording bug.sinewrec", 0);
    assert!(
        text.contains("standing to walking, when `speed > 0.5`") && text.contains("speed = 0.8"),
        "{text}"
    );
    assert!(text.lines().any(|line| line.contains("why: greet") && line.contains("walking")), "{text}");

    let text: String = sinew(folder, "play edited.toml --recording bug.sinewrec", 1);
    assert!(text.contains("bug.sinewrec: the recording was made with another pack"), "{text}");
    let text: String = sinew(folder, "play edited.toml --recording bug.sinewrec --made-with hero.sinew", 0);
    assert!(text.contains("standing to waving, when `greet`") && !text.contains("to walking"), "{text}");

    let bytes: Vec<u8> = fs::read(folder.join("bug.sinewrec")).unwrap();
    fs::write(folder.join("cut.sinewrec"), &bytes[..bytes.len() - 1]).unwrap();
    assert!(
        sinew(folder, "play hero.sinew --recording cut.sinewrec", 1)
            .contains("cut.sinewrec: the recording is cut short")
    );
}
