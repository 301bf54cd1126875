//! Clips that the caller sets directly, without a graph.

use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use sinew_runtime::{Layer, LayerMode, Playback};

use crate::boundary::{Out, Result, Tagged, TaggedList, choice, each, with_list};
use crate::characters::{SinewCharacterId, characters, set_each};
use crate::contents::nth;
use crate::error::{SinewError, SinewStatus};
use crate::maths::{index_or_none, optional_index};
use crate::world::SinewWorld;

/// What happens when a clock runs past either end of a clip.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewPlayback {
    /// The pose at that end holds.
    Clamp = 0,
    /// The clip starts again.
    Loop = 1,
    /// The clip turns round.
    PingPong = 2,
    /// Clamps, from the last frame to the first.
    ReverseClamp = 3,
    /// Loops, from the last frame to the first.
    ReverseLoop = 4,
}

impl From<SinewPlayback> for Playback {
    fn from(playback: SinewPlayback) -> Self {
        match playback {
            SinewPlayback::Clamp => Self::Clamp,
            SinewPlayback::Loop => Self::Loop,
            SinewPlayback::PingPong => Self::PingPong,
            SinewPlayback::ReverseClamp => Self::ReverseClamp,
            SinewPlayback::ReverseLoop => Self::ReverseLoop,
        }
    }
}

/// How a layer joins the others. Blended layers are averaged first, wherever they stand; the rest are
/// then applied in order.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewLayerMode {
    /// The weight is a share of the total. A joint with no weight at all takes its rest pose.
    Blend = 0,
    /// The weight, from 0 to 1, moves the pose so far toward this clip's.
    Overlay = 1,
    /// The weight, from 0 to 1, is how much of this additive clip is added.
    Add = 2,
}

/// One clip that a character plays. At weight 0 its clock runs, but it isn't sampled.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewLayer {
    /// Set by `sinew_layer_init`.
    pub size: usize,
    /// Its clock, in seconds. Default 0.
    pub time: f64,
    /// Its index in the crowd's `source`, or else in its pack. Default 0.
    pub clip: u32,
    /// Default 1.
    pub weight: f32,
    /// Seconds on its clock per second; may be negative. Default 1.
    pub speed: f32,
    /// A mask whose weights multiply `weight`. Default `SINEW_NONE`.
    pub mask: u32,
    /// Default `SINEW_LAYER_BLEND`.
    pub mode: MaybeUninit<SinewLayerMode>,
    /// Default `SINEW_PLAYBACK_LOOP`.
    pub playback: MaybeUninit<SinewPlayback>,
}

impl Default for SinewLayer {
    fn default() -> Self {
        Layer::blend(0, 1.0).into()
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewLayer {}

impl From<Layer> for SinewLayer {
    fn from(layer: Layer) -> Self {
        Self {
            size: size_of::<Self>(),
            time: layer.time,
            clip: layer.clip as u32,
            weight: layer.weight,
            speed: layer.speed,
            mask: index_or_none(layer.mask),
            mode: MaybeUninit::new(match layer.mode {
                LayerMode::Overlay => SinewLayerMode::Overlay,
                LayerMode::Add => SinewLayerMode::Add,
                _ => SinewLayerMode::Blend,
            }),
            playback: MaybeUninit::new(match layer.playback {
                Playback::Clamp => SinewPlayback::Clamp,
                Playback::PingPong => SinewPlayback::PingPong,
                Playback::ReverseClamp => SinewPlayback::ReverseClamp,
                Playback::ReverseLoop => SinewPlayback::ReverseLoop,
                _ => SinewPlayback::Loop,
            }),
        }
    }
}

impl SinewLayer {
    unsafe fn convert(&self) -> Result<Layer> {
        let mut layer = Layer::blend(self.clip as usize, self.weight).at_time(self.time).at_speed(self.speed);
        layer.mask = optional_index(self.mask);
        layer.playback = choice(self.playback, "layer.playback")?.into();
        layer.mode = match choice(self.mode, "layer.mode")? {
            SinewLayerMode::Blend => LayerMode::Blend,
            SinewLayerMode::Overlay => LayerMode::Overlay,
            SinewLayerMode::Add => LayerMode::Add,
        };
        Ok(layer)
    }
}

/// Sets the defaults. `size` is `sizeof *layer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_layer_init(layer: *mut SinewLayer, size: usize) -> SinewStatus {
    Tagged::init(layer, size)
}

/// Replaces all the layers of each character. `layers` holds `layers_each` for the first, then as many
/// for the second, and so on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_layers(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    layers: *const SinewLayer,
    layers_each: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let layers = TaggedList::new(layers, count.saturating_mul(layers_each), "layers")?;
        each(characters(ids, count)?.iter().enumerate(), |(character, &id)| {
            let layer = |index| layers.get(character * layers_each + index)?.convert();
            with_list("layers", layers_each, layer, |layers| Ok(world.set_layers(id, layers)?))
        })
    })
}

/// Replaces layer number `layer` of each character by its item of `layers`, and leaves the other layers' clocks alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_layer(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    layer: u32,
    layers: *const SinewLayer,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let layers = TaggedList::new(layers, count, "layers")?;
        each(characters(ids, count)?.iter().enumerate(), |(index, &id)| {
            Ok(world.set_layer(id, layer as usize, &layers.get(index)?.convert()?)?)
        })
    })
}

/// Changes the weight of layer number `layer` of each character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_layer_weights(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    layer: u32,
    weights: *const f32,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (weights, "weights"), error, |world, id, &weight| {
        Ok(world.set_layer_weight(id, layer as usize, weight)?)
    })
}

/// Gives a character's layer number `index`, with its clock as it stands, or `SINEW_ERROR_OUT_OF_RANGE` past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_layer(
    world: *const SinewWorld,
    id: SinewCharacterId,
    index: u32,
    layer: *mut SinewLayer,
    layer_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let found = nth(world.layers(id.into())?, index, "layer")?;
        Out::sized(layer, layer_size, "layer")?.set(SinewLayer { size: layer_size, ..found.into() })
    })
}
