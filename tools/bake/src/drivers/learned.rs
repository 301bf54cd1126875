//! Lays a network out in the order in which the runtime reads it.

use std::collections::HashSet;

use glam::DVec3;
use sinew_formats::records::drivers::{DriverRecord, OutputRecord, UNIT_GROUP};
use sinew_source::{DriverInput, Measure, Network, Result};

use super::{Baked, Limits, Outputs, require};

pub(super) fn bake(joints: &[usize], network: &Network, curves: &[Vec<usize>]) -> Result<Baked> {
    let Network { hidden, outputs: sums, ranges } = network;
    network.check(joints.len())?;
    require(curves.len() == sums.len(), "each output needs a list of curves")?;
    let mut seen: HashSet<usize> = HashSet::new();
    require(curves.iter().flatten().all(|&curve| seen.insert(curve)), "two outputs have the same curve")?;

    let mut numbers: Vec<f32> = sums.iter().map(|sum| sum[0]).collect();
    for first in (0..hidden.len()).step_by(UNIT_GROUP) {
        let group = first..first + UNIT_GROUP;
        for column in 0..=4 * joints.len() {
            numbers.extend(group.clone().map(|unit| hidden.get(unit).map_or(0.0, |unit| unit[column])));
        }
        for sum in sums {
            numbers.extend(group.clone().map(|unit| sum.get(1 + unit).copied().unwrap_or(0.0)));
        }
    }
    let mut outputs = Outputs::default();
    for (weight, curves) in curves.iter().enumerate() {
        curves.iter().for_each(|&curve| outputs.add(OutputRecord::CURVE, curve, weight, DVec3::X));
    }
    let input = |&joint: &usize| DriverInput { joint, measure: Measure::Rotation, axis: DVec3::X };
    Ok(Baked {
        kind: DriverRecord::LEARNED,
        weight_count: sums.len(),
        inputs: joints.iter().map(input).collect(),
        numbers: numbers.into_iter().map(f64::from).collect(),
        outputs,
        limits: Limits::OfWeights(ranges.clone()),
    })
}
