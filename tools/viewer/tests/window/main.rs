//! Drives the real window with the mouse and the keyboard, and checks its texts and its pixels.

#![cfg(target_os = "linux")]

mod debugger;
mod drop;
mod editing;
mod looks;
mod picture;
mod playing;
mod window;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use picture::Picture;
use sinew_tools::{bake, builtin};
use tempfile::TempDir;
use window::Window;

/// In pixels: less than the built-in character covers, and less than a change of its pose moves.
const BODY: usize = 8000;
const POSE: usize = 3000;

const RED: [u8; 3] = [0xff, 0x6b, 0x6b];
const GREEN: [u8; 3] = [0x5f, 0xd3, 0x8d];
const CYAN: [u8; 3] = [0x3c, 0xe6, 0xe6];
const PINK: [u8; 3] = [0xff, 0x7a, 0xd9];
const VIOLET: [u8; 3] = [0xc0, 0x8c, 0xff];

/// Two bones, as long as asked for, that swing.
fn bvh(length: f32) -> String {
    let joint = |name: &str| {
        format!("JOINT {name} {{\nOFFSET 0 {length} 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n")
    };
    let joints: String = ["a", "b", "c"].map(joint).concat();
    format!(
        "HIERARCHY\nROOT hips {{\nOFFSET 0 1 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n{joints}\
         End Site {{\nOFFSET 0 {length} 0\n}}\n}}\n}}\n}}\n}}\nMOTION\nFrames: 2\nFrame Time: 1\n\
         0 0 0 20 0 0 20 0 0 20 0 0\n0 0 0 -20 0 0 -20 0 0 -20 0 0\n"
    )
}

fn file(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path: PathBuf = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    path
}

fn see_body(window: &Window) -> Picture {
    window.see("the character", |picture| picture.figure() > BODY)
}

#[track_caller]
fn see_other_pose(window: &Window, before: &Picture) -> Picture {
    window.see("another pose", |picture| picture.figure() > BODY && picture.difference(before) > POSE)
}

#[test]
fn a_clip_is_found_picked_stepped_and_scrubbed() {
    let window = Window::open(&[]);
    window.find("built-in character");
    window.click("Clips");
    window.find("idle: 0.000 s, frame 0");
    window.click("Follow");
    let idle: Picture = see_body(&window);

    window.click("Search");
    window.xdotool(&["type", "RU"]);
    window.find("1 of 4 clips");
    assert!(!window.shows("walk") && window.shows(" kB") && window.shows(" mm"));
    window.click("run");
    window.find("run: 0.000 s, frame 0");
    assert!(["step", "LeftFoot", "RightFoot"].iter().all(|lane| window.shows(lane)));
    let first: Picture = see_other_pose(&window, &idle);
    assert!(first.count(VIOLET) > 200, "the root's path is drawn");

    window.xdotool(&["key", "Right", "Right", "Right"]);
    window.find("run: 0.100 s, frame 3");
    let planted: Picture = see_other_pose(&window, &first);
    assert!(planted.count(GREEN) > 50, "the left foot has a ring");
    window.click_at([700, 720]);
    window.find("frame 11");
    window.drag([800, 720], [100, 720]);
    window.find("run: 0.000 s");
    window.see("the first frame again", |picture| picture.difference(&first) == 0);
}

#[test]
fn a_parameter_moves_the_graph_and_it_can_be_rewound() {
    let window = Window::open(&[]);
    window.find("walk 100%");
    let walking: Picture = see_body(&window);

    let [_, slider] = window.find("speed").0;
    window.drag([60, slider], [200, slider]);
    window.find("4.00");
    window.click("Play");
    window.find("run 100%");
    window.click("Pause");
    window.find("Play");
    see_other_pose(&window, &walking);
    window.click("greet");
    window.xdotool(&["key", "--repeat", "3", "Right"]);
    window.find("none to waving");
    window.find("wave on upper_body");

    window.xdotool(&["key", "--repeat", "3", "Left"]);
    window.find("rewound 0.05 s");
    window.find("greeting: in none");
    let (_, before) = window.find("rewound");
    window.click_at([322, 720]);
    window.wait("an earlier moment", || (window.find("rewound").1 != before).then_some(()));
}

#[test]
fn the_point_of_a_blend_space_and_an_ik_target_can_be_dragged() {
    let window = Window::open(&[]);
    let walking: Picture = see_body(&window);
    // Each of these is 16 to 18 pixels below its name.
    let [hand, idle, wave] =
        ["left_arm", "idle", "wave"].map(|name| window.find(name).0).map(|[x, y]| [x, y + 17]);
    window.drag(hand, [hand[0], hand[1] - 50]);
    window.find("left_arm: arrived");
    window.drag([hand[0], hand[1] - 50], [1000, 100]);
    window.find("left_arm: too far");
    let reaching: Picture = see_other_pose(&window, &walking);
    assert!(reaching.count(RED) > 20, "a target out of reach is red");

    window.drag(idle, [wave[0] - 9, wave[1] - 9]);
    window.click("Play");
    window.find("wave 100%");
}

#[test]
fn saving_the_rig_file_reloads_it_and_a_mistake_leaves_the_last_good_pack() {
    let folder = tempfile::tempdir().unwrap();
    let rig = |take: &str| format!("sources = ['builtin:humanoid']\n[clips]\nmove = {{ take = '{take}' }}\n");
    let window = Window::open(&[&file(&folder, "hero.toml", rig("idle"))]);
    window.find("move: 0.000 s");
    let idle: Picture = see_body(&window);

    file(&folder, "hero.toml", rig("runn"));
    let (_, message) = window.find("line 3");
    assert!(message.contains("hero.toml") && message.contains("take = 'runn'"), "{message}");
    window.see("the error over the character", |picture| picture.count(RED) > 500 && picture.figure() > BODY);
    window.xdotool(&["key", "Right"]);
    window.find("move: 0.033 s");

    // As editors do, by renaming.
    fs::rename(file(&folder, "draft", rig("run")), folder.path().join("hero.toml")).unwrap();
    window.find("Reload 1");
    assert!(!window.shows("line 3") && window.shows("move: 0.033 s"));
    assert!(see_other_pose(&window, &idle).count(RED) == 0);
}

#[test]
fn a_source_that_appears_or_changes_is_baked() {
    let folder = tempfile::tempdir().unwrap();
    let window = Window::open(&[&file(&folder, "tail.toml", "sources = ['tail.bvh']")]);
    window.find("no file matches");
    file(&folder, "tail.bvh", bvh(0.5));
    window.find("tail: 0.000 s");
    let long: Picture = window.see("bones", |picture| picture.figure() > 1000 && picture.count(RED) == 0);
    file(&folder, "tail.bvh", bvh(0.25));
    window.find("Reload 1");
    window.see("shorter bones", |picture| (300..long.figure() / 2).contains(&picture.figure()));
}

#[test]
fn a_bad_file_gives_a_message_and_good_ones_can_be_dropped_or_typed() {
    let folder = tempfile::tempdir().unwrap();
    let pack = bake::bake(&builtin::character(), &Default::default()).unwrap().bytes;
    let window = Window::open(&[&file(&folder, "cut.sinew", &pack[..pack.len() / 2])]);
    window.find("cut.sinew: ");
    window.see("the message", |picture| picture.count(RED) > 100);

    window.drop_file(&file(&folder, "hero.sinew", &pack));
    window.find("4 of 4 clips");
    see_body(&window);

    window.drop_file(&file(&folder, "noise.glb", "not a model"));
    window.find("noise.glb: ");
    window.find("last good pack: hero.sinew");

    window.click("Drop a file");
    window.enter(file(&folder, "tail.bvh", bvh(0.5)).to_str().unwrap());
    window.find("1 of 1 clips");
    assert!(!window.shows("noise.glb"));
}

#[test]
fn both_shaders_draw_what_the_runtime_skins() {
    let window = Window::open(&[]);
    window.click("Clips");
    window.click("run");
    window.find("run: 0.000 s");
    window.click_at([600, 720]);
    window.wait("a later frame", || (!window.shows("run: 0.000 s")).then_some(()));
    let linear: Picture = see_body(&window);
    window.click("Dual quaternion");
    let dual: Picture = window.see("fuller joints", |picture| picture.difference(&linear) > 300);

    // Each step changes the picture, so none can pass on the frame before it.
    window.click("On the CPU");
    window.click("Linear");
    window.see("linear skinning on the CPU", |picture| picture.difference(&linear) < 10);
    window.click("Dual quaternion");
    window.see("dual quaternions on the CPU", |picture| picture.difference(&dual) < 10);

    window.click("Colliders");
    window.see("the colliders", |picture| picture.count(CYAN) > 200);
    window.click("No mask");
    window.click("upper_body");
    window.see("the mask's colours", |picture| picture.difference(&dual) > BODY);
}

#[test]
fn a_cape_swings_while_the_clip_steps_and_hangs_afresh_after_a_scrub() {
    let folder = tempfile::tempdir().unwrap();
    let rig = "
        sources = ['builtin:humanoid']
        clips.run = { loop = true, velocity = 'feet' }
        [cloth.cape.sheet]
        corners = [[0.2, 1.47, -0.1], [-0.2, 1.47, -0.1], [0.4, 0.5, -0.3], [-0.4, 0.5, -0.3]]
        size = [6, 8]
        skin = 'Body'";
    let window = Window::open(&[&file(&folder, "cape.toml", rig)]);
    window.click("Root motion");
    window.xdotool(&["key", "--repeat", "3", "Left"]);
    window.find("frame 20");
    let hanging: Picture = see_body(&window);
    window.click_at([322, 720]);
    for frame in 1..=20 {
        window.xdotool(&["key", "Right"]);
        window.find(&format!("frame {frame}"));
    }
    window.see("the cape elsewhere", |picture| picture.difference(&hanging) > 1000);

    window.xdotool(&["key", "Right"]);
    window.find("frame 21");
    window.xdotool(&["key", "Left"]);
    window.see("the cape hanging again", |picture| picture.difference(&hanging) == 0);
    window.click("Simulations");
    window.see("the cloth's links", |picture| picture.count(PINK) > 100);
}

#[test]
fn a_crowd_grows_to_ten_thousand_and_keeps_to_a_budget() {
    let window = Window::open(&[]);
    window.click("Crowd");
    window.find("1000 of 1000 posed");
    let thousand: Picture = window.see("a crowd", |picture| picture.figure() > 3 * BODY);
    window.click("1000");
    window.enter("10000");
    window.find("10000 of 10000 posed");
    window.see("a larger crowd", |picture| {
        picture.figure() > 3 * BODY && picture.difference(&thousand) > 3 * BODY
    });
    assert!(window.shows("worker 0") && window.shows("local_pose"));

    window.click("Joints");
    window.wait("the budget to hold", || {
        window.xdotool(&["key", "Right"]);
        let posed: u32 = window.find("of 10000 posed").1.split(' ').next()?.parse().ok()?;
        (500..3000).contains(&posed).then_some(())
    });
}

#[test]
fn without_a_display_it_points_to_sinew_render() {
    let mut viewer = Command::new(env!("CARGO_BIN_EXE_sinew-viewer"));
    let output = viewer.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("no display") && message.contains("`sinew render`"), "{message}");
    assert_eq!(output.status.code(), Some(1));
}
