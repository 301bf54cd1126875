//! The runtime's networks, against plain sums.

use glam::DQuat;
use proptest::prelude::*;
use sinew_runtime::jobs::{CallingThread, Executor, Pool};
use sinew_runtime::{Backend, CrowdDef, Kernels, Layer, LocalPose, Pack, PackBuffer, Playback, WorldDef};
use sinew_tests::fixture::{baked, random_character, with_world};
use sinew_tests::seeded;
use sinew_tools::bake::bake;
use sinew_tools::source::{Curve, Driver, Network};

use super::*;

fn with_network(seed: u64, joints: usize, units: usize, outputs: usize) -> Character {
    let (mut character, random) = (random_character(seed, 12), &mut Random(seed));
    let mut layer = |rows: usize, columns: usize, size: f64| -> Vec<Vec<f32>> {
        (0..rows).map(|_| (0..=columns).map(|_| random.between(-size, size) as f32).collect()).collect()
    };
    let network = Network {
        hidden: layer(units, 4 * joints, 1.0),
        outputs: layer(outputs, units, 0.3),
        ranges: vec![[-0.8, 1.5]; outputs],
    };
    let curves =
        (0..outputs).map(|it| vec![character.add_curve(Curve::new(format!("learned{it}"), 0.25))]).collect();
    character.drivers.push(Driver::Learned {
        joints: (0..joints).map(|it| 11 - it).collect(),
        network,
        curves,
    });
    character
}

fn evaluated(network: &Network, turns: &[DQuat]) -> Vec<f64> {
    let sum = |row: &[f32], inputs: &[f64]| {
        f64::from(row[0]) + row[1..].iter().zip(inputs).map(|(&a, b)| f64::from(a) * b).sum::<f64>()
    };
    let inputs: Vec<f64> = turns.iter().flat_map(|&turn| (turn * turn.w.signum()).to_array()).collect();
    let hidden: Vec<f64> = network.hidden.iter().map(|unit| sum(unit, &inputs).max(0.0).powi(2)).collect();
    let outputs = network.outputs.iter().zip(&network.ranges);
    outputs.map(|(output, range)| sum(output, &hidden).clamp(range[0].into(), range[1].into())).collect()
}

fn driven(pack: &Pack, backend: Backend, time: f64) -> LocalPose {
    let (kernels, mut pose) =
        (Kernels::with_backend(pack.skeleton(), backend), LocalPose::new(pack.skeleton()));
    pack.clip(0).into_iter().for_each(|clip| kernels.sample(clip, time, Playback::Clamp, &mut pose).unwrap());
    kernels.drive(pack, &mut pose).unwrap();
    pose
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn every_back_end_gives_the_plain_sums(seed: u64, joints in 1..=8usize, units in 0..40usize, outputs in 1..=64usize) {
        let character: Character = with_network(seed, joints, units, outputs);
        let Driver::Learned { joints, network, curves } = &character.drivers[0] else { unreachable!() };
        let bytes: PackBuffer = baked(&character);
        let pack = Pack::open(&bytes).unwrap();
        for backend in Backend::available() {
            let poses = [LocalPose::new(pack.skeleton()), driven(&pack, backend, 0.05)];
            let turn = |&joint: &usize| {
                let [rest, now] = poses.each_ref().map(|it| it.joint(pack.skeleton(), joint).unwrap().rotation.as_dquat());
                rest.inverse() * now
            };
            for (wanted, curves) in evaluated(network, &Vec::from_iter(joints.iter().map(turn))).iter().zip(curves) {
                let got = f64::from(poses[1].curve(pack.skeleton(), curves[0]).unwrap());
                prop_assert!((got - 0.25 - wanted).abs() < 1e-4, "{backend:?}: {got} for {wanted}");
            }
        }
    }
}

#[test]
fn a_crowd_gets_the_weights_of_the_kernels_and_allocates_nothing() {
    let character: Character = with_network(5, 8, 20, 11);
    let bytes: PackBuffer = baked(&character);
    let pack = Pack::open(&bytes).unwrap();
    let mut crowds = [CrowdDef::new(&pack, 300)];
    crowds[0].curves = true;
    let time = |index: usize| (index % 11) as f64 * 0.004;
    let run = |workers: u32, executor: &mut dyn Executor| {
        let mut def = WorldDef::new(&crowds);
        def.max_workers = workers;
        with_world(&def, |world, output| {
            let ids = Vec::from_iter((0..297).map(|_| world.spawn(0).unwrap()));
            for (index, &id) in ids.iter().enumerate() {
                world.set_layers(id, &[Layer::blend(0, 1.0).at_time(time(index))]).unwrap();
            }
            assert_eq!(
                allocation_counter::measure(|| world.update(0.0, output, executor).unwrap()).count_total,
                0
            );
            Vec::from_iter(ids.iter().map(|&id| world.driven_curves(id).unwrap().to_vec()))
        })
    };
    let alone: Vec<Vec<f32>> = run(1, &mut CallingThread);
    assert!(alone == run(3, &mut Pool::new(3).unwrap()) && alone[0] != alone[5]);
    for (index, curves) in alone.iter().enumerate() {
        let pose: LocalPose = driven(&pack, Backend::detect(), time(index));
        assert!(curves.iter().zip(pose.curves(pack.skeleton()).unwrap()).all(|(a, b)| (a - b).abs() < 1e-4));
        assert_eq!(*curves, alone[index % 11]);
    }
}

#[test]
fn a_damaged_network_is_refused_or_harmless() {
    let whole: PackBuffer = baked(&with_network(1, 2, 9, 3));
    let sections = Pack::open(&whole).unwrap().sections().to_vec();
    let drivers = sections.iter().filter(|section| section.tag.0.starts_with(b"DR"));
    let mut refused: usize = 0;
    for at in drivers.flat_map(|it| (it.offset as usize..(it.offset + it.size) as usize).step_by(4)) {
        for value in [0, 1, 7, 64, u32::MAX] {
            let mut bytes = PackBuffer::zeroed(whole.len());
            bytes.copy_from_slice(&whole);
            bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
            let Ok(pack) = Pack::open(&bytes) else {
                refused += 1;
                continue;
            };
            let pose: LocalPose = driven(&pack, Backend::detect(), 0.0);
            let is_finite: bool = pose.curves(pack.skeleton()).unwrap().iter().all(|it| it.is_finite());
            // Opening a pack doesn't read the weights, so one that is NaN comes out as NaN.
            assert!(is_finite || f32::from_bits(value).is_nan(), "{value} at {at}");
        }
    }
    assert!(refused > 40, "{refused}");
}

#[test]
fn a_misshapen_network_is_not_baked() {
    type Change = fn(&mut Network, &mut Vec<Vec<usize>>);
    let cases: [(Change, &str); 6] = [
        (|it, _| it.hidden[1].push(0.0), "four factors for each joint"),
        (|it, _| it.hidden.truncate(2), "a factor for each hidden unit"),
        (|it, _| it.ranges[0].reverse(), "needs a range"),
        (|it, _| it.outputs[0][1] = f32::NAN, "NaN"),
        (|_, curves| curves[0] = vec![999], "isn't in the skeleton"),
        (|_, curves| curves[0] = curves[1].clone(), "the same curve"),
    ];
    for (change, words) in cases {
        let mut character: Character = with_network(1, 2, 9, 3);
        let Driver::Learned { network, curves, .. } = &mut character.drivers[0] else { unreachable!() };
        change(network, curves);
        let message: String = bake(&character, &Default::default()).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
