//! The scenes of `sinew simulate`: a rig file, and a `[scene]` that says where its characters stand and what is around them.

mod obstacles;
mod run;

use glam::{Affine3A, DVec3};
pub(crate) use run::{Moment, run};
use sinew_runtime::{Obstacle, Pack, RagdollMode};

use crate::Result;
use crate::render::Terrain;
use crate::rig::keys::keys;
use crate::rig::{RagdollOrders, Table, Value, rotation};

keys! {
    /// What `sinew simulate` puts around the character.
    pub(crate) static KEYS as "`[scene]`" in "rigid-bodies.md" {
        /// How long the scene runs, up to 600.
        seconds: Number => "3",
        /// Frames a second.
        rate: Number => "60",
        /// The ground. With `false` there is none.
        ground: Any(&[Words(&["flat", "slope", "stairs", "bumps"]), Bool]) => r#"`"flat"`"#,
        /// Fixed shapes.
        obstacles: List(&Of(&obstacles::KEYS)),
        /// Up to 10,000 copies of the character.
        characters: List(&Of(&CHARACTER_KEYS)) => "One, at the origin",
    }

    /// One copy of what the rig file describes.
    static CHARACTER_KEYS as "A character in a scene" in "rigid-bodies.md" with crate::rig::ORDER_KEYS {
        /// Its place in the world.
        position: Vector => "`[0, 0, 0]`",
        /// Degrees about X, then Y, then Z.
        rotation: Vector => "`[0, 0, 0]`",
        /// A clip that it plays.
        clip: Text,
    }
}

/// The longest that a scene runs, in seconds.
pub(crate) const LONGEST: f64 = 600.0;
const MOST_CHARACTERS: usize = 10_000;

pub(crate) struct Scene {
    pub seconds: f64,
    /// Frames a second.
    pub rate: f64,
    pub ground: Option<Terrain>,
    pub obstacles: Vec<Obstacle<'static>>,
    pub characters: Vec<Cast>,
}

/// One character of a scene.
pub(crate) struct Cast {
    transform: Affine3A,
    clip: Option<usize>,
    orders: RagdollOrders,
}

impl Scene {
    /// Without a table, one character stands at the origin on level ground.
    pub fn read(value: Option<&Value>, pack: &Pack) -> Result<Self> {
        let nothing = Value::parse("", None)?;
        let table: Table = value.unwrap_or(&nothing).table(&KEYS.names())?;
        let (obstacles, ground) = Self::scenery(value)?;
        let seconds =
            |it: &Value| it.number_that("a number above 0 and up to 600", |it| it > 0.0 && it <= LONGEST);
        let rate =
            |it: &Value| it.number_that("8 to 1,000 frames a second", |it| (8.0..=1000.0).contains(&it));
        let characters: &[Value] = table.get("characters").unwrap_or(&nothing).list();
        if !(1..=MOST_CHARACTERS).contains(&characters.len()) {
            return Err(table.require("characters")?.expected("1 to 10,000 characters"));
        }
        Ok(Self {
            seconds: table.read("seconds", seconds)?.unwrap_or(3.0),
            rate: table.read("rate", rate)?.unwrap_or(60.0),
            ground,
            obstacles,
            characters: characters.iter().map(|it| Cast::read(it, pack)).collect::<Result<_>>()?,
        })
    }

    /// Its obstacles and its ground.
    pub fn scenery(value: Option<&Value>) -> Result<(Vec<Obstacle<'static>>, Option<Terrain>)> {
        let nothing = Value::parse("", None)?;
        let table: Table = value.unwrap_or(&nothing).table(&KEYS.names())?;
        let ground = |it: &Value| match it.bool() {
            Ok(is_there) => Ok(is_there.then_some(Terrain::Flat)),
            Err(_) => it.choice(&Terrain::ALL).map(Some),
        };
        let obstacles = table.get("obstacles").map_or(&[][..], Value::list).iter().map(obstacles::read);
        Ok((obstacles.collect::<Result<_>>()?, table.read("ground", ground)?.unwrap_or(Some(Terrain::Flat))))
    }
}

impl Cast {
    fn read(value: &Value, pack: &Pack) -> Result<Self> {
        let table: Table = value.table(&CHARACTER_KEYS.names())?;
        let position: DVec3 = table.read("position", Value::vec3)?.unwrap_or_default();
        let mut orders = RagdollOrders::read(&table, pack)?;
        orders.mode = orders.mode.or(pack.has_ragdoll().then_some(RagdollMode::Limp));
        Ok(Self {
            transform: Affine3A::from_rotation_translation(
                table.read("rotation", rotation)?.unwrap_or_default().as_quat(),
                position.as_vec3(),
            ),
            clip: table.read("clip", |name| name.index_in("clip", pack.clips().map(|clip| clip.name())))?,
            orders,
        })
    }
}
