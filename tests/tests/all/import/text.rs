//! Encodings: Unicode is read as it is, and anything else has to be stated.

use super::bvh::ARM;
use super::fbx::animated;
use super::fbx_file::LINEAR;
use super::{assert_refused, assert_warns, import, joint_names, options, try_import};

/// The second byte of its second letter is that of an opening brace.
const SHIFT_JIS: &[u8] = b"\x8d\xb6\x83\x7b\x81\x5b\x83\x93";

fn with_name(text: &str, old: &str) -> Vec<u8> {
    text.split(old).map(str::as_bytes).collect::<Vec<&[u8]>>().join(SHIFT_JIS)
}

#[test]
fn another_encoding_is_named_as_the_cause_and_can_be_stated() {
    let fbx: String = animated("", "Lcl Translation", LINEAR, &[(0.0, 0.0), (1.0, 2.0)])
        .text()
        .replace("::A\"", "::Hips\"");
    assert_refused("a.bvh", with_name(ARM, "Hips"), &["line 2", "encoding", "--encoding"]);
    assert_warns(&import("a.fbx", with_name(&fbx, "Hips")), "encoding");
    let stated = options(|it| it.encoding = "shift_jis".parse().unwrap());
    for (name, text) in [("a.bvh", ARM), ("a.fbx", &fbx)] {
        assert_eq!(
            joint_names(&try_import(name, with_name(text, "Hips"), &stated).unwrap().character)[0],
            "左ボーン"
        );
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn a_binary_fbx_takes_a_stated_encoding_too() {
    let corpus = sinew_tests::corpus();
    let mut bytes: Vec<u8> = std::fs::read(corpus.join("data/fbx/pab_run.fbx")).unwrap();
    let at: usize = bytes.windows(15).position(|name| name == b"LeftFoot\0\x01Model").unwrap();
    bytes[at..at + 8].copy_from_slice(SHIFT_JIS);
    assert_warns(&import("a.fbx", &bytes), "encoding");
    let stated = options(|it| it.encoding = "shift_jis".parse().unwrap());
    assert!(joint_names(&try_import("a.fbx", &bytes, &stated).unwrap().character).contains(&"左ボーン"));
}

#[test]
fn an_ascii_fbx_may_have_a_byte_order_mark() {
    let text: String = animated("", "Lcl Translation", LINEAR, &[(0.0, 0.0), (1.0, 2.0)]).text();
    let marked: String = format!("\u{feff}{text}");
    for bytes in [marked.clone().into_bytes(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        assert_eq!(import("a.fbx", bytes).character, import("a.fbx", &text).character);
    }
}
