//! The hierarchy, the bind pose and the blend shapes.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use sinew_source::limits::{MAX_CURVES, check_count};
use sinew_source::{Result, Transform};

use super::names::Names;
use super::{quaternion, vector};
use crate::scene::{Node, Property, Scene};

/// Which of the scene's properties the file's elements drive.
#[derive(Default)]
pub(super) struct PropertySources {
    /// By the element id of a blend channel. Every instance of its mesh has a weight for it.
    pub morphs: HashMap<u32, Vec<usize>>,
    /// By node, property name and component.
    pub user: HashMap<(usize, String, usize), usize>,
}

/// A scene without takes. Its nodes have the indices of the file's, where parents come first.
pub(super) fn read(file: &ufbx::Scene, names: &Names) -> Result<(Scene, PropertySources)> {
    let (mut scene, mut sources) = (Scene::default(), PropertySources::default());
    for (index, node) in file.nodes.iter().enumerate() {
        let parent = node.parent.as_ref().filter(|parent| !parent.is_root).map(|parent| index_of(parent));
        let local: ufbx::Transform = node.local_transform;
        let rest = Transform {
            translation: vector(local.translation),
            rotation: quaternion(local.rotation),
            scale: vector(local.scale),
        };
        scene.nodes.push(Node {
            is_joint: node.bone.is_some(),
            may_be_joint: !node.is_root && node.camera.is_none() && node.light.is_none(),
            ..Node::new(names.of(&node.element), parent, rest)
        });

        // A channel with in-between shapes is still one weight: its mesh chooses among them.
        let deformers = node.mesh.iter().flat_map(|mesh| &mesh.blend_deformers);
        let channels =
            deformers.flat_map(|deformer| deformer.channels.iter().map(move |channel| (deformer, channel)));
        for (target, (deformer, channel)) in channels.enumerate() {
            check_count(scene.properties.len() + 1, MAX_CURVES, "blend shapes")?;
            sources.morphs.entry(channel.element.element_id).or_default().push(scene.properties.len());
            let name: String = shape_name(&names.of(&channel.element), &names.of(&deformer.element))
                .map_or_else(|| target.to_string(), str::to_owned);
            scene.properties.push(Property {
                node: Some(index),
                name,
                rest: channel.weight,
                morph: Some(target),
            });
        }
    }
    for cluster in &file.skin_clusters {
        let Some(bone) = &cluster.bone_node else { continue };
        let node: &mut Node = &mut scene.nodes[index_of(bone)];
        node.is_joint = true;
        // Skins are bound in the scene's space, which all meshes share whatever their geometric transforms.
        let inverse_bind: DAffine3 = affine(&cluster.bind_to_world).inverse();
        node.inverse_bind = node.inverse_bind.or(Some(inverse_bind).filter(DAffine3::is_finite));
    }
    Ok((scene, sources))
}

/// Without the deformer's name, which Maya puts in front.
fn shape_name<'a>(name: &'a str, deformer: &str) -> Option<&'a str> {
    let bare: Option<&str> = name.strip_prefix(deformer).and_then(|rest| rest.strip_prefix('.'));
    Some(bare.unwrap_or(name)).filter(|name| !name.is_empty())
}

pub(super) fn index_of(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

pub(super) fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols(
        DVec3::new(m.m00, m.m10, m.m20),
        DVec3::new(m.m01, m.m11, m.m21),
        DVec3::new(m.m02, m.m12, m.m22),
        DVec3::new(m.m03, m.m13, m.m23),
    )
}
