//! Drivers: rules that change a finished pose by what it holds. Correctives, twist joints, expressions,
//! flipbooks and learned networks are all of this one shape: some weights, and outputs that sum them.

use bytemuck::{Pod, Zeroable};

use crate::container::Sections;
use crate::error::{PackError, require};
use crate::section::{Span, sections};
use crate::skeleton::Skeleton;

/// The most weights that one driver can work out: the poses of an RBF, or the joints of a twist.
pub const MAX_WEIGHTS: usize = 64;
/// The most joints that one driver can read.
pub const MAX_INPUTS: usize = 8;
/// The hidden units of a learned driver are stored in groups of this many.
pub const UNIT_GROUP: usize = 8;

/// One driver. They run in order.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DriverRecord {
    /// One of the constants below.
    pub kind: u32,
    /// How many weights it works out.
    pub weight_count: u32,
    /// [`InputRecord`]s.
    pub inputs: Span,
    /// [`Number`]s, as its kind says.
    pub numbers: Span,
    /// [`OutputRecord`]s.
    pub outputs: Span,
}

impl DriverRecord {
    /// Its terms name curves of the pose, in place of weights. No inputs or numbers.
    pub const CURVES: u32 = 0;
    /// The same, but each output takes only the term whose curve is highest, the first of equals.
    pub const STRONGEST: u32 = 1;
    /// One weight, from the angle of one input. Numbers: the first weight, then for each stretch
    /// its first angle, one over its width, and its rise.
    pub const ANGLE: u32 = 2;
    /// Weight `i` is the tangent of a quarter of share `i` of the input's angle. Numbers: the shares.
    pub const TWIST: u32 = 3;
    /// A weight per pose. Numbers: the squared radius; each pose's four floats per input; then for
    /// each weight a constant and a factor per pose.
    pub const RBF: u32 = 4;
    /// A network whose hidden units square what is above 0. Numbers: each weight's bias; then for each
    /// [`UNIT_GROUP`] of units, their biases, their factors for each of the four floats of each input,
    /// and their factors in each weight.
    pub const LEARNED: u32 = 5;
}

/// What a driver reads of one joint's turn from its rest pose.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct InputRecord {
    /// In the skeleton.
    pub joint: u32,
    /// One of the constants below.
    pub measure: u32,
    /// A unit vector in the joint's own space.
    pub axis: [f32; 3],
}

impl InputRecord {
    /// The whole turn.
    pub const ROTATION: u32 = 0;
    /// Where it takes the axis.
    pub const SWING: u32 = 1;
    /// Its part about the axis.
    pub const TWIST: u32 = 2;
}

/// A parameter of a driver.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Number(pub f32);

/// One channel that a driver changes, by the weighted sum of some terms.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct OutputRecord {
    /// One of the constants below.
    pub kind: u32,
    /// A curve or a joint of the skeleton.
    pub target: u32,
    /// [`TermRecord`]s.
    pub terms: Span,
    /// The lowest and the highest that each component of the sum may be.
    pub limits: [[f32; 3]; 2],
}

impl OutputRecord {
    /// Adds to a curve.
    pub const CURVE: u32 = 0;
    /// Replaces a curve.
    pub const SET_CURVE: u32 = 1;
    /// Adds to a joint's translation.
    pub const TRANSLATION: u32 = 2;
    /// Multiplies a joint's scale by one more than the sum.
    pub const SCALE: u32 = 3;
    /// Turns a joint in its own space. The sum is the axis times the tangent of a quarter of the angle.
    pub const ROTATION: u32 = 4;
    /// The same from its rest rotation, while its children stay where they are.
    pub const ROLL: u32 = 5;
}

/// What one weight gives one output.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct TermRecord {
    /// A weight of the driver, or a curve.
    pub source: u32,
    /// A curve takes only the first.
    pub value: [f32; 3],
}

sections!(
    required: true;
    DriverRecord b"DRIV", InputRecord b"DRIN", Number b"DRNM", OutputRecord b"DROU", TermRecord b"DRTM"
);

/// The tables of a pack's drivers.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct DriverTables<'a> {
    pub drivers: &'a [DriverRecord],
    pub inputs: &'a [InputRecord],
    pub numbers: &'a [Number],
    pub outputs: &'a [OutputRecord],
    pub terms: &'a [TermRecord],
}

impl<'a> DriverTables<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        Ok(Self {
            drivers: sections.read()?,
            inputs: sections.read()?,
            numbers: sections.read()?,
            outputs: sections.read()?,
            terms: sections.read()?,
        })
    }

    pub(crate) fn check(&self, skeleton: &Skeleton) -> Result<(), PackError> {
        let (joints, curves) = (skeleton.joint_count(), skeleton.curves().len());
        for (index, input) in self.inputs.iter().enumerate() {
            let known = (input.joint as usize) < joints && input.measure <= InputRecord::TWIST;
            require::<InputRecord>(known, index, "its joint or its measure is unknown")?;
        }
        // Runs that follow one another keep both this check and a frame linear in the pack's size.
        let (mut next_output, mut next_term) = (0, 0);
        for (index, driver) in self.drivers.iter().enumerate() {
            let whole = driver.inputs.fits(self.inputs)
                && driver.numbers.fits(self.numbers)
                && follows(driver.outputs, self.outputs, &mut next_output);
            require::<DriverRecord>(
                whole && driver.suits_its_kind(),
                index,
                "its tables don't match its kind",
            )?;
            let sources =
                if driver.kind <= DriverRecord::STRONGEST { curves } else { driver.weight_count as usize };
            for output in driver.outputs.of(self.outputs) {
                let targets = if output.kind <= OutputRecord::SET_CURVE { curves } else { joints };
                let known = output.kind <= OutputRecord::ROLL
                    && (output.target as usize) < targets
                    && follows(output.terms, self.terms, &mut next_term)
                    && output.terms.of(self.terms).iter().all(|term| (term.source as usize) < sources);
                require::<DriverRecord>(known, index, "one of its outputs has an index out of range")?;
            }
        }
        Ok(())
    }
}

fn follows<T>(span: Span, table: &[T], next: &mut usize) -> bool {
    span.len == 0 || (span.fits(table) && core::mem::replace(next, span.range().end) == span.range().start)
}

impl DriverRecord {
    fn suits_its_kind(&self) -> bool {
        let [weights, inputs, numbers] =
            [self.weight_count, self.inputs.len, self.numbers.len].map(|it| it as usize);
        weights <= MAX_WEIGHTS
            && inputs <= MAX_INPUTS
            && match self.kind {
                Self::CURVES | Self::STRONGEST => weights + inputs + numbers == 0,
                Self::ANGLE => weights == 1 && inputs == 1 && numbers % 3 == 1,
                Self::TWIST => inputs == 1 && numbers == weights,
                Self::RBF => inputs > 0 && numbers == 1 + weights * (4 * inputs + 1 + weights),
                Self::LEARNED => numbers
                    .checked_sub(weights)
                    .is_some_and(|rest| rest.is_multiple_of(UNIT_GROUP * (1 + 4 * inputs + weights))),
                _ => false,
            }
    }
}
