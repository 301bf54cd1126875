//! What the rig file declares, and its mistakes.

use sinew_runtime::{ColliderShape, Integrator, SimulationKind};
use sinew_tools::bake::bake;

use super::*;

const SHEET: &str = "sheet = { corners = [[0, 2, 0], [1, 2, 0], [0, 1, 0], [1, 1, 0]], size = [3, 3] }";

#[test]
fn a_pack_shows_what_was_declared() {
    let bytes: PackBuffer = still(&format!(
        "colliders.shin = {{ shape = 'capsule', joint = 'LeftLeg', to = 'LeftFoot', offset = [0, 0, 0.1], radius = 0.2 }}
        cloth.flag = {{ {SHEET}, colliders = 's*', rate = 100 }}
        springs.fingers = {{ from = ['LeftHandIndex*', 'LeftHandRing2'], integrator = 'rk4' }}"
    ));
    let pack = Pack::open(&bytes).unwrap();
    let shin = pack.colliders().next().unwrap();
    assert_eq!(
        (shin.name, shin.shape, shin.joint),
        ("shin", ColliderShape::Capsule, pack.skeleton().find_joint("LeftLeg"))
    );
    assert_eq!((shin.ends, shin.radius), ([[0.0, 0.0, 0.1], [0.0, -0.41, 0.1]], 0.2));
    let [fingers, flag] =
        ["fingers", "flag"].map(|name| pack.simulation(pack.find_simulation(name).unwrap()).unwrap());
    assert_eq!(
        (fingers.kind(), fingers.integrator(), fingers.links().count()),
        (SimulationKind::Springs, Integrator::Rk4, 7)
    );
    assert_eq!((fingers.pins().collect(), flag.pins().collect()), (vec![0, 5], vec![0, 1, 2]));
    assert_eq!(
        (flag.rate(), flag.colliders(), flag.triangles().len(), flag.vertices().len()),
        (100.0, &[0][..], 8, 9)
    );
    assert_eq!(flag.mesh(), pack.find_mesh("flag"));
}

#[test]
fn an_impossible_setting_is_an_error_on_its_line() {
    let (arm, knot) = ("[springs.a]\nfrom = 'LeftHandIndex1'", "[mass_springs.m]\npoints = [{}, {}]");
    let (flag, body) = (&format!("[cloth.c]\n{SHEET}")[..], "[cloth.c]\nmesh = 'Body'");
    let cases: &[(&str, &str, &str)] = &[
        ("[colliders.c]\nshape = 'sphere'", "radius = 0", "above 0"),
        ("[colliders.c]\nshape = 'sphere'", "to = 'Hips'", "a sphere has no `to`"),
        ("[colliders.c]\nshape = 'plane'", "normal = [0, 0, 0]", "no length"),
        (arm, "stiffness = -1", "a frequency from 0"),
        (arm, "damping = nan", "a damping ratio"),
        (arm, "max_angle = [10, 200]", "0 to 180 degrees"),
        (arm, "radius = [1, 2, 3]", "the first bone's and the last one's"),
        (arm, "rate = 0", "1 to 4000 steps"),
        (arm, "drag = 500", "from 0 to the rate"),
        (arm, "integrator = 'rk5'", "did you mean \"rk4\""),
        (arm, "tolerance = 0.1", "only the \"adaptive\""),
        (arm, "colliders = 'leg'", "no collider named"),
        (arm, "to = 'Head'", "no chain of its own leads to \"Head\""),
        (arm, "stifness = 2", "did you mean \"stiffness\""),
        ("[springs.a]\ndrag = 1", "from = 'LeftArm'", "forks at \"LeftHand\""),
        ("[springs.a]\nfrom = 'LeftEye'", "tip = 0", "has no length"),
        ("[springs]\na = { from = 'LeftLeg' }", "b = { from = 'LeftFoot' }", "in two chains"),
        (knot, "links = [[0, 2]]", "a point from 0 to 1"),
        (knot, "links = [[1, 1]]", "two different points"),
        (knot, "links = [{ points = [0, 1], length = -1 }]", "0 or more"),
        ("[mass_springs.m]\ndrag = 1", "points = [{ mass = 0 }]", "a mass from"),
        (flag, "pin = { above = 3 }", "pins no point"),
        (flag, "pin = { below = 3 }", "no triangle that isn't pinned"),
        (flag, "proxy = 'Body'", "either a `sheet` or a `proxy`"),
        (flag, "stiffness = { bent = 1 }", "did you mean \"bend\""),
        (flag, "subdivide = 1", "needs a `mesh`"),
        (body, "subdivide = 9", "0, 1, 2 or 3"),
        (
            body,
            "sheet = { corners = [[0, 2, 0], [1, 2, 0], [0, 1, 0], [1, 1, 0]], size = [1, 300] }",
            "at least 2 each",
        ),
        ("[cloth.c]\npin = []", "mesh = 'Bodi'", "did you mean \"Body\""),
    ];
    for (before, line, words) in cases {
        let error: String = try_still(&format!("{before}\n{line}")).expect_err(line).to_string();
        assert!(error.contains(words) && error.contains("line 5"), "{line}: {error}");
    }
}

#[test]
fn what_is_likely_to_look_wrong_is_a_warning() {
    let warnings = |text: &str| {
        let rig: Rig = try_still(&format!("meshes = false\n{text}")).unwrap();
        let baked = bake(&rig.character, &rig.options).unwrap();
        rig.warnings.iter().chain(&baked.warnings).map(ToString::to_string).collect::<String>()
    };
    for (integrator, holds, fails) in
        [("explicit_euler", 10, 30), ("semi_implicit_euler", 20, 30), ("rk4", 40, 60)]
    {
        let at =
            |stiffness: u32| warnings(&format!("{ARM}integrator = '{integrator}'\nstiffness = {stiffness}"));
        assert!(
            at(holds).is_empty() && at(fails).contains("springs \"arm\": its springs may be too stiff"),
            "{integrator}"
        );
    }
    let thin = format!(
        "colliders.pin = {{ shape = 'sphere', radius = 0.01 }}\ncloth.c = {{ {SHEET}, colliders = 'pin' }}"
    );
    assert!(warnings(&thin).contains("\"pin\" is thin enough"));
    assert!(warnings("cloth.c = { mesh = 'Body', pin = [] }").contains("left out"));
}
