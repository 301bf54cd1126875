//! The shape of each bone that is drawn.

use glam::Vec3;
use sinew_source::names::Word;

use super::anatomy::{Anatomy, Node, Side};

#[derive(Clone, Copy, Debug)]
pub(super) struct Bone {
    /// Each end is a point in a joint's space.
    pub(super) ends: [(usize, Vec3); 2],
    pub(super) radii: [f32; 2],
    pub(super) side: Side,
}

impl Anatomy {
    pub(super) fn bones(&self) -> Vec<Bone> {
        let head: Option<(usize, Bone)> = self.links().find_map(|link| Some((link.1, self.skull(link)?)));
        let in_skull = |parent: usize| head.is_some_and(|(head, _)| head == parent);
        let links =
            self.links().filter(|&(parent, child)| !(in_skull(parent) && self.nodes[child].reach == 0.0));
        let mut bones: Vec<Bone> = links.map(|link| self.limb(link)).chain(head.map(|head| head.1)).collect();
        bones.extend(self.links().filter_map(|link| self.missing_foot(link)));
        if self.is_bare() {
            bones.extend((0..self.nodes.len()).flat_map(|joint| self.axes(joint)));
        }
        bones
    }

    /// Thicker the more it carries, but never stubby.
    fn limb(&self, (parent, child): (usize, usize)) -> Bone {
        let length: f32 = self.distance(parent, child);
        let carried: f32 = (length + self.nodes[child].reach).min(0.6 * self.size);
        let radius: f32 = (0.036 * (carried * self.size).sqrt()).min(0.17 * carried).min(0.36 * length);
        let radius: f32 = radius.max((0.004 * self.size).min(0.4 * length));
        let ends = [(parent, Vec3::ZERO), (child, Vec3::ZERO)];
        Bone { ends, radii: [radius, 0.6 * radius], side: self.nodes[parent].side }
    }

    /// An egg from the head joint to its furthest child, or else in line with the neck.
    fn skull(&self, (neck, head): (usize, usize)) -> Option<Bone> {
        let node: &Node = Some(&self.nodes[head]).filter(|node| node.part == Some(Word::Head))?;
        let children = self.links().filter(|link| link.0 == head).map(|link| self.nodes[link.1].position);
        let furthest =
            children.map(|child| child - node.position).max_by(|a, b| a.length().total_cmp(&b.length()));
        let along: Vec3 = furthest
            .and_then(Vec3::try_normalize)
            .or((node.position - self.nodes[neck].position).try_normalize())?;
        let length: f32 = 0.12 * self.size;
        let end = |part: f32| (head, node.rest.inverse().transform_vector3(along * (length * part)));
        Some(Bone { ends: [end(0.25), end(0.58)], radii: [0.33 * length, 0.39 * length], side: Side::Middle })
    }

    /// Capture files often end a leg at the ankle. Its foot is taken to point along +Z at rest.
    fn missing_foot(&self, (shin, ankle): (usize, usize)) -> Option<Bone> {
        let node: &Node = &self.nodes[ankle];
        (node.reach == 0.0 && node.part == Some(Word::Foot) && self.nodes[shin].part != node.part).then(
            || {
                let (length, side) = (0.1 * self.size, node.side);
                let toes: Vec3 = node.rest.inverse().transform_vector3(Vec3::new(0.0, -0.3, 0.95) * length);
                Bone {
                    ends: [(ankle, Vec3::ZERO), (ankle, toes)],
                    radii: [0.13 * length, 0.08 * length],
                    side,
                }
            },
        )
    }

    /// Shows the rotation and scale of a joint where there are no bones to do so.
    fn axes(&self, joint: usize) -> [Bone; 3] {
        let length: f32 = 0.25 * self.size;
        [(Vec3::X, Side::Left), (Vec3::Y, Side::Middle), (Vec3::Z, Side::Right)].map(|(axis, side)| {
            let stretch: f32 = self.nodes[joint].rest.transform_vector3(axis).length();
            let tip: Vec3 = axis * (length / if stretch.is_normal() { stretch } else { 1.0 });
            Bone { ends: [(joint, Vec3::ZERO), (joint, tip)], radii: [0.08 * length, 0.03 * length], side }
        })
    }
}
