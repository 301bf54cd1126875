//! Room between characters that have loose bodies, which would else all start in one another.

use glam::{Affine3A, Vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{CharacterId, World};

use crate::Result;

/// In metres: how far a rigid body may reach from its centre, and half the gap between two characters.
const MARGIN: f32 = 1.0;

/// Stands those that don't flock on a square grid.
pub(super) fn set_apart(world: &mut World, characters: &[CharacterId], output: &mut [u8]) -> Result<()> {
    let Some(&first) = characters.iter().find(|&&id| world.agent(id).is_err()) else { return Ok(()) };
    // Bodies have no place before a first frame.
    world.update(0.0, output, &mut CallingThread)?;
    let rigid = (0..).map_while(|body| world.body(first, body).ok()).flatten().map(|it| it.position);
    let soft = (0..world.pack(first.crowd())?.simulations().len())
        .filter_map(|body| world.soft_body(first, body).ok().flatten())
        .flat_map(|it| [it.bounds.min, it.bounds.max].map(Into::into));
    let reach: f32 = rigid.chain(soft).map(|[x, _, z]| x.abs().max(z.abs())).fold(0.0, f32::max);
    let (columns, spacing) = (characters.len().isqrt(), 2.0 * (reach + MARGIN));
    for (index, &id) in characters.iter().enumerate() {
        if world.agent(id).is_err() {
            let cell = Vec3::new((index % columns) as f32, 0.0, (index / columns) as f32);
            world.teleport(id, Affine3A::from_translation(cell * spacing))?;
        }
    }
    Ok(())
}
