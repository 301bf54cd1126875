//! What a script's step, or a scene's character, does to a ragdoll and other bodies.

use sinew_runtime::{CharacterId, Pack, RagdollMode, World};

use crate::Result;
use crate::rig::keys::keys;
use crate::rig::{Table, Value};
use crate::source::fields::floats;

keys! {
    /// What a script's step or a scene's character can do to a ragdoll.
    pub(crate) static ORDER_KEYS {
        /// Whether the ragdoll falls, follows the animation by its muscles, or is off.
        ragdoll: Words(&["limp", "powered", "off"]) => r#"`"limp"`, if there is a ragdoll"#,
        /// How firmly a powered ragdoll's root is held at its animated place, from 0 to 1.
        hold: Number,
        /// The strength of each named part, from 0 to 1.
        strength: Each(&Number),
        /// Impulses to apply.
        push: List(&Of(&PUSH_KEYS)),
    }

    /// Give a `body`, a `point` or both.
    static PUSH_KEYS as "A push" in "ragdolls.md" {
        /// The body that is pushed.
        body: Text,
        /// Where it is pushed, in the world.
        point: Vector => "The body's centre",
        /// The impulse in newton seconds, along the world's axes.
        impulse: Vector => REQUIRED,
    }
}

#[derive(Clone, Default)]
pub(crate) struct RagdollOrders {
    pub mode: Option<RagdollMode>,
    hold: Option<f32>,
    /// Bodies, and their strengths.
    strengths: Vec<(usize, f32)>,
    pushes: Vec<Push>,
}

#[derive(Clone)]
struct Push {
    body: Option<usize>,
    /// In the world. Without one, it is the centre of the body.
    point: Option<[f32; 3]>,
    impulse: [f32; 3],
}

impl RagdollOrders {
    pub fn read(table: &Table, pack: &Pack) -> Result<Self> {
        let needs_ragdoll: Option<&Value> =
            ["ragdoll", "hold", "strength"].into_iter().find_map(|key| table.get(key));
        if let Some(value) = needs_ragdoll.filter(|_| !pack.has_ragdoll()) {
            return Err(value
                .error("the character has no ragdoll")
                .with_help("add an empty [ragdoll] table to its rig file"));
        }
        let modes =
            [("limp", RagdollMode::Limp), ("powered", RagdollMode::Powered), ("off", RagdollMode::Off)];
        let strength = |(name, value): &(Value, Value)| {
            let parts = pack.bodies().filter(|body| body.is_ragdoll).map(|body| body.name);
            Ok((name.index_in("part of the ragdoll", parts)?, value.fraction()? as f32))
        };
        let push = |value: &Value| {
            let table: Table = value.table(&PUSH_KEYS.names())?;
            let vector = |value: &Value| value.vec3().map(floats);
            let body: Option<usize> =
                table.read("body", |name| name.index_in("body", pack.bodies().map(|it| it.name)))?;
            let point: Option<&Value> =
                if body.is_some() { table.get("point") } else { Some(table.require("point")?) };
            Ok(Push {
                body,
                point: point.map(vector).transpose()?,
                impulse: vector(table.require("impulse")?)?,
            })
        };
        Ok(Self {
            mode: table.read("ragdoll", |value| value.choice(&modes))?,
            hold: table.read("hold", Value::fraction)?.map(|hold| hold as f32),
            strengths: table.entries("strength")?.iter().map(strength).collect::<Result<_>>()?,
            pushes: table.get("push").map_or(&[][..], Value::list).iter().map(push).collect::<Result<_>>()?,
        })
    }

    pub fn give(&self, world: &mut World, id: CharacterId) -> Result<()> {
        self.mode.map_or(Ok(()), |mode| world.set_ragdoll(id, mode))?;
        self.hold.map_or(Ok(()), |hold| world.set_ragdoll_hold(id, hold))?;
        self.strengths
            .iter()
            .try_for_each(|&(body, strength)| world.set_ragdoll_strength(id, body, strength))?;
        Ok(self.pushes.iter().try_for_each(|it| world.push(id, it.body, it.point, it.impulse))?)
    }
}
