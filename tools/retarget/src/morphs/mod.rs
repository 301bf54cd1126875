//! Carrying morph targets to another face of the same topology.

mod spread;

use glam::{DMat3, DQuat, DVec3};
use sinew_source::{Character, Curve, Delta, Error, Mesh, Morph, MorphTarget, Result, Shape};
use spread::Surface;

/// Gives mesh `to` of `target` the morph targets of mesh `from` of `source`, in place of any of the
/// same name.
///
/// Each of `pairs` marks two vertices that face each other, such as on the upper and the lower eyelid.
/// A shape closes the same share of their gap as it does in the source, and the vertices around them
/// follow smoothly.
///
/// # Errors
/// If a mesh is malformed, their vertices and triangles aren't numbered alike, or an index is out of
/// range. `target` is then unchanged.
pub fn transfer_morphs(
    source: &Character,
    from: usize,
    target: &mut Character,
    to: usize,
    pairs: &[[u32; 2]],
) -> Result<()> {
    let (Some(theirs), Some(ours)) = (source.meshes.get(from), target.meshes.get(to)) else {
        return Err(Error::new("there is no mesh with that index"));
    };
    theirs.check(&source.skeleton).and_then(|()| ours.check(&target.skeleton))?;
    check(theirs, ours, pairs)?;
    let transfer = Transfer {
        theirs,
        ours,
        pairs,
        linear: similarity(theirs, ours),
        surface: Surface::new(theirs, ours),
    };
    let shapes =
        theirs.morphs.iter().map(|morph| morph.shapes.iter().map(|shape| transfer.shape(shape)).collect());
    let shapes: Vec<Vec<Shape>> = shapes.collect::<Result<_>>()?;

    for (morph, shapes) in theirs.morphs.iter().zip(shapes) {
        let (mesh, original) = (&target.meshes[to], &source.skeleton.curves[morph.curve]);
        let own: &str = original.name.strip_prefix(&format!("{}.", theirs.name)).unwrap_or(&original.name);
        let (name, place) = (
            format!("{}.{own}", mesh.name),
            MorphTarget { node: mesh.name.clone(), index: mesh.morphs.len() },
        );
        let known: Option<usize> = target.skeleton.curves.iter().position(|curve| curve.name == name);
        let curve: usize = known.unwrap_or_else(|| target.add_curve(Curve::new(name, original.rest)));
        match target.meshes[to].morphs.iter_mut().find(|morph| morph.curve == curve) {
            Some(morph) => morph.shapes = shapes,
            None => {
                target.skeleton.curves[curve].morph = Some(place);
                target.meshes[to].morphs.push(Morph { curve, shapes });
            }
        }
    }
    target.meshes[to].derive_shape_normals(false);
    Ok(())
}

fn check(theirs: &Mesh, ours: &Mesh, pairs: &[[u32; 2]]) -> Result<()> {
    let (names, count) = (format!("{:?} and {:?}", theirs.name, ours.name), ours.positions.len());
    let differing =
        theirs.triangles.iter().zip(&ours.triangles).position(|(a, b)| !a.iter().all(|it| b.contains(it)));
    let cause: String = if theirs.morphs.is_empty() {
        format!("{:?} has no morph targets", theirs.name)
    } else if ours.cache.is_some() {
        format!("{:?} has a vertex cache, and so can't have morph targets", ours.name)
    } else if (theirs.positions.len(), theirs.triangles.len()) != (count, ours.triangles.len()) {
        let (vertices, triangles) =
            ((theirs.positions.len(), count), (theirs.triangles.len(), ours.triangles.len()));
        format!("{names} differ in topology: they have {vertices:?} vertices and {triangles:?} triangles")
    } else if let Some(triangle) = differing {
        format!("{names} differ in topology: triangle {triangle} joins other vertices")
    } else if let Some(pair) = pairs.iter().find(|&&[a, b]| a == b || a.max(b) as usize >= count) {
        format!("the pair {pair:?} isn't two of the {count} vertices")
    } else {
        return Ok(());
    };
    Err(Error::new(cause))
}

/// How the one mesh is turned and scaled against the other. Most of a face is alike, so the scale is
/// the median over its edges, and a turn of a few degrees is only a difference of features.
fn similarity(theirs: &Mesh, ours: &Mesh) -> DMat3 {
    let edges = ours.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let edges: Vec<[DVec3; 2]> = edges
        .map(|[a, b]| [theirs, ours].map(|it| it.positions[b as usize] - it.positions[a as usize]))
        .collect();
    let mut scales: Vec<f64> =
        edges.iter().map(|[from, to]| to.length() / from.length()).filter(|it| it.is_normal()).collect();
    scales.sort_by(f64::total_cmp);
    // Horn's closed form: the best turn is the leading eigenvector of this matrix, found by squaring it.
    let outer = |[from, to]: &[DVec3; 2]| DMat3::from_cols(to * from.x, to * from.y, to * from.z);
    let sum: DMat3 = edges.iter().map(outer).sum();
    let (trace, skew) =
        (sum.diagonal().element_sum(), edges.iter().map(|[from, to]| from.cross(*to)).sum::<DVec3>());
    let block: DMat3 = sum + sum.transpose() - DMat3::IDENTITY * trace;
    let column = |axis: usize| block.col(axis).extend(skew[axis]);
    let size: f64 = edges.iter().map(|[from, to]| from.length() * to.length()).sum();
    let mut power = glam::DMat4::from_cols(column(0), column(1), column(2), skew.extend(trace))
        + glam::DMat4::IDENTITY * size;
    for _ in 0..16 {
        power *= power.diagonal().element_sum().recip();
        power *= power;
    }
    let turn = power.col(power.diagonal().max_position()).try_normalize().map(DQuat::from_vec4);
    let turn: DQuat = turn.filter(|turn| turn.xyz().length() > 0.1).unwrap_or(DQuat::IDENTITY);
    DMat3::from_quat(turn) * scales.get(scales.len() / 2).copied().unwrap_or(1.0)
}

struct Transfer<'a> {
    theirs: &'a Mesh,
    ours: &'a Mesh,
    pairs: &'a [[u32; 2]],
    linear: DMat3,
    surface: Surface,
}

impl Transfer<'_> {
    fn shape(&self, shape: &Shape) -> Result<Shape> {
        let mut moves: Vec<DVec3> = vec![DVec3::ZERO; self.ours.positions.len()];
        shape.deltas.iter().for_each(|delta| moves[delta.vertex as usize] = self.linear * delta.position);
        let pins: Vec<(usize, DVec3)> =
            self.pairs.iter().filter_map(|&pair| self.pins(pair, &moves)).flatten().collect();
        let corrections: Vec<DVec3> = self.surface.spread(&pins, &moves)?;
        let deltas = moves.iter().zip(corrections).zip(0..);
        let deltas = deltas.map(|((moved, correction), vertex)| Delta {
            vertex,
            position: moved + correction,
            ..Delta::default()
        });
        Ok(Shape { weight: shape.weight, deltas: deltas.filter(Delta::moves).collect() })
    }

    /// What each of a pair must move by beyond `moves`. The one that moves more makes up more.
    fn pins(&self, pair: [u32; 2], moves: &[DVec3]) -> Option<[(usize, DVec3); 2]> {
        let [a, b] = pair.map(|vertex| vertex as usize);
        let theirs: DVec3 = self.linear * (self.theirs.positions[b] - self.theirs.positions[a]);
        let ours: DVec3 = self.ours.positions[b] - self.ours.positions[a];
        // Lips that touch at rest have no gap to take a share of.
        let closed: f64 =
            Some((moves[a] - moves[b]).dot(theirs) / theirs.length_squared()).filter(|it| it.is_finite())?;
        let left: DVec3 = closed.clamp(-1.0, 1.0) * (ours - theirs);
        let share: f64 = moves[a].length() / (moves[a].length() + moves[b].length());
        share.is_finite().then(|| [(a, share * left), (b, (share - 1.0) * left)])
    }
}
