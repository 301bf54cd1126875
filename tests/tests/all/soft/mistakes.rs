//! Materials that can't exist, and regions that can't be filled.

use super::*;

#[test]
fn each_mistake_is_named_with_its_line() {
    let body = |keys: &str| cube("it", [0.0; 3], keys);
    let flesh = |keys: &str| format!("sources = 'builtin:humanoid'\n[flesh.it]\n{keys}");
    let spine = |keys: &str| flesh(&format!("region.joints = 'Spine'\n{keys}"));
    let cases: [(String, &str, &str); 21] = [
        (body("poissons_ratio = 0.5"), "from 0 to 0.49", "= 0.5"),
        (body("poissons_ratio = -0.1"), "from 0 to 0.49", "= -0.1"),
        (body("youngs_modulus = 0"), "Young's modulus", "youngs_modulus = 0"),
        (body("youngs_modulus = nan"), "a number", "nan"),
        (body("youngs_modulus = '10 MPa'"), "a number", "10 MPa"),
        (body("density = -1"), "density", "= -1"),
        (body("density = 1\nmass = 1"), "either", "mass = 1"),
        (body("hardening = 1e5"), "no yield stress", "hardening"),
        (body("yield_stress = 0"), "yield stress", "yield_stress"),
        (body("youngs_modulus = 1e13"), "steps a second", "\"it\""),
        (body("pin = { below = -9 }"), "pins no point", "below"),
        (body("pin = {}"), "all of its points", "soft_bodies.it"),
        (body("").replace("320", "1e9"), "5 to 100000", "1e9"),
        (body("").replace("0.4, 0.4, 0.4", "0.4, 0, 0.4"), "is flat", "soft_bodies.it"),
        ("[soft_bodies.it]".into(), "needs a `shape`", "soft_bodies.it"),
        (
            "sources = 'builtin:truck'\n[soft_bodies.a]\n[soft_bodies.b]".into(),
            "another soft body",
            "soft_bodies.b",
        ),
        ("sources = 'builtin:truck'\n[soft_bodies.a]\nmesh = 'Cap'".into(), "Cab", "'Cap'"),
        ("sources = 'builtin:truck'\n[flesh.a]\nregion = { above = -1 }".into(), "nothing holds it", "above"),
        (flesh("region = { above = 5 }"), "holds no vertex", "above"),
        (spine("tetrahedra = 5"), "nothing could move", "region"),
        (spine("yield_stress = 1"), "unknown key", "yield_stress"),
    ];
    for (text, cause, place) in cases {
        let error: String = try_bake(&text).map(drop).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains(place), "{text}\ngave\n{error}");
    }
}

#[test]
fn a_modulus_in_megapascals_gets_a_warning() {
    let warnings = |keys: &str| try_bake(&cube("it", [0.0; 3], keys)).unwrap().warnings;
    assert!(warnings("").is_empty() && warnings("youngs_modulus = 10")[0].to_string().contains("in pascals"));
}
