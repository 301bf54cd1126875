//! `--depfile`, with the real build tools where they are installed.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::{json, sinew, write_bvh};

const RIG: &str = "sources = ['my art/**/*.bvh']";
const AWKWARD: &str = "my art/more (2)/take #1 $x 50% a=b:c;[1].bvh";

#[test]
fn it_lists_the_rig_its_sources_and_the_folders_searched() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    write_bvh(&folder.join("my art/more/take #1 $x.bvh"), 1.0);
    fs::write(folder.join("a.toml"), RIG).unwrap();
    sinew(folder, "bake a.toml -o a.sinew --depfile a.d", 0);
    let rule = fs::read_to_string(folder.join("a.d")).unwrap();
    let expected = r"a.sinew: \
  a.toml \
  my\ art/more/take\ \#1\ $$x.bvh \
  my\ art \
  my\ art/more
";
    assert!(rule.starts_with(expected), "{rule}");
}

#[test]
fn make_rebuilds_only_what_changed() {
    let rule = "%.sinew: a.toml\n\t@\"SINEW\" bake a.toml -o '$@' --depfile out/a.d\n-include out/a.d\n";
    for pack in ["a", "50%", "a=b", "a[1]"] {
        let first = format!("PACK = out/{pack}.sinew\nall: $(PACK)\n");
        rebuilds("Makefile", &(first + rule), &[&["make"]], &format!("out/{pack}.sinew"));
    }
}

#[test]
fn ninja_rebuilds_only_what_changed() {
    let rule =
        "rule bake\n command = \"SINEW\" bake $in -o $out --depfile out/a.d $more\n depfile = out/a.d\n";
    for (pack, more) in [("a", ""), ("a", " deps = gcc\n"), ("50%=", " more = --depfile-for ninja\n")] {
        let script = format!("{rule}build out/{pack}.sinew: bake a.toml\n{more}");
        rebuilds("build.ninja", &script, &[&["ninja"]], &format!("out/{pack}.sinew"));
    }
}

#[test]
fn cmake_rebuilds_only_what_changed() {
    let module: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime/capi/cmake/SinewBake.cmake");
    let script = format!(
        "cmake_minimum_required(VERSION 3.21)\nproject(game NONE)\nadd_executable(sinew::tool IMPORTED)\n\
         set_target_properties(sinew::tool PROPERTIES IMPORTED_LOCATION \"SINEW\")\ninclude(\"{module}\")\n\
         sinew_bake(pack OUTPUT a.sinew INPUTS a.toml OPTIONS --source-dir .)\n"
    );
    for generator in ["Unix Makefiles", "Ninja"] {
        let steps: [&[&str]; 2] = [&["cmake", "-B", "out", "-G", generator], &["cmake", "--build", "out"]];
        let tool: &str = if generator == "Ninja" { "ninja" } else { "make" };
        if is_installed(tool) {
            rebuilds("CMakeLists.txt", &script, &steps, "out/a.sinew");
        }
    }
}

fn is_installed(tool: &str) -> bool {
    let found: bool = Command::new(tool).arg("--version").output().is_ok();
    if !found {
        writeln!(std::io::stderr(), "{tool} is not installed: leaving out its use of depfiles").ok();
    }
    found
}

/// The last of `steps` builds, and any before it run once.
fn rebuilds(file: &str, script: &str, steps: &[&[&str]], pack: &str) {
    if !is_installed(steps[0][0]) {
        return;
    }
    let temporary = tempfile::Builder::new().prefix("feature%2F").tempdir().unwrap();
    let folder: &Path = temporary.path();
    fs::create_dir(folder.join("out")).unwrap();
    fs::write(folder.join("a.toml"), RIG).unwrap();
    fs::write(folder.join(file), script.replace("SINEW", env!("CARGO_BIN_EXE_sinew"))).unwrap();
    let run = |step: &[&str]| {
        let output = Command::new(step[0]).args(&step[1..]).current_dir(folder).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let printed = String::from_utf8_lossy(&output.stdout);
        printed.contains("wrote") || printed.contains("Baking")
    };
    steps[..steps.len() - 1].iter().for_each(|step| assert!(!run(step)));
    let bakes = || run(steps[steps.len() - 1]);
    let changes: [(&dyn Fn(), usize); 4] = [
        (&|| write_bvh(&folder.join(AWKWARD), 1.0), 1),
        (&|| write_bvh(&folder.join(AWKWARD), 2.0), 1),
        (&|| write_bvh(&folder.join("my art/more (2)/new.bvh"), 1.0), 2),
        (&|| fs::remove_file(folder.join(AWKWARD)).unwrap(), 1),
    ];
    for (step, (change, clips)) in changes.into_iter().enumerate() {
        change();
        assert!(bakes() && !bakes(), "{pack}, step {step}");
        assert_eq!(json(folder, &format!("inspect {pack}"))["clips"].as_array().unwrap().len(), clips);
        wait_for_a_later_date(folder, pack);
    }
}

/// File systems date files coarsely, and a change must be dated after the pack.
fn wait_for_a_later_date(folder: &Path, pack: &str) {
    let date = |name: &str| fs::metadata(folder.join(name)).unwrap().modified().unwrap();
    while fs::write(folder.join("probe"), "x").is_ok() && date("probe") <= date(pack) {
        std::thread::sleep(Duration::from_millis(2));
    }
}
