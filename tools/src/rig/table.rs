//! Tables with a known set of keys.

use super::value::Value;
use crate::{Error, Result};

/// A table that has no unknown key.
#[derive(Clone)]
pub(crate) struct Table<'a> {
    whole: &'a Value,
    entries: Vec<&'a (Value, Value)>,
}

impl Value {
    /// This table, if it has none but these keys.
    pub(crate) fn table(&self, keys: &[&str]) -> Result<Table<'_>> {
        for (key, _) in self.entries()? {
            let word: &str = key.str()?;
            if !keys.contains(&word) {
                let error = key.error(format!("unknown key {word:?}"));
                let error = error.with_help(format!("the keys here are {}", keys.join(", ")));
                // Every key below a heading belongs to it, which is easily forgotten.
                return Err(if super::KEYS.names().contains(&word) {
                    error.with_help("it belongs at the top of the file, above the first [table]")
                } else {
                    error.with_suggestion(word, keys.iter().copied())
                });
            }
        }
        Ok(Table { whole: self, entries: self.entries()?.iter().collect() })
    }
}

impl<'a> Table<'a> {
    pub(crate) fn get(&self, key: &str) -> Option<&'a Value> {
        self.entries.iter().find(|(name, _)| name.str() == Ok(key)).map(|(_, value)| value)
    }

    /// The value of `key`, unless it is missing or `false`.
    pub(crate) fn switched_on(&self, key: &str) -> Option<&'a Value> {
        self.get(key).filter(|value| value.bool() != Ok(false))
    }

    pub(crate) fn require(&self, key: &str) -> Result<&'a Value> {
        self.get(key).ok_or_else(|| self.error(format!("the key {key:?} is missing")))
    }

    /// The value of `key`, if it is there, as `read` takes it.
    pub(crate) fn read<T>(&self, key: &str, read: impl FnOnce(&'a Value) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// The table under `key`, which is empty if it isn't there.
    pub(crate) fn table(&self, key: &str, keys: &[&str]) -> Result<Self> {
        self.get(key).map_or(Ok(self.emptied()), |value| value.table(keys))
    }

    /// Overwrites each setting whose key it has.
    pub(crate) fn read_numbers<const N: usize>(&self, settings: [(&str, &mut f64); N]) -> Result<()> {
        for (key, setting) in settings {
            *setting = self.read(key, Value::number)?.unwrap_or(*setting);
        }
        Ok(())
    }

    /// The entries of the table under `key`, whose keys are the user's own names.
    pub(crate) fn entries(&self, key: &str) -> Result<&'a [(Value, Value)]> {
        self.get(key).map_or(Ok(&[]), Value::entries)
    }

    /// An error that shows the table's first line.
    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> Error {
        self.whole.error(cause)
    }

    /// A table at the same place, with no keys.
    pub(super) fn emptied(&self) -> Self {
        Self { whole: self.whole, entries: Vec::new() }
    }

    /// Takes the keys of `defaults` that it doesn't have itself.
    pub(super) fn fall_back_on(&mut self, defaults: &Self) {
        self.entries.extend(&defaults.entries);
    }
}
