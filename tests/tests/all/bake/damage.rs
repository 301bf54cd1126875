//! No damage to a packed clip makes the decoder panic.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use sinew_formats::{Pack, PackBuffer, Tag};
use sinew_runtime::{Backend, Kernels, LocalPose, Playback};
use sinew_tests::seeded;
use sinew_tools::bake::Optimize;

static PACK: LazyLock<PackBuffer> =
    LazyLock::new(|| super::baked(&sinew_tools::builtin::character(), Optimize::Size).bytes);

fn section<'a>(bytes: &'a mut PackBuffer, tag: &[u8; 4]) -> &'a mut [u8] {
    let entry = *Pack::open(&PACK).unwrap().sections().iter().find(|entry| entry.tag == Tag(*tag)).unwrap();
    &mut bytes[entry.offset as usize..][..entry.size as usize]
}

fn play(pack: &Pack) {
    let mut pose = LocalPose::new(pack.skeleton());
    for (clip, backend) in pack.clips().flat_map(|clip| Backend::available().map(move |it| (clip, it))) {
        let kernels = Kernels::with_backend(pack.skeleton(), backend);
        for time in (0..=40).map(|step| clip.duration() * f64::from(step) / 40.0) {
            assert_eq!(kernels.sample(clip, time, Playback::Clamp, &mut pose), Ok(()));
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_key_data_opens_and_plays(
        changes in prop::collection::vec((any::<Index>(), 1..400usize, any::<u8>(), any::<bool>()), 1..40),
    ) {
        let mut bytes = PACK.clone();
        let keys = section(&mut bytes, b"PKEY");
        for (at, length, byte, in_first_table) in changes {
            let (start, length) = if in_first_table { (at.index(40), 1) } else { (at.index(keys.len()), length) };
            keys[start..].iter_mut().take(length).for_each(|out| *out = byte);
        }
        play(&Pack::open(&bytes).unwrap());
    }

    #[test]
    fn damaged_records_are_refused_or_play(
        tag in prop::sample::select(vec![b"PCLP", b"PROW", b"RTGT", b"CLIP"]),
        at in any::<Index>(),
        byte in prop_oneof![Just(0), Just(255), any::<u8>()],
    ) {
        let mut bytes = PACK.clone();
        let records = section(&mut bytes, tag);
        records[at.index(records.len())] = byte;
        if let Ok(pack) = Pack::open(&bytes) {
            play(&pack);
        }
    }
}

#[test]
fn a_knot_outside_its_window_is_refused() {
    let mut bytes = PACK.clone();
    section(&mut bytes, b"PROW")[0] = 13 << 3;
    assert!(Pack::open(&bytes).unwrap_err().to_string().ends_with("a knot lies outside its window"));
}
