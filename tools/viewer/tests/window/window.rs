//! The viewer in an X server of its own, worked by `xdotool`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};
use x11rb::rust_connection::RustConnection;

use crate::picture::{HEIGHT, Picture, WIDTH};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub type Point = [i32; 2];

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

pub struct Window {
    _viewer: Process,
    pub x: RustConnection,
    _server: Process,
    display: String,
    folder: TempDir,
}

impl Window {
    /// It starts paused, so that pictures hold still.
    pub fn open(inputs: &[&Path]) -> Self {
        let screen: String = format!("{WIDTH}x{HEIGHT}x24");
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", &screen])
            .stdout(Stdio::piped());
        // It complains of each display number that is taken.
        server.stderr(Stdio::null());
        let mut server = Process(server.spawn().expect("Xvfb is needed: .ci/viewer installs it"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(number.trim().parse::<u32>().is_ok(), "Xvfb didn't start");
        let (display, folder) = (format!(":{}", number.trim()), tempfile::tempdir().unwrap());

        let mut viewer = Command::new(env!("CARGO_BIN_EXE_sinew-viewer"));
        viewer
            .args(["--paused", "--no-antialiasing", "--drawn-text"])
            .arg(folder.path().join("text"))
            .args(inputs);
        viewer.env("DISPLAY", &display).env("WINIT_X11_SCALE_FACTOR", "1").env_remove("WAYLAND_DISPLAY");
        let (x, viewer) = (x11rb::connect(Some(&display)).unwrap().0, Process(viewer.spawn().unwrap()));
        let window = Self { _viewer: viewer, x, _server: server, display, folder };
        window.find("Drop a file");
        // There is no window manager to give it the keyboard.
        window.xdotool(&["search", "--sync", "--onlyvisible", "--name", "Sinew", "windowfocus", "--sync"]);
        window
    }

    pub fn xdotool(&self, arguments: &[&str]) -> String {
        let output = Command::new("xdotool").args(arguments).env("DISPLAY", &self.display).output();
        let output = output.expect("xdotool is needed: .ci/viewer installs it");
        assert!(
            output.status.success(),
            "xdotool {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// Every text that is drawn, with its centre.
    pub fn texts(&self) -> Vec<(Point, String)> {
        let parse = |line: &str| {
            let [x, y, text] = line.splitn(3, ' ').collect::<Vec<_>>().try_into().unwrap();
            ([x, y].map(|number| number.parse().unwrap()), text.trim().to_owned())
        };
        fs::read_to_string(self.folder.path().join("text")).unwrap_or_default().lines().map(parse).collect()
    }

    pub fn shows(&self, part: &str) -> bool {
        self.texts().iter().any(|text| text.1.contains(part))
    }

    /// Waits until `attempt` gives something. If it never does, the window's picture is kept.
    #[track_caller]
    pub fn wait<T>(&self, what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            if let Some(found) = attempt() {
                return found;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        let path: PathBuf = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join(format!("{}.png", std::thread::current().name().unwrap()));
        self.picture().save(&path);
        panic!("waited in vain for {what}; see {}\n{:?}", path.display(), self.texts());
    }

    /// Waits for a text that is `part`, or else holds it, and gives its place and all of it.
    #[track_caller]
    pub fn find(&self, part: &str) -> (Point, String) {
        self.wait(part, || {
            self.texts().into_iter().filter(|text| text.1.contains(part)).min_by_key(|text| text.1 != part)
        })
    }

    /// The place of a text that is exactly `text`, under the scene.
    #[track_caller]
    pub fn find_in_timeline(&self, text: &str) -> Point {
        let top: i32 = self.find("Step").0[1];
        self.wait(text, || {
            self.texts().into_iter().find(|([x, y], own)| own == text && *y > top && (310..1060).contains(x))
        })
        .0
    }

    /// Where the window has the pointer, and how many presses and releases it has seen.
    fn pointer(&self) -> (Point, usize) {
        let (point, text) = self.texts().swap_remove(0);
        (point, text.trim_start_matches("buttons ").parse().unwrap())
    }

    /// Each step of the mouse gets a frame of its own, however slow frames are.
    pub fn point_at(&self, point: Point) {
        self.xdotool(&["mousemove", &point[0].to_string(), &point[1].to_string()]);
        self.wait("the pointer to move", || (self.pointer().0 == point).then_some(()));
    }

    pub fn button(&self, action: &str, events: usize) {
        let awaited: usize = self.pointer().1 + events;
        self.xdotool(&[action, "1"]);
        self.wait("the button", || (self.pointer().1 >= awaited).then_some(()));
    }

    /// The pointer then leaves, so that no tooltip opens.
    pub fn click_at(&self, point: Point) {
        self.point_at(point);
        self.button("click", 2);
        self.point_at([700, 2]);
    }

    #[track_caller]
    pub fn click(&self, text: &str) {
        self.click_at(self.find(text).0);
    }

    pub fn drag(&self, from: Point, to: Point) {
        self.point_at(from);
        self.button("mousedown", 1);
        self.point_at(to);
        self.button("mouseup", 1);
    }

    /// Types into the field that has the focus, and presses Return.
    pub fn enter(&self, text: &str) {
        self.xdotool(&["type", text]);
        self.find(text);
        self.xdotool(&["key", "Return"]);
    }

    pub fn picture(&self) -> Picture {
        let root = self.x.setup().roots[0].root;
        let image =
            self.x.get_image(ImageFormat::Z_PIXMAP, root, 0, 0, WIDTH as u16, HEIGHT as u16, !0).unwrap();
        let pixels =
            image.reply().unwrap().data.chunks(4).map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect();
        let buttons = self.texts().into_iter().find(|text| text.1 == "Step");
        Picture { pixels, bottom: buttons.map_or(HEIGHT, |([_, y], _)| y as usize - 24) }
    }

    /// Waits for a picture that passes `check` and holds still.
    #[track_caller]
    pub fn see(&self, what: &str, check: impl Fn(&Picture) -> bool) -> Picture {
        self.wait(what, || {
            let first = Some(self.picture()).filter(&check)?;
            std::thread::sleep(Duration::from_millis(300));
            (self.picture().difference(&first) == 0).then_some(first)
        })
    }
}
