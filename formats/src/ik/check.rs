//! Validation of the IK sections.

use super::records::{
    EffectorRecord, FeetRecord, FootRecord, LimbRecord, LimitRecord, LinkRecord, SolverRecord,
};
use super::{Ik, IkMethod};
use crate::error::{PackError, require};
use crate::section::{NONE, Record, Span};
use crate::skeleton::JointRecord;

type Result = core::result::Result<(), PackError>;

impl Ik<'_> {
    pub(crate) fn check(&self, joints: &[JointRecord]) -> Result {
        let few = self.effectors.len() <= Self::MAX_EFFECTORS;
        require::<EffectorRecord>(few, Self::MAX_EFFECTORS, "there are too many effectors")?;
        for (index, limit) in self.limits.iter().enumerate() {
            check_limit(limit, index, joints)?;
        }
        let mut effectors = 0;
        for (index, solver) in self.solvers.iter().enumerate() {
            let in_order =
                solver.effectors.range().start == effectors && solver.effectors.fits(self.effectors);
            require::<SolverRecord>(in_order, index, "its effectors don't follow those before")?;
            effectors = solver.effectors.range().end;
            self.check_solver(solver, index, joints)?;
        }
        require::<EffectorRecord>(effectors == self.effectors.len(), effectors, "it has no solver")?;
        self.check_feet(joints)
    }

    fn check_solver(&self, solver: &SolverRecord, index: usize, joints: &[JointRecord]) -> Result {
        let require = |holds, cause| require::<SolverRecord>(holds, index, cause);
        self.names.check::<SolverRecord>(solver.name, index)?;
        let known_flags = SolverRecord::KEEP_END_ROTATION | SolverRecord::FINISH;
        let known = (solver.method as usize) < IkMethod::ALL.len() && solver.flags & !known_flags == 0;
        require(known, "it has an unknown method or flags")?;
        require(
            (1..=Self::MAX_ITERATIONS).contains(&solver.iterations),
            "its iteration cap is out of range",
        )?;
        let numbers = [solver.tolerance, solver.region, solver.damping];
        require(finite(&[&numbers, &solver.forward, &solver.up, &solver.max_turn]), NOT_FINITE)?;

        let branches = solver.method() == IkMethod::Jacobian;
        let most = if branches { Self::MAX_SOLVER_EFFECTORS } else { 1 };
        require(
            (1..=most).contains(&(solver.effectors.len as usize)),
            "it has too few or too many effectors",
        )?;
        self.check_links::<SolverRecord>(solver.links, solver.effectors.len > 1, index, joints)?;
        if solver.method() == IkMethod::TwoBone {
            check_limb::<SolverRecord>(&solver.limb, solver.links, index)?;
        }
        let links = solver.links.of(self.links);
        for (index, effector) in solver.effectors.range().zip(solver.effectors.of(self.effectors)) {
            let require = |holds, cause| self::require::<EffectorRecord>(holds, index, cause);
            self.names.check::<EffectorRecord>(effector.name, index)?;
            let on_chain = links.get(effector.link as usize).is_some_and(|link| link.joint == effector.joint)
                && (solver.effectors.len > 1 || effector.link as usize + 1 == links.len());
            require(on_chain, "its joint isn't an end of its solver's chain")?;
            require(finite(&[&effector.offset, &effector.reach, effector.range.as_flattened()]), NOT_FINITE)?;
            require(effector.range_space <= 2, "its range has an unknown space")?;
        }
        Ok(())
    }

    /// The links of record `index` of `T`'s section mirror the skeleton: as a tree if they may branch.
    fn check_links<T: Record>(
        &self,
        span: Span,
        branch: bool,
        index: usize,
        joints: &[JointRecord],
    ) -> Result {
        let links = span.of(self.links);
        require::<T>((1..=Self::MAX_LINKS).contains(&links.len()), index, "its links are out of range")?;
        for (at, link) in links.iter().enumerate() {
            let require = |holds, cause| require::<LinkRecord>(holds, span.range().start + at, cause);
            let joint = joints.get(link.joint as usize);
            let connected = match links[..at].get(link.parent as usize) {
                Some(parent) => {
                    joint.is_some_and(|joint| joint.parent == parent.joint)
                        && (branch || link.parent as usize + 1 == at)
                }
                None => joint.is_some() && at == 0 && link.parent == NONE,
            };
            require(connected, "its joint isn't a child of its parent's")?;
            let limit = self.limits.get(link.limit as usize);
            require(
                limit.map_or(link.limit == NONE, |limit| limit.joint == link.joint),
                "its limit isn't its own",
            )?;
            require((0.0..=1.0).contains(&link.share), "its share is outside 0 to 1")?;
        }
        Ok(())
    }

    fn check_feet(&self, joints: &[JointRecord]) -> Result {
        let Some(feet) = self.feet else {
            return require::<FootRecord>(self.legs.is_empty(), 0, "it has no pelvis");
        };
        let require = |holds, cause| require::<FeetRecord>(holds, 0, cause);
        require((1..=Self::MAX_FEET).contains(&self.legs.len()), "there are no feet, or too many")?;
        require((feet.pelvis as usize) < joints.len(), NO_JOINT)?;
        let sizes = [feet.max_rise, feet.max_drop, feet.max_slip, feet.release, feet.smoothing];
        require(finite(&[&sizes, &[feet.floor, feet.max_slope]]), NOT_FINITE)?;
        require(sizes.iter().all(|&size| size > 0.0), "a length or a time isn't above zero")?;
        for (index, leg) in self.legs.iter().enumerate() {
            self.check_links::<FootRecord>(leg.links, false, index, joints)?;
            check_limb::<FootRecord>(&leg.limb, leg.links, index)?;
            self::require::<FootRecord>((leg.toe as usize) < joints.len(), index, NO_JOINT)?;
            self::require::<FootRecord>(
                finite(&[&leg.heel, &leg.tip, leg.stance.as_flattened(), &leg.lever]),
                index,
                NOT_FINITE,
            )?;
        }
        Ok(())
    }
}

const NOT_FINITE: &str = "one of its numbers is NaN or infinite";
const NO_JOINT: &str = "its joint isn't in the skeleton";

fn check_limb<T: Record>(limb: &LimbRecord, links: Span, index: usize) -> Result {
    require::<T>(
        limb.middle > 0 && limb.middle < links.len - 1,
        index,
        "its middle joint isn't in the middle",
    )?;
    require::<T>(finite(&[&limb.bend, &[limb.soften, limb.stretch]]), index, NOT_FINITE)
}

fn check_limit(limit: &LimitRecord, index: usize, joints: &[JointRecord]) -> Result {
    let LimitRecord { axis, parent_axis, rotation, translation, twist, cone, travel, .. } = limit;
    let require = |holds, cause| require::<LimitRecord>(holds, index, cause);
    require((limit.joint as usize) < joints.len(), NO_JOINT)?;
    require(limit.kind <= LimitRecord::PRISMATIC && limit.clamp <= 1, "it is of an unknown kind")?;
    require(finite(&[axis, parent_axis, rotation, translation, twist, cone, &[*travel]]), NOT_FINITE)
}

fn finite(groups: &[&[f32]]) -> bool {
    groups.iter().copied().flatten().all(|number| number.is_finite())
}
