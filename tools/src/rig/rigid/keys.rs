//! The keys of a shape, of a body and of a constraint, wherever they stand.

use glam::DVec3;

use crate::Result;
use crate::rig::deform::rotation;
use crate::rig::keys::keys;
use crate::rig::{Kind, Table, Value};
use crate::source::rigid::{Body, Constraint, ConstraintKind, Shape};

keys! {
    /// A sphere, a capsule or a box.
    pub(crate) static SHAPE_KEYS as "A shape" in "rigid-bodies.md" with SIZE_KEYS {
        /// A sphere needs a `radius`, a capsule a `radius` and `ends`, and a box a `size`.
        shape: Words(&["sphere", "capsule", "box"]),
    }

    /// The size and the place of a shape.
    pub(crate) static SIZE_KEYS {
        /// The radius of a sphere or a capsule.
        radius: Number,
        /// The two ends of a capsule's axis.
        ends: List(&Vector),
        /// The lengths of a box's sides.
        size: Vector,
        /// The shape's centre. Not for a capsule that has `ends`.
        position: Vector => "`[0, 0, 0]`",
        /// Degrees about X, then Y, then Z. Not for a capsule that has `ends`.
        rotation: Vector => "`[0, 0, 0]`",
    }

    /// How a body slides, bounces and slows down.
    pub(super) static SURFACE_KEYS {
        /// Its friction. Two bodies use the geometric mean of theirs.
        friction: Number => "0.6; 0.8 in a ragdoll",
        /// The share of its speed that it bounces back with.
        restitution: Number => "0",
        /// The share of its velocity and spin that it loses in a second.
        drag: Number => "0",
        /// The share of its spin that it loses in a second while it touches something.
        rolling_drag: Number => "0.5; 2 in a ragdoll",
    }

    /// How heavy a body is.
    pub(super) static MASS_KEYS {
        /// Its mass in kilograms. Give this or `density`.
        mass: Number,
        /// Its density in kg/m³.
        density: Number => "1000",
    }

    /// These keys go on a constraint, and on a ragdoll's part, where they change the fitted joint.
    pub(super) static CONSTRAINT_KEYS as "How a constraint moves" in "rigid-bodies.md" {
        /// A ball turns about a point, a pin or hinge turns about an axis, and a prismatic constraint
        /// slides along one. Required in `[constraints]`.
        type: Words(&["ball", "pin", "hinge", "prismatic", "fixed"]),
        /// The point where the two meet, measured as the body's `position` is.
        anchor: Vector => "The body's `joint`, or the joint that `to` names",
        /// The axis of the hinge, the slide or the ball's twist.
        axis: Vector => "For a ball, from the anchor to the body",
        /// The least and the greatest angle about the axis, or distance along it, from the rest pose.
        range: Pair => "No limit",
        /// How far a ball leans from its axis: one angle, or a range for each of two directions.
        swing: Any(&[Number, List(&Pair)]) => "No limit",
        /// The frequency, in hertz, of a spring toward the animated pose.
        stiffness: Number => "0",
        /// The damping ratio of that spring.
        damping: Number => "0.5",
        /// Drives the constraint.
        motor: Of(&MOTOR_KEYS),
        /// Whether the two joined bodies collide.
        collide: Bool => "`false`",
    }

    /// For example, `{ speed = 90, force = 20 }`.
    static MOTOR_KEYS as "A motor" in "rigid-bodies.md" {
        /// The speed that it aims for: degrees a second, or metres a second for a slide.
        speed: Number => REQUIRED,
        /// The most torque or force that it uses.
        force: Number => REQUIRED,
    }
}

/// Changes what the table gives of the body's shape and place. Its places are from `origin`.
pub(crate) fn read_shape(table: &Table, origin: DVec3, body: &mut Body) -> Result<()> {
    let known: &str = match body.shape {
        Shape::Point => "",
        Shape::Sphere { .. } if table.get("ends").is_none() => "sphere",
        Shape::Sphere { .. } | Shape::Capsule { .. } => "capsule",
        Shape::Box { .. } => "box",
    };
    let given: Option<&Value> =
        if known.is_empty() { Some(table.require("shape")?) } else { table.get("shape") };
    let name: &str =
        given.map_or(Ok(known), |it| it.choice(&["sphere", "capsule", "box"].map(|name| (name, name))))?;
    let strangers: &[&str] = match name {
        "sphere" => &["ends", "size"],
        "capsule" => &["size"],
        _ => &["radius", "ends"],
    };
    if let Some((key, stray)) = strangers.iter().find_map(|key| Some((key, table.get(key)?))) {
        return Err(stray.error(format!("a {name} has no `{key}`")));
    }
    let (half_size, radius) = body.shape.rounded_box();
    let radius = || {
        if radius > 0.0 && table.get("radius").is_none() {
            Ok(radius)
        } else {
            table.require("radius")?.positive()
        }
    };
    match name {
        "sphere" => body.shape = Shape::Sphere { radius: radius()? },
        "capsule" if known == name && table.get("ends").is_none() => {
            body.shape = Shape::Capsule { half_length: half_size.x, radius: radius()? };
        }
        "capsule" => {
            let ends: &Value = table.require("ends")?;
            let [start, end] = ends.list() else {
                return Err(ends.expected("two points, as in [[0, 0, 0], [0, 1, 0]]"));
            };
            if let Some(stray) = table.get("position").or(table.get("rotation")) {
                return Err(stray.error("its `ends` already place the capsule"));
            }
            body.set_capsule([origin + start.vec3()?, origin + end.vec3()?], radius()?);
        }
        _ if known == name && table.get("size").is_none() => {}
        _ => {
            (body.shape, body.rotation) =
                (Shape::Box { half_size: 0.5 * table.require("size")?.vec3()? }, Default::default())
        }
    }
    body.position = table.read("position", Value::vec3)?.map_or(body.position, |position| origin + position);
    body.rotation = table.read("rotation", rotation)?.unwrap_or(body.rotation);
    Ok(())
}

pub(super) fn read_surface(table: &Table, body: &mut Body) -> Result<()> {
    let up_to_100 =
        |value: &Value| value.number_that("a number from 0 to 100", |it| (0.0..=100.0).contains(&it));
    for (key, setting) in
        [("friction", &mut body.friction), ("drag", &mut body.drag), ("rolling_drag", &mut body.rolling_drag)]
    {
        *setting = table.read(key, up_to_100)?.unwrap_or(*setting);
    }
    body.restitution = table.read("restitution", Value::fraction)?.unwrap_or(body.restitution);
    Ok(())
}

/// Of something with this `volume`, if the table gives one.
pub(super) fn read_mass(table: &Table, volume: f64) -> Result<Option<f64>> {
    if let Some(both) = table.get("density").filter(|_| table.get("mass").is_some()) {
        return Err(both.error("give it a mass or a density, but not both"));
    }
    let positive = |value: &Value| {
        value
            .positive()
            .map_err(|error| error.with_help("for a body that nothing can push, write `animated = true`"))
    };
    Ok(table.read("mass", positive)?.or(table.read("density", positive)?.map(|density| density * volume)))
}

/// Changes what the table gives. Limits that it gives are from the rest pose.
pub(super) fn read_constraint(
    table: &Table,
    friction_key: &str,
    origin: DVec3,
    it: &mut Constraint,
) -> Result<()> {
    use ConstraintKind::{Ball, Fixed, Pin, Prismatic};
    let kinds = [&ConstraintKind::ALL.map(|kind| (kind.name(), kind))[..], &[("hinge", Pin)]].concat();
    let kind: ConstraintKind = table.read("type", |value| value.choice(&kinds))?.unwrap_or(it.kind);
    let strangers: &[&str] = match kind {
        Ball => &[],
        Fixed => &["axis", "range", "swing", "stiffness", "damping", "motor", friction_key],
        _ => &["swing"],
    };
    if let Some((key, stray)) = strangers.iter().find_map(|key| Some((key, table.get(key)?))) {
        return Err(stray.error(format!("a {} constraint has no `{key}`", kind.name())));
    }
    if kind != it.kind {
        (it.kind, it.range, it.swing, it.frames[0]) = (kind, None, None, it.frames[1]);
        if matches!(kind, Pin | Prismatic) {
            table.require("axis")?;
        }
    }
    if let Some(axis) = table.get("axis") {
        it.frames = [Constraint::frame(
            axis.vec3()?.try_normalize().ok_or_else(|| axis.error("it has no length"))?,
            DVec3::Z,
        ); 2];
    }
    let range = |value: &Value, unit: f64| match value.numbers()? {
        [low, high] if low <= high => Ok([low * unit, high * unit]),
        _ => Err(value.error("the range ends before it starts")),
    };
    let degree: f64 = 1_f64.to_radians();
    it.range =
        table.read("range", |value| range(value, if kind == Prismatic { 1.0 } else { degree }))?.or(it.range);
    if let Some(value) = table.get("swing") {
        it.frames[0] = it.frames[1];
        it.swing = Some(match (value.kind(), value.list()) {
            (Kind::Number(_), _) => [[-value.degrees()?.abs(), value.degrees()?.abs()]; 2],
            (_, [about_y, about_z]) if about_y.list().len() == 2 => {
                [range(about_y, degree)?, range(about_z, degree)?]
            }
            _ => return Err(value.expected("an angle, or two ranges, as in [[-30, 30], [-10, 90]]")),
        });
    }
    it.anchor = table.read("anchor", Value::vec3)?.map_or(it.anchor, |anchor| origin + anchor);
    for (key, setting) in
        [(friction_key, &mut it.friction), ("stiffness", &mut it.stiffness), ("damping", &mut it.damping)]
    {
        *setting = table.read(key, Value::not_negative)?.unwrap_or(*setting);
    }
    if let Some(motor) = table.read("motor", |value| value.table(&MOTOR_KEYS.names()))? {
        let speed: f64 = motor.require("speed")?.number()? * if kind == Prismatic { 1.0 } else { degree };
        it.motor = Some([speed, motor.require("force")?.positive()?]);
    }
    it.collides = table.read("collide", Value::bool)?.unwrap_or(it.collides);
    Ok(())
}
