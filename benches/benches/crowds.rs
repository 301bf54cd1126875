//! Whole frames, from one character to 100,000, beside the baseline.

#![allow(missing_docs)]

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use sinew_benches::{Baseline, SceneKind, Subject};
use sinew_tools::profile::{FRAME_SECONDS, with_scene};

fn crowds(criterion: &mut Criterion) {
    let subject = Subject::load();
    for (kind, name) in SceneKind::ALL {
        let mut group = criterion.benchmark_group(name);
        group.sample_size(20);
        for characters in [1, 10, 100, 1_000, 10_000, 100_000] {
            group.throughput(Throughput::Elements(characters.into()));
            for (threads, label) in [(1, "sinew"), (2, "sinew on two threads")] {
                let mut options = subject.options(kind, characters);
                options.threads = threads;
                group.bench_function(BenchmarkId::new(label, characters), |bencher| {
                    let run = with_scene(&subject.pack_of(kind), &options, |scene| {
                        scene.frame()?;
                        bencher.iter(|| scene.update());
                        Ok(())
                    });
                    run.expect("a scene");
                });
            }
            if !SceneKind::WITH_BASELINE.contains(&(kind, name)) {
                continue;
            }
            group.bench_function(BenchmarkId::new("baseline", characters), |bencher| {
                let mut baseline = Baseline::new(&subject, kind, characters as usize);
                baseline.update(0.0);
                bencher.iter(|| baseline.update(FRAME_SECONDS as f32));
            });
        }
    }
}

criterion_group!(benches, crowds);
criterion_main!(benches);
