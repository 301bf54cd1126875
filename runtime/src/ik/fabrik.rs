//! FABRIK (Aristidou and Lasenby, 2011): drags the chain by its tip to the target, then by its root
//! back to its place.

use sinew_formats::records::SolverRecord;
use sinew_lanes::{Lanes, Quat, Trs, Vec3, outlined};

use super::Scratch;
use super::chain::Chain;
use super::iterate::{SLOW, Search};
use super::reach::{Bones, Guide};

pub(super) struct Fabrik<'f, L> {
    /// The start of each bone and the end of the last, in the base space.
    points: &'f mut [Vec3<L>],
}

impl<'f, L: Lanes> Fabrik<'f, L> {
    #[inline(always)]
    pub(super) fn new(bones: &Bones<L>, scratch: &mut Scratch<'f>) -> Option<Self> {
        Some(Self { points: scratch.take(bones.lengths.len() + 1)? })
    }

    /// Without limits the iterations need only the points, and rotations are found once at the end.
    /// Stops a lane when it has arrived or slowed down, and returns the iterations taken.
    #[inline(always)]
    pub(super) fn relax(&mut self, search: &mut Search<L>, bones: &Bones<L>, lanes: L) -> L {
        outlined!({
            self.read_points(search, bones);
            let (root, target, last) = (self.points[0], search.targets[0], bones.lengths.len());
            let finishes = search.solver.flags & SolverRecord::FINISH != 0;
            let (mut pending, mut iterations, mut before) = (lanes, L::zero(), L::splat(f32::INFINITY));
            for _ in u32::from(finishes)..search.solver.iterations {
                let distance = search.chain.base.vector(target - self.points[last]).length();
                // A little under the tolerance, since the rotations will round differently.
                pending = pending & L::splat(0.98 * search.solver.tolerance).less(distance);
                pending = pending & distance.less(before * L::splat(if finishes { SLOW } else { 0.999 }));
                if !pending.any() {
                    break;
                }
                drag(self.points.iter_mut().rev(), bones.lengths.iter().rev(), target, pending);
                drag(self.points.iter_mut(), bones.lengths.iter(), root, pending);
                (iterations, before) = (iterations + (L::one() & pending), distance);
            }
            bones.lay(search.chain, L::zero().less(iterations), Guide::Points(self.points));
            iterations
        },)
    }

    /// One iteration on the joints themselves, each held to its limit in both passes.
    #[inline(always)]
    pub(super) fn step(&mut self, search: &mut Search<L>, bones: &Bones<L>, lanes: L) {
        outlined!({
            self.read_points(search, bones);
            self.drag_joints(search.chain, search.frames, search.targets[0], lanes);
        },);
        bones.lay(search.chain, lanes, Guide::Points(self.points));
    }

    #[inline(always)]
    fn read_points(&mut self, search: &mut Search<L>, bones: &Bones<L>) {
        search.chain.frames(search.frames);
        bones.points(search.chain, search.frames, self.points);
    }

    /// From the tip to the root. Where a joint would break its limit, it is the bone above that gives way.
    #[inline(always)]
    fn drag_joints(&mut self, chain: &mut Chain<L>, frames: &[Trs<L>], mut anchor: Vec3<L>, lanes: L) {
        let mut bone = self.points.len() - 1;
        let mut below: Option<(usize, Quat<L>)> = None;
        for link in (0..chain.len()).rev() {
            if !chain.turns(link) {
                continue;
            }
            let (start, end) = (self.points[bone - 1], self.points[bone]);
            let mut swing = Quat::between((end - start).unit(), (anchor - start).unit()).normalized();
            if let Some((child, rotation)) = below {
                let parent = &frames[child - 1];
                let local =
                    set_from_base(chain, child, lanes, swing * parent.rotation, parent.scale, rotation);
                if chain.limit(child).is_some() {
                    swing = (rotation * local.conjugate() * parent.rotation.conjugate()).normalized();
                }
            }
            self.points[bone] = anchor;
            (anchor, bone) = (anchor - swing.rotate(end - start), bone - 1);
            below = Some((link, swing * frames[link].rotation));
        }
        self.points[0] = anchor;
        if let Some((first, rotation)) = below {
            let parent = frames.get(first.wrapping_sub(1)).copied().unwrap_or(Trs::identity());
            set_from_base(chain, first, lanes, parent.rotation, parent.scale, rotation);
        }
    }
}

/// Gives `link` this rotation in the base space, as far as its limit allows. Returns what then
/// multiplies its parent's rotation.
#[inline(always)]
fn set_from_base<L: Lanes>(
    chain: &mut Chain<L>,
    link: usize,
    lanes: L,
    parent: Quat<L>,
    scale: Vec3<L>,
    rotation: Quat<L>,
) -> Quat<L> {
    chain.set_rotation(link, lanes, (parent.conjugate() * rotation).mirrored(scale));
    chain.locals[link].rotation.mirrored(scale)
}

/// Puts the first point on `anchor`, and pulls each of the others to its bone's length from the one before.
#[inline(always)]
fn drag<'p, L: Lanes>(
    mut points: impl Iterator<Item = &'p mut Vec3<L>>,
    lengths: impl Iterator<Item = &'p L>,
    mut anchor: Vec3<L>,
    lanes: L,
) {
    if let Some(first) = points.next() {
        *first = Vec3::select(lanes, anchor, *first);
    }
    for (point, &length) in points.zip(lengths) {
        let way = *point - anchor;
        anchor = way.mul_add(length / (way.dot(way) + L::splat(1e-30)).sqrt(), anchor);
        *point = Vec3::select(lanes, anchor, *point);
    }
}
