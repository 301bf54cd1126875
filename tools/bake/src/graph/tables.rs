//! The tables of a graph, while they grow.

use sinew_formats::PackWriter;
use sinew_formats::records::matching::{MatcherRecord, TagRecord};
use sinew_formats::records::{
    ClockRecord, DistanceLeft, EdgeRecord, GaitWarpRecord, GateRecord, InputRecord, LayerRecord,
    MAX_GRAPH_RECORDS, NodeRecord, ParameterRecord, PlayerRecord, PoseInputRecord, ReporterRecord,
    SlotRecord, SpaceRecord, Span, StateRecord, StopRecord, SwitchRecord, SyncPoint, Term, TransitionRecord,
    TriangleRecord, UpkeepRecord,
};
use sinew_source::Result;
use sinew_source::graph::Origin;

#[derive(Default)]
pub(super) struct Tables {
    /// The text that the records' names point into, until it joins the pack's.
    names: String,
    pub parameters: Vec<ParameterRecord>,
    pub upkeep: Vec<UpkeepRecord>,
    pub terms: Vec<Term>,
    pub nodes: Vec<NodeRecord>,
    pub inputs: Vec<InputRecord>,
    pub players: Vec<PlayerRecord>,
    pub clocks: Vec<ClockRecord>,
    pub sync_points: Vec<SyncPoint>,
    pub spaces: Vec<SpaceRecord>,
    pub triangles: Vec<TriangleRecord>,
    pub edges: Vec<EdgeRecord>,
    pub layers: Vec<LayerRecord>,
    pub gates: Vec<GateRecord>,
    pub switches: Vec<SwitchRecord>,
    pub states: Vec<StateRecord>,
    pub transitions: Vec<TransitionRecord>,
    pub slots: Vec<SlotRecord>,
    pub pose_inputs: Vec<PoseInputRecord>,
    pub reporters: Vec<ReporterRecord>,
    pub matchers: Vec<MatcherRecord>,
    pub tags: Vec<TagRecord>,
    pub gait_warps: Vec<GaitWarpRecord>,
    pub stops: Vec<StopRecord>,
    pub distances_left: Vec<DistanceLeft>,
}

/// Appends `records`, as long as 16 bits can index the table.
pub(super) fn extend<T: Copy>(table: &mut Vec<T>, records: &[T], origin: &Origin) -> Result<Span> {
    let span = Span { start: table.len() as u32, len: records.len() as u32 };
    table.extend_from_slice(records);
    if table.len() > MAX_GRAPH_RECORDS {
        let error = origin
            .error(format!("the graph has more than {MAX_GRAPH_RECORDS} nodes, transitions or other parts"));
        return Err(error.with_help("a named node counts once for each place that plays it"));
    }
    Ok(span)
}

pub(super) fn push<T: Copy>(table: &mut Vec<T>, record: T, origin: &Origin) -> Result<u16> {
    Ok(extend(table, &[record], origin)?.start as u16)
}

impl Tables {
    pub fn name(&mut self, name: &str) -> Span {
        self.names.push_str(name);
        Span { start: (self.names.len() - name.len()) as u32, len: name.len() as u32 }
    }

    pub fn write(&self, writer: &mut PackWriter) {
        fn renamed<T: Copy>(records: &[T], base: u32, name: impl Fn(&mut T) -> &mut Span) -> Vec<T> {
            let mut records: Vec<T> = records.to_vec();
            records.iter_mut().for_each(|record| name(record).start += base);
            records
        }
        let base: u32 = writer.push_name(&self.names).start;
        writer.push(&renamed(&self.parameters, base, |record| &mut record.name));
        writer.push(&renamed(&self.nodes, base, |record| &mut record.name));
        writer.push(&renamed(&self.states, base, |record| &mut record.name));
        writer.push(&renamed(&self.transitions, base, |record| &mut record.text));
        writer.push(&renamed(&self.slots, base, |record| &mut record.name));
        writer.push(&renamed(&self.pose_inputs, base, |record| &mut record.0));
        writer.push(&renamed(&self.tags, base, |record| &mut record.name));
        writer.push(&self.matchers);
        writer.push(&self.gait_warps);
        writer.push(&self.stops);
        writer.push(&self.distances_left);
        writer.push(&self.reporters);
        writer.push(&self.upkeep);
        writer.push(&self.terms);
        writer.push(&self.inputs);
        writer.push(&self.players);
        writer.push(&self.clocks);
        writer.push(&self.sync_points);
        writer.push(&self.spaces);
        writer.push(&self.triangles);
        writer.push(&self.edges);
        writer.push(&self.layers);
        writer.push(&self.gates);
        writer.push(&self.switches);
    }
}
