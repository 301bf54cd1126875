//! Skinning, morph targets and drivers on one warm character, on every back end.

#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use sinew_benches::corpus_data;
use sinew_runtime::jobs::Memory;
use sinew_runtime::{
    Backend, CrowdDef, DeformOutput, Deformer, Kernels, LocalPose, Matrix3x4, Pack, PackBuffer,
    PaletteFormat, Playback, Row, Skinning, VertexLayout, VertexStream, World, WorldDef,
};
use sinew_tools::bake::bake;
use sinew_tools::rig::{self, RigOptions};

const HUMANOID: &str = r#"
    sources = ["builtin:humanoid"]
    twists.arm = { joint = "LeftHand", shares.LeftForeArm = 0.5 }
    correctives.knee = { joint = "LeftLeg", angles = [0, 120], joints.LeftUpLeg.scale = 1.1 }
    [rbf.shoulder]
    joint = "LeftArm"
    poses.up = { rotation = [0, 0, 80], joints.LeftShoulder.rotation = [0, 0, 20] }
    poses.down = { rotation = [0, 0, -80], joints.LeftShoulder.rotation = [0, 0, -5] }
    poses.front = { rotation = [0, -80, 0], joints.LeftShoulder.rotation = [0, -15, 0] }
"#;

fn baked(text: &str) -> PackBuffer {
    let mut options = RigOptions::default();
    options.source_dir = corpus_data();
    let rig = rig::parse(text, &options).unwrap_or_else(|error| panic!("{error}"));
    bake(&rig.character, &rig.options).expect("a sound character").bytes
}

/// The pack's largest mesh, with each curve at `weight`.
fn skin(criterion: &mut Criterion, name: &str, pack: &Pack, weight: f32) {
    let (kernels, mut pose) = (Kernels::new(pack.skeleton()), LocalPose::new(pack.skeleton()));
    pack.clip(0)
        .map(|clip| kernels.sample(clip, 0.3, Playback::Loop, &mut pose))
        .transpose()
        .expect("a pose");
    let mut model = vec![Matrix3x4::IDENTITY; pack.skeleton().joint_count()];
    kernels.local_to_model(&pose, &mut model).expect("a matrix for each joint");
    let mesh = pack.meshes().max_by_key(|mesh| mesh.vertex_count()).expect("a mesh");
    let (layout, curves) = (VertexLayout::default(), vec![weight; pack.skeleton().curves().len()]);
    let (mut bytes, mut group) = (vec![0; layout.size(mesh.vertex_count())], criterion.benchmark_group(name));
    group.throughput(Throughput::Elements(mesh.vertex_count() as u64));
    for backend in Backend::available() {
        for skinning in [Skinning::Linear, Skinning::DualQuaternion] {
            let deformer = Deformer::with_backend(mesh, backend).skinning(skinning);
            let mut scratch = vec![Row::default(); deformer.scratch_rows()];
            let mut work = || {
                deformer
                    .pose(&model, &curves, &mut scratch)?
                    .write(&mut [VertexStream { bytes: &mut bytes, layout }])
            };
            group.bench_function(format!("{backend:?}/{skinning:?}"), |bencher| {
                bencher.iter(|| work().expect("valid input"))
            });
        }
    }
}

/// The time for each character stays the same as the crowd grows.
fn choose_deformed(criterion: &mut Criterion, pack: &Pack) {
    let mut group = criterion.benchmark_group("set_deformed");
    for count in [1_000, 100_000] {
        let mut crowds = [CrowdDef::new(pack, count)];
        crowds[0].deform.max_deformed = count;
        crowds[0].deform.output = DeformOutput::Palette(PaletteFormat::ScaledDualQuaternion);
        let def = WorldDef::new(&crowds);
        let mut memory = Memory::new(World::memory_size(&def).expect("a size")).expect("memory");
        let mut world = World::new(&def, &mut memory).expect("a world");
        let ids = Vec::from_iter((0..count).map(|_| world.spawn(0).expect("room")));
        let mut set =
            |deformed: bool| ids.iter().for_each(|&id| world.set_deformed(id, deformed).expect("a place"));
        group.throughput(Throughput::Elements(count.into()));
        group.bench_function(format!("on and off/{count}"), |bencher| {
            bencher.iter(|| [true, false].map(&mut set))
        });
    }
}

fn meshes(criterion: &mut Criterion) {
    let bytes: PackBuffer = baked(HUMANOID);
    let pack = Pack::open(&bytes).expect("a pack");
    skin(criterion, "humanoid", &pack, 0.0);
    choose_deformed(criterion, &pack);
    let (kernels, mut pose) = (Kernels::new(pack.skeleton()), LocalPose::new(pack.skeleton()));
    criterion.bench_function("three drivers", |bencher| {
        bencher.iter(|| kernels.rest(&mut pose).and_then(|()| kernels.drive(&pack, &mut pose)));
    });
    let files = [
        ("fbx/pab_arnaud.fbx", 0.0),
        ("gltf/AnimationLibrary_Godot_Standard.gltf", 0.0),
        ("gltf/Sintel.glb", 0.0),
        ("gltf/MorphStressTest.gltf", 0.0),
        ("gltf/MorphStressTest.gltf", 0.5),
    ];
    for (file, weight) in files.into_iter().filter(|_| corpus_data().is_some()) {
        let bytes: PackBuffer = baked(&format!("sources = [{file:?}]"));
        skin(criterion, &format!("{file} at {weight}"), &Pack::open(&bytes).expect("a pack"), weight);
    }
}

criterion_group!(benches, meshes);
criterion_main!(benches);
