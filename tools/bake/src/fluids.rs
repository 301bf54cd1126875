//! Checks and writes fluids, with their seeds.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use sinew_formats::PackWriter;
use sinew_formats::records::Span;
use sinew_formats::records::fluids::{
    FluidEmitterRecord, FluidRecord, MAX_FLUIDS, Seed, SeedBind, SeedSkin, SolidRecord,
};
use sinew_source::fields::index_or_none;
use sinew_source::fluids::{Fluid, Resolved};
use sinew_source::{Character, Error, Result};

use super::particles::aim_in_joint;

pub(super) fn write(character: &Character, writer: &mut PackWriter) -> Result<()> {
    let model: Vec<DAffine3> = character.skeleton.rest_model();
    for (index, fluid) in character.fluids.iter().enumerate() {
        let resolved = match character.fluids[..index].iter().any(|other| other.name == fluid.name) {
            true => Err(Error::new("another has the same name")),
            false if index >= MAX_FLUIDS => Err(Error::new("a character can have 16 fluids at most")),
            false => fluid.resolve(character).map_err(|(key, error)| error.at(key)),
        };
        let resolved: Resolved = resolved.map_err(|error| error.at(format!("fluid {:?}", fluid.name)))?;
        let record: FluidRecord = record(fluid, &resolved, &model, writer);
        writer.push(&[record]);
    }
    if character.fluids.iter().any(|it| !it.meshes.is_empty()) {
        let bind = |rest: &DAffine3| {
            let columns =
                Some(rest.inverse()).filter(DAffine3::is_finite).unwrap_or_default().to_cols_array_2d();
            SeedBind([0, 1, 2].map(|row| columns.map(|column| column[row] as f32)))
        };
        writer.push(&Vec::from_iter(model.iter().map(bind)));
    }
    Ok(())
}

fn record(fluid: &Fluid, resolved: &Resolved, model: &[DAffine3], writer: &mut PackWriter) -> FluidRecord {
    let emitters = fluid.emitters.iter().map(|it| FluidEmitterRecord {
        joint: index_or_none(it.joint),
        ends: aim_in_joint(model, it.joint, it.position, it.direction),
        radius: it.radius as f32,
        speed: it.speed as f32,
        flow: it.flow as f32,
    });
    let (solid, floats) = (&fluid.solid, |it: DVec3| it.as_vec3().to_array());
    let flags = [
        (FluidRecord::WALLS, resolved.walls),
        (FluidRecord::FOLLOWS, resolved.follows),
        (FluidRecord::STANDS, solid.stands),
        (FluidRecord::GROUND_CONDUCTS, solid.ground_temperature.is_some()),
        (FluidRecord::BLOWS, fluid.blows),
        (FluidRecord::MEETS_OWNER, fluid.meets_its_owner()),
    ];
    let skins = resolved.seeds.iter().map(|it| skin(&it.joints));
    FluidRecord {
        name: writer.push_name(&fluid.name),
        emitters: writer.push(&Vec::from_iter(emitters)),
        seeds: writer.push(&Vec::from_iter(resolved.seeds.iter().map(|it| Seed(floats(it.place))))),
        skins: if fluid.meshes.is_empty() { Span::default() } else { writer.push(&Vec::from_iter(skins)) },
        method: fluid.method as u32,
        flags: flags.into_iter().filter(|it| it.1).map(|it| it.0).sum(),
        corner: floats(resolved.corner),
        cell_size: resolved.cell_size as f32,
        cells: resolved.cells.into(),
        max_particles: resolved.max_particles,
        rate: fluid.rate as f32,
        substeps: resolved.substeps,
        delay: fluid.delay as f32,
        lifetime: resolved.lifetime as f32,
        gravity: floats(fluid.gravity),
        velocity: floats(fluid.velocity),
        density: fluid.density as f32,
        viscosity: resolved.viscosity as f32,
        vorticity: fluid.vorticity as f32,
        surface_tension: fluid.surface_tension as f32,
        friction: fluid.friction as f32,
        buoyancy: fluid.buoyancy as f32,
        solid: SolidRecord {
            shear: resolved.shear.min(1e9) as f32,
            bulk: resolved.bulk.min(1e9) as f32,
            yield_strain: solid.yield_strain as f32,
            temperature: solid.temperature as f32,
            melting_point: solid.melting_point as f32,
            latent_heat: solid.latent_heat as f32,
            diffusivity: resolved.diffusivity as f32,
            air_temperature: solid.air_temperature as f32,
            air_transfer: resolved.air_transfer as f32,
            ground_temperature: solid.ground_temperature.unwrap_or(0.0) as f32,
        },
        color: floats(fluid.color),
    }
}

/// The four heaviest of the joints. Without any, the seed stays in model space.
fn skin(joints: &[(Option<usize>, f64)]) -> SeedSkin {
    let mut sums: BTreeMap<u16, f64> = BTreeMap::new();
    joints.iter().for_each(|&(joint, weight)| {
        *sums.entry(joint.map_or(u16::MAX, |it| it as u16)).or_default() += weight
    });
    let mut heaviest = Vec::from_iter(sums.into_iter().filter(|it| it.1 > 0.0));
    heaviest.sort_by(|a, b| b.1.total_cmp(&a.1));
    heaviest.truncate(4);
    let (mut skin, total) =
        (SeedSkin { joints: [u16::MAX; 4], weights: [0; 4] }, heaviest.iter().map(|it| it.1).sum::<f64>());
    for (slot, (joint, weight)) in heaviest.into_iter().enumerate() {
        (skin.joints[slot], skin.weights[slot]) = (joint, (255.0 * weight / total) as u8);
    }
    skin.weights[0] = 255 - skin.weights[1..].iter().sum::<u8>();
    skin
}
