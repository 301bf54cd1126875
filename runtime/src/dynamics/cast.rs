//! The characters of a batch, as their simulations see them.
//!
//! A simulation runs along the world's axes, but from its character's origin and in its character's
//! size. So it loses no precision far from the world's origin, and moves alike at any scale.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_lanes::{Affine, Lanes, Vec3};
use sinew_physics::mean_scale;

use super::state::{Control, States};

/// For each lane, any wind that blows besides the one that the host set.
pub(crate) type Breezes = [Option<glam::Vec3>; LANES];

pub(super) struct Cast<L> {
    /// From model space to the simulations', and back.
    pub(super) axes: Affine<L>,
    pub(super) to_model: Affine<L>,
    /// In the world.
    pub(super) origin: Vec3<L>,
    /// One over the character's scale.
    pub(super) shrink: L,
    /// 1, or -1 if it is mirrored.
    pub(super) handedness: L,
    pub(super) wind: Vec3<L>,
    pub(super) weight: L,
    pub(super) elapsed: L,
    /// Comparisons: the lanes that are simulated, those of them that start now, and those that were teleported.
    pub(super) present: L,
    pub(super) fresh: L,
    pub(super) teleported: L,
}

impl<L: Lanes> Cast<L> {
    /// Takes what has gathered in each state's control, and empties the states of weight 0.
    #[inline(always)]
    pub(super) fn begin(states: &mut States, breezes: &Breezes, transforms: &Affine<L>) -> Option<Self> {
        let rows = take_controls(states, breezes);
        let [a, b, c, d, e, f, g, h] = &rows;
        let [x, y, z, weight, elapsed, fresh, teleported, _] = L::load_transposed([a, b, c, d, e, f, g, h]);
        let present = L::zero().less(weight);
        if !present.any() {
            return None;
        }
        let shrink = L::one() / mean_scale(transforms);
        let mut axes = transforms.scaled(Vec3 { x: shrink, y: shrink, z: shrink });
        // A character that is scaled to nothing, as to hide it, is simulated as if it weren't.
        let volume = axes.column(0).dot(axes.column(1).cross(axes.column(2)));
        let is_solid = L::splat(1e-6).less(volume.abs()) & volume.is_finite();
        let shrink = is_solid.select(shrink, L::one());
        for (row, identity) in axes.0.iter_mut().zip(Affine::identity().0) {
            row[3] = L::zero();
            for (value, identity) in row.iter_mut().zip(identity) {
                *value = is_solid.select(*value, identity);
            }
        }
        Some(Self {
            axes,
            to_model: axes.inverse(),
            origin: transforms.column(3),
            shrink,
            handedness: L::one() ^ (volume.sign() & is_solid),
            wind: Vec3 { x, y, z }.scaled(shrink),
            weight,
            elapsed,
            present,
            fresh: L::zero().less(fresh) | present.not(),
            teleported: L::zero().less(teleported),
        })
    }
}

/// A row for each lane: its wind, weight and time, and whether it is fresh or teleported.
#[inline(never)]
fn take_controls(states: &mut States, breezes: &Breezes) -> [Row; LANES] {
    let mut rows = [Row::default(); LANES];
    for ((state, breeze), row) in states.iter_mut().zip(breezes).zip(&mut rows) {
        let Some(control) = Control::of_mut(state) else { continue };
        let Control { wind, fade, elapsed, running, teleported, .. } = *control;
        let [x, y, z] = breeze.map_or(wind, |breeze| (breeze + glam::Vec3::from(wind)).into());
        let present = fade < 1.0;
        (control.elapsed, control.running, control.teleported) = (0.0, present.into(), 0);
        if present {
            let [fresh, teleported] = [running == 0, teleported != 0].map(|it| f32::from(u8::from(it)));
            *row = Row([x, y, z, 1.0 - fade, elapsed, fresh, teleported, 0.0]);
        } else {
            *state = &mut [];
        }
    }
    rows
}
