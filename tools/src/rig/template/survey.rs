//! What a take shows, moment by moment: the measures that gaits, idles and jumps are found by.

use glam::DVec3;

use crate::edit;
use crate::source::names::Word;
use crate::source::surface::quantile;
use crate::source::{Clip, Skeleton};

/// Moments a second.
pub(super) const RATE: f64 = 30.0;

/// The joints that are watched.
pub(super) struct Body<'a> {
    pub skeleton: &'a Skeleton,
    pub feet: &'a [usize],
    pub hips: usize,
    hands: Vec<usize>,
    /// From the feet up to the hips, at rest. The survey's lengths are shares of it.
    pub height: f64,
}

pub(super) struct Survey<'a> {
    pub take: &'a Clip,
    /// Whether it came with the character. Takes that were given beside it are preferred.
    pub is_own: bool,
    pub moments: Vec<Moment>,
}

/// Heights are from where the feet usually are when they are down.
pub(super) struct Moment {
    pub time: f64,
    pub hips: DVec3,
    pub feet: Vec<DVec3>,
    pub hands: Vec<DVec3>,
}

/// A clip for the rig file.
pub(super) struct Find<'a> {
    pub take: &'a Clip,
    /// The part of the take, in seconds, if it isn't all.
    pub span: Option<[f64; 2]>,
    pub settings: Vec<&'static str>,
    /// Lower is better.
    pub cost: f64,
}

impl<'a> Body<'a> {
    pub fn new(skeleton: &'a Skeleton, feet: &'a [usize]) -> Option<Self> {
        let (hips, parts, rest) = (edit::hips(skeleton, feet)?, skeleton.body_parts(), skeleton.rest_model());
        let hand = |side: usize| {
            let find =
                |word: Word| parts.iter().position(|it| it.word == Some(word) && it.side == Some(side));
            find(Word::Wrist).or_else(|| find(Word::Hand))
        };
        let height: f64 = rest[hips].translation.y - rest[feet[0]].translation.y;
        (height > 0.0).then(|| Self {
            skeleton,
            feet,
            hips,
            hands: (0..2).filter_map(hand).collect(),
            height,
        })
    }

    pub fn survey(&self, take: &'a Clip, is_own: bool) -> Survey<'a> {
        let moment = |step: usize| {
            let time: f64 = take.lead_in + step as f64 / RATE;
            let (root, model) = (
                take.root_transform(time),
                self.skeleton.local_to_model(&take.sample(self.skeleton, time).joints),
            );
            let place = |&joint: &usize| root.transform_point3(model[joint].translation) / self.height;
            Moment {
                time,
                hips: place(&self.hips),
                feet: self.feet.iter().map(place).collect(),
                hands: self.hands.iter().map(place).collect(),
            }
        };
        let mut moments: Vec<Moment> =
            (0..=((take.duration - take.lead_in) * RATE) as usize).map(moment).collect();
        let floor: f64 = quantile(moments.iter().map(Moment::lowest_foot), 0.2);
        for Moment { hips, feet, hands, .. } in &mut moments {
            [hips].into_iter().chain(feet).chain(hands).for_each(|place| place.y -= floor);
        }
        Survey { take, is_own, moments }
    }
}

impl Moment {
    pub fn lowest_foot(&self) -> f64 {
        self.feet.iter().map(|foot| foot.y).fold(f64::MAX, f64::min)
    }

    pub fn places(&self) -> impl Iterator<Item = DVec3> {
        [self.hips].into_iter().chain(self.feet.iter().chain(&self.hands).copied())
    }
}

impl Survey<'_> {
    /// The runs of moments of which something `holds`.
    pub fn runs(&self, holds: impl Fn(usize) -> bool) -> Vec<std::ops::Range<usize>> {
        let flags: Vec<(usize, bool)> = (0..self.moments.len()).map(|it| (it, holds(it))).collect();
        flags
            .chunk_by(|a, b| a.1 == b.1)
            .filter(|run| run[0].1)
            .map(|run| run[0].0..run[0].0 + run.len())
            .collect()
    }

    /// What it costs to be one of the character's own takes, and not the plainest of its kind.
    pub fn name_cost(&self) -> f64 {
        if self.is_own { 1.0 + 0.01 * self.take.name.len() as f64 } else { 0.0 }
    }
}

pub(super) fn best<'a>(finds: impl Iterator<Item = Find<'a>>) -> Option<Find<'a>> {
    finds.min_by(|a, b| a.cost.total_cmp(&b.cost))
}
