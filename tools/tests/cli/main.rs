//! The `sinew` command, as a user runs it. One binary, so that it links once.

mod captures;
mod decompose;
mod depfile;
mod export;
mod files;
mod fluids;
mod graphs;
mod humanoids;
#[cfg(target_os = "linux")]
mod limits;
mod matching;
mod names;
mod pictures;
mod profile;
mod recordings;
mod reference;
mod reports;
mod retarget;
mod saving;
mod simulate;
mod skinning;
mod soft;
mod tutorial;

use std::fs;
use std::path::Path;
use std::process::Command;

/// The command, to be run in `folder`. `arguments` are split at spaces.
fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sinew"));
    command.args(arguments.split(' ')).current_dir(folder);
    command
}

/// Runs the command in `folder`, checks its exit status, and returns all that it printed.
fn sinew(folder: &Path, arguments: &str, status: i32) -> String {
    let output = command(folder, arguments).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "sinew {arguments}\n{text}");
    text
}

/// What the command prints with `--json`.
fn json(folder: &Path, arguments: &str) -> serde_json::Value {
    let output = command(folder, arguments).arg("--json").output().unwrap();
    assert!(output.status.success(), "sinew {arguments}\n{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Writes a capture of one second in which the hips go `distance` along Z.
fn write_bvh(path: &Path, distance: f64) {
    let header = "HIERARCHY\nROOT Hips {\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n\
        JOINT Head {\nOFFSET 0 0.7 0\nCHANNELS 3 Zrotation Xrotation Yrotation\nEnd Site { OFFSET 0 0.2 0 }\n}\n}\n\
        MOTION\nFrames: 3\nFrame Time: 0.5\n";
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("{header}0 1 0 0 0 0\n0 1 {} 0 0 0\n0 1 {distance} 0 0 0\n", distance / 2.0))
        .unwrap();
}
