//! Which bodies of an assembly collide with one another.

use sinew_physics::rigid::{Shape as Solid, axes_of};
use sinew_source::Warning;
use sinew_source::rigid::{Assembly, Body, Shape};

/// Joined bodies that are nearer than this at rest, in metres, would press on one another for ever.
const CLEARANCE: f32 = 0.002;
/// Loose bodies that overlap by more than this, in metres, were probably not meant to.
const DEEP: f32 = 0.01;

fn solid(body: &Body) -> Solid {
    let (half_size, radius) = body.shape.rounded_box();
    let axes = axes_of(body.rotation.as_quat().into());
    Solid { centre: body.position.as_vec3(), axes, half_size: half_size.as_vec3(), radius: radius as f32 }
}

/// For each body, a bit for each other.
pub(super) fn meets(assembly: &Assembly, warnings: &mut Vec<Warning>) -> Vec<[u8; 32]> {
    let mut meets: Vec<[u8; 32]> = vec![[0; 32]; assembly.bodies.len()];
    for (first, own) in
        assembly.bodies.iter().enumerate().filter(|(_, it)| assembly.self_collision && !it.is_animated())
    {
        let joined: Vec<usize> = assembly.joined_to(first, None);
        for (second, other) in
            assembly.bodies.iter().enumerate().filter(|&(second, it)| second < first || it.is_animated())
        {
            let direct = assembly
                .constraints
                .iter()
                .find(|it| it.bodies.contains(&first) && it.bodies.contains(&second));
            let overlap: f32 = solid(own).overlap(&solid(other), 2.0 * CLEARANCE);
            let is_bound: bool = joined.contains(&second) || other.is_private;
            if other.shape == Shape::Point
                || direct.map_or(is_bound && overlap > -CLEARANCE, |it| !it.collides)
            {
                continue;
            }
            meets[first][second / 8] |= 1 << (second % 8);
            meets[second][first / 8] |= 1 << (first % 8);
            if overlap > DEEP {
                let cause: String = format!(
                    "it starts {:.0} mm deep in {:?}, and will be eased out",
                    1000.0 * overlap,
                    other.name
                );
                warnings.push(Warning::new(cause).at(format!("body {:?}", own.name)));
            }
        }
    }
    meets
}
