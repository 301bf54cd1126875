//! Chooses the bones that show a skeleton best, and their thickness, from its rest pose.

use glam::{Affine3A, Vec3};

use super::roles::{Side, Words};

/// The search for mirror images is quadratic, so it stops at this many joints.
const MAX_MIRRORED: usize = 2048;

#[derive(Clone, Copy, Debug)]
pub(super) struct Bone {
    /// Each end is a point in a joint's space.
    pub(super) ends: [(usize, Vec3); 2],
    pub(super) radii: [f32; 2],
    pub(super) length: f32,
    pub(super) side: Side,
}

struct Node {
    parent: Option<usize>,
    rest: Affine3A,
    position: Vec3,
    side: Side,
    is_head: bool,
    shown: bool,
    /// The longest path from here to a tip.
    reach: f32,
}

pub(super) struct Anatomy {
    nodes: Vec<Node>,
    /// The longest side of the body's box. Never 0.
    pub(super) size: f32,
}

impl Anatomy {
    pub(super) fn new<'a>(joints: impl IntoIterator<Item = (&'a str, Option<usize>, Affine3A)>) -> Self {
        let mut nodes: Vec<Node> = Vec::new();
        for (name, parent, rest) in joints {
            let (words, parent) = (Words::of(name), parent.filter(|&parent| parent < nodes.len()));
            let side: Side = words.side().or(parent.map(|parent| nodes[parent].side)).unwrap_or(Side::Middle);
            let (position, is_head, shown) = (rest.translation.into(), words.is_head(), !words.is_control());
            nodes.push(Node { parent, rest, position, side, is_head, shown, reach: 0.0 });
        }
        let mut anatomy = Self { nodes, size: 1.0 };
        anatomy.hide_scaffolding();
        anatomy.measure();
        if anatomy.nodes.iter().all(|node| node.side == Side::Middle) {
            anatomy.find_sides_by_symmetry();
        }
        anatomy
    }

    pub(super) fn joint_count(&self) -> usize {
        self.nodes.len()
    }

    /// Hides scene nodes and root-motion joints: those at the origin, with nothing but such above
    /// them, unless one sits amid limbs as hips do.
    fn hide_scaffolding(&mut self) {
        let tiny: f32 = 0.01 * extent(self.nodes.iter());
        let mut limbs: Vec<u32> = vec![0; self.nodes.len()];
        let lowest: f32 = self.nodes.iter().map(|node| node.position.y).fold(0.0, f32::min);
        for node in &self.nodes {
            if let Some(parent) = node.parent.filter(|_| node.shown) {
                limbs[parent] += 1;
            }
        }
        let mut scaffolding: Vec<bool> = Vec::new();
        for (node, limbs) in self.nodes.iter_mut().zip(limbs) {
            let is_hips: bool = limbs > 1 && lowest < -20.0 * tiny;
            let above: bool = node.parent.is_none_or(|parent| scaffolding[parent]);
            scaffolding.push(above && node.position.length() <= tiny && !is_hips);
            node.shown &= scaffolding.last() == Some(&false);
        }
        if self.links().count() < 3 {
            self.nodes.iter_mut().for_each(|node| node.shown = true);
        }
    }

    fn measure(&mut self) {
        let size: f32 = extent(self.nodes.iter().filter(|node| node.shown));
        self.size = if size.is_normal() { size } else { 1.0 };
        for (parent, child) in self.links().rev().collect::<Vec<_>>() {
            let reach: f32 = self.nodes[child].reach + self.distance(parent, child);
            self.nodes[parent].reach = self.nodes[parent].reach.max(reach);
        }
    }

    /// For joints without telling names: one with a mirror image in x is on the side where it lies.
    fn find_sides_by_symmetry(&mut self) {
        let tolerance: f32 = 0.03 * self.size;
        let positions: Vec<Vec3> = self.nodes.iter().map(|node| node.position).take(MAX_MIRRORED).collect();
        for (node, &position) in self.nodes.iter_mut().zip(&positions) {
            let mirrored: Vec3 = position.with_x(-position.x);
            if position.x.abs() > tolerance
                && positions.iter().any(|other| other.distance(mirrored) < tolerance)
            {
                node.side = if position.x > 0.0 { Side::Left } else { Side::Right };
            }
        }
    }

    /// Each parent and child that are both shown.
    fn links(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        let links = self.nodes.iter().enumerate().filter_map(|(child, node)| Some((node.parent?, child)));
        links.filter(|&(parent, child)| self.nodes[parent].shown && self.nodes[child].shown)
    }

    fn distance(&self, a: usize, b: usize) -> f32 {
        self.nodes[a].position.distance(self.nodes[b].position)
    }

    pub(super) fn bones(&self) -> Vec<Bone> {
        let head: Option<(usize, Bone)> = self.links().find_map(|link| Some((link.1, self.skull(link)?)));
        let in_skull = |parent: usize| head.is_some_and(|(head, _)| head == parent);
        let links =
            self.links().filter(|&(parent, child)| !(in_skull(parent) && self.nodes[child].reach == 0.0));
        let mut bones: Vec<Bone> = links.map(|link| self.limb(link)).chain(head.map(|head| head.1)).collect();
        if bones.iter().all(|bone| bone.length == 0.0) {
            bones = (0..self.nodes.len()).flat_map(|joint| self.axes(joint)).collect();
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
        Bone { ends, radii: [radius, 0.6 * radius], length, side: self.nodes[parent].side }
    }

    /// An egg from the head joint to its furthest child, or else in line with the neck.
    fn skull(&self, (neck, head): (usize, usize)) -> Option<Bone> {
        let node: &Node = Some(&self.nodes[head]).filter(|node| node.is_head)?;
        let children = self.links().filter(|link| link.0 == head).map(|link| self.nodes[link.1].position);
        let furthest =
            children.map(|child| child - node.position).max_by(|a, b| a.length().total_cmp(&b.length()));
        let along: Vec3 = furthest
            .and_then(Vec3::try_normalize)
            .or((node.position - self.nodes[neck].position).try_normalize())?;
        let length: f32 = 0.12 * self.size;
        let end = |part: f32| (head, node.rest.inverse().transform_vector3(along * (length * part)));
        Some(Bone {
            ends: [end(0.25), end(0.58)],
            radii: [0.33 * length, 0.39 * length],
            length,
            side: Side::Middle,
        })
    }

    /// Shows the rotation and scale of a joint where there are no bones to do so.
    fn axes(&self, joint: usize) -> [Bone; 3] {
        let length: f32 = 0.25 * self.size;
        [(Vec3::X, Side::Left), (Vec3::Y, Side::Middle), (Vec3::Z, Side::Right)].map(|(axis, side)| {
            let stretch: f32 = self.nodes[joint].rest.transform_vector3(axis).length();
            let tip: Vec3 = axis * (length / if stretch.is_normal() { stretch } else { 1.0 });
            Bone {
                ends: [(joint, Vec3::ZERO), (joint, tip)],
                radii: [0.08 * length, 0.03 * length],
                length,
                side,
            }
        })
    }
}

fn extent<'a>(nodes: impl Iterator<Item = &'a Node>) -> f32 {
    let grow = |(low, high): (Vec3, Vec3), node: &Node| (low.min(node.position), high.max(node.position));
    let (low, high) = nodes.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), grow);
    (high - low).max_element().max(0.0)
}
