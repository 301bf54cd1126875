//! Builds the database of a matching node. `formats/src/graph/matching/records.rs` says what is stored.

mod basis;
mod entries;
mod features;
mod posture;
mod runs;
mod tree;

use basis::Basis;
use features::Features;
use rayon::prelude::*;
use runs::Run;
use sinew_formats::PackWriter;
use sinew_formats::records::matching::{DatabaseRecord, EntryRecord, FeatureRecord, RunRecord};
use sinew_source::edit::Mirror;
use sinew_source::graph::Origin;
use sinew_source::matching::{Feature, Matching};
use sinew_source::{Character, Result, Warning};
use tree::{Forest, Point};

/// What a database is made from.
pub(crate) struct Recipe<'a> {
    pub matching: &'a Matching,
    pub features: Vec<Feature>,
    /// If the mirror images are played too.
    pub mirror: Option<Mirror>,
    pub origin: &'a Origin,
}

pub(crate) struct BakedDatabase {
    /// Without its spans.
    record: DatabaseRecord,
    features: Vec<(String, FeatureRecord)>,
    runs: Vec<RunRecord>,
    entries: Vec<EntryRecord>,
    basis: Basis,
    forest: Forest,
}

impl Recipe<'_> {
    pub fn bake(&self, character: &Character, warnings: &mut Vec<Warning>) -> Result<BakedDatabase> {
        let runs: Vec<Run> = runs::find(self, character, warnings)?;
        let features = Features::new(self, &character.skeleton, &runs)?;
        let of_run = |(index, run): (usize, &Run)| {
            Vec::from_par_iter(
                (0..run.rows.len()).into_par_iter().map(|row| features.of((index, run), run.time(row))),
            )
        };
        let rows: Vec<Vec<f64>> = runs.iter().enumerate().flat_map(of_run).collect();
        let basis = Basis::new(&features, &rows)
            .ok_or_else(|| self.origin.error("the features of the clips aren't finite"))?;
        let kinds = runs.iter().flat_map(|run| &run.rows);
        let points = (0..).zip(rows.iter().zip(kinds)).map(|(row, (features, &kind))| {
            let (components, is_image) = basis.stored(features);
            Point { kind, id: 2 * row + u32::from(is_image), components }
        });
        let mut record = DatabaseRecord {
            rate: self.matching.rate as f32,
            step: basis.step as f32,
            forward: features.forward.as_vec2().into(),
            is_mirrored: self.mirror.is_some().into(),
            time_count: features.times.len() as u32,
            ..DatabaseRecord::default()
        };
        record.times.iter_mut().zip(&features.times).for_each(|(stored, &time)| *stored = time as f32);
        Ok(BakedDatabase {
            record,
            features: features.records(),
            runs: runs.iter().map(Run::record).collect(),
            entries: entries::find(&runs, features.forward),
            forest: Forest::new(points.collect()),
            basis,
        })
    }
}

impl BakedDatabase {
    pub fn write(&self, writer: &mut PackWriter) {
        let named = self
            .features
            .iter()
            .map(|(name, record)| FeatureRecord { name: writer.push_name(name), ..*record });
        let features: Vec<FeatureRecord> = named.collect();
        let record = DatabaseRecord {
            features: writer.push(&features),
            dimensions: writer.push(&self.basis.dimensions()),
            basis: writer.push(&self.basis.rows()),
            runs: writer.push(&self.runs),
            entries: writer.push(&self.entries),
            groups: writer.push(&self.forest.groups),
            points: writer.push(&self.forest.points),
            boxes: writer.push(&self.forest.boxes),
            rows: writer.push(&self.forest.rows),
            slots: writer.push(&self.forest.slots),
            ..self.record
        };
        writer.push(&[record]);
    }
}
