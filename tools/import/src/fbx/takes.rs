//! Animation stacks. Their curves say when to look, and `ufbx` says what is there.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use glam::DVec3;
use sinew_source::fit::{Fitted, Fitter, Knot};
use sinew_source::limits::{MAX_CURVES, MAX_KEYS, check_count, check_duration};
use sinew_source::{Error, JointTracks, Result, Track};
use ufbx::{AnimCurve, AnimStack, AnimValue, ElementType, PropFlags};

use super::curves::{cycle_knots, cycles, is_flat, repeats};
use super::nodes::{PropertySources, index_of};
use super::{quaternion, vector};
use crate::scene::{Property, Scene, Take};

const PIVOTS: [&str; 4] = ["RotationPivot", "RotationOffset", "ScalingPivot", "ScalingOffset"];
const ROTATIONS: [&str; 4] = ["Lcl Rotation", "PreRotation", "PostRotation", "RotationOrder"];

/// The values that animate each property of one element, over all layers.
type Animated<'a> = BTreeMap<&'a str, Vec<&'a AnimValue>>;

/// `None` for a take without keys.
pub(super) fn read(
    file: &ufbx::Scene,
    stack: &AnimStack,
    scene: &mut Scene,
    sources: &mut PropertySources,
    fitter: &mut Fitter,
) -> Result<Option<Take>> {
    let mut elements: BTreeMap<u32, Animated> = BTreeMap::new();
    for prop in stack.layers.iter().flat_map(|layer| &layer.anim_props) {
        let animated: &mut Animated = elements.entry(prop.element.element_id).or_default();
        animated.entry(&prop.prop_name).or_default().push(&prop.anim_value);
    }
    follow_connections(file, &mut elements);
    let all_curves: Vec<&AnimCurve> =
        elements.values().flat_map(|animated| curves(animated.values().flatten().copied())).collect();
    let Some([start, end]) = time_range(stack, &all_curves)? else { return Ok(None) };
    let layers = stack.layers.iter().filter_map(|layer| elements.get(&layer.element.element_id));
    let layer_weights: Vec<&AnimCurve> =
        curves(layers.flat_map(|animated| animated.values().flatten().copied()));

    let keyed = all_curves.iter().filter(|curve| curve.keyframes.len() > 1);
    let first_key = keyed
        .map(|curve| if repeats(&curve.pre_extrapolation) { start } else { curve.min_time })
        .reduce(f64::min);
    let times = |curve: &&AnimCurve| curve.keyframes.iter().map(|key| key.time).collect();
    fitter.start_take(all_curves.iter().filter(|curve| !is_flat(curve)).map(times).collect());
    let take = Take { start, end, first_key, ..Take::default() };
    let mut reader = TakeReader { anim: &stack.anim, layer_weights, fitter, take };
    for (&id, animated) in &elements {
        let element: &ufbx::Element = &file.elements[id as usize];
        let index: usize = element.typed_id as usize;
        match element.type_ {
            ElementType::Node => (reader.transform(&file.nodes[index], animated))
                .and_then(|()| reader.user_properties(element, animated, scene, sources)),
            ElementType::BlendChannel => reader.blend_weight(&file.blend_channels[index], animated, sources),
            _ => Ok(()),
        }
        .map_err(|error| error.at(format!("{:?}", &*element.name)))?;
    }
    Ok(Some(reader.take))
}

/// Up to version 7.1 a blend weight is keyed on its mesh, in a property that is connected to the channel.
fn follow_connections<'a>(file: &'a ufbx::Scene, elements: &mut BTreeMap<u32, Animated<'a>>) {
    for link in file.blend_channels.iter().flat_map(|channel| &channel.element.connections_dst) {
        let keyed =
            elements.get(&link.src.element_id).and_then(|animated| animated.get(&*link.src_prop)).cloned();
        if let Some(values) = keyed.filter(|_| !link.dst_prop.is_empty()) {
            elements
                .entry(link.dst.element_id)
                .or_default()
                .entry(&link.dst_prop)
                .or_default()
                .extend(values);
        }
    }
}

/// Those that have keys.
fn curves<'a>(values: impl IntoIterator<Item = &'a AnimValue>) -> Vec<&'a AnimCurve> {
    let all = values.into_iter().flat_map(|value| value.curves.iter().flatten());
    all.map(|curve| &**curve).filter(|curve| !curve.keyframes.is_empty()).collect()
}

/// The take's own range, or that of its keys if it states none.
fn time_range(stack: &AnimStack, curves: &[&AnimCurve]) -> Result<Option<[f64; 2]>> {
    let of_keys = (curves.iter().map(|curve| [curve.min_time, curve.max_time]))
        .reduce(|[start, end], [first, last]| [start.min(first), end.max(last)]);
    let stated: bool = stack.time_end > stack.time_begin;
    let range = of_keys.map(|of_keys| if stated { [stack.time_begin, stack.time_end] } else { of_keys });
    range.map_or(Ok(()), |[start, end]| check_duration(end - start))?;
    Ok(range)
}

struct TakeReader<'a, 'b> {
    anim: &'a ufbx::Anim,
    /// These bear on every track.
    layer_weights: Vec<&'a AnimCurve>,
    fitter: &'a mut Fitter<'b>,
    take: Take,
}

impl TakeReader<'_, '_> {
    fn transform(&mut self, node: &ufbx::Node, animated: &Animated) -> Result<()> {
        let mut moving: Vec<&str> = [&["Lcl Translation"], &PIVOTS[..]].concat();
        let is_set = |name: &&str| {
            let prop: Option<&ufbx::Prop> = node.element.props.find_prop(name);
            animated.contains_key(name) || prop.is_some_and(|prop| prop_vector(prop) != DVec3::ZERO)
        };
        // Turning or scaling about a pivot moves the origin.
        if PIVOTS.iter().any(is_set) {
            moving.extend(ROTATIONS.iter().chain(&["Lcl Scaling"]));
        }
        let anim: &ufbx::Anim = self.anim;
        let at = |time: f64| node.evaluate_transform(anim, time);
        let tracks = JointTracks {
            translation: self.track(animated, &moving, |time| vector(at(time).translation))?,
            rotation: self.track(animated, &ROTATIONS, |time| quaternion(at(time).rotation))?,
            scale: self.track(animated, &["Lcl Scaling"], |time| vector(at(time).scale))?,
        };
        if tracks != JointTracks::default() && !node.is_root {
            self.take.nodes.insert(index_of(node), tracks);
        }
        Ok(())
    }

    fn blend_weight(
        &mut self,
        channel: &ufbx::BlendChannel,
        animated: &Animated,
        sources: &PropertySources,
    ) -> Result<()> {
        let anim: &ufbx::Anim = self.anim;
        for &property in sources.morphs.get(&channel.element.element_id).into_iter().flatten() {
            let track =
                self.track(animated, &["DeformPercent"], |time| channel.evaluate_blend_weight(anim, time))?;
            self.take.properties.extend(track.map(|track| (property, track)));
        }
        Ok(())
    }

    /// The attributes that a rigger added to a node become curves.
    fn user_properties(
        &mut self,
        node: &ufbx::Element,
        animated: &Animated,
        scene: &mut Scene,
        sources: &mut PropertySources,
    ) -> Result<()> {
        let (anim, index) = (self.anim, node.typed_id as usize);
        for (&name, values) in animated {
            let Some(prop) = node.props.find_prop(name) else { continue };
            if !prop.flags.has_any(PropFlags::USER_DEFINED) || curves(values.iter().copied()).is_empty() {
                continue;
            }
            let is_vector: bool = prop.flags.has_any(PropFlags::VALUE_VEC3 | PropFlags::VALUE_VEC4);
            for part in 0..if is_vector { 3 } else { 1 } {
                check_count(scene.properties.len() + 1, MAX_CURVES, "curves")?;
                let property: usize =
                    *sources.user.entry((index, name.to_owned(), part)).or_insert_with(|| {
                        let name: String = if is_vector { format!("{name}.{part}") } else { name.to_owned() };
                        scene.properties.push(Property {
                            node: Some(index),
                            name,
                            rest: prop_vector(prop)[part],
                            morph: None,
                        });
                        scene.properties.len() - 1
                    });
                let track = self.track(animated, &[name], |time| {
                    prop_vector(&ufbx::evaluate_prop(anim, node, name, time))[part]
                })?;
                self.take.properties.extend(track.map(|track| (property, track)));
            }
        }
        Ok(())
    }

    /// The track of a value that depends on the properties `names`, if any of them is animated.
    fn track<T: Fitted>(
        &mut self,
        animated: &Animated,
        names: &[&str],
        value: impl Fn(f64) -> T,
    ) -> Result<Option<Track<T>>> {
        let values: Vec<&AnimValue> =
            names.iter().filter_map(|name| animated.get(name)).flatten().copied().collect();
        if values.is_empty() {
            return Ok(None);
        }
        let range = self.take.start..=self.take.end;
        let mut knots: Vec<Knot> =
            [*range.start(), *range.end()].map(|time| Knot { time, jumps: false }).to_vec();
        let curves: Vec<&AnimCurve> = [curves(values), self.layer_weights.clone()].concat();
        for curve in &curves {
            check_count(curve.keyframes.len(), MAX_KEYS, "keys")?;
            self.fitter.charge(curve.keyframes.len())?;
            if let Some(key) = curve.keyframes.iter().find(|key| !key.value.is_finite()) {
                return Err(Error::new(format!("the key at {} seconds is {}", key.time, key.value)));
            }
        }
        if curves.iter().all(|curve| is_flat(curve)) {
            return Ok(Some(Track::constant(value(self.take.start))));
        }
        for curve in curves.into_iter().filter(|curve| !is_flat(curve)) {
            let cycles: RangeInclusive<i64> = cycles(curve, &range);
            let count: usize =
                curve.keyframes.len().saturating_mul(cycles.end().abs_diff(*cycles.start()) as usize);
            check_count(count, MAX_KEYS, "repeated keys").and_then(|()| self.fitter.charge(count))?;
            knots.extend(
                cycles.flat_map(|cycle| cycle_knots(curve, cycle)).filter(|knot| range.contains(&knot.time)),
            );
        }
        self.fitter.fit(knots, value).map(Some)
    }
}

fn prop_vector(prop: &ufbx::Prop) -> DVec3 {
    DVec3::new(prop.value_vec4.x, prop.value_vec4.y, prop.value_vec4.z)
}
