//! Changes that the user drags into the rig file, and their undoing. Each is saved at once, and the reload shows it.

use eframe::egui::{Button, Key, Modifiers, Ui};
use sinew_tools::Result;
use sinew_tools::rig::RigText;

use crate::asset::Asset;

/// The file before a change, and after it.
type Change = [RigText; 2];

#[derive(Default)]
pub struct Editor {
    done: Vec<Change>,
    undone: Vec<Change>,
    /// Whether the latest save has yet to be baked, so that what is on screen is older than the file.
    pub is_ahead: bool,
}

impl Editor {
    pub fn can_edit(&self, asset: &Asset) -> bool {
        asset.text.is_some() && !self.is_ahead
    }

    /// Saves what `edit` makes of the text that `asset` was baked from, unless the file has changed since.
    pub fn apply(&mut self, asset: &Asset, edit: impl FnOnce(&RigText) -> Result<RigText>) -> Result<()> {
        let Some(before) = asset.text.clone() else { return Ok(()) };
        let after: RigText = edit(&before)?;
        if after != before {
            after.save_over(&before)?;
            self.done.push([before, after]);
            (self.undone, self.is_ahead) = (Vec::new(), true);
        }
        Ok(())
    }

    /// Takes the latest change back, or with `redoes` makes the latest that was taken back again.
    pub fn undo(&mut self, redoes: bool) -> Result<()> {
        let (from, to) =
            if redoes { (&mut self.undone, &mut self.done) } else { (&mut self.done, &mut self.undone) };
        let Some([before, after]) = from.last().cloned() else { return Ok(()) };
        before.save_over(&after)?;
        from.pop();
        to.push([after, before]);
        self.is_ahead = true;
        Ok(())
    }

    /// Undo and Redo, with their keys, once there has been a change.
    pub fn buttons(&mut self, ui: &mut Ui) -> Result<()> {
        if self.done.is_empty() && self.undone.is_empty() {
            return Ok(());
        }
        let is_typing: bool = ui.ctx().egui_wants_keyboard_input();
        // A shortcut also matches with Shift held, so the one that has Shift is asked first.
        let [redoes, undoes] = [Modifiers::COMMAND | Modifiers::SHIFT, Modifiers::COMMAND]
            .map(|modifiers| !is_typing && ui.input_mut(|input| input.consume_key(modifiers, Key::Z)));
        if ui.add_enabled(!self.done.is_empty(), Button::new("Undo")).on_hover_text("Ctrl+Z").clicked()
            || undoes
        {
            self.undo(false)?;
        }
        if ui
            .add_enabled(!self.undone.is_empty(), Button::new("Redo"))
            .on_hover_text("Ctrl+Shift+Z")
            .clicked()
            || redoes
        {
            self.undo(true)?;
        }
        Ok(())
    }
}
