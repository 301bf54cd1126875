//! Damping, which slows a soft body's changes of shape and leaves its motion as a whole.
//!
//! A viscous material would do the same, but only with far shorter steps.

use core::ops::Range;

use glam::{Vec3, Vec4};
use sinew_formats::records::lattice::Lattice;

use super::contacts::Contact;
use super::fit::{RigidMotion, point_masses};
use super::nodes::Nodes;
use super::state::Placement;

/// A place where a body rests counts as so many times its mass, in telling how it moves as a whole.
const SUPPORT: f32 = 10.0;
/// The most force that damping takes from those places, against the body's weight. A blow isn't softened.
const MOST_SUPPORT: f32 = 0.5;

fn ease(velocity: &mut Vec4, toward: Vec3, lost: f32) {
    *velocity += (toward.extend(0.0) - *velocity) * lost;
}

fn share_lost(lattice: &Lattice, seconds: f32) -> f32 {
    1.0 - libm::expf(-lattice.record.material.damping_rate * seconds)
}

/// For a body with no pins. To rock on its soft feet is a change of shape too, while to slide or to roll isn't.
pub(super) fn slow_free(
    lattice: &Lattice,
    radius: f32,
    nodes: &mut Nodes,
    own: Range<usize>,
    contacts: &[Contact],
    seconds: f32,
) -> Option<()> {
    let (masses, positions) = (nodes.masses.get(own.clone())?, nodes.positions.get(own.clone())?);
    let velocities = nodes.velocities.get(own.clone())?;
    let points = || point_masses(masses, positions, velocities);
    let (mut motion, lost) = (RigidMotion::of(points()), share_lost(lattice, seconds));
    let supports = || contacts.iter().filter_map(|contact| contact.support(nodes, &own));
    if supports().next().is_some() {
        let supported = RigidMotion::of(
            points().chain(supports().map(|[place, velocity]| (SUPPORT * motion.mass, place, velocity))),
        );
        let (moving, turning) = (supported.at(motion.centre) - motion.velocity, supported.spin - motion.spin);
        let most = MOST_SUPPORT * Vec3::from(lattice.simulation.gravity).length() * seconds;
        let change = lost * (moving.length() + turning.length() * radius);
        let share = if change > most { most / change } else { 1.0 };
        (motion.velocity, motion.spin) = (motion.velocity + moving * share, motion.spin + turning * share);
    }
    for (velocity, position) in nodes.velocities.get_mut(own)?.iter_mut().zip(positions) {
        ease(velocity, motion.at(position.truncate()), lost);
    }
    Some(())
}

/// For a body with pins, whose character moves at `motion` a second.
pub(super) fn slow_pinned(lattice: &Lattice, motion: Placement, velocities: &mut [Vec4], seconds: f32) {
    let lost = share_lost(lattice, seconds);
    for ((velocity, anchor), _) in
        velocities.iter_mut().zip(lattice.anchors).zip(lattice.points).filter(|it| it.1.lightness != 0.0)
    {
        ease(velocity, motion.axes * Vec3::from(anchor.offset) + motion.origin, lost);
    }
}
