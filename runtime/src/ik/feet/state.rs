//! What a character's feet keep from frame to frame: rows of eight floats, all zeros at first.
//! The control and the body come first, and then each foot's gait, lock, ground and swing.

use bytemuck::{Pod, Zeroable};
use sinew_formats::{Ik, Row};
use sinew_lanes::{Lanes, Vec3};

use super::lock::STEP_TIME;
use super::{FootPlacement, FootStatus};

pub(super) const CONTROL: usize = 0;
pub(super) const BODY: usize = 1;

/// The rows of a foot's gait, lock, ground and swing.
pub(super) fn rows_of(foot: usize) -> [usize; 4] {
    [2, 3, 4, 5].map(|row| row + 4 * foot)
}

/// Those of a state's `count` rows that snapshots of release 0.1 hold. They have no swings.
pub(crate) fn version_1_rows(count: usize) -> impl Iterator<Item = usize> {
    (0..count).filter(|&row| row <= BODY || row % 4 != rows_of(0)[3] % 4)
}

/// Per character.
pub(crate) fn state_rows(ik: &Ik) -> usize {
    ik.feet_record().map_or(0, |_| rows_of(ik.foot_records().len())[0])
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Control {
    pub(crate) placement: FootPlacement,
    /// Since the last queries.
    pub(crate) seconds: f32,
    /// Upward, in model units a second.
    pelvis_velocity: f32,
    unused: [u32; 4],
}

impl Control {
    /// For feet that have sat some frames out, whose state is stale.
    pub(crate) fn start_anew(&mut self) {
        self.seconds = f32::MAX;
    }
}

#[inline]
pub(crate) fn control(state: &[Row]) -> Option<&Control> {
    state.get(CONTROL).map(bytemuck::cast_ref)
}

#[inline]
pub(crate) fn control_mut(state: &mut [Row]) -> Option<&mut Control> {
    state.get_mut(CONTROL).map(bytemuck::cast_mut)
}

pub(crate) fn foot_status(state: &[Row], foot: usize) -> FootStatus {
    let [gait, lock, _, swing] = rows_of(foot).map(|row| state.get(row).map_or([0.0; 8], |row| row.0));
    let (gait, lock) = (Gait::from(gait), Lock::from(lock));
    if Swing::from(swing).steps > 0.0 {
        return FootStatus { contact: 0.0, locked: false, time_to_footfall: lock.fade * STEP_TIME };
    }
    let time_to_footfall = match (gait.contact >= PLANTED, gait.until > 0.0) {
        (true, _) => 0.0,
        (false, true) => gait.until,
        (false, false) => f32::INFINITY,
    };
    FootStatus { contact: gait.contact, locked: lock.locked > 0.0, time_to_footfall }
}

/// The contact weight from which a foot counts as planted.
const PLANTED: f32 = 0.5;

/// A row whose floats have names. A flag is 0 or 1, and a vector counts as three floats.
macro_rules! row {
    ($(#[$doc:meta])* $name:ident { $($vector:ident: [$x:ident $y:ident $z:ident],)* ; $($(#[$about:meta])* $field:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub(super) struct $name<T> {
            $(pub(super) $vector: Vec3<T>,)*
            $($(#[$about])* pub(super) $field: T,)*
        }

        impl<T> From<[T; 8]> for $name<T> {
            #[inline(always)]
            fn from([$($x, $y, $z,)* $($field,)*]: [T; 8]) -> Self {
                Self { $($vector: Vec3 { x: $x, y: $y, z: $z },)* $($field,)* }
            }
        }

        impl<T> From<$name<T>> for [T; 8] {
            #[inline(always)]
            fn from(row: $name<T>) -> Self {
                [$(row.$vector.x, row.$vector.y, row.$vector.z,)* $(row.$field,)*]
            }
        }
    };
}

row! {
    /// The model's `origin` at the last queries, and a point at the height that the `pelvis` was
    /// raised to from there. Both are in world space.
    Body {
        origin: [a b c],
        pelvis: [d e f],
        ;
        /// Whether the state continues from a frame before.
        settled,
        /// The seconds that the second phase must cover.
        seconds,
    }
}

row! {
    /// Where the pivot's next or present `footfall` is, and a place `ahead` of the tip. Both are in model space.
    Gait {
        footfall: [a b c],
        ahead: [d e f],
        ;
        /// From the clips.
        contact,
        /// Seconds to the footfall, or 0 if the clips don't say.
        until,
    }
}

row! {
    /// The `anchor` is where the pivot is held, in world space.
    Lock {
        anchor: [a b c],
        ;
        locked,
        /// From the animated pivot to the anchor, as last held.
        offset_x,
        offset_z,
        /// From 1 to 0 after the release.
        fade,
        /// Whether the ground ahead is higher than the foot.
        blocked,
    }
}

row! {
    /// The `level` is a point in world space at the height that the foot takes as its floor.
    Ground {
        level: [a b c],
        ;
        /// The rise of that floor along the model's axes.
        slope_x,
        slope_z,
        /// Where in model space the pivot last landed.
        landing_x,
        landing_z,
        has_landed,
    }
}

row! {
    /// How a foot moves between its footfalls. Its `tip` was last left at this point of the world.
    Swing {
        tip: [a b c],
        ;
        /// Seconds until the clips lift it, while it is planted.
        until_lift,
        /// Whether it is taking a step of its own, which lasts as long as its lock fades.
        steps,
        /// Of its level: upward, in model units a second.
        velocity,
        /// From that tip to the heel, along the model's axes.
        heel_x,
        heel_z,
    }
}

impl<L: Lanes> Gait<L> {
    #[inline(always)]
    pub(super) fn planted(&self) -> L {
        self.contact.less(L::splat(PLANTED)).not()
    }

    #[inline(always)]
    pub(super) fn swinging(&self) -> L {
        self.planted().not() & L::zero().less(self.until)
    }
}

impl<L: Lanes> Lock<L> {
    /// How far the lock now moves the foot.
    #[inline(always)]
    pub(super) fn shift(&self) -> Vec3<L> {
        let eased = self.fade * self.fade * self.fade.neg_mul_add(L::splat(2.0), L::splat(3.0));
        super::flat(self.offset_x, self.offset_z).scaled(eased)
    }
}

/// A stored flag as a comparison.
#[inline(always)]
pub(super) fn is_set<L: Lanes>(flag: L) -> L {
    L::zero().less(flag)
}
