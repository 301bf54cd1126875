//! The size of the crowd, its budget, and where a frame's time goes.

use eframe::egui::{Align2, Color32, Mesh, Rect, Sense, Shape, Slider, Ui, pos2, vec2};
use sinew_runtime::Stage;

use super::{bar, heading};
use crate::play::{BudgetKind, Crowd, CrowdSettings, FrameTimes};
use crate::session::Session;
use crate::theme;

fn stage_color(stage: usize) -> Color32 {
    use theme::{BLUE, CYAN, FAINT, GREEN, ORANGE, PINK, RED, TEXT, VIOLET, YELLOW};
    let colors = [CYAN, YELLOW, BLUE, VIOLET, PINK, GREEN, ORANGE, RED, FAINT, TEXT];
    colors[stage % colors.len()]
}

pub(super) fn show(ui: &mut Ui, session: &mut Session) {
    let settings: &mut CrowdSettings = &mut session.crowd_settings;
    ui.spacing_mut().slider_width = 140.0;
    heading(ui, "Size");
    let most: usize = CrowdSettings::max_count(&session.asset);
    ui.add(
        Slider::new(&mut settings.count, 1..=most)
            .logarithmic(true)
            .update_while_editing(false)
            .text("characters"),
    );
    ui.add(Slider::new(&mut settings.workers, 1..=CrowdSettings::max_workers()).text("workers"));
    ui.add(
        Slider::new(&mut settings.solid, 0..=most)
            .logarithmic(true)
            .update_while_editing(false)
            .text("drawn in full"),
    )
    .on_hover_text("The nearest. The others are drawn as a few plain bones.");

    if session.asset.played().flock_record().is_some() {
        ui.checkbox(&mut settings.flocks, "Walk as a flock");
    }

    heading(ui, "Budget");
    ui.horizontal(|ui| {
        ui.selectable_value(&mut settings.budget, BudgetKind::Unlimited, "Unlimited");
        ui.selectable_value(&mut settings.budget, BudgetKind::Milliseconds, "Milliseconds");
        ui.selectable_value(&mut settings.budget, BudgetKind::Joints, "Joints");
    });
    let limit = match settings.budget {
        BudgetKind::Unlimited => None,
        BudgetKind::Milliseconds => {
            Some(Slider::new(&mut settings.milliseconds, 0.05..=50.0).text("ms a frame"))
        }
        BudgetKind::Joints => {
            Some(Slider::new(&mut settings.joints, 100..=10_000_000).text("joints a frame"))
        }
    };
    if let Some(limit) = limit {
        ui.add(limit.logarithmic(true));
        ui.add(Slider::new(&mut settings.max_interval, 1..=60).text("longest interval")).on_hover_text(
            "Everyone is posed at least once in this many frames. The nearest are posed most often.",
        );
    }
    ui.checkbox(&mut settings.cull, "Pose only those in view");
    if let Some(crowd) = &session.crowd {
        figures(ui, crowd);
    }
}

fn figures(ui: &mut Ui, crowd: &Crowd) {
    let ((frame, stages), stats) = (crowd.mean, crowd.stats);
    heading(ui, "Frame");
    ui.label(format!(
        "{:.2} ms, {:.0} ns a character",
        1e3 * frame,
        1e9 * frame / crowd.members.len() as f64
    ));
    ui.label(format!("{} of {} posed", stats.characters_posed, crowd.members.len()));
    ui.label(format!("{} in view, {} clips sampled", crowd.in_view.len(), stats.clips_sampled));
    let (memory, backend) = crowd.stage.read(|world| (world.memory(), world.backend()));
    let (all, output) = (memory.kinds().map(|kind| kind.1).sum::<usize>(), memory.output);
    let [world, output] = [all - output, output].map(|count| theme::bytes(count as u64));
    ui.label(format!("{world} of world, {output} of palettes, {}", backend.name()));
    if cfg!(debug_assertions) {
        ui.colored_label(theme::YELLOW, "This is a debug build: use --release to measure.");
    }

    heading(ui, "Time per stage, on all workers");
    let total: f64 = stages.iter().sum();
    for (index, (stage, seconds)) in Stage::ALL.iter().zip(stages).enumerate().filter(|(_, it)| it.1 > 0.0) {
        let color: Color32 = stage_color(index).gamma_multiply(0.55);
        bar(ui, (seconds / total) as f32, color, stage.name(), &format!("{:.3} ms", 1e3 * seconds));
    }
}

/// A row for each worker, through the latest frame. Gaps are time spent waiting.
pub(super) fn workers(ui: &mut Ui, times: &FrameTimes) {
    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::hover());
    painter.rect_filled(response.rect, 3, theme::WELL);
    let rect = Rect::from_min_max(response.rect.min + vec2(64.0, 6.0), response.rect.max - vec2(8.0, 18.0));
    let (pitch, mut mesh) = (rect.height() / times.workers.len() as f32, Mesh::default());
    for (worker, slices) in times.workers.iter().enumerate() {
        let (floor, width) = (rect.top() + pitch * (worker + 1) as f32, rect.width() / slices.len() as f32);
        if worker % (12.0 / pitch).ceil().max(1.0) as usize == 0 {
            let place = pos2(rect.left() - 8.0, floor - 0.45 * pitch);
            painter.text(
                place,
                Align2::RIGHT_CENTER,
                format!("worker {worker}"),
                theme::small(),
                theme::FAINT,
            );
        }
        for (index, shares) in slices.iter().enumerate() {
            let mut top: f32 = floor;
            for (stage, share) in shares.iter().enumerate().filter(|(_, share)| **share > 0.0) {
                let size = vec2(width, 0.9 * pitch * share);
                top -= size.y;
                mesh.add_colored_rect(
                    Rect::from_min_size(pos2(rect.left() + width * index as f32, top), size),
                    stage_color(stage),
                );
            }
        }
    }
    painter.add(Shape::mesh(mesh));
    painter.text(rect.left_bottom() + vec2(0.0, 3.0), Align2::LEFT_TOP, "0", theme::small(), theme::FAINT);
    let end = format!("{:.3} ms", 1e3 * times.seconds);
    painter.text(rect.right_bottom() + vec2(0.0, 3.0), Align2::RIGHT_TOP, end, theme::small(), theme::FAINT);
}
