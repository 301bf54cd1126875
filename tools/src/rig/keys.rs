//! The keys that each table of a rig file can have, with what they hold and mean.
//!
//! A reader declares its keys with [`keys!`] and refuses all others. [`super::reference`] makes the JSON Schema
//! and the manual's list of keys from the same declarations, so no key can be missing from those.

/// The form of a key's value. The reader checks the rest, such as ranges and whether a name exists.
pub(crate) enum Holds {
    Bool,
    /// `false`, but not `true`.
    False,
    Number,
    /// A whole number.
    Whole,
    Text,
    /// An expression of a graph: text, a number or a bool.
    Expression,
    /// Two numbers.
    Pair,
    /// Three numbers.
    Vector,
    /// One name, or a list of them.
    Names,
    /// One of these words.
    Words(&'static [&'static str]),
    /// A list, or one item alone.
    List(&'static Holds),
    /// A table whose keys are the user's own names.
    Each(&'static Holds),
    /// A table with these keys.
    Of(&'static Keys),
    /// Any one of these.
    Any(&'static [Holds]),
}

/// In place of a default: the key must be given.
pub(crate) const REQUIRED: &str = "Required";

pub(crate) struct Key {
    pub name: &'static str,
    pub holds: Holds,
    /// In Markdown. It is empty if leaving the key out just leaves the feature out.
    pub default: &'static str,
    /// In Markdown.
    pub meaning: &'static str,
}

/// The keys of one kind of table, or a group of keys that several kinds share.
pub(crate) struct Keys {
    /// Its heading in the manual. A group without one is listed in each table that has it.
    pub title: &'static str,
    /// The page of the manual that explains it.
    pub page: &'static str,
    pub about: &'static str,
    pub own: &'static [Key],
    pub shared: &'static [&'static Keys],
}

impl Keys {
    /// Its own keys, and then the shared ones.
    pub fn all(&self) -> Vec<&'static Key> {
        self.own.iter().chain(self.shared.iter().flat_map(|group| group.all())).collect()
    }

    /// The names of [`all`](Self::all) the keys.
    pub fn names(&self) -> Vec<&'static str> {
        self.all().iter().map(|key| key.name).collect()
    }

    /// The names of the keys that aren't shared.
    pub fn own_names(&self) -> Vec<&'static str> {
        self.own.iter().map(|key| key.name).collect()
    }
}

/// Declares [`Keys`]. The doc comments become the manual's text and an editor's hints.
///
/// ```text
/// /// What the table is for.
/// static KEYS as "Its heading" in "its-page.md" with SHARED_KEYS {
///     /// What the key means.
///     speed: Number => "its default",
/// }
/// ```
macro_rules! keys {
    ($(
        $(#[doc = $about:literal])+
        $visibility:vis static $name:ident $(as $title:literal in $page:literal)? $(with $($shared:path),+)? {
            $($(#[doc = $meaning:literal])+ $key:ident: $holds:expr $(=> $default:expr)?,)*
        }
    )+) => {$(
        $(#[doc = $about])+
        $visibility static $name: $crate::rig::keys::Keys = {
            #[allow(unused_imports)]
            use $crate::rig::keys::{Holds::*, Key, Keys, REQUIRED};
            Keys {
                title: concat!($($title)?),
                page: concat!($($page)?),
                about: concat!($($about),+).trim_ascii(),
                own: &[$(Key {
                    name: stringify!($key),
                    holds: $holds,
                    default: [$($default,)? ""][0],
                    meaning: concat!($($meaning),+).trim_ascii(),
                }),*],
                shared: &[$($(&$shared),+)?],
            }
        };
    )+};
}
pub(crate) use keys;
