//! What a joint's name says, across the usual conventions.

use super::{CONTROLS, pieces, side_of};

/// Some words mean different parts in different conventions, which the hierarchy then settles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "most are plain parts of the body")]
pub enum Word {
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
    (Word::Foot, &["foot", "ankle", "paw", "hoof"]),
    (Word::Toes, &["toe", "toes", "toebase", "ball"]),
];

const FINGERS: [&[&str]; 5] =
    [&["thumb"], &["index"], &["middle", "mid"], &["ring"], &["pinky", "pinkie", "little"]];

/// Joints that are named after a part without being it.
const HELPERS: &[&str] = &["twist", "roll", "end", "nub", "leaf", "tip", "site", "mch", "org", "fk", "share"];
const IN_THE_PALM: &[&str] = &["metacarpal", "carpal", "palm"];
const SEGMENTS: &[&str] = &["metacarpal", "proximal", "medial", "intermediate", "distal"];

/// What one name says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Name {
    /// The part of the body, unless the joint is a helper.
    pub word: Option<Word>,
    /// 0 for left and 1 for right.
    pub side: Option<usize>,
    /// An animator's handle or a socket.
    pub is_control: bool,
    /// A control, a twist joint or the tip of a chain.
    pub is_helper: bool,
    /// Rigify marks the bones that move the skin.
    pub deforms: bool,
}

impl Name {
    /// Reads one name by itself.
    pub fn read(name: &str) -> Self {
        Self::read_counting(name, 0, false)
    }

    /// Reads the names of one skeleton, which together tell whether it numbers its thumbs 0 or 1.
    pub fn read_all<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<Self> {
        let numbers = |padded: bool| {
            Vec::from_iter(names.clone().filter_map(|name| finger_number(&tokens(name), padded)))
        };
        // Biped's `Finger01` is the thumb's second joint, and comes with a `Finger0`.
        let is_padded: bool =
            numbers(false).iter().all(|&it| it == 0) && numbers(true).iter().any(|&it| it > 2);
        let numbers: Vec<usize> = numbers(is_padded);
        let names_thumb: bool = names.clone().any(|name| tokens(name).iter().any(|it| it == "thumb"));
        let thumb = usize::from(!numbers.contains(&0) && numbers.iter().any(|&it| it > 1) && !names_thumb);
        names.map(|name| Self::read_counting(name, thumb, is_padded)).collect()
    }

    fn read_counting(name: &str, thumb: usize, is_padded: bool) -> Self {
        let mut tokens: Vec<String> = tokens(name);
        let side: Option<usize> = take_side(&mut tokens);
        let has = |words: &[&str]| tokens.iter().any(|token| words.contains(&token.as_str()));
        let is_control: bool = has(CONTROLS);
        let is_helper: bool = is_control || has(HELPERS);
        // Rigs that name a finger's segments, as Rokoko's do, number the thumb 1.
        let thumb: usize =
            if has(SEGMENTS) && finger_number(&tokens, is_padded) != Some(0) { 1 } else { thumb };
        let word: Option<Word> = match finger(&tokens, thumb, is_padded).filter(|_| side.is_some()) {
            Some(finger) => (finger == 0 || !has(IN_THE_PALM)).then_some(Word::Finger(finger)),
            None => longest_word(&tokens),
        };
        Self { word: word.filter(|_| !is_helper), side, is_control, is_helper, deforms: has(&["def"]) }
    }
}

/// The words of `name` in lower case, without its namespace.
fn tokens(name: &str) -> Vec<String> {
    let bare: &str = name.rsplit([':', '|']).next().unwrap_or(name);
    let trimmed = pieces(bare).into_iter().map(|it| it.trim_matches(|c: char| !c.is_alphanumeric()));
    trimmed.filter(|it| !it.is_empty()).map(str::to_lowercase).collect()
}

fn look_up(text: &str) -> Option<Word> {
    WORDS.iter().find(|(_, spellings)| spellings.contains(&text)).map(|&(word, _)| word)
}

/// Takes the word for a side out of `tokens`, even where it runs into the next, as in `lfemur`.
fn take_side(tokens: &mut Vec<String>) -> Option<usize> {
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

/// By its word, or by its number, given that of the thumb.
fn finger(tokens: &[String], thumb: usize, is_padded: bool) -> Option<usize> {
    let by_word = tokens.iter().rev().find_map(|it| FINGERS.iter().position(|words| words.contains(&&**it)));
    by_word.or_else(|| {
        finger_number(tokens, is_padded)?.checked_sub(thumb).filter(|&finger| finger < FINGERS.len())
    })
}

/// The first digit only, after any padding: Biped's `Finger12` is the third joint of finger 1.
fn finger_number(tokens: &[String], is_padded: bool) -> Option<usize> {
    let number: &str = &tokens.windows(2).find(|pair| pair[0] == "finger")?[1];
    Some(number.chars().nth(usize::from(is_padded))?.to_digit(10)? as usize)
}

/// Two tokens together say more than one: `fore` and `arm`. The last wins, since prefixes name the character.
fn longest_word(tokens: &[String]) -> Option<Word> {
    [2, 1].into_iter().find_map(|length| tokens.windows(length).rev().find_map(|run| look_up(&run.concat())))
}
