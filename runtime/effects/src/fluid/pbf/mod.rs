//! Position-based fluid (Macklin and Müller, 2013), in small steps of one iteration each (Macklin and others, 2019).

mod density;
mod forces;
mod neighbours;

use density::{Contact, Walls};
use forces::Strengths;
use neighbours::{Neighbours, Quad};
use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_jobs::Arena;
use sinew_lanes::{Lanes, Vec3, outlined};

use super::cells::{Chunk, clamped, most_of};
use super::crew::Crew;
use super::drops::{
    AFFINE as WIDTH, CLEARANCE, Drops, Fence, PLACE, Sorter, VELOCITY, largest_part, load, store,
};
use super::jam::shake;
use super::sample::{of_quads, to_quads};
use super::solids::{FAR, Solids};
use super::state::Liquid;
use super::step::Setting;

/// No particle moves further in a substep, in cells.
const STRIDE: f32 = 0.45;
/// Neighbours are found again when a particle may have moved so far.
const STALE: f32 = 1.0;

/// The furthest that a jammed particle is shaken in a substep.
const SHAKE: f32 = 0.15;

/// A quad for each particle, and at the end of those in use, for one that is far from all.
type Quads<'q> = &'q mut [[Quad; LANES]];

pub(super) struct PbfWork<'s> {
    columns: [&'s mut [Chunk]; 3],
    neighbours: &'s mut [Neighbours],
    contacts: &'s mut [Contact],
    places: Quads<'s>,
    /// What the next pass reads of each particle's neighbours.
    shown: Quads<'s>,
    /// The curl, and then the acceleration that stays the same for a step. It goes with the particles when they are sorted.
    pulls: &'s mut [[Row; 3]],
}

fn in_use<'q>(quads: &'q [[Quad; LANES]], drops: &Drops) -> Option<&'q [Quad]> {
    quads.as_flattened().get(..=drops.blocks() * LANES)
}

#[inline(always)]
fn quads_of<L: Lanes>(Vec3 { x, y, z }: Vec3<L>, w: L) -> [Quad; LANES] {
    to_quads([x, y, z, w])
}

impl<'s> PbfWork<'s> {
    pub(super) fn carve(arena: &mut Arena<'s>, blocks: usize) -> Self {
        let [places, shown] = [(); 2].map(|()| arena.slice(blocks + 1, |_| [[0.0; 4]; LANES]));
        Self {
            columns: [(); 3].map(|()| arena.slice(blocks + 1, |_| [0.0; LANES])),
            neighbours: arena.slice(blocks, |_| Neighbours::NONE),
            contacts: arena.slice(blocks, |_| Contact::default()),
            places,
            shown,
            pulls: arena.slice(blocks, |_| Default::default()),
        }
    }

    /// For particles that have just been sorted.
    pub(super) fn step<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        solids: &Solids,
        sorter: &mut Sorter,
        liquid: &mut Liquid,
    ) -> Option<()> {
        let (count, drops) = (setting.record.substeps, &mut liquid.drops);
        let (seconds, mut travel) = (setting.seconds / count as f32, 0.0);
        self.find_neighbours::<L>(crew, setting, solids, sorter, drops)?;
        self.apply_forces::<L>(crew, setting, drops)?;
        for later in (0..count).rev() {
            if travel > STALE {
                sorter.sort::<L>(crew, setting, drops, 0.0)?;
                self.carry_pulls(sorter, drops)?;
                self.find_neighbours::<L>(crew, setting, solids, sorter, drops)?;
                travel = 0.0;
            }
            self.predict::<L>(crew, setting, drops, seconds)?;
            liquid.header.top_speed =
                self.relax::<L>(crew, setting, drops, [seconds, later as f32 * seconds])?;
            travel += liquid.header.top_speed * seconds;
        }
        Some(())
    }

    /// Brings the pulls into the particles' new order, by way of `shown`.
    fn carry_pulls(&mut self, sorter: &Sorter, drops: &Drops) -> Option<()> {
        let sources = sorter.sources().get(..drops.blocks() * LANES)?;
        for (quad, &source) in self.shown.as_flattened_mut().iter_mut().zip(sources) {
            let [x, y, z] =
                self.pulls.get(source as usize / LANES)?.map(|row| row.0[source as usize % LANES]);
            *quad = [x, y, z, 0.0];
        }
        for (pull, quads) in self.pulls.iter_mut().zip(self.shown.get(..drops.blocks())?) {
            *pull = [0, 1, 2].map(|axis| Row(quads.map(|quad| quad[axis])));
        }
        Some(())
    }

    fn find_neighbours<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        solids: &Solids,
        sorter: &Sorter,
        drops: &mut Drops,
    ) -> Option<()> {
        for (axis, column) in self.columns.iter_mut().enumerate() {
            for (chunk, block) in column.iter_mut().zip(drops.rows.chunks_exact(WIDTH).take(drops.blocks())) {
                *chunk = block.get(PLACE + axis)?.0;
            }
        }
        for quads in [&mut self.places, &mut self.shown] {
            quads.get_mut(drops.blocks())?[0] = [-1e3, -1e3, -1e3, 0.0];
        }
        let (columns, size) = (self.columns.each_ref().map(|it| it.as_flattened()), drops.job_size());
        let extras = self
            .neighbours
            .chunks_mut(size)
            .zip(self.contacts.chunks_mut(size))
            .zip(self.places.chunks_mut(size));
        drops.each_with(crew, extras, |_, run, ((neighbours, contacts), places)| {
            outlined!({
                for (at, block) in run.chunks_exact(WIDTH).enumerate() {
                    let place = load::<L>(block, PLACE)?;
                    neighbours.get_mut(at)?.find::<L>(block, sorter, columns)?;
                    *contacts.get_mut(at)? =
                        Contact::new(solids.nearest(&setting.cells, place, FAR - 1.0), place);
                    *places.get_mut(at)? = quads_of(place, L::zero());
                }
                Some(0.0)
            })
        })?;
        Some(())
    }

    fn apply_forces<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        drops: &mut Drops,
    ) -> Option<()> {
        let (strengths, size, neighbours) = (Strengths::new(setting), drops.job_size(), &*self.neighbours);
        let vorticity = setting.record.vorticity;
        for pass in (0..strengths.passes).rev() {
            drops.each_with(crew, self.shown.chunks_mut(size), |_, run, shown| {
                outlined!({
                    let fastest = Vec3::splat([setting.fastest(); 3]);
                    for (block, shown) in run.chunks_exact(WIDTH).zip(shown) {
                        *shown = quads_of(clamped(load::<L>(block, VELOCITY)?, -fastest, fastest), L::zero());
                    }
                    Some(0.0)
                })
            })?;
            let quads = [in_use(self.places, drops)?, in_use(self.shown, drops)?];
            let [x, y, z] = self.columns.each_mut().map(|it| it.chunks_mut(size));
            // The columns have done their work, and take the curl.
            drops.each_with(
                crew,
                self.pulls.chunks_mut(size).zip(x.zip(y).zip(z)),
                |first, run, (pulls, ((x, y), z))| {
                    outlined!({
                        for (at, (block, pull)) in run.chunks_exact_mut(WIDTH).zip(pulls).enumerate() {
                            let [a, b, c, _] =
                                of_quads::<L>(quads[1].get((first + at) * LANES..)?.first_chunk()?);
                            let own = [load(block, PLACE)?, Vec3 { x: a, y: b, z: c }];
                            let felt =
                                forces::feel::<L>(own, &strengths, neighbours.get(first + at)?, quads)?;
                            store(block, VELOCITY, felt.velocity)?;
                            if pass == 0 {
                                *pull = (felt.pull + Vec3::splat(setting.gravity.into())).rows();
                                let [a, b, c] = felt.curl.rows();
                                (*x.get_mut(at)?, *y.get_mut(at)?, *z.get_mut(at)?) = (a.0, b.0, c.0);
                            }
                        }
                        Some(0.0)
                    })
                },
            )?;
        }
        if vorticity > 0.0 { self.confine::<L>(crew, drops, vorticity) } else { Some(()) }
    }

    fn confine<L: Lanes>(&mut self, crew: &mut dyn Crew, drops: &mut Drops, strength: f32) -> Option<()> {
        #[inline(always)]
        fn curl_of<L: Lanes>([x, y, z]: &[&mut [Chunk]; 3], block: usize) -> Option<Vec3<L>> {
            Some(Vec3::load(&[Row(*x.get(block)?), Row(*y.get(block)?), Row(*z.get(block)?)]))
        }
        let (size, curls, neighbours) = (drops.job_size(), &self.columns, &*self.neighbours);
        drops.each_with(crew, self.shown.chunks_mut(size), |first, run, shown| {
            outlined!({
                for (at, (block, shown)) in run.chunks_exact(WIDTH).zip(shown).enumerate() {
                    *shown = quads_of(load::<L>(block, PLACE)?, curl_of::<L>(curls, first + at)?.length());
                }
                Some(0.0)
            })
        })?;
        let whirls = in_use(self.shown, drops)?;
        drops.each_with(crew, self.pulls.chunks_mut(size), |first, run, pulls| {
            outlined!({
                for (at, (block, pull)) in run.chunks_exact(WIDTH).zip(pulls).enumerate() {
                    let force = forces::confinement::<L>(
                        load(block, PLACE)?,
                        curl_of(curls, first + at)?,
                        neighbours.get(first + at)?,
                        whirls,
                    )?;
                    *pull = force.mul_add(L::splat(strength), Vec3::load(pull)).rows();
                }
                Some(0.0)
            })
        })?;
        Some(())
    }

    /// Moves the particles on for `seconds`, as if they were free.
    fn predict<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        drops: &mut Drops,
        seconds: f32,
    ) -> Option<()> {
        let size = drops.job_size();
        drops.each_with(
            crew,
            self.places.chunks_mut(size).zip(self.pulls.chunks(size)),
            |_, run, (places, pulls)| {
                outlined!({
                    let (fence, fastest) =
                        (Fence::<L>::new(setting, CLEARANCE), Vec3::splat([STRIDE / seconds; 3]));
                    for ((block, quads), pull) in run.chunks_exact_mut(WIDTH).zip(places).zip(pulls) {
                        let velocity = clamped(
                            Vec3::load(pull).mul_add(L::splat(seconds), load(block, VELOCITY)?),
                            -fastest,
                            fastest,
                        );
                        let [place, velocity] =
                            fence.stop(velocity.mul_add(L::splat(seconds), load(block, PLACE)?), velocity);
                        store(block, VELOCITY, velocity)?;
                        *quads = quads_of(place, L::zero());
                    }
                    Some(0.0)
                })
            },
        )?;
        Some(())
    }

    /// Parts the particles that are too dense, in a substep of `seconds` that ends so `early`. Gives their top speed.
    fn relax<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        drops: &mut Drops,
        [seconds, early]: [f32; 2],
    ) -> Option<f32> {
        let (size, neighbours, contacts) = (drops.job_size(), &*self.neighbours, &*self.contacts);
        let places = in_use(self.places, drops)?;
        drops.each_with(crew, self.shown.chunks_mut(size), |first, run, shown| {
            outlined!({
                for (at, shown) in (first..).zip(shown).take(run.len() / WIDTH) {
                    let [x, y, z, _] = of_quads::<L>(places.get(at * LANES..)?.first_chunk()?);
                    let place = Vec3 { x, y, z };
                    let walls = Walls::new(setting, place, contacts.get(at)?.at(place, early).as_ref());
                    *shown =
                        quads_of(place, density::pressure(place, &walls, neighbours.get(at)?, places)?[1]);
                }
                Some(0.0)
            })
        })?;
        // The first layer is a quarter of a cell from the wall, and half a cell thick.
        let drag = (8.0 * setting.viscosity() * setting.record.friction * seconds).min(1.0);
        let pressed = in_use(self.shown, drops)?;
        let tally = drops.each_with(crew, core::iter::repeat(()), |first, run, ()| {
            outlined!({
                let (fence, mut top) = (Fence::<L>::new(setting, CLEARANCE), L::zero());
                for (at, block) in (first..).zip(run.chunks_exact_mut(WIDTH)) {
                    let [x, y, z, own] = of_quads::<L>(pressed.get(at * LANES..)?.first_chunk()?);
                    let (place, contact) = (Vec3 { x, y, z }, contacts.get(at)?);
                    let walls = Walls::new(setting, place, contact.at(place, early).as_ref());
                    let way = density::correction((place, own), &walls, neighbours.get(at)?, pressed)?;
                    let (is_jammed, mut to) = (L::load(&neighbours.get(at)?.is_jammed), place + way);
                    let mut velocity = way.mul_add(L::splat(1.0 / seconds), load(block, VELOCITY)?);
                    if is_jammed.any() {
                        // A full list sees only one side, and particles that a collider has crushed may lie in one point.
                        to = Vec3::select(is_jammed, place + Vec3::load(&shake(at, early, SHAKE)), to);
                        velocity = Vec3::select(is_jammed, Vec3::zero(), velocity);
                    }
                    let [mut place, mut velocity] = fence.stop(to, velocity);
                    let mut around = Vec3::zero();
                    if let Some(solid) = contact.at(place, early) {
                        around = Vec3::select(solid.distance.less(L::splat(0.5)), solid.velocity, around);
                        [place, velocity] = fence.leave(&solid, place, velocity);
                    }
                    velocity = velocity.lerp(around, L::splat(drag) & L::splat(0.005).less(walls.density));
                    top = top.max(is_jammed.select(L::splat(SHAKE / seconds), largest_part(velocity)));
                    store(block, PLACE, place)?;
                    store(block, VELOCITY, velocity)?;
                }
                Some(most_of(top))
            })
        })?;
        Some(tally.most())
    }
}
