//! Recordings as files.

use std::io::Read;
use std::path::Path;

use sinew_runtime::{Pack, Recording, Replay, World};

use crate::source::file::{ends_in, read_plain_file};
use crate::{Error, Result, Warning};

/// The most that a world keeps of one character.
pub(crate) const MOST_BYTES: u32 = 64 << 20;

/// By its ending, `.sinewrec`, or by its first bytes.
pub fn is_recording(path: &Path) -> bool {
    let mut start = [0; Recording::MAGIC.len()];
    ends_in(path, "sinewrec")
        || (path.is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == Recording::MAGIC)
}

/// The bytes of a file that [`Recording::open`] accepts.
///
/// # Errors
/// If it can't be read, or that refuses it.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = read_plain_file(path).map_err(|cause| Error::new(format!("can't read it: {cause}")));
    bytes
        .and_then(|bytes| Ok(Recording::open(&bytes).map(drop).map(|()| bytes)?))
        .map_err(|error| error.in_file(path))
}

/// What `world` has recorded.
///
/// # Errors
/// If that is nothing.
pub fn saved(world: &World) -> Result<Vec<u8>> {
    let mut bytes: Vec<u8> = vec![0; world.saved_recording_size()];
    world.save_recording(&mut bytes)?;
    Ok(bytes)
}

/// The characters in `bytes` that were recorded with these packs. There is at least one.
///
/// # Errors
/// If there are none, or `bytes` aren't a whole recording.
pub fn replays_of<'b>(bytes: &'b [u8], pack: &Pack, source: &Pack) -> Result<Vec<Replay<'b>>> {
    let found = Vec::from_iter(Recording::open(bytes)?.replays().filter(|it| it.crowd(pack, source).is_ok()));
    if found.is_empty() {
        let help =
            "open it with the game's pack, or name that with --made-with to play its input on this one";
        return Err(Error::new("the recording was made with another pack").with_help(help));
    }
    Ok(found)
}

/// Where a replay may differ from the game. `has_added_packs` tells whether it was given packs of clips.
pub fn caveats(replay: &Replay, has_added_packs: bool, pack: &Pack, source: &Pack) -> Vec<Warning> {
    let lacks_clips: bool =
        !has_added_packs && replay.crowd(pack, source).is_ok_and(|it| it.max_added_clips > 0);
    let all = [
        (
            replay.had_host_stage(),
            "a stage of the game's own changed the poses, and the recording lacks those changes",
        ),
        (
            replay.backend().is_none(),
            "this CPU rounds otherwise than the game's did, so the last bits may differ",
        ),
        (lacks_clips, "the game could add packs of clips: name them with --add, or their clips won't play"),
    ];
    all.into_iter().filter(|it| it.0).map(|it| Warning::new(it.1)).collect()
}
