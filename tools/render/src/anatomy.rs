//! Finds the body among a skeleton's nodes, and its sides, from names and the rest pose.

use glam::{Affine3A, Vec3};
use sinew_source::names::{Name, Word};

/// Which half of the body a joint belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
    Middle,
}

/// The search for mirror images is quadratic, so it stops at this many joints.
const MAX_MIRRORED: usize = 2048;

pub(super) struct Node {
    parent: Option<usize>,
    pub(super) rest: Affine3A,
    pub(super) position: Vec3,
    pub(super) side: Side,
    pub(super) part: Option<Word>,
    shown: bool,
    /// The longest path from here to a tip.
    pub(super) reach: f32,
}

pub(super) struct Anatomy {
    pub(super) nodes: Vec<Node>,
    /// The longest side of the body's box. Never 0.
    pub(super) size: f32,
}

impl Anatomy {
    pub(super) fn new<'a>(joints: impl IntoIterator<Item = (&'a str, Option<usize>, Affine3A)>) -> Self {
        let mut nodes: Vec<Node> = Vec::new();
        for (name, parent, rest) in joints {
            let (said, parent) = (Name::read(name), parent.filter(|&parent| parent < nodes.len()));
            let side: Side = said
                .side
                .map(|side| [Side::Left, Side::Right][side])
                .or(parent.map(|parent| nodes[parent].side))
                .unwrap_or(Side::Middle);
            let shown: bool = !said.is_control;
            nodes.push(Node {
                parent,
                rest,
                position: rest.translation.into(),
                side,
                part: said.word,
                shown,
                reach: 0.0,
            });
        }
        let mut anatomy = Self { nodes, size: 1.0 };
        anatomy.hide_loose_nodes();
        anatomy.hide_scaffolding();
        anatomy.hide_loose_nodes();
        if anatomy.is_bare() {
            anatomy.nodes.iter_mut().for_each(|node| node.shown = true);
        }
        anatomy.measure();
        if anatomy.nodes.iter().all(|node| node.side == Side::Middle) {
            anatomy.find_sides_by_symmetry();
        }
        anatomy
    }

    pub(super) fn joint_count(&self) -> usize {
        self.nodes.len()
    }

    /// Too few bones to show a pose by: a prop, or a test file.
    pub(super) fn is_bare(&self) -> bool {
        self.links().filter(|&(parent, child)| self.distance(parent, child) > 0.0).count() < 3
    }

    /// Cameras and lights have no bone, and may be far from the body.
    fn hide_loose_nodes(&mut self) {
        let mut linked: Vec<bool> = vec![false; self.nodes.len()];
        self.links().for_each(|(parent, child)| (linked[parent], linked[child]) = (true, true));
        self.nodes.iter_mut().zip(linked).for_each(|(node, linked)| node.shown = linked);
    }

    /// Hides scene nodes and root-motion joints: those on the ground by the origin, with nothing but
    /// such above them. Hips at the origin are told from them by branching, with legs underground.
    fn hide_scaffolding(&mut self) {
        let size: f32 = self.extent();
        let underground: bool = self.shown().any(|node| node.position.y < -0.2 * size);
        let mut branches: Vec<u32> = vec![0; self.nodes.len()];
        self.links().for_each(|(parent, _)| branches[parent] += 1);
        let mut scaffolding: Vec<bool> = Vec::new();
        for (node, branches) in self.nodes.iter_mut().zip(branches) {
            let by_origin: bool =
                node.position.y.abs() <= 0.01 * size && node.position.length() <= 0.08 * size;
            let is_hips: bool = underground && branches > 1;
            let hidden: bool = by_origin && !is_hips && node.parent.is_none_or(|parent| scaffolding[parent]);
            scaffolding.push(hidden);
            node.shown &= !hidden;
        }
    }

    fn shown(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.shown)
    }

    fn extent(&self) -> f32 {
        let grow = |(low, high): (Vec3, Vec3), node: &Node| (low.min(node.position), high.max(node.position));
        let (low, high) = self.shown().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), grow);
        (high - low).max_element().max(0.0)
    }

    fn measure(&mut self) {
        let size: f32 = self.extent();
        self.size = if size.is_normal() { size } else { 1.0 };
        for (parent, child) in self.links().rev().collect::<Vec<_>>() {
            let reach: f32 = self.nodes[child].reach + self.distance(parent, child);
            self.nodes[parent].reach = self.nodes[parent].reach.max(reach);
        }
    }

    /// For joints without telling names: one that has a mirror image is on the side where it lies.
    /// The character is taken to face +Z, or +X if it is more symmetric that way.
    fn find_sides_by_symmetry(&mut self) {
        let tolerance: f32 = 0.03 * self.size;
        let positions: Vec<Vec3> = self.nodes.iter().map(|node| node.position).take(MAX_MIRRORED).collect();
        let sides = |left: Vec3| -> Vec<Side> {
            let side = |position: &Vec3| {
                let (offset, mirrored) = (position.dot(left), position.reflect(left));
                let paired = || positions.iter().any(|other| other.distance(mirrored) < tolerance);
                match offset.abs() > tolerance && paired() {
                    true if offset > 0.0 => Side::Left,
                    true => Side::Right,
                    false => Side::Middle,
                }
            };
            positions.iter().map(side).collect()
        };
        let paired = |sides: &Vec<Side>| sides.iter().filter(|&&side| side != Side::Middle).count();
        let best: Vec<Side> = std::cmp::max_by_key(sides(Vec3::NEG_Z), sides(Vec3::X), paired);
        self.nodes.iter_mut().zip(best).for_each(|(node, side)| node.side = side);
    }

    /// Each parent and child that are both shown.
    pub(super) fn links(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        let links = self.nodes.iter().enumerate().filter_map(|(child, node)| Some((node.parent?, child)));
        links.filter(|&(parent, child)| self.nodes[parent].shown && self.nodes[child].shown)
    }

    pub(super) fn distance(&self, a: usize, b: usize) -> f32 {
        self.nodes[a].position.distance(self.nodes[b].position)
    }
}
