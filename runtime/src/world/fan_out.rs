//! Makes everything that goes through all features from the one list of them. Dispatch is static, so a stage is
//! inlined into the job and gets the back end's instructions.

/// Declares `Features`, `SharedFeatures` and `ChunkJob`, each with a field for every line of the list.
macro_rules! features {
    (
        state { $($state:ident: $($state_path:ident)::+,)* }
        stages { $($stage:ident: $($stage_path:ident)::+,)* }
        outputs { $($output:ident: $($output_path:ident)::+,)* }
    ) => {
        mod listed {
            use sinew_jobs::Arena;
            use sinew_lanes::Lanes;

            use super::core::{Attachments, Cells, Chunk, Crowd, Members, Place, Saved, Slot, Stage, Watch};
            use super::feature::{Feature, Jump, Pass, PoseOutput, PoseStage, Run};
            use super::frame::Frame;
            use super::*;
            use crate::pose::Matrix3x4;

            /// Each feature's type, under the name of its field.
            mod of {
                $(pub(super) use crate::world::$($state_path)::+ as $state;)*
                $(pub(super) use crate::world::$($stage_path)::+ as $stage;)*
                $(pub(super) use crate::world::$($output_path)::+ as $output;)*
            }

            features!(@all $($state)* $($stage)* $($output)*);

            /// Each stage's bit in `LodPlan::stages`.
            #[allow(non_camel_case_types)]
            enum StageBit { $($stage,)* }

            impl Features<'_> {
                pub(crate) fn stages_at(crowd: &CrowdDef, lod: &Lod) -> u32 {
                    $(u32::from(of::$stage::runs(crowd, lod)) << StageBit::$stage as u32)|*
                }

                pub(crate) fn scratch_rows(crowd: &CrowdDef) -> usize {
                    0 $(.max(of::$stage::scratch_rows(crowd)))* $(.max(of::$output::scratch_rows(crowd)))*
                }
            }

            impl ChunkJob<'_> {
                pub(crate) fn advance_stages(&mut self, seconds: f64) {
                    $(if self.crowd.uses_stage(StageBit::$stage as u32) {
                        of::$stage::advance(self, seconds);
                    })*
                }

                #[inline(always)]
                pub(crate) fn run_stages<L: Lanes>(&mut self, pass: &mut Pass) {
                    $(if pass.lod.runs_stage(StageBit::$stage as u32) {
                        let is_timed_apart = of::$stage::STAGE != Stage::ModelPose;
                        is_timed_apart.then(|| self.watch.switch(of::$stage::STAGE));
                        of::$stage::run::<L>(self, pass);
                        is_timed_apart.then(|| self.watch.switch(Stage::ModelPose));
                    } else if self.crowd.uses_stage(StageBit::$stage as u32) {
                        of::$stage::skip(self, pass.members);
                    })*
                }

                #[inline(always)]
                pub(crate) fn wants_outputs(&self, members: &Members) -> bool {
                    $(of::$output::is_wanted(self, members))||*
                }

                #[inline(always)]
                pub(crate) fn read_outputs<L: Lanes>(&mut self, pass: &mut Pass) {
                    $(if of::$output::is_wanted(self, pass.members) {
                        of::$output::read::<L>(self, pass);
                    })*
                }
            }
        }
    };
    (@all $($name:ident)*) => {
        const COUNT: usize = [$(stringify!($name)),*].len();

        /// Each feature's place in the list.
        #[derive(Clone, Copy)]
        #[allow(non_camel_case_types, dead_code)]
        pub(crate) enum FeatureIndex { $($name,)* }

        const _: () = assert!(COUNT <= 32, "a recording's `Change` has 32 bits for features");

        /// The state of every feature.
        pub(crate) struct Features<'a> {
            $(pub(crate) $name: of::$name<'a>,)*
        }

        /// [`Features`] during a frame.
        pub(crate) struct SharedFeatures<'f> {
            $(pub(crate) $name: <of::$name<'f> as Feature<'f>>::Shared<'f>,)*
        }

        /// One job's hold on a chunk. A character's index here is its number within the chunk.
        pub(crate) struct ChunkJob<'j> {
            pub(crate) crowd: &'j Crowd<'j>,
            pub(crate) chunk: &'j Chunk,
            pub(crate) slots: Cells<'j, Slot>,
            pub(crate) transforms: Cells<'j, Matrix3x4>,
            pub(crate) attachments: &'j Attachments<'j>,
            pub(crate) watch: Watch<'j>,
            $(pub(crate) $name: <of::$name<'j> as Feature<'j>>::Cells<'j>,)*
        }

        impl<'j> ChunkJob<'j> {
            #[inline(always)]
            pub(crate) fn claim(frame: &'j Frame, chunk: &'j Chunk, watch: Watch<'j>) -> Result<Self> {
                Ok(Self {
                    crowd: &frame.crowds[chunk.crowd],
                    chunk,
                    slots: frame.slots.claim(chunk)?,
                    transforms: frame.transforms.claim(chunk)?,
                    attachments: frame.attachments,
                    watch,
                    $($name: of::$name::claim(&frame.features.$name, chunk)?,)*
                })
            }
        }

        impl<'a> Features<'a> {
            pub(crate) fn check(crowd: &CrowdDef) -> Result {
                $(of::$name::check(crowd)?;)*
                Ok(())
            }

            pub(crate) fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
                Self { $($name: of::$name::carve(arena, def),)* }
            }

            pub(crate) fn state_sizes(&self, crowd: usize) -> [(&'static str, usize); COUNT] {
                [$((stringify!($name), self.$name.state_size(crowd)),)*]
            }

            #[inline(always)]
            pub(crate) fn share<'f>(&'f mut self, mut run: Run<'f>) -> Result<SharedFeatures<'f>> {
                Ok(SharedFeatures { $($name: self.$name.share(&mut run)?,)* })
            }

            pub(crate) fn reset(&mut self, place: Place) {
                $(Feature::reset(&mut self.$name, place);)*
            }

            pub(crate) fn teleport(&mut self, place: Place, jump: &Jump) {
                $(self.$name.teleport(place, jump);)*
            }

            pub(crate) fn saved(&self) -> [&dyn Saved; COUNT] {
                [$(&self.$name,)*]
            }

            pub(crate) fn saved_mut(&mut self) -> [&mut dyn Saved; COUNT] {
                [$(&mut self.$name,)*]
            }

            pub(crate) fn take_over(new: &mut World<'a>, old: &World) {
                $(of::$name::take_over(new, old);)*
            }

            pub(crate) fn take_over_one(new: &mut World<'a>, old: &World, index: usize) {
                $(if index == FeatureIndex::$name as usize {
                    of::$name::take_over(new, old);
                })*
            }
        }
    };
}
pub(super) use features;
