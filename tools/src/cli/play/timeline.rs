//! Runs one character through a script.

use std::path::Path;

use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{
    CharacterId, CrowdDef, Matrix3x4, OutputKind, Pack, Play, RootMotionMode, SlotStatus, Value, World,
    WorldDef,
};

use super::moment::{Moment, Watcher};
use crate::rig::{Action, Script, Step};
use crate::{Error, Result, recording, why};

/// A float on its way to a value.
struct Ramp {
    parameter: usize,
    values: [f32; 2],
    times: [f64; 2],
}

/// Returns its recording, if it `records`.
pub(super) fn run<'a>(
    pack: &'a Pack<'a>,
    added: &[(&Path, &'a Pack<'a>)],
    script: &Script,
    records: bool,
    mut see: impl FnMut(usize, &Moment),
) -> Result<Vec<u8>> {
    let mut crowd = CrowdDef::with_graph(pack, 1);
    (crowd.max_transitions, crowd.max_events, crowd.curves) = (1, 4096, true);
    (crowd.root_motion, crowd.output.kind) = (RootMotionMode::Apply, OutputKind::Model);
    crowd.max_added_clips = added.iter().map(|(_, pack)| pack.clips().len().max(1) as u32).sum();
    crowd.max_warp_targets = if script.steps.iter().any(|step| !step.warps.is_empty()) { 16 } else { 0 };
    crowd.max_ragdolls = 1;
    let crowds = [crowd];
    let mut def = WorldDef::new(&crowds);
    (def.max_recorded, def.recording_size) = (records.into(), recording::MOST_BYTES);
    let mut memory = Memory::new(World::memory_size(&def)?).map_err(Error::new)?;
    let mut world = World::new(&def, &mut memory)?;
    for &(path, pack) in added {
        world.add_clips(pack).map_err(|error| Error::from(error).in_file(path))?;
    }
    let id: CharacterId = world.spawn(0)?;
    world.set_recorded(id, records)?;
    let mut watcher = Watcher::new(&world, id);
    let mut joints = vec![Matrix3x4::IDENTITY; world.output_size().div_ceil(size_of::<Matrix3x4>())];
    let (mut steps, mut ramps) = (script.steps.iter().peekable(), Vec::new());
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
        let reasons = why::reasons(&mut world, id, 1.0 / script.rate)?;
        world.update(1.0 / script.rate, bytemuck::cast_slice_mut(&mut joints), &mut CallingThread)?;
        watcher.show(&world, time, reasons, &joints, |moment| see(frame, moment))?;
    }
    if records { recording::saved(&world) } else { Ok(Vec::new()) }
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
