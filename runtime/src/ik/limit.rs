//! Joint limits, by splitting a rotation into a swing and a twist.

use sinew_formats::records::LimitRecord;
use sinew_lanes::{Lanes, Quat, Trs, Vec3, outlined};

/// Brings `local` within `limit`, and tells where it wasn't. Other lanes keep their bits.
#[inline(always)]
pub(crate) fn clamp<L: Lanes>(limit: &LimitRecord, local: &mut Trs<L>) -> L {
    outlined!(match limit.kind {
        LimitRecord::PRISMATIC => clamp_translation(limit, &mut local.translation),
        _ => clamp_rotation(limit, &mut local.rotation),
    },)
}

#[inline(always)]
fn clamp_translation<L: Lanes>(limit: &LimitRecord, translation: &mut Vec3<L>) -> L {
    let (axis, middle, travel) =
        (Vec3::splat(limit.parent_axis), Vec3::splat(limit.translation), L::splat(limit.travel));
    let offset = *translation - middle;
    let aside = offset.across(axis);
    let outside =
        travel.less(offset.dot(axis).abs()) | (travel * travel * L::splat(1e-10)).less(aside.dot(aside));
    *translation =
        Vec3::select(outside, axis.mul_add(offset.dot(axis).clamp(-travel, travel), middle), *translation);
    outside
}

#[inline(always)]
fn clamp_rotation<L: Lanes>(limit: &LimitRecord, rotation: &mut Quat<L>) -> L {
    let (middle, axis) = (Quat::<L>::splat(limit.rotation), Vec3::splat(limit.axis));
    let turn = middle.conjugate() * *rotation;
    let side = L::one() ^ turn.w.sign();
    let turn = turn.scaled(side);
    let (along, aside) = (turn.xyz().dot(axis), turn.xyz().across(axis));

    // At a swing of half a turn the twist is undefined, and is taken as none.
    let w = turn.w + L::splat(1e-15);
    let swing_cosine = along.mul_add(along, w * w).sqrt();
    let [twist_sine, twist_cosine] = [L::splat(limit.twist[0]), L::splat(limit.twist[1])];
    let cone_sine = L::splat(limit.cone[0]);
    let twisted = (twist_sine * w).less(twist_cosine * along.abs());
    let swung = cone_sine.mul_add(cone_sine, L::splat(1e-12)).less(aside.dot(aside));
    if !(twisted | swung).any() {
        return L::zero();
    }

    let (sine, cosine) = (along / swing_cosine, w / swing_cosine);
    let mut clamped = Quat::from_parts(
        axis.scaled(twisted.select(twist_sine ^ along.sign(), sine)),
        twisted.select(twist_cosine, cosine),
    );
    if limit.kind == LimitRecord::BALL {
        let swing = aside.scaled(cosine) - aside.cross(axis).scaled(sine);
        let widest = Quat::from_parts(swing.unit().scaled(cone_sine), L::splat(limit.cone[1]));
        clamped = Quat::select(swung, widest, Quat::from_parts(swing, swing_cosine)) * clamped;
    }
    *rotation = Quat::select(twisted | swung, (middle * clamped).scaled(side), *rotation);
    twisted | swung
}
