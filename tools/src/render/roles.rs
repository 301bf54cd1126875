//! What a joint is for, guessed from the words of its name. It only changes how the joint is drawn.

use crate::edit;

/// Which half of the body a joint belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
    Middle,
}

/// A name in lower-case words, split at punctuation, digits and changes of case.
pub(super) struct Words(Vec<String>);

impl Words {
    pub(super) fn of(name: &str) -> Self {
        let words = edit::pieces(name).into_iter().filter(|piece| piece.starts_with(char::is_alphabetic));
        Self(words.map(str::to_lowercase).collect())
    }

    fn has(&self, any: &[&str]) -> bool {
        self.0.iter().any(|word| any.contains(&word.as_str()))
    }

    pub(super) fn side(&self) -> Option<Side> {
        let sides = [(Side::Left, ["l", "left"]), (Side::Right, ["r", "right"])];
        sides.into_iter().find(|(_, words)| self.has(words)).map(|(side, _)| side)
    }

    /// An animator's handle or a socket, rather than a part of the body.
    pub(super) fn is_control(&self) -> bool {
        self.has(edit::CONTROLS)
    }

    /// Whether the last word, a side apart, is `part`.
    pub(super) fn is(&self, part: &str) -> bool {
        self.0
            .iter()
            .rfind(|word| !["l", "r", "left", "right"].contains(&word.as_str()))
            .is_some_and(|word| word == part)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sides_are_read_in_the_common_conventions() {
        for name in ["LeftArm", "mixamorig:LeftArm", "upperarm.l", "DEF-thigh.L", "LHipJoint", "Bip01 L Calf"]
        {
            assert_eq!(Words::of(name).side(), Some(Side::Left), "{name}");
        }
        for name in ["b_RightHand_08", "leg_joint_R_1", "rShldr", "FootR"] {
            assert_eq!(Words::of(name).side(), Some(Side::Right), "{name}");
        }
        for name in ["Root", "LowerBack", "Bright", "tail", "PELVIS", ""] {
            assert_eq!(Words::of(name).side(), None, "{name}");
        }
    }
}
