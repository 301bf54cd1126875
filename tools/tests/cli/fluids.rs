//! Fluids in `simulate`, `render` and `inspect`.

use super::simulate::folder_with;
use super::soft::number;
use super::{json, sinew};

#[test]
fn the_scenes_run_alike_on_any_threads_and_are_drawn() {
    let folder = folder_with(&[
        ("water.toml", include_str!("../../../benches/scenes/dam-break.toml")),
        ("smoke.toml", include_str!("../../../benches/scenes/smoke.toml")),
        ("wax.toml", include_str!("../../../benches/scenes/melt.toml")),
    ]);
    for (name, least_volume) in [("water", 0.24), ("smoke", 0.05), ("wax", 0.05)] {
        let [one, two] = ["1", "2 --render it.png --frames 2 --force"].map(|threads| {
            json(folder.path(), &format!("simulate {name}.toml --seconds 0.4 --threads {threads}"))
        });
        let body = &one["frames"][24]["bodies"][name];
        assert!(one["checksum"] == two["checksum"] && number(&body["volume"]) > least_volume, "{body}");
        assert!(name != "water" || (1.3..1.7).contains(&number(&body["max"][0])), "{body}");
    }
    sinew(folder.path(), "bake water.toml -o water.sinew", 0);
    assert!(
        sinew(folder.path(), "inspect water.sinew", 0).contains("water (pbf, 60 x 30 x 10 cells of 0.05")
    );
}

#[test]
fn render_shows_what_an_emitter_gives_and_simulate_tells_of_a_full_pool() {
    let rig = |keys: &str| {
        format!(
            "sources = 'builtin:humanoid'\n[fluids.spit]\ncell_size = 0.1\nemitters = [{{ joint = 'Head', {keys} }}]\nmax_particles = 40"
        )
    };
    let folder = folder_with(&[("open.toml", &rig("flow = 1")), ("shut.toml", &rig("flow = 0"))]);
    let [open, shut] = ["open", "shut"].map(|name| {
        std::fs::copy(folder.path().join(format!("{name}.toml")), folder.path().join("it.toml")).unwrap();
        sinew(folder.path(), "render it.toml --clip walk --frames 3 -o it.png --force", 0);
        std::fs::read(folder.path().join("it.png")).unwrap()
    });
    assert!(open != shut);
    assert!(sinew(folder.path(), "simulate open.toml --seconds 1", 0).contains("had no room for"));
}
