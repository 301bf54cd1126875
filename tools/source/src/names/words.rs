//! What the words in a joint's name say about it.

/// `name` in pieces, split at punctuation, digits and changes of case. Together they are the name.
pub fn pieces(name: &str) -> Vec<&str> {
    let letters: Vec<(usize, char)> = name.char_indices().collect();
    let starts_piece = |&index: &usize| {
        let (before, letter) = (letters[index - 1].1, letters[index].1);
        let lower_next: bool = letters.get(index + 1).is_some_and(|next| next.1.is_lowercase());
        before.is_alphabetic() != letter.is_alphabetic()
            || ['左', '右'].contains(&before)
            || letter.is_uppercase() && (before.is_lowercase() || lower_next)
    };
    let starts = (1..letters.len()).filter(starts_piece).map(|index| letters[index].0);
    let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([name.len()]).collect();
    bounds.windows(2).map(|piece| &name[piece[0]..piece[1]]).collect()
}

/// Whether one of the words of `name` is among `words`, in any case.
pub fn has_word(name: &str, words: &[&str]) -> bool {
    pieces(name).iter().any(|piece| words.iter().any(|word| piece.eq_ignore_ascii_case(word)))
}

/// The words for an animator's handle or a socket, rather than a part of the body.
pub const CONTROLS: &[&str] = &["ik", "pole", "target", "control", "ctrl", "handslot", "socket", "footsteps"];

/// The words for left and right, in each spelling that [`opposite_name`] keeps.
const SIDES: [[&str; 2]; 8] = [
    ["Left", "Right"],
    ["left", "right"],
    ["LEFT", "RIGHT"],
    ["L", "R"],
    ["l", "r"],
    ["Lf", "Rt"],
    ["lf", "rt"],
    ["左", "右"],
];

/// The same for the front, back and hind legs of an animal.
const QUARTERS: [[&str; 2]; 3] = [["FL", "FR"], ["BL", "BR"], ["HL", "HR"]];

/// 0 if `word` means left and 1 if it means right, in any letter case.
pub fn side_of(word: &str) -> Option<usize> {
    SIDES.iter().find_map(|sides| sides.iter().position(|side| side.eq_ignore_ascii_case(word)))
}

/// The name for the other side of the body, if `name` has a word for a side: `LeftFoot`, `foot.l`,
/// `Bip01 L Calf`, `lShldr` and their like.
pub fn opposite_name(name: &str) -> Option<String> {
    let swap = |piece| match SIDES.iter().chain(&QUARTERS).find(|sides| sides.contains(&piece)) {
        Some(&[left, right]) => {
            if piece == left {
                right
            } else {
                left
            }
        }
        None => piece,
    };
    Some(pieces(name).into_iter().map(swap).collect::<String>()).filter(|opposite| opposite != name)
}

/// [`opposite_name`], and then guesses for names whose words run together, such as `lfemur`.
/// A guess is only worth something if a joint in the right place has that name.
pub fn opposite_guesses(name: &str) -> impl Iterator<Item = String> {
    let directions = SIDES.iter().chain(&QUARTERS).flat_map(|&[left, right]| [[left, right], [right, left]]);
    let guesses = directions.filter_map(move |[from, to]| {
        let at: usize = name.find(from).filter(|&at| at == 0 || from.len() > 2)?;
        Some(format!("{}{to}{}", &name[..at], &name[at + from.len()..]))
    });
    opposite_name(name).into_iter().chain(guesses)
}
