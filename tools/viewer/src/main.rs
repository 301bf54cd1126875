//! `sinew-viewer`: a window on a character, its graph and the frame. It uses the public API only.

mod app;
mod asset;
mod drawn_text;
mod editor;
mod gpu;
mod loader;
mod panels;
mod play;
mod scene;
mod session;
mod theme;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use eframe::egui::ViewportBuilder;
use sinew_tools::rig::RigOptions;

use crate::asset::Source;

/// Shows a character, its graph and the frame, and bakes it again whenever its files are saved
#[derive(Parser)]
#[command(version, after_help = "Example:\n  sinew-viewer hero.toml\n  sinew-viewer hero.toml bug.sinewrec")]
struct Args {
    /// A pack, a rig file (.toml), or source files, of which the first gives the skeleton; and at most one recording (.sinewrec) [default: the built-in character]
    #[arg(value_name = "INPUT")]
    paths: Vec<PathBuf>,
    /// Where a rig file's sources lie [default: beside it]
    #[arg(long, value_name = "DIR")]
    source_dir: Option<PathBuf>,
    /// Let a glTF file name buffers outside its own folder
    #[arg(long)]
    allow_outside_files: bool,
    /// Play the clips and the graph of this pack or rig file, retargeted live [default: what a rig file's [live_retarget] names]
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    /// The pack that the recording was made with, to play its input on INPUT instead
    #[arg(long, value_name = "PACK")]
    made_with: Option<PathBuf>,
    /// A pack of clips that the recorded game had added. It can be repeated
    #[arg(long, value_name = "PACK")]
    add: Vec<PathBuf>,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// Draw without multisampling, which is faster where OpenGL runs on the CPU
    #[arg(long)]
    no_antialiasing: bool,
    /// Keep every text in the window, and where it lies, in this file, for tests to find their way by
    #[arg(long, value_name = "FILE", hide = true)]
    drawn_text: Option<PathBuf>,
}

impl Args {
    fn source(&self) -> Source {
        let mut options = RigOptions::default();
        options.source_dir.clone_from(&self.source_dir);
        (options.allow_outside_files, options.looks) = (self.allow_outside_files, true);
        Source {
            paths: Vec::new(),
            options,
            plays: self.source.clone(),
            added: self.add.clone(),
            made_with: self.made_with.clone(),
        }
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    let options = eframe::NativeOptions {
        viewport: ViewportBuilder::default()
            .with_inner_size([1280.0, 800.0])
            .with_min_inner_size([800.0, 500.0])
            .with_drag_and_drop(true),
        depth_buffer: 24,
        multisampling: if args.no_antialiasing { 0 } else { 4 },
        ..Default::default()
    };
    let start = |context: &eframe::CreationContext| Ok(Box::new(app::App::new(context, &args)?) as _);
    let Err(error) = eframe::run_native("Sinew", options, Box::new(start)) else { return ExitCode::SUCCESS };
    let cause: String = match error {
        eframe::Error::WinitEventLoop(_) if cfg!(target_os = "linux") => match std::env::var("DISPLAY") {
            Ok(display) if !display.is_empty() => format!("the display {display:?} can't be used"),
            _ => "there is no display, as DISPLAY isn't set".into(),
        },
        eframe::Error::NoGlutinConfigs(..) if !args.no_antialiasing => {
            "OpenGL has no format that suits; try --no-antialiasing".into()
        }
        other => other.to_string(),
    };
    eprintln!("error: can't open a window: {cause}");
    eprintln!("  help: `sinew render` draws a character to a PNG or a GIF, with no display and no GPU");
    ExitCode::FAILURE
}
