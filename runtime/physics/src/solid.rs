//! Colliders in place: how deep a sphere lies in one, and what that does to its motion.

use sinew_formats::ColliderShape;
use sinew_formats::records::dynamics::ColliderRecord;
use sinew_lanes::{Affine, Lanes, Vec3, compact, outlined};

/// Keeps a sphere's ends, which coincide, from dividing by zero.
const TINY: f32 = 1e-30;
/// A path grazes a capsule if its squared distance from the axis stays above this share of the squared reach. It then
/// lies inside for less than one reach. Stopping such a path would halt a sphere that slides over the surface.
const GRAZE: f32 = 0.75;
/// How often a path is halved to find where it enters a capsule.
const HALVINGS: u32 = 16;

/// Eight colliders of one shape. A sphere is a capsule of no length.
#[derive(Clone, Copy)]
pub struct Solid<L> {
    is_plane: bool,
    start: Vec3<L>,
    /// To a capsule's other end, or a plane's unit normal.
    axis: Vec3<L>,
    /// One over the squared length of that.
    inverse: L,
    radius: L,
}

/// Where spheres lie in a [`Solid`].
#[derive(Clone, Copy)]
pub struct Touch<L> {
    /// The lanes that do. The other fields mean nothing elsewhere.
    pub inside: L,
    /// The unit direction of the shortest way out, and its length.
    pub normal: Vec3<L>,
    pub depth: L,
    /// From 0 at a capsule's start to 1 at its end.
    pub along: L,
}

impl<L: Lanes> Solid<L> {
    /// A collider's ends and its radius, on a joint that has the matrix `joint`. A plane's second end
    /// lies along its normal from the first.
    #[inline(always)]
    pub fn outline(record: &ColliderRecord, joint: &Affine<L>) -> ([Vec3<L>; 2], L) {
        compact!({
            let [start, end] = record.ends;
            let ends = [joint.point(Vec3::splat(start)), joint.point(Vec3::splat(end))];
            (ends, mean_scale(joint) * L::splat(record.radius))
        })
    }

    /// From an [`outline`](Self::outline), or a blend of two.
    #[inline(always)]
    pub fn new(record: &ColliderRecord, [start, end]: [Vec3<L>; 2], radius: L) -> Self {
        let (is_plane, axis) = (record.shape() == ColliderShape::Plane, end - start);
        let inverse = L::one() / axis.dot(axis).max(L::splat(TINY));
        Self {
            is_plane,
            start,
            axis: if is_plane { axis.scaled(inverse.sqrt()) } else { axis },
            inverse,
            radius,
        }
    }

    /// The lanes whose spheres reach it.
    #[inline(always)]
    pub fn reaches(&self, center: Vec3<L>, radius: L) -> L {
        if self.is_plane {
            return L::zero().less(radius - (center - self.start).dot(self.axis));
        }
        let ((away, _), reach) = (self.off_axis(center), self.radius + radius);
        away.dot(away).less(reach * reach)
    }

    /// At least the lanes in which a bone of this `radius` reaches it, and few more.
    #[inline(always)]
    pub fn may_reach(&self, base: Vec3<L>, tip: Vec3<L>, radius: L) -> L {
        if self.is_plane {
            return self.reaches(tip, radius);
        }
        // No place on the bone is much nearer than both of its ends are.
        let ([from, to], span, reach) =
            ([self.off_axis(base).0, self.off_axis(tip).0], tip - base, self.radius + radius);
        let nearest: L = from.dot(from).min(to.dot(to));
        nearest.less(span.dot(span).mul_add(L::splat(0.26), reach * reach * L::splat(1.001)))
    }

    /// To `point` from the nearest place on a capsule's axis, and how far along the axis that is.
    #[inline(always)]
    fn off_axis(&self, point: Vec3<L>) -> (Vec3<L>, L) {
        let offset = point - self.start;
        let along = (offset.dot(self.axis) * self.inverse).clamp(L::zero(), L::one());
        (self.axis.mul_add(-along, offset), along)
    }

    /// The place on the bone from `base` along `span` that is nearest to a capsule's axis, from 0 to 1, and how far the
    /// base is outside the capsule. `None` for a plane, which only a bone's ends can meet.
    #[inline(always)]
    pub fn nearest_on(&self, base: Vec3<L>, span: Vec3<L>) -> Option<(L, L)> {
        if self.is_plane {
            return None;
        }
        let (offset, unit) = (base - self.start, |share: L| share.clamp(L::zero(), L::one()));
        let (length, both) = (span.dot(span).max(L::splat(TINY)), span.dot(self.axis));
        let (on_bone, on_axis) = (span.dot(offset), self.axis.dot(offset));
        let slant: L = both * self.inverse;
        let guess: L =
            unit((slant * on_axis - on_bone) / (length - slant * both).max(length * L::splat(1e-6)));
        let along: L = unit(both.mul_add(guess, on_axis) * self.inverse);
        Some((unit((both * along - on_bone) / length), self.off_axis(base).0.length() - self.radius))
    }

    /// Where spheres that move from `from` to `to` in one step stop. A sphere that would get past the middle of a
    /// capsule stops just inside the surface where it enters, so that [`touch`](Self::touch) finds it on that side.
    /// Every other sphere gets to `to`.
    #[inline(always)]
    pub fn intercept(&self, from: Vec3<L>, to: Vec3<L>, radius: L) -> Vec3<L> {
        if self.is_plane {
            return to;
        }
        let (span, reach) = (to - from, self.radius + radius);
        // A step that is no longer than the reach can only clip the capsule's edge.
        let is_fast = (reach * reach).less(span.dot(span));
        if !is_fast.any() || !(is_fast & self.may_reach(from, to, radius)).any() {
            return to;
        }
        outlined!({
            let (nearest, clearance) = self.nearest_on(from, span).unwrap_or((L::one(), L::zero()));
            let away = self.off_axis(span.mul_add(nearest, from)).0;
            let is_deep = away.dot(away).less(reach * reach * L::splat(GRAZE));
            let crosses = is_fast & is_deep & radius.less(clearance) & nearest.less(L::one());
            let (mut outside, mut inside) = (L::zero(), nearest);
            for _ in 0..if crosses.any() { HALVINGS } else { 0 } {
                let middle = (outside + inside) * L::splat(0.5);
                let is_inside = self.reaches(span.mul_add(middle, from), radius);
                (outside, inside) = (is_inside.select(outside, middle), is_inside.select(middle, inside));
            }
            Vec3::select(crosses, span.mul_add(inside, from), to)
        })
    }

    /// `None` if no lane's sphere reaches it.
    #[inline(always)]
    pub fn touch(&self, center: Vec3<L>, radius: L) -> Option<Touch<L>> {
        if self.is_plane {
            let depth = radius - (center - self.start).dot(self.axis);
            let inside = L::zero().less(depth);
            return inside.any().then_some(Touch { inside, normal: self.axis, depth, along: L::zero() });
        }
        let ((away, along), reach) = (self.off_axis(center), self.radius + radius);
        let squared = away.dot(away);
        let inside = squared.less(reach * reach);
        if !inside.any() {
            return None;
        }
        let distance = squared.sqrt();
        let mut normal = away.scaled(L::one() / distance);
        let centered = squared.less(L::splat(TINY));
        if centered.any() {
            let sideways = (self.axis + Vec3::splat([0.0, 0.0, 1e-12])).perpendicular().unit();
            normal = Vec3::select(centered, sideways, normal);
        }
        Some(Touch { inside, normal, depth: reach - distance, along })
    }
}

impl<L: Lanes> Touch<L> {
    /// `center`, moved out to the surface.
    #[inline(always)]
    pub fn pushed(&self, center: Vec3<L>) -> Vec3<L> {
        Vec3::select(self.inside, self.normal.mul_add(self.depth, center), center)
    }

    /// `velocity` after meeting a `surface` that has its own. `bounce` is the share of the speed of
    /// approach that comes back, and `friction` is Coulomb's.
    #[inline(always)]
    pub fn deflected(&self, velocity: Vec3<L>, surface: Vec3<L>, bounce: f32, friction: f32) -> Vec3<L> {
        let relative = velocity - surface;
        let approach = -relative.dot(self.normal);
        let impulse = approach * L::splat(1.0 + bounce);
        let mut after = self.normal.mul_add(impulse, velocity);
        if friction > 0.0 {
            let sliding = self.normal.mul_add(approach, relative);
            let stopped = (impulse * L::splat(friction) / sliding.length()).min(L::one());
            after = sliding.mul_add(-stopped, after);
        }
        Vec3::select(self.inside & L::zero().less(approach), after, velocity)
    }
}

/// How much a matrix enlarges lengths: the root mean square of its axes.
#[inline(always)]
pub fn mean_scale<L: Lanes>(matrix: &Affine<L>) -> L {
    let (x, y, z) = (matrix.column(0), matrix.column(1), matrix.column(2));
    ((x.dot(x) + y.dot(y) + z.dot(z)) / L::splat(3.0)).sqrt()
}
