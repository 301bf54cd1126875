//! Raw captures, made from the built-in humanoid's gaits.

use glam::{DQuat, DVec3};
use sinew_formats::Pack;
use sinew_tools::builtin;
use sinew_tools::export::to_bvh;
use sinew_tools::source::{Character, Clip, Track};

use crate::fixture::baked_in_rows;

/// The seconds of one stride of the walk.
pub const CYCLE: f64 = 32.0 / 30.0;

/// Some seconds of one gait at 30 Hz, with the travel in the hips.
#[derive(Clone, Copy, Debug)]
pub struct Take {
    /// One of the humanoid's clips.
    pub gait: &'static str,
    /// In metres a second.
    pub speed: f64,
    /// How long it is.
    pub frames: u32,
    /// Where it faces at first, in radians about +Y.
    pub heading: f64,
    /// In radians a second.
    pub turn_rate: f64,
    /// How far each joint trembles from one frame to the next, in radians.
    pub jitter: f64,
    /// Whether frame 0 is the rest pose.
    pub has_rest_frame: bool,
}

impl Take {
    /// Straight along +Z.
    pub const WALK: Self = Self {
        gait: "walk",
        speed: builtin::WALK_SPEED,
        frames: 128,
        heading: 0.0,
        turn_rate: 0.0,
        jitter: 0.0,
        has_rest_frame: false,
    };

    /// The text of its file.
    pub fn bvh(&self) -> String {
        let Character { skeleton, clips, .. } = builtin::character();
        let gait: &Clip = clips.iter().find(|clip| clip.name == self.gait).expect("there is no such gait");
        let (times, mut place) =
            (Vec::from_iter((0..=self.frames).map(|it| f64::from(it) / 30.0)), DVec3::ZERO);
        let frame = |(index, &time): (usize, &f64)| {
            let mut pose = gait.sample(&skeleton, time % gait.duration).joints;
            let facing = DQuat::from_rotation_y(self.heading + self.turn_rate * time);
            (pose[0].translation, pose[0].rotation) =
                (place + facing * pose[0].translation, facing * pose[0].rotation);
            place += facing * DVec3::Z * self.speed / 30.0;
            let tremble = DQuat::from_rotation_z(if index % 2 == 0 { self.jitter } else { -self.jitter });
            pose.iter_mut().for_each(|joint| joint.rotation *= tremble);
            if index == 0 && self.has_rest_frame { skeleton.rest_pose().joints } else { pose }
        };
        let poses = Vec::from_iter(times.iter().enumerate().map(frame));
        let mut take = Clip::new("take", &skeleton, f64::from(self.frames) / 30.0);
        for (joint, tracks) in take.joints.iter_mut().enumerate() {
            tracks.rotation =
                Some(Track::linear(times.clone(), poses.iter().map(|it| it[joint].rotation).collect()));
        }
        take.joints[0].translation =
            Some(Track::linear(times, poses.iter().map(|it| it[0].translation).collect()));
        let bytes = baked_in_rows(&Character { clips: vec![take], ..Character::new(skeleton) });
        let pack = Pack::open(&bytes).unwrap();
        to_bvh(&pack, pack.clip(0).unwrap(), None).unwrap()
    }
}
