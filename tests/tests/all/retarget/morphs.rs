//! Morph weights and morph targets on another face.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DQuat, DVec3};
use sinew_tests::greater;
use sinew_tools::retarget::transfer_morphs;
use sinew_tools::source::{
    Character, Clip, Curve, Delta, Joint, Mesh, Morph, MorphTarget, Shape, Skeleton, Track, Transform,
};

use super::{adult, carried, options};

const AROUND: usize = 32;
const RINGS: usize = 12;
/// Half of an eye's width and height, in metres.
const EYE: [f64; 2] = [0.015, 0.006];

/// Two patches of rings, each from the edge of its lids out to the skin around them, which doesn't grow.
pub fn face(name: &str, eyes: f64) -> Character {
    let (mut positions, mut triangles, mut deltas) = (Vec::new(), Vec::new(), Vec::new());
    for (eye, ring, step) in
        (0..2 * RINGS * AROUND).map(|it| (it / (RINGS * AROUND), it / AROUND % RINGS, it % AROUND))
    {
        let (out, (sine, cosine)) =
            (ring as f64 / (RINGS - 1) as f64, (TAU * step as f64 / AROUND as f64).sin_cos());
        let lid: DVec3 = DVec3::new(EYE[0] * cosine, EYE[1] * sine, 0.004 * sine.abs()) * eyes;
        let skin = DVec3::new(0.032 * cosine.signum() * cosine.abs().sqrt(), 0.03 * sine, -0.004);
        let vertex = positions.len() as u32;
        positions.push(lid.lerp(skin, out) + DVec3::X * (0.064 * eye as f64 - 0.032));
        // The lids meet a third of the way up, and the skin further out follows less and less.
        let follows: f64 = (0.5 + 0.5 * (PI * (out / 0.7).min(1.0)).cos()).max(0.0);
        let position: DVec3 = DVec3::Y * (-sine.abs() / 3.0 - sine) * EYE[1] * eyes * follows;
        deltas.extend((position.length() > 1e-12).then_some(Delta { vertex, position, ..Delta::default() }));
        let next: u32 = vertex - step as u32 + ((step + 1) % AROUND) as u32;
        let (outer, outer_next) = (vertex + AROUND as u32, next + AROUND as u32);
        triangles.extend(
            [[vertex, outer, outer_next], [vertex, outer_next, next]]
                .into_iter()
                .filter(|_| ring + 1 < RINGS),
        );
    }
    let mut character = Character::new(Skeleton::new(vec![Joint::new(name, None, Transform::IDENTITY)]));
    let mut mesh = Mesh::new(name, positions, triangles);
    if eyes == 1.0 {
        character.skeleton.curves.push(weight(name, "blink", 0));
        mesh.morphs.push(Morph { curve: 0, shapes: vec![Shape { weight: 1.0, deltas }] });
        let mut clip = Clip::new("blink", &character.skeleton, 1.0);
        clip.curves[0] = Some(Track::linear([0.0, 1.0], vec![0.0, 1.0]));
        character.clips.push(clip);
    }
    character.meshes.push(mesh);
    character
}

fn weight(node: &str, name: &str, index: usize) -> Curve {
    let mut curve = Curve::new(format!("{node}.{name}"), 0.0);
    curve.morph = Some(MorphTarget { node: node.into(), index });
    curve
}

/// Each vertex of the upper lids' edges with the one below it, or every `nth` of them.
pub fn lids(nth: usize) -> Vec<[u32; 2]> {
    let of_eye = |first: usize| {
        (nth..AROUND / 2).step_by(nth).map(move |it| [first + it, first + AROUND - it].map(|it| it as u32))
    };
    [0, RINGS * AROUND].into_iter().flat_map(of_eye).collect()
}

fn blinking(character: &Character) -> Vec<DVec3> {
    let mut positions: Vec<DVec3> = character.meshes[0].positions.clone();
    character.meshes[0].morphs[0].shapes[0]
        .deltas
        .iter()
        .for_each(|it| positions[it.vertex as usize] += it.position);
    positions
}

/// The widest gap that the blink leaves, as a share of the open eye's height.
pub fn gap(character: &Character) -> f64 {
    let widest = |positions: &[DVec3]| {
        lids(1).iter().map(|&[a, b]| positions[a as usize].distance(positions[b as usize])).fold(0.0, greater)
    };
    widest(&blinking(character)) / widest(&character.meshes[0].positions)
}

#[test]
fn a_blink_closes_larger_eyes() {
    let transferred = |pairs: &[[u32; 2]], place: DAffine3| {
        let mut target: Character = face("Head", 4.0 / 3.0);
        target.meshes[0].transform(place);
        transfer_morphs(&face("Face", 1.0), 0, &mut target, 0, pairs).unwrap();
        target
    };
    let [plain, few, all] = [&[][..], &lids(4), &lids(1)].map(|pairs| transferred(pairs, DAffine3::IDENTITY));
    println!(
        "gap of the open eye: plain {:.4}, three pairs an eye {:.4}, all pairs {:.1e}",
        gap(&plain),
        gap(&few),
        gap(&all)
    );
    assert!(gap(&face("Face", 1.0)) < 1e-9 && gap(&plain) > 0.2 && gap(&few) < 0.03 && gap(&all) < 1e-9);

    // The correction dies away from the lid's edge, with no crease and nothing beyond the lid.
    let (before, after) = (blinking(&plain), blinking(&all));
    let up_the_lid: Vec<f64> =
        (0..RINGS).map(|it| it * AROUND + AROUND / 4).map(|it| before[it].y - after[it].y).collect();
    assert!(
        up_the_lid.windows(2).all(|it| (-1e-5..0.3 * up_the_lid[0]).contains(&(it[0] - it[1]))),
        "{up_the_lid:?}"
    );
    assert_eq!(up_the_lid[RINGS - 3..], [0.0; 3]);

    let place = DAffine3::from_scale_rotation_translation(
        DVec3::splat(100.0),
        DQuat::from_rotation_x(1.5),
        DVec3::ONE,
    );
    let elsewhere: Character = transferred(&lids(1), place);
    assert!(
        blinking(&elsewhere).iter().zip(after).all(|(a, b)| a.distance(place.transform_point3(b)) < 0.01)
    );
    assert_eq!(elsewhere.skeleton.curves, [weight("Head", "blink", 0)]);
    sinew_tests::fixture::baked(&elsewhere);
}

#[test]
fn another_topology_is_refused() {
    let (source, mut target) = (face("Face", 1.0), face("Head", 1.2));
    assert!(
        transfer_morphs(&source, 0, &mut target, 0, &[[0, 9999]]).unwrap_err().cause.contains("[0, 9999]")
    );
    target.meshes[0].triangles[5] = [0, 100, 200];
    let before: Character = target.clone();
    assert!(transfer_morphs(&source, 0, &mut target, 0, &[]).unwrap_err().cause.contains("triangle 5"));
    assert_eq!(target, before);
}

#[test]
fn weights_follow_by_name_and_other_curves_are_kept() {
    let (mut source, mut target) = (face("Face", 1.0), adult());
    source.skeleton.curves.extend([Curve::new("grip", 0.0), weight("Face", "frown", 1)]);
    source.clips[0].curves.extend([Some(Track::constant(0.5)), Some(Track::constant(1.0))]);
    target.skeleton.curves =
        vec![weight("Head", "smile", 0), weight("Head", "shapes.Blink", 1), weight("Lashes", "BLINK", 0)];
    let result: Character = carried(&source, &target, &options(|_| {}));
    assert_eq!(result.clips[0].sample(&result.skeleton, 0.25).curves, [0.0, 0.25, 0.25, 0.5]);
    assert_eq!(result.skeleton.curves[3].name, "grip");
    let result: Character =
        carried(&source, &target, &options(|it| it.plan.curves = vec![(0, Some(2)), (2, None)]));
    assert_eq!(result.clips[0].sample(&result.skeleton, 0.25).curves, [1.0, 0.25, 0.0, 0.5]);
}
