//! The joints that are retargeted in model space.

use sinew_formats::Row;
use sinew_formats::records::retarget::{FIRST_READ, RetargetTables};
use sinew_lanes::{Lanes, Quat, Vec3};

use crate::pose::batch::Batch;

/// Of one frame: a rotation, then a position.
pub(super) const ROWS: usize = 7;

pub(super) struct Frames<'f, L> {
    pub(super) tables: &'f RetargetTables<'f>,
    rotations: &'f mut [Quat<L>],
    positions: &'f mut [Vec3<L>],
}

impl<'f, L: Lanes> Frames<'f, L> {
    #[inline(always)]
    pub(super) fn new(tables: &'f RetargetTables<'f>, scratch: &'f mut [Row]) -> Option<Self> {
        let count = tables.frame_count();
        let (rotations, positions) = scratch.get_mut(..ROWS * count)?.split_at_mut_checked(4 * count)?;
        let frames = Self {
            tables,
            rotations: bytemuck::try_cast_slice_mut(rotations).ok()?,
            positions: bytemuck::try_cast_slice_mut(positions).ok()?,
        };
        *frames.rotations.first_chunk_mut()? = [Quat::identity(), Quat::splat(tables.record.turn)];
        *frames.positions.first_chunk_mut()? = [Vec3::zero(); FIRST_READ as usize];
        Some(frames)
    }

    #[inline(always)]
    pub(super) fn rotation(&self, frame: u32) -> Option<Quat<L>> {
        self.rotations.get(frame as usize).copied()
    }

    #[inline(always)]
    pub(super) fn position(&self, frame: u32) -> Option<Vec3<L>> {
        self.positions.get(frame as usize).copied()
    }

    /// The frame that a place makes.
    #[inline(always)]
    pub(super) fn of_place(&self, place: u32) -> u32 {
        FIRST_READ + self.tables.reads.len() as u32 + place
    }

    #[inline(always)]
    pub(super) fn read(&mut self, source: &Batch) -> Option<()> {
        for (frame, read) in (FIRST_READ as usize..).zip(self.tables.reads) {
            let joint = source.skeleton.joint_records().get(read.source as usize)?;
            let parent = self.rotation(read.parent)?;
            *self.rotations.get_mut(frame)? = parent * source.rotation(joint.rotation);
            // Written even if unused, so that no frame holds what an earlier batch left.
            *self.positions.get_mut(frame)? = match read.scale {
                0.0 => Vec3::zero(),
                scale => parent
                    .rotate(source.vector(joint.translation))
                    .mul_add(L::splat(scale), self.position(read.parent)?),
            };
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn place(&mut self, body: &mut Batch) -> Option<()> {
        for (frame, place) in (self.of_place(0) as usize..).zip(self.tables.places) {
            let joint = body.skeleton.joint_records().get(place.joint as usize)?;
            let parent = self.rotation(place.parent)?;
            let mut model = self.rotation(place.between[0])? * Quat::splat(place.offsets[0]);
            if place.blend > 0.0 {
                let (other, blend) =
                    (self.rotation(place.between[1])? * Quat::splat(place.offsets[1]), place.blend);
                model = other.added_to(model.scaled(L::splat(1.0 - blend)), L::splat(blend)).normalized();
            }
            *self.rotations.get_mut(frame)? = model;
            body.set(joint.rotation, (parent.conjugate() * model).rows());

            let (origin, mut position) = (self.position(place.parent)?, Vec3::zero());
            if let Some(followed) = self.position(place.follows) {
                position = followed + self.rotation(place.shift_axes)?.rotate(Vec3::splat(place.shift));
                let local = parent.unrotate(position - origin).scaled(L::splat(1.0 / place.scale));
                body.set(joint.translation, local.rows());
            } else if place.scale != 0.0 {
                position =
                    parent.rotate(body.vector(joint.translation)).mul_add(L::splat(place.scale), origin);
            }
            *self.positions.get_mut(frame)? = position;
        }
        Some(())
    }
}
