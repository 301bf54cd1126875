//! Biovision hierarchy files, as capture systems and their converters write them.

mod hierarchy;
mod motion;
mod positions;
mod stance;
mod words;

use glam::DQuat;
use sinew_source::{Result, Warning};
use stance::Stance;
use words::Words;

use super::scene::Scene;
use super::{BvhUp, Context, Encoding};

pub(super) fn read(bytes: &[u8], context: &mut Context) -> Result<Scene> {
    let text = context.options.encoding.decode(bytes).map_err(|error| error.with_help(Encoding::HELP))?;
    let mut words = Words::new(&text);
    let (nodes, channels) = hierarchy::read(&mut words)?;
    let mut scene = Scene { nodes, ..Scene::default() };
    if let Some(mut take) = motion::read(&mut words, &channels, context)? {
        positions::apply_offsets(&scene.nodes, &channels, &mut take, context);
        scene.takes.push(take);
    }
    let options = context.options;
    let is_z_up = || Stance::new(&scene.nodes, scene.takes.first()).is_z_up();
    if options.bvh_up == BvhUp::Z || options.bvh_up == BvhUp::Auto && !options.source_space && is_z_up() {
        scene.turn = Some(DQuat::from_rotation_x(-std::f64::consts::FRAC_PI_2));
    }
    if options.checks_size && !options.source_space {
        context.warnings.extend(size_warning(&scene, options.scale));
    }
    Ok(scene)
}

/// The format has no unit, so only the size can tell that it isn't metres.
fn size_warning(scene: &Scene, scale: f64) -> Option<Warning> {
    const PLAUSIBLE_METRES: std::ops::Range<f64> = 0.05..8.0;
    const PERSON_METRES: f64 = 1.6;
    let size: f64 = Stance::new(&scene.nodes, None).size();
    (size > 0.0 && !PLAUSIBLE_METRES.contains(&(size * scale))).then(|| {
        let metres: f64 = size * scale;
        Warning::new(format!("BVH has no unit, and read as metres this skeleton measures {metres:.3} m")).with_help(
            format!(
                "pass --scale: 0.01 for centimetres, 0.0254 for inches, or {:.4} to make it the size of a person",
                PERSON_METRES / size
            ),
        )
    })
}
