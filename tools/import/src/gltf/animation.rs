//! Channels and samplers.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use sinew_source::limits::{MAX_KEYS, check_count};
use sinew_source::{Error, Interpolation, Key, Result, Track, Warning};

use super::accessor::Numbers;
use super::buffers::Reader;
use super::entry;
use super::nodes::Shown;
use super::pointer::{PointerProperties, Target};
use super::schema::{Animation, Sampler, SamplerInterpolation};
use crate::scene::{Scene, Take};

pub(super) fn read(reader: &mut Reader, shown: &[Shown], scene: &mut Scene) -> Result<()> {
    let animations: &[Animation] = &reader.document.animations;
    let morph_count: usize = scene.properties.len();
    let pointers = PointerProperties::new(reader.tree);
    let mut takes = Takes { reader, scene, morph_count, times: HashMap::new(), pointers };
    for (index, animation) in animations.iter().enumerate() {
        let mut take = Take { name: animation.name.clone().unwrap_or_default(), ..Take::default() };
        let is_elsewhere =
            |node: usize| shown.get(node) == Some(&Shown::InOtherScene) && !takes.scene.nodes[node].is_joint;
        let mut channels = Vec::from_iter(animation.channels.iter().enumerate());
        channels.retain(|(_, channel)| {
            !Target::of(&channel.target).and_then(|it| it.node()).is_some_and(is_elsewhere)
        });
        if channels.is_empty() && !animation.channels.is_empty() {
            let warning = Warning::new("left out, since it only moves nodes of another scene");
            takes.reader.context.warnings.push(warning.at(format!("animations[{index}]")));
            continue;
        }
        for (channel_index, channel) in channels {
            let place = || format!("animations[{index}].channels[{channel_index}]");
            let applied: bool = match Target::of(&channel.target) {
                Some(target) => entry(&animation.samplers, channel.sampler, "samplers")
                    .and_then(|sampler| takes.keys(sampler))
                    .and_then(|keys| takes.apply(&keys, &target, &mut take))
                    .map_err(|error| error.at(place()))?,
                None => false,
            };
            if !applied {
                let cause =
                    format!("skipped, since there is nothing for {:?} to animate", channel.target.path);
                takes.reader.context.warnings.push(Warning::new(cause).at(place()));
            }
        }
        takes.scene.takes.push(take);
    }
    Ok(())
}

struct Takes<'r, 'a, 'c> {
    reader: &'r mut Reader<'a, 'c>,
    scene: &'r mut Scene,
    /// How many of the scene's properties, at its front, are morph weights.
    morph_count: usize,
    /// By accessor.
    times: HashMap<usize, Arc<[f64]>>,
    pointers: PointerProperties<'r>,
}

impl Takes<'_, '_, '_> {
    fn keys(&mut self, sampler: &Sampler) -> Result<Keys> {
        if !self.times.contains_key(&sampler.input) {
            let place = |error: Error| error.at(format!("accessors[{}]", sampler.input));
            let count: usize = entry(&self.reader.document.accessors, sampler.input, "accessors")?.count;
            check_count(count, MAX_KEYS, "keys").map_err(place)?;
            let times = key_times(self.reader.numbers(sampler.input)?).map_err(place)?;
            self.times.insert(sampler.input, times);
        }
        let times: Arc<[f64]> = Arc::clone(&self.times[&sampler.input]);
        Ok(Keys { times, output: self.reader.numbers(sampler.output)?, interpolation: sampler.interpolation })
    }

    /// Returns whether the target exists.
    fn apply(&mut self, keys: &Keys, target: &Target, take: &mut Take) -> Result<bool> {
        if let Some(node) = target.node() {
            entry(&self.scene.nodes, node, "nodes")?;
        }
        let properties: Vec<usize> = match *target {
            Target::Translation(node) => {
                take.nodes.entry(node).or_default().translation = Some(keys.track(3, DVec3::from_slice)?);
                return Ok(true);
            }
            Target::Rotation(node) => {
                take.nodes.entry(node).or_default().rotation = Some(keys.rotations()?);
                return Ok(true);
            }
            Target::Scale(node) => {
                take.nodes.entry(node).or_default().scale = Some(keys.track(3, DVec3::from_slice)?);
                return Ok(true);
            }
            Target::Weights(node) => self.morph_weights(node).collect(),
            Target::Weight(node, index) => self.morph_weights(node).nth(index).into_iter().collect(),
            Target::Other(pointer) => self.pointer_properties(pointer, keys)?,
        };
        for (part, &property) in properties.iter().enumerate() {
            let is_switch: bool =
                matches!(*target, Target::Other(pointer) if self.pointers.is_switch(pointer));
            let value =
                |numbers: &[f64]| if is_switch { f64::from(numbers[part] != 0.0) } else { numbers[part] };
            take.properties.insert(property, keys.track(properties.len(), value)?);
        }
        Ok(!properties.is_empty())
    }

    fn morph_weights(&self, node: usize) -> Range<usize> {
        let morphs = &self.scene.properties[..self.morph_count];
        morphs.partition_point(|morph| morph.node < Some(node))
            ..morphs.partition_point(|morph| morph.node <= Some(node))
    }

    /// One for each part of the value.
    fn pointer_properties(&mut self, pointer: &str, keys: &Keys) -> Result<Vec<usize>> {
        let width: usize = keys.output.width;
        let property = |part: usize| {
            let pointer: String = if width == 1 { pointer.to_owned() } else { format!("{pointer}/{part}") };
            let first_key: f64 = keys.track(width, |numbers| numbers[part])?.values[0];
            self.pointers.property(pointer, first_key, self.scene)
        };
        (0..width).map(property).collect()
    }
}

fn key_times(input: Numbers) -> Result<Arc<[f64]>> {
    let times: Vec<f64> = input.values;
    if input.width != 1 || times.is_empty() {
        return Err(Error::new("key times must be one or more SCALAR values"));
    }
    match times.windows(2).position(|pair| pair[1] < pair[0]) {
        Some(key) => Err(Error::new(format!(
            "time runs backwards at key {}: {} after {}",
            key + 1,
            times[key + 1],
            times[key]
        ))),
        None => Ok(times.into()),
    }
}

/// A sampler's data.
struct Keys {
    times: Arc<[f64]>,
    output: Numbers,
    interpolation: SamplerInterpolation,
}

impl Keys {
    /// Makes each value from `width` numbers of the output.
    fn track<T>(&self, width: usize, value: impl Fn(&[f64]) -> T) -> Result<Track<T>> {
        let per_key: usize =
            if self.interpolation == SamplerInterpolation::CubicSpline { 3 * width } else { width };
        let (count, found) = (self.times.len(), self.output.values.len());
        if found != count.saturating_mul(per_key) {
            return Err(Error::new(format!(
                "{count} keys need {per_key} numbers each, but the output has {found}"
            )));
        }
        let keys = || self.output.values.chunks_exact(per_key);
        let (values, interpolation) = match self.interpolation {
            SamplerInterpolation::Step => (keys().map(value).collect(), Interpolation::Step),
            SamplerInterpolation::Linear => (keys().map(value).collect(), Interpolation::Linear),
            SamplerInterpolation::CubicSpline => (
                keys().map(|key| value(&key[width..])).collect(),
                Interpolation::Cubic(keys().map(|key| [value(key), value(&key[2 * width..])]).collect()),
            ),
        };
        Ok(Track { times: Arc::clone(&self.times), values, interpolation })
    }

    fn rotations(&self) -> Result<Track<DQuat>> {
        let mut track: Track<DQuat> = self.track(4, DQuat::from_slice)?;
        if let Some(key) = track.values.iter().position(|rotation| rotation.length_squared() == 0.0) {
            return Err(Error::new(format!("the rotation at key {key} is all zeros")));
        }
        // A spline's keys stay in proportion to its tangents; its results are normalized instead.
        if self.interpolation != SamplerInterpolation::CubicSpline {
            track.values.iter_mut().for_each(|rotation| *rotation = rotation.settled());
        }
        Ok(track)
    }
}
