//! Joints between two matched ones. Both chains are laid on 0 to 1 by length, and each bone of the
//! target takes the source's turn at its own middle.

use super::Found;
use super::build::Draft;
use crate::body::Part;
use crate::figure::Figure;

/// Shares that differ by less are the same place.
const SAME_PLACE: f64 = 1e-4;

/// A joint's two sources, and how far it is from the first to the second.
pub(super) type Blend = ([usize; 2], f64, Found);

impl Draft<'_> {
    /// For each joint of the target, what it follows.
    pub(super) fn blends(&self) -> Vec<Option<Blend>> {
        let plain = |&(source, found): &(usize, Found)| ([source; 2], 0.0, found);
        let mut blends: Vec<Option<Blend>> =
            self.mapping.matches.iter().map(|it| it.as_ref().map(plain)).collect();
        let mut ends: Vec<(usize, usize)> = self.mapping.pairs().collect();
        // A joint on the way to several belongs to the spine before any limb.
        ends.sort_by_key(|&(joint, _)| !self.ends_spine(joint));
        for (end, source_end) in ends {
            let (Some(top), [from, to]) = self.mapping.between(self.source, self.target, end) else {
                continue;
            };
            let Some(source_top) = self.mapping.source(top).filter(|_| !self.is_above_pelvis(top)) else {
                continue;
            };
            let mut knots: Vec<(usize, f64)> = middles(self.source, source_top, &from, source_end);
            // A limb's bone stays straight, however many joints it has.
            knots.extend(self.ends_spine(end).then_some((source_end, 1.0)));
            for (joint, place) in middles(self.target, top, &to, end).into_iter().skip(1) {
                if !self.mapping.is_left_out[joint] {
                    blends[joint].get_or_insert(blend_at(&knots, place));
                }
            }
        }
        self.join_wrists(&mut blends);
        blends
    }

    /// Whether the chain down to `joint` curves as a whole, as a spine, a neck or a tail does.
    fn ends_spine(&self, joint: usize) -> bool {
        let Some(body) = &self.stances[1].body else {
            return !self.legs.iter().any(|leg| self.target.skeleton.subtree(leg.target[0]).contains(&joint));
        };
        self.target
            .skeleton
            .chain(joint)
            .find_map(|it| body.part_of(it))
            .is_none_or(|(part, _)| part.is_trunk())
    }

    /// A hand of one joint takes the whole turn of a wrist and a palm.
    fn join_wrists(&self, blends: &mut [Option<Blend>]) {
        let [Some(from), Some(to)] = self.stances.each_ref().map(|stance| stance.body.as_ref()) else {
            return;
        };
        for side in crate::body::SIDES {
            if let (Some(palm), Some(hand), None) =
                (from.get(Part::Palm, side), to.get(Part::Hand, side), to.get(Part::Palm, side))
                && let Some((sources, _, Found::Name | Found::Shape)) = &mut blends[hand]
            {
                *sources = [palm; 2];
            }
        }
    }
}

/// `top` and each of `inner`, with where the middle of its bone lies on the way to `end`.
fn middles(figure: &Figure, top: usize, inner: &[usize], end: usize) -> Vec<(usize, f64)> {
    let joints: Vec<usize> = [&[top], inner, &[end]].concat();
    let lengths: Vec<f64> = joints.windows(2).map(|bone| figure.distance(bone[0], bone[1])).collect();
    let (whole, mut passed) = (lengths.iter().sum::<f64>().max(f64::MIN_POSITIVE), 0.0);
    let middle = |(joint, length): (usize, f64)| {
        passed += length;
        (joint, (passed - 0.5 * length) / whole)
    };
    joints.into_iter().zip(lengths).map(middle).collect()
}

fn blend_at(knots: &[(usize, f64)], place: f64) -> Blend {
    let next: usize = knots.partition_point(|&(_, knot)| knot <= place + SAME_PLACE);
    let (before, from) = knots[next.saturating_sub(1)];
    match knots.get(next) {
        Some(&(after, to)) if place > from + SAME_PLACE => {
            ([before, after], (place - from) / (to - from), Found::Chain)
        }
        _ => ([before; 2], 0.0, Found::Chain),
    }
}
