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
