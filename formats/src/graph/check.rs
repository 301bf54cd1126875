//! Validating a graph. Afterwards its nodes are a tree of bounded depth, so an update visits each
//! at most once and can neither hang nor overflow the stack.

use super::*;
use crate::error::require;
use crate::layout::LANES;
use crate::skeleton::Skeleton;

pub(super) type Checked = Result<(), PackError>;

/// Checks each of `records`, and that 16 bits can index them.
pub(super) fn each<T: Record>(records: &[T], cause: &'static str, holds: impl Fn(&T) -> bool) -> Checked {
    require::<T>(records.len() <= MAX_GRAPH_RECORDS, MAX_GRAPH_RECORDS, "there are too many")?;
    records.iter().position(|record| !holds(record)).map_or(Ok(()), |index| Err(corrupt::<T>(index, cause)))
}

fn optional<T>(index: u16, table: &[T]) -> bool {
    index == NO_INDEX || usize::from(index) < table.len()
}

pub(super) fn is_length(value: impl Into<f64>) -> bool {
    (0.0..=f64::from(f32::MAX)).contains(&value.into())
}

impl Graph<'_> {
    pub(crate) fn check(&self, skeleton: &Skeleton, clip_count: usize, mask_count: usize) -> Checked {
        self.check_parameters()?;
        self.check_clocks(clip_count)?;
        self.check_blends(mask_count)?;
        self.check_switches(mask_count)?;
        self.check_mirror(skeleton)?;
        self.check_ports()?;
        self.check_matching(clip_count)?;
        self.check_warps()?;
        let nodes = self.tables.nodes;
        let whole = nodes.first().is_some_and(|root| root.depth == 0 && usize::from(root.end) == nodes.len());
        require::<NodeRecord>(whole, 0, "the root doesn't span the nodes")?;
        each(nodes, "its kind, its expression or its details are wrong", |node| self.is_sound(node))?;
        nodes.iter().enumerate().try_for_each(|(index, node)| {
            self.names.check::<NodeRecord>(node.name, index)?;
            require::<NodeRecord>(
                self.spans_its_children(index),
                index,
                "its inputs break the depth-first order",
            )
        })
    }

    fn check_parameters(&self) -> Checked {
        let GraphTables { record, parameters, upkeep, .. } = self.tables;
        let fits = record.smoothed.fits(upkeep)
            && record.triggers.fits(upkeep)
            && parameters.len() <= record.values.into();
        require::<GraphRecord>(fits && record.commands > 0 && record.poses > 0, 0, "its counts are wrong")?;
        each(parameters, "its kind, its numbers or its place are wrong", |parameter| {
            ParameterKind::from_code(parameter.kind).is_some()
                && parameter.goal < record.values
                && [parameter.default, parameter.range[0], parameter.range[1]].iter().all(|n| n.is_finite())
                && is_length(parameter.hold)
        })?;
        for (index, parameter) in parameters.iter().enumerate() {
            self.names.check::<ParameterRecord>(parameter.name, index)?;
        }
        each(upkeep, "its parameter or its frequency is wrong", |upkeep| {
            usize::from(upkeep.parameter) < parameters.len()
                && upkeep.goal < record.values
                && is_length(upkeep.frequency)
        })
    }

    fn check_clocks(&self, clip_count: usize) -> Checked {
        let GraphTables { clocks, players, sync_points, .. } = self.tables;
        each(clocks, "its mode, its steps or its start are wrong", |clock| {
            ClockMode::from_code(clock.mode).is_some()
                && (1..=MAX_SYNC_STEPS).contains(&clock.steps.into())
                && (0.0..=f64::from(clock.steps)).contains(&clock.start)
                && self.is_expression(&clock.driver)
        })?;
        each(players, "its clip, its clock or its steps are wrong", |player| {
            let points = player.steps.of(sync_points);
            usize::from(player.clip) < clip_count
                && optional(player.clock, clocks)
                && is_length(player.period)
                && is_length(player.pace)
                && player.steps.fits(sync_points)
                && points.len() != 1
                && points.len() <= MAX_SYNC_STEPS + 1
                && points.iter().all(|point| is_length(point.0))
                && points.is_sorted_by(|a, b| a.0 <= b.0)
        })
    }

    fn check_blends(&self, mask_count: usize) -> Checked {
        let tables = &self.tables;
        each(tables.inputs, "its weight, its position or its player is wrong", |input| {
            self.is_expression(&input.weight)
                && optional(input.player, tables.players)
                && is_length(input.bias)
                && input.position.iter().all(|coordinate| coordinate.is_finite())
        })?;
        each(tables.spaces, "its expression or its triangles are wrong", |space| {
            self.is_expression(&space.y)
                && space.triangles.fits(tables.triangles)
                && space.hull.fits(tables.edges)
        })?;
        each(tables.triangles, "a corner is repeated", |triangle| {
            triangle.corners.is_sorted_by(|a, b| a < b)
        })?;
        each(tables.edges, "an end is repeated", |edge| edge.0[0] < edge.0[1])?;
        each(tables.gates, "its duration, its value or its mask is wrong", |gate| {
            is_length(gate.duration)
                && gate.value < tables.record.values
                && has_mask(mask_count, gate.durations)
        })?;
        each(tables.layers, "its weight, its mode or its mask is wrong", |layer| {
            self.is_expression(&layer.weight)
                && LayerMode::from_code(layer.mode).is_some()
                && (0.0..=1.0).contains(&layer.root_motion)
                && optional(layer.gate, tables.gates)
                && has_mask(mask_count, layer.mask)
        })
    }

    fn check_switches(&self, mask_count: usize) -> Checked {
        let GraphTables { switches, states, transitions, .. } = self.tables;
        each(switches, "its default transition is missing", |switch| {
            (switch.default as usize) < transitions.len()
        })?;
        each(states, "its transitions are missing", |state| state.transitions.fits(transitions))?;
        for (index, state) in states.iter().enumerate() {
            self.names.check::<StateRecord>(state.name, index)?;
        }
        each(transitions, "its condition or its blend is wrong", |transition| {
            let blend = transition.blend;
            self.is_expression(&transition.condition)
                && is_length(blend.duration)
                && blend.bezier.iter().all(|control| (0.0..=1.0).contains(control))
                && BlendMode::from_code(blend.mode).is_some()
                && Easing::from_code(blend.easing).is_some()
                && has_mask(mask_count, blend.durations)
        })
    }

    fn check_ports(&self) -> Checked {
        let GraphTables { nodes, slots, pose_inputs, reporters, .. } = self.tables;
        require::<SlotRecord>(
            slots.len().max(pose_inputs.len()) <= MAX_PORTS,
            MAX_PORTS,
            "there are too many",
        )?;
        each(slots, "its node is missing", |slot| usize::from(slot.node) < nodes.len())?;
        slots
            .iter()
            .enumerate()
            .try_for_each(|(index, slot)| self.names.check::<SlotRecord>(slot.name, index))?;
        for (index, input) in pose_inputs.iter().enumerate() {
            self.names.check::<PoseInputRecord>(input.0, index)?;
        }
        each(reporters, "its node is no machine that reports", |reporter| {
            nodes.get(usize::from(reporter.0)).is_some_and(|node| node.is_switch() && node.reported > 0)
        })
    }

    fn check_mirror(&self, skeleton: &Skeleton) -> Checked {
        let tables = &self.tables;
        let Some(mirror) = tables.mirror else { return Ok(()) };
        let (part, fixed) = (skeleton.layout().moving, skeleton.layout().fixed);
        let rows = if tables.fixed_mirror_rows.is_empty() { part.rows() } else { skeleton.pose_rows() };
        let holds = mirror.axis < 3
            && [0, MirrorRecord::constant_rows(fixed)].contains(&tables.fixed_mirror_rows.len())
            && tables.mirror_rows.len() == MirrorRecord::constant_rows(part)
            && tables.mirror_sources.len() == rows
            && tables.mirror_sources.iter().flat_map(|row| row.0).all(|at| (at as usize) < LANES * rows)
            && tables.mirror_joints.len() == skeleton.joint_count()
            && tables.mirror_joints.iter().all(|joint| (joint.0 as usize) < skeleton.joint_count());
        require::<MirrorRecord>(holds, 0, "it doesn't match the skeleton")
    }

    /// Whether it leaves one value, within the stack, and reads only parameters that exist.
    pub(super) fn is_expression(&self, expression: &Term) -> bool {
        let steps = expression.steps(self.tables.terms);
        let height = steps.iter().take(MAX_EXPRESSION_TERMS).try_fold(0_usize, |height, step| {
            let operator = Operator::from_code(step.operator).filter(|found| *found != Operator::Program)?;
            let reads = matches!(operator, Operator::Parameter | Operator::Trigger);
            let height = height.checked_sub(operator.operands())? + 1;
            let exists = !reads || (step.argument as usize) < self.tables.parameters.len();
            (exists && height <= MAX_EXPRESSION_STACK).then_some(height)
        });
        height == Some(1) && steps.len() <= MAX_EXPRESSION_TERMS
    }

    fn is_sound(&self, node: &NodeRecord) -> bool {
        let (tables, detail) = (&self.tables, usize::from(node.detail));
        let has_inputs = node.items.len > 0 && node.items.fits(tables.inputs);
        let details = match NodeKind::from_code(node.kind) {
            None => false,
            Some(NodeKind::Empty | NodeKind::Speed) => true,
            Some(NodeKind::Clip) => detail < tables.players.len(),
            Some(NodeKind::Blend | NodeKind::Line) => has_inputs,
            Some(NodeKind::Plane) => has_inputs && detail < tables.spaces.len(),
            Some(NodeKind::Select | NodeKind::Machine) => {
                node.items.fits(tables.states)
                    && tables.switches.get(detail).is_some_and(|switch| switch.entry < node.items.len)
            }
            Some(NodeKind::Layers) => node.items.fits(tables.layers),
            Some(NodeKind::Mirror) => tables.mirror.is_some() && optional(node.detail, tables.gates),
            Some(NodeKind::Slot) => detail < tables.slots.len(),
            Some(NodeKind::PoseInput) => detail < tables.pose_inputs.len(),
            Some(NodeKind::Match) => detail < tables.matching.matchers.len(),
        };
        details
            && node.reported <= tables.record.values
            && usize::from(node.depth) < MAX_GRAPH_DEPTH
            && self.is_expression(&node.value)
    }

    /// Whether the children of a node, each with its descendants, exactly fill its range.
    fn spans_its_children(&self, index: usize) -> bool {
        let nodes = self.tables.nodes;
        let end = self.tables.children(index).try_fold(index + 1, |next, child| {
            let record = nodes.get(child).filter(|record| record.depth == nodes[index].depth + 1)?;
            (child == next && usize::from(record.end) > child).then_some(record.end.into())
        });
        end == Some(nodes[index].end.into())
    }
}

fn has_mask(mask_count: usize, mask: u8) -> bool {
    mask == NO_MASK || usize::from(mask) < mask_count
}

impl GraphTables<'_> {
    /// The nodes that node `index` plays.
    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        use NodeKind::*;
        let node = self.nodes.get(index).copied().unwrap_or_default();
        let kind = NodeKind::from_code(node.kind).unwrap_or(Empty);
        let items = |has: bool| if has { node.items } else { Span::default() };
        let inputs = items(matches!(kind, Blend | Line | Plane)).of(self.inputs).iter();
        let (states, layers) =
            (items(node.is_switch()).of(self.states), items(kind == Layers).of(self.layers));
        (matches!(kind, Layers | Speed | Mirror | Match).then_some(index + 1).into_iter())
            .chain(inputs.map(|input| input.node.into()))
            .chain(states.iter().map(|state| state.node.into()))
            .chain(layers.iter().map(|layer| layer.node.into()))
    }
}
