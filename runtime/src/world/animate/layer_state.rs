//! One direct layer as a character keeps it, and the commands and cues that a character's layers give.

use bytemuck::{Pod, Zeroable};
use sinew_formats::ClipKind;

use super::{Layer, LayerMode};
use crate::error::{Error, Result, check_finite, check_fraction, check_index, check_weight};
use crate::graph::travel::wrap;
use crate::graph::{Cue, Playing, Travel};
use crate::pose::Playback;
use crate::pose::clips::Clips;
use crate::pose::command::{Command, CommandList, NO_MASK, Op};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LayerState {
    /// Wrapped, so that hours of looping lose no precision.
    time: f64,
    speed: f32,
    weight: f32,
    pub(super) clip: u16,
    /// `ACCUMULATE` for a blend layer, else what applies it.
    op: Op,
    mask: u8,
    playback: u8,
    /// 1 if it was set at the start of its clip and hasn't advanced since, or 0.
    fresh: u8,
    /// In a character's first layer, how many of its layers are in use.
    pub(super) count: u8,
    padding: u8,
}

impl LayerState {
    pub(super) fn new(layer: &Layer, pack: &Clips) -> Result<Self> {
        let (number, clip) = pack.resolve(layer.clip)?;
        layer.mask.map_or(Ok(()), |mask| check_index("mask", mask, pack.masks().len()))?;
        check_finite("time", layer.time)?;
        check_finite("speed", layer.speed)?;
        let op = match (layer.mode, clip.kind()) {
            (LayerMode::Blend, ClipKind::Pose) => Op::ACCUMULATE,
            (LayerMode::Overlay, ClipKind::Pose) => Op::OVERLAY,
            (LayerMode::Add, ClipKind::Additive) => Op::ADD,
            (LayerMode::Add, ClipKind::MeshAdditive) => Op::ADD_IN_MESH_SPACE,
            (LayerMode::Add, _) => {
                return Err(Error::Invalid("an added layer needs a clip baked as additive"));
            }
            _ => return Err(Error::Invalid("an additive clip can only be an added layer")),
        };
        let mut state = Self {
            time: layer.playback.wrap(layer.time, clip.duration()),
            speed: layer.speed,
            clip: number,
            op,
            mask: layer.mask.map_or(NO_MASK, |mask| mask as u8),
            playback: layer.playback as u8,
            fresh: (layer.time == 0.0).into(),
            ..Self::zeroed()
        };
        state.set_weight(layer.weight)?;
        Ok(state)
    }

    pub(super) fn set_weight(&mut self, weight: f32) -> Result {
        if self.is_blend() { check_weight(weight) } else { check_fraction(weight) }?;
        self.weight = weight;
        Ok(())
    }

    pub(super) fn to_layer(self, pack: &Clips) -> Layer {
        Layer {
            clip: pack.handle(self.clip),
            weight: self.weight,
            mode: match self.op {
                Op::ACCUMULATE => LayerMode::Blend,
                Op::OVERLAY => LayerMode::Overlay,
                _ => LayerMode::Add,
            },
            mask: (self.mask != NO_MASK).then_some(self.mask.into()),
            time: self.time,
            speed: self.speed,
            playback: Playback::from_code(self.playback),
        }
    }

    #[inline]
    fn is_blend(&self) -> bool {
        self.op == Op::ACCUMULATE
    }

    #[inline]
    fn duration(&self, pack: &Clips) -> f64 {
        pack.clip(self.clip.into()).map_or(0.0, |clip| clip.duration())
    }

    #[inline(always)]
    fn sample(&self, pack: &Clips, op: Op, weight: f32) -> Command {
        let is_forward = matches!(Playback::from_code(self.playback), Playback::Clamp | Playback::Loop);
        let time = if is_forward { self.time } else { self.clip_time(pack) };
        Command { time, weight, clip: self.clip, op, mask: self.mask }
    }

    #[inline(never)]
    fn clip_time(&self, pack: &Clips) -> f64 {
        Playback::from_code(self.playback).clip_time_of_wrapped(self.time, self.duration(pack))
    }
}

/// Those of a character's layers that are in use.
#[inline(always)]
pub(super) fn in_use(row: &[LayerState]) -> &[LayerState] {
    row.first().and_then(|first| row.get(..first.count.into())).unwrap_or(&[])
}

#[inline(always)]
pub(super) fn in_use_mut(row: &mut [LayerState]) -> &mut [LayerState] {
    let count = row.first().map_or(0, |first| first.count.into());
    row.get_mut(..count).unwrap_or(&mut [])
}

#[inline]
pub(super) fn advance(layers: &mut [LayerState], pack: &Clips, seconds: f64) {
    for layer in layers {
        let time = layer.time + f64::from(layer.speed) * seconds;
        let duration = layer.duration(pack);
        let inside = time >= 0.0 && time < duration;
        layer.time = if inside { time } else { Playback::from_code(layer.playback).wrap(time, duration) };
    }
}

/// The most commands that this many layers give.
pub(super) fn commands_needed(layers: usize) -> usize {
    2 * layers + 1
}

/// The most poses that those commands stack.
pub(super) fn depth_needed(layers: usize) -> usize {
    layers + 1
}

#[inline(always)]
pub(super) fn emit(layers: &[LayerState], pack: &Clips, commands: &mut CommandList) {
    if let [only @ LayerState { op: Op::ACCUMULATE, mask: NO_MASK, .. }] = layers
        && only.weight > 0.0
    {
        return commands.push(only.sample(pack, Op::SAMPLE, 1.0));
    }
    let blended = || layers.iter().filter(|layer| layer.is_blend() && layer.weight > 0.0);
    // In f64, where no sum of f32 weights overflows.
    let (total, masked) = blended().fold((0.0, false), |(total, masked), layer| {
        (total + f64::from(layer.weight), masked | (layer.mask != NO_MASK))
    });
    if total == 0.0 {
        commands.push(Command::new(Op::REST));
    } else if masked {
        commands.push(Command { clip: blended().count() as u16, ..Command::new(Op::MASKED_AVERAGE) });
    }
    let mut op = Op::SAMPLE;
    for layer in blended() {
        commands.push(layer.sample(pack, op, (f64::from(layer.weight) / total) as f32));
        op = Op::ACCUMULATE;
    }
    for layer in layers.iter().filter(|layer| !layer.is_blend() && layer.weight > 0.0) {
        commands.push(layer.sample(pack, Op::SAMPLE, 1.0));
        commands.push(Command { weight: layer.weight, mask: layer.mask, ..Command::new(layer.op) });
    }
}

/// Advances the layers, and leaves the cues of that step. Returns how many there are.
pub(super) fn cues_ahead(
    layers: &mut [LayerState],
    pack: &Clips,
    seconds: f64,
    commands: &mut [Command],
    out: &mut [Cue],
) -> usize {
    let count = cues(layers, pack, seconds, commands, out).len();
    advance(layers, pack, seconds);
    layers.iter_mut().for_each(|layer| layer.fresh = 0);
    count
}

/// The cues of the next `seconds`. Root motion and the feet follow the layers that blend or overlay without a mask.
pub(super) fn cues<'c>(
    layers: &[LayerState],
    pack: &Clips,
    seconds: f64,
    commands: &mut [Command],
    cues: &'c mut [Cue],
) -> &'c [Cue] {
    let mut list = CommandList::new(commands);
    emit(layers, pack, &mut list);
    let commands = list.finish();
    let weighty = layers.iter().filter(|layer| layer.weight > 0.0);
    let mut sampled =
        weighty.clone().filter(|layer| layer.is_blend()).chain(weighty.filter(|layer| !layer.is_blend()));
    let Some(cues) = cues.get_mut(..commands.len()) else { return &[] };
    for (index, &command) in commands.iter().enumerate() {
        cues[index] = Cue::of(command);
        if command.op == Op::OVERLAY && command.mask == NO_MASK {
            cues[..index.saturating_sub(1)]
                .iter_mut()
                .for_each(|cue| cue.playing.cover(command.weight, command.weight));
        }
        let Some(layer) = cues[index].is_clip().then(|| sampled.next()).flatten() else { continue };
        let (playback, reverse) = match Playback::from_code(layer.playback) {
            Playback::ReverseClamp => (Playback::Clamp, true),
            Playback::ReverseLoop => (Playback::Loop, true),
            playback => (playback, false),
        };
        let period = Travel { playback, ..Travel::STILL }.period(layer.duration(pack));
        let (to, laps) = wrap(layer.time + f64::from(layer.speed) * seconds, period, playback);
        let travel = Travel { from: layer.time, to, laps, playback, fresh: layer.fresh != 0 };
        let is_moving = to != layer.time || laps != 0;
        let (travel, rate) =
            if reverse { (travel.reversed(period), -layer.speed) } else { (travel, layer.speed) };
        let weight = if layer.is_blend() { command.weight } else { layer.weight };
        let carries = layer.is_blend() || (layer.op == Op::OVERLAY && layer.mask == NO_MASK);
        let motion_weight = if carries { weight } else { 0.0 };
        let playing =
            Playing { travel, rate, weight, motion_weight, clip: layer.clip, mirrored: false, is_moving };
        cues[index] = Cue::of_clip(command, playing, period);
    }
    cues
}
