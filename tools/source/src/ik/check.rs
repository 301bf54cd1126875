//! What makes a chain a chain, and a limit a limit. The rig file adds the line to these errors.

use std::collections::{BTreeSet, HashSet};
use std::f64::consts::{PI, TAU};

use glam::DVec3;
use sinew_formats::Ik as Stored;

use super::{Feet, Ik, IkMethod, Leg, Limb, Limit, LimitKind, Solver};
use crate::{Error, Result, Skeleton};

/// Keeps products of lengths finite in `f32`.
const LARGEST: f64 = 1e9;

fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(cause())) }
}

fn within(name: &str, value: f64, low: f64, high: f64) -> Result<()> {
    require((low..=high).contains(&value), || {
        format!("`{name}` is {value}, and must be from {low} to {high}")
    })
}

fn angle(name: &str, value: f64, high: f64) -> Result<()> {
    within(name, (value.to_degrees() * 1e6).round() / 1e6, 0.0, high)
}

fn direction(name: &str, value: DVec3) -> Result<()> {
    require(value.try_normalize().is_some(), || format!("`{name}` must be a direction, but is {value}"))
}

fn point(name: &str, value: DVec3) -> Result<()> {
    value.to_array().into_iter().try_for_each(|component| within(name, component, -LARGEST, LARGEST))
}

fn exist(skeleton: &Skeleton, joints: impl IntoIterator<Item = usize>) -> Result<()> {
    let count: usize = skeleton.joints.len();
    joints.into_iter().try_for_each(|joint| {
        require(joint < count, || format!("there is no joint {joint}: there are {count}"))
    })
}

impl Skeleton {
    /// The joints from `from` down to `to`, both included.
    pub fn path(&self, from: usize, to: usize) -> Result<Vec<usize>> {
        let mut chain: Vec<usize> = self.chain(to).take_while(|&joint| joint >= from).collect();
        if chain.last() != Some(&from) {
            let (upper, lower) = (&self.joints[from].name, &self.joints[to].name);
            let error = Error::new(format!("this isn't a chain: {lower:?} isn't below {upper:?}"));
            let reversed: bool = self.chain(from).any(|joint| joint == to);
            return Err(if reversed {
                error.with_help("list the joints from the body outward")
            } else {
                error
            });
        }
        chain.reverse();
        Ok(chain)
    }
}

/// Each joint is strictly below the one before.
fn descends(skeleton: &Skeleton, joints: &[usize]) -> Result<()> {
    joints.windows(2).try_for_each(|pair| {
        require(pair[0] != pair[1], || {
            format!("this isn't a chain: {:?} is in it twice", skeleton.joints[pair[0]].name)
        })?;
        skeleton.path(pair[0], pair[1]).map(drop)
    })
}

impl Ik {
    /// `skeleton` has been checked.
    /// Fails with the first setting that the solver could not work with.
    pub fn check(&self, skeleton: &Skeleton) -> Result<()> {
        let mut names: HashSet<String> = HashSet::new();
        for solver in &self.solvers {
            let at = |error: Error| error.at(format!("IK solver {:?}", solver.name));
            solver.check(skeleton).map_err(at)?;
            for name in solver.effector_names(skeleton) {
                require(names.insert(name.clone()), || format!("another effector is called {name:?}"))
                    .map_err(at)?;
            }
        }
        let most: usize = Stored::MAX_EFFECTORS;
        require(names.len() <= most, || {
            format!("there are {} IK effectors, and a pack holds {most}", names.len())
        })?;
        let mut limited: HashSet<usize> = HashSet::new();
        for limit in &self.limits {
            exist(skeleton, [limit.joint]).map_err(|error| error.at("limit"))?;
            let checked = require(limited.insert(limit.joint), || "the joint has another limit".into())
                .and(limit.check());
            checked.map_err(|error| error.at(format!("limit of {:?}", skeleton.joints[limit.joint].name)))?;
        }
        self.feet.iter().try_for_each(|feet| feet.check(skeleton)).map_err(|error| error.at("feet"))
    }
}

impl Solver {
    /// What callers name each of its targets by.
    pub fn effector_names(&self, skeleton: &Skeleton) -> Vec<String> {
        match &self.effectors[..] {
            [_] => vec![self.name.clone()],
            all => all
                .iter()
                .map(|effector| format!("{}.{}", self.name, skeleton.joints[effector.joint].name))
                .collect(),
        }
    }

    /// Every joint from the first to the effectors, in the skeleton's order.
    pub fn links(&self, skeleton: &Skeleton) -> Result<Vec<usize>> {
        let first: usize = *self.joints.first().ok_or_else(|| Error::new("it has no joint to move"))?;
        let mut links: BTreeSet<usize> = BTreeSet::new();
        for effector in &self.effectors {
            links.extend(skeleton.path(first, effector.joint)?);
        }
        Ok(links.into_iter().collect())
    }

    /// Fails with the first setting that the solver could not work with.
    pub fn check(&self, skeleton: &Skeleton) -> Result<()> {
        self.check_chain(skeleton)?;
        require(self.shares.is_empty() || self.shares.len() == self.joints.len(), || {
            format!("it has {} shares, but moves {} joints", self.shares.len(), self.joints.len())
        })?;
        let highest: f64 = if self.method == IkMethod::Aim { LARGEST } else { 1.0 };
        self.shares.iter().try_for_each(|&share| within("shares", share, 0.0, highest))?;
        require(self.shares.is_empty() || self.shares.iter().any(|&share| share > 1e-6), || {
            "all its shares are 0".into()
        })?;
        within("tolerance", self.tolerance, 0.0, LARGEST)?;
        within("iterations", self.iterations.into(), 1.0, Stored::MAX_ITERATIONS.into())?;
        angle("max_angle", self.max_angle, 180.0).and(angle("max_step", self.max_step, 180.0))?;
        within("region", self.region, 0.0, 0.9).and(within("damping", self.damping, 0.0, 1000.0))?;
        direction("forward", self.forward).and(direction("up", self.up))?;
        for effector in &self.effectors {
            point("offset", effector.offset)?;
            if let Some((_, [low, high])) = effector.range {
                point("range", low).and(point("range", high))?;
                require(low.cmple(high).all(), || {
                    format!("its range is inside out: {low} isn't below {high}")
                })?;
            }
        }
        self.limb.check()
    }

    fn check_chain(&self, skeleton: &Skeleton) -> Result<()> {
        let ends: Vec<usize> = self.effectors.iter().map(|effector| effector.joint).collect();
        exist(skeleton, self.joints.iter().chain(&ends).copied())?;
        let most: usize = if self.method == IkMethod::Jacobian { Stored::MAX_SOLVER_EFFECTORS } else { 1 };
        require((1..=most).contains(&ends.len()), || match most {
            1 => format!(
                "it has {} effectors, and only a \"jacobian\" solver can have any number but one",
                ends.len()
            ),
            _ => format!("it has {} effectors, and can have from 1 to {most}", ends.len()),
        })?;
        if ends.len() == 1 {
            descends(skeleton, &self.joints)?;
        }
        let links: Vec<usize> = self.links(skeleton)?;
        require(links.len() <= Stored::MAX_LINKS, || {
            format!("it has {} joints, and can have {}", links.len(), Stored::MAX_LINKS)
        })?;
        if let Some(&stray) = self.joints.iter().find(|joint| !links.contains(joint)) {
            return Err(Error::new(format!(
                "this isn't a chain: no effector is below {:?}",
                skeleton.joints[stray].name
            )));
        }
        if self.method == IkMethod::TwoBone {
            let count: usize = self.joints.len() + 1;
            require(count == 3, || format!("a two-bone chain has three joints, but this has {count}"))?;
            descends(skeleton, &[self.joints[1], ends[0]])?;
            require(self.effectors[0].offset == DVec3::ZERO, || {
                "a two-bone chain ends on its joint, and takes no offset".into()
            })?;
        }
        Ok(())
    }
}

impl Limb {
    fn check(&self) -> Result<()> {
        self.bend.map_or(Ok(()), |bend| direction("bend", bend))?;
        within("soften", self.soften, 0.0, 0.5).and(within("stretch", self.stretch, 0.0, 10.0))
    }
}

impl Limit {
    /// Fails with the first setting that the solver could not work with.
    pub fn check(&self) -> Result<()> {
        direction("axis", self.axis)?;
        let slides: bool = self.kind == LimitKind::Prismatic;
        let [low, high] =
            self.range.map(|end| if slides { end } else { (end.to_degrees() * 1e6).round() / 1e6 });
        within("range", low, -LARGEST, LARGEST).and(within("range", high, -LARGEST, LARGEST))?;
        require(low <= high, || format!("the limit is inside out: it goes from {low} down to {high}"))
            .map_err(|error| error.with_help("give the lower end first"))?;
        require(slides || self.range[1] - self.range[0] <= TAU + 1e-9, || {
            format!("from {low} to {high} is more than a whole turn")
        })?;
        if let LimitKind::Ball { cone, toward } = self.kind {
            require(cone >= 0.0, || {
                format!("the limit is inside out: its cone is {} degrees", cone.to_degrees().round())
            })?;
            angle("cone", cone, PI.to_degrees())?;
            toward.map_or(Ok(()), |toward| direction("toward", toward))?;
        }
        Ok(())
    }
}

impl Leg {
    /// Fails with the first setting that the solver could not work with.
    pub fn check(&self, skeleton: &Skeleton) -> Result<()> {
        let joints: Vec<usize> = self.joints.into_iter().chain(self.toe).collect();
        exist(skeleton, joints.iter().copied())?;
        descends(skeleton, &joints)?;
        let count: usize = skeleton.path(joints[0], joints[2])?.len();
        require(count <= Stored::MAX_LINKS, || {
            format!("it has {count} joints, and can have {}", Stored::MAX_LINKS)
        })?;
        within("heel", self.heel.unwrap_or(0.0), 0.0, LARGEST).and(within(
            "tip",
            self.tip.unwrap_or(0.0),
            0.0,
            LARGEST,
        ))?;
        self.limb.check()
    }
}

impl Feet {
    /// The given pelvis, or the joint above all legs. Where the legs hang from the spine, it is the highest of
    /// the joints that lie there, so that none of the body is left behind.
    pub fn pelvis(&self, skeleton: &Skeleton) -> Result<usize> {
        let above = |joint: &usize| {
            self.legs.iter().all(|leg| skeleton.chain(leg.joints[0]).skip(1).any(|other| other == *joint))
        };
        match self.pelvis {
            Some(pelvis) => Some(pelvis).filter(above),
            None => self
                .legs
                .first()
                .and_then(|leg| skeleton.chain(leg.joints[0]).find(above))
                .map(|lowest| self.top_of_hips(skeleton, lowest)),
        }
        .ok_or_else(|| Error::new("the pelvis must be a joint above every hip"))
    }

    fn top_of_hips(&self, skeleton: &Skeleton, lowest: usize) -> usize {
        let model = skeleton.rest_model();
        let height: f64 = model[lowest].translation.y - self.floor;
        let is_near =
            |&joint: &usize| model[joint].translation.distance(model[lowest].translation) < 0.3 * height;
        skeleton.chain(lowest).take_while(is_near).last().unwrap_or(lowest)
    }

    /// Fails with the first setting that the solver could not work with.
    pub fn check(&self, skeleton: &Skeleton) -> Result<()> {
        let (count, most) = (self.legs.len(), Stored::MAX_FEET);
        require((1..=most).contains(&count), || {
            format!("there are {count} legs, and can be from 1 to {most}")
        })?;
        for (index, leg) in self.legs.iter().enumerate() {
            leg.check(skeleton).map_err(|error| error.at(format!("leg {}", index + 1)))?;
        }
        for (index, leg) in self.legs.iter().enumerate() {
            let carries = |other: &Leg| skeleton.chain(leg.joints[0]).any(|joint| joint == other.joints[0]);
            require(self.legs.iter().filter(|other| carries(other)).count() == 1, || {
                format!("leg {} is part of another", index + 1)
            })?;
        }
        self.pelvis(skeleton)?;
        within("tilt", self.tilt.unwrap_or(0.0), 0.0, 1.0)
            .and(within("floor", self.floor, -LARGEST, LARGEST))?;
        for (name, length) in
            [("max_rise", self.max_rise), ("max_drop", self.max_drop), ("max_slip", self.max_slip)]
        {
            length.map_or(Ok(()), |length| within(name, length, 1e-6, LARGEST))?;
        }
        angle("max_slope", self.max_slope, 80.0)?;
        within("release", self.release, 0.001, 10.0).and(within("smoothing", self.smoothing, 0.001, 10.0))
    }
}
