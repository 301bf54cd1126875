//! One frame of the scene: moving the character, the camera and the mouse's pull, and then drawing.

use eframe::egui::{Color32, PointerButton, Response, Sense, Ui};
use glam::Vec3;
use sinew_tools::Result;
use sinew_tools::render::Terrain;

use super::{Session, Tab};
use crate::gpu::{Draw, Gpu};
use crate::play::{Footing, GraphPlayer};
use crate::scene::overlays::Overlay;
use crate::scene::{Lens, Model, Tint};
use crate::theme;

/// In points of the screen: how near to a body the pointer must be to take hold of it.
const GRIP_REACH: f32 = 60.0;

impl Session {
    /// Moves what is on show by `seconds` of the wall's time, and draws it in all of `ui`.
    pub fn show_scene(&mut self, ui: &mut Ui, gpu: &mut Gpu, seconds: f64) -> Result<()> {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::drag());
        let seconds: f64 = seconds * self.speed;
        let joint: usize = self.plot.plotted(self.actor().asset()).joint;
        self.view.style.tint = match &self.view.mask {
            _ if self.view.skin_weights => Some(Tint::Joint(joint)),
            mask => mask.clone().map(Tint::Mask),
        };
        if self.tab == Tab::Crowd {
            return self.show_crowd(&response, painter, gpu, self.playing.then_some(seconds));
        }
        self.crowd = None;
        let pull: Option<[Vec3; 2]> = self.pull(&response, seconds)?;
        self.advance(ui, seconds)?;
        self.follow(joint);
        if self.grip.is_none() {
            self.camera.steer(&response);
        }
        let lens: Lens = self.camera.lens(response.rect);
        let (mut slot, actor) = (self.model.take(), self.actor());
        let model = Model::suiting(&mut slot, gpu, actor.asset(), &self.view.style, false)?;
        let mut draws: Vec<Draw> = model.draw_actor(gpu, actor, &self.view)?;
        draws.extend(model.draw_scenery(gpu, actor, lens.viewpoint.eye));
        self.model = slot;
        painter.add(gpu.paint(lens.rect, lens.viewpoint, draws));
        let overlay = Overlay { painter, lens, size: self.camera.size };
        overlay.line(pull.into_iter().flatten(), 2.0, theme::YELLOW);
        self.show_overlays(&overlay, joint);
        self.show_handles(ui, &overlay)
    }

    fn advance(&mut self, ui: &Ui, seconds: f64) -> Result<()> {
        let (terrain, seconds) = (self.view.terrain, if self.playing { seconds } else { 0.0 });
        match (self.tab, &mut self.graph, &mut self.tape) {
            (Tab::Graph, Some(graph), _) => {
                graph.actor.set_footing(Footing { terrain, places_feet: self.view.places_feet })?;
                if self.playing { graph.advance(seconds) } else { graph.pose() }
            }
            (Tab::Recording, _, Some(tape)) => {
                if self.playing {
                    tape.time = if tape.has_ended() { 0.0 } else { tape.time + seconds };
                }
                tape.update()?;
                self.playing &= !tape.has_ended();
                if tape.is_loading() {
                    ui.ctx().request_repaint();
                }
                Ok(())
            }
            _ => {
                // On level ground a clip is shown as it was made.
                let places_feet: bool = self.view.places_feet && terrain != Terrain::Flat;
                self.clips.actor.set_footing(Footing { terrain, places_feet })?;
                self.clips.advance(seconds)
            }
        }
    }

    fn follow(&mut self, joint: usize) {
        let actor = self.actor();
        let place = |joint: usize| actor.joints.get(joint).map(|joint| joint.translation());
        // The height is the ground's, so that a jump shows as one.
        let is_level: bool = actor.ground.as_ref().is_some_and(|ground| ground.terrain() == Terrain::Flat);
        let height: f32 = if is_level { 0.0 } else { actor.transform.translation.y };
        let (focus, hips) = (place(joint), place(actor.asset().hips).map(|hips| hips.with_y(height)));
        match focus.filter(|_| self.view.focus) {
            Some(point) => self.camera.focus(point),
            None => self.camera.follow(hips.filter(|_| self.view.follow)),
        }
    }

    /// A drag with Ctrl pulls the body that it starts on. Gives the place that is held, and the pointer's.
    fn pull(&mut self, response: &Response, seconds: f64) -> Result<Option<[Vec3; 2]>> {
        let is_held: bool = response.dragged_by(PointerButton::Primary) && self.tab != Tab::Recording;
        let Some(pointer) = response.interact_pointer_pos().filter(|_| is_held) else {
            self.grip = None;
            return Ok(None);
        };
        let (lens, grips) = (self.camera.lens(response.rect), self.actor().grips());
        if response.drag_started() && response.ctx.input(|input| input.modifiers.command) {
            let gaps = grips
                .iter()
                .filter_map(|&(grip, place)| Some((grip, lens.project(place)?.distance(pointer))));
            self.grip = gaps.filter(|it| it.1 < GRIP_REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0);
        }
        let Some((grip, place)) = grips.into_iter().find(|it| Some(it.0) == self.grip) else {
            return Ok(None);
        };
        let goal: Vec3 = place + lens.motion(place, pointer - lens.project(place).unwrap_or(pointer));
        self.playing = true;
        self.actor_mut().pull(grip, place, goal, seconds as f32)?;
        Ok(Some([place, goal]))
    }

    fn show_overlays(&self, overlay: &Overlay, joint: usize) {
        let (history, actor, view) = (self.history(), self.actor(), &self.view);
        overlay.particles(&actor.particles);
        if view.root_path {
            let path = history
                .map_or_else(|| self.clips.root_path(), |it| it.root_path(GraphPlayer::HISTORY_SECONDS));
            overlay.root_path(path, actor);
        }
        if view.contacts {
            overlay.contacts(
                history.map_or_else(|| self.clips.contacts(), |it| it.now().contacts.clone()),
                actor,
            );
        }
        if let Some(now) = history.map(|history| history.now()) {
            now.searches.iter().filter(|_| view.trajectories).for_each(|search| overlay.search(search));
            self.tape.iter().for_each(|tape| overlay.ghost(&now.ghost, &tape.recorded.made_with));
        }
        if view.sockets {
            overlay.sockets(actor);
        }
        actor.fluids.edges().for_each(|edge| overlay.line(edge, 1.0, Color32::GRAY));
        overlay.bodies(actor, view.bodies);
        overlay.simulations(actor, view.simulations);
        overlay.joint(joint, actor);
    }

    fn show_handles(&mut self, ui: &Ui, overlay: &Overlay) -> Result<()> {
        let is_live: bool = self.tab != Tab::Recording;
        if self.view.ik_targets && is_live {
            overlay.ik_targets(ui, self.actor_mut())?;
        }
        let can_edit: bool = is_live && self.editor.can_edit(&self.asset);
        match self.view.colliders.then(|| overlay.colliders(ui, self.actor(), can_edit)).flatten() {
            Some((name, step)) => {
                self.editor.apply(&self.asset, |text| text.with_collider_moved(&name, step.as_dvec3()))
            }
            None => Ok(()),
        }
    }
}
