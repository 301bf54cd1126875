//! `[mass_springs.NAME]`.

use glam::{DAffine3, DVec3};

use crate::Result;
use crate::rig::keys::keys;
use crate::rig::{Kind, Table, Value};
use crate::source::Skeleton;
use crate::source::dynamics::{Link, Point, Simulation, SimulationKind, Spring};

keys! {
    /// Points that are joined by springs. They move no joint: the game reads their positions. The keys for
    /// points and links here are the defaults of each point and link.
    pub(crate) static KEYS as "`[mass_springs.NAME]`" in "dynamics.md"
        with POINT_DEFAULTS, LINK_DEFAULTS, super::SHARED {
        /// The points, which are numbered from 0.
        points: List(&Of(&POINT_KEYS)) => REQUIRED,
        /// The springs. A list of points joins each of them to the next.
        links: List(&Any(&[List(&Whole), Of(&LINK_KEYS)])),
    }

    /// What a point can take from its system.
    static POINT_DEFAULTS {
        /// The joint that a point is placed from.
        joint: Text => "None: the model's origin",
        /// How far a point stays from colliders.
        radius: Number => "0",
        /// The furthest that a point moves from its animated place.
        max_distance: Number => "No limit",
    }

    /// What a link can take from its system.
    static LINK_DEFAULTS {
        /// The frequency, in hertz, at which a mass of 1 would swing on one link.
        stiffness: Number => "100",
        /// A link's damping ratio: 0 swings for ever, and 1 returns without overshooting.
        damping: Number => "0.3",
    }

    /// One point of a mass-spring system.
    static POINT_KEYS as "A point" in "dynamics.md" with POINT_DEFAULTS {
        /// Its place from the joint, along the model's axes in the rest pose.
        offset: Vector,
        /// Holds the point at its animated place.
        pinned: Bool => "`false`",
        /// Its mass.
        mass: Number => "1",
    }

    /// Springs of a mass-spring system, with their own settings.
    static LINK_KEYS as "A link" in "dynamics.md" with LINK_DEFAULTS {
        /// Two or more points. Each is joined to the next.
        points: List(&Whole) => REQUIRED,
        /// The length of each spring.
        length: Number => "Their distance at rest",
    }
}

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
            own = value.table(&LINK_KEYS.names())?;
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
    let mut table: Table = value.table(&POINT_KEYS.names())?;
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
