//! The least work that takes a batch to the matrices that its host wants, worked out once per crowd.

use sinew_formats::Skeleton;
use sinew_formats::records::{JointRecord, LANES};

use super::matrix::Matrix3x4;
use super::palette::{Axis, MatrixFormat, MatrixLayout, flip_column};
use super::{channels, hierarchy};
use crate::jobs::Arena;
use crate::lanes::{Lanes, MatrixRows};

/// The `slot` of a joint that only its descendants need.
pub(super) const NO_SLOT: u32 = u32::MAX;

/// How much of a joint's local matrix changes. Each costs more than the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Motion {
    /// Nothing, here or below: `post` takes the nearest other ancestor straight to the output.
    Folded,
    /// Nothing.
    Fixed,
    /// The rotation; the scale is 1.
    Turns,
    /// The rotation and translation; the scale is 1.
    Travels,
    /// Anything.
    Scaled,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The rest pose's local matrix.
    pub(super) local: MatrixRows,
    /// Multiplies the model matrix to give the output.
    pub(super) post: MatrixRows,
    pub(super) joint: JointRecord,
    /// Where the parent's model matrix is on the stack of open ancestors, whose bottom is the character's own.
    pub(super) depth: u32,
    /// Where the output is staged.
    pub(super) slot: u32,
    pub(super) motion: Motion,
    needed: bool,
}

pub(crate) struct Plan<'a> {
    steps: &'a mut [Step],
    step_count: usize,
    /// The slot of each output matrix. A repeated joint shares the slot of its first matrix.
    slots: &'a mut [u32],
    /// Whether `post` is anything but the identity, outside folded steps.
    pub(super) has_post: bool,
    pub(crate) format: MatrixFormat,
    pub(crate) flip: Option<Axis>,
}

impl<'a> Plan<'a> {
    /// Room for a plan, which [`build`](Self::build) then fills.
    pub(crate) fn carve(arena: &mut Arena<'a>, skeleton: &Skeleton, layout: &MatrixLayout) -> Self {
        let identity = Matrix3x4::IDENTITY.0;
        let joint = bytemuck::Zeroable::zeroed();
        let step = Step {
            local: identity,
            post: identity,
            joint,
            depth: 0,
            slot: NO_SLOT,
            motion: Motion::Fixed,
            needed: false,
        };
        Self {
            steps: arena.slice(skeleton.joint_count(), |_| step),
            step_count: 0,
            slots: arena.slice(layout.matrix_count(skeleton), |_| NO_SLOT),
            has_post: false,
            format: layout.format,
            flip: layout.flip,
        }
    }

    /// The matrices that the stack of open ancestors needs.
    pub(crate) fn stack_needed(skeleton: &Skeleton) -> usize {
        let joints = skeleton.joint_records();
        let (mut depth, mut deepest) = (0, 0);
        for (index, joint) in joints.iter().enumerate() {
            let mut open = (index as u32).wrapping_sub(1);
            while open != joint.parent {
                (open, depth) = (joints[open as usize].parent, depth - 1);
            }
            depth += 1;
            deepest = deepest.max(depth);
        }
        deepest + 1
    }

    /// `layout` has been checked against the skeleton. With `skinning` the output is the palette.
    #[inline(always)]
    pub(crate) fn build<L: Lanes>(&mut self, skeleton: &Skeleton, layout: &MatrixLayout, skinning: bool) {
        let joints = skeleton.joint_records();
        for (steps, group) in self.steps.chunks_mut(LANES).zip(joints.chunks(LANES)) {
            let locals = hierarchy::local_matrices::<L>(group, skeleton.rest_rows());
            for ((step, &joint), local) in steps.iter_mut().zip(group).zip(locals) {
                *step = Step {
                    local,
                    joint,
                    slot: NO_SLOT,
                    motion: motion(skeleton, &joint),
                    needed: false,
                    ..*step
                };
            }
        }
        self.has_post = skinning || layout.flip.is_some();
        self.mark_outputs(skeleton, layout);
        for (index, bind) in skeleton.inverse_binds().iter().enumerate() {
            let mut step = self.steps[index];
            step.post = flip_column(if skinning { bind.0 } else { Matrix3x4::IDENTITY.0 }, layout.flip);
            step.depth = match self.steps.get(step.joint.parent as usize) {
                Some(parent) if parent.motion == Motion::Folded => {
                    step.local = L::multiply_matrices(&parent.local, &step.local);
                    parent.depth
                }
                Some(parent) => parent.depth + 1,
                None => 0,
            };
            if step.motion == Motion::Folded {
                step.post = L::multiply_matrices(&step.local, &step.post);
            }
            self.steps[index] = step;
        }
        self.drop_idle_steps(joints.len());
    }

    /// Gives output joints their slots, and tells their ancestors that they are needed.
    fn mark_outputs(&mut self, skeleton: &Skeleton, layout: &MatrixLayout) {
        for ((matrix, slot), joint) in (0..).zip(self.slots.iter_mut()).zip(layout.order(skeleton)) {
            let step = &mut self.steps[joint];
            (step.slot, step.needed) = (step.slot.min(matrix), true);
            *slot = step.slot;
        }
        for index in (0..skeleton.joint_count()).rev() {
            let child = self.steps[index];
            if let Some(parent) = self.steps.get_mut(child.joint.parent as usize).filter(|_| child.needed) {
                parent.needed = true;
                if parent.motion == Motion::Folded && child.motion != Motion::Folded {
                    parent.motion = Motion::Fixed;
                }
            }
        }
    }

    fn drop_idle_steps(&mut self, joint_count: usize) {
        self.step_count = 0;
        for index in 0..joint_count {
            let step = self.steps[index];
            if step.needed && (step.slot != NO_SLOT || step.motion != Motion::Folded) {
                self.steps[self.step_count] = step;
                self.step_count += 1;
            }
        }
    }

    #[inline(always)]
    pub(super) fn steps(&self) -> &[Step] {
        self.steps.get(..self.step_count).unwrap_or_default()
    }

    /// The staging slot of each output matrix.
    #[inline(always)]
    pub(crate) fn slots(&self) -> &[u32] {
        self.slots
    }
}

/// As if the joint had no descendants.
fn motion(skeleton: &Skeleton, joint: &JointRecord) -> Motion {
    let moves = |channel: u32| (channel as usize) < LANES * skeleton.layout().moving.rows();
    let scaled = channels::read(skeleton.rest_rows(), joint.scale) != [1.0; 3];
    match (moves(joint.rotation), moves(joint.translation), moves(joint.scale)) {
        (false, false, false) => Motion::Folded,
        (true, false, false) if !scaled => Motion::Turns,
        (_, true, false) if !scaled => Motion::Travels,
        _ => Motion::Scaled,
    }
}
