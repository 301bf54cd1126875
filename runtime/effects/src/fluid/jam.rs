//! Parts particles that a collider has crushed into one point, where no force can tell them apart.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_lanes::{Lanes, Vec3, outlined};

use super::crew::Crew;
use super::drops::{CLEARANCE, Fence, PLACE, load, store};
use super::emit::scattered;
use super::sample::{index_of, integers, nearest_cell};
use super::state::Liquid;
use super::step::Setting;

/// The fullness of a cell whose particles are jammed.
const CRUSHED: f32 = 3.0;

/// Random steps of up to `furthest` for the particles of one `block`. The `seed` should change with time.
#[inline(never)]
pub(super) fn shake(block: usize, seed: f32, furthest: f32) -> [Row; 3] {
    let steps: [_; LANES] = core::array::from_fn(|lane| {
        scattered(((block * LANES + lane) as u32).wrapping_add(seed.to_bits())) * furthest
    });
    [0, 1, 2].map(|axis| Row(steps.map(|step| step[axis])))
}

/// For the methods with a grid, at the end of a step.
pub(super) fn loosen<L: Lanes>(crew: &mut dyn Crew, setting: &Setting, liquid: &mut Liquid) -> Option<()> {
    let (flow, width) = (&*liquid.flow, liquid.drops.width);
    liquid.drops.each_with(crew, core::iter::repeat(()), |first, run, ()| {
        outlined!({
            let fence = Fence::<L>::new(setting, CLEARANCE);
            for (block, number) in run.chunks_exact_mut(width).zip(first..) {
                let (place, mut fullness) = (load::<L>(block, PLACE)?, Row::default());
                let cells = integers(index_of(&setting.cells, nearest_cell(place)));
                for (fullness, cell) in fullness.0.iter_mut().zip(cells) {
                    *fullness = flow.get(4 * cell as usize + 3).copied().unwrap_or(0.0);
                }
                let is_jammed = L::splat(CRUSHED).less(L::load(&fullness));
                if is_jammed.any() {
                    let steps = Vec3::load(&shake(number, fullness.0.iter().sum(), 0.75));
                    store(block, PLACE, Vec3::select(is_jammed, fence.within(place + steps), place))?;
                }
            }
            Some(0.0)
        })
    })?;
    Some(())
}
