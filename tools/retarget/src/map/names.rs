//! Finding a humanoid's parts by their names.

use std::cmp::Reverse;

use sinew_source::Skeleton;
use sinew_source::names::{Name, Word, has_word};

use super::geometry;
use crate::body::{Body, LEFT, Part, RIGHT, SIDES};
use crate::figure::{Figure, children, fork, is_under};

struct Names<'a> {
    figure: &'a Figure<'a>,
    skeleton: &'a Skeleton,
    names: Vec<Name>,
}

/// As many parts as the names give.
pub(crate) fn by_names(figure: &Figure) -> Body {
    let (names, mut body) = (Names::new(figure), Body::default());
    for side in SIDES {
        names.arm(side, &mut body);
        names.leg(side, &mut body);
    }
    names.trunk(&mut body);
    body
}

/// The joint above the pelvis that is named as the character's place in the world.
pub(super) fn root(figure: &Figure, pelvis: usize) -> Option<usize> {
    figure.skeleton.chain(pelvis).skip(1).find(|&it| Name::read(figure.name(it)).word == Some(Word::Root))
}

impl<'a> Names<'a> {
    fn new(figure: &'a Figure<'a>) -> Self {
        let names = figure.skeleton.body_parts();
        Self { figure, skeleton: figure.skeleton, names }
    }

    fn is(&self, joint: usize, word: Word, side: Option<usize>) -> bool {
        self.names[joint].word == Some(word) && self.names[joint].side == side
    }

    /// The first of `among` that has the best of `words`.
    fn first(&self, among: &[usize], words: &[Word], side: Option<usize>) -> Option<usize> {
        words.iter().find_map(|&word| among.iter().copied().find(|&joint| self.is(joint, word, side)))
    }

    /// From the top down.
    fn above(&self, joint: usize) -> Vec<usize> {
        let mut above: Vec<usize> = self.skeleton.chain(joint).skip(1).collect();
        above.reverse();
        above
    }

    fn below(&self, joint: usize) -> Vec<usize> {
        self.skeleton.subtree(joint).skip(1).collect()
    }

    fn all(&self) -> Vec<usize> {
        (0..self.names.len()).collect()
    }

    /// The joints of a limb, by the words for each in the order of preference.
    fn limb(&self, side: usize, [tops, middles, ends]: [&[Word]; 3]) -> [Option<usize>; 3] {
        let side = Some(side);
        let found = (0..self.names.len()).filter_map(|middle| {
            let rank: usize = middles.iter().position(|&word| self.is(middle, word, side))?;
            let top: usize = self.first(&self.above(middle), tops, side)?;
            let below: Vec<usize> = self.below(middle);
            let end = below.iter().copied().find(|&it| ends.iter().any(|&word| self.is(it, word, side)));
            Some(((end.is_none(), rank, Reverse(below.len())), [Some(top), Some(middle), end]))
        });
        let alone = || [self.first(&self.all(), &tops[..1], side), None, None];
        found.min_by_key(|&(order, _)| order).map_or_else(alone, |(_, limb)| limb)
    }

    fn arm(&self, side: usize, body: &mut Body) {
        let tops = [Word::UpperArm, Word::Arm, Word::Shoulder];
        let [top, middle, hand] =
            self.limb(side, [&tops, &[Word::Forearm, Word::Arm], &[Word::Wrist, Word::Hand]]);
        let others: Vec<usize> = (0..top.unwrap_or(0)).collect();
        let clavicle = |among: &[usize]| self.first(among, &[Word::Clavicle, Word::Shoulder], Some(side));
        let wrist = hand.filter(|&it| self.is(it, Word::Wrist, Some(side)));
        body.set(Part::Clavicle, side, top.and_then(|top| clavicle(&self.above(top)).or(clavicle(&others))));
        body.set(Part::UpperArm, side, top);
        body.set(Part::Forearm, side, middle);
        body.set(Part::Hand, side, hand);
        body.set(
            Part::Palm,
            side,
            wrist.and_then(|it| self.first(&self.below(it), &[Word::Hand], Some(side))),
        );

        let Some(arm) = middle.map(|middle| self.below(middle)) else { return };
        for finger in 0..5 {
            let next = |among: &[usize]| self.first(among, &[Word::Finger(finger)], Some(side));
            let mut joints: Vec<usize> =
                std::iter::successors(next(&arm), |&it| next(&self.below(it))).collect();
            if joints.len() > 3 && self.is_in_palm(&joints) {
                joints.remove(0);
            }
            // Captures have a lone joint for all the fingers, which would bend only one.
            for (place, &joint) in joints.iter().enumerate().take(if joints.len() > 1 { 3 } else { 0 }) {
                body.set(Part::Finger(finger, place), side, Some(joint));
            }
        }
    }

    /// Whether the first of a finger's `joints` is its metacarpal: it is named as a base, or lies nearer to the wrist
    /// than to the next.
    fn is_in_palm(&self, joints: &[usize]) -> bool {
        let is_thumb: bool = self.names[joints[0]].word == Some(Word::Finger(0));
        has_word(self.figure.name(joints[0]), &["root", "base"])
            || !is_thumb && self.figure.bone(joints[0]).length() < self.figure.distance(joints[0], joints[1])
    }

    fn leg(&self, side: usize, body: &mut Body) {
        let tops = [Word::Thigh, Word::Leg, Word::Hip];
        let [top, middle, foot] = self.limb(side, [&tops, &[Word::Shin, Word::Leg], &[Word::Foot]]);
        // Where the foot is the handle that the leg reaches for, it hangs from the root.
        let foot: Option<usize> = foot.or_else(|| self.first(&self.all(), &[Word::Foot], Some(side)));
        let toes: Option<usize> = foot.and_then(|foot| {
            let named = self.first(&self.below(foot), &[Word::Toes], Some(side));
            let is_new = |&it: &usize| !self.names[it].is_helper && self.names[it].word != Some(Word::Foot);
            named.or_else(|| children(self.skeleton, foot).find(is_new))
        });
        for (part, joint) in
            [(Part::Thigh, top), (Part::Shin, middle), (Part::Foot, foot), (Part::Toes, toes)]
        {
            body.set(part, side, joint);
        }
    }

    /// The chest is where the arms part, and the pelvis where the legs leave the spine.
    fn trunk(&self, body: &mut Body) {
        let parting = |part: Part| fork(self.skeleton, body.get(part, LEFT)?, body.get(part, RIGHT)?);
        let named_pelvis = self.first(&self.all(), &[Word::Pelvis, Word::Hip, Word::Spine], None);
        // Biped hangs the arms from the neck, and the legs from the spine.
        let chest = parting(Part::UpperArm)
            .and_then(|top| self.skeleton.chain(top).find(|&it| !self.is(it, Word::Neck, None)));
        let pelvis =
            parting(Part::Thigh).zip(chest).and_then(|(legs, chest)| fork(self.skeleton, legs, chest));
        let pelvis = pelvis.map(|joint| match self.skeleton.joints[joint].parent {
            Some(above) if self.is(joint, Word::Spine, None) && self.is(above, Word::Pelvis, None) => above,
            _ => joint,
        });
        // Rigify hangs the limbs from mechanisms or from the root, beside the spine that deforms.
        let is_mechanism = |&joint: &usize| {
            named_pelvis.is_some_and(|named| self.names[named].deforms && !self.names[joint].deforms)
        };
        let pelvis = pelvis.filter(|joint| !is_mechanism(joint)).or(named_pelvis);
        let Some(pelvis) = pelvis else { return };
        let spine: Vec<usize> = self.below(pelvis);
        let chest = chest.filter(|&chest| is_under(self.skeleton, chest, pelvis)).or_else(|| {
            let shoulders: f64 = self.figure.position(body.get(Part::UpperArm, LEFT)?).y;
            spine
                .iter()
                .copied()
                .rfind(|&it| self.is(it, Word::Spine, None) && self.figure.position(it).y < shoulders)
        });
        body.set(Part::Pelvis, LEFT, Some(pelvis));
        body.set(Part::Chest, LEFT, chest);
        let head = self.first(&spine, &[Word::Head], None).or_else(|| geometry::head(self.figure, body));
        body.set(Part::Head, LEFT, head);
    }
}
