//! The settings that can't work.

use std::collections::HashSet;
use std::f64::consts::PI;

use sinew_formats::records::dynamics::{MAX_OBSTACLES, MAX_POINTS, RATES};

use super::{Bone, Dynamics, Point, Simulation, Spring};
use crate::{Character, Error, Result, Skeleton};

impl Dynamics {
    /// Finds the first setting that can't work.
    pub fn check(&self, character: &Character) -> Result<()> {
        for (index, collider) in self.colliders.iter().enumerate() {
            let is_first: bool = self.colliders[..index].iter().all(|other| other.name != collider.name);
            require(is_first, "another collider has the same name")
                .and_then(|()| collider.check(&character.skeleton))
                .map_err(|error| error.at(format!("collider {:?}", collider.name)))?;
        }
        self.simulations.iter().enumerate().try_for_each(|(index, simulation)| {
            let place = format!("{} {:?}", simulation.kind.name(), simulation.name);
            simulation.check(character, &self.simulations[..index]).map_err(|error| error.at(place))
        })
    }
}

impl Simulation {
    /// It runs after `earlier`.
    pub fn check(&self, character: &Character, earlier: &[Self]) -> Result<()> {
        require(earlier.len() < 255, "a character can have at most 255 simulations")?;
        require(earlier.iter().all(|other| other.name != self.name), "another simulation has the same name")?;
        self.check_settings(character.dynamics.colliders.len())?;
        let (count, skeleton) = (self.points.len(), &character.skeleton);
        require(
            (1..=MAX_POINTS).contains(&count),
            &format!("it has {count} points, and needs 1 to {MAX_POINTS}"),
        )?;
        for (index, point) in self.points.iter().enumerate() {
            point.check(skeleton).map_err(|error| error.at(format!("point {index}")))?;
        }
        for (index, link) in self.links.iter().enumerate() {
            let [a, b] = link.points;
            require(
                a != b && a.max(b) < count,
                &format!("it must join two of the {count} points, counted from 0"),
            )
            .and_then(|()| require(link.length.is_none_or(is_size), "its length can't be negative"))
            .and_then(|()| link.spring.check())
            .map_err(|error| error.at(format!("link {index}")))?;
        }
        let mut turned: HashSet<usize> =
            earlier.iter().flat_map(|it| &it.bones).map(|bone| bone.joint).collect();
        for bone in &self.bones {
            check_carrier(Some(bone.joint), skeleton)?;
            require(turned.insert(bone.joint), "it is in two chains")
                .and_then(|()| bone.check(&self.points, skeleton))
                .map_err(|error| error.at(format!("joint {:?}", skeleton.joints[bone.joint].name)))?;
        }
        require(
            self.triangles.as_flattened().iter().all(|&it| it < count),
            "a triangle has a point out of range",
        )?;
        require(
            self.kind.has_cells() == self.elements.is_some(),
            "flesh and soft bodies have tetrahedra, and nothing else has",
        )?;
        self.elements.iter().try_for_each(|elements| elements.check(self, character, earlier))?;
        let Some(mesh) = &self.mesh else { return Ok(()) };
        require(
            character.meshes.iter().any(|it| it.name == *mesh),
            &format!("there is no mesh named {mesh:?}"),
        )?;
        require(earlier.iter().all(|other| other.mesh != self.mesh), "another cloth moves the same mesh")?;
        require(!self.triangles.is_empty(), "it has no triangles for its mesh to follow")
    }

    fn check_settings(&self, colliders: usize) -> Result<()> {
        require(RATES.contains(&(self.rate as f32)), "its rate must be from 1 to 4000 steps a second")?;
        require((0.0..=self.rate).contains(&self.drag), "its drag must be from 0 to its rate")?;
        require(self.gravity.as_vec3().is_finite(), "its gravity isn't finite")?;
        require(self.wind.as_vec3().is_finite(), "its wind isn't finite")?;
        require(is_size(self.friction), "its friction can't be negative")?;
        require(self.max_stretch.is_none_or(is_size), "its max_stretch can't be negative")?;
        require(self.reach >= 0.0, "its reach can't be negative")?;
        let is_positive = |value: Option<f64>| value.is_none_or(|value| is_size(value) && value > 0.0);
        require(is_positive(self.teleport_distance), "its teleport_distance must be above 0")?;
        require(is_positive(self.tolerance), "its tolerance must be above 0")?;
        require(self.colliders.len() <= MAX_OBSTACLES, "it can meet at most 255 colliders")?;
        require(self.colliders.iter().all(|&it| it < colliders), "one of its colliders doesn't exist")
    }
}

impl Point {
    fn check(&self, skeleton: &Skeleton) -> Result<()> {
        for anchor in &self.anchors {
            check_carrier(anchor.joint, skeleton)?;
            require(anchor.offset.as_vec3().is_finite() && is_size(anchor.weight), "its place isn't finite")?;
        }
        let sum: f64 = self.anchors.iter().map(|anchor| anchor.weight).sum();
        require((sum - 1.0).abs() < 1e-6, "the weights of its anchors don't sum to 1")?;
        require((1e-6..=1e6).contains(&self.mass), "its mass must be from 0.000001 to 1000000")?;
        require(is_size(self.radius), "its radius can't be negative")?;
        require(self.max_distance.is_none_or(is_size), "its max_distance can't be negative")
    }
}

impl Bone {
    fn check(&self, points: &[Point], skeleton: &Skeleton) -> Result<()> {
        let tip = points.get(self.point).filter(|tip| self.point > 0 && !tip.pinned && tip.mass == 1.0);
        let is_on_it = tip.is_some_and(|tip| match tip.anchors[..] {
            [anchor] => anchor.joint.is_some_and(|joint| {
                let is_child = skeleton.joints[joint].parent == Some(self.joint);
                joint == self.joint || (is_child && anchor.offset == glam::DVec3::ZERO)
            }),
            _ => false,
        });
        require(is_on_it, "its tip must be a free point of mass 1, on the joint or at a child's origin")?;
        require((0.0..=PI).contains(&self.max_angle), "its max_angle must be from 0 to 180 degrees")?;
        self.spring.check()
    }
}

impl Spring {
    /// In hertz.
    pub const STIFFEST: f64 = 1e5;
    /// As a ratio.
    pub const MOST_DAMPING: f64 = 100.0;

    fn check(&self) -> Result<()> {
        require(
            (0.0..=Self::STIFFEST).contains(&self.stiffness),
            "its stiffness must be from 0 to 100000 Hz",
        )?;
        require((0.0..=Self::MOST_DAMPING).contains(&self.damping), "its damping must be from 0 to 100")
    }
}

fn is_size(value: f64) -> bool {
    value >= 0.0 && (value as f32).is_finite()
}

pub(crate) fn require(holds: bool, cause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(cause)) }
}

/// Checks a joint that is to carry something, which needs its matrix to have an inverse.
pub(super) fn check_carrier(joint: Option<usize>, skeleton: &Skeleton) -> Result<()> {
    let Some(joint) = joint else { return Ok(()) };
    require(joint < skeleton.joints.len(), "its joint isn't in the skeleton")?;
    match skeleton.chain(joint).map(|it| &skeleton.joints[it]).find(|it| !it.rest.scale.recip().is_finite()) {
        Some(flat) => Err(Error::new(format!("the joint {:?} is scaled to nothing at rest", flat.name))),
        None => Ok(()),
    }
}
