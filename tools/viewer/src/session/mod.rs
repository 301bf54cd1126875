//! One open character: its players, its cameras and all that the user has chosen.

mod crowd;
mod recordings;
mod scene;

use std::sync::Arc;

use eframe::egui::Rect;
use glam::{Affine3A, Vec3};
use sinew_runtime::Deformer;
use sinew_tools::Result;

use crate::asset::{Asset, box_around};
use crate::editor::Editor;
use crate::panels::{Layout, Plot};
use crate::play::{Actor, ClipPlayer, Crowd, CrowdSettings, GraphPlayer, Grip, History, Recorded, Tape};
use crate::scene::{Camera, Model, View};

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Clips,
    Graph,
    Recording,
    Crowd,
}

pub struct Session {
    /// The latest bake. A recording may show an earlier one.
    pub asset: Arc<Asset>,
    pub tab: Tab,
    pub playing: bool,
    pub speed: f64,
    pub clips: ClipPlayer,
    pub graph: Option<GraphPlayer>,
    pub tape: Option<Tape>,
    /// Only while its tab is open, as it may be large.
    pub crowd: Option<Crowd>,
    pub crowd_settings: CrowdSettings,
    pub view: View,
    pub plot: Plot,
    pub layout: Layout,
    pub editor: Editor,
    /// The answer to the latest "why", which is shown over the scene.
    pub explanation: Option<String>,
    pub camera: Camera,
    crowd_camera: Camera,
    /// What the crowd's detail was last set for.
    directed: Option<(Camera, Rect, CrowdSettings)>,
    /// What the mouse is pulling.
    grip: Option<Grip>,
    check: Option<recordings::Check>,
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
            tape: None,
            crowd: None,
            crowd_settings: CrowdSettings::default(),
            view: View { terrain: asset.terrain.unwrap_or_default(), ..View::default() },
            plot: Plot::default(),
            layout: Layout::default(),
            editor: Editor::default(),
            explanation: None,
            camera,
            crowd_camera: camera,
            directed: None,
            grip: None,
            check: None,
            model: None,
            asset,
        })
    }

    /// Goes on with a new bake of the same character. If that fails, nothing changes.
    pub fn swap(&mut self, asset: Asset) -> Result<()> {
        let asset = Arc::new(asset);
        let clips = ClipPlayer::new(&asset, Some(&self.clips))?;
        let tape = self.tape.as_ref().map(|tape| {
            let is_on_edit: bool = tape.recorded.is_on_edit || asset.hashes() != self.asset.hashes();
            let is_on_edit: bool = is_on_edit && asset.hashes() != tape.recorded.made_with.hashes();
            Tape::new(Recorded { is_on_edit, ..tape.recorded.clone() }, &asset, tape.time)
        });
        (self.tape, self.graph) = (tape.transpose()?, GraphPlayer::new(&asset, self.graph.as_ref())?);
        if asset.terrain != self.asset.terrain {
            self.view.terrain = asset.terrain.unwrap_or_default();
        }
        (self.clips, self.asset) = (clips, asset);
        (self.editor.is_ahead, self.explanation, self.grip) = (false, None, None);
        if self.tab == Tab::Graph && self.graph.is_none() {
            self.tab = Tab::Clips;
        }
        // As after a change of `scale`.
        if !(0.25..4.0).contains(&(framing(self.actor()).size / self.camera.size)) {
            self.frame_camera();
        }
        Ok(())
    }

    /// The character on show, outside the crowd's tab.
    pub fn actor(&self) -> &Actor {
        match (self.tab, &self.graph, &self.tape) {
            (Tab::Graph, Some(graph), _) => &graph.actor,
            (Tab::Recording, _, Some(tape)) => &tape.actor,
            _ => &self.clips.actor,
        }
    }

    pub fn actor_mut(&mut self) -> &mut Actor {
        match (self.tab, &mut self.graph, &mut self.tape) {
            (Tab::Graph, Some(graph), _) => &mut graph.actor,
            (Tab::Recording, _, Some(tape)) => &mut tape.actor,
            _ => &mut self.clips.actor,
        }
    }

    /// That of the graph or of the recording, whichever is on show.
    pub fn history(&self) -> Option<&History> {
        match (self.tab, &self.graph, &self.tape) {
            (Tab::Graph, Some(graph), _) => Some(&graph.history),
            (Tab::Recording, _, Some(tape)) => Some(&tape.history),
            _ => None,
        }
    }

    /// Pauses, and goes to `time` of whatever is on show.
    pub fn seek(&mut self, time: f64) -> Result<()> {
        self.playing = false;
        match (self.tab, &mut self.graph, &mut self.tape) {
            (Tab::Graph, Some(graph), _) => graph.rewind_to(time)?,
            (Tab::Recording, _, Some(tape)) => {
                tape.time = time;
                tape.update()?;
            }
            _ => self.clips.time = time,
        }
        Ok(())
    }

    /// Goes to `time`, and says `text` about it.
    pub fn explain(&mut self, time: f64, text: String) -> Result<()> {
        self.explanation = Some(format!("At {time:.2} s: {text}"));
        self.seek(time)
    }

    pub fn frame_camera(&mut self) {
        (self.camera, self.view.focus) = (framing(self.actor()), false);
        self.crowd_camera = self.camera.over_crowd(self.crowd.as_ref().map_or(0.0, |crowd| crowd.radius));
    }

    /// Pauses, and goes one frame on or back.
    pub fn step(&mut self, forward: bool) -> Result<()> {
        self.playing = false;
        match self.tab {
            Tab::Graph => self.graph.iter_mut().try_for_each(|graph| graph.step(forward))?,
            Tab::Recording => self.tape.iter_mut().try_for_each(|tape| tape.step(forward))?,
            Tab::Crowd => {
                self.crowd.iter_mut().filter(|_| forward).try_for_each(|crowd| crowd.advance(1.0 / 60.0))?
            }
            Tab::Clips => self.clips.step(forward),
        }
        Ok(())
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
    let (middle, size) = box_around(points.into_iter());
    Camera::framing(middle, size)
}
