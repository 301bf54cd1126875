//! Walks of several strides, straight and turning. All plant each foot at the same time, so they blend well.

use glam::{DVec3, DVec4, dvec3};

use super::body::{Body, Foot};
use super::gait::{Gait, WALK};
use super::maths::{cosine, ease, sine, yaw};
use super::{KEYS_PER_SECOND, cycle};
use crate::source::{Clip, Contact, Skeleton, Track};

/// In degrees a second.
const TURN_RATE: f64 = 60.0;

/// Each pace's name, and its stride as a share of the walk's.
const PACES: [(&str, f64); 3] = [("step", 0.0), ("stroll", 0.5), ("walk", 1.0)];

pub(super) fn clips(skeleton: &Skeleton) -> Vec<Clip> {
    let turns = [("", 0.0), ("_left", TURN_RATE), ("_right", -TURN_RATE)];
    let of_pace = |(pace, stride): (&'static str, f64)| {
        turns.map(|(side, turn)| {
            Arc { gait: WALK.paced(stride), turn }.clip(&format!("{pace}{side}"), skeleton)
        })
    };
    PACES.into_iter().flat_map(of_pace).collect()
}

/// A gait along a circle.
struct Arc {
    gait: Gait,
    /// Degrees a second, to the left.
    turn: f64,
}

impl Arc {
    fn clip(&self, name: &str, skeleton: &Skeleton) -> Clip {
        let mut clip: Clip = cycle(name, skeleton, self.gait.frames as u32, |phase| self.body(phase));
        let times: Vec<f64> =
            (0..=self.gait.frames as u32).map(|frame| f64::from(frame) / KEYS_PER_SECOND).collect();
        let key = |&time: &f64| self.travel(self.turn, time).extend((self.turn * time).to_radians());
        let keys: Vec<DVec4> = times.iter().map(key).collect();
        clip.motion.root = Some(Track::linear(&times[..], keys));
        let contact = |(foot, phase): (&str, f64)| Contact {
            joint: skeleton.find_joint(foot).expect("the humanoid has this joint"),
            start: phase * clip.duration,
            end: (phase + self.gait.stance) * clip.duration,
        };
        clip.motion.contacts = [("LeftFoot", 0.0), ("RightFoot", 0.5)].map(contact).into();
        clip
    }

    /// Where the root is after `time`.
    fn travel(&self, turn: f64, time: f64) -> DVec3 {
        if turn == 0.0 {
            return DVec3::Z * (self.gait.speed * time);
        }
        let turns: f64 = turn * time / 360.0;
        dvec3(1.0 - cosine(turns), 0.0, sine(turns)) * (self.gait.speed / turn.to_radians())
    }

    /// The eyes and the chest lead the turn.
    fn body(&self, phase: f64) -> Body {
        let mut body: Body = self.gait.body(phase);
        body.head.y += 0.3 * self.turn;
        body.chest.y += 0.12 * self.turn;
        let [left, right] = body.feet;
        body.feet = [self.bend(left, phase, self.turn), self.bend(right, (phase + 0.5).fract(), -self.turn)];
        body
    }

    /// Keeps the footprint that a straight walk has in mid-stance, and sees it from the turning root.
    fn bend(&self, foot: Foot, phase: f64, turn: f64) -> Foot {
        let stance: f64 = self.gait.stance;
        let from_middle: f64 =
            if phase < stance { phase - stance / 2.0 } else { stance * (0.5 - ease(stance, 1.0, phase)) };
        let time: f64 = from_middle * self.gait.frames / KEYS_PER_SECOND;
        let ankle: DVec3 = foot.ankle + self.travel(0.0, time) - self.travel(turn, time);
        Foot { ankle: yaw(-turn * time) * ankle, toe_out: foot.toe_out - turn * time, ..foot }
    }
}
