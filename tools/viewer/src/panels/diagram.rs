//! A live picture of the graph: its nodes from the root rightward, lit by their weights, and its transitions.

use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{
    Align2, Color32, CursorIcon, Painter, Pos2, Rect, Sense, Shape, Stroke, StrokeKind, Ui, Vec2, Window,
    pos2, vec2,
};
use sinew_runtime::{Graph, Pack};
use sinew_tools::Result;
use sinew_tools::outline::{self, Arrow};
use sinew_tools::why::{self, Subject};

use crate::session::Session;
use crate::theme;

const BOX: Vec2 = vec2(104.0, 29.0);
/// From one box to the next. Beside a machine's states, [`MARGIN`] is the gap.
const PITCH: Vec2 = vec2(124.0, 40.0);
/// The room for the transitions on each side of a state.
const MARGIN: Vec2 = vec2(66.0, 4.0);
/// A larger graph starts with only its playing nodes, and a machine with more transitions shows only its present state's.
const MANY_NODES: usize = 10;
const MANY_TRANSITIONS: usize = 12;

struct Placed {
    node: usize,
    /// What its parent calls it.
    label: String,
    /// Among the placed.
    parent: Option<usize>,
    rect: Rect,
    transitions: Vec<Arrow>,
}

struct Diagram<'d> {
    pack: &'d Pack<'d>,
    graph: &'d Graph<'d>,
    weights: Vec<f32>,
    only_active: bool,
    placed: Vec<Placed>,
    rows: usize,
}

/// A machine, a state of it, one of that state's transitions, and the state that it leads to.
type Exit = (usize, usize, usize, usize);

pub(super) fn show(ui: &Ui, session: &mut Session, scene: Rect) -> Result<()> {
    let (asset, is_shown) =
        (session.actor().asset().clone(), session.layout.shows_diagram && session.actor().runs_graph());
    let Some(graph) = asset.graph().filter(|_| is_shown) else { return Ok(()) };
    let actor = session.actor_mut();
    let weights: Vec<f32> = actor.stage.change(|world| world.node_weights(actor.id))?;
    let mut only_active: bool = session.layout.only_active.unwrap_or(weights.len() > MANY_NODES);
    let mut diagram =
        Diagram { pack: asset.played(), graph, weights, only_active, placed: Vec::new(), rows: 0 };
    diagram.place(0, "root".into(), None, 0.0);

    let (mut is_open, mut clicked) = (true, None);
    let size: Vec2 = (diagram.size() + vec2(20.0, 84.0)).min(scene.size() - vec2(30.0, 70.0));
    let window =
        Window::new("Diagram of the graph").open(&mut is_open).fade_in(false).collapsible(false).scroll(true);
    window.default_pos(scene.min + vec2(6.0, 6.0)).default_size(size).show(ui.ctx(), |ui| {
        if ui.checkbox(&mut only_active, "Only what is playing").changed() {
            session.layout.only_active = Some(only_active);
        }
        clicked = diagram.draw(ui, |node| session.actor().state(node).map(|it| it.state));
    });
    session.layout.shows_diagram = is_open;
    clicked.map_or(Ok(()), |exit| explain(session, exit))
}

/// How a transition stands now, and what it was like when the machine last took that way.
fn explain(session: &mut Session, (node, state, exit, to): Exit) -> Result<()> {
    let actor = session.actor_mut();
    let now: Vec<String> = actor.stage.change(|world| why::exits(world, actor.id, node, state))?;
    let mut text: String = format!("Now: {}", now.get(exit).map_or("", String::as_str));
    if let Some(history) = session.history() {
        let moments = history.moments().range(..=history.cursor()).rev();
        let pairs =
            moments.clone().zip(moments.skip(1)).filter(|(_, before)| before.states.contains(&(node, state)));
        let mut reasons =
            pairs.flat_map(|(moment, _)| moment.reasons.iter().map(|reason| (moment.time, reason)));
        let latest = reasons.find(|(_, reason)| reason.subject == Subject::Transition { node, to });
        text.extend(latest.map(|(time, reason)| format!("\nAt {time:.2} s: {}", reason.text)));
    }
    session.explanation = Some(text);
    Ok(())
}

impl Diagram<'_> {
    /// A node stands level with its first child. The graph is a tree, so each node is placed once.
    fn place(&mut self, node: usize, label: String, parent: Option<usize>, left: f32) {
        let arrows = outline::arrows(self.pack, self.graph, node).into_iter();
        let (transitions, mut children): (Vec<Arrow>, Vec<Arrow>) =
            arrows.partition(|arrow| arrow.transition.is_some());
        // The states that a playing one can go to stay, so that its transitions can be drawn.
        let is_playing = |node: usize| self.weights[node] > 0.0;
        let is_next = |node: usize| transitions.iter().any(|it| it.ends[1] == node && is_playing(it.ends[0]));
        children.retain(|child| !self.only_active || is_playing(child.ends[1]) || is_next(child.ends[1]));
        let (index, corner) = (self.placed.len(), pos2(left, self.rows as f32 * PITCH.y));
        let has_arrows: bool =
            !transitions.is_empty() || parent.is_some_and(|it| !self.placed[it].transitions.is_empty());
        let next: f32 = left + if has_arrows { BOX.x + MARGIN.x } else { PITCH.x };
        self.placed.push(Placed { node, label, parent, rect: Rect::from_min_size(corner, BOX), transitions });
        self.rows += usize::from(children.is_empty());
        children.into_iter().for_each(|child| self.place(child.ends[1], child.label, Some(index), next));
    }

    fn size(&self) -> Vec2 {
        self.placed.iter().fold(Vec2::ZERO, |size, it| size.max(it.rect.max.to_vec2())) + MARGIN
    }

    /// Gives the transition that has been clicked.
    fn draw(&self, ui: &mut Ui, state_of: impl Fn(usize) -> Option<usize>) -> Option<Exit> {
        let (response, painter) = ui.allocate_painter(self.size(), Sense::hover());
        let on_screen = |placed: &Placed| placed.rect.translate(response.rect.min.to_vec2() + vec2(2.0, 2.0));
        for placed in &self.placed {
            let (rect, weight) = (on_screen(placed), self.weights[placed.node].clamp(0.0, 1.0));
            if let Some(from) = placed.parent.map(|parent| on_screen(&self.placed[parent]).right_center()) {
                let (bend, to) = (from.x + 6.0, rect.left_center());
                let stroke = if weight > 0.0 {
                    Stroke::new(1.0 + 1.5 * weight, theme::BLUE)
                } else {
                    Stroke::new(1.0, theme::LINE)
                };
                painter.line(vec![from, pos2(bend, from.y), pos2(bend, to.y), to], stroke);
            }
            if ui.is_rect_visible(rect) {
                self.draw_node(ui, &painter, placed, rect, weight);
            }
        }
        let mut clicked = None;
        for (index, machine) in self.placed.iter().enumerate() {
            let current: Option<usize> = state_of(machine.node);
            let rect_of = |node: usize| self.placed[index..].iter().find(|it| it.node == node).map(on_screen);
            for (number, arrow) in machine.transitions.iter().enumerate() {
                let Some((state, exit)) = arrow.transition else { continue };
                let is_open: bool = current == Some(state);
                let is_drawn: bool = is_open || machine.transitions.len() <= MANY_TRANSITIONS;
                let Some([Some(from), Some(to)]) = is_drawn.then(|| arrow.ends.map(rect_of)) else {
                    continue;
                };
                let color: Color32 = if is_open { theme::YELLOW } else { theme::FAINT };
                let badge: Pos2 = draw_transition(&painter, [from, to], exit, color);
                let id = response.id.with((machine.node, number));
                let response = ui.interact(Rect::from_center_size(badge, vec2(18.0, 14.0)), id, Sense::CLICK);
                painter.rect(response.rect, 7, theme::WELL, Stroke::new(1.0, color), StrokeKind::Middle);
                painter.text(badge, Align2::CENTER_CENTER, format!("T{}", number + 1), theme::small(), color);
                if response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(&arrow.label).clicked() {
                    let target =
                        self.graph.tables().children(machine.node).position(|child| child == arrow.ends[1]);
                    clicked = target.map(|to| (machine.node, state, exit, to));
                }
            }
        }
        clicked
    }

    fn draw_node(&self, ui: &Ui, painter: &Painter, placed: &Placed, rect: Rect, weight: f32) {
        let (text, color) = (
            outline::describe(self.pack, self.graph, placed.node),
            if weight > 0.0 { theme::TEXT } else { theme::FAINT },
        );
        painter.rect(
            rect,
            3,
            theme::WELL,
            Stroke::new(1.0, if weight > 0.0 { theme::BLUE } else { theme::LINE }),
            StrokeKind::Outside,
        );
        painter.rect_filled(rect.with_max_x(rect.left() + weight * rect.width()), 3, theme::FILL);
        let inner: Rect = rect.shrink2(vec2(4.0, 1.0));
        let share: String = if weight > 0.0 { format!("{:.0}%", 100.0 * weight) } else { String::new() };
        let taken: Rect = painter.text(inner.right_top(), Align2::RIGHT_TOP, &share, theme::small(), color);
        let left = painter.with_clip_rect(inner.with_max_x(taken.left() - 2.0));
        left.text(inner.left_top(), Align2::LEFT_TOP, &placed.label, theme::small(), theme::FAINT);
        painter.with_clip_rect(inner).text(
            inner.left_bottom(),
            Align2::LEFT_BOTTOM,
            &text,
            theme::small(),
            color,
        );
        ui.interact(rect, ui.scope_id().with(("node", placed.node)), Sense::hover())
            .on_hover_text(format!("{}\n{text} {share}", placed.label));
    }
}

/// An arrow between the boxes of two states. Those that go down bow out on the left, and the others on the right. Gives its badge's place.
fn draw_transition(painter: &Painter, [from, to]: [Rect; 2], exit: usize, color: Color32) -> Pos2 {
    let side: f32 = if to.top() > from.top() { -1.0 } else { 1.0 };
    let edge = |rect: Rect, rise: f32| rect.center() + vec2(side * rect.width() / 2.0, -side * rise);
    // Longer ones bow out further, and a state's later ones have their badges further along, so that badges stay apart.
    let rows_passed: f32 = ((to.top() - from.top()).abs() / PITCH.y - 1.0).clamp(0.0, 2.0);
    let (start, end, bow) = (edge(from, 8.0), edge(to, -8.0), vec2(side * (20.0 + 26.0 * rows_passed), 0.0));
    let curve = CubicBezierShape::from_points_stroke(
        [start, start + bow, end + bow, end],
        false,
        Color32::TRANSPARENT,
        Stroke::new(1.3, color),
    );
    let middle: Pos2 = curve.sample([0.5, 0.4, 0.6][exit % 3]);
    painter.add(curve);
    painter.add(Shape::convex_polygon(
        vec![end, end + vec2(side * 7.0, -3.5 * side), end + vec2(side * 7.0, 3.5 * side)],
        color,
        Stroke::NONE,
    ));
    middle
}
