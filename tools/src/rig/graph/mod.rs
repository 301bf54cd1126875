//! `[graph]`: the root node, with `[graph.parameters]` and `[graph.nodes]`.

mod machine;
mod matching;
mod node;
mod parameters;
pub(super) mod script;

use std::sync::Arc;

use super::{Kind, Rig, Table, Value};
use crate::Result;
use crate::rig::keys::keys;
use crate::source::graph::{Graph, Origin, Text};

keys! {
    /// The root node of the animation graph.
    pub(crate) static KEYS as "`[graph]`" in "graphs.md" with node::KEYS {
        /// The values that the game sets. Each is a type, or a table that says more.
        parameters: Each(&Any(&[parameters::TYPE, Of(&parameters::KEYS)])),
        /// Nodes that other nodes play by name.
        nodes: Each(&Any(&[Text, Of(&node::KEYS)])),
    }
}

pub(super) fn read(root: &Table, feet: &[usize], rig: &mut Rig) -> Result<()> {
    let Some(whole) = root.get("graph") else { return Ok(()) };
    let mut reader =
        node::Reader { character: &rig.character, feet, first_mirror: None, matches_motion: false };
    let (mut root, table) = reader.item(whole, &KEYS.own_names())?;
    let Some(table) = table else { return Err(whole.expected("a table")) };
    root.name.get_or_insert_with(|| "root".into());
    let parameters = table.entries("parameters")?.iter().map(|(name, value)| parameters::read(name, value));
    let parameters = parameters.collect::<Result<_>>()?;
    let nodes = table.entries("nodes")?.iter().map(|(name, value)| Ok((name.text()?, reader.node(value)?)));
    let nodes = nodes.collect::<Result<_>>()?;
    let node::Reader { first_mirror, matches_motion, .. } = reader;
    let mirror = first_mirror.map(|user| rig.mirror(&user)).transpose()?;
    rig.matches_motion = matches_motion;
    rig.character.graph = Some(Graph { parameters, root, nodes, mirror });
    Ok(())
}

impl Value {
    fn origin(&self) -> Origin {
        let value: Self = self.clone();
        Origin(Some(Arc::new(move |bytes, cause| match bytes {
            Some(bytes) => value.error_within(bytes, cause),
            None => value.error(cause),
        })))
    }

    fn text(&self) -> Result<Text> {
        Ok(Text { text: self.str()?.into(), origin: self.origin() })
    }

    /// A number or a bool needs no quotes.
    fn expression(&self) -> Result<Text> {
        let text: String = match self.kind() {
            Kind::String(text) => text.clone(),
            Kind::Number(_) => self.number()?.to_string(),
            Kind::Bool(truth) => truth.to_string(),
            _ => return Err(self.expected("a number, or an expression in quotes")),
        };
        Ok(Text { text, origin: self.origin() })
    }

    fn int(&self) -> Result<f64> {
        self.number_that("a whole number within ±16,777,216", |it| {
            it.fract() == 0.0 && it.abs() <= 16_777_216.0
        })
    }
}
