//! From the names in a rig file to indices.

use super::value::Value;
use crate::Result;
use crate::retarget::humanoid_parts;
use crate::source::names::{NamePattern, is_pattern, select};
use crate::source::{Character, Skeleton};

/// A name that starts so is a part of the body, whatever the skeleton calls its joint.
const HUMANOID: &str = "humanoid:";

fn joint_names(skeleton: &Skeleton) -> impl Iterator<Item = &str> + Clone {
    skeleton.joints.iter().map(|joint| joint.name.as_str())
}

impl Value {
    /// The place of this name among `names`, which are those of each `what`.
    pub(crate) fn index_in<'a>(&self, what: &str, names: impl IntoIterator<Item = &'a str>) -> Result<usize> {
        self.find(self.str()?, what, &Vec::from_iter(names))
    }

    fn find(&self, name: &str, what: &str, names: &[&str]) -> Result<usize> {
        const LISTED: usize = 12;
        names.iter().position(|&known| known == name).ok_or_else(|| {
            let listed: Vec<String> = names.iter().take(LISTED).map(|name| format!("{name:?}")).collect();
            let more: &str = if names.len() > LISTED { ", ..." } else { "" };
            let help = if names.is_empty() {
                "there are none".into()
            } else {
                format!("there are {}{more}", listed.join(", "))
            };
            let error = self.error(format!("there is no {what} named {name:?}")).with_help(help);
            // A namespace is easily left off, and makes two names look nothing alike.
            match names.iter().find(|known| known.rsplit([':', '|']).next() == Some(name)) {
                Some(known) => error.with_help(format!("did you mean {known:?}?")),
                None => error.with_suggestion(name, names.iter().copied()),
            }
        })
    }

    pub(crate) fn joint(&self, skeleton: &Skeleton) -> Result<usize> {
        self.part_named(self.str()?, skeleton)
            .unwrap_or_else(|| self.index_in("joint", joint_names(skeleton)))
    }

    /// `None` unless `name` stands for a part of the body. A joint that has that very name comes first.
    fn part_named(&self, name: &str, skeleton: &Skeleton) -> Option<Result<usize>> {
        let part: &str = name
            .strip_prefix(HUMANOID)
            .filter(|_| !is_pattern(name) && skeleton.find_joint(name).is_none())?;
        Some(self.humanoid_part(part, skeleton))
    }

    /// The joint of a `part` such as `left_hand`. An error points at this value.
    pub(super) fn humanoid_part(&self, part: &str, skeleton: &Skeleton) -> Result<usize> {
        let parts: Vec<(String, usize)> = humanoid_parts(skeleton).ok_or_else(|| {
            self.error("this needs a humanoid, and no trunk with two arms and two legs was found")
        })?;
        let names: Vec<&str> = parts.iter().map(|(name, _)| name.as_str()).collect();
        Ok(parts[self.find(part, "part of this humanoid", &names)?].1)
    }

    pub(crate) fn clip(&self, character: &Character) -> Result<usize> {
        self.index_in("clip", character.clips.iter().map(|clip| clip.name.as_str()))
    }

    pub(super) fn pattern(&self, pattern: &str) -> Result<NamePattern> {
        NamePattern::new(pattern).map_err(|error| self.blame(error))
    }

    /// The one of `names` that this is, or else all that it matches as a pattern: at least one.
    pub(super) fn matches_in<'a>(
        &self,
        what: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<usize>> {
        self.select(self.str()?, what, &Vec::from_iter(names))
    }

    fn select(&self, wanted: &str, what: &str, names: &[&str]) -> Result<Vec<usize>> {
        if !is_pattern(wanted) {
            return Ok(vec![self.find(wanted, what, names)?]);
        }
        select(wanted, what, names).map_err(|error| self.blame(error))
    }

    /// The joints in a list of names and patterns. `NAME/**` stands for all below a joint.
    pub(crate) fn joints(&self, skeleton: &Skeleton) -> Result<Vec<usize>> {
        let names: Vec<&str> = joint_names(skeleton).collect();
        let mut joints: Vec<usize> = Vec::new();
        for item in self.list() {
            let above: Option<&str> = item.str()?.strip_suffix("/**");
            let wanted: &str = above.unwrap_or(item.str()?);
            let found: Vec<usize> = match item.part_named(wanted, skeleton) {
                Some(joint) => vec![joint?],
                None => item.select(wanted, "joint", &names)?,
            };
            match above {
                Some(_) => joints.extend(found.into_iter().flat_map(|top| skeleton.subtree(top).skip(1))),
                None => joints.extend(found),
            }
        }
        let mut seen = std::collections::HashSet::new();
        joints.retain(|&joint| seen.insert(joint));
        Ok(joints)
    }
}
