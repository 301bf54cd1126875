//! Particle systems: what emits their particles, and what moves them.

use core::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};

use crate::base::Base;
use crate::container::Sections;
use crate::dynamics::Integrator;
use crate::error::{PackError, require};
use crate::section::{NONE, Span, sections};

/// The most systems in a pack, and the most of each of their parts in all.
pub const MAX_PARTS: usize = 256;
/// The most steps a second.
pub const MAX_RATE: f32 = 1000.0;
/// The most particles that one event can ask of one emitter.
pub const MAX_COUNT: f32 = 65_536.0;
/// The radii that a force between particles can have.
pub const FORCE_RADII: RangeInclusive<f32> = 1e-4..=1e6;
/// And its strengths.
pub const FORCE_STRENGTHS: RangeInclusive<f32> = 0.0..=1e9;

/// One system. Its lengths are the world's.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SystemRecord {
    /// In the names.
    pub name: Span,
    /// [`EmitterRecord`]s.
    pub emitters: Span,
    /// [`AttractorRecord`]s.
    pub attractors: Span,
    /// [`ColliderIndex`]es.
    pub colliders: Span,
    /// An [`Integrator`].
    pub integrator: u32,
    /// Steps a second.
    pub rate: f32,
    /// The least and the most seconds that a particle lives.
    pub lifetime: [f32; 2],
    /// The least and the most that it starts with.
    pub speed: [f32; 2],
    /// One less the cosine of the widest angle from its emitter's direction.
    pub spread: f32,
    /// An acceleration.
    pub gravity: [f32; 3],
    /// The deceleration for each unit of speed.
    pub drag: f32,
    /// How near its centre can come to a collider.
    pub radius: f32,
    /// The share of its speed of approach that it leaves a collider with.
    pub bounce: f32,
    /// Coulomb's.
    pub friction: f32,
}

/// Where particles start, and when.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct EmitterRecord {
    /// The name of the event that fires it, which may be another pack's. Empty for none.
    pub event: Span,
    /// In the skeleton, or [`NONE`] for model space.
    pub joint: u32,
    /// The emitter that fires instead when the clip is mirrored.
    pub mirrored: u32,
    /// Its place, and a point in its direction, in the joint's space.
    pub ends: [[f32; 3]; 2],
    /// Particles for each event.
    pub count: f32,
}

/// A point on a character that pulls or pushes its particles.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct AttractorRecord {
    /// In the skeleton, or [`NONE`] for model space.
    pub joint: u32,
    /// In the joint's space.
    pub position: [f32; 3],
    /// The acceleration near it. A negative one repels.
    pub strength: f32,
    /// The distance at which that has faded to nothing.
    pub radius: f32,
}

/// One way in which a particle acts on each of the others.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ForceRecord {
    /// 0 if there is no such force.
    pub strength: f32,
    /// Above 0 even then.
    pub radius: f32,
}

/// The forces between one system's particles. A system without any has no record.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct MutualRecord {
    /// Among the [`SystemRecord`]s.
    pub system: u32,
    /// As an [`AttractorRecord`] on each particle.
    pub attraction: ForceRecord,
    /// The same, outward.
    pub repulsion: ForceRecord,
    /// The acceleration at a distance of 1, and Plummer's softening length.
    pub gravity: ForceRecord,
}

/// One of the pack's colliders.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct ColliderIndex(pub u32);

sections!(
    required: false;
    SystemRecord b"PTSY", EmitterRecord b"PTEM", AttractorRecord b"PTAT", ColliderIndex b"PTCO",
    MutualRecord b"PTMU"
);

/// The tables of a pack's particle systems.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs)]
pub struct ParticleTables<'a> {
    pub systems: &'a [SystemRecord],
    pub emitters: &'a [EmitterRecord],
    pub attractors: &'a [AttractorRecord],
    pub colliders: &'a [ColliderIndex],
    pub mutual: &'a [MutualRecord],
}

impl<'a> ParticleTables<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        Ok(Self {
            systems: sections.read()?,
            emitters: sections.read()?,
            attractors: sections.read()?,
            colliders: sections.read()?,
            mutual: sections.read()?,
        })
    }

    pub(crate) fn check(&self, base: &Base, collider_count: usize) -> Result<(), PackError> {
        let Self { systems, emitters, attractors, colliders, mutual } = self;
        let counts = [systems.len(), emitters.len(), attractors.len(), colliders.len(), mutual.len()];
        let few = counts.iter().all(|&count| count <= MAX_PARTS);
        require::<SystemRecord>(few, 0, "the particle systems have too many parts")?;
        let is_joint = |joint: u32| joint == NONE || (joint as usize) < base.skeleton.joint_count();
        let finite = |numbers: &[f32]| numbers.iter().all(|number| number.is_finite());
        for (index, system) in self.systems.iter().enumerate() {
            base.names.check::<SystemRecord>(system.name, index)?;
            let whole = system.emitters.fits(self.emitters)
                && system.attractors.fits(self.attractors)
                && system.colliders.fits(self.colliders);
            require::<SystemRecord>(whole, index, "its parts lie outside their tables")?;
            let SystemRecord { lifetime, speed, spread, drag, radius, bounce, friction, .. } = *system;
            let sizes = [lifetime[0], lifetime[1], speed[0], speed[1], drag, radius, bounce, friction];
            let possible = Integrator::from_number(system.integrator).is_some()
                && (1.0..=MAX_RATE).contains(&system.rate)
                && (0.0..=2.0).contains(&spread)
                && sizes.iter().all(|size| (0.0..f32::INFINITY).contains(size))
                && finite(&system.gravity);
            require::<SystemRecord>(possible, index, "one of its settings is out of range")?;
        }
        for (index, emitter) in self.emitters.iter().enumerate() {
            base.names.check::<EmitterRecord>(emitter.event, index)?;
            let possible = is_joint(emitter.joint)
                && (emitter.mirrored as usize) < self.emitters.len()
                && (0.0..=MAX_COUNT).contains(&emitter.count)
                && finite(emitter.ends.as_flattened());
            require::<EmitterRecord>(possible, index, "one of its settings is out of range")?;
        }
        for (index, AttractorRecord { joint, position, strength, radius }) in
            self.attractors.iter().enumerate()
        {
            let possible =
                is_joint(*joint) && finite(position) && finite(&[*strength, *radius]) && *radius > 0.0;
            require::<AttractorRecord>(possible, index, "one of its settings is out of range")?;
        }
        for (index, it) in self.mutual.iter().enumerate() {
            let works =
                |it: &ForceRecord| FORCE_STRENGTHS.contains(&it.strength) && FORCE_RADII.contains(&it.radius);
            let possible = (it.system as usize) < self.systems.len()
                && [it.attraction, it.repulsion, it.gravity].iter().all(works);
            require::<MutualRecord>(possible, index, "one of its settings is out of range")?;
        }
        self.colliders.iter().enumerate().try_for_each(|(index, collider)| {
            let known = (collider.0 as usize) < collider_count;
            require::<ColliderIndex>(known, index, "there is no such collider")
        })
    }
}
