//! A VRM avatar's expressions and spring bones, as drivers and simulations.

use std::f64::consts::TAU;

use glam::{DAffine3, DMat3, DVec3};
use sinew_source::dynamics::{Chain, Collider, ColliderShape, Simulation, SimulationKind, Spring};
use sinew_source::names::make_unique;
use sinew_source::{Character, Driver, Effect, Warning};

/// VRM's settings are per step of its solver, which players run this many times a second.
const VRM_RATE: f64 = 60.0;

/// Places are in their node's own space, and in the file's axes and unit.
#[derive(Default)]
pub(crate) struct Avatar {
    /// Each expression's property, and what it adds to others.
    pub expressions: Vec<(usize, Vec<(usize, f64)>)>,
    pub colliders: Vec<NodeCollider>,
    pub springs: Vec<SpringGroup>,
}

pub(crate) struct NodeCollider {
    pub node: usize,
    pub shape: ColliderShape,
    pub ends: [DVec3; 2],
    pub radius: f64,
}

pub(crate) struct SpringGroup {
    pub name: String,
    /// Parents first.
    pub bones: Vec<SpringBone>,
    /// Among the avatar's.
    pub colliders: Vec<usize>,
}

/// With VRM's own settings.
#[derive(Clone, Copy)]
pub(crate) struct SpringBone {
    pub node: usize,
    pub tip: DVec3,
    /// The speed at which the tip is pushed toward its animated direction.
    pub stiffness: f64,
    /// The share of its speed that the tip loses in a step.
    pub drag: f64,
    /// The speed at which the tip is pulled.
    pub gravity: DVec3,
    pub radius: f64,
}

impl Avatar {
    /// `convert` takes the file's vectors to the character's. What can't be simulated is left out, with a warning.
    pub(super) fn add_to(
        self,
        character: &mut Character,
        joint_of: &[usize],
        convert: DMat3,
        warnings: &mut Vec<Warning>,
    ) {
        let effect = |(curve, curves)| (curve, Effect { curves, ..Effect::default() });
        let expressions: Vec<(usize, Effect)> = self.expressions.into_iter().map(effect).collect();
        character.drivers.extend((!expressions.is_empty()).then_some(Driver::Expressions(expressions)));
        if self.springs.is_empty() {
            return;
        }
        let placer = Placer { model: character.skeleton.rest_model(), joint_of, convert };
        // Where each of the avatar's colliders went.
        let mut places: Vec<Option<usize>> = Vec::new();
        for own in &self.colliders {
            let collider: Collider = placer.collider(own, character);
            let is_usable: bool = collider.check(&character.skeleton).is_ok();
            places.push(is_usable.then_some(character.dynamics.colliders.len()));
            character.dynamics.colliders.extend(is_usable.then_some(collider));
        }
        make_unique(character.dynamics.colliders.iter_mut().map(|collider| &mut collider.name));

        let mut simulations: Vec<Simulation> = Vec::new();
        for group in &self.springs {
            let mut colliders: Vec<usize> =
                group.colliders.iter().filter_map(|&it| *places.get(it)?).collect();
            colliders.sort_unstable();
            colliders.dedup();
            let pull: DVec3 =
                group.bones.iter().map(|bone| bone.gravity).sum::<DVec3>() / group.bones.len().max(1) as f64;
            let gravity: DVec3 = convert * pull * VRM_RATE;
            // An avatar may have a group for each strand of its hair, and one simulation runs them faster.
            let alike = simulations
                .iter()
                .position(|it| it.colliders == colliders && it.gravity.abs_diff_eq(gravity, 1e-9));
            let index: usize = alike.unwrap_or_else(|| {
                simulations.push(Simulation {
                    colliders,
                    gravity,
                    ..Simulation::new(&group.name, SimulationKind::Springs)
                });
                simulations.len() - 1
            });
            placer.add_bones(&group.bones, character, &mut simulations[index]);
        }
        make_unique(simulations.iter_mut().map(|simulation| &mut simulation.name));
        for simulation in simulations.into_iter().filter(|simulation| !simulation.bones.is_empty()) {
            match simulation.check(character, &character.dynamics.simulations) {
                Ok(()) => character.dynamics.simulations.push(simulation),
                Err(error) => {
                    warnings.push(error.at(format!("spring bones {:?} are left out", simulation.name)))
                }
            }
        }
    }
}

struct Placer<'a> {
    model: Vec<DAffine3>,
    joint_of: &'a [usize],
    convert: DMat3,
}

impl Placer<'_> {
    fn size(&self, joint: usize) -> f64 {
        (self.model[joint].matrix3 * self.convert).determinant().abs().cbrt()
    }

    fn collider(&self, own: &NodeCollider, character: &Character) -> Collider {
        let joint: usize = self.joint_of[own.node];
        Collider {
            name: format!("vrm.{}", character.skeleton.joints[joint].name),
            joint: Some(joint),
            shape: own.shape,
            ends: own.ends.map(|end| self.model[joint].transform_point3(self.convert * end)),
            radius: own.radius * self.size(joint),
        }
    }

    fn add_bones(&self, bones: &[SpringBone], character: &Character, simulation: &mut Simulation) {
        let joints = &character.skeleton.joints;
        let bones: Vec<&SpringBone> = bones.iter().filter(|bone| bone.tip.length() > 1e-6).collect();
        let continues = |above: &&SpringBone, below: &&SpringBone| {
            let joint = &joints[self.joint_of[below.node]];
            joint.parent == Some(self.joint_of[above.node])
                && joint.rest.translation.abs_diff_eq(self.convert * above.tip, 1e-9)
        };
        for strand in bones.chunk_by(continues) {
            let (first, tip) = (simulation.bones.len(), self.convert * strand[strand.len() - 1].tip);
            simulation.add_chain(&Chain::new(
                strand.iter().map(|bone| self.joint_of[bone.node]).collect(),
                Some(tip),
            ));
            for (bone, own) in simulation.bones[first..].iter_mut().zip(strand) {
                let length: f64 =
                    own.tip.length() * self.model[bone.joint].matrix3.determinant().abs().cbrt();
                bone.spring = own.spring(length);
                simulation.points[bone.point].radius = own.radius.max(0.0) * self.size(bone.joint);
            }
        }
    }
}

impl SpringBone {
    /// The spring that swings as VRM's solver does, for small angles. A step turns a bone of this `length`
    /// back by `stiffness / (rate * length)` of its angle, and keeps `1 - drag` of its speed.
    fn spring(&self, length: f64) -> Spring {
        // A bone with no stiffness still needs a little, since its damping is a ratio of that.
        let frequency: f64 = (self.stiffness.max(0.0) * VRM_RATE / length).sqrt().clamp(1.0, 2.0 * VRM_RATE);
        let decay: f64 = -(1.0 - self.drag.clamp(0.0, 0.95)).ln() * VRM_RATE;
        Spring { stiffness: frequency / TAU, damping: (decay / (2.0 * frequency)).min(Spring::MOST_DAMPING) }
    }
}
