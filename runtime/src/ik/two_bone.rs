//! A limb with one bend, in closed form: the law of cosines bends the middle joint, the shortest arc
//! swings the limb to the target, and a pole rolls it about that line.

use sinew_formats::records::LimbRecord;
use sinew_lanes::{Lanes, Quat, Vec3, compact, outlined};

use super::chain::{Chain, Pole};
use super::solve::Outcome;

/// A limb that is bent by less than the angle with this sine leans to the side that the rig declares.
const NEARLY_STRAIGHT: f32 = 0.2;
/// A knee that is bent the wrong way by less than the angle with this cosine has been overstretched by a transition.
const OVERSTRETCHED: f32 = 0.5;

/// The two bones, from the first joint, in its parent's space but before its own rotation.
struct Bones<L> {
    upper: Vec3<L>,
    lower: Vec3<L>,
    /// Where the lower bone of a straight limb swings.
    bend: Vec3<L>,
}

pub(crate) struct Limb<'l, 'c, L> {
    chain: &'l mut Chain<'c, L>,
    record: &'l LimbRecord,
    bones: Bones<L>,
    is_leg: bool,
}

impl<'l, 'c, L: Lanes> Limb<'l, 'c, L> {
    #[inline(always)]
    pub(crate) fn new(chain: &'l mut Chain<'c, L>, record: &'l LimbRecord) -> Option<Self> {
        Some(Self { bones: Bones::of(chain, record)?, chain, record, is_leg: false })
    }

    /// An overstretched knee then bends the right way. Otherwise a planted leg would fold backward, and snap round.
    #[inline(always)]
    pub(crate) fn of_leg(self) -> Self {
        Self { is_leg: true, ..self }
    }

    /// Where the middle joint is, in the base space.
    #[inline(always)]
    pub(super) fn middle(&self) -> Vec3<L> {
        self.in_base(self.bones.upper)
    }

    #[inline(always)]
    pub(super) fn end(&self) -> Vec3<L> {
        self.in_base(self.bones.upper + self.bones.lower)
    }

    #[inline(always)]
    fn in_base(&self, point: Vec3<L>) -> Vec3<L> {
        self.chain.locals[0].rotation.rotate(point) + self.chain.locals[0].translation
    }

    /// `target` is in the base space. Where `from_animation` holds, softening starts no earlier than
    /// the animated length, so that a target on the animated end changes nothing.
    #[inline(always)]
    pub(crate) fn solve(mut self, target: Vec3<L>, pole: Option<Pole<L>>, from_animation: L) -> Outcome<L> {
        outlined!({
            let (all, root, middle) = (L::zero().not(), self.chain.locals[0], self.record.middle as usize);
            let ((toward, distance), (upper, upper_length), (lower, lower_length)) =
                ((target - root.translation).split(), self.bones.upper.split(), self.bones.lower.split());
            let (outer, inner) = (upper_length + lower_length, (upper_length - lower_length).abs());
            let span = self.soften(distance, outer, from_animation).clamp(inner, outer);

            // As 1 + cos and 1 - cos, which keep their precision when the limb is folded or straight.
            let product = upper_length * lower_length;
            let (open, closed) = ((span - inner) * (span + inner), (outer - span) * (outer + span));
            let (cosine, sine) = (
                (open - closed) * (L::splat(0.25) / product),
                (open * closed).sqrt() * (L::splat(0.5) / product),
            );
            let side = self.side(upper, lower);
            let has_bones = (outer * outer * L::splat(1e-6)).less(product);
            let bent = Vec3::select(has_bones, side.mul_add(sine, upper.scaled(cosine)), lower);

            let mut bend = Quat::between(lower, bent).mirrored(root.scale);
            for twist_joint in &self.chain.locals[1..middle] {
                bend = twist_joint.inverse_turn(bend);
            }
            self.chain.set_rotation(middle, all, bend * self.chain.locals[middle].rotation);
            let mut end = bent.mul_add(lower_length, self.bones.upper);
            if self.chain.limit(middle).is_some()
                && let Some(limited) = outlined!(Bones::of(self.chain, self.record))
            {
                end = limited.upper + limited.lower;
            }

            let end = end.unit();
            let mut rotation = Quat::between(root.rotation.rotate(end), toward) * root.rotation;
            if let Some(pole) = pole {
                let knee = rotation.normalized().rotate(end.cross(upper.cross(side))).across(toward).unit();
                let rolled = pole.roll(root.translation, toward, knee) * rotation;
                rotation = Quat::select(L::zero().less(pole.weight), rolled, rotation);
            }
            self.chain.set_rotation(0, all, rotation);
            let longest = self.stretch(distance, span, outer);
            Outcome { too_far: longest.less(distance), too_near: distance.less(inner), iterations: L::zero() }
        })
    }

    /// Rounds the corner at full reach with a parabola, which gives the bend a bounded speed and still
    /// ends with a straight limb.
    #[inline(always)]
    fn soften(&self, distance: L, outer: L, from_animation: L) -> L {
        if self.record.soften <= 0.0 {
            return distance;
        }
        let slack = (outer - (self.bones.upper + self.bones.lower).length()).max(outer * L::splat(1e-6));
        let width = outer * L::splat(self.record.soften);
        let width = from_animation.select(width.min(slack), width);
        let into = (distance - (outer - width)).max(L::zero());
        (width + width).less(into).select(outer, (into * into).neg_mul_add(L::splat(0.25) / width, distance))
    }

    /// The direction across the upper bone in which the lower one bends.
    #[inline(always)]
    fn side(&self, upper: Vec3<L>, lower: Vec3<L>) -> Vec3<L> {
        let cosine = upper.dot(lower);
        let straightness =
            cosine.mul_add(cosine, L::splat(NEARLY_STRAIGHT * NEARLY_STRAIGHT - 1.0)).max(L::zero());
        let mut lean = straightness * L::splat(20.0);
        if self.is_leg {
            let backward =
                -lower.dot(self.bones.bend.across(upper).unit()) & L::splat(OVERSTRETCHED).less(cosine);
            lean = lean.max(backward * L::splat(3.0));
        }
        self.bones.bend.mul_add(lean, lower).lean_from(upper)
    }

    /// Lengthens the bones to make up what `span` lacks. Returns the furthest that they can reach.
    #[inline(always)]
    fn stretch(&mut self, distance: L, span: L, outer: L) -> L {
        if self.record.stretch <= 0.0 {
            return outer;
        }
        let most = L::splat(1.0 + self.record.stretch);
        let factor = (distance / span).clamp(L::one(), most);
        for local in &mut self.chain.locals[1..] {
            local.translation = local.translation.scaled(factor);
        }
        outer * most
    }
}

impl<L: Lanes> Bones<L> {
    #[inline(always)]
    fn of(chain: &Chain<L>, record: &LimbRecord) -> Option<Self> {
        compact!({
            let (above, below) = chain.locals.split_at_checked(record.middle as usize)?;
            let ([root, upper_twists @ ..], [middle, lower_twists @ .., end]) = (above, below) else {
                return None;
            };
            let mut lower = end.translation;
            for twist_joint in lower_twists.iter().rev() {
                lower = twist_joint.point(lower);
            }
            let (mut upper, mut lower, mut bend) =
                (middle.translation, middle.vector(lower), Vec3::splat(record.bend));
            for twist_joint in upper_twists.iter().rev() {
                (upper, lower, bend) =
                    (twist_joint.point(upper), twist_joint.vector(lower), twist_joint.direction(bend));
            }
            Some(Self {
                upper: upper * root.scale,
                lower: lower * root.scale,
                bend: bend.mirrored(root.scale),
            })
        })
    }
}
