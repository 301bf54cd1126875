//! A blend space: its samples, its triangles and a point to drag.

use eframe::egui::emath::RectTransform;
use eframe::egui::{Align2, CursorIcon, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use sinew_runtime::{BlendSpace, PlayingClip, SpaceSample};
use sinew_tools::Result;
use sinew_tools::outline::node_name;

use crate::play::GraphPlayer;
use crate::theme;

pub(super) fn show(ui: &mut Ui, space: &BlendSpace, player: &mut GraphPlayer) -> Result<()> {
    let (axes, samples) = (Vec::from_iter(space.axes()), Vec::from_iter(space.samples()));
    let is_plane: bool = axes.len() == 2;
    let size = vec2(ui.available_width(), if is_plane { 190.0 } else { 62.0 });
    let (response, painter) = ui.allocate_painter(size, Sense::CLICK | Sense::DRAG);
    painter.rect_filled(response.rect, 3, theme::WELL);

    let at = |sample: &SpaceSample| pos2(sample.position[0], if is_plane { sample.position[1] } else { 0.0 });
    let hull = Rect::from_points(&Vec::from_iter(samples.iter().map(at)));
    let hull = hull.expand2(vec2((hull.width() <= 0.0).into(), (hull.height() <= 0.0).into()));
    let inner: Rect = response.rect.shrink2(vec2(32.0, 30.0));
    let to_screen = RectTransform::from_to(hull, Rect::from_min_max(inner.left_bottom(), inner.right_top()));
    if let Some(pointer) = response.interact_pointer_pos() {
        let point: Pos2 = to_screen.inverse() * response.rect.clamp(pointer);
        for (axis, index) in axes.iter().enumerate().filter_map(|(axis, index)| Some((axis, (*index)?))) {
            let Some([low, high]) = player.graph().parameters().nth(index).map(|it| it.range) else {
                continue;
            };
            player.set(index, point[axis].max(low.min(hull.min[axis])).min(high.max(hull.max[axis])))?;
        }
    }
    // An axis that an expression gives has no value to show.
    let point = |value: &dyn Fn(usize) -> Option<f32>| {
        let coordinate = |axis: usize| axes.get(axis).map_or(Some(0.0), |parameter| value((*parameter)?));
        Some(to_screen * pos2(coordinate(0)?, coordinate(1)?))
    };
    let (asked, smoothed) = (
        point(&|index| player.controls.get(index).copied()),
        point(&|index| player.actor.parameter(index).ok()),
    );

    let places: Vec<Pos2> = samples.iter().map(|sample| to_screen * at(sample)).collect();
    let mut unplaced: Option<Pos2> = smoothed;
    for corners in
        space.triangles().filter_map(|[a, b, c]| Some([*places.get(a)?, *places.get(b)?, *places.get(c)?]))
    {
        if unplaced.take_if(|point| holds(corners, *point)).is_some() {
            let mut fill = eframe::egui::Mesh::default();
            corners
                .into_iter()
                .for_each(|corner| fill.colored_vertex(corner, theme::FILL.gamma_multiply(0.5)));
            fill.add_triangle(0, 1, 2);
            painter.add(Shape::mesh(fill));
        }
        painter.extend(
            [0, 1, 2].map(|side| {
                Shape::line_segment([corners[side], corners[(side + 1) % 3]], (1.0, theme::LINE))
            }),
        );
    }
    if space.triangles().len() == 0 {
        painter.extend(places.array_windows().map(|&ends| Shape::line_segment(ends, (1.0, theme::LINE))));
    }
    let (playing, pack, graph): (Vec<PlayingClip>, _, _) =
        (player.actor.playing(), player.actor.asset().played(), player.graph());
    for (sample, &place) in samples.iter().zip(&places) {
        let own = playing.iter().filter(|it| Some(it.clip) == sample.clip && it.mask.is_none());
        painter.circle_filled(
            place,
            3.0 + 7.0 * own.map(|it| it.weight).sum::<f32>().min(1.0).sqrt(),
            theme::BLUE,
        );
        let clip = sample.clip.and_then(|clip| pack.clip(clip));
        let name: String = clip.map_or_else(|| node_name(graph, sample.node), |clip| clip.name().into());
        painter.text(place - vec2(0.0, 18.0), Align2::CENTER_CENTER, name, theme::small(), theme::TEXT);
    }
    let keep_in = |point: Pos2| response.rect.shrink(6.0).clamp(point);
    smoothed.map(|point| painter.circle_filled(keep_in(point), 4.0, theme::ORANGE));
    asked.map(|point| painter.circle_stroke(keep_in(point), 7.0, Stroke::new(2.0, theme::ORANGE)));

    let name = |axis: &Option<usize>| {
        axis.and_then(|it| graph.parameters().nth(it)).map_or("an expression", |it| it.name)
    };
    let caption = ["across", "up"].iter().zip(&axes).map(|(way, axis)| format!("{way}: {}", name(axis)));
    let corner: Pos2 = response.rect.right_bottom() - vec2(5.0, 2.0);
    painter.text(
        corner,
        Align2::RIGHT_BOTTOM,
        Vec::from_iter(caption).join(", "),
        theme::small(),
        theme::FAINT,
    );
    response.on_hover_cursor(CursorIcon::Crosshair);
    Ok(())
}

fn holds(corners: [Pos2; 3], point: Pos2) -> bool {
    let sides =
        [0, 1, 2].map(|side| (corners[(side + 1) % 3] - corners[side]).rot90().dot(point - corners[side]));
    sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0)
}
