//! Spring bones, cloth and flesh as plain keys and bones, for programs that don't simulate them.

use glam::{Affine3A, DAffine3, DVec3};
use rayon::prelude::*;
use sinew_runtime::{ClipKind, Dynamics, Matrix3x4, Pack, Simulation, SimulationKind};

use crate::bake::evaluate::{deform, drape};
use crate::render::{Frame, Rehearsal};
use crate::rigging::decompose::{Bones, DecomposeOptions, decompose};
use crate::rigging::{Take, VertexAnimation};
use crate::source::{Character, Clip, Track, Transform};
use crate::{Error, Result, Warning};

/// Keys a second.
const RATE: f64 = 60.0;
/// The most vertices times frames that a cloth may have.
const MOST_PLACES: usize = 50_000_000;

/// The skeleton, meshes and clips of `character`, which `pack` was baked from, with what its drivers and spring bones do as
/// keys. Each cloth's mesh is skinned to `cloth_bones` new bones, and flesh gets as many helper bones.
/// Additive clips stay as they are.
///
/// # Errors
/// If the pack isn't the character's, or a cloth has too many frames.
pub fn keyed(character: &Character, pack: &Pack, cloth_bones: usize) -> Result<(Character, Vec<Warning>)> {
    let mut plain =
        Character { meshes: character.meshes.clone(), ..Character::new(character.skeleton.clone()) };
    plain.clips.clone_from(&character.clips);
    let rehearse = |own: &mut Clip| {
        let clip = pack
            .find_clip(&own.name)
            .and_then(|it| pack.clip(it))
            .filter(|it| it.kind() == ClipKind::Pose)?;
        let steps = (clip.duration() * RATE).ceil() as usize;
        let times = Vec::from_iter((0..=steps).map(|it| clip.duration() * it as f64 / steps.max(1) as f64));
        let frames =
            Rehearsal { pack, clip: Some(clip), held: &[], dynamics: Dynamics::default() }.frames(&times);
        Some(frames.map(|mut frames| {
            if clip.is_looping() {
                frames[steps] = frames[0].clone();
            }
            set_keys(character, own, &times, &frames);
            (Take { name: own.name.clone(), times }, frames)
        }))
    };
    let played: Vec<(Take, Vec<Frame>)> =
        plain.clips.par_iter_mut().filter_map(rehearse).collect::<Result<_>>()?;

    let mut warnings: Vec<Warning> = Vec::new();
    let moves: bool = played.iter().any(|it| it.1.len() > 1);
    if moves && has_flesh(character) {
        let mut posing: Character = plain.clone();
        posing.clips.retain(|clip| played.iter().any(|it| it.0.name == clip.name));
        let mut shapes = VertexAnimation::of(&posing, Some(RATE))?;
        add_flesh(&mut shapes, pack)?;
        let options =
            DecomposeOptions { rounds: 2, ..DecomposeOptions::new(Bones::Kept { helpers: cloth_bones }) };
        let found = decompose(&plain, &shapes, &options, &|_, _| {}).map_err(|error| error.at("flesh"))?;
        (plain, warnings) = (found.character, found.warnings);
    }
    for (index, cloth) in
        pack.simulations().enumerate().filter(|it| moves && it.1.kind() == SimulationKind::Cloth)
    {
        let Some(mesh) = cloth.mesh().and_then(|it| character.meshes.get(it)) else { continue };
        let carrier: Option<usize> =
            Some(cloth.record().carrier as usize).filter(|&it| it < character.skeleton.joints.len());
        let in_cloth = |error: Error| error.at(format!("cloth {:?}", cloth.name()));
        let shapes: VertexAnimation =
            shapes(character, pack, (index, cloth), carrier, &played).map_err(in_cloth)?;
        let part = Character { meshes: vec![mesh.clone()], ..Character::new(character.skeleton.clone()) };
        let options = DecomposeOptions { rounds: 2, ..DecomposeOptions::new(Bones::New(cloth_bones)) };
        let found = decompose(&part, &shapes, &options, &|_, _| {}).map_err(in_cloth)?;
        warnings.extend(found.warnings.iter().cloned().map(in_cloth));
        // Earlier cloths have added joints.
        let name: Option<&String> = carrier.map(|joint| &character.skeleton.joints[joint].name);
        let carrier: Option<usize> = plain.skeleton.joints.iter().position(|joint| Some(&joint.name) == name);
        found.graft(&mut plain, carrier, cloth.name());
    }
    Ok((plain, warnings))
}

pub(crate) fn has_flesh(character: &Character) -> bool {
    character.dynamics.simulations.iter().any(|it| it.kind == SimulationKind::Flesh)
}

/// Moves the skinned vertices of `shapes` as the flesh of `pack` does, in the clips that its takes are named after.
pub(crate) fn add_flesh(shapes: &mut VertexAnimation, pack: &Pack) -> Result<()> {
    let mut frames: Vec<Frame> = Vec::new();
    for take in &shapes.takes {
        let clip = pack.find_clip(&take.name).and_then(|it| pack.clip(it));
        let own: Vec<Frame> =
            Rehearsal { pack, clip, held: &[], dynamics: Dynamics::default() }.frames(&take.times)?;
        let last: Option<Frame> = own.first().filter(|_| clip.is_some_and(|it| it.is_looping())).cloned();
        frames.extend(own);
        frames.last_mut().zip(last).into_iter().for_each(|(end, start)| *end = start);
    }
    shapes.frames.par_iter_mut().zip(&frames).try_for_each(|(places, frame)| {
        let (model, mut places) =
            (Vec::from_iter(frame.pose.iter().copied().map(Matrix3x4::from)), places.iter_mut());
        for (index, mesh) in pack.meshes().enumerate() {
            let all = pack.simulations().zip(frame.simulated.points.iter().map(Vec::as_slice));
            let flesh =
                Vec::from_iter(all.filter(|(it, _)| it.kind() == SimulationKind::Flesh && it.moves(index)));
            let moved = drape(mesh, &model, &frame.curves, &flesh, Affine3A::IDENTITY)?;
            for ((to, from), place) in moved.iter().zip(deform(mesh, &model, &frame.curves)?).zip(&mut places)
            {
                *place += (to[0] - from[0]).as_dvec3();
            }
        }
        Ok(())
    })
}

fn set_keys(character: &Character, clip: &mut Clip, times: &[f64], frames: &[Frame]) {
    let skeleton = &character.skeleton;
    let is_sprung = |joint: usize| {
        character.dynamics.simulations.iter().flat_map(|it| &it.bones).any(|bone| bone.joint == joint)
    };
    for (joint, own) in
        skeleton.joints.iter().enumerate().filter(|it| is_sprung(it.0) || !character.drivers.is_empty())
    {
        let local = |frame: &Frame| {
            let above: Affine3A = own.parent.map_or(Affine3A::IDENTITY, |parent| frame.pose[parent]);
            Transform::from_affine_like(
                above.as_daffine3().inverse() * frame.pose[joint].as_daffine3(),
                own.rest.scale,
            )
        };
        let keys: Vec<Transform> = frames.iter().map(local).collect();
        // Below a joint that is scaled to nothing, there is nothing to read.
        if keys.iter().all(|key| key.to_affine().is_finite()) {
            let tracks = &mut clip.joints[joint];
            tracks.translation =
                Some(Track::linear(times, Vec::from_iter(keys.iter().map(|it| it.translation))));
            tracks.rotation = Some(Track::linear(times, Vec::from_iter(keys.iter().map(|it| it.rotation))));
            tracks.scale = Some(Track::linear(times, Vec::from_iter(keys.iter().map(|it| it.scale))));
        }
    }
    for (curve, track) in clip.curves.iter_mut().enumerate().filter(|_| !character.drivers.is_empty()) {
        *track =
            Some(Track::linear(times, Vec::from_iter(frames.iter().map(|it| f64::from(it.curves[curve])))));
    }
}

/// The vertices of a cloth's mesh on every frame, as they would be with its `carrier` at rest.
fn shapes(
    character: &Character,
    pack: &Pack,
    (index, cloth): (usize, Simulation),
    carrier: Option<usize>,
    played: &[(Take, Vec<Frame>)],
) -> Result<VertexAnimation> {
    let mesh = cloth.mesh().and_then(|it| pack.mesh(it)).ok_or_else(|| Error::new("it has no mesh"))?;
    let (frames, rest) =
        (Vec::from_iter(played.iter().flat_map(|it| &it.1)), character.skeleton.rest_model());
    if frames.len().saturating_mul(mesh.vertex_count()) > MOST_PLACES {
        let cause = format!(
            "{} frames of its {} vertices are too many to turn into bones",
            frames.len(),
            mesh.vertex_count()
        );
        return Err(Error::new(cause).with_help("export fewer clips"));
    }
    let shape = |frame: &&Frame| {
        let model: Vec<Matrix3x4> = frame.pose.iter().copied().map(Matrix3x4::from).collect();
        let points = drape(
            mesh,
            &model,
            &frame.curves,
            &[(cloth, &frame.simulated.points[index])],
            Affine3A::IDENTITY,
        )?;
        let back: DAffine3 =
            carrier.map_or(DAffine3::IDENTITY, |it| rest[it] * frame.pose[it].as_daffine3().inverse());
        Ok(points.into_iter().map(|point| back.transform_point3(point[0].as_dvec3())).collect::<Vec<DVec3>>())
    };
    let frames: Vec<Vec<DVec3>> = frames.par_iter().map(shape).collect::<Result<_>>()?;
    Ok(VertexAnimation { frames, takes: played.iter().map(|it| it.0.clone()).collect() })
}
