//! Drives a pack's graph as a player might, and lists what would look wrong. It is behind `sinew check`.

mod clips;
mod feet;
mod input;
mod pops;

use std::collections::{BTreeMap, BTreeSet};

use glam::Affine3A;
use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{
    CharacterId, CrowdDef, FootPlacement, Graph, GroundHit, Matrix3x4, OutputKind, Pack, PlayingClip,
    RootMotionMode, Value, World, WorldDef,
};

use crate::{Error, Result};

const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// What can be wrong, in the order of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// A planted foot moves along the floor. The amount is the metres in one step.
    FootSlide,
    /// A joint jumps. The amount is the metres by which it misses where it was heading.
    Pop,
    /// The amount is in metres.
    SoleUnderFloor,
    /// A cycle nearly stands still at its seam. The amount is its speed there, as a share of that around it.
    LoopStall,
    UnreachedState,
}

impl Fault {
    /// Its name in reports.
    pub fn key(self) -> &'static str {
        match self {
            Self::FootSlide => "foot_slide",
            Self::Pop => "pop",
            Self::SoleUnderFloor => "sole_under_floor",
            Self::LoopStall => "loop_stall",
            Self::UnreachedState => "unreached_state",
        }
    }
}

/// The worst case of one fault, of one subject, in one set of states.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub fault: Fault,
    /// A joint, a clip or a state.
    pub subject: String,
    pub amount: f64,
    /// How often it was seen.
    pub count: usize,
    /// When it was worst. A state that was never reached has none.
    pub moment: Option<Moment>,
}

impl Finding {
    /// Its amount, with its unit.
    pub fn worst(&self) -> String {
        format!("{:.1} {}", 100.0 * self.amount, if self.fault == Fault::LoopStall { "%" } else { "cm" })
    }
}

/// What shows a finding.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    /// Seconds into the run.
    pub time: f64,
    /// Each playing machine's node, and its state.
    pub states: Vec<(usize, usize)>,
    /// As the graph saw them.
    pub parameters: Vec<Value>,
}

/// The character after one frame.
struct Frame<'f, 'p> {
    world: &'f World<'p>,
    id: CharacterId,
    /// In the world.
    joints: Vec<Affine3A>,
    clips: Vec<PlayingClip>,
}

/// A fault, its subject and its amount, as seen in one frame.
type Sighting<'p> = (Fault, &'p str, f64);

/// Plays `seconds` of input from `seed` on a level floor, with feet placed if the pack has `[feet]`.
/// # Errors
/// If the pack has no graph.
pub fn run(pack: &Pack, seconds: f64, seed: u64) -> Result<Vec<Finding>> {
    Ok(play(pack, seconds, seed, false)?.0)
}

/// As [`run`], with a recording of it, whose times are those of the findings.
/// # Errors
/// As [`run`].
pub fn run_and_record(pack: &Pack, seconds: f64, seed: u64) -> Result<(Vec<Finding>, Vec<u8>)> {
    play(pack, seconds, seed, true)
}

fn play(pack: &Pack, seconds: f64, seed: u64, records: bool) -> Result<(Vec<Finding>, Vec<u8>)> {
    let graph: &Graph = pack.graph().ok_or_else(|| Error::new("the pack has no graph"))?;
    let survey = clips::Survey::new(pack)?;
    let mut crowd = CrowdDef::with_graph(pack, 1);
    (crowd.root_motion, crowd.max_grounded) = (RootMotionMode::Apply, 1);
    with_recorded_character(crowd, records, |world, id, output| {
        if pack.ik().feet().len() > 0 {
            world.set_foot_placement(id, FootPlacement::FULL)?;
        }
        let (mut input, mut feet, mut pops) =
            (input::Input::new(graph, seed), feet::Feet::new(pack), pops::Pops::default());
        let switches: Vec<usize> =
            (0..graph.node_names().len()).filter(|&node| world.state(id, node).is_ok()).collect();
        let (mut log, mut reached) = (Log::default(), BTreeSet::new());
        let mut moments: Vec<Moment> = Vec::new();
        for frame in 1..=(seconds / FRAME_SECONDS).ceil() as u64 {
            input.steer(world, id)?;
            let joints: Vec<Affine3A> = step(world, output)?;
            let states = switches.iter().filter_map(|&node| Some((node, world.state(id, node).ok()??.state)));
            let parameters = (0..graph.parameters().len()).map(|parameter| world.parameter(id, parameter));
            let (time, parameters) = (frame as f64 * FRAME_SECONDS, parameters.collect::<Result<_, _>>()?);
            moments.insert(0, Moment { time, states: states.collect(), parameters });
            moments.truncate(pops::DELAY + 1);
            reached.extend(moments[0].states.iter().copied());

            let frame = Frame { world, id, joints, clips: world.playing(id)?.collect() };
            feet.watch(&frame)
                .into_iter()
                .chain(survey.stalls(&frame))
                .for_each(|seen| log.add(seen, &moments[0]));
            pops.watch(&frame, &survey, pack)
                .into_iter()
                .for_each(|seen| log.add(seen, &moments[moments.len() - 1]));
        }
        let states = switches
            .iter()
            .flat_map(|&node| (0..graph.state_names(node).len()).map(move |state| (node, state)));
        let unreached = states.filter(|state| !reached.contains(state)).map(|state| Finding {
            fault: Fault::UnreachedState,
            subject: state_name(graph, state),
            amount: 0.0,
            count: 0,
            moment: None,
        });
        let recording: Vec<u8> = if records { crate::recording::saved(world)? } else { Vec::new() };
        Ok((log.into_findings().into_iter().chain(unreached).collect(), recording))
    })
}

/// "machine: state".
pub fn state_name(graph: &Graph, (node, state): (usize, usize)) -> String {
    let machine: String = crate::outline::node_name(graph, node);
    format!("{machine}: {}", graph.state_names(node).nth(state).unwrap_or_default())
}

/// Lends `body` a world with one character of `crowd`, and room for its model matrices. Nothing is simulated.
pub(crate) fn with_character<R>(
    crowd: CrowdDef,
    body: impl FnOnce(&mut World, CharacterId, &mut [Matrix3x4]) -> Result<R>,
) -> Result<R> {
    with_recorded_character(crowd, false, body)
}

fn with_recorded_character<R>(
    mut crowd: CrowdDef,
    records: bool,
    body: impl FnOnce(&mut World, CharacterId, &mut [Matrix3x4]) -> Result<R>,
) -> Result<R> {
    (crowd.output.kind, crowd.dynamics) = (OutputKind::Model, false);
    let crowds = [crowd];
    let mut def = WorldDef::new(&crowds);
    (def.max_recorded, def.recording_size) = (records.into(), crate::recording::MOST_BYTES);
    let mut memory = Memory::new(World::memory_size(&def)?).map_err(Error::new)?;
    let mut world = World::new(&def, &mut memory)?;
    let mut output = vec![Matrix3x4::IDENTITY; world.output_size().div_ceil(size_of::<Matrix3x4>())];
    let id: CharacterId = world.spawn(0)?;
    world.set_recorded(id, records)?;
    body(&mut world, id, &mut output)
}

/// One frame on the floor that the clips were made on. Gives the joints.
fn step(world: &mut World, output: &mut [Matrix3x4]) -> Result<Vec<Affine3A>> {
    let pack: &Pack = world.pack(0)?;
    world.advance(FRAME_SECONDS, &mut CallingThread)?;
    let ground = world.query_ground(&mut CallingThread)?;
    for (ray, hit) in ground.queries.iter().zip(ground.hits) {
        *hit = GroundHit { normal: [0.0, 1.0, 0.0], distance: ray.origin[1] - feet::floor(pack) };
    }
    world.evaluate(bytemuck::cast_slice_mut(output), &mut CallingThread)?;
    Ok(output[..pack.skeleton().joint_count()].iter().map(|&matrix| matrix.into()).collect())
}

/// The findings so far, each with the time at which it was last seen.
#[derive(Default)]
struct Log<'p>(BTreeMap<Case<'p>, (Finding, f64)>);

/// A fault, its subject and the states that it was seen in.
type Case<'p> = (Fault, &'p str, Vec<(usize, usize)>);

impl<'p> Log<'p> {
    fn add(&mut self, (fault, subject, amount): Sighting<'p>, moment: &Moment) {
        // A stall is its clip's, whatever the states.
        let states = if fault == Fault::LoopStall { Vec::new() } else { moment.states.clone() };
        let new = || {
            (
                Finding { fault, subject: subject.into(), amount, count: 0, moment: Some(moment.clone()) },
                f64::MIN,
            )
        };
        let (finding, last_seen) = self.0.entry((fault, subject, states)).or_insert_with(new);
        finding.count += usize::from(moment.time - *last_seen > 1.5 * FRAME_SECONDS);
        *last_seen = moment.time;
        if amount > finding.amount {
            (finding.amount, finding.moment) = (amount, Some(moment.clone()));
        }
    }

    /// By fault, the largest first.
    fn into_findings(self) -> Vec<Finding> {
        let mut findings: Vec<Finding> = self.0.into_values().map(|(finding, _)| finding).collect();
        findings.sort_by(|a, b| a.fault.cmp(&b.fault).then(b.amount.total_cmp(&a.amount)));
        findings
    }
}
