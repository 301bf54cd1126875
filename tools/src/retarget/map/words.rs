//! What a joint's name says, across the usual conventions.

use crate::edit::{CONTROLS, pieces};

/// Some words mean different parts in different conventions, which the hierarchy then settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Root,
    Pelvis,
    Spine,
    Neck,
    Head,
    Clavicle,
    /// A clavicle for Mixamo, an upper arm where a collar comes before it.
    Shoulder,
    Arm,
    UpperArm,
    Forearm,
    Wrist,
    Hand,
    /// The pelvis, or with a side the top of a leg.
    Hip,
    /// A shin for Mixamo, a thigh where a knee comes after it.
    Leg,
    Thigh,
    Shin,
    Foot,
    Toes,
    /// Counted from the thumb.
    Finger(usize),
}

const WORDS: &[(Word, &[&str])] = &[
    (Word::Root, &["root", "reference", "trajectory"]),
    (Word::Pelvis, &["hips", "pelvis"]),
    (Word::Spine, &["spine", "chest", "abdomen", "torso", "thorax", "lowerback", "upperback"]),
    (Word::Neck, &["neck", "lowerneck", "upperneck"]),
    (Word::Head, &["head"]),
    (Word::Clavicle, &["clavicle", "collar", "collarbone"]),
    (Word::Shoulder, &["shoulder"]),
    (Word::Arm, &["arm"]),
    (Word::UpperArm, &["upperarm", "uparm", "armupper", "humerus", "shldr"]),
    (Word::Forearm, &["forearm", "lowerarm", "lowarm", "armlower", "elbow", "radius"]),
    (Word::Wrist, &["wrist"]),
    (Word::Hand, &["hand"]),
    (Word::Hip, &["hip"]),
    (Word::Leg, &["leg"]),
    (Word::Thigh, &["thigh", "upperleg", "upleg", "legupper", "femur"]),
    (Word::Shin, &["shin", "calf", "knee", "lowerleg", "lowleg", "leglower", "tibia"]),
    (Word::Foot, &["foot", "ankle"]),
    (Word::Toes, &["toe", "toes", "toebase", "ball"]),
];

const FINGERS: [&[&str]; 5] =
    [&["thumb"], &["index"], &["middle", "mid"], &["ring"], &["pinky", "pinkie", "little"]];

/// Joints that are named after a part without being it.
const HELPERS: &[&str] = &["twist", "roll", "end", "nub", "leaf", "tip", "site", "mch", "org", "fk", "share"];
const IN_THE_PALM: &[&str] = &["metacarpal", "carpal", "palm"];
const SIDES: [&[&str]; 2] = [&["left", "l", "lf", "左"], &["right", "r", "rt", "右"]];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Name {
    pub word: Option<Word>,
    pub side: Option<usize>,
    /// An animator's handle, a socket, a twist joint or the tip of a chain.
    pub is_helper: bool,
    /// Rigify marks the bones that move the skin.
    pub deforms: bool,
}

impl Name {
    pub fn read(name: &str) -> Self {
        let bare: &str = name.rsplit([':', '|']).next().unwrap_or(name);
        let trimmed = pieces(bare).into_iter().map(|it| it.trim_matches(|c: char| !c.is_alphanumeric()));
        let mut tokens: Vec<String> = trimmed.filter(|it| !it.is_empty()).map(str::to_lowercase).collect();
        let side: Option<usize> = take_side(&mut tokens);
        let has = |words: &[&str]| tokens.iter().any(|token| words.contains(&token.as_str()));
        let is_helper: bool = has(CONTROLS) || has(HELPERS);
        let word: Option<Word> = match finger(&tokens).filter(|_| side.is_some()) {
            Some(finger) => (finger == 0 || !has(IN_THE_PALM)).then_some(Word::Finger(finger)),
            None => longest_word(&tokens),
        };
        Self { word: word.filter(|_| !is_helper), side, is_helper, deforms: has(&["def"]) }
    }
}

fn look_up(text: &str) -> Option<Word> {
    WORDS.iter().find(|(_, spellings)| spellings.contains(&text)).map(|&(word, _)| word)
}

/// Takes the word for a side out of `tokens`, even where it runs into the next, as in `lfemur`.
fn take_side(tokens: &mut Vec<String>) -> Option<usize> {
    let side_of = |text: &str| SIDES.iter().position(|spellings| spellings.contains(&text));
    if let Some(place) = tokens.iter().position(|token| side_of(token).is_some()) {
        return side_of(&tokens.remove(place));
    }
    tokens.iter_mut().filter(|token| look_up(token).is_none()).find_map(|token| {
        let is_cut = |&at: &usize| {
            token
                .split_at_checked(at)
                .is_some_and(|(side, rest)| side_of(side).is_some() && (at > 2 || look_up(rest).is_some()))
        };
        let at: usize = [5, 4, 1].into_iter().find(is_cut)?;
        side_of(&token.drain(..at).collect::<String>())
    })
}

/// By its word, or by Biped's numbers, in which `Finger12` is the index finger's third joint.
fn finger(tokens: &[String]) -> Option<usize> {
    let by_word = tokens.iter().rev().find_map(|it| FINGERS.iter().position(|words| words.contains(&&**it)));
    by_word.or_else(|| {
        let number: &str = &tokens.windows(2).find(|pair| pair[0] == "finger")?[1];
        Some(number.chars().next()?.to_digit(5)? as usize)
    })
}

/// Two tokens together say more than one: `fore` and `arm`. The last wins, since prefixes name the character.
fn longest_word(tokens: &[String]) -> Option<Word> {
    [2, 1].into_iter().find_map(|length| tokens.windows(length).rev().find_map(|run| look_up(&run.concat())))
}
