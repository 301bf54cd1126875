//! No damage to a packed clip makes the decoder panic, or makes the keys themselves infinite.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use sinew_formats::{Pack, PackBuffer, Tag};
use sinew_runtime::{Backend, Kernels, LocalPose, Matrix3x4, Playback};
use sinew_tests::seeded;
use sinew_tools::bake::Optimize;
use sinew_tools::profile::Random;

static PACK: LazyLock<PackBuffer> =
    LazyLock::new(|| super::baked(&sinew_tools::builtin::character(), Optimize::Size).bytes);

fn section<'a>(bytes: &'a mut PackBuffer, tag: &[u8; 4]) -> &'a mut [u8] {
    let entry = *Pack::open(&PACK).unwrap().sections().iter().find(|entry| entry.tag == Tag(*tag)).unwrap();
    &mut bytes[entry.offset as usize..][..entry.size as usize]
}

/// Tells whether every matrix was finite.
fn play(pack: &Pack) -> bool {
    let mut is_finite = true;
    let mut pose = LocalPose::new(pack.skeleton());
    let mut model = vec![Matrix3x4::IDENTITY; pack.skeleton().joint_count()];
    for (clip, backend) in pack.clips().flat_map(|clip| Backend::available().map(move |it| (clip, it))) {
        let kernels = Kernels::with_backend(pack.skeleton(), backend);
        for time in (0..=40).map(|step| clip.duration() * f64::from(step) / 40.0) {
            assert_eq!(kernels.sample(clip, time, Playback::Clamp, &mut pose), Ok(()));
            kernels.local_to_model(&pose, &mut model).unwrap();
            is_finite &= model.iter().all(|matrix| matrix.is_finite());
        }
    }
    is_finite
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
        prop_assert!(play(&Pack::open(&bytes).unwrap()));
    }
}

#[test]
fn damaged_records_are_refused_or_play() {
    let random = &mut Random(7);
    for tag in [b"PCLP", b"PROW", b"RTGT", b"CLIP"] {
        let mut plays = |case: &usize| {
            let mut bytes = PACK.clone();
            let records: &mut [u8] = section(&mut bytes, tag);
            let at = random.between(0.0, records.len() as f64) as usize;
            records[at] = [0, 255, random.between(0.0, 256.0) as u8][case % 3];
            let Some(pack) = Pack::open(&bytes).ok().filter(|_| bytes[..] != PACK[..]) else { return false };
            // A row holds the scale of its keys, and a damaged scale can overflow.
            assert!(play(&pack) || tag == b"PROW", "byte {at} of {}", Tag(*tag));
            true
        };
        let played: usize = (0..90).filter(&mut plays).count();
        // The targets name each row once, so any change to one of them shows.
        let expected = if tag == b"RTGT" { 0..1 } else { 1..80 };
        assert!(expected.contains(&played), "{played} of 90 with damage in {} played", Tag(*tag));
    }
}

#[test]
fn a_knot_outside_its_window_is_refused() {
    let mut bytes = PACK.clone();
    section(&mut bytes, b"PROW")[0] = 13 << 3;
    assert!(Pack::open(&bytes).unwrap_err().to_string().ends_with("a knot lies outside its window"));
}
