//! One cell at a time: MacCormack's advection, buoyancy, vorticity confinement and a projection. Lengths are in cells.

mod pressure;

use pressure::Level;

use super::Real;

/// A cube of `side` cells, counted from 1, within a border whose lowest layer is the ground.
pub struct Air {
    side: usize,
    /// Through each cell's lower faces.
    pub velocity: [Vec<Real>; 3],
    /// Its density.
    pub smoke: Vec<Real>,
    pressure: Vec<Real>,
    levels: Vec<Level>,
    spare: [Vec<Real>; 7],
}

impl Air {
    /// Still and clear.
    pub fn new(side: usize) -> Self {
        // Two planes more at each end give every cell neighbours.
        let field = || vec![0.0; (side + 2) * (side + 2) * (side + 6)];
        let (velocity, spare) = (std::array::from_fn(|_| field()), std::array::from_fn(|_| field()));
        Self { side, velocity, smoke: field(), pressure: field(), levels: Level::all(side), spare }
    }

    /// In a field.
    pub fn index(&self, cell: [usize; 3]) -> usize {
        index(self.side, cell)
    }

    /// `lift` is the upward acceleration of smoke of density 1, and `kept` is the share of the smoke that stays.
    pub fn step(&mut self, seconds: Real, lift: Real, vorticity: Real, kept: Real) {
        let (side, strides) = (self.side, strides(self.side));
        let [x, y, z, smoke, first, lowest, highest] = &mut self.spare;
        for (axis, to) in [&mut *x, &mut *y, &mut *z, &mut *smoke].into_iter().enumerate() {
            let (velocity, from) = (&self.velocity, self.velocity.get(axis).unwrap_or(&self.smoke));
            each_cell(side, 0, |cell, at| {
                [first[at], lowest[at], highest[at]] =
                    sample(side, from, trace(side, velocity, axis, cell, -seconds));
            });
            each_cell(side, 0, |cell, at| {
                let [back, ..] = sample(side, first, trace(side, velocity, axis, cell, seconds));
                let corrected: Real = first[at] + if axis == 3 { 0.45 } else { 0.5 } * (from[at] - back);
                let limited: Real = corrected.max(lowest[at]).min(highest[at]);
                to[at] = if axis == 3 || limited == corrected { limited } else { first[at] };
            });
        }

        let (carried, mut forces, strength) =
            ([&*x, &*y, &*z], [first, lowest, highest], &mut self.velocity[0]);
        forces.iter_mut().for_each(|field| field.fill(0.0));
        strength.fill(0.0);
        each_cell(side, 2, |_, at| {
            let rise = |part: usize, axis: usize| {
                let (field, next, beside) = (carried[part], strides[part], strides[axis]);
                0.25 * (field[at + beside] + field[at + beside + next]
                    - field[at - beside]
                    - field[at - beside + next])
            };
            let curl = [rise(2, 1) - rise(1, 2), rise(0, 2) - rise(2, 0), rise(1, 0) - rise(0, 1)];
            ([forces[0][at], forces[1][at], forces[2][at]], strength[at]) = (curl, length(curl));
        });
        self.smoke.fill(0.0);
        each_cell(side, 1, |_, at| {
            let (toward, curl) = (
                strides.map(|it| strength[at + it] - strength[at - it]),
                [forces[0][at], forces[1][at], forces[2][at]],
            );
            let factor: Real =
                vorticity * (strength[at] / 20.0).min(1.0) / (length(toward) + 0.1 * strength[at] + 1e-6);
            for (axis, [one, other]) in [[1, 2], [2, 0], [0, 1]].into_iter().enumerate() {
                forces[axis][at] = factor * (toward[one] * curl[other] - toward[other] * curl[one]);
            }
            forces[1][at] += lift * smoke[at];
            self.smoke[at] = smoke[at] * kept;
        });
        for (axis, faces) in self.velocity.iter_mut().enumerate() {
            faces.fill(0.0);
            each_free_face(side, axis, |at| {
                faces[at] =
                    carried[axis][at] + 0.5 * seconds * (forces[axis][at] + forces[axis][at - strides[axis]]);
            });
        }
        self.project(seconds);
    }

    fn project(&mut self, seconds: Real) {
        let (strides, [sources, direction, ..]) = (strides(self.side), &mut self.spare);
        each_cell(self.side, 1, |_, at| {
            sources[at] = (0..3)
                .map(|axis| self.velocity[axis][at] - self.velocity[axis][at + strides[axis]])
                .sum::<Real>()
                / seconds;
        });
        pressure::solve(&mut self.levels, sources, direction, &mut self.pressure, 1e-3 / (seconds * seconds));
        for (axis, faces) in self.velocity.iter_mut().enumerate() {
            each_free_face(self.side, axis, |at| {
                faces[at] += seconds * (self.pressure[at - strides[axis]] - self.pressure[at])
            });
        }
    }
}

fn strides(side: usize) -> [usize; 3] {
    [1, side + 2, (side + 2) * (side + 2)]
}

fn index(side: usize, [x, y, z]: [usize; 3]) -> usize {
    x + (side + 2) * (y + (side + 2) * (z + 2))
}

/// With an `inset` of 0 they include the border.
fn each_cell(side: usize, inset: usize, visit: impl FnMut([usize; 3], usize)) {
    each_between(side, [inset; 3], [side + 2 - inset; 3], visit);
}

/// Those that touch the cube's air, but not the ground.
fn each_free_face(side: usize, axis: usize, mut visit: impl FnMut(usize)) {
    let (mut first, mut end) = ([1; 3], [side + 1; 3]);
    (first[axis], end[axis]) = (1 + usize::from(axis == 1), side + 2);
    each_between(side, first, end, |_, at| visit(at));
}

fn each_between(side: usize, first: [usize; 3], end: [usize; 3], mut visit: impl FnMut([usize; 3], usize)) {
    for z in first[2]..end[2] {
        for y in first[1]..end[1] {
            for x in first[0]..end[0] {
                visit([x, y, z], index(side, [x, y, z]));
            }
        }
    }
}

fn length([x, y, z]: [Real; 3]) -> Real {
    (x * x + y * y + z * z).sqrt()
}

/// Where the flow takes a cell's face across `axis` in `seconds`. An `axis` of 3 is its centre.
fn trace(side: usize, velocity: &[Vec<Real>; 3], axis: usize, cell: [usize; 3], seconds: Real) -> [Real; 3] {
    let (at, strides) = (index(side, cell), strides(side));
    let back: usize = strides.get(axis).copied().unwrap_or(0);
    std::array::from_fn(|part| {
        let (field, next) = (&velocity[part], strides[part]);
        let speed = if part == axis {
            field[at]
        } else {
            0.25 * (field[at] + field[at + next] + field[at - back] + field[at - back + next])
        };
        (cell[part] as i32 as Real + speed * seconds).clamp(0.001, side as i32 as Real + 0.999)
    })
}

/// The value at `place`, and the least and the most of the eight around it.
fn sample(side: usize, field: &[Real], place: [Real; 3]) -> [Real; 3] {
    let ([_, row, plane], lowest) = (strides(side), place.map(|it| it as i32));
    let (at, [x, y, z]) =
        (index(side, lowest.map(|it| it as usize)), [0, 1, 2].map(|axis| place[axis] - lowest[axis] as Real));
    let corners =
        [0, 1, row, row + 1, plane, plane + 1, plane + row, plane + row + 1].map(|offset| field[at + offset]);
    let (mix, [a, b, c, d, e, f, g, h]) =
        (|from: Real, to: Real, share: Real| from + (to - from) * share, corners);
    let value: Real = mix(mix(mix(a, b, x), mix(c, d, x), y), mix(mix(e, f, x), mix(g, h, x), y), z);
    let (least, most) = corners.iter().fold((a, a), |(least, most), &it| {
        (if it < least { it } else { least }, if it > most { it } else { most })
    });
    [value, least, most]
}
