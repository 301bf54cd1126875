//! Carries a batch of poses from a source skeleton over to a body, with characters in the lanes.
//!
//! The baker has sorted the body's joints. Most follow one source joint through a constant map. Only
//! spines of another length, the pelvis and the legs go by way of model space.

mod fit;
mod frames;
mod leg;

pub(crate) use fit::check_source;
use frames::Frames;
use sinew_formats::records::retarget::RetargetTables;
use sinew_formats::records::{JointRecord, LANES, NONE};
use sinew_formats::{Pack, Row, Skeleton};
use sinew_jobs::Arena;
use sinew_lanes::{Affine, Invariant, Lanes, outlined};

use crate::pose::batch::Batch;

/// What a crowd works out once.
pub(crate) struct Retarget<'a> {
    pub(crate) tables: &'a RetargetTables<'a>,
    body: &'a Skeleton<'a>,
    /// The floats of the body's moving part that nothing drives.
    resting: &'a [u32],
}

impl<'a> Retarget<'a> {
    /// `None` if the pack isn't retargeted live.
    pub(crate) fn carve(arena: &mut Arena<'a>, pack: &'a Pack<'a>) -> Option<Self> {
        let (tables, body) = (pack.retarget_tables()?, pack.skeleton());
        let floats = arena.slice(Batch::rows_needed(body), |index| index as u32);
        let mut strike = |first: u32, components: usize| {
            floats.iter_mut().skip(first as usize).step_by(LANES).take(components).for_each(|it| *it = NONE);
        };
        let joint = |index: u32| body.joint_records()[index as usize];
        tables.turns.iter().for_each(|turn| strike(joint(turn.joint).rotation, 4));
        tables.places.iter().for_each(|place| strike(joint(place.joint).rotation, 4));
        let mut count = 0;
        for index in 0..floats.len() {
            floats[count] = floats[index];
            count += usize::from(floats[count] != NONE);
        }
        Some(Self { tables, body, resting: &floats[..count] })
    }

    /// The scratch rows that [`apply`](Self::apply) needs.
    pub(crate) fn rows_needed(pack: &Pack) -> usize {
        pack.retarget_tables().map_or(0, |tables| frames::ROWS * tables.frame_count())
    }

    /// A step of the source's root, as the body takes it.
    pub(crate) fn travel(&self, step: [f32; 3]) -> [f32; 3] {
        let ([x, y, z, w], step) = (self.tables.record.turn, glam::Vec3::from_array(step));
        let (axis, across) = (glam::Vec3::new(x, y, z), glam::Vec3::new(x, y, z).cross(step + step));
        ((step + across * w + axis.cross(across)) * self.tables.record.ratio).to_array()
    }

    /// The body's poses, in `rows`.
    #[inline(always)]
    pub(crate) fn apply<'b, L: Lanes>(
        &self,
        source: &Batch,
        rows: &'b mut [Row],
        scratch: &mut [Row],
    ) -> Batch<'b>
    where
        'a: 'b,
    {
        let mut body = Batch::over(
            self.body,
            rows.get_mut(..Batch::rows_needed(self.body))
                .because("a worker's poses have room for the body's batch"),
        );
        outlined!({
            self.rest::<L>(body.rows_mut());
            self.map_locals::<L>(source, &mut body)?;
            let mut frames = Frames::<L>::new(self.tables, scratch)?;
            frames.read(source)?;
            frames.place(&mut body)?;
            for record in self.tables.legs {
                leg::bend(record, &frames, &mut body)?;
            }
            Some(())
        });
        body
    }

    #[inline(always)]
    fn rest<L: Lanes>(&self, rows: &mut [Row]) {
        let rest: &[f32] = bytemuck::cast_slice(self.body.rest_rows());
        for &index in self.resting {
            if let (Some(row), Some(&value)) = (rows.get_mut(index as usize), rest.get(index as usize)) {
                *row = L::splat(value).row();
            }
        }
    }

    #[inline(always)]
    fn map_locals<L: Lanes>(&self, source: &Batch, body: &mut Batch) -> Option<()> {
        let (from, to) = (source.skeleton.joint_records(), self.body.joint_records());
        for turn in self.tables.turns {
            let (given, mut turned) =
                (source.rotation::<L>(from.get(turn.source as usize)?.rotation), [Row::default(); 4]);
            for (component, &[x, y, z, w]) in turned.iter_mut().zip(&turn.map) {
                let sum = given.y.mul_add(L::splat(y), given.x * L::splat(x));
                *component = given.w.mul_add(L::splat(w), given.z.mul_add(L::splat(z), sum)).row();
            }
            body.set(to.get(turn.joint as usize)?.rotation, turned);
        }
        for vector in self.tables.vectors {
            let channel =
                |joint: &JointRecord| if vector.is_scale == 0 { joint.translation } else { joint.scale };
            let given = source.vector::<L>(channel(from.get(vector.source as usize)?));
            body.set(channel(to.get(vector.joint as usize)?), Affine::splat(&vector.map).point(given).rows());
        }
        let first_curve = |skeleton: &Skeleton| LANES * skeleton.layout().moving.curve_start();
        for copy in self.tables.curves {
            let value = *source.rows().get(first_curve(source.skeleton) + copy.source as usize)?;
            body.set(first_curve(self.body) as u32 + copy.curve, [value]);
        }
        Some(())
    }
}
