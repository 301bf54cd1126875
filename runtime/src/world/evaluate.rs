//! A chunk's characters, eight at a time, from commands to matrices.

use sinew_formats::records::{LANES, NONE};
use sinew_lanes::{Affine, Invariant, Lanes, MatrixRows, StreamFence, outlined, prefetch};

use super::core::{LodPlan, Members, Stage, zone};
use super::feature::Pass;
use super::{ChunkJob, OutputSpace, Worker};
use crate::pose::batch::Batch;
use crate::pose::finish::finish;
use crate::pose::single::{FEW, LocalPoses};
use crate::pose::{Axis, Matrix3x4, channels};

impl ChunkJob<'_> {
    /// Poses the characters at `attachment_depth`. `output` is the chunk's part of the caller's buffer. Without one,
    /// only the tracked characters and their carriers are posed.
    #[inline(always)]
    pub(super) fn evaluate<L: Lanes>(
        &mut self,
        attachment_depth: u16,
        worker: &mut Worker,
        mut output: Option<&mut [u8]>,
    ) {
        let _fence = if self.crowd.output.streamed { Some(StreamFence) } else { None };
        for lod in self.crowd.lods.iter().chain(self.crowd.wide_lods) {
            let (mut next, is_staged) =
                (0, output.as_ref().is_some_and(|output| lod.output.needs_staging(output)));
            while let Some(members) = self.next_members(attachment_depth, lod, output.is_some(), &mut next) {
                if attachment_depth > 0 {
                    self.follow_parents(&members);
                }
                self.evaluate_batch::<L>(&members, lod, is_staged, worker, output.as_deref_mut());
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
        output: Option<&mut [u8]>,
    ) {
        let (crowd, plan) = (self.crowd, &lod.plan);
        self.watch.switch(Stage::LocalPose);
        self.local_poses::<L>(members, worker);
        worker.stats.characters_posed += members.count as u64;
        worker.stats.joints_posed += (members.count * plan.step_count()) as u64;

        self.watch.switch(Stage::ModelPose);
        zone!("model_pose");
        let is_direct = members.count <= FEW && output.is_some() && !self.needs_batch(members, lod);
        let batch;
        let poses = if is_direct {
            LocalPoses::Rows(crowd.pack.skeleton(), worker.poses)
        } else {
            self.transpose_poses::<L>(members, lod.is_wide, worker);
            let mut own = crowd.batch::<L>(lod.is_wide, worker.poses, worker.batch, worker.scratch);
            let mut pass =
                Pass { members, lod, batch: &mut own, scratch: worker.scratch, stats: &mut worker.stats };
            self.run_pass::<L>(&mut pass, output.is_some());
            batch = own;
            LocalPoses::Batch(&batch)
        };

        let Some(output) = output else { return };
        let to =
            if is_staged { lod.output.staged(worker.staging) } else { lod.output.direct(members, output) };
        finish::<L>(plan, poses, self.output_roots(members, plan.flip), worker.matrices, to);
        if is_staged {
            self.watch.switch(Stage::Output);
            zone!("output");
            lod.output.copy_staged::<L>(plan.firsts(), worker.staging, members, output);
        }
    }

    /// Whether anything comes between the members' local poses and their matrices.
    #[inline(always)]
    fn needs_batch(&self, members: &Members, lod: &LodPlan) -> bool {
        let has_stages = self.crowd.lods.first().is_some_and(|full| full.stages != 0);
        has_stages || lod.is_wide || self.crowd.retarget.is_some() || self.is_read(members)
    }

    /// Whether something other than the plan reads the members' batch.
    #[inline(always)]
    fn is_read(&self, members: &Members) -> bool {
        self.wants_outputs(members) || self.has_children(members)
    }

    /// Takes a batch through the pose stages, and shows it to all that reads it.
    #[inline(always)]
    fn run_pass<L: Lanes>(&mut self, pass: &mut Pass, writes: bool) {
        self.run_stages::<L>(pass);
        // The plan rests the masked joints by itself. Whatever else reads the batch must agree with it.
        if let Some(mask) = pass.lod.mask.and_then(|mask| self.crowd.pack.mask(mask))
            && self.is_read(pass.members)
        {
            pass.batch.rest_outside(mask);
        }
        if writes {
            self.read_outputs::<L>(pass)
        } else {
            self.keep_tracked(pass)
        }
        self.place_children::<L>(pass.members, pass.batch);
    }

    /// Up to eight more characters at this depth that `lod` is the plan for, from number `next` on.
    #[inline(always)]
    fn next_members(
        &self,
        attachment_depth: u16,
        lod: &LodPlan,
        writes: bool,
        next: &mut usize,
    ) -> Option<Members> {
        let (mut members, is_plain) = (Members::default(), writes && self.crowd.wide_lods.is_empty());
        while let Some(slot) = self.slots.all().get(*next).filter(|_| members.count < LANES) {
            members.indices[members.count % LANES] = *next as u16;
            let is_here = slot.is_alive() && slot.attachment_depth == attachment_depth;
            let is_chosen = || {
                if is_plain {
                    self.details.chosen(*next) == Some(lod.index)
                } else {
                    self.suits(*next, lod, writes)
                }
            };
            members.count += usize::from(is_here && is_chosen());
            *next += 1;
        }
        // A large crowd's output has pushed these out of the caches.
        if let Some(transforms) = self.transforms.all().get(*next..*next + LANES) {
            transforms.iter().for_each(prefetch);
            self.slots.all().iter().skip(*next).take(LANES).step_by(4).for_each(prefetch);
        }
        (members.count > 0).then_some(members)
    }

    #[inline(never)]
    fn suits(&self, index: usize, lod: &LodPlan, writes: bool) -> bool {
        let chosen =
            if writes { self.details.chosen(index) } else { self.is_posed_for_gameplay(index).then_some(0) };
        chosen == Some(lod.index)
            && lod.is_wide == (self.is_animated_widely(index) || self.is_edited_widely(index))
    }

    /// Makes the worker's batch from the members' moving parts in its `poses`. With `is_wide`, it makes the fixed parts too.
    #[inline(always)]
    pub(super) fn transpose_poses<L: Lanes>(
        &mut self,
        members: &Members,
        is_wide: bool,
        worker: &mut Worker,
    ) {
        let layout = self.crowd.source.skeleton().layout();
        Batch::transpose::<L>(worker.poses, layout.moving.rows(), members.count, worker.batch);
        if is_wide {
            outlined!({
                for (lane, index) in members.iter().enumerate() {
                    self.sample_fixed_part::<L>(index, lane * layout.fixed.rows(), worker);
                }
                let rows = worker
                    .batch
                    .get_mut(LANES * layout.moving.rows()..)
                    .because("a wide batch has every row");
                Batch::transpose::<L>(worker.poses, layout.fixed.rows(), members.count, rows);
            })
        }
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
    pub(crate) fn gather_transforms<L: Lanes>(&self, members: &Members) -> Affine<L> {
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
