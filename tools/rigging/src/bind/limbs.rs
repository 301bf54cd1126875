//! Keeps one leg from moving the other.
//!
//! Heat crosses the crotch as it does any surface. But two limbs that meet only at their fork have no
//! business with each other's points, while the chains of a skirt, which meet all the way down, do.

use std::collections::{BTreeMap, HashMap};

use sinew_source::volume::{Surface, edges};
use sinew_source::{Influence, Skeleton};

use super::bones::Sight;

/// Limbs are webbed if this much of either's lower surface borders on the other's.
const WEBBED: f64 = 0.03;

/// Two or more bones long.
struct Limb {
    /// Its first joint, whose subtree it is.
    top: usize,
    /// The area of the points that see its later bones.
    lower_area: f64,
}

/// Where two limbs share a point, takes the lesser weight from both and gives it to their fork. That
/// leaves the weights as smooth as they were.
pub(super) fn separate(
    weights: &mut [Vec<Influence>],
    surface: &Surface,
    skeleton: &Skeleton,
    sights: &[Sight],
) {
    let mut areas: Vec<f64> = vec![0.0; skeleton.joints.len()];
    sights.iter().zip(&surface.areas).for_each(|(sight, area)| areas[sight.joints[0]] += area);
    let mut forks: BTreeMap<Option<usize>, Vec<Limb>> = BTreeMap::new();
    for top in (0..areas.len()).filter(|&joint| areas[joint] > 0.0) {
        let lower_area: f64 = areas[skeleton.subtree(top)][1..].iter().sum();
        if lower_area > 0.0 {
            let fork: Option<usize> = skeleton.chain(top).skip(1).find(|&above| areas[above] > 0.0);
            forks.entry(fork).or_default().push(Limb { top, lower_area });
        }
    }
    for (fork, limbs) in forks.into_iter().filter(|(_, limbs)| limbs.len() > 1) {
        let mut limb_of: Vec<Option<usize>> = vec![None; areas.len()];
        for (index, limb) in limbs.iter().enumerate() {
            limb_of[skeleton.subtree(limb.top)].fill(Some(index));
        }
        let webs: Vec<usize> = webs(&limbs, &limb_of, surface, sights);
        let web_of: Vec<Option<usize>> = limb_of.iter().map(|limb| limb.map(|limb| webs[limb])).collect();
        weights.iter_mut().for_each(|influences| keep_strongest(influences, &web_of, limbs.len(), fork));
    }
}

/// For each limb, the first of those that it is webbed to, directly or not.
fn webs(limbs: &[Limb], limb_of: &[Option<usize>], surface: &Surface, sights: &[Sight]) -> Vec<usize> {
    let lower = |point: usize| {
        limb_of[sights[point].joints[0]].filter(|&it| limbs[it].top != sights[point].joints[0])
    };
    let mut borders: HashMap<[usize; 2], Vec<usize>> = HashMap::new();
    for [a, b] in surface.triangles.iter().flat_map(edges).flat_map(|[a, b]| [[a, b], [b, a]]) {
        if let Some((own, other)) = lower(a).zip(lower(b)).filter(|(own, other)| own != other) {
            borders.entry([own, other]).or_default().push(a);
        }
    }
    let mut webs: Vec<usize> = (0..limbs.len()).collect();
    for ([own, other], mut points) in borders {
        points.sort_unstable();
        points.dedup();
        if points.iter().map(|&point| surface.areas[point]).sum::<f64>() > WEBBED * limbs[own].lower_area {
            let (kept, merged) = (webs[own].min(webs[other]), webs[own].max(webs[other]));
            webs.iter_mut().filter(|web| **web == merged).for_each(|web| *web = kept);
        }
    }
    webs
}

fn keep_strongest(
    influences: &mut Vec<Influence>,
    web_of: &[Option<usize>],
    webs: usize,
    fork: Option<usize>,
) {
    let mut sums: Vec<(f64, usize)> = (0..webs).map(|web| (0.0, web)).collect();
    for influence in &*influences {
        web_of[influence.joint].into_iter().for_each(|web| sums[web].0 += influence.weight);
    }
    sums.sort_by(|a, b| b.0.total_cmp(&a.0));
    let [(most, strongest), (second, _)] = [sums[0], sums[1]];
    if second == 0.0 {
        return;
    }
    // With no fork to take it, what is left is scaled back up to 1.
    let kept: f64 = if fork.is_some() { 1.0 - second / most } else { 1.0 };
    let mut taken: f64 = 0.0;
    for influence in &mut *influences {
        let share: f64 = web_of[influence.joint].map_or(1.0, |web| if web == strongest { kept } else { 0.0 });
        taken += influence.weight * (1.0 - share);
        influence.weight *= share;
    }
    match influences.iter_mut().find(|influence| Some(influence.joint) == fork) {
        Some(influence) => influence.weight += taken,
        None => influences.extend(fork.map(|joint| Influence { joint, weight: taken })),
    }
}
