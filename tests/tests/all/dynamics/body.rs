//! Colliders that are fitted to the mesh, and bones that meet them along their length.

use sinew_tests::reference::dynamics::nearest;
use sinew_tests::{greater, lesser};
use sinew_tools::source::Character;
use sinew_tools::source::dynamics::Collider;

use super::*;

const SHEET: &str = "[cloth.cape.sheet]
    corners = [[0.17, 1.47, -0.13], [-0.17, 1.47, -0.13], [0.33, 0.5, -0.3], [-0.33, 0.5, -0.3]]
    size = [12, 16]
    skin = 'Body'";

fn distance(point: DVec3, [start, end]: [DVec3; 2]) -> f64 {
    point.distance(start.lerp(end, nearest(point, [start, end])))
}

fn met(character: &Character) -> Vec<&str> {
    let all: &[Collider] = &character.dynamics.colliders;
    character.dynamics.simulations[0].colliders.iter().map(|&it| &*all[it].name).collect()
}

#[test]
fn fitted_capsules_follow_the_surface_of_any_body() {
    for body in ["humanoid", "stout", "child"] {
        let text = format!("sources = 'builtin:{body}'\ncolliders.skin.shape = 'fitted'");
        let Character { meshes, dynamics, .. } = rig::parse(&text, &RigOptions::default()).unwrap().character;
        for part in ["Head", "LeftUpLeg", "RightLeg", "LeftArm"] {
            assert!(dynamics.colliders.iter().any(|it| it.name == format!("skin.{part}")), "{body} {part}");
        }
        let outside = |&point: &DVec3| {
            dynamics.colliders.iter().map(|it| distance(point, it.ends) - it.radius).fold(f64::MAX, lesser)
        };
        let mut misses = Vec::from_iter(meshes[0].positions.iter().map(|it| outside(it).abs()));
        misses.sort_by(f64::total_cmp);
        assert!(
            misses[misses.len() / 2] < 0.015 && misses[misses.len() * 19 / 20] < 0.06,
            "{body} {} {}",
            misses[misses.len() / 2],
            misses[misses.len() * 19 / 20]
        );
    }
}

#[test]
fn fitted_capsules_leave_no_gap_at_a_knee_or_an_elbow() {
    for body in ["humanoid", "stout", "child"] {
        let text = format!("sources = 'builtin:{body}'\ncolliders.skin.shape = 'fitted'");
        let Character { skeleton, dynamics, .. } =
            rig::parse(&text, &RigOptions::default()).unwrap().character;
        for limb in [["LeftUpLeg", "LeftLeg"], ["RightUpLeg", "RightLeg"], ["LeftArm", "LeftForeArm"]] {
            let joints = limb.map(|name| skeleton.find_joint(name).unwrap());
            let middle: DVec3 = skeleton.rest_model()[joints[1]].translation;
            let [upper, lower] =
                joints.map(|joint| dynamics.colliders.iter().find(|it| it.joint == Some(joint)).unwrap());
            let [above, below] = [upper, lower].map(|it| it.radius - distance(middle, it.ends));
            let share: f64 = greater(above, below) / lesser(upper.radius, lower.radius);
            assert!(share > 0.7, "{body} {limb:?} {share}");
        }
    }
}

#[test]
fn a_cape_with_no_colliders_typed_stays_behind_the_legs() {
    let [plain, bare, listed] = [
        "",
        "cloth.cape.colliders = []\n",
        "colliders.skin.shape = 'fitted'\ncloth.cape.colliders = 'skin'\n",
    ]
    .map(|keys| runner(&format!("{keys}cloth.cape.wind = [0, 0, 3]\n{SHEET}")).character);
    assert!(met(&plain).contains(&"fitted.floor") && met(&bare).is_empty());
    assert_eq!(met(&listed).len(), listed.dynamics.colliders.len());
    let clearance = |character: &Character, side: &str| {
        let leg =
            ["UpLeg", "Leg"].map(|part| character.skeleton.find_joint(&format!("{side}{part}")).unwrap());
        acting(&baked(character), |actor| {
            let frame = |_| {
                actor.frames(1);
                let thigh: [DVec3; 2] = leg.map(|joint| actor.joints()[joint].translation);
                actor.points().into_iter().map(|point| distance(point, thigh)).fold(f64::MAX, lesser)
            };
            (0..180).map(frame).fold(f64::MAX, lesser)
        })
    };
    let [bare, plain] = [bare, plain].map(|it| ["Left", "Right"].map(|side| clearance(&it, side)));
    // A loose cape flaps differently on each back end, so either leg may be the one that it enters.
    assert!(lesser(bare[0], bare[1]) < 0.02, "{bare:?}");
    assert!(lesser(plain[0], plain[1]) > 0.055, "{plain:?}");
}

#[test]
fn fitted_colliders_leave_spring_bones_alone_at_rest() {
    let character: Character =
        try_still("springs.arm = { from = 'LeftArm', to = 'LeftHand' }").unwrap().character;
    assert!(met(&character).iter().any(|name| name.contains("Spine")), "{:?}", met(&character));
    assert!(met(&character).iter().all(|name| !name.contains("LeftArm") && !name.contains("LeftForeArm")));
    let rest: Vec<DVec3> = character.dynamics.simulations[0].guides(&character.skeleton.rest_model());
    acting(&baked(&character), |actor| {
        actor.frames(60);
        assert!(apart(&actor.points(), &rest) < 1e-4);
    });
}

#[test]
fn a_bone_rests_on_a_rail_under_its_middle() {
    let text = "colliders.rail = { shape = 'capsule', joint = 'Spine2', offset = [0.33, -0.05, -0.5], to = [0, 0, 1], radius = 0.04 }
        springs.arm = { from = 'LeftArm', to = 'LeftArm', stiffness = 0.1, gravity = [0, -9.81, 0], colliders = 'rail' }";
    let (bytes, rail) = (still(text), try_still(text).unwrap().character.dynamics.colliders[0].ends);
    for backend in Backend::available() {
        with_actor(crowd(&Pack::open(&bytes).unwrap(), 1), backend, |actor| {
            let mut deepest: f64 = f64::MIN;
            for _ in 0..120 {
                actor.frames(1);
                let bone: [DVec3; 2] = actor.points().try_into().unwrap();
                let gaps =
                    (0..=100).map(|step| distance(bone[0].lerp(bone[1], f64::from(step) / 100.0), rail));
                deepest = greater(deepest, 0.04 - gaps.fold(f64::MAX, lesser));
            }
            // It lies along the tangent from its base to the rail.
            let [base, tip] = actor.points().try_into().unwrap();
            let to_rail: DVec3 = (rail[0] - base).with_z(0.0);
            let miss: f64 = (tip - base).angle_between(to_rail) - (0.04 / to_rail.length()).asin();
            assert!(deepest.abs() < 2e-3 && miss.abs() < 0.02, "{backend:?}: {deepest} {miss}");
        });
    }
}
