//! Expressions and flipbooks, played as layers of a world.

use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{CrowdDef, Layer, OutputKind, WorldDef};
use sinew_tests::fixture::{self, with_world};

use super::*;

const FACE: &str = r#"
    meshes = false
    [flipbooks.mouth]
    columns = 4
    rows = 2
    cells = ["shut", "a", "e", "i", "o", "u"]
    keys = { walk = [[0, "a"], [0.4, "u"], [0.8, 1]], run = [[0, "u"]] }

    [expressions]
    nod = { joints = { Head = { rotation = [20, 0, 0] } } }
    gasp = { joints = { Head = { rotation = [30, 0, 0], translation = [0, 0.1, 0] } }, curves = { "mouth:o" = 2 } }
    tilt = { joints = { Head = { rotation = [0, 0, 25] } } }
    greet = { take = "wave", frame = 10, only = ["Neck", "Head"] }
"#;

/// The head's matrix under the neck, and the flipbook's cell and offsets.
fn play(pack: &Pack, layers: &[Layer]) -> (DAffine3, [f32; 3]) {
    let mut crowd = CrowdDef::new(pack, 1);
    (crowd.curves, crowd.output.kind) = (true, OutputKind::Model);
    with_world(&WorldDef::new(&[crowd]), |world, output| {
        let (id, skeleton) = (world.spawn(0).unwrap(), pack.skeleton());
        world.set_layers(id, layers).unwrap();
        world.update(0.0, output, &mut CallingThread).unwrap();
        let [neck, head] =
            ["Neck", "Head"].map(|it| fixture::matrices(world, output, id)[skeleton.find_joint(it).unwrap()]);
        let curve = |name: &str| world.driven_curves(id).unwrap()[skeleton.find_curve(name).unwrap()];
        (neck.inverse() * head, ["mouth.cell", "mouth.u", "mouth.v"].map(curve))
    })
}

#[test]
fn expressions_stack_in_any_order_and_never_pass_the_furthest() {
    let bytes: PackBuffer = rigged(FACE);
    let pack = Pack::open(&bytes).unwrap();
    let show = |names: &[(&str, f32)]| {
        play(
            &pack,
            &Vec::from_iter(
                names.iter().map(|&(name, weight)| Layer::add(pack.find_clip(name).unwrap(), weight)),
            ),
        )
    };
    let pitch = |degrees: f64| glam::DMat3::from_rotation_x(degrees.to_radians());
    assert!(show(&[]).0.matrix3.abs_diff_eq(pitch(0.0), 1e-6));
    assert!(show(&[("nod", 1.0)]).0.matrix3.abs_diff_eq(pitch(20.0), 1e-5));
    assert!(show(&[("nod", 0.5), ("gasp", 0.5)]).0.matrix3.abs_diff_eq(pitch(25.0), 3e-3));
    assert_eq!(show(&[("nod", 1.0), ("gasp", 1.0)]), show(&[("gasp", 1.0)]));
    assert_eq!(show(&[("nod", 1.0), ("tilt", 0.7)]), show(&[("tilt", 0.7), ("nod", 1.0)]));
    assert_eq!([0.4, 0.6].map(|weight| show(&[("gasp", weight)]).1[0]), [0.0, 4.0]);
    let waving = play(&pack, &[Layer::blend(pack.find_clip("wave").unwrap(), 1.0).at_time(10.0 / 30.0)]);
    assert!(show(&[("greet", 1.0)]).0.abs_diff_eq(waving.0, 2e-3));
}

#[test]
fn a_flipbook_never_shows_a_cell_between_two_others() {
    let bytes: PackBuffer = rigged(FACE);
    let pack = Pack::open(&bytes).unwrap();
    let [walk, run] = ["walk", "run"].map(|name| pack.find_clip(name).unwrap());
    let (a, u) = ([1.0, 0.25, 0.0], [5.0, 0.25, 0.5]);
    for step in 0..=100 {
        let time: f64 = f64::from(step) / 100.0 + 0.001;
        assert_eq!(
            play(&pack, &[Layer::blend(walk, 1.0).at_time(time)]).1,
            if (0.4..0.8).contains(&time) { u } else { a },
            "{time}"
        );
        let weight: f32 = step as f32 / 101.0;
        assert_eq!(
            play(&pack, &[Layer::blend(walk, 1.0 - weight), Layer::blend(run, weight)]).1,
            if weight > 0.5 { u } else { a }
        );
    }
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("[expressions.walk]\njoints.Head.scale = 2", "another clip has this name"),
        ("[expressions.none]", "changes nothing"),
        ("[flipbooks.a]\ncolumns = 2\nrest = 2", "a cell from 0 to 1"),
        ("[flipbooks.a]\ncolumns = 1\ncells = [\"x\", \"y\"]", "it has 2 cells"),
        ("[flipbooks.a]\ncolumns = 2\nkeys.walk = [[0.5, 1], [0.2, 0]]", "a time from 0.5 to"),
    ];
    cases.into_iter().for_each(|(text, words)| assert_says(try_rig(text).unwrap_err(), &[words]));
}
