//! Update rates, levels of detail and budgets, for large crowds.

use core::ffi::c_void;

use sinew_runtime::{Budget, Detail, Lod};

use crate::boundary::{Out, Result, Tagged, TaggedList, each, fail, optional};
use crate::characters::{SinewCharacterId, characters};
use crate::error::{SinewError, SinewStatus};
use crate::maths::{SINEW_NONE, optional_index};
use crate::outputs::write_all;
use crate::world::SinewWorld;

/// A cheaper way to pose a crowd's characters.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewLod {
    /// Set by `sinew_lod_init`.
    pub size: usize,
    /// The joints to write in place of the layout's, and no more than it has; or NULL, the default. Only
    /// these and their ancestors are computed. They are copied.
    pub joints: *const u16,
    /// How many `joints` there are.
    pub joint_count: usize,
    /// A mask of the pack, whose joints of weight 0 keep their rest transforms. Default `SINEW_NONE`.
    pub mask: u32,
    /// Whether spring bones and cloth only follow the animation. They start afresh at another level.
    pub skips_dynamics: bool,
    /// Unused.
    pub reserved: [u8; 3],
}

impl Default for SinewLod {
    fn default() -> Self {
        let (size, joints) = (size_of::<Self>(), core::ptr::null());
        Self { size, joints, joint_count: 0, mask: SINEW_NONE, skips_dynamics: false, reserved: [0; 3] }
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewLod {}

/// Sets the defaults. `size` is `sizeof *lod`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_lod_init(lod: *mut SinewLod, size: usize) -> SinewStatus {
    Tagged::init(lod, size)
}

impl SinewLod {
    pub(crate) unsafe fn convert<'d>(&self) -> Result<Lod<'d>> {
        let mut lod = Lod::default();
        lod.mask = optional_index(self.mask);
        lod.joints = optional(self.joints, self.joint_count, "lods.joints")?;
        lod.skips_dynamics = self.skips_dynamics;
        Ok(lod)
    }
}

/// How much attention a character gets. Clocks, root motion and events advance in every frame whatever it says.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewDetail {
    /// Set by `sinew_detail_init`.
    pub size: usize,
    /// Under a budget, its rate is proportional to this. Default 1.
    pub importance: f32,
    /// It is posed every this many frames, from 1 to 255, and its output isn't written in between. Default 1.
    pub interval: u8,
    /// 0 for all joints, or n for the crowd's `lods[n - 1]`. Default 0.
    pub lod: u8,
    /// Off screen it isn't posed, unless it carries a character that is on screen. Back on screen, it is posed
    /// at once. Default true.
    pub on_screen: bool,
    /// Whether its output is written in every frame all the same, from its last two poses. It then lags by
    /// `interval - 1` frames, and takes one of the crowd's `max_interpolated`. Default false.
    pub interpolate: bool,
}

impl From<Detail> for SinewDetail {
    fn from(Detail { importance, interval, lod, on_screen, interpolate, .. }: Detail) -> Self {
        Self { size: size_of::<Self>(), importance, interval, lod, on_screen, interpolate }
    }
}

impl From<SinewDetail> for Detail {
    fn from(given: SinewDetail) -> Self {
        let mut detail = Self::default();
        (detail.importance, detail.interval, detail.lod) = (given.importance, given.interval, given.lod);
        (detail.on_screen, detail.interpolate) = (given.on_screen, given.interpolate);
        detail
    }
}

impl Default for SinewDetail {
    fn default() -> Self {
        Detail::default().into()
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewDetail {}

/// Sets the defaults. `size` is `sizeof *detail`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_detail_init(detail: *mut SinewDetail, size: usize) -> SinewStatus {
    Tagged::init(detail, size)
}

/// Sets how much attention each character gets. Its crowd needs `detail`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_detail(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    details: *const SinewDetail,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let details = TaggedList::new(details, count, "details")?;
        each(characters(ids, count)?.iter().enumerate(), |(index, &id)| {
            Ok(world.set_detail(id, details.get(index)?.into())?)
        })
    })
}

/// Gives how much attention a character gets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_detail(
    world: *const SinewWorld,
    id: SinewCharacterId,
    detail: *mut SinewDetail,
    detail_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        Out::sized(detail, detail_size, "detail")?
            .set(SinewDetail { size: detail_size, ..world.detail(id.into())?.into() })
    })
}

/// Writes the ids of the characters whose output the latest frame wrote, in order, and their `count`. A host
/// that rotates its buffers copies the others forward. Too small a `capacity` is treated as by `sinew_world_events`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_written(
    world: *const SinewWorld,
    ids: *mut SinewCharacterId,
    capacity: usize,
    count: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        write_all(
            world.written().map(SinewCharacterId::from),
            (ids, size_of::<SinewCharacterId>(), capacity, "ids"),
            count,
        )
    })
}

/// What a frame may cost: a number of joints, or a time, or, with both at 0, anything. Only crowds with
/// `detail` give way to it, and it takes a few frames to settle.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewBudget {
    /// Set by `sinew_budget_init`.
    pub size: usize,
    /// This many joints posed, on average. The same calls always choose the same characters.
    pub joints: u64,
    /// This much wall time in the world's calls. It needs `clock`.
    pub milliseconds: f64,
    /// Returns the seconds since any fixed moment. Workers call it from their own threads.
    pub clock: Option<unsafe extern "C" fn(user: *mut c_void) -> f64>,
    /// Passed to `clock`.
    pub user: *mut c_void,
    /// A character on screen is posed at least every this many frames, even if that breaks the budget. Default 8.
    pub max_interval: u8,
    /// Unused.
    pub reserved: [u8; 7],
}

impl Default for SinewBudget {
    fn default() -> Self {
        let user = core::ptr::null_mut();
        Self {
            size: size_of::<Self>(),
            joints: 0,
            milliseconds: 0.0,
            clock: None,
            user,
            max_interval: 8,
            reserved: [0; 7],
        }
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewBudget {}

/// Sets the defaults. `size` is `sizeof *budget`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_budget_init(budget: *mut SinewBudget, size: usize) -> SinewStatus {
    Tagged::init(budget, size)
}

/// Holds later frames to `budget`, which is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_budget(
    world: *mut SinewWorld,
    budget: *const SinewBudget,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write_state(world, error, |state| {
        let given = SinewBudget::read(budget, "budget")?;
        let budget = match (given.joints, given.milliseconds != 0.0) {
            (0, false) => Budget::Unlimited,
            (joints, false) => Budget::Joints(joints),
            (0, true) if given.clock.is_some() => Budget::Milliseconds(given.milliseconds, state.clock),
            (0, true) => return fail!(ErrorNull, "`budget.clock` is NULL"),
            _ => return fail!(ErrorInvalid, "`budget` has both joints and milliseconds"),
        };
        state.world.set_budget(budget, given.max_interval)?;
        state.clock.0.set(given.clock.map(|clock| (clock, given.user)));
        Ok(())
    })
}
