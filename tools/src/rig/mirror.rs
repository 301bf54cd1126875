//! `[mirror]`: what the joints' names and the rest pose don't say about left and right.

use super::moments::{self, Clock};
use super::{Rig, Table, Value};
use crate::Result;
use crate::edit::{Mirror, MirrorOptions};
use crate::rig::keys::keys;
use crate::source::Skeleton;

keys! {
    /// Needed only if left and right can't be found from the joints' names and the rest pose.
    pub(crate) static KEYS as "`[mirror]`" in "rig-file.md" {
        /// Pairs of joints that mirror each other, as in `[["LeftEye", "RightEye"]]`. Their parents must be
        /// a pair too, or the same joint.
        pairs: List(&Names),
        /// The axis that runs from side to side.
        axis: Words(&["x", "y", "z"]) => "Found from the pairs",
        /// A pose that is symmetric.
        pose: Of(&moments::POSE_KEYS) => "The rest or the bind pose",
    }
}

/// The mirror, which is only worked out if the file has a use for it.
#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    mirror: Option<Mirror>,
    has_warned: bool,
}

/// Runs while the character's clips are still the takes.
pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    let Some(whole) = root.get("mirror") else { return Ok(()) };
    let (table, skeleton) = (whole.table(&KEYS.names())?, &rig.character.skeleton);
    let pose = |value: &Value| {
        let (table, takes) = (value.table(&moments::POSE_KEYS.names())?, &rig.character.clips);
        let take =
            &takes[table.require("take")?.index_in("take", takes.iter().map(|it| it.name.as_str()))?];
        Ok(take.sample(skeleton, moments::time_or_start(&table, &Clock::of(take, None))?).joints)
    };
    let pairs = table.get("pairs").map_or(&[][..], Value::list).iter().map(|it| pair(it, skeleton));
    let options = MirrorOptions {
        pairs: pairs.collect::<Result<_>>()?,
        axis: table.read("axis", |axis| axis.choice(&[("x", 0), ("y", 1), ("z", 2)]))?,
        pose: table.read("pose", pose)?,
    };
    let mirror =
        Mirror::new(skeleton, &options).map_err(|error| table.get("pairs").unwrap_or(whole).blame(error))?;
    rig.mirror.mirror = Some(mirror);
    Ok(())
}

fn pair(value: &Value, skeleton: &Skeleton) -> Result<[usize; 2]> {
    let [left, right] = value.list() else {
        return Err(value.expected("two joints, as in [\"arm_1\", \"arm_2\"]"));
    };
    Ok([left.joint(skeleton)?, right.joint(skeleton)?])
}

impl Rig {
    /// How the skeleton is mirrored. What is doubtful about that is a warning at the first `user`.
    pub(crate) fn mirror(&mut self, user: &Value) -> Result<Mirror> {
        let mirror: &Mirror = self.mirror.mirror.get_or_insert_with(|| Mirror::of(&self.character.skeleton));
        if !std::mem::replace(&mut self.mirror.has_warned, true) {
            if !mirror.has_pairs() {
                let warning =
                    user.error("no joint has a partner on the other side, so each is mirrored in place");
                self.warnings.push(warning.with_help("name the partners: [mirror] pairs = [[\"a\", \"b\"]]"));
            } else if mirror.asymmetry > Mirror::POSED {
                let percent: f64 = 100.0 * mirror.asymmetry;
                let warning = user.error(format!(
                    "the skeleton's pose is {percent:.0}% off symmetric, so check the images"
                ));
                self.warnings.push(
                    warning.with_help("name a pose that is symmetric: [mirror] pose = { take = \"T-Pose\" }"),
                );
            }
        }
        Ok(mirror.clone())
    }
}
