//! How well a character that matches motion follows random steering.

use glam::{Affine3A, Vec2, Vec3Swizzles};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{CrowdDef, Pack, Query};

use super::{FRAME_SECONDS, Random, Stick};
use crate::check::with_character;
use crate::source::surface::quantile;
use crate::{Error, Result};

/// A toe that is within this share of its leg's length of its usual height on the floor counts as low.
const LOW: f32 = 0.015;

/// Means over a run, in the pack's units.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Steering {
    /// Of a toe along the floor, while the clips say that its foot is planted.
    pub planted_toe_speed: f64,
    /// The same while it is low, whatever the clips say.
    pub low_toe_speed: f64,
    /// From the controller.
    pub distance: f64,
    /// The seconds in which the root makes 75% of a change of velocity.
    pub response: f64,
    /// A second.
    pub jumps: f64,
    /// What each search looked for.
    pub queries: Vec<Query>,
}

/// One frame.
struct Moment {
    place: Vec2,
    wanted: Vec2,
    /// Each toe's place and height, and whether it is planted.
    toes: Vec<(Vec2, f32, bool)>,
}

fn mean(values: impl Iterator<Item = f32>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + f64::from(value), count + 1.0));
    sum / count
}

impl Steering {
    /// One character of `crowd` gets a new heading and pace every 2 s.
    pub fn measure(crowd: CrowdDef, seconds: f64, seed: u64) -> Result<Self> {
        let (body, graph): (&Pack, _) = (crowd.pack, crowd.source.unwrap_or(crowd.pack).graph());
        let found = graph.and_then(|graph| Stick::of(graph).zip(graph.matching_nodes().next()));
        let (stick, node) =
            found.ok_or_else(|| Error::new("the pack has no matching node that two parameters steer"))?;
        let (mut random, mut wanted, mut jumps) = (Random(seed), Vec2::ZERO, 0.0);
        let (mut moments, mut distances, mut queries) = (Vec::new(), Vec::new(), Vec::new());
        with_character(crowd, |world, id, output| {
            for frame in 0..(seconds / FRAME_SECONDS) as u64 {
                if frame % Stick::FRAMES == 0 {
                    wanted = stick.push(world, id, &mut random)?;
                }
                world.update(FRAME_SECONDS, bytemuck::cast_slice_mut(output), &mut CallingThread)?;
                let status = world
                    .match_status(id, node)?
                    .ok_or_else(|| Error::new("the matching node isn't playing"))?;
                if world.stats().searches > 0 {
                    queries.extend(world.last_query(id, node)?);
                    jumps += f64::from(status.search.is_some_and(|search| search.jumped));
                }
                distances.push(glam::Vec3::from(status.controller.translation).length());
                let toes = body.ik().foot_records().iter().enumerate().map(|(foot, record)| {
                    let toe = Affine3A::from(output[record.toe as usize]).translation;
                    Ok((toe.xz(), toe.y, world.foot(id, foot)?.contact >= 0.5))
                });
                let place: Vec2 = Affine3A::from(world.transform(id)?).translation.xz();
                moments.push(Moment { place, wanted, toes: toes.collect::<Result<_>>()? });
            }
            Ok(())
        })?;
        let floor = quantile(moments.iter().flat_map(|it| &it.toes).map(|toe| toe.1.into()), 0.15) as f32;
        let low: f32 = floor + LOW * body.ik().feet_record().map_or(1.0, |feet| feet.max_rise);
        Ok(Self {
            planted_toe_speed: toe_speed(&moments, |toe| toe.2),
            low_toe_speed: toe_speed(&moments, |toe| toe.1 < low),
            distance: mean(distances.into_iter()),
            response: response(&moments),
            jumps: jumps / seconds,
            queries,
        })
    }
}

fn toe_speed(moments: &[Moment], counts: impl Fn(&(Vec2, f32, bool)) -> bool) -> f64 {
    let steps = moments.windows(2).flat_map(|pair| pair[0].toes.iter().zip(&pair[1].toes));
    mean(steps.filter(|(from, to)| counts(from) && counts(to)).map(|(from, to)| from.0.distance(to.0)))
        / FRAME_SECONDS
}

/// Small changes are left out, since the sway of a step is as large.
fn response(moments: &[Moment]) -> f64 {
    let orders: Vec<&[Moment]> = moments.chunks(Stick::FRAMES as usize).collect();
    let fastest: f32 = moments.iter().map(|it| it.wanted.length()).fold(0.0, f32::max);
    let frames = orders.windows(2).filter_map(|pair| {
        let (before, change) = (pair[0][0].wanted, pair[1][0].wanted - pair[0][0].wanted);
        let made =
            |step: &[Moment]| ((step[1].place - step[0].place) / FRAME_SECONDS as f32 - before).dot(change);
        let first = pair[1].windows(2).position(|step| made(step) >= 0.75 * change.length_squared());
        (change.length() > 0.2 * fastest).then_some(first.map_or(pair[1].len(), |it| it + 2) as f32)
    });
    mean(frames) * FRAME_SECONDS
}
