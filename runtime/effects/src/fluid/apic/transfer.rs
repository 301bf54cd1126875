//! Between particles and the faces of the staggered grid, keeping the velocity's gradient (Jiang and others, 2015).

use sinew_formats::records::LANES;
use sinew_lanes::{Lanes, Vec3, outlined};

use crate::fluid::cells::{Cells, clamped, most_of, parts, unzipped, vector, write};
use crate::fluid::crew::Crew;
use crate::fluid::drops::{
    AFFINE, CLEARANCE, Drops, Fence, PLACE, STRAIN as WIDTH, Sorter, VELOCITY, largest_part, load, store,
};
use crate::fluid::sample::{Among, integers, to_quads};
use crate::fluid::scatter::{clear, scatter};
use crate::fluid::solids::Solids;
use crate::fluid::staggered::{Faces, lent};
use crate::fluid::step::Setting;

/// Gives `faces` the particles' velocity. `sums` has two floats a cell: a momentum and a weight.
pub(super) fn to_grid<L: Lanes>(
    crew: &mut dyn Crew,
    (cells, sorter, drops): (&Cells, &Sorter, &Drops),
    sums: &mut Faces,
    faces: &mut Faces,
) -> Option<()> {
    clear(crew, cells, lent(sums))?;
    scatter(crew, (cells, sorter, drops), 1, lent(sums), |mut patch, mut windows| {
        outlined!({
            while let Some((block, lanes)) = patch.next() {
                let (place, velocity) = (load::<L>(block, PLACE)?, parts(load::<L>(block, VELOCITY)?));
                for (axis, window) in windows.iter_mut().enumerate() {
                    let (among, slope) =
                        (Among::faces(cells, place, axis), load::<L>(block, AFFINE + 3 * axis)?);
                    let (Vec3 { x, y, z }, lowest) = (among.offset, velocity[axis] - slope.dot(among.offset));
                    let (down, near, mut quads) = (L::one() - y, L::one() - z, [[[0.0; 4]; LANES]; 4]);
                    let rows = [
                        (down * near, lowest),
                        (y * near, lowest + slope.y),
                        (down * z, lowest + slope.z),
                        (y * z, lowest + slope.y + slope.z),
                    ];
                    for (quads, (share, value)) in quads.iter_mut().zip(rows) {
                        let (before, after) = (share * (L::one() - x), share * x);
                        *quads = to_quads([value * before, before, (value + slope.x) * after, after]);
                    }
                    let indices = integers(among.index);
                    for lane in lanes.clone().map(|lane| lane % LANES) {
                        let first = (indices[lane] as usize).checked_sub(window.first)?;
                        for (offset, quads) in
                            [0, cells.row, cells.plane, cells.row + cells.plane].into_iter().zip(&quads)
                        {
                            let sum: &mut [f32; 4] =
                                window.floats.get_mut(2 * (first + offset)..)?.first_chunk_mut()?;
                            let [a, b, c, d] = quads[lane];
                            *sum = [sum[0] + a, sum[1] + b, sum[2] + c, sum[3] + d];
                        }
                    }
                }
            }
            Some(())
        })
    })?;
    let sums = &*sums;
    cells.sweep(crew, lent(faces), |slab, faces| {
        outlined!({
            for (axis, faces) in faces.into_iter().enumerate() {
                for (face, pairs) in
                    faces.iter_mut().zip(sums[axis].get(2 * slab.start()..)?.as_chunks().0.as_chunks().0)
                {
                    let [momentum, weight] = unzipped::<L>(pairs);
                    write(face, (momentum / weight) & L::splat(1e-12).less(weight));
                }
            }
            Some(0.0)
        })
    })?;
    Some(())
}

/// Gives the particles the velocity of `faces`, and moves them by that for `seconds` and by `nudges`. Gives their top speed.
pub(super) fn to_particles<L: Lanes>(
    crew: &mut dyn Crew,
    (setting, solids): (&Setting, &Solids),
    drops: &mut Drops,
    [faces, nudges]: [&Faces; 2],
    seconds: f32,
) -> Option<f32> {
    let tally = drops.each(crew, |run| {
        outlined!({
            let (fence, mut top) = (Fence::<L>::new(setting, CLEARANCE), L::zero());
            let (fastest, furthest) = (Vec3::splat([setting.fastest(); 3]), Vec3::splat([0.25; 3]));
            for block in run.chunks_exact_mut(WIDTH) {
                let (place, mut velocity, mut nudge) =
                    (load::<L>(block, PLACE)?, [L::zero(); 3], [L::zero(); 3]);
                for axis in 0..3 {
                    let among = Among::faces(&setting.cells, place, axis);
                    let (value, slope) = among.corners(faces[axis])?.value_and_gradient();
                    (velocity[axis], nudge[axis]) = (value, among.value(nudges[axis])?);
                    store(block, AFFINE + 3 * axis, clamped(slope, -fastest, fastest))?;
                }
                let velocity = clamped(vector(velocity), -fastest, fastest);
                let moved =
                    velocity.mul_add(L::splat(seconds), place + clamped(vector(nudge), -furthest, furthest));
                let [place, velocity] = fence.keep(solids, &setting.cells, moved, velocity);
                top = top.max(largest_part(velocity));
                store(block, PLACE, place)?;
                store(block, VELOCITY, velocity)?;
            }
            Some(most_of(top))
        })
    })?;
    Some(tally.most())
}
