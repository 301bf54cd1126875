//! Soft bodies in `simulate`, and flesh in `decompose` and `export`.

use serde_json::Value;

use super::simulate::folder_with;
use super::{json, sinew};

pub(super) fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_scenes_sag_and_crumple_alike_on_any_threads() {
    let folder = folder_with(&[
        ("beam.toml", include_str!("../../../benches/scenes/cantilever.toml")),
        ("crash.toml", include_str!("../../../benches/scenes/crash.toml")),
    ]);
    let frames: &Value = &json(folder.path(), "simulate beam.toml")["frames"];
    let [first, last] = [0, 180].map(|frame| &frames[frame]["bodies"]["beam"]);
    assert!((number(&first["min"][1]) - number(&last["min"][1]) - 0.0333).abs() < 0.0005, "{last}");
    assert!((number(&last["volume"]) - 0.04).abs() < 1e-4 && last["damage"] == 0.0);

    let [one, two] = ["1", "2 --render crash.png"]
        .map(|threads| json(folder.path(), &format!("simulate crash.toml --threads {threads}")));
    let truck: &Value = &one["frames"][120]["bodies"]["truck"];
    assert!(
        one["checksum"] == two["checksum"] && number(&truck["max"][0]) - number(&truck["min"][0]) < 3.7,
        "{truck}"
    );
    sinew(folder.path(), "bake beam.toml -o beam.sinew", 0);
    assert!(
        sinew(folder.path(), "inspect beam.sinew", 0)
            .contains("beam (1600 tetrahedra, 40.0 kg, 1.00e7 Pa, 3.4 Hz")
    );
}

#[test]
fn flesh_becomes_bones() {
    let folder = folder_with(&[("belly.toml", include_str!("../../../benches/scenes/belly.toml"))]);
    let error = |mode: &str| {
        number(&json(folder.path(), &format!("decompose belly.toml {mode} -o bones.sinew"))["rms_error"])
    };
    let (without, with) = (error("--keep-skeleton"), error("--helpers 4"));
    assert!(without > 5e-4 && with < 0.3 * without, "{with} {without}");
    assert_eq!(json(folder.path(), "inspect bones.sinew")["simulations"], serde_json::json!([]));

    sinew(folder.path(), "export belly.toml --bake-dynamics --cloth-bones 3 -o belly.glb", 0);
    sinew(folder.path(), "bake belly.glb -o keyed.sinew", 0);
    assert_eq!(json(folder.path(), "inspect keyed.sinew")["joints"].as_array().unwrap().len(), 70);
}
