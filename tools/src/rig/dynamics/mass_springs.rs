//! `[mass_springs.NAME]`.

use glam::{DAffine3, DVec3};

use crate::Result;
use crate::rig::{Kind, Table, Value};
use crate::source::Skeleton;
use crate::source::dynamics::{Link, Point, Simulation, SimulationKind, Spring};

pub(super) const KEYS: &[&str] = &["joint", "points", "links", "max_distance"];

pub(super) fn read(name: &str, table: &Table, skeleton: &Skeleton) -> Result<Simulation> {
    let (mut simulation, model) = (Simulation::new(name, SimulationKind::MassSprings), skeleton.rest_model());
    for value in table.require("points")?.list() {
        simulation.points.push(point(value, table, skeleton, &model)?);
    }
    let count: usize = simulation.points.len();
    for value in table.get("links").map_or(&[][..], Value::list) {
        let mut own: Table = table.emptied();
        let mut ends: &Value = value;
        if matches!(value.kind(), Kind::Table(_)) {
            own = value.table(&["points", "length", "stiffness", "damping"])?;
            ends = own.require("points")?;
        }
        let what = format!("a point from 0 to {}", count.saturating_sub(1));
        let index = |it: &Value| it.count().ok().filter(|&it| it < count).ok_or_else(|| it.expected(&what));
        let points: Vec<usize> = ends.list().iter().map(index).collect::<Result<_>>()?;
        if points.len() < 2 || points.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(ends.error("a link needs two different points, or a longer run of them"));
        }
        let length: Option<f64> = own.read("length", Value::not_negative)?;
        own.fall_back_on(table);
        let spring = Spring {
            stiffness: own.read("stiffness", Value::stiffness)?.unwrap_or(100.0),
            damping: own.read("damping", Value::damping)?.unwrap_or(0.3),
        };
        simulation.links.extend(points.windows(2).map(|pair| Link {
            points: [pair[0], pair[1]],
            length,
            spring,
        }));
    }
    Ok(simulation)
}

fn point(value: &Value, shared: &Table, skeleton: &Skeleton, model: &[DAffine3]) -> Result<Point> {
    let mut table: Table = value.table(&["joint", "offset", "pinned", "mass", "radius", "max_distance"])?;
    table.fall_back_on(shared);
    let joint: Option<usize> = table.read("joint", |joint| joint.joint(skeleton))?;
    let offset: DVec3 = table.read("offset", Value::vec3)?.unwrap_or_default();
    let mut point =
        Point::new(joint, joint.map_or(offset, |joint| model[joint].inverse().transform_vector3(offset)));
    point.pinned = table.read("pinned", Value::bool)?.unwrap_or(false);
    let mass =
        |it: &Value| it.number_that("a mass from 0.000001 to 1000000", |it| (1e-6..=1e6).contains(&it));
    point.mass = table.read("mass", mass)?.unwrap_or(point.mass);
    point.radius = table.read("radius", Value::not_negative)?.unwrap_or(point.radius);
    point.max_distance = table.read("max_distance", Value::not_negative)?;
    Ok(point)
}
