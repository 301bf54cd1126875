//! One primitive's vertices, with their weights and morph targets.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DAffine2, DVec2, DVec3, DVec4};
use sinew_source::{Delta, Error, Influence, Mesh, Result};

use super::accessor::Numbers;
use super::buffers::Reader;
use super::schema::{Attributes, Primitive};

/// Stands for the mesh's node until the skin is known.
pub(super) const OWN_NODE: usize = usize::MAX;

/// Where attributes come from.
struct Source<'r, 'a, 'c> {
    reader: &'r mut Reader<'a, 'c>,
    accessors: &'r Attributes,
    /// Those that were compressed.
    decoded: BTreeMap<String, Numbers>,
}

impl Source<'_, '_, '_> {
    /// The elements of an attribute, each of which has at least `N` numbers.
    fn get<const N: usize>(&mut self, name: &str, count: Option<usize>) -> Result<Option<Vec<[f64; N]>>> {
        self.padded(name, count, N)
    }

    /// The same with at least `needed` numbers, and 1 for the rest.
    fn padded<const N: usize>(
        &mut self,
        name: &str,
        count: Option<usize>,
        needed: usize,
    ) -> Result<Option<Vec<[f64; N]>>> {
        let Some(&accessor) = self.accessors.get(name) else { return Ok(None) };
        let numbers: Numbers = self
            .decoded
            .remove(name)
            .map_or_else(|| self.reader.numbers(accessor), Ok)
            .map_err(|error| error.at(name))?;
        let found: usize = numbers.values.len() / numbers.width;
        if numbers.width < needed {
            return Err(Error::new(format!(
                "its elements have {} numbers, and need {needed}",
                numbers.width
            ))
            .at(name));
        }
        if let Some(count) = count.filter(|&count| count != found) {
            return Err(Error::new(format!("it has {found} elements for {count} vertices")).at(name));
        }
        let element = |all: &[f64]| std::array::from_fn(|at| all.get(at).copied().unwrap_or(1.0));
        Ok(Some(numbers.values.chunks_exact(numbers.width).map(element).collect()))
    }
}

/// Appends the values of the `vertices` of a primitive. Where only some primitives have any, the others get `missing`.
fn extend<S, T: Clone>(
    all: &mut Vec<T>,
    added: Option<Vec<S>>,
    convert: impl Fn(S) -> T,
    vertices: &Range<usize>,
    missing: T,
) {
    match added {
        Some(added) => {
            all.resize(vertices.start, missing);
            all.extend(added.into_iter().map(convert));
        }
        None if all.is_empty() => {}
        None => all.resize(vertices.end, missing),
    }
}

/// Returns where the vertices lie in `mesh`.
pub(super) fn append(
    reader: &mut Reader,
    primitive: &Primitive,
    decoded: BTreeMap<String, Numbers>,
    skinned: bool,
    uv_transform: DAffine2,
    mesh: &mut Mesh,
) -> Result<Range<usize>> {
    let has_looks: bool = reader.context.options.looks;
    let (first, mut source) =
        (mesh.positions.len(), Source { reader, accessors: &primitive.attributes, decoded });
    let Some(positions) = source.get::<3>("POSITION", None)? else { return Ok(first..first) };
    let (count, range) = (Some(positions.len()), first..first + positions.len());
    mesh.positions.extend(positions.into_iter().map(DVec3::from_array));
    extend(&mut mesh.normals, source.get("NORMAL", count)?, DVec3::from_array, &range, DVec3::ZERO);
    extend(&mut mesh.tangents, source.get("TANGENT", count)?, DVec4::from_array, &range, DVec4::W);
    let real_uv = |uv: [f64; 2]| uv_transform.transform_point2(uv.into());
    extend(&mut mesh.uvs, source.get("TEXCOORD_0", count)?, real_uv, &range, DVec2::ZERO);
    if has_looks {
        extend(
            &mut mesh.look.second_uvs,
            source.get("TEXCOORD_1", count)?,
            DVec2::from_array,
            &range,
            DVec2::ZERO,
        );
        extend(
            &mut mesh.look.colors,
            source.padded("COLOR_0", count, 3)?,
            DVec4::from_array,
            &range,
            DVec4::ONE,
        );
    }
    let influences = if skinned { influences(&mut source, range.len())? } else { None };
    extend(
        &mut mesh.influences,
        influences,
        |all| all,
        &range,
        vec![Influence { joint: OWN_NODE, weight: 1.0 }],
    );
    for (index, (target, morph)) in primitive.targets.iter().zip(&mut mesh.morphs).enumerate() {
        let mut source = Source { reader, accessors: target, decoded: BTreeMap::new() };
        let deltas =
            deltas(&mut source, range.clone()).map_err(|error| error.at(format!("targets[{index}]")))?;
        morph.shapes[0].deltas.extend(deltas);
    }
    Ok(range)
}

fn influences(source: &mut Source, count: usize) -> Result<Option<Vec<Vec<Influence>>>> {
    let mut all: Option<Vec<Vec<Influence>>> = None;
    for set in 0.. {
        let joints = source.get::<4>(&format!("JOINTS_{set}"), Some(count))?;
        let weights = source.get::<4>(&format!("WEIGHTS_{set}"), Some(count))?;
        let (joints, weights) = match (joints, weights) {
            (Some(joints), Some(weights)) => (joints, weights),
            (None, None) => break,
            _ => return Err(Error::new(format!("it has only one of JOINTS_{set} and WEIGHTS_{set}"))),
        };
        let lists = all.get_or_insert_with(|| vec![Vec::new(); count]);
        for ((list, joints), weights) in lists.iter_mut().zip(joints).zip(weights) {
            // Exporters leave anything in a joint that has no weight. A negative one becomes too large.
            let used = joints.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0);
            list.extend(
                used.map(|(joint, weight)| Influence { joint: joint as i32 as u32 as usize, weight }),
            );
        }
    }
    Ok(all)
}

fn deltas(source: &mut Source, vertices: Range<usize>) -> Result<Vec<Delta>> {
    let mut read = |name: &str| source.get::<3>(name, Some(vertices.len()));
    let parts = [read("POSITION")?, read("NORMAL")?, read("TANGENT")?];
    let delta = |vertex: usize| {
        let [position, normal, tangent] = parts
            .each_ref()
            .map(|part| part.as_ref().map_or(DVec3::ZERO, |all| all[vertex - vertices.start].into()));
        Delta { vertex: vertex as u32, position, normal, tangent }
    };
    Ok(if parts.iter().all(Option::is_none) {
        Vec::new()
    } else {
        vertices.clone().map(delta).filter(Delta::moves).collect()
    })
}
