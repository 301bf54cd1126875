//! FBX, binary or ASCII. `ufbx` parses the file and evaluates its curves, pivots and layers.

mod curves;
mod inherit;
mod look;
mod meshes;
mod names;
mod nodes;
mod parse;
mod takes;
mod units;

use glam::{DQuat, DVec3};
use sinew_source::fit::Fitter;
use sinew_source::{Key, Result, Warning};

use super::Context;
use super::scene::{Scene, Take};

pub(super) fn read(bytes: &[u8], context: &mut Context) -> Result<Scene> {
    let (file, names) = parse::parse(bytes, context)?;
    context.warnings.extend(parse::warnings(&file));

    let (mut scene, mut sources) = nodes::read(&file, &names)?;
    meshes::read(&file, &mut scene, &sources, &names, context)?;
    let frames_per_second: f64 =
        Some(file.settings.frames_per_second).filter(|rate| (1.0..=1e4).contains(rate)).unwrap_or(30.0);
    context.budget.spend::<[u8; 128]>(file.anim_stacks.len().saturating_mul(file.nodes.len()))?;
    let mut fitter = Fitter::new(1.0 / frames_per_second, &mut context.budget);
    let mut empty: Vec<String> = Vec::new();
    for stack in &file.anim_stacks {
        let name: String = names.of(&stack.element);
        let take = takes::read(&file, stack, &mut scene, &mut sources, &mut fitter);
        match take.map_err(|error| error.at(format!("take {name:?}")))? {
            Some(take) => scene.takes.push(Take { name, ..take }),
            None => empty.push(name),
        }
    }
    if !scene.takes.is_empty() {
        context.warnings.extend(
            empty
                .iter()
                .map(|name| Warning::new("skipped, since it has no keys").at(format!("take {name:?}"))),
        );
    }
    context.warnings.extend(names.warning());
    fitter.start_take(Vec::new());
    inherit::resolve(&file, &mut scene, &mut fitter)?;
    scene.takes.iter_mut().for_each(Take::move_lone_keys_to_start);
    if !context.options.source_space {
        units::convert(&mut scene, file.settings.unit_meters)?;
    }
    Ok(scene)
}

fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

fn quaternion(q: ufbx::Quat) -> DQuat {
    let rotation = DQuat::from_xyzw(q.x, q.y, q.z, q.w);
    // A NaN is left for the check that names its place.
    if rotation.is_finite() { rotation.settled() } else { rotation }
}
