//! A file's nodes and takes, in the file's own order, before joints are chosen from them.

pub(super) mod avatar;
mod check;
mod hierarchy;
mod take;

use std::collections::{BTreeMap, BTreeSet};

use avatar::Avatar;
use glam::{DAffine3, DQuat};
use hierarchy::depth_first;
use sinew_source::limits::{MAX_CURVES, MAX_JOINTS, check_count};
use sinew_source::names::make_unique;
use sinew_source::{
    Character, Curve, Error, Joint, JointTracks, Mesh, MorphTarget, Result, Skeleton, Track, Transform,
};
pub(super) use take::Take;

use super::Context;
use super::space::{change_axes, scale_lengths};

#[derive(Default)]
pub(super) struct Scene {
    pub nodes: Vec<Node>,
    pub properties: Vec<Property>,
    pub takes: Vec<Take>,
    /// Each with its node, which names it. Their skins count nodes, and their morphs count properties.
    pub meshes: Vec<(usize, Mesh)>,
    /// Set where lengths are still to be converted.
    pub metres_per_unit: Option<f64>,
    /// Set where the axes are still to be converted.
    pub turn: Option<DQuat>,
    /// Whether a morph target without normals leaves a vertex's own normal as it is, as in glTF.
    pub keeps_normals: bool,
    pub avatar: Avatar,
}

pub(super) struct Node {
    /// May be empty or repeated.
    pub name: String,
    /// Any other node, earlier or later.
    pub parent: Option<usize>,
    pub rest: Transform,
    /// Whether the file calls it a joint. Those are always kept, and have first claim on a name.
    pub is_joint: bool,
    pub inverse_bind: Option<DAffine3>,
    /// Whether it may stand for a joint, in a file that calls none so. A camera doesn't.
    pub may_be_joint: bool,
    /// See [`Joint::role`].
    pub role: Option<String>,
}

impl Node {
    pub(super) fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self {
            name: name.into(),
            parent,
            rest,
            is_joint: false,
            inverse_bind: None,
            may_be_joint: true,
            role: None,
        }
    }
}

/// A number that becomes a curve.
pub(super) struct Property {
    /// Its owner, whose name goes in front of its own.
    pub node: Option<usize>,
    pub name: String,
    pub rest: f64,
    /// Which of the node's morph targets it weighs.
    pub morph: Option<usize>,
}

impl Scene {
    /// Keeps the joints, the animated and morphed nodes, and their ancestors; or all, if none is called a joint.
    /// Takes that have no name are named after `file_stem`.
    pub(super) fn into_character(mut self, file_stem: &str, context: &mut Context) -> Result<Character> {
        for (index, node) in self.nodes.iter_mut().enumerate().filter(|(_, node)| node.name.is_empty()) {
            node.name = format!("node{index}");
        }
        let kept: Vec<usize> = self.kept_nodes()?;
        check_count(kept.len(), MAX_JOINTS, "joints")?;
        check_count(self.properties.len(), MAX_CURVES, "curves")?;
        if kept.is_empty() && self.properties.is_empty() && self.meshes.is_empty() {
            return Err(Error::new(
                "it holds no joints, no animation, no morph targets and no meshes that were read",
            )
            .with_help("export it again with its skeleton or animation included"));
        }
        let mut joint_of: Vec<usize> = vec![usize::MAX; self.nodes.len()];
        kept.iter().enumerate().for_each(|(joint, &node)| joint_of[node] = joint);
        let mut character = Character::new(Skeleton::new(self.joints(&kept, &joint_of)));
        let mesh_names: BTreeMap<usize, String> = self.mesh_names();
        character.skeleton.curves = self.curves(&mesh_names);
        character.meshes = self.take_meshes(&mesh_names, &joint_of);

        let take_count: usize = self.takes.len();
        context.budget.spend::<JointTracks>(take_count.saturating_mul(kept.len()))?;
        context.budget.spend::<Track<f64>>(take_count.saturating_mul(self.properties.len()))?;
        for (index, mut take) in self.takes.into_iter().enumerate() {
            if take.name.is_empty() {
                take.name =
                    if take_count == 1 { file_stem.to_owned() } else { format!("{file_stem}_{index}") };
            }
            character.clips.push(take.into_clip(&character.skeleton, &joint_of, context.options)?);
        }
        make_unique(character.clips.iter_mut().map(|clip| &mut clip.name));
        scale_lengths(&mut character, context.options.scale * self.metres_per_unit.unwrap_or(1.0));
        check::values(&character)?;
        self.turn.into_iter().for_each(|turn| change_axes(&mut character, turn));
        character.meshes.iter_mut().for_each(|mesh| mesh.derive_shape_normals(self.keeps_normals));
        let to_joint = DAffine3::from_quat(self.turn.unwrap_or_default()).matrix3 * context.options.scale;
        self.avatar.add_to(&mut character, &joint_of, to_joint, &mut context.warnings);
        Ok(character)
    }

    /// Every node, each followed directly by its descendants.
    pub(super) fn depth_first(&self) -> Result<Vec<usize>> {
        let parents: Vec<Option<usize>> = self.nodes.iter().map(|node| node.parent).collect();
        depth_first(&parents).map_err(|node| {
            Error::new("the hierarchy has a cycle: this node is its own ancestor")
                .at(format!("node {:?}", self.nodes[node].name))
        })
    }

    fn morphed_nodes(&self) -> impl Iterator<Item = usize> {
        self.properties.iter().filter_map(|property| property.morph.and(property.node))
    }

    /// In depth-first order.
    fn kept_nodes(&self) -> Result<Vec<usize>> {
        let mut order: Vec<usize> = self.depth_first()?;
        let mut keep: Vec<bool> = self.nodes.iter().map(|node| node.is_joint).collect();
        // Without a skin nothing tells joints from other nodes, and a clip may leave most of them still.
        let has_skin: bool = self.nodes.iter().any(|node| node.inverse_bind.is_some());
        let is_marked: bool = self.nodes.iter().any(|node| node.is_joint && node.role.is_none());
        let is_animated: bool = self.takes.iter().any(|take| !take.nodes.is_empty());
        if !has_skin && !is_marked && is_animated && self.nodes.len() <= MAX_JOINTS {
            keep.iter_mut().zip(&self.nodes).for_each(|(keep, node)| *keep |= node.may_be_joint);
        }
        let animated = self.takes.iter().flat_map(|take| take.nodes.keys().copied());
        let morphed = self.morphed_nodes();
        animated.chain(morphed).for_each(|node| keep[node] = true);
        for &node in order.iter().rev() {
            if let (true, Some(parent)) = (keep[node], self.nodes[node].parent) {
                keep[parent] = true;
            }
        }
        order.retain(|&node| keep[node]);
        Ok(order)
    }

    fn joints(&self, kept: &[usize], joint_of: &[usize]) -> Vec<Joint> {
        let nodes = || kept.iter().map(|&node| &self.nodes[node]);
        let mut joints: Vec<Joint> = nodes()
            .map(|node| Joint {
                inverse_bind: node.inverse_bind,
                role: node.role.clone(),
                ..Joint::new(&node.name, node.parent.map(|parent| joint_of[parent]), node.rest)
            })
            .collect();
        let mut claims: Vec<(&Node, &mut Joint)> = nodes().zip(&mut joints).collect();
        claims.sort_by_key(|(node, _)| !node.is_joint);
        make_unique(claims.into_iter().map(|(_, joint)| &mut joint.name));
        if joints.is_empty() {
            // A file may animate nothing but curves, or nothing at all, and a skeleton needs a joint.
            joints.push(Joint::new("root", None, Transform::IDENTITY));
        }
        joints
    }

    /// By node. Mesh nodes are told apart among themselves, so one keeps a name that a joint shares.
    /// Morphed ones choose first, so that no curve's name depends on whether meshes are read.
    fn mesh_names(&self) -> BTreeMap<usize, String> {
        let morphed = self.morphed_nodes();
        let mut names: BTreeMap<usize, String> =
            morphed.map(|node| (node, self.nodes[node].name.clone())).collect();
        make_unique(names.values_mut());
        let others = self.meshes.iter().map(|&(node, _)| node).filter(|node| !names.contains_key(node));
        let mut others: Vec<(usize, String)> =
            others.map(|node| (node, self.nodes[node].name.clone())).collect();
        make_unique(names.values_mut().chain(others.iter_mut().map(|(_, name)| name)));
        names.extend(others);
        names
    }

    fn take_meshes(&mut self, names: &BTreeMap<usize, String>, joint_of: &[usize]) -> Vec<Mesh> {
        let nodes =
            Skeleton::new(self.nodes.iter().map(|node| Joint::new("", node.parent, node.rest)).collect());
        let finish = |(node, mut mesh): (usize, Mesh)| {
            mesh.name.clone_from(&names[&node]);
            mesh.keep_joints(&nodes, |node| Some(joint_of[node]).filter(|&joint| joint != usize::MAX));
            mesh
        };
        self.meshes.drain(..).map(finish).collect()
    }

    fn curves(&self, mesh_names: &BTreeMap<usize, String>) -> Vec<Curve> {
        let morphed: BTreeSet<usize> = self.morphed_nodes().collect();
        let curve = |property: &Property| {
            let Some(node) = property.node else { return Curve::new(&property.name, property.rest) };
            let owner: &String =
                if morphed.contains(&node) { &mesh_names[&node] } else { &self.nodes[node].name };
            Curve {
                morph: property.morph.map(|index| MorphTarget { node: owner.clone(), index }),
                ..Curve::new(format!("{owner}.{}", property.name), property.rest)
            }
        };
        let mut curves: Vec<Curve> = self.properties.iter().map(curve).collect();
        make_unique(curves.iter_mut().map(|curve| &mut curve.name));
        curves
    }
}
