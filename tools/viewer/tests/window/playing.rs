//! The keyboard, the ground and the mouse's pull.

use crate::window::Window;
use crate::{BODY, see_body};

#[test]
fn the_keys_run_the_character_up_the_stairs() {
    let window = Window::open(&[]);
    let level = see_body(&window);
    window.click("stairs");
    window.see("the steps", |picture| picture.difference(&level) > 10 * BODY);
    window.xdotool(&["keydown", "s", "keydown", "shift"]);
    window.find("run 100%");
    window.xdotool(&["keyup", "shift", "keyup", "s"]);
    window.find("movement: in standing");
    window.xdotool(&["key", "1"]);
    window.find("none to waving, when `greet`");
    window.click("Pause");
    // The camera has climbed with it.
    see_body(&window);
}

#[test]
fn a_drag_with_ctrl_pulls_the_ragdoll() {
    let window = Window::open(&[]);
    window.click("Clips");
    window.click("Follow");
    window.click("Limp");
    let is_body = |pixel: [u8; 3]| pixel.iter().all(|&channel| channel > 150);
    let [x, y] = see_body(&window).centre(is_body).unwrap().map(|it| it as i32);
    window.xdotool(&["keydown", "ctrl"]);
    window.point_at([x, y]);
    window.button("mousedown", 1);
    window.point_at([x + 250, y - 40]);
    window
        .wait("the body to follow", || window.picture().centre(is_body).filter(|it| it[0] as i32 > x + 170));
}
