//! A chunk's characters, eight at a time, from commands to matrices.

use sinew_formats::records::{LANES, NONE};

use super::def::OutputSpace;
use super::frame::ChunkJob;
use super::layers;
use super::observer::Stage;
use super::output::{Drain, Members};
use super::worker::Worker;
use crate::lanes::{Affine, Lanes, MatrixRows, finish_streaming};
use crate::pose::Matrix3x4;
use crate::pose::batch::Batch;
use crate::pose::channels;
use crate::pose::command::CommandList;
use crate::pose::finish::{Staging, finish};
use crate::pose::machine::Machine;

impl ChunkJob<'_> {
    /// Poses the characters at attachment `level`. `output` is the chunk's part of the caller's buffer.
    #[inline(always)]
    pub(super) fn evaluate<L: Lanes>(&mut self, level: u16, worker: &mut Worker, output: &mut [u8]) {
        let (crowd, mut next, mut staged) = (self.crowd, 0, Members::default());
        loop {
            let members = self.next_members(level, &mut next);
            if members.count == 0 {
                break;
            }
            self.watch.switch(Stage::LocalPose);
            self.local_poses::<L>(&members, worker);
            worker.stats.characters_posed += members.count as u64;

            self.watch.switch(Stage::ModelPose);
            let mut batch =
                Batch::transpose::<L>(crowd.pack.skeleton(), worker.poses, members.count, worker.batch);
            if level > 0 {
                self.follow_parents(&members);
            }
            self.solve_ik::<L>(&members, &mut batch, worker.ik, &mut worker.stats);
            self.place_children::<L>(&members, &batch);
            if let Some(root) = worker.ancestors.first_mut() {
                *root = self.output_roots::<L>(&members).rows();
            }
            let [filling, full] = &mut worker.staging;
            let mut drain = Drain::new(&crowd.output, crowd.plan.slots(), full, staged, output);
            let staging = Staging { quads: filling, stride: crowd.output.staging_stride };
            finish::<L>(&crowd.plan, &batch, worker.ancestors, staging, &mut drain);
            drain.complete::<L>();
            worker.staging.swap(0, 1);
            staged = members;
        }
        self.watch.switch(Stage::Output);
        Drain::new(&crowd.output, crowd.plan.slots(), worker.staging[1], staged, output).complete::<L>();
        if crowd.output.streamed {
            finish_streaming();
        }
    }

    /// Up to eight more characters at `level`, from number `next` on.
    #[inline(always)]
    fn next_members(&self, level: u16, next: &mut usize) -> Members {
        let mut members = Members::default();
        while let Some(slot) = self.slots.all().get(*next).filter(|_| members.count < LANES) {
            members.indices[members.count % LANES] = *next as u16;
            members.count += usize::from(slot.is_alive() && slot.level == level);
            *next += 1;
        }
        members
    }

    #[inline(always)]
    pub(super) fn local_poses<L: Lanes>(&mut self, members: &Members, worker: &mut Worker) {
        let pack = self.crowd.pack;
        let pose_rows = pack.skeleton().layout().moving.rows();
        for (lane, index) in members.iter().enumerate() {
            if let Some(pose) = self.ik.ground.retained(index, pack) {
                channels::copy(worker.poses.get_mut(lane * pose_rows..).unwrap_or_default(), pose);
                continue;
            }
            if !self.animation.states.all().is_empty() {
                self.kept_pose::<L>(index, lane * pose_rows, worker);
                continue;
            }
            let layer_count = self.slots.all().get(index).map_or(0, |slot| slot.layer_count.into());
            let mut commands = CommandList::new(worker.commands);
            layers::emit(self.layers.row(index).get(..layer_count).unwrap_or_default(), pack, &mut commands);
            let rows = worker.poses.get_mut(lane * pose_rows..).unwrap_or_default();
            worker.stats.clips_sampled +=
                u64::from(Machine::<false>::run::<L>(pack, commands.finish(), rows));
        }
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

    /// Leaves each attached character's transform for its job.
    #[inline(always)]
    fn place_children<L: Lanes>(&self, members: &Members, batch: &Batch) {
        let first_child = |index: usize| self.slots.all().get(index).map_or(NONE, |slot| slot.first_child);
        if members.iter().all(|index| first_child(index) == NONE) {
            return;
        }
        L::kernel(
            #[inline(always)]
            || {
                // Neighbours mostly carry things on the same joint, which is then worked out once.
                let (mut joint, mut models) = (NONE, [Matrix3x4::IDENTITY.0; LANES]);
                for (lane, index) in members.iter().enumerate() {
                    for attachment in self.attachments.children(first_child(index)) {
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
    fn output_roots<L: Lanes>(&self, members: &Members) -> Affine<L> {
        let mut roots = match self.crowd.output.space {
            OutputSpace::World => self.gather_transforms(members),
            OutputSpace::Character => Affine::splat(&Matrix3x4::IDENTITY.0),
        };
        if let Some(axis) = self.crowd.plan.flip {
            let [a, b, c, d]: [L; 4] = roots.0[axis as usize];
            roots.0[axis as usize] = [-a, -b, -c, -d];
        }
        roots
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
