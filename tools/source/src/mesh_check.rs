//! The invariants of a mesh, which a file may break, and so may a user who builds one by hand.

use glam::DVec3;

use super::{Mesh, Morph, Skeleton};
use crate::{Error, Result};

/// The size of any key or rest value. Products of such numbers still fit the pack's `f32`.
pub const MAX_MAGNITUDE: f64 = 1e12;

impl Mesh {
    /// Fails if an index is out of range, a list has the wrong length or a number isn't usable.
    pub fn check(&self, skeleton: &Skeleton) -> Result<()> {
        (self.check_vertices().and_then(|()| self.check_faces()))
            .and_then(|()| self.check_skin(skeleton))
            .and_then(|()| self.check_animation(skeleton))
            .map_err(|error| error.at(format!("mesh {:?}", self.name)))
    }

    fn check_vertices(&self) -> Result<()> {
        self.none_or_one_each("normals", self.normals.len())?;
        self.none_or_one_each("tangents", self.tangents.len())?;
        self.none_or_one_each("UVs", self.uvs.len())?;
        self.none_or_one_each("lists of influences", self.influences.len())?;
        vectors("position", self.positions.iter().copied())?;
        vectors("normal", self.normals.iter().copied())?;
        vectors("tangent", self.tangents.iter().map(|tangent| tangent.truncate() * tangent.w.signum()))?;
        vectors("UV", self.uvs.iter().map(|uv| uv.extend(0.0)))
    }

    fn check_faces(&self) -> Result<()> {
        for (index, triangle) in self.triangles.iter().enumerate() {
            let each = |&vertex: &u32| in_range("vertex", vertex as usize, self.positions.len());
            triangle.iter().try_for_each(each).map_err(|error| error.at(format!("triangle {index}")))?;
        }
        let inside = |range: &std::ops::Range<usize>, count| range.start <= range.end && range.end <= count;
        match self.primitives.iter().position(|primitive| {
            !(inside(&primitive.vertices, self.positions.len())
                && inside(&primitive.triangles, self.triangles.len()))
        }) {
            Some(index) => Err(Error::new("it lies outside the mesh").at(format!("primitive {index}"))),
            None => Ok(()),
        }
    }

    fn check_skin(&self, skeleton: &Skeleton) -> Result<()> {
        if !(1..=usize::from(u16::MAX)).contains(&self.skin.len()) {
            return Err(Error::new(format!("its skin has {} joints, and needs 1 to 65535", self.skin.len())));
        }
        for (place, bound) in self.skin.iter().enumerate() {
            let columns = bound.inverse_bind.to_cols_array_2d().map(DVec3::from_array);
            (bound.joint.map_or(Ok(()), |joint| in_range("joint", joint, skeleton.joints.len())))
                .and_then(|()| vectors("inverse bind column", columns))
                .map_err(|error| error.at(format!("joint {place} of its skin")))?;
        }
        for (vertex, influences) in self.influences.iter().enumerate() {
            let checked = influences.iter().try_for_each(|influence| {
                if !(0.0..=MAX_MAGNITUDE).contains(&influence.weight) {
                    return Err(Error::new(format!("it has the weight {}", influence.weight)));
                }
                in_range("skin joint", influence.joint, self.skin.len())
            });
            checked.map_err(|error| error.at(format!("vertex {vertex}")))?;
        }
        Ok(())
    }

    fn check_animation(&self, skeleton: &Skeleton) -> Result<()> {
        for (index, morph) in self.morphs.iter().enumerate() {
            self.check_morph(morph, skeleton).map_err(|error| error.at(format!("morph target {index}")))?;
        }
        let Some(cache) = &self.cache else { return Ok(()) };
        in_range("curve", cache.curve, skeleton.curves.len())?;
        if cache.frames.is_empty() || !self.morphs.is_empty() {
            return Err(Error::new("a vertex cache needs a frame, and leaves no room for morph targets"));
        }
        cache.frames.iter().enumerate().try_for_each(|(index, frame)| {
            (self.one_each("positions", frame.positions.len()))
                .and_then(|()| self.none_or_one_each("normals", frame.normals.len()))
                .and_then(|()| vectors("position", frame.positions.iter().copied()))
                .and_then(|()| vectors("normal", frame.normals.iter().copied()))
                .map_err(|error| error.at(format!("frame {index}")))
        })
    }

    fn check_morph(&self, morph: &Morph, skeleton: &Skeleton) -> Result<()> {
        in_range("curve", morph.curve, skeleton.curves.len())?;
        let mut weights: Vec<f64> = morph.shapes.iter().map(|shape| shape.weight).chain([0.0]).collect();
        weights.sort_by(f64::total_cmp);
        if !weights.is_sorted_by(|&a, &b| (b as f32 - a as f32).is_normal()) {
            return Err(Error::new(
                "the weights of its shapes must be finite, and differ from 0 and each other",
            ));
        }
        morph.shapes.iter().try_for_each(|shape| {
            if !shape.deltas.is_sorted_by(|a, b| a.vertex < b.vertex) {
                return Err(Error::new("its vertices aren't in rising order"));
            }
            shape
                .deltas
                .last()
                .map_or(Ok(()), |it| in_range("vertex", it.vertex as usize, self.positions.len()))?;
            vectors(
                "delta",
                shape.deltas.iter().map(|it| it.position.abs() + it.normal.abs() + it.tangent.abs()),
            )
        })
    }

    fn none_or_one_each(&self, what: &str, count: usize) -> Result<()> {
        if count == 0 { Ok(()) } else { self.one_each(what, count) }
    }

    fn one_each(&self, what: &str, count: usize) -> Result<()> {
        if count == self.positions.len() {
            return Ok(());
        }
        Err(Error::new(format!("it has {count} {what} for {} vertices", self.positions.len())))
    }
}

fn in_range(what: &str, index: usize, count: usize) -> Result<()> {
    if index < count {
        Ok(())
    } else {
        Err(Error::new(format!("there is no {what} {index}: there are {count}")))
    }
}

fn vectors(what: &str, vectors: impl IntoIterator<Item = DVec3>) -> Result<()> {
    match vectors.into_iter().position(|vector| !vector.abs().cmple(DVec3::splat(MAX_MAGNITUDE)).all()) {
        Some(index) => {
            Err(Error::new(format!("{what} {index} is NaN or past the limit of {MAX_MAGNITUDE:e}")))
        }
        None => Ok(()),
    }
}
