//! Every release's packs, snapshots, recordings and rig files still give the results that they gave then.
//!
//! `.ci/frozen --freeze VERSION` makes a release's files from the rig files in its folder. Once that
//! version is out, they never change. Where a wrong result has been corrected since, `tests/corrected` has
//! today's numbers, which must still lie near the release's.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use sinew_runtime::glam::Vec3;
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    Backend, CharacterId, FootPlacement, GroundHit, IkTarget, JointOverride, Layer, Pack, PackBuffer, Play,
    PosePoint, RagdollMode, Recording, ReplayWorld, World, WorldDef,
};
use sinew_tests::fixture::with_world;
use sinew_tests::frozen::{COUNT, crowd, has_slot};
use sinew_tests::greater;
use sinew_tools::bake::{Optimize, bake};
use sinew_tools::rig::{self, RigOptions};

/// The snapshot is taken here, during a transition.
const HALFWAY: u32 = 24;

fn listed(folder: &Path, keep: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    all.filter(|path| keep(path)).collect::<BTreeSet<PathBuf>>().into_iter().collect()
}

fn releases() -> Vec<PathBuf> {
    listed(&Path::new(env!("CARGO_MANIFEST_DIR")).join("frozen"), Path::is_dir)
}

fn rigs_of(release: &Path) -> Vec<PathBuf> {
    listed(release, |path| path.extension().is_some_and(|it| it == "toml"))
}

/// The rig file of the pack that this one plays, if it is retargeted live.
fn source_of(rig: &Path) -> Option<PathBuf> {
    Some(rig.with_file_name(fs::read_to_string(rig).unwrap().split("source = \"").nth(1)?.split('"').next()?))
}

fn saved_pack(rig: &Path) -> PackBuffer {
    fs::read(rig.with_extension("sinew")).unwrap()[..].into()
}

fn fresh_pack(rig: &Path) -> PackBuffer {
    let rig = rig::load(rig, &RigOptions::default()).unwrap();
    bake(&rig.character, &rig.options).unwrap().bytes
}

/// Rows, if the release chose those, since the packed encoding turns joints by what the tolerance allows.
fn fresh_pack_in_saved_encoding(rig: &Path) -> PackBuffer {
    let is_packed =
        Pack::open(&saved_pack(rig)).unwrap().sections().iter().any(|it| it.tag.to_string() == "PCLP");
    let mut rig = rig::load(rig, &RigOptions::default()).unwrap();
    rig.options.optimize = if is_packed { Optimize::Size } else { Optimize::Speed };
    bake(&rig.character, &rig.options).unwrap().bytes
}

/// Lends `test` a world that uses all that the pack has.
fn with_scene<R>(
    rig: &Path,
    load: fn(&Path) -> PackBuffer,
    backend: Backend,
    test: impl FnOnce(&mut World, &mut [u8]) -> R,
) -> R {
    let bytes: PackBuffer = load(rig);
    let pack = Pack::open(&bytes).unwrap();
    pack.verify().unwrap();
    let source: Option<PackBuffer> = source_of(rig).map(|source| load(&source));
    let source: Pack = source.as_ref().map_or(pack, |bytes| Pack::open(bytes).unwrap());
    let crowds = [crowd(&pack, &source)];
    let mut def = WorldDef::new(&crowds);
    (def.backend, def.max_recorded) = (backend, 1);
    with_world(&def, test)
}

fn spawn(world: &mut World) {
    for index in 0..COUNT {
        let id: CharacterId = world.spawn(0).unwrap();
        world.set_transform(id, glam::Affine3A::from_translation(Vec3::X * index as f32)).unwrap();
        if world.source(0).unwrap().graph().is_none() {
            world.set_layers(id, &[Layer::blend(0, 1.0).at_time(0.2 * f64::from(index))]).unwrap();
        }
        if has_slot(world.pack(0).unwrap()) {
            let lift = JointOverride::translation(index as usize, Vec3::Y * 0.1).added();
            world.set_overrides(id, PosePoint::AfterIk, &[lift]).unwrap();
            world.play(id, 0, &Play::new(index as usize % world.pack(0).unwrap().clips().len())).unwrap();
            world.set_tracked(id, index == 0).unwrap();
        }
        if world.pack(0).unwrap().has_ragdoll() {
            // The limp one is still in the air at the end: no two back ends would agree on how it lands.
            world
                .teleport(
                    id,
                    glam::Affine3A::from_translation(Vec3::new(
                        index as f32,
                        if index == 0 { 5.0 } else { 0.0 },
                        0.0,
                    )),
                )
                .unwrap();
            world.set_ragdoll(id, if index == 0 { RagdollMode::Limp } else { RagdollMode::Powered }).unwrap();
        }
        let mut detail = world.detail(id).unwrap();
        (detail.interval, detail.interpolate) = if index == 2 { (3, true) } else { (1, false) };
        world.set_detail(id, detail).unwrap();
        if world.pack(0).unwrap().ik().feet().len() > 0 {
            world.set_foot_placement(id, FootPlacement::FULL).unwrap();
        }
        for effector in 0..world.ik_targets(id).unwrap().len() {
            world.set_ik_target(id, effector, IkTarget::offset(Vec3::new(0.05, 0.1, 0.1))).unwrap();
        }
    }
}

/// Runs these frames, and gives all the numbers that the last one wrote.
fn play(world: &mut World, output: &mut [u8], frames: std::ops::Range<u32>) -> Vec<f32> {
    let ids: Vec<CharacterId> = world.characters().collect();
    let has_meshes: bool = world.pack(0).unwrap().meshes().len() > 0;
    world.set_deformed(ids[0], has_meshes).unwrap();
    for frame in frames {
        if let Some(greet) = world.source(0).unwrap().graph().and_then(|graph| graph.find_parameter("greet"))
        {
            ids.iter().for_each(|&id| world.set_parameter(id, greet, frame == HALFWAY - 3).unwrap());
        }
        world.advance(1.0 / 60.0, &mut CallingThread).unwrap();
        let rays = world.query_ground(&mut CallingThread).unwrap();
        for (query, hit) in rays.queries.iter().zip(rays.hits) {
            *hit = GroundHit { normal: [0.0, 1.0, 0.0], distance: query.origin[1] - 0.05 };
        }
        world.evaluate(output, &mut CallingThread).unwrap();
    }
    let meshes =
        (0..world.pack(0).unwrap().meshes().len()).map(|mesh| world.mesh_range(ids[0], mesh).unwrap());
    let ranges = ids.iter().map(|&id| world.output_range(id).unwrap()).chain(meshes);
    let numbers = ranges.flat_map(|range| bytemuck::cast_slice::<u8, f32>(&output[range]));
    let fluids =
        (0..world.pack(0).unwrap().fluid_names().len()).map(|it| world.fluid(ids[0], it).unwrap().unwrap());
    let fluids = fluids.flat_map(|it| [it.centre, [it.volume, it.molten, it.particles as f32]]).flatten();
    numbers.chain(world.driven_curves(ids[0]).unwrap()).copied().chain(fluids).collect()
}

fn freeze(rig: &Path) {
    fs::write(rig.with_extension("sinew"), fresh_pack(rig)).unwrap();
    with_scene(rig, saved_pack, Backend::detect(), |world, output| {
        spawn(world);
        play(world, output, 0..HALFWAY);
        let mut bytes = vec![0; world.snapshot_size()];
        let size: usize = world.snapshot(&mut bytes).unwrap();
        fs::write(rig.with_extension("world"), &bytes[..size]).unwrap();
        let size: usize = world.snapshot_character(world.characters().next().unwrap(), &mut bytes).unwrap();
        fs::write(rig.with_extension("character"), &bytes[..size]).unwrap();
        let first: CharacterId = world.characters().next().unwrap();
        world.set_recorded(first, true).unwrap();
        let numbers: Vec<f32> = play(world, output, HALFWAY..2 * HALFWAY);
        fs::write(rig.with_extension("numbers"), bytemuck::cast_slice(&numbers)).unwrap();
        fs::write(rig.with_extension("sinewrec"), sinew_tools::recording::saved(world).unwrap()).unwrap();
    });
}

fn assert_within(tolerance: f32, numbers: &[f32], file: &Path, from: &str) {
    let expected: Vec<f32> = bytemuck::pod_collect_to_vec(&fs::read(file).unwrap());
    assert_eq!(numbers.len(), expected.len(), "{file:?}, from its {from}");
    for (index, (number, expected)) in numbers.iter().zip(expected).enumerate() {
        let is_near: bool = (number - expected).abs() <= tolerance;
        assert!(is_near, "{file:?}, from its {from}: {index} is {number}, not {expected}");
    }
}

/// The rig files whose results have been corrected since their release, each with the most that a number has moved.
/// `tests/corrected/README.md` says why.
const CORRECTED: [(&str, f32); 2] = [("0.1/hero.toml", 0.25), ("0.1/giant.toml", 0.015)];

fn tolerance_for(rig: &Path, from: &str) -> f32 {
    // Back ends differ by 6e-6. A fresh bake may choose other keys, each bake within 0.1 mm of the source.
    let tolerance: f32 = if from == "rig file" { 2e-4 } else { 2e-5 };
    // Collisions magnify both, and so do the thousands of steps of a soft body or a fluid.
    let bytes: PackBuffer = saved_pack(rig);
    let pack = Pack::open(&bytes).unwrap();
    if pack.bodies().len() + pack.fluid_names().len() > 0 { 5e-3 } else { tolerance }
}

fn assert_expected(rig: &Path, from: &str, numbers: &[f32]) {
    let tolerance: f32 = tolerance_for(rig, from);
    let Some(&(name, moved)) = CORRECTED.iter().find(|(name, _)| rig.ends_with(name)) else {
        return assert_within(tolerance, numbers, &rig.with_extension("numbers"), from);
    };
    assert_within(moved, numbers, &rig.with_extension("numbers"), from);
    let corrected: PathBuf = Path::new(env!("CARGO_MANIFEST_DIR")).join("corrected").join(name);
    let corrected: PathBuf = corrected.with_extension(match from {
        "snapshots" => "resumed",
        "rig file" => "rebaked",
        _ => "numbers",
    });
    if std::env::var_os("SINEW_REPIN").is_some() {
        return fs::write(corrected, bytemuck::cast_slice(numbers)).unwrap();
    }
    assert_within(tolerance, numbers, &corrected, from);
}

#[test]
fn packs_snapshots_and_rig_files_give_what_they_gave() {
    for release in releases() {
        if std::env::var_os("SINEW_FREEZE").as_deref() == release.file_name() {
            let (source, others): (Vec<PathBuf>, _) =
                rigs_of(&release).into_iter().partition(|rig| source_of(rig).is_none());
            source.iter().chain(&others).for_each(|rig| freeze(rig));
        }
        for rig in rigs_of(&release) {
            let from_the_start = |world: &mut World, output: &mut [u8]| {
                spawn(world);
                play(world, output, 0..2 * HALFWAY)
            };
            let [alike, by_default] = [fresh_pack_in_saved_encoding, fresh_pack]
                .map(|load| with_scene(&rig, load, Backend::detect(), from_the_start));
            assert_expected(&rig, "rig file", &alike);
            let furthest: f32 = alike.iter().zip(by_default).map(|(a, b)| (a - b).abs()).fold(0.0, greater);
            assert!(furthest < 0.008, "{rig:?} moves by {furthest} in today's default encoding");
            for backend in Backend::available() {
                assert_expected(&rig, "pack", &with_scene(&rig, saved_pack, backend, from_the_start));
                let resumed = with_scene(&rig, saved_pack, backend, |world, output| {
                    world.restore(&fs::read(rig.with_extension("world")).unwrap()).unwrap();
                    let first: CharacterId = world.characters().next().unwrap();
                    world
                        .restore_character(first, &fs::read(rig.with_extension("character")).unwrap())
                        .unwrap();
                    play(world, output, HALFWAY..2 * HALFWAY)
                });
                assert_expected(&rig, "snapshots", &resumed);
            }
        }
    }
}

/// Each is of the first character, from the snapshot on. Release 0.1 had none.
#[test]
fn recordings_end_in_the_pose_that_they_ended_in() {
    for rig in releases().iter().filter(|it| !it.ends_with("0.1")).flat_map(|release| rigs_of(release)) {
        let [bytes, source] = [rig.clone(), source_of(&rig).unwrap_or(rig.clone())].map(|it| saved_pack(&it));
        let [pack, source] = [&bytes, &source].map(|bytes| Pack::open(bytes).unwrap());
        let recording: Vec<u8> = fs::read(rig.with_extension("sinewrec")).unwrap();
        let mut replay = Recording::open(&recording).unwrap().replays().next().unwrap();
        assert_eq!(replay.frame_count(), HALFWAY as usize);
        let mut crowds = [replay.crowd(&pack, &source).unwrap()];
        crowds[0].output = Default::default();
        let expected: Vec<f32> =
            bytemuck::pod_collect_to_vec(&fs::read(rig.with_extension("numbers")).unwrap());
        with_world(&WorldDef::new(&crowds), |world, output| {
            let id: CharacterId = world.spawn(0).unwrap();
            while replay.begin_frame(world, None).unwrap().is_some() {
                replay.finish_frame(ReplayWorld { world, output }, None).unwrap();
            }
            let numbers: &[f32] = bytemuck::cast_slice(&output[world.output_range(id).unwrap()]);
            let furthest: f32 = numbers.iter().zip(expected).map(|(a, b)| (a - b).abs()).fold(0.0, greater);
            assert!(furthest <= tolerance_for(&rig, "recording"), "{rig:?} is off by {furthest}");
        });
    }
}

/// A new kind of section therefore needs a folder for the coming release.
#[test]
fn together_the_packs_have_every_kind_of_section() {
    fn declared(folder: &Path) -> Vec<String> {
        let tags_in = |path: PathBuf| {
            if path.is_dir() {
                return declared(&path);
            }
            let text: String = fs::read_to_string(path).unwrap();
            let is_tag = |tag: &&str| {
                tag.len() == 4 && tag.bytes().all(|it| it.is_ascii_uppercase()) && *tag != "HEAD"
            };
            text.split("b\"")
                .skip(1)
                .filter_map(|rest| rest.split('"').next())
                .filter(is_tag)
                .map(String::from)
                .collect()
        };
        listed(folder, |_| true).into_iter().flat_map(tags_in).collect()
    }
    let mut missing =
        BTreeSet::from_iter(declared(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../formats/src")));
    assert!(missing.contains("SKEL"));
    for bytes in releases().iter().flat_map(|release| rigs_of(release)).map(|rig| saved_pack(&rig)) {
        missing
            .retain(|tag| Pack::open(&bytes).unwrap().sections().iter().all(|it| it.tag.to_string() != *tag));
    }
    assert!(missing.is_empty(), "no frozen pack has {missing:?}");
}

#[test]
fn every_section_but_the_names_counts_under_a_kind_of_memory() {
    for rig in releases().iter().flat_map(|release| rigs_of(release)) {
        let bytes: PackBuffer = saved_pack(&rig);
        let pack = Pack::open(&bytes).unwrap();
        let sections = pack.sections().iter().filter(|it| it.tag.to_string() != "NAME");
        let counted: usize = sections.map(|it| it.size as usize).sum();
        assert_eq!(sinew_runtime::PackMemory::of(&pack).other, bytes.len() - counted, "{}", rig.display());
    }
}
