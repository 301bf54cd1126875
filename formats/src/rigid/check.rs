//! What the runtime relies on in the records of rigid bodies.

use super::records::*;
use super::{Assembly, ConstraintKind, RigidTables};
use crate::base::Base;
use crate::error::{PackError, require};
use crate::section::NONE;

fn are_within(values: &[f32], least: f32) -> bool {
    values.iter().all(|value| (least..=1e12).contains(value))
}

fn is_unit(rotation: &[f32; 4]) -> bool {
    (rotation.iter().map(|part| part * part).sum::<f32>() - 1.0).abs() < 1e-3
}

impl RigidTables<'_> {
    pub(crate) fn check(&self, base: &Base) -> Result<(), PackError> {
        let mut ends = [0, 0];
        for (index, record) in self.assemblies.iter().enumerate() {
            let require = |holds: bool, reason| require::<AssemblyRecord>(holds, index, reason);
            let is_in_order = match index {
                0 => true,
                1 => self.assemblies[0].has(AssemblyRecord::RAGDOLL) && !record.has(AssemblyRecord::RAGDOLL),
                _ => false,
            };
            require(is_in_order, "there is more than a ragdoll and one other")?;
            let is_whole = record.bodies.fits(self.bodies)
                && record.constraints.fits(self.constraints)
                && record.bodies.start as usize == ends[0]
                && (record.constraints.len == 0 || record.constraints.start as usize == ends[1]);
            require(is_whole, "its parts lie outside their tables")?;
            let [bodies, constraints] = [record.bodies.len, record.constraints.len].map(|it| it as usize);
            let fits = (1..=MAX_BODIES).contains(&bodies)
                && constraints <= MAX_CONSTRAINTS
                && record.contacts as usize <= MAX_CONTACTS_PER_BODY * bodies;
            require(fits, "it has too many parts, or no body")?;
            require(
                are_within(&record.gravity, -1e12) && are_within(&record.belly, -2.0),
                "it isn't finite",
            )?;
            self.view(record).check(base, ends)?;
            ends = [ends[0] + bodies, ends[1] + constraints];
        }
        let is_covered = ends == [self.bodies.len(), self.constraints.len()];
        require::<AssemblyRecord>(is_covered, 0, "some bodies or constraints are in no assembly")
    }
}

impl Assembly<'_> {
    /// `firsts` are the numbers in the pack of its first body and its first constraint.
    fn check(&self, base: &Base, firsts: [usize; 2]) -> Result<(), PackError> {
        for (own, body) in self.bodies.iter().enumerate() {
            let index = firsts[0] + own;
            base.names.check::<BodyRecord>(body.name, index)?;
            let is_known = ((body.joint as usize) < base.skeleton.joint_count()
                || body.joint == NONE && body.is_animated())
                && (body.parent == NONE || (body.parent as usize) < own);
            require::<BodyRecord>(is_known, index, "its joint or its parent is unknown")?;
            let BodyRecord { radius, inverse_mass, friction, restitution, drag, rolling_drag, .. } = *body;
            let is_possible = are_within(&[radius, inverse_mass, friction, drag, rolling_drag], 0.0)
                && are_within([body.half_size, body.inverse_inertia].as_flattened(), 0.0)
                && are_within([body.offset, body.velocity, body.spin].as_flattened(), -1e12)
                && [restitution, body.strength].iter().all(|share| (0.0..=1.0).contains(share))
                && is_unit(&body.rotation);
            require::<BodyRecord>(is_possible, index, "one of its settings is out of range")?;
        }
        let mut counts = [0_u16; MAX_BODIES];
        for (index, it) in (firsts[1]..).zip(self.constraints) {
            base.names.check::<ConstraintRecord>(it.name, index)?;
            let is_known = it.bodies.iter().all(|&body| (body as usize) < self.bodies.len())
                && it.bodies[0] != it.bodies[1]
                && it.kind == ConstraintKind::of(it) as u32;
            require::<ConstraintRecord>(is_known, index, "its bodies or its kind are unknown")?;
            for body in it.bodies.map(|body| body as usize) {
                counts[body] += u16::from(!self.bodies[body].is_animated());
                let has_room = usize::from(counts[body]) <= MAX_CONSTRAINTS_ON_BODY;
                require::<ConstraintRecord>(has_room, index, "one of its bodies has too many")?;
            }
            let is_possible =
                are_within(&[it.friction, it.stiffness, it.damping, it.motor_force, it.load], 0.0)
                    && are_within(&[it.anchor[0], it.anchor[1], it.anchor[2], it.motor_speed], -1e12)
                    && it.limits.iter().all(|range| are_within(range, -1e12) && range[0] <= range[1])
                    && it.frames.iter().all(is_unit);
            require::<ConstraintRecord>(is_possible, index, "one of its settings is out of range")?;
        }
        Ok(())
    }
}
