//! Cyclic coordinate descent (Wang and Chen, 1991): from the tip to the root, each joint turns the
//! effector toward the target. Each works in its own parent's space, so this is exact under any scale.

use sinew_lanes::{Lanes, Vec3, outlined};

use super::iterate::Search;

#[inline(always)]
pub(super) fn step<L: Lanes>(search: &mut Search<L>, lanes: L) {
    outlined!(sweep(search, lanes),);
}

#[inline(always)]
fn sweep<L: Lanes>(search: &mut Search<L>, lanes: L) {
    let Search { chain, solver, frames, .. } = search;
    // The tolerance region is a ball about the target. It keeps the joints near the tip from doing
    // all the work, and it shrinks toward the root and with the distance.
    let mut target = search.targets[0];
    let mut radius = (target - search.tips[0]).scaled(L::splat(solver.region));
    for (seen, local) in frames.iter_mut().zip(chain.locals.iter()) {
        (seen.translation, seen.scale) = (target, radius);
        (target, radius) = (local.inverse_point(target), radius / local.scale);
    }

    let last = (1..chain.len()).rfind(|&link| chain.links[link].share > 0.0).unwrap_or(1);
    let mut tip = Vec3::splat(search.effectors[0].offset);
    for (link, seen) in frames.iter().enumerate().rev() {
        let (local, share) = (chain.locals[link], chain.links[link].share);
        if share > 0.0 {
            let arm = local.vector(tip);
            let mut way = seen.translation - local.translation - arm;
            if solver.region > 0.0 && link > 0 {
                let radius = seen.scale.length() * L::splat(link as f32 / last as f32);
                way = way.scaled((L::one() - radius / way.length()).max(L::zero()));
            }
            if let Some(slide) = chain.slide(link) {
                chain.slide_by(link, lanes, slide, way.scaled(L::splat(share)));
            } else {
                let mut turn = chain.arc(link, arm, arm + way);
                if share < 1.0 {
                    turn = turn.normalized().partial(L::splat(share));
                }
                if solver.max_turn[1] > 0.0 {
                    turn = turn.normalized().at_most(solver.max_turn);
                }
                chain.set_rotation(link, lanes, turn * local.rotation);
            }
        }
        tip = chain.locals[link].point(tip);
    }
}
