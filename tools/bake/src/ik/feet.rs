//! Measures soles and legs in the rest pose.

use glam::{DVec2, DVec3, Vec3Swizzles};
use sinew_formats::PackWriter;
use sinew_formats::records::{FeetRecord, FootRecord};
use sinew_source::Result;
use sinew_source::ik::{Feet, Leg};

use super::{BakedIk, floats};

impl BakedIk<'_> {
    pub(super) fn write_feet(&self, feet: &Feet, writer: &mut PackWriter) -> Result<()> {
        let leg: f64 = feet.legs.iter().map(|leg| self.leg_length(leg)).fold(1e-3, f64::max);
        let length = |given: Option<f64>, of_leg: f64| given.unwrap_or(of_leg * leg) as f32;
        writer.push(&[FeetRecord {
            pelvis: feet.pelvis(self.skeleton)? as u32,
            floor: feet.floor as f32,
            max_rise: length(feet.max_rise, 1.0),
            max_drop: length(feet.max_drop, 1.0),
            max_slip: length(feet.max_slip, 0.4),
            max_slope: libm::tan(feet.max_slope) as f32,
            release: feet.release as f32,
            smoothing: feet.smoothing as f32,
        }]);
        for (leg, lever) in feet.legs.iter().zip(self.levers(feet)) {
            let [hip, knee, ankle] = leg.joints;
            let (joints, toe) = (self.skeleton.path(hip, ankle)?, leg.toe.unwrap_or(ankle));
            let [heel, tip] = self.sole(leg, feet.floor);
            let record = FootRecord {
                links: writer.push(&self.links(&joints, &[hip, knee], &[1.0; 2], &[ankle])),
                limb: self.limb(&leg.limb, &joints, knee),
                toe: toe as u32,
                heel: floats(self.in_joint(ankle, heel - self.place(ankle))),
                tip: floats(self.in_joint(toe, tip - self.place(toe))),
                stance: [self.place(toe), heel - self.place(toe), tip - self.place(toe)]
                    .map(|point| point.xz().as_vec2().to_array()),
                lever: lever.as_vec2().to_array(),
            };
            writer.push(&[record]);
        }
        Ok(())
    }

    fn leg_length(&self, leg: &Leg) -> f64 {
        let [hip, knee, ankle] = leg.joints.map(|joint| self.place(joint));
        hip.distance(knee) + knee.distance(ankle)
    }

    /// Its back and its front, on the floor. The proportions are a person's.
    fn sole(&self, leg: &Leg, floor: f64) -> [DVec3; 2] {
        let [ankle, toe] =
            [leg.joints[2], leg.toe.unwrap_or(leg.joints[2])].map(|joint| self.place(joint).with_y(floor));
        let (forward, instep) = ((toe - ankle).normalize_or(DVec3::Z), ankle.distance(toe));
        let [heel, tip] =
            if leg.toe.is_some() { [0.4 * instep, 0.5 * instep] } else { [0.06 * self.leg_length(leg); 2] };
        let below = self.skeleton.subtree(leg.joints[2]).map(|joint| (self.place(joint) - toe).dot(forward));
        let tip: f64 = below.map(|reach| 1.1 * reach).fold(tip, f64::max);
        [ankle - forward * leg.heel.unwrap_or(heel), toe + forward * leg.tip.unwrap_or(tip)]
    }

    /// The least-squares fit of a line to the feet's heights, along the direction in which the hips
    /// are spread most: a quadruped pitches, but doesn't roll.
    fn levers(&self, feet: &Feet) -> Vec<DVec2> {
        let hips: Vec<DVec2> = feet.legs.iter().map(|leg| self.place(leg.joints[0]).xz()).collect();
        let middle: DVec2 = hips.iter().sum::<DVec2>() / hips.len() as f64;
        let arms = || hips.iter().map(|&hip| hip - middle);
        let mut along: DVec2 = arms().max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
        for _ in 0..16 {
            along = arms().map(|arm| arm * arm.dot(along)).sum::<DVec2>().normalize_or_zero();
        }
        let spread: f64 = arms().map(|arm| arm.dot(along) * arm.dot(along)).sum();
        let tilt: f64 = feet.tilt.unwrap_or(if hips.len() > 2 { 1.0 } else { 0.0 });
        arms()
            .map(|arm| if spread > 1e-12 { along * (tilt * arm.dot(along) / spread) } else { DVec2::ZERO })
            .collect()
    }
}
