//! A standing pose, for a set of captures that has only gaits.

use glam::{DAffine3, DQuat, DVec3};

use super::blur::even_times;
use super::movers::{hips, main_mover};
use crate::fit::Fitted;
use crate::{Clip, JointTracks, Key, Motion, Skeleton, Track, Transform};

/// A second of standing still on `feet`, made from a gait that has had its root motion taken out. The body above the legs has
/// its mean pose. The legs and feet have the mean pose of the moments at which each carries the body.
pub fn stand(skeleton: &Skeleton, gait: &Clip, feet: &[usize]) -> Clip {
    let poses: Vec<Vec<Transform>> =
        even_times(gait.duration, 60.0).iter().map(|&time| gait.sample(skeleton, time).joints).collect();
    let models: Vec<Vec<DAffine3>> = poses.iter().map(|pose| skeleton.local_to_model(pose)).collect();
    let mut pose: Vec<Transform> =
        (0..skeleton.joints.len()).map(|joint| mean(poses.iter().map(|it| it[joint]))).collect();
    if let Some(hips) = hips(skeleton, feet) {
        let mut heights: Vec<(usize, f64)> = Vec::new();
        for &foot in feet {
            // The foot is flat on the floor when it is low and right under the hips.
            let miss = |model: &Vec<DAffine3>| {
                let way: DVec3 = model[foot].translation - model[hips].translation;
                way.z.abs() + 4.0 * model[foot].translation.y
            };
            let Some(moment) =
                (0..models.len()).min_by(|&a, &b| miss(&models[a]).total_cmp(&miss(&models[b])))
            else {
                continue;
            };
            let top: usize = skeleton.chain(foot).take_while(|&it| it > hips).last().unwrap_or(foot);
            let above =
                |model: &[DAffine3]| skeleton.joints[top].parent.map_or(DAffine3::IDENTITY, |it| model[it]);
            let change = above(&skeleton.local_to_model(&pose)).inverse() * above(&models[moment]);
            pose[skeleton.subtree(top)].copy_from_slice(&poses[moment][skeleton.subtree(top)]);
            pose[top].rotation = Transform::from_affine(change).rotation * pose[top].rotation;
            heights.push((foot, models[moment][foot].translation.y));
        }
        let (model, carrier) = (skeleton.local_to_model(&pose), main_mover(skeleton, gait).unwrap_or(hips));
        let rise: f64 =
            heights.iter().map(|&(foot, height)| height - model[foot].translation.y).fold(f64::MIN, f64::max);
        let above: DAffine3 = skeleton.joints[carrier].parent.map_or(DAffine3::IDENTITY, |it| model[it]);
        pose[carrier].translation += above.inverse().transform_vector3(DVec3::Y * rise);
    }
    let tracks = |it: Transform| JointTracks {
        translation: Some(Track::constant(it.translation)),
        rotation: Some(Track::constant(it.rotation)),
        scale: Some(Track::constant(it.scale)),
    };
    let joints: Vec<JointTracks> = pose.into_iter().map(tracks).collect();
    Clip { joints, looping: true, motion: Motion::default(), ..Clip::new(&gait.name, skeleton, 1.0) }
}

fn mean(transforms: impl Iterator<Item = Transform>) -> Transform {
    let all: Vec<Transform> = transforms.collect();
    let count = all.len() as f64;
    Transform {
        translation: all.iter().map(|it| it.translation).sum::<DVec3>() / count,
        rotation: all.iter().map(|it| it.rotation.near(all[0].rotation)).sum::<DQuat>().settled(),
        scale: all.iter().map(|it| it.scale).sum::<DVec3>() / count,
    }
}
