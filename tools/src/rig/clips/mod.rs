//! `[clips.NAME]`: which takes become clips, and what is done to each.

mod additive;
pub(super) mod curves;
mod loops;
mod marks;
mod motion;
mod poses;
mod select;
mod timing;
mod travel;

use rayon::prelude::*;
use select::{Entry, Origin};

use super::skeleton::Roles;
use super::{Rig, Table, Value};
use crate::edit::Mirror;
use crate::rig::keys::keys;
use crate::source::{Clip, Skeleton};
use crate::{Result, Warning};

keys! {
    /// One clip of the pack. The edits are made in the order of these keys. A pattern in place of the name,
    /// as in `[clips."Walk*"]`, stands for every take that it matches.
    pub(crate) static KEYS as "`[clips.NAME]`" in "rig-file.md" {
        /// The take that the clip is made from.
        take: Text => "The clip's name",
        /// Frames a second. Needed only if the take's keys are too sparse to tell it.
        frame_rate: Number => "The take's",
        /// The first and the last frame to keep, numbered as in the source file.
        frames: Pair => "All",
        /// Smooths away motion that is faster than this many hertz. `true` means 8.
        remove_jitter: Any(&[Bool, Number]) => "`false`",
        /// Keeps only the part of the take that loops best. Implies `loop` and `close_seam`.
        cycle: Any(&[Bool, Of(&loops::CYCLE_KEYS)]) => "`false`",
        /// `true` swaps left and right in the take. The name of another clip makes this clip its mirror
        /// image, and then no other key is allowed.
        mirror: Any(&[Bool, Text]) => "`false`",
        /// Marks the clip as a loop. Warns if it doesn't end on its first pose.
        loop: Bool => "`false`",
        /// The travel to take out of the poses, so that it moves the character instead. `true` means x, z
        /// and yaw.
        root_motion: Any(&[Bool, List(&Words(&["x", "y", "z", "yaw"]))]) => "`false`",
        /// With root motion, moves the clip so that it starts where the rest pose stands.
        recenter: Bool => "`true`",
        /// With root motion, gives the root a smooth path. With `false` it follows every sway of the hips.
        smooth_root: Bool => "`true`",
        /// Lays the travel along a straight line. Implies `root_motion`.
        straighten: Bool => "`false`",
        /// Levels a capture whose floor is raised, tilted or uneven.
        level: Bool => "`false`",
        /// Makes the clip end on its first pose. `"append"` adds that pose as one more frame, `"spread"`
        /// spreads the difference over the clip, and `true` chooses. Implies `loop`.
        close_seam: Any(&[Bool, Words(&["append", "spread"])]) => "`false`",
        /// Replaces a gait by one second of standing still in its average pose.
        stand: Bool => "`false`",
        /// Plays the take backward.
        reverse: Bool => "`false`",
        /// Plays the take this many times as fast, from 0.01 to 100.
        speed: Number => "1",
        /// Plays the take in this many seconds, in place of `speed`.
        duration: Number,
        /// Gives the clip this many keys a second.
        resample: Number,
        /// The compression error allowed in this clip.
        tolerance: Number => "The file's",
        /// Numbers for gameplay. Each is a constant, or a list of `[time, value]`.
        curves: Each(&Any(&[Number, List(&Pair)])),
        /// When each foot is planted. `true` finds that, a table tunes the search, and a list gives the
        /// contacts by hand.
        contacts: Any(&[Bool, Of(&motion::SEARCH_KEYS), List(&Of(&motion::CONTACT_KEYS))])
            => r#"Found if another key says `"feet"`"#,
        /// The travel per second of a clip that was animated in place. `"feet"` measures it from the
        /// planted feet.
        velocity: Any(&[Words(&["feet"]), Vector]),
        /// Moments and ranges that the game is told of. `"feet"` adds an event at each footfall, named
        /// after the foot's joint.
        events: List(&Any(&[Words(&["feet"]), Of(&marks::EVENT_KEYS)])),
        /// Named parts that a slot can loop or jump to.
        sections: List(&Of(&marks::SECTION_KEYS)),
        /// Moments that blended clips pass together. `"feet"` puts one at each footfall.
        markers: Any(&[Words(&["feet"]), List(&Of(&marks::MARKER_KEYS))]),
        /// Stores the clip as a difference from `reference`, to be added to other clips. `"local"` or
        /// `true` adds rotations in each joint's own space, and `"mesh"` in model space.
        additive: Any(&[Bool, Words(&["local", "mesh"])]) => "`false`",
        /// The pose that an additive clip is measured from.
        reference: Any(&[Words(&["rest"]), Of(&additive::REFERENCE_KEYS)]) => "The clip's first frame",
    }
}

/// What the making of every clip draws on.
struct Scope<'a> {
    skeleton: &'a Skeleton,
    roles: &'a Roles,
    mirror: Option<Mirror>,
    takes: &'a [Clip],
    holds_rest_frames: bool,
}

/// Replaces the takes by the clips.
pub(super) fn read(root: &Table, roles: &Roles, rig: &mut Rig) -> Result<()> {
    let takes: Vec<Clip> = std::mem::take(&mut rig.character.clips);
    let entries: Vec<Entry> = select::entries(root.entries("clips")?, &takes)?;
    let mirrored = entries.iter().find_map(|entry| entry.table.switched_on("mirror"));
    let mirror: Option<Mirror> = mirrored.map(|user| rig.mirror(user)).transpose()?;
    let scope = Scope {
        skeleton: &rig.character.skeleton,
        roles,
        mirror,
        takes: &takes,
        holds_rest_frames: rig.is_upright,
    };

    let made: Vec<Result<(Clip, Vec<Warning>)>> = entries.par_iter().map(|entry| scope.make(entry)).collect();
    let (mut clips, warnings): (Vec<Clip>, Vec<Vec<Warning>>) = made.into_iter().collect::<Result<_>>()?;
    // An image can be a reference, and the image of an additive clip is additive, so this goes first and last.
    scope.make_images(&entries, &mut clips);
    for index in 0..clips.len() {
        clips[index].kind = additive::kind(&scope, &entries, &clips, index)?;
    }
    scope.make_images(&entries, &mut clips);
    rig.warnings.extend(warnings.into_iter().flatten());
    let origin = |entry: &Entry| {
        let Origin::Take(take) = entry.origin else { return None };
        let found = rig.origins.iter().find(|it| it.clip == takes[take].name)?;
        Some(super::retarget::Origin { clip: entry.name.clone(), ..found.clone() })
    };
    rig.origins = entries.iter().filter_map(origin).collect();
    rig.character.clips = clips;
    Ok(())
}

impl Scope<'_> {
    /// An image of another clip is left empty.
    fn make(&self, entry: &Entry) -> Result<(Clip, Vec<Warning>)> {
        let mut warnings: Vec<Warning> = Vec::new();
        let Origin::Take(take) = entry.origin else { return Ok((Clip::default(), warnings)) };
        let mut make = || {
            let (mut clip, clock) = poses::make(self, entry, &self.takes[take], &mut warnings)?;
            clip.tolerance = entry.table.read("tolerance", Value::positive)?.or(clip.tolerance);
            curves::read(self.skeleton, &entry.table, &clock, &mut clip)?;
            motion::read(self, &entry.table, &clock, &mut clip, &mut warnings)?;
            Ok(clip)
        };
        // A pattern's settings are those of many clips, so the line alone doesn't say which.
        let in_clip = |error: crate::Error| error.at(format!("clip {:?}", entry.name));
        let clip: Clip = make().map_err(in_clip)?;
        Ok((clip, warnings.into_iter().map(in_clip).collect()))
    }

    fn feet(&self, user: &Value) -> Result<&[usize]> {
        if self.roles.feet.is_empty() {
            let error = user.error("no joint's name says that it is a foot");
            return Err(error.with_help("name them: [skeleton] feet = [\"a\", \"b\"]"));
        }
        Ok(&self.roles.feet)
    }

    fn make_images(&self, entries: &[Entry], clips: &mut [Clip]) {
        for (index, entry) in entries.iter().enumerate() {
            if let (Origin::Image(original), Some(mirror)) = (entry.origin, &self.mirror) {
                clips[index] =
                    Clip { name: entry.name.clone(), ..mirror.clip(self.skeleton, &clips[original]) };
            }
        }
    }
}
