//! The pages of the manual that are generated, and the schema of rig files. `.ci/manual` checks rig files against that schema.

use std::fs;
use std::path::Path;

use sinew_tools::{cli, rig};

use super::sinew;

#[test]
fn the_generated_pages_are_up_to_date() {
    let pages = [
        ("rig-keys.md", rig::reference::page()),
        ("rig.schema.json", rig::reference::schema()),
        ("commands.md", cli::reference_page()),
    ];
    for (name, text) in pages {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(name);
        if std::env::var_os("SINEW_WRITE_DOCS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(
            fs::read_to_string(&path).unwrap().replace("\r\n", "\n") == text,
            "docs/{name} is stale. Run: SINEW_WRITE_DOCS=1 cargo test --test cli reference"
        );
    }
}

#[test]
fn schema_prints_or_writes_the_schema_and_replaces_only_its_own_file() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, expected) = (folder.path(), rig::reference::schema());
    assert_eq!(sinew(folder, "schema", 0), expected);
    for _ in 0..2 {
        sinew(folder, "schema -o rig.json", 0);
        assert_eq!(fs::read_to_string(folder.join("rig.json")).unwrap(), expected);
    }
    fs::write(folder.join("mine.json"), "{}").unwrap();
    assert!(sinew(folder, "schema -o mine.json", 1).contains("Sinew didn't write it"));
    assert_eq!(fs::read_to_string(folder.join("mine.json")).unwrap(), "{}");
}

#[test]
fn init_points_editors_at_a_schema_beside_the_rig_file() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, art) = (folder.path(), folder.path().join("art"));
    fs::create_dir(&art).unwrap();
    sinew(folder, "init builtin:humanoid -o art/plain.toml", 0);
    assert!(!art.join("rig.schema.json").exists());

    sinew(folder, "init builtin:humanoid -o art/hero.toml --schema", 0);
    let read = |name: &str| fs::read_to_string(art.join(name)).unwrap();
    assert_eq!(read("hero.toml"), format!("#:schema ./rig.schema.json\n{}", read("plain.toml")));
    assert_eq!(read("rig.schema.json"), rig::reference::schema());
    sinew(folder, "bake art/hero.toml -o hero.sinew", 0);
}
