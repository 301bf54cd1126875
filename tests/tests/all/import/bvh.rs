//! BVH as exporters and editors write it.

use glam::DVec3;
use sinew_tools::import::BvhPositions;

use super::{
    assert_close, assert_refused, assert_warns, import, joint_names, model, options, shift, try_import, turn,
};

pub const ARM: &str = "\
HIERARCHY
ROOT Hips
{
  OFFSET 0 0 0
  CHANNELS 6 Zrotation Xrotation Yrotation Xposition Yposition Zposition
  JOINT Left Arm
  {
    OFFSET 0.5 0 0.001
    CHANNELS 3 Xrotation Yrotation Zrotation
    End Site
    {
      OFFSET 1 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.5
10 20 30 1 2 3 40 50 60
0 0 0 3 2 1 0 0 0
";

/// A root and a child that both have position channels.
fn with_positions(row: &str) -> String {
    let channels: &str = "CHANNELS 3 Xposition Yposition Zposition";
    format!(
        "HIERARCHY\nROOT A\n{{ OFFSET 0 1 0 {channels}\nJOINT B\n{{ OFFSET 0.5 0 0 {channels} }} }}\n\
         MOTION\nFrames: 1\nFrame Time: 1\n{row}"
    )
}

#[test]
fn each_joint_follows_its_own_channel_order() {
    let imported = import("wave.bvh", ARM);
    let character = &imported.character;
    assert_eq!(joint_names(character), ["Hips", "Left Arm"]);
    assert_eq!((character.clips[0].name.as_str(), character.clips[0].duration), ("wave", 0.5));
    let hips = shift(1.0, 2.0, 3.0) * turn(DVec3::Z, 10.0) * turn(DVec3::X, 20.0) * turn(DVec3::Y, 30.0);
    let arm = shift(0.5, 0.0, 0.001) * turn(DVec3::X, 40.0) * turn(DVec3::Y, 50.0) * turn(DVec3::Z, 60.0);
    assert_close(model(character, 0, 0.0, "Left Arm"), hips * arm);
    assert_eq!(imported.warnings, []);
}

#[test]
fn the_data_tells_whether_positions_replace_offsets_and_an_option_overrides_it() {
    for (row, verdict) in [("4 1.1 0 0.5 0 0", "channels replace"), ("4 0.1 0 0 0 0", "channels add to")] {
        let imported = import("a.bvh", with_positions(row));
        assert_close(model(&imported.character, 0, 0.0, "B"), shift(4.5, 1.1, 0.0));
        assert_warns(&imported, verdict);
    }
    for (mode, want) in
        [(BvhPositions::Add, shift(1.0, 2.0, 0.0)), (BvhPositions::Replace, shift(0.5, 1.0, 0.0))]
    {
        let imported =
            try_import("a.bvh", with_positions("0 1 0 0.5 0 0"), &options(|o| o.bvh_positions = mode))
                .unwrap();
        assert_close(model(&imported.character, 0, 0.0, "B"), want);
        assert_eq!(imported.warnings, []);
    }
}

#[test]
fn a_root_alone_tells_by_its_height() {
    for (offset, height) in [("0 2.1 0", 2.0), ("0 9 0", 11.0)] {
        let character = import("a.bvh", ARM.replace("OFFSET 0 0 0", &format!("OFFSET {offset}"))).character;
        assert_eq!(model(&character, 0, 0.5, "Hips").translation, DVec3::new(3.0, height, 1.0));
    }
}

#[test]
fn a_size_that_is_not_metres_gets_a_hint() {
    let centimetres: String = ARM.replace("OFFSET 0.5", "OFFSET 160");
    assert_warns(&import("a.bvh", &centimetres), "--scale");
    let scaled = try_import("a.bvh", &centimetres, &options(|o| o.scale = 0.01)).unwrap();
    assert_close(model(&scaled.character, 0, 0.5, "Left Arm"), shift(1.63, 0.02, 0.01));
    assert_eq!(scaled.warnings, []);
}

#[test]
fn other_spellings_give_the_same_character() {
    let names_restored = |text: String| text.replace("hips", "Hips").replace("left arm", "Left Arm");
    let spellings = [
        ARM.replace(' ', "\t"),
        ARM.replace('\n', "\r\n"),
        ARM.replace('\n', "\r"),
        ARM.replace('\n', "  \n\n"),
        format!("\u{feff}{ARM}"),
        names_restored(ARM.to_lowercase()),
        ARM.replace("0.5", ".5").replace("0.001", "1e-3").replace("10 ", "+1E1 "),
        ARM.replace("Hips\n{", "Hips{")
            .replace("Arm\n  {\n", "Arm { ")
            .replace("Site\n", "Site")
            .replace("}\n ", "}"),
        ARM.replace("Frames: ", "Frames:").replace("Time: ", "Time : "),
        ARM.trim_end().to_owned(),
    ];
    for spelling in spellings {
        assert_eq!(import("a.BVH", &spelling).character, import("a.bvh", ARM).character, "{spelling}");
    }
}

#[test]
fn a_wrong_frame_count_is_a_warning() {
    for count in ["1", "3", "2147483648"] {
        let imported = import("a.bvh", ARM.replace("Frames: 2", &format!("Frames: {count}")));
        assert_eq!(imported.character.clips[0].duration, 0.5);
        assert_warns(&imported, &format!("line 17: it declares {count} frames but has 2 rows"));
    }
}

#[test]
fn mistakes_are_named_with_their_line() {
    for (from, to, words) in [
        ("1 0 0 0\n", "1 0\n", ["line 20", "7 values"]),
        ("50 60", "50 60 70", ["line 19", "10 values"]),
        ("40", "NaN", ["line 19", "column 7"]),
        ("0.5 0 0.001", "0,5 0 0", ["line 8", "decimal point"]),
        ("Zposition", "Wposition", ["line 5", "Wposition"]),
        ("}\nMOTION", "MOTION", ["line 15", "} of \"Hips\""]),
        ("Time: 0.5", "Time: 0", ["line 18", "frame time"]),
        ("Time: 0.5", "Time: 1e9", ["line 18", "limit"]),
    ] {
        assert_refused("a.bvh", ARM.replace(from, to), &words);
        assert_refused("a.bvh", ARM.replace(from, to).replace('\n', "\r\n"), &words);
    }
}

/// A figure whose hips rest 0.95 up and then take these `heights`, as it goes ahead.
fn figure(z_up: bool, feet: &str, heights: &[f64]) -> String {
    let at =
        |up: f64, ahead: f64| if z_up { format!("0 {} {up}", -ahead) } else { format!("0 {up} {ahead}") };
    let limbs =
        [("Spine", 0.3), ("Head", 0.7), (&format!("Left{feet}"), -0.9), (&format!("Right{feet}"), -0.9)]
            .map(|(name, up)| format!("JOINT {name} {{ OFFSET {} }}\n", at(up, 0.0)));
    let rows = heights.iter().zip(0..).map(|(&up, frame)| format!("{}\n", at(up, f64::from(frame))));
    format!(
        "HIERARCHY ROOT Hips {{ OFFSET {} CHANNELS 3 Xposition Yposition Zposition\n{}}}\nMOTION Frames: {} Frame Time: 1\n{}",
        at(0.95, 0.0),
        limbs.concat(),
        heights.len(),
        rows.collect::<String>()
    )
}

#[test]
fn z_up_is_told_from_the_skeleton_or_stated() {
    for feet in ["Foot", "Thing"] {
        let [y_up, z_up] = [false, true].map(|z_up| figure(z_up, feet, &[0.95, 0.9, 0.95]));
        let wanted = import("a.bvh", y_up).character;
        assert_eq!(model(&wanted, 0, 2.0, "Head").translation, DVec3::new(0.0, 1.65, 2.0));
        assert_eq!(import("a.bvh", &z_up).character, wanted, "{feet}");
        let as_it_is =
            try_import("a.bvh", &z_up, &options(|it| it.bvh_up = sinew_tools::import::BvhUp::Y)).unwrap();
        assert_eq!(model(&as_it_is.character, 0, 2.0, "Head").translation, DVec3::new(0.0, -2.0, 1.65));
    }
}

#[test]
fn a_root_may_start_on_the_floor() {
    let character = import("a.bvh", figure(false, "Foot", &[0.12, 0.6, 0.95, 0.95, 0.95])).character;
    assert_eq!(model(&character, 0, 4.0, "Hips").translation.y, 0.95);
}
