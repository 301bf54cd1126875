//! The hierarchy, the skins and the morph targets.

use glam::{DAffine3, DMat4, DQuat, DVec3};
use sinew_source::limits::{MAX_CURVES, check_count};
use sinew_source::{Error, Key, Result, Transform, Warning};

use super::accessor::Numbers;
use super::buffers::Reader;
use super::entry;
use super::schema::{self, Document, Mesh, Skin};
use crate::scene::{Node, Property, Scene};

/// A scene without takes. Its properties are the morph weights, ordered by node.
pub(super) fn read(reader: &mut Reader) -> Result<(Scene, Vec<Shown>)> {
    let document: &Document = reader.document;
    let mut scene = Scene { keeps_normals: true, ..Scene::default() };
    for (index, node) in document.nodes.iter().enumerate() {
        let rest: Transform = rest_transform(node, index, &mut reader.context.warnings);
        scene.nodes.push(Node::new(node.name.clone().unwrap_or_default(), None, rest));
    }
    let at_node = |index: usize| move |error: Error| error.at(format!("nodes[{index}]"));
    for index in 0..document.nodes.len() {
        adopt_children(document, index, &mut scene).map_err(at_node(index))?;
    }
    let shown: Vec<Shown> = shown(document, &scene)?;
    let target_counts: Vec<usize> = document.meshes.iter().map(target_count).collect();
    // For each skin, whether a node of the scene uses it, and whether any other does.
    let mut users: Vec<[bool; 2]> = vec![[false; 2]; document.skins.len()];
    for (index, node) in document.nodes.iter().enumerate() {
        let is_shown: bool = shown[index] == Shown::Yes;
        let is_prop: bool = ["/camera", "/extensions/KHR_lights_punctual"]
            .iter()
            .any(|it| reader.tree["nodes"][index].pointer(it).is_some());
        scene.nodes[index].may_be_joint = is_shown && !is_prop;
        node.skin
            .and_then(|skin| users.get_mut(skin))
            .into_iter()
            .for_each(|users| users[usize::from(!is_shown)] = true);
        if is_shown {
            add_morph_weights(document, index, &target_counts, &mut scene).map_err(at_node(index))?;
        }
    }
    for (index, skin) in document.skins.iter().enumerate().filter(|&(index, _)| users[index] != [false, true])
    {
        bind_skin(reader, skin, &mut scene).map_err(|error| error.at(format!("skins[{index}]")))?;
    }
    Ok((scene, shown))
}

/// Whether a node is in the scene that the file shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    Yes,
    InOtherScene,
    InNoScene,
}

/// A file that lists no nodes in its scene shows them all.
fn shown(document: &Document, scene: &Scene) -> Result<Vec<Shown>> {
    let chosen = document.scenes.get(document.scene.unwrap_or(0)).filter(|chosen| !chosen.nodes.is_empty());
    let Some(chosen) = chosen else { return Ok(vec![Shown::Yes; scene.nodes.len()]) };
    let mut shown: Vec<Shown> = vec![Shown::InNoScene; scene.nodes.len()];
    let others =
        document.scenes.iter().flat_map(|other| &other.nodes).map(|&node| (node, Shown::InOtherScene));
    for (node, state) in others.chain(chosen.nodes.iter().map(|&node| (node, Shown::Yes))) {
        shown.get_mut(node).into_iter().for_each(|own| *own = state);
    }
    for node in scene.depth_first()? {
        let above = scene.nodes[node].parent.map(|parent| shown[parent]);
        shown[node] = above
            .filter(|&above| shown[node] != Shown::Yes && above != Shown::InNoScene)
            .unwrap_or(shown[node]);
    }
    Ok(shown)
}

fn rest_transform(node: &schema::Node, index: usize, warnings: &mut Vec<Warning>) -> Transform {
    let matrix: Option<DAffine3> = node.matrix.map(|numbers| to_affine(&numbers));
    // Some exporters write an identity matrix beside the parts that they mean.
    let Some(matrix) = matrix.filter(|&matrix| matrix != DAffine3::IDENTITY) else {
        return Transform {
            translation: node.translation.map_or(DVec3::ZERO, DVec3::from_array),
            rotation: node.rotation.map_or(DQuat::IDENTITY, DQuat::from_array).settled(),
            scale: node.scale.map_or(DVec3::ONE, DVec3::from_array),
        };
    };
    let rest = Transform::from_affine(matrix);
    if !rest.to_affine().abs_diff_eq(matrix, 1e-3 * rest.scale.abs().max_element()) {
        let warning = Warning::new("its matrix has shear, which glTF forbids; the shear is dropped");
        warnings.push(warning.at(format!("nodes[{index}]")));
    }
    rest
}

fn to_affine(columns: &[f64]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_slice(columns))
}

fn adopt_children(document: &Document, parent: usize, scene: &mut Scene) -> Result<()> {
    for &child in &document.nodes[parent].children {
        entry(&document.nodes, child, "nodes")?;
        if let Some(other) = scene.nodes[child].parent.replace(parent).filter(|&other| other != parent) {
            return Err(Error::new(format!(
                "nodes[{child}] is already a child of nodes[{other}]: a hierarchy has no cycles or shared nodes"
            )));
        }
    }
    Ok(())
}

fn target_count(mesh: &Mesh) -> usize {
    mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
}

fn add_morph_weights(
    document: &Document,
    index: usize,
    target_counts: &[usize],
    scene: &mut Scene,
) -> Result<()> {
    let node: &schema::Node = &document.nodes[index];
    let Some(mesh_index) = node.mesh else { return Ok(()) };
    let mesh: &Mesh = entry(&document.meshes, mesh_index, "meshes")?;
    check_count(scene.properties.len() + target_counts[mesh_index], MAX_CURVES, "morph targets")?;
    let extras =
        Vec::from_iter([&mesh.extras].into_iter().chain(mesh.primitives.first().map(|it| &it.extras)));
    let weights: &[f64] = node.weights.as_ref().unwrap_or(&mesh.weights);
    scene.properties.extend((0..target_counts[mesh_index]).map(|target| {
        Property {
            node: Some(index),
            name: extras
                .iter()
                .find_map(|extras| extras["targetNames"][target].as_str())
                .map_or_else(|| target.to_string(), str::to_owned),
            rest: weights.get(target).copied().unwrap_or(0.0),
            morph: Some(target),
        }
    }));
    Ok(())
}

/// One per joint of the skin.
pub(super) fn inverse_binds(reader: &mut Reader, skin: &Skin) -> Result<Vec<DAffine3>> {
    let count: usize = skin.joints.len();
    let Some(accessor) = skin.inverse_bind_matrices else {
        reader.context.budget.spend::<DAffine3>(count)?;
        return Ok(vec![DAffine3::IDENTITY; count]);
    };
    let Numbers { values, width } = reader.numbers(accessor)?;
    if width != 16 || values.len() < 16 * count {
        return Err(Error::new(format!(
            "inverseBindMatrices must hold a MAT4 for each of the {count} joints"
        )));
    }
    Ok(values.chunks_exact(16).take(count).map(to_affine).collect())
}

/// The skeleton takes a joint's first bind matrix. Each mesh keeps those of its own skin.
fn bind_skin(reader: &mut Reader, skin: &Skin, scene: &mut Scene) -> Result<()> {
    for (&joint, matrix) in skin.joints.iter().zip(inverse_binds(reader, skin)?) {
        entry(&scene.nodes, joint, "nodes")?;
        let node: &mut Node = &mut scene.nodes[joint];
        node.is_joint = true;
        node.inverse_bind.get_or_insert(matrix);
    }
    Ok(())
}
