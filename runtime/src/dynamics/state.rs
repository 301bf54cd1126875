//! What one character keeps from frame to frame, as rows. All zeros is a character that has yet to be posed.
//!
//! First comes its [`Control`]. Then each simulation has a header, its last guides and the ends
//! of its colliders, its positions and its velocities; and, from a new row, the points as they were shown.
//! A soft body is simulated elsewhere. It has only a row that starts with 1 if it was shown, and its shown points.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::LANES;
use sinew_formats::{Pack, Row, Simulation, SimulationKind};
use sinew_lanes::{Lanes, outlined};

use crate::error::{Result, check_finite, check_fraction};
use crate::pose::channels;

/// What a host sets of one character's secondary motion.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dynamics {
    /// How much of it shows, from 0 to 1. At 0 nothing is simulated, and it later starts afresh. Default 1.
    pub weight: f32,
    /// The air's velocity in the world, which is added to the rig file's. Default none.
    pub wind: [f32; 3],
}

impl Default for Dynamics {
    fn default() -> Self {
        Self { weight: 1.0, wind: [0.0; 3] }
    }
}

impl Dynamics {
    #[doc(hidden)]
    pub fn check(&self) -> Result {
        check_fraction(self.weight)?;
        self.wind.into_iter().try_for_each(|part| check_finite("wind", part))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Control {
    pub(super) wind: [f32; 3],
    /// One less the weight.
    pub(super) fade: f32,
    /// The seconds since it was last posed.
    pub(super) elapsed: f32,
    /// Whether the rest of its state means anything.
    pub(super) running: u32,
    pub(super) teleported: u32,
    reserved: u32,
}

/// The floats of a simulation's header: its carrier's matrix, the character's place, and its clock.
pub(super) const HEADER: usize = 16;

impl Control {
    #[inline]
    pub(crate) fn of(state: &[Row]) -> Option<&Self> {
        state.first().map(bytemuck::cast_ref)
    }

    #[inline]
    pub(crate) fn of_mut(state: &mut [Row]) -> Option<&mut Self> {
        state.first_mut().map(bytemuck::cast_mut)
    }

    pub(crate) fn settings(&self) -> Dynamics {
        Dynamics { weight: 1.0 - self.fade, wind: self.wind }
    }

    pub(crate) fn set(&mut self, dynamics: Dynamics) -> Result {
        dynamics.check()?;
        (self.fade, self.wind) = (1.0 - dynamics.weight, dynamics.wind);
        Ok(())
    }

    #[inline]
    pub(crate) fn pass(&mut self, seconds: f64) {
        self.elapsed += seconds.abs() as f32;
    }

    pub(crate) fn teleport(&mut self) {
        self.teleported = 1;
    }

    /// Has the next pose start from the animation.
    #[inline]
    pub(crate) fn stop(&mut self) {
        self.running = 0;
    }
}

/// Where a simulation lies among a character's rows.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) start: usize,
    /// The first row of the points that were shown.
    pub(super) shown: usize,
    pub(super) end: usize,
}

/// Whether it is stepped as its character is posed.
#[inline]
pub(crate) fn follows_pose(simulation: &Simulation) -> bool {
    simulation.kind() != SimulationKind::SoftBody
}

/// One per point, and two per collider.
#[inline]
pub(super) fn guide_count(simulation: &Simulation) -> usize {
    simulation.record().points.len as usize + 2 * simulation.record().obstacles.len as usize
}

#[inline]
pub(super) fn extents<'p>(pack: &'p Pack) -> impl Iterator<Item = (Simulation<'p>, Extent)> {
    pack.simulations().scan(1, |next: &mut usize, simulation| {
        let (start, points) = (*next, simulation.record().points.len as usize);
        let kept =
            if follows_pose(&simulation) { HEADER + 3 * (guide_count(&simulation) + 2 * points) } else { 1 };
        let shown = start + kept.div_ceil(LANES);
        *next = shown + (3 * simulation.point_count()).div_ceil(LANES);
        Some((simulation, Extent { start, shown, end: *next }))
    })
}

/// 0 for a pack without simulations.
pub(crate) fn state_rows(pack: &Pack) -> usize {
    extents(pack).last().map_or(0, |(_, extent)| extent.end)
}

/// Each simulation with its points in model space, as they were last shown: none if it isn't running.
pub(crate) fn shown<'p, 's>(
    pack: &'p Pack,
    state: &'s [Row],
) -> impl Iterator<Item = (Simulation<'p>, &'s [[f32; 3]])> {
    let is_running = Control::of(state).is_some_and(|control| control.running != 0);
    extents(pack).map(move |(simulation, extent)| {
        let is_flagged = || state.get(extent.start).is_some_and(|row| row.0[0] != 0.0);
        let is_shown = if follows_pose(&simulation) { is_running } else { is_flagged() };
        let state = if is_shown { state } else { &[] };
        let floats: &[f32] = bytemuck::cast_slice(state.get(extent.shown..).unwrap_or_default());
        (simulation, floats.as_chunks().0.get(..simulation.point_count()).unwrap_or_default())
    })
}

/// For each soft body: 1 if it is shown, and the room for its points.
pub(crate) fn soft_body_rooms<'s>(
    pack: &Pack,
    mut state: &'s mut [Row],
) -> impl Iterator<Item = (&'s mut f32, &'s mut [[f32; 3]])> {
    let mut passed = 0;
    extents(pack).filter(|(simulation, _)| !follows_pose(simulation)).map_while(move |(_, extent)| {
        state.split_off_mut(..extent.start - core::mem::replace(&mut passed, extent.end))?;
        let (Row([is_shown, ..]), points) =
            state.split_off_mut(..extent.end - extent.start)?.split_first_mut()?;
        Some((is_shown, bytemuck::cast_slice_mut::<Row, f32>(points).as_chunks_mut().0))
    })
}

/// The states of a batch. That of a lane which isn't simulated is empty.
pub(crate) type States<'s> = [&'s mut [Row]; LANES];

/// Puts `rows` of each state in a lane of `floats`. A lane that has no state repeats another's.
#[inline(always)]
pub(super) fn load<L: Lanes>(states: &States, rows: Range<usize>, floats: &mut [L]) -> Option<()> {
    outlined!({
        let any = states.iter().find_map(|state| state.get(rows.clone()))?;
        let [a, b, c, d, e, f, g, h] = states.each_ref().map(|state| state.get(rows.clone()).unwrap_or(any));
        for (row, floats) in (0..rows.len()).zip(floats.as_chunks_mut::<LANES>().0) {
            *floats =
                L::load_transposed([&a[row], &b[row], &c[row], &d[row], &e[row], &f[row], &g[row], &h[row]]);
        }
        Some(())
    })
}

/// The reverse, for all of `floats`, from row `first` on.
#[inline(always)]
pub(super) fn store<L: Lanes>(floats: &[L], states: &mut States, first: usize) {
    outlined!({
        let blocks: &[[Row; LANES]] = bytemuck::cast_slice::<L, Row>(floats).as_chunks().0;
        let lanes = states.each_mut().map(|state| state.get_mut(first..)?.get_mut(..blocks.len()));
        if let [Some(s), Some(t), Some(u), Some(v), Some(w), Some(x), Some(y), Some(z)] = lanes {
            for (row, [a, b, c, d, e, f, g, h]) in blocks.iter().enumerate() {
                [s[row], t[row], u[row], v[row], w[row], x[row], y[row], z[row]] =
                    bytemuck::cast(L::load_transposed([a, b, c, d, e, f, g, h]));
            }
            return;
        }
        for (lane, rows) in lanes.into_iter().enumerate() {
            channels::copy_lane(blocks, lane, rows.unwrap_or_default());
        }
    })
}
