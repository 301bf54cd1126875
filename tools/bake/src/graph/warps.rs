//! `stride`, `direction` and `distance`.

use glam::{DVec2, Vec3Swizzles};
use sinew_formats::records::{ClockMode, DistanceLeft, GaitWarpRecord, NodeKind as Stored, StopRecord};
use sinew_source::graph::{Node, Text};
use sinew_source::{Clip, Result};

use super::Compiler;
use super::expression::Use;
use super::tables::{extend, push};

/// How many distances are kept for each second of a stop.
const SAMPLES_PER_SECOND: f64 = 60.0;
/// A stop that travels within this many radians of an axis was meant to go straight along it.
const STRAIGHT: f64 = 0.35;

impl Compiler<'_> {
    /// `node` has been compiled, from index `first` on.
    pub(super) fn warps(&mut self, node: &Node, first: u16) -> Result<()> {
        if let Some(text) = node.stride.as_ref().or(node.direction.as_ref()) {
            if self.character.ik.feet.is_none() {
                let error = text.origin.error("steps can be warped only where the legs are known");
                return Err(error.with_help("add a [feet] table to the rig file"));
            }
            let stride = self.term_or(node.stride.as_ref(), Use::Number, 1.0)?;
            let direction = self.term_or(node.direction.as_ref(), Use::Number, 0.0)?;
            push(
                &mut self.tables.gait_warps,
                GaitWarpRecord { stride, direction, node: first.into() },
                &text.origin,
            )?;
        }
        node.distance.as_ref().map_or(Ok(()), |distance| self.stop(distance, first))
    }

    fn stop(&mut self, distance: &Text, first: u16) -> Result<()> {
        let (nodes, origin) = (&self.tables.nodes[usize::from(first)..], &distance.origin);
        let is_wrapper = |kind: u8| kind == Stored::Speed as u8 || kind == Stored::Mirror as u8;
        let wrappers: usize = nodes.iter().take_while(|node| is_wrapper(node.kind)).count();
        let player = nodes.get(wrappers).filter(|node| node.kind == Stored::Clip as u8);
        let player = player.map(|node| self.tables.players[usize::from(node.detail)]);
        let plays_once = |clock: u16| {
            self.tables.clocks.get(usize::from(clock)).is_some_and(|it| it.mode == ClockMode::Clamp as u16)
        };
        let player =
            player.filter(|player| player.reverse == 0 && plays_once(player.clock)).ok_or_else(|| {
                origin
                    .error("`distance` needs one clip that plays forward, once")
                    .with_help("for a cycle, give it playback = \"clamp\"")
            })?;

        let clip: &Clip = &self.character.clips[usize::from(player.clip)];
        let place = |time: f64| clip.motion.root_at(time).truncate().xz();
        let (end, count) =
            (place(clip.duration), (clip.duration * SAMPLES_PER_SECOND).clamp(1.0, 1024.0) as usize);
        let Some(travel) = end.try_normalize().filter(|_| end.length() > 1e-4) else {
            let error =
                origin.error(format!("the clip {:?} doesn't travel, so no distance can place it", clip.name));
            return Err(error.with_help("give it root_motion = true"));
        };
        let distances = (0..=count).scan(f64::MAX, |least, sample| {
            *least = least.min(place(clip.duration * sample as f64 / count as f64).distance(end));
            Some(DistanceLeft(*least as f32))
        });
        let axis = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
            .into_iter()
            .find(|axis| axis.angle_to(travel).abs() < STRAIGHT);
        let record = StopRecord {
            distances: extend(&mut self.tables.distances_left, &Vec::from_iter(distances), origin)?,
            distance: self.expression(distance, Use::Number)?,
            direction: axis.unwrap_or(travel).as_vec2().into(),
            node: first + wrappers as u16,
            clock: player.clock,
        };
        push(&mut self.tables.stops, record, origin).map(drop)
    }
}
