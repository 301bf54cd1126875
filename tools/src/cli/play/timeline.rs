//! Runs one character through a script.

use std::path::Path;

use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{
    CharacterId, CrowdDef, CurrentState, FiredEvent, FootStatus, Impact, Matrix3x4, OutputKind, Pack, Play,
    RagdollStatus, RootMotion, RootMotionMode, SlotStatus, Value, World, WorldDef,
};

use super::matching::Matched;
use crate::rig::{Action, Script, Step};
use crate::{Error, Result};

/// The character after one frame.
pub(super) struct Moment<'a> {
    pub time: f64,
    /// Of each machine and select node that is playing.
    pub states: Vec<(usize, CurrentState)>,
    pub inertializing: bool,
    /// Each slot that is playing, with the name of its clip.
    pub slots: Vec<(usize, &'a str, SlotStatus)>,
    pub matched: Vec<Matched<'a>>,
    /// Each foot's joint, if the graph locks them.
    pub feet: Vec<(usize, FootStatus)>,
    pub events: Vec<NamedEvent<'a>>,
    pub events_dropped: u64,
    /// If the pack has one.
    pub ragdoll: Option<RagdollStatus>,
    pub impacts: Vec<Impact>,
    pub step: RootMotion,
    pub position: [f32; 3],
    pub transform: Matrix3x4,
    /// In radians, not wrapped.
    pub yaw: f64,
    pub curves: &'a [f32],
    /// In the world.
    pub joints: &'a [Matrix3x4],
    /// The points of each simulation, in model space.
    pub simulated: Vec<&'a [[f32; 3]]>,
}

pub(super) struct NamedEvent<'a> {
    pub event: FiredEvent,
    pub name: &'a str,
    pub clip: &'a str,
    pub text: &'a str,
}

/// A float on its way to a value.
struct Ramp {
    parameter: usize,
    values: [f32; 2],
    times: [f64; 2],
}

pub(super) fn run<'a>(
    pack: &'a Pack<'a>,
    added: &[(&Path, &'a Pack<'a>)],
    script: &Script,
    mut see: impl FnMut(usize, &Moment),
) -> Result<()> {
    let mut crowd = CrowdDef::with_graph(pack, 1);
    (crowd.max_transitions, crowd.max_events, crowd.curves) = (1, 4096, true);
    (crowd.root_motion, crowd.output.kind) = (RootMotionMode::Apply, OutputKind::Model);
    crowd.max_added_clips = added.iter().map(|(_, pack)| pack.clips().len().max(1) as u32).sum();
    crowd.max_warp_targets = if script.steps.iter().any(|step| !step.warps.is_empty()) { 16 } else { 0 };
    crowd.max_ragdolls = 1;
    let crowds = [crowd];
    let def = WorldDef::new(&crowds);
    let mut memory = Memory::new(World::memory_size(&def)?).map_err(Error::new)?;
    let mut world = World::new(&def, &mut memory)?;
    for &(path, pack) in added {
        world.add_clips(pack).map_err(|error| Error::from(error).in_file(path))?;
    }
    let id: CharacterId = world.spawn(0)?;
    let has_states = |node: &usize| world.state(id, *node).is_ok();
    let switches: Vec<usize> =
        (0..pack.graph().map_or(0, |graph| graph.node_names().len())).filter(has_states).collect();

    let mut joints = vec![Matrix3x4::IDENTITY; world.output_size().div_ceil(size_of::<Matrix3x4>())];
    let (mut steps, mut ramps, mut yaw) = (script.steps.iter().peekable(), Vec::new(), 0.0);
    for frame in 0..script.frames {
        let time: f64 = (frame + 1) as f64 / script.rate;
        while let Some(step) = steps.next_if(|step| step.time * script.rate <= frame as f64 + 1e-6) {
            take_step(&mut world, id, step, &mut ramps)
                .map_err(|error| error.at(format!("the step at {} s", step.time)))?;
        }
        for Ramp { parameter, values: [from, to], times: [start, end] } in &ramps {
            let fraction = ((time - start) / (end - start)).min(1.0) as f32;
            world.set_parameter(id, *parameter, from * (1.0 - fraction) + to * fraction)?;
        }
        world.update(1.0 / script.rate, bytemuck::cast_slice_mut(&mut joints), &mut CallingThread)?;
        let step: RootMotion = world.root_motion(id)?;
        yaw += f64::from(step.yaw);
        let clip_name = |clip: usize| world.clip(0, clip).map_or("", |clip| clip.name());
        let slots = (0..).map_while(|slot| Some((slot, world.slot(id, slot).ok()?)));
        let named = |event: FiredEvent| {
            let (name, text) =
                (world.event_name(0, event.name).unwrap_or_default(), world.event_text(&event));
            NamedEvent { event, name, clip: clip_name(event.clip), text }
        };
        let moment = Moment {
            time,
            states: switches.iter().filter_map(|&node| Some((node, world.state(id, node).ok()??))).collect(),
            inertializing: world.is_inertializing(id)?,
            slots: slots
                .filter_map(|(slot, status)| Some((slot, clip_name(status?.clip), status?)))
                .collect(),
            matched: pack.graph().map_or(Ok(Vec::new()), |graph| Matched::all(&world, id, graph))?,
            feet: pack
                .ik()
                .feet()
                .enumerate()
                .filter_map(|(foot, joint)| Some((joint, world.foot(id, foot).ok()?)))
                .collect(),
            events: world.events().map(named).collect(),
            events_dropped: world.events_dropped(),
            ragdoll: world.ragdoll(id).ok(),
            impacts: world.impacts(id)?.collect(),
            step,
            position: world.transform(id)?.0.map(|row| row[3]),
            transform: world.transform(id)?,
            yaw,
            simulated: (0..pack.simulations().len())
                .filter_map(|it| world.simulated_points(id, it).ok())
                .collect(),
            curves: world.curves(id)?,
            joints: &joints[..pack.skeleton().joint_count()],
        };
        see(frame, &moment);
    }
    Ok(())
}

fn take_step(world: &mut World, id: CharacterId, step: &Step, ramps: &mut Vec<Ramp>) -> Result<()> {
    for &(parameter, value) in &step.parameters {
        ramps.retain(|ramp| ramp.parameter != parameter);
        match (world.parameter(id, parameter)?, value) {
            (Value::Float(from), Value::Float(to)) if step.time + step.over > step.time => {
                ramps.push(Ramp { parameter, values: [from, to], times: [step.time, step.time + step.over] });
            }
            _ => world.set_parameter(id, parameter, value)?,
        }
    }
    step.states.iter().try_for_each(|&(node, state)| world.set_state(id, node, state))?;
    step.actions.iter().try_for_each(|(slot, action)| act(world, id, *slot, action))?;
    step.ragdoll.give(world, id)?;
    for (range, target) in &step.warps {
        world.set_warp_target(id, world.event_id(0, range)?, *target)?;
    }
    step.time_scale.map_or(Ok(()), |scale| world.set_time_scale(id, scale))?;
    Ok(world.inertialize(id, step.inertialize, None)?)
}

fn act(world: &mut World, id: CharacterId, slot: usize, action: &Action) -> Result<()> {
    match action {
        Action::Play(name, play) => {
            let mut play: Play = *play;
            play.clip = world.find_clip(0, name).unwrap_or(usize::MAX);
            world.play(id, slot, &play)?;
        }
        Action::GetUp(names, seconds) => {
            let name: &str = &names[usize::from(world.ragdoll(id)?.is_face_up)];
            let mut play = Play::new(world.find_clip(0, name).unwrap_or(usize::MAX));
            play.fade_in = 0.0;
            world.get_up(id, play.clip, *seconds)?;
            world.play(id, slot, &play)?;
        }
        Action::Stop(seconds) => world.stop(id, slot, *seconds)?,
        Action::Jump(name) => {
            let status: SlotStatus =
                world.slot(id, slot)?.ok_or_else(|| name.error("the slot plays nothing then"))?;
            let section: usize =
                name.index_in("section", world.clip(0, status.clip)?.motion().sections().map(|it| it.name))?;
            world.jump(id, slot, section)?;
        }
    }
    Ok(())
}
