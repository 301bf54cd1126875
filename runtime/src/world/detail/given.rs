//! Keeping the host's levels of detail through a restore. They follow the camera, which a rollback doesn't rewind.

use super::Detail;
use crate::world::core::Place;
use crate::world::{CharacterId, World};

/// What the host last set in a slot. A restore leaves it alone.
#[derive(Clone, Copy)]
pub(super) struct Given {
    pub(super) id: CharacterId,
    pub(super) detail: Detail,
}

impl World<'_> {
    /// Follows a restore. A character that the host has given no detail keeps the snapshot's.
    pub(crate) fn keep_given_detail(&mut self, place: Place) {
        if let [Some(Given { id, detail })] = *self.features.details.given.row(place)
            && self.detail(id).is_ok_and(|restored| restored != detail)
            && self.set_detail(id, detail).is_err()
        {
            // The snapshot's characters have taken all the room for interpolation.
            let _ = self.set_detail(id, Detail { interpolate: false, ..detail });
        }
    }
}
