//! The staggered grid of smoke and of APIC. Each cell keeps the velocity through its three lower faces.

use sinew_formats::records::fluids::FluidRecord;
use sinew_jobs::Arena;
use sinew_lanes::{Lanes, Vec3, outlined};

use super::cells::{Cells, Field, parts, read, write};
use super::crew::Crew;
use super::pressure::{Effort, Kind, Levels, Solver, is_air, is_fluid, is_solid};
use super::solids::Solids;
use super::step::Setting;

/// One pass of diffusion is stable up to this viscosity times its seconds, in cells.
const MOST_SPREAD: f32 = 0.11;
const MOST_PASSES: f32 = 64.0;

/// Each axis's field.
pub(super) type Faces<'f> = [Field<'f>; 3];

pub(super) fn carve_faces<'a>(arena: &mut Arena<'a>, cells: Cells) -> Faces<'a> {
    [(); 3].map(|()| cells.carve(arena))
}

pub(super) fn lent<'l>(faces: &'l mut Faces) -> Faces<'l> {
    faces.each_mut().map(|it| &mut **it)
}

pub(super) fn shown<'l>(faces: &'l Faces) -> [&'l [f32]; 3] {
    faces.each_ref().map(|it| &**it)
}

/// The lanes whose cells are the tank's own.
#[inline(always)]
pub(super) fn is_inner<L: Lanes>(cells: &Cells, place: Vec3<L>) -> L {
    let (beyond, half) = (Vec3::<L>::splat((cells.last() + 0.5).into()) - place, L::splat(0.5));
    half.less(place.x.min(place.y).min(place.z)) & L::zero().less(beyond.x.min(beyond.y).min(beyond.z))
}

/// What a step does with the grid.
pub(super) struct Staggered<'g, 's> {
    pub(super) setting: &'g Setting<'g>,
    pub(super) solids: &'g Solids<'s>,
    pub(super) solver: &'g mut Solver<'s>,
    /// With a surface for a liquid.
    pub(super) levels: Levels<'g>,
}

impl Staggered<'_, '_> {
    /// Tells the solver what each cell holds. A liquid's tank has no lid, which it would cling to.
    pub(super) fn classify<L: Lanes>(&mut self, crew: &mut dyn Crew) -> Option<()> {
        let (cells, distance, fullness) =
            (self.setting.cells, &*self.solids.distance, self.levels.fullness());
        let beside = if self.setting.record.has(FluidRecord::WALLS) { Kind::SOLID } else { Kind::AIR };
        let lid = if fullness.is_some() { cells.last().y + 0.5 } else { f32::MAX };
        cells.sweep(crew, [self.solver.kinds_mut()], |slab, [kinds]| {
            outlined!({
                let (distance, full, mut places) =
                    (slab.of(distance)?, slab.of(fullness.unwrap_or(distance))?, slab.places());
                for (at, kind) in slab.own(kinds)?.iter_mut().enumerate() {
                    let (place, air, fluid) =
                        (places.take::<L>(), L::splat(Kind::AIR), L::splat(Kind::FLUID));
                    let inner = if fullness.is_some() {
                        L::splat(0.5).less(read(&full[at])).select(fluid, air)
                    } else {
                        fluid
                    };
                    let own = is_inner(&cells, place)
                        .select(inner, L::splat(lid).less(place.y).select(air, L::splat(beside)));
                    write(kind, read::<L>(&distance[at]).less(L::zero()).select(L::splat(Kind::SOLID), own));
                }
                Some(0.0)
            })
        })?;
        self.solver.prepare::<L>(crew, self.levels, beside)
    }

    /// Gives the faces of solids their velocity, and those with air on both sides that of the `wind`, if there is one.
    /// The rest get the `kick`.
    pub(super) fn hold<L: Lanes>(
        &self,
        crew: &mut dyn Crew,
        faces: Faces,
        kick: [f32; 3],
        wind: Option<[f32; 3]>,
    ) -> Option<()> {
        let (cells, kinds, moving) = (self.setting.cells, self.solver.kinds(), &self.solids.velocity);
        let (has_walls, fastest) = (self.setting.record.has(FluidRecord::WALLS), self.setting.fastest());
        cells.sweep(crew, faces, |slab, faces| {
            outlined!({
                for (axis, faces) in faces.into_iter().enumerate() {
                    let (kinds, [kinds_before, _]) = (slab.of(kinds)?, slab.along(kinds, axis)?);
                    let (moving, [moving_before, _]) =
                        (slab.of(moving[axis])?, slab.along(moving[axis], axis)?);
                    let (mut places, fastest) = (slab.places(), L::splat(fastest));
                    for (at, face) in slab.own(faces)?.iter_mut().enumerate() {
                        let (own, before) = (read::<L>(&kinds[at]), read::<L>(&kinds_before[at]));
                        let along = parts(places.take::<L>())[axis];
                        let mut free = (read::<L>(face) + L::splat(kick[axis])).clamp(-fastest, fastest);
                        if let Some(wind) = wind {
                            free = (is_air(own) & is_air(before)).select(L::splat(wind[axis]), free);
                        }
                        let mut solid = is_solid(own).select(read(&moving[at]), read(&moving_before[at]));
                        if has_walls {
                            solid = solid
                                & L::splat(1.5).less(along)
                                & along.less(L::splat(cells.last()[axis] + 0.5));
                        }
                        write(face, (is_solid(own) | is_solid(before)).select(solid, free));
                    }
                }
                Some(0.0)
            })
        })?;
        Some(())
    }

    /// Viscosity, for faces that have been [held](Self::hold).
    pub(super) fn diffuse<L: Lanes>(
        &self,
        crew: &mut dyn Crew,
        faces: &mut Faces,
        spare: &mut [f32],
        seconds: f32,
    ) -> Option<()> {
        let spread = (self.setting.viscosity() * seconds).min(MOST_SPREAD * MOST_PASSES);
        // An even number, so that the last pass ends where the first began.
        let pairs = libm::ceilf(0.5 * spread / MOST_SPREAD);
        for (axis, faces) in
            faces.iter_mut().enumerate().filter(|(axis, _)| self.setting.cells.counts[*axis] > 1)
        {
            for _ in 0..pairs as u32 {
                self.spread::<L>(crew, axis, faces, spare, 0.5 * spread / pairs)?;
                self.spread::<L>(crew, axis, spare, faces, 0.5 * spread / pairs)?;
            }
        }
        Some(())
    }

    fn spread<L: Lanes>(
        &self,
        crew: &mut dyn Crew,
        axis: usize,
        from: &[f32],
        to: &mut [f32],
        share: f32,
    ) -> Option<()> {
        let (cells, kinds) = (self.setting.cells, self.solver.kinds());
        // A solid's surface is half as far as its faces are. A tank that is one cell thick is a plane, and has no sides.
        let grips =
            cells.counts.map(|count| if count > 1 { 2.0 * self.setting.record.friction } else { 0.0 });
        cells.sweep(crew, [to], |slab, [to]| {
            outlined!({
                let (from, after) = (slab.star(from)?, slab.star(kinds)?);
                let before_at = |offset: isize| slab.beside(kinds, offset - cells.strides()[axis]);
                let (before, [one, other]) = (before_at(0)?, [(axis + 1) % 3, (axis + 2) % 3]);
                let [first, second] = [cells.strides()[one], cells.strides()[other]];
                let beside = [
                    (one, [before_at(-first)?, before_at(first)?]),
                    (other, [before_at(-second)?, before_at(second)?]),
                ];
                for (at, to) in slab.own(to)?.iter_mut().enumerate() {
                    let (own, [back, ahead]) = (read::<L>(&from.own[at]), from.sides[axis]);
                    let (kind, kind_before) = (read::<L>(&after.own[at]), read::<L>(&before[at]));
                    let mut pull = ((read::<L>(&back[at]) - own) & is_fluid(kind_before))
                        + ((read::<L>(&ahead[at]) - own) & is_fluid(kind));
                    for (across, befores) in beside {
                        for (side, before) in befores.into_iter().enumerate() {
                            let (a, b) = (read::<L>(&after.sides[across][side][at]), read::<L>(&before[at]));
                            let weight = is_fluid(a.max(b))
                                .select(L::one(), L::splat(grips[across]) & is_solid(a) & is_solid(b));
                            pull = (read::<L>(&from.sides[across][side][at]) - own).mul_add(weight, pull);
                        }
                    }
                    write(to, (pull & is_free(kind, kind_before)).mul_add(L::splat(share), own));
                }
                Some(0.0)
            })
        })?;
        Some(())
    }

    /// Takes the divergence out of faces that have been [held](Self::hold), by a `pressure` that acts for `seconds`.
    pub(super) fn project<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        faces: &mut Faces,
        pressure: &mut [f32],
        seconds: f32,
        effort: Effort,
    ) -> Option<()> {
        let [x, y, z] = shown(faces);
        self.setting.cells.sweep(crew, [self.solver.kinds_and_sources().1], |slab, [sources]| {
            outlined!({
                let (own, after) = (
                    [slab.of(x)?, slab.of(y)?, slab.of(z)?],
                    [slab.along(x, 0)?[1], slab.along(y, 1)?[1], slab.along(z, 2)?[1]],
                );
                for (at, source) in slab.own(sources)?.iter_mut().enumerate() {
                    let mut inflow = L::zero();
                    for axis in 0..3 {
                        inflow = inflow + (read::<L>(&own[axis][at]) - read(&after[axis][at]));
                    }
                    write(source, inflow * L::splat(1.0 / seconds));
                }
                Some(0.0)
            })
        })?;
        self.solver.solve::<L>(
            crew,
            pressure,
            Effort { tolerance: effort.tolerance / (seconds * seconds), ..effort },
        )?;
        self.push::<L>(crew, lent(faces), pressure, seconds)
    }

    /// Accelerates the free faces down the gradient of `pressure`.
    pub(super) fn push<L: Lanes>(
        &self,
        crew: &mut dyn Crew,
        faces: Faces,
        pressure: &[f32],
        seconds: f32,
    ) -> Option<()> {
        let (kinds, levels) = (self.solver.kinds(), self.levels);
        let fullness = levels.fullness().unwrap_or(kinds);
        self.setting.cells.sweep(crew, faces, |slab, faces| {
            outlined!({
                for (axis, faces) in faces.into_iter().enumerate() {
                    let (kinds, [kinds_before, _]) = (slab.of(kinds)?, slab.along(kinds, axis)?);
                    let (pressure, [pressure_before, _]) = (slab.of(pressure)?, slab.along(pressure, axis)?);
                    let (fullness, [fullness_before, _]) = (slab.of(fullness)?, slab.along(fullness, axis)?);
                    for (at, face) in slab.own(faces)?.iter_mut().enumerate() {
                        let (own, before) = (read::<L>(&kinds[at]), read::<L>(&kinds_before[at]));
                        let nearness = levels.nearness(read::<L>(&fullness[at]), read(&fullness_before[at]));
                        let fall = (read::<L>(&pressure_before[at]) - read(&pressure[at]))
                            * is_air(own.min(before)).select(nearness, L::one());
                        write(face, (fall & is_free(own, before)).mul_add(L::splat(seconds), read(face)));
                    }
                }
                Some(0.0)
            })
        })?;
        Some(())
    }
}

/// The faces between cells of these kinds that pressure moves.
#[inline(always)]
pub(super) fn is_free<L: Lanes>(one: L, other: L) -> L {
    is_fluid(one.max(other)) & (is_solid(one) | is_solid(other)).not()
}
