//! A bake loses nothing: not the old pack, a running game's view of it, or an input.

use std::fs;
use std::path::Path;

use sinew_formats::MappedPack;

use crate::{sinew, write_bvh};

fn with_pack(test: impl FnOnce(&Path, Vec<u8>)) {
    let folder = tempfile::tempdir().unwrap();
    write_bvh(&folder.path().join("a.bvh"), 1.0);
    sinew(folder.path(), "bake a.bvh -o pack", 0);
    test(folder.path(), fs::read(folder.path().join("pack")).unwrap());
}

#[test]
fn a_failed_bake_leaves_the_old_pack_and_nothing_else() {
    with_pack(|folder, old| {
        fs::write(folder.join("b.bvh"), "HIERARCHY\nROOT").unwrap();
        sinew(folder, "bake b.bvh -o pack --depfile d", 1);
        assert_eq!(fs::read(folder.join("pack")).unwrap(), old);
        assert_eq!(folder.read_dir().unwrap().count(), 3);
    });
}

#[test]
fn no_input_is_written_over() {
    with_pack(|folder, old| {
        let gltf = r#"{"asset": {"version": "2.0"}, "nodes": [{}], "buffers": [{"uri": "pack", "byteLength": 16}],
            "bufferViews": [{"buffer": 0, "byteLength": 16}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 1, "type": "SCALAR"},
                {"bufferView": 0, "byteOffset": 4, "componentType": 5126, "count": 1, "type": "VEC3"}],
            "animations": [{"samplers": [{"input": 0, "output": 1}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]}"#;
        fs::write(folder.join("b.gltf"), gltf.replace("pack", "keys")).unwrap();
        fs::write(folder.join("keys"), [0; 16]).unwrap();
        for (arguments, message) in [
            ("a.bvh -o ./a.bvh", "it is an input"),
            ("a.bvh -o keys", "Sinew didn't write it"),
            ("a.bvh -o pack --depfile keys", "Sinew didn't write it"),
            ("b.gltf -o keys --force", "it is an input"),
            ("b.gltf -o pack --depfile keys --force", "it is an input"),
            ("-o a.bvh b.gltf", "named like a source"),
            ("a.bvh -o pack --depfile ./pack", "different names"),
            ("a.bvh -o .", "it is a folder"),
        ] {
            assert!(sinew(folder, &format!("bake {arguments}"), 1).contains(message), "{arguments}");
        }
        assert_eq!(fs::read(folder.join("keys")).unwrap(), [0; 16]);
        assert_eq!(fs::read(folder.join("pack")).unwrap(), old);
    });
}

#[test]
fn no_command_puts_something_else_in_place_of_a_source() {
    with_pack(|folder, _| {
        for (arguments, target) in [
            ("bake a.bvh -o", "frame.obj"),
            ("demo --characters 1 --frames 1 --pack", "hero.glb"),
            ("export pack -o", "hero.toml"),
            ("profile pack --characters 1 --frames 1 --trace", "hero.fbx"),
            ("retarget builtin:humanoid --to builtin:child -o", "flag.pc2"),
        ] {
            fs::write(folder.join(target), "precious").unwrap();
            assert!(sinew(folder, &format!("{arguments} {target}"), 1).contains(target), "{arguments}");
            assert_eq!(fs::read(folder.join(target)).unwrap(), b"precious");
        }
    });
}

#[test]
fn a_mapped_pack_keeps_its_bytes_through_a_bake() {
    with_pack(|folder, old| {
        let mapped = MappedPack::open(folder.join("pack")).unwrap();
        sinew(folder, "bake a.bvh -o pack --scale 2", 0);
        assert_eq!(mapped.pack().bytes(), old);
        assert_ne!(fs::read(folder.join("pack")).unwrap(), old);
    });
}

#[cfg(unix)]
#[test]
fn a_bake_that_is_killed_while_it_writes_leaves_the_old_pack() {
    use std::os::unix::process::ExitStatusExt;
    with_pack(|folder, old| {
        // A process that writes past its limit on file size is killed.
        let script = "ulimit -c 0; ulimit -f 4; exec \"$0\" bake builtin:humanoid -o pack";
        let mut shell = std::process::Command::new("sh");
        let output =
            shell.args(["-c", script, env!("CARGO_BIN_EXE_sinew")]).current_dir(folder).output().unwrap();
        let refused: bool = String::from_utf8_lossy(&output.stderr).contains("can't write it");
        assert!(output.status.signal().is_some() || refused, "{output:?}");
        assert_eq!(fs::read(folder.join("pack")).unwrap(), old);
    });
}

#[cfg(unix)]
#[test]
fn a_bake_that_meets_a_full_disk_says_so_and_leaves_only_the_old_pack() {
    with_pack(|folder, old| {
        // With that signal ignored, the write fails halfway instead, as on a full disk.
        let script = "trap '' XFSZ; ulimit -f 4; exec \"$0\" bake builtin:humanoid -o pack";
        let mut shell = std::process::Command::new("sh");
        let output =
            shell.args(["-c", script, env!("CARGO_BIN_EXE_sinew")]).current_dir(folder).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("pack: can't write it"), "{output:?}");
        assert_eq!(fs::read(folder.join("pack")).unwrap(), old);
        assert_eq!(folder.read_dir().unwrap().count(), 2);
    });
}

#[cfg(unix)]
#[test]
fn permissions_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    with_pack(|folder, old| {
        let mode = |name: &str| fs::metadata(folder.join(name)).unwrap().permissions().mode() & 0o777;
        assert_eq!(mode("pack"), mode("a.bvh"));
        fs::set_permissions(folder.join("pack"), fs::Permissions::from_mode(0o640)).unwrap();
        symlink("pack", folder.join("link")).unwrap();
        sinew(folder, "bake a.bvh -o link --scale 2", 0);
        assert!(folder.join("link").is_symlink() && mode("pack") == 0o640);
        assert_ne!(fs::read(folder.join("pack")).unwrap(), old);
    });
}

#[test]
fn only_what_sinew_wrote_is_replaced_unless_it_is_forced() {
    with_pack(|folder, _| {
        for (arguments, target) in [
            ("export pack -o", "a.glb"),
            ("export a.bvh -o", "b.glb"),
            ("poses builtin:child --angle 9 --count 2 -o", "c.glb"),
            ("retarget builtin:humanoid --clips idle --to builtin:child -o", "d.sinew"),
            ("bake a.bvh -o", "e.bin"),
            ("bake a.bvh -o pack --depfile", "Makefile"),
            ("render pack -o", "skin.png"),
            ("render pack --frames 2 -o", "skin.gif"),
            ("profile pack --characters 1 --frames 1 --trace", "notes.json"),
        ] {
            let arguments = format!("{arguments} {target}");
            sinew(folder, &arguments, 0);
            sinew(folder, &arguments, 0);
            // The same kind of file, from another program.
            let mut theirs: Vec<u8> = fs::read(folder.join(target)).unwrap();
            match theirs.windows(5).position(|bytes| bytes.eq_ignore_ascii_case(b"Sinew")) {
                Some(at) if !target.ends_with("json") => theirs[at..at + 5].copy_from_slice(b"Other"),
                _ => theirs = b"all: game\n".to_vec(),
            }
            fs::write(folder.join(target), &theirs).unwrap();
            assert!(sinew(folder, &arguments, 1).contains("--force"), "{arguments}");
            assert_eq!(fs::read(folder.join(target)).unwrap(), theirs);
            sinew(folder, &format!("{arguments} --force"), 0);
            assert_ne!(fs::read(folder.join(target)).unwrap(), theirs);
        }
    });
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_that_is_not_there_yet_is_followed() {
    with_pack(|folder, old| {
        fs::create_dir(folder.join("game")).unwrap();
        std::os::unix::fs::symlink("game/second", folder.join("first")).unwrap();
        std::os::unix::fs::symlink("hero.sinew", folder.join("game/second")).unwrap();
        sinew(folder, "bake a.bvh -o first", 0);
        assert!(folder.join("first").is_symlink());
        assert_eq!(fs::read(folder.join("game/hero.sinew")).unwrap(), old);
    });
}
