//! The keyboard.

use eframe::egui::{Key, Ui};
use glam::Vec3;
use sinew_tools::Result;

use crate::play::Wish;
use crate::session::{Session, Tab};

const TRIGGERS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];

/// `seconds` are those of the coming frame.
pub fn shortcuts(ui: &Ui, session: &mut Session, seconds: f32) -> Result<()> {
    let is_typing: bool = ui.ctx().egui_wants_keyboard_input();
    let presses = |key: Key| if is_typing { 0 } else { ui.input(|input| input.num_presses(key)) };
    session.playing ^= presses(Key::Space) % 2 == 1;
    session.layout.shows_diagram ^= presses(Key::G) % 2 == 1;
    if presses(Key::F) > 0 {
        session.frame_camera();
    }
    if presses(Key::Escape) > 0 {
        session.explanation = None;
    }
    if let Some(graph) = session.graph.as_mut().filter(|_| session.tab == Tab::Graph) {
        (0..).zip(TRIGGERS).filter(|it| presses(it.1) > 0).try_for_each(|(number, _)| graph.fire(number))?;
        let is_down = |key: Key| {
            f32::from(!is_typing && ui.input(|input| input.key_down(key) && !input.modifiers.command))
        };
        let [right, ahead] = session.camera.level_axes();
        let way: Vec3 =
            right * (is_down(Key::D) - is_down(Key::A)) + ahead * (is_down(Key::W) - is_down(Key::S));
        let is_steered: bool = way != Vec3::ZERO;
        // Once the keys are up and it has been told to stop, the sliders are in charge again.
        if std::mem::replace(&mut session.layout.was_steered, is_steered) || is_steered {
            let wish = Wish { way: way.normalize_or_zero(), runs: ui.input(|input| input.modifiers.shift) };
            graph.steer(wish, seconds * session.speed as f32)?;
            session.playing |= is_steered;
        }
    }
    (0..presses(Key::ArrowLeft)).try_for_each(|_| session.step(false))?;
    (0..presses(Key::ArrowRight)).try_for_each(|_| session.step(true))
}
