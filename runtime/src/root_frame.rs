//! The world as a character's root sees it, in the units of its clips.

use sinew_formats::RootTransform;

use crate::pose::Matrix3x4;

#[derive(Clone, Copy)]
pub(crate) struct RootFrame {
    /// The rows of the matrix from the world's axes to the root's.
    inverse: [[f64; 3]; 3],
    origin: [f64; 3],
    /// The transform's Z axis, as the clips have it.
    front: [f64; 3],
    /// How far the root has gone since the transform was read.
    moved: RootTransform,
}

impl RootFrame {
    /// `travel` is what live retargeting makes of a step of the clips.
    #[inline]
    pub(crate) fn new(transform: &Matrix3x4, travel: impl Fn([f32; 3]) -> [f32; 3]) -> Self {
        let rows = transform.0.map(|[x, y, z, _]| [x, y, z].map(f64::from));
        let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
            .map(|axis| times(&rows, travel(axis).map(f64::from)));
        let per_volume = 1.0 / dot(x, cross(y, z));
        // A flattened character sees nothing.
        let per_volume = if per_volume.is_finite() { per_volume } else { 0.0 };
        let inverse = [cross(y, z), cross(z, x), cross(x, y)].map(|row| row.map(|it| it * per_volume));
        Self {
            inverse,
            origin: transform.0.map(|row| row[3].into()),
            front: times(&inverse, rows.map(|row| row[2])),
            moved: RootTransform::IDENTITY,
        }
    }

    /// The frame once the root has taken `step`.
    #[inline]
    pub(crate) fn after(&self, step: RootTransform) -> Self {
        Self { moved: self.moved.then(step), ..*self }
    }

    #[inline]
    pub(crate) fn vector(&self, in_world: [f32; 3]) -> [f64; 3] {
        let turn = RootTransform { translation: [0.0; 3], ..self.moved };
        turn.to(at(times(&self.inverse, in_world.map(f64::from)))).translation
    }

    #[inline]
    pub(crate) fn point(&self, in_world: [f32; 3]) -> [f64; 3] {
        let away = core::array::from_fn(|axis| f64::from(in_world[axis]) - self.origin[axis]);
        self.moved.to(at(times(&self.inverse, away))).translation
    }

    /// The shortest turn that points the character's front along a direction of the world.
    pub(crate) fn turn_to(&self, in_world: [f32; 3]) -> f64 {
        let ([x, _, z], [front_x, _, front_z]) = (self.vector(in_world), self.front);
        libm::atan2(front_z * x - front_x * z, front_x * x + front_z * z)
    }
}

fn at(translation: [f64; 3]) -> RootTransform {
    RootTransform { translation, yaw: 0.0 }
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn times(rows: &[[f64; 3]; 3], vector: [f64; 3]) -> [f64; 3] {
    rows.map(|row| dot(row, vector))
}
