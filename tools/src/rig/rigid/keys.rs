//! The keys of a shape, of a body and of a constraint, wherever they stand.

use glam::DVec3;

use crate::Result;
use crate::rig::deform::rotation;
use crate::rig::{Kind, Table, Value};
use crate::source::rigid::{Body, Constraint, ConstraintKind, Shape};

pub(crate) const SHAPE_KEYS: &[&str] = &["shape", "radius", "ends", "size", "position", "rotation"];
pub(super) const SURFACE_KEYS: &[&str] = &["friction", "restitution", "drag", "rolling_drag"];
pub(super) const MASS_KEYS: &[&str] = &["mass", "density"];
/// But for its friction, whose key depends on the table.
pub(super) const CONSTRAINT_KEYS: &[&str] =
    &["type", "anchor", "axis", "range", "swing", "stiffness", "damping", "motor", "collide"];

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
    if let Some(motor) = table.read("motor", |value| value.table(&["speed", "force"]))? {
        let speed: f64 = motor.require("speed")?.number()? * if kind == Prismatic { 1.0 } else { degree };
        it.motor = Some([speed, motor.require("force")?.positive()?]);
    }
    it.collides = table.read("collide", Value::bool)?.unwrap_or(it.collides);
    Ok(())
}
