//! IK in rig files and in packs.

use sinew_runtime::{IkMethod, Pack};
use sinew_tests::fixture::baked;
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::source::ik::{Limit, LimitKind, Solver};

use super::humanoid;

const LEG: &str = "[ik.leg]\nmethod = 'two_bone'\nchain = ['LeftUpLeg', 'LeftLeg', 'LeftFoot']\n";

#[test]
fn names_reach_and_feet_arrive_in_the_pack() {
    let bytes = baked(
        &humanoid(&format!(
            "{LEG}[ik.arms]\nmethod = 'jacobian'\nfrom = 'Spine'\nto = ['LeftHand', 'RightHand']\n[feet]"
        ))
        .unwrap(),
    );
    let pack = Pack::open(&bytes).unwrap();
    let ik = pack.ik();
    let solvers: Vec<_> = ik.solvers().map(|solver| (solver.name, solver.method, solver.effectors)).collect();
    assert_eq!(solvers, [("leg", IkMethod::TwoBone, 0..1), ("arms", IkMethod::Jacobian, 1..3)]);
    assert_eq!((ik.find_solver("arms"), ik.find_effector("arms.RightHand")), (Some(1), Some(2)));
    assert!((ik.effectors().next().unwrap().outer_reach - 0.84).abs() < 1e-6);
    assert!(ik.feet().eq(["LeftFoot", "RightFoot"].map(|name| pack.skeleton().find_joint(name).unwrap())));
}

#[test]
fn mistakes_are_shown_with_their_line() {
    let solver = |method: &str, rest: &str| format!("[ik.a]\nmethod = '{method}'\n{rest}");
    let limit = |kind: &str, rest: &str| format!("[limits.Neck]\ntype = '{kind}'\n{rest}");
    for (text, line, cause) in [
        (
            solver("two_bone", "chain = ['LeftUpLeg', 'RightLeg', 'RightFoot']"),
            4,
            "isn't a chain: \"RightLeg\" isn't below \"LeftUpLeg\"",
        ),
        (solver("ccd", "chain = ['LeftFoot', 'LeftLeg', 'LeftUpLeg']"), 4, "from the body outward"),
        (solver("two_bone", "chain = ['LeftUpLeg', 'LeftLeg', 'LeftLeg']"), 4, "is in it twice"),
        (solver("two_bone", "from = 'LeftUpLeg'\nto = 'LeftToeBase'"), 5, "three joints, but this has 4"),
        (solver("fabrik", "from = 'Spine'\nto = ['LeftHand', 'RightHand']"), 5, "only a \"jacobian\""),
        (solver("fabrik", "from = 'Spine'\nto = 'LeftFoot'"), 5, "isn't a chain"),
        (solver("ccd", "chain = ['Head']"), 4, "no joint to move"),
        (solver("aim", "chain = ['Haed']"), 4, "did you mean \"Head\""),
        (solver("aim", "chain = ['Head']\nsoften = 0.1"), 5, "has no `soften`"),
        (solver("aim", "chain = ['Head']\nforward = [0, 0, 0]"), 2, "`forward` must be a direction"),
        (solver("aim", "chain = ['Neck', 'Head']\nshares = [1]"), 2, "1 shares, but moves 2 joints"),
        (solver("aim", ""), 2, "needs a `chain`"),
        (solver("twobone", ""), 3, "two_bone"),
        (format!("{LEG}range = {{ min = [0, 1, 0], max = [0, 0, 0] }}"), 2, "inside out"),
        (limit("hinge", "axis = [1, 0, 0]\nrange = [40, -10]"), 5, "inside out: it goes from 40 down to -10"),
        (limit("prismatic", "axis = [1, 0, 0]\nrange = [0.2, 0.1]"), 5, "inside out"),
        (limit("ball", "cone = -20"), 2, "inside out"),
        (limit("ball", "range = [-200, 200]"), 2, "more than a whole turn"),
        (limit("hinge", "axis = [1, 0, 0]\ncone = 20"), 5, "only a \"ball\""),
        ("[feet]\nlegs = [['LeftUpLeg', 'LeftLeg', 'RightFoot']]".into(), 3, "isn't a chain"),
        ("[feet]\npelvis = 'Spine'".into(), 2, "above every hip"),
    ] {
        let message: String = humanoid(&text).unwrap_err().to_string();
        assert!(
            message.contains(cause) && message.contains(&format!("line {line}")),
            "{text}\ngave\n{message}"
        );
    }
}

#[test]
fn the_baker_checks_a_character_that_was_built_by_hand() {
    let mut character = super::chain(&[glam::DVec3::Y; 2]);
    character.ik.limits.push(Limit::new(1, LimitKind::Hinge, glam::DVec3::X, [1.0, 0.0]));
    let message = |character: &_| bake(character, &BakeOptions::default()).unwrap_err().to_string();
    assert!(message(&character).starts_with("limit of \"joint1\": the limit is inside out"));
    character.ik.solvers.push(Solver::new("tail", IkMethod::Ccd, &[1, 9]));
    assert_eq!(message(&character), "IK solver \"tail\": there is no joint 9: there are 4");
}
