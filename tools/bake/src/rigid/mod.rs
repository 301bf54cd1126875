//! Checks and writes a character's ragdoll and its other rigid bodies, in their joints' and bodies' own frames.

mod check;
mod constraints;
mod inertia;
mod pairs;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use sinew_formats::PackWriter;
use sinew_formats::records::rigid::{AssemblyRecord, BodyRecord, ConstraintRecord};
use sinew_source::fields::{floats, index_or_none};
use sinew_source::rigid::{Assembly, Body, Constraint, ConstraintKind, Shape};
use sinew_source::{Character, Clip, Result, Warning};

use crate::channel::{Channel, Kind};

/// The contacts that there is room for, for each capsule or sphere and each box.
const CONTACTS: [usize; 2] = [4, 8];

pub(super) struct BakedRigid<'c> {
    character: &'c Character,
    /// The rest pose's.
    model: Vec<DAffine3>,
    /// Those that have bodies, each with whether it is the ragdoll.
    assemblies: Vec<(Assembly, bool)>,
}

impl<'c> BakedRigid<'c> {
    pub(super) fn new(character: &'c Character) -> Result<Self> {
        check::character(character)?;
        let all = [(character.ragdoll.clone(), true), (by_joint(&character.bodies), false)];
        let assemblies: Vec<(Assembly, bool)> =
            all.into_iter().filter(|it| !it.0.bodies.is_empty()).collect();
        Ok(Self { character, model: character.skeleton.rest_model(), assemblies })
    }

    /// Those that the bodies change.
    pub(super) fn channels(&self) -> Vec<Channel> {
        let mut channels: Vec<Channel> = Vec::new();
        for (assembly, _) in &self.assemblies {
            for (index, body) in assembly.bodies.iter().enumerate().filter(|(_, body)| !body.is_animated()) {
                let kinds = [Kind::Rotation]
                    .into_iter()
                    .chain(self.places_joint(assembly, index).then_some(Kind::Translation));
                channels.extend(
                    kinds.zip(body.joint.into_iter().cycle()).map(|(kind, index)| Channel { kind, index }),
                );
            }
        }
        channels
    }

    /// Unless the skeleton already holds its joint where a constraint does.
    fn places_joint(&self, assembly: &Assembly, body: usize) -> bool {
        let Some(joint) = assembly.bodies[body].joint else { return false };
        let moved_by =
            |joint: usize| assembly.bodies.iter().position(|it| it.joint == Some(joint) && !it.is_animated());
        let above: Vec<usize> = self.character.skeleton.chain(joint).skip(1).collect();
        let holds = |it: &Constraint| {
            let first: &Body = &assembly.bodies[it.bodies[0]];
            let is_above: bool = match first.is_animated() {
                true => first.joint == above.first().copied(),
                false => above.iter().find_map(|&it| moved_by(it)) == Some(it.bodies[0]),
            };
            it.bodies[1] == body
                && is_above
                && it.kind != ConstraintKind::Prismatic
                && it.anchor.distance(self.model[joint].translation) < 1e-4
        };
        !assembly.constraints.iter().any(holds)
    }

    /// Whether it swings freely from the skeleton, on a joint that no clip turns. If it turned with a hand that comes down
    /// from a T-pose, it would start inside the leg.
    fn dangles(&self, assembly: &Assembly, body: usize) -> bool {
        let Some(joint) = assembly.bodies[body].joint else { return false };
        let mut holders = assembly.constraints.iter().filter(|it| it.bodies[1] == body);
        let (Some(it), None) = (holders.next(), holders.next()) else { return false };
        let is_turned = |clip: &Clip| clip.joints.get(joint).is_some_and(|it| it.rotation.is_some());
        (it.kind, it.range, it.swing, it.stiffness) == (ConstraintKind::Ball, None, None, 0.0)
            && assembly.bodies[it.bodies[0]].is_animated()
            && it.anchor.distance(self.model[joint].translation) < 1e-4
            && self.model[joint].matrix3.abs_diff_eq(DMat3::IDENTITY, 1e-4)
            && !self.character.clips.iter().any(is_turned)
    }

    pub(super) fn write(&self, writer: &mut PackWriter) -> Vec<Warning> {
        let mut warnings: Vec<Warning> = Vec::new();
        for (assembly, is_ragdoll) in &self.assemblies {
            let meets: Vec<[u8; 32]> = pairs::meets(assembly, &mut warnings);
            let body = |(index, meets): (usize, [u8; 32])| BodyRecord {
                meets,
                ..self.body(assembly, index, *is_ragdoll, writer)
            };
            let bodies: Vec<BodyRecord> = meets.into_iter().enumerate().map(body).collect();
            let constraints: Vec<ConstraintRecord> = (0..assembly.constraints.len())
                .map(|index| constraints::record(assembly, index, writer, &mut warnings))
                .collect();
            let free = || assembly.bodies.iter().filter(|body| !body.is_animated());
            let contacts: usize =
                free().map(|body| CONTACTS[usize::from(matches!(body.shape, Shape::Box { .. }))]).sum();
            let is_carried: bool =
                assembly.bodies.iter().any(|body| body.is_animated() && body.joint.is_some());
            let flags = [
                (*is_ragdoll, AssemblyRecord::RAGDOLL),
                (is_carried, AssemblyRecord::CARRIED),
                (assembly.sleeps, AssemblyRecord::SLEEPS),
            ];
            let record = AssemblyRecord {
                bodies: writer.push(&bodies),
                constraints: writer.push(&constraints),
                flags: bits(flags),
                // A lone body may still lie in a corner, or under others.
                contacts: (contacts + 6).min(10 * bodies.len()) as u32,
                gravity: floats(assembly.gravity),
                belly: floats(assembly.bodies[0].rotation.inverse() * assembly.belly.normalize_or_zero()),
            };
            writer.push(&[record]);
        }
        warnings
    }

    fn body(
        &self,
        assembly: &Assembly,
        index: usize,
        is_ragdoll: bool,
        writer: &mut PackWriter,
    ) -> BodyRecord {
        let body: &Body = &assembly.bodies[index];
        let joint: DAffine3 = body.joint.map_or(DAffine3::IDENTITY, |joint| self.model[joint]);
        let to_frame: DQuat = Constraint::frame(joint.x_axis, joint.y_axis.normalize_or_zero()).inverse();
        let inverse_inertia: DVec3 = body
            .mass
            .map_or(DVec3::ZERO, |mass| inertia::steadied(assembly, index, mass, is_ragdoll).recip());
        let parent: Option<usize> =
            assembly.constraints.iter().find(|it| it.bodies[1] == index).map(|it| it.bodies[0]);
        let (half_size, radius) = body.shape.rounded_box();
        let is_private: bool = body.is_private || body.shape == Shape::Point;
        BodyRecord {
            name: writer.push_name(&body.name),
            joint: index_or_none(body.joint),
            parent: index_or_none(parent.filter(|&parent| parent < index)),
            flags: bits([
                (self.places_joint(assembly, index), BodyRecord::PLACES_JOINT),
                (is_private, BodyRecord::PRIVATE),
                (!is_ragdoll && self.dangles(assembly, index), BodyRecord::DANGLES),
            ]),
            offset: floats(to_frame * (body.position - joint.translation)),
            rotation: (to_frame * body.rotation).as_quat().into(),
            half_size: floats(half_size),
            radius: radius as f32,
            inverse_mass: body.mass.map_or(0.0, f64::recip) as f32,
            inverse_inertia: floats(inverse_inertia.min(DVec3::splat(1e11))),
            friction: body.friction as f32,
            restitution: body.restitution as f32,
            drag: body.drag as f32,
            rolling_drag: body.rolling_drag as f32,
            strength: body.strength as f32,
            velocity: floats(body.velocity),
            spin: floats(body.spin),
            meets: [0; 32],
        }
    }
}

fn bits<const N: usize>(flags: [(bool, u32); N]) -> u32 {
    flags.into_iter().map(|(is_set, flag)| u32::from(is_set) * flag).sum()
}

/// With its bodies in the order of their joints, so that a joint is set after those above it.
fn by_joint(assembly: &Assembly) -> Assembly {
    let mut order: Vec<usize> = (0..assembly.bodies.len()).collect();
    order.sort_by_key(|&body| assembly.bodies[body].joint);
    let mut sorted = Assembly {
        bodies: order.iter().map(|&body| assembly.bodies[body].clone()).collect(),
        ..assembly.clone()
    };
    for body in sorted.constraints.iter_mut().flat_map(|it| &mut it.bodies) {
        *body = order.iter().position(|old| old == body).unwrap_or(*body);
    }
    sorted
}
