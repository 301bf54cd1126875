//! Clips that the caller sets directly, without a graph.

use bytemuck::Zeroable;
use sinew_jobs::Arena;

use super::layer_state::{LayerState, in_use, in_use_mut};
use crate::error::{Error, Result, check_index};
use crate::pose::Playback;
use crate::pose::clips::Clips;
use crate::world::core::{BlockKind, Cells, Chunk, Column, Part, Place, Reader, SharedColumn, Writer};
use crate::world::def::{CrowdDef, WorldDef, require};
use crate::world::feature::{Feature, Jump, Run};
use crate::world::{Change, CharacterId, FeatureIndex, World};

pub(super) const MAX_LAYERS: usize = 32;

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
    /// Its index in the crowd's pack, or in its source if it has one. Or an added clip's [handle](World::find_clip).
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

pub(crate) struct Layers<'a> {
    pub(super) states: Column<'a, LayerState>,
}

impl Layers<'_> {
    pub(crate) fn gameplay_state(&self, place: Place) -> &[u8] {
        bytemuck::cast_slice(in_use(self.states.row(place)))
    }

    /// The numbers of the clips that a character plays.
    pub(super) fn clips(&self, place: Place) -> impl Iterator<Item = u16> {
        in_use(self.states.row(place)).iter().map(|layer| layer.clip)
    }

    /// Gives each layer's clip its new number, and removes those that have none.
    pub(super) fn renumber(&mut self, place: Place, renumber: &dyn Fn(u16) -> Option<u16>) {
        let (layers, mut count) = (in_use_mut(self.states.row_mut(place)), 0);
        for index in 0..layers.len() {
            if let Some(clip) = renumber(layers[index].clip) {
                layers[count] = layers[index];
                (layers[count].clip, count) = (clip, count + 1);
            }
        }
        self.set_count(place, count);
    }

    pub(crate) fn set_count(&mut self, place: Place, count: usize) {
        let row = self.states.row_mut(place);
        let count = count.min(row.len()) as u8;
        row.first_mut().into_iter().for_each(|first| first.count = count);
    }
}

impl<'a> Feature<'a> for Layers<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"LAYR", version: 1 };
    type Shared<'f> = SharedColumn<'f, LayerState>;
    type Cells<'j> = Cells<'j, LayerState>;

    fn check(crowd: &CrowdDef) -> Result {
        require(crowd.max_layers as usize <= MAX_LAYERS, "a character can have at most 32 layers")
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        Self { states: Column::carve(arena, def, |crowd| crowd.max_layers as usize, LayerState::zeroed()) }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.states.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok(self.states.share())
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        shared.claim(chunk)
    }

    fn reset(&mut self, place: Place) {
        self.states.clear(place);
    }

    fn teleport(&mut self, _: Place, _: &Jump) {}

    fn save(&self, part: Part, out: &mut Writer) {
        self.states.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        self.states.restore(part, from)
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        for place in old.core.living() {
            let (old_pack, pack) = (&old.features.clips.of(place.crowd), &new.features.clips.of(place.crowd));
            let layers =
                in_use(old.features.layers.states.row(place)).iter().map(|state| state.to_layer(old_pack));
            // A layer is dropped if it has no room, or if its clip is gone or has changed its kind.
            let kept =
                layers.filter_map(|layer| LayerState::new(&renamed(layer, old_pack, pack)?, pack).ok());
            let count = new
                .features
                .layers
                .states
                .row_mut(place)
                .iter_mut()
                .zip(kept)
                .map(|(to, from)| *to = from)
                .count();
            new.features.layers.set_count(place, count);
        }
    }
}

fn renamed(layer: Layer, old: &Clips, new: &Clips) -> Option<Layer> {
    let mask = match layer.mask {
        Some(mask) => Some(new.find_mask(old.mask(mask)?.name())?),
        None => None,
    };
    Some(Layer { clip: new.handle(new.find(old.resolve(layer.clip).ok()?.1.name())? as u16), mask, ..layer })
}

impl World<'_> {
    /// Replaces all of a character's layers.
    /// # Errors
    /// If `id` is stale, its crowd runs a graph, there are more than its `max_layers`, or a layer has an unknown clip or
    /// mask, a weight out of range, a number that isn't finite or a mode that doesn't suit its clip.
    pub fn set_layers(&mut self, id: CharacterId, layers: &[Layer]) -> Result {
        let place = self.place_with_layers(id, layers.len())?;
        let (pack, states) =
            (&self.features.clips.of(place.crowd), self.features.layers.states.row_mut(place));
        if layers.len() > states.len() {
            return Err(Error::Full { what: "layers on a character", capacity: states.len() });
        }
        layers.iter().try_for_each(|layer| LayerState::new(layer, pack).map(drop))?;
        for (state, layer) in states.iter_mut().zip(layers) {
            *state = LayerState::new(layer, pack)?;
        }
        self.features.layers.set_count(place, layers.len());
        self.note_clips(place);
        Ok(())
    }

    /// A character's layers, with their clocks as they stand.
    /// # Errors
    /// If `id` is stale.
    pub fn layers(&self, id: CharacterId) -> Result<impl ExactSizeIterator<Item = Layer>> {
        let (layers, clips) = (
            in_use(self.features.layers.states.row(self.core.place(id)?)),
            self.features.clips.of(id.crowd()),
        );
        Ok(layers.iter().map(move |state| state.to_layer(&clips)))
    }

    /// Replaces one layer, and leaves the others' clocks alone.
    /// # Errors
    /// If `id` is stale, there is no such layer, or [`set_layers`](Self::set_layers) would refuse `layer`.
    pub fn set_layer(&mut self, id: CharacterId, index: usize, layer: &Layer) -> Result {
        let mut new = LayerState::new(layer, &self.features.clips.of(self.core.place(id)?.crowd))?;
        let state = self.layer_state(id, index)?;
        new.count = state.count;
        *state = new;
        self.note_clips(id.place());
        Ok(())
    }

    /// Changes one layer's weight.
    /// # Errors
    /// If `id` is stale, there is no such layer, or the weight is out of range.
    pub fn set_layer_weight(&mut self, id: CharacterId, index: usize, weight: f32) -> Result {
        self.layer_state(id, index)?.set_weight(weight)
    }

    /// Refuses a character whose crowd takes no direct layers, unless none are `wanted`.
    fn place_with_layers(&mut self, id: CharacterId, wanted: usize) -> Result<Place> {
        let place = self.changing(id, Change::of(FeatureIndex::layers))?;
        let runs_graph = wanted > 0 && self.features.animation.crowds[place.crowd].graph.is_some();
        require(
            !runs_graph,
            "the character's crowd runs a graph, which takes parameters in place of layers",
        )?;
        Ok(place)
    }

    fn layer_state(&mut self, id: CharacterId, index: usize) -> Result<&mut LayerState> {
        let place = self.place_with_layers(id, 1)?;
        let states = in_use_mut(self.features.layers.states.row_mut(place));
        check_index("layer", index, states.len())?;
        Ok(&mut states[index])
    }
}
