//! Bringing legs to where their ankles are wanted.

use sinew_formats::Ik;
use sinew_formats::records::FootRecord;
use sinew_lanes::{Lanes, Quat, Vec3, outlined};

use super::flat;
use crate::ik::chain::{Also, Chain, facing};
use crate::ik::two_bone::Limb;
use crate::ik::{Poses, Scratch};

/// An ankle's place, and its X and Y axes, in model space.
pub(super) type Ankle<L> = [Vec3<L>; 3];

/// Where the hip is, and the longest that the leg may get. That is where its softening would start, so that the solve
/// is exact.
#[inline(always)]
pub(super) fn measure<L: Lanes>(ik: &Ik, foot: &FootRecord, poses: &mut Poses<L>) -> Option<(Vec3<L>, L)> {
    outlined!({
        let links = foot.links.of(ik.link_records());
        let hip = poses.model(links.first()?.joint).column(3);
        let knee = poses.model(links.get(foot.limb.middle as usize)?.joint).column(3);
        let ankle = poses.model(links.last()?.joint).column(3);
        let straight = (knee - hip).length() + (ankle - knee).length();
        Some((
            hip,
            (straight * L::splat(1.0 - foot.limb.soften + foot.limb.stretch)).max((ankle - hip).length()),
        ))
    })
}

/// The most that a hip can rise while it reaches its ankle, to which `leg` leads.
#[inline(always)]
pub(super) fn headroom<L: Lanes>(leg: Vec3<L>, span: L) -> L {
    let square = span * span;
    leg.y + (square - flat(leg.x, leg.z).dot(leg)).max(square * L::splat(0.25)).sqrt()
}

#[inline(always)]
pub(super) fn reach<L: Lanes>(
    ik: &Ik,
    ankles: &[Ankle<L>],
    lanes: L,
    poses: &mut Poses<L>,
    mut scratch: Scratch,
) -> Option<()> {
    outlined!({
        for (foot, &[ankle, x, y]) in ik.foot_records().iter().zip(ankles) {
            let mut chain = Chain::load(ik, foot.links, poses, &mut scratch.borrow())?;
            let to_base = chain.base.inverse();
            Limb::new(&mut chain, &foot.limb)?.of_leg().solve(to_base.point(ankle), None, lanes);
            chain.orient(0, chain.len() - 1, [to_base.vector(x), to_base.vector(y)], L::one());
            let end = chain.locals[chain.len() - 1].rotation;
            chain.store(
                poses,
                lanes & end.dot(end).is_finite(),
                Also { rotations: true, translations: true },
            );
        }
        Some(())
    })
}

/// Turns a joint about its own place, by a rotation of model space.
#[inline(always)]
pub(super) fn turn_joint<L: Lanes>(poses: &mut Poses<L>, joint: u32, lanes: L, turn: Quat<L>) {
    outlined!({
        let (to_parent, model) = (poses.model(poses.parent(joint)).inverse(), poses.model(joint));
        let (x, y) = (turn.rotate(model.column(0)), turn.rotate(model.column(1)));
        let rotation = facing(&poses.local(joint), [to_parent.vector(x), to_parent.vector(y)]);
        poses.set_rotation(joint, lanes & rotation.dot(rotation).is_finite(), rotation);
    })
}

/// Moves a joint by a vector of model space. Returns the lanes where that could be done.
#[inline(always)]
pub(super) fn move_joint<L: Lanes>(poses: &mut Poses<L>, joint: u32, lanes: L, by: Vec3<L>) -> L {
    outlined!({
        let translation =
            poses.local(joint).translation + poses.model(poses.parent(joint)).inverse().vector(by);
        let lanes = lanes & translation.dot(translation).is_finite();
        poses.set_translation(joint, lanes, translation);
        lanes
    })
}
