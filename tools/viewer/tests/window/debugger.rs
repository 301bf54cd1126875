//! Why the graph moved, recordings, and the findings of `sinew check`.

use sinew_runtime::Pack;
use sinew_tools::{bake, check, rig};

use crate::window::Window;
use crate::{PINK, file, see_body, see_other_pose};

/// It cuts from state to state, which `sinew check` finds.
const RIG: &str = "
sources = ['builtin:humanoid']
clips = { idle = { loop = true }, run = { loop = true, velocity = 'feet' }, wave = {} }
[graph]
name = 'body'
parameters = { speed = { type = 'float', range = [0, 2] }, greet = 'trigger' }
states = { standing = 'idle', running = 'run', waving = 'wave' }
duration = 0
transitions = [
    { from = 'standing', to = 'running', when = 'speed > 1' },
    { from = 'running', to = 'standing', when = 'speed < 0.5' },
    { from = 'standing', to = 'waving', when = 'greet' },
    { from = 'waving', to = 'standing', exit_time = 1 },
]";

fn step(window: &Window, frames: usize) {
    window.xdotool(&["key", "--repeat", &frames.to_string(), "Right"]);
}

#[test]
fn a_transition_and_a_wasted_trigger_say_why() {
    let folder = tempfile::tempdir().unwrap();
    let window = Window::open(&[&file(&folder, "hero.toml", RIG)]);
    step(&window, 60);
    window.find("1.00 s, drag");
    let [_, slider] = window.find("speed").0;
    window.drag([20, slider], [200, slider]);
    step(&window, 60);
    window.find("2.00 s, drag");
    window.click("greet");
    step(&window, 60);
    window.find("3.00 s, drag");
    let (_, wasted) = window.find("s  greet");
    assert!(wasted.contains("running"), "{wasted}");

    // The mark of a transition is at the start of the new state's bar.
    let [x, y] = window.find_in_timeline("running");
    window.click_at([x - 25, y]);
    let (_, why) = window.find("At 1.02 s");
    assert!(why.contains("standing to running, when `speed > 1`") && why.contains("speed = 2"), "{why}");
    window.find("rewound 1.98 s");

    window.xdotool(&["key", "g"]);
    window.find("100%");
    window.click("T3");
    let (_, now) = window.find("Now: ");
    assert!(now.contains("running to standing, when `speed < 0.5`: it is false"), "{now}");
}

#[test]
fn a_recording_is_scrubbed_and_played_on_an_edit_and_a_bad_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let record = |text: &str| {
        let rig = rig::parse(text, &Default::default()).unwrap();
        let bytes = bake::bake(&rig.character, &rig.options).unwrap().bytes;
        check::run_and_record(&Pack::open(&bytes).unwrap(), 20.0, 0).unwrap().1
    };
    let (mut bytes, edited) = (record(RIG), RIG.replace("speed > 1", "speed > 5"));
    let window = Window::open(&[&file(&folder, "hero.toml", RIG), &file(&folder, "bug.sinewrec", &bytes)]);
    window.wait("all frames", || (window.shows("1200 frames") && !window.shows("loading")).then_some(()));
    let start = see_body(&window);
    window.click_at(window.find_in_timeline("running"));
    window.find("body: in running");
    let (running, caption) = (see_other_pose(&window, &start), window.find(", frame ").1);
    // Backward first, since the camera would follow a step forward.
    window.xdotool(&["key", "Left", "Left"]);
    window.see("an earlier pose", |picture| picture.difference(&running) > 20);
    step(&window, 2);
    window.see("the same pose again", |picture| picture.difference(&running) < 20);

    file(&folder, "hero.toml", &edited);
    window.find("On the edited rig");
    window.find(&caption);
    assert!(!window.shows("body: in running"));
    window.click("As recorded");
    window.find("body: in running");
    window.click("On the edited rig");
    window.click_at([322, 700]);
    window.see("the recorded bones", |picture| picture.count(PINK) > 50);

    window.drop_file(&file(&folder, "other.sinewrec", record(&RIG.replace("speed > 1", "speed > 1.5"))));
    window.find("other.sinewrec: the recording was made with another pack");
    bytes[500] ^= 1;
    window.drop_file(&file(&folder, "bad.sinewrec", &bytes));
    window.find("bad.sinewrec: the recording is damaged");
}

#[test]
fn a_finding_jumps_to_its_moment() {
    let folder = tempfile::tempdir().unwrap();
    let window = Window::open(&[&file(&folder, "hero.toml", RIG)]);
    window.click("Check the graph");
    window.find("Findings: ");
    window.find_in_timeline("findings");
    window.click("pop: ");
    let time: f64 = window.find("At ").1.split(' ').nth(1).unwrap().parse().unwrap();
    let shown = || window.find(", frame ").1.split(' ').next()?.parse().ok();
    window.wait("that moment", || shown().filter(|now: &f64| time > 0.1 && (now - time).abs() < 0.006));
}
