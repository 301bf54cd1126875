//! A part of a mesh, by place and by joints.

use glam::DVec3;

use crate::Result;
use crate::rig::keys::keys;
use crate::rig::{Table, Value};
use crate::source::{Mesh, Skeleton};

keys! {
    /// The vertices that meet all the conditions that are given.
    pub(super) static KEYS as "A region of a mesh" in "dynamics.md" with BOX_KEYS {
        /// Vertices that have at least half of their skin weight on these joints.
        joints: Names,
    }

    /// Places are in model space, in the rest pose.
    pub(super) static BOX_KEYS as "A region of space" in "dynamics.md" {
        /// The lowest height.
        above: Number,
        /// The greatest height.
        below: Number,
        /// The lowest corner of a box.
        min: Vector,
        /// The highest corner of a box.
        max: Vector,
    }
}

/// The vertices that meet all of some conditions.
pub(super) struct Region {
    pub min: DVec3,
    pub max: DVec3,
    /// Which have at least half of a vertex's weight.
    pub joints: Option<Vec<usize>>,
}

impl Region {
    pub fn read(value: &Value, skeleton: &Skeleton) -> Result<Self> {
        let table: Table = value.table(&KEYS.names())?;
        let mut min: DVec3 = table.read("min", Value::vec3)?.unwrap_or(DVec3::MIN);
        let mut max: DVec3 = table.read("max", Value::vec3)?.unwrap_or(DVec3::MAX);
        min.y = min.y.max(table.read("above", Value::number)?.unwrap_or(f64::MIN));
        max.y = max.y.min(table.read("below", Value::number)?.unwrap_or(f64::MAX));
        Ok(Self { min, max, joints: table.read("joints", |names| names.joints(skeleton))? })
    }

    pub fn holds(&self, mesh: &Mesh, vertex: usize, place: DVec3) -> bool {
        let is_theirs = |joints: &Vec<usize>| {
            let is_one = |place: usize| mesh.skin[place].joint.is_some_and(|joint| joints.contains(&joint));
            let Some(influences) = mesh.influences.get(vertex) else { return is_one(0) };
            influences.iter().map(|it| if is_one(it.joint) { it.weight } else { -it.weight }).sum::<f64>()
                >= 0.0
        };
        self.is_near(place, 0.0) && self.joints.as_ref().is_none_or(is_theirs)
    }

    /// Whether `place` is in its box, or within `slack` of that.
    pub fn is_near(&self, place: DVec3, slack: f64) -> bool {
        self.min.cmple(place + slack).all() && (place - slack).cmple(self.max).all()
    }
}
