//! Each pose kernel on one warm pose, on every back end.

#![allow(missing_docs)]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use sinew_benches::Subject;
use sinew_runtime::{
    Backend, BlendInput, Kernels, LocalPose, MaskBuffer, Matrix3x4, MatrixFormat, MatrixLayout, Pack,
    Playback,
};
use sinew_tools::profile::Random;

fn kernels(criterion: &mut Criterion) {
    let subject = Subject::load();
    let pack = subject.pack();
    let skeleton = pack.skeleton();
    criterion.bench_function("open a pack", |bencher| bencher.iter(|| Pack::open(black_box(pack.bytes()))));

    let mut mask = MaskBuffer::new(skeleton);
    (0..skeleton.joint_count() / 2).for_each(|joint| mask.set_joint(skeleton, joint, 0.7).expect("a joint"));
    for backend in Backend::available() {
        let (kernels, mut group) =
            (Kernels::with_backend(skeleton, backend), criterion.benchmark_group(backend.name()));
        let mut bench = |name: &str, work: &mut dyn FnMut() -> Result<(), sinew_runtime::Error>| {
            group.bench_function(name, |bencher| bencher.iter(|| work().expect("valid input")));
        };
        let clips = subject.gaits.map(|index| pack.clip(index).expect("a clip"));
        let poses = clips.map(|clip| {
            let mut pose = LocalPose::new(skeleton);
            kernels.sample(clip, 0.3, Playback::Loop, &mut pose).expect("a pose");
            pose
        });
        let (pose, mut random) = (&mut poses[0].clone(), Random(0));
        let mut difference = poses[1].clone();
        kernels.subtract(&mut difference, &poses[0]).expect("a difference");

        let duration: f64 = clips[0].duration();
        bench("sample", &mut || {
            kernels.sample(clips[0], random.between(0.0, duration), Playback::Loop, pose)
        });
        let inputs = [0, 1, 2, 0].map(|index| BlendInput::new(&poses[index], 0.25));
        bench("blend two", &mut || kernels.blend(&inputs[..2], pose));
        bench("blend four", &mut || kernels.blend(&inputs, pose));
        bench("masked overlay", &mut || kernels.overlay(pose, &poses[1], 0.5, Some(mask.mask())));
        bench("add", &mut || kernels.add(pose, &difference, 0.5, None));
        bench("add in mesh space", &mut || kernels.add_in_mesh_space(pose, &difference, 0.5, None));

        let mut model = vec![Matrix3x4::IDENTITY; skeleton.joint_count()];
        bench("local to model", &mut || kernels.local_to_model(&poses[0], &mut model));
        let mut palette = vec![0; 64 * skeleton.joint_count()];
        for (name, format) in
            [("palette 3x4", MatrixFormat::RowMajor3x4), ("palette 4x4", MatrixFormat::ColumnMajor4x4)]
        {
            bench(name, &mut || kernels.palette(&model, &MatrixLayout::new(format), &mut palette));
        }
    }
}

criterion_group!(benches, kernels);
criterion_main!(benches);
