//! One Wavefront OBJ file. Groups, materials, lines and curves are passed over.

use glam::{DVec2, DVec3};
use sinew_source::text::{excerpt, finite_number};
use sinew_source::{Error, Result};

#[derive(Default)]
pub(super) struct Obj {
    pub positions: Vec<DVec3>,
    pub uvs: Vec<DVec2>,
    pub normals: Vec<DVec3>,
    /// Three for each triangle.
    pub corners: Vec<Corner>,
}

#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

pub(super) fn parse(text: &str) -> Result<Obj> {
    let text: String = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut obj, mut statement) = (Obj::default(), String::new());
    for (index, line) in text.lines().chain([""]).enumerate() {
        let line: &str = line.split('#').next().unwrap_or_default().trim_end();
        statement.push_str(line.trim_end_matches('\\'));
        statement.push(' ');
        if !line.ends_with('\\') {
            obj.read(&statement).map_err(|error| error.at(format!("line {}", index + 1)))?;
            statement.clear();
        }
    }
    if obj.positions.is_empty() { Err(Error::new("it has no vertices")) } else { Ok(obj) }
}

impl Obj {
    fn read(&mut self, statement: &str) -> Result<()> {
        let mut words = statement.split_whitespace();
        match words.next().unwrap_or_default().to_ascii_lowercase().as_str() {
            "v" => self.positions.push(numbers(words, 3)?.into()),
            "vn" => self.normals.push(numbers(words, 3)?.into()),
            "vt" => self.uvs.push(numbers(words, 1).map(|[u, v, _]| DVec2::new(u, 1.0 - v))?),
            "f" => {
                let face: Vec<Corner> = words.map(|word| self.corner(word)).collect::<Result<_>>()?;
                if face.len() < 3 {
                    return Err(Error::new(format!("a face needs 3 corners, and has {}", face.len())));
                }
                self.corners.extend(face[1..].windows(2).flat_map(|edge| [face[0], edge[0], edge[1]]));
            }
            _ => {}
        }
        Ok(())
    }

    fn corner(&self, word: &str) -> Result<Corner> {
        let mut parts = word.split('/');
        let mut next = |what: &str, count: usize| {
            parts.next().filter(|it| !it.is_empty()).map(|it| index(it, what, count)).transpose()
        };
        let position = next("vertex", self.positions.len())?;
        Ok(Corner {
            position: position
                .ok_or_else(|| Error::new(format!("the corner {} names no vertex", excerpt(word))))?,
            uv: next("UV", self.uvs.len())?,
            normal: next("normal", self.normals.len())?,
        })
    }
}

/// They count from 1, or back from the latest.
fn index(word: &str, what: &str, count: usize) -> Result<u32> {
    let written: i64 =
        word.parse().map_err(|_| Error::new(format!("expected an index, but found {}", excerpt(word))))?;
    let index: i64 = if written < 0 { written + count as i64 } else { written - 1 };
    if !(0..count as i64).contains(&index) {
        return Err(Error::new(format!("there is no {what} {written}: there are {count} so far")));
    }
    Ok(index as u32)
}

fn numbers<'a>(words: impl Iterator<Item = &'a str>, needed: usize) -> Result<[f64; 3]> {
    let (mut numbers, mut found) = ([0.0; 3], 0);
    for (number, word) in numbers.iter_mut().zip(words) {
        *number = finite_number(word)
            .ok_or_else(|| Error::new(format!("expected a number, but found {}", excerpt(word))))?;
        found += 1;
    }
    if found < needed {
        Err(Error::new(format!("it has {found} numbers, and needs {needed}")))
    } else {
        Ok(numbers)
    }
}
