//! Quaternions as rotations of vectors, all without trigonometry.

use super::{Lanes, Quat, Vec3, compact};

impl<L: Lanes> Quat<L> {
    #[inline(always)]
    pub fn identity() -> Self {
        Self::splat([0.0, 0.0, 0.0, 1.0])
    }

    #[inline(always)]
    pub fn from_parts(Vec3 { x, y, z }: Vec3<L>, w: L) -> Self {
        Self { x, y, z, w }
    }

    #[inline(always)]
    pub fn xyz(self) -> Vec3<L> {
        Vec3 { x: self.x, y: self.y, z: self.z }
    }

    #[inline(always)]
    pub fn rotate(self, vector: Vec3<L>) -> Vec3<L> {
        let (axis, across) = (self.xyz(), self.xyz().cross(vector + vector));
        across.mul_add(self.w, vector) + axis.cross(across)
    }

    #[inline(always)]
    pub fn unrotate(self, vector: Vec3<L>) -> Vec3<L> {
        Self { w: -self.w, ..self }.rotate(vector)
    }

    /// The same turn, seen through the mirrors of `scale`.
    #[inline(always)]
    pub fn mirrored(self, scale: Vec3<L>) -> Self {
        Self::from_parts(self.xyz().axis_mirrored(scale), self.w)
    }

    /// The shortest arc between two directions, not normalized. None if either is zero.
    #[inline(always)]
    pub fn between(from: Vec3<L>, to: Vec3<L>) -> Self {
        compact!({
            let mut arc = Self::by_halfway(from, to);
            let opposite = arc.w.less(L::splat(1e-11));
            if opposite.any() {
                arc = Self::select(opposite, Self::from_parts(from.perpendicular(), L::splat(1e-9)), arc);
            }
            arc
        })
    }

    /// As [`between`](Self::between), for directions across the unit vector `axis`, and exactly about it.
    #[inline(always)]
    pub fn about(axis: Vec3<L>, from: Vec3<L>, to: Vec3<L>) -> Self {
        compact!({
            let arc = Self::by_halfway(from, to);
            let sine = arc.w.less(L::splat(1e-11)).select(from.dot(from), arc.xyz().dot(axis));
            Self::from_parts(axis.scaled(sine), arc.w + L::splat(1e-15))
        })
    }

    /// The halfway vector keeps its precision near half a turn, where `1 + cos` has none left.
    #[inline(always)]
    fn by_halfway(from: Vec3<L>, to: Vec3<L>) -> Self {
        let halfway = from + to;
        Self::from_parts(from.cross(halfway), halfway.dot(halfway) * L::splat(0.5))
    }

    /// The rotation whose X axis is along `x`, and whose Y axis leans toward `y`.
    #[inline(always)]
    pub fn from_axes(x: Vec3<L>, y: Vec3<L>) -> Self {
        compact!({
            let x = x.unit();
            let y = y.across(x).unit();
            let z = x.cross(y);
            let (xy, xz, yz) = (x.y + y.x, z.x + x.z, y.z + z.y);
            let (wx, wy, wz) = (y.z - z.y, z.x - x.z, x.y - y.x);
            let (high, low, sum, difference) = (L::one() + z.z, L::one() - z.z, x.x + y.y, x.x - y.y);
            // Each is the quaternion times one of its own components: take a large one.
            let by_x = Self { x: low + difference, y: xy, z: xz, w: wx };
            let by_y = Self { x: xy, y: low - difference, z: yz, w: wy };
            let by_z = Self { x: xz, y: yz, z: high - sum, w: wz };
            let by_w = Self { x: wx, y: wy, z: wz, w: high + sum };
            let (by_xy, by_zw) = (
                Self::select(difference.less(L::zero()), by_y, by_x),
                Self::select(sum.less(L::zero()), by_z, by_w),
            );
            Self::select(z.z.less(L::zero()), by_xy, by_zw).normalized()
        })
    }

    /// This rotation, whose `w` isn't negative, cut back to the angle whose half has this sine and cosine.
    #[inline(always)]
    pub fn at_most(self, [sine, cosine]: [f32; 2]) -> Self {
        compact!({
            let beyond = self.w.less(L::splat(cosine));
            if !beyond.any() {
                return self;
            }
            let cut = Self::from_parts(self.xyz().unit().scaled(L::splat(sine)), L::splat(cosine));
            Self::select(beyond, cut, self)
        })
    }

    /// `fraction` of the way to `to` along the shorter arc, and exactly `self` or `to` at the ends.
    #[inline(always)]
    pub fn nlerp(self, to: Self, fraction: L) -> Self {
        compact!({
            let (started, unfinished) = (L::zero().less(fraction), fraction.less(L::one()));
            let mut result = Self::select(started, to, self);
            if (started & unfinished).any() {
                let blend = to.added_to(self.scaled(L::one() - fraction), fraction).normalized();
                result = Self::select(started & unfinished, blend, result);
            }
            result
        })
    }
}
