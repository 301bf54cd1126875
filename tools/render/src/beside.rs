//! Two characters in one picture.

use glam::{Affine3A, Quat, Vec3, Vec3Swizzles};

use super::{Figure, Frame, View};

/// Stands `other` to the left of `figure` in each of its `frames`, at the same size and facing the same way.
pub fn set_beside<'m>(
    figure: &mut Figure<'m>,
    frames: &mut [Frame],
    other: Figure<'m>,
    theirs: Vec<Frame>,
    view: View,
) {
    let extent = |figure: &Figure, frames: &[Frame], along: Vec3| {
        let each = frames.iter().flat_map(|frame| {
            let middle: Vec3 = figure.across_and_middle(&frame.pose)[1].with_y(0.0);
            Vec::from_iter(frame.of(figure).spheres().map(|(centre, _)| (centre - middle).dot(along)))
        });
        each.fold([f32::MAX, f32::MIN], |[low, high], it| [low.min(it), high.max(it)])
    };
    let ([_, top], [low, high]) = (extent(figure, frames, Vec3::Y), extent(&other, &theirs, Vec3::Y));
    let scale: f32 = Some(top / (high - low)).filter(|it| it.is_normal() && *it > 0.0).unwrap_or(1.0);
    let turns = frames.iter().zip(&theirs).map(|(ours, theirs)| {
        let [to, from] = [figure.across_and_middle(&ours.pose), other.across_and_middle(&theirs.pose)]
            .map(|it| it[0].zx());
        glam::vec2(from.dot(to), from.perp_dot(to)).normalize_or_zero()
    });
    let turn = Quat::from_rotation_y(turns.sum::<glam::Vec2>().to_angle());
    let right: Vec3 = view.axes().x_axis;
    let apart: f32 = 0.05 * figure.size - extent(figure, frames, right)[0]
        + scale * extent(&other, &theirs, turn.conjugate() * right)[1];
    for (frame, mut theirs) in frames.iter_mut().zip(theirs) {
        let from: Vec3 = other.across_and_middle(&theirs.pose)[1].with_y(low);
        let to: Vec3 = figure.across_and_middle(&frame.pose)[1].with_y(0.0) - right * apart;
        theirs.transform(
            Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, to)
                * Affine3A::from_translation(-from),
        );
        frame.company.push(theirs);
    }
    figure.partner = Some(Box::new(other.scaled(scale)));
}
