//! Fits clips to the skeleton of a pack that has been baked already.

use glam::DVec4;
use sinew_formats::Skeleton as BaseSkeleton;
use sinew_formats::records::LANES;
use sinew_source::{
    Character, Clip, ClipKind, Curve, Error, Joint, JointTracks, MorphTarget, Pose, Result, Skeleton, Track,
    Transform,
};

use super::channel::{Channel, Kind, PerChannel};
use super::layout::place_in;

/// A bone may be this share longer or shorter than the base's, or a millimetre.
const LENGTH_SLACK: f64 = 0.02;

/// The clips of `character` alone, on the joints and curves of `base`.
pub(super) fn fit(character: &Character, base: &BaseSkeleton) -> Result<Character> {
    let (own, skeleton) = (&character.skeleton, skeleton_of(base));
    let joints: Vec<usize> = counterparts(own, &skeleton)?;
    check_bones(own, &joints, &skeleton, base)?;
    let is_used = |curve: usize| character.clips.iter().any(|clip| clip.curves[curve].is_some());
    let mut extra = own.curves.iter().enumerate().filter(|(_, curve)| base.find_curve(&curve.name).is_none());
    if let Some((_, curve)) = extra.find(|(index, _)| is_used(*index)) {
        let error = Error::new(format!("the clips animate the curve {:?}, which the base lacks", curve.name));
        return Err(error.with_help("give it to one of the base's clips, and bake the base again"));
    }
    let curves = Vec::from_iter(
        skeleton.curves.iter().map(|curve| own.curves.iter().position(|it| it.name == curve.name)),
    );
    let clips = character.clips.iter().map(|clip| fit_clip(clip, own, &joints, &curves, &skeleton)).collect();
    Ok(Character { clips, ..Character::new(skeleton) })
}

/// The rest pose of `base`, to the bit.
pub(super) fn rest_pose(base: &BaseSkeleton) -> Pose {
    let floats: &[f32] = bytemuck::cast_slice(base.rest_rows());
    let mut rest = Pose {
        joints: vec![Transform::IDENTITY; base.joint_count()],
        curves: vec![0.0; base.curves().len()],
    };
    let values = PerChannel::from_fn(&rest, |channel| {
        let component = |number: usize| floats[place_in(base, channel) + LANES * number].into();
        DVec4::from_array(std::array::from_fn(|it| {
            if it < channel.kind.components() { component(it) } else { 0.0 }
        }))
    });
    values.iter().for_each(|(channel, &value)| channel.write(&mut rest, value));
    rest
}

fn skeleton_of(base: &BaseSkeleton) -> Skeleton {
    let rest: Pose = rest_pose(base);
    let joints = base.joints().zip(rest.joints).map(|(joint, rest)| {
        Joint::new(joint.name, joint.parent, Transform { rotation: rest.rotation.normalize(), ..rest })
    });
    let curves = base.curves().zip(rest.curves).map(|(curve, rest)| Curve {
        morph: curve.morph.map(|(node, index)| MorphTarget { node: node.into(), index }),
        ..Curve::new(curve.name, rest)
    });
    let mut skeleton = Skeleton::new(joints.collect());
    skeleton.curves = curves.collect();
    skeleton
}

fn other_skeleton(difference: String) -> Error {
    let help =
        "give it the base's `[skeleton]` table, or put its clips on the base's character with `[retarget]`";
    Error::new(format!("its skeleton isn't the base's: {difference}")).with_help(help)
}

/// For each joint of `base`, the one of `own` with its name.
fn counterparts(own: &Skeleton, base: &Skeleton) -> Result<Vec<usize>> {
    let parent = |skeleton: &Skeleton, joint: &Joint| {
        joint.parent.map_or("nothing".into(), |parent| format!("{:?}", skeleton.joints[parent].name))
    };
    let counterpart = |joint: &Joint| {
        let name: &str = &joint.name;
        let found: usize =
            own.find_joint(name).ok_or_else(|| other_skeleton(format!("it lacks the joint {name:?}")))?;
        let (here, there): (String, String) = (parent(own, &own.joints[found]), parent(base, joint));
        if here == there {
            Ok(found)
        } else {
            Err(other_skeleton(format!("the joint {name:?} hangs from {here}, but in the base from {there}")))
        }
    };
    let found: Vec<usize> = base.joints.iter().map(counterpart).collect::<Result<_>>()?;
    match own.joints.iter().find(|joint| base.find_joint(&joint.name).is_none()) {
        Some(extra) => Err(other_skeleton(format!("the base lacks the joint {:?}", extra.name))),
        None => Ok(found),
    }
}

/// A joint that travels in the base may rest anywhere, since files often take their rest pose from a frame.
fn check_bones(own: &Skeleton, joints: &[usize], skeleton: &Skeleton, base: &BaseSkeleton) -> Result<()> {
    for (index, (joint, &counterpart)) in skeleton.joints.iter().zip(joints).enumerate() {
        let place: usize = place_in(base, Channel { kind: Kind::Translation, index });
        let is_bone: bool = joint.parent.is_some() && place >= LANES * base.layout().moving.rows();
        let (here, there) = (own.joints[counterpart].rest.translation, joint.rest.translation);
        if is_bone && here.distance(there) > (LENGTH_SLACK * there.length()).max(1e-3) {
            let name: &str = &joint.name;
            return Err(other_skeleton(format!(
                "the joint {name:?} lies at {here:.4}, but in the base at {there:.4}"
            )));
        }
    }
    Ok(())
}

fn fit_clip(
    clip: &Clip,
    own: &Skeleton,
    joints: &[usize],
    curves: &[Option<usize>],
    base: &Skeleton,
) -> Clip {
    // A channel without a track stays at the rest value of its own file.
    let tracks = |&joint: &usize| {
        let (JointTracks { translation, rotation, scale }, rest) =
            (clip.joints[joint].clone(), own.joints[joint].rest);
        JointTracks {
            translation: translation.or_else(|| Some(Track::constant(rest.translation))),
            rotation: rotation.or_else(|| Some(Track::constant(rest.rotation))),
            scale: scale.or_else(|| Some(Track::constant(rest.scale))),
        }
    };
    let reordered = |pose: &Pose| Pose {
        joints: joints.iter().map(|&joint| pose.joints[joint]).collect(),
        curves: curves
            .iter()
            .zip(&base.curves)
            .map(|(own, curve)| own.map_or(curve.rest, |it| pose.curves[it]))
            .collect(),
    };
    let mut fitted = Clip {
        kind: match &clip.kind {
            ClipKind::Pose => ClipKind::Pose,
            ClipKind::Additive(reference) => ClipKind::Additive(reordered(reference)),
            ClipKind::MeshAdditive(reference) => ClipKind::MeshAdditive(reordered(reference)),
        },
        joints: joints.iter().map(tracks).collect(),
        curves: curves.iter().map(|curve| clip.curves[(*curve)?].clone()).collect(),
        name: clip.name.clone(),
        motion: clip.motion.clone(),
        ..*clip
    };
    for contact in &mut fitted.motion.contacts {
        contact.joint = joints.iter().position(|&joint| joint == contact.joint).unwrap_or(usize::MAX);
    }
    fitted
}
