//! The least work that takes a batch to the matrices that its host wants, worked out once per crowd.
//!
//! The plan places every matrix in a worker's scratch rows: first the window of finished output,
//! then the stack of open ancestors, whose bottom is the character's own transform.

use bytemuck::Zeroable;
use sinew_formats::records::{JointRecord, LANES, NONE};
use sinew_formats::{Mask, Skeleton};
use sinew_jobs::Arena;
use sinew_lanes::{Backend, Invariant, LINE, Lanes, MatrixRows, dispatch};

use super::matrix::Matrix3x4;
use super::palette::{Axis, MatrixFormat, MatrixLayout, flip_column};
use super::relayout::is_fixed;
use super::{channels, hierarchy, single};

const MATRIX_ROWS: u32 = 12;

/// What changes a joint's axes. Each costs more than the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Motion {
    /// Nothing moves, here or below: `post` takes the nearest other ancestor straight to the output.
    Folded,
    /// Nothing.
    Rigid,
    /// The rotation; the scale is 1.
    Turns,
    /// Rotation and scale.
    Scales,
}

/// How the output follows from the model matrix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Then {
    /// There is none, or the model matrix is made in its place.
    Nothing,
    Copy,
    /// By `post`.
    Multiply,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The rest pose's local matrix.
    pub(super) local: MatrixRows,
    pub(super) post: MatrixRows,
    pub(super) joint: JointRecord,
    /// The first scratch rows of three matrices. A folded joint's model matrix is its ancestor's.
    pub(super) parent_at: u32,
    pub(super) model_at: u32,
    pub(super) output_at: u32,
    /// The first output matrix that it has, or `NONE`.
    pub(super) matrix: u32,
    /// See [`single::first_quad`].
    pub(super) first_quad: u32,
    /// How many cache lines of each character's output are written after this step.
    pub(super) lines_done: u32,
    pub(super) motion: Motion,
    pub(super) travels: bool,
    pub(super) then: Then,
}

/// What is found out about a joint on the way to its step.
#[derive(Clone, Copy)]
struct Notes {
    /// The last joint, itself or a descendant, that needs its model matrix, or `NONE` if none does.
    needed_until: u32,
    depth: u32,
}

/// What a plan is for, beside its layout.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'m> {
    /// The joints that it leaves out stay at rest.
    pub(crate) mask: Option<Mask<'m>>,
    /// Whether the output is the palette.
    pub(crate) skinning: bool,
    /// What each matrix is multiplied by.
    pub(crate) from_engine: Option<Matrix3x4>,
    /// Whether the fixed part may move too.
    pub(crate) is_wide: bool,
}

pub(crate) struct Plan<'a> {
    steps: &'a mut [Step],
    notes: &'a mut [Notes],
    step_count: usize,
    /// For each output matrix, the first that has the same joint. Only those are computed.
    firsts: &'a mut [u32],
    window_rows: usize,
    /// Whether a step reads a rotation of the fixed part.
    pub(super) turns_fixed_part: bool,
    pub(crate) format: MatrixFormat,
    pub(crate) flip: Option<Axis>,
}

impl<'a> Plan<'a> {
    /// `layout` has been checked against the skeleton.
    pub(crate) fn carve(
        arena: &mut Arena<'a>,
        backend: Backend,
        skeleton: &Skeleton,
        layout: &MatrixLayout,
        wanted: Wanted,
    ) -> Self {
        let mut plan = Self {
            steps: arena.slice(skeleton.joint_count(), |_| {
                Step::new(skeleton, Zeroable::zeroed(), Zeroable::zeroed(), false)
            }),
            notes: arena.slice(skeleton.joint_count(), |_| Notes { needed_until: NONE, depth: 0 }),
            step_count: 0,
            firsts: arena.slice(layout.matrix_count(skeleton), |_| NONE),
            window_rows: window_rows(skeleton, layout),
            turns_fixed_part: false,
            format: layout.format,
            flip: layout.flip,
        };
        // The slices are empty while the arena only measures.
        if plan.notes.len() == skeleton.joint_count() && plan.firsts.len() == layout.matrix_count(skeleton) {
            plan.build(backend, skeleton, layout, wanted);
        }
        plan
    }

    /// The scratch rows that a plan uses.
    pub(crate) fn rows_needed(skeleton: &Skeleton, layout: &MatrixLayout) -> usize {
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
        window_rows(skeleton, layout) + (deepest + 1) * MATRIX_ROWS as usize + single::rows_needed(skeleton)
    }

    fn build(
        &mut self,
        backend: Backend,
        skeleton: &Skeleton,
        layout: &MatrixLayout,
        Wanted { mask, skinning, from_engine, is_wide }: Wanted,
    ) {
        for (steps, group) in self.steps.chunks_mut(LANES).zip(skeleton.joint_records().chunks(LANES)) {
            let locals = dispatch!(backend, L => hierarchy::local_matrices::<L>(group, skeleton.rest_rows()));
            for ((step, &joint), local) in steps.iter_mut().zip(group).zip(locals) {
                *step = Step::new(skeleton, joint, local, is_wide);
                if mask.is_some_and(|mask| channels::read(mask.rows(), joint.rotation) == [0.0]) {
                    (step.motion, step.travels) = (Motion::Folded, false);
                }
            }
        }
        self.note_needs(skeleton, layout);
        let multiply = |left: &MatrixRows, right: &MatrixRows| dispatch!(backend, L => L::multiply_matrices(left, right));
        for (index, bind) in skeleton.inverse_binds().iter().enumerate() {
            let mut step = self.steps[index];
            let post = if skinning { Matrix3x4(bind.0) } else { Matrix3x4::IDENTITY };
            step.post = flip_column(from_engine.map_or(post, |it| post.times(&it)).0, layout.flip);
            if let Some(parent) = self.steps.get(step.joint.parent as usize).filter(|step| step.is_folded()) {
                step.local = multiply(&parent.local, &step.local);
            }
            if step.is_folded() {
                step.post = multiply(&step.local, &step.post);
            }
            self.steps[index] = step;
            self.place(index, skinning || layout.flip.is_some() || from_engine.is_some());
        }
        self.count_lines(skeleton, layout);
        self.drop_idle_steps();
        let turns = |step: &&Step| matches!(step.motion, Motion::Turns | Motion::Scales);
        self.turns_fixed_part =
            self.steps().iter().filter(turns).any(|step| is_fixed(skeleton, step.joint.rotation));
    }

    fn note_needs(&mut self, skeleton: &Skeleton, layout: &MatrixLayout) {
        for ((matrix, first), joint) in (0..).zip(self.firsts.iter_mut()).zip(layout.order(skeleton)) {
            *first = self.steps[joint].matrix.min(matrix);
            (self.steps[joint].matrix, self.notes[joint].needed_until) = (*first, joint as u32);
        }
        for index in (0..self.steps.len()).rev() {
            let (child, until) = (self.steps[index], self.notes[index].needed_until);
            let Some(parent) = self.steps.get_mut(child.joint.parent as usize).filter(|_| until != NONE)
            else {
                continue;
            };
            if parent.is_folded() && !child.is_folded() {
                parent.motion = Motion::Rigid;
            }
            let (until, known) = (
                if child.is_folded() { until } else { index as u32 },
                &mut self.notes[child.joint.parent as usize].needed_until,
            );
            *known = if *known == NONE { until } else { until.max(*known) };
        }
    }

    /// Chooses the scratch rows of a joint whose parent has its own.
    fn place(&mut self, index: usize, has_post: bool) {
        let (parent, floats) = (self.steps[index].joint.parent as usize, self.format.size() as u32 / 4);
        let stack = self.window_rows as u32;
        let parent_at = self.steps.get(parent).map_or(stack, |parent| parent.model_at);
        self.notes[index].depth = self.notes.get(parent).map_or(0, |parent| parent.depth) + 1;
        let (step, notes) = (&mut self.steps[index], self.notes[index]);
        (step.parent_at, step.model_at) = (parent_at, stack + notes.depth * MATRIX_ROWS);
        if step.is_folded() {
            step.model_at = parent_at;
        }
        if step.matrix == NONE {
            return;
        }
        step.output_at = step.matrix % (stack / floats) * floats;
        // The window keeps a matrix while the next three are made.
        let short_lived = notes.needed_until < index as u32 + 4;
        if has_post || step.is_folded() {
            step.then = Then::Multiply;
        } else if short_lived && self.format.index(1, 0) == 4 {
            step.model_at = step.output_at;
        } else {
            step.then = Then::Copy;
        }
    }

    fn count_lines(&mut self, skeleton: &Skeleton, layout: &MatrixLayout) {
        let (mut order, mut matrices_done) = (layout.order(skeleton).peekable(), 0);
        for (index, step) in self.steps.iter_mut().enumerate() {
            while order.next_if(|&joint| joint <= index).is_some() {
                matrices_done += 1;
            }
            let written =
                if order.peek().is_some() { matrices_done - matrices_done % 4 } else { matrices_done };
            step.lines_done = (written * layout.format.size() / LINE) as u32;
        }
    }

    fn drop_idle_steps(&mut self) {
        for (index, notes) in self.notes.iter().enumerate() {
            let step = self.steps[index];
            if step.matrix != NONE || (notes.needed_until != NONE && !step.is_folded()) {
                self.steps[self.step_count] = step;
                self.step_count += 1;
            }
        }
    }

    #[inline(always)]
    pub(super) fn steps(&self) -> &[Step] {
        self.steps.get(..self.step_count).because("a plan has room for a step per joint")
    }

    #[inline(always)]
    pub(crate) fn step_count(&self) -> usize {
        self.step_count
    }

    #[inline(always)]
    pub(crate) fn firsts(&self) -> &[u32] {
        self.firsts
    }

    /// One per float of the window's matrices.
    #[inline(always)]
    pub(super) fn window_rows(&self) -> usize {
        self.window_rows
    }
}

/// Four matrices are a whole number of cache lines, which is enough when they come in order.
fn window_rows(skeleton: &Skeleton, layout: &MatrixLayout) -> usize {
    let in_order = layout.joints.is_none_or(|joints| joints.is_sorted_by(|a, b| a < b));
    (if in_order { 4 } else { layout.matrix_count(skeleton).next_multiple_of(4) }) * layout.format.size() / 4
}

impl Step {
    /// As if the joint had no descendants and no output.
    fn new(skeleton: &Skeleton, joint: JointRecord, local: MatrixRows, is_wide: bool) -> Self {
        let moves = |channel: u32| is_wide || !is_fixed(skeleton, channel);
        let (travels, scaled) =
            (moves(joint.translation), channels::read(skeleton.rest_rows(), joint.scale) != [1.0; 3]);
        let motion = match (moves(joint.rotation), moves(joint.scale)) {
            (false, false) if travels => Motion::Rigid,
            (false, false) => Motion::Folded,
            (true, false) if !scaled => Motion::Turns,
            _ => Motion::Scales,
        };
        let post = Matrix3x4::IDENTITY.0;
        Self {
            local,
            post,
            joint,
            parent_at: 0,
            model_at: 0,
            output_at: 0,
            matrix: NONE,
            first_quad: single::first_quad(joint.rotation),
            lines_done: 0,
            motion,
            travels,
            then: Then::Nothing,
        }
    }

    fn is_folded(&self) -> bool {
        self.motion == Motion::Folded
    }
}
