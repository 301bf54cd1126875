//! The lanes of a history: findings, states, parameters, clips, slots, events and contacts.

use eframe::egui::{
    Align2, Color32, CursorIcon, Mesh, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, pos2, vec2,
};
use sinew_runtime::Graph;
use sinew_tools::Result;
use sinew_tools::check::Finding;
use sinew_tools::outline::{node_name, state_name};
use sinew_tools::why::{Reason, Subject};

use super::ruler::LANE;
use super::{GUTTER, Ruler};
use crate::panels::{recording, why};
use crate::play::{Actor, History, Moment};
use crate::session::{Session, Tab};
use crate::theme;

/// What the lanes leave for the plot under them, at least.
const PLOT_HEIGHT: f32 = 56.0;
/// In points: how wide a column is that shows one moment.
const COLUMN: f32 = 1.0;

struct Lanes<'l> {
    ui: &'l Ui,
    /// Its rectangle starts at the next lane, and its painter is clipped to the lanes that can be seen.
    ruler: Ruler,
    history: &'l History,
    actor: &'l Actor,
    /// The moment under each column of the screen, with that column's left edge.
    columns: Vec<(f32, &'l Moment)>,
    /// Those of the span, with their times.
    reasons: Vec<(f64, &'l Reason)>,
    /// The time and the text of the mark that has been clicked.
    clicked: Option<(f64, String)>,
}

/// Takes what it needs off the top of `ruler`. Lanes that don't fit are scrolled with the wheel.
pub(super) fn show(ui: &Ui, response: &Response, ruler: &mut Ruler, session: &mut Session) -> Result<()> {
    let Some(history) = session.history() else { return Ok(()) };
    let (room, scroll) =
        (ruler.rect.with_max_y(ruler.rect.bottom() - PLOT_HEIGHT), session.layout.lane_scroll);
    let [left, right] = history.span().map(|time| ruler.x(time).clamp(room.left(), room.right()));
    let places = (0..=((right - left) / COLUMN) as usize).map(|column| left + column as f32 * COLUMN);
    let moments = history.between(ruler.span);
    let mut lanes = Lanes {
        ui,
        ruler: Ruler {
            painter: ruler.painter.with_clip_rect(room.expand2(vec2(GUTTER + 8.0, 0.0))),
            rect: room.with_min_y(room.top() - scroll).with_max_y(f32::MAX),
            span: ruler.span,
        },
        history,
        actor: session.actor(),
        columns: places.map(|x| (x, &history.moments()[history.index_at(ruler.time(x))])).collect(),
        reasons: moments
            .flat_map(|moment| moment.reasons.iter().map(|reason| (moment.time, reason)))
            .collect(),
        clicked: None,
    };
    let tape = session.tape.as_ref().filter(|_| session.tab == Tab::Recording);
    tape.and_then(|tape| tape.recorded.findings.as_deref()).into_iter().for_each(|all| lanes.findings(all));
    let graph: Option<&Graph> = lanes.actor.asset().graph().filter(|_| lanes.actor.runs_graph());
    graph.into_iter().for_each(|graph| lanes.states_and_parameters(graph));
    lanes.clips();
    graph.into_iter().for_each(|graph| lanes.slots(graph));
    lanes.events_and_contacts();

    let (height, clicked) = (lanes.ruler.rect.top() + scroll - room.top(), lanes.clicked);
    if height > room.height() {
        let share = |offset: f32| room.top() + room.height() * offset / height;
        ruler.painter.vline(
            room.right() + 5.0,
            share(scroll)..=share(scroll + room.height()),
            Stroke::new(3.0, theme::LINE),
        );
    }
    let wheel: f32 =
        if response.contains_pointer() { ui.input(|input| input.smooth_scroll_delta().y) } else { 0.0 };
    session.layout.lane_scroll = (scroll - wheel).min(height - room.height()).max(0.0);
    ruler.rect.min.y += height.min(room.height());
    clicked.map_or(Ok(()), |(time, text)| session.explain(time, text))
}

impl Lanes<'_> {
    /// The next lane, with its name written, unless it is scrolled out of sight.
    fn lane(&mut self, name: &str, color: Color32) -> Option<Rect> {
        let lane: Rect =
            Some(self.ruler.lane()).filter(|lane| lane.intersects(self.ruler.painter.clip_rect()))?;
        let gutter: Rect = lane.with_min_x(lane.left() - GUTTER).with_max_x(lane.left() - 6.0);
        self.ruler.painter.with_clip_rect(gutter).text(
            gutter.left_center(),
            Align2::LEFT_CENTER,
            name,
            theme::small(),
            color,
        );
        Some(lane)
    }

    /// A bar for each run of moments in which `of` gives the same, with the `name` of that.
    fn runs(&self, lane: Rect, of: impl Fn(&Moment) -> Option<usize>, name: impl Fn(usize) -> String) {
        for run in self.columns.chunk_by(|a, b| of(a.1) == of(b.1)) {
            let Some(number) = of(run[0].1) else { continue };
            let bar: Rect =
                lane.with_min_x(run[0].0).with_max_x(run[run.len() - 1].0 + COLUMN).shrink2(vec2(0.0, 1.0));
            let color: Color32 = [theme::BLUE, theme::VIOLET, theme::CYAN, theme::PINK][number % 4];
            self.ruler.painter.rect_filled(bar, 1, color.gamma_multiply(0.35));
            if bar.width() > 2.0 * LANE {
                let place: Pos2 = bar.left_center() + vec2(7.0, 0.0);
                self.ruler.painter.with_clip_rect(bar).text(
                    place,
                    Align2::LEFT_CENTER,
                    name(number),
                    theme::small(),
                    theme::TEXT,
                );
            }
        }
    }

    /// Each column filled to the share that `of` gives.
    fn levels(&self, lane: Rect, color: Color32, of: impl Fn(&Moment) -> f32) {
        let mut mesh = Mesh::default();
        for &(x, moment) in &self.columns {
            let top: f32 = lane.bottom() - 1.0 - (LANE - 2.0) * of(moment).clamp(0.0, 1.0);
            mesh.add_colored_rect(
                Rect::from_x_y_ranges(x..=x + COLUMN, top..=lane.bottom() - 1.0),
                color.gamma_multiply(0.45),
            );
        }
        self.ruler.painter.add(mesh);
    }

    /// A diamond for each of the rising `marks`, which a click goes to.
    fn marks(&mut self, lane: Rect, marks: impl IntoIterator<Item = (f64, Color32, String)>) {
        let mut free: f32 = lane.left() - 1.0;
        for (time, color, text) in marks {
            let centre: Pos2 = pos2(self.ruler.x(time), lane.center().y);
            if centre.x < free || centre.x > lane.right() + 1.0 {
                continue;
            }
            free = centre.x + 2.0;
            let corners =
                [vec2(0.0, -6.0), vec2(4.5, 0.0), vec2(0.0, 6.0), vec2(-4.5, 0.0)].map(|step| centre + step);
            self.ruler.painter.add(Shape::convex_polygon(
                corners.into(),
                color,
                Stroke::new(1.0, theme::WELL),
            ));
            let rect =
                Rect::from_center_size(centre, vec2(10.0, LANE)).intersect(self.ruler.painter.clip_rect());
            let response =
                self.ui.interact(rect, self.ui.scope_id().with((time.to_bits(), &text)), Sense::CLICK);
            if response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(&text).clicked() {
                self.clicked = Some((time, text));
            }
        }
    }

    fn reasons(&mut self, lane: Rect, is_own: impl Fn(Subject) -> bool) {
        let own = self.reasons.iter().filter(|(_, reason)| is_own(reason.subject));
        self.marks(
            lane,
            Vec::from_iter(own.map(|&(time, reason)| (time, why::color_of(reason), reason.text.clone()))),
        );
    }

    fn findings(&mut self, all: &[Finding]) {
        let Some(lane) = self.lane("findings", theme::RED) else { return };
        let mut marks = Vec::from_iter(
            all.iter().filter_map(|it| Some((it.moment.as_ref()?.time, theme::RED, recording::describe(it)))),
        );
        marks.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.marks(lane, marks);
    }

    fn states_and_parameters(&mut self, graph: &Graph) {
        for node in (0..graph.node_names().len()).filter(|&node| graph.tables().nodes[node].is_switch()) {
            let Some(lane) = self.lane(&node_name(graph, node), theme::TEXT) else { continue };
            let state = |moment: &Moment| moment.states.iter().find(|it| it.0 == node).map(|it| it.1);
            self.runs(lane, state, |state| state_name(graph, node, state));
            self.reasons(
                lane,
                |subject| matches!(subject, Subject::Transition { node: own, .. } if own == node),
            );
        }
        for (index, parameter) in graph.parameters().enumerate() {
            let Some(lane) = self.lane(parameter.name, theme::ORANGE) else { continue };
            let value = |moment: &Moment| moment.parameters.get(index).copied().unwrap_or(0.0);
            let values = self.columns.iter().map(|column| value(column.1));
            let [low, high] = values.fold(parameter.range, |[low, high], it| [low.min(it), high.max(it)]);
            self.levels(lane, theme::ORANGE, |moment| {
                (value(moment) - low) / (high - low).max(f32::MIN_POSITIVE)
            });
            if parameter.kind == sinew_runtime::ParameterKind::Trigger {
                // One frame's trigger can fall between two columns.
                let fired = self.history.between(self.ruler.span).filter(|moment| value(moment) != 0.0);
                self.ruler.moments(lane, fired.map(|moment| (moment.time, "")), theme::ORANGE);
            }
            self.reasons(lane, |subject| subject == Subject::UnusedTrigger { parameter: index });
        }
    }

    /// Those that play within the span.
    fn clips(&mut self) {
        let clips =
            self.columns.iter().flat_map(|column| &column.1.clips).filter(|it| it.1 > 0.0).map(|it| it.0);
        for clip in std::collections::BTreeSet::from_iter(clips) {
            let Some(lane) = self.lane(&self.actor.clip_name(clip), theme::BLUE) else { continue };
            self.levels(lane, theme::BLUE, |moment| {
                moment.clips.iter().filter(|it| it.0 == clip).map(|it| it.1).sum()
            });
        }
    }

    fn slots(&mut self, graph: &Graph) {
        for (slot, name) in graph.slot_names().enumerate() {
            let Some(lane) = self.lane(&format!("slot {name}"), theme::VIOLET) else { continue };
            self.runs(lane, |moment| *moment.slots.get(slot)?, |clip| self.actor.clip_name(clip));
        }
    }

    fn events_and_contacts(&mut self) {
        let (actor, moments) = (self.actor, self.history.between(self.ruler.span));
        if let Some(lane) = self.lane("events", theme::YELLOW) {
            actor.stage.read(|world| {
                let name = |id: u32| world.event_name(0, id).unwrap_or_default();
                let events =
                    moments.flat_map(|moment| moment.events.iter().map(|&id| (moment.time, name(id))));
                self.ruler.moments(lane, events.filter(|it| it.0 >= self.ruler.span[0]), theme::YELLOW);
            });
        }
        let feet = self.columns.iter().flat_map(|column| &column.1.contacts).map(|it| it.0);
        for foot in std::collections::BTreeSet::from_iter(feet) {
            let Some(lane) = self.lane(actor.asset().played_joint_name(foot), theme::GREEN) else { continue };
            self.levels(lane, theme::GREEN, |moment| {
                moment.contacts.iter().find(|it| it.0 == foot).map_or(0.0, |it| it.1)
            });
        }
    }
}
