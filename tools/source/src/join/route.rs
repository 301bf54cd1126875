//! How one joint of the skeleton gets its motion from another file's hierarchy.

use glam::{DAffine3, DQuat, DVec3};

use crate::fit::{Fitted, Fitter, Knot};
use crate::{Clip, JointTracks, Result, Skeleton, Track, Transform};

/// The joint's local matrix is `above * up⁻¹ * down * below * turn`, so that it stands to its nearest
/// matched ancestor just as in the other file, whatever either hierarchy has between them.
pub(super) struct Route {
    /// Undoes our own joints in between, which keep their rest pose.
    above: DAffine3,
    /// Their joints from the common ancestor down to our ancestor's match. Empty unless reparented.
    up: Vec<usize>,
    /// Their joints from the common ancestor down to the match itself.
    down: Vec<usize>,
    /// How much larger our joints' own scale is, as where an armature node converts the unit.
    below: f64,
    /// From our axes to theirs.
    turn: DQuat,
    has_ancestor: bool,
}

/// A route for each of our joints that has a match.
pub(super) fn plan(
    ours: &Skeleton,
    theirs: &Skeleton,
    matches: &[Option<usize>],
    turns: &[DQuat],
) -> Vec<Option<Route>> {
    let (our_rest, their_rest) = (ours.rest_model(), theirs.rest_model());
    let mut routes: Vec<Option<Route>> = Vec::with_capacity(matches.len());
    // For the children of each joint: their nearest matched ancestor, and the rest pose since.
    let mut anchors: Vec<(Option<usize>, DAffine3)> = Vec::with_capacity(matches.len());
    for (index, joint) in ours.joints.iter().enumerate() {
        let (ancestor, between) = joint.parent.map_or((None, DAffine3::IDENTITY), |parent| anchors[parent]);
        let Some(source) = matches[index] else {
            anchors.push((ancestor, between * joint.rest.to_affine()));
            routes.push(None);
            continue;
        };
        anchors.push((Some(index), DAffine3::IDENTITY));
        let inherited: Option<f64> = ancestor.and_then(|ancestor| Some(routes[ancestor].as_ref()?.below));
        let below: f64 = inherited.unwrap_or_else(|| scale_ratio(our_rest[index], their_rest[source]));
        let (up, down) = paths(theirs, ancestor.and_then(|ancestor| matches[ancestor]), source);
        let above: DAffine3 = invert(between)
            * DAffine3::from_quat(ancestor.map_or(DQuat::IDENTITY, |it| turns[it].conjugate()))
            * uniform(inherited.map_or(1.0, f64::recip));
        routes.push(Some(Route {
            above,
            up,
            down,
            below,
            turn: turns[index],
            has_ancestor: ancestor.is_some(),
        }));
    }
    routes
}

/// Small differences are poses, not units.
fn scale_ratio(ours: DAffine3, theirs: DAffine3) -> f64 {
    let ratio: f64 = (ours.matrix3.determinant() / theirs.matrix3.determinant()).abs().cbrt();
    if ratio.is_normal() && !(0.5..2.0).contains(&ratio) { ratio } else { 1.0 }
}

/// The joints below the common ancestor that lead to `from` and to `to`, from the top down.
fn paths(skeleton: &Skeleton, mut from: Option<usize>, to: usize) -> (Vec<usize>, Vec<usize>) {
    let (mut up, mut down, mut to) = (Vec::new(), Vec::new(), Some(to));
    while from != to {
        // Parents come first, so the later of the two can't be the common ancestor.
        let (joint, path) = if from > to { (&mut from, &mut up) } else { (&mut to, &mut down) };
        path.extend(*joint);
        *joint = joint.and_then(|index| skeleton.joints[index].parent);
    }
    up.reverse();
    down.reverse();
    (up, down)
}

fn uniform(scale: f64) -> DAffine3 {
    DAffine3::from_scale(DVec3::splat(scale))
}

fn invert(matrix: DAffine3) -> DAffine3 {
    Some(matrix.inverse()).filter(DAffine3::is_finite).unwrap_or(DAffine3::IDENTITY)
}

impl Route {
    /// Their joints whose motion this carries over.
    pub(super) fn sources(&self) -> &[usize] {
        &self.down
    }

    /// The length of their bone in our units, where it hangs from a matched joint.
    pub(super) fn bone_length(&self, theirs: &Skeleton) -> Option<f64> {
        self.has_ancestor.then(|| self.local(|joint| theirs.joints[joint].rest).translation.length())
    }

    /// The tracks of our joint, whose rest pose is `rest`, in their `clip`.
    pub(super) fn tracks(
        &self,
        rest: Transform,
        theirs: &Skeleton,
        clip: &Clip,
        fitter: &mut Fitter,
    ) -> Result<JointTracks> {
        if let ([], &[source]) = (&self.up[..], &self.down[..])
            && (self.below, self.turn) == (1.0, DQuat::IDENTITY)
            && self.above == DAffine3::IDENTITY
        {
            let (tracks, their_rest) = (&clip.joints[source], theirs.joints[source].rest);
            return Ok(JointTracks {
                translation: or_rest(&tracks.translation, their_rest.translation, rest.translation),
                rotation: or_rest(&tracks.rotation, their_rest.rotation, rest.rotation),
                scale: or_rest(&tracks.scale, their_rest.scale, rest.scale),
            });
        }
        let joints = self.up.iter().chain(&self.down);
        let knots: Vec<Knot> = joints.flat_map(|&joint| Knot::all_of_joint(&clip.joints[joint])).collect();
        let at = |time: f64| {
            let local: DAffine3 =
                self.local(|joint| clip.joints[joint].sample(theirs.joints[joint].rest, time));
            Transform::from_affine_like(local, rest.scale)
        };
        Ok(JointTracks {
            translation: Some(fitter.fit(knots.clone(), |time| at(time).translation)?),
            rotation: Some(fitter.fit(knots.clone(), |time| at(time).rotation)?),
            scale: Some(fitter.fit(knots, |time| at(time).scale)?),
        })
    }

    fn local(&self, pose: impl Fn(usize) -> Transform) -> DAffine3 {
        let chain = |path: &[usize]| {
            path.iter().fold(DAffine3::IDENTITY, |matrix, &joint| matrix * pose(joint).to_affine())
        };
        self.above
            * invert(chain(&self.up))
            * chain(&self.down)
            * uniform(self.below)
            * DAffine3::from_quat(self.turn)
    }
}

/// What a clip leaves alone has the rest value of its own file, which may not be ours.
pub(super) fn or_rest<T: Fitted>(track: &Option<Track<T>>, their_rest: T, our_rest: T) -> Option<Track<T>> {
    track.clone().or_else(|| (their_rest != our_rest).then(|| Track::constant(their_rest)))
}
