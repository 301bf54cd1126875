//! The window: opening files, the layout of the panels, and what went wrong.

use std::path::{Path, PathBuf};

use eframe::egui::{
    self, Align, CentralPanel, Frame, Key, Layout, Panel, RichText, ScrollArea, TextEdit, Ui, UiBuilder,
};
use sinew_tools::{Error, Result, recording};

use crate::asset::{Asset, Source};
use crate::drawn_text::DrawnText;
use crate::gpu::Gpu;
use crate::loader::{Loader, News};
use crate::play::Recorded;
use crate::session::{Session, Tab};
use crate::{Args, panels, theme};

/// After a longer wait, as for a pause or a hidden window, time doesn't leap ahead.
const LONGEST_FRAME: f32 = 0.1;

pub struct App {
    gpu: Gpu,
    source: Source,
    loader: Loader,
    session: Option<Session>,
    /// The name of the source that the session shows, which is an earlier one until `source` loads.
    shown: String,
    /// How many good bakes `source` has had.
    bakes: usize,
    baking: Option<f32>,
    error: Option<Error>,
    /// One that waits for its character to be baked.
    recording: Option<PathBuf>,
    typed_path: String,
    starts_playing: bool,
    drawn_text: Option<DrawnText>,
}

impl App {
    pub fn new(context: &eframe::CreationContext, args: &Args) -> Result<Self> {
        theme::apply(&context.egui_ctx);
        let (recording, paths) = split_off_recording(args.paths.clone());
        let source = Source { paths, ..args.source() };
        Ok(Self {
            gpu: Gpu::new(context.gl.clone().ok_or(Error::new("there is no OpenGL"))?)?,
            loader: Loader::start(source.clone(), context.egui_ctx.clone()),
            source,
            session: None,
            shown: String::new(),
            bakes: 0,
            baking: None,
            error: None,
            recording,
            typed_path: String::new(),
            starts_playing: !args.paused,
            drawn_text: args.drawn_text.clone().map(DrawnText::new),
        })
    }

    /// A recording by itself is one of the character that is open.
    fn open(&mut self, paths: Vec<PathBuf>, context: &egui::Context) {
        let (recording, paths) = split_off_recording(paths);
        (self.recording, self.error) = (recording, None);
        if !paths.is_empty() {
            // The other options were meant for the inputs that came with them.
            self.source = Source { paths, options: self.source.options.clone(), ..Source::default() };
            self.source.options.source_dir = None;
            (self.loader, self.bakes) = (Loader::start(self.source.clone(), context.clone()), 0);
        }
    }

    fn open_recording(&mut self, path: &Path) -> Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let bytes: Vec<u8> = recording::read(path)?;
        let (made_with, is_on_edit) = self.source.recorded_asset(&bytes, &session.asset)?;
        let name: String = Source::name_of(path);
        session.open_tape(
            Recorded { name, bytes: bytes.into(), made_with, character: 0, is_on_edit, findings: None },
            0.0,
        )
    }

    fn accept(&mut self, asset: Asset, context: &egui::Context) -> Result<()> {
        match &mut self.session {
            Some(session) if self.bakes > 0 => session.swap(asset)?,
            _ => self.session = Some(Session::new(asset, self.starts_playing)?),
        }
        (self.shown, self.bakes) = (self.source.name(), self.bakes + 1);
        context.send_viewport_cmd(egui::ViewportCommand::Title(format!("{} - Sinew", self.shown)));
        Ok(())
    }

    fn top_bar(&mut self, ui: &mut Ui) {
        if let Some(session) = &mut self.session {
            ui.selectable_value(&mut session.tab, Tab::Clips, "Clips");
            let graph = ui.add_enabled_ui(session.graph.is_some(), |ui| {
                ui.selectable_value(&mut session.tab, Tab::Graph, "Graph")
            });
            graph
                .inner
                .on_disabled_hover_text("This character has no graph. A rig file's [graph] gives it one.");
            if session.tape.is_some() {
                ui.selectable_value(&mut session.tab, Tab::Recording, "Recording");
            }
            ui.selectable_value(&mut session.tab, Tab::Crowd, "Crowd");
            ui.separator();
            let pack = session.asset.pack();
            ui.strong(&self.shown);
            let size: String = theme::bytes(pack.bytes().len() as u64);
            let joints: usize = pack.skeleton().joint_count();
            ui.label(format!("{joints} joint{}, {size}", if joints == 1 { "" } else { "s" }));
        }
        if let Some(done) = self.baking {
            ui.colored_label(theme::YELLOW, format!("Baking {}: {:.0}%", self.source.name(), 100.0 * done));
        } else if self.bakes > 1 && self.error.is_none() {
            ui.colored_label(theme::GREEN, format!("Reload {}", self.bakes - 1));
        }
        if let Some(session) = &mut self.session {
            self.error = session.editor.buttons(ui).err().or(self.error.take());
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let field = ui.add(
                TextEdit::singleline(&mut self.typed_path)
                    .hint_text("Drop a file, or type its path")
                    .desired_width(220.0),
            );
            if field.lost_focus()
                && ui.input(|input| input.key_pressed(Key::Enter))
                && !self.typed_path.trim().is_empty()
            {
                let path: String = std::mem::take(&mut self.typed_path);
                self.open(vec![path.trim().trim_matches(['"', '\'']).into()], ui.ctx());
            }
        });
    }

    /// Over the top of the scene.
    fn show_error(&mut self, ui: &mut Ui, scene: egui::Rect) {
        let Some(text) = self.error.as_ref().map(Error::to_string) else { return };
        let mut ui = ui.new_child(UiBuilder::new().max_rect(scene.shrink(12.0)));
        Frame::new().fill(theme::WELL).stroke((1.0, theme::RED)).corner_radius(4).inner_margin(10).show(
            &mut ui,
            |ui| {
                ui.label(RichText::new(text).monospace().color(theme::RED));
                if self.session.is_some() {
                    ui.horizontal(|ui| {
                        ui.label(format!("Still showing the last good pack: {}", self.shown));
                        self.error.take_if(|_| ui.button("Dismiss").clicked());
                    });
                }
            },
        );
    }
}

/// The last recording among `paths`, and all that aren't recordings.
fn split_off_recording(paths: Vec<PathBuf>) -> (Option<PathBuf>, Vec<PathBuf>) {
    let (mut recordings, others): (Vec<PathBuf>, _) =
        paths.into_iter().partition(|path| recording::is_recording(path));
    (recordings.pop(), others)
}

/// The panels go round the scene, which comes last so that it shows what they have just changed.
fn show_session(ui: &mut Ui, session: &mut Session, gpu: &mut Gpu) -> (egui::Rect, Result<()>) {
    let seconds: f32 = ui.input(|input| input.stable_dt).min(LONGEST_FRAME);
    let mut side = |panel: Panel, size: f32, show: fn(&mut Ui, &mut Session) -> Result<()>| {
        let scrolled =
            |ui: &mut Ui| ScrollArea::vertical().auto_shrink(false).show(ui, |ui| show(ui, session)).inner;
        panel.resizable(true).default_size(size).show(ui, scrolled).inner
    };
    let results = [
        side(Panel::left("tab"), 310.0, panels::tab),
        side(Panel::right("view"), 220.0, panels::view),
        match session.history() {
            Some(_) => Panel::bottom("lanes").resizable(true).default_size(290.0).min_size(120.0),
            None => Panel::bottom("time").exact_size(200.0),
        }
        .show(ui, |ui| panels::time(ui, session))
        .inner,
        panels::shortcuts(ui, session, seconds),
        session.take_check(ui.ctx()),
    ];
    let scene = CentralPanel::no_frame().show(ui, |ui| session.show_scene(ui, gpu, seconds.into()));
    let of_windows: Result<()> = panels::over_scene(ui, session, scene.response.rect);
    if session.playing {
        ui.ctx().request_repaint();
    }
    (scene.response.rect, results.into_iter().chain([scene.inner, of_windows]).collect())
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let dropped: Vec<PathBuf> =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().into()).collect());
        if !dropped.is_empty() {
            self.open(dropped, ui.ctx());
        }
        while let Some(news) = self.loader.next() {
            match news {
                News::Baking(done) => self.baking = Some(done),
                News::Done(result) => {
                    self.baking = None;
                    self.error = result.and_then(|asset| self.accept(asset, ui.ctx())).err();
                }
            }
        }
        if let Some(path) = self.recording.take_if(|_| self.bakes > 0) {
            self.error = self.open_recording(&path).map_err(|error| error.in_file(&path)).err();
        }
        Panel::top("bar").show(ui, |ui| ui.horizontal(|ui| self.top_bar(ui)));
        let (scene, result) = match &mut self.session {
            Some(session) => show_session(ui, session, &mut self.gpu),
            None => (CentralPanel::default().show(ui, |_| ()).response.rect, Ok(())),
        };
        self.error = result.err().or(self.error.take());
        self.show_error(ui, scene);
    }

    fn output_hook(&mut self, context: &egui::Context, output: &mut egui::FullOutput) {
        if let Some(Err(cause)) = self.drawn_text.as_mut().map(|it| it.update(context, output)) {
            eprintln!("warning: can't write the drawn text: {cause}");
            self.drawn_text = None;
        }
    }
}
