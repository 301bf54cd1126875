//! Checks and writes particle systems, with their places taken into the joints' own spaces.

use glam::{DAffine3, DVec3};
use sinew_formats::PackWriter;
use sinew_formats::records::particles::{
    AttractorRecord, ColliderIndex, EmitterRecord, ForceRecord, MAX_PARTS, MutualRecord, SystemRecord,
};
use sinew_source::edit::Mirror;
use sinew_source::fields::index_or_none;
use sinew_source::{Attractor, Character, Emitter, Error, MutualForce, ParticleSystem, Result};

pub(super) fn write(character: &Character, writer: &mut PackWriter) -> Result<()> {
    if character.particles.is_empty() {
        return Ok(());
    }
    check(character)?;
    let mirror: Option<Mirror> = character.graph.as_ref().and_then(|graph| graph.mirror.clone());
    let mirror: Mirror = mirror.unwrap_or_else(|| Mirror::of(&character.skeleton));
    let mut baker = Baker { model: character.skeleton.rest_model(), mirror, emitters: 0, writer };
    character.particles.iter().for_each(|system| baker.write(system));
    let mutual: Vec<MutualRecord> = (0..).zip(&character.particles).filter_map(mutual_forces).collect();
    if !mutual.is_empty() {
        writer.push(&mutual);
    }
    Ok(())
}

fn mutual_forces((index, system): (u32, &ParticleSystem)) -> Option<MutualRecord> {
    let forces = [system.attraction, system.repulsion, system.mutual_gravity].map(|force| {
        let MutualForce { strength, radius } = force.unwrap_or(MutualForce { strength: 0.0, radius: 1.0 });
        ForceRecord { strength: strength as f32, radius: radius as f32 }
    });
    let [attraction, repulsion, gravity] = forces;
    let record = MutualRecord { system: index, attraction, repulsion, gravity };
    forces.iter().any(|it| it.strength > 0.0).then_some(record)
}

fn check(character: &Character) -> Result<()> {
    let mut totals = [0; 3];
    for (index, system) in character.particles.iter().enumerate() {
        let counts = [system.emitters.len(), system.attractors.len(), system.colliders.len()];
        totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        let error: Error = if let Some((_, error)) = system.mistake(character) {
            error
        } else if character.particles[..index].iter().any(|other| other.name == system.name) {
            Error::new("another has the same name")
        } else if totals.iter().any(|&total| total > MAX_PARTS) {
            Error::new(format!(
                "all systems together can have {MAX_PARTS} emitters, attractors and colliders of each"
            ))
        } else {
            continue;
        };
        return Err(error.at(format!("particle system {:?}", system.name)));
    }
    Ok(())
}

struct Baker<'w> {
    /// The rest pose's.
    model: Vec<DAffine3>,
    mirror: Mirror,
    /// How many have been written.
    emitters: usize,
    writer: &'w mut PackWriter,
}

impl Baker<'_> {
    fn write(&mut self, system: &ParticleSystem) {
        let emitters: Vec<EmitterRecord> =
            (0..system.emitters.len()).map(|index| self.emitter(&system.emitters, index)).collect();
        self.emitters += emitters.len();
        let attractors: Vec<AttractorRecord> =
            system.attractors.iter().map(|it| self.attractor(it)).collect();
        let colliders: Vec<ColliderIndex> =
            system.colliders.iter().map(|&it| ColliderIndex(it as u32)).collect();
        let record = SystemRecord {
            name: self.writer.push_name(&system.name),
            emitters: self.writer.push(&emitters),
            attractors: self.writer.push(&attractors),
            colliders: self.writer.push(&colliders),
            integrator: system.integrator as u32,
            rate: system.rate as f32,
            lifetime: system.lifetime.map(|it| it as f32),
            speed: system.speed.map(|it| it as f32),
            spread: (1.0 - libm::cos(system.spread)) as f32,
            gravity: system.gravity.as_vec3().into(),
            drag: system.drag as f32,
            radius: system.radius as f32,
            bounce: system.bounce as f32,
            friction: system.friction as f32,
        };
        self.writer.push(&[record]);
    }

    fn emitter(&mut self, all: &[Emitter], index: usize) -> EmitterRecord {
        let Emitter { joint, position, direction, ref event, count } = all[index];
        EmitterRecord {
            event: self.writer.push_name(event.as_deref().unwrap_or_default()),
            joint: index_or_none(joint),
            mirrored: (self.emitters + self.mirrored(all, index)) as u32,
            ends: aim_in_joint(&self.model, joint, position, direction),
            count: count as f32,
        }
    }

    /// Of the emitters on its joint's partner, the one nearest to its image, and then in direction. Itself
    /// if there is none.
    fn mirrored(&self, all: &[Emitter], index: usize) -> usize {
        let partner: Option<usize> = all[index].joint.map(|joint| self.mirror.joints[joint].partner);
        let flip: DVec3 = DVec3::ONE - 2.0 * DVec3::AXES[self.mirror.axis];
        let (image, direction) = (all[index].position * flip, all[index].direction.normalize() * flip);
        let candidates = [index].into_iter().chain(0..all.len()).filter(|&other| all[other].joint == partner);
        let distance = |other: &usize| all[*other].position.distance(image);
        let turn = |other: &usize| all[*other].direction.normalize().distance(direction);
        let nearer =
            |a: &usize, b: &usize| distance(a).total_cmp(&distance(b)).then(turn(a).total_cmp(&turn(b)));
        candidates.min_by(nearer).unwrap_or(index)
    }

    fn attractor(&self, &Attractor { joint, position, strength, radius }: &Attractor) -> AttractorRecord {
        AttractorRecord {
            joint: index_or_none(joint),
            position: in_joint(&self.model, joint, position),
            strength: strength as f32,
            radius: radius as f32,
        }
    }
}

/// An emitter's place and a point in its direction, from the rest pose's `model` space to that of its joint.
pub(super) fn aim_in_joint(
    model: &[DAffine3],
    joint: Option<usize>,
    position: DVec3,
    direction: DVec3,
) -> [[f32; 3]; 2] {
    // The tip lies about as far off as the character is large, whatever its units.
    let size: f64 = model.iter().map(|it| it.translation.length()).fold(1.0, f64::max);
    [position, position + direction.normalize() * size].map(|end| in_joint(model, joint, end))
}

fn in_joint(model: &[DAffine3], joint: Option<usize>, point: DVec3) -> [f32; 3] {
    joint.map_or(point, |joint| model[joint].inverse().transform_point3(point)).as_vec3().into()
}
