//! IK solvers, joint limits and foot placement, as a pack declares them.

mod check;
pub(crate) mod records;

use records::{EffectorRecord, FeetRecord, FootRecord, LimitRecord, LinkRecord, SolverRecord};

use crate::container::Sections;
use crate::error::{PackError, require};
use crate::names::Names;

/// How a solver moves its chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IkMethod {
    /// A limb with one bend, in closed form.
    TwoBone,
    /// Points an axis of the last joint at the target.
    Aim,
    /// Cyclic coordinate descent.
    Ccd,
    /// Forward and backward reaching.
    Fabrik,
    /// Damped least squares, for one or several effectors.
    Jacobian,
}

impl IkMethod {
    /// In the order of their stored numbers.
    pub const ALL: &[Self] = &[Self::TwoBone, Self::Aim, Self::Ccd, Self::Fabrik, Self::Jacobian];

    /// As a rig file spells it.
    pub fn name(self) -> &'static str {
        ["two_bone", "aim", "ccd", "fabrik", "jacobian"][self as usize]
    }
}

/// The IK of a pack. All its lists are empty in a pack that has none.
#[derive(Clone, Copy)]
pub struct Ik<'a> {
    names: Names<'a>,
    solvers: &'a [SolverRecord],
    links: &'a [LinkRecord],
    effectors: &'a [EffectorRecord],
    limits: &'a [LimitRecord],
    feet: Option<&'a FeetRecord>,
    legs: &'a [FootRecord],
}

/// One solver of a pack.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IkSolver<'a> {
    /// Unique in its pack.
    pub name: &'a str,
    /// How it moves its chain.
    pub method: IkMethod,
    /// Its effectors, among the pack's.
    pub effectors: core::ops::Range<usize>,
    /// The distance within which an effector has arrived.
    pub tolerance: f32,
    /// The most iterations that it takes.
    pub iterations: u32,
}

/// The end of a chain, which takes one target.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct IkEffector<'a> {
    /// Its solver's name, followed by `.` and its joint's if the solver has several. Unique in its pack.
    pub name: &'a str,
    /// The joint that carries it.
    pub joint: usize,
    /// The radius of the blind zone about the chain's first joint, in the rest pose and without limits.
    pub inner_reach: f32,
    /// The furthest that it gets from the chain's first joint, likewise.
    pub outer_reach: f32,
}

impl<'a> Ik<'a> {
    /// The most effectors of one solver.
    pub const MAX_SOLVER_EFFECTORS: usize = 8;
    /// The most effectors in a pack.
    pub const MAX_EFFECTORS: usize = 255;
    /// The most joints of one solver or leg.
    pub const MAX_LINKS: usize = 256;
    /// The highest iteration cap.
    pub const MAX_ITERATIONS: u32 = 1000;
    /// The most feet that are placed on the ground.
    pub const MAX_FEET: usize = 8;

    pub(crate) fn read(sections: &mut Sections<'a>, names: Names<'a>) -> Result<Self, PackError> {
        let feet: &[FeetRecord] = sections.read()?;
        require::<FeetRecord>(feet.len() <= 1, 1, "there is more than one")?;
        Ok(Self {
            names,
            solvers: sections.read()?,
            links: sections.read()?,
            effectors: sections.read()?,
            limits: sections.read()?,
            feet: feet.first(),
            legs: sections.read()?,
        })
    }

    /// Whether it has no solver, limit or foot.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.solvers.is_empty() && self.limits.is_empty() && self.legs.is_empty()
    }

    /// The solvers, in the order in which they run.
    pub fn solvers(&self) -> impl ExactSizeIterator<Item = IkSolver<'a>> + use<'a> {
        let names = self.names;
        self.solvers.iter().map(move |solver| IkSolver {
            name: names.get(solver.name),
            method: solver.method(),
            effectors: solver.effectors.range(),
            tolerance: solver.tolerance,
            iterations: solver.iterations,
        })
    }

    /// The index of the solver with this name.
    pub fn find_solver(&self, name: &str) -> Option<usize> {
        self.solvers().position(|solver| solver.name == name)
    }

    /// The effectors of all solvers, in order. A character has a target and a result for each.
    pub fn effectors(&self) -> impl ExactSizeIterator<Item = IkEffector<'a>> + use<'a> {
        let names = self.names;
        self.effectors.iter().map(move |effector| IkEffector {
            name: names.get(effector.name),
            joint: effector.joint as usize,
            inner_reach: effector.reach[0],
            outer_reach: effector.reach[1],
        })
    }

    /// The index of the effector with this name.
    pub fn find_effector(&self, name: &str) -> Option<usize> {
        self.effectors().position(|effector| effector.name == name)
    }

    /// The ankle of each foot that is placed on the ground.
    pub fn feet(&self) -> impl ExactSizeIterator<Item = usize> + use<'a> {
        let links = self.links;
        self.legs.iter().map(move |leg| leg.links.of(links).last().map_or(0, |link| link.joint as usize))
    }

    #[doc(hidden)]
    #[inline]
    pub fn solver_records(&self) -> &'a [SolverRecord] {
        self.solvers
    }

    #[doc(hidden)]
    #[inline]
    pub fn link_records(&self) -> &'a [LinkRecord] {
        self.links
    }

    #[doc(hidden)]
    #[inline]
    pub fn effector_records(&self) -> &'a [EffectorRecord] {
        self.effectors
    }

    #[doc(hidden)]
    #[inline]
    pub fn limit_records(&self) -> &'a [LimitRecord] {
        self.limits
    }

    #[doc(hidden)]
    #[inline]
    pub fn feet_record(&self) -> Option<&'a FeetRecord> {
        self.feet
    }

    #[doc(hidden)]
    #[inline]
    pub fn foot_records(&self) -> &'a [FootRecord] {
        self.legs
    }
}
