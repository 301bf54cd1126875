//! Instructions per character, which a busy machine doesn't change.
//!
//! The program runs itself under callgrind for two counts of frames. Their difference leaves out all set-up.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

use sinew_benches::{SceneKind, Subject};
use sinew_runtime::MappedPack;
use sinew_tools::profile::with_scene;
use sinew_tools::{Error, Result};

const CHARACTERS: u32 = 10_000;
/// The first count is enough to fill the cache of decoded keys.
const FRAMES: [u32; 2] = [5, 9];
/// The first argument of the runs under callgrind.
const COUNTED: &str = "--counted";

/// Runs the frames of one scene. `clips` are indices into its pack.
fn run(pack: &str, scene: &str, frames: &str, clips: &[String]) -> Result<()> {
    let (kind, _) = SceneKind::ALL.into_iter().find(|&(_, name)| name == scene).expect("a scene");
    let clips: Vec<usize> = clips.iter().map(|clip| clip.parse().expect("a clip")).collect();
    with_scene(
        MappedPack::open(pack).map_err(Error::new)?.pack(),
        &kind.options(&clips, CHARACTERS),
        |scene| {
            scene.direct()?;
            print!("{}", scene.world.backend().name());
            (0..frames.parse().expect("a count")).try_for_each(|_: u32| scene.update())
        },
    )
}

/// The instructions of a whole run, and its back end.
fn count(pack: &Path, scene: &str, frames: u32, clips: &[usize]) -> Result<(u64, String)> {
    let counts = pack.with_extension("callgrind");
    let mut command = Command::new("valgrind");
    command.args(["--quiet", "--tool=callgrind", &format!("--callgrind-out-file={}", counts.display())]);
    command.arg(std::env::current_exe().map_err(Error::new)?).arg(COUNTED).arg(pack);
    command.args([scene, &frames.to_string()]).args(clips.iter().map(usize::to_string));
    let output = command.output().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => Error::new("counting instructions needs valgrind, which isn't on the PATH")
            .with_help("install it, on Debian with `apt-get install valgrind`"),
        _ => Error::new(format!("can't run valgrind: {cause}")),
    })?;
    if !output.status.success() {
        return Err(Error::new(format!("valgrind failed: {}", String::from_utf8_lossy(&output.stderr))));
    }
    let text: String =
        std::fs::read_to_string(&counts).map_err(|cause| Error::new(cause).in_file(&counts))?;
    let total = text.lines().find_map(|line| line.strip_prefix("summary:")?.trim().parse().ok());
    let total: u64 = total.ok_or_else(|| Error::new("it has no summary").in_file(&counts))?;
    Ok((total, String::from_utf8_lossy(&output.stdout).into()))
}

fn count_all() -> Result<()> {
    let subject = Subject::load();
    for (kind, name) in SceneKind::ALL {
        let pack = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.sinew"));
        sinew_tools::save(&pack, subject.pack_of(kind).bytes(), &[] as &[&Path])?;
        let [few, many] = FRAMES.map(|frames| count(&pack, name, frames, subject.clips(kind)));
        let ((few, backend), (many, _)) = (few?, many?);
        let each: f64 = (many - few) as f64 / f64::from(CHARACTERS * (FRAMES[1] - FRAMES[0]));
        println!("{name}: {each:.0} instructions a character, back end {backend}");
    }
    Ok(())
}

fn main() {
    let result = match &std::env::args().collect::<Vec<String>>()[..] {
        [_, flag, pack, scene, frames, clips @ ..] if flag == COUNTED => run(pack, scene, frames, clips),
        _ => count_all(),
    };
    if let Err(error) = result {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}
