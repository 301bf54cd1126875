//! Rigid bodies across a swap of packs.

use sinew_formats::Pack;
use sinew_formats::records::rigid::Assembly;
use sinew_physics::rigid::State;

use super::{OTHERS, RAGDOLL};
use crate::error::Result;
use crate::rigid::{Control, Slot};
use crate::world::World;
use crate::world::core::Place;
use crate::world::detail::Watcher;

fn names<'p>(pack: &'p Pack, assembly: &Assembly) -> impl Iterator<Item = &'p str> + Clone + use<'p> {
    pack.bodies()
        .skip(assembly.record.bodies.start as usize)
        .take(assembly.bodies.len())
        .map(|body| body.name)
}

impl World<'_> {
    /// Fails unless there is room for the obstacles of `old`.
    pub(crate) fn check_obstacles_of(&self, old: &World) -> Result {
        self.features.rigid.obstacles.check_take_over(&old.features.rigid.obstacles)
    }

    pub(super) fn take_over_rigid_bodies(&mut self, old: &World) {
        let (rigid, was) = (&mut self.features.rigid, &old.features.rigid);
        rigid.obstacles.take_over(&was.obstacles);
        rigid.shared.iter_mut().zip(&*was.shared).for_each(|(new, old)| *new = *old);
        for place in old.core.living() {
            let trails = self.features.rigid.trails.row_mut(place).iter_mut().zip(was.trails.row(place));
            trails.for_each(|(new, old)| *new = *old);
            for kind in [RAGDOLL, OTHERS] {
                self.take_over_assembly(old, kind, place);
            }
        }
    }

    /// A ragdoll for which there is no room ends. One whose bodies have other names starts afresh.
    fn take_over_assembly(&mut self, old: &World, kind: usize, place: Place) -> Option<()> {
        let (was, old_rows) = old.features.rigid.rows(kind, place)?;
        let (assembly, pack) =
            (self.features.rigid.assembly(kind, place.crowd)?, self.core.crowds[place.crowd].pack);
        let (rows, old_pack) =
            (self.features.rigid.pools[kind].acquire(place).ok()?, old.core.crowds[place.crowd].pack);
        let is_same_pack = pack.hash() == old_pack.hash();
        if is_same_pack {
            rows.copy_from_slice(old_rows);
        }
        let (mut slot, (header, bodies)) = (Slot::of(assembly, rows)?, State::read(&was, old_rows)?);
        if !is_same_pack {
            (*slot.control, *slot.state.header) = (*Control::read(&was, old_rows)?, *header);
            slot.state.forget_forces();
            for ((body, record), name) in
                slot.state.bodies.iter_mut().zip(assembly.bodies).zip(names(pack, &assembly))
            {
                body.strength = record.strength;
                match names(old_pack, &was).position(|known| known == name) {
                    Some(known) => *body = bodies[known].refitted([&was.bodies[known], record], header.scale),
                    None => slot.state.header.is_running = 0,
                }
            }
            slot.hold_pose_of(old_pack.skeleton(), Slot::held_rows(&was, old_rows), pack.skeleton());
            if !slot.is_running() {
                slot.stop();
                slot.control.is_urgent = u32::from(kind == RAGDOLL);
            }
        }
        if slot.control.is_urgent != 0 {
            self.features.details.set_watched(place, Watcher::Ragdoll, true);
        }
        Some(())
    }
}
