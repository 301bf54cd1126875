//! `sinew demo` and `sinew render`, as a user runs them.

use std::path::Path;

use tiny_skia::Pixmap;

use crate::sinew;

const DEMO: &str = "demo --characters 30 --frames 2";

#[test]
fn the_demo_needs_no_files_and_leaves_only_its_picture() {
    let folder = tempfile::tempdir().unwrap();
    let checksums = [1, 3].map(|threads| {
        let text = sinew(folder.path(), &format!("{DEMO} --threads {threads}"), 0);
        assert!(text.contains("back end") && text.contains("model pose"), "{text}");
        text.split_once("Checksum").unwrap().1[..17].to_owned()
    });
    assert_eq!(checksums[0], checksums[1]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    let picture = Pixmap::load_png(folder.path().join("sinew-demo.png")).unwrap();
    assert!(picture.pixels().iter().filter(|pixel| pixel.red() > 200 && pixel.blue() < 100).count() > 2000);
}

#[test]
fn render_draws_what_is_asked_for_and_explains_what_it_refuses() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    sinew(folder, &format!("{DEMO} --pack man"), 0);
    let draw = |options: &str| {
        sinew(folder, &format!("render man -o out.png {options}"), 0);
        Pixmap::load_png(folder.join("out.png")).unwrap()
    };
    let walk = draw("--clip walk --frames 2");
    assert!(walk == draw("--clip-index 7 --frames 2"));
    for other in ["--frames 2", "--rest", "--clip walk --frames 1", "--clip walk --frames 2 --view -20,30"] {
        assert!(walk != draw(other), "{other}");
    }

    for (arguments, status, message) in [
        ("man -o new.png --clip wlak", 1, "did you mean \"walk\""),
        ("man -o new.png --clip-index 11", 1, "no clip 11"),
        ("man -o man --rest", 1, "it is an input"),
        ("man -o nowhere/new.png --rest", 1, "folder doesn't exist"),
        ("out.png -o new.png", 1, "out.png"),
        ("man -o new.glb", 2, ".png"),
        ("man -o new.png --frames 0", 2, "--frames"),
        ("man -o new.png --view below", 2, "YAW,PITCH"),
    ] {
        assert!(sinew(folder, &format!("render {arguments}"), status).contains(message), "{arguments}");
    }
    assert!(!folder.join("new.png").exists());
}

fn count(picture: &Pixmap, is: impl Fn([u8; 3]) -> bool) -> usize {
    picture.pixels().iter().filter(|it| is([it.red(), it.green(), it.blue()])).count()
}

#[test]
fn render_opens_rig_files_and_draws_what_the_runtime_does() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    let man = "sources = 'builtin:humanoid'\nclips.walk = { loop = true, velocity = 'feet', events = 'feet' }\nfeet = {}\n";
    let retargeted =
        "sources = 'builtin:giant'\n[retarget.man]\nsources = 'builtin:humanoid'\ntakes = 'walk'\n";
    for (name, text) in [
        ("man", man.into()),
        (
            "dusty",
            format!(
                "{man}particles.dust = {{ emitters = [{{ joint = 'LeftFoot', event = 'LeftFoot' }}], count = 40, lifetime = 2 }}"
            ),
        ),
        ("live", "sources = 'builtin:giant'\nlive_retarget.source = 'man.toml'".into()),
        ("giant", retargeted.into()),
        ("sunk", format!("{retargeted}lock_feet = false\noffsets.Hips.shift = [0, -0.3, 0]")),
    ] {
        std::fs::write(folder.join(format!("{name}.toml")), text).unwrap();
    }
    let draw = |options: &str| {
        sinew(folder, &format!("render {options} --frames 2 -o out.png"), 0);
        Pixmap::load_png(folder.join("out.png")).unwrap()
    };
    let walk: Pixmap = draw("man.toml");
    assert!(walk == draw("man.toml --clip w* --meshes B*"));
    for other in [
        "dusty.toml",
        "man.toml --ground stairs",
        "live.toml --source man.toml",
        "builtin:humanoid --clip [wr]*",
    ] {
        assert!(walk != draw(other), "{other}");
    }
    let giant: Pixmap = draw("giant.toml");
    assert!(giant != draw("giant.toml --beside") && giant != draw("giant.toml --beside man.toml"));
    let red = |picture: &Pixmap| {
        count(picture, |[red, green, blue]| red / 2 > green.max(blue) && green.abs_diff(blue) < 25)
    };
    assert!(red(&draw("sunk.toml")) > red(&giant) + 200, "{} {}", red(&draw("sunk.toml")), red(&giant));
    for (arguments, message) in [
        ("giant.toml --ground slope", "[feet]"),
        ("man.toml --beside", "retargeted from"),
        ("man.toml --flock 2", "flock"),
    ] {
        assert!(sinew(folder, &format!("render {arguments} -o new.png"), 1).contains(message), "{arguments}");
    }
}
