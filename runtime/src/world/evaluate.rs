//! A chunk's characters, eight at a time, from commands to matrices.

use sinew_formats::records::{LANES, NONE};
use sinew_lanes::{Affine, Lanes, MatrixRows, finish_streaming, outlined};

use super::crowd::Level;
use super::def::OutputSpace;
use super::frame::ChunkJob;
use super::layers;
use super::observer::{Stage, zone};
use super::output::Members;
use super::worker::Worker;
use crate::pose::batch::Batch;
use crate::pose::command::CommandList;
use crate::pose::finish::finish;
use crate::pose::machine::Machine;
use crate::pose::{Axis, Matrix3x4, channels};

impl ChunkJob<'_> {
    /// Poses the characters at attachment `level`. `output` is the chunk's part of the caller's buffer.
    #[inline(always)]
    pub(super) fn evaluate<L: Lanes>(&mut self, level: u16, worker: &mut Worker, output: &mut [u8]) {
        for (lod, detail) in (0..).zip(self.crowd.levels.iter()) {
            self.evaluate_at::<L>(level, lod, detail, worker, output);
        }
        if self.crowd.output.streamed {
            finish_streaming();
        }
    }

    /// Those of them whose level of detail is number `lod`.
    #[inline(always)]
    fn evaluate_at<L: Lanes>(
        &mut self,
        level: u16,
        lod: u8,
        detail: &Level,
        worker: &mut Worker,
        output: &mut [u8],
    ) {
        let (crowd, Level { plan, output: shape, mask, .. }) = (self.crowd, detail);
        let (mut next, staged) = (0, shape.needs_staging(output));
        loop {
            let members = self.next_members(level, lod, &mut next);
            if members.count == 0 {
                break;
            }
            self.watch.switch(Stage::LocalPose);
            self.local_poses::<L>(&members, worker);
            worker.stats.characters_posed += members.count as u64;
            worker.stats.joints_posed += (members.count * plan.step_count()) as u64;

            self.watch.switch(Stage::ModelPose);
            zone!("model_pose");
            let mut batch = crowd.batch::<L>(members.count, worker.poses, worker.batch, worker.ik);
            if level > 0 {
                self.follow_parents(&members);
            }
            self.solve_ik::<L>(&members, &mut batch, worker.ik, &mut worker.stats);
            self.drive::<L>(&members, &mut batch);
            self.simulate::<L>(&members, detail, &mut batch, worker.ik, &mut worker.stats);
            // The plan rests the masked joints by itself. Whatever else reads the batch must agree with it.
            if let Some(mask) = mask.and_then(|mask| crowd.pack.mask(mask))
                && (self.keeps_models(&members)
                    || self.has_children(&members)
                    || self.particles.has_anchors())
            {
                batch.rest_outside(mask);
            }
            self.keep_models::<L>(&members, &mut batch, plan.flip, worker.deform);
            self.place_children::<L>(&members, &batch);
            self.place_anchors::<L>(&members, &batch);
            let to = if staged { shape.staged(worker.staging) } else { shape.direct(&members, output) };
            finish::<L>(plan, &batch, self.output_roots(&members, plan.flip), worker.matrices, to);
            if staged {
                self.watch.switch(Stage::Output);
                zone!("output");
                shape.copy_staged::<L>(plan.firsts(), worker.staging, &members, output);
            }
        }
    }

    /// Up to eight more characters at `level` and `lod`, from number `next` on.
    #[inline(always)]
    fn next_members(&self, level: u16, lod: u8, next: &mut usize) -> Members {
        let mut members = Members::default();
        while let Some(slot) = self.slots.all().get(*next).filter(|_| members.count < LANES) {
            members.indices[members.count % LANES] = *next as u16;
            members.count +=
                usize::from(slot.is_alive() && slot.level == level && self.detail.chosen(*next) == Some(lod));
            *next += 1;
        }
        members
    }

    #[inline(always)]
    pub(super) fn local_poses<L: Lanes>(&mut self, members: &Members, worker: &mut Worker) {
        outlined!({
            zone!("local_pose");
            let pack = self.crowd.source;
            let pose_rows = pack.skeleton().layout().moving.rows();
            let (retains, may_interpolate) =
                (self.crowd.pack.ik().feet_record().is_some(), !self.detail.leases.all().is_empty());
            for (lane, index) in members.iter().enumerate() {
                if let Some(pose) = retains.then(|| self.ik.ground.retained(index, pack)).flatten() {
                    channels::copy(worker.poses.get_mut(lane * pose_rows..).unwrap_or_default(), pose);
                    continue;
                }
                let interpolates = may_interpolate && self.detail.interpolates(index);
                let sampled = !interpolates || self.detail.needs_sample(index);
                if sampled {
                    self.sample_pose::<L>(index, lane * pose_rows, worker);
                }
                if interpolates {
                    let (part, pose) = (
                        pack.skeleton().layout().moving,
                        worker.poses.get_mut(lane * pose_rows..).unwrap_or_default(),
                    );
                    L::kernel(
                        #[inline(always)]
                        || self.detail.interpolate::<L>(index, part, sampled, pose),
                    );
                }
            }
        })
    }

    /// Leaves the character's pose among the worker's, from row `first` on.
    #[inline(always)]
    fn sample_pose<L: Lanes>(&mut self, index: usize, first: usize, worker: &mut Worker) {
        if !self.animation.states.all().is_empty() {
            return self.kept_pose::<L>(index, first, worker);
        }
        let layer_count = self.slots.all().get(index).map_or(0, |slot| slot.layer_count.into());
        let mut commands = CommandList::new(worker.commands);
        layers::emit(
            self.layers.row(index).get(..layer_count).unwrap_or_default(),
            self.crowd.source,
            &mut commands,
        );
        let rows = worker.poses.get_mut(first..).unwrap_or_default();
        worker.stats.clips_sampled +=
            u64::from(Machine::<false>::run::<L>(&self.crowd.library, commands.finish(), rows));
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

    #[inline(always)]
    fn transform(&self, index: usize) -> &MatrixRows {
        &self.transforms.all().get(index).unwrap_or(&Matrix3x4::IDENTITY).0
    }
}
