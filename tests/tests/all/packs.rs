//! Opening packs: damaged, misplaced, and from later releases.

use std::ops::Range;

use sinew_formats::records::{Header, SectionEntry};
use sinew_formats::{MapError, MappedPack, Pack, PackBuffer, PackError, Tag};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Backend, ClipKind, CrowdDef, Kernels, Layer, LocalPose, Matrix3x4, Playback, WorldDef};
use sinew_tests::fixture::{baked, random_character, with_world};
use sinew_tools::profile::Random;

fn small_pack() -> PackBuffer {
    baked(&random_character(11, 10))
}

fn entry<'a>(bytes: &'a mut PackBuffer, tag: &[u8; 4]) -> &'a mut SectionEntry {
    let table = size_of_val(Pack::open(bytes).unwrap().sections());
    let entries: &mut [SectionEntry] = bytemuck::cast_slice_mut(&mut bytes[size_of::<Header>()..][..table]);
    entries.iter_mut().find(|entry| entry.tag == Tag(*tag)).unwrap()
}

fn section(bytes: &mut PackBuffer, tag: &[u8; 4]) -> Range<usize> {
    let entry = entry(bytes, tag);
    entry.offset as usize..(entry.offset + entry.size) as usize
}

/// Runs every clip through the kernels and a world. Returns how many were sampled.
fn play_everything(pack: &Pack) -> u64 {
    let (skeleton, mut sampled) = (pack.skeleton(), 0);
    for backend in Backend::available() {
        let (kernels, mut pose) = (Kernels::with_backend(skeleton, backend), LocalPose::new(skeleton));
        let crowds = [CrowdDef::new(pack, pack.clips().len() as u32)];
        let mut def = WorldDef::new(&crowds);
        def.backend = backend;
        sampled += with_world(&def, |world, output| {
            for (index, clip) in pack.clips().enumerate() {
                kernels.sample(clip, clip.duration() * 0.7, Playback::Loop, &mut pose).unwrap();
                kernels
                    .local_to_model(&pose, &mut vec![Matrix3x4::IDENTITY; skeleton.joint_count()])
                    .unwrap();
                let mut layer =
                    if clip.kind() == ClipKind::Pose { Layer::blend } else { Layer::add }(index, 0.5);
                layer.mask = pack.mask(index).map(|_| index);
                let id = world.spawn(0).unwrap();
                world.set_layers(id, &[layer, layer.at_speed(-1.0)]).unwrap();
            }
            world.update(0.05, output, &mut CallingThread).unwrap();
            world.stats().clips_sampled
        });
    }
    sampled
}

#[test]
fn every_truncation_is_refused_with_both_sizes() {
    let bytes = small_pack();
    for len in 0..bytes.len() {
        let needed = if len < size_of::<Header>() { size_of::<Header>() } else { bytes.len() } as u64;
        assert_eq!(
            Pack::open(&bytes[..len]).unwrap_err(),
            PackError::Truncated { needed, given: len as u64 }
        );
    }
}

#[test]
fn other_bytes_and_other_addresses_are_refused() {
    assert_eq!(Pack::open(&PackBuffer::from(&b"glTF and so on"[..])).unwrap_err(), PackError::NotAPack);
    let bytes = small_pack();
    let shifted = PackBuffer::from(&[&[0; 32], &bytes[..]].concat()[..]);
    assert_eq!(Pack::open(&shifted[32..]).unwrap_err(), PackError::Misaligned);
}

#[test]
fn a_later_release_is_refused_only_where_it_must_be() {
    let mut bytes = small_pack();
    bytes[8] = 2;
    assert_eq!(Pack::open(&bytes).unwrap_err(), PackError::Newer { section: None, version: 2 });

    let mut bytes = small_pack();
    entry(&mut bytes, b"JNTS").version = 7;
    assert_eq!(
        Pack::open(&bytes).unwrap_err(),
        PackError::Newer { section: Some(Tag(*b"JNTS")), version: 7 }
    );

    for required in [0, 1] {
        let mut bytes = small_pack();
        let masks = entry(&mut bytes, b"MASK");
        (masks.tag, masks.required) = (Tag(*b"MASL"), required);
        let refusal = PackError::Newer { section: Some(Tag(*b"MASL")), version: 1 };
        assert_eq!(
            Pack::open(&bytes).map(|pack| pack.clips().len()),
            if required == 1 { Err(refusal) } else { Ok(5) }
        );
    }
}

#[test]
fn a_wrong_index_is_named_by_its_section_and_record() {
    let mut bytes = small_pack();
    let third_parent = section(&mut bytes, b"JNTS").start + 2 * 24 + 8;
    bytes[third_parent..][..4].copy_from_slice(&5u32.to_le_bytes());
    let message = Pack::open(&bytes).unwrap_err().to_string();
    assert_eq!(message, "corrupt pack: section JNTS, record 2: its parent breaks the depth-first order");
}

#[test]
fn any_key_data_opens_and_plays_but_fails_the_hash() {
    let (mut bytes, mut random) = (small_pack(), Random(0));
    assert_eq!(Pack::open(&bytes).unwrap().verify(), Ok(()));
    let keys = section(&mut bytes, b"RKEY");
    bytes[keys].fill_with(|| random.between(0.0, 256.0) as u8);
    let pack = Pack::open(&bytes).unwrap();
    assert!(matches!(pack.verify(), Err(PackError::HashMismatch { .. })));
    assert!(play_everything(&pack) >= 10);
}

#[test]
fn whatever_survives_a_changed_byte_still_plays() {
    let mut bytes = small_pack();
    let bulk = [section(&mut bytes, b"RKEY"), section(&mut bytes, b"ROWS"), section(&mut bytes, b"IBND")];
    let (mut played, mut refused) = (0, 0);
    for at in (0..bytes.len()).filter(|at| !bulk.iter().any(|section| section.contains(at))) {
        for change in [0x01, 0x08, 0xff] {
            bytes[at] ^= change;
            match Pack::open(&bytes) {
                Ok(pack) => played += play_everything(&pack),
                Err(_) => refused += 1,
            }
            bytes[at] ^= change;
        }
    }
    assert!(played > 1000 && refused > 1000, "{played} clips played, {refused} packs refused");
}

#[test]
fn a_mapped_pack_keeps_its_bytes_while_another_is_saved_over_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.sinew");
    assert!(matches!(MappedPack::open(&path), Err(MapError::Io(..))));
    std::fs::write(&path, b"").unwrap();
    assert!(MappedPack::open(&path).unwrap_err().to_string().contains("hero.sinew: the pack is cut short"));

    let bytes = small_pack();
    sinew_tools::save(&path, &bytes, &["hero.glb"]).unwrap();
    let mapped = MappedPack::open(&path).unwrap();
    sinew_tools::save(&path, &baked(&random_character(12, 3)), &["hero.glb"]).unwrap();
    assert!(mapped.pack().bytes() == &bytes[..]);
    assert_eq!(MappedPack::open(&path).unwrap().pack().skeleton().joint_count(), 3);
}
