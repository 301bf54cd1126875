//! The main joints of any humanoid, under one set of names.

use sinew_source::Skeleton;

use super::body::{Body, Part, SIDES};
use super::figure::Figure;
use super::{bind_pose, map};

const TRUNK: [Part; 3] = [Part::Pelvis, Part::Chest, Part::Head];
const LIMBS: [Part; 8] = [
    Part::Clavicle,
    Part::UpperArm,
    Part::Forearm,
    Part::Hand,
    Part::Thigh,
    Part::Shin,
    Part::Foot,
    Part::Toes,
];

/// The parts of the body that `skeleton` has, such as `chest` and `left_upper_arm`, each with its joint. They are found as
/// retargeting finds them. It is `None` if the skeleton is no humanoid.
pub fn humanoid_parts(skeleton: &Skeleton) -> Option<Vec<(String, usize)>> {
    let figure = Figure::new(skeleton, bind_pose(skeleton));
    let body: Body = map::identify(&figure).0;
    let trunk = TRUNK.into_iter().map(|part| (part, SIDES[0]));
    let limbs = SIDES.into_iter().flat_map(|side| LIMBS.map(|part| (part, side)));
    let named =
        |(part, side): (Part, usize)| Some((part.words(side).replace(' ', "_"), body.get(part, side)?));
    body.is_humanoid(&figure).then(|| trunk.chain(limbs).filter_map(named).collect())
}
