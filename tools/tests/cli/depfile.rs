//! `--depfile`, with the real build tools where they are installed.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::{json, sinew, write_bvh};

const RIG: &str = "sources = ['my art/**/*.bvh']";
const AWKWARD: &str = "my art/more (2)/take #1 $x 50%.bvh";

#[test]
fn it_lists_the_rig_its_sources_and_the_folders_searched() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    write_bvh(&folder.join(AWKWARD), 1.0);
    fs::write(folder.join("a.toml"), RIG).unwrap();
    sinew(folder, "bake a.toml -o a.sinew --depfile a.d", 0);
    let rule = fs::read_to_string(folder.join("a.d")).unwrap();
    let expected = r"a.sinew: \
  a.toml \
  my\ art/more\ (2)/take\ \#1\ $$x\ 50%.bvh \
  my\ art \
  my\ art/more\ (2)/.
";
    assert!(rule.starts_with(expected), "{rule}");

    // To Make, what follows a semicolon is a command.
    write_bvh(&folder.join("my art/a;b.bvh"), 1.0);
    assert!(sinew(folder, "bake a.toml -o a.sinew --depfile a.d", 1).contains("would misread the ';'"));
    assert_eq!(fs::read_to_string(folder.join("a.d")).unwrap(), rule);
}

#[test]
fn make_rebuilds_only_what_changed() {
    rebuilds(
        "make",
        "Makefile",
        "out/a.sinew:\n\t@\"SINEW\" bake a.toml -o $@ --depfile out/a.d\n-include out/a.d\n",
    );
}

#[test]
fn ninja_rebuilds_only_what_changed() {
    let rule =
        "rule bake\n command = \"SINEW\" bake $in -o $out --depfile $out.d\n depfile = $out.d\n deps = gcc\n";
    rebuilds("ninja", "build.ninja", &format!("{rule}build out/a.sinew: bake a.toml\n"));
}

fn rebuilds(tool: &str, file: &str, script: &str) {
    if Command::new(tool).arg("--version").output().is_err() {
        writeln!(std::io::stderr(), "{tool} is not installed: leaving out its use of depfiles").ok();
        return;
    }
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    fs::create_dir(folder.join("out")).unwrap();
    fs::write(folder.join("a.toml"), RIG).unwrap();
    fs::write(folder.join(file), script.replace("SINEW", env!("CARGO_BIN_EXE_sinew"))).unwrap();
    let bakes = || {
        let output = Command::new(tool).current_dir(folder).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stdout).contains("wrote")
    };
    let changes: [(&dyn Fn(), usize); 4] = [
        (&|| write_bvh(&folder.join(AWKWARD), 1.0), 1),
        (&|| write_bvh(&folder.join(AWKWARD), 2.0), 1),
        (&|| write_bvh(&folder.join("my art/more (2)/new.bvh"), 1.0), 2),
        (&|| fs::remove_file(folder.join(AWKWARD)).unwrap(), 1),
    ];
    for (step, (change, clips)) in changes.into_iter().enumerate() {
        change();
        assert!(bakes() && !bakes(), "step {step}");
        assert_eq!(json(folder, "inspect out/a.sinew")["clips"].as_array().unwrap().len(), clips);
        wait_for_a_later_date(folder);
    }
}

/// File systems date files coarsely, and a change must be dated after the pack.
fn wait_for_a_later_date(folder: &Path) {
    let date = |name: &str| fs::metadata(folder.join(name)).unwrap().modified().unwrap();
    while fs::write(folder.join("probe"), "x").is_ok() && date("probe") <= date("out/a.sinew") {
        std::thread::sleep(Duration::from_millis(2));
    }
}
