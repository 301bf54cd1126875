//! Dragging events and colliders into the rig file.

use std::fs;

use crate::file;
use crate::window::Window;

const RIG: &str = "# Our hero.\r
sources = ['builtin:humanoid']\r
[clips.wave]   # by hand\r
events = [ { name = 'hello',  frame = 20 } ]\r
[colliders]\r
skull = { shape = 'sphere', joint = 'Head', offset = [0, 0.09, 0], radius = 0.12 } # roomy\r
";

#[test]
fn a_dragged_event_is_saved_alone_and_undone_but_never_over_another_edit() {
    let folder = tempfile::tempdir().unwrap();
    let path = file(&folder, "hero.toml", RIG);
    let (window, text) = (Window::open(&[&path]), || fs::read_to_string(&path).unwrap());
    // Its dot is at the left of its name.
    let [x, y] = window.find_in_timeline("hello");
    window.drag([x - 18, y], [x + 150, y]);
    window.find("Reload 1");
    let frame: String = window.find("wave: ").1.rsplit(' ').next().unwrap().into();
    let moved: String = RIG.replace("frame = 20", &format!("frame = {frame}"));
    assert!(text() == moved && moved != RIG, "{}", text());

    window.xdotool(&["key", "ctrl+z"]);
    window.find("Reload 2");
    assert_eq!(text(), RIG);
    window.click("Redo");
    window.find("Reload 3");
    assert_eq!(text(), moved);

    file(&folder, "hero.toml", format!("{moved}# Mine.\r\n"));
    window.find("Reload 4");
    window.click("Undo");
    window.find("edited meanwhile");
    assert!(text().ends_with("# Mine.\r\n"));
}

#[test]
fn a_dragged_collider_stays_where_it_is_dropped() {
    let folder = tempfile::tempdir().unwrap();
    let path = file(&folder, "hero.toml", RIG);
    let window = Window::open(&[&path]);
    window.click("Colliders");
    let [x, y] = window.find("skull").0;
    window.drag([x, y + 16], [x + 70, y + 56]);
    window.find("Reload 1");
    let [new_x, new_y] = window.find("skull").0;
    assert!(new_x.abs_diff(x + 70) + new_y.abs_diff(y + 40) < 4, "from {x}, {y} to {new_x}, {new_y}");
    let text: String = fs::read_to_string(&path).unwrap();
    assert!(
        text.starts_with(RIG.split("[0, 0.09").next().unwrap())
            && text.ends_with("], radius = 0.12 } # roomy\r\n")
    );
}
