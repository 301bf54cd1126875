//! From the tables under `[clips]` to a list of clips, each with all its settings.

use std::collections::HashSet;

use super::KEYS;
use crate::Result;
use crate::rig::{Kind, Table, Value};
use crate::source::Clip;
use crate::source::names::{NamePattern, is_pattern};

/// One clip of the pack.
pub(super) struct Entry<'a> {
    pub name: String,
    pub origin: Origin,
    /// Its own settings, over those of the patterns that match its name.
    pub table: Table<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Take(usize),
    /// The mirror image of another entry, which comes from a take.
    Image(usize),
}

/// In the order of the file. A pattern stands for each take that it matches and no named table uses.
pub(super) fn entries<'a>(tables: &'a [(Value, Value)], takes: &[Clip]) -> Result<Vec<Entry<'a>>> {
    let take_names: Vec<&str> = takes.iter().map(|take| take.name.as_str()).collect();
    // Each with its place in the file.
    let mut entries: Vec<(usize, Entry)> = Vec::new();
    let mut patterns: Vec<(usize, &Value, NamePattern, Table)> = Vec::new();
    for (place, (key, value)) in tables.iter().enumerate() {
        let (name, table) = (key.str()?, value.table(&KEYS.names())?);
        let names_its_origin: Option<&Value> = table.get("take").or(original(&table));
        // Brackets are common enough in names.
        let is_name: bool = take_names.contains(&name) || (names_its_origin.is_some() && !name.contains('*'));
        if is_pattern(name) && !is_name {
            if let Some(misplaced) = names_its_origin {
                return Err(misplaced.error("a pattern stands for many takes, and can't name one"));
            }
            patterns.push((place, key, key.pattern(name)?, table));
        } else {
            let origin: Origin = origin(key, &table, &take_names)?;
            entries.push((place, Entry { name: name.into(), origin, table }));
        }
    }

    let mut taken: HashSet<String> = entries.iter().map(|(_, entry)| entry.name.clone()).collect();
    for (_, entry) in &entries {
        taken.extend(if let Origin::Take(take) = entry.origin {
            Some(take_names[take].into())
        } else {
            None
        });
    }
    for (place, key, pattern, table) in &patterns {
        for (take, &name) in take_names.iter().enumerate().filter(|(_, name)| pattern.matches(name)) {
            if taken.insert(name.into()) {
                entries.push((
                    *place,
                    Entry { name: name.into(), origin: Origin::Take(take), table: table.emptied() },
                ));
            }
        }
        key.matches_in(
            "take or clip",
            take_names.iter().copied().chain(entries.iter().map(|it| it.1.name.as_str())),
        )?;
    }
    entries.sort_by_key(|&(place, _)| place);

    let mut entries: Vec<Entry> = entries.into_iter().map(|(_, entry)| entry).collect();
    link_images(&mut entries)?;
    for entry in entries.iter_mut().filter(|entry| matches!(entry.origin, Origin::Take(_))) {
        for (.., defaults) in patterns.iter().rev().filter(|(_, _, pattern, _)| pattern.matches(&entry.name))
        {
            entry.table.fall_back_on(defaults);
        }
    }
    Ok(entries)
}

/// The name of the clip that a table asks for the image of.
fn original<'a>(table: &Table<'a>) -> Option<&'a Value> {
    table.get("mirror").filter(|value| matches!(value.kind(), Kind::String(_)))
}

/// An image is linked to its original later.
fn origin(key: &Value, table: &Table, takes: &[&str]) -> Result<Origin> {
    if original(table).is_none() {
        return table.get("take").unwrap_or(key).index_in("take", takes.iter().copied()).map(Origin::Take);
    }
    match KEYS.names().into_iter().filter(|&key| key != "mirror").find_map(|key| table.get(key)) {
        Some(extra) => Err(extra
            .error("the image of a clip has all its settings from that clip")
            .with_help("to give it its own, name the `take` and set mirror = true")),
        None => Ok(Origin::Image(0)),
    }
}

fn link_images(entries: &mut [Entry]) -> Result<()> {
    for index in 0..entries.len() {
        let Some(name) = original(&entries[index].table) else { continue };
        let found: usize = name.index_in("clip", entries.iter().map(|entry| entry.name.as_str()))?;
        if original(&entries[found].table).is_some() {
            return Err(name.error("that clip is itself a mirror image"));
        }
        entries[index].origin = Origin::Image(found);
    }
    Ok(())
}
