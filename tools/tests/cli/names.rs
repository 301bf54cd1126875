//! Names from users' files stay text wherever they are written.

use std::fs;
use std::path::Path;

use crate::{json, sinew, write_bvh};

/// Syntax to a terminal, JSON, DOT, Mermaid or HTML.
const NAME: &str = "a\x1bc\n\u{202e}\"];x->y\\ <b>&lt; %%{init}%% $$`#";

fn with_pack(test: impl FnOnce(&Path)) {
    let temporary = tempfile::tempdir().unwrap();
    // A JSON string is a TOML string too.
    let [clip, mask, state, event] =
        ["c", "m", "s", "e"].map(|kind| serde_json::json!(kind.to_owned() + NAME));
    let rig = format!(
        "sources = 'a.bvh'
        clips.{clip} = {{ take = 'a', events = {{ name = {event}, time = 0.1 }} }}
        masks.{mask}.subtrees = ['Head']
        ik.{mask} = {{ method = 'aim', chain = ['Head'] }}
        graph = {{ base = {state}, layers = [{{ play = {clip}, mask = {mask} }}], nodes.{state}.states.{state} = {clip} }}"
    );
    write_bvh(&temporary.path().join("a.bvh"), 1.0);
    fs::write(temporary.path().join("a.toml"), rig).unwrap();
    fs::write(temporary.path().join("play.toml"), "duration = 0.3").unwrap();
    assert_plain(&sinew(temporary.path(), "bake a.toml -o a", 0));
    test(temporary.path());
}

fn assert_plain(text: &str) {
    assert!(text.contains("\\u{1b}") && !text.contains(['\x1b', '\u{202e}']), "{text}");
}

#[test]
fn on_the_terminal_and_in_json() {
    with_pack(|folder| {
        for arguments in ["inspect a", "play a --script play.toml", "profile a --characters 8 --frames 2"] {
            assert_plain(&sinew(folder, arguments, 0));
            assert!(json(folder, arguments).to_string().contains("\\u001b"), "{arguments}");
        }
        let refusal: String = sinew(folder, "bake b\nerror:\x1b.bvh -o b", 1);
        assert_plain(&refusal);
        assert_eq!(refusal.lines().count(), 1, "{refusal}");
    });
}

#[test]
fn in_diagrams() {
    with_pack(|folder| {
        let (mermaid, dot) =
            (sinew(folder, "inspect a --graph", 0), sinew(folder, "inspect a --graph dot", 0));
        [&mermaid, &dot].into_iter().for_each(|text| assert_plain(text));
        for line in mermaid.lines().skip(1) {
            let [start, label, _] = Vec::from_iter(line.split('"'))[..] else { panic!("{line}") };
            assert!(start.starts_with("  n") && !label.contains(['<', '>', '&', '%', '$', '`']), "{line}");
        }
        for line in dot.lines().filter(|line| line.contains("label")) {
            let unescaped: String = line.replace("\\\\", "").replace("\\\"", "").replace("&amp;", "");
            assert!(unescaped.matches('"').count() == 2 && !unescaped.contains(['\\', '&']), "{line}");
        }
    });
}

#[cfg(unix)]
#[test]
fn in_traces_and_depfiles() {
    with_pack(|folder| {
        let awkward = "b\"\\\x1b\n";
        fs::copy(folder.join("a"), folder.join(awkward)).unwrap();
        assert_plain(&sinew(folder, &format!("profile {awkward} --characters 8 --frames 2 --trace t"), 0));
        let trace: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("t")).unwrap()).unwrap();
        let title =
            |event: &serde_json::Value| event["args"]["name"].as_str().is_some_and(|it| it.contains("b\"\\"));
        assert!(trace["traceEvents"].as_array().unwrap().iter().any(title));

        for name in ["b\nall:", "b;c", "b`c`"] {
            fs::copy(folder.join("a.bvh"), folder.join(format!("{name}.bvh"))).unwrap();
            sinew(folder, &format!("bake {name}.bvh -o b --depfile d"), 0);
            assert!(fs::read_to_string(folder.join("d")).unwrap().starts_with("b: \\\n  d.links/"));
            let refused: String = sinew(folder, &format!("bake a.bvh -o {name} --depfile d"), 1);
            assert!(refused.contains("a depfile can't name"));
        }
        fs::copy(folder.join("a.bvh"), folder.join("$(b)#.bvh")).unwrap();
        sinew(folder, "bake $(b)#.bvh -o b --depfile d", 0);
        assert!(fs::read_to_string(folder.join("d")).unwrap().contains("$$(b)\\#.bvh"));
    });
}
