//! Liquids lift and drag the rigid bodies in them.

use glam::{Mat3, Vec3};
use sinew_formats::records::rigid::BodyRecord;

use crate::world::World;
use crate::world::stages::rigid::MOST_PACE;

impl World<'_> {
    /// Gives every wet body what the liquids do to it in `seconds`. Tells whether any is wet, and so awake.
    pub(in crate::world) fn float_bodies(&mut self, seconds: f32) -> bool {
        let mut is_any_wet = false;
        if self.features.fluids.running().all(|view| view.count() == 0) {
            return false;
        }
        self.each_rigid_slot(|world, kind, place| {
            let features = &mut world.features;
            let seconds = seconds * features.controls.time_scale(place).min(MOST_PACE);
            let Some(slot) =
                features.rigid.slot(kind, place).filter(|slot| slot.is_running() && seconds > 0.0)
            else {
                return;
            };
            let (scale, header) = (slot.state.header.scale, &mut *slot.state.header);
            for liquid in features.fluids.running().filter(|it| it.count() > 0) {
                if !liquid.header.tank.bounds(&liquid.fluid.cells).overlaps(&header.bounds()) {
                    continue;
                }
                for (record, body) in slot.assembly.bodies.iter().zip(&mut *slot.state.bodies) {
                    let is_free = record.inverse_mass > 0.0 && !record.has(BodyRecord::PRIVATE);
                    let Some(immersion) =
                        is_free.then(|| liquid.immersion(&body.shape(record, scale))).flatten()
                    else {
                        continue;
                    };
                    let (axes, lightness) = (body.axes(), 1.0 / (scale * scale * scale));
                    let inverse_inertia =
                        axes * Mat3::from_diagonal(
                            Vec3::from(record.inverse_inertia) * (lightness / (scale * scale)),
                        ) * axes.transpose();
                    let motion = immersion.pushed(
                        [body.velocity.into(), body.spin.into()],
                        (record.inverse_mass * lightness, inverse_inertia),
                        seconds,
                    );
                    [body.velocity, body.spin] = motion.map(Into::into);
                    header.wake();
                    is_any_wet = true;
                }
            }
        });
        is_any_wet
    }
}
