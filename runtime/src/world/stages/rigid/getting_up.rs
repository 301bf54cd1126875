//! From a fallen ragdoll back to the animation.

use glam::{Vec2, Vec3, Vec3Swizzles};
use sinew_formats::records::LANES;
use sinew_formats::records::rigid::MAX_BODIES;
use sinew_lanes::{Affine, FloatMode, Lanes, dispatch};

use super::RAGDOLL;
use crate::error::{Error, Result};
use crate::ik::{Poses, Scratch};
use crate::pose::Matrix3x4;
use crate::pose::batch::Batch;
use crate::rigid::place_of;
use crate::world::animate::sample_start;
use crate::world::core::Place;
use crate::world::def::require;
use crate::world::{Change, CharacterId, World};

impl World<'_> {
    /// Moves and turns the character so that the first frame of `clip` lies where its ragdoll does, and has the ragdoll fade
    /// into the animation over `seconds`. Choose the clip by [`is_face_up`](super::RagdollStatus::is_face_up), and start it
    /// in the same frame, with no fade of its own.
    /// # Errors
    /// If `id` is stale, its ragdoll is off or hasn't started, there is no such clip, or `seconds` is negative or not finite.
    pub fn get_up(&mut self, id: CharacterId, clip: usize, seconds: f32) -> Result {
        require((0.0..f32::INFINITY).contains(&seconds), "the seconds of a fade must be 0 or more")?;
        require(self.ragdoll_slot(id)?.is_running(), "the ragdoll hasn't started: it takes two poses")?;
        let (place, clip) = (self.changing(id, Change::ALL)?, self.clips_of(id.crowd())?.resolve(clip)?.0);
        let mut lying = [Vec2::ZERO; MAX_BODIES];
        let transform = FloatMode::STANDARD.run(|| {
            dispatch!(self.core.backend, L => self.bodies_in_clip::<L>(place, clip, &mut lying))?;
            self.transform_over_ragdoll(place, &lying).filter(Matrix3x4::is_finite)
        });
        let transform = transform.ok_or(Error::Invalid("the clip's first frame flattens the character"))?;
        let old = core::mem::replace(&mut self.core.transforms.row_mut(place)[0], transform);
        self.features.animation.note_placement(place, &old, &transform);
        // Its cloth stays where it lies, and its bodies mustn't take the move for a speed.
        self.features.rigid.trails.clear(place);
        let mut slot = self.ragdoll_slot(id)?;
        slot.go_limp();
        slot.control.stay();
        self.end_ragdoll(place, seconds);
        Ok(())
    }

    /// Where the clip's first frame has the ragdoll's bodies in model space, seen from above.
    #[inline(always)]
    fn bodies_in_clip<L: Lanes>(&mut self, place: Place, clip: u16, places: &mut [Vec2]) -> Option<()> {
        let (crowd, worker) = (&self.core.crowds[place.crowd], self.workers.first_mut()?.get_mut());
        sample_start::<L>(&self.features.clips.of(place.crowd), clip, worker.poses);
        Batch::transpose::<L>(worker.poses, crowd.source.skeleton().layout().moving.rows(), 1, worker.batch);
        let mut batch = crowd.batch::<L>(false, worker.poses, worker.batch, worker.scratch);
        let mut poses = Poses::<L>::new(&mut batch, &mut Scratch(worker.scratch))?;
        for (place, record) in places.iter_mut().zip(crowd.pack.assembly(true)?.bodies) {
            let [x, _, z] = place_of(record, &mut poses, &Affine::identity(), L::one()).0.rows();
            *place = Vec2::new(x.0[LANES - 1], z.0[LANES - 1]);
        }
        Some(())
    }

    /// The upright transform that takes `lying` nearest to the ragdoll's bodies, by least squares weighted by mass.
    fn transform_over_ragdoll(&mut self, place: Place, lying: &[Vec2]) -> Option<Matrix3x4> {
        let slot = self.features.rigid.slot(RAGDOLL, place)?;
        let (scale, root) = (slot.state.header.scale, Vec3::from(slot.state.bodies.first()?.position));
        let parts = slot
            .assembly
            .bodies
            .iter()
            .zip(&*slot.state.bodies)
            .zip(lying)
            .filter(|((it, _), _)| !it.is_animated());
        let parts = parts.map(|((record, body), &from)| {
            (1.0 / record.inverse_mass, from * scale, (Vec3::from(body.position) - root).xz())
        });
        let mass: f32 = parts.clone().map(|part| part.0).sum();
        let from_centre = parts.clone().map(|(mass, from, _)| from * mass).sum::<Vec2>() / mass;
        let to_centre = parts.clone().map(|(mass, _, to)| to * mass).sum::<Vec2>() / mass;
        let turn = parts.map(|(mass, from, to)| {
            let (from, to) = (from - from_centre, to - to_centre);
            Vec2::new(from.dot(to), from.perp_dot(to)) * mass
        });
        let turn = turn.sum::<Vec2>().normalize_or(Vec2::X);
        let (origin, Vec2 { x: cosine, y: sine }) =
            (root.xz() + to_centre - turn.rotate(from_centre), turn * scale);
        Some(Matrix3x4([
            [cosine, 0.0, -sine, origin.x],
            [0.0, scale, 0.0, slot.state.header.floor],
            [sine, 0.0, cosine, origin.y],
        ]))
    }
}
