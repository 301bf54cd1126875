//! The list of clips, with the size and the worst error of each.

use eframe::egui::{Align2, Color32, FontId, Response, ScrollArea, Sense, Ui, pos2, vec2};
use sinew_runtime::{Clip, ClipKind};
use sinew_tools::Result;

use crate::play::ClipPlayer;
use crate::theme;

const ROW_HEIGHT: f32 = 18.0;
/// From the right edge to that of each column of figures.
const COLUMNS: [f32; 3] = [126.0, 70.0, 8.0];

pub(super) fn show(ui: &mut Ui, player: &mut ClipPlayer, search: &mut String) -> Result<()> {
    let (matches, asset) = (super::search_field(ui, search), player.actor.asset().clone());
    let found = asset.played().clips().enumerate().filter(|(_, clip)| matches(clip.name()));
    let found: Vec<Option<(usize, Clip)>> =
        found.map(Some).chain(search.is_empty().then_some(None)).collect();
    let count: String =
        format!("{} of {} clips", found.iter().flatten().count(), asset.played().clips().len());
    row(ui, &count, ["length", "size", "error"].map(String::from), theme::FAINT, None);

    let mut chosen = None;
    let mut list = ScrollArea::vertical().id_salt("clips").auto_shrink(false);
    // A new pack, or a new search, scrolls to the clip that is playing.
    let (id, contents) = (ui.scope_id().with("contents"), (asset.played().hash(), found.len()));
    if ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id), contents)) != contents {
        let place: usize = found.iter().position(|entry| entry.unzip().0 == player.index()).unwrap_or(0);
        let offset: f32 =
            place as f32 * (ROW_HEIGHT + ui.spacing().item_spacing.y) - ui.available_height() / 2.0;
        list = list.vertical_scroll_offset(offset.max(0.0));
    }
    list.show_rows(ui, ROW_HEIGHT, found.len(), |ui, rows| {
        for entry in &found[rows] {
            let (index, clip) = entry.unzip();
            let figures = clip.map_or_else(Default::default, |clip| {
                let error = format!("{:.3} mm", 1000.0 * clip.max_error());
                [format!("{:.2} s", clip.duration()), theme::bytes(clip.bytes()), error]
            });
            let name: &str = clip.map_or("(rest pose)", |clip| clip.name());
            let response = row(ui, name, figures, theme::TEXT, Some(index == player.index()));
            if response.on_hover_text(clip.map_or_else(|| "No clip".into(), describe)).clicked() {
                chosen = Some(index);
            }
        }
    });
    chosen.map_or(Ok(()), |index| player.select(index))
}

fn describe(clip: Clip) -> String {
    let notes = [
        (clip.is_looping(), ", a loop"),
        (clip.kind() != ClipKind::Pose, ", additive: shown on the rest pose"),
        (clip.motion().has_root_motion(), ", with root motion"),
    ];
    let notes: String = notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
    format!("{}: {} frames{notes}", clip.name(), clip.frame_count())
}

/// `selected` is `None` for the head of the table.
fn row(ui: &mut Ui, name: &str, figures: [String; 3], color: Color32, selected: Option<bool>) -> Response {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
    let rect = response.rect;
    if selected.is_some_and(|selected| selected || response.hovered()) {
        painter.rect_filled(rect, 2, if selected == Some(true) { theme::FILL } else { theme::LINE });
    }
    let font = FontId::proportional(12.5);
    let width: f32 = painter.layout_no_wrap(name.into(), font.clone(), color).size().x;
    let name: String = shortened(name, (rect.width() - COLUMNS[0] - 42.0) / width);
    painter.text(rect.left_center() + vec2(4.0, 0.0), Align2::LEFT_CENTER, name, font, color);
    for (figure, column) in figures.into_iter().zip(COLUMNS) {
        painter.text(
            pos2(rect.right() - column, rect.center().y),
            Align2::RIGHT_CENTER,
            figure,
            theme::small(),
            theme::FAINT,
        );
    }
    response
}

/// Cut to this share of its length. The middle goes, as long names mostly differ at their ends.
fn shortened(name: &str, share: f32) -> String {
    let letters: Vec<char> = name.chars().collect();
    if share >= 1.0 {
        return name.into();
    }
    let kept: usize = ((letters.len() as f32 * share) as usize).saturating_sub(2);
    letters[..kept / 3].iter().chain(&['…']).chain(&letters[letters.len() - (kept - kept / 3)..]).collect()
}
