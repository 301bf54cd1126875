//! Clips that the caller sets directly, without a graph.

use bytemuck::{Pod, Zeroable};
use sinew_formats::{ClipKind, Pack};

use super::{CharacterId, World};
use crate::error::{Error, Result, check_finite, check_fraction, check_index, check_weight};
use crate::graph::travel::wrap;
use crate::graph::{Cue, Playing, Travel};
use crate::pose::Playback;
use crate::pose::command::{Command, CommandList, NO_MASK, Op};

/// How a layer joins the others. All `Blend` layers are averaged first, wherever they stand; the
/// rest are then applied in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LayerMode {
    /// The weight is a share of the total. A joint with no weight at all takes its rest pose.
    #[default]
    Blend,
    /// The weight, from 0 to 1, moves the pose so far toward this clip's.
    Overlay,
    /// The weight, from 0 to 1, is how much of this additive clip is added, in the space that it was baked for.
    Add,
}

/// One clip that a character plays. At weight 0 its clock runs, but it isn't sampled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// Its index in the crowd's pack, or in its source if it has one.
    pub clip: usize,
    /// See [`LayerMode`].
    pub weight: f32,
    /// How it joins the other layers.
    pub mode: LayerMode,
    /// The index of a mask whose weights multiply `weight`.
    pub mask: Option<usize>,
    /// Its clock, in seconds.
    pub time: f64,
    /// Seconds on that clock per second; may be negative.
    pub speed: f32,
    /// What happens at the ends of the clip.
    pub playback: Playback,
}

impl Layer {
    /// A looping [`LayerMode::Blend`] layer.
    pub fn blend(clip: usize, weight: f32) -> Self {
        Self {
            clip,
            weight,
            mode: LayerMode::Blend,
            mask: None,
            time: 0.0,
            speed: 1.0,
            playback: Playback::Loop,
        }
    }

    /// A looping [`LayerMode::Overlay`] layer.
    pub fn overlay(clip: usize, weight: f32) -> Self {
        Self { mode: LayerMode::Overlay, ..Self::blend(clip, weight) }
    }

    /// A looping [`LayerMode::Add`] layer.
    pub fn add(clip: usize, weight: f32) -> Self {
        Self { mode: LayerMode::Add, ..Self::blend(clip, weight) }
    }

    /// Sets the mask.
    #[must_use]
    pub fn masked(self, mask: usize) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Sets the clock.
    #[must_use]
    pub fn at_time(self, time: f64) -> Self {
        Self { time, ..self }
    }

    /// Sets the speed.
    #[must_use]
    pub fn at_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets what happens at the ends of the clip.
    #[must_use]
    pub fn with_playback(self, playback: Playback) -> Self {
        Self { playback, ..self }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct LayerState {
    /// Wrapped, so that hours of looping lose no precision.
    time: f64,
    speed: f32,
    weight: f32,
    clip: u16,
    /// `ACCUMULATE` for a blend layer, else what applies it.
    op: Op,
    mask: u8,
    playback: u8,
    /// 1 if it was set at the start of its clip and hasn't advanced since, or 0.
    fresh: u8,
    padding: [u8; 2],
}

impl LayerState {
    fn new(layer: &Layer, pack: &Pack) -> Result<Self> {
        let count = pack.clips().len();
        let clip =
            pack.clip(layer.clip).ok_or(Error::OutOfRange { what: "clip", index: layer.clip, count })?;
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
            clip: layer.clip as u16,
            op,
            mask: layer.mask.map_or(NO_MASK, |mask| mask as u8),
            playback: layer.playback as u8,
            fresh: (layer.time == 0.0).into(),
            ..Self::zeroed()
        };
        state.set_weight(layer.weight)?;
        Ok(state)
    }

    fn set_weight(&mut self, weight: f32) -> Result {
        if self.is_blend() { check_weight(weight) } else { check_fraction(weight) }?;
        self.weight = weight;
        Ok(())
    }

    fn to_layer(self) -> Layer {
        Layer {
            clip: self.clip.into(),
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
    fn duration(&self, pack: &Pack) -> f64 {
        pack.clip(self.clip.into()).map_or(0.0, |clip| clip.duration())
    }

    #[inline]
    fn sample(&self, pack: &Pack, op: Op, weight: f32) -> Command {
        let time = match Playback::from_code(self.playback) {
            Playback::Clamp | Playback::Loop => self.time,
            playback => playback.clip_time_of_wrapped(self.time, self.duration(pack)),
        };
        Command { time, weight, clip: self.clip, op, mask: self.mask }
    }
}

#[inline]
pub(super) fn advance(layers: &mut [LayerState], pack: &Pack, seconds: f64) {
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
pub(super) fn emit(layers: &[LayerState], pack: &Pack, commands: &mut CommandList) {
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

/// Advances the layers, and gives the cues of that step.
pub(super) fn cues_ahead<'c>(
    layers: &mut [LayerState],
    pack: &Pack,
    seconds: f64,
    commands: &mut [Command],
    cues: &'c mut [Cue],
) -> &'c [Cue] {
    let cues = fill_cues(layers, pack, commands, cues, |layer, period, playback| {
        let (to, laps) = wrap(layer.time + f64::from(layer.speed) * seconds, period, playback);
        Travel { from: layer.time, to, laps, playback, fresh: layer.fresh != 0 }
    });
    advance(layers, pack, seconds);
    layers.iter_mut().for_each(|layer| layer.fresh = 0);
    cues
}

/// The cues of the step of `seconds` that would have led to where the layers are.
pub(super) fn cues_behind<'c>(
    layers: &[LayerState],
    pack: &Pack,
    seconds: f64,
    commands: &mut [Command],
    cues: &'c mut [Cue],
) -> &'c [Cue] {
    fill_cues(layers, pack, commands, cues, |layer, period, playback| {
        let holds = playback == Playback::Clamp && (layer.time == 0.0 || layer.time == period);
        let (from, laps) =
            wrap(layer.time - if holds { 0.0 } else { f64::from(layer.speed) * seconds }, period, playback);
        Travel { from, to: layer.time, laps: -laps, playback, fresh: false }
    })
}

/// Root motion and the feet follow the layers that blend or overlay without a mask.
fn fill_cues<'c>(
    layers: &[LayerState],
    pack: &Pack,
    commands: &mut [Command],
    cues: &'c mut [Cue],
    travel: impl Fn(&LayerState, f64, Playback) -> Travel,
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
        let travel = travel(layer, period, playback);
        let (travel, rate) =
            if reverse { (travel.reversed(period), -layer.speed) } else { (travel, layer.speed) };
        let weight = if layer.is_blend() { command.weight } else { layer.weight };
        let carries = layer.is_blend() || (layer.op == Op::OVERLAY && layer.mask == NO_MASK);
        let motion_weight = if carries { weight } else { 0.0 };
        let playing = Playing { travel, rate, weight, motion_weight, clip: layer.clip, mirrored: false };
        cues[index] = Cue::of_clip(command, playing, period);
    }
    cues
}

impl World<'_> {
    /// Replaces all of a character's layers.
    pub fn set_layers(&mut self, id: CharacterId, layers: &[Layer]) -> Result {
        let place = self.place(id)?;
        let (pack, states) = (self.crowds[place.crowd].source, self.layers.row_mut(place));
        if layers.len() > states.len() {
            return Err(Error::Full { what: "layers on a character", capacity: states.len() });
        }
        layers.iter().try_for_each(|layer| LayerState::new(layer, pack).map(drop))?;
        for (state, layer) in states.iter_mut().zip(layers) {
            *state = LayerState::new(layer, pack)?;
        }
        self.slot_mut(place).layer_count = layers.len() as u16;
        Ok(())
    }

    /// A character's layers, with their clocks as they stand.
    pub fn layers(&self, id: CharacterId) -> Result<impl ExactSizeIterator<Item = Layer>> {
        let place = self.place(id)?;
        Ok(self
            .layers
            .row(place)
            .iter()
            .take(self.slot(place).layer_count.into())
            .map(|state| state.to_layer()))
    }

    /// Replaces one layer, and leaves the others' clocks alone.
    pub fn set_layer(&mut self, id: CharacterId, index: usize, layer: &Layer) -> Result {
        let pack = self.crowds[self.place(id)?.crowd].source;
        *self.layer_state(id, index)? = LayerState::new(layer, pack)?;
        Ok(())
    }

    /// Changes one layer's weight.
    pub fn set_layer_weight(&mut self, id: CharacterId, index: usize, weight: f32) -> Result {
        self.layer_state(id, index)?.set_weight(weight)
    }

    fn layer_state(&mut self, id: CharacterId, index: usize) -> Result<&mut LayerState> {
        let place = self.place(id)?;
        check_index("layer", index, self.slot(place).layer_count.into())?;
        Ok(&mut self.layers.row_mut(place)[index])
    }
}
