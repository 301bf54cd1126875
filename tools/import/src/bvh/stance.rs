//! How a skeleton stands through its take, which tells what the format leaves unsaid.

use glam::DVec3;
use sinew_source::names::Word;
use sinew_source::{Joint, Skeleton, Transform};

use crate::scene::{Node, Take};

const Y: usize = 1;
const Z: usize = 2;
const SAMPLES: usize = 64;
/// The cosine up to which a body stands along an axis.
const UPRIGHT: f64 = 0.8;

/// The places of the joints.
pub(super) struct Stance {
    rest: Vec<DVec3>,
    /// On frames spread over the take.
    frames: Vec<Vec<DVec3>>,
    /// The joints that are named as feet.
    feet: Vec<usize>,
}

impl Stance {
    pub fn new(nodes: &[Node], take: Option<&Take>) -> Self {
        let skeleton =
            Skeleton::new(nodes.iter().map(|it| Joint::new(&it.name, it.parent, it.rest)).collect());
        let places = |pose: &[Transform]| {
            Vec::from_iter(skeleton.local_to_model(pose).iter().map(|it| it.translation))
        };
        let frame = |(take, sample): (&Take, usize)| {
            let time: f64 = take.end * sample as f64 / (SAMPLES - 1) as f64;
            let joint = |(index, node): (usize, &Node)| {
                take.nodes.get(&index).map_or(node.rest, |it| it.sample(node.rest, time))
            };
            places(&Vec::from_iter(nodes.iter().enumerate().map(joint)))
        };
        let parts = skeleton.body_parts();
        Self {
            rest: places(&skeleton.rest_pose().joints),
            frames: take
                .into_iter()
                .flat_map(|take| (0..SAMPLES).map(move |it| (take, it)))
                .map(frame)
                .collect(),
            feet: (0..nodes.len()).filter(|&joint| parts[joint].word == Some(Word::Foot)).collect(),
        }
    }

    /// The longest side of the box around the rest pose.
    pub fn size(&self) -> f64 {
        extent(&self.rest).max_element()
    }

    /// The median height of the lowest joint along `axis`.
    pub fn floor(&self, axis: usize) -> f64 {
        let lowest =
            |places: &Vec<DVec3>| places.iter().map(|place| place[axis]).fold(f64::INFINITY, f64::min);
        let mut heights: Vec<f64> = self.frames.iter().map(lowest).collect();
        heights.sort_by(f64::total_cmp);
        heights.get(heights.len() / 2).copied().unwrap_or(0.0)
    }

    /// Whether the body rises from its feet along `axis`. Without named feet, whether it is longest that way.
    fn rises_along(&self, places: &[DVec3], axis: usize) -> bool {
        if self.feet.is_empty() {
            return extent(places).max_position() == axis;
        }
        let feet: DVec3 = self.feet.iter().map(|&foot| places[foot]).sum::<DVec3>() / self.feet.len() as f64;
        (places.iter().sum::<DVec3>() / places.len() as f64 - feet).normalize_or_zero()[axis] > UPRIGHT
    }

    fn mostly_rises_along(&self, axis: usize) -> bool {
        2 * self.frames.iter().filter(|places| self.rises_along(places, axis)).count() > self.frames.len()
    }

    /// The axis that the feet's names alone say is up, wherever the root is.
    pub fn up_by_feet(&self) -> usize {
        let rests_along_z: bool = self.rises_along(&self.rest, Z) && !self.mostly_rises_along(Y);
        // Some files lay every bone along one axis, and leave the standing up to the keys.
        let stands_along_z: bool = self.mostly_rises_along(Z) && !self.rises_along(&self.rest, Y);
        if !self.feet.is_empty() && (rests_along_z || stands_along_z) { Z } else { Y }
    }

    pub fn is_z_up(&self) -> bool {
        let stands_on = |axis: usize| self.floor(axis).abs() < 0.12 * self.size();
        let mut lowest = self.frames.iter().flatten().map(|place| place.y);
        // Someone who lies along Z in a Y-up world stays on the floor too.
        let leaves_y_floor: bool = !stands_on(Y) || lowest.any(|height| height < -0.3 * self.size());
        self.up_by_feet() == Z
            || self.rest.len() > 4
                && self.mostly_rises_along(Z)
                && stands_on(Z)
                && leaves_y_floor
                && !self.is_in_place()
    }

    /// A root that stays at the origin says nothing about any floor.
    fn is_in_place(&self) -> bool {
        self.frames.iter().all(|places| places[0].z.abs() < 0.25 * self.size())
    }
}

fn extent(places: &[DVec3]) -> DVec3 {
    let corner = |pick: fn(DVec3, DVec3) -> DVec3| places.iter().copied().reduce(pick).unwrap_or_default();
    corner(DVec3::max) - corner(DVec3::min)
}
