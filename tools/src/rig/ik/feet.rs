//! `[feet]`.

use super::{LIMB_KEYS, in_order, limb, set};
use crate::rig::keys::keys;
use crate::rig::{Kind, Rig, Table, Value};
use crate::source::Skeleton;
use crate::source::ik::{Feet, Leg};
use crate::{Result, edit};

keys! {
    /// Places the feet on the ground that the game reports. An empty table is enough for most characters.
    pub(crate) static KEYS as "`[feet]`" in "ik.md" with SOLE_KEYS, LIMB_KEYS {
        /// Up to eight legs, each as `[hip, knee, ankle, toe]`. The toe is optional.
        legs: List(&Any(&[Names, Of(&LEG_KEYS)])) => "Found above the feet of `[skeleton]`",
        /// The joint that is lowered so that the feet can reach.
        pelvis: Text => "The joint that carries the hips and the spine",
        /// How far the body pitches with the ground, from 0 to 1.
        tilt: Number => "0, or 1 with more than two legs",
        /// The height of the floor in the clips.
        floor: Number => "0",
        /// How far above the floor the ground is looked for.
        max_rise: Number => "A leg's length",
        /// How far below the floor the ground is looked for.
        max_drop: Number => "A leg's length",
        /// The furthest that a locked foot is held from its animated place.
        max_slip: Number => "0.4 of a leg's length",
        /// The steepest slope that a sole follows.
        max_slope: Number => "45",
        /// The seconds in which an unlocked foot returns to its animated place.
        release: Number => "0.2",
        /// The time constant, in seconds, with which the pelvis and the soles follow the ground.
        smoothing: Number => "0.08",
    }

    /// The size of a sole.
    static SOLE_KEYS {
        /// How far the sole reaches behind the ankle.
        heel: Number => "From the foot's size",
        /// How far the sole reaches beyond the toe.
        tip: Number => "From the foot's size",
    }

    /// A key that it leaves out has the value that `[feet]` gives.
    static LEG_KEYS as "A leg with its own settings" in "ik.md" with SOLE_KEYS, LIMB_KEYS {
        /// The hip, the knee, the ankle and, optionally, the toe.
        chain: Names => REQUIRED,
    }
}

pub(super) fn read(root: &Table, ankles: &[usize], rig: &mut Rig) -> Result<()> {
    let Some(value) = root.get("feet") else { return Ok(()) };
    let (table, skeleton) = (value.table(&KEYS.names())?, &rig.character.skeleton);
    let legs: Vec<Leg> = match table.get("legs") {
        Some(legs) => {
            legs.list().iter().map(|leg| listed_leg(leg, &table, skeleton)).collect::<Result<_>>()?
        }
        None => {
            let legs: Option<Vec<Leg>> = ankles.iter().map(|&ankle| leg_above(ankle, skeleton)).collect();
            let help = "list them: legs = [[\"hip\", \"knee\", \"ankle\", \"toe\"], ...]";
            let legs = legs
                .filter(|legs| !legs.is_empty())
                .ok_or_else(|| table.error("no legs were found").with_help(help))?;
            legs.into_iter().map(|leg| settings(leg, &table)).collect::<Result<_>>()?
        }
    };
    let mut feet = Feet::new(legs);
    feet.pelvis = table.read("pelvis", |name| name.joint(skeleton))?;
    feet.tilt = table.read("tilt", Value::fraction)?;
    feet.max_rise = table.read("max_rise", Value::positive)?;
    feet.max_drop = table.read("max_drop", Value::positive)?;
    feet.max_slip = table.read("max_slip", Value::positive)?;
    set(&mut feet.floor, &table, "floor", Value::number)?;
    set(&mut feet.max_slope, &table, "max_slope", Value::degrees)?;
    set(&mut feet.release, &table, "release", Value::positive)?;
    set(&mut feet.smoothing, &table, "smoothing", Value::positive)?;
    feet.check(skeleton).map_err(|error| value.blame(error))?;

    for leg in &feet.legs {
        let mut contacts = rig.character.clips.iter().flat_map(|clip| &clip.motion.contacts);
        if !contacts.any(|contact| contact.joint == leg.joints[2] || Some(contact.joint) == leg.toe) {
            let cause = format!(
                "no clip has contacts for {:?}, so it won't lock or look ahead",
                skeleton.joints[leg.joints[2]].name
            );
            rig.warnings.push(
                value
                    .error(cause)
                    .with_help("set `contacts = true` on the clips, and list it in `feet` under [skeleton]"),
            );
        }
    }
    rig.character.ik.feet = Some(feet);
    Ok(())
}

/// A list of joints, or a table with that as its `chain` and settings of its own.
fn listed_leg(value: &Value, shared: &Table, skeleton: &Skeleton) -> Result<Leg> {
    let own: Option<Table> = match value.kind() {
        Kind::Table(_) => Some(value.table(&LEG_KEYS.names())?),
        _ => None,
    };
    let chain: &Value = own.as_ref().map_or(Ok(value), |own| own.require("chain"))?;
    let leg: Leg = match in_order(chain, skeleton)?[..] {
        [hip, knee, ankle] => Leg::new([hip, knee, ankle], None),
        [hip, knee, ankle, toe] => Leg::new([hip, knee, ankle], Some(toe)),
        _ => return Err(chain.expected("a list of a hip, a knee, an ankle and perhaps a toe")),
    };
    let leg: Leg = [Some(shared), own.as_ref()].into_iter().flatten().try_fold(leg, settings)?;
    leg.check(skeleton).map_err(|error| chain.blame(error))?;
    Ok(leg)
}

fn settings(mut leg: Leg, table: &Table) -> Result<Leg> {
    leg.heel = table.read("heel", Value::number)?.or(leg.heel);
    leg.tip = table.read("tip", Value::number)?.or(leg.tip);
    leg.limb = limb(table, leg.limb)?;
    Ok(leg)
}

/// The two joints above an ankle that aren't there for twisting, and its child that is furthest forward.
fn leg_above(ankle: usize, skeleton: &Skeleton) -> Option<Leg> {
    let twists = |joint: usize| {
        ["twist", "roll"].iter().any(|word| skeleton.joints[joint].name.to_lowercase().contains(word))
    };
    let mut above = skeleton.chain(ankle).skip(1).filter(|&joint| !twists(joint));
    let (knee, hip) = (above.next()?, above.next()?);
    Some(Leg::new([hip, knee, ankle], edit::toe_of(skeleton, ankle)))
}
