//! One open character: its players, its cameras and all that the user has chosen.

use std::sync::Arc;

use eframe::egui::{Rect, Sense, Ui};
use glam::{Affine3A, Vec3};
use sinew_runtime::Deformer;
use sinew_tools::Result;

use crate::asset::Asset;
use crate::gpu::{Draw, Gpu};
use crate::panels::Plot;
use crate::play::{Actor, ClipPlayer, Crowd, CrowdSettings, GraphPlayer};
use crate::scene::overlays::Overlay;
use crate::scene::{Camera, Lens, Model, View};

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Clips,
    Graph,
    Crowd,
}

pub struct Session {
    pub asset: Arc<Asset>,
    pub tab: Tab,
    pub playing: bool,
    pub speed: f64,
    pub clips: ClipPlayer,
    pub graph: Option<GraphPlayer>,
    /// Only while its tab is open, as it may be large.
    pub crowd: Option<Crowd>,
    pub crowd_settings: CrowdSettings,
    pub view: View,
    pub plot: Plot,
    pub search: String,
    pub camera: Camera,
    crowd_camera: Camera,
    /// What the crowd's detail was last set for.
    directed: Option<(Camera, Rect, CrowdSettings)>,
    model: Option<Model>,
}

impl Session {
    pub fn new(asset: Asset, playing: bool) -> Result<Self> {
        let asset = Arc::new(asset);
        let (clips, graph) = (ClipPlayer::new(&asset, None)?, GraphPlayer::new(&asset, None)?);
        let camera: Camera = framing(graph.as_ref().map_or(&clips.actor, |graph| &graph.actor));
        Ok(Self {
            tab: if graph.is_some() { Tab::Graph } else { Tab::Clips },
            playing,
            speed: 1.0,
            clips,
            graph,
            crowd: None,
            crowd_settings: CrowdSettings::default(),
            view: View::default(),
            plot: Plot::default(),
            search: String::new(),
            camera,
            crowd_camera: camera,
            directed: None,
            model: None,
            asset,
        })
    }

    /// Goes on with a new bake of the same character. If that fails, nothing changes.
    pub fn swap(&mut self, asset: Asset) -> Result<()> {
        let asset = Arc::new(asset);
        let clips = ClipPlayer::new(&asset, Some(&self.clips))?;
        self.graph = GraphPlayer::new(&asset, self.graph.as_ref())?;
        (self.clips, self.asset) = (clips, asset);
        if self.tab == Tab::Graph && self.graph.is_none() {
            self.tab = Tab::Clips;
        }
        // As after a change of `scale`.
        if !(0.25..4.0).contains(&(framing(self.actor()).size / self.camera.size)) {
            self.frame_camera();
        }
        Ok(())
    }

    /// The graph's player, while its tab is open.
    pub fn graph_on_show(&self) -> Option<&GraphPlayer> {
        self.graph.as_ref().filter(|_| self.tab == Tab::Graph)
    }

    /// The character on show, outside the crowd's tab.
    pub fn actor(&self) -> &Actor {
        self.graph_on_show().map_or(&self.clips.actor, |graph| &graph.actor)
    }

    pub fn actor_mut(&mut self) -> &mut Actor {
        self.graph
            .as_mut()
            .filter(|_| self.tab == Tab::Graph)
            .map_or(&mut self.clips.actor, |graph| &mut graph.actor)
    }

    pub fn frame_camera(&mut self) {
        self.camera = framing(self.actor());
        self.crowd_camera = self.camera.over_crowd(self.crowd.as_ref().map_or(0.0, |crowd| crowd.radius));
    }

    /// Pauses, and goes one frame on or back.
    pub fn step(&mut self, forward: bool) -> Result<()> {
        self.playing = false;
        match (self.tab, &mut self.graph, &mut self.crowd) {
            (Tab::Graph, Some(graph), _) => graph.step(forward)?,
            (Tab::Crowd, _, Some(crowd)) if forward => crowd.advance(1.0 / 60.0)?,
            (Tab::Clips, ..) => self.clips.step(forward),
            _ => {}
        }
        Ok(())
    }

    /// Moves what is on show by `seconds` of the wall's time, and draws it in all of `ui`.
    pub fn show_scene(&mut self, ui: &mut Ui, gpu: &mut Gpu, seconds: f64) -> Result<()> {
        let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::drag());
        let seconds: Option<f64> = self.playing.then_some(seconds * self.speed);
        if self.tab == Tab::Crowd {
            self.crowd_camera.steer(&response);
            let (lens, draws) = self.run_crowd(response.rect, gpu, seconds)?;
            painter.add(gpu.paint(lens.rect, lens.viewpoint, draws));
            return Ok(());
        }
        self.crowd = None;
        match self.graph.as_mut().filter(|_| self.tab == Tab::Graph) {
            Some(graph) if self.playing => graph.advance(seconds.unwrap_or(0.0))?,
            Some(graph) => graph.pose()?,
            None => self.clips.advance(seconds.unwrap_or(0.0))?,
        }
        let hips = self.actor().joints.get(self.asset.hips()).map(|hips| hips.translation());
        self.camera.follow(hips.filter(|_| self.view.follow));
        self.camera.steer(&response);
        let lens: Lens = self.camera.lens(response.rect);
        let actor =
            self.graph.as_ref().filter(|_| self.tab == Tab::Graph).map_or(&self.clips.actor, |it| &it.actor);
        let model = Model::suiting(&mut self.model, gpu, &self.asset, &self.view.style, false)?;
        let mut draws: Vec<Draw> = model.draw_actor(gpu, actor, &self.view)?;
        draws.extend(model.draw_fluids(gpu, &actor.fluids, lens.viewpoint.eye));
        painter.add(gpu.paint(lens.rect, lens.viewpoint, draws));
        self.show_overlays(ui, &Overlay { painter, lens, size: self.camera.size })
    }

    fn show_overlays(&mut self, ui: &Ui, overlay: &Overlay) -> Result<()> {
        let (graph, actor) = (self.graph_on_show(), self.actor());
        if self.view.root_path {
            overlay.root_path(graph.map_or_else(|| self.clips.root_path(), GraphPlayer::root_path), actor);
        }
        if self.view.contacts {
            overlay.contacts(graph.map_or_else(|| Ok(self.clips.contacts()), GraphPlayer::contacts)?, actor);
        }
        if self.view.sockets {
            overlay.sockets(actor);
        }
        if self.view.colliders {
            overlay.colliders(actor);
        }
        actor.fluids.edges().for_each(|edge| overlay.line(edge, 1.0, eframe::egui::Color32::GRAY));
        overlay.bodies(actor, self.view.bodies);
        overlay.simulations(actor, self.view.simulations);
        overlay.joint(self.plot.joint(&self.asset), actor);
        if self.view.ik_targets {
            overlay.ik_targets(ui, self.actor_mut())?;
        }
        Ok(())
    }

    fn run_crowd(&mut self, rect: Rect, gpu: &mut Gpu, seconds: Option<f64>) -> Result<(Lens, Vec<Draw>)> {
        let (settings, size) = (self.crowd_settings, self.camera.size);
        let suits = |crowd: &Crowd| crowd.suits(&settings) && Arc::ptr_eq(crowd.stage.asset(), &self.asset);
        let old_radius: Option<f32> = self.crowd.as_ref().map(|crowd| crowd.radius);
        let crowd = self.crowd.take().filter(suits).map_or_else(
            || {
                self.directed = None;
                Crowd::new(&self.asset, settings, size)
            },
            Ok,
        )?;
        let crowd: &mut Crowd = self.crowd.insert(crowd);
        if old_radius != Some(crowd.radius) {
            self.crowd_camera = self.camera.over_crowd(crowd.radius);
        }
        let (lens, now) = (self.crowd_camera.lens(rect), (self.crowd_camera, rect, settings));
        let has_changed: bool = self.directed.replace(now) != Some(now);
        if has_changed {
            crowd.direct(settings, |place| lens.distance_to(place + Vec3::Y * 0.5 * size, size))?;
        }
        // Even while paused, those who have come into view need a pose.
        if let Some(seconds) = seconds.or(has_changed.then_some(0.0)) {
            crowd.advance(seconds)?;
        }
        let model = Model::suiting(&mut self.model, gpu, &self.asset, &self.view.style, true)?;
        Ok((lens, model.draw_crowd(gpu, crowd, settings.solid, &self.view)?))
    }
}

/// A camera on the character as it stands: on its meshes, or else on its bones.
fn framing(actor: &Actor) -> Camera {
    let (asset, joints) = (actor.asset(), &actor.joints);
    let of_meshes = asset
        .pack()
        .meshes()
        .filter_map(|mesh| Deformer::new(mesh).placed(actor.transform.into()).bounds(joints).ok());
    let mut points: Vec<Vec3> = of_meshes.flat_map(|bounds| [bounds.min, bounds.max]).collect();
    points.retain(|point| point.is_finite());
    if points.is_empty() {
        let ends = asset.bones.iter().flat_map(|bone| bone.0);
        points.extend(ends.map(|(joint, point, _)| Affine3A::from(joints[joint]).transform_point3(point)));
        points.retain(|point| point.is_finite());
    }
    for fluid in asset.pack().fluid_tables().fluids.iter().filter(|it| it.skins.len == 0) {
        let size = Vec3::from(fluid.cells.map(|count| count as f32)) * fluid.cell_size;
        points.extend(
            [Vec3::ZERO, size]
                .map(|corner| actor.transform.transform_point3(corner + Vec3::from(fluid.corner))),
        );
    }
    // They may fall to the ground.
    if sinew_tools::render::has_loose_bodies(asset.pack()) {
        points.extend(points.first().map(|point| point.with_y(0.0)));
    }
    let [low, high] =
        [Vec3::min, Vec3::max].map(|outer| points.iter().copied().reduce(outer).unwrap_or_default());
    Camera::framing(
        low.midpoint(high),
        Some((high - low).max_element()).filter(|size| size.is_normal()).unwrap_or(1.0),
    )
}
