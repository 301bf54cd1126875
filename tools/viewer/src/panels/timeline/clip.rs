//! The lanes of one clip: its events, ranges and markers, which can be dragged, and its contacts.

use eframe::egui::{Align2, Color32, CursorIcon, Rect, Sense, Stroke, Ui, pos2, vec2};
use sinew_tools::Result;
use sinew_tools::rig::EventMove;

use super::Ruler;
use crate::session::Session;
use crate::theme;

pub(super) fn show(ui: &Ui, ruler: &mut Ruler, session: &mut Session) -> Result<()> {
    let asset = session.asset.clone();
    let Some(clip) = session.clips.index().and_then(|index| asset.played().clip(index)) else {
        return Ok(());
    };
    let (motion, name) = (clip.motion(), |id: u32| asset.played().event_name(id).unwrap_or_default());
    let mut handles: Vec<(Rect, Color32, EventMove)> = Vec::new();
    let at = |list, id: u32, is_range: bool, time: f64| EventMove {
        list,
        name: name(id),
        is_range,
        from: time,
        to: time,
    };
    for (list, moments, color) in
        [("events", motion.events(), theme::YELLOW), ("markers", motion.markers(), theme::VIOLET)]
    {
        if !moments.is_empty() {
            let lane: Rect = ruler.lane();
            ruler.moments(lane, moments.iter().map(|it| (it.time, name(it.name))), color);
            handles.extend(moments.iter().map(|it| (lane, color, at(list, it.name, false, it.time))));
        }
    }
    let mut lanes: Vec<(u32, Rect)> = Vec::new();
    for range in motion.ranges() {
        let lane: Rect = lanes.iter().find(|it| it.0 == range.name).map_or_else(|| ruler.lane(), |it| it.1);
        lanes.push((range.name, lane));
        let bar: Rect = ruler.stretch(lane, [range.start, range.end]);
        ruler.painter.rect_filled(bar, 2, theme::ORANGE.gamma_multiply(0.4));
        ruler.painter.text(
            bar.left_center() + vec2(6.0, 0.0),
            Align2::LEFT_CENTER,
            name(range.name),
            theme::small(),
            theme::TEXT,
        );
        handles.extend(
            [range.start, range.end].map(|time| (lane, theme::ORANGE, at("events", range.name, true, time))),
        );
    }
    for foot in motion.contacts().chunk_by(|a, b| a.joint == b.joint) {
        let lane: Rect = ruler.lane();
        // A contact that passes the end of a loop goes on at its start.
        let stretches =
            foot.iter().flat_map(|it| [0.0, clip.duration()].map(|shift| [it.start - shift, it.end - shift]));
        for planted in stretches.map(|times| ruler.stretch(lane, times)).filter(Rect::is_positive) {
            ruler.painter.rect_filled(planted, 2, theme::GREEN.gamma_multiply(0.35));
        }
        let foot: &str = asset.played_joint_name(foot[0].joint as usize);
        ruler.painter.text(
            lane.left_center() + vec2(4.0, 0.0),
            Align2::LEFT_CENTER,
            foot,
            theme::small(),
            theme::GREEN,
        );
    }

    // The clips of a body that is retargeted live are in another rig file.
    let can_edit: bool = session.editor.can_edit(&asset) && !asset.is_retargeted();
    for (index, (lane, color, moved)) in handles.into_iter().enumerate().filter(|_| can_edit) {
        let rect =
            Rect::from_center_size(pos2(ruler.x(moved.from), lane.center().y), vec2(12.0, lane.height()));
        let response = ui.interact(rect, ui.scope_id().with(("event", index)), Sense::CLICK | Sense::DRAG);
        let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        let Some(pointer) = response.interact_pointer_pos() else { continue };
        // The pose follows the drag, so that the right frame can be found by eye.
        let to: f64 =
            if response.dragged() || response.drag_stopped() { ruler.time(pointer.x) } else { moved.from };
        session.seek(to)?;
        ruler.painter.circle(pos2(ruler.x(to), lane.center().y), 5.0, color, Stroke::new(1.0, theme::TEXT));
        if response.drag_stopped() {
            session.editor.apply(&asset, |text| text.with_event_moved(clip, EventMove { to, ..moved }))?;
        }
    }
    Ok(())
}
