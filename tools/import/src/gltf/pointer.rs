//! What a channel animates, by its path or by `KHR_animation_pointer`.

use std::collections::HashMap;

use serde_json::Value;
use sinew_source::Result;
use sinew_source::limits::{MAX_CURVES, check_count};

use super::schema::ChannelTarget;
use crate::scene::{Property, Scene};

pub(super) enum Target<'a> {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    /// All of a node's morph weights.
    Weights(usize),
    /// One morph weight of a node.
    Weight(usize, usize),
    /// Any other number or vector, by its JSON pointer.
    Other(&'a str),
}

impl<'a> Target<'a> {
    /// `None` for a target that only an unknown extension defines.
    pub(super) fn of(target: &'a ChannelTarget) -> Option<Self> {
        let Some(extension) = &target.extensions.pointer else {
            return Self::of_node(target.node?, &target.path);
        };
        let of_node = split_node(&extension.pointer).and_then(|(node, path)| Self::of_node(node, path));
        of_node.or(Some(Self::Other(&extension.pointer)))
    }

    fn of_node(node: usize, path: &str) -> Option<Self> {
        Some(match path {
            "translation" => Self::Translation(node),
            "rotation" => Self::Rotation(node),
            "scale" => Self::Scale(node),
            "weights" => Self::Weights(node),
            _ => Self::Weight(node, path.strip_prefix("weights/")?.parse().ok()?),
        })
    }

    pub(super) fn node(&self) -> Option<usize> {
        match *self {
            Self::Translation(node) | Self::Rotation(node) | Self::Scale(node) => Some(node),
            Self::Weights(node) | Self::Weight(node, _) => Some(node),
            Self::Other(pointer) => split_node(pointer).map(|(node, _)| node),
        }
    }
}

fn split_node(pointer: &str) -> Option<(usize, &str)> {
    let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    Some((node.parse().ok()?, path))
}

/// The properties that pointers have named so far.
pub(super) struct PointerProperties<'a> {
    tree: &'a Value,
    known: HashMap<String, usize>,
}

impl<'a> PointerProperties<'a> {
    pub(super) fn new(tree: &'a Value) -> Self {
        Self { tree, known: HashMap::new() }
    }

    /// Whether `pointer` names a boolean, which is true for any key but 0.
    pub(super) fn is_switch(&self, pointer: &str) -> bool {
        let is_known = |name: &str| {
            ["visible", "selectable", "hoverable"].contains(&name) && !pointer.contains("/extras/")
        };
        self.tree
            .pointer(pointer)
            .map_or_else(|| pointer.rsplit('/').next().is_some_and(is_known), Value::is_boolean)
    }

    /// The property for the number at `pointer`. Its rest value is the document's, or else the
    /// specification's default, or else `fallback`.
    pub(super) fn property(&mut self, pointer: String, fallback: f64, scene: &mut Scene) -> Result<usize> {
        if let Some(&known) = self.known.get(&pointer) {
            return Ok(known);
        }
        check_count(scene.properties.len() + 1, MAX_CURVES, "curves")?;
        let tree: &Value = self.tree;
        let rest: Option<f64> =
            tree.pointer(&pointer).and_then(|value| value.as_f64().or(value.as_bool().map(f64::from)));
        let name: String = curve_name(tree, &pointer);
        scene.properties.push(Property {
            node: None,
            name,
            rest: rest.or(default_value(&pointer)).unwrap_or(fallback),
            morph: None,
        });
        self.known.insert(pointer, scene.properties.len() - 1);
        Ok(scene.properties.len() - 1)
    }
}

/// What glTF and its Khronos extensions give a property that a file leaves out.
fn default_value(pointer: &str) -> Option<f64> {
    #[rustfmt::skip]
    const DEFAULTS: &[(f64, &[&str])] = &[
        (1.0, &[
            "visible", "selectable", "hoverable", "baseColorFactor", "metallicFactor", "roughnessFactor", "scale",
            "strength", "color", "intensity", "emissiveStrength", "specularFactor", "specularColorFactor",
            "attenuationColor", "diffuseFactor", "glossinessFactor", "diffuseTransmissionColorFactor",
        ]),
        (0.0, &[
            "emissiveFactor", "offset", "rotation", "innerConeAngle", "clearcoatFactor", "clearcoatRoughnessFactor",
            "transmissionFactor", "thicknessFactor", "sheenColorFactor", "sheenRoughnessFactor", "iridescenceFactor",
            "anisotropyStrength", "anisotropyRotation", "dispersion", "diffuseTransmissionFactor", "weights",
        ]),
        (0.5, &["alphaCutoff"]),
        (1.5, &["ior"]),
        (1.3, &["iridescenceIor"]),
        (100.0, &["iridescenceThicknessMinimum"]),
        (400.0, &["iridescenceThicknessMaximum"]),
        (std::f64::consts::FRAC_PI_4, &["outerConeAngle"]),
    ];
    let name: &str = pointer.rsplit('/').find(|step| step.parse::<usize>().is_err())?;
    DEFAULTS.iter().find(|(_, names)| names.contains(&name) && !pointer.contains("/extras/")).map(|it| it.0)
}

/// `/nodes/3/extras/grip` becomes `Hand.grip`: the owner's name, then the path inside it.
fn curve_name(tree: &Value, pointer: &str) -> String {
    let mut parts: Vec<String> = Vec::new();
    let mut value: &Value = tree;
    for step in pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")) {
        let index: Option<usize> = step.parse().ok().filter(|_| value.is_array());
        value = index.map_or_else(|| &value[&step], |index| &value[index]);
        match value["name"].as_str().filter(|name| index.is_some() && !name.is_empty()) {
            Some(owner) => parts = vec![owner.to_owned()],
            None if step == "extras" || step == "extensions" => {}
            None => parts.push(step),
        }
    }
    parts.join(".")
}
