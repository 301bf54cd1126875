//! Moving a collider.

use glam::DVec3;

use super::{RigText, Splice, entry, number};
use crate::rig::Value;
use crate::{Error, Result};

/// A tenth of a millimetre.
const DECIMALS: i32 = 4;

impl RigText {
    /// Adds `step` to a collider's `offset`, which is along the model's axes in the rest pose.
    ///
    /// # Errors
    /// If the collider has no table of its own.
    pub fn with_collider_moved(&self, name: &str, step: DVec3) -> Result<Self> {
        let file: Value = self.parse()?;
        let table = table_of(&file, name).ok_or_else(|| {
            let error = Error::new(format!("the collider {name:?} has no table, so it can't be moved here"));
            error
                .in_file(&self.path)
                .with_help("it was fitted or imported: give it a table of the same name in [colliders]")
        })?;
        if let Some((_, offset)) = entry(table, "offset") {
            let moved: DVec3 = offset.vec3()? + step;
            let changed = offset.list().iter().zip(moved.to_array()).zip(step.to_array());
            let splices = changed
                .filter(|(_, by)| number(*by, DECIMALS) != "0")
                .map(|((old, new), _)| (old.span(), number(new, DECIMALS)));
            return self.spliced(&Vec::from_iter(splices));
        }
        let last: &Value = &table.entries()?.last().ok_or_else(|| table.expected("a collider"))?.0;
        let (at, text) = (last.span().start, self.text()?.replace("\r\n", "\n").replace('\r', "\n"));
        let new = format!("offset = [{}]", step.to_array().map(|it| number(it, DECIMALS)).join(", "));
        // It goes before the last key, with the same indent and dotted names: on a line of its own, or else in braces.
        let lead = |stops: &[char]| &text[text[..at].rfind(stops).map_or(0, |stop| stop + 1)..at];
        let tries: [Splice; 2] = [
            (at..at, format!("{new}\n{}", lead(&['\n']))),
            (at..at, format!("{new},{}", lead(&['\n', '{', ',']))),
        ];
        let is_right = |edited: &Self| {
            edited
                .parse()
                .is_ok_and(|file| table_of(&file, name).is_some_and(|it| entry(it, "offset").is_some()))
        };
        let mut edits = tries.into_iter().filter_map(|splice| self.spliced(&[splice]).ok());
        edits.find(is_right).ok_or_else(|| {
            last.error("there is no room for an offset here").with_help("add offset = [0, 0, 0]")
        })
    }
}

fn table_of<'v>(file: &'v Value, name: &str) -> Option<&'v Value> {
    let table: &Value = &entry(&entry(file, "colliders")?.1, name)?.1;
    (entry(table, "shape")?.1.str() != Ok("fitted")).then_some(table)
}
