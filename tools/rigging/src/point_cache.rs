//! Point caches: PC2 and MDD files, which hold positions and no faces.

use std::collections::HashMap;
use std::path::Path;

use glam::DVec3;
use rayon::prelude::*;
use sinew_source::file::{ends_in, read_plain_file};
use sinew_source::{Error, Result};

use super::frames::check_size;
use super::{VertexAnimation, diagonal};

const PC2_SIGNATURE: &[u8] = b"POINTCACHE2\0";

impl VertexAnimation {
    /// Whether `path` ends in `.pc2` or `.mdd`.
    pub fn is_point_cache(path: &Path) -> bool {
        ends_in(path, "pc2") || ends_in(path, "mdd")
    }

    /// Reads a PC2 or MDD file as one take, named after it, of the mesh whose vertices are `rest`.
    /// Its points are multiplied by `scale`.
    ///
    /// A mesh may have more vertices than the cache has points, where seams have split them. Then the
    /// copies must follow the originals, or the cache must start in the rest shape.
    ///
    /// `rate` is the scene's frames a second, which an MDD file's own times take the place of.
    ///
    /// # Errors
    /// If the file is malformed, or belongs to another mesh.
    pub fn read_point_cache(path: &Path, rest: &[DVec3], scale: f64, rate: f64) -> Result<Self> {
        read(path, rest, scale, rate).map_err(|error| error.in_file(path))
    }

    /// Puts its vertices in the order of a mesh's, which lie at `first` in its first frame.
    pub fn reorder(&mut self, first: &[DVec3]) -> Result<()> {
        let own: &[DVec3] = self.frames.first().map_or(&[], Vec::as_slice);
        // An importer puts its copies of split vertices last.
        let own: &[DVec3] = if originals(own, first.len()).is_some() { &own[..first.len()] } else { own };
        let sources: Vec<usize> = match_points(first, own)?;
        self.frames.par_iter_mut().for_each(|frame| *frame = sources.iter().map(|&it| frame[it]).collect());
        Ok(())
    }
}

fn read(path: &Path, rest: &[DVec3], scale: f64, rate: f64) -> Result<VertexAnimation> {
    let bytes = read_plain_file(path).map_err(|cause| Error::new(format!("can't read it: {cause}")))?;
    let is_pc2: bool = ends_in(path, "pc2");
    if is_pc2 && !bytes.starts_with(PC2_SIGNATURE) {
        return Err(Error::new("it doesn't start with \"POINTCACHE2\", as a PC2 file does"));
    }
    let word = if is_pc2 { u32::from_le_bytes } else { u32::from_be_bytes };
    let words: &[[u8; 4]] = bytes.as_chunks().0;
    let float = |at: usize| f64::from(f32::from_bits(word(words[at])));
    let count = |at: usize| {
        words.get(at).map(|&it| word(it) as usize).ok_or_else(|| Error::new("it ends within its header"))
    };
    let (frames, points) = if is_pc2 { (count(7)?, count(4)?) } else { (count(0)?, count(1)?) };
    let start: usize = if is_pc2 { 8 } else { 2 + frames };
    let needed: u128 = 4 * (start as u128 + 3 * frames as u128 * points as u128);
    if frames == 0 || points == 0 || needed > bytes.len() as u128 {
        let has: usize = bytes.len();
        let cause =
            format!("it declares {frames} frames of {points} points in {needed} bytes, and has {has}");
        return Err(Error::new(cause));
    }
    check_size(frames as f64, rest.len())?;
    let point = |frame: usize, point: usize| {
        DVec3::from_array([0, 1, 2].map(|axis| float(start + 3 * (frame * points + point) + axis))) * scale
    };
    let sources: Vec<usize> = match_points(rest, &Vec::from_iter((0..points).map(|it| point(0, it))))?;
    let positions = (0..frames).map(|frame| sources.iter().map(|&source| point(frame, source)).collect());
    // A PC2 file gives the scene frames between two samples.
    let spacing: f64 = if is_pc2 && float(6) > 0.0 { float(6) } else { 1.0 };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut animation = VertexAnimation::new(name, positions.collect(), rate / spacing);
    if !is_pc2 && (2..2 + frames).map(float).is_sorted_by(|a, b| a < b) {
        animation.takes[0].times = (2..2 + frames).map(|at| float(at) - float(2)).collect();
    }
    animation.check(rest.len())?;
    Ok(animation)
}

/// The point of the cache that moves each vertex.
fn match_points(rest: &[DVec3], first_frame: &[DVec3]) -> Result<Vec<usize>> {
    let points: usize = first_frame.len();
    let reach: f64 = 1e-4 * diagonal(rest);
    let by_copy = || originals(rest, points);
    let by_place = || {
        let mut by_x: Vec<usize> = (0..points).collect();
        by_x.sort_by(|&a, &b| first_frame[a].x.total_cmp(&first_frame[b].x));
        let nearest = |vertex: &DVec3| {
            let from: usize = by_x.partition_point(|&it| first_frame[it].x < vertex.x - reach);
            let slab = by_x[from..].iter().take_while(|&&it| first_frame[it].x <= vertex.x + reach);
            let near = slab.map(|&it| (first_frame[it].distance(*vertex), it)).filter(|it| it.0 <= reach);
            near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
        };
        rest.iter().map(nearest).collect::<Option<Vec<usize>>>()
    };
    // An importer may have put the vertices in another order, which only their places can tell.
    let in_order: bool = rest.iter().zip(first_frame).all(|(a, b)| a.distance(*b) <= reach);
    let found = if in_order { by_copy().or_else(by_place) } else { by_place().or_else(by_copy) };
    found.ok_or_else(|| {
        Error::new(format!("it has {points} vertices, but the mesh has {}", rest.len())).with_help(
            "export both with the same vertices in the same order, or start the frames in the rest shape",
        )
    })
}

/// For each vertex, which of the first `count` it is or copies, if all the others are copies.
fn originals(vertices: &[DVec3], count: usize) -> Option<Vec<usize>> {
    let key = |point: &DVec3| (*point + 0.0).to_array().map(f64::to_bits);
    let places: HashMap<[u64; 3], usize> = vertices.get(..count)?.iter().map(key).zip(0..).collect();
    (0..count).map(Some).chain(vertices[count..].iter().map(|copy| places.get(&key(copy)).copied())).collect()
}
