//! The Make rule that tells a build system what a pack was made from.
//!
//! Make, Ninja and CMake each misread other characters in a name, and no escape suits all three. So an
//! input with such a name is listed through a symbolic link with a plain one, which they all follow.

use std::fs;
use std::io::Read;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result};

/// One reader or another takes these for a wildcard, a pattern or the end of a name.
const ODD: &str = ";=|*<>^`\\%[]?&\"'";
/// Nothing can stand for these where there is no link to take their name's place.
const UNWRITABLE: &str = ";|<>^`\\";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Reader {
    Make,
    Ninja,
    Cmake,
}

pub(super) struct Depfile<'a> {
    pub path: &'a Path,
    pub reader: Reader,
}

impl Depfile<'_> {
    /// Each input also gets an empty rule, so that deleting it causes a rebuild and not an error. CMake adds
    /// those itself.
    pub(super) fn rule(&self, target: &Path, inputs: &[PathBuf]) -> Result<String> {
        let inputs: Vec<PathBuf> = inputs.iter().map(|path| self.listed_as(path)).collect();
        self.retire_links(&inputs).ok();
        let listed = inputs.iter().map(|input| Ok(format!(" \\\n  {}", self.escape(input, false)?)));
        let ruled = inputs.iter().filter(|_| self.reader != Reader::Cmake);
        let empty_rules = ruled.map(|input| Ok(format!("\n{}:\n", self.escape(input, true)?)));
        let (listed, empty_rules) =
            (listed.collect::<Result<String>>()?, empty_rules.collect::<Result<String>>()?);
        Ok(format!("{}:{listed}\n{empty_rules}", self.escape(target, true)?))
    }

    fn listed_as(&self, input: &Path) -> PathBuf {
        // CMake takes a relative name to start in its build folder, whichever folder the command ran in.
        let whole: PathBuf = std::path::absolute(input).unwrap_or_else(|_| input.into());
        let own: &Path = if self.reader == Reader::Cmake { &whole } else { input };
        let is_odd =
            |c: char| c != MAIN_SEPARATOR && (ODD.contains(c) || c.is_control()) || c == ':' && cfg!(unix);
        let is_plain: bool = own.to_str().is_some_and(|name| !name.contains(is_odd) && !name.ends_with(')'));
        if is_plain && self.reader != Reader::Cmake {
            own.into()
        } else {
            self.link_to(&whole).unwrap_or_else(|_| own.into())
        }
    }

    fn link_folder(&self) -> std::io::Result<PathBuf> {
        let folder: PathBuf = self.path.with_added_extension("links");
        if self.reader == Reader::Cmake { std::path::absolute(folder) } else { Ok(folder) }
    }

    /// Named after where it leads.
    fn link_to(&self, input: &Path) -> std::io::Result<PathBuf> {
        let link: PathBuf =
            self.link_folder()?.join(format!("{:016x}", xxh3_64(input.as_os_str().as_encoded_bytes())));
        #[cfg(unix)]
        if !link.is_symlink() {
            fs::create_dir_all(self.link_folder()?)?;
            fs::remove_file(&link).ok();
            std::os::unix::fs::symlink(input, &link)?;
        }
        link.read_link().map(|_| link)
    }

    /// CMake's makefiles never forget an input, and bake every time once one is gone. So all its inputs are
    /// links, and a link that is no longer `listed` becomes an empty file that is older than any pack.
    fn retire_links(&self, listed: &[PathBuf]) -> std::io::Result<()> {
        let links = fs::read_dir(self.link_folder()?)?.flatten().map(|entry| entry.path());
        links.filter(|link| link.is_symlink() && !listed.contains(link)).try_for_each(|link| {
            fs::remove_file(&link)?;
            fs::File::create_new(&link)?.set_modified(UNIX_EPOCH + Duration::from_secs(86_400))
        })
    }

    fn escape(&self, path: &Path, is_target: bool) -> Result<String> {
        let refuse = |why: String| {
            Error::new(format!("a depfile can't name {path:?}, because {why}")).with_help("rename it")
        };
        let text: &str = path.to_str().ok_or_else(|| refuse("it isn't UTF-8".into()))?;
        let mut escaped = String::new();
        for character in text.chars() {
            match (character, self.reader) {
                (MAIN_SEPARATOR, _) => escaped.push('/'),
                (':', _) if cfg!(windows) => escaped.push(':'),
                (' ' | '#' | ':', _) => escaped.extend(['\\', character]),
                ('$', _) => escaped.push_str("$$"),
                ('%', Reader::Make) if is_target => escaped.push_str("\\%"),
                ('[' | '?' | '*', Reader::Make) if path.exists() && !is_target => {
                    escaped.extend(['\\', character])
                }
                // Make looks for an assignment before it expands anything.
                ('=', Reader::Make) => escaped.push_str("$(strip =)"),
                _ if character.is_control() || UNWRITABLE.contains(character) => {
                    return Err(refuse(format!("Make or Ninja would misread the {character:?}")));
                }
                _ => escaped.push(character),
            }
        }
        Ok(escaped)
    }
}

/// Whether the file at `path` starts as [`Depfile::rule`] does, and so isn't a makefile that someone wrote.
pub(super) fn is_one(path: &Path) -> bool {
    let mut text = String::new();
    let is_read = path.is_file()
        && fs::File::open(path).and_then(|it| it.take(1 << 26).read_to_string(&mut text)).is_ok();
    let is_ours = |line: &str| {
        line.is_empty()
            || line.starts_with("  ")
            || line.ends_with(':')
            || line.ends_with(": \\")
            || line.ends_with(": ;")
    };
    is_read
        && text.lines().next().is_some_and(|first| first.ends_with([':', '\\']))
        && text.lines().all(is_ours)
}
