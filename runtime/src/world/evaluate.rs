//! A chunk's characters, eight at a time, from commands to matrices.

use sinew_formats::records::{LANES, NONE};
use sinew_lanes::{Affine, Invariant, Lanes, MatrixRows, StreamFence, outlined};

use super::core::{LodPlan, Members, Stage, zone};
use super::feature::Pass;
use super::{ChunkJob, OutputSpace, Worker};
use crate::pose::batch::Batch;
use crate::pose::finish::finish;
use crate::pose::{Axis, Matrix3x4, channels};

impl ChunkJob<'_> {
    /// Poses the characters at `attachment_depth`. `output` is the chunk's part of the caller's buffer.
    #[inline(always)]
    pub(super) fn evaluate<L: Lanes>(
        &mut self,
        attachment_depth: u16,
        worker: &mut Worker,
        output: &mut [u8],
    ) {
        let _fence = if self.crowd.output.streamed { Some(StreamFence) } else { None };
        for (lod_index, lod) in (0..).zip(self.crowd.lods) {
            let (mut next, is_staged) = (0, lod.output.needs_staging(output));
            while let Some(members) = self.next_members(attachment_depth, lod_index, &mut next) {
                if attachment_depth > 0 {
                    self.follow_parents(&members);
                }
                self.evaluate_batch::<L>(&members, lod, is_staged, worker, output);
            }
        }
    }

    #[inline(always)]
    fn evaluate_batch<L: Lanes>(
        &mut self,
        members: &Members,
        lod: &LodPlan,
        is_staged: bool,
        worker: &mut Worker,
        output: &mut [u8],
    ) {
        let (crowd, plan) = (self.crowd, &lod.plan);
        self.watch.switch(Stage::LocalPose);
        self.local_poses::<L>(members, worker);
        worker.stats.characters_posed += members.count as u64;
        worker.stats.joints_posed += (members.count * plan.step_count()) as u64;

        self.watch.switch(Stage::ModelPose);
        zone!("model_pose");
        let mut batch = crowd.batch::<L>(members.count, worker.poses, worker.batch, worker.scratch);
        let mut pass =
            Pass { members, lod, batch: &mut batch, scratch: worker.scratch, stats: &mut worker.stats };
        self.run_stages::<L>(&mut pass);
        // The plan rests the masked joints by itself. Whatever else reads the batch must agree with it.
        if let Some(mask) = lod.mask.and_then(|mask| crowd.pack.mask(mask))
            && (self.wants_outputs(members) || self.has_children(members))
        {
            pass.batch.rest_outside(mask);
        }
        self.read_outputs::<L>(&mut pass);
        self.place_children::<L>(members, &batch);

        let to =
            if is_staged { lod.output.staged(worker.staging) } else { lod.output.direct(members, output) };
        finish::<L>(plan, &batch, self.output_roots(members, plan.flip), worker.matrices, to);
        if is_staged {
            self.watch.switch(Stage::Output);
            zone!("output");
            lod.output.copy_staged::<L>(plan.firsts(), worker.staging, members, output);
        }
    }

    /// Up to eight more characters at this depth and level of detail, from number `next` on.
    #[inline(always)]
    fn next_members(&self, attachment_depth: u16, lod_index: u8, next: &mut usize) -> Option<Members> {
        let mut members = Members::default();
        while let Some(slot) = self.slots.all().get(*next).filter(|_| members.count < LANES) {
            members.indices[members.count % LANES] = *next as u16;
            let is_here = slot.is_alive() && slot.attachment_depth == attachment_depth;
            members.count += usize::from(is_here && self.details.chosen(*next) == Some(lod_index));
            *next += 1;
        }
        (members.count > 0).then_some(members)
    }

    /// Leaves the members' local poses, one after another, in the worker's `poses`.
    #[inline(always)]
    pub(super) fn local_poses<L: Lanes>(&mut self, members: &Members, worker: &mut Worker) {
        const HAS_ROOM: &str = "a worker has room for eight poses";
        outlined!({
            zone!("local_pose");
            let part = self.crowd.source.skeleton().layout().moving;
            let may_be_retained = self.crowd.pack.ik().feet_record().is_some();
            let may_interpolate = self.details.may_interpolate();
            for (lane, index) in members.iter().enumerate() {
                let first_row = lane * part.rows();
                if let Some(pose) =
                    may_be_retained.then(|| self.feet.retained(index, self.crowd.source)).flatten()
                {
                    channels::copy(worker.poses.get_mut(first_row..).because(HAS_ROOM), pose);
                    continue;
                }
                let interpolates = may_interpolate && self.details.interpolates(index);
                let is_sampled = !interpolates || self.details.needs_sample(index);
                if is_sampled {
                    self.sample_pose::<L>(index, first_row, worker);
                }
                if interpolates {
                    let pose = worker.poses.get_mut(first_row..).because(HAS_ROOM);
                    outlined!(self.details.interpolate::<L>(index, part, is_sampled, pose));
                }
            }
        })
    }

    /// Takes the transforms that the parents' jobs have left.
    fn follow_parents(&mut self, members: &Members) {
        for index in members.iter() {
            let attachment =
                self.slots.all().get(index).and_then(|slot| self.attachments.get(slot.attachment));
            if let Some(attachment) = attachment {
                self.transforms.row_mut(index).fill(attachment.transform());
            }
        }
    }

    #[inline(always)]
    fn first_child(&self, index: usize) -> u32 {
        self.slots.all().get(index).map_or(NONE, |slot| slot.first_child)
    }

    #[inline(always)]
    fn has_children(&self, members: &Members) -> bool {
        members.iter().any(|index| self.first_child(index) != NONE)
    }

    /// Leaves each attached character's transform for its job.
    #[inline(always)]
    fn place_children<L: Lanes>(&self, members: &Members, batch: &Batch) {
        if !self.has_children(members) {
            return;
        }
        L::kernel(
            #[inline(always)]
            || {
                // Neighbours mostly carry things on the same joint, which is then worked out once.
                let (mut joint, mut models) = (NONE, [Matrix3x4::IDENTITY.0; LANES]);
                for (lane, index) in members.iter().enumerate() {
                    for attachment in self.attachments.children(self.first_child(index)) {
                        if attachment.joint != joint {
                            (joint, models) =
                                (attachment.joint, batch.model::<L>(attachment.joint).scatter());
                        }
                        let world = L::multiply_matrices(self.transform(index), &models[lane % LANES]);
                        attachment.publish(Matrix3x4(L::multiply_matrices(&world, &attachment.offset.0)));
                    }
                }
            },
        );
    }

    /// What goes before each character's root joints in its output.
    #[inline(always)]
    pub(super) fn output_roots<L: Lanes>(&self, members: &Members, flip: Option<Axis>) -> Affine<L> {
        outlined!({
            let mut roots = match self.crowd.output.space {
                OutputSpace::World => self.gather_transforms(members),
                OutputSpace::Character => Affine::splat(&Matrix3x4::IDENTITY.0),
            };
            if self.crowd.space.is_needed() {
                roots = Affine::splat(&self.crowd.space.outward.as_matrix().0).then(&roots);
            }
            if let Some(axis) = flip {
                let [a, b, c, d]: [L; 4] = roots.0[axis as usize];
                roots.0[axis as usize] = [-a, -b, -c, -d];
            }
            roots
        })
    }

    #[inline(always)]
    pub(super) fn gather_transforms<L: Lanes>(&self, members: &Members) -> Affine<L> {
        let mut transforms = [&Matrix3x4::IDENTITY.0; LANES];
        for (transform, index) in transforms.iter_mut().zip(members.iter()) {
            *transform = self.transform(index);
        }
        Affine::gather(transforms)
    }

    /// The members' transforms, lane by lane.
    #[inline(always)]
    pub(super) fn transforms_of<'t>(
        transforms: &'t [Matrix3x4],
        members: &Members,
    ) -> [&'t MatrixRows; LANES] {
        members.indices.map(|index| &transforms.get(usize::from(index)).unwrap_or(&Matrix3x4::IDENTITY).0)
    }

    #[inline(always)]
    fn transform(&self, index: usize) -> &MatrixRows {
        &self.transforms.all().get(index).unwrap_or(&Matrix3x4::IDENTITY).0
    }
}
