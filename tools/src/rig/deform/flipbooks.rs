//! `[flipbooks.NAME]`.
//!
//! Each cell has a curve of its own, which is 1 while it shows. Those blend, mask and inertialize as
//! any curve does, and the highest wins, so no blend can land on a cell between two others.

use std::sync::Arc;

use crate::Result;
use crate::rig::keys::keys;
use crate::rig::{Kind, Table, Value};
use crate::source::{Character, Clip, Curve, Driver, Interpolation, Track};

keys! {
    /// Chooses one cell of a texture, such as a mouth shape. Cells are counted along the rows, from the top
    /// left.
    pub(crate) static KEYS as "`[flipbooks.NAME]`" in "deformation.md" {
        /// The cells in a row.
        columns: Whole => REQUIRED,
        /// The number of rows.
        rows: Whole => "1",
        /// The cells' names, up to 256.
        cells: Names => "Their numbers",
        /// The cell that shows when no clip chooses one.
        rest: Any(&[Text, Whole]) => "The cell that `curve` rests on, or else 0",
        /// A curve of the source whose keys are cell numbers.
        curve: Text,
        /// For each clip, a list of `[time, cell]`.
        keys: Each(&List(&List(&Any(&[Number, Text])))),
    }
}

const MAX_CELLS: usize = 256;

struct Book<'a> {
    table: Table<'a>,
    name: &'a str,
    grid: [usize; 2],
    cells: Vec<String>,
}

impl<'a> Book<'a> {
    fn read(name: &'a Value, value: &'a Value) -> Result<Self> {
        let table: Table = value.table(&KEYS.names())?;
        let is_side = |number: f64| number.fract() == 0.0 && (1.0..=MAX_CELLS as f64).contains(&number);
        let side =
            |value: &Value| value.number_that("a whole number from 1 to 256", is_side).map(|it| it as usize);
        let grid = [side(table.require("columns")?)?, table.read("rows", side)?.unwrap_or(1)];
        let named = table
            .read("cells", |names| names.list().iter().map(|it| it.str().map(String::from)).collect())?;
        let cells: Vec<String> =
            named.unwrap_or_else(|| (0..grid[0] * grid[1]).map(|it| it.to_string()).collect());
        let room: usize = (grid[0] * grid[1]).min(MAX_CELLS);
        if !(1..=room).contains(&cells.len()) {
            return Err(table.error(format!("it has {} cells, and can have 1 to {room}", cells.len())));
        }
        Ok(Self { table, name: name.str()?, grid, cells })
    }

    /// By name or by number.
    fn cell(&self, value: &Value) -> Result<usize> {
        match value.kind() {
            Kind::Number(_) if value.count()? < self.cells.len() => value.count(),
            Kind::Number(_) => Err(value.expected(format!("a cell from 0 to {}", self.cells.len() - 1))),
            _ => value.index_in("cell", self.cells.iter().map(String::as_str)),
        }
    }

    fn curve_name(&self, cell: usize) -> String {
        format!("{}:{}", self.name, self.cells[cell])
    }

    /// `keys` are times in order, each with the cell that shows from then on.
    fn key(&self, clip: &mut Clip, first_curve: usize, keys: &[(f64, usize)]) {
        let times: Arc<[f64]> = keys.iter().map(|key| key.0).collect();
        for (cell, track) in clip.curves[first_curve..][..self.cells.len()].iter_mut().enumerate() {
            let values = keys.iter().map(|key| f64::from(key.1 == cell)).collect();
            *track = Some(Track { times: Arc::clone(&times), values, interpolation: Interpolation::Step });
        }
    }
}

pub(super) fn read(root: &Table, character: &mut Character) -> Result<Vec<Driver>> {
    let books = root.entries("flipbooks")?.iter();
    books.map(|(name, value)| declare(&Book::read(name, value)?, character)).collect()
}

fn declare(book: &Book, character: &mut Character) -> Result<Driver> {
    let curves = &character.skeleton.curves;
    let source =
        book.table.read("curve", |name| name.index_in("curve", curves.iter().map(|it| it.name.as_str())))?;
    let nearest = |value: f64| (value.round() as usize).min(book.cells.len() - 1);
    let rest: Option<usize> = book.table.read("rest", |cell| book.cell(cell))?;
    let rest: usize = rest.or(source.map(|source| nearest(curves[source].rest))).unwrap_or(0);
    let [columns, rows] = book.grid;
    let values = |cell: usize| {
        vec![cell as f64, (cell % columns) as f64 / columns as f64, (cell / columns) as f64 / rows as f64]
    };

    let mut add = |name: String, rest: f64| {
        if character.skeleton.curves.iter().any(|curve| curve.name == name) {
            return Err(book.table.error(format!("it needs the curve {name:?}, and another has that name")));
        }
        Ok(character.add_curve(Curve::new(name, rest)))
    };
    let outputs = ["cell", "u", "v"]
        .iter()
        .zip(values(rest))
        .map(|(part, rest)| add(format!("{}.{part}", book.name), rest));
    let outputs: Vec<usize> = outputs.collect::<Result<_>>()?;
    let cells = (0..book.cells.len())
        .map(|cell| Ok((add(book.curve_name(cell), f64::from(cell == rest))?, values(cell))));
    let cells: Vec<(usize, Vec<f64>)> = cells.collect::<Result<_>>()?;
    for take in &mut character.clips {
        if let Some(track) = source.and_then(|source| take.curves[source].as_ref()) {
            let mut keys: Vec<(f64, usize)> =
                track.times.iter().copied().zip(track.values.iter().map(|&it| nearest(it))).collect();
            keys.dedup_by_key(|key| key.1);
            book.key(take, cells[0].0, &keys);
        }
    }
    Ok(Driver::Flipbook { outputs, cells })
}

pub(super) fn key_clips(root: &Table, character: &mut Character) -> Result<()> {
    for (name, value) in root.entries("flipbooks")? {
        let book = Book::read(name, value)?;
        let first =
            character.skeleton.curves.iter().take_while(|curve| curve.name != book.curve_name(0)).count();
        for (clip, list) in book.table.entries("keys")? {
            let clip: usize = clip.clip(character)?;
            let clip: &mut Clip = &mut character.clips[clip];
            let mut keys: Vec<(f64, usize)> = Vec::new();
            for key in list.list() {
                let [time, cell] = key.list() else {
                    return Err(key.expected("a time and a cell, as in [0.5, 2]"));
                };
                let allowed = keys.last().map_or(0.0, |last| last.0)..=clip.duration;
                let what = format!("a time from {} to {}", allowed.start(), allowed.end());
                keys.push((time.number_that(&what, |time| allowed.contains(&time))?, book.cell(cell)?));
            }
            if keys.is_empty() {
                return Err(list.expected("at least one key"));
            }
            book.key(clip, first, &keys);
        }
    }
    Ok(())
}
