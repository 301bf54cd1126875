//! Puts the clips of many files onto one skeleton.

mod axes;
pub mod route;

use axes::Axes;
use route::{Route, or_rest};

use super::fit::Fitter;
use super::limits::{Budget, MAX_CURVES, check_count};
use super::names::make_unique;
use crate::names::match_names;
use crate::{Character, Clip, ClipKind, Contact, Error, Motion, Result, Skeleton, Warning};

/// What didn't fit when clips were joined to a skeleton.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Joined {
    /// Joints of the skeleton that the clips' file lacks. They hold their rest pose.
    pub missing_joints: Vec<String>,
    /// Joints of the clips' file that the skeleton lacks, and whose motion is lost.
    pub extra_joints: Vec<String>,
    /// Morph weights of the clips' file that the skeleton lacks.
    pub extra_morphs: Vec<String>,
    /// The median length of the clips' bones over the skeleton's. Near 1 for the same rig.
    pub size_ratio: f64,
    /// Whether its joints have other axes and it rests in another pose, so that a bone may be rolled.
    pub axes_are_guessed: bool,
}

/// Appends the clips of `other` to `character`, matching joints and curves by name.
///
/// Matched joints move in model space as they did in `other`, even where the hierarchies differ
/// above or between them, or give the joints other axes. Curves that drive no morph target are added to the skeleton as needed.
/// Repeated clip names get a suffix.
///
/// # Errors
/// If no joint or curve matches, or if a clip of either is additive already. `character` is then unchanged.
pub fn join(character: &mut Character, other: &Character) -> Result<Joined> {
    if let Some(clip) = character.clips.iter().chain(&other.clips).find(|clip| clip.kind != ClipKind::Pose) {
        return Err(Error::new("files must be joined before clips are made additive")
            .at(format!("clip {:?}", clip.name)));
    }
    let (mut ours, theirs) = (character.skeleton.clone(), &other.skeleton);
    let joint_matches: Vec<Option<usize>> = ours.match_joints(theirs);
    let mut curve_matches: Vec<Option<usize>> = match_names(&curve_names(&ours), &curve_names(theirs));
    if joint_matches.iter().chain(&curve_matches).all(Option::is_none) {
        return Err(Error::new("none of its joints matches one of the skeleton").with_help(format!(
            "joints match by name; it has {}, and the skeleton has {}",
            list(&joint_names(theirs), 4),
            list(&joint_names(&ours), 4)
        )));
    }
    let extra_morphs: Vec<String> = adopt_curves(&mut ours, theirs, &mut curve_matches)?;
    let axes = Axes::between(&ours, theirs, &joint_matches);
    let routes: Vec<Option<Route>> = route::plan(&ours, theirs, &joint_matches, &axes.turns);
    let carry = |clip: &Clip| {
        let carried: Clip = carry_over(clip, &ours, theirs, &routes, &curve_matches)
            .map_err(|error| error.at(format!("clip {:?}", clip.name)))?;
        let matched = |contact: &Contact| {
            Some(Contact {
                joint: joint_matches.iter().position(|&it| it == Some(contact.joint))?,
                ..*contact
            })
        };
        let contacts: Vec<Contact> = clip.motion.contacts.iter().filter_map(matched).collect();
        Ok(Clip { motion: Motion { contacts, ..clip.motion.clone() }, ..carried })
    };
    let clips: Vec<Clip> = other.clips.iter().map(carry).collect::<Result<_>>()?;
    let joined = Joined { extra_morphs, axes_are_guessed: axes.is_guess, ..compare(&ours, theirs, &routes) };

    character.clips.iter_mut().for_each(|clip| clip.curves.resize(ours.curves.len(), None));
    character.masks.iter_mut().for_each(|mask| mask.curves.resize(ours.curves.len(), 0.0));
    character.clips.extend(clips);
    character.skeleton = ours;
    character.mirror_new_curves();
    make_unique(character.clips.iter_mut().map(|clip| &mut clip.name));
    Ok(joined)
}

impl Joined {
    /// The same, in words.
    pub fn warnings(&self) -> Vec<Warning> {
        let lists = [
            (&self.missing_joints, "joints of the skeleton that are not in this file hold their rest pose"),
            (&self.extra_joints, "joints that are not in the skeleton are left out"),
            (&self.extra_morphs, "morph targets that are not in the skeleton are left out"),
        ];
        let listed = lists.into_iter().filter(|(names, _)| !names.is_empty());
        let mut warnings: Vec<Warning> = listed
            .map(|(names, what)| Warning::new(format!("{what} ({}): {}", names.len(), list(names, 100))))
            .collect();
        if self.axes_are_guessed {
            let cause =
                "its joints have other axes and it rests in another pose, so each bone's roll is a guess";
            warnings.push(Warning::new(cause).with_help("export it in the skeleton's pose, or retarget it"));
        }
        if !(0.8..1.25).contains(&self.size_ratio) {
            let cause = format!(
                "its bones are {:.3} times as long as the skeleton's, and its clips keep their lengths",
                self.size_ratio
            );
            warnings.push(
                Warning::new(cause).with_help("check that both files are the same rig, in the same unit"),
            );
        }
        warnings
    }
}

fn joint_names(skeleton: &Skeleton) -> Vec<&str> {
    skeleton.joints.iter().map(|joint| joint.name.as_str()).collect()
}

fn curve_names(skeleton: &Skeleton) -> Vec<&str> {
    skeleton.curves.iter().map(|curve| curve.name.as_str()).collect()
}

/// The first `most` of `names`, for a message.
pub fn list(names: &[impl AsRef<str>], most: usize) -> String {
    let shown: Vec<&str> = names.iter().take(most).map(AsRef::as_ref).collect();
    shown.join(", ") + if names.len() > most { ", ..." } else { "" }
}

/// Adds their unmatched plain curves to `ours`, and returns the names of their unmatched morph weights.
fn adopt_curves(
    ours: &mut Skeleton,
    theirs: &Skeleton,
    matches: &mut Vec<Option<usize>>,
) -> Result<Vec<String>> {
    let mut matched: Vec<bool> = vec![false; theirs.curves.len()];
    matches.iter().flatten().for_each(|&curve| matched[curve] = true);
    let mut extra_morphs: Vec<String> = Vec::new();
    for (index, curve) in theirs.curves.iter().enumerate().filter(|&(index, _)| !matched[index]) {
        if curve.morph.is_some() {
            extra_morphs.push(curve.name.clone());
        } else {
            ours.curves.push(curve.clone());
            matches.push(Some(index));
        }
    }
    check_count(ours.curves.len(), MAX_CURVES, "curves")?;
    Ok(extra_morphs)
}

fn carry_over(
    clip: &Clip,
    ours: &Skeleton,
    theirs: &Skeleton,
    routes: &[Option<Route>],
    curve_matches: &[Option<usize>],
) -> Result<Clip> {
    let keys = clip.joints.iter().flat_map(|tracks| &tracks.rotation).map(|track| track.times.len());
    let mut budget = Budget::new(keys.sum());
    let mut fitter = Fitter::for_clip(clip, &mut budget);
    let joints = ours.joints.iter().zip(routes).map(|(joint, route)| match route {
        Some(route) => route.tracks(joint.rest, theirs, clip, &mut fitter),
        None => Ok(Default::default()),
    });
    let curves = ours.curves.iter().zip(curve_matches).map(|(curve, &source)| {
        source.and_then(|source| or_rest(&clip.curves[source], theirs.curves[source].rest, curve.rest))
    });
    let mut carried = Clip::new(&clip.name, ours, clip.duration);
    (carried.source_start, carried.lead_in) = (clip.source_start, clip.lead_in);
    (carried.looping, carried.tolerance, carried.numbering) = (clip.looping, clip.tolerance, clip.numbering);
    carried.joints = joints.collect::<Result<_>>()?;
    carried.curves = curves.collect();
    Ok(carried)
}

fn compare(ours: &Skeleton, theirs: &Skeleton, routes: &[Option<Route>]) -> Joined {
    let mut used: Vec<bool> = vec![false; theirs.joints.len()];
    routes.iter().flatten().flat_map(Route::sources).for_each(|&joint| used[joint] = true);
    let mut ratios: Vec<f64> = (ours.joints.iter().zip(routes))
        .filter_map(|(joint, route)| {
            Some(route.as_ref()?.bone_length(theirs)? / joint.rest.translation.length())
        })
        .filter(|ratio| ratio.is_normal())
        .collect();
    ratios.sort_by(f64::total_cmp);
    let names = |skeleton: &Skeleton, listed: &dyn Fn(usize) -> bool| -> Vec<String> {
        (0..skeleton.joints.len())
            .filter(|&joint| listed(joint))
            .map(|joint| skeleton.joints[joint].name.clone())
            .collect()
    };
    Joined {
        missing_joints: names(ours, &|joint| routes[joint].is_none()),
        extra_joints: names(theirs, &|joint| !used[joint]),
        extra_morphs: Vec::new(),
        axes_are_guessed: false,
        size_ratio: ratios.get(ratios.len() / 2).copied().unwrap_or(1.0),
    }
}
