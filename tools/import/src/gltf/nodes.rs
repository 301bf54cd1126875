//! The hierarchy, the skins and the morph targets.

use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::accessor::Numbers;
use super::buffers::Reader;
use super::entry;
use super::schema::{self, Document, Mesh, Skin};
use sinew_source::limits::{MAX_CURVES, check_count};
use crate::scene::{Node, Property, Scene};
use sinew_source::{Key, Transform};
use sinew_source::{Error, Result, Warning};

/// A scene without takes. Its properties are the morph weights, ordered by node.
pub(super) fn read(reader: &mut Reader) -> Result<Scene> {
    let document: &Document = reader.document;
    let mut scene = Scene::default();
    for (index, node) in document.nodes.iter().enumerate() {
        let rest: Transform = rest_transform(node, index, &mut reader.context.warnings);
        scene.nodes.push(Node::new(node.name.clone().unwrap_or_default(), None, rest));
    }
    let target_counts: Vec<usize> = document.meshes.iter().map(target_count).collect();
    for index in 0..document.nodes.len() {
        adopt_children(document, index, &mut scene)
            .and_then(|()| add_morph_weights(document, index, &target_counts, &mut scene))
            .map_err(|error| error.at(format!("nodes[{index}]")))?;
    }
    for (index, skin) in document.skins.iter().enumerate() {
        bind_skin(reader, skin, &mut scene).map_err(|error| error.at(format!("skins[{index}]")))?;
    }
    Ok(scene)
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
    let weights: &[f64] = node.weights.as_ref().unwrap_or(&mesh.weights);
    scene.properties.extend((0..target_counts[mesh_index]).map(|target| Property {
        node: Some(index),
        name: mesh.extras["targetNames"][target].as_str().map_or_else(|| target.to_string(), str::to_owned),
        rest: weights.get(target).copied().unwrap_or(0.0),
        morph: Some(target),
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
