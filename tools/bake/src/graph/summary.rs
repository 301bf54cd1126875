//! What a parent needs to know of a compiled node: what it plays, and the most room that takes.

use sinew_formats::ClipKind;
use sinew_source::Result;
use sinew_source::graph::Origin;

#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    /// Of all its clips; `None` if it has none.
    pub kind: Option<ClipKind>,
    pub commands: usize,
    /// The poses that it stacks above the sum that it is a term of.
    pub poses: usize,
    /// Whether some of its weight may go to no pose.
    pub may_be_empty: bool,
    /// Whether it plays something once.
    pub one_shot: bool,
}

impl Summary {
    /// Of a sum of any `most` of `terms`, which must be of one kind.
    pub fn of_any(most: usize, terms: &[(Self, &Origin)]) -> Result<Self> {
        let mut sum = Self::default();
        for (term, origin) in terms {
            if let Some((kind, before)) = term.kind.zip(sum.kind).filter(|(kind, before)| kind != before) {
                let cause =
                    format!("this plays {}, which can't be mixed with {}", describe(kind), describe(before));
                return Err(origin.error(cause).with_help("additive clips go in a layer of their own"));
            }
            sum.kind = sum.kind.or(term.kind);
            sum.poses = sum.poses.max(term.poses);
            sum.may_be_empty |= term.may_be_empty;
            sum.one_shot |= term.one_shot;
        }
        let mut commands: Vec<usize> = terms.iter().map(|(term, _)| term.commands).collect();
        commands.sort_unstable();
        Ok(Self { commands: commands.iter().rev().take(most).sum(), ..sum })
    }

    /// As a pose of its own, with the rest pose for any weight that is missing.
    pub fn whole(self) -> Self {
        let padding = usize::from(self.may_be_empty);
        Self {
            commands: self.commands + 2 * padding,
            poses: 1 + self.poses.max(padding),
            may_be_empty: false,
            ..self
        }
    }

    pub fn is_additive(self) -> bool {
        self.kind.is_some_and(|kind| kind != ClipKind::Pose)
    }
}

fn describe(kind: ClipKind) -> &'static str {
    match kind {
        ClipKind::Additive => "additive clips",
        ClipKind::MeshAdditive => "mesh-space additive clips",
        _ => "whole poses",
    }
}
