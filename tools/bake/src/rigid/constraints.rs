//! The record of one constraint.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use sinew_formats::PackWriter;
use sinew_formats::records::rigid::ConstraintRecord;
use sinew_source::Warning;
use sinew_source::fields::floats;
use sinew_source::rigid::{Assembly, Constraint, ConstraintKind};

const FREE: [f32; 2] = [-ConstraintRecord::FREE, ConstraintRecord::FREE];

pub(super) fn record(
    assembly: &Assembly,
    index: usize,
    writer: &mut PackWriter,
    warnings: &mut Vec<Warning>,
) -> ConstraintRecord {
    let mut it: Constraint = assembly.constraints[index].clone();
    if it.admit_rest_pose() {
        let warning = Warning::new("the rest pose is outside its limits, which were widened to take it in");
        warnings.push(warning.at(format!("constraint {:?}", it.name)));
    }
    let tangents = |range: Option<[f64; 2]>, share: f64| {
        range.map_or(FREE, |range| range.map(|angle| libm::tan(angle * share) as f32))
    };
    // The twist is measured from the middle of its range, so that it never wraps round within it.
    let middle: f64 = match it.kind {
        ConstraintKind::Ball | ConstraintKind::Pin => it.range.map_or(0.0, |[low, high]| low.midpoint(high)),
        _ => 0.0,
    };
    let twist: [f32; 2] = tangents(it.range.map(|range| range.map(|angle| angle - middle)), 0.25);
    let limits: [[f32; 2]; 3] = match it.kind {
        ConstraintKind::Ball => {
            [twist, tangents(it.swing.map(|it| it[0]), 0.5), tangents(it.swing.map(|it| it[1]), 0.5)]
        }
        ConstraintKind::Pin => [twist, [0.0; 2], [0.0; 2]],
        ConstraintKind::Prismatic => {
            [it.range.map_or(FREE, |range| range.map(|end| end as f32)), [0.0; 2], [0.0; 2]]
        }
        _ => [[0.0; 2]; 3],
    };
    let (sine, cosine) = libm::sincos(-0.5 * middle);
    let frames: [DQuat; 2] = [it.frames[0], it.frames[1] * DQuat::from_xyzw(sine, 0.0, 0.0, cosine)];
    let ([first, second], load, rate) =
        (it.bodies.map(|body| &assembly.bodies[body]), load(assembly, index), TAU * it.stiffness);
    let [motor_speed, motor_force] = it.motor.unwrap_or_default().map(|value| value as f32);
    let [stiffness, damping, load] =
        [load * rate * rate, 2.0 * it.damping * load * rate, load].map(|it| it.min(1e11) as f32);
    ConstraintRecord {
        name: writer.push_name(&it.name),
        bodies: it.bodies.map(|body| body as u32),
        kind: it.kind as u32,
        anchor: floats(second.rotation.inverse() * (it.anchor - second.position)),
        frames: [first.rotation.inverse() * frames[0], second.rotation.inverse() * frames[1]]
            .map(|it| it.as_quat().into()),
        limits,
        friction: it.friction as f32,
        stiffness,
        damping,
        motor_speed,
        motor_force,
        load,
    }
}

/// The inertia, or for a slide the mass, with which the two sides of a constraint move against each other.
fn load(assembly: &Assembly, index: usize) -> f64 {
    let it: &Constraint = &assembly.constraints[index];
    let axes: &[DVec3] = if it.kind == ConstraintKind::Ball { &[DVec3::Y, DVec3::Z] } else { &[DVec3::X] };
    let of_body = |body: usize| match it.kind {
        ConstraintKind::Prismatic => assembly.bodies[body].mass.unwrap_or(0.0),
        _ => {
            axes.iter()
                .map(|&axis| assembly.bodies[body].inertia_about(it.anchor, it.frames[1] * axis))
                .sum::<f64>()
                / axes.len() as f64
        }
    };
    let inverse = |side: usize| {
        let joined: Vec<usize> = assembly.joined_to(it.bodies[side], Some(index));
        let is_held: bool = joined.iter().any(|&body| assembly.bodies[body].is_animated());
        if is_held { 0.0 } else { joined.into_iter().map(of_body).sum::<f64>().recip() }
    };
    let both: f64 = inverse(0) + inverse(1);
    // In a loop, both sides are held.
    if both > 0.0 { both.recip() } else { it.bodies.map(of_body).iter().sum() }
}
