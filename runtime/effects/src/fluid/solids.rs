//! The colliders of every method: obstacles, rigid bodies and characters, as a distance and a velocity in each cell.

use bytemuck::{Pod, Zeroable};
use glam::Vec3 as Point;
use sinew_formats::FluidMethod;
use sinew_formats::records::LANES;
use sinew_formats::records::fluids::FluidRecord;
use sinew_jobs::Arena;
use sinew_lanes::{Lanes, Vec3, outlined};
use sinew_physics::rigid::{Bounds, Form, HeightField, Scenery, Shape};

use super::cells::{Cells, Chunk, Field, LANE_NUMBERS, Slab, clamped, parts, read, vector, write};
use super::crew::Crew;
use super::sample::Among;
use super::step::Setting;

/// No distance is larger, in cells.
pub(super) const FAR: f32 = 2.5;
/// Half the thickness that a solid is given at least, in cells, so that it can't fall between their centres.
const THINNEST: f32 = 0.7;

/// A solid that moves, in the world.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Collider {
    pub shape: Shape,
    pub velocity: Point,
    pub spin: Point,
}

pub(super) struct Solids<'s> {
    /// From each cell's centre to the nearest surface. It is negative in a solid.
    pub(super) distance: Field<'s>,
    pub(super) velocity: [Field<'s>; 3],
    /// Whether any lies near the tank.
    pub(super) are_present: bool,
}

/// The nearest solid to eight places.
pub(super) struct Nearest<L> {
    pub(super) distance: L,
    pub(super) normal: Vec3<L>,
    pub(super) velocity: Vec3<L>,
}

impl<'s> Solids<'s> {
    pub(super) fn carve(arena: &mut Arena<'s>, cells: Cells) -> Self {
        Self {
            distance: cells.carve(arena),
            velocity: [(); 3].map(|()| cells.carve(arena)),
            are_present: false,
        }
    }

    /// As they are at the end of the step.
    pub(super) fn find<L: Lanes>(&mut self, crew: &mut dyn Crew, setting: &Setting) -> Option<()> {
        let [x, y, z] = &mut self.velocity;
        let tally = setting.cells.sweep(crew, [self.distance, x, y, z], |slab, mut fields| {
            for (field, value) in fields.iter_mut().zip([FAR, 0.0, 0.0, 0.0]) {
                field.fill([value; LANES]);
            }
            let low = Point::new(0.0, 0.0, slab.z as f32);
            let high = (slab.cells.last() + 1.0).with_z((slab.z + slab.planes - 1) as f32);
            let mut canvas = Canvas { slab, fields, own: Bounds { low, high }, setting, is_marked: false };
            canvas.add_all::<L>();
            Some(f32::from(u8::from(canvas.is_marked)))
        })?;
        self.are_present = tally.most() > 0.0;
        Some(())
    }

    /// `None` if no place is within `reach` of one.
    #[inline(always)]
    pub(super) fn nearest<L: Lanes>(&self, cells: &Cells, place: Vec3<L>, reach: f32) -> Option<Nearest<L>> {
        let among = self.are_present.then_some(Among::new(cells, place))?;
        let (distance, gradient) = among.corners(self.distance)?.value_and_gradient();
        if !distance.less(L::splat(reach)).any() {
            return None;
        }
        let [x, y, z] = &self.velocity;
        let velocity = vector([among.value(x)?, among.value(y)?, among.value(z)?]);
        Some(Nearest { distance, normal: gradient.unit(), velocity })
    }
}

/// One slab, as solids are added to it.
struct Canvas<'c> {
    slab: Slab,
    /// The distance, and then the velocity.
    fields: [&'c mut [Chunk]; 4],
    own: Bounds,
    setting: &'c Setting<'c>,
    is_marked: bool,
}

/// In cells.
#[derive(Clone, Copy)]
enum Outline<'o> {
    Plane { point: Point, normal: Point },
    Solid(Shape),
    Triangle([Point; 3]),
    Heights(&'o HeightField),
}

impl Canvas<'_> {
    fn add_all<L: Lanes>(&mut self) {
        let (Setting { tank, around, record, cells, lag, .. }, size) =
            (self.setting, self.setting.tank.cell_size());
        let (near, scenery) = (tank.bounds_out(self.own.grown(FAR + THINNEST)), around.scenery);
        scenery.within(&near, &mut |_, obstacle| {
            let outline = match &obstacle.form {
                Form::Plane { point, normal } => {
                    let (point, normal) = (tank.point_in(*point), tank.vector_in(*normal) * size);
                    let Bounds { low, high } = cells.bounds();
                    let is_outside =
                        (Point::select(normal.cmpgt(Point::ZERO), low, high) - point).dot(normal) > -0.01;
                    // The walls stand in for it, but for its heat.
                    if is_outside && record.has(FluidRecord::WALLS) && record.method() != FluidMethod::Mpm {
                        return;
                    }
                    Outline::Plane { point, normal }
                }
                Form::Solid(shape) => Outline::Solid(tank.shape_in(shape)),
                Form::Triangle(corners) => Outline::Triangle(corners.map(|it| tank.point_in(it))),
                Form::Heights(field) => Outline::Heights(field),
            };
            self.add::<L>(outline, tank.vector_in(obstacle.velocity), Point::ZERO);
        });
        for Collider { shape, velocity, spin } in around.colliders {
            let shape = Shape { centre: shape.centre - *velocity * *lag, ..*shape };
            if shape.bounds().overlaps(&near) {
                let spin = tank.vector_in(*spin) * (size * tank.axes.determinant().signum());
                self.add::<L>(Outline::Solid(tank.shape_in(&shape)), tank.vector_in(*velocity), spin);
            }
        }
    }

    fn add<L: Lanes>(&mut self, mut outline: Outline, velocity: Point, spin: Point) -> Option<()> {
        let (centre, bounds) = match &mut outline {
            Outline::Solid(shape) if shape.is_box() => {
                shape.half_size = shape.half_size.max(Point::splat(THINNEST));
                (shape.centre, shape.bounds())
            }
            Outline::Solid(shape) => {
                shape.radius = shape.radius.max(THINNEST);
                (shape.centre, shape.bounds())
            }
            Outline::Triangle([a, b, c]) => {
                (*a, Bounds { low: a.min(*b).min(*c), high: a.max(*b).max(*c) }.grown(THINNEST))
            }
            _ => (Point::ZERO, self.own),
        };
        let Bounds { low, high } = Some(bounds.grown(FAR)).filter(|it| it.overlaps(&self.own))?;
        let [low, high] =
            [low.max(self.own.low), high.min(self.own.high)].map(|it| it.to_array().map(|it| it as usize));
        let (cells, fastest) = (self.slab.cells, self.setting.fastest());
        outlined!({
            let fastest = Vec3::<L>::splat([fastest; 3]);
            for z in low[2]..=high[2] {
                for y in low[1]..=high[1] {
                    for chunk in low[0] / LANES..=high[0] / LANES {
                        let mut place = Vec3::<L>::splat([(chunk * LANES) as f32, y as f32, z as f32]);
                        place.x = place.x + L::load(&LANE_NUMBERS);
                        let at = ((z - self.slab.z) * cells.plane + y * cells.row) / LANES + chunk;
                        let distance = outline.distance(place, self.setting);
                        let is_nearer = distance.less(read(self.fields[0].get(at)?));
                        if is_nearer.any() {
                            let turning = Vec3::splat(spin.into()).cross(place - Vec3::splat(centre.into()));
                            let [x, y, z] =
                                parts(clamped(turning + Vec3::splat(velocity.into()), -fastest, fastest));
                            for (field, new) in
                                self.fields.iter_mut().zip([distance.max(L::splat(-1e4)), x, y, z])
                            {
                                let old = field.get_mut(at)?;
                                write(old, is_nearer.select(new, read(old)));
                            }
                            self.is_marked = true;
                        }
                    }
                }
            }
            Some(())
        })
    }
}

impl Outline<'_> {
    #[inline(always)]
    fn distance<L: Lanes>(&self, place: Vec3<L>, setting: &Setting) -> L {
        match *self {
            Self::Plane { point, normal } => {
                (place - Vec3::splat(point.into())).dot(Vec3::splat(normal.into()))
            }
            Self::Solid(Shape { centre, axes, half_size, radius }) => {
                let (from, mut beyond) = (place - Vec3::splat(centre.into()), [L::zero(); 3]);
                for (axis, beyond) in beyond.iter_mut().enumerate() {
                    *beyond = from.dot(Vec3::splat(axes.col(axis).into())).abs() - L::splat(half_size[axis]);
                }
                let ([x, y, z], zero) = (beyond, L::zero());
                vector([x.max(zero), y.max(zero), z.max(zero)]).length() + x.max(y).max(z).min(zero)
                    - L::splat(radius)
            }
            Self::Triangle(corners) => to_triangle(place, corners) - L::splat(THINNEST),
            Self::Heights(field) => {
                let (places, mut above) = (place.rows(), [FAR; LANES]);
                for (lane, above) in above.iter_mut().enumerate() {
                    let point = setting.tank.point_out(places.map(|row| row.0[lane]).into());
                    *above = over_heights(field, &setting.around.scenery, point)
                        .map_or(FAR, |it| it / setting.tank.cell_size());
                }
                read(&above)
            }
        }
    }
}

#[inline(always)]
fn to_triangle<L: Lanes>(place: Vec3<L>, [a, b, c]: [Point; 3]) -> L {
    let normal = (b - a).cross(c - a).normalize_or_zero();
    let (mut is_within, mut to_edge) = (L::zero().not(), L::splat(f32::MAX));
    for [start, end] in [[a, b], [b, c], [c, a]] {
        let (from, edge) = (place - Vec3::splat(start.into()), Vec3::<L>::splat((end - start).into()));
        let along = (from.dot(edge) / edge.dot(edge)).clamp(L::zero(), L::one());
        to_edge = to_edge.min(edge.mul_add(-along, from).length());
        is_within = is_within & L::zero().less(from.dot(Vec3::splat(normal.cross(end - start).into())));
    }
    is_within.select((place - Vec3::splat(a.into())).dot(Vec3::splat(normal.into())).abs(), to_edge)
}

/// How far `point` is from the plane of the triangle under it, in the world. `None` beside the field.
fn over_heights(field: &HeightField, scenery: &Scenery, point: Point) -> Option<f32> {
    let cell = |axis: usize| {
        let (step, last) = (field.steps[axis], field.counts[axis].checked_sub(2)?);
        let along = (point - field.origin).dot(step) / step.length_squared();
        let first = (along as usize).min(last);
        (0.0..=last as f32 + 1.0).contains(&along).then_some((first, along - first as f32))
    };
    let ((column, u), (row, v)) = (cell(0)?, cell(1)?);
    let height = |across: usize, down: usize| {
        scenery.heights.get(field.first + (row + down) * field.counts[0] + column + across)
    };
    let (first, last) = (height(0, 0)?, height(1, 1)?);
    let rises = if u > v {
        [height(1, 0)? - first, last - height(1, 0)?]
    } else {
        [last - height(0, 1)?, height(0, 1)? - first]
    };
    let steepness: f32 =
        (0..2).map(|axis| rises[axis] * rises[axis] / field.steps[axis].length_squared()).sum();
    Some((point.y - field.origin.y - first - rises[0] * u - rises[1] * v) / libm::sqrtf(1.0 + steepness))
}
