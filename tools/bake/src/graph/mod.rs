//! Checks a source graph, and compiles it into the flat tables of a pack.

mod expression;
mod host;
mod layers;
mod lift_offs;
mod machine;
mod markers;
mod matching;
mod mirror;
mod nodes;
mod parameters;
mod spaces;
mod summary;
mod sync;
mod tables;
mod warps;

use std::collections::{HashMap, HashSet};

pub(super) use mirror::mirrored_partner;
use nodes::Context;
use sinew_formats::records::{GraphRecord, LayerMode, LayerRecord, NO_MASK, NodeKind};
use sinew_formats::{ClipKind, PackWriter};
use sinew_source::edit::Mirror;
use sinew_source::graph::{Graph, Node, Origin, Text};
use sinew_source::{Character, Result, Warning};
use tables::Tables;

use super::channel::{Channel, Kind};
use super::layout::Layout;
use super::matching::{BakedDatabase, Recipe};

/// The most poses that the commands of a character can stack.
const MAX_POSES: usize = 64;

/// A graph that only waits for the layout of a pose.
pub(super) struct CompiledGraph {
    record: GraphRecord,
    tables: Tables,
    databases: Vec<BakedDatabase>,
    /// If it has a mirror node.
    pub mirror: Option<Mirror>,
    pub warnings: Vec<Warning>,
}

struct Compiler<'a> {
    character: &'a Character,
    graph: &'a Graph,
    named: HashMap<&'a str, &'a Node>,
    /// The named nodes that are being compiled, outermost first.
    open: Vec<&'a str>,
    used: HashSet<&'a str>,
    tables: Tables,
    record: GraphRecord,
    groups: sync::Groups,
    /// How often each label has been made into a key.
    labels: HashMap<String, u64>,
    /// The names of the slots so far, and of the pose inputs.
    slots: Vec<&'a str>,
    pose_inputs: Vec<&'a str>,
    /// For the databases of the matching nodes so far.
    recipes: Vec<Recipe<'a>>,
    mirror: Option<Mirror>,
    warnings: Vec<Warning>,
}

impl CompiledGraph {
    pub fn new(character: &Character, graph: &Graph) -> Result<Self> {
        let mut compiler = Compiler::new(character, graph)?;
        let root = compiler.node(&graph.root, &Context::root())?.whole();
        let origin: &Origin = &graph.root.origin;
        if root.kind.is_some_and(|kind| kind != ClipKind::Pose) {
            return Err(origin
                .error("the graph plays only additive clips")
                .with_help("make them layers over a base"));
        }
        let too_many = || {
            origin
                .error(format!("the graph can need {} commands at once, but the limit is 255", root.commands))
        };
        compiler.record.commands = root.commands.try_into().map_err(|_| too_many())?;
        if root.poses > MAX_POSES {
            return Err(origin.error(format!("the graph can hold more than {MAX_POSES} poses at once")));
        }
        compiler.record.poses = root.poses as u8;
        compiler.finish_sync(origin)?;
        compiler.check_unused()?;
        let Compiler { record, tables, mirror, mut warnings, recipes, .. } = compiler;
        let databases =
            recipes.iter().map(|recipe| recipe.bake(character, &mut warnings)).collect::<Result<_>>()?;
        // A node that is used twice is compiled twice.
        let mut seen = HashSet::new();
        warnings.retain(|warning| seen.insert(warning.to_string()));
        Ok(Self { record, tables, databases, mirror, warnings })
    }

    pub fn write(&self, layout: &Layout, writer: &mut PackWriter) {
        writer.push(&[self.record]);
        self.tables.write(writer);
        self.databases.iter().for_each(|database| database.write(writer));
        // Only what the host plays can take a fixed channel away from rest.
        let has_ports: bool = !(self.tables.slots.is_empty() && self.tables.pose_inputs.is_empty());
        self.mirror.iter().for_each(|found| mirror::write(found, layout, has_ports, writer));
    }

    /// The rotations that overlays in mesh space change, whatever the clips do: those where a mask's weight steps.
    pub fn channels(&self, character: &Character) -> Vec<Channel> {
        let layers =
            Vec::from_iter(self.tables.layers.iter().filter(|it| it.mode == LayerMode::MeshOverlay as u8));
        // A slot can play a clip under any mask.
        let is_slot =
            |layer: &LayerRecord| self.tables.nodes[usize::from(layer.node)].kind == NodeKind::Slot as u8;
        let masks = (0..)
            .zip(&character.masks)
            .filter(|(mask, _)| layers.iter().any(|it| it.mask == *mask || is_slot(it)));
        let steps = masks.flat_map(|(_, mask): (u8, _)| {
            let joints = character.skeleton.joints.iter().enumerate();
            joints.filter(|(index, it)| {
                it.parent.is_some_and(|parent| mask.joints[parent] != mask.joints[*index])
            })
        });
        steps.map(|(index, _)| Channel { kind: Kind::Rotation, index }).collect()
    }
}

impl<'a> Compiler<'a> {
    fn new(character: &'a Character, graph: &'a Graph) -> Result<Self> {
        let mut named = HashMap::new();
        if let Some((name, _)) =
            graph.nodes.iter().find(|(name, node)| named.insert(&*name.text, node).is_some())
        {
            return Err(name.origin.error(format!("there are two nodes named {:?}", name.text)));
        }
        let mut compiler = Self {
            character,
            graph,
            named,
            open: Vec::new(),
            used: HashSet::new(),
            tables: Tables::default(),
            record: GraphRecord::default(),
            groups: sync::Groups::default(),
            labels: HashMap::new(),
            slots: Vec::new(),
            pose_inputs: Vec::new(),
            recipes: Vec::new(),
            mirror: None,
            warnings: Vec::new(),
        };
        compiler.parameters()?;
        Ok(compiler)
    }

    /// A node that nothing plays is left out, but its mistakes are still found.
    fn check_unused(&mut self) -> Result<()> {
        let mut spare = Self::new(self.character, self.graph)?;
        for (name, _) in self.graph.nodes.iter().filter(|(name, _)| !self.used.contains(&*name.text)) {
            if !spare.used.contains(&*name.text) {
                spare.play(name, &Context::root())?;
            }
            self.warnings.push(name.origin.error(format!("nothing plays the node {:?}", name.text)));
        }
        Ok(())
    }

    /// What a pack swap knows a clock or a machine by. It survives edits elsewhere in the graph.
    fn key(&mut self, label: &str) -> u64 {
        let count: &mut u64 = self.labels.entry(label.into()).or_default();
        *count += 1;
        xxhash_rust::xxh3::xxh3_64_with_seed(label.as_bytes(), *count)
    }

    fn mask(&self, name: Option<&Text>) -> Result<u8> {
        let names = self.character.masks.iter().map(|mask| mask.name.as_str());
        name.map_or(Ok(NO_MASK), |name| Ok(name.index_in("mask", names)? as u8))
    }
}

fn seconds(value: f64, origin: &Origin) -> Result<f32> {
    let valid = value >= 0.0 && (value as f32).is_finite();
    if valid { Ok(value as f32) } else { Err(origin.error(format!("{value} can't be a length of time"))) }
}
