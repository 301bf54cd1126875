//! PC2 and MDD files.

use glam::{DVec3, dvec3};
use sinew_tools::Result;
use sinew_tools::rigging::VertexAnimation;

const POINTS: [DVec3; 3] = [DVec3::X, DVec3::Y, DVec3::Z];

/// Two frames, of which the second is twice the first.
fn numbers() -> impl Iterator<Item = f32> {
    [1.0, 2.0].into_iter().flat_map(|size| POINTS.map(|it| (it * size).as_vec3().to_array())).flatten()
}

fn pc2() -> Vec<u8> {
    let header = [1, 3, 10.0f32.to_bits(), 2.0f32.to_bits(), 2].into_iter();
    b"POINTCACHE2\0"
        .iter()
        .copied()
        .chain(header.chain(numbers().map(f32::to_bits)).flat_map(u32::to_le_bytes))
        .collect()
}

fn mdd() -> Vec<u8> {
    [2, 3]
        .into_iter()
        .chain([1.0, 1.25].into_iter().chain(numbers()).map(f32::to_bits))
        .flat_map(u32::to_be_bytes)
        .collect()
}

fn read(name: &str, bytes: &[u8], rest: &[DVec3]) -> Result<VertexAnimation> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    VertexAnimation::read_point_cache(&folder.path().join(name), rest, 1.0, 20.0)
}

#[test]
fn both_formats_give_their_frames_and_times() {
    for (name, bytes, step) in [("flag.pc2", pc2(), 0.1), ("flag.MDD", mdd(), 0.25)] {
        let animation: VertexAnimation = read(name, &bytes, &POINTS).unwrap();
        assert_eq!(animation.frames, [POINTS, POINTS.map(|it| it * 2.0)]);
        assert_eq!((&*animation.takes[0].name, &*animation.takes[0].times), ("flag", &[0.0, step][..]));
    }
}

#[test]
fn split_vertices_follow_their_point() {
    let reordered = [DVec3::Z, DVec3::X, DVec3::Z, DVec3::Y];
    assert_eq!(read("a.pc2", &pc2(), &reordered).unwrap().frames[1], reordered.map(|it| it * 2.0));
    let copied = [dvec3(5.0, 0.0, 0.0), DVec3::ONE, DVec3::ZERO, DVec3::ONE];
    assert_eq!(read("a.pc2", &pc2(), &copied).unwrap().frames[0], [DVec3::X, DVec3::Y, DVec3::Z, DVec3::Y]);
    let error: String = read("a.pc2", &pc2(), &copied[..2]).unwrap_err().to_string();
    assert!(error.contains("a.pc2: it has 3 vertices, but the mesh has 2"), "{error}");
}

#[test]
fn damaged_files_are_refused() {
    for (name, bytes) in [("a.pc2", pc2()), ("a.mdd", mdd())] {
        assert!((0..bytes.len()).all(|length| read(name, &bytes[..length], &POINTS).is_err()));
        let counts: &[usize] = if name == "a.pc2" { &[16, 28] } else { &[0, 4] };
        for at in counts.iter().copied().chain([bytes.len() - 4]) {
            let mut damaged: Vec<u8> = bytes.clone();
            damaged[at..at + 4].fill(0xFF);
            assert!(read(name, &damaged, &POINTS).is_err(), "{name} at {at}");
        }
    }
}
