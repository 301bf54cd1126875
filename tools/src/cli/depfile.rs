//! The Make rule that tells a build system what a pack was made from.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::{Error, Result};

/// Make reads these as syntax, or Ninja as the end of a name, and no escape suits both.
const UNWRITABLE: &str = ";=|*<>^`\\";

/// Each input also gets an empty rule, so that deleting it causes a rebuild and not an error.
pub(super) fn rule(target: &Path, inputs: &[PathBuf]) -> Result<String> {
    let inputs: Vec<String> = inputs.iter().map(|path| escape(path)).collect::<Result<_>>()?;
    let listed: String = inputs.iter().map(|input| format!(" \\\n  {input}")).collect();
    // A `%` makes it a pattern rule, which counts only if it has a recipe, however empty.
    let empty_rule = |input: &String| format!("\n{input}:{}\n", if input.contains('%') { " ;" } else { "" });
    let empty_rules: String = inputs.iter().map(empty_rule).collect();
    Ok(format!("{}:{listed}\n{empty_rules}", escape(target)?))
}

fn escape(path: &Path) -> Result<String> {
    let refuse = |why: String| {
        Error::new(format!("a depfile can't name {path:?}, because {why}")).with_help("rename it")
    };
    let text: &str = path.to_str().ok_or_else(|| refuse("it isn't UTF-8".into()))?;
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            MAIN_SEPARATOR => escaped.push('/'),
            ':' if cfg!(windows) => escaped.push(':'),
            ' ' | '#' | ':' => escaped.extend(['\\', character]),
            '$' => escaped.push_str("$$"),
            _ if character.is_control() || UNWRITABLE.contains(character) => {
                return Err(refuse(format!("Make or Ninja would misread the {character:?}")));
            }
            _ => escaped.push(character),
        }
    }
    // To Make, `name(member)` is a member of an archive.
    Ok(if escaped.ends_with(')') && path.is_dir() { escaped + "/." } else { escaped })
}
