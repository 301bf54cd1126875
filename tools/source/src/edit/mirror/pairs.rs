//! Which joint is the other side's counterpart of which.

use std::collections::HashMap;

use crate::names::{opposite_guesses, opposite_name};
use crate::{Error, Result, Skeleton};

/// Each joint's partner: itself in the middle of the body, and `None` where it hangs from one side
/// only. Partners' parents are partners, so the search goes from the top down.
pub(super) fn partners(skeleton: &Skeleton, given: &[[usize; 2]]) -> Result<Vec<Option<usize>>> {
    let names: Vec<&str> = skeleton.joints.iter().map(|joint| joint.name.as_str()).collect();
    let mut partners: Vec<Option<usize>> = vec![None; names.len()];
    for &[a, b] in given {
        if a.max(b) >= names.len() {
            return Err(Error::new(format!("a mirror pair has joint {}, which doesn't exist", a.max(b))));
        }
        if let Some(&twice) = [a, b].iter().find(|&&joint| partners[joint].is_some()) {
            return Err(Error::new(format!("{:?} is in two pairs", names[twice])));
        }
        (partners[a], partners[b]) = (Some(b), Some(a));
    }

    let mut children: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
    for (index, joint) in skeleton.joints.iter().enumerate() {
        children.entry(joint.parent).or_default().push(index);
    }
    // The last joint on each side is a pair despite a slip in a name, but a sword and a shield aren't.
    let has_side = |joint: usize| opposite_name(names[joint]).is_some();
    for parent in [None].into_iter().chain((0..names.len()).map(Some)) {
        let Some(other) = parent.map_or(Some(None), |parent| partners[parent].map(Some)) else { continue };
        let [ours, theirs] = [parent, other].map(|parent| children.get(&parent).map_or(&[][..], |it| it));
        pair_by_name(&names, [ours, theirs], &mut partners);
        let free =
            |joints: &[usize]| Vec::from_iter(joints.iter().copied().filter(|&it| partners[it].is_none()));
        match (&free(ours)[..], &free(theirs)[..]) {
            (middle, _) if parent == other => middle.iter().for_each(|&joint| partners[joint] = Some(joint)),
            (&[a], &[b]) if (ours.len() == 1 && theirs.len() == 1) || (has_side(a) && has_side(b)) => {
                (partners[a], partners[b]) = (Some(b), Some(a))
            }
            _ => {}
        }
    }

    for &[a, b] in given.iter().filter(|[a, b]| a != b) {
        let [above_a, above_b] = [a, b].map(|joint| skeleton.joints[joint].parent);
        if above_a.map(|parent| partners[parent]) != above_b.map(Some) {
            let cause =
                format!("{:?} and {:?} can't be a pair, since their parents aren't", names[a], names[b]);
            return Err(Error::new(cause).with_help("pair the joints above them too"));
        }
    }
    Ok(partners)
}

/// Whole names are tried first, and then in any case and without digits, which some exporters count up.
fn pair_by_name(names: &[&str], [ours, theirs]: [&[usize]; 2], partners: &mut [Option<usize>]) {
    let spellings: [fn(&str) -> String; 2] =
        [str::to_owned, |name| name.to_lowercase().replace(char::is_numeric, "")];
    for spell in spellings {
        // Backward, so that among equal names the first meets the first.
        let mut free: HashMap<String, Vec<usize>> = HashMap::new();
        for &joint in theirs.iter().rev().filter(|&&joint| partners[joint].is_none()) {
            free.entry(spell(names[joint])).or_default().push(joint);
        }
        for &joint in ours {
            for guess in opposite_guesses(names[joint]) {
                if partners[joint].is_none()
                    && let Some(other) = free.get_mut(&spell(&guess)).and_then(Vec::pop)
                    && partners[other].is_none()
                {
                    (partners[joint], partners[other]) = (Some(other), Some(joint));
                }
            }
        }
    }
}

/// Each curve's counterpart by name, or itself.
pub(super) fn curve_partners(skeleton: &Skeleton) -> Vec<usize> {
    let names: Vec<&str> = skeleton.curves.iter().map(|curve| curve.name.as_str()).collect();
    let index_of: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    let partner = |name: &str| index_of.get(opposite_name(name)?.as_str()).copied();
    names.iter().zip(0..).map(|(name, index)| partner(name).unwrap_or(index)).collect()
}
