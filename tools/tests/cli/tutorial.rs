//! The tutorial for animators, followed as it is written.

use std::fs;

use super::sinew;

/// Writes its files, runs its commands, and looks for each line of its `text` blocks in what the last command printed.
#[test]
fn the_tutorial_for_animators_works_as_written() {
    let page: &str = include_str!("../../../docs/tutorial-animators.md");
    let folder = tempfile::tempdir().unwrap();
    let (folder, mut printed, mut lines_found) = (folder.path(), String::new(), 0);
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        let first_line: &str = text.lines().next().unwrap();
        match (
            language.trim(),
            first_line.strip_prefix("# Add to ").or(first_line.strip_prefix("# Save as ")),
        ) {
            ("toml", Some(name)) => {
                let before: String = fs::read_to_string(folder.join(name)).unwrap_or_default();
                fs::write(folder.join(name), before + text).unwrap();
            }
            ("sh", _) => {
                for arguments in text.lines().filter_map(|line| line.strip_prefix("sinew ")) {
                    printed = sinew(folder, arguments, 0);
                    assert!(!printed.contains("warning"), "sinew {arguments}\n{printed}");
                }
            }
            ("text", _) => {
                for line in text.lines() {
                    assert!(printed.lines().any(|it| it.trim() == line), "{line:?} isn't in:\n{printed}");
                    lines_found += 1;
                }
            }
            _ => {}
        }
    }
    assert!(lines_found > 0 && folder.join("stairs.png").exists());
}
